"""Docs blocks, and macros with their descriptions."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping

from catalog.artifacts.nodes import Docs, DocsBlock, Macro
from catalog.cache import content_key
from catalog.errors import CatalogError, did_you_mean
from catalog.project.resources.parser import Parser
from catalog.project.resources.properties import MacroProperties
from catalog.project.settings import SourceFile
from catalog.project.workspace import Workspace
from catalog.templating.blocks import Block, find_blocks
from catalog.templating.macros import BUILT_IN_PACKAGE
from catalog.templating.renderer import MISSING, render

_MAY_HIDE_A_WORD = re.compile(r"\\[xuU\r\n]")  # YAML's escapes for a letter, or for no line break
_QUOTE = r"""(?:\\"|''|['"])"""  # YAML may have escaped or doubled it
# The word `doc`, with its block's name if that is written out.
_DOC = re.compile(rf"doc\b(?:\(\s*(?:{_QUOTE}\w+{_QUOTE},\s*)?{_QUOTE}([\w-]+){_QUOTE}\s*\))?")


def parse_docs_blocks(workspace: Workspace, errors: list[CatalogError]) -> dict[str, DocsBlock]:
    docs: dict[str, DocsBlock] = {}
    places: dict[str, str] = {}
    for package in workspace.packages:
        folders = package.settings.docs_paths
        for file in package.files(package.settings.source_paths if folders is None else folders, ".md"):
            try:
                for block in find_blocks(file.read(), ["docs"], file.shown):
                    doc = _docs_block(file, block)
                    if docs.setdefault(doc.unique_id, doc) is not doc:
                        message = f"the docs block '{block.name}' is also in {places[doc.unique_id]}"
                        raise CatalogError(message, file.shown, block.line)
                    places[doc.unique_id] = file.shown
            except CatalogError as error:
                errors.append(error.at(file.shown))
    return docs


def _docs_block(file: SourceFile, block: Block) -> DocsBlock:
    try:
        contents = render(block.body, lambda _: MISSING).strip()
    except CatalogError as error:
        raise error.at(file.shown, block.line) from None
    return DocsBlock(
        name=block.name,
        resource_type="doc",
        package_name=file.package.name,
        path=file.path,
        original_file_path=file.original_path,
        unique_id=f"doc.{file.package.name}.{block.name}",
        block_contents=contents,
    )


def doc_function(parser: Parser, docs: Mapping[str, DocsBlock], package: str) -> Callable[..., str]:
    search_order = (parser.workspace.root.name, package, *parser.packages)

    def doc(*names: str) -> str:
        *within, name = names
        for searched in within or search_order:
            if block := docs.get(f"doc.{searched}.{name}"):
                return block.block_contents
        hint = did_you_mean(name, (d.name for d in docs.values()))
        raise CatalogError(f"there is no docs block '{name}'.{hint}")

    return doc


class DocsKeys:
    """So that an edit of a docs block reaches only the property files that name it."""

    def __init__(self, docs: Mapping[str, DocsBlock]) -> None:
        self._by_name: dict[str, list[tuple[str, bytes]]] = defaultdict(list)
        for id_, block in docs.items():
            self._by_name[block.name].append((id_, content_key(block.block_contents)))
        self._of_all = content_key(self._by_name)

    def key_for(self, yaml: str) -> bytes:
        """A hash of the blocks that the text may read: all of them, unless each `doc` in it is a plain call."""
        names = _DOC.findall(yaml) if self._by_name else []
        if not all(names) or _MAY_HIDE_A_WORD.search(yaml):
            return self._of_all
        return content_key([self._by_name.get(name) for name in dict.fromkeys(names)])


def list_macros(parser: Parser) -> dict[str, Macro]:
    table, macros = parser.shared.macros, {}

    def calls() -> list[list[str]]:
        return [table.called_by(each.record.macro_sql, each.record.package_name) for each in table.written]

    key = parser.memo.key("macro calls", [each.record.macro_sql for each in table.written])
    all_calls = parser.cached(key, list[list[str]], calls)
    for macro, called in zip(table.written, all_calls, strict=True):
        record = macros[macro.unique_id] = macro.record
        record.depends_on.macros = [id_ for id_ in called if id_ != macro.unique_id]
    for built_in in table.packages[BUILT_IN_PACKAGE].values():
        id_ = built_in.unique_id
        macros[id_] = Macro(
            name=built_in.name, resource_type="macro", package_name=BUILT_IN_PACKAGE, unique_id=id_
        )
    _describe_macros(parser, macros)
    return macros


def _describe_macros(parser: Parser, macros: Mapping[str, Macro]) -> None:
    for entry in parser.entries("macros", MacroProperties):
        written = entry.value
        macro = macros.get(f"macro.{entry.file.package.name}.{written.name}")
        if macro is None:
            parser.warn(entry.error(f"no macro is named '{written.name}'."), "MacroNotFoundForPatch")
            continue
        macro.description = written.description
        macro.arguments = written.arguments
        macro.patch_path = entry.file_id
        macro.meta = written.meta | (written.config.get("meta") or {})
        macro.docs = Docs((written.docs | (written.config.get("docs") or {})).get("show", True))
