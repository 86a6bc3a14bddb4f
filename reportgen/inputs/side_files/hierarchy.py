"""Reads a class hierarchy from a table with the columns child and parent."""

from collections import Counter
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from reportgen.core.findings import Finding
from reportgen.core.hierarchy import Hierarchy
from reportgen.core.study import Study
from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.formats.files import read_table
from reportgen.inputs.formats.settings import ReadSettings
from reportgen.inputs.values.classes import Classes
from reportgen.inputs.values.labels import canonical_label
from reportgen.inputs.values.names import key
from reportgen.records import replace
from reportgen.wording import quoted

Parents = dict[str, list[str]]
CHILD, PARENT = ("child", "class", "label", "fine", "subclass"), ("parent", "superclass", "coarse")


def with_hierarchy(study: Study, path: Path | None, classes: Classes, settings: ReadSettings) -> Study:
    if path is None:
        return study
    if not study.task.has_one_class_per_item:
        raise InputError(
            f"--hierarchy needs items with one class each, but this task is {study.task}. Remove --hierarchy."
        )
    parents = _read_parents(path, settings)
    node_of = _nodes_of(classes, parents)
    missing = [name for k, name in enumerate(classes.names) if k not in node_of]
    if len(missing) == len(classes):
        raise InputError(
            f"{path} names none of the classes {quoted(classes.names)}. If the classes are indices, give their names "
            "with --classes."
        )
    if missing:
        study = replace(
            study, findings=[*study.findings, Finding("class-not-in-hierarchy", facts={"classes": missing})]
        )
    tree = _tree(parents, set(node_of.values()), path, is_whole=not missing)
    nodes = list(tree.nodes)
    index = {node: position for position, node in enumerate(nodes)}
    sharers = Counter(node_of.values())
    paths, lineages = [], []
    for k, name in enumerate(classes.names):
        position = index[node_of[k]] if k in node_of else None
        down, lineage = ((), frozenset[int]()) if position is None else (tree.paths[position], tree.lineages[position])
        if position is None or sharers[node_of[k]] > 1:  # An absent class, or a namesake, gets a separate node.
            down, lineage = (*down[:-1], len(nodes)), lineage - set(down[-1:]) | {len(nodes)}
            nodes.append(name)
        nodes[down[-1]] = name
        paths.append(down)
        lineages.append(lineage)
    return replace(study, hierarchy=Hierarchy(nodes, paths, lineages))


def _nodes_of(classes: Classes, parents: Parents) -> dict[int, str]:
    """Return each class's node: the one named by its index if the truth holds indices, or else by its name."""
    found = {k: node for k, node in zip(classes.find_all(list(parents)), parents, strict=True) if k is not None}
    named = {k: name for k, name in enumerate(classes.names) if name in parents}
    indexed = {k: node for k, node in found.items() if classes.by_index and node == str(k)}
    return found | named | indexed


def _tree(parents: Parents, class_nodes: set[str], path: Path, *, is_whole: bool) -> Hierarchy:
    """Compute every node's path and ancestors. A root that covers every class, and is not a class, is left out."""
    try:
        nodes = list(TopologicalSorter(parents).static_order())
    except CycleError as error:
        cycle = " → ".join(error.args[1][:20])
        raise InputError(
            f"{path} has a cycle: {cycle}. Remove one of these links, since a class cannot be its own ancestor."
        ) from None
    tops = [node for node in nodes if not parents[node]]
    paths: dict[str, tuple[int, ...]] = {}
    lineages: dict[str, frozenset[int]] = {}
    for index, node in enumerate(nodes):
        itself = () if is_whole and tops == [node] and node not in class_nodes else (index,)
        paths[node] = (*(paths[parents[node][0]] if parents[node] else ()), *itself)
        lineages[node] = frozenset(itself).union(*(lineages[parent] for parent in parents[node]))
        limits.check(len(paths[node]), limits.DEPTH, "levels", str(path))
    return Hierarchy(nodes, list(paths.values()), list(lineages.values()))


def _read_parents(path: Path, settings: ReadSettings) -> Parents:
    table = read_table(path, settings.for_columns(*CHILD, *PARENT))
    named = [next((name for name in table.columns if key(name) in role), None) for role in (CHILD, PARENT)]
    rest = [name for name in table.columns if name not in named and (name not in table.unnamed or not table.has_header)]
    columns = [name or (rest.pop(0) if rest else "") for name in named]
    if "" in columns or (rest and None in named) or not all(map(table.is_flat, columns)):
        raise InputError(f"{path} must have the columns child and parent, but has {quoted(table.columns)}.")
    parents: Parents = {}
    for row, pair in enumerate(zip(*map(table.series, columns), strict=True)):
        child, parent = map(canonical_label, pair)
        if not child:
            raise InputError(f"{table.place(row)}: the child is empty. Fill it in, or delete the row.")
        parents.setdefault(child, []).extend(filter(None, [parent]))
        if parent:
            parents.setdefault(parent, [])
    return parents
