"""Which checks of the protocol ran, and which lacked their input."""

from collections.abc import Iterator
from typing import NamedTuple

from reportgen.content.blocks import Cell, Column, Row, Section, Table
from reportgen.content.context import Context
from reportgen.core.evaluation import Evaluation
from reportgen.core.protocol.slices import TINY
from reportgen.core.study import TRAINING, VALIDATION
from reportgen.wording import listed


class Check(NamedTuple):
    title: str
    codes: set[str]  # The findings that it can raise.
    ran: bool
    needs: str
    scope: str = ""


def section(context: Context) -> Section:
    checks, raised = list(_checks(context.result)), {finding.code for finding in context.result.findings}
    rows = []
    for check in checks:
        state, remark = Cell(aside="not run"), f"Needs {check.needs}."
        if check.codes & raised:
            state, remark = Cell(badge="found", tone="bad"), check.scope
        elif check.ran:
            state, remark = Cell(badge="nothing found", tone="good"), check.scope
        rows.append(Row([Cell(check.title), state, Cell(aside=remark)]))
    found = sum(bool(check.codes & raised) for check in checks)
    ran = sum(check.ran or bool(check.codes & raised) for check in checks)
    outcome = f"{found} of those found something" if found else "those found nothing"
    lead = f"{ran} of {len(checks)} checks had their input, and {outcome}."
    columns = [Column("Check", "name"), Column("Result", "text"), Column("Scope", "text")]
    return Section("Checks", lead, [Table("Checks of the protocol.", columns, rows)])


def _checks(result: Evaluation) -> Iterator[Check]:
    models, others, several = result.models, result.splits[1:], len(result.models) > 1
    scope = "Rows were matched by position." if result.is_matched_by_position else ""
    yield Check("Different tests for different models", {"items-dropped", "unpaired"}, several, "a second model", scope)

    ran = result.majority is not None and any(model.metrics["accuracy"].value is not None for model in models)
    yield Check("No better than the majority baseline", {"no-better-than-majority"}, ran, "true labels and decisions")

    compared = result.leakage.compared if result.leakage else []
    scope = f"Compared {listed(compared, 3)}."
    yield Check("Leakage between splits", {"split-overlap"}, bool(compared), "another split, with ids or groups", scope)

    watched = {name for split in others if split.name in TRAINING for name in split.metrics}
    watched |= {model.name for model in models if model.history and model.history.overfits is not None}
    unwatched = listed((model.name for model in models if model.name not in watched), 3)
    scope = f"Not checked for {unwatched}." if unwatched else ""
    yield Check("Overfitting", {"overfitting"}, bool(watched), "--history or a train split", scope)

    validated = [split.metrics for split in others if split.name in VALIDATION]
    ran = any(len(scored) > 1 and models[0].name in scored for scored in validated)
    yield Check("Another winner on validation", {"validation-disagrees"}, ran, "a validation split and two models")
    yield Check("A shift in the class mix", {"class-mix-shift"}, bool(others and result.classes), "another split")

    ran = several and any(part.items >= TINY for part in result.slices)
    yield Check("A slice where the leader loses", {"slice-reversal"}, ran, f"two models and a --slice of {TINY} items")
    yield Check("Earlier looks at the test set", {"test-set-reused"}, result.looks is not None, "--ledger")
    if any(threshold.chosen_on for model in models for threshold in model.thresholds):
        yield Check("A threshold tuned on the test set", {"threshold-tuned-on-test"}, True, "")
