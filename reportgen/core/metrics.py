"""Every metric, declared once. Tables, the JSON, `--rank-by`, the gate and the glossary all read this list."""

import math
import re
from collections.abc import Callable, Sequence
from functools import partial
from operator import attrgetter
from typing import Literal

from reportgen.core import compute, formulas
from reportgen.core.arrays import Array
from reportgen.core.formulas import RATES
from reportgen.core.outcomes.outcome import Outcome, Setup
from reportgen.core.statistics.areas import AveragePrecision, RocAuc
from reportgen.core.statistics.measures import Measure
from reportgen.core.tasks import Task
from reportgen.errors import InputError
from reportgen.records import Record, replace
from reportgen.wording import suggestion, with_class

TaskFilter = Callable[[Task], bool]
ALL: TaskFilter = attrgetter("grades_items")
CLASSES: TaskFilter = attrgetter("has_classes")
ONE_CLASS: TaskFilter = attrgetter("has_one_class_per_item")
BINARY: TaskFilter = attrgetter("has_positive_class")
LABEL_SETS: TaskFilter = attrgetter("has_label_sets")
SCORED: TaskFilter = attrgetter("may_have_scores")
SPANS: TaskFilter = attrgetter("has_spans")
RANKED_CLASSES: TaskFilter = attrgetter("ranks_classes")

ALIASES = {
    "sensitivity": "recall",
    "tpr": "recall",
    "ppv": "precision",
    "fpr": "false_positive_rate",
    "auc": "roc_auc",
    "auroc": "roc_auc",
    "auprc": "average_precision",
    "map": "average_precision",
    "qwk": "quadratic_kappa",
}
# A metric that is requested by one of these aliases is also shown under it.
TITLES = {"sensitivity": "Sensitivity", "ppv": "PPV"}
Flag = Literal["--hierarchy", "--cost", "--ordinal"]


class Metric(Record):
    """A metric's name and properties, and the function that computes it."""

    key: str
    name: str
    meaning: str
    measure: Callable[[Outcome], Measure]  # Raises `UndefinedMetric` if the outcome lacks an input.
    suits: TaskFilter = CLASSES
    higher_is_better: bool = True
    limits: tuple[float, float] = (0.0, 1.0)
    is_share: bool = True  # Printed as a percentage.
    # For a metric that is not a percentage, on a small test set. None if the user sets its scale.
    decimals: int | None = 3
    needs: Flag | None = None
    target: float | None = None  # The ideal value, if it is not a limit. A smaller distance from it is better.
    has_best: bool = True  # If false, models are not ranked or compared on the metric.
    is_item_mean: bool = False  # The metric is a mean over items, so a rare class has little effect on it.
    depends_on_positive: bool = False  # In a binary task, swapping the positive class changes the value.
    is_fold_mean: bool = False  # Averaged over folds, since scores are comparable only within one fitted model.
    rank_depth: int = 1  # The k of a top-k accuracy.
    grade: str = ""  # The name of the harness's grade that it averages. Empty for the grade reported as accuracy.
    keeps_capital: bool = False  # The title keeps its capital inside a sentence.
    currency: str = ""  # The currency symbol of a cost.
    class_name: str = ""  # The positive class, where the title must name it.

    def __eq__(self, other: object) -> bool:
        """Return whether the two compute the same thing, however they are titled or shown."""
        return isinstance(other, Metric) and (self.key, self.measure) == (other.key, other.measure)

    def __hash__(self) -> int:
        return hash(self.key)

    def applies_to(self, setup: Setup) -> bool:
        given = {"--hierarchy": setup.hierarchy, "--cost": setup.metadata.costs, "--ordinal": setup.metadata.is_ordinal}
        return self.suits(setup.task) and (self.needs is None or bool(given[self.needs]))

    def for_positive(self, class_name: str) -> "Metric":
        """Return the metric with the positive class in its title, if its value depends on that class."""
        return replace(self, class_name=class_name) if self.depends_on_positive else self

    def renamed(self, name: str) -> "Metric":
        """Return the metric under a name that is built from its title, and so already has the class."""
        return replace(self, name=name, class_name="", keeps_capital=False)

    @property
    def title(self) -> str:
        return with_class(self.name, self.class_name)

    def merit(self, value: float) -> float:
        """Transform a value so that higher is better."""
        return self.sign * (value if self.target is None else abs(value - self.target))

    @property
    def sign(self) -> int:
        return 1 if self.higher_is_better else -1

    @property
    def unit(self) -> str:
        return "%" if self.is_share else ""

    @property
    def scale(self) -> int:
        """Return the factor by which a value is multiplied for display."""
        return 100 if self.is_share else 1

    @property
    def phrase(self) -> str:
        """Return the title in the form that it has inside a sentence."""
        return self.title if self.keeps_capital else self.title[0].lower() + self.title[1:]


