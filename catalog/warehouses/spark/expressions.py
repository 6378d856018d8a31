"""Spark's types and cross-database macros."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from catalog.warehouses.core.column import Column
from catalog.warehouses.core.expressions import Expressions
from catalog.warehouses.core.sql_text import BACKSLASH_STRING, BACKTICKED_NAME, Lexer

LEXER = Lexer(
    r"""\b[rR](?:'[^']*'|"[^"]*")""",
    BACKSLASH_STRING,
    BACKSLASH_STRING.replace("'", '"'),
    BACKTICKED_NAME,
    block=r"begin\b",
)
_SORT_KEY = re.compile(r"(.*?)(?:\s+(asc|desc))?(?:\s+nulls\s+(first|last))?", re.IGNORECASE | re.DOTALL)


@dataclass
class SparkColumn(Column):
    quote_character = "`"
    STRING_TYPE = "varchar({size})"
    TYPE_LABELS = {"STRING": "string", "TEXT": "string"}
    STRINGS = {"string", "varchar", "char"}
    INTEGERS = Column.INTEGERS | {"tinyint", "long"}
    ZONED = ("timestamp",)

    @classmethod
    def numeric_type(cls, dtype: str, precision: int | None, scale: int | None) -> str:
        return super().numeric_type("decimal", precision, scale)

    def has_time_zone(self) -> bool:
        return self.dtype.lower() == "timestamp"

    def is_comparable(self) -> bool:
        return not re.search(r"\b(map<|variant\b)", self.dtype)


class SparkExpressions(Expressions):
    def safe_cast(self, field: str, type: str) -> str:
        return f"try_cast({field} as {type})"

    def concat(self, fields: Sequence[str]) -> str:
        return f"concat({', '.join(map(str, fields))})"

    def escape_single_quotes(self, expression: str) -> str:
        return str(expression).replace("'", r"\'")

    def dateadd(self, datepart: str, interval: str | int, from_date_or_timestamp: str) -> str:
        return f"timestampadd({datepart}, {interval}, {from_date_or_timestamp})"

    def datediff(self, first_date: str, second_date: str, datepart: str) -> str:
        moments = [first_date, second_date]
        if datepart.lower() == "week":  # dbt counts the Sundays passed
            moments = [self.dateadd("day", 1, moment) for moment in moments]
        return f"timestampdiff({datepart}, {', '.join(self.date_trunc(datepart, m) for m in moments)})"

    def current_timestamp(self) -> str:
        return "current_timestamp()"

    def current_timestamp_in_utc_backcompat(self) -> str:
        return "to_utc_timestamp(current_timestamp(), current_timezone())"

    def _listagg(self, measure: str, delimiter: str, order_by: str | None, limit: int | None) -> str:
        values = _in_order(measure, order_by) if order_by else f"collect_list({measure})"
        return f"array_join({f'slice({values}, 1, {limit})' if limit else values}, {delimiter})"

    def array_construct(self, inputs: Sequence[object] = (), data_type: str = "integer") -> str:
        return f"array({', '.join(map(str, inputs))})" if inputs else f"cast(array() as array<{data_type}>)"

    def array_concat(self, array_1: str, array_2: str) -> str:
        return f"concat({array_1}, {array_2})"

    def snapshot_get_time(self) -> str:
        return self.current_timestamp()  # a timestamp is an instant here

    def snapshot_hash_arguments(self, args: Sequence[str]) -> str:
        return "md5({})".format(" || '|' || ".join(f"coalesce(cast({arg} as string), '')" for arg in args))

    def generate_series(self, upper_bound: int) -> str:
        return f"select cast(id as int) as generated_number from range(1, {int(upper_bound) + 1})"


def _in_order(measure: str, order_by_clause: str) -> str:
    """Spark 3 has no ordered aggregate, so each value is collected with its keys and sorted afterwards."""
    keys: list[tuple[str, int]] = []
    for item in LEXER.items(re.sub(r"(?i)^\s*order\s+by\b", "", order_by_clause)):
        parts = _SORT_KEY.fullmatch(item)
        assert parts
        key, direction, nulls = parts[1], (parts[2] or "").lower(), (parts[3] or "").lower()
        if nulls:
            keys.append((f"({key}) is null", 1 if nulls == "last" else -1))
        keys.append((key, -1 if direction == "desc" else 1))
    value = re.sub(r"(?i)^\s*distinct\b", "", measure)
    # Each key is wrapped in an array, where null can be compared.
    fields = "".join(f", 'k{n}', array({key})" for n, (key, _) in enumerate(keys))
    order = " ".join(
        f"when a.k{n} < b.k{n} then {-sign} when a.k{n} > b.k{n} then {sign}"
        for n, (_, sign) in enumerate(keys)
    )
    rows = f"collect_list(if({value} is null, null, named_struct('v', {value}{fields})))"
    values = f"array_sort({rows}, (a, b) -> case {order} else 0 end).v"
    return values if value == measure else f"array_distinct({values})"
