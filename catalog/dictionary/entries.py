"""The dictionary's records. An entry holds every fact about one node, and its edges one hop each way.

Only a field's `readers` are transitive, so an entry can be stored and read alone: `trace` and `impact` walk a
mapping of them, and the browser walks the same records as JSON, in which defaults are left out.
"""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, Literal

from msgspec import Struct, field

from catalog.artifacts.history import Build, Outcome, RowCount
from catalog.artifacts.lineage import (
    Clause,
    ColumnRef,
    FieldPath,
    Flow,
    Input,
    Kind,
    Problem,
    Status,
    Step,
    WholeReason,
)
from catalog.artifacts.projects.records import Unjoined
from catalog.artifacts.provenance import Outside
from catalog.artifacts.usage import LogSummary, Reads
from catalog.artifacts.warehouse import ColumnProfile
from catalog.consumers.record import Consumer
from catalog.settings import Term

# A project names its layers as it likes; the stage is what a layer is for, and picks its colour.
Stage = Literal[
    "source", "seed", "snapshot", "staging", "intermediate", "marts", "semantic", "exposure", "other"
]
HealthStatus = Literal["failing", "warning", "passing", "unknown"]
End = Literal["one", "many", "unknown"]
# `holds` by a passing test; `declared` by a key that the warehouse may or may not enforce.
RelationshipState = Literal["broken", "holds", "declared", "unverified"]
# Why columns are taken to be unique. The first four are proof.
KeyBasis = Literal["tested", "enforced", "grouped", "inherited", "declared", "failed"]
JoinBasis = Literal["test", "constraint", "warehouse", "entity", "model", "usage", "rare usage", "key"]
Role = Literal["value", "filter", "join", "group", "order", "rows", "unused", "reads"]
Drift = Literal["missing", "not_built", "no_longer_selected"]
# Where a column's type comes from, if not from the warehouse. `approximate` is inferred, but only its family is sure.
TypeOrigin = Literal["inferred", "approximate", "documented"]
TABLES = ("model", "source", "seed", "snapshot", "relation")  # the kinds of entry that hold rows
WITHOUT_EDGES = ("macro", "term")  # the kinds of entry that aren't nodes of the DAG
# How a sensitive value arrives in a column, from the way that hides least of it to the one that hides most.
Way = Literal["copied", "nested", "derived", "aggregated", "hashed"]
WAYS: tuple[Way, ...] = ("copied", "nested", "derived", "aggregated", "hashed")
DoubtCause = Literal["python", "untraced", "partial", "computed key", "not selected", "reader"]
ANY_COLUMN = "*"  # stands for the columns of a table that can't be listed


class Fact(Struct, gc=False, omit_defaults=True):
    """The base of the records below."""


class Use(Fact):
    """What a child does with a column.

    `value` is a direct edge, to the child's `column`. `filter`, `join`, `group`, `order` and `rows` are
    indirect: they decide which rows the child has. A metric or semantic model `reads` it.
    """

    node: str
    role: Role
    column: str | None = None
    required: bool = False  # the child fails without it; False if only a `*` selects it
    by_field: bool = False  # the child's column has `flows`, which say what it takes and where it puts that
    whole: WholeReason | None = None  # why a field counts as read, though the child doesn't name it


class Guard(Fact):
    """A check that names a column, and so stops part of a build when the column is dropped.

    `key` is the `unique_key` of a snapshot or an incremental model. `incremental` is such a model's stored table,
    which must keep every column.
    """

    kind: Literal["contract", "key", "incremental", "unit_test", "test"]
    nodes: tuple[str, ...] = ()  # the other tables that a test reads, or the model that a unit test is for


class Doubt(Struct, gc=False, frozen=True, omit_defaults=True):
    """Where lineage first lost sight of a sensitive value, and why."""

    node: str | None  # None if it isn't published
    cause: DoubtCause


class Held(Struct, gc=False, frozen=True, omit_defaults=True):
    """A sensitive value in a column."""

    origin: ColumnRef  # the column or field that is tagged. It has no node if that isn't published
    tags: tuple[str, ...]
    how: Way  # of the value itself, wherever in the column it is
    path: FieldPath = ()  # where in this column it is
    via: ColumnRef | None = None  # the parent's column that it comes through; None at the origin
    doubt: Doubt | None = None  # set if the column only may hold it

    @property
    def way(self) -> Way:
        return "nested" if self.path and self.how in ("copied", "derived") else self.how


class Stop(Struct, gc=False, frozen=True, omit_defaults=True):
    """A column or field denies a tag that it would inherit. Without a reason, it keeps the tag."""

    tag: str
    reason: str
    path: FieldPath = ()


class TermLink(Struct, gc=False, frozen=True, omit_defaults=True):
    term: str
    origin: ColumnRef | None = None  # the column that names the term, if it comes along lineage
    derivation: tuple[str, ...] = ()  # the conversions and sums since then


