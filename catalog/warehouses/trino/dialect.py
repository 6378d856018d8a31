"""Where Trino's queries and types differ from the standard ones. Athena's engine shares all of this."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from catalog.warehouses.core.column import Column
from catalog.warehouses.core.expressions import Expressions, series_from_digits
from catalog.warehouses.core.relation import Relation
from catalog.warehouses.core.seeds import SeedType
from catalog.warehouses.core.statements import Config, Statements, clauses
from catalog.warehouses.core.traits import Traits

SEED_TYPES: dict[SeedType, str] = Traits.seed_types | {"text": "varchar", "float": "double"}


@dataclass
class TrinoColumn(Column):
    STRING_TYPE = "varchar({size})"
    TYPE_LABELS = {"STRING": "VARCHAR", "TEXT": "VARCHAR", "FLOAT": "DOUBLE"}
    INTEGERS = Column.INTEGERS | {"tinyint"}

    def string_size(self) -> int:
        return self.char_size or 2**31 - 2  # the most that a varchar can declare


class TrinoExpressions(Expressions):
    def type_numeric(self) -> str:
        return "decimal(28,6)"

    def safe_cast(self, field: str, type: str) -> str:
        return f"try_cast({field} as {type})"

    def hash(self, field: str) -> str:
        return f"lower({self._md5(self.cast(field, 'varchar'))})"

    def right(self, string_text: str, length_expression: str) -> str:
        return f"substr({string_text}, greatest(length({string_text}) - ({length_expression}), 0) + 1)"

    def split_part(self, string_text: str, delimiter_text: str, part_number: str | int) -> str:
        # element_at counts from either end.
        return f"element_at(split({string_text}, {delimiter_text}), {part_number})"

    def dateadd(self, datepart: str, interval: str | int, from_date_or_timestamp: str) -> str:
        return f"date_add('{datepart}', {interval}, {from_date_or_timestamp})"

    def datediff(self, first_date: str, second_date: str, datepart: str) -> str:
        # Trino's date_diff counts whole periods, and dbt's counts the boundaries crossed.
        dates = (first_date, second_date)
        moments = (self.date_trunc(datepart, self.cast(at, "timestamp(6)")) for at in dates)
        return f"date_diff('{datepart}', {', '.join(moments)})"

    def current_timestamp_in_utc_backcompat(self) -> str:
        return self.cast("current_timestamp at time zone 'UTC'", self.type_timestamp())

    def any_value(self, expression: str) -> str:
        return f"arbitrary({expression})"

    def _listagg(self, measure: str, delimiter: str, order_by: str | None, limit: int | None) -> str:
        values = f"array_agg({measure}{clauses(order_by)})"
        return f"array_join({f'slice({values}, 1, {limit})' if limit else values}, {delimiter})"

    def array_construct(self, inputs: Sequence[object] = (), data_type: str = "integer") -> str:
        return super().array_construct(inputs) if inputs else self.cast("array[]", f"array({data_type})")

    def array_append(self, array: str, new_element: str) -> str:
        return self.array_concat(array, self.array_construct([new_element]))

    def array_concat(self, array_1: str, array_2: str) -> str:
        return f"concat({array_1}, {array_2})"

    def snapshot_hash_arguments(self, args: Sequence[str]) -> str:
        return f"lower({self._md5_of_all(args)})"

    def generate_series(self, upper_bound: int) -> str:
        return series_from_digits(upper_bound)  # `sequence` stops at 10,000

    def _md5_of_all(self, args: Sequence[str]) -> str:
        return self._md5(" || '|' || ".join(f"coalesce({self.cast(arg, 'varchar')}, '')" for arg in args))

    def _md5(self, text: str) -> str:
        """The digest in upper-case hex."""
        return f"to_hex(md5(to_utf8({text})))"


class EngineStatements(Statements):
    # No `null_safe_equals`: on Iceberg tables in Trino 434, a join on IS NOT DISTINCT FROM lost rows with a null key.

    def differs(self, left: str, right: str) -> str:
        return f"({left} is distinct from {right})"

    def moment(self, utc: datetime) -> str:
        return f"timestamp '{utc}'"

    def text_as_time(self, text: str) -> str:
        spaced = f"regexp_replace({text}, '(?<=[0-9])T', ' ')"  # a cast refuses the T
        return self.expressions.cast(spaced, "timestamp(6) with time zone")

    def create_view_as(self, relation: Relation, sql: str, config: Config) -> str:
        return f"create or replace view {relation}{self.view_options(config)} as\n{sql}\n"

    def view_options(self, config: Config) -> str:
        return ""
