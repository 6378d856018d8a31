"""What a statement gives back."""

from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import cached_property
from typing import Any

import msgspec


@dataclass
class Response:
    message: str = "OK"
    code: str | None = None
    rows_affected: int | None = None
    details: dict[str, Any] = field(default_factory=dict)  # such as a query's id and what it cost

    def __str__(self) -> str:
        return self.message

    def to_dict(self) -> dict[str, Any]:
        fields = {"_message": self.message, "code": self.code, "rows_affected": self.rows_affected}
        return {name: value for name, value in (fields | self.details).items() if value is not None}


@dataclass
class Result:
    response: Response = field(default_factory=Response)
    columns: list[str] = field(default_factory=list)
    rows: list[tuple[Any, ...]] = field(default_factory=list)
    types: list[Any] = field(default_factory=list)  # of the columns, as the driver describes them

    @cached_property
    def data(self) -> list[tuple[Any, ...]]:
        """The rows with the kinds of value that macros expect."""
        columns = (_column_for_macros(values) for values in zip(*self.rows, strict=True))
        return list(zip(*columns, strict=True)) or self.rows  # a row may have no columns

    @cached_property
    def table(self) -> Any:
        """The rows as the agate table that macros expect. agate is slow to import, so only they pay."""
        import agate

        class Verbatim(agate.DataType):  # type: ignore[misc]
            """Mixed into agate's types: the values are typed already, and "null" is just text."""

            def cast(self, value: Any) -> Any:
                return value

        class Integer(agate.DataType):  # type: ignore[misc]
            """agate's own Number holds only decimals."""

            def jsonify(self, value: Any) -> Any:
                return value

        kinds = {
            bool: agate.Boolean,
            int: Integer,
            Decimal: agate.Number,
            datetime: agate.DateTime,
            date: agate.Date,
            timedelta: agate.TimeDelta,
        }
        rows, types = self.data, []
        for index in range(len(self.columns)):
            sample = next((row[index] for row in rows if row[index] is not None), 0)
            kind = kinds.get(type(sample), agate.Text)
            types.append(type(kind.__name__, (Verbatim, kind), {})())
        return agate.Table(rows, agate.utils.deduplicate(self.columns, column_names=False), types)


def _column_for_macros(values: tuple[Any, ...]) -> list[Any]:
    column = list(map(_for_macros, values))
    if any(isinstance(value, Decimal) for value in column):  # some drivers give whole ones as int
        return [Decimal(value) if type(value) is int else value for value in column]
    return column


def _for_macros(value: Any) -> Any:
    if value is None or isinstance(value, str | int | Decimal | date | timedelta):
        return value
    if isinstance(value, float):
        return Decimal(repr(value))
    if isinstance(value, dict | list | tuple):
        return msgspec.json.format(msgspec.json.encode(value, enc_hook=str), indent=0).decode()
    return value.hex() if isinstance(value, bytes) else str(value)
