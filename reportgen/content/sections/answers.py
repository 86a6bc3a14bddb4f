"""For exact match: missing answers, what tidying rescued, and the commonest wrong answers."""

from reportgen.content.blocks import Beside, Block, Cell, Column, Row, Section, Table, Views
from reportgen.content.context import Context, first_run_note
from reportgen.wording import counted, shortened


def section(context: Context) -> Section | None:
    if context.result.task != "exact-match":
        return None
    summaries = [(model, model.answers) for model in context.result.models if model.answers]
    if not summaries:
        return Section(
            "Answers", "The items came graded. Save each answer beside its grade to see the commonest wrong ones."
        )
    columns = [
        Column("Model", "name"),
        Column("No answer"),
        Column(
            "Rescued by tidying",
            hint=(
                "Answers that are right only once case, spacing, a final full stop and "
                "surrounding quotes or brackets are set aside."
            ),
        ),
    ]
    rows = [
        Row(
            [
                context.name_cell(model.name),
                Cell(f"{own.missing:,}"),
                Cell("–" if own.rescued is None else f"{own.rescued:,}"),
            ],
            context.index[model.name],
        )
        for model, own in summaries
    ]
    views: dict[str, list[Block]] = {}
    for model, own in summaries:
        wrong = [
            Row([Cell(shortened(text, 80)), Cell(f"{n:,}"), Cell(bar=n / own.wrong[0][1], tone="bad")])
            for text, n in own.wrong
        ]
        heads = [Column("Answer", "name"), Column("Items"), Column("", "drawing")]
        views |= {model.name: [Table(f"The commonest wrong answers of {model.name}.", heads, wrong)]} if wrong else {}
    model, own = summaries[0]
    lead = f"The answers of {model.name} were graded by the harness that wrote them, and are taken as they are."
    if own.rescued is not None:
        lead = (
            f"Tidying rescues {counted(own.rescued, 'answer')} of {model.name}, and it "
            f"gives no answer for {counted(own.missing, 'item')}."
        )
    table = Table(
        "Answers that were missing, or needed tidying.",
        columns,
        rows,
        first_run_note(context.result.models, "answers are"),
        10,
    )
    return Section("Answers", lead, [Beside([table], [Views("Model", views)]) if views else table])
