"""Following sensitive tags from where they are written to every column and field that holds the value.

Unpublished tables are followed too, since a tag must not be lost in one. docs/privacy.md gives the rules.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from msgspec.structs import replace

from catalog.artifacts.lineage import (
    ELEMENT,
    KEY,
    ColumnLineage,
    ColumnRef,
    FieldPath,
    Flow,
    Lineage,
    NodeLineage,
    Status,
    usual_passing,
)
from catalog.artifacts.nodes import GraphNode, Tabular
from catalog.artifacts.paths import flows_of, overlap, remainder, remainders
from catalog.artifacts.reader import Artifacts
from catalog.consumers.nodes import ConsumerNode
from catalog.dictionary.build.columns import Columns, gather_columns
from catalog.dictionary.build.labels import Labels, Vocabulary
from catalog.dictionary.build.nodes import describe_node
from catalog.dictionary.build.sensitivity.declared_tags import Declared, declared_tags
from catalog.dictionary.build.sensitivity.holdings import least_hidden, with_own_labels
from catalog.dictionary.entries import ANY_COLUMN, WAYS, Doubt, DoubtCause, Entry, EntryColumn, Held
from catalog.dictionary.fields import held_at, split_path
from catalog.graph.dag import Dag

_DEEPEST = 16  # of a path. Models that read each other could otherwise nest a value without end
_MOST_DOUBTS = 8
_STEP = re.compile(r"\[[^\]]*\]|[^.:\[]+")
# With these, a model runs SQL that wasn't traced: its other incremental form, or what a macro left out.
_UNSEEN_SQL = ("parent_unbuilt", "syntax_error", "unparsed", "too_large", "internal_error")
_CAUSES: dict[Status, DoubtCause] = {
    "complete": "not selected",
    "partial": "partial",
    "unavailable": "untraced",
}
_UNPUBLISHED = ColumnRef(None, "")


def follow_tags(
    entries: dict[str, Entry],
    tables: dict[str, Columns],
    nodes: Mapping[str, GraphNode],
    dag: Dag,
    artifacts: Artifacts,
    lineage: Lineage,
    sensitive: Sequence[str],
) -> None:
    """Sets `sensitive` and `stops` on the entries and their columns. `nodes` has parents before children."""
    declared = declared_tags(nodes, Vocabulary(sensitive), artifacts.manifest.projects.same_table)
    tagged = [id_ for id_, found in declared.items() if any(labels.tags for labels in found.values())]
    if not tagged:
        return
    reached = {*tagged, *dag.descendants(tagged)}
    every: dict[str, Columns] = {}
    for id_, node in nodes.items():
        if id_ in reached:
            every[id_] = tables.get(id_) or _columns_of(node, entries.get(id_), artifacts, lineage)
    follower = _Follower(every, dag, lineage, declared)
    position = {id_: at for at, id_ in enumerate(every)}
    # Only tables that SQL names without `ref` can put a child before its parent.
    has_cycle = any(
        position.get(parent, -1) > at for id_, at in position.items() for parent in dag.parents[id_]
    )
    while sum(map(follower.visit, every)) and has_cycle:
        pass
    for id_ in every.keys() & entries.keys():
        _publish(entries[id_], entries)


def _columns_of(node: GraphNode, entry: Entry | None, artifacts: Artifacts, lineage: Lineage) -> Columns:
    """Of an unpublished node, or of one that has no columns, such as an exposure."""
    id_, entry = node.unique_id, entry or describe_node(node, artifacts, {})
    if isinstance(node, Tabular | ConsumerNode):
        adapter = artifacts.manifest.adapter_of(id_)
        return gather_columns(entry, node, artifacts.catalog.table(id_), lineage.nodes.get(id_), adapter)
    return Columns(entry)


class _Follower:
    def __init__(
        self, tables: dict[str, Columns], dag: Dag, lineage: Lineage, declared: dict[str, Declared]
    ) -> None:
        self._tables, self._dag, self._lineage, self._declared = tables, dag, lineage, declared

    def visit(self, id_: str) -> bool:
        """Works out what a node holds from what its parents do. Returns whether that has changed."""
        table, traced = self._tables[id_], self._lineage.nodes.get(id_)
        entry, declared = table.entry, self._declared.get(id_, {})
        before = _summary(entry)
        own, whole = _by_column(table, declared, traced), declared.get(ANY_COLUMN, Labels())
        possible = self._possible(entry, traced)
        sample = _sample(possible)
        records = {table.spell([name])[0]: each for name, each in traced.columns.items()} if traced else {}
        for column in entry.columns:
            if column.field_of or _is_field(column.name, table, traced):
                continue
            record, labels = records.get(column.name), own.get(column.name, {})
            inherited = list(self._through(record, id_)) if record else []
            if traced and sample and _is_in_doubt(column, record, traced, entry):
                inherited += sample
            if inherited or labels or whole.tags:
                place = ColumnRef(id_, column.name)
                column.sensitive, column.stops = with_own_labels(place, inherited, labels, whole)

        if entry.all_columns_known:
            entry.sensitive = tuple(self._left_out(entry, possible))
        else:
            unlisted = [*possible, *self._left_out(entry, [])]
            entry.sensitive, entry.stops = with_own_labels(ColumnRef(id_, ANY_COLUMN), unlisted, {}, whole)
        return _summary(entry) != before

    def _possible(self, entry: Entry, traced: NodeLineage | None) -> list[Held]:
        """What a column that lineage doesn't explain may hold."""
        is_whole = traced and traced.status == "complete" and all(column.kind for column in entry.columns)
        if is_whole and entry.all_columns_known:
            return []
        if traced is None and (reads := self._lineage.consumers.get(entry.id)):
            found = [(ref, held) for ref in reads for held in self._in_column(ref)]
            sampled = {ref.node for ref, held in found if held.doubt}
            for parent in (self._tables[id_].entry for id_ in sorted(filter(None, sampled))):
                found += [(ColumnRef(parent.id, ANY_COLUMN), held) for held in parent.sensitive if held.doubt]
        else:
            parents = self._parents(entry)
            if is_whole:  # an exposure that is silent on some parents. An unpublished one has no edges to ask
                parents = [
                    parent for parent in parents if entry.id in parent.opaque_children or not parent.children
                ]
            found = [(ColumnRef(p.id, name), held) for p in parents for name, held in p.holdings()]
        doubt = Doubt(entry.id, _cause(entry, traced))
        # Nothing is known of what becomes of them, except that a hash stays a hash.
        return least_hidden(
            [
                Held(
                    h.origin, h.tags, "hashed" if h.how == "hashed" else "derived", (), via, h.doubt or doubt
                )
                for via, h in found
            ]
        )

    def _left_out(self, entry: Entry, possible: list[Held]) -> list[Held]:
        """The doubtful origins that `_sample` dropped from its columns, here or upstream. The table lists them."""
        in_columns = [held for column in entry.columns for held in column.sensitive]
        doubtful = [held for held in in_columns if held.doubt and held.via]
        if not doubtful:
            return []
        through = {held.via.node for held in doubtful if held.via}
        candidates = possible + [
            replace(held, via=ColumnRef(parent.id, ANY_COLUMN))
            for parent in self._parents(entry)
            if parent.id in through
            for held in parent.sensitive
            if held.doubt
        ]
        listed, tags = {held.origin for held in in_columns}, {tag for held in doubtful for tag in held.tags}
        return least_hidden(
            [held for held in candidates if held.origin not in listed and tags & set(held.tags)]
        )

    def _parents(self, entry: Entry) -> list[Entry]:
        return [self._tables[id_].entry for id_ in self._dag.parents[entry.id] if id_ in self._tables]

    def _in_column(self, ref: ColumnRef) -> Sequence[Held]:
        table = self._tables.get(ref.node or "")
        if table is None:
            return ()
        column = table.find(ref.column)
        if column is None:
            return _sample(table.entry.sensitive)
        # SQL reads a column with a dot in its name, which YAML alone couldn't tell from a field.
        outer, _, inner = ref.column.partition(".")
        if inner and not column.sensitive and (struct := table.find(outer)):
            return [replace(h, path=()) for h in struct.sensitive if overlap(h.path, _path(inner))]
        return column.sensitive

    def _through(self, column: ColumnLineage, id_: str) -> Iterator[Held]:
        """What a column's SQL takes from its sources."""
        unusual = {each.source: each.how for each in column.passed}
        is_copy = column.kind in ("passthrough", "rename")
        for flow in flows_of(column):
            source = flow.source
            passing = unusual.get(source) or usual_passing(column.kind)
            found = self._in_column(source) if passing != "nothing" else ()
            places = [(each, inside) for each in found for inside in _inside(each.path, source.path)]
            for held, inside in places:
                how, doubt = held.how, held.doubt
                if passing in ("aggregated", "hashed"):
                    how = max(how, passing, key=WAYS.index)
                elif how == "copied" and not (is_copy or _keeps_intact(flow, held.path, inside)):
                    how = "derived"
                if inside and source.whole in ("computed key", "path expression"):
                    doubt = doubt or Doubt(id_, "computed key")
                path = flow.into + inside if flow.copied else flow.into
                yield Held(held.origin, held.tags, how, path[:_DEEPEST], source.whole_column, doubt)