class UnknownTerm(Fact):
    """A `meta.term` that the glossary lacks."""

    node: str
    column: str | None
    written: str
    nearest: str | None


class EntryColumn(Fact):
    """A column, or a field inside one. A field with a dotted name in YAML or the catalog is listed as both."""

    name: str
    type: str = ""
    kind: Kind | None = None  # None where no SQL makes it, as in a source
    sources: list[ColumnRef] = []  # whole columns; a field's may be fields, by their dotted names
    flows: list[Flow] = []  # only where a field is read or built
    steps: list[Step] = []
    conversions: tuple[str, ...] = ()  # such as "cast to date", if they are all that its steps do
    uses: list[Use] = []
    description: str = ""
    inherited_from: ColumnRef | None = None  # the column on which the description was written
    derivation: tuple[str, ...] = ()  # the conversions between that column and this one
    from_comment: bool = False  # the description is a comment in the warehouse
    keys: tuple[str, ...] = ()  # of primary, foreign, unique and not_null
    tests: tuple[str, ...] = ()  # ids among the entry's tests
    guards: tuple[Guard, ...] = ()
    tags: list[str] = []
    meta: dict[str, Any] = {}
    terms: tuple[TermLink, ...] = ()
    owner: str | None = None  # only its own, from `meta.owner`
    sensitive: tuple[Held, ...] = ()
    stops: tuple[Stop, ...] = ()
    drift: Drift | None = None
    unresolved: str = ""  # of a consumer's field: why it isn't traced
    withheld: bool = False  # some of its sources are not published
    profile: ColumnProfile | None = None
    usage: Reads | None = None  # None if no logged query reads it
    type_origin: TypeOrigin | None = None
    built_type: str = ""  # the type that the table still has, if its SQL now gives another
    broken_contract: str = ""  # the type that its contract promises, if its SQL gives another
    fills_nulls: bool = False  # its SQL may give a value where a key that it reads is missing
    accepted_values: tuple[str, ...] = ()  # by its `accepted_values` tests
    fields: "list[EntryColumn]" = []  # those that are known, at any depth, each before the ones inside it
    # Only of a field:
    field_of: str | None = None
    path: FieldPath = ()
    readers: list[Use] = []  # those who take it out or test it, past the models that only carry it along
    in_struct: bool = False  # the column's type lists it

    @property
    def is_copy(self) -> bool:
        """Whether it holds its sources' whole values, unchanged."""
        return self.kind in ("passthrough", "rename") and not self.flows and not self.withheld

    @property
    def is_inferred(self) -> bool:
        return self.type_origin in ("inferred", "approximate")


class Relationship(Fact):
    columns: list[str]
    to: str
    to_columns: list[str]  # empty if a constraint doesn't say, and `to` has no primary key
    origin: Literal["test", "constraint", "warehouse"]
    state: RelationshipState
    to_end: End  # how many rows of `to` one value may find
    is_unique: bool = False  # at most one row refers to each value
    is_required: bool = False  # the columns are never null
    where: str = ""  # `state` is about these rows only
    failures: int | None = None


class UniqueKey(Fact):
    columns: list[str]  # none if the table has a single row
    basis: KeyBasis
    of_current_rows: bool = False  # of a snapshot, whose other rows are earlier versions

    @property
    def is_proven(self) -> bool:
        return self.basis not in ("declared", "failed")


class JoinEvidence(Fact):
    """Something in the project says that these columns join those."""

    table: str
    columns: list[str]
    to: str
    to_columns: list[str]
    basis: JoinBasis
    detail: str = ""  # the name of the model or entity, or what is doubtful about a relationship


class Link(Fact):
    """A direct join. Each pair is of this table and then of `to`."""

    to: str
    columns: tuple[str, ...]
    to_columns: tuple[str, ...]
    ends: tuple[End, End]
    reason: str
    cost: float  # of a step along it: lower for better evidence, and for tables nearer the marts
    aliases: tuple[str, str]
    items: tuple[str, str]  # each table as FROM names it, with its alias
    equal: tuple[tuple[str, str], ...]  # the columns as SQL names them

    @property
    def on(self) -> str:
        return " and ".join(f"{one} = {other}" for one, other in self.equal)


class Versions(Fact):
    """How a snapshot tells its versions apart."""

    columns: list[str]  # those that name a version
    current: str  # the condition for its current rows


class Joining(Fact):
    """What routes need to know about a table."""

    alias: str = ""  # no other table has it
    keys: list[UniqueKey] = []  # proven ones first
    evidence: list[JoinEvidence] = []  # from its SQL and its entities; `relationships` has the rest
    versions: Versions | None = None
    links: list[Link] = []  # the best few
    has_more: bool = False

    def key_in(self, columns: Collection[str], among_current_rows: bool = True) -> UniqueKey | None:
        """The best key that these columns include."""
        for key in self.keys:
            if (among_current_rows or not key.of_current_rows) and all(n in columns for n in key.columns):
                return key
        return None


