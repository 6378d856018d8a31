"""The second render: `ref` gives real relations, and templates may query the warehouse."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import msgspec

from catalog.artifacts.nodes import InjectedCte, Node, Ref, Tabular
from catalog.artifacts.renders import Renders
from catalog.engine.appends import Append
from catalog.engine.batches import Batch, BatchedModel
from catalog.engine.ctes import ephemerals_in_order, with_ctes, without_final_semicolon
from catalog.engine.reuse import EarlierSql
from catalog.engine.runtime import Runtime
from catalog.errors import CatalogError
from catalog.masking.reads import current_reads
from catalog.masking.taint import apply, concatenate, outside_pieces, plain
from catalog.templating.builtins.seeds import SEED
from catalog.templating.context import Context, Rendering
from catalog.templating.generic_tests import render_generic_test
from catalog.templating.propagation import takes_taint
from catalog.templating.python import compile_python
from catalog.templating.renderer import MISSING
from catalog.templating.tables_seen import name_of
from catalog.warehouses.core.offline import NeedsWarehouse
from catalog.warehouses.core.relation import Relation
from catalog.warehouses.core.sql_text import STANDARD


@takes_taint
class SettledConfig:
    """`config` at run time, when calling it changes nothing."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        self._config = config

    def __call__(self, *_: Any, **__: Any) -> str:
        return ""

    set = __call__

    @takes_taint
    def get(self, name: str, default: Any = None, validator: Callable[[Any], Any] | None = None) -> Any:
        if name in ("pre_hook", "post_hook"):
            name = name.replace("_", "-")
        value = self._config.get(name)
        if value is None:
            return default
        if validator:
            validator(value)
        return value

    def require(self, name: str, validator: Callable[[Any], Any] | None = None) -> Any:
        if name not in self._config:
            raise CatalogError(f"this node needs the config `{name}`")
        return self.get(name, validator=validator)

    @takes_taint
    def meta_get(self, name: str, default: Any = None, validator: Callable[[Any], Any] | None = None) -> Any:
        return SettledConfig(self.get("meta", {})).get(name, default, validator)

    def meta_require(self, name: str, validator: Callable[[Any], Any] | None = None) -> Any:
        return SettledConfig(self.get("meta", {})).require(name, validator)

    def persist_relation_docs(self) -> bool:
        return bool(self.get("persist_docs", {}).get("relation"))

    def persist_column_docs(self) -> bool:
        return bool(self.get("persist_docs", {}).get("columns"))


