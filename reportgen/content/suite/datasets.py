"""A short summary of each data set for the PDF. The page has a full report for each instead."""

from collections.abc import Mapping

from reportgen.content.blocks import Block, Section, UnbrokenGroup
from reportgen.content.context import Context
from reportgen.content.report import summary
from reportgen.content.sections import confusion, leaderboard
from reportgen.content.text_blocks import Text
from reportgen.content.verdict import verdict
from reportgen.records import replace
from reportgen.wording import shortened

MOST_DATASETS, MOST_MODELS = 20, 10


def section(datasets: Mapping[str, Context]) -> Section:
    blocks: list[Block] = [
        Text(
            f"With over {MOST_DATASETS} data sets, the PDF has only the overview. The HTML page has a report for "
            "each data set."
        )
    ]
    if len(datasets) <= MOST_DATASETS:
        blocks = [UnbrokenGroup(shortened(name, 80), _blocks(context)) for name, context in datasets.items()]
    return Section("Data sets", blocks, is_on_page=False)


def _blocks(context: Context) -> list[Block]:
    summary_verdict, table, result = verdict(context), leaderboard.table(context, mentions_holm=False), context.result
    if len(result.models) > MOST_MODELS:
        leaders = list(context.names.values())[:MOST_MODELS]
        rows = [row for row in table.rows if row.model is None or row.model in leaders]
        table = replace(table, caption=f"{table.caption} Only the best {MOST_MODELS} models are shown.", rows=rows)
    blocks: list[Block] = [
        Text(summary(context), "note"),
        Text(f"{summary_verdict.headline} {summary_verdict.detail}"),
        table,
    ]
    matrices = result.levels[0].matrices[:1] if result.levels and not context.test_set.has_option_letters else []
    return [*blocks, *confusion.still(context, matrices, has_lead=False)] if matrices else blocks
