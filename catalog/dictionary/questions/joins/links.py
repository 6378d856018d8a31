"""Which tables join directly, and on what.

A column that is only copied keeps its origin: the first column upstream that isn't a copy. What is known about
joining two columns holds for all columns of the same two origins, wherever one of them is a key. So a test on
staging models also joins the marts that are built from them. All such pairs would be the square of the project,
so a table's links are listed on demand, and only as many as are asked for.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache
from itertools import islice, product
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from catalog.artifacts.lineage import ColumnRef
from catalog.dictionary.entries import TABLES, End, Entries, Entry, EntryColumn, JoinBasis, JoinEvidence, Link
from catalog.dictionary.questions.joins.sql import column_sql, from_item, takes_current_rows
from catalog.wording import plural

Origin = tuple[str, str]  # a node and a column
Origins = tuple[Origin, ...]

_COSTS: dict[JoinBasis, float] = {
    "test": 0, "constraint": 0, "warehouse": 0, "entity": 0.02, "model": 0.04, "key": 0.1,
    "usage": 0.05, "rare usage": 2,  # a route of two known steps is better than one that may be a mistake
}  # fmt: skip
_CARRIED_COST, _KEYLESS_COST = 0.06, 0.5
_NO_TABLE = ("ephemeral", "table_function")
_STAGES = {"marts": 0, "other": 1, "seed": 1, "snapshot": 2, "intermediate": 2, "staging": 3, "source": 4}
_DOUBTS = {"broken": "broken", "unverified": "not verified"}
_TABLE_SUFFIX = re.compile(r"_(details?|overview|summary|enriched|enhanced|base|dim|fact)$")
_OPERAND = r"""\s*(?:'[^']*'|-?[\w."`]+)\s*"""  # a constant or a column
_PLACEHOLDER = re.compile(rf"(?i)'[^']*'|-?\d+|null|(?:coalesce|ifnull|nvl)\s*\({_OPERAND}(?:,{_OPERAND})+\)")
_WIDEST_KEY = 5  # a DISTINCT over more columns than this is no key that anybody joins on
_HOLDERS = 6  # how many tables are tried for each pair of origins


class Side(Struct, frozen=True, gc=False):
    """Some columns of a table."""

    table: str
    columns: tuple[str, ...]
    is_key: bool  # or is meant to be. It gives a link its direction, and proves nothing


class Pairing(Struct, frozen=True, gc=False):
    """A link before its SQL is written."""

    near: Side
    far: Side
    evidence: JoinEvidence
    is_carried: bool
    cost: float  # lower for better evidence

    @property
    def pairs(self) -> frozenset[tuple[str, str]]:
        return frozenset(zip(self.near.columns, self.far.columns, strict=True))

    def overlaps(self, other: "Pairing") -> bool:
        """Joining on `id`, and on `id` and `region`, is one way to join and not two."""
        if len(self.near.columns) == len(other.near.columns) == 1:
            return self.near.columns == other.near.columns and self.far.columns == other.far.columns
        return self.pairs <= other.pairs or other.pairs <= self.pairs

    def reversed(self) -> "Pairing":
        return replace(self, near=self.far, far=self.near)


class _Written(Struct, gc=False):
    """A side as SQL."""

    alias: str
    item: str
    columns: list[str]
    end: End


def can_be_joined(entry: Entry) -> bool:
    is_table = entry.kind in TABLES and bool(entry.relation) and entry.materialized not in _NO_TABLE
    return is_table and not entry.hidden


def remoteness(entry: Entry) -> int:
    """How far a table is from those that analysts are meant to query."""
    return _STAGES.get(entry.stage, 1)


