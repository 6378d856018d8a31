"""What changed since an earlier set of artifacts, and what each change reaches."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import get_args

from msgspec.structs import replace

from catalog.artifacts.projects.reading import as_of
from catalog.consumers.kept import KEPT_FILE, kept_consumers
from catalog.consumers.record import Consumer
from catalog.dictionary.answers import Change, ChangeKind, Diff, Reached
from catalog.dictionary.diff.comparison import Comparison
from catalog.dictionary.diff.consumers import consumer_changes, consumers_of
from catalog.dictionary.diff.difference import Difference
from catalog.dictionary.diff.fields import without_reads_of
from catalog.dictionary.diff.masked_values import Values
from catalog.dictionary.diff.retyping import retypings
from catalog.dictionary.diff.sensitive import newly_reached
from catalog.dictionary.entries import TABLES, Dictionary, Entries, Entry, EntryColumn
from catalog.dictionary.fields import place_of
from catalog.dictionary.questions.impact import impact, reached
from catalog.dictionary.store import origins
from catalog.dictionary.wording import scope_of
from catalog.events import Report, ignore
from catalog.quoting import bare
from catalog.settings import ProjectSettings
from catalog.wording import count

_ORDER = get_args(ChangeKind)


def diff_since(
    state: Path,
    new: Dictionary,
    target_path: Path,
    report: Report,
    project: Path | None,
    secrets: Sequence[str] = (),
    *,
    values: Callable[[], Values] | None = None,
    projects: Sequence[ProjectSettings] = (),
) -> Diff:
    """Where `new` is a selection of the project, nothing outside it is named. `projects` are those of `new`."""
    earlier = as_of(state, projects) if projects else []
    selected = new.nodes_and_tests() if new.is_partial else None

    def explained(consumers: Sequence[Consumer], report: Report) -> Dictionary:
        return origins.explain(
            state,
            target_path,
            report,
            new.sensitive,
            project,
            secrets,
            selected,
            consumers=consumers,
            projects=earlier,
        )

    # Today's consumers stand on both sides, since it is they that a change to a table breaks.
    consumers = list(consumers_of(new).values())
    if new.is_partial or secrets:
        old = explained(consumers, report)
    else:  # only then can the earlier dictionary be cached
        old = origins.of_artifacts(
            state, target_path, report, new.sensitive, project, projects=earlier, consumers=consumers
        ).whole
    kept = kept_consumers(state, new.projects) if consumers and not new.is_partial else []
    is_edited = kept and {each.id: each for each in kept} != consumers_of(new)
    found = diff(old, new, values=values, with_old_consumers=explained(kept, ignore) if is_edited else None)
    if consumers and not kept and not new.is_partial:
        found.notes.append(f"--state has no {KEPT_FILE} of this portal, so edits to consumers aren't listed.")
    if same := [each.name or "" for each in projects if each in earlier and each.name in new.projects]:
        found.notes.append(
            f"--state has no artifacts of {', '.join(same)}, so changes made there aren't listed."
        )
    return found


def diff(
    old: Dictionary,
    new: Dictionary,
    *,
    values: Callable[[], Values] | None = None,
    with_old_consumers: Dictionary | None = None,
) -> Diff:
    """Where `old` was given today's consumers, `with_old_consumers` is the same dictionary with its own."""
    old, new = _with_code(old), _with_code(new)
    both = [id_ for id_, entry in new.entries.items() if id_ in old.entries and entry.is_node]
    comparisons = {id_: Comparison(old, new, id_) for id_ in both}
    remaining = _still_depending(old, comparisons)
    changes = []
    for entry, difference in _differences(old, new, comparisons, values):
        reach: list[Reached] = []
        is_of_a_field = bool(difference.column and place_of(entry, difference.column).path)
        if difference.change == "removed":
            graph = _still_reading(remaining, comparisons, entry.id, difference.column)
            reach = reached(graph, impact(graph, entry.id, difference.column, in_warehouse=False).if_dropped)
        elif difference.change != "added" or is_of_a_field:  # a new field changes the value that holds it
            found = impact(new.entries, entry.id, difference.column, in_warehouse=False)
            reach = reached(new.entries, found.if_changed)
        has_code = is_of_a_field or difference.change in ("recomputed", "rows", "rewritten")
        if has_code and (entry.hidden or old.entries[entry.id].hidden):
            difference = difference._replace(before="", after="")
        changes.append(
            Change(
                node=entry.id,
                name=entry.name,
                resource_type=entry.kind,
                owner=entry.owner,
                **difference._asdict(),
                breaking=_is_breaking(old.entries, entry, difference, reach),
                impact=reach,
                project=entry.project,
            )
        )
    if consumers_of(new) and not new.is_partial:  # an earlier version may name what isn't published
        changes += consumer_changes(with_old_consumers or old, new)
    changes.sort(key=lambda change: (not change.breaking, _ORDER.index(change.change), change.title))
    tables = [each for each in comparisons.values() if each.new.kind in TABLES]
    notes = _notes(tables)
    if new.is_partial:
        notes.append("Only the published selection was compared, so no table is listed as removed.")
    return Diff(
        breaking=sum(change.breaking for change in changes),
        changes=changes,
        notes=notes,
        sensitive=newly_reached(old, new, changes),
        scope=scope_of(new),
    )


