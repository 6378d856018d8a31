"""The first render: there is no warehouse, and `ref`, `source` and `config` only record their arguments."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import jinja2

from catalog import limits
from catalog.artifacts.nodes import Node, Ref
from catalog.errors import CatalogError
from catalog.masking.reads import current_reads
from catalog.masking.taint import apply, plain
from catalog.templating.context import Context, Rendering
from catalog.templating.objects import node_object
from catalog.templating.propagation import takes_taint
from catalog.templating.renderer import MISSING
from catalog.templating.shared import SharedState

_PLACES = ("database", "schema", "alias", "target_database", "target_schema")
_STORES = ("context", "builtins", "graph", "model", "store_result", "store_raw_result")


@takes_taint
class ConfigCalls:
    """`config` while parsing."""

    def __init__(self, layers: list[Mapping[str, Any]]) -> None:
        self._layers = layers

    def __call__(self, *mappings: Mapping[str, Any], **settings: Any) -> str:
        if len(mappings) + bool(settings) > 1 or not all(isinstance(each, Mapping) for each in mappings):
            raise CatalogError("config() takes named settings, or one mapping of them")
        self._layers.append(_plain(dict(mappings[0]) if mappings else settings))
        return ""

    @takes_taint
    def set(self, name: str, value: Any) -> str:
        return self({name: value})

    def get(self, *_: Any, **__: Any) -> str:
        return ""

    require = meta_get = meta_require = get

    def persist_relation_docs(self) -> bool:
        return False

    persist_column_docs = persist_relation_docs


def _plain(value: Any, depth: int = 0) -> Any:
    """A value that an artifact can hold."""
    if depth > limits.DATA_DEPTH:
        raise CatalogError(f"this config is nested more than {limits.DATA_DEPTH} deep")
    if type(value) is dict:
        return {k if isinstance(k, str | int) else str(k): _plain(v, depth + 1) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, depth + 1) for item in value]
    if isinstance(value, float):  # a var's keeps its spelling, which JSON would hold as text
        return apply(float, (value,), {})
    if isinstance(value, jinja2.Undefined):
        return None
    return str(value) if isinstance(value, str | Mapping) else value


class ParseContext(Context):
    execute = False

    def __init__(self, shared: SharedState, node: Node) -> None:
        super().__init__(shared, node)
        self.config: ConfigCalls = ConfigCalls(self.rendering.configs)
        self.values["selected_resources"] = []

    def _resolve(self, name: str) -> Any:
        """As in dbt, a generic test sees every package's macros by their bare names, but only while parsing."""
        found, test = super()._resolve(name), self.node.test_metadata
        if found is MISSING and test:
            packages = self.shared.macros.packages
            for package in (test.namespace, *packages):
                if package and name in packages.get(package, ()):
                    return self._in_package(package, name)
        return found

    def resolve_ref(self, ref: Ref) -> Any:
        return self.this

    def resolve_source(self, source: str, table: str) -> Any:
        return self.this

    def metric(self, *names: str) -> Any:
        self.rendering.metrics.append(list(names))
        return names[-1]

    def function(self, *names: str) -> Any:
        self.rendering.functions.append(list(names))
        return self.this


def first_render(
    shared: SharedState, node: Node, template: Callable[[ParseContext], str | None]
) -> Rendering:
    """What `template` gives and reads. The node is left as it is."""
    with ParseContext(shared, node) as context, shared.renders.recording(node.unique_id) as reads:
        context.rendering.sql, context.rendering.reads = template(context) or "", reads
    return context.rendering


class Namer:
    """Calls the `generate_*_name` macros, through one context for each package."""

    def __init__(self, shared: SharedState, package: str) -> None:
        probe = Node(name="", resource_type="operation", unique_id="", package_name=package)
        self._context = ParseContext(shared, probe)

    @cached_property
    def _macros(self) -> list[Callable[..., Any]]:
        return [self._context.lookup(f"generate_{part}_name") for part in ("database", "schema", "alias")]

    def name(self, node: Node) -> None:
        database, schema, alias = self._macros
        config = {key: (value := node.config.get(key)) and plain(value) for key in _PLACES}
        seen = node_object(node)
        node.database = seen.database = _trimmed(database(config["database"], seen))
        node.schema = seen.schema = _trimmed(schema(config["schema"], seen)) or ""
        node.alias = _trimmed(alias(config["alias"], seen)) or ""
        node.database = config["target_database"] or node.database
        node.schema = config["target_schema"] or node.schema
        # Through these, a macro may have left a value for later nodes, or read one that an earlier node left.
        if not self._context.values.keys().isdisjoint(_STORES):
            current_reads().unrepeatable = True


def _trimmed(name: object) -> str | None:
    return None if name is None else str(plain(name)).strip()
