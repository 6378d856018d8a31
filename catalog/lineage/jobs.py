"""The input and output of tracing one node. Both are plain data, to be cached and sent to worker processes."""

from msgspec import Struct

from catalog.artifacts.lineage import Form, NodeLineage
from catalog.table_names import TableName

TypedNames = list[tuple[str, str]]  # names, as stored, and types, which may be empty


class Relation(Struct, gc=False, array_like=True):
    node: str
    database: str | None
    schema: str | None
    name: str
    columns: TypedNames = []
    has_all_columns: bool = False
    # In the built table, but no longer selected by its SQL.
    leftover: TypedNames = []
    is_cte: bool = False  # an ephemeral model, injected as a CTE called `name`
    sql: str | None = None  # how `ref` or `source` renders it, which may be a path or a function call
    is_declared: bool = True
    # The project's own `ref` or `source` may have given it a name that we don't know.
    is_misplaced: bool = False
    is_keyless: bool = False  # it is known to have no primary key
    is_function: bool = False  # a table function, which is called with arguments

    @property
    def place(self) -> tuple[str, ...]:
        """Its database, schema and name, in lower case."""
        return tuple((part or "").lower() for part in (self.database, self.schema, self.name))


class SnapshotConfig(Struct, gc=False, array_like=True):
    unique_key: list[str]
    updated_at: str | None
    check_cols: list[str] | None  # None for every column
    added: dict[str, str]  # the columns that it adds, from dbt's default name to the configured one


class Code(Struct, gc=False, array_like=True):
    """The template that a node's SQL was compiled from."""

    text: str
    first_line: int | None  # where it starts in its file, if that is known
    injected_lines: int  # how many lines ephemeral models put before it in the compiled SQL
    is_incremental: bool
    window_macros: list[str] = []  # the names of those it calls that print only a load window


class ColumnType(Struct, gc=False, array_like=True):
    text: str
    is_certain: bool  # False if it rests on documentation, or only its family is sure


class Typing(Struct, gc=False, array_like=True):
    """What inferring a node's types starts from."""

    parents: dict[str, dict[str, ColumnType]]  # by node and column
    contract: TypedNames = []
    aliases_types: bool = True  # whether the contract's `string` means the warehouse's type for text


class Job(Struct, gc=False, array_like=True):
    sql: str
    adapter_type: str | None
    own: Relation  # the node's own table, which also gives the default schema
    relations: list[Relation]
    keys: list[str] = []  # expressions over its output that the materialization runs
    snapshot: SnapshotConfig | None = None
    code: Code | None = None
    typing: Typing | None = None  # None where the catalog's types are current
    other_form: tuple[Form, str] | None = None  # of an incremental model: which it is, and its SQL
    parameters: list[str] = []  # of a table function, in lower case
    reading_functions: list[
        str
    ] = []  # the project's functions that it calls and that read tables, in lower case


class Outcome(Struct, gc=False, array_like=True):
    lineage: NodeLineage
    columns: TypedNames = []
    has_all_columns: bool = False
    unmatched: list[TableName] = []  # tables that the SQL reads but the job doesn't list
    types: dict[str, ColumnType] = {}  # of the columns whose type was inferred


def best_matches(name: TableName, relations: list[Relation], home: Relation) -> list[Relation]:
    """The relations that `name` may mean. Case only breaks ties: manifests don't say how names are stored."""
    *qualifiers, table = [part.lower() for part in name[-3:]]
    found = [r for r in relations if r.name.lower() == table and _is_in(r, qualifiers, home)]
    if len(found) < 2:
        return found
    for preferred in (
        lambda r: r.is_declared,
        lambda r: len(name) > 1 or _same(r.schema, home.schema),
        lambda r: len(name) > 2 or _same(r.database, home.database),
        lambda r: r.name == name[-1],
        lambda r: len(name) < 2 or r.schema == name[-2],
        lambda r: not r.node.startswith("source."),  # a source may just point at a seed or model
    ):
        found = list(filter(preferred, found)) or found
    return list({(r.database, r.schema, r.name): r for r in reversed(found)}.values())


def _is_in(relation: Relation, qualifiers: list[str], home: Relation) -> bool:
    if relation.is_cte:
        return not qualifiers
    # Missing qualifiers match a declared parent anywhere; for other relations they default to the node's own.
    default = relation if relation.is_declared else home
    database = qualifiers[0] if len(qualifiers) == 2 else default.database
    schema = qualifiers[-1] if qualifiers else default.schema
    if len(qualifiers) == 1 and _same(relation.database, schema) and _same(relation.schema, "main"):
        return True  # DuckDB's `database.table`
    in_database = not relation.database or not database or _same(relation.database, database)
    return in_database and _same(relation.schema, schema)


def _same(one: str | None, other: str | None) -> bool:
    return (one or "").lower() == (other or "").lower()
