"""The title and the sentences of every finding. A finding itself holds only a code and facts."""

from collections.abc import Callable
from string import Formatter
from typing import Any, NamedTuple

from reportgen.core.findings import Finding
from reportgen.wording import counted, listed, quoted, reads_as_a_number, shortened


class FindingText(NamedTuple):
    """The sentences of a finding. In `TEXTS` they are templates, whose format specifications `_Filler` lists."""

    message: str
    fix: str = ""  # What whoever ran the command can do. The PDF leaves it out.
    explanation: str = ""  # It follows the message. A report gives it once, however many models have the finding.


# By code: the title, and the text of each case.
TEXTS: dict[str, tuple[str, dict[str, FindingText]]] = {
    "most-samples-failed": ("Most samples failed", {
        "": FindingText(
            "Inspect did not score {failed:,} of the {samples:sample} in {file}. The metrics leave them out."),
    }),
    "split-overlap": ("Data leakage", {
        "id": FindingText("The {first} and {second} splits share {shared:id}.",
            fix="Remove the shared items from one split. If each split numbers its own items, make the ids unique."),
        "group": FindingText(
            "The {first} and {second} splits share {shared:group}, with {items:item} of the {first} split.",
            fix="Split the data by group, as scikit-learn's GroupShuffleSplit does."),
        "fold ids": FindingText(
            "{shared:id} can be found in more than one fold, so training and test data overlap and the results may "
            "be optimistic."),
        "fold groups": FindingText(
            "{shared:,} of the {groups:group} can be found in more than one fold, so training and test data overlap "
            "and the results may be optimistic.",
            fix="Keep each group in one fold, as scikit-learn's GroupKFold does."),
    }),
    "perfect-score": ("Perfect score", {
        "": FindingText(
            "{model} is correct on all {items:item}.",
            fix="If the column that was read as the truth is the model's own output, name the real one with --column "
            "truth=NAME or --truth PATH. --explain shows how the file was read."),
    }),
    "no-better-than-majority": ("No better than the majority class", {
        "": FindingText("{model} has {accuracy}% accuracy. Always predicting {label:label} gives {floor}%."),
    }),
    "auc-below-chance": ("Worse than chance", {
        "": FindingText(
            "{model} has a ROC AUC of {auc:.3f}, which is below 0.5. The scores may be those of the wrong class. "
            "They were not inverted.",
            fix="If they are the scores of another class, put that class in the column's name, as in p_cat, or "
            "give --positive or --classes."),
    }),
    "threshold-unreachable": ("Target not reached", {
        "": FindingText("No threshold of {model} meets {rule} on the {split} split, so the closest one is used."),
        "labels": FindingText(
            "No threshold of {model} meets {rule} for {classes:and} on the {split} split, so the closest one is "
            "used."),
    }),
    "training-diverged": ("Training diverged", {
        "": FindingText(
            "The training of {model} diverged: the loss is NaN or infinite from {unit} {at:g} on.",
            fix="Check that the predictions come from an earlier checkpoint."),
    }),
    "overfitting": ("Overfitting", {
        "split": FindingText("The {metric} of {model} is {gap} higher on the {train} split than on the {other} split."),
        "log": FindingText(
            "The validation {metric} of {model} was lowest at {unit} {at:g} ({lowest:.3g}) and ended at {last:.3g}, "
            "while the model kept improving on the training data."),
    }),
    "test-set-reused": ("Test set reused", {
        "": FindingText(
            "The ledger holds {results:result} on this test set, and this report leaves out {unreported:,} of them. "
            "The best of so many results is likely to be optimistic (selection bias)."),
        "few": FindingText(
            "The ledger holds {results:result} on this test set, and this report leaves out {unreported:,} of them. "
            "With so few results, the selection bias is small."),
    }),
    "dataset-missing": ("Missing data sets", {
        "": FindingText("{model} has no results on {datasets:or}, so it has no mean and is listed last."),
    }),
    "runs-differ": ("Missing runs", {
        "": FindingText("{model} has up to {most:run} per data set, but only {fewer:and}."),
    }),
    "partial-run": ("Partial run", {
        "": FindingText("{model} ran only {documents:,} of the {total:document} of {task}."),
    }),
    "other-grades": ("The best model depends on the metric", {
        "": FindingText(
            "{leader:name} is best by {grade}, but {other:name} is best by {other_grade}.",
            fix="To rank by {other_grade}, add --column 'correct={other_grade}'."),
    }),
    "logs-skipped": ("Logs left out", {
        "damaged": FindingText("The run of {model} at {time} is left out, because its results file is not valid JSON."),
        "repeated": FindingText(
            "{model} ran {tasks:and} more than once. The newest complete run is used. If none is complete, the run "
            "with the most samples is used."),
        "incomplete": FindingText(
            "{model} has no sample file for some tasks in {groups:and}, so the other tasks are scored separately."),
        "no grade": FindingText(
            "{task} is left out, because none of its metrics ({metrics:and}) is recognized as per-sample "
            "correctness from 0 to 1.",
            fix="If one of them measures correctness, name it with --column correct=NAME."),
        "no sample file": FindingText(
            "{model} has no sample file for {tasks:and}, so the report leaves out these results.",
            fix="Run the harness with --log_samples."),
        "no samples": FindingText("The log of {model} on {task} is left out, because it holds no scored samples."),
        "retried": FindingText("One log of {model} on {task} is left out, because {failure}."),
        "no shared grade": FindingText("The report leaves out {tasks:and}, because the models share no correctness "
        "metric there."),
    }),
    "score-differs": ("Result not reproduced", {
        "": FindingText(
            "The result of {model} on {task} is left out, because the harness reports {reported:.4f} and its "
            "samples give another value.",
            fix="Check that the files of samples are complete."),
    }),
    "items-dropped": ("Items left out", {
        "": FindingText(
            "Only the {items:item} of the {split} split on which all files agree are scored. Another {dropped:,} are "
            "left out, because a file lacks them or gives them a different true label."),
    }),
    "unpaired": ("Unpaired comparison", {
        "items": FindingText(
            "The items of {models:and} on the {split} split cannot be matched one to one with those of the other "
            "files. An unpaired test is used, which has less power.",
            fix="Save an id column."),
        "folds": FindingText(
            "The folds of {models:and} differ from those of {leader:name}. Models with different folds are compared "
            "by an unpaired test, which has less power.",
            fix="Use the same folds for every model."),
    }),
    "unknown-label": ("Unknown labels", {
        "": FindingText(
            "For {items:item}, {model} predicts a label that is not a class ({labels:quoted}). These count as "
            "incorrect."),
    }),
    "missing-answers": ("Missing answers", {
        "": FindingText("{model} gives no answer for {items:item}. These count as incorrect."),
        "graded": FindingText("{model} gives no answer for {items:item}."),
    }),
    "similar-labels": ("Similar class names", {
        "": FindingText(
            "The true labels {labels:quoted} are separate classes, although their names differ only in letter case "
            "or punctuation."),
    }),
    "class-not-in-hierarchy": ("Missing from the hierarchy", {
        "": FindingText(
            "The hierarchy lacks {classes:quoted}. Such a class is placed at the top level, with no parent."),
    }),
    "slice-reversal": ("The best model is worse on a slice", {
        "": FindingText(
            "{model} is best overall, but is significantly worse than {places:and}. Significance is corrected for "
            "testing {slices:slice}."),
    }),
    "saturated": ("Saturated test set", {
        "": FindingText(
            "{models:and} exceed {bound:.0%} {metric} and do not differ significantly. A harder test set is needed "
            "to compare them."),
    }),
    "small-sample": ("Small sample", {
        "items": FindingText("The test set has only {items:item}."),
        "weights": FindingText("With its weights, the test set has an effective sample size of only {items:,}."),
        "classes": FindingText(
            "These classes have fewer than {least} {nouns} each: {classes:and}. Their metrics are imprecise."),
        "positives": FindingText("With only {items:positive item}, precision and average precision are imprecise."),
        "bias": FindingText(
            "Average precision is biased upward for the {classes:class} with fewer than {least} items."),
        "groups": FindingText(
            "The items come from only {groups:group}, so the confidence intervals may be too narrow."),
    }),
    "leave-one-out": ("Leave-one-out", {
        "": FindingText(
            "The training sets of leave-one-out cross-validation are nearly identical, so confidence intervals can "
            "be too narrow for unstable learners such as decision trees.",
            fix="Repeated 5-fold cross-validation is more reliable."),
    }),
    "never-predicted": ("Class never predicted", {
        "": FindingText(
            "{model} never predicts {classes:or}.",
            explanation="The precision of such a class is undefined, and counts as 0 in averages."),
    }),
    "tied-scores": ("Tied scores", {
        "": FindingText(
            "For {items:item}, {model} gives several classes the same score.",
            explanation="Tied classes keep the order in which the classes are listed."),
        "top-k": FindingText(
            "For {items:item}, {model} gives the true class the same score as another class. None of these ties is "
            "for first place.",
            explanation="Top-1 accuracy is therefore not affected, but top-k accuracy is. Ties are broken in a "
            "fixed, arbitrary order."),
    }),
    "rows-skipped": ("Rows skipped", {
        "": FindingText("In {file}, {places:and}, is not scored."),
        "samples": FindingText(
            "Inspect did not score {failed:,} of the {samples:sample} in {file}. The metrics leave them out."),
        "unlabelled": FindingText("The {split} split ({rows:row}) has no true labels, and is not scored."),
        "folds": FindingText("The {split} split is not scored, because its items occur in several folds."),
    }),
    "images-skipped": ("Pictures left out", {
        "": FindingText(
            "{missing:,} of the {pictures:picture} could not be shown: the file is missing, damaged or outside the "
            "folder."),
        "all": FindingText(
            "None of the {pictures:picture} could be shown: the files are missing, damaged or outside the folder.",
            fix="With --images, the ids must name the files. Choose the id column with --column id=NAME."),
    }),
    "top-k-unavailable": ("Top-k accuracy not available", {
        "task": FindingText("Top-{k} accuracy needs more than {k} classes, and one true class per item."),
        "model": FindingText(
            "{model} has no top-{k} accuracy, because it gives only {predictions:prediction} per item.",
            fix="Save more predictions, or a score for every class."),
    }),
    "unlabelled-items": ("Items without a true label", {
        "": FindingText(
            "{missing:,} of the {items:item} of the {split} split had no true label ({marks:quoted}). Such items are "
            "left out."),
    }),
    "duplicates-dropped": ("Duplicate rows", {
        "": FindingText("Each item is counted once. This leaves out {rows:row} of {file}."),
    }),
    "datasets-alike": ("Data sets with the same labels", {
        "": FindingText(
            "The data sets {datasets:and} have the same true labels, item for item. If they are altered copies of "
            "the same items, "
            "they are not independent, and the tests across data sets overstate significance."),
    }),
    "threshold-tuned-on-test": ("Cross-fitted threshold", {
        "": FindingText(
            "The threshold of {model} was tuned for {rule}. There is no validation split, so its metrics are "
            "cross-fitted.",
            explanation="The items are divided into folds, and each fold is classified with a threshold tuned on "
            "the others."),
    }),
    "small-folds": ("Small folds", {
        "": FindingText(
            "Some folds have fewer than {least} items of a class, so average precision is biased upward.",
            fix="Fewer folds reduce the bias."),
    }),
    "class-imbalance": ("Imbalanced classes", {
        "": FindingText(
            "{share:.1%} of the items are {label:label}, so always predicting that class already gives a high "
            "accuracy."),
    }),
    "class-absent": ("Absent classes", {
        "": FindingText("No test item belongs to {classes:or}. Macro averages leave such classes out."),
        "spans": FindingText(
            "No true entity has the type {classes:or}. Such a type counts as 0 in the macro averages of a model that "
            "predicts it, as in seqeval."),
    }),
    "class-mix-shift": ("Class proportions differ", {
        "": FindingText(
            "{first_share:.1%} of the {first} split is {label:label}, but {second_share:.1%} of the {second} split. "
            "Results on the two splits are not directly comparable."),
    }),
    "validation-disagrees": ("Another model is best on validation", {
        "": FindingText(
            "{winner:name} is best on the {validation} split, and {leader:name} on the {split} split. Choosing a "
            "model by its {split} result makes that result optimistic."),
    }),
    "decisions-differ": ("Predictions and scores differ", {
        "": FindingText(
            "For {items:item}, the class that {model} predicts is not the one with the highest score.",
            explanation="Top-k accuracy, curves and calibration use the scores, and all other metrics use the "
            "predictions."),
    }),
    "not-probabilities": ("Scores are not probabilities", {
        "": FindingText(
            "The scores of {model} are not probabilities, so log loss, Brier score and ECE are not computed.",
            fix="If they are logits, add --scores logits. If they are percentages, add --scores probabilities."),
        "stated": FindingText(
            "The scores of {model} are not probabilities, so log loss, Brier score and ECE are not computed."),
        "confidence": FindingText(
            "The confidence of {model} is outside 0 to 1, and is not used.",
            fix="For percentages, add --scores probabilities."),
    }),
    "assumed-logits": ("Scores read as logits", {
        "": FindingText(
            "{model} has negative scores, so they are read as logits and converted to probabilities by a {function}."),
    }),
    "assumed-rows": ("Rows read as the truth", {
        "": FindingText(
            "In {file}, the rows of the confusion matrix are read as the true classes, as in scikit-learn.",
            fix="If the columns are the true classes, add --column truth=columns."),
    }),
    "assumed-folds": ("Folds from another file", {
        "": FindingText("{model} has no fold column, so it is scored on the folds of {other:name}."),
    }),
    "assumed-positive": ("Positive class", {
        "rarer": FindingText("The positive class is {label:name}, the rarer class.", fix="To choose the other "
        "class, add --positive LABEL."),
        "later": FindingText(
            "The two classes are equally common, so the second one, {label:name}, is taken as positive.",
            fix="To choose the other class, add --positive LABEL."),
        "scored": FindingText(
            "The positive class is {label:name}, the class that the score is for.",
            fix="To choose the other class, add --positive LABEL."),
    }),
    "threshold-unused": ("Threshold not applied", {
        "": FindingText("{model} has no scores, so its own predictions are used."),
    }),
    "labels-tidied": ("Labels normalized", {
        "": FindingText("{model} writes {written:quoted}, which is read as {read:quoted}."),
    }),
    "invalid-transitions": ("Invalid tag transitions", {
        "": FindingText(
            "{model} has {tags:tag} with the prefix I-, E- or L- but no entity to continue.",
            explanation="Such a tag starts a new entity, as in conlleval and seqeval's default mode."),
    }),
    "tokens-differ": ("Tokens differ", {
        "": FindingText(
            "In {file}, the text of {differing:,} of the {tokens:token} differs from the truth file.",
            explanation="Every sentence has the same length in both, so the tags are matched by position."),
    }),
}  # fmt: skip
NOUNS = {"item", "positive item", "sample", "id", "group", "result", "run", "document", "slice", "row", "picture"}
NOUNS |= {"prediction", "class", "tag", "token"}
Shorten = Callable[[str], str]


