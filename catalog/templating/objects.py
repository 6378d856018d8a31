"""Objects that templates hold. Jinja reads `thing.name` as `thing["name"]` when it must, so most are mappings."""

import enum
import functools
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any, TypeVar, cast

from msgspec.structs import replace

from catalog.artifacts.nodes import GraphNode
from catalog.masking.reads import current_reads
from catalog.templating import tables_seen
from catalog.templating.environment import NamedMapping
from catalog.templating.lacking import Lacking
from catalog.templating.renderer import MISSING, Lookup
from catalog.warehouses import Warehouse
from catalog.warehouses.core.results import Result

G = TypeVar("G", bound=GraphNode)

_ONLY_SPELLING = ("type", "quote", "quote_as_configured", "quote_seed_column")  # of the adapter's methods


class Names(NamedMapping):
    """A namespace whose values are made on demand."""

    def __init__(self, lookup: Lookup, listed: Collection[str], lacks: str) -> None:
        self._lookup, self._listed, self._lacks = lookup, listed, lacks

    def __getitem__(self, name: str) -> Any:
        value = self._lookup(name)
        if value is MISSING:
            raise KeyError(name)
        return value

    def __iter__(self) -> Iterator[str]:
        return iter(self._listed)

    def __len__(self) -> int:
        return len(self._listed)


class ChangeableNames(Names):
    """`context`, in which packages leave values for each other."""

    def __init__(self, lookup: Lookup, listed: Collection[str], values: dict[str, Any]) -> None:
        super().__init__(lookup, listed, "`context` has no")
        self.update = values.update


_MEMBER_NAMES = {"runtime error": "RuntimeErr", "unit_test": "Unit"}


@functools.cache
def as_member(value: str) -> str:
    """dbt's statuses and resource types are enums, and packages read their `name` and `value`."""
    name = _MEMBER_NAMES.get(value) or "".join(filter(str.isalpha, value.title()))
    return cast("Callable[[str], str]", enum.StrEnum("Member", {name: value}))(value)


class _NodeConfig(dict[str, Any]):
    def __missing__(self, name: str) -> None:
        return None

    def to_dict(self) -> dict[str, Any]:
        return dict(self)


def node_object(node: G) -> G:
    """A node as `results` and the `generate_*_name` macros have it, where a config that isn't set is none."""
    return replace(node, resource_type=as_member(node.resource_type), config=_NodeConfig(node.config))


class Resolver:
    """`ref` or `source`."""

    def __init__(self, function: Callable[..., Any], run_config: Mapping[str, Any]) -> None:
        self._function, self._run_config = function, run_config

    @property
    def config(self) -> Mapping[str, Any]:
        current_reads().flags = True
        return self._run_config

    def __call__(self, *names: Any, **options: Any) -> Any:
        return self._function(*names, **options)


class StoredResult(Names):
    """What `load_result` gives."""

    def __init__(self, result: Result) -> None:
        super().__init__(self._part, ("response", "data", "table"), "the result of a statement has no")
        self.result = result

    def _part(self, name: str) -> Any:
        if name == "data":
            return list(self.result.data)
        return getattr(self.result, name) if name in self._listed else MISSING


class Adapter:
    """`adapter`: the methods of the warehouse that are marked as available."""

    def __init__(
        self,
        warehouse: Warehouse,
        dispatch: Callable[..., Any],
        built_in: Lookup,
        run_config: Mapping[str, Any],
        *,
        parsing: bool,
    ) -> None:
        self._warehouse, self._run_config, self._parsing = warehouse, run_config, parsing
        self.dispatch, self._built_in = dispatch, built_in

    def __getitem__(self, name: str) -> Any:
        warehouse = self._warehouse
        match name:
            case "Column":
                return warehouse.column_class
            case "Relation":
                return Names(self._of_relation_class, (), "`adapter.Relation` has no")
            case "config":
                current_reads().flags = True
                return self._run_config
            case "get_columns_in_relation" if not self._parsing:
                return functools.partial(tables_seen.columns_of, warehouse)
            case "get_relation" if not self._parsing:
                return functools.partial(tables_seen.named, warehouse)
            case "get_column_schema_from_query" if not self._parsing:
                return functools.partial(tables_seen.columns_of_query, warehouse)
        if method := warehouse.available_method(name, parsing=self._parsing):
            if not self._parsing and name not in _ONLY_SPELLING:  # it may answer from what it learnt earlier
                current_reads().unrepeatable = True
            return method
        if (found := self._built_in(name)) is MISSING:
            return Lacking(f"Catalog has no `adapter.{name}` on {warehouse.type()}")
        return found

    def _of_relation_class(self, name: str) -> Any:
        cls = self._warehouse.relation_class
        if name == "create":  # with the project's quoting
            return functools.partial(cls.create, quote_policy=self._warehouse.names.quoting)
        return MISSING if name.startswith("_") else getattr(cls, name, MISSING)
