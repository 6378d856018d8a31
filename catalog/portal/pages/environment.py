"""Jinja, set up to render thousands of pages."""

import html
import re
from collections.abc import Callable, MutableMapping
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup, escape

from catalog.portal.pages.bytecode import Bytecode

TEMPLATES = Path(str(files("catalog.site_templates")))
_IMPLIED_END = re.compile(r"</(?:td|th|tr|li|dt|dd)>\n?")


def make_environment(overrides: Path | None, bytecode: Bytecode) -> jinja2.Environment:
    ours = _OwnTemplates(TEMPLATES)
    # An override extends the template that it replaces as "default/<name>".
    loaders = [jinja2.FileSystemLoader(overrides)] if overrides else []
    return (SandboxedEnvironment if overrides else _Environment)(
        loader=jinja2.ChoiceLoader([*loaders, ours, jinja2.PrefixLoader({"default": ours})]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        cache_size=-1,  # a plain dictionary, where a limit would take a lock
        bytecode_cache=None if overrides else bytecode,  # a sandbox compiles otherwise
        optimized=False,  # folding constants costs more than it saves in one run
    )


class _OwnTemplates(jinja2.FileSystemLoader):
    """Drops the end tags that HTML implies. The templates keep them, to be readable."""

    def get_source(
        self, environment: jinja2.Environment, template: str
    ) -> tuple[str, str, Callable[[], bool]]:
        source, path, is_current = super().get_source(environment, template)
        return _IMPLIED_END.sub("", source), path, is_current


class _CodeGenerator(CodeGenerator):
    """Shorter paths for the two things that our templates do most."""

    def visit_Getattr(self, node: nodes.Getattr, frame: Frame) -> None:
        """`a.b` is only ever an attribute, so write `a["b"]` for a key."""
        self.visit(node.node, frame)
        self.write(f".{node.attr}")

    def _output_child_pre(self, node: nodes.Expr, frame: Frame, finalize: object) -> None:
        self.write("environment.as_html(")


class _Environment(jinja2.Environment):
    code_generator_class = _CodeGenerator

    @staticmethod
    def as_html(value: object) -> str:
        """As `escape`, without the cost of making a `Markup`."""
        if type(value) is str:
            return value if value.isidentifier() else html.escape(value)
        return value if type(value) is Markup else escape(value)

    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        """Jinja's ChainMap is slow to copy and compare, which every page and every import does."""
        return {**self.globals, **(d or {})}
