"""Snowflake's relations and columns, as macros see them."""

import re
from typing import Self

from catalog.warehouses.column import Column
from catalog.warehouses.relation import Policy, Relation

_COLLATION = re.compile(r"\s+collate\s+'[^']*'$", re.IGNORECASE)
_SIZE_OF_NO_USE = re.compile(r"(?i)^(binary|time\w*)\(\d+\)$")


class SnowflakeRelation(Relation):
    default_quoting = Policy(False, False, False)
    DynamicTable = "dynamic_table"

    @property
    def is_dynamic_table(self) -> bool:
        return self.type == "dynamic_table"


class SnowflakeColumn(Column):
    # Every whole number is a NUMBER(38,0), so dbt's macros are told that none is an integer.
    INTEGERS = set()
    NUMERICS = {"number", "numeric", "decimal", "int", "integer", "bigint", "smallint", "tinyint", "byteint"}

    @classmethod
    def from_description(cls, name: str, raw_data_type: str) -> Self:
        return super().from_description(name, _SIZE_OF_NO_USE.sub(r"\1", _COLLATION.sub("", raw_data_type)))

    def string_size(self) -> int:
        return self.char_size or 2**24
