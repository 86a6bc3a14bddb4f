"""What the core asks of whoever runs its work."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

S = TypeVar("S")
T = TypeVar("T")


class Workers:
    """Who does the work. These do it one step after another, in silence."""

    def map(self, function: Callable[..., T], calls: Sequence[tuple[Any, ...]], on_disk: bool = False) -> Iterator[T]:
        """Each call's result, in order. Calls that read `on_disk` data may go to other machines."""
        return (function(*call) for call in calls)

    def each(self, label: str, function: Callable[[S], T], subjects: Sequence[S], items: int) -> list[T]:
        """The function's result for each of some runs or models, which have this many items."""
        return [function(subject) for subject in self.track(label, subjects, len(subjects))]

    def track(self, label: str, steps: Iterable[T], total: int) -> Iterable[T]:
        """Pass the steps through, showing progress."""
        return steps
