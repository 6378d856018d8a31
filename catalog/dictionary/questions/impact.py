"""What breaks? Everything downstream of a node, a column or a field. static/lineage.js makes the same walks.

Dropping a column means removing it from its node and editing nothing else, so its tests and contract still name it.
Dropping a field fails the SQL that names it in a typed struct. A JSON key that is gone reads as null, and that changes
values and rows downstream, so the walk for a drop may go on as the walk for a change.
"""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import NamedTuple, get_args

from catalog.artifacts.lineage import ANY, KEY, ColumnRef, FieldPath, WholeReason
from catalog.artifacts.paths import flows_of, overlap
from catalog.dictionary.answers import Effect, ImpactReport, Queried, Reached
from catalog.dictionary.entries import Entries, Entry, EntryColumn, Fact, Guard
from catalog.dictionary.fields import (
    Reading,
    field_at,
    field_name,
    field_tests,
    names_field,
    place_of,
    readings,
)
from catalog.dictionary.questions.describe import logged
from catalog.dictionary.questions.unknown_fields import unknown_field_note
from catalog.dictionary.wording import CAUSES, USES, WHOLE

_STRENGTH = get_args(Effect)
_CHANGES = ("rows", "null", "values")
_OF_COLUMNS = ("loses", "null", "values", "loses_field")  # the effects that reach only some columns
_BUILT = ("model", "snapshot", "seed")
_SELECTED_BY_METHOD = ("source", "exposure", "consumer", "metric", "semantic_model", "saved_query")


class Affected(Fact):
    node: str
    effect: Effect
    distance: int
    via: str  # the parent through which the effect first arrives
    role: str | None  # what it does with that parent's column, or one of wording.CAUSES
    columns: list[str]
    tests: list[str]  # ids
    other_columns: list[str] = []  # those that a weaker effect reaches
    field: str | None = None  # the name of the parent's field that the effect comes from
    whole: WholeReason | None = None


class Impact(Fact):
    tests: list[str]  # of the column or node itself
    if_dropped: list[Affected]
    if_changed: list[Affected]
    stopped_by: str | None  # the node's own check that fails without the column: a `Guard.kind`
    partial: list[str]  # affected nodes whose lineage is not complete
    withheld: bool  # unpublished nodes lie downstream too


class _Reach(NamedTuple):
    node: str
    effect: Effect
    column: str | None = None
    role: str | None = None
    path: FieldPath = ()
    whole: WholeReason | None = None

    @property
    def identity(self) -> tuple[str, Effect, str | None, FieldPath]:
        return self.node, self.effect, self.column, self.path

    @property
    def name(self) -> str | None:
        return self.column and field_name(self.column, self.path)


def impact(entries: Entries, node: str, column: str | None = None, *, in_warehouse: bool = True) -> Impact:
    """With `in_warehouse`, the table itself changes, so every node for that table is affected. Else just `node` is."""
    dropped, changed = _Reach(node, "loses"), _Reach(node, "rows")
    if column is not None:
        place = place_of(entries[node], column)
        changed = _Reach(node, "values", place.column, path=place.path)
        dropped = changed._replace(effect="loses_field" if place.path else "loses")
    if_dropped = _walk(
        entries, dropped, _after_drop, _in_same_table(entries, dropped) if in_warehouse else []
    )
    if_changed = _walk(
        entries, changed, _after_change, _in_same_table(entries, changed) if in_warehouse else []
    )
    reached = [entries[id_] for id_ in sorted({affected.node for affected in if_dropped + if_changed})]
    return Impact(
        tests=_tests(entries[node], [] if column is None else [column]),
        if_dropped=[each for each in if_dropped if not _is_left_to_children(entries[each.node], each)],
        if_changed=if_changed,
        stopped_by=_own_guard(entries[node], dropped),
        partial=[entry.id for entry in reached if entry.lineage in ("partial", "unavailable")],
        withheld=any(entry.withheld_children for entry in [entries[node], *reached]),
    )


def selector(entries: Entries, node: str, affected: list[Affected]) -> str:
    """An argument for `build --select` that rebuilds and tests the edited node and what it affects in its project.

    It is never empty, which would select the whole project.
    """
    # A `via` that isn't listed itself is an ephemeral model, which may have tests.
    downstream = {id_ for each in affected for id_ in (each.node, each.via)} - {node}
    edited = entries[node]
    built = (entry for entry in map(entries.__getitem__, downstream) if entry.kind in _BUILT)
    names = sorted({entry.name for entry in built if entry.project == edited.project})
    first = f"{edited.kind}:{edited.name}" if edited.kind in _SELECTED_BY_METHOD else edited.name
    return " ".join([first, *names])


