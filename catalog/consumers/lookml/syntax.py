"""A LookML file as nested blocks that know their lines, and how one block is laid over another."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from lkml import tokens, tree
from lkml.lexer import Lexer
from lkml.parser import Parser

from catalog.consumers.record import Place
from catalog.errors import CatalogError

CONSTANT = re.compile(r"@\{\s*(\w+)\s*\}")
# A refinement or an extension adds to these lists, and replaces any other.
_ADDITIVE = ("extends", "filters", "include")


class Text(NamedTuple):
    value: str
    place: Place


@dataclass(eq=False)
class Block:
    """`kind: name { ... }`, or a whole file."""

    kind: str
    name: str
    place: Place
    texts: dict[str, Text] = field(default_factory=dict)
    lists: dict[str, list[tuple[str, str]]] = field(default_factory=dict)  # `[a, b: "c"]`: (a, ""), (b, c)
    blocks: list["Block"] = field(default_factory=list)

    def get(self, key: str, default: str = "") -> str:
        return self.texts[key].value if key in self.texts else default

    def names(self, key: str) -> list[str]:
        return [name for name, _ in self.lists.get(key, ())]

    def all(self, *kinds: str) -> list["Block"]:
        return [block for block in self.blocks if block.kind in kinds]

    def one(self, kind: str) -> "Block | None":
        return next(iter(self.all(kind)), None)

    def filters(self) -> list[tuple[str, str]]:
        """Fields and their filter expressions, in either spelling."""
        older = [(block.get("field"), block.get("value")) for block in self.all("filters")]
        return self.lists.get("filters", []) + older


def parse(text: str, path: str, constants: Mapping[str, str]) -> Block:
    lexer = _Lexer(text)
    try:
        document = Parser(lexer.scan()).parse()
        return _filled(Block("file", "", Place(path)), document.container, constants)
    except IndexError:
        cause, line = "a quote isn't closed", lexer.tokens[-1].line_number
    except SyntaxError as error:
        found = re.search(r"on line (\d+)", str(error))
        cause, line = "a bracket, a colon or a value is missing or misplaced", int(found[1]) if found else 1
    except KeyError as error:
        cause, line = f"a block has `{str(error).split(chr(34))[1]}` twice", None
    except RecursionError:
        cause, line = "its blocks are nested too deeply", None
    raise CatalogError(f"this isn't valid LookML: {cause}", path, line)


def with_constants(text: str, constants: Mapping[str, str]) -> str:
    return CONSTANT.sub(lambda found: constants.get(found[1], found[0]), text)


def merged(layers: Sequence[Block]) -> Block:
    """Later layers win. Inner blocks of one kind and name are merged in the same way."""
    if len(layers) == 1:
        return layers[0]
    whole = Block(layers[-1].kind, layers[-1].name, layers[-1].place)
    inner: dict[object, list[Block]] = {}
    for layer in layers:
        whole.texts |= layer.texts
        for key, items in layer.lists.items():
            whole.lists[key] = whole.lists.get(key, []) + items if key in _ADDITIVE else items
        for block in layer.blocks:
            is_single = block.name or block.kind in ("derived_table", "always_filter", "conditionally_filter")
            if block.kind == "case":
                inner["case"] = [block]
            else:
                inner.setdefault((block.kind, block.name) if is_single else block, []).append(block)
    whole.blocks = [merged(blocks) for blocks in inner.values()]
    return whole


def _filled(block: Block, container: tree.ContainerNode | None, constants: Mapping[str, str]) -> Block:
    for item in container.items if container else ():
        key = item.type.value
        place = Place(block.place.path, item.type.line_number)
        if isinstance(item, tree.BlockNode):
            inner = Block(key, item.name.value if item.name else "", place)
            block.blocks.append(_filled(inner, item.container, constants))
        elif isinstance(item, tree.ListNode):
            block.lists.setdefault(key, []).extend(
                (each.type.value, each.value.value) if isinstance(each, tree.PairNode) else (each.value, "")
                for each in item.items
            )
        elif key == "include":
            block.lists.setdefault(key, []).append((with_constants(item.value.value, constants), ""))
        else:
            value = item.value.value
            if isinstance(item.value, tree.QuotedSyntaxToken):
                value = value.replace('\\"', '"')
            elif lines := item.value.prefix.count("\n"):
                place = Place(place.path, (place.line or 1) + lines)
            value = re.sub(r"(\$\{[\w.]+)::\w+\}", r"\1}", value)  # `${created::date}` only casts
            block.texts[key] = Text(with_constants(value, constants).strip(), place)
    return block


class _Lexer(Lexer):
    """lkml's own never returns from a lone semicolon, and doesn't say where `;;` is missing."""

    def peek_multiple(self, length: int) -> str:
        ahead = super().peek_multiple(length)
        if ahead[:1] == ";" and ahead[:2] != ";;":
            raise CatalogError("this isn't valid LookML: it has a stray semicolon", line=self.line_number)
        return ahead

    def scan_expression_block(self) -> tokens.ExpressionBlockToken:
        end = self.text.find(";;", self.index)
        if end < 0:
            raise CatalogError("this isn't valid LookML: its SQL doesn't end with ;;", line=self.line_number)
        sql, self.index = self.text[self.index : end], end
        self.line_number += sql.count("\n")
        return tokens.ExpressionBlockToken(sql, self.line_number)
