"""The result of resolving a table: each column's role, and the reason for it."""

from collections.abc import Mapping, Sequence
from typing import Literal

import polars as pl

from reportgen.core.arrays import Array
from reportgen.core.findings import Finding
from reportgen.core.scores import Kind
from reportgen.inputs.profile import TableProfile
from reportgen.inputs.roles import named_for
from reportgen.inputs.table import InputTable
from reportgen.inputs.values.classes import Classes
from reportgen.inputs.values.labels import Labels, coded, renamed
from reportgen.inputs.values.names import split_name
from reportgen.records import Record, field, replace

Tier = Literal["flag", "layout", "name", "values"]
ROW_NUMBERS = "index"  # The role of a column that only counts the rows. `--column` cannot give it.
COST = "cost"  # The role of a column that `--cost` names.
PART_ROLES = ("split", "model", "run", "repeat")  # They divide a table into parts, each a whole test set.
BLOCK_ROLES = (*PART_ROLES, "fold")  # They divide it into blocks, in each of which an item comes once.
OUTPUT_ROLES = ("correct", "ranked", "predicted", "score", "confidence")


class ScoreKind(Record):
    """The scale of a model's scores: probabilities, logits or raw."""

    kind: Kind
    scale: float = 1.0  # 100 for percentages.
    is_assumed: bool = False  # They are assumed to be logits only because some are negative.
    are_indicators: bool = False  # Every score is 0 or 1.


class Field(Record):
    """The columns that have one role."""

    role: str
    columns: tuple[str, ...]
    reason: str = "a usual name"
    classes: tuple[str, ...] | None = None  # The class that each column stands for, where that is known.
    model: str | None = None  # The model that these columns belong to, if a table holds several side by side.
    tier: Tier = "name"
    score_kind: ScoreKind | None = None


class Schema(Record, eq=False):
    """A table and the roles of its columns."""

    profile: TableProfile
    is_truth_file: bool
    explicit: tuple[Field, ...] = ()  # The roles from flags and the layout. These columns can get no other role.
    disabled: frozenset[str] = frozenset()  # Roles that must not be inferred from names or values.
    reserved: Mapping[str, str] = field(
        default_factory=dict
    )  # Columns that `--slice` or `--show` names, with the flag.
    fields: tuple[Field, ...] = ()
    conflicts: tuple[Sequence[Field], ...] = ()  # For each role that one tier gives to several columns, those fields.
    truth: Labels | None = None
    is_graded: bool = False  # The cells are free-text answers, not classes.
    rows: Array | None = None  # The rows that remain without exact duplicates, or None if there are none.
    findings: tuple[Finding, ...] = ()

    @property
    def table(self) -> InputTable:
        return self.profile.table

    @property
    def ids(self) -> pl.Series:
        """Return the values of the id column, which must have been assigned."""
        return self.profile[self.columns("id")[0]].ids

    def labels(self, role: str) -> Labels | None:
        """Read a role's column as labels. Several columns are joined, as in `depth=2, trees=50`."""
        if not (names := self.columns(role)):
            return None
        if len(names) == 1:
            found = self.profile[names[0]].coded
        else:
            parts = [f"{name}=" + self.table.series(name).cast(pl.String).fill_null("") for name in names]
            found = coded(pl.select(pl.concat_str(parts, separator=", ")).to_series())
        return renamed(found.codes, [split_name(name) for name in found.names]) if role == "split" else found

    def codes(self, *roles: str) -> list[pl.Series]:
        """Return a column of codes for each assigned role. Spellings of one label, as `Test` and `test`, share one."""
        return [pl.Series(labels.codes) for role in roles if (labels := self.labels(role))]

    def field(self, role: str) -> Field | None:
        return next((field for field in self.fields if field.role == role), None)

    def has(self, *roles: str) -> bool:
        """Return whether any of the roles has been assigned."""
        return any(field.role in roles for field in self.fields)

    def columns(self, *roles: str) -> list[str]:
        return [name for field in self.fields if field.role in roles for name in field.columns]

    def competing_columns(self, role: str) -> list[str]:
        """Return the single columns that have a role or compete for it."""
        fields = (*self.fields, *(field for conflict in self.conflicts for field in conflict))
        return list(dict.fromkeys(f.columns[0] for f in fields if f.role == role and len(f.columns) == 1))

    def explicit_columns(self, role: str) -> list[str]:
        """Return the columns to which a flag or the layout gives a role."""
        return [name for field in self.explicit if field.role == role for name in field.columns]

    def is_flagged(self, role: str) -> bool:
        """Return whether `--column` names columns of this table for a role."""
        return any(field.role == role and field.tier == "flag" for field in self.explicit)

    def unused(self) -> list[str]:
        """Return the columns with no role."""
        used = {name for field in self.fields for name in field.columns}
        return [name for name in self.table.columns if name not in used]

    def free(self) -> list[str]:
        """Return the columns that a name or their values may still give a role."""
        taken = {*(name for field in self.explicit for name in field.columns), *self.table.layout.ignored}
        return [name for name in self.unused() if name not in taken]

    def rest(self) -> list[str]:
        """Return the free columns that no option such as `--slice` or `--show` has reserved."""
        return [name for name in self.free() if name not in self.reserved]

    def likely(self, role: str) -> list[str]:
        """Return the columns that have a role, are explicitly given it, or else have one of its usual names."""
        known = self.columns(role) or self.explicit_columns(role)
        return known if known or role in self.disabled else named_for(role, self.free())

    def adding(self, *fields: Field) -> "Schema":
        return replace(self, fields=(*self.fields, *fields))

    def replacing(self, old: Field, *new: Field) -> "Schema":
        return replace(self, fields=tuple(kept for field in self.fields for kept in (new if field is old else [field])))

    def noting(self, finding: Finding) -> "Schema":
        return replace(self, findings=(*self.findings, finding))


class Resolution(Record):
    """The schemas of one data set's tables, and what follows from their true labels."""

    results: Sequence[Schema]
    truths: Sequence[Schema]
    classes: Classes | None = None  # None for free text, or if no table has a truth.
    class_order: Sequence[str] = ()  # The order of the truth's indicator columns or of a confusion matrix.
    is_multilabel: bool = False
    missing_labels: Sequence[str] = ()  # True labels that stand for no label. Their items are left out.

    @property
    def schemas(self) -> list[Schema]:
        return [*self.truths, *self.results]