def _in_same_table(entries: Entries, start: _Reach) -> list[_Reach]:
    """Without the sources that are joined to a model, since the walk reaches those from it."""
    others = (entries[id_] for id_ in entries[start.node].same_table)
    return [
        start._replace(node=e.id, column=start.column and place_of(e, start.column).column, role="same_table")
        for e in others
        if not (e.kind == "source" and e.parents)
    ]


def _is_left_to_children(entry: Entry, affected: Affected) -> bool:
    """An ephemeral model is never run, so it is the models that inline it that fail or are skipped."""
    is_inlined = entry.materialized == "ephemeral" and bool(entry.children)
    return is_inlined and affected.effect in ("fails", "blocked", "stale")


def _guards(column: EntryColumn | None, path: FieldPath) -> list[Guard]:
    """The checks that fail without a column or a field. A missing JSON key is no error, so it has none."""
    if column is None:
        return []
    if not path:
        return list(column.guards)
    field = field_at(column, path)
    if field is None or not field.in_struct:
        return []
    return [g for g in column.guards if g.kind == "contract"] + [g for g in field.guards if g.kind == "test"]


def _own_guard(entry: Entry, dropped: _Reach) -> str | None:
    for guard in _guards(entry.column(dropped.column or ""), dropped.path):
        if guard.kind != "unit_test" or entry.id in guard.nodes:
            return guard.kind
    return None


def _after_drop(entries: Entries, reach: _Reach) -> Iterator[_Reach]:
    entry = entries[reach.node]
    if reach.effect == "fails" and entry.materialized == "ephemeral":
        yield from (_Reach(child, "fails", None, "inlines") for child in entry.children)
    elif reach.effect in _CHANGES:
        yield from _after_change(entries, reach)
    elif reach.effect not in ("loses", "loses_field"):
        effect: Effect = reach.effect if reach.effect in ("unknown", "stale") else "blocked"
        if entry.kind == "consumer":  # nothing builds it, so nothing is held back
            effect = reach.effect
        yield from (_Reach(child, effect) for child in entry.children)
    elif reach.column is None:  # another project's source goes with its table, and what reads that fails
        yield from (
            _Reach(child, "loses", None, "same_table")
            if child in entry.same_table
            else _Reach(child, "fails")
            for child in entry.children
        )
    else:
        column = entry.column(reach.column)
        if column:
            after = _without_field if reach.path else _without_column
            yield from after(entries, reach, column)
        for guard in _guards(column, reach.path):
            yield from (_Reach(id_, "blocked", None, guard.kind) for id_ in _skipped(entries, entry, guard))
        yield from (_Reach(child, "unknown") for child in entry.opaque_children)


def _without_column(entries: Entries, reach: _Reach, column: EntryColumn) -> Iterator[_Reach]:
    for reading in readings(entries, reach.node, column, ()):
        use = reading.use
        if use.required:
            yield _Reach(use.node, "fails", None, use.role)
        elif use.role == "value":  # `to_json(t)` makes a field of each column, without naming any
            yield _Reach(
                use.node, "loses_field" if reading.path else "loses", use.column, use.role, reading.path
            )


def _without_field(entries: Entries, reach: _Reach, column: EntryColumn) -> Iterator[_Reach]:
    for reading in readings(entries, reach.node, column, reach.path):
        use, flow = reading.use, reading.flow
        child = entries[use.node]
        made = child.column(use.column or "")
        if names_field(child, reach.node, column, reach.path):
            yield _Reach(use.node, "fails", None, use.role)
        elif made is None or flow is None or flow.source.whole:
            yield from _changed_by(reading, reach)
        elif reading.rest and flow.copied:
            if any(guard.kind == "contract" for guard in _guards(made, reading.path)):
                yield _Reach(use.node, "fails", None, use.role)
            else:
                yield _Reach(use.node, "loses_field", use.column, use.role, reading.path)
        elif flow.copied and _is_spread(column, reach.path, made):
            yield _Reach(use.node, "loses", use.column, use.role)
        else:
            yield from _changed_by(reading, reach, is_null=_is_null(made, reading))


def _is_spread(column: EntryColumn, path: FieldPath, made: EntryColumn) -> bool:
    """Whether a struct's field became the column `made` without being named, as through `address.*`."""
    field, key = field_at(column, path), path[-1].lower()
    return field is not None and field.in_struct and not any(key in step.sql.lower() for step in made.steps)


