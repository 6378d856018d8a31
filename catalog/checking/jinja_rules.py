"""Jinja names that aren't defined, and so printed nothing."""

import re
from collections.abc import Iterator

from catalog.artifacts.nodes import Macro, Node
from catalog.checking.findings import Finding
from catalog.checking.subject import Subject
from catalog.lineage.parse.alignment import TAG
from catalog.spelling import nearest

_STRING = re.compile(r"""'[^']*'|"[^"]*\"""")
_BINDING = re.compile(r"\{%[-+\s]*(?:set\s+([\w\s,]+)|for\s+([\w\s,()]+?)\s+in\b|macro\s+\w+\s*\(([^%]*))")
_GIVEN = ("this", "target", "schema", "database", "run_started_at", "invocation_id", "project_name", "model")


def undefined_names(subject: Subject) -> Iterator[Finding]:
    """In the project's own files. A name that the template sets in some branch is taken to be unset on purpose."""
    for id_, names in subject.undefined.items():
        node = subject.nodes.get(id_)
        if not isinstance(node, Node):
            continue
        templates: list[Node | Macro] = [node, *_macros(subject, node)]
        for template in (each for each in templates if subject.is_own(each)):
            code = template.raw_code if isinstance(template, Node) else template.macro_sql
            path, code = subject.files.path_of(template), code.replace("\r\n", "\n")
            start = subject.files.text(path).find(code)
            bound = {name for found in _BINDING.findall(code) for name in re.findall(r"\w+", " ".join(found))}
            for name, meant in sorted(names.items()):
                at = _use(code, name, is_key=bool(meant))
                if start < 0 or at is None or (name in bound and not meant):
                    continue
                place = subject.files.at_offset(path, start + at)
                message = f"`{name}` isn't defined, so it gave nothing"
                near = meant or nearest(name, [*bound, *_GIVEN])
                yield Finding.at(place, "warning", "undefined_name", message, template.unique_id, near)


def _macros(subject: Subject, node: Node) -> list[Macro]:
    macros, ids = subject.artifacts.manifest.macros, list(node.depends_on.macros)
    for id_ in ids:  # the list grows as macros call others
        ids += [each for each in macros[id_].depends_on.macros if each not in ids] if id_ in macros else []
    return [macros[id_] for id_ in ids if id_ in macros]


def _use(code: str, name: str, *, is_key: bool) -> int | None:
    """Where a tag first reads the name."""
    before = r"(?<=\.)" if is_key else r"(?<![\w.])"
    pattern = re.compile(rf"{before}{re.escape(name)}\b(?!\s*=[^=])")
    for tag in TAG.finditer(code):
        without_strings = _STRING.sub(lambda string: " " * len(string[0]), tag[0])
        if tag[0][1] != "#" and (found := pattern.search(without_strings)):
            return tag.start() + found.start()
    return None
