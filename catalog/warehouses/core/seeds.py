"""A seed's contents, typed but still as text, so that no value changes on its way to the warehouse."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from typing import Any, Literal

from catalog.warehouses.core.results import Result

SeedType = Literal["text", "integer", "bigint", "float", "decimal", "boolean", "date", "timestamp"]

_PARSERS: dict[SeedType, Any] = {
    "text": str,
    "integer": int,
    "bigint": int,
    "float": Decimal,
    "decimal": Decimal,
    "boolean": "true".__eq__,
    "date": date.fromisoformat,
    "timestamp": datetime.fromisoformat,
}


@dataclass
class SeedColumn:
    name: str
    type: SeedType
    values: Collection[str | None]  # in the plain spelling of the type
    scale: int = 0  # of a decimal

    @property
    def width(self) -> int:
        """The longest value's, in bytes."""
        return max((len(value.encode()) for value in self.values if value), default=64)


@dataclass
class Seed:
    columns: list[SeedColumn]
    lines: Sequence[int] = field(default=(), compare=False)  # of each row, if they are from a file

    def __len__(self) -> int:
        return len(self.columns[0].values)

    def line_of(self, row: int) -> int | None:
        """Rows count from 1, as in a warehouse's errors."""
        return self.lines[row - 1] if 0 < row <= len(self.lines) else None

    def literals(self, text: Callable[[str], str], most_bytes: int) -> Iterator[str]:
        """Its rows as they follow VALUES, in as few pieces as the size allows."""
        piece: list[str] = []
        size = 0
        for values in zip(*(column.values for column in self.columns), strict=True):
            row = f"({','.join('null' if value is None else text(value) for value in values)})"
            length = len(row.encode()) + 1
            if piece and size + length > most_bytes:
                yield ",".join(piece)
                piece, size = [], 0
            piece.append(row)
            size += length
        if piece:
            yield ",".join(piece)

    def typed(self) -> Result:
        columns = [[v if v is None else _PARSERS[c.type](v) for v in c.values] for c in self.columns]
        return Result(columns=[column.name for column in self.columns], rows=list(zip(*columns, strict=True)))
