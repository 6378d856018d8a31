"""The rules in which warehouses' SQL differs. The resolver reads these, and never compares a dialect's name."""

from collections.abc import Mapping
from enum import Enum, auto
from typing import Literal

from msgspec import Struct

MisreadSyntax = Literal[
    "identifier()", "table()", "view()", "table statement", "pipes", "search and cycle", "streams", "empty hex",
    "string = value", "f(parameters)()", "named lambda", "unusual keys", "apply lambda",
]  # fmt: skip
# How a function's arguments give a path into JSON: one key; an array's index; one key in each; PostgreSQL's `{a,b}`;
# a JSON path; a JSON path whose matches come one at a time; or as the dialect's `json_strings` says.
Notation = Literal["key", "index", "keys", "array", "path", "each match", "key or path"]


class Aliases(Enum):
    """What a name means in a clause when it is both an input column and an alias of the select list."""

    HIDDEN = auto()  # the clause can't see aliases at all
    AFTER_COLUMNS = auto()
    AFTER_GROUPED_COLUMNS = auto()  # the column, if it is grouped or inside an aggregate
    FIRST_OUTSIDE_AGGREGATES = auto()
    FIRST = auto()


class Dialect(Struct, frozen=True, kw_only=True):
    name: str  # of the sqlglot dialect that parses it
    misread: tuple[MisreadSyntax, ...] = ()  # its syntax that must be repaired before sqlglot parses it
    quote: str = '"'  # around a name
    folds: Literal["lower", "upper"] | None = None  # how an unquoted name is stored
    case_sensitive: bool = False  # whether stored names may differ only by case

    select_aliases: Aliases = Aliases.AFTER_COLUMNS  # in the select list itself, and in WHERE
    group_aliases: Aliases = Aliases.AFTER_COLUMNS
    having_aliases: Aliases = Aliases.AFTER_GROUPED_COLUMNS
    qualify_aliases: Aliases = Aliases.AFTER_COLUMNS
    order_aliases: Aliases = Aliases.FIRST_OUTSIDE_AGGREGATES  # in expressions; a lone alias always wins
    aliases_in_joins: bool = False
    aliases_in_subqueries: bool = False  # a subquery sees them, even where they are HIDDEN from its clause
    named_expressions: bool = False  # `with a + 1 as x select x`, and an alias inside an expression
    order_by_any_branch: bool = False  # a union's ORDER BY also sees the names that later branches give
    group_by_auto: bool = False  # AUTO means what ALL does elsewhere

    # What it rejects. The defaults are the lenient ones, so that an unknown warehouse gets no false error.
    strict_grouping: bool = False  # a column must be grouped or aggregated, whatever the session's settings
    grouping_by_key: bool = False  # unless the query is grouped by the primary key of the column's table
    # A name that two input columns have is ambiguous, even if they are equal or the select list has one of them.
    strict_names: bool = False
    resolves_unused_ctes: bool = False
    trailing_commas: bool = True  # `select a, from t`
    casts_fail_per_row: bool = False  # an impossible cast is no error until a row is read
    has_local_parser: bool = False  # DuckDB's, which settles whether SQL that sqlglot refuses is wrong

    # When a table's name stands for its row: before its columns, after them, or after outer queries' too.
    whole_rows: Literal["first", "after columns", "last"] | None = None
    dotted_fields: bool = True  # `column.field` needs no table before it
    dotted_names: bool = False  # a column may be called `nested.field`, or `u.id` after a join
    in_takes_table: bool = False  # `id in wanted`
    except_takes_pattern: bool = False  # `* except ('^tmp_')`
    dollar_columns: bool = False  # `$2` is the second column, not a parameter
    logs_dollar_parameters: bool = False  # its query log has `$1`, `$2` and so on in place of literals
    list_literals: bool = False  # `list[1, 2]` builds a list
    pseudo_columns: frozenset[str] = frozenset()
    reserved: frozenset[str] = frozenset()  # the pseudo-columns that, unquoted, never mean a real column

    keyword_date_parts: bool = False  # `extract(day from ...)` means the unit even beside a column `day`
    # By function and number of arguments, the position at which a bare word is a keyword, not a column.
    keyword_arguments: Mapping[tuple[str, int], int] = {}
    table_functions: Mapping[str, tuple[str, ...]] = {}  # its own, added to `functions.ROW_FUNCTIONS`
    # Where the columns depend on the number of arguments, by function and that number.
    table_function_forms: Mapping[tuple[str, int], tuple[str, ...]] = {}
    aggregate_pattern: str | None = None  # the names, in lower case, of its own families of aggregates
    row_functions: frozenset[str] | None = None  # those that make rows in a select list, if not the usual
    json_arrows: bool = False  # `a -> b` reads JSON
    dots_read_json: bool = False  # it has no structs, so `a.b` is null where there is no `b`
    # What a string means after `->` and in `json_extract`. With both, a path starts with `$` or `/`.
    json_strings: Literal["keys", "paths", "keys or paths"] = "paths"
    # Its functions that differ from their namesakes in `functions.JSON_READERS`. None for one that reads everything.
    json_notations: Mapping[str, Notation | None] = {}
    arrow_binds_last: bool = False  # `a -> 'b' || c` means `a -> ('b' || c)`
    json_operators: bool = False  # `||` merges JSON, and `-` removes a key
    method_calls: bool = False  # `name.upper()` means `upper(name)`
    # T-SQL's methods, which are told from `schema.function()` by name alone.
    methods: frozenset[str] = frozenset()
    map_takes_pairs: bool = False  # `map(k1, v1, k2, v2)`, not `map(keys, values)`
    from_json_takes_type: bool = True  # its second argument is a SQL type
    count_star_skips_nulls: bool = False  # so `count(t.*)` reads every column

    using_columns: Literal["listed", "left order", "in place"] = "listed"  # their order under `*`
    natural_join_needs_column: bool = False  # it is an error if the sides share none
    semi_joins_keep_columns: bool = False  # of the side that elsewhere only filters
    has_dual: bool = True
    implicit_lateral: bool = False
    implicit_recursion: bool = False
    recurring_ctes: bool = False  # `recurring.name` reads a recursive CTE
    implicit_unnest: bool = False  # `from orders o, o.items`
    structs_by_name: bool = False  # how a union or a cast pairs their fields; else by position
    unnest: Literal["column", "fields", "value"] = "column"  # what an array of structs yields in FROM
    unnest_spreads_structs: bool = False  # into columns, in a select list
    matches_keep_column_order: bool = False  # under MATCH_RECOGNIZE's ALL ROWS PER MATCH

    renames_duplicates: bool = False  # a second `id` becomes `id_1`
    alias_names_column: bool = False  # `from unnest(tags) as tag`
    scalar_table_functions: bool = False  # in `from jsonb_array_elements(a) e`, `e` means the element
    values_column: tuple[str, int] = ("column{}", 1)  # the name of a VALUES column, and the first number
    unnamed_column: Literal["text", "function", "f{}_", "_col{}"] = "text"  # what one with no alias is called
    names_casts_and_paths: bool = False  # `cast(a as int)` is called `a`, and `a:b` is called `b`
    string_aggregate: str = "string_agg"  # its name for the function that sqlglot calls GroupConcat
    pivot_names: Literal["value", "literal", "prefixed", "suffixed if several"] = "value"
    unpivot_values_first: bool = False

    def spelling(self, text: str, quoted: bool) -> str:
        """A name as the warehouse stores it."""
        if self.folds is None or (quoted and self.case_sensitive):
            return text
        return text.lower() if self.folds == "lower" else text.upper()

    def key(self, spelling: str) -> str:
        """A stored name in the form in which names are compared."""
        return spelling if self.case_sensitive else spelling.lower()


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())