def _with_code(dictionary: Dictionary) -> Dictionary:
    entries = {id_: entry.details.with_code or entry for id_, entry in dictionary.entries.items()}
    return replace(dictionary, entries=entries)


def _differences(
    old: Dictionary, new: Dictionary, comparisons: dict[str, Comparison], values: Callable[[], Values] | None
) -> Iterator[tuple[Entry, Difference]]:
    # Relations that no model manages are there only when their schema was asked for.
    has_relations = all(any(e.kind == "relation" for e in side.entries.values()) for side in (old, new))
    models = [each for each in comparisons.values() if each.new.kind == "model"]
    is_same_target = all(m.old.schema == m.new.schema for m in models if m.old.schema and m.new.schema)
    for id_, entry in (old.entries | new.entries).items():
        if entry.kind == "function" and id_ in comparisons and comparisons[id_].is_edited:
            yield entry, Difference("rewritten")
        if entry.kind not in TABLES or (entry.kind == "relation" and not has_relations):
            continue
        if entry.kind == "source" and id_ in comparisons and comparisons[id_].old.parents:
            # It is another project's model, whose changes are listed there, unless that now builds elsewhere.
            before = comparisons[id_].old
            if not entry.parents and entry.relation == before.relation and before.parents[0] in new.entries:
                yield entry, Difference("removed")
            continue
        if id_ in comparisons:
            found = list(comparisons[id_].differences(is_same_target=is_same_target, values=values))
            # A struct's SQL and its type may both tell of the same field.
            listed = {(each.change, (each.column or "").lower()) for each in found}
            retyped = retypings(id_, comparisons, new.adapter_of(entry))
            found += [each for each in retyped if (each.change, (each.column or "").lower()) not in listed]
            yield from ((entry, difference) for difference in found)
        else:
            yield entry, Difference("added" if id_ in new.entries else "removed")


def _is_breaking(old: Entries, entry: Entry, difference: Difference, reach: list[Reached]) -> bool:
    """Whether the project still depends on what changed, or it is in a table that is read from outside."""
    if difference.change not in ("removed", "retyped"):
        return False
    if difference.change == "retyped" and entry.details.has_contract:  # the contract may be new
        return True
    return _is_read_outside(old[entry.id]) or any(
        each.effect not in ("loses", "loses_field") or _is_read_outside(old[each.node]) for each in reach
    )


def _is_read_outside(entry: Entry) -> bool:
    is_promised = entry.details.access == "public" or entry.details.has_contract
    # A table that only consumers read may have more of them that aren't known.
    is_last = all(child.startswith("consumer.") for child in entry.children)
    is_end = entry.kind == "model" and entry.materialized != "ephemeral" and is_last
    return is_promised or entry.stage == "exposure" or is_end or entry.withheld_children > 0


