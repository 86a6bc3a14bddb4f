"""The `Try:` lines below an error. Flags are offered only if the whole reading succeeds with them.

An error brings proposals of its own, or a topic on which the values are searched for some. Where a proposal leads to
another error, that one's proposals are added to it, so that one line mends everything.
"""

import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from reportgen.core.study import Study
from reportgen.errors import InputError
from reportgen.inputs.detect import Detection
from reportgen.inputs.doubts import Hint, Unclear
from reportgen.inputs.hints.classes import class_hints
from reportgen.inputs.hints.pairs import pair_hints
from reportgen.inputs.hints.repeats import repeat_hints
from reportgen.inputs.hints.sides import sides_of
from reportgen.inputs.hints.support import beats_chance
from reportgen.options import Flag, Options
from reportgen.wording import printable

MOST_HINTS, MOST_STEPS, MOST_ATTEMPTS = 3, 5, 16


@dataclass(frozen=True)
class Attempt:
    """A reading under some options, as far as it got."""

    options: Options
    detection: Detection | None
    study: Study | None = None
    error: InputError | None = None


def checked_hints(failed: Attempt, attempt: Callable[[Options], Attempt]) -> list[Hint]:
    """Best first."""
    search = _Search(failed.options, attempt, iter(range(MOST_ATTEMPTS)))
    found = islice(search.completions(failed, Hint(()), 1), MOST_HINTS)
    return list({frozenset(hint.flags): hint for hint in found}.values())


@dataclass(frozen=True)
class _Search:
    options: Options
    attempt: Callable[[Options], Attempt]
    budget: Iterator[int]

    def completions(self, last: Attempt, so_far: Hint, steps: int) -> Iterator[Hint]:
        """The hints that go on from some flags to a reading that succeeds."""
        for proposal in _proposals(last):
            flags = tuple(dict.fromkeys([*so_far.flags, *map(_typable, proposal.flags)]))
            if flags == so_far.flags:
                continue
            if next(self.budget, None) is None:
                return
            hint = Hint(flags, so_far.is_guess or proposal.is_guess, {**proposal.evidence, **so_far.evidence})
            tried = self.attempt(self.options.with_flags(flags))
            if tried.study is None and steps < MOST_STEPS:
                yield from islice(self.completions(tried, hint, steps + 1), 1)
            elif tried.study and (not hint.is_guess or beats_chance(tried.study)):
                yield hint


def hint_line(hint: Hint, from_config: Sequence[Flag]) -> str:
    """The `Try:` line for a hint, with the config's values that it would replace.

    A flag that is typed replaces a config's key, so the line restates what that key held.
    """
    names = {flag.name for flag in hint.flags}
    flags = [*(flag for flag in from_config if flag.name in names), *hint.flags]
    return f"Try: {typed(flags)}"


def typed(flags: Sequence[Flag]) -> str:
    return shlex.join(word for flag in flags for word in flag.words())


def _typable(flag: Flag) -> Flag:
    return Flag(flag.name, flag.value and printable(flag.value))


def _proposals(attempt: Attempt) -> Iterator[Hint]:
    error, detection = attempt.error, attempt.detection
    if not isinstance(error, Unclear):
        return
    yield from error.hints
    if detection is None:
        return
    if error.topic == "ids":
        schema = next(schema for schema in detection.schemas if schema.table.source == error.source)
        yield from repeat_hints(schema, is_joined=len(detection.schemas) > 1)
    if error.topic == "roles":
        sides = sides_of(detection, error.source)
        yield from pair_hints(sides, attempt.options) or class_hints(sides, attempt.options)
