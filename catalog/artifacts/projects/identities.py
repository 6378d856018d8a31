"""The id that each project's nodes have once merged, and which of them only stand for another project's."""

from collections import Counter
from collections.abc import Sequence
from graphlib import TopologicalSorter

from catalog.artifacts.nodes import GraphNode, Node, Resource, Tabular
from catalog.artifacts.projects.places import Builders, Member


class Identities:
    """An id is kept unless its package is in several projects. Then it gains the name of its project."""

    def __init__(self, members: Sequence[Member], builders: Builders) -> None:
        self.renamed: dict[str, dict[str, str]] = {member.name: {} for member in members}  # by project and id
        self.copies: dict[str, set[str]] = {member.name: set() for member in members}  # by project
        self._members, self._builders = members, builders
        self._nodes = {member.name: member.artifacts.manifest.graph_nodes() for member in members}
        # If a project is listed twice, as for two regions, neither listing owns the package's ids.
        listed = Counter(member.package for member in members)
        self._owners = {member.package: member for member in members if listed[member.package] == 1}
        self._qualify_shared_packages()
        self._qualify_differing_macros()
        for member in members:
            self._find_installed_copies(member)
        for member in members:
            self._find_stand_ins(member)

    def merged(self, member: Member, id_: str) -> str:
        return self.renamed[member.name].get(id_, id_)

    def _qualify_shared_packages(self) -> None:
        own = {member.name: self._resources(member) for member in self._members}
        users = Counter(name for each in own.values() for name in {r.package_name for r in each})
        for member in self._members:
            for resource in own[member.name]:
                if users[resource.package_name] > 1 and self._owners.get(resource.package_name) is not member:
                    self._qualify(member, resource.unique_id)

    def _resources(self, member: Member) -> list[Resource]:
        nodes = [node for node in self._nodes[member.name].values() if not _is_stand_in(node)]
        return [*nodes, *member.artifacts.manifest.groups.values()]

    def _qualify_differing_macros(self) -> None:
        """Projects share a package's macro unless they have different versions of it."""
        seen: dict[str, str] = {}
        for member in self._members:
            for id_, macro in member.artifacts.manifest.macros.items():
                if id_ not in seen:
                    seen[id_] = macro.macro_sql
                elif seen[id_] == macro.macro_sql:
                    self.copies[member.name].add(id_)
                else:
                    self._qualify(member, id_)

    def _qualify(self, member: Member, id_: str) -> None:
        kind, _, rest = id_.partition(".")
        self.renamed[member.name][id_] = f"{kind}.{member.name}.{rest}"

    def _find_installed_copies(self, member: Member) -> None:
        """A project may install another as a package, only to read the tables that the other builds."""
        nodes, copies = self._nodes[member.name], self.copies[member.name]
        installed = {
            id_: owner
            for id_, node in nodes.items()
            if (owner := self._owners.get(node.package_name, member)) is not member
            and id_ in self._nodes[owner.name]
            and not _is_stand_in(node)
        }
        edges = {id_: installed.keys() & nodes[id_].depends_on.nodes for id_ in installed}
        for id_ in TopologicalSorter(edges).static_order():
            node, owner = nodes[id_], installed[id_]
            original = self._nodes[owner.name][id_]
            if isinstance(node, Tabular) and isinstance(original, Tabular) and _has_relation(node):
                is_same = member.address(node) == owner.address(original)
            else:
                is_same = copies.issuperset(node.depends_on.nodes)
            if is_same:
                self._stands_for(member, id_, id_)

    def _find_stand_ins(self, member: Member) -> None:
        """A cross-project `ref` means the model of that id, wherever it is built. Failing that, its relation."""
        for id_, node in member.artifacts.manifest.nodes.items():
            if not _is_stand_in(node):
                continue
            owner = self._owners.get(node.package_name)
            if node.is_external and owner and id_ in self._nodes[owner.name] and owner is not member:
                self._stands_for(member, id_, id_)
            elif len(found := self.builders_of(member, node)) == 1:
                self._stands_for(member, id_, found[0])
            elif node.is_external and len(holders := self._holders(id_)) == 1:  # from that project's package
                self._stands_for(member, id_, self.merged(holders[0], id_))
            elif node.is_external and owner and owner is not member:  # its project has since removed it
                self._stands_for(member, id_, id_)

    def _holders(self, id_: str) -> list[Member]:
        nodes = ((member, self._nodes[member.name].get(id_)) for member in self._members)
        return [member for member, node in nodes if node and not _is_stand_in(node)]

    def builders_of(self, member: Member, table: Tabular) -> list[str]:
        found = self._builders.of(member.address(table))
        return sorted({self.merged(builder, node.unique_id) for builder, node in found})

    def _stands_for(self, member: Member, id_: str, original: str) -> None:
        self.copies[member.name].add(id_)
        self.renamed[member.name][id_] = original


def _is_stand_in(node: GraphNode) -> bool:
    return isinstance(node, Node) and (node.is_external or node.resource_type == "relation")


def _has_relation(node: Tabular) -> bool:
    return not isinstance(node, Node) or (node.is_refable and not node.is_ephemeral)