def _family(
    prefix: str, meaning: str, measure: Callable[[str, Outcome], Measure], needs: Flag | None = None
) -> list[Metric]:
    """Return the precision, recall and F1 metrics for one kind of average."""
    return [
        Metric(
            f"{prefix}_{key}",
            f"{prefix.capitalize()} {name}",
            meaning.format(name),
            partial(measure, key),
            needs=needs,
        )
        for key, name in zip(RATES, ("precision", "recall", "F1"), strict=True)
    ]


# fmt: off
METRICS = {metric.key: metric for metric in [
    Metric("accuracy", "Accuracy", "The share of items that are classified correctly.", compute.accuracy, ALL,
           is_item_mean=True),
    Metric("error_rate", "Error rate", "The share of items that are classified incorrectly.", compute.error_rate, ALL,
           higher_is_better=False, is_item_mean=True),
    Metric("balanced_accuracy", "Balanced accuracy", "The mean of recall over classes.",
           compute.balanced_accuracy, ONE_CLASS),
    Metric("precision", "Precision", "The share of predicted positives that are positive: TP / (TP + FP).",
           partial(compute.of_positive, "precision"), BINARY, depends_on_positive=True),
    Metric("recall", "Recall", "The share of positives that are predicted as positive: TP / (TP + FN).",
           partial(compute.of_positive, "recall"), BINARY, depends_on_positive=True),
    Metric("specificity", "Specificity", "The share of negatives that are predicted as negative: TN / (TN + FP).",
           compute.specificity, BINARY, depends_on_positive=True),
    Metric("f1", "F1", "The harmonic mean of precision and recall.", partial(compute.of_positive, "f1"), BINARY,
           keeps_capital=True, depends_on_positive=True),
    Metric("npv", "NPV", "Negative predictive value: TN / (TN + FN).", compute.npv, BINARY,
           keeps_capital=True, depends_on_positive=True),
    Metric("false_positive_rate", "False positive rate", "The share of negatives that are predicted as "
           "positive: FP / (FP + TN).",
           compute.false_positive_rate, BINARY, higher_is_better=False, depends_on_positive=True),
    Metric("flagged", "Share flagged", "The share of items that are flagged as positive.", compute.flagged, BINARY,
           has_best=False, is_item_mean=True, depends_on_positive=True),
    Metric("lift", "Lift", "Precision divided by the share of positives. 1 is chance level.", compute.lift, BINARY,
           limits=(0, math.inf), is_share=False, decimals=2, depends_on_positive=True),
    Metric("net_benefit", "Net benefit", "(TP − FP × t / (1 − t)) / N, where t is the threshold and N is the number of "
           "items. Higher is better.",
           compute.net_benefit, BINARY, limits=(-math.inf, 1), is_share=False, depends_on_positive=True),
    Metric("cost", "Cost per item", "The total misclassification cost, divided by the number of items.",
           compute.cost, higher_is_better=False,
           limits=(0, math.inf), is_share=False, decimals=None, needs="--cost", is_item_mean=True,
           depends_on_positive=True),
    *_family("macro", "The mean of {} over classes.", compute.macro),
    *_family("micro", "The {} computed from the pooled counts of all classes.", compute.micro),
    *_family("weighted", "The mean of {} over classes, weighted by class size.", compute.weighted),
    *_family("hierarchical", "The {} of the predicted class and its ancestors, against those of the true class.",
             compute.hierarchical, needs="--hierarchy"),
    Metric("token_accuracy", "Token accuracy", "The share of tokens whose predicted tag is the true tag, O included.",
           compute.token_accuracy, SPANS),
    Metric("hamming_loss", "Hamming loss", "The share of all item-label pairs that are predicted incorrectly.",
           compute.hamming, LABEL_SETS, higher_is_better=False, is_item_mean=True, keeps_capital=True),
    Metric("mcc", "MCC", "Matthews correlation coefficient. 1 is perfect, and 0 is chance level.",
           partial(compute.agreement, formulas.mcc), ONE_CLASS, limits=(-1, 1), is_share=False, keeps_capital=True),
    Metric("kappa", "Cohen's kappa", "Agreement with the true labels, corrected for chance. 1 is perfect.",
           partial(compute.agreement, formulas.kappa), ONE_CLASS, limits=(-1, 1), is_share=False, keeps_capital=True),
    Metric("quadratic_kappa", "Quadratic kappa", "Cohen's kappa, with each error weighted by the squared distance "
           "between the two classes.", partial(compute.weighted_kappa, 2), ONE_CLASS, limits=(-1, 1), is_share=False,
           needs="--ordinal"),
    Metric("linear_kappa", "Linear kappa", "Cohen's kappa, with each error weighted by the distance between the two "
           "classes.",
           partial(compute.weighted_kappa, 1), ONE_CLASS, limits=(-1, 1), is_share=False, needs="--ordinal"),
    Metric("mae", "MAE", "Mean absolute error: the mean distance between the predicted and the true class.",
           compute.mae, ONE_CLASS, higher_is_better=False, limits=(0, math.inf), is_share=False, needs="--ordinal",
           is_item_mean=True, keeps_capital=True),
    Metric("roc_auc", "ROC AUC", "The probability that a positive scores higher than a negative.",
           partial(compute.area, RocAuc), SCORED, is_share=False,
           keeps_capital=True, is_fold_mean=True),
    Metric("average_precision", "Average precision", "The area under the precision-recall curve.",
           partial(compute.area, AveragePrecision), SCORED,
           is_share=False, depends_on_positive=True, is_fold_mean=True),
    Metric("log_loss", "Log loss", "The mean negative log of the probability given to the true class.",
           compute.log_loss, ONE_CLASS, higher_is_better=False, limits=(0, math.inf), is_share=False,
           is_item_mean=True),
    Metric("brier", "Brier score", "The mean squared error of the probabilities.", compute.brier,
           ONE_CLASS, higher_is_better=False, limits=(0, 2), is_share=False, is_item_mean=True, keeps_capital=True),
    Metric("ece", "ECE", "Expected calibration error: the mean gap between predicted probability and observed rate.",
           compute.ece, ONE_CLASS, higher_is_better=False, keeps_capital=True),
    Metric("calibration_slope", "Calibration slope", "Below 1, the model is overconfident. Above 1, it is "
           "underconfident.",
           compute.calibration_slope, BINARY, higher_is_better=False, limits=(-math.inf, math.inf),
           is_share=False, decimals=2, target=1),
    Metric("calibration_intercept", "Calibration intercept", "Above 0, the probabilities are too low on average. Below "
           "0, they are too high.", compute.calibration_intercept, BINARY, higher_is_better=False,
           limits=(-math.inf, math.inf),
           is_share=False, decimals=2, target=0, depends_on_positive=True),
    Metric("oe_ratio", "O:E ratio", "Observed positives divided by the sum of the probabilities.", compute.oe_ratio,
           BINARY, higher_is_better=False, limits=(0, math.inf), is_share=False, decimals=2, target=1,
           keeps_capital=True, depends_on_positive=True),
    Metric("aurc", "AURC", "Area under the risk-coverage curve: the error rate when only the most "
           "confident predictions are kept, averaged over the share kept.",
           compute.aurc, ONE_CLASS, higher_is_better=False, is_share=False, keeps_capital=True),
]}
# fmt: on