class Test(Fact):
    id: str
    name: str
    label: str  # short: "unique", or a singular test's name
    status: str  # dbt's, "never run", or "outdated" for a pass that may no longer hold
    column: str | None = None
    about: str | None = None  # the node that it tests, if it only reads this one
    outcome: Outcome | None = None
    outdated: str = ""  # why the outcome may no longer hold
    flips: int = 0  # how often its result has changed with no edit to it or upstream
    runs: int = 0  # in how many runs, if it has changed


class Alert(Fact):
    """A reason not to trust a node, or anything built from it."""

    node: str | None  # None if it isn't published
    level: Literal["failing", "warning"]
    text: str
    at: str = ""


class Health(Fact):
    status: HealthStatus  # of the node itself; trouble upstream doesn't change it
    summary: str = ""
    result: Outcome | None = None  # the latest build or, of a source, freshness check
    usual_seconds: float | None = None  # the median of its latest successful builds
    doubts: list[str] = []  # why it isn't verified, in sentences
    alerts: list[Alert] = []
    upstream: list[Alert] = []  # the worst few, and of those the nearest
    upstream_count: int = 0


class Element(Fact):
    """A row of a definition: a measure, a dimension, an entity, a macro's argument."""

    section: str
    name: str
    type: str = ""
    expression: str = ""
    description: str = ""


class TestDetails(Fact):
    sql: str = ""
    description: str = ""
    severity: str = "error"
    error: str | None = None  # why it doesn't compile


class Contact(Fact):
    text: str
    link: str | None = None


class Load(Fact):
    """When a source was last loaded, as its latest freshness check found."""

    source: str
    at: str


class TableUsage(Fact):
    reads: Reads
    period: str  # of the query log, such as "on 3 Mar 2026"


class Details(Fact):
    """What only an entry's own page shows."""

    facts: dict[str, str] = {}  # by caption, in reading order. Only for display: code reads the next four
    access: str | None = None  # of a model
    has_contract: bool = False
    loaded_at_field: str | None = None  # of a source
    exposure_type: str | None = None
    meta: dict[str, Any] = {}
    config: dict[str, Any] = {}
    contacts: list[Contact] = []  # of its owner
    oldest_load: Load | None = None  # among the published sources upstream
    properties_file: str = (
        ""  # the YAML file that describes it, as `package://path`, if that isn't its own file
    )
    source_description: str = ""  # of the source that a table belongs to
    source_code: str = ""
    language: str = "sql"
    checksum: str = ""  # of a seed's contents
    outside: Outside = field(default_factory=Outside)  # only `diff` reads it
    compile_error: str | None = None
    form: str = ""  # "full" or "incremental": which of an incremental model's two the compiled SQL is
    sql_notes: list[str] = []  # what to know about the compiled SQL
    read_error: str | None = None  # why the warehouse didn't describe it
    url: str | None = None
    elements: list[Element] = []
    tests: dict[str, TestDetails] = {}
    builds: list[Build] = []  # the latest, oldest first
    row_counts: list[RowCount] = []
    macros: list[str] = []  # the published macros that it calls
    callers: list[str] = []  # of a macro
    calling_tests: list[str] = []  # the tables whose tests call this macro
    calling_hooks: list[str] = []  # on-run-start, on-run-end
    consumer: Consumer | None = None  # as it was read, for `diff` to trace over the earlier project
    with_code: "Entry | None" = None  # of a hidden node: the whole entry, which only `diff` reads


