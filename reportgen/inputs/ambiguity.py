"""The error for input that can be read in more than one way, and the readings that compete."""

from collections.abc import Sequence

from reportgen.errors import InputError
from reportgen.inputs.options import Flag
from reportgen.inputs.schema import Field
from reportgen.records import Record


class Candidate(Record):
    """A competing reading, given as the roles and other options in which it differs from the schema so far."""

    fields: Sequence[Field] = ()  # A field without columns turns its role off.
    flags: Sequence[Flag] = ()
    is_guess: bool = False  # Little supports it, so it is offered only if a model then beats chance.


def with_role(role: str, *columns: str, reason: str = "", is_guess: bool = False) -> Candidate:
    """Return the reading in which these columns have a role or, given no columns, in which none has it."""
    return Candidate([Field(role, columns, reason)], is_guess=is_guess)


def with_option(name: str, value: str | None = None, *, is_guess: bool = False) -> Candidate:
    """Return the reading that one option other than `--column` selects."""
    return Candidate(flags=[Flag(name, value)], is_guess=is_guess)


class AmbiguousInputError(InputError):
    """An error that flags can resolve. The candidates are ordered by likelihood, unless `rank_by_fit` is set."""

    def __init__(self, message: str, *candidates: Candidate, source: str = "", rank_by_fit: bool = False) -> None:
        super().__init__(message)
        self.candidates = candidates
        self.source = source  # The table whose columns are shown below the message.
        self.rank_by_fit = rank_by_fit  # Candidates under which a model beats chance come first.


class RoleMismatchError(AmbiguousInputError):
    """An error which suggests that a table's columns have other roles. It starts a search for candidates."""


def role_or_none(source: str, role: str, name: str, problem: str) -> AmbiguousInputError:
    """Return the error for a column that may or may not have a role."""
    fix = f"If {name!r} is the {role} column, add --column {role}=NAME. If the file has none, add --column {role}="
    return AmbiguousInputError(f"{source}: {problem}. {fix}", with_role(role, name, reason=problem), with_role(role))
