"""The order of `build`, in which a test stands between a node and what is built from it."""

from collections.abc import Collection, Mapping

from catalog.artifacts.nodes import GraphNode
from catalog.graph.dag import Dag


def build_order(nodes: Mapping[str, GraphNode], selected: Collection[str]) -> Dag:
    dag = Dag.of(nodes)
    parents = {id_: list(known) for id_, known in dag.parents.items()}

    def is_built(id_: str) -> bool:
        return nodes[id_].resource_type not in ("test", "unit_test")

    for id_ in selected:
        tested = dag.parents[id_]
        if nodes[id_].resource_type == "unit_test":
            # It checks the model's logic, so it runs before the model and needs only the model's inputs.
            for model in tested:
                parents[id_] = list(dag.parents[model])
                parents[model].append(id_)
        elif nodes[id_].resource_type == "test" and tested:
            for blocked in filter(is_built, _first_below_all(dag, tested)):
                parents[blocked].append(id_)
    return Dag(parents)


def _first_below_all(dag: Dag, ids: list[str]) -> list[str]:
    """The highest nodes that are downstream of every one of `ids`."""
    if len(ids) == 1:
        return dag.children[ids[0]]
    below = set.intersection(*(dag.descendants([id_]) for id_ in ids))
    return [id_ for id_ in below if below.isdisjoint(dag.parents[id_])]
