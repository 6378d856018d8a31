"""The answer to `join`: the route, its query, and what it does to the rows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from catalog.dictionary.answers import JoinedTable, JoinRoute, JoinStep, JoinWarning
from catalog.dictionary.entries import Entries, Entry
from catalog.dictionary.names import Meant
from catalog.dictionary.questions.joins.links import Links, Pairing, can_be_joined
from catalog.dictionary.questions.joins.routes import NoRoute, Path, away_from, find_route
from catalog.dictionary.questions.joins.sql import join_query, select_list, takes_current_rows
from catalog.dictionary.wording import join_warning
from catalog.errors import CatalogError
from catalog.wording import kind_name

_MOST_TABLES = 12
_MOST_OTHERS = 5


def report_join(entries: Entries, asked: Sequence[Meant], adapter: str | None) -> JoinRoute:
    tables = list(dict.fromkeys(each.node for each in asked))
    if not 2 <= len(asked) <= _MOST_TABLES:
        raise CatalogError(f"`join` takes from 2 to {_MOST_TABLES} tables.")
    if 1 < len(tables) < len(asked):
        raise CatalogError("a table is named twice. To join a table to itself, name no other.")
    for table in tables:
        _require_table(entries[table])
    named: dict[str, set[str]] = defaultdict(set)
    for each in asked:
        if each.column:
            named[each.node].add(each.column)
    links = Links(entries, adapter)
    try:
        steps, others = find_route(links, tables, named)
    except NoRoute as error:
        raise CatalogError(
            f"no route is known from {entries[tables[0]].name} to {entries[error.table].name}. Routes come from "
            "relationships tests, foreign keys, semantic entities, shared keys and the joins that models make."
        ) from None
    _require_columns(entries, asked, steps)

    written = [links.link(step) for step in steps]
    joined = [(entries[tables[0]], written[0].aliases[0]), *((entries[w.to], w.aliases[1]) for w in written)]
    repeats = [_repeats(links, entry.id, steps) for entry, _ in joined]
    if len(tables) == 1:
        repeats = [end != "one" for end in reversed(written[0].ends)]
    return JoinRoute(
        tables=[
            JoinedTable(
                node=entry.id,
                name=entry.name,
                alias=alias,
                grain=entry.grain or None,
                is_asked=entry.id in tables,
                may_repeat=may_repeat,
            )
            for (entry, alias), may_repeat in zip(joined, repeats, strict=True)
        ],
        steps=[_step(links, step) for step in steps],
        warnings=list(_warnings(links, steps, others)),
        notes=list(_notes(links, steps)),
        other_routes=[[_step(links, step) for step in path] for path in others[:_MOST_OTHERS]],
        sql=join_query(written, select_list([each for each in joined if each[0].id in tables], adapter)),
    )


def _require_table(entry: Entry) -> None:
    if entry.materialized == "ephemeral":
        raise CatalogError(f"'{entry.name}' is ephemeral, so the warehouse has no table of it to join.")
    if entry.materialized == "table_function":
        raise CatalogError(f"'{entry.name}' is a table function, and `join` can't choose its arguments.")
    if entry.hidden:
        raise CatalogError(f"'{entry.name}' is hidden from the documentation, and so are its joins.")
    if not can_be_joined(entry):
        raise CatalogError(f"`join` takes tables, and '{entry.name}' is of the type {kind_name(entry.kind)}.")


def _require_columns(entries: Entries, asked: Sequence[Meant], steps: Path) -> None:
    used = {(side.table, name) for step in steps for side in (step.near, step.far) for name in side.columns}
    for node, column in asked:
        if column and (node, column) not in used:
            raise CatalogError(f"no known route between these tables uses {entries[node].name}.{column}.")


def _step(links: Links, step: Pairing) -> JoinStep:
    link = links.link(step)
    return JoinStep(
        node=step.near.table,
        name=links.entries[step.near.table].name,
        columns=list(link.columns),
        to=link.to,
        to_name=links.entries[link.to].name,
        to_columns=list(link.to_columns),
        end=link.ends[0],
        to_end=link.ends[1],
        reason=link.reason,
    )


def _repeats(links: Links, table: str, steps: Path) -> bool:
    return any(links.end(step.far) != "one" for step in away_from(table, steps))


def _warnings(links: Links, steps: Path, others: list[Path]) -> Iterator[JoinWarning]:
    def name(table: str) -> str:
        return links.entries[table].name

    def widens(step: Pairing) -> bool:
        """Whether the join can multiply rows. A key that is merely unproven doesn't count: it has its own warning."""
        return not step.far.is_key or links.end(step.far) == "many"

    for step in steps:
        if (end := links.end(step.far)) != "one":
            text = join_warning(name(step.near.table), name(step.far.table), step.far.columns, end)
            yield JoinWarning(
                kind="multiplies" if end == "many" else "unproven", node=step.far.table, text=text
            )
    widening = list(filter(widens, steps))
    tables = [steps[0].near.table, *(step.far.table for step in steps)]
    if len(steps) > 1 and all(any(map(widens, away_from(table, steps))) for table in tables):
        text = (
            "Chasm trap: the rows of every table may repeat, so a sum or count over any of them "
            "can be too high. Aggregate each side to the key that they share, and then join."
        )
        yield JoinWarning(kind="chasm", node=None, text=text)
    elif len(widening) > 1:
        above = " or ".join(dict.fromkeys(name(step.near.table) for step in widening))
        finest = name(widening[-1].far.table)
        text = (
            f"Fan trap: a sum or count over {above} can be too high. Aggregate {finest} first, and then join."
        )
        yield JoinWarning(kind="fan", node=None, text=text)
    if others:
        text = (
            "There is more than one route, and they may give different answers. "
            "To choose, name a key as table.column, or add a table to go through."
        )
        yield JoinWarning(kind="ambiguous", node=None, text=text)


def _notes(links: Links, steps: Path) -> Iterator[str]:
    for side in (steps[0].near, *(step.far for step in steps)):
        entry = links.entries[side.table]
        if links.is_missing(entry.id):
            yield f"{entry.name} wasn't found in the warehouse, so it may need building first."
        if takes_current_rows(entry, side.columns):
            yield f"{entry.name} is a snapshot, and only its current rows are joined."
