"""`docs scaffold`: parse, compile and trace, then hand the property files to `catalog.scaffolding`."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from catalog.api.affected import invoke
from catalog.api.invocation import Invocation
from catalog.api.knowledge import Knowledge
from catalog.api.offline import compile_offline
from catalog.artifacts.catalog import Catalog, CatalogColumn, CatalogTable, TableMetadata
from catalog.artifacts.concealer import searchable_secrets
from catalog.artifacts.nodes import Tabular
from catalog.artifacts.reader import Artifacts
from catalog.artifacts.unmanaged import with_unmanaged
from catalog.artifacts.warehouse import WarehouseFacts
from catalog.dictionary.build.assembly import build_dictionary
from catalog.dictionary.build.redaction.artifacts import discreet
from catalog.engine.compiler import Compiler
from catalog.engine.introspection import add_seed_headers, introspect
from catalog.errors import CatalogError, ProjectErrors
from catalog.lineage.project import Tracer
from catalog.lineage.relations import Relations
from catalog.lineage.runner import Runner
from catalog.masking.redaction import LABEL, REDACTED, has_credentials
from catalog.masking.taint import pieces_of, plain
from catalog.project.settings import PROJECT_FILE
from catalog.project.workspace import Workspace
from catalog.scaffolding.descriptions import authors_text_only, lasting_comments
from catalog.scaffolding.planner import Options, Planner
from catalog.scaffolding.properties import ProjectFiles, Properties
from catalog.scaffolding.results import FileChange, Scaffold
from catalog.scaffolding.spelling import Spelling
from catalog.scaffolding.writing import write_all

_BOM = "\ufeff"
_NAMES = [re.compile(each) for each in (r"(\w+)", r'"([^"\n]*)"', r"`([^`\n]*)`")]


def scaffold(workspace: Workspace, *, write: bool, types: bool, include_schemas: Sequence[str]) -> Scaffold:
    if include_schemas and workspace.flags.offline:
        raise CatalogError("--include-schema asks the warehouse, so it can't go with --offline")
    invocation = invoke(workspace)
    manifest, root = invocation.manifest, workspace.root
    stored = _property_files(workspace)  # before the slow steps, so that a save during them is noticed
    tables: dict[str, Tabular] = {id_: node for id_, node in manifest.nodes.items() if node.is_refable}
    tables |= manifest.sources
    own = sorted((t for t in tables.values() if t.package_name == root.name), key=lambda t: t.unique_id)
    selected = invocation.choose(("model", "seed", "snapshot", "source"))
    invocation.mention_default_selector("scaffolded")
    artifacts, runner = _gather(invocation, set(tables), selected, include_schemas)
    artifacts = discreet(artifacts, workspace.secrets, root.folder)
    tracer = Tracer(artifacts, runner, root.folder)
    lineage = tracer.trace_all()
    for id_ in artifacts.warehouse.unmanaged:  # each is about to be a source, which has no lineage
        lineage.nodes.pop(id_, None)
    artifacts = _with_seeds_columns(artifacts, tracer.relations)

    properties = Properties(_project_files(invocation, stored))
    entries = build_dictionary(authors_text_only(artifacts, properties, own), lineage).entries
    names = [name for table in own for name in table.columns]
    traits = workspace.warehouse.names.traits
    spelling = Spelling(traits.fold, traits.ignores_case, sum(map(str.isupper, names)) * 2 > len(names))
    comments = lasting_comments(artifacts.catalog, own)
    options = Options(selected, types, spelling, _privacy_test(invocation, properties), comments)
    result = Planner(entries, tables, own, properties, options).plan()
    for path, document in sorted(properties.documents.items()):
        if (text := document.edited()) != document.text:
            before = stored.get(path)
            result.changes.append(
                FileChange(path, before, _BOM + text if (before or "")[:1] == _BOM else text)
            )
    if write:
        write_all(root.folder, result.changes)
    return replace(result, is_written=write)


def _gather(
    invocation: Invocation, tables: set[str], selected: set[str], include_schemas: Sequence[str]
) -> tuple[Artifacts, Runner]:
    """Every table is compiled, since a description may come from far outside the selection."""
    workspace, concealer = invocation.workspace, invocation.concealer
    if workspace.flags.offline:
        done = compile_offline(invocation, tables)
        catalog, facts, errors, runner = done.catalog, done.facts, done.errors, done.runner
    else:
        with invocation.runtime(tables, "read") as runtime:
            catalog, facts = introspect(
                workspace, invocation.manifest, tables, include_schemas=include_schemas
            )
            add_seed_headers(runtime, catalog, facts)
            compiler = Compiler(runtime, both_forms=True)
            workspace.warehouse.known = knowledge = Knowledge(compiler, lambda: (catalog, facts))
            compiler.compile_selected()
        errors, runner = compiler.errors, knowledge.runner
    _refuse_errors(catalog, [error for id_, error in errors.items() if id_ in selected])
    stored: WarehouseFacts = concealer.stored(facts)
    manifest, catalog = with_unmanaged(
        concealer.stored(invocation.manifest), concealer.stored(catalog), stored
    )
    return Artifacts(manifest=manifest, catalog=catalog, warehouse=stored), runner


def _with_seeds_columns(artifacts: Artifacts, relations: Relations) -> Artifacts:
    """A seed's file stands in for a table that isn't loaded, also for a source that points at it."""
    catalog, manifest = artifacts.catalog, artifacts.manifest
    nodes, sources = dict(catalog.nodes), dict(catalog.sources)
    seeds = [id_ for id_, node in manifest.nodes.items() if node.resource_type == "seed"]
    for ids, tables in ((seeds, nodes), (list(manifest.sources), sources)):
        for id_ in ids:
            if id_ not in tables and (known := relations.get(id_)) and known.has_all_columns:
                columns = {
                    name: CatalogColumn(type_, i, name) for i, (name, type_) in enumerate(known.columns)
                }
                tables[id_] = CatalogTable(TableMetadata(), columns)
    return replace(artifacts, catalog=replace(catalog, nodes=nodes, sources=sources))


def _refuse_errors(catalog: Catalog, errors: list[CatalogError]) -> None:
    """`--check` must not pass just because it couldn't look."""
    if errors := [*errors, *map(CatalogError, catalog.errors or ())]:
        raise ProjectErrors(errors)


