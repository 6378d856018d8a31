"""The names that a node's templates see. Parsing and running each fill in `ref`, `config` and `graph`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Self

import msgspec

from catalog import limits
from catalog.artifacts.manifest import published_node
from catalog.artifacts.nodes import Node, Ref, Version
from catalog.artifacts.provenance import Keys, with_values
from catalog.artifacts.renders import taint_in
from catalog.errors import CatalogError, did_you_mean
from catalog.masking.reads import Reads, current_reads, note_name
from catalog.masking.taint import Text, apply, encodable, retainted
from catalog.templating.builtins.registry import BuiltIn
from catalog.templating.inputs import Var
from catalog.templating.lacking import Lacking, is_lacking
from catalog.templating.macros import BUILT_IN_PACKAGE, AnyMacro, ProjectMacro
from catalog.templating.objects import Adapter, ChangeableNames, Names, Resolver, StoredResult
from catalog.templating.propagation import takes_taint
from catalog.templating.renderer import MISSING, MacroReturn, render
from catalog.templating.shared import SharedState
from catalog.warehouses.core.relation import Relation
from catalog.warehouses.core.results import Response, Result

# The attributes of a context that templates can name.
_MEMBERS = {
    "adapter", "api", "builtins", "config", "context", "database", "execute", "function", "graph",
    "load_result", "metric", "model", "post_hooks", "pre_hooks", "ref", "render", "schema", "source",
    "sql_now", "store_raw_result", "store_result", "this", "var", "write",
}  # fmt: skip


@dataclass
class Rendering:
    """The result of one render of a node, while parsing or compiling."""

    sql: str = ""  # tainted where it came from outside
    refs: list[Ref] = field(default_factory=list)
    sources: list[list[str]] = field(default_factory=list)
    metrics: list[list[str]] = field(default_factory=list)
    functions: list[list[str]] = field(default_factory=list)
    configs: list[Mapping[str, Any]] = field(default_factory=list)  # each `config` call's, while parsing
    reads: Reads = field(default_factory=Reads)
    is_incremental: bool | None = None  # what `is_incremental()` answered, if it could have gone either way


class Context(ABC):
    execute: ClassVar[bool]
    config: Any

    def __init__(self, shared: SharedState, node: Node) -> None:
        self.shared, self.node, self.warehouse = shared, node, shared.warehouse
        # Names already looked up, and those that only some templates have, such as `sql` and `results`.
        self.values: dict[str, Any] = {}
        self._functions: dict[int, Callable[..., Any]] = {}
        self.results: dict[str, StoredResult] = {}
        self._running: list[ProjectMacro] = []
        self._recursions = 0
        self.rendering = Rendering()
        self.is_incremental: bool | None = None  # the answer to give, whatever the warehouse holds
        self._tainted_answers: list[str] = []  # what `call` has given to Python, which drops the taint

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Break the reference cycles through cached values, so that the context is freed without the collector."""
        self.values.clear()
        self._functions.clear()

    # Looking up names

    def lookup(self, name: str) -> Any:
        note_name(name)
        if name not in self.values:
            self.values[name] = self._resolve(name)
        return self.values[name]

    def _resolve(self, name: str) -> Any:
        macros = self.shared.macros
        if macro := macros.own(name, self.node.package_name):
            return self.bind(macro)
        if name in macros.packages:
            lacks = f"the package {name} has no macro"
            return Names(lambda member: self._in_package(name, member), macros.packages[name], lacks)
        value = self._member(name)
        return self._in_package(BUILT_IN_PACKAGE, name) if value is MISSING else value

    def _member(self, name: str) -> Any:
        note_name(name)
        if name in ("ref", "source"):
            return Resolver(getattr(self, name), self.shared.run_config)
        if name == "config":
            return self.config_for_templates()
        return getattr(self, name) if name in _MEMBERS else self.shared.names.get(name, MISSING)

    def _in_package(self, package: str, name: str) -> Any:
        macro = self.shared.macros.packages[package].get(name)
        if macro:
            return self.bind(macro)
        if self.execute and package == BUILT_IN_PACKAGE and is_lacking(name):
            return Lacking(f"Catalog doesn't have dbt's `{name}`")
        return MISSING

    # Calling macros

    def call(self, name: str, *arguments: Any, **options: Any) -> Any:
        """Call a macro as this node's own template would, so that the project's overrides apply."""
        package, _, member = name.rpartition(".")
        function = self.lookup(name) if not package else MISSING
        if package in self.shared.macros.packages:
            function = self._in_package(package, member)
        if function is MISSING or isinstance(function, Lacking):
            known = (known for macros in self.shared.macros.packages.values() for known in macros)
            raise CatalogError(f"no macro is named '{name}'.{did_you_mean(member, known)}")
        answer = function(*arguments, **options)
        if isinstance(answer, Text):
            self._tainted_answers.append(answer)
        return answer

    def bind(self, macro: AnyMacro) -> Callable[..., Any]:
        """The same function each time: templates compare macros, and keep them in lists."""
        if id(macro) not in self._functions:
            self._functions[id(macro)] = takes_taint(self._function(macro))
        return self._functions[id(macro)]

    def _function(self, macro: AnyMacro) -> Callable[..., Any]:
        if isinstance(macro, BuiltIn):
            return lambda *arguments, **options: self._call_built_in(macro, arguments, options)

        def call(*arguments: Any, **options: Any) -> Any:
            if self._running:
                self._check_nested_call(macro)
            else:
                self._recursions = 0
            self._running.append(macro)
            current_reads().macros.add(macro.unique_id)
            try:
                return self._bound(macro)(*arguments, **options)
            except MacroReturn as returned:
                return returned.value
            finally:
                self._running.pop()

        return call

    def _check_nested_call(self, macro: ProjectMacro) -> None:
        """Only recursion is counted: packages that walk the graph make millions of ordinary calls."""
        if len(self._running) >= limits.MACRO_DEPTH:
            raise CatalogError(f"macros call each other more than {limits.MACRO_DEPTH} deep")
        self._recursions += macro in self._running
        if self._recursions > limits.MACRO_RECURSIONS:
            raise CatalogError(f"macros call themselves more than {limits.MACRO_RECURSIONS:,} times")

    def _bound(self, macro: ProjectMacro) -> Any:
        if macro.unique_id not in self.values:
            self.values[macro.unique_id] = macro.compiled.bind(self.lookup)
        return self.values[macro.unique_id]

    def _call_built_in(self, macro: BuiltIn, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
        chosen: AnyMacro = macro
        if macro.dispatches:
            chosen = self.shared.macros.dispatch(macro.name, BUILT_IN_PACKAGE, self.node.package_name)
        if isinstance(chosen, BuiltIn):
            return self._run_built_in(chosen, arguments, options)
        # An override names its arguments as it likes, and may leave out the last ones.
        given = macro.signature.bind(self, *arguments, **options)
        given.apply_defaults()
        return self.bind(chosen)(*given.args[1:][: len(self._bound(chosen).arguments)])

    def _run_built_in(self, macro: BuiltIn, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
        """Call it with untainted values, then taint its result from its inputs."""
        first = len(self._tainted_answers)
        answer = apply(lambda *given, **named: macro.run(self, given, named), arguments, options)
        parts = self._tainted_answers[first:]
        if macro.name == "get_where_subquery":  # the one that writes a config into a node's SQL
            parts.append(self.shared.renders.config_of(self.node).get("where", ""))
        return retainted(answer, parts) if parts and isinstance(answer, str) else answer

    def dispatch(
        self, macro_name: str, macro_namespace: str | None = None, packages: object = None
    ) -> Callable[..., Any]:
        if packages is not None or isinstance(macro_namespace, list | tuple):
            raise CatalogError(
                f"dispatch of '{macro_name}' gives a list of packages, which dbt no longer takes: "
                "name one as `macro_namespace`, or upgrade the package that has this macro"
            )
        return self.bind(self.shared.macros.dispatch(macro_name, macro_namespace, self.node.package_name))

    def materialize(self, name: str) -> dict[str, list[Relation]]:
        """Run one of Catalog's own materializations on this node."""
        raise CatalogError("a materialization can only be called while its node is being built")

    # What templates see

    @takes_taint
    def render(self, string: str, path: str | None = None) -> str:
        return render(string, self.lookup, path, absorbing=not self.execute)

    def config_for_templates(self) -> Any:
        return self.config

    def render_own_code(self) -> str:
        path = self.shared.shown_path(self.node)
        is_from_a_file = bool(self.node.checksum.checksum)  # an inline query isn't, and may hold a secret
        cache, parsing = self.shared.code_cache if is_from_a_file else None, not self.execute
        try:
            return render(
                self.node.raw_code, self.lookup, path, absorbing=parsing, cache=cache, discards_output=parsing
            )
        except CatalogError as error:
            if error.line and error.path == path:
                error.line += self.shared.line_offsets.get(self.node.unique_id, 0)
            raise

    def ref(self, *names: str, version: Version | None = None, v: Version | None = None) -> Any:
        if len(names) not in (1, 2) or not all(isinstance(name, str) for name in names):
            raise CatalogError("ref() takes a model's name, or a package's and a model's")
        ref = Ref(names[-1], names[0] if len(names) == 2 else None, v if version is None else version)
        self.rendering.refs.append(ref)
        return self.resolve_ref(ref)

    def source(self, *names: str) -> Any:
        if len(names) != 2 or not all(isinstance(name, str) for name in names):
            raise CatalogError("source() takes a source's name and a table's")
        self.rendering.sources.append(list(names))
        return self.resolve_source(*names)

    @abstractmethod
    def resolve_ref(self, ref: Ref) -> Any: ...

    @abstractmethod
    def resolve_source(self, source: str, table: str) -> Any: ...

    @abstractmethod
    def metric(self, *names: str) -> Any: ...

    @abstractmethod
    def function(self, *names: str) -> Any: ...

    @property
    def graph(self) -> dict[str, Any]:
        return {}

    @cached_property
    def this(self) -> Relation:
        return self.warehouse.names.relation_for(self.node)

    @cached_property
    def model(self) -> dict[str, Any]:
        fields = msgspec.to_builtins(published_node(self.node), enc_hook=encodable)
        fields = with_values(fields, self._taint())
        fields["compiled_sql"] = fields.get("compiled_code")
        return {name: value for name, value in fields.items() if value is not None}

    def _taint(self) -> dict[Keys, Any]:
        return self.shared.renders.tainted_in_node(self.node) if self.execute else taint_in(self.node)

    @property
    def var(self) -> Var:
        # dbt lets a var be missing while parsing, so that a disabled model needn't have it.
        return Var(self.shared.vars[self.node.package_name], self.render, required=self.execute)

    @property
    def adapter(self) -> Adapter:
        def built_in(name: str) -> Any:
            method = self.shared.adapter_methods.get(name)
            return self.bind(method) if method else MISSING

        return Adapter(
            self.warehouse, self.dispatch, built_in, self.shared.run_config, parsing=not self.execute
        )

    @property
    def sql_now(self) -> Any:
        return self.call("current_timestamp")

    @property
    def api(self) -> dict[str, Any]:
        return {"Relation": self.adapter["Relation"], "Column": self.warehouse.column_class}

    @property
    def builtins(self) -> Names:
        return Names(self._member, _MEMBERS, "`builtins` has no")

    @property
    def context(self) -> Names:
        return ChangeableNames(self.lookup, self.shared.macros.packages, self.values)

    @property
    def database(self) -> str | None:
        return self.node.database

    @property
    def schema(self) -> str:
        return self.node.schema

    @property
    def pre_hooks(self) -> Any:
        return self.shared.renders.config_of(self.node).get("pre-hook", [])

    @property
    def post_hooks(self) -> Any:
        return self.shared.renders.config_of(self.node).get("post-hook", [])

    def load_result(self, name: str) -> StoredResult | None:
        return self.results.get(name)

    def store_result(self, name: str, response: Any, agate_table: Any = None) -> str:
        result = Result(response if isinstance(response, Response) else Response(str(response)))
        if agate_table is not None:
            result.columns, result.rows = list(agate_table.column_names), [tuple(r) for r in agate_table.rows]
        self.results[name] = StoredResult(result)
        return ""

    def store_raw_result(
        self,
        name: str,
        message: str = "OK",
        code: str | None = None,
        rows_affected: int | None = None,
        agate_table: Any = None,
    ) -> str:
        return self.store_result(name, Response(message, code, rows_affected), agate_table)

    def write(self, payload: str) -> str:
        """Keep the SQL that builds this node. Nothing is built while parsing."""
        return ""
