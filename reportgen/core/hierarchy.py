"""A class hierarchy. Hierarchical metrics treat a class and its ancestors as a set of labels."""

from collections.abc import Sequence

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.outcomes.confusion_counts import ConfusionCounts
from reportgen.records import Record, replace


class Hierarchy(Record):
    nodes: Sequence[str]
    # For each class, the nodes from the top down to the class. A single root is left out.
    paths: Sequence[Sequence[int]]
    lineages: Sequence[frozenset[int]]  # For each class, its node and all its ancestors through any parent.

    @property
    def depth(self) -> int:
        return max(map(len, self.paths))

    def level(self, depth: int) -> tuple[list[str], Array]:
        """Return the names of the nodes at a depth (1 is the top), and the (classes + 1,) index of each class's node.

        A class above that depth is its own node. The last index is for predictions that are not a class.
        """
        nodes, index = np.unique([path[:depth][-1] for path in self.paths], return_inverse=True)
        return [self.nodes[node] for node in nodes], np.append(index, len(nodes))

    def confusion(self, flat: ConfusionCounts) -> ConfusionCounts:
        """Convert counts of classes to counts of nodes. A prediction that is not a class is one incorrect node."""
        assert flat.cells is not None
        lineages = [*self.lineages, frozenset([len(self.nodes)])]
        found: list[list[tuple[int, int]]] = [[], [], []]
        for pattern, (true, predicted) in enumerate(flat.cells.tolist()):
            a, b = lineages[true], lineages[predicted]
            for marks, nodes in zip(found, (a & b, b - a, a - b), strict=True):
                marks.extend((pattern, node) for node in sorted(nodes))
        columns = (np.array(marks, np.int64).reshape(-1, 2).T for marks in found)
        return replace(flat, marks=tuple((pattern, node) for pattern, node in columns), size=len(self.nodes) + 1)

    def near_misses(self, flat: ConfusionCounts) -> tuple[float, float]:
        """Return the mass of the errors whose prediction lies under the true class's parent, and of all errors."""
        assert flat.cells is not None
        is_error = flat.cells[:, 0] != flat.cells[:, 1]
        lineages = [*self.lineages, frozenset[int]()]
        parents = [path[-2] if len(path) > 1 else -1 for path in self.paths]
        is_near = np.array(
            [parents[true] in lineages[predicted] for true, predicted in flat.cells[is_error].tolist()], bool
        )
        return float(flat.mass[is_error][is_near].sum()), float(flat.mass[is_error].sum())
