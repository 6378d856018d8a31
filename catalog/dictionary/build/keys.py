"""Keys and relationships: what constraints, the warehouse's own keys and passing tests support."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import zip_longest
from typing import Any, Literal, NamedTuple

from catalog.artifacts.nodes import ANY_ROW_THRESHOLDS, Constraint, GraphNode, Node, Tabular
from catalog.artifacts.warehouse import RelationFacts, WarehouseFacts
from catalog.dictionary.build.columns import Columns
from catalog.dictionary.build.references import References
from catalog.dictionary.build.trust.checks import Checks, tested_column
from catalog.dictionary.entries import End, KeyBasis, Relationship, RelationshipState, Test, UniqueKey

_TARGET_AND_COLUMNS = re.compile(r"(.+?)\s*\(([^()]*)\)\s*", re.DOTALL)
# Other warehouses accept a primary key or a unique constraint and never check it.
_ENFORCING = ("duckdb", "postgres", "oracle", "mysql", "obmysql", "oceanbase", "oceanbase_mysql", "sqlserver")
_UNPUBLISHED = "a condition that isn't published"

Evidence = Literal[
    "key",  # the warehouse has it, or an enforced contract put it there
    "declared",  # a constraint that no build applies
    "passed",
    "failed",
    "failed earlier",  # and the table has changed since
    "untested",  # the test has no result that holds and that rules out bad rows
]
_PROOF = ("key", "passed")


class _Claim(NamedTuple):
    type: str  # as dbt names constraints
    columns: list[str]
    origin: Literal["test", "constraint", "warehouse"]
    evidence: Evidence
    to: str | None = None
    to_columns: list[str] = []
    where: str = ""  # the rows that it is about, if not all
    failures: int | None = None


class _TableKeys:
    """The claims about one table. A test that found bad rows overrules a key, which not every warehouse enforces."""

    def __init__(self, claims: list[_Claim]) -> None:
        self.claims = claims
        refuted = [claim for claim in claims if claim.evidence in ("failed", "failed earlier")]
        self._repeating = [claim for claim in refuted if claim.type == "unique"]
        nullable = {name for claim in refuted if claim.type == "not_null" for name in claim.columns}
        standing = [
            claim
            for claim in claims
            if not claim.where
            and (claim.evidence in _PROOF or claim.evidence == "declared")
            and not (claim.type in ("unique", "primary_key") and self._repeats(claim.columns))
            and not (claim.type in ("not_null", "primary_key") and nullable.intersection(claim.columns))
        ]
        self._proven = [claim for claim in standing if claim.evidence in _PROOF]
        self.not_null = [name for claim in standing if claim.type == "not_null" for name in claim.columns]
        self.unique = [claim.columns for claim in standing if claim.type == "unique"]
        candidates = [
            *(claim.columns for claim in standing if claim.type == "primary_key"),
            *(columns for columns in self.unique if len(columns) == 1 and columns[0] in self.not_null),
            *(columns for columns in self.unique if len(columns) > 1),
        ]
        self.primary_key = candidates[0] if candidates else []

    def end(self, columns: list[str]) -> End:
        """How many rows may share a value of these columns."""
        if any(c.type in ("unique", "primary_key") and set(c.columns) <= set(columns) for c in self._proven):
            return "one"
        is_repeated = any(claim.evidence == "failed" for claim in self._repeats(columns))
        return "many" if columns and is_repeated else "unknown"

    def unique_keys(self, adapter: str | None) -> Iterator[UniqueKey]:
        """Every claim that columns are unique in the whole table, with how far it can be trusted."""
        for claim in self.claims:
            if claim.type not in ("unique", "primary_key") or claim.where:
                continue
            basis: KeyBasis = "declared"
            if self._repeats(claim.columns):
                basis = "failed"
            elif claim.evidence == "passed":
                basis = "tested"
            elif claim.evidence == "key" and adapter in _ENFORCING:
                basis = "enforced"
            yield UniqueKey(claim.columns, basis)

    def is_never_null(self, columns: list[str]) -> bool:
        filled = {name for c in self._proven if c.type in ("not_null", "primary_key") for name in c.columns}
        return filled.issuperset(columns)

    def _repeats(self, columns: list[str]) -> list[_Claim]:
        return [claim for claim in self._repeating if set(columns) <= set(claim.columns)]


def mark_keys(
    tables: dict[str, Columns],
    nodes: dict[str, GraphNode],
    checks: Checks,
    warehouse: WarehouseFacts,
    references: References,
    adapter: str | None,
) -> None:
    keys = {}
    for id_, table in tables.items():
        if isinstance(node := nodes[id_], Tabular):
            found = [
                *_declared(node, references),
                *_introspected(warehouse.relations.get(id_)),
                *_tested(table, checks, references),
            ]
            keys[id_] = _TableKeys([c._replace(columns=table.spell(c.columns)) for c in found if c.columns])
    for id_, own in keys.items():
        table, entry = tables[id_], tables[id_].entry
        entry.primary_key, entry.relationships = own.primary_key, list(_relationships(own, keys, tables))
        entry.joining.keys += own.unique_keys(adapter)
        marks = {
            "primary": own.primary_key,
            "foreign": [name for relationship in entry.relationships for name in relationship.columns],
            "unique": [columns[0] for columns in own.unique if len(columns) == 1],
            "not_null": own.not_null,
        }
        for mark, names in marks.items():
            for name in names:
                if (column := table.find(name)) and mark not in column.keys:
                    column.keys += (mark,)


def _relationships(
    own: _TableKeys, keys: dict[str, _TableKeys], tables: dict[str, Columns]
) -> Iterator[Relationship]:
    """One for each pair of column lists. Its claims may differ in origin and in `where`."""
    groups: dict[tuple[str, frozenset[tuple[str, str]]], list[_Claim]] = {}
    for claim in own.claims:
        if claim.to and claim.to in keys:
            # A foreign key that names no columns refers to the primary key.
            to_columns = tables[claim.to].spell(claim.to_columns) or keys[claim.to].primary_key
            pairs = frozenset(zip_longest(claim.columns, to_columns, fillvalue=""))
            groups.setdefault((claim.to, pairs), []).append(claim._replace(to_columns=to_columns))
    for (to, _), claims in groups.items():
        first, (state, deciding) = claims[0], _state(claims)
        yield Relationship(
            first.columns,
            to,
            first.to_columns,
            first.origin,
            state=state,
            where=deciding.where,
            failures=deciding.failures if state == "broken" else None,
            is_unique=own.end(first.columns) == "one",
            is_required=own.is_never_null(first.columns),
            to_end=keys[to].end(first.to_columns),
        )


def _state(claims: list[_Claim]) -> tuple[RelationshipState, _Claim]:
    """A relationship's state, and the claim that decides it: the strongest evidence, then one with no `where`."""
    states: dict[Evidence, RelationshipState] = {
        "failed": "broken",
        "failed earlier": "broken",
        "passed": "holds",
        "key": "declared",
        "declared": "unverified",
        "untested": "unverified",
    }
    ranks = list(states)
    deciding = min(claims, key=lambda claim: (ranks.index(claim.evidence), bool(claim.where)))
    return states[deciding.evidence], deciding