def _inside(held: FieldPath, read: FieldPath) -> Sequence[FieldPath]:
    """Where the tagged value may be within what is read."""
    if read[-1:] == (KEY,) and all(remainders(held, read[:-1])):
        return []  # only the keys around it are read
    return remainders(held, read)


def _keeps_intact(flow: Flow, held: FieldPath, inside: FieldPath) -> bool:
    """Whether it only moves the tagged value into or out of a nested one."""
    is_part = bool(remainder(flow.source.path, held))
    return flow.copied and not is_part and bool(flow.source.path or flow.into or inside)


def _is_in_doubt(
    column: EntryColumn, record: ColumnLineage | None, traced: NodeLineage, entry: Entry
) -> bool:
    """Whether a column may hold more than its sources tell."""
    if record is None:
        return column.drift != "missing"
    if traced.status == "complete":
        return False
    # A table that lineage couldn't match to a node may still be a parent.
    has_unmatched = any(ref.node is None for ref in record.sources)
    # A consumer's entry leaves out the problems that belong to one of its other fields.
    problems = entry.problems if entry.stage == "exposure" else traced.problems
    return record.kind == "unknown" or has_unmatched or any(p.code in _UNSEEN_SQL for p in problems)


def _cause(entry: Entry, traced: NodeLineage | None) -> DoubtCause:
    if traced is None or (entry.stage == "exposure" and traced.status == "complete"):
        return "reader"
    if entry.details.language != "sql":
        return "python"
    return _CAUSES[traced.status]


