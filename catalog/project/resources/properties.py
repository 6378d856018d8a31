"""Property files: the YAML beside a project's SQL, as typed records. Unknown keys are ignored, as in dbt."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any, Generic, Literal, TypeVar

from msgspec import UNSET, Struct, UnsetType, field

from catalog.artifacts.nodes import (
    Constraint,
    Fixture,
    InputFixture,
    MacroArgument,
    ModelConstraint,
    Overrides,
    Owner,
    Version,
)
from catalog.errors import CatalogError
from catalog.masking.reads import cached_with_reads
from catalog.project.faults import Keys
from catalog.project.files import YamlFile
from catalog.project.settings import HOOK_KEYS, SourceFile

E = TypeVar("E")
Test = str | dict[str, Any]


class Labels(Struct):
    """The part of a `config` that is merged with its neighbours' before the whole is checked."""

    meta: dict[str, Any] | None = None
    tags: str | list[str] | None = None
    docs: dict[str, Any] | None = None
    freshness: dict[str, Any] | None = None


class Described(Struct, kw_only=True, gc=False):
    name: str
    description: str = ""
    meta: dict[str, Any] = {}
    tags: str | list[str] = []
    config: dict[str, Any] = {}


class Tested(Described, kw_only=True):
    tests: list[Test] = []
    data_tests: list[Test] = []


class ColumnProperties(Tested, kw_only=True):
    data_type: str | None = None
    quote: bool | None = None
    constraints: list[Constraint] = []
    granularity: str | None = None
    policy_tags: list[str] = []  # BigQuery's


class ColumnChoice(Struct):
    """Which of a model's columns a version has."""

    include: str | list[str] = "all"
    exclude: list[str] = []


class VersionProperties(Struct, kw_only=True):
    v: Version
    defined_in: str | None = None
    description: str = ""
    access: str | None = None
    config: dict[str, Any] = {}
    constraints: list[ModelConstraint] = []
    columns: list[dict[str, Any]] = []  # columns, and at most one `include` and `exclude`
    deprecation_date: Any = None
    tests: list[Test] | None = None
    data_tests: list[Test] | None = None


class NodeProperties(Tested, kw_only=True):
    columns: list[ColumnProperties] = []
    docs: dict[str, Any] = {}
    quote_columns: bool = False
    # Models
    access: str | None = None
    group: str | None = None
    constraints: list[ModelConstraint] = []
    versions: list[VersionProperties] = []
    latest_version: Version | None = None
    deprecation_date: Any = None
    time_spine: dict[str, Any] | None = None
    # Snapshots that have no SQL file
    relation: str | None = None
    # Functions
    arguments: list[dict[str, Any]] = []
    returns: dict[str, Any] | None = None


class Loaded(Tested, kw_only=True):
    """What a source and its tables can both set. An explicit null switches off what the source set."""

    quoting: dict[str, bool | None] = {}
    freshness: dict[str, Any] | UnsetType | None = UNSET
    loaded_at_field: str | UnsetType | None = UNSET
    loaded_at_query: str | UnsetType | None = UNSET


class TableProperties(Loaded, kw_only=True):
    identifier: str | None = None
    columns: list[ColumnProperties] = []
    external: dict[str, Any] | None = None


class SourceProperties(Loaded, kw_only=True):
    database: str | None = None
    schema: str | None = None
    loader: str = ""
    tables: list[TableProperties] = []
    overrides: str | None = None
    # BigQuery's words for the first two
    project: str | None = None
    dataset: str | None = None

    def __post_init__(self) -> None:
        self.database, self.schema = self.database or self.project, self.schema or self.dataset


class MacroProperties(Described, kw_only=True):
    arguments: list[MacroArgument] = []
    docs: dict[str, Any] = {}


class ExposureProperties(Described, kw_only=True):
    type: Literal["dashboard", "notebook", "analysis", "ml", "application"]
    owner: Owner
    label: str | None = None
    maturity: Literal["low", "medium", "high"] | None = None
    url: str | None = None
    depends_on: list[str] = []


class GroupProperties(Described, kw_only=True):
    owner: Owner = field(default_factory=Owner)


class UnitTestProperties(Described, kw_only=True):
    model: str
    given: list[InputFixture]
    expect: Fixture
    overrides: Overrides | None = None
    versions: dict[str, list[Version]] | None = None


