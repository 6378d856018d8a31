"""From a project's files to its manifest, step by step."""

import functools
import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import msgspec

from catalog.artifacts.concealer import Concealer
from catalog.artifacts.manifest import Manifest, ManifestMetadata
from catalog.artifacts.nodes import DocsBlock
from catalog.artifacts.renders import Renders
from catalog.collector import age_all
from catalog.errors import CatalogError, ProjectErrors
from catalog.graph.definitions import named
from catalog.masking.reads import cached_with_reads
from catalog.project.config.layers import SECTIONS
from catalog.project.files import YamlFile, load_all
from catalog.project.links.index import Index
from catalog.project.links.linker import link
from catalog.project.links.upstream import Upstream
from catalog.project.memo import Memo
from catalog.project.resources.documentation import DocsKeys, doc_function, list_macros, parse_docs_blocks
from catalog.project.resources.exposures import parse_exposures, parse_groups
from catalog.project.resources.nodes import parse_nodes
from catalog.project.resources.parser import Parsed, Parser
from catalog.project.resources.properties import PropertyFile
from catalog.project.resources.semantic import parse_semantic_layer
from catalog.project.resources.sources import parse_sources
from catalog.project.resources.unit_tests import parse_unit_tests
from catalog.project.settings import Package, SourceFile, render_with, vars_for
from catalog.project.typos import (
    check_config_paths,
    check_settings_files,
    misspellings,
    report_misspelling,
    report_package_slip,
    report_slip,
)
from catalog.project.workspace import Workspace
from catalog.templating.blocks import find_blocks
from catalog.templating.builtins.index import adapter_methods, built_in_macros
from catalog.templating.compilation import CodeCache
from catalog.templating.inputs import Var, Vars, tainted_settings
from catalog.templating.macros import BUILT_IN_PACKAGE, MACRO_BLOCKS, MacroTable, ProjectMacro
from catalog.templating.shared import SharedState

_NAMES = list[str]
_SECTIONS = {
    "source": "sources",
    "exposure": "exposures",
    "metric": "metrics",
    "semantic_model": "semantic_models",
    "saved_query": "saved_queries",
    "unit_test": "unit_tests",
    "function": "functions",
}


@dataclass(frozen=True)
class LoadedProject:
    workspace: Workspace
    shared: SharedState
    manifest: Manifest
    index: Index
    concealer: Concealer
    memo: Memo
    fingerprints: dict[str, bytes]  # by id, of the nodes whose parse is cached
    errors: list[CatalogError]  # only for `check`: any other command stops at them
    renderers: Mapping[str, Callable[[str], Any]]  # of the Jinja in each package's property files


def load_project(
    workspace: Workspace, *, is_check: bool = False, upstream: Upstream | None = None
) -> LoadedProject:
    """For `check`, a project with errors is loaded as far as it can be."""
    errors: list[CatalogError] = []
    manifest = Manifest(metadata=_metadata(workspace))
    code_cache = CodeCache(workspace.target_path / "cache" / "templates.msgpack")
    shared = _shared_state(workspace, manifest, list(_find_macros(workspace, code_cache, errors)), code_cache)
    manifest.docs = parse_docs_blocks(workspace, errors)
    parser = Parser(workspace, shared, errors, Memo(workspace, shared), is_check)
    check_settings_files(parser)
    parser = replace(parser, renderers=_yaml_renderers(parser, manifest.docs))
    parser = replace(parser, property_files=list(_read_property_files(parser, DocsKeys(manifest.docs))))
    manifest.selectors = _read_selectors(parser)
    manifest.groups = parse_groups(parser)
    steps = (parse_nodes, parse_sources, parse_exposures, parse_semantic_layer)
    parsed = _add(parser, manifest, chain.from_iterable(step(parser) for step in steps))
    parsed += _add(parser, manifest, parse_unit_tests(parser, manifest))
    cached = {node.unique_id: fingerprint for node, _, fingerprint in parsed if fingerprint and node.enabled}
    manifest.macros = list_macros(parser)
    with ThreadPoolExecutor(1) as saver:  # hashing and writing release the GIL
        saving = [saver.submit(cache.save) for cache in (parser.memo, code_cache)]
        check_config_paths(parser, manifest)
        shared.renders.collect(skip={id_ for id_, each in cached.items() if not each.is_tainted})
        index = link(
            parser, manifest, {node.unique_id: entry for node, entry, _ in parsed if entry}, upstream
        )
    for each in saving:
        each.result()
    if errors and not is_check:
        raise ProjectErrors(errors)
    age_all()
    concealer = Concealer(manifest, shared.renders, workspace.secrets, workspace.names["target"])
    fingerprints = {id_: each.digest for id_, each in cached.items()}
    return LoadedProject(
        workspace, shared, manifest, index, concealer, parser.memo, fingerprints, errors, parser.renderers
    )