def _sample(found: Sequence[Held]) -> Sequence[Held]:
    """If there are many doubtful origins, one for each set of tags. The table lists the others once.

    Otherwise a project without compiled SQL would have every origin in every column.
    """
    if len(found) <= _MOST_DOUBTS:
        return found
    doubtful = {held.tags: held for held in reversed(found) if held.doubt}
    return [*(held for held in found if not held.doubt), *doubtful.values()]


def _is_field(name: str, table: Columns, traced: NodeLineage | None) -> bool:
    outer, *inner = _STEP.findall(name) or [name]
    if not inner or (traced and name in traced.columns):
        return False
    return table.find(outer) is not None or not table.entry.all_columns_known


def _path(text: str) -> FieldPath:
    """The keys in `user.email`, `items[0].sku` or Snowflake's `user:email`."""
    keys = split_path(text.replace(":", ".").replace("[*]", ELEMENT))
    return tuple(ELEMENT if key.isdigit() else key for key in keys)


def _by_column(
    table: Columns, declared: Declared, traced: NodeLineage | None
) -> dict[str, dict[FieldPath, Labels]]:
    found: dict[str, dict[FieldPath, Labels]] = {}
    for name, labels in declared.items():
        if name != ANY_COLUMN:
            outer = _STEP.findall(name)[0] if _is_field(name, table, traced) else name
            column = table.find(outer) or table.add(outer)
            found.setdefault(column.name, {})[_path(name.partition(outer)[2])] = labels
    return found


def _summary(entry: Entry) -> set[tuple[object, ...]]:
    return {(name, h.origin, h.tags, h.path, h.how, h.doubt is None) for name, h in entry.holdings()}


def _publish(entry: Entry, entries: Mapping[str, Entry]) -> None:
    """Takes out what would tell of an unpublished node or of hidden code, and gives each field its share."""

    def published(held: Held) -> Held:
        if held.origin.node not in entries:
            held = replace(held, origin=_UNPUBLISHED, how=held.way, path=())
        if held.via and held.via.node not in entries:
            held = replace(held, via=_UNPUBLISHED)
        if held.doubt and held.doubt.node not in entries:
            held = replace(held, doubt=Doubt(None, held.doubt.cause))
        return replace(held, how=held.way, path=()) if entry.hidden and held.via else held

    holders: Iterable[Entry | EntryColumn] = chain([entry], entry.columns)
    for holder in holders:
        if holder.sensitive:
            holder.sensitive = tuple(dict.fromkeys(map(published, holder.sensitive)))
    for column in entry.columns:
        for field in column.fields if column.sensitive else ():
            field.sensitive = held_at(column, field.path)
