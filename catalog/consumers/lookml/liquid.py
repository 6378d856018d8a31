"""What Looker's Liquid tags stand for in SQL."""

import re
from collections.abc import Callable, Sequence
from typing import Protocol

from catalog.consumers.branches import forms
from catalog.consumers.lookml.syntax import CONSTANT, Block

_WRAPPERS = {"condition": "looker_filter(", "incrementcondition": "looker_filter("}


class HasSettings(Protocol):
    @property
    def settings(self) -> dict[str, Block]: ...


def liquid_forms(sql: str, view_named: Callable[[str], HasSettings | None]) -> tuple[list[str], str | None]:
    """The forms that `sql` can take, and why they may not be all. Its own view has the empty name."""

    def parameter(name: str) -> Sequence[str] | None:
        alias, _, name = name.rpartition(".")
        view = view_named(alias)
        found = view.settings.get(name) if view else None
        if found is None:
            return None
        if found.get("type") != "unquoted":
            return ["0" if found.get("type") == "number" else "null"]
        return [allowed.get("value") for allowed in found.all("allowed_value")] or None

    def meaning(tag: str, rest: str) -> Sequence[str] | None:
        if tag in _WRAPPERS:
            return [_WRAPPERS[tag]]
        if tag.removeprefix("end") in _WRAPPERS:
            return [")"]
        if tag in ("date_start", "date_end"):
            return ["null"]
        if tag in ("assign", "#"):
            return [""]
        if tag == "parameter":
            return parameter(rest)
        if not tag and (found := re.fullmatch(r"([\w.]+)\._(sql|parameter_value)", rest)):
            return [f"${{{found[1]}}}"] if found[2] == "sql" else parameter(found[1])
        return ["${TABLE}"] if rest == "_view._name" else None

    sql = re.sub(r"\{%-?\s*comment\b.*?(endcomment\s*-?%\}|$)", "", sql, flags=re.DOTALL)
    sql = re.sub(r"^.*--\s*if dev\s*--.*$", "", sql, flags=re.MULTILINE)  # for Development Mode only
    found, unknown = forms(re.sub(r"--\s*if prod\s*--", "", sql), meaning)
    if constant := CONSTANT.search(sql):
        return found, f"the constant {constant[1]} isn't in manifest.lkml"
    return found, unknown and f"its SQL depends on the Liquid {unknown}"
