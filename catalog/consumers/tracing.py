"""One consumer's lineage, put together from that of its inputs, fields and conditions."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from msgspec.structs import replace

from catalog.artifacts import lineage
from catalog.artifacts.lineage import (
    Clause,
    ClauseKind,
    ColumnLineage,
    ColumnRef,
    IndirectUse,
    Join,
    NodeLineage,
    OtherUse,
    Problem,
    Status,
    Step,
)
from catalog.consumers import record
from catalog.consumers.expressions import Traced, columns_read, trace_expressions
from catalog.consumers.nodes import Fault
from catalog.consumers.queries import Known, Queries
from catalog.consumers.record import Condition, Consumer, Field, Input, Place, relation
from catalog.lineage.problems import Untraceable, problem

_CLAUSES: dict[str, ClauseKind] = {"filter": "where", "join": "join", "group": "group", "order": "order"}
_QUALIFIER = re.compile(r"\b(\w+)\s*\.")
_MISSING = "catalog_unresolved"  # stands in FROM for an input that can't be read


class TracedConsumer(NamedTuple):
    lineage: NodeLineage
    faults: list[Fault]
    sql: str
    doubtful: list[str]  # nodes
    has_all_fields: bool


class _Source(NamedTuple):
    """An input, traced on its own."""

    input: Input
    item: str  # as FROM names it
    lineage: NodeLineage
    fields: dict[str, str]  # those that read it; each that passes on a column of it has that column's name


def trace_consumer(consumer: Consumer, known: Known, declared: Collection[str] = ()) -> TracedConsumer:
    """`declared` are the parents that an exposure names."""
    return _Tracing(consumer, known, declared).result()


class _Tracing:
    def __init__(self, consumer: Consumer, known: Known, declared: Collection[str]) -> None:
        self._consumer, self._known, self._queries = consumer, known, Queries(known, declared, consumer.names)
        self._faults = [
            Fault(problem("no_sql", e.reason), e.place or consumer.place) for e in consumer.unresolved
        ]
        self._columns: dict[str, ColumnLineage] = {}
        self._clauses: list[Clause] = []
        self._required: list[ColumnRef] = []
        self._sql: list[str] = []
        self._has_all_fields = True
        self._sources = [self._source(each) for each in consumer.inputs]

    def result(self) -> TracedConsumer:
        consumer = self._consumer
        stated = [field for field in consumer.fields if field.sql.strip()]
        texts = [self._spelt(f.sql) for f in stated] + [self._spelt(c.sql) for c in consumer.conditions]
        from_ = ", ".join(source.item for source in self._sources)
        known = {fault.problem.reason for fault in self._faults}
        home = next((each.schema for each in consumer.inputs if each.schema), None)
        traced = trace_expressions(self._queries, texts, from_ and f"from {from_}", known, home)
        for field in consumer.fields:
            self._add_field(field, next(traced) if field.sql.strip() else None)
        conditions = list(zip(consumer.conditions, texts[len(stated) :], traced, strict=True))
        for source in self._sources:
            self._pass_on(source)
        self._follow_joins()
        for condition, text, each in conditions:
            self._add_condition(condition, text, each)
        inputs = [each for source in self._sources for each in self._add_rows(source)]
        return TracedConsumer(
            self._lineage(inputs),
            list(dict.fromkeys(self._faults)),
            "\n\n".join(self._sql),
            list(self._queries.doubtful),
            self._has_all_fields,
        )

    def _spelt(self, sql: str) -> str:
        """The SQL with fields' names quoted, so that a dialect that folds case still finds `view.user_id`."""
        if self._known.relations.dialect.case_sensitive:
            for alias in (
                each.alias for each in self._consumer.inputs if each.consumer in self._known.consumers
            ):
                sql = re.sub(rf"\b({alias})\.(\w+)", lambda found: record.column(found[1], found[2]), sql)
        sql, inputs = self._queries.spelt(sql), self._consumer.inputs
        only = self._known.consumers.get(inputs[0].consumer or "") if len(inputs) == 1 else None
        if only and self._known.relations.dialect.folds == "upper":
            return self._with_bare_fields(sql, inputs[0].alias, {name.lower() for name, _ in only.columns})
        return sql

    def _with_bare_fields(self, sql: str, alias: str, fields: set[str]) -> str:
        """Quote unqualified fields too, such as `user_id`. Only a parser can tell a field `year` from the keyword."""
        from sqlglot import exp

        from catalog.lineage.parse.syntax import parse

        query = f"select {sql}"
        try:
            tree = parse(query, self._known.relations.dialect)[0]
        except Untraceable:
            return sql
        bare = [each for each in tree.find_all(exp.Column) if not each.table and each.parent_select is tree]
        spans = {(each.this.meta.get("start", 0), each.name) for each in bare if each.name.lower() in fields}
        for start, name in sorted(spans, reverse=True):
            if query.startswith(name, start):  # not if it is quoted
                field = self._queries.spelt(record.column(alias, name))
                query = query[:start] + field + query[start + len(name) :]
        return query.removeprefix("select ")

    def _source(self, input_: Input) -> _Source:
        place, queries = input_.place or self._consumer.place, self._queries
        if other := self._known.consumers.get(input_.consumer or ""):  # it needs no parser
            columns = {
                name: ColumnLineage("passthrough", [ColumnRef(other.node, name)])
                for name, _ in other.columns
                if input_.all_fields is not None
            }
            traced = NodeLineage("complete", columns=columns, inputs=[lineage.Input(other.node)])
            self._has_all_fields &= input_.all_fields is None or other.has_all_columns
            return _Source(input_, f"{queries.spelt(relation(other.node))} {input_.alias}", traced, {})
        if input_.sql:
            sql = re.sub(r"[\s;]+\Z", "", queries.spelt(input_.sql))
            item, traced = f"(\n{sql}\n)", queries.trace(sql, input_.schema)
            traced = self._placed(
                traced, place, first_line=sum(text.count("\n") + 2 for text in self._sql) + 1
            )
            self._sql.append(sql)
        elif input_.table or input_.consumer:
            item = queries.spelt(input_.table or relation(input_.consumer or ""))
            selected = "1" if input_.all_fields is None else "*"
            traced = queries.trace(f"select {selected} from {item}\n{input_.alias}", input_.schema)
            item += "\n"
        else:
            item, traced = _MISSING, NodeLineage("unavailable")
        for each in traced.problems:
            self._faults.append(Fault(each, _moved(place, each.line if input_.sql else 1)))
        if traced.status == "unavailable":
            item = _MISSING
        if input_.all_fields is not None:
            self._has_all_fields &= traced.status != "unavailable" and all(
                p.fault == "sql" for p in traced.problems
            )
        return _Source(input_, f"{item} {input_.alias}", traced, {})

    def _placed(self, traced: NodeLineage, place: Place | None, first_line: int) -> NodeLineage:
        """A query's lines, as they are in the consumer's SQL and in its file."""

        def step(each: Step) -> Step:
            file_line = self._file_line(_moved(place, each.line))
            return replace(each, line=each.line + first_line - 1, file_line=file_line)

        def clause(each: Clause) -> Clause:
            line, file_line = each.line + first_line - 1, self._file_line(_moved(place, each.line))
            return replace(each, line=line, file_line=file_line, steps=list(map(step, each.steps)))

        columns = {name: replace(c, steps=list(map(step, c.steps))) for name, c in traced.columns.items()}
        return replace(traced, columns=columns, clauses=list(map(clause, traced.clauses)))

    def _file_line(self, place: Place | None) -> int | None:
        own = self._consumer.place
        return place.line if place and own and place.path == own.path else None

    def _add_field(self, field: Field, traced: Traced | None) -> None:
        name, place = field.name, field.place or self._consumer.place
        problems = self._problems(traced) if traced else []
        if field.unresolved or not traced:
            problems = [problem("no_sql", field.unresolved or "it has no SQL"), *problems]
        self._faults += (Fault(each, place, name) for each in problems)
        column = traced.column if traced else ColumnLineage("unknown")
        kind, file_line = column.kind, self._file_line(place)
        if problems:
            kind = "unknown"
        elif kind in ("passthrough", "rename"):
            is_kept = all(ref.column.lower() == name.lower() for ref in column.sources)
            kind = "passthrough" if is_kept else "rename"
        sources = [ref for ref in column.sources if not _is_missing(ref)]
        steps = [replace(step, line=0, file_line=None if step.scope else file_line) for step in column.steps]
        flows = [flow for flow in column.flows if not _is_missing(flow.source)]
        self._columns[name] = replace(column, kind=kind, sources=sources, steps=steps, flows=flows)
        for clause in traced.clauses if traced else ():
            self._clauses.append(replace(clause, line=0, file_line=file_line, steps=[], governs=[name]))
        if not self._consumer.is_divisible:
            self._required += sources
        for source in self._read_by(field.sql, sources):
            source.fields[name] = ""

    def _problems(self, traced: Traced) -> list[Problem]:
        found = [replace(each, line=None) for each in traced.problems if _MISSING not in each.reason.lower()]
        if any(map(_is_missing, traced.column.sources)) or (traced.column.kind == "unknown" and not found):
            return found or [problem("no_sql", "what it is read from isn't resolved")]
        return found

    def _read_by(self, sql: str, refs: Iterable[ColumnRef]) -> list[_Source]:
        """The inputs that an expression names, else those that its columns come from, else the first."""
        aliases, nodes = {alias.lower() for alias in _QUALIFIER.findall(sql)}, {ref.node for ref in refs}
        named = [source for source in self._sources if source.input.alias.lower() in aliases]
        return (
            named
            or [s for s in self._sources if any(i.node in nodes for i in s.lineage.inputs)]
            or self._sources[:1]
        )

    def _pass_on(self, source: _Source) -> None:
        """Make each column of an `all_fields` input a field, unless the consumer defines one of that name."""
        if (prefix := source.input.all_fields) is None:
            return
        stated = {name.lower() for name in self._columns}
        for name, column in source.lineage.columns.items():
            if (prefix + name).lower() not in stated:
                is_template = (
                    self._consumer.unresolved
                    and not column.sources
                    and any("{{" in s.sql for s in column.steps)
                )
                self._columns[prefix + name] = replace(column, kind="unknown") if is_template else column
                source.fields[prefix + name] = name

    def _follow_joins(self) -> None:
        """A field of a joined input also needs the inputs that its join goes through."""
        by_alias = {source.input.alias: source for source in self._sources}
        for condition in reversed(self._consumer.conditions):
            if joined := by_alias.get(condition.joins or ""):
                for source in self._read_by(condition.sql, ()):
                    source.fields.update(
                        {name: "" for name in list(joined.fields) if name not in source.fields}
                    )

    def _add_condition(self, condition: Condition, sql: str, traced: Traced) -> None:
        place = condition.place or self._consumer.place
        self._faults += (Fault(each, place) for each in self._problems(traced))
        joined = next((s for s in self._sources if s.input.alias == condition.joins), None)
        clause = Clause(_CLAUSES[condition.role], condition.role, sql.strip(), 0, self._file_line(place))
        clause.columns = [ref for ref in columns_read(traced) if not _is_missing(ref)]
        if joined and condition.role == "join":
            clause.join = Join(condition.join_kind, joined.input.alias)
        if joined and self._consumer.is_divisible:
            clause.governs = list(joined.fields)
            clause.under = "outer join" if condition.join_kind == "left" else None
        self._clauses.append(clause)

    def _add_rows(self, source: _Source) -> list[lineage.Input]:
        """What decides an input's rows decides the fields that read it, or else all of them."""
        joined = {condition.joins for condition in self._consumer.conditions} - {None}
        is_base = len(self._sources) == 1 or (joined and source.input.alias not in joined)
        fields = None if is_base or not self._consumer.is_divisible else list(source.fields)

        def governed(columns: list[str] | None) -> list[str] | None:
            if columns is None:
                return fields
            return [name for name, copied in source.fields.items() if not copied or copied in columns]

        self._clauses += (replace(each, governs=governed(each.governs)) for each in source.lineage.clauses)
        self._required += source.lineage.required
        return [replace(each, governs=governed(each.governs)) for each in source.lineage.inputs]

    def _lineage(self, inputs: list[lineage.Input]) -> NodeLineage:
        indirect = {
            IndirectUse(ref.node, ref.column, clause.role, clause.sql, clause.line, ref.relation): None
            for clause in self._clauses
            for ref in clause.columns
            if clause.role != "rows"
        }
        shaping = [ref for source in self._sources for ref in source.lineage.shapes_rows]
        named = [*self._required, *(ColumnRef(use.node, use.column, use.relation) for use in indirect)]
        required = list(dict.fromkeys(ref.whole_column for ref in named))
        used = {ref.whole_column for column in self._columns.values() for ref in column.sources}
        used |= {ColumnRef(use.node, use.column, use.relation) for use in indirect} | set(shaping)
        problems = [
            replace(f.problem, reason=f.reason, line=None, column=None) for f in dict.fromkeys(self._faults)
        ]
        status: Status = "complete"
        if problems:
            status = "partial" if self._columns else "unavailable"
        return NodeLineage(
            status=status,
            problems=problems,
            columns=self._columns,
            clauses=self._clauses,
            inputs=inputs,
            indirect=list(indirect),
            other_uses=[OtherUse(r.node, r.column, "unused", r.relation) for r in required if r not in used],
            shapes_rows=shaping,
            required=required,
            required_fields=[ref for source in self._sources for ref in source.lineage.required_fields],
        )


def _is_missing(ref: ColumnRef) -> bool:
    return (ref.relation or "").lower() == _MISSING


def _moved(place: Place | None, line: int | None) -> Place | None:
    """The place of a line of the SQL that starts at `place`."""
    return Place(place.path, place.line + line - 1) if place and place.line and line else place
