"""Sentences with a tag for each token, and the entities that the tags mark."""

from typing import NamedTuple

import numpy as np
from propcache import cached_property

from reportgen.core.arrays import Array, ranges
from reportgen.records import Record

PREFIXES = "OBIESLU"  # BILOU's L and U mean the same as E and S.
OUTSIDE = 0


def tag_code(prefix: str, entity_type: int) -> int:
    """Return the number that stands for a tag in a `Tagging`."""
    return OUTSIDE if prefix == "O" else entity_type * len(PREFIXES) + PREFIXES.index(prefix)


class Entities(NamedTuple):
    """Entities in the order of the text. Each array is (entities,), and tokens are numbered across sentences."""

    start: Array
    stop: Array  # One past the last token.
    type: Array
    sentence: Array


class Tagging(Record):
    """The tags of some sentences, one sentence after another."""

    tags: Array  # (tokens,) from `tag_code`.
    lengths: Array  # (sentences,)

    @cached_property
    def offsets(self) -> Array:
        """Return the number of each sentence's first token, and then the number of tokens."""
        return np.concatenate([[0], np.cumsum(self.lengths)])

    def take(self, index: Array) -> "Tagging":
        return Tagging(self.tags[ranges(self.offsets[index], self.lengths[index])], self.lengths[index])

    def sentence_of(self, tokens: Array) -> Array:
        return np.searchsorted(self.offsets, tokens, "right") - 1

    def has_prefix(self, tokens: Array, prefixes: str) -> Array:
        """Return whether each of some tokens has one of these prefixes."""
        found: Array = np.array([prefix in prefixes for prefix in PREFIXES])[self.tags[tokens] % len(PREFIXES)]
        return found

    @cached_property
    def entities(self) -> Entities:
        """Decode the tags as conlleval does: a tag that cannot continue an entity starts a new one."""
        tokens = np.flatnonzero(self.tags)
        types, sentences = self.tags[tokens] // len(PREFIXES), self.sentence_of(tokens)
        is_first = np.ones(len(tokens) + 1, bool)
        is_first[1:-1] = (np.diff(tokens) > 1) | (np.diff(sentences) > 0) | (types[1:] != types[:-1])
        is_first[1:-1] |= self.has_prefix(tokens[1:], "BSU") | self.has_prefix(tokens[:-1], "ESLU")
        first, last = is_first[:-1], is_first[1:]
        return Entities(tokens[first], tokens[last] + 1, types[first].astype(np.int64), sentences[first])

    def type_counts(self, types: int) -> Array:
        """Return the (sentences, types) number of entities."""
        counts = np.zeros((len(self.lengths), types), np.int32)
        np.add.at(counts, (self.entities.sentence, self.entities.type), 1)
        return counts

    def agreements(self, other: "Tagging") -> Array:
        """Count the tokens of each sentence that have the same tag in another tagging."""
        differing = self.sentence_of(np.flatnonzero(self.tags != other.tags))
        same: Array = self.lengths - np.bincount(differing, minlength=len(self.lengths))
        return same
