"""The report's sections, in order."""

from collections.abc import Callable

from reportgen.content.abbreviation import abbreviated
from reportgen.content.blocks import Report, Section
from reportgen.content.context import Context
from reportgen.content.sections import (
    all_metrics,
    answers,
    calibration,
    checks,
    classes,
    confusion,
    head_to_head,
    hierarchy,
    leaderboard,
    looks,
    methods,
    slices,
    splits,
    thresholds,
    top_k,
    training,
)
from reportgen.content.verdict import finding_notices, gate_notices, verdict
from reportgen.version import __version__
from reportgen.wording import counted

__all__ = ["Context", "compose"]
FEW_MODELS = 6  # With more, the leaderboard would push the warnings off the first screen.
SECTIONS: list[Callable[[Context], Section | None]] = [
    top_k.section,
    head_to_head.section,
    confusion.section,
    answers.section,
    classes.section,
    hierarchy.section,
    thresholds.section,
    calibration.section,
    splits.section,
    slices.section,
    training.section,
    looks.section,
    all_metrics.section,
    checks.section,
    methods.section,
]


def compose(context: Context) -> Report:
    result = context.result
    gate, outcome, table, findings = (
        gate_notices(context),
        verdict(context),
        leaderboard.table(context),
        finding_notices(context),
    )
    early = [notice for notice in findings if notice.level == "warning" and len(result.models) > FEW_MODELS]
    first = Section("Leaderboard", "", [*gate, outcome, *early, table, *(n for n in findings if n not in early)])
    summary = [
        counted(len(result.models), "model"),
        counted(result.items, f"{result.split} item"),
        context.class_count if result.classes else "exact match",
        *([] if result.positive is None else [f"positive class {result.classes[result.positive]}"]),
        f"ranked by {result.rank_by.phrase}",
    ]
    report = Report(
        title=context.title or "Classifier scorecard",
        summary=" · ".join(summary),
        test_set=f"Test set: {result.name} · fingerprint {result.fingerprint}",
        models=[model.name for model in result.models],
        verdict=outcome,
        gate=gate,
        leaderboard=table,
        findings=findings,
        sections=[first, *filter(None, (section(context) for section in SECTIONS))],
        generator=f"reportgen {__version__}",
    )
    return abbreviated(report, [*report.models, *result.classes])
