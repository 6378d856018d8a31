"""Resolving a column's name, from the innermost query outwards."""

from collections.abc import Sequence

from sqlglot import exp

from catalog.artifacts.lineage import ProblemCode
from catalog.lineage.dialects.rules import Aliases
from catalog.lineage.resolve.nested import alternatives, lacks_field, part
from catalog.lineage.resolve.scope import Definition, FromItem, Scope
from catalog.lineage.resolve.values import Field, Gap, Rowset, Strength, Use, Value, side_by_side
from catalog.spelling import nearest

Path = Sequence[exp.Expr]
Found = tuple[Field, Path]  # a column, and the rest of the path, which leads into it
_SEQUENCE_VALUES = ("nextval", "currval")


def path_of(column: exp.Expr) -> list[exp.Expr]:
    args = column.args
    if args.get("table") is None:
        return [args["this"]]
    if args.get("db") is None:
        return [args["table"], args["this"]]
    return [name for name in map(args.get, ("catalog", "db", "table", "this")) if name is not None]


def resolve(path: Path, scope: Scope) -> Value:
    field, rest = lookup(path, scope)
    return descend(field.value, rest, scope)


def descend(value: Value, rest: Path, scope: Scope) -> Value:
    for name in rest:
        position = int(name.name) - 1 if name.is_int else None  # `pair.1`
        if position is None:
            _check_field(value, name, scope)
        value = part(value, name.name, scope.context.dialect, position)
        scope.context.require_field(value)
    return value


def _check_field(struct: Value, name: exp.Expr, scope: Scope) -> None:
    context = scope.context
    known = lacks_field(struct, name.name, context.dialect)
    if known and all(
        context.parents.is_type_certain(each.origin) for each in alternatives(struct) if each.origin
    ):
        reason = f"`{name.name}` is no field of this struct, which has {', '.join(known)}"
        context.mistake("no_such_field", reason, name)


def lookup(path: Path, scope: Scope) -> Found:
    """The column that `path` means. If that can't be decided, reports a problem and returns an unknown value."""
    context = scope.context
    if context.parents.parameters and len(path) == 1 and path[0].name.lower() in context.parents.parameters:
        return context.field(path[0], Value()), ()  # it hides a column of its name
    found, gaps = search(path, scope)
    if found is None and not gaps and (pseudo := _pseudo_column(path, scope)):
        return pseudo, ()
    if found is None and len(gaps) == 1:
        found = learn(gaps[0], path[0], scope), path[1:]
    elif found is None or gaps:
        name = ".".join(name.name for name in path)
        if gaps:
            places = " or ".join(dict.fromkeys(gap.what for gap in gaps))
            reason = f"`{name}` may be a column of {places}, whose columns are not all known"
            return context.field(path[-1], context.problem("columns_unknown", reason, path[0])), ()
        return context.field(path[-1], context.no_column(name, path[0], _visible(path, scope))), ()
    context.require(found[0].value)
    return found


def _visible(path: Path, scope: Scope) -> list[str]:
    """The names that could stand in the place of `path`, qualified if it is."""
    levels = list(scope.chain())
    if len(path) == 1:
        return [field.name for level in levels for field in level.table.fields]
    sources = {name: items[0].table for level in reversed(levels) for name, items in level.sources.items()}
    own = sources.get(scope.context.key(path[-2]))
    if own and nearest(path[-1].name, (field.name for field in own.fields)):
        sources = {path[-2].name: own}
    return [f"{name}.{field.name}" for name, table in sources.items() for field in table.fields]


def search(path: Path, scope: Scope) -> tuple[Found | None, list[Gap]]:
    """The innermost known column that `path` could mean, and the gaps that could hide a nearer one."""
    dialect = scope.context.dialect
    key = scope.context.key(path[0])
    is_bare = len(path) == 1
    if len(path) == 2 and len(sources := scope.sources.get(key, [])) == 1:  # a fast path for `t.column`
        table = sources[0].table
        if table.element is None and len(fields := table.find(scope.context.key(path[-1]))) == 1:
            return (fields[0], ()), []
    gaps: list[Gap] = []
    if dialect.reserved and is_bare and key.lower() in dialect.reserved and not path[0].args.get("quoted"):
        return None, gaps
    for level in scope.chain():
        if not is_bare and (found := _qualified(path, level)):
            return found, []  # a table's name is not taken for an unlisted struct column of an inner query
        if not is_bare and not dialect.dotted_fields:
            continue
        if is_bare and dialect.whole_rows == "first" and key in level.sources:
            return (_alias(key, level, scope, ()) or _whole_row(path[0], level), ()), gaps
        columns = level.table.find(key)
        alias = _alias(key, level, scope, columns)
        if level.definitions and not alias:
            alias = _defined(path[0], level, columns)
        if (
            dialect.dotted_names
            and not columns
            and not alias
            and (nested := _nested(path, level.table, level))
        ):
            return nested, gaps
        if gaps and not alias and len({id(field.value) for field in columns}) > 1:
            return None, gaps  # it would be ambiguous here, so it is the inner query's
        if columns and not alias:
            return (_only_input(columns, path[0], scope), path[1:]), gaps
        if level.table.gaps and not (alias and _alias_comes_first(level)):
            gaps += level.table.gaps_for(key)
        if alias:
            return (alias, path[1:]), gaps
        if is_bare and dialect.whole_rows == "after columns" and key in level.sources:
            return (_whole_row(path[0], level), ()), _besides(gaps, level.sources[key])
    if key == "alias" and not is_bare and (alias := scope.aliases.get(scope.context.key(path[1]))):
        return (_used(alias, scope), path[2:]), []  # DuckDB's `alias.x` skips a column called `x`
    if is_bare and dialect.whole_rows == "last":
        for level in scope.chain():
            if key in level.sources:
                return (_whole_row(path[0], level), ()), _besides(gaps, level.sources[key])
    if gaps and not _may_be_column(path[0]) and _pseudo_column(path, scope):
        return None, []
    return None, gaps


