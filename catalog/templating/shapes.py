"""A template as its top-level statements, each without its text and string arguments.

Compiling is nearly all of Jinja's cost, and most of a project's statements differ only in their SQL and
in the names that they `ref`. With those lifted out, one compiled shape serves hundreds of files.
"""

import functools
import re
from typing import NamedTuple

CONSTANTS = "_template_constants"

# Groups are atomic, never possessive, which Python matches wrongly before 3.11.5.
STRING = r"""'(?>(?:[^'\\]++|\\.)*)'|"(?>(?:[^"\\]++|\\.)*)\""""
# A whole tag; a delimiter inside a string doesn't count. So that a file of tags that never close isn't read
# once for each, a tag gives up at the next of its kind, and a comment runs to the end.
TAG = re.compile(
    r"\{#.*?(?:#\}|\Z)"
    rf"""|\{{\{{(?>(?:[^'"{{}}]++|{STRING}|\}}(?!\}})|\{{(?!\{{))*)\}}\}}"""
    rf"""|\{{%(?>(?:[^'"%]++|{STRING}|(?<!\{{)%(?!\}}))*)%\}}""",
    re.DOTALL,
)
# Every string, and apart from the rest those that are a whole argument, item or operand and have no escapes.
_STRINGS = re.compile(rf"""([(\[{{,=:~]\s*)('[^'\\\n]*'|"[^"\\\n]*")(?=\s*[,:~%)\]}}])|{STRING}""", re.DOTALL)
_LEFT_WHOLE = re.compile(r"\{%[-+]?\s*raw\b|\{%\+|\+%\}|\{\{\+|\{#\+|\+#\}")
_STATEMENT = re.compile(r"\{%-?\s*(\w*)([\w\s,.()]*)(=?)")  # its keyword, and for `set` its targets
_NAME = re.compile(r"[^\W\d]\w*")
_BLOCKS = ("if", "for", "with", "filter", "set")
_PLAIN_STATEMENTS = ("elif", "else", "do", "break", "continue")


class Shape(NamedTuple):
    source: str
    constants: list[str]
    lines: list[int] | None  # for each line of `source`, the template's; None if they are the same


class _Tag(NamedTuple):
    before: str  # the text since the last tag, less what a `-` strips
    code: str  # empty for a comment, and for the end of the template
    line: int


class _Block(NamedTuple):
    keyword: str
    targets: list[str]  # of a `set`
    names: set[str]  # in its own tags
    inner_names: set[str]  # in the blocks that have ended inside it


def has_jinja(text: str) -> bool:
    return "{{" in text or "{%" in text or "{#" in text


@functools.lru_cache(maxsize=16_384)
def parts_of(template: str) -> list[str | Shape]:
    """Its top-level text and statements. Rendered in turn in one context, they give what the template gives."""
    if not (tags := _tags(template)):
        return [Shape(template, [], None)]
    parts: list[str | Shape] = []
    for statement in _statements(tags) or [tags]:
        if statement[0].before:
            parts.append(statement[0].before)
        if (shape := _shape(statement)).source:
            parts.append(shape)
    return parts


def _tags(template: str) -> list[_Tag] | None:
    """None where Jinja might read the template differently."""
    if _LEFT_WHOLE.search(template):
        return None
    text = template.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n")
    tags = []
    position, line, strip_next = 0, 1, False
    for match in (*TAG.finditer(text), None):
        tag = match[0] if match else ""
        before = text[position : match.start() if match else None]
        code = tag if tag[1:2] != "#" else ""
        # Jinja reads further than TAG when a tag holds `}}` as two closing braces, or is never closed.
        is_open_comment = tag[1:2] == "#" and not tag[2:].endswith("#}")
        bare = _lifted(code, 0)[0]
        if has_jinja(before + tag[:1]) or is_open_comment or bare.count("{") != bare.count("}"):
            return None
        line += before.count("\n")
        before = before.lstrip() if strip_next else before
        tags.append(_Tag(before.rstrip() if tag[2:3] == "-" else before, code, line))
        line += tag.count("\n")
        position, strip_next = match.end() if match else 0, len(tag) > 5 and tag[-3] == "-"
    return tags


def _statements(tags: list[_Tag]) -> list[list[_Tag]] | None:
    """The tags of each top-level statement, or None if they depend on each other by more than variables' values.

    A macro does. So does a name that is read in an inner scope and only later set in an outer one:
    what Jinja gives for it depends on whether the rest of the template mentions it.
    """
    statements: list[list[_Tag]] = []
    blocks = [_Block("", [], set(), set())]
    for tag in tags:
        if len(blocks) == 1:
            statements.append([])
        statements[-1].append(tag)
        found = _STATEMENT.match(tag.code)
        keyword = found[1] if found else "do"
        targets = _NAME.findall(found[2]) if found and keyword == "set" else []
        is_assignment = found and keyword == "set" and found[3]
        if len(blocks) > 1:
            blocks[-1].names.update(_NAME.findall(_lifted(tag.code, 0)[0]))
        if keyword in _BLOCKS and not is_assignment:
            inner = blocks[-1].inner_names if keyword == "if" else set()  # `if` has no scope of its own
            names = set(_NAME.findall(_lifted(tag.code, 0)[0])).difference(targets)
            blocks.append(_Block(keyword, targets, names, inner))
        elif len(blocks) > 1 and keyword == f"end{blocks[-1].keyword}":
            ended = blocks.pop()
            outer = blocks[-1].names if ended.keyword == "if" else blocks[-1].inner_names
            outer.update(ended.names)
            blocks[-1].inner_names.update(ended.inner_names)
            targets = ended.targets
        elif not is_assignment and keyword not in _PLAIN_STATEMENTS:
            return None
        if not blocks[-1].inner_names.isdisjoint(targets):
            return None
    return statements


def _shape(tags: list[_Tag]) -> Shape:
    """The tags as one template, with their strings and the text between them replaced by constants."""
    pieces: list[str] = []
    constants: list[str] = []
    lines: list[int] = []
    for tag in tags:
        if pieces and tag.before:
            pieces.append(f"{{{{ {CONSTANTS}[{len(constants)}]\n}}}}")
            constants.append(tag.before)
        elif pieces:
            pieces.append("{#\n#}")
        code, strings = _lifted(tag.code, len(constants))
        pieces.append(code)
        constants += strings
        lines.extend(range(tag.line, tag.line + code.count("\n") + 1))
    return Shape("".join(pieces), constants, lines)


@functools.lru_cache(maxsize=16_384)
def _lifted(code: str, first: int) -> tuple[str, list[str]]:
    """The code with constants, numbered from `first`, in place of its strings."""
    strings: list[str] = []

    def lift(match: re.Match[str]) -> str:
        if not match[2]:
            return match[0]
        strings.append(match[2][1:-1])
        return f"{match[1]}{CONSTANTS}[{first + len(strings) - 1}]"

    return _STRINGS.sub(lift, code), strings