def _add(parser: Parser, manifest: Manifest, found: Iterable[Parsed]) -> list[Parsed]:
    """Put nodes in the manifest, one by one as they are found, and give them back."""
    added = []
    for parsed in found:
        added.append(parsed)
        node, entry = parsed.node, parsed.entry
        section = getattr(manifest, _SECTIONS.get(node.resource_type, "nodes"))
        if not node.enabled:
            manifest.disabled.setdefault(node.unique_id, []).append(node)
        elif (earlier := section.setdefault(node.unique_id, node)) is not node:
            kind, place = node.resource_type.replace("_", " "), parser.shared.shown_path(earlier)
            error = CatalogError(f"the {kind} '{node.name}' is also defined in {place}")
            if entry and entry.file.original_path == node.original_file_path:
                entry.locate(error)
            parser.errors.append(error.at(parser.shared.shown_path(node)))
    return added


def _find_macros(
    workspace: Workspace, cache: CodeCache, errors: list[CatalogError]
) -> Iterator[ProjectMacro]:
    for package in workspace.packages:
        settings, seen = package.settings, dict[str, ProjectMacro]()
        folders = [*settings.macro_paths, *(f"{p}/generic" for p in settings.test_paths)]
        for file in package.files(folders, ".sql"):
            try:
                for block in find_blocks(file.read(), MACRO_BLOCKS, file.shown):
                    macro = ProjectMacro(block, package.name, file.original_path, file.shown, cache)
                    if (earlier := seen.setdefault(macro.name, macro)) is macro:
                        yield macro
                    else:
                        message = f"the macro '{macro.name}' is also defined in {earlier.location[0]}"
                        errors.append(CatalogError(message, *macro.location))
            except CatalogError as error:
                errors.append(error)


def _shared_state(
    workspace: Workspace, manifest: Manifest, macros: list[ProjectMacro], code_cache: CodeCache
) -> SharedState:
    root, packages = workspace.root, workspace.packages
    orders = {entry.macro_namespace: entry.search_order for entry in root.settings.dispatch}
    prefixes = workspace.warehouse.dispatch_prefixes
    is_explicit = workspace.behaviours.require_explicit_package_overrides_for_builtin_materializations
    names = [package.name for package in packages]
    table = MacroTable(
        macros, built_in_macros(), names, prefixes, orders, packages_replace_materializations=not is_explicit
    )
    _check_dispatch(root, table)
    vars_ = {package.name: vars_for(package, root, workspace.flags.vars) for package in packages}
    return SharedState(
        flags=workspace.flags,
        report=workspace.report,
        warehouse=workspace.warehouse,
        macros=table,
        adapter_methods=adapter_methods(),
        code_cache=code_cache,
        names=workspace.names,
        vars=vars_,
        renders=Renders(manifest, vars_),
        folders={package.name: package.prefix for package in packages},
        run_config=_run_config(workspace),
    )


def _check_dispatch(root: Package, table: MacroTable) -> None:
    """Report a broken `search_order` once. Every node is named through dispatch, so each would otherwise fail."""
    try:
        for part in ("database", "schema", "alias"):
            if not table.own(name := f"generate_{part}_name", root.name):
                table.dispatch(name, BUILT_IN_PACKAGE, root.name)
    except CatalogError as error:
        index = [entry.macro_namespace for entry in root.settings.dispatch].index(BUILT_IN_PACKAGE)
        message = f"{error.message}: end this `search_order` with {BUILT_IN_PACKAGE}"
        raise root.file.error(message, "dispatch", index, "search_order") from None