def find_source(path: Path, level: Scope) -> FromItem | None:
    """The FROM item that `path` names, in this scope only."""
    sources = level.sources.get(level.context.key(path[-1]))
    if sources and len(path) > 1:
        given = [name.name.lower() for name in path[:-1]]
        sources = [source for source in sources if all(name in source.qualifiers for name in given)]
    if sources and len(sources) > 1:
        return FromItem(side_by_side([source.table for source in sources]))
    return sources[0] if sources else None


def column_of(table: Rowset, name: exp.Expr, scope: Scope) -> Field | None:
    """For a name that can only mean a column of this table."""
    key = scope.context.key(name)
    if fields := table.find(key):
        return only(fields, name, scope)
    fields = [learn(gap, name, scope) for gap in table.gaps_for(key)]
    return only(fields, name, scope, "columns_unknown") if fields else None


def required_column(table: Rowset, name: exp.Expr, scope: Scope) -> Field:
    context = scope.context
    field = column_of(table, name, scope)
    if field is None:
        return context.field(name, context.no_column(name.name, name, (f.name for f in table.fields)))
    context.require(field.value)
    return field


def only(
    fields: Sequence[Field], name: exp.Expr, scope: Scope, code: ProblemCode = "ambiguous_column"
) -> Field:
    if len(fields) == 1 or all(field.value is fields[0].value for field in fields):
        return fields[0]
    return scope.context.field(name, scope.context.problem(code, f"`{name.name}` is ambiguous", name))


def _only_input(fields: Sequence[Field], name: exp.Expr, scope: Scope) -> Field:
    """A name that matches equal columns, as in a self-join, can be traced, but a strict warehouse rejects it."""
    field = only(fields, name, scope)
    if len(fields) > 1 and field is fields[0] and scope.context.dialect.strict_names:
        scope.context.mistake("ambiguous_column", f"`{name.name}` is ambiguous", name)
    return field


def learn(gap: Gap, name: exp.Expr, scope: Scope) -> Field:
    field = scope.context.field(name, gap.column(scope.context.spelling(name)))
    return gap.learnt.setdefault(field.key, field)


def by_position(table: Rowset, number: int, node: exp.Expr, scope: Scope) -> Field:
    scope.context.need_all_columns(table, "a reference by position")
    if not table.gaps and 0 < number <= len(table.fields):
        if number == len(table.fields):  # dropping any column would put this position out of range
            for field in table.fields:
                scope.context.require(field.value)
        return table.fields[number - 1]
    code: ProblemCode = "columns_unknown" if table.gaps else "no_such_name"
    value = scope.context.problem(code, f"there is no column {number}", node)
    return scope.context.field(f"${number}", value)


def row_of(table: Rowset, scope: Scope) -> Value:
    """A whole row as one value."""
    if table.element is not None:
        return table.element
    wholes = [gap.whole for gap in table.gaps if gap.whole]
    if len(wholes) < len(table.gaps):
        scope.context.need_all_columns(table, "a reference to the whole row")
        wholes.append(Value(strength=Strength.UNKNOWN))
    if wholes:
        return Value([field.value for field in table.fields] + wholes, strength=Strength.EXPRESSION)
    return Value(parts=table.fields, strength=Strength.EXPRESSION)


def _qualified(path: Path, level: Scope) -> Found | None:
    for length in range(min(len(path) - 1, 3), 0, -1):
        if source := find_source(path[:length], level):
            if source.table.element is not None:
                return level.context.field(path[length - 1], source.table.element), path[length:]
            name, rest = path[length], path[length + 1 :]
            if fields := source.table.find(level.context.key(name)):
                return _only_input(fields, name, level), rest
            if level.context.dialect.dotted_names and (nested := _nested(path[length:], source.table, level)):
                return nested
            pseudo = None if _may_be_column(name) else _pseudo_column([name], level)
            if field := pseudo or column_of(source.table, name, level):
                return field, rest
    return None


