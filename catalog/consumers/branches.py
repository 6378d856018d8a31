"""The forms that templated SQL can take. Nothing is evaluated: each branch of each `if` is in some form.

Liquid and Jinja write their tags alike, so this serves both. What else a tag means is up to the reader.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from catalog import limits

_TAG = re.compile(r"\{%[-+]?\s*(\w+|#)((?:(?!\{%).)*?)-?%\}|\{\{-?((?:(?!\{\{).)*?)-?\}\}", re.DOTALL)
_QUOTED = r"'(?:[^']|'')*'|--[^\n]*|/\*.*?\*/"
_TOKEN = re.compile(rf"""{_QUOTED}|"[^"]*"|`[^`]*`|\w+|\S""", re.DOTALL)

# Given a tag's name ("" for `{{ }}`) and the rest of it: the texts that it may become, or None if unknown.
Meaning = Callable[[str, str], Sequence[str] | None]


@dataclass
class _Choice:
    branches: list[list["str | _Choice"]] = field(default_factory=lambda: [[]])
    has_else: bool = False


def forms(sql: str, meaning: Meaning) -> tuple[list[str], str | None]:
    """The forms, first the one in which no condition holds; and a tag that wasn't understood, if any."""
    if "{%" not in sql and "{{" not in sql:
        return [sql], None
    open_choices = [_Choice()]
    unknown = None
    position = 0
    plain = ""  # all the text so far, to tell whether a tag is inside a string or a comment
    for tag in _TAG.finditer(sql):
        choice = open_choices[-1]
        parts = choice.branches[-1]
        parts.append(sql[position : tag.start()])
        plain += sql[position : tag.start()]
        position, name = tag.end(), tag[1] or ""
        is_inside = len(open_choices) > 1
        if name in ("if", "unless", "case") and len(open_choices) < limits.DATA_DEPTH:
            open_choices.append(_Choice())
            parts.append(open_choices[-1])
        elif name in ("elsif", "elif", "when", "else") and is_inside:
            if name == "when" and len(choice.branches) == 1 and not "".join(map(str, parts)).strip():
                continue
            choice.branches.append([])
            choice.has_else = name == "else"
        elif name in ("endif", "endunless", "endcase") and is_inside:
            if not choice.has_else:
                choice.branches.append([])
            choice.branches.reverse()
            open_choices.pop()
        elif (texts := meaning(name, (tag[2] if name else tag[3]).strip())) is not None:
            parts.append(_Choice([[text] for text in texts]))
        elif not _is_in_text(plain):
            unknown = unknown or " ".join(tag[0].split())
            parts.append("" if name else "null")
    open_choices[-1].branches[-1].append(sql[position:])
    if len(open_choices) > 1:
        unknown = unknown or "{% if %} with no end"
    found = list(dict.fromkeys(form.strip() for form in _joined(open_choices[0].branches[0])))
    if len(found) > limits.TEMPLATE_FORMS:
        unknown = unknown or f"more than {limits.TEMPLATE_FORMS} branches"
    return [form for form in found[: limits.TEMPLATE_FORMS] if without_comments(form)] or [""], unknown


def one_query(queries: Sequence[str]) -> tuple[str, bool]:
    """One query that reads what all the forms read, and whether that could be done.

    Forms with the same columns are united. Those with other columns than the widest are left out.
    """
    queries = [query.rstrip("; \n") for query in queries]
    if len(queries) == 1:
        return queries[0], True
    columns = [list(_column_names(query)) for query in queries]
    widest = max(columns, key=len)
    alike = [query for query, names in zip(queries, columns, strict=True) if names == widest]
    selects = (f"select * from ({query}\n) form_{number}" for number, query in enumerate(alike, 1))
    return "\nunion all\n".join(selects), len(alike) == len(queries)


def without_comments(sql: str) -> str:
    return re.sub(
        _QUOTED, lambda found: found[0] if found[0][0] == "'" else " ", sql, flags=re.DOTALL
    ).strip()


def _joined(parts: Sequence[str | _Choice]) -> list[str]:
    """The nth form takes the nth branch of every `if`, which covers all branches without every combination."""
    ways = [
        [part] if isinstance(part, str) else [form for branch in part.branches for form in _joined(branch)]
        for part in parts
    ]
    count = min(max(map(len, ways), default=1), limits.TEMPLATE_FORMS + 1)
    return ["".join(way[min(number, len(way) - 1)] for way in ways) for number in range(count)]


def _is_in_text(before: str) -> bool:
    """Whether what follows `before` is inside a string or a comment."""
    rest = without_comments(before + "\0'")
    return "\0" not in rest or rest.count("'") % 2 == 0


def _column_names(query: str) -> Iterator[str]:
    """The last word of each item that the outer SELECT lists."""
    depth, last = 0, None
    for token in _TOKEN.findall(without_comments(query).lower()):
        depth += (token in "([") - (token in ")]")
        if depth == 0 and last is None:
            last = "" if token == "select" else None
        elif depth == 0 and token == "from":
            break
        elif depth == 0 and token == ",":
            yield last or ""
        elif depth == 0:
            last = token
    yield last or ""
