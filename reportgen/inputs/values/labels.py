"""Encodes labels as text with integer codes, and defines when two labels are the same."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property
from typing import cast

import numpy as np
import polars as pl

from reportgen.core.arrays import Array, distinct, flagged_columns
from reportgen.core.study import JOINER, Categorical, split_joined
from reportgen.inputs.values.cells import BOOLEAN_WORDS, as_lists
from reportgen.inputs.values.names import normalize_text

# With a point or a signed exponent, as programs write floats. `01` and `1e3` are names.
FLOAT = re.compile(r"[-+]?(0|[1-9][0-9]*)(\.[0-9]*([eE][-+]?[0-9]{1,2})?|[eE][-+][0-9]{1,2})|\+(0|[1-9][0-9]*)")
SHORT = 1_000  # Up to this many cells, Python encodes a column faster than polars does.
FEW = 16  # Looking for each of this many codes is faster than counting them all.
WRAPPED = re.compile(r"(?:tensor|np\.(?:int|uint|float)\d+)\(\[?([-\d.e+]+)\]?(?:,.*)?\)")


class Labels(Categorical):
    """A column of labels, stored as integer codes into `names`."""

    sets: bool = False  # Each name is a set of labels, as `parts` splits it.
    columns: Sequence[str] = ()  # The indicator columns that the labels came from, in order.

    @cached_property
    def _used(self) -> list[str]:
        if len(self.names) > FEW:
            return super().used()
        return [name for code, name in enumerate(self.names) if (self.codes == code).any()]

    def used(self) -> list[str]:
        return self._used

    def members(self) -> list[str]:
        """Return the labels that occur, with label sets split into their members."""
        return self._members

    @cached_property
    def _members(self) -> list[str]:
        used = list(filter(None, self.used()))
        return list(dict.fromkeys(split_joined(JOINER.join(used)))) if self.sets else used

    def same_as(self, other: "Labels") -> bool:
        """Return whether every item has the same label in both columns."""
        index = {name: code for code, name in enumerate(other.names)}
        return np.array_equal(np.array([index.get(name, -1) for name in self.names])[self.codes], other.codes)

    def where(self, *labels: str) -> Array:
        """Return a mask of the items that have one of these labels."""
        return np.asarray(np.array([name in labels for name in self.names], bool)[self.codes])


def canonical_label(value: object) -> str:
    """Return a value as a label. `1`, `1.0` and `1.0e+00` all become `1`, and a missing value becomes ''."""
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, str) and value.isascii() and value.isalnum():
        return value
    text = normalize_text(str(value)).replace(JOINER, " ")
    if text.endswith(")") and (wrapped := WRAPPED.fullmatch(text)):
        text = wrapped[1]
    if len(text) < 100 and FLOAT.fullmatch(text) and (number := Decimal(text)) == int(number):
        return str(int(number))
    return text


def folded(label: str) -> str:
    """Return a label in lower case, with true and false as 1 and 0."""
    return BOOLEAN_WORDS.get(label.casefold(), label.casefold())


def simplified(label: str) -> str:
    """Return a label without its case, width, invisible marks, quotes, closing punctuation and way of joining words."""
    if label.isascii() and label.isalnum():
        return folded(label)
    text = "".join(c for c in unicodedata.normalize("NFKC", label) if unicodedata.category(c) != "Cf")
    bare = text.strip("'\"‘’“” ").rstrip(".,;:!。 ") or text
    return folded(re.sub(r"(?<=[^\W\d_])[\s_-]+(?=[^\W\d_])", " ", bare))


def similar_spellings(labels: Sequence[str]) -> list[list[str]]:
    """Return the groups of labels that differ only in what `simplified` removes."""
    spellings: dict[str, list[str]] = {}
    for label in dict.fromkeys(labels):
        spellings.setdefault(simplified(label), []).append(label)
    return [same for same in spellings.values() if len(same) > 1]


def is_index(label: str) -> bool:
    return label.isascii() and label.isdigit() and len(label) < 10 and (label == "0" or label[0] != "0")


def renamed(codes: Array, names: Sequence[str]) -> Labels:
    """Merge the codes whose names are equal."""
    index = {name: code for code, name in enumerate(dict.fromkeys(names))}
    merged = codes if len(index) == len(names) else np.array([index[name] for name in names], codes.dtype)[codes]
    return Labels(merged, list(index))


def without_case(labels: Labels) -> Labels:
    """Merge the labels that `folded` makes equal."""
    return renamed(labels.codes, [folded(name) for name in labels.names])


def coded(column: pl.Series) -> Labels:
    if labels := _coded_indices(column):
        return labels
    if column.dtype == pl.String and len(column) <= SHORT:
        cells = [cell or "" for cell in column.to_list()]
        index = {name: code for code, name in enumerate(sorted(set(cells)))}
        codes = np.array([index[cell] for cell in cells], np.min_scalar_type(len(index)))
        return renamed(codes, [canonical_label(name) for name in index])
    text = column.cast(pl.String).str.to_titlecase() if column.dtype == pl.Boolean else column
    text = (text.fill_nan(None) if text.dtype.is_float() else text).cast(pl.String).fill_null("")
    names = text.unique().sort()
    return renamed(text.cast(pl.Enum(names)).to_physical().to_numpy(), [canonical_label(name) for name in names])


def _coded_indices(column: pl.Series) -> Labels | None:
    """Encode small non-negative integers without converting each one to text."""
    if not column.dtype.is_integer() or column.has_nulls() or not len(column):
        return None
    lowest, highest = cast(int, column.min()), cast(int, column.max())
    if lowest < 0 or highest >= 1 << 20:
        return None
    if highest < FEW:
        direct = Labels(
            column.cast(pl.UInt8, wrap_numerical=True).to_numpy(), [str(value) for value in range(highest + 1)]
        )
        if direct.used() == direct.names:
            return direct
    found, codes, _ = distinct(column.cast(pl.Int64).to_numpy(), highest + 1)
    return Labels(codes, [str(value) for value in found.tolist()])


def coded_grid(columns: Sequence[pl.Series]) -> Labels:
    """Encode several columns with one set of names, as (items, columns) codes."""
    encoded = [coded(column) for column in columns]
    offsets = np.cumsum([0, *(len(labels.names) for labels in encoded)])
    codes = np.column_stack([labels.codes.astype(np.int32) for labels in encoded]) + offsets[:-1].astype(np.int32)
    return renamed(codes, [name for labels in encoded for name in labels.names])


def coded_sets(lists: pl.Series) -> Labels:
    """Encode a column of lists as label sets. A missing list is the empty set."""
    joined = lists.cast(pl.List(pl.String)).list.join(JOINER).fill_null("")
    names = joined.unique().sort()
    sets = [JOINER.join(sorted(set(filter(None, map(canonical_label, split_joined(name)))))) for name in names]
    merged = renamed(joined.cast(pl.Enum(names)).to_physical().to_numpy(), sets)
    return Labels(merged.codes, merged.names, sets=True)


def joined_sets(column: pl.Series) -> Labels:
    """Encode label sets that are written as `x|y` or `x;y`, or as Python prints sets and tuples."""
    text = (column.fill_nan(None) if column.dtype.is_float() else column).cast(pl.String)
    if (printed := as_lists(text.str.replace(r"^(?:set\(\)|[({](.*)[)}])$", "[$1]"))) is not None:
        return coded_sets(printed)
    return coded_sets(text.str.replace_all(_separator(text), JOINER).str.split(JOINER))


def _separator(text: pl.Series) -> str:
    """Return the pattern between a cell's labels: a comma or a space only if it joins labels that also stand alone."""
    cells = set(text.drop_nulls().unique().str.strip_chars())
    for pattern in (", ?", " +") if not text.str.contains("[|;]").any() else ():
        if any(len(pieces := re.split(pattern, cell)) > 1 and cells.issuperset(pieces) for cell in cells):
            return pattern
    return "[|;]"


def indicator_sets(indicators: Array, columns: Sequence[str], *, one_hot_is_single: bool) -> Labels:
    if one_hot_is_single and (indicators.sum(axis=1) == 1).all():
        return Labels(indicators.argmax(axis=1), columns, columns=columns)
    packed = np.ascontiguousarray(np.packbits(indicators, axis=1))
    _, first, codes = np.unique(packed.view(f"V{packed.shape[1]}")[:, 0], return_index=True, return_inverse=True)
    order = sorted(range(len(columns)), key=columns.__getitem__)
    sets = flagged_columns(indicators[first].take(order, axis=1))
    names = [JOINER.join([columns[order[k]] for k in members]) for members in sets]
    return Labels(codes, names, sets=True, columns=columns)
