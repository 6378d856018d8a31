"""Repairs for the SQL/JSON and SQL/XML functions, whose many options sqlglot knows only in part.

No option reads a column, so a call can be cut down to its expressions.
"""

from sqlglot.tokenizer_core import TokenType as T

from catalog.lineage.dialects import words
from catalog.lineage.tokens import Tokens

FUNCTIONS = words("""
    json_value json_query json_exists json_serialize json_scalar json_object json_objectagg json_array
    json_arrayagg json_mergepatch json_equal xmlquery xmlexists xmlserialize xmlcast xmlparse xmlelement
    validate_conversion to_number to_date to_timestamp to_timestamp_tz translate
""")
_BEFORE_EXPRESSION = words(", : value is passing default") | {"order by"}
_OPTIONS = words("""
    returning with without format null absent error empty true false unknown keep omit as on using strict
    pretty ascii wellformed indent no asc desc nulls
""")
_PREFIXES = words("key content document name evalname distinct by ref")


def plain_call(tokens: Tokens, at: int) -> None:
    if tokens.word(at + 1) == "(":
        name = tokens.word(at)
        _keep_expressions(tokens, at + 2, tokens.until(at + 2), skip_first=name == "xmlelement")
        # Under another name the parser expects no special syntax.
        tokens.list[at].text = "plain_agg" if name.endswith("agg") else "plain"


def json_table(tokens: Tokens, at: int) -> None:
    columns = tokens.until(at + 2, ("columns",))
    if tokens.word(at + 1) == "(" and tokens.word(columns) == "columns":
        names = ", ".join(f"{name} int" for name in _column_names(tokens, columns))
        tokens.replace(columns, tokens.until(columns), f"), '$' columns ({names})")
        _keep_expressions(tokens, at + 2, columns)
        tokens.insert(at + 2, "plain(")


def _column_names(tokens: Tokens, keyword: int) -> list[str]:
    first = keyword + 1 + (tokens.word(keyword + 1) == "(")
    names = []
    for start, end in tokens.pieces(first, tokens.until(first)):
        nested = tokens.until(start, ("columns",))
        is_nested = tokens.word(start) == "nested" and nested < end
        names += _column_names(tokens, nested) if is_nested else [tokens.text(start)]
    return names


def _keep_expressions(tokens: Tokens, start: int, end: int, skip_first: bool = False) -> None:
    separators = [at for at in tokens.level(start) if at < end and _separates(tokens, at, start)]
    pieces = list(zip([start, *(at + 1 for at in separators)], [*separators, end], strict=True))
    for first, stop in reversed(pieces):
        options = (at for at in tokens.level(first) if at >= stop or _is_option(tokens, at))
        cut = first if skip_first and first == start else min(next(options, stop), stop)
        tokens.replace(cut, stop, "null" if cut == first else "")
        if cut - first > 1 and tokens.word(first) in _PREFIXES and _starts_operand(tokens, first + 1):
            tokens.replace(first, first + 1)
        if first > start:
            tokens.replace(first - 1, first, ",")


def _separates(tokens: Tokens, at: int, start: int) -> bool:
    """`value` may also be a column's name."""
    after_operand = at > start and tokens.word(at - 1) not in (*_BEFORE_EXPRESSION, ".", "by")
    return tokens.word(at) in _BEFORE_EXPRESSION and (after_operand or tokens.word(at) != "value")


def _starts_operand(tokens: Tokens, at: int) -> bool:
    return tokens.type(at) in (T.STRING, T.IDENTIFIER, T.L_PAREN) or tokens.word(at).isidentifier()


def _is_option(tokens: Tokens, at: int) -> bool:
    return tokens.word(at) in _OPTIONS and tokens.word(at - 1) != "." and tokens.word(at + 1) != "."