def top_k(k: int) -> Metric:
    if k == 1:
        return METRICS["accuracy"]
    meaning = f"The share of items whose true class is among the {k} highest-ranked predictions."
    return Metric(
        f"top_{k}_accuracy",
        f"Top-{k} accuracy",
        meaning,
        partial(compute.top_k, k),
        RANKED_CLASSES,
        is_item_mean=True,
        rank_depth=k,
    )


def accuracy_by(grade: str) -> Metric:
    """Return the metric for one of a harness's grades other than the one that is reported as accuracy."""
    meaning = f"The mean of the evaluation harness's grade {grade}."
    measure = partial(compute.accuracy_by, grade)
    return Metric(f"grade:{grade}", f"Accuracy by {grade}", meaning, measure, ALL, is_item_mean=True, grade=grade)


def equal_by_definition(task: Task, class_sizes: Array) -> dict[str, str]:
    """Map the key of each metric that must equal an earlier metric on this test set to that metric's key."""
    same, one_class = {"weighted_recall": "micro_recall"}, task.has_one_class_per_item
    if one_class:
        same = dict.fromkeys(("micro_precision", "micro_recall", "micro_f1", "weighted_recall"), "accuracy")
        same["macro_recall"] = "balanced_accuracy"
    averaged = class_sizes if task.has_spans else class_sizes[class_sizes > 0]
    if len(set(averaged.tolist())) == 1:
        same |= {"weighted_precision": "macro_precision", "weighted_f1": "macro_f1"}
        recalls = ("balanced_accuracy", "macro_recall") if one_class else ("micro_recall", "weighted_recall")
        same |= dict.fromkeys(recalls, "accuracy" if one_class else "macro_recall")
    return same


