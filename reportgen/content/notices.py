"""What the gate ruled, and what to beware of."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from reportgen.content.blocks import Block, Fold, Name, Notice, View, Views
from reportgen.content.context import Wording
from reportgen.core.findings import Finding
from reportgen.core.protocol.gate import Ruling
from reportgen.rounding import fixed
from reportgen.wording import counted, listed, shortened

EVIDENCE = {
    "met": "The test set shows that the rule holds",
    "missed": "The test set shows that the rule is broken",
    "inconclusive": "The test set cannot settle it",
}
MOST_RULINGS = 8
MOST_FINDINGS = 5  # Of one code.


def gate_notices(context: Wording) -> list[Notice]:
    rulings = context.result.gate
    failed = [ruling for ruling in rulings if not ruling.passed]
    if not rulings:
        return []
    if not failed:
        rules = listed(dict.fromkeys(map(_rule_text, rulings)), MOST_RULINGS)
        doubts = listed(dict.fromkeys(f"{r.text} for {r.model}" for r in rulings if r.evidence == "inconclusive"), 3)
        text = f"{rules}. The test set cannot settle {doubts}." if doubts else f"{rules}."
        return [Notice("success", "Gate passed", context.abbreviated(text))]
    notices = [
        Notice("failure", "Gate failed", context.abbreviated(_explained(ruling, context)))
        for ruling in failed[:MOST_RULINGS]
    ]
    more = f"{len(failed) - MOST_RULINGS:,} more rulings failed. The JSON lists them all."
    return notices + [Notice("failure", "Gate failed", more)] * (len(failed) > MOST_RULINGS)


def _rule_text(ruling: Ruling) -> str:
    if ruling.rule is None:
        return f"no {ruling.text}"
    return ruling.text + " per item, not in total" * (ruling.rule.metric.key == "cost" and not ruling.rule.relative)


def _explained(ruling: Ruling, context: Wording) -> str:
    rule, measured = ruling.rule, ruling.measured
    where = f" on {ruling.dataset}" if ruling.dataset else ""
    if rule is None:
        return f"no {ruling.text}: it was found{f' for {ruling.model}' if ruling.model else ''}{where}."
    what = rule.metric.phrase + (f" for {ruling.label}" if ruling.label else "") + where
    if measured.value is None:
        return f"{rule.text}: {ruling.model}'s {what} is undefined, since {measured.reason}."

    def exact(value: float) -> str:
        """With enough digits to show which side of the bound it is on."""
        digits = next((d for d in range(4, 13) if (round(value, d) - rule.bound) * (value - rule.bound) > 0), 4)
        return fixed(value, digits, (), signed=rule.relative)

    against = f" against {context.result.settings.baseline}'s" if rule.relative else ""
    bounds = (
        ""
        if measured.low is None or measured.high is None
        else f" (one-sided {context.confidence} bounds {exact(measured.low)} and {exact(measured.high)})"
    )
    return (
        f"{rule.text}: {ruling.model}'s {what} is {exact(measured.value)}{against}. "
        f"{EVIDENCE[ruling.evidence]}{bounds}."
    )


def finding_notices(context: Wording) -> list[Notice]:
    notices = [_notice(context, findings) for findings in _by_code(context)]
    if context.result.is_matched_by_position:
        text = "Not all items have ids, so the order of rows is trusted."
        notices.append(Notice("note", "Matched by position", text))
    return notices


def finding_blocks(context: Wording) -> list[Block]:
    """The warnings, and then the notes in a fold."""
    notices = finding_notices(context)
    blocks = [_following(context, notice, found) for notice, found in zip_longest(notices, _by_code(context))]
    notes = {notice.title: block for notice, block in zip(notices, blocks, strict=True) if notice.level == "note"}
    titles = listed((title[0].lower() + title[1:] for title in notes), 4)
    warnings = [block for notice, block in zip(notices, blocks, strict=True) if notice.level == "warning"]
    return [*warnings, Fold(f"{counted(len(notes), 'note')}: {titles}", list(notes.values()))] if notes else warnings


def _by_code(context: Wording) -> list[list[Finding]]:
    groups: dict[str, list[Finding]] = {}
    for finding in context.result.findings:
        groups.setdefault(finding.code, []).append(finding)
    return list(groups.values())


def _following(context: Wording, notice: Notice, findings: Sequence[Finding]) -> Block:
    """Once some models are hidden, a notice about several speaks of the best of them that is shown."""
    if len(notice.models) < 2:
        return notice
    views = [View([notice])]
    for name in (name for name in context.names.values() if name in notice.models):
        own = _notice(context, [finding for finding in findings if finding.model == name.whole])
        text = f"{own.text} The like holds for {len(notice.models)} of all the models."
        views.append(View([replace(own, text=text)], models=[name]))
    return Views("leaders", views)


def _notice(context: Wording, findings: Sequence[Finding]) -> Notice:
    """Of findings with one code. Where many models raise it, the first speaks for the rest."""
    if datasets := list(dict.fromkeys(finding.dataset for finding in findings if finding.dataset)):
        return _across_datasets(context, findings, datasets)
    first, *rest = findings
    others = [finding.model for finding in rest if finding.model and finding.model != first.model]
    are_alike = len({finding.message.replace(finding.model or "", "", 1) for finding in findings}) == 1
    if len(others) == len(rest) > 0 and (are_alike or len(rest) > 2):
        told, more = [first], f"Likewise {listed(dict.fromkeys(others))}."
    else:
        untold = len(findings) - MOST_FINDINGS
        told, more = list(findings[:MOST_FINDINGS]), f"The JSON lists {untold:,} more." if untold > 0 else ""
    text = " ".join([*(finding.facts for finding in told), more]).rstrip()
    cure = " ".join(dict.fromkeys(finding.cure for finding in told)).strip()
    return Notice(first.level, first.title, context.abbreviated(text), cure, _owners(context, findings))


def _owners(context: Wording, findings: Sequence[Finding]) -> list[Name]:
    """The models that raise some findings, unless one is of no model."""
    owners = dict.fromkeys(finding.model for finding in findings)
    models = [context.names[owner] for owner in owners if owner and owner in context.names]
    return models if len(models) == len(owners) else []


def _across_datasets(context: Wording, findings: Sequence[Finding], datasets: Sequence[str]) -> Notice:
    """The first data set speaks for the rest."""
    first, *rest = (shortened(name, 40) for name in datasets)
    told = _notice(context, [replace(finding, dataset=None) for finding in findings if finding.dataset == datasets[0]])
    more = f" It also comes up in {listed(rest, 3)}." * bool(rest)
    return replace(told, text=f"In {first}: {told.text}{more}", models=_owners(context, findings))