def _still_depending(old: Dictionary, comparisons: dict[str, Comparison]) -> dict[str, Entry]:
    """The old graph, without the edges that the change removed, so that a child fixed with it isn't listed."""

    def pruned(entry: Entry) -> Entry:
        if entry.id in comparisons:
            entry = _with_remaining_guards(entry, comparisons[entry.id].new)
        children = [c for c in entry.children if c in comparisons and _still_reads(comparisons[c], entry)]
        if len(children) == len(entry.children) and not any(comparisons[c].is_edited for c in children):
            return entry
        columns = [
            replace(
                column,
                uses=[
                    use
                    for use in column.uses
                    if use.node in children and comparisons[use.node].still_has(entry.id, column, use)
                ],
            )
            for column in entry.columns
        ]
        opaque = [child for child in entry.opaque_children if child in children]
        return replace(entry, children=children, opaque_children=opaque, columns=columns)

    return {id_: pruned(entry) for id_, entry in old.entries.items()}


def _still_reading(
    remaining: Entries, comparisons: dict[str, Comparison], node: str, name: str | None
) -> Entries:
    """For a removed field: the same graph, without the reads of it that were edited away."""
    path = place_of(remaining[node], name).path if name else ()
    if not path:
        return remaining
    edited = {id_: each.new for id_, each in comparisons.items() if each.is_edited}
    return {
        **remaining,
        **{id_: without_reads_of(path[-1], remaining[id_], new) for id_, new in edited.items()},
    }


def _with_remaining_guards(old: Entry, new: Entry) -> Entry:
    """A test that was removed along with its column blocks nothing."""
    remaining = {column.name: column.guards for column in new.columns}
    columns = [
        replace(column, guards=tuple(g for g in column.guards if g in remaining.get(column.name, ())))
        if column.guards
        else column
        for column in old.columns
    ]
    return replace(old, columns=columns)


def _still_reads(child: Comparison, parent: Entry) -> bool:
    """Whether the child still depends on a removed parent. Another project's child does until it is edited."""
    is_across = child.old.project != parent.project
    if is_across and child.new.kind == "source":
        return child.new.relation == child.old.relation
    return (is_across and not child.is_edited) or _reads(child.new, parent)


def _reads(child: Entry, parent: Entry) -> bool:
    """Includes SQL that names the table without `ref`, which still does so after its model is removed."""
    if parent.id in child.parents:
        return True
    if child.details.consumer:
        return any(problem.code in ("doubtful_table", "unknown_table") for problem in child.problems)
    return any(
        ref.relation and bare(ref.relation.rpartition(".")[2]).lower() == parent.name.lower()
        for column in child.columns
        for ref in column.sources
    )


def _has_type(column: EntryColumn) -> bool:
    return bool(column.type) and column.type_origin != "documented"


def _notes(tables: list[Comparison]) -> list[str]:
    def uncompiled(entry: Entry) -> bool:
        return (
            entry.kind != "source"
            and bool(entry.lineage)
            and entry.details.language == "sql"
            and not entry.sql
        )

    def lacked_a_parent(entry: Entry) -> bool:
        return any(problem.code == "parent_unbuilt" for problem in entry.problems)

    causes = {
        "No project builds {} any more, though another still has it as a source": [
            each for each in tables if each.new.kind == "source" and each.old.parents and not each.new.parents
        ],
        "A macro found a parent unbuilt on one side for {}, so changes there and below may not be real": [
            each for each in tables if lacked_a_parent(each.old) != lacked_a_parent(each.new)
        ],
        "The earlier artifacts have no compiled SQL for {}, so only their files were compared": [
            each for each in tables if uncompiled(each.old)
        ],
        "There is no compiled SQL now for {}, so only their files were compared": [
            each for each in tables if uncompiled(each.new)
        ],
        "The artifacts have no checksum of the contents of {}, so those were not compared": [
            each
            for each in tables
            if each.new.kind == "seed" and not (each.old.details.checksum and each.new.details.checksum)
        ],
        "Some types are known on only one side for {}, so those were not compared": [
            each for each in tables if any(_has_type(a) != _has_type(b) for a, b in each.pairs)
        ],
        "Not every column is known of {}, so one may have been added or removed unseen": [
            each
            for each in tables
            if each.is_edited and not (each.old.all_columns_known and each.new.all_columns_known)
        ],
    }
    return [
        f"{cause.format(count(len(found), 'table'))}: {', '.join(each.new.name for each in found[:5])}"
        f"{', …' if found[5:] else '.'}"
        for cause, found in causes.items()
        if found
    ]
