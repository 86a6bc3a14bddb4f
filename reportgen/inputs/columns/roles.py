"""Which of a table's columns has which role."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import polars as pl

from reportgen.errors import InputError
from reportgen.inputs.names import matching, named_for
from reportgen.inputs.table import Table
from reportgen.options import Options
from reportgen.wording import quoted

TRUTH_ROLES = ("id", "truth", "split", "group")


@dataclass
class Roles:
    """Hands out a table's columns, each to one role."""

    table: Table
    options: Options
    taken: dict[str, list[str]] = field(default_factory=dict)
    is_truth: bool = False

    def asked(self, role: str) -> list[str]:
        """The columns that `--column` names for a role."""
        found = (
            name for pattern in self.options.named(role) if pattern for name in matching(pattern, self.table.columns)
        )
        return list(dict.fromkeys(found))

    def is_off(self, role: str) -> bool:
        return "" in self.options.named(role)

    def untaken(self) -> list[str]:
        taken = {name for names in self.taken.values() for name in names}
        return [name for name in self.table.columns if name not in taken]

    def free(self) -> list[str]:
        """The columns that have no role, and that the user gave none."""
        roles = TRUTH_ROLES if self.is_truth else {role for role, _ in self.options.column}
        spoken_for = {name for role in roles for name in self.asked(role)}
        return [name for name in self.untaken() if name not in spoken_for]

    def candidates(self, role: str) -> list[str]:
        return self.asked(role) or ([] if self.is_off(role) else named_for(role, self.free()))

    def take(self, role: str, names: Sequence[str]) -> None:
        self.table.check_whole(names)
        if names:
            self.taken.setdefault(role, []).extend(names)

    def check_one(self, role: str, names: Sequence[str]) -> None:
        """Copies of each other count as one."""
        table = self.table
        if not all(table.is_flat(name) and table.series(name).equals(table.series(names[0])) for name in names[1:]):
            raise InputError(
                f"{table.source}: the columns {quoted(names)} could each be the {role}. "
                f"Choose one, as in --column '{role}={names[0]}'."
            )

    def only(self, role: str, names: Sequence[str]) -> str | None:
        """Take the one candidate."""
        self.check_one(role, names)
        self.take(role, names[:1])
        return names[0] if names else None

    def flat(self, role: str, names: Sequence[str]) -> pl.Series | None:
        name = self.only(role, [name for name in names if self.table.is_flat(name) or self.asked(role)])
        if name and not self.table.is_flat(name):
            raise InputError(f"{self.table.source}: column {name!r} holds lists, so it cannot be the {role}.")
        return None if name is None else self.table.series(name)

    def rest(self) -> list[str]:
        """Free columns that are no slice either."""
        sliced = {name for pattern in self.options.slice for name in matching(pattern, self.table.columns)}
        return [name for name in self.free() if name not in sliced]
