"""The warnings and notes that a report can give. The codes are stable: `--fail-on` and the JSON use them."""

from collections.abc import Mapping, Sequence
from typing import Literal

from reportgen.records import Record, field

Severity = Literal["note", "warning"]
Fact = str | float | Sequence[str]

KINDS: dict[str, Severity] = {  # The most serious come first.
    "most-samples-failed": "warning",
    "split-overlap": "warning",
    "perfect-score": "warning",
    "no-better-than-majority": "warning",
    "auc-below-chance": "warning",
    "threshold-unreachable": "warning",
    "training-diverged": "warning",
    "overfitting": "warning",
    "test-set-reused": "warning",
    "dataset-missing": "warning",
    "runs-differ": "warning",
    "partial-run": "warning",
    "other-grades": "warning",
    "logs-skipped": "warning",
    "score-differs": "warning",
    "items-dropped": "warning",
    "unpaired": "warning",
    "unknown-label": "warning",
    "missing-answers": "warning",
    "similar-labels": "warning",
    "class-not-in-hierarchy": "warning",
    "slice-reversal": "warning",
    "saturated": "warning",
    "small-sample": "warning",
    "leave-one-out": "warning",
    "never-predicted": "warning",
    "tied-scores": "warning",
    "rows-skipped": "warning",
    "images-skipped": "warning",
    "top-k-unavailable": "warning",
    "unlabelled-items": "note",
    "duplicates-dropped": "note",
    "datasets-alike": "note",
    "threshold-tuned-on-test": "note",
    "small-folds": "note",
    "class-imbalance": "note",
    "class-absent": "note",
    "class-mix-shift": "note",
    "validation-disagrees": "note",
    "decisions-differ": "note",
    "not-probabilities": "note",
    "assumed-logits": "note",
    "assumed-rows": "note",
    "assumed-folds": "note",
    "assumed-positive": "note",
    "threshold-unused": "note",
    "labels-tidied": "note",
    "invalid-transitions": "note",
    "tokens-differ": "note",
}


class Finding(Record):
    """A code and the facts behind it. `reportgen.finding_text` has the sentences.

    The facts never hold a path or an id, so dropping the examples makes a finding anonymous.
    """

    code: str
    model: str | None = None
    facts: Mapping[str, Fact] = field(default_factory=dict)
    case: str = ""  # Which of the code's sentences applies.
    examples: Sequence[str] = ()
    dataset: str | None = None
    is_minor: bool = False  # If true, the finding is a note even if its code is a warning.

    @property
    def severity(self) -> Severity:
        return "note" if self.is_minor else KINDS[self.code]


def sort_by_severity(findings: Sequence[Finding]) -> list[Finding]:
    """Sort findings by severity, and drop the duplicates that several runs can raise."""
    distinct = {repr(finding): finding for finding in findings}
    return sorted(distinct.values(), key=lambda finding: (finding.is_minor, list(KINDS).index(finding.code)))
