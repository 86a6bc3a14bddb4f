"""How the numbers were made: a paragraph to paste, how each file was read, and the command."""

from itertools import product

from reportgen.content.abbreviation import Whole
from reportgen.content.blocks import Block, Cell, Column, Row, Section, Table, Text
from reportgen.content.context import Context
from reportgen.content.sections.all_metrics import explains_metrics
from reportgen.core.study import Reading
from reportgen.version import __version__
from reportgen.wording import counted, listed, shortened


def section(context: Context) -> Section:
    result = context.result
    blocks: list[Block] = [Text(_paragraph(context), "quote"), _readings(context)]
    if not explains_metrics(context):
        rows = [
            Row([Cell(m.title), Cell(aside=context.column(m).hint)])
            for m in result.metrics
            if any(model.metrics[m.key].value is not None for model in result.models)
        ]
        blocks.append(Table("What each metric means.", [Column("Metric", "name"), Column("Meaning", "text")], rows))
    if context.command:
        blocks.append(Text(Whole(shortened(context.command, 4000)), "code"))
    return Section("Methods", "This paragraph can be pasted into a paper.", blocks)


def _paragraph(context: Context) -> str:
    result, models = context.result, context.result.models
    size = counted(result.items, "item") + (f", {context.class_count}" if result.classes else "")
    test_set = f"the {result.split} set" + f" {result.name}" * (result.name != result.split)
    sentences = [
        f"We evaluated {counted(len(models), 'model')} on {test_set} ({size}; fingerprint {result.fingerprint}) "
        f"with reportgen {__version__}{f', ranking by {result.rank_by.phrase}' * (len(models) > 1)}."
    ]
    uses: dict[str, dict[str, None]] = {}
    for metric, model in product(result.headline, models):
        if method := model.metrics[metric.key].method:
            uses.setdefault(method, {})[metric.phrase] = None
    if methods := "; ".join(f"{method} for {listed(names, 9)}" for method, names in uses.items()):
        sentences.append(f"Uncertainty is given at {context.level}: {methods}.")
    if result.groups:
        sentences.append(f"Items come in {counted(result.groups, 'group')}, so variances are cluster-robust.")
    if tests := dict.fromkeys(comparison.difference.method for comparison in result.comparisons):
        sentences.append(f"Models were compared by {', or by '.join(tests)}, with Holm's adjustment on each metric.")
    if any(model.runs > 1 for model in models):
        sentences.append(
            "Figures over several runs are means, and their intervals and tests include "
            "the variance between runs (Satterthwaite's t)."
        )
    if any(model.runs == 1 for model in models):
        sentences.append("Figures from a single run describe that trained model, not its training recipe.")
    rule = result.settings.threshold
    sources = listed(dict.fromkeys(t.chosen_on for model in models for t in model.thresholds if t.chosen_on))
    if rule:
        sentences.append(
            f"Thresholds were chosen on {sources} by {rule.text}."
            if sources
            else f"Scores above {rule.text} were flagged."
        )
    return " ".join(sentences)


def _readings(context: Context) -> Table:
    """Files that were read alike share a row."""
    alike: dict[tuple[str, ...], list[Reading]] = {}
    for reading in context.result.readings:
        alike.setdefault((reading.split, *reading.columns, *reading.remarks), []).append(reading)
    rows = []
    for (split, *notes), readings in alike.items():
        owners = listed(dict.fromkeys(reading.model or "The truth" for reading in readings), 3)
        files = listed(dict.fromkeys(shortened(reading.source, 60) for reading in readings if reading.source), 3)
        rows.append(Row([Cell(owners), Cell(split), Cell(files or "withheld"), Cell("; ".join(notes))]))
    return Table(
        "How each file was read.",
        [Column("Of", "name"), Column("Split", "text"), Column("File", "text"), Column("Read as", "text")],
        rows,
    )
