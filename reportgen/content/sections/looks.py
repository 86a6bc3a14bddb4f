"""How often this test set has been looked at."""

from reportgen.content.blocks import Beside, Chart, Figure, Section, Series, Text
from reportgen.content.charts import axis_over, metric_axis
from reportgen.content.context import Context
from reportgen.core.statistics.estimates import Estimate
from reportgen.wording import counted, shortened


def section(context: Context) -> Section | None:
    """Absent until the ledger holds an earlier result to set this report's beside."""
    looks, metric = context.result.looks, context.result.rank_by
    if looks is None or len(looks.new) == len(looks.all):
        return None
    count = len(looks.all)
    known = [
        (at, value, best)
        for at, (value, best) in enumerate(zip(looks.values, looks.best_so_far, strict=True), 1)
        if value is not None and best is not None
    ]
    if len(known) < 2:
        return None
    lead = (
        f"This test set has had {counted(count, 'look')}, over which the best {metric.phrase} gained "
        f"{context.points(metric, known[-1][2] - known[0][1])} on the first."
    )
    luck = f"There is no interval on {metric.phrase} from which to judge how much of that is luck."
    if looks.luck is not None:
        luck = (
            f"Picking the best of {count:,} equally good results could explain up to "
            f"{context.points(metric, looks.luck)}. That takes their errors as independent; similar models gain less."
        )
    steps = [
        (x, metric.scale * best)
        for (at, _, best), (until, _, _) in zip(known, [*known[1:], known[-1]], strict=True)
        for x in (at, until)
    ]
    names = [shortened(looks.all[at - 1].model, 60) for at, _, _ in known]
    series = [
        Series([x for x, _ in steps], [best for _, best in steps]),
        Series([at for at, _, _ in known], [metric.scale * value for _, value, _ in known], style="dots", names=names),
    ]
    x = axis_over("Look", [1, count], limits=(0, count + 1), whole=True)
    y = metric_axis(metric, [Estimate(value) for _, value, _ in known])
    chart = Chart("looks", "The best score so far", x, y, series, height=10)
    figure = Figure("Each distinct result in the order scored, and the best so far.", [chart])
    return Section("Looks", [Beside([[Text(f"{lead} {luck}")], [figure]], [0.45, 0.55])])
