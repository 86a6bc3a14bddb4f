"""The one exception that users meet."""

from collections.abc import Sequence


class InputError(ValueError):
    """Bad usage or input. The message names the place, what was found and how to mend it."""

    details: Sequence[str] = ()  # Lines below the message: a table of the columns, and flags to try.

    @property
    def lines(self) -> list[str]:
        return [super().__str__(), *self.details]

    def __str__(self) -> str:
        return "\n".join(self.lines)


class NoSuchColumn(InputError):
    """A flag names a column that no file has."""
