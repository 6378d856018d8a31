"""`llms.txt`, the site's index for assistants, and the Markdown that it links to."""

import math
from collections.abc import Iterator

from catalog.dictionary.entries import TABLES
from catalog.dictionary.export.markup import index_markdown, table_markdown
from catalog.portal.addresses import SiteFile, safe_name
from catalog.portal.pages.renderer import Renderer

MOST_FILES = 300  # static hosts limit a site's files, so the tables of a large project share them


def llms_files(renderer: Renderer) -> Iterator[SiteFile]:
    dictionary = renderer.dictionary
    tables = [entry for entry in dictionary.listed() if entry.kind in TABLES]
    tables.sort(key=lambda entry: (entry.layer, entry.name, entry.id))
    per_file = math.ceil(len(tables) / MOST_FILES) or 1
    paths: dict[str, str] = {}
    for number, start in enumerate(range(0, len(tables), per_file), 1):
        group = tables[start : start + per_file]
        path = f"llms/{safe_name(group[0].id) if per_file == 1 else number}.md"
        paths |= {entry.id: path for entry in group}
        yield SiteFile(path, "\n".join(table_markdown(dictionary.entries, entry) for entry in group).encode())
    yield SiteFile("llms.txt", index_markdown(dictionary, paths).encode())


def is_for_assistants(path: str) -> bool:
    return path == "llms.txt" or path.startswith("llms/")