def _declared(node: Tabular, references: References) -> Iterator[_Claim]:
    is_applied = (
        isinstance(node, Node) and node.contract.enforced and node.materialized in ("table", "incremental")
    )
    evidence: Evidence = "key" if is_applied else "declared"
    resolve = partial(references.resolve, asker=node.unique_id)
    for constraint in node.constraints if isinstance(node, Node) else ():
        yield _constraint(constraint, constraint.columns, evidence, resolve)
    # Several columns that each say `primary_key` mean one composite key.
    primary = []
    for column in node.columns.values():
        for each in column.constraints:
            if each.type == "primary_key":
                primary.append(column.name)
            else:
                yield _constraint(each, [column.name], evidence, resolve)
    yield _Claim("primary_key", primary, "constraint", evidence)


def _constraint(
    constraint: Constraint, columns: list[str], evidence: Evidence, resolve: Callable[[object], str | None]
) -> _Claim:
    if constraint.type != "foreign_key":
        return _Claim(constraint.type, columns, "constraint", evidence)
    to, to_columns = constraint.to, constraint.to_columns
    if not to and (spelt_out := _TARGET_AND_COLUMNS.fullmatch(constraint.expression or "")):
        to, to_columns = spelt_out[1], [name.strip() for name in spelt_out[2].split(",")]
    return _Claim("foreign_key", columns, "constraint", evidence, resolve(to), to_columns)


