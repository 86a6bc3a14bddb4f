"""Turns competing readings into the `Try:` lines below an error.

A line is offered only if the files can be read with its flags. If the flags lead to another ambiguity, the flags that
most likely resolve it are added, so that one line is enough.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice

from reportgen.core.study import Study
from reportgen.errors import InputError
from reportgen.inputs.ambiguity import AmbiguousInputError, Candidate
from reportgen.inputs.build.chance_level import beats_chance
from reportgen.inputs.options import Flag, ReadOptions
from reportgen.inputs.schema import Field, Resolution
from reportgen.inputs.values.names import matching, shared_affix
from reportgen.platforms import shell_quote
from reportgen.records import Record
from reportgen.wording import printable

MAX_LINES, MAX_STEPS, MAX_ATTEMPTS = 4, 5, 20


class ReadAttempt(Record):
    """The outcome of reading under some options: a study, or an error and the schemas found before it."""

    resolution: Resolution | None
    study: Study | None = None
    error: InputError | None = None


class Suggestion(Record):
    """Flags with which the reading succeeds, and the roles that they give."""

    flags: tuple[Flag, ...] = ()
    fields: tuple[Field, ...] = ()
    is_guess: bool = False
    beats_chance: bool = False

    def line(self, from_config: Sequence[Flag] = ()) -> str:
        """Return the flags, quoted for the shell. A flag replaces a config key, so its values are repeated."""
        names = {flag.name for flag in self.flags}
        flags = [*(flag for flag in from_config if flag.name in names), *self.flags]
        return " ".join(shell_quote(word) for flag in flags for word in flag.words())


def suggestions(
    failed: ReadAttempt, options: ReadOptions, attempt: Callable[[ReadOptions], ReadAttempt]
) -> list[Suggestion]:
    """Return a suggestion for each competing reading that succeeds, likeliest first."""
    budget = iter(range(MAX_ATTEMPTS))

    def completions(last: ReadAttempt, so_far: Suggestion, steps: int) -> Iterator[Suggestion]:
        if not isinstance(last.error, AmbiguousInputError):
            return iter(())
        found = chain.from_iterable(tried(candidate, last, so_far, steps) for candidate in last.error.candidates)
        return iter(sorted(found, key=lambda option: not option.beats_chance)) if last.error.rank_by_fit else found

    def tried(candidate: Candidate, last: ReadAttempt, so_far: Suggestion, steps: int) -> Iterator[Suggestion]:
        flags = tuple(dict.fromkeys([*so_far.flags, *_flags_of(candidate, last.resolution)]))
        if flags == so_far.flags or next(budget, None) is None:
            return
        result = attempt(options.with_flags(flags))
        fits = result.study is not None and beats_chance(result.study)
        found = Suggestion(flags, (*so_far.fields, *candidate.fields), so_far.is_guess or candidate.is_guess, fits)
        if result.study is None and steps < MAX_STEPS:
            yield from islice(completions(result, found, steps + 1), 1)
        elif result.study and (fits or not found.is_guess):
            yield found

    distinct: dict[frozenset[Flag], Suggestion] = {}
    for found in completions(failed, Suggestion(), 1):
        distinct.setdefault(frozenset(found.flags), found)
        if len(distinct) == MAX_LINES:
            break
    return list(distinct.values())


def _flags_of(candidate: Candidate, resolution: Resolution | None) -> list[Flag]:
    known = list(
        dict.fromkeys(name for schema in (resolution.schemas if resolution else ()) for name in schema.table.columns)
    )
    columns = [Flag("column", f"{field.role}={name}") for field in candidate.fields for name in _patterns(field, known)]
    return [Flag(flag.name, flag.value and printable(flag.value)) for flag in (*columns, *candidate.flags)]


def _patterns(field: Field, known: Sequence[str]) -> Sequence[str]:
    """Return the fewest names that select a field's columns: a wildcard for class scores, and '' for none."""
    if field.role != "score" or len(field.columns) < 2:
        return field.columns or [""]
    pattern = "*".join(shared_affix(field.columns))
    return [pattern] if matching(pattern, known) == list(field.columns) else field.columns
