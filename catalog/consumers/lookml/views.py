"""A view as a consumer: its table, and each field with those that it refers to written out."""

import re
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from catalog import limits
from catalog.consumers.branches import without_comments
from catalog.consumers.lookml.explores import Explore
from catalog.consumers.lookml.fields import Template, call, closed, templates
from catalog.consumers.lookml.liquid import liquid_forms
from catalog.consumers.lookml.models import Definition
from catalog.consumers.lookml.references import REFERENCE, view_aliases
from catalog.consumers.lookml.syntax import Block, Text
from catalog.consumers.loose import alias_sql, unused
from catalog.consumers.record import Consumer, Field, Input, Unresolved, consumer_id, relation

_TOO_LONG = f"written out, its SQL is over {limits.FIELD_SQL_CHARACTERS:,} characters"
_ALIAS_FOLLOWS = re.compile(
    r"\s+(?!(?:where|group|order|having|limit|qualify|window|union|intersect|except|join|left|right|inner|full|cross"
    r"""|natural|on|using|pivot|unpivot)\b)[\w"`]""",
    re.IGNORECASE,
)


class Expanded(NamedTuple):
    sql: str
    views: dict[str, "View"]  # those that it reads, by alias
    problem: str | None = None


class View:
    def __init__(self, definition: Definition, key: str) -> None:
        self.definition = definition
        self.name = definition.name
        self.block = definition.block
        self.key = key  # its name, and more if another view has that too
        self.id = consumer_id("lookml", f"view.{key}")
        # Filled once all are known: its model's views and explores, and wherever it is explored, by which alias.
        self.views: dict[str, View] = {}
        self.explores: dict[str, Explore[View]] = {}
        self.uses: list[tuple[Explore[View], str]] = []
        self._expanded: dict[tuple[str, str], Expanded] = {}

    @cached_property
    def templates(self) -> dict[str, Template]:
        return templates(self.block)

    @cached_property
    def published(self) -> dict[str, str]:
        """Each field's name in the portal, where letter case can't tell two apart as it does in LookML."""
        taken: set[str] = set()
        return {name: unused(name, taken) for name in self.templates}

    @cached_property
    def table_columns(self) -> set[str]:
        """Those that its fields name, in lower case."""
        sql = " ".join(each.sql for each in self.templates.values())
        return {name.lower() for name in re.findall(r'\$\{TABLE\}\.["`]?(\w+)', sql)}

    @cached_property
    def settings(self) -> dict[str, Block]:
        """Fields that a person sets, and that read nothing."""
        return {each.name: each for each in self.block.all("parameter", "filter")}

    @cached_property
    def primary_key(self) -> str | None:
        return next(
            (name for name, each in self.templates.items() if each.block.get("primary_key") == "yes"), None
        )

    def consumer(self) -> Consumer:
        view = Consumer(
            "lookml", "view", f"view.{self.key}", is_shown=False, place=self.definition.origin.place
        )
        view.label, view.description = self.block.get("label", self.name), self.block.get("description")
        view.unresolved += self.definition.missing
        read = {self.name: self}
        for name, template in self.templates.items():
            expanded = self.expand(name, self.name)
            read |= expanded.views
            place = template.block.texts.get("sql", template.block).place
            view.fields.append(
                Field(
                    self.published[name],
                    expanded.sql,
                    template.block.get("description"),
                    place,
                    expanded.problem,
                )
            )
        if not self.is_derived:
            view.unresolved += self._table[1]
        view.inputs = [each.source(alias_sql(alias)) for alias, each in read.items() if each.has_rows]
        return view

    def source(self, alias: str) -> Input:
        """Where its rows come from."""
        if self.is_derived:
            return Input(alias, consumer=self._derived_id)
        return replace(self._table[0], alias=alias)

    def relation(self, reference: re.Match[str]) -> str:
        """What `${view.SQL_TABLE_NAME}` stands for. Looker makes a derived table a CTE with the view's name."""
        source = self.source("")
        if source.table:
            return source.table
        if reference.string.startswith(".", reference.end()):
            return alias_sql(self.name)
        sql = relation(source.consumer) if source.consumer else f"({closed(source.sql or 'select null')})"
        has_alias = _ALIAS_FOLLOWS.match(reference.string, reference.end())
        return sql if has_alias else f"{sql} {alias_sql(self.name)}"

    def other_aliases(self, field: str) -> list[str]:
        """The views that an explore must join for this field."""
        read = self.expand(field, self.name).views if field in self.templates else {}
        return [alias for alias in read if alias != self.name]

    def expand(self, field: str, alias: str, path: tuple[tuple["View", str], ...] = ()) -> Expanded:
        """A field's SQL when the view has `alias`. `path` has the fields that are waiting for it."""
        if field not in self.templates:
            is_known = field in self.settings
            return Expanded("null", {}, None if is_known else f"the view {self.name} has no field {field}")
        if (self, field) in path or len(path) > limits.FIELD_REFERENCE_DEPTH:
            return Expanded("null", {}, f"the fields that {field} refers to never end")
        if (field, alias) not in self._expanded:
            self._expanded[field, alias] = self._expand(
                self.templates[field].sql, alias, (*path, (self, field))
            )
        return self._expanded[field, alias]

    @property
    def has_rows(self) -> bool:
        """A view that is joined with empty SQL only holds formulas over other views."""
        return self.is_derived or "sql_table_name" in self.block.texts or self._raw_join[2] != ""

    def _expand(self, template: str, alias: str, path: tuple[tuple["View", str], ...]) -> Expanded:
        if self._element and template.isidentifier() and template != self._element:
            template = f"${{TABLE}}.{template}"  # as Looker generates a nested array
        forms, problem = liquid_forms(template, self._neighbour)
        problems, read = [problem], {alias: self}

        def substitute(found: re.Match[str]) -> str:
            other, _, field = found[1].rpartition(".")
            if found[1] == "TABLE":
                return self.row(alias)
            view = self._neighbour(other)
            if view is None:
                problems.append(f"it refers to {found[1]}, and no view or join is named {other}")
                return "null"
            if field == "SQL_TABLE_NAME":
                return view.relation(found)
            inner = view.expand(field, alias if other in ("", self.name) else other, path)
            read.update(inner.views)
            problems.append(inner.problem)
            is_plain = re.fullmatch(r"""[\w."`]+|\w+\([^()]*\)""", inner.sql)
            return inner.sql if is_plain else f"({closed(inner.sql)})"

        forms = [REFERENCE.sub(substitute, form) or "null" for form in forms]
        sql = forms[0] if len(forms) == 1 else call("branches", *forms)
        if len(sql) > limits.FIELD_SQL_CHARACTERS or _TOO_LONG in problems:
            return Expanded("null", {}, _TOO_LONG)
        return Expanded(sql, read, next(filter(None, problems), None))

    def _neighbour(self, alias: str) -> "View | None":
        """The view that `alias` means, going by the explores that include this view."""
        if alias in ("", self.name):
            return self
        joined = [explore.views[alias] for explore, _ in self.uses if alias in explore.views]
        named = self.views.get(alias)
        return named if named in joined or not joined else joined[0]

    def row(self, alias: str) -> str:
        """`${TABLE}`. An unnested array's element is one column."""
        return f"{alias_sql(alias)}.{self._element}" if self._element else alias_sql(alias)

    @cached_property
    def _element(self) -> str | None:
        _, alias, sql = self._raw_join
        return alias if sql and "unnest" in sql.lower() and "sql_table_name" not in self.block.texts else None

    @cached_property
    def is_derived(self) -> bool:
        for layer in reversed(self.definition.layers):
            if layer.one("derived_table") or "sql_table_name" in layer.texts:
                return layer.one("derived_table") is not None
        return False

    @property
    def _derived_id(self) -> str:
        return consumer_id("lookml", f"derived_table.{self.key}")

    @cached_property
    def _raw_join(self) -> tuple["Explore[View] | None", str, str | None]:
        """The explore, alias and SQL of a join that is written out, as one that unnests an array is."""
        for explore, alias in self.uses:
            join = explore.joins.get(alias)
            if join and "sql" in join.texts and not self.is_derived:
                return explore, alias, without_comments(join.get("sql"))
        return None, "", None

    @cached_property
    def _table(self) -> tuple[Input, list[Unresolved]]:
        self.__dict__["_table"] = Input(""), []  # for a table that is defined by way of itself
        explore, alias, join = self._raw_join
        if explore and join and "sql_table_name" not in self.block.texts:
            return self._joined_table(explore, alias)
        text = self.block.texts.get("sql_table_name") or Text(self.name, self.block.place)
        forms, unresolved = self.queries(text)
        names = [without_comments(form).rstrip("; ") for form in forms]
        if len(names) > 1:
            reason = f"Liquid chooses its table, and {names[0]} is traced but not {', '.join(names[1:])}"
            unresolved.append(Unresolved(reason, text.place))
        if re.search(r"[(\u27e6]", names[0]):
            alias = "" if not names[0].endswith(")") else " subquery"
            return Input("", sql=f"select * from {names[0]}{alias}", place=text.place), unresolved
        return Input("", table=names[0] or None, place=text.place), unresolved

    def _joined_table(self, explore: "Explore[View]", alias: str) -> tuple[Input, list[Unresolved]]:
        clauses, problems = [], []

        def substitute(found: re.Match[str]) -> str:
            other, _, field = found[1].rpartition(".")
            view = explore.views.get(other or explore.base)
            inner = (
                view.expand(field, other or explore.base)
                if view
                else Expanded("null", {}, f"it has no {other}")
            )
            problems.append(inner.problem)
            # Here an element is still the join's own alias.
            return re.sub(r"\b(\w+)\.\1\b(?=\.)", r"\1", inner.sql)

        def add(name: str, depth: int) -> None:
            join = explore.joins.get(name)
            if join and "sql" in join.texts and depth < len(explore.joins):
                add(next(iter(view_aliases(join.get("sql"))), explore.base), depth + 1)
                clauses.append(
                    REFERENCE.sub(substitute, liquid_forms(join.get("sql"), self._neighbour)[0][0])
                )
            elif name in explore.views:
                source = explore.views[name].source("")
                rows = source.table or (relation(source.consumer) if source.consumer else f"({source.sql}\n)")
                clauses.append(f"{rows} {alias_sql(name)}")

        add(alias, 0)
        place = explore.joins[alias].place
        columns = alias if "unnest" in clauses[-1].lower() else f"{alias}.*"
        sql = f"select {columns} from " + "\n".join(clauses)
        return Input("", sql=sql, place=place), [
            Unresolved(problem, place) for problem in problems if problem
        ]

    def queries(self, text: Text) -> tuple[list[str], list[Unresolved]]:
        forms, problem = liquid_forms(text.value, self._neighbour)
        problems = [problem] if problem else []

        def substitute(found: re.Match[str]) -> str:
            name, _, part = found[1].rpartition(".")
            if part == "SQL_TABLE_NAME" and name in self.views:
                return self.views[name].relation(found)
            if without_comments(found.string[: found.start()] + "\0").endswith("\0"):
                problems.append(f"{found[0]} wasn't found")
            return alias_sql(found[1])

        forms = [REFERENCE.sub(substitute, form) for form in forms]
        return forms, [Unresolved(problem, text.place) for problem in dict.fromkeys(problems)]
