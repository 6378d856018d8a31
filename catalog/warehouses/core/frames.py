"""Moving a Python model's data frames to and from a warehouse that can't read them itself.

An in-memory DuckDB does the reading, since it knows pandas, Polars and Arrow alike.
"""

from typing import Any

from catalog.errors import CatalogError
from catalog.warehouses.core.results import Result
from catalog.warehouses.core.seeds import Seed, SeedColumn, SeedType
from catalog.wording import how_to_install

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
        message = f"a Python model reads this warehouse through pandas: {how_to_install('pandas')}"
        raise CatalogError(message) from None
    # Nullable arrays, since otherwise a null would turn a column of integers into floats.
    columns = {name: pandas.array([row[at] for row in result.rows]) for at, name in enumerate(result.columns)}
    return pandas.DataFrame(columns)


def to_seed(frame: Any) -> Seed:
    import duckdb

    try:
        with duckdb.connect() as database:
            if isinstance(frame, duckdb.DuckDBPyRelation):
                return _read(frame)
            return _read(database.register("frame", frame).table("frame"))
    except duckdb.Error as error:
        raise CatalogError(f"what model() returned can't be read as a table: {error}") from None


def _read(rows: Any) -> Seed:
    values = [
        f"timezone('UTC', #{number})" if kind.id == "timestamp with time zone" else f"#{number}"
        for number, kind in enumerate(rows.types, 1)
    ]
    texts = rows.project(", ".join(f"cast({value} as varchar)" for value in values)).fetchall()
    columns = []
    for index, (name, kind) in enumerate(zip(rows.columns, rows.types, strict=True)):
        scale = dict(kind.children)["scale"] if kind.id == "decimal" else 0
        columns.append(SeedColumn(name, _TYPES.get(kind.id, "text"), [row[index] for row in texts], scale))
    return Seed(columns)
