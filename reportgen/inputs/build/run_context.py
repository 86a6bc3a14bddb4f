"""The state that is shared while the rows of one run are converted to a `Run`."""

from collections.abc import Sequence

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.costs import CostMatrix
from reportgen.core.findings import Fact, Finding
from reportgen.core.tasks import Task
from reportgen.core.workers import Workers
from reportgen.inputs.ambiguity import Candidate, RoleMismatchError
from reportgen.inputs.build.run_rows import DEFAULT_SPLIT, RunRows
from reportgen.inputs.option_values import CostSpec
from reportgen.inputs.options import ReadOptions
from reportgen.inputs.values.classes import Classes
from reportgen.records import Record, field


class TaskSetup(Record):
    """The task, classes and costs, which all runs have in common."""

    task: Task
    classes: Classes
    positive: int | None
    class_order: Sequence[str]  # The order of the truth's indicator columns or of a confusion matrix, if any.
    costs: CostSpec | CostMatrix | None


class RunContext(Record):
    """One run's rows, with what is needed to convert them and the lists that collect findings and notes."""

    setup: TaskSetup
    rows: RunRows
    truth: Array
    options: ReadOptions
    workers: Workers
    findings: list[Finding]
    notes: list[str] = field(default_factory=list)  # For the table "How each file was read".

    def role_mismatch(self, problem: str, *candidates: Candidate) -> RoleMismatchError:
        return RoleMismatchError(f"{self.rows.source}: {problem}", *candidates, source=self.rows.source)

    def find(self, code: str, case: str = "", where: Array | None = None, **facts: Fact) -> None:
        """Add a finding about this run. `where` marks the items to give as examples."""
        rows = self.rows
        ids = [] if where is None or rows.ids is None else rows.ids.gather(np.flatnonzero(where)[:3]).to_list()
        facts |= {} if rows.split == DEFAULT_SPLIT else {"other_split": rows.split}
        self.findings.append(Finding(code, rows.model, facts, case, list(map(str, ids))))
