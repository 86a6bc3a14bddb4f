"""The base class of the package's data types.

A record is declared like a frozen dataclass. It is a msgspec struct, because generating the methods of some 200
dataclasses takes a sixth of a small report's time.
"""

from typing import TYPE_CHECKING, Any, dataclass_transform

__all__ = ["Record", "asdict", "field", "replace"]

if TYPE_CHECKING:  # mypy checks the names and types that are passed to `replace` only for the standard function.
    from dataclasses import field, replace

    @dataclass_transform(frozen_default=True, field_specifiers=(field,))
    class Record:
        def __init_subclass__(cls, *, eq: bool = True, kw_only: bool = False) -> None: ...

    def asdict(record: Record) -> dict[str, Any]: ...

else:
    from msgspec import Struct, field
    from msgspec.structs import asdict, replace

    class Record(Struct, frozen=True, dict=True):
        """An immutable object with named fields. It has a `__dict__` for cached properties."""
