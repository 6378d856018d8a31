"""Walking a resolved query's graph of values to make the records of `lineage.json`."""

from catalog import limits
from catalog.artifacts.lineage import ColumnLineage, ColumnRef, IndirectUse, Kind, NodeLineage, OtherUse, Step
from catalog.lineage.dialects.rules import Dialect
from catalog.lineage.parse.alignment import Template
from catalog.lineage.problems import Untraceable
from catalog.lineage.resolve.conversions import conversions
from catalog.lineage.resolve.flows import flows
from catalog.lineage.resolve.governance import Governance, Reads, repeating_sides
from catalog.lineage.resolve.passing import passed
from catalog.lineage.resolve.scope import Context
from catalog.lineage.resolve.sides import narrowed_from, untied
from catalog.lineage.resolve.values import Field, Rowset, RowUses, Strength, Use, Value

_KINDS: dict[Strength, Kind] = {
    Strength.AGGREGATE: "aggregate",
    Strength.WINDOW: "window",
    Strength.UNKNOWN: "unknown",
}
_CLAUSE_STEPS = 8  # the most that a clause lists, or a chain of filtered CTEs would list its square


def summarize(table: Rowset, context: Context, own: str, incremental: Template | None) -> NodeLineage:
    """`own` is the node's id. `incremental` is its template, if it is loaded incrementally."""
    walk = _Walk(table.rows, context.dialect)
    columns = {field.name: walk.column(field) for field in table.fields}
    indirect: dict[IndirectUse, None] = {}
    shaping: dict[ColumnRef, None] = {}
    for use, sources in walk.uses():
        if use.role == "rows" or use.step is None:
            shaping.update({source.whole_column: None for source in sources})
        else:
            sql, line = use.step.sql, use.step.line
            for source in sources:
                indirect[IndirectUse(source.node, source.column, use.role, sql, line, source.relation)] = None
    governance = Governance(walk.every, walk.reads, own, incremental)
    governance.govern_all(rows := table.rows or RowUses())
    for name, column in columns.items():
        used = walk.used.get(name, ())
        if not column.sources and column.kind in ("aggregate", "window"):  # such as `count(*)`
            used = [*used, *repeating_sides(used or [rows])]
        if used:
            governance.govern(name, used)
    clauses, inputs = governance.records()
    if not context.problems and any(column.kind == "unknown" for column in columns.values()):
        context.problem("unsupported", "some columns could not be traced", None)
    reported = {source.whole_column for column in columns.values() for source in column.sources}
    reported.update(ColumnRef(use.node, use.column, use.relation) for use in indirect)
    required = {ref: None for ref in context.required if not ref.path}
    return NodeLineage(
        status="partial" if context.problems else "complete",
        problems=sorted(context.problems, key=lambda problem: problem.line or 0),
        mistakes=[*context.text.mistakes, *context.mistakes],
        columns=columns,
        clauses=clauses,
        inputs=inputs,
        unique=_unique(table, rows),
        indirect=sorted(indirect, key=lambda use: use.line),
        other_uses=[
            OtherUse(ref.node, ref.column, "rows" if ref in shaping else "unused", ref.relation)
            for ref in shaping | required
            if ref not in reported
        ],
        shapes_rows=list(shaping),
        required=list(required),
        required_fields=[ref for ref in context.required if ref.path],
    )


def _unique(table: Rowset, rows: RowUses) -> list[str] | None:
    for each in narrowed_from(rows):
        if each.unique is not None:
            names = {field.value: field.name for field in table.fields if field.value in each.unique}
            if len(names) == len(each.unique):
                return list(names.values())
    return None