class _Filler(Formatter):
    """A formatter in which a noun counts a value, `and` or `or` lists names, and `name` or `label` shortens one."""

    def __init__(self, shorten: Shorten, item_noun: str) -> None:
        self.shorten, self.item_noun = shorten, item_noun

    def format_field(self, value: Any, format_spec: str) -> str:
        if format_spec in NOUNS:
            noun = self.item_noun if format_spec == "item" else format_spec
            return counted(value, noun, "classes" * (noun == "class"))
        if format_spec in ("and", "or"):
            return listed(map(self.shorten, value), last=format_spec)
        if format_spec == "label":
            return f"class {value}" if reads_as_a_number(value) else self.shorten(value) or "no label"
        special = {"name": self.shorten, "quoted": quoted}.get(format_spec)
        return special(value) if special else str(format(value, format_spec))


def title_of(finding: Finding) -> str:
    return TEXTS[finding.code][0]


def text_of(
    finding: Finding, shorten: Shorten = str, *, explains: bool = True, counts_rows: bool = False
) -> FindingText:
    """Return a finding's message, which includes its explanation and examples, and its fix.

    `shorten` abbreviates names. `counts_rows` is for weighted data, where a number of "items" means a sum of weights.
    """
    model = shorten(finding.model or "")
    if split := finding.facts.get("other_split"):
        model += f" (on {shortened(str(split), 40)})"
    facts = {"model": model, "file": f"the results of {model}" if model else "the truth file", **finding.facts}
    filler = _Filler(shorten, "row" if counts_rows else "item")
    message, fix, explanation = (filler.format(part, **facts) for part in TEXTS[finding.code][1][finding.case])
    message += f" {explanation}" * (explains and bool(explanation))
    return FindingText(f"{message} For example: {quoted(finding.examples)}." if finding.examples else message, fix)


def whole_text(finding: Finding) -> str:
    return " ".join(text_of(finding)).rstrip()
