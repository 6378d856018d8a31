"""dbt's selector language, from the command line or `selectors.yml`, parsed into a tree."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from catalog.errors import CatalogError, did_you_mean

_CRITERION = re.compile(r"(@)?(?:(\d{0,9})(\+))?(?:([\w.]+):)?(.*?)(?:(\+)(\d{0,9}))?", re.DOTALL | re.ASCII)


@dataclass(frozen=True)
class Criterion:
    method: str
    value: str
    parents: int | None = 0  # how many hops to follow; None for all
    children: int | None = 0
    childrens_parents: bool = False
    indirect_selection: str | None = None


@dataclass(frozen=True)
class Combination:
    operator: Literal["union", "intersection", "difference"]
    parts: Sequence["Spec"]


Spec = Criterion | Combination
EVERYTHING = Criterion("resource_type", "all")


def parse(include: Sequence[str], exclude: Sequence[str] = ()) -> Spec:
    """Spaces join terms and commas intersect them. Including nothing means including everything."""
    included = _union(include)
    return Combination("difference", [included if included.parts else EVERYTHING, _union(exclude)])


def _union(arguments: Sequence[str]) -> Combination:
    terms = [term.split(",") for argument in arguments for term in argument.split()]
    return Combination("union", [Combination("intersection", list(map(_criterion, t))) for t in terms])


def _criterion(text: str) -> Criterion:
    match = _CRITERION.fullmatch(text)
    assert match  # every part of the pattern is optional
    at, up_depth, up, method, value, down, down_depth = match.groups()
    if not value or (at and down):
        cause = "`@` already selects children, so drop the final `+`" if value else "it names nothing"
        raise CatalogError(f"the selector '{text}' is not valid: {cause}")
    if method is None:
        is_file = value.lower().endswith((".sql", ".py", ".csv"))
        method = "path" if "/" in value or "\\" in value else "file" if is_file else "fqn"
    return Criterion(method, value, _hops(up, up_depth), _hops(down, down_depth), bool(at))


def _hops(wanted: object, depth: str | int | None) -> int | None:
    if not wanted:
        return 0
    return None if depth in (None, "") else int(depth or 0)


def named(name: str, selectors: Mapping[str, Any], within: tuple[str, ...] = ()) -> Spec:
    """The selector that `selectors.yml` defines under `name`."""
    if name not in selectors:
        raise CatalogError(f"no selector is named '{name}'.{did_you_mean(name, selectors)}", "selectors.yml")
    if name in within:
        raise CatalogError(f"selectors refer to each other: {' -> '.join((*within, name))}", "selectors.yml")

    def read(definition: Any) -> Spec:
        if isinstance(definition, str):
            return _union([definition])
        if not isinstance(definition, dict) or not definition:
            raise CatalogError(f"selector '{name}' has an unreadable part: {definition!r}", "selectors.yml")
        excluded = list(definition.get("exclude") or [])
        if "union" in definition or "intersection" in definition:
            members = definition.get("union") or definition.get("intersection") or []
            exclusions = [m for m in members if isinstance(m, dict) and list(m) == ["exclude"]]
            excluded += [part for exclusion in exclusions for part in exclusion["exclude"]]
            parts = [read(member) for member in members if member not in exclusions]
            spec: Spec = Combination("union" if "union" in definition else "intersection", parts)
        else:
            short = next(iter(definition.items()))
            method, value = (
                (definition["method"], definition.get("value")) if "method" in definition else short
            )
            spec = (
                named(str(value), selectors, (*within, name))
                if method == "selector"
                else Criterion(
                    method,
                    str(value),
                    _hops(definition.get("parents"), definition.get("parents_depth")),
                    _hops(definition.get("children"), definition.get("children_depth")),
                    bool(definition.get("childrens_parents")),
                    definition.get("indirect_selection"),
                )
            )
        return Combination("difference", [spec, Combination("union", list(map(read, excluded)))])

    return read(selectors[name].get("definition"))