def _is_null(made: EntryColumn, reading: Reading) -> bool:
    """Whether a null in what is read makes a null where it arrives."""
    flow = reading.flow
    if flow is None:
        return made.kind in ("passthrough", "rename") and len(made.sources) == 1
    if flow.source.whole or {ANY, KEY} & set(flow.source.path) or (reading.rest and not flow.copied):
        return False
    is_alone = sum(overlap(flow.into, each.into) for each in flows_of(made)) == 1
    return is_alone and not made.fills_nulls and made.kind not in ("aggregate", "window")


def _skipped(entries: Entries, entry: Entry, guard: Guard) -> list[str]:
    """The nodes that `build` skips when this check of `entry` fails. The walk goes on to those below them."""
    if guard.kind == "unit_test":  # it runs before its model
        return [*guard.nodes, *(entry.children if entry.id in guard.nodes else ())]
    if guard.kind != "test":
        return entry.children
    skipped = entry.children
    if guard.nodes:  # a test of several tables holds back only what is downstream of them all
        below = [_descendants(entries, id_) for id_ in (entry.id, *guard.nodes)]
        skipped = sorted(set.intersection(*below))
    # The tested table itself is built, so a dashboard or metric on it isn't held back.
    return [id_ for id_ in skipped if entries[id_].kind in _BUILT]


def _descendants(entries: Entries, node: str) -> set[str]:
    found: set[str] = set()
    level = {node}
    while level:
        level = {child for id_ in level for child in entries[id_].children} - found
        found |= level
    return found


def _after_change(entries: Entries, reach: _Reach) -> Iterator[_Reach]:
    entry = entries[reach.node]
    if reach.effect not in ("null", "values"):
        yield from (_Reach(child, reach.effect) for child in entry.children)
        return
    column = entry.column(reach.column or "")
    for reading in readings(entries, reach.node, column, reach.path) if column else ():
        made = entries[reading.use.node].column(reading.use.column or "") if reach.effect == "null" else None
        yield from _changed_by(reading, reach, is_null=made is not None and _is_null(made, reading))
    yield from (_Reach(child, "unknown") for child in entry.opaque_children)


def _changed_by(reading: Reading, cause: _Reach, *, is_null: bool = False) -> Iterator[_Reach]:
    use = reading.use
    whole = reading.flow.source.whole if reading.flow and cause.path else None
    if use.role == "reads" and cause.path:  # which field a metric reads isn't known
        yield _Reach(use.node, "unknown")
    elif use.role in ("value", "reads"):
        yield _Reach(use.node, "null" if is_null else "values", use.column, use.role, reading.path, whole)
    elif use.role != "unused":
        yield _Reach(use.node, "rows", None, use.role, (), whole)


def _next(
    entries: Entries, cause: _Reach, after: Callable[[Entries, _Reach], Iterator[_Reach]]
) -> Iterator[_Reach]:
    """One step downstream. In a LookML view or a dashboard, only the fields that depend on `cause` are reached."""
    entry = entries[cause.node]
    if cause.column is None or cause.effect in _OF_COLUMNS:
        found = list(after(entries, cause))
    else:
        uses = column.uses if (column := entry.column(cause.column)) else []
        found = [
            _Reach(use.node, cause.effect, use.column if entries[use.node].is_divisible else None, use.role)
            for use in uses
        ]
        found += (_Reach(child, "unknown") for child in entry.opaque_children)
    for reach in found:
        child = entries[reach.node]
        if reach.effect == "blocked" and (child.kind == "consumer" or child.project != entry.project):
            if reach.role == "test":  # the tested table is built, and only its own project's build stops
                continue
            reach = reach._replace(effect="stale", role=None)
        if child.is_divisible and reach.column is None and (fields := _fields_reached(child, cause, reach)):
            yield from (reach._replace(column=name) for name in fields)
        else:
            yield reach


def _fields_reached(consumer: Entry, cause: _Reach, reach: _Reach) -> list[str]:
    """The consumer's fields that depend on `cause`. Empty means all of them."""
    if cause.column is not None and reach.role is None:
        return consumer.untraced_fields
    read = (cause.node, cause.column)

    def reads(refs: list[ColumnRef]) -> bool:
        return any((ref.node, ref.column) == read for ref in refs)

    clauses = [clause for clause in consumer.clauses if reads(clause.columns)]
    fails = reach.effect == "fails"
    # A clause that has a line is in a query, which fails as a whole.
    if not clauses or (fails and any(clause.line for clause in clauses)):
        parts = [each.governs for each in consumer.inputs if each.node == cause.node]
    else:
        parts = [clause.governs for clause in clauses]
        parts += [[column.name] for column in consumer.columns if fails and reads(column.sources)]
    return [] if None in parts else list(dict.fromkeys(name for part in parts for name in part or ()))