class RunContext(Context):
    execute = True

    def __init__(
        self, runtime: Runtime, node: Node, batch: Batch | None = None, batched: BatchedModel | None = None
    ) -> None:
        super().__init__(runtime.shared, node)
        self.runtime, self.batch, self.batched = runtime, batch, batched
        self.config = SettledConfig(node.config)
        self.ctes: dict[str, str] = {}  # the ephemeral models read so far, parents first, by id
        self._parents_read: list[tuple[str, Relation]] = []  # by `ref` and `source`, in order
        self.append: Append | None = None  # set if building the node twice would add its rows twice
        self.values["selected_resources"] = runtime.selected_ids
        # Catalog's own materializations. Set only while the node is being built.
        self.materializations: Mapping[str, Callable[[RunContext], list[Relation]]] = {}

    def compile(self) -> Rendering:
        """Record the compiled code on the node. The rendering's SQL lacks the CTEs of ephemeral parents."""
        node, renders, rendering = self.node, self.shared.renders, self.rendering
        with renders.recording(node.unique_id) as rendering.reads:
            try:
                code = self._rendered_or_reused()
            except CatalogError as error:
                raise error.at(self.shared.shown_path(node)) from None
            finally:
                renders.reads[node.unique_id].add(rendering.reads)
            whole = with_ctes(code, self.ctes.values())
        set_compiled(node, whole, self.ctes, renders)
        for stale in (self.values, vars(self)):  # `model` now has its compiled code
            stale.pop("model", None)
        lexer = getattr(self.warehouse.session, "lexer", None) or STANDARD  # only some have their own
        self.values["sql"] = self.values["compiled_code"] = without_final_semicolon(plain(whole), lexer)
        rendering.sql = code if node.language == "python" else without_final_semicolon(code, lexer)
        return rendering

    def compile_other_form(self, *, is_incremental: bool) -> None:
        """For lineage. No query of the template's runs, since this form is not the one for the table as it is.

        If it can't be rendered, the node has only its compiled code.
        """
        node, renders = self.node, self.shared.renders
        self.is_incremental, kept = is_incremental, renders.reads[node.unique_id]
        kept.form = "full" if is_incremental else "incremental"
        with renders.recording(node.unique_id) as reads, self.warehouse.session.thread.changed(is_dry=True):
            try:
                whole = with_ctes(self._rendered_or_reused(), self.ctes.values())
            except CatalogError:
                return
        if reads.missing - kept.missing or reads.assumed - kept.assumed:  # it may have been misled
            return
        kept.vars |= reads.vars
        kept.environment |= reads.environment
        renders.keep_other_form(node, whole)
        node.other_form = plain(whole)

    def _rendered_or_reused(self) -> str:
        try:
            return self._rendered()
        except NeedsWarehouse as error:
            need = error
        except CatalogError as error:
            if not (self.warehouse.session.is_offline and current_reads().assumed):
                raise
            need = NeedsWarehouse("it fails with the columns that are known offline", error.path, error.line)
        if (earlier := self.runtime.earlier_sql) is None:
            raise need
        if reason := earlier.why_not(self.node, self.is_incremental):
            cause, newline, macros = need.message.partition("\n")
            raise NeedsWarehouse(f"{cause}, and {reason}{newline}{macros}", need.path, need.line)
        return self._reused(earlier)

    def _reused(self, earlier: EarlierSql) -> str:
        sql, reads, before = (
            earlier.sql_of(self.node, self.is_incremental),
            current_reads(),
            earlier.reads_of(self.node),
        )
        reads.reused, reads.queried, reads.missing, reads.assumed = True, False, set(), set()
        reads.vars |= before.vars
        reads.environment.update(before.environment)
        reads.values.update(outside_pieces(sql))
        self.rendering.is_incremental = before.form == "incremental" if before.form else None
        for id_ in self.node.depends_on.nodes:
            if (parent := self.runtime.manifest.nodes.get(id_)) and parent.is_ephemeral:
                self.ctes |= ctes_of(self.runtime, parent)
        return sql

    def _rendered(self) -> str:
        if self.node.test_metadata:
            return render_generic_test(self, self.node.test_metadata)
        if self.node.language == "sql":
            return self.render_own_code()

        def python(config: dict[str, Any]) -> str:
            return compile_python(self, msgspec.to_builtins(config, enc_hook=str))

        code: str = apply(python, (self.shared.renders.config_of(self.node),), {})
        return code

    def _resolve(self, name: str) -> Any:
        found = super()._resolve(name)
        if found is MISSING and name in ("defer_relation", "load_agate_table"):
            return getattr(self, name)
        is_override = name in ("ref", "source") and self.shared.macros.own(name, self.node.package_name)
        return self._noting_renames(found) if is_override else found

    def _noting_renames(self, macro: Callable[..., Any]) -> Callable[..., Any]:
        """A project's own `ref` or `source` may answer with another name for the parent, which lineage must know."""

        @takes_taint
        def call(*arguments: Any, **options: Any) -> Any:
            first, reads = len(self._parents_read), current_reads()
            missing = set(reads.missing)
            answer = macro(*arguments, **options)
            reads.missing = missing  # it may look for the parent, to choose development or production
            parents, name = dict(self._parents_read[first:]), name_of(answer)
            if name and len(parents) == 1 and name not in map(name_of, parents.values()):
                reads.renamed.add((next(iter(parents)), name))
            return answer

        return call

    @property
    def defer_relation(self) -> Relation | None:
        current_reads().unrepeatable = True
        elsewhere = self.runtime.deferred.get(self.node.unique_id)
        return self.warehouse.names.relation_for(elsewhere) if elsewhere and elsewhere.relation_name else None

    def load_agate_table(self) -> Any:
        """For a project's own materialization of seeds."""
        from catalog.engine.seeds.files import read_seed_of

        if self.node.resource_type != "seed":
            raise CatalogError("load_agate_table() is only for seeds")
        seed = self.values[SEED] = read_seed_of(self.runtime, self.node)
        table = seed.typed().table
        table.original_abspath = str(self.runtime.workspace.root.folder / self.shared.shown_path(self.node))
        return table

    def config_for_templates(self) -> SettledConfig:
        return SettledConfig(self.shared.renders.config_of(self.node))

    @property
    def graph(self) -> dict[str, Any]:
        current_reads().unrepeatable = True
        return self.runtime.graph

    @cached_property
    def model(self) -> dict[str, Any]:
        return super().model | ({"batch": vars(self.batch)} if self.batch else {})

    def resolve_ref(self, ref: Ref) -> Relation:
        parent = self.runtime.index.ref(ref, self.node.package_name)
        # A macro that is run by itself has no place in the DAG to be wrong about.
        if parent.unique_id not in self.node.depends_on.nodes and self.node.resource_type != "operation":
            raise CatalogError(
                f"ref('{ref.name}') wasn't reached while parsing, so nothing orders this node after it. "
                f"Add the line: -- depends_on: {{{{ ref('{ref.name}') }}}}"
            )
        return self.read(parent)

    def resolve_source(self, source: str, table: str) -> Relation:
        return self.read(self.runtime.index.source(source, table, self.node.package_name))

    def read(self, parent: Tabular) -> Relation:
        """How this node's SQL names a parent."""
        if isinstance(parent, Node) and parent.is_ephemeral:
            self.ctes |= ctes_of(self.runtime, parent)
            relation = self.warehouse.relation_class.cte(parent.alias)
        else:
            relation = self.runtime.relation_of(parent)
        self._parents_read.append((parent.unique_id, relation))
        statements, conditions = self.warehouse.statements, []
        if self.shared.flags.empty:
            conditions.append("1 = 0")
        if event_time := parent.config.get("event_time"):
            if self.batch and self.batched:
                if events := self.batched.parents.get(parent.unique_id):
                    event_time = events.time
                start, end = self.batch.event_time_start, self.batch.event_time_end
                conditions.append(statements.during(event_time, start, end))
            if sample := self.shared.flags.sample:
                conditions.append(statements.during(event_time, sample.start, sample.end))
        if isinstance(parent, Node) and parent.is_table_function:  # its name is followed by arguments
            return relation
        if not conditions or self.node.resource_type not in ("model", "snapshot"):
            return relation
        alias = f"_filtered_{parent.name}" if self.warehouse.subqueries_need_alias else ""
        return relation.incorporate(printed_as=statements.filtered(relation, " and ".join(conditions), alias))

    def metric(self, *names: str) -> Any:
        self.rendering.metrics.append(list(names))
        return self.runtime.index.named("metric", names, self.node.package_name)

    def function(self, *names: str) -> Relation:
        self.rendering.functions.append(list(names))
        function = self.runtime.index.named("function", names, self.node.package_name)
        assert isinstance(function, Node)
        return self.runtime.relation_of(function)

    def materialize(self, name: str) -> dict[str, list[Relation]]:
        if name not in self.materializations:
            return super().materialize(name)
        return {"relations": self.materializations[name](self)}

    def write(self, payload: str) -> str:
        self.node.build_path = self.runtime.write_code("run", self.node, payload)
        return ""


