"""What a column's type can hold, read from its name."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

Family = Literal["number", "moment", "text", "document", "nested", "other"]

_INTEGER_BITS = {
    "tinyint": 8, "smallint": 16, "int2": 16, "mediumint": 24, "int": 32, "integer": 32, "int4": 32,
    "bigint": 64, "int8": 64, "int64": 64, "long": 64, "hugeint": 128,
}  # fmt: skip
_INTEGER = re.compile(rf"(u?)({'|'.join(_INTEGER_BITS)})( unsigned)?")
_DECIMAL = re.compile(r"(?:decimal|numeric|number)(?:\((\d+)(?:, ?(-?\d+))?\))?(?: unsigned)?")
_PATTERNS: dict[Family, str] = {
    "nested": r".*\]|(struct|row|array|map|union) ?[(<].*",
    "document": r"jsonb?|variant|super|object|array",
    "moment": r"date|(datetime|timestamp).*",
}
_ZONED = re.compile(r".*(with (local )?time zone|tz)(\(\d\))?")


@dataclass(frozen=True)
class ValueType:
    family: Family
    sql: str  # as a cast spells it
    # For integers and decimals: values lie strictly between the bounds. None means no limit.
    bounds: tuple[int, int] | None = None
    scale: int | None = None
    is_float: bool = False
    has_zone: bool = False

    @classmethod
    def named(cls, sql: str, *, zoned_names: tuple[str, ...] = ()) -> "ValueType":
        """Any type but text and floats, which a `Column` recognises itself."""
        name = sql.lower()
        if integer := _INTEGER.fullmatch(name):
            values = 2 ** _INTEGER_BITS[integer[2]]
            lowest = 0 if integer[1] or integer[3] else -values // 2
            return cls("number", sql, (lowest - 1, lowest + values), 0)
        if decimal := _DECIMAL.fullmatch(name):
            if not decimal[1]:
                return cls("number", sql)
            return cls.decimal(sql, int(decimal[1]), int(decimal[2] or 0))
        for family, pattern in _PATTERNS.items():
            if re.fullmatch(pattern, name):
                has_zone = name in zoned_names or (bool(_ZONED.fullmatch(name)) and "ntz" not in name)
                return cls(family, sql, has_zone=has_zone)
        return cls("other", sql)

    @classmethod
    def decimal(cls, sql: str, precision: int, scale: int) -> "ValueType":
        return cls("number", sql, (-(10 ** (precision - scale)), 10 ** (precision - scale)), scale)

    @property
    def whole_digits(self) -> int:
        assert self.bounds
        return len(str(self.bounds[1] - 1).lstrip("0"))

    @property
    def digits(self) -> int:
        return self.whole_digits + (self.scale or 0)

    def covers(self, other: "ValueType") -> bool:
        """Whether this number's range and scale include the other's."""
        if not (self.bounds and other.bounds):
            return not self.bounds
        has_range = self.bounds[0] <= other.bounds[0] and other.bounds[1] <= self.bounds[1]
        return has_range and (self.scale or 0) >= (other.scale or 0)

    def has_room_for(self, number: object) -> bool:
        """Whether casting the number to this type stays in range, even if it is rounded."""
        from fractions import Fraction  # slow to import, and only an incremental model comes here

        if not self.bounds:
            return True
        value = Decimal(str(number))
        if not value.is_finite():
            return False
        step = Fraction(10) ** (self.scale or 0)
        scaled = round(Fraction(value) * step)
        return self.bounds[0] * step < scaled < self.bounds[1] * step