class Entry(Fact, kw_only=True):
    id: str
    kind: str  # dbt's resource type, or "term"
    name: str  # as look-ups take it: `orders`, `orders.v2`, `shop.raw_orders`
    label: str = ""  # an exposure's or metric's name for people
    package: str = ""
    project: str = ""  # only in a portal of several
    path: str = ""
    fqn: list[str] = []
    layer: str
    stage: Stage
    materialized: str | None = None
    database: str | None = None
    schema: str | None = None
    relation: str | None = None
    description: str = ""
    from_comment: bool = False
    tags: list[str] = []
    synonyms: list[str] = []
    terms: tuple[TermLink, ...] = ()
    owner: str | None = None
    group: str | None = None
    hidden: bool = False  # `docs: {show: false}`: part of lineage, but neither listed nor searched
    color: str | None = None  # `node_color`, checked to be a name or a hex code
    rows: int | None = None
    bytes: int | None = None
    usage: TableUsage | None = None  # None without a query log

    parents: list[str] = []
    children: list[str] = []
    opaque_children: list[str] = []  # children that may read columns that lineage didn't find
    withheld_parents: int = 0  # how many more are not published
    withheld_children: int = 0
    same_table: list[str] = []  # among several projects, the other nodes that build or declare its relation
    is_divisible: bool = False  # a consumer whose fields fail and change apart, as a view's do
    untraced_fields: list[str] = []  # of such a consumer, if only they may read what lineage didn't find

    columns: list[EntryColumn] = []
    is_built: bool = False  # the warehouse listed its columns and their types
    all_columns_known: bool = False  # from the warehouse or from complete lineage
    # Sensitive values that no listed column accounts for, or whose origins are too many to list in each column.
    sensitive: tuple[Held, ...] = ()
    stops: tuple[Stop, ...] = ()
    clauses: list[Clause] = []
    inputs: list[Input] = []  # one with neither a node nor a relation isn't published
    reads: list[ColumnRef] = []  # of a metric or semantic model
    required_fields: list[ColumnRef] = []  # of its parents' typed structs
    lineage: Status | None = None
    problems: list[Problem] = []
    sql: str = ""  # compiled; the `line` of a step or clause refers to it
    primary_key: list[str] = []
    relationships: list[Relationship] = []
    grain: str = ""  # such as "One row per order_id (tested)"; empty if it isn't known
    joining: Joining = field(default_factory=Joining)
    tests: list[Test] = []
    health: Health = field(default_factory=lambda: Health("unknown"))
    details: Details = field(default_factory=Details)

    def column(self, name: str) -> EntryColumn | None:
        """A column or a known field."""
        found = next((column for column in self.columns if column.name == name), None)
        if found is None and "." in name:
            return next(
                (each for column in self.columns for each in column.fields if each.name == name), None
            )
        return found

    @property
    def is_node(self) -> bool:
        return self.kind not in WITHOUT_EDGES

    @property
    def column_count(self) -> int:
        """Without fields."""
        return len([column for column in self.columns if not column.field_of])

    @property
    def is_profiled(self) -> bool:
        return any(column.profile for column in self.columns)

    def columns_and_fields(self) -> list[EntryColumn]:
        """Each column, followed by its fields."""
        if not any(column.fields for column in self.columns):
            return self.columns
        return [each for column in self.columns if not column.field_of for each in (column, *column.fields)]

    def holdings(self) -> Iterator[tuple[str, Held]]:
        """Each sensitive value in it, with its column's name."""
        for column in self.columns:
            if column.sensitive and not column.field_of:
                yield from ((column.name, held) for held in column.sensitive)
        yield from ((ANY_COLUMN, held) for held in self.sensitive)


Entries = Mapping[str, Entry]  # by unique id


class ProjectSummary(Fact):
    package: str  # its root package
    adapter: str | None
    warehouse: str
    generated_at: str
    has_provenance: bool
    overview: str = ""


class Dictionary(Fact, kw_only=True):
    project: str
    adapter: str | None = None
    generated_at: str = ""
    is_partial: bool = False  # it holds a selection of the project
    has_provenance: bool = False  # its SQL was compiled by Catalog, not by dbt or Catalog 0.1
    sensitive: tuple[str, ...] = ()  # the tags that were followed
    glossary: tuple[Term, ...] = ()
    query_log: LogSummary | None = None
    unknown_terms: list[UnknownTerm] = []
    notices: list[str] = []  # why results are missing
    projects: dict[str, ProjectSummary] = {}  # by name; only in a portal of several
    unjoined: list[Unjoined] = []
    overview: str = ""  # the project's `__overview__` block
    package_overviews: dict[str, str] = {}
    layers: list[str] = []  # in the order that data flows through them
    entries: dict[str, Entry] = {}  # parents before children; then macros and terms, which have no edges
    synonyms: list[list[str]] = []  # groups of words or phrases that search takes to mean the same

    def folder_of(self, entry: Entry) -> tuple[str, ...]:
        if entry.kind == "consumer":
            return ("consumers", entry.package, *filter(str.isidentifier, entry.name.split(".")[:-1][:1]))
        package = ("packages", entry.package) if self.is_installed(entry) else ()
        return tuple(filter(None, (entry.project, *package, *entry.path.split("/")[:-1])))

    def is_installed(self, entry: Entry) -> bool:
        """Whether it is from a package, and not its project's own."""
        return entry.package != (self.projects[entry.project].package if entry.project else self.project)

    def adapter_of(self, entry: Entry) -> str | None:
        return self.projects[entry.project].adapter if entry.project else self.adapter

    def listed(self) -> list[Entry]:
        return [entry for entry in self.entries.values() if not entry.hidden]

    def nodes_and_tests(self) -> set[str]:
        nodes = [entry for entry in self.entries.values() if entry.is_node]
        return {entry.id for entry in nodes} | {test.id for entry in nodes for test in entry.tests}
