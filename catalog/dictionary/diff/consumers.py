"""Edits to consumers, and the other consumers that each one reaches."""

from collections.abc import Iterator

from catalog.consumers.record import MARKED, Consumer
from catalog.dictionary.answers import Change, Reached
from catalog.dictionary.diff.code_shape import as_written
from catalog.dictionary.diff.difference import Difference, unmatched
from catalog.dictionary.entries import Dictionary, Entries, Entry
from catalog.dictionary.questions.impact import impact, reached


def consumers_of(dictionary: Dictionary) -> dict[str, Consumer]:
    return {id_: e.details.consumer for id_, e in dictionary.entries.items() if e.details.consumer}


def consumer_changes(old: Dictionary, new: Dictionary) -> list[Change]:
    before, now = consumers_of(old), consumers_of(new)
    # A reader sees that a view has lost a field, so the tile's record differs though nobody edited the tile.
    broken = {id_ for id_ in before.keys() & now if _faults(new.entries[id_]) > _faults(old.entries[id_])}
    changes = []
    for id_ in before | now:
        entry = new.entries.get(id_) or old.entries[id_]
        for difference in _differences(before.get(id_), now.get(id_)):
            reach: list[Reached] = []
            if difference.change == "removed":
                reach = _left_without(old.entries, new.entries, id_, difference.column, broken)
            elif difference.change != "added":
                reach = reached(new.entries, impact(new.entries, id_, difference.column).if_changed)
            changes.append(
                Change(
                    node=id_,
                    name=entry.name,
                    resource_type=entry.kind,
                    owner=entry.owner,
                    **difference._asdict(),
                    breaking=difference.change == "removed" and bool(reach),
                    impact=reach,
                )
            )
    victims = {each.node for change in changes if change.breaking for each in change.impact}
    return [change for change in changes if change.breaking or change.node not in victims]


def _differences(old: Consumer | None, new: Consumer | None) -> Iterator[Difference]:
    if old is None or new is None:
        yield Difference("added" if new else "removed")
        return
    before, now = ({field.name: _shown(field.sql) for field in each.fields} for each in (old, new))
    for name in before | now:
        if name not in now:
            yield Difference("removed", name, before[name])
        elif name not in before:
            yield Difference("added", name, "", now[name])
        elif not _is_same(before[name], now[name]):
            yield Difference("recomputed", name, before[name], now[name])
    gone, come = unmatched(_conditions(old), _conditions(new), _is_same)
    if gone or come:
        yield Difference("rows", None, "\n".join(gone), "\n".join(come))
    gone, come = unmatched(_inputs(old), _inputs(new), _is_same)
    if gone or come:
        gone, come = unmatched(_lines(gone), _lines(come), str.__eq__)
        yield Difference("rewritten", None, "\n".join(gone), "\n".join(come))


def _lines(texts: list[str]) -> list[str]:
    return [line.strip() for text in texts for line in text.splitlines()]


def _conditions(consumer: Consumer) -> list[str]:
    return [
        f"{each.join_kind} join on {_shown(each.sql)}" if each.joins else f"{each.role}: {_shown(each.sql)}"
        for each in consumer.conditions
    ]


def _inputs(consumer: Consumer) -> list[str]:
    return [_shown(each.sql or each.table or each.consumer or each.alias) for each in consumer.inputs]


def _shown(sql: str) -> str:
    return MARKED.sub(r"\1", sql)


def _is_same(one: str, other: str) -> bool:
    return one == other or as_written(one, "sql") == as_written(other, "sql")


def _faults(entry: Entry) -> int:
    return len(entry.problems) + sum(bool(column.unresolved) for column in entry.columns)


def _left_without(old: Entries, new: Entries, id_: str, field: str | None, broken: set[str]) -> list[Reached]:
    """The consumers that break without this one or its field, less those that were mended or removed with it."""
    found: dict[str, Reached] = {}
    for each in reached(old, impact(old, id_, field).if_dropped):
        if each.node in broken or (each.node in new and not found.keys().isdisjoint(new[each.node].parents)):
            found[each.node] = each
    return list(found.values())