def _introspected(facts: RelationFacts | None) -> Iterator[_Claim]:
    if facts:
        for key in facts.keys:
            yield _Claim(key.type, key.columns, "warehouse", "key", key.to, key.to_columns)
        for name in facts.not_null:
            yield _Claim("not_null", [name], "warehouse", "key")


def _tested(table: Columns, checks: Checks, references: References) -> Iterator[_Claim]:
    entry = table.entry
    for test in checks.about.get(entry.id, ()):
        if not isinstance(test, Node) or not test.test_metadata:
            continue
        name, arguments, column = test.test_metadata.name, test.test_metadata.kwargs, tested_column(test)
        to, to_columns = None, []
        if column and name in ("relationships", "relationships_where"):
            kind, columns = "foreign_key", [column]
            to, to_columns = (
                references.resolve(arguments.get("to"), entry.id),
                [str(arguments.get("field", column))],
            )
        elif column and name in ("unique", "not_null"):
            kind, columns = name, [column]
        elif name == "unique_combination_of_columns":
            combination = arguments.get("combination_of_columns")
            kind, columns = "unique", list(map(str, combination)) if isinstance(combination, list) else []
        else:
            continue
        where = _where(test, arguments)
        if where and (entry.hidden or test.unique_id not in entry.details.tests):
            where = _UNPUBLISHED
        result = checks.summary(test)
        failures = result.outcome.failures if result.outcome else None
        yield _Claim(kind, columns, "test", _evidence(test, result), to, to_columns, where, failures)


def _where(test: Node, arguments: dict[str, Any]) -> str:
    """The `where` config, and the conditions that dbt_utils' `relationships_where` takes."""
    given = [test.config.get("where"), arguments.get("from_condition")]
    conditions = [str(each).strip() for each in given if each and each != "1=1"]
    if (referred := arguments.get("to_condition")) and referred != "1=1":
        conditions.append(f"the row referred to has {referred}")
    return " and ".join(f"({each})" for each in conditions) if len(conditions) > 1 else "".join(conditions)


def _evidence(test: Node, result: Test) -> Evidence:
    failures = result.outcome.failures if result.outcome else None
    if result.status in ("fail", "warn") or (result.status == "pass" and failures):
        return "failed earlier" if result.outdated else "failed"
    return "passed" if result.status == "pass" and _tolerates_nothing(test) else "untested"


def _tolerates_nothing(test: Node) -> bool:
    """With a threshold such as `warn_if: ">10"`, a test passes with bad rows, and dbt reports none."""

    def setting(name: str, default: str) -> str:
        value = test.config.get(name)
        return default if value is None else str(value).replace(" ", "").lower()

    thresholds = ["warn_if", "error_if"] if setting("severity", "error") == "error" else ["warn_if"]
    return (
        any(setting(name, "!=0") in ANY_ROW_THRESHOLDS for name in thresholds)
        and setting("fail_calc", "count(*)") == "count(*)"
        and setting("limit", "") != "0"
    )