class Links:
    def __init__(self, entries: Entries, adapter: str | None) -> None:
        """`entries` has parents first."""
        self.entries, self._adapter = entries, adapter
        self._origins: dict[str, dict[str, Origin]] = defaultdict(dict)  # of copies, by table and name
        self._copies: dict[Origin, dict[str, list[str]]] = {}  # by origin and table, if it is in any evidence
        self._stated: dict[str, list[Pairing]] = defaultdict(list)
        self._partners: dict[Origins, dict[Origins, JoinEvidence]] = defaultdict(dict)
        self._holders: dict[Origins, list[Side]] = {}
        self._key_holders: dict[Origins, list[Side]] = {}
        self._held: dict[str, list[tuple[Origins, Side]]] = defaultdict(list)
        tables = [entry for entry in entries.values() if entry.kind in TABLES]
        evidence = [each for entry in tables for each in _evidence_of(entry)]
        self._is_any_built = any(entry.is_built for entry in tables)
        self._remoteness = {entry.id: remoteness(entry) for entry in tables}
        self._written = cache(self._write)
        if evidence:
            self._find_origins(tables)
            if tenants := self._tenant_origins(evidence):
                # Again, since a union of two tables' tenant columns now has one origin.
                self._origins.clear()
                for (table, name), origin in tenants.items():
                    self._origins[table][name] = origin
                self._find_origins(tables)
            self._find_copies(tables, evidence)
            for each in sorted(evidence, key=lambda each: _COSTS[each.basis]):
                self._add(each)
            for origins in self._partners:
                self._find_holders(origins)

    def origins(self, table: str, columns: Collection[str]) -> Origins:
        known = self._origins[table]
        return tuple([known.get(name) or (table, name) for name in columns])

    def is_missing(self, table: str) -> bool:
        """Whether the warehouse was read, and didn't have it."""
        return self._is_any_built and not self.entries[table].is_built

    def of(self, table: str, most: int | None, wanted: Collection[str] = ()) -> list[Pairing]:
        """The best evidence first. Tables in `wanted` are tried however many others hold the same key."""
        found = [*self._stated.get(table, ())[:most], *islice(self._carried(table, wanted), most)]
        kept: dict[str, list[Pairing]] = defaultdict(list)
        distinct = []
        for pairing in sorted(found, key=attrgetter("cost")):
            known = kept[pairing.far.table]
            if not (known and any(map(pairing.overlaps, known))):
                known.append(pairing)
                distinct.append(pairing)
        return distinct

    def best(self, entry: Entry, most: int) -> tuple[list[Link], bool]:
        """The links for a table's page, and whether there are more."""

        own, remote, is_missing = remoteness(entry), self._remoteness, self.is_missing

        def rank(pairing: Pairing) -> tuple[bool, bool, int, bool, float]:
            far, is_by_key = pairing.far, pairing.evidence.basis == "key"
            # A table's own rows at another step of the pipeline are the least useful thing to join.
            is_same_rows = is_by_key and pairing.near.is_key and far.is_key
            is_stated = not (pairing.is_carried or is_by_key)
            upstream = 0 if is_stated or remote[far.table] < own else remote[far.table] - own
            return is_missing(far.table), is_same_rows, upstream, not far.is_key, pairing.cost

        found = sorted(self.of(entry.id, 5 * most), key=rank)
        return [self.link(pairing) for pairing in found[:most]], len(found) > most

    def link(self, pairing: Pairing) -> Link:
        near, far = pairing.near, pairing.far
        one, other = self._written(near, ""), self._written(far, "__2" if far.table == near.table else "")
        return Link(
            to=far.table,
            columns=near.columns,
            to_columns=far.columns,
            ends=(one.end, other.end),
            reason=_reason(pairing.evidence, pairing.is_carried),
            cost=round(
                1 + pairing.cost + (self._remoteness[near.table] + self._remoteness[far.table]) / 20, 2
            ),
            aliases=(one.alias, other.alias),
            items=(one.item, other.item),
            equal=tuple(zip(one.columns, other.columns, strict=True)),
        )

    def _write(self, side: Side, suffix: str) -> _Written:
        table = self.entries[side.table]
        alias = table.joining.alias + suffix
        columns = [f"{alias}.{column_sql(table, name, self._adapter)}" for name in side.columns]
        return _Written(alias, from_item(table, side.columns, alias), columns, self.end(side))

    def end(self, side: Side) -> End:
        """How many of the side's rows one row of another table may match."""
        entry = self.entries[side.table]
        key = entry.joining.key_in(side.columns, takes_current_rows(entry, side.columns))
        if key is None:
            return "many" if entry.joining.keys else "unknown"
        if key.is_proven:
            return "one"
        return "many" if key.basis == "failed" and len(key.columns) == len(side.columns) else "unknown"

    def _carried(self, table: str, wanted: Collection[str]) -> Iterator[Pairing]:
        # Foreign keys first, since they have few partners and a table's own key may have hundreds.
        for origins, near in sorted(self._held.get(table, ()), key=lambda held: held[1].is_key):
            for partner, evidence in self._partners[origins].items():
                holders = (self._holders if near.is_key else self._key_holders)[partner]
                asked = [side for side in holders[_HOLDERS:] if side.table in wanted] if wanted else []
                cost = _COSTS[evidence.basis] + _CARRIED_COST  # one side or the other is a key
                for far in (*asked, *holders[:_HOLDERS]):
                    if far.table != table:
                        yield Pairing(near, far, evidence, True, cost)

    def _find_origins(self, tables: list[Entry]) -> None:
        for entry in tables:
            known = self._origins[entry.id]  # it may have tenant columns already
            for column in entry.columns:
                if not column.sources or column.name in known:
                    continue
                is_copy = column.is_copy or self._is_copy_with_placeholders(column)
                if is_copy and (origin := self._only_origin(column.sources, entry.id)):
                    known[column.name] = origin

    def _only_origin(self, sources: list[ColumnRef], table: str) -> Origin | None:
        found = None
        for ref in sources:
            if not ref.node:
                return None
            if ref.node != table:
                origin = self._origins[ref.node].get(ref.column) or (ref.node, ref.column)
                if found and origin != found:
                    return None
                found = origin
        return found

    def _find_copies(self, tables: list[Entry], evidence: list[JoinEvidence]) -> None:
        for each in evidence:
            for origin in self.origins(each.table, each.columns) + self.origins(each.to, each.to_columns):
                self._copies[origin] = {}
        for entry in filter(can_be_joined, tables):
            id_, known = entry.id, self._origins[entry.id]
            for column in entry.columns:
                copies = self._copies.get(known.get(column.name) or (id_, column.name))
                if (
                    copies is not None
                    and column.drift not in ("missing", "not_built")
                    and not column.field_of
                ):
                    copies.setdefault(id_, []).append(column.name)

    def _is_copy_with_placeholders(self, column: EntryColumn) -> bool:
        """Such as `coalesce(customer_id, -1)`, or a union with a row for the unknown customer."""
        if column.kind != "expression" or column.flows or column.withheld or not column.steps:
            return False
        if not all(_PLACEHOLDER.fullmatch(step.sql) for step in column.steps):
            return False
        # A placeholder may widen the type, and the join might then not run.
        tables = [(self.entries.get(ref.node or ""), ref.column) for ref in column.sources]
        sources = [table and table.column(name) for table, name in tables]
        return all(each and (each.type == column.type or not (each.type and column.type)) for each in sources)

    def _tenant_origins(self, evidence: list[JoinEvidence]) -> dict[Origin, Origin]:
        """A column such as `tenant_id`, which models add to all kinds of joins, has one origin in all their tables."""
        companions: dict[str, set[frozenset[str]]] = defaultdict(set)
        equated: dict[str, set[Origin]] = defaultdict(set)
        for each in evidence:
            if each.basis == "model" and len(each.columns) == 2:
                for name, other in zip(each.columns, each.to_columns, strict=True):
                    if name == other:
                        companions[name].add(frozenset(each.columns))
                        equated[name].update(self.origins(each.table, [name]), self.origins(each.to, [name]))
        return {
            origin: ("", name) for name in equated if len(companions[name]) > 2 for origin in equated[name]
        }

    def _add(self, evidence: JoinEvidence) -> None:
        if evidence.table not in self.entries or evidence.to not in self.entries:
            return
        one, other = (
            self.origins(evidence.table, evidence.columns),
            self.origins(evidence.to, evidence.to_columns),
        )
        self._partners[one].setdefault(other, evidence)
        self._partners[other].setdefault(one, evidence)
        near = self._side(evidence.table, tuple(evidence.columns))
        far = self._side(evidence.to, tuple(evidence.to_columns))
        for origins, side in ((one, near), (other, far)):
            if side.is_key and evidence.basis == "model":
                self._partners[origins].setdefault(origins, replace(evidence, basis="key"))
        if near != far and self._exists(near) and self._exists(far):
            cost = _COSTS[evidence.basis] + (0 if near.is_key or far.is_key else _KEYLESS_COST)
            pairing = Pairing(near, far, evidence, False, cost)
            self._stated[near.table].append(pairing)
            self._stated[far.table].append(pairing.reversed())

    def _exists(self, side: Side) -> bool:
        entry = self.entries[side.table]
        if not entry.all_columns_known:
            return can_be_joined(entry)
        held = zip(side.columns, self.origins(side.table, side.columns), strict=True)
        return all(name in self._copies[origin].get(side.table, ()) for name, origin in held)

    def _find_holders(self, origins: Origins) -> None:
        copies = [self._copies[origin] for origin in origins]
        holders = []
        for table in min(copies, key=len):
            choices = product(*(each.get(table, ()) for each in copies))
            distinct = (columns for columns in islice(choices, 64) if len(set(columns)) == len(columns))
            holders += [self._side(table, columns) for columns in islice(distinct, 4)]
        holders.sort(key=lambda side: self._remoteness[side.table])
        self._holders[origins] = holders
        self._key_holders[origins] = [side for side in holders if side.is_key]
        for side in holders:
            self._held[side.table].append((origins, side))

    def _side(self, table: str, columns: tuple[str, ...]) -> Side:
        entry = self.entries[table]
        key = entry.joining.key_in(columns, takes_current_rows(entry, columns))
        is_presumed = not entry.joining.keys and any(_names_its_table(name, entry.name) for name in columns)
        return Side(table, columns, key is not None or is_presumed)


