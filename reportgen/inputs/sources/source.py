"""The source of one run's results, or of the truth, before it is read."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from reportgen.core.arrays import Array
from reportgen.inputs.formats.memory import DescribedData
from reportgen.inputs.formats.settings import ReadSettings
from reportgen.inputs.table import InputTable
from reportgen.records import Record


class HarnessLog(Record):
    """An evaluation harness's record of one model on one task."""

    grades: Sequence[str]  # The metrics whose mean equals the harness's reported figure. The first ranks the models.
    read: Callable[[Sequence[str], ReadSettings], InputTable]  # Reads the table, given the metrics to use.
    paths: Sequence[Path]
    names_dataset: bool = True  # The harness, not the user, named the data set.
    failure: str = ""  # Why the run cannot be scored, unless another log replaces it.


class Source(Record):
    data: Any  # A `Path`, or an object in memory.
    name: str = ""
    split: str | None = None
    is_named: bool = False  # The user chose the name, so that sources which share it are runs.
    dataset: str | None = None
    fold: str | None = None  # As `{fold}` matched it. The files of one repeat's folds are pooled once they are read.
    repeat: tuple[str, ...] = ()  # What `{run}` and `{repeat}` matched.
    log: HarnessLog | None = None
    cut: tuple[InputTable, Array] | None = None  # The source is these rows of a table that has already been read.

    @property
    def label(self) -> str:
        if isinstance(self.data, Path):
            return str(self.data)
        kind = "output" if isinstance(self.data, DescribedData) else type(self.data).__name__
        return f"the {kind} for {self.name or 'truth'}"

    @property
    def is_harness_task(self) -> bool:
        """Return whether the data set is a task that a harness named."""
        return self.log is not None and self.log.names_dataset
