"""Names of columns and aliases, spelt so that a warehouse accepts them."""

import re
from functools import cache

from catalog.lineage.dialects.adapters import dialect_of
from catalog.quoting import quoted

_PLAIN = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
# Words that some warehouse refuses as the bare name of a column or as a table's alias.
_WORDS = """
    access add all alter analyse analyze and anti any array as asc asof asymmetric at audit authorization between
    binary both by call case cast change char character check cluster collate collation column columns comment
    concurrently condition connect connection constraint contains create cross cube current current_catalog
    current_date current_role current_schema current_time current_timestamp current_user cursor database databases
    date decimal default deferrable define delete desc describe distinct div do drop else end enum escape except
    exclude exists explain extract false fetch file float following for foreign freeze from full function glob grant
    group grouping groups hash having identity if ignore ilike in increment index initial initially inner insert int
    integer intersect interval into is isnull issue join key keys lambda lateral leading left level like limit lines
    load localtime localtimestamp lock long lookup match merge minus mod mode natural new no not notnull null nulls
    number of offline offset old on online only open option or order organization outer over overlaps partition
    percent pivot pivot_longer pivot_wider placing positional preceding primary prior public qualify range rank raw
    read recursive references regexp release rename replace resource return returning revoke right rlike rollup row
    rowid rownum rows sample schema select semi session session_user set share show signal similar size some start
    struct summarize symmetric synonym sysdate system system_user table tablesample tag then timestamp to top
    trailing trigger true uid union unique unnest unpack unpivot update usage use user using values variadic verbose
    view when where window with within write
"""
_RESERVED = frozenset(_WORDS.split())


@cache
def identifier(name: str, adapter: str | None) -> str:
    """`name` is exactly as the warehouse has it."""
    if name == _folded(name, adapter) and is_plain(name):
        return name
    return quoted(name, dialect_of(adapter).quote)


def typed_identifier(name: str, adapter: str | None) -> str:
    """`name` is as somebody typed it, so its letter case means nothing."""
    if is_plain(name):
        return name
    return identifier(_folded(name, adapter) if _PLAIN.fullmatch(name) else name, adapter)


def is_plain(name: str) -> bool:
    return bool(_PLAIN.fullmatch(name)) and name.lower() not in _RESERVED


def _folded(name: str, adapter: str | None) -> str:
    return name.upper() if dialect_of(adapter).folds == "upper" else name.lower()