@cache
def _names_its_table(column: str, table: str) -> bool:
    """Such as `id`, or `invoice_id` in `stg_invoices` or `invoice_details`."""
    column, table = column.lower(), _TABLE_SUFFIX.sub("", table.lower().replace(".", "_"))
    if column == "id":
        return True
    noun = column.removesuffix("_id")
    return noun != column and f"_{table}".endswith((f"_{noun}", f"_{noun}es", f"_{plural(noun, 2)}"))


def _evidence_of(entry: Entry) -> Iterator[JoinEvidence]:
    for each in entry.relationships:
        if len(each.columns) == len(each.to_columns):
            detail = ", ".join(filter(None, [_DOUBTS.get(each.state), each.where and "on some rows only"]))
            yield JoinEvidence(entry.id, each.columns, each.to, each.to_columns, each.origin, detail)
    yield from entry.joining.evidence
    for key in entry.joining.keys:
        if 0 < len(key.columns) <= _WIDEST_KEY:
            yield JoinEvidence(entry.id, key.columns, entry.id, key.columns, "key")


def _reason(evidence: JoinEvidence, is_carried: bool) -> str:
    match evidence.basis:
        case "key":
            return "copies of the same key"
        case "model":
            reason = f"the join in {evidence.detail}"
        case "usage" | "rare usage":
            reason = evidence.detail
        case "entity":
            reason = f"the semantic entity {evidence.detail}"
        case basis:
            reason = "a relationships test" if basis == "test" else "a foreign key"
            reason += f" ({evidence.detail})" if evidence.detail else ""
    return f"{reason}, carried along lineage" if is_carried else reason
