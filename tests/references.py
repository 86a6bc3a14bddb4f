"""Every single-label metric by scikit-learn or statsmodels, or by plain arithmetic where they have none."""

import math
import warnings
from fractions import Fraction

import numpy as np
import statsmodels.api as sm
from scipy.optimize import brentq
from scipy.special import expit, logit
from sklearn import metrics as sk

RATES = ("precision", "recall", "f1")


def of_decisions(truth, said, weights=None):
    by = {"sample_weight": weights}
    expected = {
        "accuracy": sk.accuracy_score(truth, said, **by),
        "error_rate": sk.zero_one_loss(truth, said, **by),
        "balanced_accuracy": sk.balanced_accuracy_score(truth, said, **by),
        "mcc": sk.matthews_corrcoef(truth, said, **by),
        "kappa": sk.cohen_kappa_score(truth, said, **by),
    }
    return expected | of_means(truth, said, np.unique(truth), weights)


def of_means(truth, said, present, weights=None):
    expected = {}
    for mean in ("macro", "micro", "weighted"):
        found = sk.precision_recall_fscore_support(
            truth,
            said,
            labels=present if mean == "macro" else None,
            average=mean,
            zero_division=0,
            sample_weight=weights,
        )
        expected |= {f"{mean}_{key}": value for key, value in zip(RATES, found, strict=False)}
    return expected


def ece(stated, happened, weights=None, bins=15):
    index = np.array([max(0, math.ceil(Fraction(f"{chance:.7g}") * bins) - 1) for chance in stated])
    return sum(abs(np.average((stated - happened) * (index == k), weights=weights)) for k in range(bins))


def aurc(confidence, right, weights=None):
    """Item by item. Those that tie each get the tie's mean weight and its mean error."""
    weights = np.ones(len(right)) if weights is None else weights
    area = mass = errors = 0
    for level in sorted(set(confidence[weights > 0]), reverse=True):
        tie = (confidence == level) & (weights > 0)
        for _ in range(tie.sum()):
            mass, errors = mass + weights[tie].mean(), errors + (weights * ~right)[tie].mean()
            area += weights[tie].mean() * errors / mass
    return area / mass


def of_matrix(truth, chances, weights=None):
    classes, present, by = chances.shape[1], np.unique(truth), {"sample_weight": weights}
    flags, said = np.eye(classes)[truth], chances.argmax(1)
    # scikit-learn gives a tie to the later class, so it sees the classes backwards.
    top_3 = sk.top_k_accuracy_score(classes - 1 - truth, chances[:, ::-1], k=3, labels=range(classes), **by)
    return of_decisions(truth, said, weights) | {
        "top_3_accuracy": top_3,
        "roc_auc": sk.roc_auc_score(flags[:, present], chances[:, present], **by),
        "average_precision": sk.average_precision_score(flags[:, present], chances[:, present], **by),
        "log_loss": np.average(-np.log(chances[flags == 1].clip(1e-15)), weights=weights),
        "brier": sk.mean_squared_error(flags, chances, **by) * classes,
        "ece": ece(chances.max(1), said == truth, weights),
        "aurc": aurc(chances.max(1), said == truth, weights),
    }


def recalibrated(truth, chance, weights=None, *, for_slope=True, **options):
    """The regression for the slope, or else for the intercept. Certainties take no part."""
    weights, kept = np.ones(len(truth)) if weights is None else weights / weights.mean(), (chance > 0) & (chance < 1)
    odds = logit(chance[kept])
    terms = {"exog": sm.add_constant(odds)} if for_slope else {"exog": np.ones(len(odds)), "offset": odds}
    with warnings.catch_warnings(action="ignore"):
        return sm.GLM(truth[kept], family=sm.families.Binomial(), var_weights=weights[kept], **terms).fit(
            tol=1e-12, **options
        )


def of_score(truth, chance, said, weights=None, threshold=0.5):
    by = {"sample_weight": weights}
    found = sk.precision_recall_fscore_support(truth, said, average="binary", **by)
    (_, alarms), (_, hits) = sk.confusion_matrix(truth, said, normalize="all", **by)
    shift = brentq(lambda by: np.average(truth - expit(logit(chance) + by), weights=weights), -30, 30)
    is_refuted = (chance == 1 - truth).any()
    return of_decisions(truth, said, weights) | dict(zip(RATES, found, strict=False)) | {
        "specificity": sk.recall_score(truth, said, pos_label=0, **by),
        "npv": sk.precision_score(truth, said, pos_label=0, **by),
        "false_positive_rate": 1 - sk.recall_score(truth, said, pos_label=0, **by),
        "flagged": hits + alarms,
        "lift": found[0] / np.average(truth, weights=weights),
        "net_benefit": threshold and hits - alarms * threshold / (1 - threshold),
        "roc_auc": sk.roc_auc_score(truth, chance, **by),
        "average_precision": sk.average_precision_score(truth, chance, **by),
        "log_loss": np.average(-np.log(np.where(truth, chance, 1 - chance).clip(1e-15)), weights=weights),
        "brier": sk.brier_score_loss(truth, chance, **by),
        "ece": ece(chance, truth, weights),
        "oe_ratio": np.average(truth, weights=weights) / np.average(chance, weights=weights),
        "calibration_slope": None if is_refuted else recalibrated(truth, chance, weights).params[1],
        "calibration_intercept": shift,
    }  # fmt: skip


def of_order(truth, said, classes, weights=None):
    by = {"labels": range(classes), "sample_weight": weights}
    return {
        "quadratic_kappa": sk.cohen_kappa_score(truth, said, weights="quadratic", **by),
        "linear_kappa": sk.cohen_kappa_score(truth, said, weights="linear", **by),
        "mae": sk.mean_absolute_error(truth, said, sample_weight=weights),
    }
