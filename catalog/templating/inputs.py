"""The ways into a template from outside the project: `var`, `env_var` and `target`. Each taints what it gives."""

import functools
import os
from collections.abc import Callable, Collection, Mapping
from typing import Any

import jinja2.meta

from catalog.errors import CatalogError
from catalog.masking.reads import current_reads
from catalog.masking.redaction import (
    SECRET_PREFIX,
    UNSAVED,
    has_credentials,
    is_credential_name,
    is_secret_name,
)
from catalog.masking.taint import plain, tainted
from catalog.templating.environment import ENVIRONMENTS
from catalog.templating.propagation import takes_taint
from catalog.templating.renderer import MISSING


def unsaved(name: str) -> CatalogError:
    return CatalogError(f"the var '{name}' holds a secret, which wasn't saved for `retry`: pass --vars again")


class Vars(dict[str, Any]):
    """The vars that a package sees. Those of the command line are tainted, and so are the project's credentials."""

    def __init__(self, declared: Mapping[str, Any], given: Mapping[str, Any]) -> None:
        own = {name: _with_credentials_tainted(value, str(name)) for name, value in declared.items()}
        super().__init__(own | tainted_settings(given, "var "))
        self.given = set(given)

    def updated(self, overrides: Mapping[str, Any]) -> "Vars":
        return Vars({**self, **overrides}, {name: self[name] for name in self.given - overrides.keys()})


def _with_credentials_tainted(value: Any, name: str) -> Any:
    """Taint the credentials in a project's vars. They are in the repository, so may be stored but not published."""
    if is_credential_name(name):
        return tainted(value, f"var {name}")
    if isinstance(value, dict):
        return {key: _with_credentials_tainted(item, f"{name}.{key}") for key, item in value.items()}
    if isinstance(value, list):
        return [_with_credentials_tainted(item, name) for item in value]
    return value


def tainted_settings(settings: Mapping[str, Any], prefix: str) -> dict[str, Any]:
    """Each value's origin is `prefix` and its name."""
    return {name: _outside(value, prefix, str(name)) for name, value in settings.items()}


def _outside(value: Any, prefix: str, name: str) -> Any:
    if isinstance(value, dict):  # its keys are from outside too, so its origin doesn't show them
        return {
            tainted(key, prefix + name): tainted(
                _outside(item, prefix, name), prefix + name, is_secret_name(key)
            )
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [_outside(item, prefix, name) for item in value]
    return tainted(value, prefix + name, is_secret_name(name) or has_credentials(plain(value)))


@takes_taint
class Var:
    """`var`. A model's string values are templates too, rendered in the context that reads them."""

    def __init__(self, values: Vars, render: Callable[[str], str] = str, *, required: bool = True) -> None:
        self._values, self._render, self._required = values, render, required

    def __call__(self, var_name: str, default: Any = MISSING) -> Any:
        if self.has_var(var_name):
            value = self._values[var_name]
            if self._required and value == UNSAVED:
                raise unsaved(var_name)
            return self._render(value) if isinstance(value, str) else value
        if default is not MISSING:
            return _with_credentials_tainted(default, var_name) if isinstance(default, str) else default
        if self._required:
            raise CatalogError(
                f"the var '{var_name}' is not set: pass it with --vars, or give var() a default"
            )
        return None

    @property
    def for_discarded_output(self) -> "Var":
        """`var` for output that parsing throws away. There, a var that formats the time doesn't prevent caching."""

        def render(text: str) -> str:
            reads = current_reads()
            had_read, written = reads.clock, self._render(text)
            if reads.clock and not had_read and type(text) is str and _only_spells_the_time(text):
                reads.clock, reads.printed_clock = False, True
            return written

        return Var(self._values, render, required=self._required)

    def has_var(self, var_name: str) -> bool:
        read, name = current_reads().vars, plain(str(var_name))
        if var_name in self._values.given:
            read[name] = "command line"
        else:
            read[name] = "project" if var_name in self._values else "default"
        return var_name in self._values


@functools.lru_cache(maxsize=256)
def _only_spells_the_time(template: str) -> bool:
    names = jinja2.meta.find_undeclared_variables(ENVIRONMENTS[False, False].parse(template))
    return names <= {"run_started_at", "invocation_id", "modules"}


@takes_taint
def secret_env_var(var: str, default: Any = MISSING) -> Any:
    name = plain(var)
    current_reads().environment.add(name)
    if name in os.environ:
        return _outside(os.environ[name], "env_var ", name)
    if default is MISSING:
        raise CatalogError(f"the environment variable {var} is not set, and env_var() has no default for it")
    # The default is written in the project: it may be stored, but not published if it is a credential.
    return tainted(default, f"env_var {name}") if is_secret_name(name) else default


@takes_taint
def env_var(var: str, default: Any = MISSING) -> Any:
    if var.startswith(SECRET_PREFIX):
        raise CatalogError(f"{var} is a secret: only profiles.yml and packages.yml may read it")
    return secret_env_var(var, default)


def tainted_target(settings: Mapping[str, Any], secrets: Collection[Any]) -> dict[str, Any]:
    """`target`, where a setting that equals one of `secrets` is a secret. The warehouse's type is published anyway."""
    outside = tainted_settings(settings, "target.")
    for name in (name for name, value in settings.items() if value in secrets or str(value) in secrets):
        outside[name] = tainted(outside[name], f"target.{name}", secret=True)
    return outside | {"type": settings["type"]}
