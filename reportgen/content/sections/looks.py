"""How often this test set has been looked at."""

from reportgen.content.blocks import Chart, Dots, Figure, Line, Section, Text
from reportgen.content.context import Context
from reportgen.content.numbers import axis_over
from reportgen.core.statistics.estimates import Estimate
from reportgen.wording import counted


def section(context: Context) -> Section | None:
    looks, metric = context.result.looks, context.result.rank_by
    if looks is None:
        return None
    count = len(looks.all)
    known = [
        (at, value, best)
        for at, (value, best) in enumerate(zip(looks.values, looks.best_so_far, strict=True), 1)
        if value is not None and best is not None
    ]
    if len(looks.new) == count or len(known) < 2:
        earlier = "none of them from before this report" if len(looks.new) == count else "too few to plot"
        return Section("Looks", f"The ledger holds {counted(count, 'look')} at this test set, {earlier}.")
    lead = (
        f"This test set has had {count:,} looks, over which the best {metric.phrase} gained "
        f"{context.points(metric, known[-1][2] - known[0][1])} on the first."
    )
    steps = [
        (x, best)
        for (at, _, best), (until, _, _) in zip(known, [*known[1:], known[-1]], strict=True)
        for x in (at, until)
    ]
    dots = Dots(
        [at for at, _, _ in known],
        [value for _, value, _ in known],
        names=[looks.all[at - 1].model for at, _, _ in known],
    )
    x, y = (
        axis_over("Look", 1, count, limits=(0, count + 1), whole=True),
        context.axis(metric, [Estimate(value) for _, value, _ in known]),
    )
    chart = Chart(
        "looks", "The best score so far", x, y, [Line([x for x, _ in steps], [best for _, best in steps]), dots]
    )
    luck = f"There is no interval on {metric.phrase} from which to judge how much of that is luck."
    if looks.luck is not None:
        luck = (
            f"Picking the best of {count:,} equally good results could explain "
            f"up to {context.points(metric, looks.luck)}. "
            "That takes their errors as independent; similar models gain less by luck."
        )
    return Section(
        "Looks", lead, [Text(luck), Figure("Each distinct result in the order scored, and the best so far.", [chart])]
    )
