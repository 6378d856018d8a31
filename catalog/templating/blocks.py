"""Finding the `{% macro %}`, `{% docs %}` and similar blocks of a file without compiling it."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from catalog.errors import CatalogError
from catalog.templating.shapes import TAG

_OPENER = re.compile(r"\{[{%#]")
_STATEMENT = re.compile(r"\{%[-+]?\s*(\w+)\s*([A-Za-z_][\w-]*)?(.*?)[-+]?%\}", re.DOTALL)
_END_RAW = re.compile(r"\{%[-+]?\s*endraw\s*[-+]?%\}")


class Block(NamedTuple):
    kind: str
    name: str
    signature: str  # the rest of the opening tag
    body: str
    text: str  # with both tags
    line: int
    strips_start: bool  # whether a `-` in a tag strips the body's white space
    strips_end: bool


def find_blocks(text: str, kinds: Collection[str], path: str) -> Iterator[Block]:
    opened: tuple[re.Match[str], int] | None = None
    position = counted = 0
    line = 1
    while opener := _OPENER.search(text, position):
        tag = TAG.match(text, opener.start())
        position = tag.end() if tag else opener.end()
        if tag and opener[0] == "{#" and not tag[0].endswith("#}"):
            raise CatalogError(
                "this comment is never closed with #}", path, text.count("\n", 0, tag.start()) + 1
            )
        statement = tag and _STATEMENT.fullmatch(text, tag.start(), tag.end())
        if not statement:
            continue
        word = statement[1]
        if word == "raw" and (end := _END_RAW.search(text, position)):
            position = end.end()
        elif word in kinds:
            line += text.count("\n", counted, statement.start())
            counted = statement.start()
            if opened:
                break
            if not statement[2]:
                raise CatalogError(f"this {word} block has no name", path, line)
            opened = statement, line
        elif opened and word == f"end{opened[0][1]}":
            start, first_line = opened
            body, whole = text[start.end() : statement.start()], text[start.start() : statement.end()]
            strips = start[0].endswith("-%}"), statement[0].startswith("{%-")
            yield Block(start[1], start[2], start[3], body, whole, first_line, *strips)
            opened = None
    if opened:
        kind, name = opened[0][1], opened[0][2]
        raise CatalogError(f"the {kind} '{name}' is never closed with {{% end{kind} %}}", path, opened[1])
