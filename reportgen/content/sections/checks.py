"""Which checks of the protocol ran, and which lacked their input."""

from reportgen.content.blocks import Cell, Column, Row, Section, Table
from reportgen.content.context import Context
from reportgen.core.study import TRAINING, VALIDATION
from reportgen.wording import listed


def section(context: Context) -> Section:
    result = context.result
    codes, splits = {finding.code for finding in result.findings}, {split.name for split in result.splits[1:]}
    trained = {name for split in result.splits[1:] if split.name in TRAINING for name in split.metrics}
    unwatched = [
        m.name for m in result.models if m.name not in trained and (not m.history or m.history.overfits is None)
    ]
    compared = result.leakage.compared if result.leakage else []
    several, is_tuned = len(result.models) > 1, any(t.chosen_on for model in result.models for t in model.thresholds)
    joins = {note for reading in result.readings for note in reading.notes if note.startswith("matched")}
    checks = [
        (
            "Same test for every model",
            {"items-dropped", "unpaired"},
            several,
            "Rows were matched by position." if any("position" in j for j in joins) else "",
            "a second model",
        ),
        (
            "Better than the majority baseline",
            {"no-better-than-majority"},
            result.majority is not None and any(m.metrics["accuracy"].value is not None for m in result.models),
            "",
            "true labels and decisions",
        ),
        (
            "Leakage between splits",
            {"split-overlap"},
            bool(compared),
            f"Compared {listed(compared, 3)}.",
            "another split, with ids or groups",
        ),
        (
            "Overfitting",
            {"overfitting"},
            len(unwatched) < len(result.models),
            f"Not checked for {listed(unwatched, 3)}." * bool(unwatched),
            "--history or a train split",
        ),
        (
            "Validation agrees on the winner",
            {"validation-disagrees"},
            several and not splits.isdisjoint(VALIDATION),
            "",
            "a validation split and two models",
        ),
        (
            "Same class mix in every split",
            {"class-mix-shift"},
            bool(splits and result.classes),
            "",
            "another split with classes",
        ),
        (
            "The leader holds on every slice",
            {"slice-reversal"},
            several and bool(result.slices),
            "",
            "--slice and two models",
        ),
        ("Earlier looks at the test set", {"test-set-reused"}, result.looks is not None, "", "--ledger"),
        *[("Threshold chosen on validation", {"threshold-tuned-on-test"}, True, "", "")] * is_tuned,
    ]
    rows = []
    for title, own, ran, scope, needs in checks:
        state = (
            Cell(badge="warning", tone="bad")
            if own & codes
            else Cell(badge="nothing found", tone="good")
            if ran
            else Cell(aside="not run")
        )
        rows.append(Row([Cell(title), state, Cell(aside=scope if ran else f"Needs {needs}.")]))
    ran_count, warned = sum(check[2] for check in checks), sum(bool(check[1] & codes) for check in checks)
    lead = f"{ran_count} of {len(checks)} checks had their input, and {warned or 'none'} of those found something."
    return Section(
        "Checks",
        lead,
        [
            Table(
                "Checks of the protocol.",
                [Column("Check", "name"), Column("Result", "text"), Column("Scope", "text")],
                rows,
            )
        ],
    )
