"""The findings, as warnings and notes."""

from collections.abc import Sequence
from itertools import zip_longest

from reportgen.content import leakage
from reportgen.content.blocks import Block, Collapsible, View, Views
from reportgen.content.context import BaseContext, Context, SuiteContext
from reportgen.content.text_blocks import Name, Notice
from reportgen.core.findings import Finding
from reportgen.finding_text import text_of, title_of
from reportgen.records import replace
from reportgen.wording import counted, listed, shortened

MOST_FINDINGS = 5  # Of one code.


def finding_notices(context: BaseContext) -> list[Notice]:
    notices = [_notice(context, findings) for findings in _by_code(context)]
    if context.result.is_matched_by_position:
        text = f"{_without_ids(context)} assumed to list the items in the same order."
        notices.append(Notice("note", "Items matched by position", text))
    return notices


def _without_ids(context: BaseContext) -> str:
    if not isinstance(context, SuiteContext):
        return "Some prediction files have no item ids, so all files are"
    names = [
        str(context.datasets[name]) for name, result in context.result.datasets.items() if result.is_matched_by_position
    ]
    where = "" if len(names) == len(context.datasets) else f" for {listed(names, 3)}"
    return f"Some prediction files{where} have no item ids. Within a data set, all files are"


def finding_blocks(context: BaseContext) -> list[Block]:
    """Return the warnings, followed by the notes in a collapsible block."""
    elsewhere = top_k_ties(context)
    pairs = [pair for pair in zip_longest(finding_notices(context), _by_code(context)) if pair[0] not in elsewhere]
    notices, blocks = [notice for notice, _ in pairs], [_following(context, *pair) for pair in pairs]
    notes = {notice.title: block for notice, block in zip(notices, blocks, strict=True) if notice.severity == "note"}
    titles = listed((title[0].lower() + title[1:] for title in notes), 4)
    warnings = [block for notice, block in zip(notices, blocks, strict=True) if notice.severity == "warning"]
    return (
        [*warnings, Collapsible(f"{counted(len(notes), 'note')}: {titles}", list(notes.values()))]
        if notes
        else warnings
    )


def top_k_ties(context: BaseContext) -> list[Notice]:
    """Return the note on ties that affect only top-k accuracy, if the Top-k section shows it instead of the opening."""
    if not isinstance(context, Context) or context.presentation.sections:
        return []
    ties = [finding for finding in context.result.findings if finding.code == "tied-scores"]
    is_shown = any(model.top_k is not None for model in context.models)
    return [_notice(context, ties)] if ties and is_shown and all(finding.is_minor for finding in ties) else []


def _by_code(context: BaseContext) -> list[list[Finding]]:
    groups: dict[str, list[Finding]] = {}
    for finding in context.result.findings:
        groups.setdefault(finding.code, []).append(finding)
    return list(groups.values())


def _following(context: BaseContext, notice: Notice, findings: Sequence[Finding]) -> Block:
    """Return a notice that, once some models are hidden, describes the best affected model that is still shown."""
    if len(notice.models) < 2:
        return notice
    views = [View([notice])]
    for name in (name for name in context.names.values() if name in notice.models):
        of_model = _notice(context, [finding for finding in findings if finding.model == name.whole])
        text = f"{of_model.text} This applies to {len(notice.models)} models in total."
        views.append(View([replace(of_model, text=text)], models=[name]))
    return Views("leaders", views)


def _notice(context: BaseContext, findings: Sequence[Finding]) -> Notice:
    """Return one notice for findings that share a code.

    If many models have the finding, only the first is described.
    """
    if datasets := list(dict.fromkeys(finding.dataset for finding in findings if finding.dataset)):
        return _across_datasets(context, findings, datasets)
    first, *rest = findings
    others = [finding.model for finding in rest if finding.model and finding.model != first.model]
    are_alike = all((finding.case, finding.facts) == (first.case, first.facts) for finding in rest)
    if len(others) == len(rest) > 0 and (are_alike or len(rest) > 2):
        described, more = [first], f"This also applies to {listed(map(context.shortened, dict.fromkeys(others)))}."
    else:
        omitted = len(findings) - MOST_FINDINGS
        described, more = list(findings[:MOST_FINDINGS]), f"The JSON lists {omitted:,} more." if omitted > 0 else ""
    figures = leakage.sentence(context) if first.code == "split-overlap" and isinstance(context, Context) else ""
    is_weighted = isinstance(context, Context) and context.test_set.is_weighted
    last_of_case = {finding.case: finding for finding in described}
    texts = [
        text_of(finding, context.shortened, explains=finding is last_of_case[finding.case], counts_rows=is_weighted)
        for finding in described
    ]
    text = " ".join(filter(None, [*(part.message for part in texts), more, figures]))
    fix = " ".join(dict.fromkeys(part.fix for part in texts)).strip()
    return Notice(first.severity, title_of(first), text, fix, _owners(context, findings))


def _owners(context: BaseContext, findings: Sequence[Finding]) -> list[Name]:
    """Return the models that some findings are about, or nothing if any finding is not about a model."""
    owners = dict.fromkeys(finding.model for finding in findings)
    models = [context.names[owner] for owner in owners if owner and owner in context.names]
    return models if len(models) == len(owners) else []


def _across_datasets(context: BaseContext, findings: Sequence[Finding], datasets: Sequence[str]) -> Notice:
    """Return a notice that describes the findings of the first data set, and names the other data sets."""
    first, *rest = (shortened(name, 40) for name in datasets)
    assert isinstance(context, SuiteContext)
    within = Context(context.result.datasets[datasets[0]], context.presentation, context)
    is_scored = findings[0].code == "split-overlap"  # Its notice quotes that data set's figures.
    described = _notice(
        within if is_scored else context,
        [replace(finding, dataset=None) for finding in findings if finding.dataset == datasets[0]],
    )
    more = f" This also applies to {listed(rest, 3)}." * bool(rest)
    return replace(described, text=f"In {first}: {described.text}{more}", models=_owners(context, findings))