@dataclass(frozen=True)
class Located(Generic[E]):
    """An item of a section, and where it stands."""

    value: E
    file: SourceFile
    yaml: YamlFile
    keys: Keys

    def error(self, message: str, *keys: str | int) -> CatalogError:
        return self.yaml.error(message, *self.keys, *keys)

    def locate(self, error: CatalogError, *keys: str | int) -> CatalogError:
        return self.yaml.locate(error, (*self.keys, *keys))

    @property
    def file_id(self) -> str:
        return f"{self.file.package.name}://{self.file.original_path}"


# Text that is a template for later, or not Jinja's at all.
_RENDERED_LATER = frozenset({"tests", "data_tests", "loaded_at_query", *HOOK_KEYS})
_SEMANTIC_SECTIONS = ("metrics", "saved_queries")
# The user's own data, in which no key means anything to us.
_OPAQUE = frozenset({"meta", "config", "rows", "overrides", "freshness", "external"})
_MAY_BE_NULL = frozenset({"freshness", "loaded_at_field", "loaded_at_query"})
_TEXT = frozenset({
    "name", "description", "identifier", "schema", "database", "project", "dataset", "label", "expr", "expression",
})  # fmt: skip


def _trimmed(value: Any) -> Any:
    """dbt passes every setting through Jinja, which drops a final line break."""
    if isinstance(value, dict):
        return {key: item if key in _RENDERED_LATER else _trimmed(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_trimmed, value))
    return value.removesuffix("\n") if isinstance(value, str) else value


def _with_text_keys(meta: Any) -> Any:
    """YAML takes the key `2024` for a number, and `on` for true."""
    return {str(key): value for key, value in meta.items()} if isinstance(meta, dict) else meta


class PropertyFile:
    def __init__(
        self,
        file: SourceFile,
        yaml: YamlFile,
        content: Callable[[], dict[str, Any]],
        sections: Collection[str],
        render: Callable[[str], Any],
        docs_key: bytes,
        errors: list[CatalogError],
    ) -> None:
        """`content` is called only if an entry is needed: what is made from this file may all be cached."""
        self.file, self.yaml, self.sections = file, yaml, sections
        self._content, self._render, self._errors = content, render, errors
        self.key = (file.shown, file.path, yaml.key, docs_key)

    def entries(self, section: str, record: type[E]) -> list[Located[E]]:
        return self._entries(section, record) if section in self.sections else []

    @cached_property
    def _entries(self) -> Callable[[str, Any], list[Located[Any]]]:
        return cached_with_reads(lambda section, record: list(self._read(section, record)))

    def _read(self, section: str, record: type[E]) -> Iterator[Located[E]]:
        items = self._content()[section]
        if not isinstance(items, list):
            message = f"`{section}` should be a list, each item starting with a dash"
            self._errors.append(self.yaml.error(message, section))
            return
        for index, item in enumerate(items):
            keys = (section, index)
            try:
                value = self.yaml.convert(self._prepared(item, keys), record, *keys)
                yield Located(value, self.file, self.yaml, keys)
            except CatalogError as error:
                self._errors.append(error)

    def _prepared(self, value: Any, keys: Keys) -> Any:
        """Rendered, without empty keys, and with text where YAML saw a number or a date in a name."""
        if isinstance(value, list):
            return [
                self._prepared(item, (*keys, index)) for index, item in enumerate(value) if item is not None
            ]
        if not isinstance(value, dict):
            try:
                return self.yaml.rendered(value, self._render, self._is_rendered_later, keys)
            except CatalogError as error:  # the entry's other faults are worth finding too
                self._errors.append(error)
                return value
        prepared = {}
        for key, item in value.items():
            if type(item) is str and "{" not in item:
                if item[-1:] == "\n" and key != "description":
                    item = item[:-1]
            elif key in _RENDERED_LATER:
                pass
            elif key in _OPAQUE:
                item = _trimmed(self.yaml.rendered(item, self._render, self._is_rendered_later, (*keys, key)))
                if key == "meta":
                    item = _with_text_keys(item)
                elif key == "config" and isinstance(item, dict):
                    item |= {"meta": _with_text_keys(item["meta"])} if "meta" in item else {}
                    self.yaml.convert(item, Labels, *keys, key)
            else:
                item = self._prepared(item, (*keys, key))
            if item is not None or key in _MAY_BE_NULL:
                prepared[key] = str(item) if key in _TEXT and isinstance(item, int | float | date) else item
        return prepared

    @staticmethod
    def _is_rendered_later(keys: Keys) -> bool:
        is_filter = keys[0] in _SEMANTIC_SECTIONS and ("filter" in keys or "where" in keys)
        return is_filter or (keys[-1] in _RENDERED_LATER and "meta" not in keys)
