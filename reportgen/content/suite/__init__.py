"""The report of a suite: an overview, and behind it a report for each data set."""

from collections.abc import Mapping
from functools import partial

from reportgen.content.blocks import Report
from reportgen.content.citations import with_references
from reportgen.content.context import Context, Presentation, SuiteContext
from reportgen.content.gate import gate_notices, gate_test_cases
from reportgen.content.item_noun import with_item_noun
from reportgen.content.notices import finding_blocks, finding_notices
from reportgen.content.report import about, compose
from reportgen.content.sections import found_slices, trade_offs, trend
from reportgen.content.suite import datasets, head_to_head, methods, overview
from reportgen.content.suite.verdict import losses, verdict, verdicts
from reportgen.finding_text import text_of
from reportgen.records import replace
from reportgen.version import __version__
from reportgen.wording import counted, shortened


def compose_suite(context: SuiteContext, asked: Mapping[str, Presentation]) -> Report:
    """Build a suite's report. `asked` holds the presentation options of each data set's report."""
    suite, ranking, gate = context.result, context.result.overviews[0], gate_notices(context)
    parts = {}
    for name, result in suite.datasets.items():
        title = name if asked[name].title == context.presentation.title else asked[name].title
        parts[name] = Context(
            result,
            replace(
                asked[name],
                title=title,
                about="" if asked[name].about == context.presentation.about else asked[name].about,
            ),
            context,
        )
    mean = ranking.mean_metric
    means = trend.mean_of(mean, list(map(trend.values_of, suite.datasets.values())))
    sections = {
        "leaderboard": overview.section(context),
        "trade-offs": trade_offs.of_scores(context, mean, {model.name: model.mean for model in suite.models}),
        "trend": trend.of_trend(context, means),
        "head-to-head": head_to_head.section(context),
        "methods": methods.section(context),
        "data-sets": datasets.section(parts),
    }
    chosen = dict.fromkeys(["leaderboard", *(context.presentation.sections or sections)])
    sizes = [counted(len(suite.models), "model"), counted(len(parts), "data set")]
    sizes.append(counted(sum(result.test_set.items for result in suite.datasets.values()), "item"))
    report = Report(
        title=shortened(context.presentation.title or "Classifier scorecard", 200),
        summary=" · ".join([*sizes, f"ranked by {mean.phrase}"]),
        test_set="",
        models=sorted(context.names.values(), key=lambda name: name != context.baseline),
        baseline=context.baseline,
        classes=[],
        verdict=verdict(context),
        gate=gate,
        test_cases=gate_test_cases(context),
        findings=finding_notices(context),
        pointers=[line.text for line in losses(context)]
        + [
            f"In {context.datasets[name]}: {found_slices.in_brief(part)[0]}"
            for name, part in parts.items()
            if part.result.review.search and part.result.review.search.found
        ],
        leaderboard=overview.table(context, ranking),
        decisions=None,
        trend=trend.table(context, means),
        further_tables=[
            replace(overview.table(context, other), name=other.metric.key)
            for other in suite.overviews[1:]
            if other.metric in suite.settings.metrics
        ],
        opening=[*gate, verdicts(context), *finding_blocks(context), *about(context)],
        about=context.presentation.about,
        sections=with_references([section for key in chosen if (section := sections.get(key))]),
        advice="",
        generator=f"reportgen {__version__}",
        methods=methods.paragraphs(context),
        caveat=next((text_of(f, context.shortened).message for f in suite.findings if f.code == "datasets-alike"), ""),
        datasets={name: partial(compose, part) for name, part in parts.items()},
    )
    return with_item_noun(report, context)
