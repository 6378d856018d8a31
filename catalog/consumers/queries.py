"""Running one consumer's SQL through the resolver, over the tables and the other consumers that it names."""

import re
from collections.abc import Collection, Mapping
from functools import cached_property
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from catalog.artifacts.lineage import NodeLineage, Problem
from catalog.consumers.record import MARKED
from catalog.consumers.tables import Tables
from catalog.lineage.jobs import Job, Relation
from catalog.lineage.problems import problem
from catalog.lineage.relations import Relations
from catalog.lineage.runner import Runner
from catalog.quoting import quoted
from catalog.table_names import TableName, table_name

_NO_TABLE = Relation("", None, None, "", is_declared=False)
_BEFORE_A_TABLE = re.compile(r"\b(?:from|join)\s+(?=\S)|,\s*(?=\S+\.)", re.IGNORECASE)
_TABLE, _COLUMN = re.compile(rf"(?<!\.){MARKED.pattern}(?!\.\u27e6)"), MARKED
# BigQuery's backticks may hold a whole dotted path, so the resolver sees this in place of a dot in a field's name.
_DOT = "\u2024"
_MANY_COLUMNS = 300  # a consumer with more gives a query only those that it names


class Known(NamedTuple):
    """All that consumers may read."""

    tables: Tables
    relations: Relations
    runner: Runner
    consumers: Mapping[str, Relation]  # those that are traced so far