def _walk(
    entries: Entries, start: _Reach, after: Callable[[Entries, _Reach], Iterator[_Reach]], alike: list[_Reach]
) -> list[Affected]:
    found: dict[str, Affected] = {}
    columns: dict[str, dict[tuple[Effect, str], None]] = {}  # by node, in the order that they are reached
    seen = {start.identity}
    queue = [(start, 0)]
    for current, distance in queue:  # breadth first: the list grows during the loop
        for reach in chain(() if distance else alike, _next(entries, current, after)):
            if reach.identity in seen or reach.node == start.node:
                continue
            seen.add(reach.identity)
            queue.append((reach, distance + 1))
            known = found.get(reach.node)
            if known is None or _STRENGTH.index(reach.effect) < _STRENGTH.index(known.effect):
                known = Affected(reach.node, reach.effect, distance + 1, current.node, reach.role, [], [])
                known.field, known.whole = current.name if current.path else None, reach.whole
                found[reach.node] = known
            if name := reach.name:
                columns.setdefault(reach.node, {})[reach.effect, name] = None
    for id_, affected in found.items():
        if id_ in columns and (affected.effect in _OF_COLUMNS or entries[id_].is_divisible):
            affected.columns = [name for effect, name in columns[id_] if effect == affected.effect]
            others = {name: None for _, name in columns[id_]}.keys() - affected.columns
            affected.other_columns = sorted(others)
        affected.tests = _tests(entries[id_], affected.columns + affected.other_columns)
    return sorted(found.values(), key=lambda each: (_STRENGTH.index(each.effect), each.distance, each.node))


def _tests(entry: Entry, columns: list[str]) -> list[str]:
    """The tests that read these columns, or all the node's tests if `columns` is empty."""
    reading = {id_ for column in entry.columns if column.name in columns for id_ in column.tests}
    for place in (place_of(entry, name) for name in columns if "." in name):
        if column := entry.column(place.column):
            reading.update(field_tests(column, place.path))
    return [test.id for test in entry.tests if not columns or test.id in reading]


def report_impact(entries: Entries, node: str, column: str | None) -> ImpactReport:
    entry, found = entries[node], impact(entries, node, column)
    if_dropped, if_changed = reached(entries, found.if_dropped), reached(entries, found.if_changed)
    place = place_of(entry, column or "")
    return ImpactReport(
        node=node,
        name=entry.name,
        column=column,
        tests=found.tests,
        if_dropped=if_dropped,
        if_changed=if_changed,
        stopped_by=found.stopped_by,
        owners=sorted({each.owner for each in if_dropped + if_changed if each.owner}),
        selector=selector(entries, node, found.if_dropped + found.if_changed),
        partial=found.partial,
        withheld=found.withheld,
        note=unknown_field_note(entry.column(place.column), place.path),
        queried=_queried(entries, node, column, found.if_dropped),
    )


def _queried(entries: Entries, node: str, column: str | None, if_dropped: list[Affected]) -> list[Queried]:
    """Each table once, though it may be a node of several projects. The log doesn't count fields."""
    lost = [
        (node, column),
        *((e.node, name) for e in if_dropped if e.effect == "loses" for name in e.columns),
    ]
    found: list[Queried] = []
    for id_, name in lost:
        entry = entries[id_]
        if entry.usage is None or any(each.node in entry.same_table for each in found):
            continue
        reads = entry.usage.reads if name is None else (held := entry.column(name)) and held.usage
        if reads and (reads.named or reads.starred or reads.possible):
            usage = logged(reads, entry.usage.period)
            found.append(
                Queried(
                    node=id_,
                    name=entry.name,
                    resource_type=entry.kind,
                    owner=entry.owner,
                    column=name,
                    usage=usage,
                )
            )
    return sorted(found, key=lambda each: -each.usage.reads)


def reached(entries: Entries, affected: list[Affected]) -> list[Reached]:
    return [
        Reached(
            node=each.node,
            name=(entry := entries[each.node]).name,
            resource_type=entry.kind,
            owner=entry.owner,
            effect=each.effect,
            distance=each.distance,
            via=each.via,
            role=each.role,
            reason=_reason(each, entries[each.via].name),
            columns=each.columns,
            tests=each.tests,
            other_columns=each.other_columns,
            whole=each.whole,
            project=entry.project,
        )
        for each in affected
    ]


def _reason(affected: Affected, parent: str) -> str:
    if affected.effect == "unknown":
        return f"reads {parent}, and which columns isn't known"
    if affected.role in CAUSES:
        return CAUSES[affected.role].format(parent)
    if not affected.role:
        return f"depends on {parent}"
    reason = f"{USES[affected.role]} {affected.field or 'a column'} of {parent}"
    return f"{reason} ({WHOLE[affected.whole]})" if affected.whole else reason
