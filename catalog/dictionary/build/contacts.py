"""How to reach a node's owner."""

import re
from collections.abc import Mapping

from catalog.artifacts.nodes import Exposure, GraphNode, Group, Owner
from catalog.dictionary.build.nodes import owner_name, strings
from catalog.dictionary.entries import Contact, Entry

_EMAIL = re.compile(r"[\w.+'-]+@[\w-]+(?:\.[\w-]+)+")
_META_KEYS = ("owner_email", "owner_slack", "contact")


def add_contacts(
    entries: dict[str, Entry], nodes: Mapping[str, GraphNode], groups: Mapping[str, Group]
) -> None:
    by_name = {owner_name(group.owner): group.owner for group in groups.values()}
    for id_, entry in entries.items():
        meta = entry.details.meta
        written = [meta.get(key) for key in _META_KEYS]
        if isinstance(declared := meta.get("owner"), dict):
            written += [declared.get("email"), declared.get("slack")]
        if entry.owner:
            written += _EMAIL.findall(entry.owner)
            if owner := _record_of(entry, nodes[id_], groups) or by_name.get(entry.owner):
                written += [owner.email, owner.slack]
        if any(written):
            texts = dict.fromkeys(text.strip() for each in written for text in strings(each))
            entry.details.contacts = [Contact(text, _link(text)) for text in texts]


def _record_of(entry: Entry, node: GraphNode, groups: Mapping[str, Group]) -> Owner | None:
    """The owner's contact details: an exposure's own, or the group's unless `meta.owner` names someone else."""
    if isinstance(node, Exposure):
        return node.owner
    group = groups.get(entry.group or "")
    return group.owner if group and owner_name(group.owner) == entry.owner else None


def _link(text: str) -> str | None:
    if _EMAIL.fullmatch(text):
        return f"mailto:{text}"
    return text if text.startswith(("https://", "http://")) else None