def _alias_comes_first(level: Scope) -> bool:
    is_outside = level.precedence is Aliases.FIRST_OUTSIDE_AGGREGATES and not level.in_aggregate
    return is_outside or level.precedence is Aliases.FIRST


def _alias(key: str, level: Scope, asker: Scope, columns: Sequence[Field]) -> Field | None:
    """The alias called `key`, if the clause can see it and prefers it to these columns."""
    if key not in level.aliases and key not in level.later_aliases:
        return None
    context = level.context
    if level.precedence is Aliases.HIDDEN and (level is asker or not context.dialect.aliases_in_subqueries):
        return None
    if len(columns) == 1 and not _alias_comes_first(level):
        by_grouping = level.precedence is Aliases.AFTER_GROUPED_COLUMNS and not level.in_aggregate
        if not by_grouping or columns[0].value in level.grouped:
            return None
    if key not in level.aliases:
        item = level.later_aliases.pop(key)  # so that it can't mean itself
        value = level.stepped(context.evaluate(item.this, level), item)
        level.later_aliases[key] = item
        return context.field(item.args["alias"], value)
    return _used(level.aliases[key], level)


def _defined(name: exp.Expr, level: Scope, columns: Sequence[Field]) -> Field | None:
    """A named expression hides a column only in the query that defines it."""
    definition = (level.definitions or {}).get(level.context.key(name))
    is_query = level.precedence is not Aliases.HIDDEN  # not a lambda, or the scope of a WITH
    if definition is None or definition.is_being_expanded or not is_query:
        return None
    select: exp.Expr | None = name.parent_select
    while (
        select is not None and select is not definition.owner and isinstance(select.parent, exp.SetOperation)
    ):
        select = select.parent
    if columns and select is not definition.owner:
        return None
    before = level.aggregates
    field = level.context.field(name, expand(definition, level))
    level.aliases[field.key] = field  # so that a chain of definitions is expanded only once
    if level.aggregates > before:
        level.aggregated.add(field.value)
    return field


def expand(definition: Definition, scope: Scope) -> Value:
    """Evaluate a named expression. Inside it, its own name means the column, as in `with a + 1 as a`."""
    if definition.is_being_expanded:
        return scope.context.unsupported("a function that calls itself", definition.body)
    definition.is_being_expanded = True
    value = scope.context.evaluate(definition.body, scope)
    definition.is_being_expanded = False
    return value if type(definition.body) is exp.Column else scope.stepped(value, definition.body)


def _nested(path: Path, table: Rowset, level: Scope) -> Found | None:
    """ClickHouse stores a Nested column `items` as the columns `items.sku`, `items.qty` and so on."""
    if len(path) > 1 and (fields := table.find(f"{path[0].name}.{path[1].name}")):
        return fields[0], path[2:]
    prefix = f"{path[0].name}."
    inner = [
        Field(f.name.removeprefix(prefix), "", f.value) for f in table.fields if f.key.startswith(prefix)
    ]
    return (level.context.field(path[0], Value(parts=inner)), path[1:]) if inner else None


def _used(alias: Field, scope: Scope) -> Field:
    """An expression that names the alias of an aggregate contains that aggregate too."""
    if alias.value in scope.aggregated:
        scope.aggregates += 1
    return alias


def _whole_row(name: exp.Expr, level: Scope) -> Field:
    item = level.sources[level.context.key(name)][0]
    return level.context.field(
        name, item.table.fields[0].value if item.is_scalar else row_of(item.table, level)
    )


def _besides(gaps: list[Gap], sources: list[FromItem]) -> list[Gap]:
    """Leave out a table function's own gap: its whole row and any column of it have the same sources."""
    return [o for o in gaps if o.whole is None or o not in sources[0].table.gaps]


def _may_be_column(name: exp.Expr) -> bool:
    """`level` and `user` are pseudo-columns, but also common names for real ones."""
    if name.name.lower() == "level":
        return not (name.parent_select and name.parent_select.args.get("connect"))
    return name.name.lower() == "user"


def _pseudo_column(path: Path, scope: Scope) -> Field | None:
    first, last = path[0].name.lower(), path[-1].name.lower()
    is_unquoted = not path[0].args.get("quoted") or first.startswith(("$", "_"))
    is_pseudo = is_unquoted and first in scope.context.dialect.pseudo_columns
    if is_pseudo or (len(path) > 1 and last in _SEQUENCE_VALUES):
        order = [use.value for use in scope.table.ordering] if first == "rownum" else []
        scope.rows.uses += [Use("rows", value) for value in order]
        return scope.context.field(path[-1], Value(ranked_by=order))
    return None
