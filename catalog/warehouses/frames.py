"""Moving a Python model's data frames to and from a warehouse that can't read them itself.

An in-memory DuckDB does the reading, since it knows pandas, Polars and Arrow alike.
"""

from typing import Any

import duckdb

from catalog.errors import CatalogError
from catalog.warehouses.results import Result
from catalog.warehouses.seeds import Seed, SeedColumn, SeedType

_TYPES: dict[str, SeedType] = {
    **dict.fromkeys(("tinyint", "smallint", "integer", "utinyint", "usmallint"), "integer"),
    **dict.fromkeys(("bigint", "uinteger"), "bigint"),
    **dict.fromkeys(("decimal", "hugeint", "ubigint"), "decimal"),
    **dict.fromkeys(("float", "double"), "float"),
    **dict.fromkeys(("timestamp", "timestamp_s", "timestamp_ms", "timestamp_ns"), "timestamp"),
    "timestamp with time zone": "timestamp",
    "boolean": "boolean",
    "date": "date",
}


def to_frame(result: Result) -> Any:
    try:
        import pandas
    except ImportError:
        raise CatalogError("a Python model reads this warehouse through pandas: pip install pandas") from None
    return pandas.DataFrame(result.rows, columns=result.columns)


def to_seed(frame: Any) -> Seed:
    with duckdb.connect() as database:
        rows = frame
        if not isinstance(frame, duckdb.DuckDBPyRelation):
            database.register("frame", frame)
            rows = database.table("frame")
        texts = rows.project("cast(columns(*) as varchar)").fetchall()
        columns = []
        for index, (name, kind) in enumerate(zip(rows.columns, rows.types, strict=True)):
            scale = dict(kind.children)["scale"] if kind.id == "decimal" else 0
            columns.append(
                SeedColumn(name, _TYPES.get(kind.id, "text"), [row[index] for row in texts], scale)
            )
        return Seed(columns)