class Queries:
    def __init__(self, known: Known, declared: Collection[str], names: Mapping[str, str]) -> None:
        self._known, self._declared, self._names = known, declared, names
        self._relations: dict[TableName, Relation] = {}  # by the name that the SQL writes
        self._unknown: dict[TableName, Problem] = {}
        self.doubtful: dict[str, None] = {}  # the nodes that it may read, though lineage doesn't show it

    def trace(self, sql: str, home: str | None = None) -> NodeLineage:
        """`sql` has been `spelt`. A table that nothing matches is one of the problems."""
        outcome = self._known.runner.run([self._job(sql)])[0]
        if any([self._learn(name, home) for name in outcome.unmatched]):  # noqa: C419 - each must be tried
            outcome = self._known.runner.run([self._job(sql)])[0]
        lineage = outcome.lineage
        if self._has_dotted_fields():
            text = msgspec.json.encode(lineage).replace(_DOT.encode(), b".")
            lineage = msgspec.json.decode(text, type=NodeLineage)
        if lineage.status == "unavailable":
            self._guess_tables(sql, home)
        unknown = [_on_its_line(self._unknown[n], n, sql) for n in outcome.unmatched if n in self._unknown]
        found = [*lineage.problems, *(each for each in lineage.mistakes if each.code == "no_such_name")]
        # A result may have two columns of one name, and a table outside the project is told of once.
        told = {".".join(name).lower() for name in outcome.unmatched}
        problems = [
            each
            for each in found
            if each.code not in ("duplicate_column", "unknown_table", "doubtful_table", "ambiguous_table")
            and not (each.code == "columns_unknown" and any(name in each.reason.lower() for name in told))
        ]
        return replace(lineage, problems=unknown + problems, mistakes=[])

    def spelt(self, sql: str) -> str:
        """With the dialect's own names in place of the marks that `column` and `relation` leave."""
        return _COLUMN.sub(
            lambda marked: quoted(self._column(marked[1]), self._quote), _TABLE.sub(self._table, sql)
        )

    def _table(self, marked: re.Match[str]) -> str:
        name = marked[1]
        dialect, tables = self._known.relations.dialect, self._known.tables
        called = tables.called(name, self._declared)
        node = called[0] if len(called) == 1 else None
        found = self._known.relations.get(node.unique_id) if node else self._known.consumers.get(name)
        written = re.sub(r"\W", "_", node.name if node else name.removeprefix("consumer."))
        if node and node.relation_name and (parts := table_name(node.relation_name)):
            written = node.relation_name
        else:
            parts = (dialect.spelling(written, False),)
        if found:
            self._add(parts, found)
        elif called:
            self.doubtful |= {each.unique_id: None for each in called}
            reason = f"several projects or packages have a `{name.partition(':')[2]}`"
            self._unknown[_key(parts)] = problem("doubtful_table", reason)
        elif name.startswith("consumer."):
            self._unknown[_key(parts)] = problem("doubtful_table", f"it reads `{name}`, which wasn't found")
        else:
            self._unknown[_key(parts)] = problem(
                "unknown_table", f"the project has no `{name.partition(':')[2]}`"
            )
        return written

    def _column(self, name: str) -> str:
        """A tool may not keep the letter case that the warehouse has."""
        lower, alike = name.lower(), None
        for relation in self._relations.values():
            for known, _ in relation.columns:
                if known == name:
                    return name
                if known.lower() == lower:
                    alike = alike or known
        return alike or name

    @cached_property
    def _quote(self) -> str:
        import sqlglot

        grammar = sqlglot.Dialect.get_or_raise(self._known.relations.dialect.name)
        return "`" if grammar.IDENTIFIER_START == "`" else '"'

    def _add(self, name: TableName, relation: Relation) -> None:
        database, schema, table = (None, None, *name)[-3:]
        self._relations[_key(name)] = replace(
            relation, database=database, schema=schema, name=table or "", is_cte=False, is_declared=False
        )

    def _learn(self, name: TableName, home: str | None) -> bool:
        if name in self._unknown or _key(name) in self._unknown:
            self._unknown[name] = self._unknown.get(name) or self._unknown[_key(name)]
            return False
        match, shown = self._known.tables.match(name, home, self._declared, self._names), ".".join(name)
        if match.node and (relation := self._known.relations.get(match.node)):
            self._add(name, relation)
            return True
        self.doubtful |= dict.fromkeys(match.perhaps)
        if match.is_gone:
            self._unknown[name] = problem("unknown_table", f"the project no longer builds `{shown}`")
        elif match.perhaps:
            reason = (
                f"`{shown}` may be {' or '.join(match.perhaps[:3])}: write it in full, or map it with `names`"
            )
            self._unknown[name] = problem("doubtful_table", reason)
        else:
            self._unknown[name] = problem("doubtful_table", f"`{shown}` isn't a table of the project")
        return False

    def _guess_tables(self, sql: str, home: str | None) -> None:
        """What SQL that can't be parsed seems to read."""
        for found in _BEFORE_A_TABLE.finditer(sql):
            if name := table_name(sql[found.end() : found.end() + 400]):
                match = self._known.tables.match(name, home, self._declared, self._names)
                known = self._relations.get(_key(name))
                self.doubtful |= dict.fromkeys(
                    filter(None, [match.node, *match.perhaps, known.node if known else None])
                )

    def _has_dotted_fields(self) -> bool:
        """Whether it reads fields whose names the dialect's parser would split."""
        read = (each for each in self._relations.values() if each.node in self._known.consumers)
        return any("." in name for each in read for name, _ in each.columns) and self._quote == "`"

    def _job(self, sql: str) -> Job:
        text, relations = sql.lower(), []
        takes_all = re.search(r"\*(?!\s*\))", text)
        for relation in self._relations.values():
            if (
                len(relation.columns) > _MANY_COLUMNS
                and relation.node in self._known.consumers
                and not takes_all
            ):
                named = [column for column in relation.columns if column[0].lower() in text]
                relation = replace(relation, columns=named or relation.columns[:1])
            if self._has_dotted_fields() and relation.node in self._known.consumers:
                dotted = [name for name, _ in relation.columns if "." in name]
                for name in dotted:
                    sql = sql.replace(f".`{name}`", f".`{name.replace('.', _DOT)}`")
                relation = replace(relation, columns=[(n.replace(".", _DOT), t) for n, t in relation.columns])
            relations.append(relation)
        return Job(sql, self._known.relations.adapter_type, _NO_TABLE, relations)


def _key(name: TableName) -> TableName:
    return tuple(part.lower() for part in name)


def _on_its_line(found: Problem, name: TableName, sql: str) -> Problem:
    written = re.search(rf"(?<!\w){re.escape(name[-1])}(?![\w.])", sql, re.IGNORECASE)
    return replace(found, line=sql.count("\n", 0, written.start()) + 1) if written else found
