"""Reads each item's sample weight and misclassification costs."""

from collections.abc import Sequence

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.costs import BinaryCosts, CostMatrix
from reportgen.core.study import Items
from reportgen.core.weighting import summable
from reportgen.errors import InputError
from reportgen.inputs.build.items import check_paired
from reportgen.inputs.build.run_context import TaskSetup
from reportgen.inputs.build.run_rows import RunRows
from reportgen.inputs.option_values import LARGEST
from reportgen.inputs.options import ReadOptions
from reportgen.inputs.values.amounts import ADVICE, amounts, currency_signs, one_currency
from reportgen.inputs.values.names import matching
from reportgen.records import replace
from reportgen.wording import counted

AGREEMENT = 1e-5  # Files may round one number differently.


def with_weights(items: Items, row_sets: Sequence[RunRows], setup: TaskSetup, options: ReadOptions) -> Items:
    weights = None
    found = [name for rows in row_sets for name in rows.schema.columns("weight")]
    if patterns := list(dict.fromkeys(found or filter(None, options.named("weight")))):
        weights = _amounts(patterns, "weight", row_sets, np.ones(len(items), bool))
        if weights.sum() < 1 / LARGEST:
            raise InputError(f"{row_sets[0].title}: every weight is 0. Give at least one item a positive weight.")
    if options.prevalence is not None:
        weights = _at_prevalence(replace(items, weights=weights), options.prevalence, setup, row_sets[0].split)
    return (
        items if weights is None else replace(items, weights=summable(weights), is_stratified=bool(options.prevalence))
    )


def _at_prevalence(items: Items, prevalence: float, setup: TaskSetup, split: str) -> Array:
    """Rescale the weights within each class so that the positives have this share of the same total weight."""
    if setup.positive is None:
        raise InputError(f"--prevalence is for two classes, but this task is {setup.task}. Remove --prevalence.")
    sizes = items.class_sizes(2)
    if not sizes.all():
        lacking = setup.classes.names[int(sizes.argmin())]
        raise InputError(
            f"--prevalence: the split {split!r} has no item of the class {lacking!r}, so it cannot be reweighted. "
            "Add such items, or remove --prevalence."
        )
    shares = np.where(np.arange(2) == setup.positive, prevalence, 1 - prevalence)
    return items.weighting.times((shares * sizes.sum() / sizes)[items.truth])


def with_costs(items: Items, row_sets: Sequence[RunRows], setup: TaskSetup) -> Items:
    """Return the items with their costs, reading any columns that are named as costs.

    A cost is needed only where its outcome can occur. For example, only positives need the cost of a false negative.
    """
    costs = setup.costs
    if costs is None or isinstance(costs, CostMatrix):
        return replace(items, costs=costs)
    is_positive = items.truth.any(axis=1) if items.truth.ndim == 2 else items.truth == setup.positive
    has_negative = ~is_positive | (items.truth.ndim == 2)
    fp, fn, tp, tn = (
        _amounts([price], "cost", row_sets, np.asarray(where)) if isinstance(price, str) else price
        for price, where in zip(costs.cells, (has_negative, is_positive, is_positive, has_negative), strict=True)
    )
    columns = (rows.table.series(name) for rows in row_sets for name in rows.schema.columns("cost"))
    signs = [costs.currency, *(sign for column in columns for sign in currency_signs(column))]
    return replace(items, costs=BinaryCosts(fp, fn, tp, tn, one_currency(signs, row_sets[0].title)))


def _amounts(patterns: Sequence[str], noun: str, row_sets: Sequence[RunRows], needed: Array) -> Array:
    """Read a column's numbers, on which all files that have it must agree. They are 0 where they are not `needed`."""
    check_paired(row_sets, f"{noun}s")
    held = [
        (rows, name)
        for rows in row_sets
        for pattern in patterns
        for name in matching(pattern, rows.schema.columns(noun))
    ]
    if not held:
        raise InputError(
            f"{row_sets[0].source}: no file of the split {row_sets[0].split!r} has the {noun}s in column "
            f"{patterns[0]!r}. Add the column."
        )
    (first, column), *others = held
    values = _checked(first, column, noun, needed)
    for rows, name in others:
        is_same = rows.table is first.table and rows.indices is first.indices and name == column
        other = values if is_same else _checked(rows, name, noun, needed)
        if not is_same and (differs := np.abs(other - values) > AGREEMENT * values).any():
            item = int(differs.argmax())
            raise InputError(
                f"{first.title} and {rows.title} differ on {counted(int(differs.sum()), noun)}: {first.place(item)} "
                f"has {values[item]:g}, but {rows.place(item)} has {other[item]:g}. Save the same {noun}s in every "
                "file."
            )
    return values


def _checked(rows: RunRows, name: str, noun: str, needed: Array) -> Array:
    column = rows.column(name)
    values: Array = np.where(needed, amounts(column).to_numpy(), np.float64(0))
    if (is_bad := ~((values >= 0) & (values <= LARGEST))).any():
        item = int(is_bad.argmax())
        cell, value = column[item], values[item]
        problem = "is negative" if value < 0 else f"is over {LARGEST:g}" if value > 0 else "is not a number"
        description = "is empty" if cell is None or cell == "" else f"{problem}: {cell!r}"
        raise InputError(f"{rows.place(item)}: the {noun} in column {name!r} {description}. {ADVICE}")
    return values