class _DeclaredVars(dict[str, Any]):
    def to_dict(self) -> dict[str, Any]:
        return dict(self)


def _run_config(workspace: Workspace) -> dict[str, Any]:
    def described(package: Package) -> dict[str, Any]:
        place = {"project_name": package.name, "project_root": str(package.folder)}
        configs = {name: package.rendered.get(name, {}) for names in SECTIONS.values() for name in names}
        declared = {"vars": _DeclaredVars(Vars(package.settings.vars, {}))}
        return configs | msgspec.structs.asdict(package.settings) | place | declared

    target = workspace.names["target"]
    return described(workspace.root) | {
        **{name: target[name] for name in ("profile_name", "target_name", "threads")},
        "credentials": target,
        "quoting": dict(vars(workspace.warehouse.names.quoting)),
        "args": workspace.names["invocation_args_dict"],
        "cli_vars": tainted_settings(workspace.flags.vars, "var "),
        "dependencies": {package.name: described(package) for package in workspace.packages},
    }


def _metadata(workspace: Workspace) -> ManifestMetadata:
    return ManifestMetadata(
        **msgspec.structs.asdict(workspace.metadata("manifest", 12)),
        project_name=workspace.root.name,
        project_id=hashlib.md5(workspace.root.name.encode()).hexdigest(),
        adapter_type=workspace.target.type,
        quoting=dict(vars(workspace.warehouse.names.quoting)),
    )


def _yaml_renderers(parser: Parser, docs: dict[str, DocsBlock]) -> dict[str, Callable[[str], Any]]:
    def renderer(package: str) -> Callable[[str], Any]:
        names = {"var": Var(parser.shared.vars[package]), "doc": doc_function(parser, docs, package)}
        # Thousands of columns share a few templates, such as one `doc` call.
        return cached_with_reads(render_with({**parser.shared.names, **names}))

    return {package: renderer(package) for package in parser.packages}


def _read_property_files(parser: Parser, docs: DocsKeys) -> Iterator[PropertyFile]:
    found: list[tuple[SourceFile, YamlFile]] = []
    for package in parser.workspace.packages:
        for file in package.files(package.settings.source_paths, ".yml", ".yaml"):
            with parser.collecting(file.shown):
                found.append((file, YamlFile(file.shown, file.read())))
    contents = load_all([yaml for _, yaml in found], parser.workspace.target_path / "cache")
    for (file, yaml), packed in zip(found, contents, strict=True):
        try:
            yield _property_file(parser, file, yaml, packed, docs.key_for(yaml.text))
        except CatalogError as error:
            parser.errors.append(error.at(file.shown))


def _property_file(
    parser: Parser, file: SourceFile, yaml: YamlFile, packed: bytes, docs_key: bytes
) -> PropertyFile:
    is_own = file.package is parser.workspace.root
    report = functools.partial(report_slip if is_own else report_package_slip, parser)
    loaded: list[dict[str, Any]] = []

    def content() -> dict[str, Any]:
        if not loaded:
            loaded.append(msgspec.msgpack.decode(packed) if packed else yaml.load(report))
        return loaded[0]

    def checked_sections() -> list[str]:
        for slip in misspellings(yaml, content()) if is_own else ():
            report_misspelling(parser, slip)
        return [str(section) for section, items in content().items() if items]

    sections = parser.cached(parser.memo.key("sections", is_own, yaml.key), _NAMES, checked_sections)
    render = parser.renderers[file.package.name]
    return PropertyFile(file, yaml, content, sections, render, docs_key, parser.errors)


def _read_selectors(parser: Parser) -> dict[str, Any]:
    root, selectors = parser.workspace.root, {}
    if (path := root.folder / "selectors.yml").exists():
        with parser.collecting(path.name):
            file = YamlFile.read(path, path.name)
            content = file.rendered(file.load(), parser.renderers[root.name], lambda _: False)
            listed = file.convert(content.get("selectors") or [], list[dict[str, object]], "selectors")
            selectors = {str(each.get("name")): each for each in listed}
            for index, selector in enumerate(listed):
                try:
                    named(str(selector.get("name")), selectors)
                except CatalogError as error:
                    parser.errors.append(file.locate(error, ("selectors", index)))
    return selectors