def _property_files(workspace: Workspace) -> dict[str, str]:
    """With their BOMs and line ends. The parse has shown that they are UTF-8."""
    return {
        file.shown: (package.folder / file.original_path).read_bytes().decode()
        for package in workspace.packages
        for file in package.files(package.settings.source_paths, ".yml", ".yaml")
    }


def _project_files(invocation: Invocation, stored: dict[str, str]) -> ProjectFiles:
    root, *packages = invocation.workspace.packages
    home = root.folder.resolve()
    # A project's own tests often install it as a package, from the folder above them.
    installed = [p.folder.resolve() for p in packages if not home.is_relative_to(p.folder.resolve())]

    def may_write(path: str) -> bool:
        written, real = root.folder / path, (root.folder / path).resolve()
        if not real.is_relative_to(home) or any(map(real.is_relative_to, installed)):
            return False
        if any(path.startswith(package.prefix) for package in packages) or written.name == PROJECT_FILE:
            return False
        is_searched = any(written.is_relative_to(root.folder / each) for each in root.settings.source_paths)
        return path in stored or (is_searched and not written.exists() and not root.is_ignored(path))

    return ProjectFiles(
        name=root.name,
        model_folder=Path(next(iter(root.settings.model_paths), "models")).as_posix(),
        prefixes={package.name: package.prefix for package in (root, *packages)},
        texts={path: text.removeprefix(_BOM) for path, text in stored.items()},
        may_write=cache(may_write),
        render=lambda package, text: plain(invocation.project.renderers[package](text)),
    )


def _privacy_test(invocation: Invocation, properties: Properties) -> Callable[[str], bool]:
    """Whether a text has a secret or the mask of one, or is a name that an environment variable made."""
    renders = invocation.project.shared.renders
    used = [piece.text for reads in renders.reads.values() for piece in reads.values if piece.secret]
    secrets = searchable_secrets([*invocation.workspace.secrets, *used])
    compiled = map(renders.compiled_code_of, invocation.manifest.nodes.values())
    made = {name for code in compiled for name in _names_from_outside(code)}
    made.update(name.lower() for name in properties.names_from_environment())
    if made:  # a variable may also just pick a name that the project's files spell
        code = [node.raw_code for node in invocation.manifest.nodes.values()]
        code += [macro.macro_sql for macro in invocation.manifest.macros.values()]
        made -= set(re.findall(r"\w+", " ".join([*code, *properties.files.texts.values()]).lower()))

    def is_private(text: str) -> bool:
        if REDACTED in text or LABEL.search(text) or has_credentials(text):
            return True
        return text.lower() in made or any(secret in text for secret in secrets)

    return is_private


def _names_from_outside(code: str) -> Iterator[str]:
    """In lower case: the words and quoted names of which some part is a secret or an environment variable's."""
    spans, start = [], 0
    for piece in pieces_of(code):
        if piece.secret or "env_var" in piece.origin:
            spans.append((start, start + len(piece.text)))
        start += len(piece.text)
    for pattern in _NAMES if spans else ():
        for name in pattern.finditer(plain(code)):
            if any(start < name.end() and name.start() < end for start, end in spans):
                yield name[1].lower()