def of_class(key: str, k: int) -> Metric:
    """Return precision, recall or F1 with class `k` as the positive class."""
    return replace(METRICS[key], measure=partial(compute.of_class, key, k), suits=CLASSES, depends_on_positive=False)


def find_metric(key: str, where: str) -> Metric:
    name = key.strip().lower().replace("-", "_")
    if match := re.fullmatch(r"top_([1-9]\d{0,5})_accuracy", name):
        return top_k(int(match[1]))
    if name not in METRICS and name not in ALIASES:
        known = [*METRICS, "top_5_accuracy", *ALIASES]
        raise InputError(f"{where}: there is no metric {key!r}. {suggestion(name, known)}")
    metric = METRICS[ALIASES.get(name, name)]
    return replace(metric, name=TITLES[name], keeps_capital=TITLES[name].isupper()) if name in TITLES else metric


def metrics_for(setup: Setup, rank_depth: int, asked: Sequence[Metric] = ()) -> list[Metric]:
    """Return the metrics that apply to the task, in display order. `rank_depth` is the most classes that a run ranks.

    A binary task gets AURC only on request, because it takes another sort and the other curves are more useful.
    """
    ks = {*setup.top_k, *(metric.rank_depth for metric in asked)}
    named = METRICS | {
        requested.key: requested
        for requested in asked
        if requested.key in METRICS and requested.name != METRICS[requested.key].name
    }
    if setup.task.has_spans:
        meaning = "The unweighted mean of {} over the entity types that are true or predicted."
        named |= {metric.key: metric for metric in _family("macro", meaning, compute.macro)}
    if setup.task.has_label_sets:
        meaning = "The share of items for which every label is predicted correctly."
        named["accuracy"] = replace(named["accuracy"], name="Subset accuracy", meaning=meaning)
    first, *rest = (m for m in named.values() if m.key != "aurc" or not setup.task.has_positive_class or m in asked)
    tops = [top_k(k) for k in sorted(ks) if 1 < k < setup.classes and k <= rank_depth]
    return [metric for metric in (first, *tops, *map(accuracy_by, setup.grades[1:]), *rest) if metric.applies_to(setup)]
