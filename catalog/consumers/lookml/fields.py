"""A view's fields, each as SQL that still holds LookML's `${...}` and Liquid.

Looker writes a timeframe or a filter differently for each warehouse. Here each is a call such as `looker_month(x)`,
which reads the same columns.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from catalog.consumers.lookml.syntax import Block

# What a group has when it lists none.
_TIMEFRAMES = (
    "raw yesno time time_of_day hour hour_of_day minute second millisecond microsecond date week day_of_week "
    "day_of_week_index month month_num fiscal_month_num month_name day_of_month quarter fiscal_quarter "
    "quarter_of_year fiscal_quarter_of_year year fiscal_year day_of_year week_of_year"
)
_INTERVALS = "second minute hour day week month quarter year"
_AGGREGATES = {
    "average": "avg({})",
    "average_distinct": "avg({})",
    "count_distinct": "count(distinct {})",
    "list": "looker_list(array_agg({}))",
    "max": "max({})",
    "median": "median({})",
    "median_distinct": "median({})",
    "min": "min({})",
    "percentile": "looker_percentile(array_agg({}))",
    "percentile_distinct": "looker_percentile(array_agg({}))",
    "sum": "sum({})",
    "sum_distinct": "sum({})",
}
_AS_WRITTEN = ("string", "number", "int", "yesno", "zipcode", "date_raw", "unquoted")


class Template(NamedTuple):
    sql: str
    block: Block


def templates(view: Block) -> dict[str, Template]:
    """By the names that queries use. A parameter, or a filter with no SQL, reads nothing and has none."""
    found: dict[str, Template] = {}
    for block in view.all("dimension_group", "dimension", "measure", "filter"):
        if block.kind == "dimension_group":
            for name, sql in _group(block):
                found.setdefault(name, Template(sql, block))
        elif block.kind == "measure":
            found[block.name] = Template(_measure(block), block)
        elif block.kind == "dimension":
            found[block.name] = Template(_dimension(block), block)
        elif block.get("sql"):
            found[block.name] = Template(block.get("sql"), block)
    return found


def call(name: str, *arguments: str) -> str:
    return f"looker_{name}({', '.join(map(closed, arguments))})"


def closed(sql: str) -> str:
    """Ends a possible line comment with a line break, so that more SQL can follow."""
    return f"{sql}\n" if "--" in sql or "//" in sql or "#" in sql else sql


def filtered(field: str, expression: str) -> str:
    return call("filter", f"${{{field}}}", _text(expression))


def _text(value: str) -> str:
    """A string literal for display only, without the characters that dialects escape differently."""
    return "'" + re.sub(r"['\\{}]", "", value) + "'"


def _sql(field: Block) -> str:
    return field.get("sql") or f"${{TABLE}}.{field.name}"


def _group(group: Block) -> Iterator[tuple[str, str]]:
    if group.get("type") == "duration":
        for interval in group.names("intervals") or _INTERVALS.split():
            yield (
                f"{interval}s_{group.name}",
                call(f"{interval}s", group.get("sql_start"), group.get("sql_end")),
            )
        return
    listed = group.names("timeframes") or group.names("custom_timeframes")
    for timeframe in listed or _TIMEFRAMES.split():
        name = group.name if timeframe == "yesno" else f"{group.name}_{timeframe}"
        yield name, _sql(group) if timeframe == "raw" else call(timeframe, _sql(group))


def _dimension(field: Block) -> str:
    type_ = field.get("type", "string")
    if case := field.one("case"):
        whens = (
            f"when {closed(when.get('sql'))} then {_text(when.get('label'))}" for when in case.all("when")
        )
        otherwise = f" else {_text(case.get('else'))}" if case.get("else") else ""
        return f"case {' '.join(whens)}{otherwise} end"
    if type_ == "location":
        return call(type_, field.get("sql_latitude"), field.get("sql_longitude"))
    if type_ == "distance":
        return call(type_, *(f"${{{field.get(f'{end}_location_field')}}}" for end in ("start", "end")))
    if type_.startswith("duration"):
        return call(type_, field.get("sql_start"), field.get("sql_end"))
    return _sql(field) if type_ in _AS_WRITTEN else call(type_, _sql(field))


def _measure(field: Block) -> str:
    type_ = field.get("type", "string")
    if type_ == "period_over_period":
        return call(type_, f"${{{field.get('based_on')}}}", f"${{{field.get('based_on_time')}}}")
    if type_ != "count" and type_ not in _AGGREGATES:
        return _dimension(field)
    value = "1" if type_ == "count" else closed(_sql(field))
    conditions = [filtered(name, expression) for name, expression in field.filters()]
    if key := field.get("sql_distinct_key"):
        conditions.append(call("once_for_each", key))
    if conditions:
        value = f"case when {' and '.join(conditions)} then {value} end"
    if type_ == "count":
        return f"count({value if conditions else '*'})"
    return _AGGREGATES[type_].format(value)