def set_compiled(node: Node, code: str, ctes: Mapping[str, str], renders: Renders) -> None:
    """The node gets ordinary text, and `renders` its taint."""
    renders.keep_compiled(node, code, list(ctes.values()))
    node.compiled_code = plain(code)
    node.extra_ctes = [InjectedCte(id_, plain(sql)) for id_, sql in ctes.items()]
    node.compiled = node.extra_ctes_injected = True


def ctes_of(runtime: Runtime, ephemeral: Node) -> dict[str, str]:
    """An ephemeral model's own CTE, after those of the ephemeral models that it reads."""
    with runtime.lock:
        for node in ephemerals_in_order(ephemeral, runtime.manifest.nodes, runtime.ctes):
            context = RunContext(runtime, node)
            name = runtime.warehouse.relation_class.cte(node.alias)
            cte = concatenate([f" {name} as (\n", context.compile().sql, "\n)"])
            runtime.ctes[node.unique_id] = context.ctes | {node.unique_id: cte}
        return runtime.ctes[ephemeral.unique_id]


def standalone_context(runtime: Runtime, name: str) -> RunContext:
    """For a macro or a query that is no node of the project."""
    credentials, package = runtime.warehouse.credentials, runtime.workspace.root.name
    node = Node(
        name=name,
        resource_type="operation",
        package_name=package,
        unique_id=f"operation.{package}.{name}",
        original_file_path=name,
        database=credentials.database,
        schema=credentials.schema,
    )
    return RunContext(runtime, node)
