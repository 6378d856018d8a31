"""From a node's template to the SQL that would be run."""

import re
from collections.abc import Collection

import msgspec

from catalog.artifacts.nodes import InjectedCte
from catalog.engine.context import RunContext
from catalog.errors import CatalogError
from catalog.templating.generic_tests import render_generic_test
from catalog.templating.python import compile_python
from catalog.warehouses.sql_text import STANDARD, Lexer

_MAY_END_A_STATEMENT = re.compile(r";\s*(?:\Z|[-/#])")
_LEADING_WITH = re.compile(
    r"(?>(?:\s++|--[^\n]*+|/\*.*?\*/)*)with\b(?:\s+recursive\b)?", re.IGNORECASE | re.DOTALL
)


def compile_node(context: RunContext) -> str:
    """Record the compiled code on the node, and give it without the CTEs of ephemeral parents."""
    node, path = context.node, context.scope.shown_path(context.node)
    try:
        if node.test_metadata:
            code = render_generic_test(context, node.test_metadata)
        elif node.language == "python":
            code = compile_python(context, msgspec.to_builtins(node.config, enc_hook=str))
        else:
            code = context.render_own_code()
    except CatalogError as error:
        raise error.at(path) from None
    node.compiled_code = with_ctes(code, context.ctes.values())
    node.extra_ctes = [InjectedCte(id_, sql) for id_, sql in context.ctes.items()]
    node.compiled = node.extra_ctes_injected = True
    for stale in (context.values, vars(context)):  # `model` now has its compiled code
        stale.pop("model", None)
    lexer = getattr(context.warehouse, "lexer", None) or STANDARD  # only some warehouses need their own
    context.values["sql"] = context.values["compiled_code"] = _without_final_semicolon(
        node.compiled_code, lexer
    )
    return code if node.language == "python" else _without_final_semicolon(code, lexer)


def with_ctes(sql: str, ctes: Collection[str]) -> str:
    if not ctes:
        return sql
    if own := _LEADING_WITH.match(sql):
        return f"{own[0]}{', '.join(ctes)}, {sql[own.end() :].lstrip()}"
    return f"with{', '.join(ctes)} {sql.lstrip()}"


def _without_final_semicolon(sql: str, lexer: Lexer) -> str:
    """A query pasted from a console ends with one, which is an error once it is inside a CREATE."""
    if not _MAY_END_A_STATEMENT.search(sql):
        return sql
    end = None  # of the semicolons that nothing but comments follows, the first
    for token in lexer.tokens(sql):
        end = None if token[0] != ";" else token.start() if end is None else end
    return sql[:end]
