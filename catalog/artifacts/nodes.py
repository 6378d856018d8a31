"""What a manifest lists. Field names are dbt's; configs stay mappings because projects add keys."""

import re
from typing import Any

from msgspec import UNSET, field

from catalog.artifacts.metadata import Record

Version = str | int | float
PERIOD_SECONDS = {"minute": 60, "hour": 3600, "day": 86_400}  # the units of a source's freshness
ANY_ROW_THRESHOLDS = ("!=0", "<>0", ">0", ">=1")  # the `warn_if` and `error_if` that one failing row meets


class Checksum(Record):
    name: str = "none"
    checksum: str = ""


class Ref(Record):
    name: str
    package: str | None = None
    version: Version | None = None


class DependsOn(Record):
    macros: list[str] = []
    nodes: list[str] = []


class Docs(Record):
    show: bool = True
    node_color: str | None = None


class Contract(Record):
    enforced: bool = False
    alias_types: bool = True
    checksum: str | None = None


class Constraint(Record):
    type: str
    name: str | None = None
    expression: str | None = None
    warn_unenforced: bool = True
    warn_unsupported: bool = True
    to: str | None = None
    to_columns: list[str] = []


class ModelConstraint(Constraint):
    columns: list[str] = []


class DocumentedColumn(Record):
    """A column as a property file describes it."""

    name: str
    description: str = ""
    meta: dict[str, Any] = {}
    data_type: str | None = None
    constraints: list[Constraint] = []
    quote: bool | None = None
    config: dict[str, Any] = {}
    tags: list[str] = []
    granularity: str | None = None
    doc_blocks: list[str] = []


class Owner(Record):
    name: str | None = None
    email: str | list[str] | None = None
    slack: Any = UNSET  # dbt keeps any other key that is given, and writes none that isn't


class TestMetadata(Record):
    name: str = "test"
    kwargs: dict[str, Any] = {}
    namespace: str | None = None


class InjectedCte(Record):
    id: str
    sql: str


class Resource(Record, kw_only=True):
    name: str
    resource_type: str
    package_name: str = ""
    path: str = ""
    original_file_path: str = ""
    unique_id: str


class GraphNode(Resource, kw_only=True):
    """Anything that has a place in the DAG."""

    fqn: list[str] = []
    description: str = ""
    tags: list[str] = []
    meta: dict[str, Any] = {}
    group: str | None = None
    config: dict[str, Any] = {}
    unrendered_config: dict[str, Any] = {}
    refs: list[Ref] = []
    sources: list[list[str]] = []
    metrics: list[list[str]] = []
    depends_on: DependsOn = field(default_factory=DependsOn)
    created_at: float = 0.0

    @property
    def enabled(self) -> bool:
        return bool(self.config.get("enabled", True))

    @property
    def materialized(self) -> str | None:
        return self.config.get("materialized")


class Tabular(GraphNode, kw_only=True):
    """What nodes and sources share: a place in the warehouse and described columns."""

    database: str | None = None
    schema: str = ""
    relation_name: str | None = None
    columns: dict[str, DocumentedColumn] = {}
    patch_path: str | None = None
    doc_blocks: list[str] = []

    @property
    def table_name(self) -> str:
        return self.name


class Node(Tabular, kw_only=True):
    """A model, seed, snapshot, analysis, data test, hook (`operation`) or function."""

    alias: str = ""
    checksum: Checksum = field(default_factory=Checksum)
    docs: Docs = field(default_factory=Docs)
    build_path: str | None = None
    language: str = "sql"
    raw_code: str = ""
    functions: list[list[str]] = []
    compiled: bool = False
    compiled_code: str | None = None
    compiled_path: str | None = None
    extra_ctes: list[InjectedCte] = []
    extra_ctes_injected: bool = False
    contract: Contract = field(default_factory=Contract)
    # Models
    access: str = "protected"
    constraints: list[ModelConstraint] = []
    version: Version | None = None
    latest_version: Version | None = None
    deprecation_date: str | None = None
    primary_key: list[str] = []
    time_spine: dict[str, Any] | None = None
    # Ours: the compiled code with the other answer to `is_incremental()`. It is stored in the provenance.
    other_form: str | None = None
    # Generic tests
    test_metadata: TestMetadata | None = None
    column_name: str | None = None
    file_key_name: str | None = None
    attached_node: str | None = None
    # Seeds
    root_path: str | None = None
    # Hooks
    index: int | None = None
    # Functions
    arguments: list[dict[str, Any]] = []
    returns: dict[str, Any] | None = None

    @property
    def table_name(self) -> str:
        return self.alias or self.name

    @property
    def is_ephemeral(self) -> bool:
        return self.materialized == "ephemeral"

    @property
    def is_table_function(self) -> bool:
        """Whether it is a DuckDB model that is called with arguments, and so has no table."""
        return self.materialized == "table_function"

    @property
    def parameters(self) -> list[str]:
        """A table function's, as its config writes them: one text may hold several."""
        written = self.config.get("parameters") if self.is_table_function else None
        return [str(each) for each in (written if isinstance(written, list) else [written]) if each]

    @property
    def is_external(self) -> bool:
        """Whether it only stands for another project's model, as dbt's plugins such as dbt-loom make them."""
        has_code = self.path or self.original_file_path or self.raw_code or self.compiled_code
        return self.resource_type == "model" and bool(self.fqn) and not has_code

    @property
    def is_refable(self) -> bool:
        return self.resource_type in ("model", "seed", "snapshot")