class _Walk:
    """Starts from the output, so the filters of a CTE that nothing reads are not reported."""

    def __init__(self, rows: RowUses | None, dialect: Dialect) -> None:
        self._dialect = dialect
        self._rows = [rows] if rows else []
        self._reads: dict[Value, Reads] = {}
        self._steps = 0
        self._hides = False  # whether the column being traced has a hash, a count or the like
        self.every: list[RowUses] = []  # inputs before the queries that read them
        self.used: dict[str, list[RowUses]] = {}  # by column: its subqueries and optional sides

    def column(self, field: Field) -> ColumnLineage:
        value = field.value
        if value.rows:
            copied, sides = untied(value)
            if copied.origin:
                self._rows += sides
                value, self.used[field.name] = copied, sides
        if origin := value.origin:
            is_renamed = origin.column != field.name and origin.column.lower() != field.name.lower()
            return ColumnLineage("rename" if is_renamed else "passthrough", [origin])
        known = len(self._rows)
        self._hides = False
        sources, steps, strength = self._trace(field.value)
        if len(self._rows) > known:
            self.used[field.name] = list(dict.fromkeys(self._rows[known:]))
        self._steps += len(steps)
        if self._steps > limits.LINEAGE_STEPS:
            reason = f"its columns take more than {limits.LINEAGE_STEPS:,} steps in all"
            raise Untraceable("too_large", reason)
        kind: Kind
        if strength in _KINDS:
            kind = _KINDS[strength]
        elif not sources:
            kind = "constant"
        elif steps or strength:
            kind = "expression"
        else:
            kind = "passthrough" if all(s.column.lower() == field.name.lower() for s in sources) else "rename"
        column = ColumnLineage(kind=kind, sources=sources, steps=steps)
        if kind not in ("passthrough", "rename", "constant", "unknown"):
            column.flows = flows(field.value, lambda each: self._trace(each)[0], self._dialect)
        if kind == "expression":
            column.conversions = conversions(field.value)
        if sources and (self._hides or strength >= Strength.AGGREGATE):
            column.passed = passed(field.value, kind)
        return column

    def uses(self) -> list[tuple[Use, dict[ColumnRef, None]]]:
        found, seen = [], set()
        while self._rows:
            uses: list[Use] = []
            while self._rows:
                if (rows := self._rows.pop()) not in seen:
                    seen.add(rows)
                    self.every.append(rows)
                    self._rows += rows.inputs
                    self._rows += rows.optional
                    uses += reversed(rows.uses)
            # Earlier CTEs first, so that each walk stops at a value whose sources are already known.
            found += [(use, self.reads(use.value).columns) for use in reversed(uses)]
        self.every.reverse()
        return found

    def _trace(self, root: Value) -> tuple[list[ColumnRef], list[Step], Strength]:
        """Depth first, so that each step comes after those that feed it."""
        sources: dict[ColumnRef, None] = {}
        steps: dict[Step, None] = {}
        strength, seen = Strength.COPY, set()
        waiting: list[Value | Step] = [root]
        while waiting:
            value = waiting.pop()
            if isinstance(value, Step):
                steps[value] = None
            elif value.origin:
                sources[value.origin] = None
            elif value not in seen:
                seen.add(value)
                if value.strength > strength:
                    strength = value.strength
                if value.passes:
                    self._hides = True
                if value.step:
                    waiting.append(value.step)
                waiting += reversed(self._inputs(value))
        return list(sources), list(steps), strength

    def reads(self, root: Value) -> Reads:
        if root in self._reads:
            return self._reads[root]
        columns: dict[ColumnRef, None] = {}
        rows: dict[RowUses, None] = {}
        steps: dict[Step, None] = {}
        waiting: list[Value | Step] = [root]
        seen: set[Value] = set()
        named: list[Value] = []
        while waiting:
            value = waiting.pop()
            if isinstance(value, Step):
                steps[value] = None
            elif value.origin:
                columns[value.origin] = None
            elif known := self._reads.get(value):
                columns.update(known.columns)
                rows.update(known.rows)
                steps.update(dict.fromkeys(known.steps))
            elif value not in seen:
                seen.add(value)
                inputs = [*self._inputs(value), *value.ranked_by]
                if value.step:
                    waiting.append(value.step)
                if value.rows:
                    rows[value.rows] = None
                elif len(inputs) == 1 and not value.step and len(named) == len(seen) - 1:
                    named.append(inputs[0])  # a chain of plain single inputs from the root reads the same
                waiting += reversed(inputs)
        found = Reads(columns, rows, list(steps)[-_CLAUSE_STEPS:])
        self._reads.update(dict.fromkeys([root, *named], found))
        return found

    def _inputs(self, value: Value) -> list[Value]:
        if value.rows:
            self._rows.append(value.rows)
        inputs = [*value.same, *value.inputs]
        return inputs + [field.value for field in value.parts] if value.parts else inputs
