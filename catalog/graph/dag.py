"""The dependency graph between nodes."""

from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter

from catalog.artifacts.nodes import GraphNode
from catalog.errors import CatalogError


class Dag:
    def __init__(self, parents: Mapping[str, Iterable[str]]) -> None:
        """Edges to ids that are not keys of `parents` are left out."""
        self.parents = {id_: [p for p in dict.fromkeys(ps) if p in parents] for id_, ps in parents.items()}
        self.children: dict[str, list[str]] = {id_: [] for id_ in parents}
        for id_, known in self.parents.items():
            for parent in known:
                self.children[parent].append(id_)

    @classmethod
    def of(cls, nodes: Mapping[str, GraphNode]) -> "Dag":
        return cls({id_: node.depends_on.nodes for id_, node in nodes.items()})

    def ancestors(self, ids: Iterable[str], depth: int | None = None) -> set[str]:
        return _reach(self.parents, ids, depth)

    def descendants(self, ids: Iterable[str], depth: int | None = None) -> set[str]:
        return _reach(self.children, ids, depth)

    def order(self) -> list[str]:
        """Every id, parents first."""
        unmet = {id_: len(parents) for id_, parents in self.parents.items()}
        mentioned = dict.fromkeys(each for id_, parents in self.parents.items() for each in (id_, *parents))
        order = [id_ for id_ in mentioned if not unmet[id_]]
        for id_ in order:  # the list grows as the last of a child's parents is passed
            for child in self.children[id_]:
                unmet[child] -= 1
                if not unmet[child]:
                    order.append(child)
        if len(order) < len(unmet):
            try:
                TopologicalSorter(self.parents).prepare()  # which is slow, but names a cycle
            except CycleError as error:
                raise Cycle(error.args[1]) from None
        return order


class Cycle(CatalogError):
    def __init__(self, ids: list[str]) -> None:
        super().__init__(f"these nodes depend on each other in a cycle: {' -> '.join(ids)}")
        self.ids = ids


def _reach(edges: Mapping[str, list[str]], start: Iterable[str], depth: int | None) -> set[str]:
    found: set[str] = set()
    frontier, hops = set(start), 0
    while frontier and (depth is None or hops < depth):
        frontier = {neighbour for id_ in frontier for neighbour in edges[id_]} - found
        found |= frontier
        hops += 1
    return found
