"""A child,parent table."""

from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from reportgen.core.findings import Finding
from reportgen.core.hierarchy import Hierarchy
from reportgen.core.study import Task
from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.classes import Classes
from reportgen.inputs.containers import read_table
from reportgen.inputs.labels import canonical
from reportgen.inputs.names import key
from reportgen.inputs.table import Hints
from reportgen.wording import quoted

CHILD, PARENT = ("child", "class", "label", "fine", "subclass"), ("parent", "superclass", "coarse")


def read_hierarchy(path: Path, classes: Classes, task: Task, hints: Hints, findings: list[Finding]) -> Hierarchy:
    if task not in ("binary", "multiclass"):
        raise InputError(f"--hierarchy is for one class per item, and this task is {task}. Leave it out.")
    parents = _read_parents(path, hints)
    own = dict(zip(classes.find_all(list(parents)), parents, strict=True))
    own |= {
        k: name
        for k, name in enumerate(classes.names)
        if name in parents and not (k in own and classes.by_index and own[k] != name)
    }
    missing = [name for k, name in enumerate(classes.names) if k not in own]
    if len(missing) == len(classes):
        raise InputError(
            f"{path} names none of the classes {quoted(classes.names)}. If they are indices, add --classes."
        )
    if missing:
        message = f"The hierarchy lacks {quoted(missing)}. Such a class stands alone at the top."
        findings.append(Finding("class-not-in-hierarchy", message))
    try:
        top_down = list(TopologicalSorter(parents).static_order())
    except CycleError as error:
        raise InputError(
            f"{path} has a cycle: {' → '.join(error.args[1][:20])}. A class cannot be its own ancestor."
        ) from None
    tops = [node for node in top_down if not parents[node]]
    nodes: list[str] = []
    paths: dict[str, tuple[int, ...]] = {}
    lineages: dict[str, frozenset[int]] = {}
    for node in top_down:
        itself = () if tops == [node] and node not in own.values() else (len(nodes),)
        nodes.append(node)
        paths[node] = (*(paths[parents[node][0]] if parents[node] else ()), *itself)
        lineages[node] = frozenset(itself).union(*(lineages[parent] for parent in parents[node]))
        limits.check(len(paths[node]), limits.DEPTH, "levels", str(path))
    class_paths, class_lineages = [], []
    for k, name in enumerate(classes.names):
        path_down, lineage = (paths[own[k]], lineages[own[k]]) if k in own else ((len(nodes),), frozenset([len(nodes)]))
        if k not in own or classes.find_all([own[k]]) != [
            k
        ]:  # A class that is absent, or shares its name, gets its own node.
            lineage, path_down = lineage - {path_down[-1]} | {len(nodes)}, (*path_down[:-1], len(nodes))
            nodes.append(name)
        nodes[path_down[-1]] = name
        class_paths.append(path_down)
        class_lineages.append(lineage)
    return Hierarchy(nodes, class_paths, class_lineages)


def _read_parents(path: Path, hints: Hints) -> dict[str, list[str]]:
    table = read_table(path, Hints(hints.scratch, hints.encoding, (*CHILD, *PARENT)))
    named = [next((name for name in table.columns if key(name) in role), None) for role in (CHILD, PARENT)]
    rest = [name for name in table.columns if name not in named and (name not in table.unnamed or not table.has_header)]
    columns = [name or (rest.pop(0) if rest else "") for name in named]
    if "" in columns or (rest and None in named) or not all(map(table.is_flat, columns)):
        raise InputError(f"{path} must have the columns child and parent. {table.seen()}")
    parents: dict[str, list[str]] = {}
    for row, pair in enumerate(zip(*map(table.series, columns), strict=True)):
        child, parent = map(canonical, pair)
        if not child:
            raise InputError(f"{table.place(row)}: the child is empty.")
        parents.setdefault(child, []).extend(filter(None, [parent]))
        if parent:
            parents.setdefault(parent, [])
    return parents