class Period(Record):
    count: int | None = None
    period: str | None = None


class Freshness(Record):
    warn_after: Period | None = None
    error_after: Period | None = None
    filter: str | None = None


class Source(Tabular, kw_only=True):
    source_name: str = ""
    source_description: str = ""
    source_meta: dict[str, Any] = {}
    loader: str = ""
    identifier: str = ""
    quoting: dict[str, bool | None] = {}
    loaded_at_field: str | None = None
    loaded_at_query: str | None = None
    freshness: Freshness | None = None
    external: dict[str, Any] | None = None

    @property
    def table_name(self) -> str:
        return self.identifier or self.name


class Exposure(GraphNode, kw_only=True):
    type: str = ""
    owner: Owner = field(default_factory=Owner)
    label: str | None = None
    maturity: str | None = None
    url: str | None = None


class Metric(GraphNode, kw_only=True):
    label: str = ""
    type: str = ""
    type_params: dict[str, Any] = {}
    filter: dict[str, Any] | None = None
    time_granularity: str | None = None


class SemanticElement(Record, kw_only=True):
    """Its `expr` is SQL over the model's columns; without one, the name is the column."""

    name: str
    description: str | None = None
    label: str | None = None
    expr: str | None = None
    config: dict[str, Any] | None = None


class Entity(SemanticElement, kw_only=True):
    type: str = ""
    role: str | None = None


class Dimension(SemanticElement, kw_only=True):
    type: str = ""
    is_partition: bool = False
    type_params: dict[str, Any] | None = None


class Measure(SemanticElement, kw_only=True):
    agg: str = ""
    create_metric: bool = False
    agg_params: dict[str, Any] | None = None
    non_additive_dimension: dict[str, Any] | None = None
    agg_time_dimension: str | None = None


class SemanticModel(GraphNode, kw_only=True):
    model: str = ""
    label: str | None = None
    node_relation: dict[str, Any] | None = None
    defaults: dict[str, Any] | None = None
    entities: list[Entity] = []
    dimensions: list[Dimension] = []
    measures: list[Measure] = []
    primary_entity: str | None = None


class SavedQuery(GraphNode, kw_only=True):
    label: str | None = None
    query_params: dict[str, Any] = {}
    exports: list[dict[str, Any]] = []


class Fixture(Record):
    rows: str | list[dict[str, Any]] | None = None
    format: str = "dict"
    fixture: str | None = None


class InputFixture(Fixture):
    input: str = ""


class Overrides(Record):
    macros: dict[str, Any] = {}
    vars: dict[str, Any] = {}
    env_vars: dict[str, Any] = {}


class UnitTest(GraphNode, kw_only=True):
    model: str = ""
    given: list[InputFixture] = []
    expect: Fixture = field(default_factory=Fixture)
    overrides: Overrides | None = None
    checksum: str | None = None
    schema: str | None = None
    versions: dict[str, Any] | None = None
    version: Version | None = None


class MacroArgument(Record):
    name: str
    type: str | None = None
    description: str = ""


class MacroDependsOn(Record):
    macros: list[str] = []


class Macro(Resource, kw_only=True):
    macro_sql: str = ""
    depends_on: MacroDependsOn = field(default_factory=MacroDependsOn)
    description: str = ""
    meta: dict[str, Any] = {}
    docs: Docs = field(default_factory=Docs)
    patch_path: str | None = None
    arguments: list[MacroArgument] = []
    supported_languages: list[str] | None = None
    created_at: float = 0.0


class DocsBlock(Resource, kw_only=True):
    block_contents: str = ""


class Group(Resource, kw_only=True):
    owner: Owner = field(default_factory=Owner)
    description: str | None = None
    config: dict[str, Any] = {}


def tested_node(test: Node) -> str | None:
    """The id of the node that a generic test is declared on. dbt records none for a source's tests."""
    parents = test.depends_on.nodes
    if test.attached_node or not (test.test_metadata and parents):
        return test.attached_node
    return called_node(str(test.test_metadata.kwargs.get("model")), parents) or parents[-1]


def called_node(call: str, ids: list[str]) -> str | None:
    """Which of these the text of a `ref(...)` or `source(...)` names."""
    names = ".".join(names_in_call(call))
    return next((id_ for id_ in ids if id_.endswith(f".{names}")), None)


def names_in_call(call: str) -> list[str]:
    return re.findall(r"""['"]([^'"]+)['"]""", call)
