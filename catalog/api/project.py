"""`catalog.Project`: every command, for programs."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from catalog.api import queries
from catalog.api.affected import invoke
from catalog.api.claims import PROJECT_FILES, claiming
from catalog.api.invocation import RUNS, Invocation
from catalog.api.results import Compilation, Docs, FreshnessCheck, Preview, Run
from catalog.artifacts.manifest import Manifest
from catalog.artifacts.metadata import TARGET_KEY
from catalog.artifacts.nodes import GraphNode
from catalog.artifacts.results import FAILED
from catalog.engine.journal import latest_results
from catalog.errors import CatalogError
from catalog.events import Event, Report, ignore
from catalog.flags import Flags, read_flags
from catalog.graph.state import State
from catalog.masking.redaction import REDACTED, UNSAVED
from catalog.masking.taint import plain
from catalog.project.cleanup import clean
from catalog.project.packages.requirements import Requirement
from catalog.project.settings import find_project
from catalog.project.workspace import Workspace, open_workspace, read_root, target_path, with_project_flags

if TYPE_CHECKING:
    from catalog.api.docs.from_project import Surveyed
    from catalog.api.docs.options import DocsOptions
    from catalog.checking.findings import CheckReport
    from catalog.dictionary.lookups import DataDictionary
    from catalog.scaffolding.results import Scaffold

# What `ls` lists unless asked for other kinds.
_LISTED = (*RUNS["build"], "source", "metric", "semantic_model")


class Project:
    """A dbt project. It holds only its settings: each command reads the files afresh and closes what it opens.

    Commands take the command line's flags as keywords, such as `select="orders+"` or `full_refresh=True`;
    those given here are every command's defaults. A node's failure is in the result. What stops a command
    from running raises `CatalogError`.
    """

    def __init__(
        self,
        project_dir: str | Path | None = None,
        profiles_dir: str | Path | None = None,
        *,
        on_event: Report = ignore,
        **flags: Any,
    ) -> None:
        self._report = on_event
        self._defaults = flags | {
            "project_dir": project_dir or os.environ.get("DBT_PROJECT_DIR"),
            "profiles_dir": profiles_dir or os.environ.get("DBT_PROFILES_DIR"),
        }

    # Reading

    def parse(self, **flags: Any) -> Manifest:
        invocation = self._invoke("parse", flags)
        invocation.write("manifest.json", invocation.manifest)
        return invocation.manifest

    def ls(self, *, without_secrets: bool = False, **flags: Any) -> list[GraphNode]:
        invocation = self._invoke("list", flags)
        manifest = invocation.manifest
        nodes = (invocation.concealer.stored(manifest) if without_secrets else manifest).graph_nodes()
        asked = set(invocation.flags.resource_types) - {"default"}
        kinds = (*_LISTED, *asked, *(["analysis"] if "all" in asked else []))
        invocation.write("manifest.json", invocation.manifest)
        return [nodes[id_] for id_ in sorted(invocation.choose(kinds))]

    def check(self, *, consumers: Sequence[str | Path] = (), **flags: Any) -> "CheckReport":
        """What a build would reject, or let pass by mistake. It never connects, and writes only caches."""
        from catalog.api.check import check_project

        # Macros ask which command is running, and must print what a build would get.
        given = self._flags("build", flags)
        with self._claiming(given, reads=[PROJECT_FILES]):
            return check_project(given, self._report, consumers)

    def compile(self, inline: str | None = None, **flags: Any) -> Compilation:
        with self._working("compile", flags) as invocation:
            with invocation.runtime(() if inline else invocation.choose(), "read") as runtime:
                if inline:
                    context = queries.compile_inline(runtime, inline)
                    sql = context.values["sql"]
                    printable = invocation.concealer.code(context.node, sql)
                    return Compilation(invocation.manifest, {"inline": sql}, {}, {"inline": printable})
                compilation = invocation.compile(runtime)
            for id_, code in compilation.code.items():
                node = invocation.manifest.nodes[id_]
                node.compiled_path = runtime.write_code("compiled", node, code)
            invocation.write("manifest.json", invocation.manifest)
        return compilation

    def show(self, inline: str | None = None, limit: int = 5, **flags: Any) -> list[Preview]:
        """The first rows of each selected node, or of an inline query. A negative limit means all."""
        with self._working("show", {"indirect_selection": "empty"} | flags) as invocation:
            return queries.preview(invocation, inline, limit)

    # Building

    def build(self, **flags: Any) -> Run:
        return self._run("build", flags)

    def run(self, **flags: Any) -> Run:
        return self._run("run", flags)

    def seed(self, **flags: Any) -> Run:
        return self._run("seed", flags)

    def snapshot(self, **flags: Any) -> Run:
        return self._run("snapshot", flags)

    def test(self, **flags: Any) -> Run:
        return self._run("test", flags)

    def clone(self, **flags: Any) -> Run:
        return self._run("clone", flags)

    def run_operation(self, macro: str, args: dict[str, Any] | None = None, **flags: Any) -> Run:
        with self._working("run-operation", flags | {"macro": macro, "args": args}) as invocation:
            return queries.run_operation(invocation)

    def source_freshness(self, output: str | Path | None = None, **flags: Any) -> FreshnessCheck:
        with self._working("freshness", flags) as invocation:
            invocation.write("manifest.json", invocation.manifest)
            path = Path(output).absolute() if output else "sources.json"
            return invocation.check_freshness(path, standalone=True)

    def retry(self, **flags: Any) -> Run:
        """Run again, with the same flags, whatever the last build or `run-operation` failed or skipped."""
        given = self._flags("retry", flags)
        root = read_root(given, self._report)
        target = target_path(root, given)
        state = State(root.folder / given.state if given.state else target, target)
        last = state.results
        command = last.args.get("which", "")
        repeated = {name: value for name, value in last.args.items() if name in _REPEATED}
        flags = repeated | {name: value for name, value in flags.items() if value and name != "state"}
        results = latest_results(state.folder, last)
        left = [result for result in results if result.status in (*FAILED, "skipped")]
        if command not in (*RUNS, "run-operation"):
            raise CatalogError(f"the last results are from `{command}`, which has nothing to retry")
        if not left:
            # A later command may have failed without writing that file.
            found = f"run_results.json is from `{command}`, and has nothing that failed or was skipped"
            self._report(Event(f"Nothing to retry: {found}. `source freshness` is never retried."))
            return Run([])
        flags["vars"] = {
            name: UNSAVED if REDACTED in str(value) else value
            for name, value in last.args.get("vars", {}).items()
        } | given.vars
        if REDACTED in str(flags.get("args")):
            raise CatalogError("the last command was given a secret, which wasn't saved: repeat that command")
        with self._working(command, flags) as invocation:
            if command == "run-operation":
                return queries.run_operation(invocation)
            invocation.refuse_unsaved_vars({result.unique_id for result in left})
            if last.metadata.env.get(TARGET_KEY) not in (None, invocation.workspace.target.name):
                for result in left:  # what was committed is in the other target
                    result.adapter_response = {}
            return invocation.run(command, left)

    # The portal

    def docs_generate(self, **flags: Any) -> Docs:
        """Also takes the first group of `DocsOptions`. With `include_schemas`, a profile is enough: no project."""
        from catalog.api.docs.from_project import generate
        from catalog.api.docs.options import refuse_connecting, split_options
        from catalog.api.settings_file import home_and_settings

        options, flags = split_options(flags)
        given = self._flags("build" if options.build else "generate", flags)
        if given.offline:
            refuse_connecting(options)
        home, settings = home_and_settings(given.project_dir)
        if settings.projects:
            from catalog.api.docs.from_projects import generate_for_projects

            options = replace(
                options,
                settings=settings,
                target_path=Path(given.project_dir or ".", given.target_path or "target"),
            )
            return generate_for_projects(settings.projects, options, given, self._report, home, self._survey)
        with self._documenting(options, given) as workspace:
            return generate(workspace, options)

    def _survey(self, options: "DocsOptions", given: Flags) -> "Surveyed":
        from catalog.api.docs.from_project import survey_project

        with self._documenting(options, given) as workspace:
            return survey_project(workspace, options)

    @contextmanager
    def _documenting(self, options: "DocsOptions", given: Flags) -> Iterator[Workspace]:
        """The project, held for `docs generate`."""
        from catalog.api.docs.stand_in import project_or_stand_in

        with ExitStack() as stack:
            located = stack.enter_context(project_or_stand_in(given)) if options.include_schemas else given
            stack.enter_context(self._claiming(located, reads=[PROJECT_FILES]))
            workspace = open_workspace(located, self._report)
            # Unless it builds, it opens the database before the project is parsed.
            is_early = not (options.build or options.empty_catalog or given.offline)
            files = workspace.warehouse.session.files() if is_early else []
            # Other target paths may share the site's folder.
            site = [str(options.site_dir.resolve())] if options.site_dir else []
            stack.enter_context(self._claiming(located, reads=map(str, files), changes=site))
            yield workspace

    def docs_scaffold(
        self, *, write: bool = False, types: bool = False, include_schemas: Sequence[str] = (), **flags: Any
    ) -> "Scaffold":
        """The YAML that is missing. With `write`, it is added to the project's files: all of it, or none."""
        from catalog.api.scaffold import scaffold

        given = self._flags("generate", flags)
        schemas = [include_schemas] if isinstance(include_schemas, str) else include_schemas
        with self._claiming(given, reads=[PROJECT_FILES], changes=["the property files"] if write else []):
            workspace = open_workspace(given, self._report)
            return scaffold(workspace, write=write, types=types, include_schemas=schemas)

    def dictionary(self, **flags: Any) -> "DataDictionary":
        """The look-ups, on what `docs_generate` last published."""
        from catalog.api.lookups import open_target

        return open_target(self.target_path(**flags), self._report)

    def target_path(self, **flags: Any) -> Path:
        given = self._flags("parse", flags)
        return target_path(read_root(given, self._report), given)

    # Housekeeping

    def deps(self, *, upgrade: bool = False, lock: bool = False, **flags: Any) -> list[Requirement]:
        from catalog.project.packages.installer import install_packages

        given = self._flags("deps", flags)
        with self._claiming(given, changes=[PROJECT_FILES]):
            root = read_root(given, self._report)
            return install_packages(
                root, with_project_flags(given, root), self._report, upgrade=upgrade, lock_only=lock
            )

    def clean(self, **flags: Any) -> list[Path]:
        """Gives the paths that were removed."""
        given = self._flags("clean", flags)
        with self._claiming(given, changes=[PROJECT_FILES]):
            return clean(read_root(given, self._report), self.target_path(**flags), self._report)

    def debug(self, **flags: Any) -> dict[str, Any]:
        """Check the project file, the profile and the connection. Gives the target's settings, without secrets."""
        workspace = open_workspace(self._flags("debug", flags), self._report)
        warehouse, settings = workspace.warehouse, dict(plain(workspace.names["target"]))
        report = workspace.report  # which hides secrets
        report(Event(f"Project: {workspace.root.name} in {workspace.root.folder}"))
        report(Event(f"Profile: {workspace.target.profile_name} in {workspace.target.file.shown}"))
        for name, value in settings.items():
            if value not in (None, [], {}) and name not in ("target_name", "profile_name", "dbname"):
                report(Event(f"  {name}: {value}"))
        with warehouse.session.opened("read", report):
            warehouse.session.query(warehouse.statements.select_values(["1 as answer"]))
        report(Event("Connection test: OK. All checks passed!"))
        return settings

    def _run(self, command: str, flags: dict[str, Any]) -> Run:
        with self._working(command, flags) as invocation:
            return invocation.run(command)

    @contextmanager
    def _working(self, command: str, flags: dict[str, Any]) -> Iterator[Invocation]:
        """An invocation that holds a read lock on the project's files, so `clean` and `deps` wait for it."""
        with self._claiming(self._flags(command, flags), reads=[PROJECT_FILES]):
            yield self._invoke(command, flags)

    def _claiming(self, flags: Flags, **things: Iterable[str]) -> AbstractContextManager[None]:
        return claiming(find_project(flags.project_dir), flags.which, self._report, **things)

    def _invoke(self, command: str, flags: dict[str, Any]) -> Invocation:
        return invoke(open_workspace(self._flags(command, flags), self._report))

    def _flags(self, command: str, flags: dict[str, Any]) -> Flags:
        return read_flags(self._defaults, flags, {"which": command})


# The flags that `retry` takes from the last command. Its selection is replaced by what is left to do.
_REPEATED = (
    "vars", "target", "profile", "threads", "full_refresh", "fail_fast", "empty", "store_failures", "state", "defer",
    "defer_state", "favor_state", "event_time_start", "event_time_end", "warn_error", "macro", "args",
    "sample", "warn_error_options",
)  # fmt: skip
