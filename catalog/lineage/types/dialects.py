"""How each dialect types literals, operators and functions, and what it rejects. All of it is data.

A result is written as a type's name in sqlglot's own dialect, or as one of the rules in `functions.py`, such as
`first` or `common`. Tests hold DuckDB's and PostgreSQL's tables against those warehouses.
"""

from collections.abc import Mapping

from msgspec import Struct, field
from msgspec.structs import replace
from sqlglot import exp

from catalog.lineage.types.datatypes import UNKNOWN, K, Type, kind_named, kinds

# A function's result: one for any arguments, or one for each kind or family of the first, with `*` for the rest.
Result = str | Mapping[str, str]


def _each(table: Mapping[str, Result]) -> dict[str, Result]:
    """Spreads keys that list several words."""
    return {name: result for names, result in table.items() for name in names.split()}


def _by(**results: str) -> dict[str, str]:
    """`_by(bigint="int smallint")` gives BIGINT for either of those."""
    return {given: result for result, givens in results.items() for given in givens.split()}


def _names(text: str) -> dict[exp.DType, str]:
    pairs = (item.strip().split("=") for item in text.split(","))
    return {kind_named(kind): name for kind, name in pairs}


def _same_as(**meanings: str) -> dict[exp.DType, Type]:
    return {kind: Type(kind_named(meant)) for meant, names in meanings.items() for kind in kinds(names)}


_NESTINGS = {K.ARRAY: "ARRAY<{}>", K.STRUCT: "STRUCT<{}>", K.MAP: "MAP<{}>"}
_FUNCTIONS = _each({
    "min max any_value first_value last_value nth_value lag lead nullif": "first",
    "max_by min_by arg_max arg_min": "first",
    "coalesce ifnull nvl greatest least": "common",
    "if iff nvl2": "common after first",
    "count row_number rank dense_rank": "bigint",
    "percent_rank cume_dist": "double",
    "bool_and bool_or": "boolean",
    "lower upper trim ltrim rtrim lpad rpad replace substr substring left right reverse initcap translate "
    "regexp_replace split_part repeat": _by(text="text"),
    "concat concat_ws group_concat listagg string_agg": _by(text="text number date timestamp boolean"),
    "abs": _by(unsized="number"),
    "current_date": "date",
})  # fmt: skip
_OPERATORS = _each({
    "timestamp+interval timestamp-interval": "left",
    "interval+timestamp": "right",
    "interval+interval interval-interval interval*number number*interval interval/number": "interval",
})  # fmt: skip


class TypeRules(Struct, frozen=True, kw_only=True):
    dialect: str = ""  # sqlglot's name for it
    # Whether the tables give exact types, as tests against the warehouse show. Elsewhere only the family is sure.
    is_exact: bool = False

    names: Mapping[exp.DType, str] = {}  # as its catalog spells them, where sqlglot doesn't
    synonyms: Mapping[exp.DType, Type] = {}  # kinds that are another's alias here
    unsized: tuple[exp.DType, ...] = ()  # kinds whose length or precision it ignores
    nestings: Mapping[exp.DType, str] = field(default_factory=_NESTINGS.copy)
    arrays_nest: bool = True  # else an array of arrays has the same type as each of them
    member: str = "{} {}"  # a struct's field and its type
    # dbt's aliases for a contract's types.
    labels: Mapping[str, str] = field(default_factory=lambda: {"string": "text"})

    text: exp.DType = K.TEXT  # the kind of a string, and of what `||` and text functions give
    null: Type = UNKNOWN  # a column of untyped NULLs
    integers: tuple[tuple[int, exp.DType], ...] = ()  # a literal's kind, by the most bits that it holds
    fraction: exp.DType = K.UNKNOWN  # `1.5`
    exponent: exp.DType = K.UNKNOWN  # `1e3`
    strings_adapt: bool = False  # a quoted string takes the type beside it
    strings_adapt_in_unions: bool = False
    text_wins_unions: bool = False  # any type in a union with text becomes text
    integers_adapt: bool = False  # a whole number takes the type of a narrower integer beside it
    first_text_wins: bool = False  # else VARCHAR beside TEXT is TEXT
    # The narrowest first. Values of two kinds in one list meet in the later kind.
    widths: tuple[tuple[exp.DType, ...], ...] = (
        kinds("tinyint smallint int bigint int128 decimal bigdecimal float double"),
        kinds("date timestamp timestampntz timestampltz timestamptz"),
        kinds("char bpchar varchar text"),
    )

    # By the families or kinds on each side. `widest` is the wider of two numbers.
    operators: Mapping[str, Result] = field(default_factory=_OPERATORS.copy)
    json_value: str = "unknown"  # `a -> 'b'`, or `a:b`
    functions: Mapping[str, Result] = field(default_factory=_FUNCTIONS.copy)
    trusts_sqlglot: bool = False  # for the other functions, where sqlglot's annotator has one fixed type

    # An exact dialect rejects any arithmetic on plain types that `operators` lacks, and what follows.
    # By place, the pairs of families that can't meet there; `*` is any two that have no common type.
    mismatches: Mapping[str, tuple[str, ...]] = {}
    rejected_arguments: Mapping[str, Result] = {}  # by function: the families that its operand can't have
    needs_boolean_conditions: bool = False


_NUMERIC = "number+number number-number number*number number%number"
_STATISTICS = "stddev stddev_pop stddev_samp variance var_pop var_samp"
_NOT_TEXT = "number boolean date timestamp"
_TEXT_FUNCTIONS = "lower upper trim ltrim rtrim replace split_part length like ilike left right"

DUCKDB = TypeRules(
    dialect="duckdb",
    is_exact=True,
    names=_names(
        "text=VARCHAR, int=INTEGER, float=FLOAT, timestamp=TIMESTAMP, timestamptz=TIMESTAMP WITH TIME ZONE,"
        "timetz=TIME WITH TIME ZONE, decimal=DECIMAL, int128=HUGEINT, uint128=UHUGEINT"
    ),
    synonyms=_same_as(
        text="varchar char bpchar nchar nvarchar", timestamp="timestampntz datetime", varbinary="binary blob"
    ),
    unsized=kinds("text"),
    nestings={K.ARRAY: "{}[]", K.STRUCT: "STRUCT({})", K.MAP: "MAP({})"},
    integers=((31, K.INT), (63, K.BIGINT), (127, K.INT128)),
    fraction=K.DECIMAL,
    exponent=K.DOUBLE,
    strings_adapt=True,
    text_wins_unions=True,
    integers_adapt=True,
    operators=_OPERATORS | _each({
        "number+number number-number number*number integer%integer float%number number%float integer//integer":
            "widest",
        "number/number number^number": "double",
        "float/float float/integer float/decimal integer/float decimal/float": "widest",
        "date+integer date-integer integer+date": "date",
        "date-date": "bigint",
        "date+interval date-interval interval+date date+time time+date": "timestamp",
        "timestamp-timestamp timestamp-date date-timestamp": "interval",
        "time+interval time-interval": "left",
    }),
    json_value="json",
    functions=_FUNCTIONS | _each({
        "first last arbitrary mode argmax argmin list_sort list_distinct list_reverse list_filter array_sort "
        "array_distinct": "first",
        "list_slice array_slice": _by(first="array text"),
        "nullif": "first as it is",
        "sum": _by(int128="integer boolean", double="float", sum="decimal"),
        "avg mean": _by(double="number", first="interval"),
        "median quantile_cont": _by(double="integer", first="float decimal timestamp", timestamp="date"),
        "percentile_cont": _by(double="integer", first="float decimal timestamp", timestamp="date"),
        "percentile_disc quantile_disc": "first",
        "abs": _by(first="number"),
        "round trunc": _by(unsized="number", unknown="utinyint usmallint uint ubigint uint128"),
        "floor ceil ceiling": _by(double="integer", unsized="decimal float"),
        "mod": "remainder",
        "sign": "tinyint",
        "count_if countif": "int128",
        f"{_STATISTICS} corr covar_pop covar_samp pow power sqrt exp ln log log2 log10 random pi epoch": "double",
        "length len strlen char_length strpos instr position str_position array_length ntile date_diff datediff "
        "date_sub datesub year month day hour minute second quarter week dayofweek dayofmonth dayofyear isodow "
        "weekofyear isoyear yearweek epoch_us epoch_ns approx_count_distinct count_star": "bigint",
        "extract date_part datepart": "date part",
        "date_trunc datetrunc": _by(first="timestamp interval") | {"date": "timestamp since 1.5"},
        "date_add": "sum of both",
        "today last_day make_date date": "date",
        "now current_timestamp get_current_timestamp transaction_timestamp to_timestamp": "timestamptz",
        "localtimestamp make_timestamp current_localtimestamp": "timestamp",
        "epoch_ms": _by(timestamp="integer", bigint="timestamp date"),
        "timezone": _by(timestamp="timestamptz", timestamptz="timestamp"),
        "age to_days to_hours to_minutes to_seconds to_months to_years to_weeks": "interval",
        "lower upper trim ltrim rtrim lpad rpad replace substr substring left right reverse translate "
        "regexp_replace split_part md5 sha1 sha256 strftime dayname monthname format printf chr typeof "
        "concat_ws group_concat listagg string_agg array_to_string json_extract_string json_extract_path_text "
        "json_type hex": "text",
        "concat": _by(text="text number date timestamp boolean", common="array"),
        "regexp_matches regexp_full_match contains starts_with ends_with list_contains array_contains "
        "json_valid isnan isinf isfinite": "boolean",
        "regexp_extract": "text unless a list",
        "json_extract json_extract_path to_json json_object json_array json_group_array json": "json",
        "uuid gen_random_uuid": "uuid",
        "hash": "ubigint",
        "string_split str_split split string_to_array regexp_split_to_array regexp_extract_all": "array<text>",
        "list array_agg": "array of first",
        "list_value array": "array of common",
        "list_concat array_concat list_cat": "common",
        "unnest list_extract array_extract list_element list_max list_min": "element",
        "struct_pack": "struct",
        "struct_extract": "field",
        "map": "map of arrays",
        "map_keys": "keys",
        "map_values": "values",
        "range generate_series": _by(series="integer date timestamp"),
    }),
    mismatches={
        "order": ("text number", "text date", "text timestamp", "number date", "number timestamp"),
        "choice": ("text number", "text date", "text timestamp", "number date", "number timestamp"),
    },
    rejected_arguments=_each({
        "sum": "text date timestamp interval",
        "avg": "text",
        f"abs round floor ceil {_STATISTICS}": "text date timestamp",
        _TEXT_FUNCTIONS: _NOT_TEXT,
        "date_trunc extract date_part year month day": "text number boolean",
    }),
)  # fmt: skip

_AVERAGE = _by(decimal="integer decimal", double="float")
POSTGRES = TypeRules(
    dialect="postgres",
    is_exact=True,
    names=_names(
        "text=text, varchar=character varying, char=character, smallint=smallint, int=integer, bigint=bigint,"
        "decimal=numeric, float=real, double=double precision, boolean=boolean, date=date, interval=interval,"
        "timestamp=timestamp without time zone, timestamptz=timestamp with time zone, json=json, jsonb=jsonb,"
        "time=time without time zone, timetz=time with time zone, varbinary=bytea, uuid=uuid, name=name"
    ),
    synonyms=_same_as(char="bpchar nchar"),
    nestings={K.ARRAY: "{}[]"},
    arrays_nest=False,
    null=Type(K.TEXT),
    integers=((31, K.INT), (63, K.BIGINT), (1000, K.DECIMAL)),
    fraction=K.DECIMAL,
    exponent=K.DECIMAL,
    strings_adapt=True,
    strings_adapt_in_unions=True,
    first_text_wins=True,
    operators=_OPERATORS | _each({
        f"{_NUMERIC} number/number": "widest",
        # REAL beside another type is computed in double precision.
        " ".join(f"float{sign}{other} {other}{sign}float" for sign in "+-*/" for other in ("integer", "decimal")):
            "double",
        "integer^integer float^number number^float": "double",
        "decimal^decimal decimal^integer integer^decimal": "decimal",
        "date+integer date-integer integer+date": "date",
        "date-date": "int",
        "date+interval date-interval interval+date date+time time+date": "timestamp",
        "timestamp-timestamp timestamp-date date-timestamp time-time": "interval",
        "time+interval time-interval": "left",
    }),
    json_value="first",
    functions=_FUNCTIONS | _each({
        "min max": _by(text="varchar", unsized="*"),
        "any_value first_value last_value nth_value lag lead percentile_disc mode": "unsized",
        "nullif": "postgres nullif",
        "sum": _by(bigint="smallint int", decimal="bigint decimal", unsized="float interval"),
        "avg": _AVERAGE | _by(interval="interval"),
        _STATISTICS: _AVERAGE,
        "percentile_cont": _by(double="number", interval="interval"),
        "round trunc": "postgres rounding",
        "floor ceil ceiling sign sqrt exp ln": _by(decimal="decimal", double="integer float"),
        "pow power": "power",
        "mod": "widest",
        "corr covar_pop covar_samp random pi date_part": "double",
        "extract": "decimal",
        "length char_length character_length octet_length strpos position str_position array_length "
        "cardinality ntile ascii jsonb_array_length json_array_length": "int",
        "date_trunc": _by(timestamptz="date", unsized="timestamp interval"),
        "to_date make_date date": "date",
        "now current_timestamp clock_timestamp statement_timestamp transaction_timestamp to_timestamp":
            "timestamptz",
        "localtimestamp make_timestamp": "timestamp",
        "timezone": _by(timestamp="timestamptz", timestamptz="timestamp"),
        "age make_interval justify_interval": "interval",
        "md5 to_char concat concat_ws format chr array_to_string json_extract_path_text "
        "jsonb_extract_path_text json_typeof jsonb_typeof encode": "text",
        "btrim string_agg group_concat": _by(text="text"),
        "every starts_with": "boolean",
        "to_json row_to_json json_agg json_build_object json_build_array json_extract_path": "json",
        "to_jsonb jsonb_agg jsonb_build_object jsonb_build_array jsonb_extract_path": "jsonb",
        "gen_random_uuid": "uuid",
        "string_to_array regexp_split_to_array regexp_match": "array<text>",
        "array_agg": "array of first",
        "array": "array of common",
        "unnest": "element",
        "generate_series": _by(common="number") | {"date": "postgres series", "timestamp": "postgres series"},
    }),
    mismatches=dict.fromkeys(("order", "equality", "choice", "union"), ("*",)),
    rejected_arguments=_each({
        f"sum avg abs round floor ceil {_STATISTICS}": "text boolean date timestamp",
        "min max": "boolean",
        f"{_TEXT_FUNCTIONS} md5 string_agg group_concat": _NOT_TEXT,
        "date_trunc extract date_part": "text number boolean",
    }),
    needs_boolean_conditions=True,
)  # fmt: skip

_ARITHMETIC = _OPERATORS | _each({_NUMERIC: "widest"})
REDSHIFT = TypeRules(
    dialect="redshift",
    names={**POSTGRES.names, K.SUPER: "super"},
    synonyms=_same_as(varchar="text nvarchar bpchar", char="nchar"),
    text=K.VARCHAR,
    integers=POSTGRES.integers,
    fraction=K.DECIMAL,
    strings_adapt=True,
    operators=_ARITHMETIC | _each({
        "number/number": "widest",
        "date+integer date-integer": "date",
        "date+interval date-interval": "timestamp",
    }),
    functions=_FUNCTIONS | _each({
        "sum": _by(bigint="integer", decimal="decimal", double="float"),
        "avg": _by(bigint="integer", decimal="decimal", double="float"),
        "round": _by(unsized="decimal float"),
        "datediff": "bigint",
        "len length": "int",
        "getdate dateadd date_trunc convert_timezone": "timestamp",
        "md5 to_char json_extract_path_text": "text",
        "to_date last_day": "date",
    }),
)  # fmt: skip

_WHOLE_NUMBER = Type(K.DECIMAL, ("38", "0"))
SNOWFLAKE = TypeRules(
    dialect="snowflake",
    names=_names("text=TEXT, decimal=NUMBER, double=FLOAT, timestampntz=TIMESTAMP_NTZ,"
                 "timestampltz=TIMESTAMP_LTZ, timestamptz=TIMESTAMP_TZ"),
    synonyms=_same_as(text="varchar char nchar nvarchar", double="float", timestampntz="timestamp datetime")
    | dict.fromkeys(kinds("tinyint smallint int bigint"), _WHOLE_NUMBER),
    nestings={K.ARRAY: "ARRAY({})", K.STRUCT: "OBJECT({})", K.MAP: "MAP({})"},
    integers=((126, K.DECIMAL),),
    fraction=K.DECIMAL,
    exponent=K.DECIMAL,
    operators=_ARITHMETIC | _each({
        "number/number": "widest",
        "date+decimal date-decimal": "date",
        "date-date": "decimal",
    }),
    json_value="variant",
    functions=_FUNCTIONS | _each({
        "sum avg round floor ceil median zeroifnull": _by(unsized="number"),
        "div0 div0null mod": "widest",
        "date_trunc": _by(unsized="date timestamp"),
        "dateadd timestampadd": "snowflake dateadd",
        "datediff timestampdiff extract date_part count_if": "decimal",
        "current_timestamp": "timestampltz",
        "sysdate to_timestamp to_timestamp_ntz try_to_timestamp": "timestampntz",
        "to_timestamp_tz": "timestamptz",
        "convert_timezone": "snowflake convert_timezone",
        "to_date try_to_date date last_day": "date",
        "md5 to_char to_varchar": "text",
        "to_number to_decimal try_to_number try_to_decimal": "decimal",
        "parse_json try_parse_json to_variant get get_path": "variant",
    }),
    trusts_sqlglot=True,
)  # fmt: skip

BIGQUERY = TypeRules(
    dialect="bigquery",
    synonyms=_same_as(bigint="tinyint smallint int", double="float", text="varchar", timestamp="datetime"),
    labels={"text": "string", "float": "float64", "integer": "int64"},
    null=Type(K.BIGINT),
    integers=((63, K.BIGINT),),
    fraction=K.DOUBLE,
    exponent=K.DOUBLE,
    strings_adapt=True,
    operators=_ARITHMETIC | _each({
        "number/number": "widest",
        "integer/integer": "double",
        "date+integer date-integer integer+date": "date",
        "date+interval date-interval": "timestamp",
        "date-date timestamp-timestamp": "interval",
    }),
    functions=_FUNCTIONS | _each({
        "sum": _by(unsized="number"),
        "avg round trunc floor ceil ceiling": _by(double="integer", unsized="decimal float"),
        "safe_divide": "quotient",
        "safe_add safe_subtract safe_multiply mod div": "widest",
        "countif date_diff datetime_diff timestamp_diff time_diff length farm_fingerprint": "bigint",
        "extract": "bigquery date part",
        "date parse_date last_day": "date",
        "date_add date_sub": _by(date="date"),
        "datetime_trunc timestamp_trunc": _by(unsized="timestamp"),
        "date_trunc": _by(unsized="date timestamp"),
        "datetime_add datetime_sub timestamp_add timestamp_sub": _by(unsized="timestamp"),
        "datetime current_datetime parse_datetime": "timestamp",
        "timestamp current_timestamp parse_timestamp timestamp_seconds timestamp_millis timestamp_micros":
            "timestamptz",
        "to_hex format format_date format_timestamp format_datetime to_json_string json_value "
        "json_extract_scalar generate_uuid": "text",
        "regexp_extract": _by(text="text"),
        "split": _by(**{"array<text>": "text"}),
        "array_agg": "array of first",
        "array": "array of common",
        "array_concat": "common",
        "struct": "struct",
    }),
    trusts_sqlglot=True,
)  # fmt: skip

SPARK = TypeRules(
    dialect="databricks",
    names=_names("text=string, int=int, bigint=bigint, double=double, float=float, decimal=decimal, date=date,"
                 "boolean=boolean, timestamptz=timestamp, smallint=smallint, tinyint=tinyint"),
    synonyms=_same_as(text="varchar char", timestamptz="timestamp timestampltz"),
    unsized=kinds("text"),
    nestings={K.ARRAY: "array<{}>", K.STRUCT: "struct<{}>", K.MAP: "map<{}>"},
    member="{}:{}",
    integers=((31, K.INT), (63, K.BIGINT)),
    fraction=K.DECIMAL,
    exponent=K.DOUBLE,
    operators=_ARITHMETIC | _each({
        "number/number": "double",
        "decimal/decimal decimal/integer integer/decimal": "decimal",
        "date+integer date-integer": "date",
    }),
    functions=_FUNCTIONS | _each({
        "sum": _by(bigint="integer", decimal="decimal", double="float"),
        "avg": _by(double="integer float", decimal="decimal"),
        "round": _by(unsized="number"),
        "floor ceil": _by(decimal="decimal", bigint="integer float"),
        "first last": "first",
        "row_number rank dense_rank datediff length year month day": "int",
        "date_trunc current_timestamp now to_timestamp": "timestamptz",
        "to_date date last_day": "date",
        "md5 date_format get_json_object to_json concat_ws": "text",
        "split": "array<text>",
        "collect_list collect_set array_agg": "array of first",
        "array": "array of common",
        "explode explode_outer element_at": "element",
        "struct": "struct",
        "named_struct": "named struct",
        "map_keys": "keys",
        "map_values": "values",
    }),
)  # fmt: skip

TRINO = TypeRules(
    dialect="trino",
    names=_names("varchar=varchar, int=integer, bigint=bigint, double=double, float=real, decimal=decimal,"
                 "date=date, boolean=boolean, timestamp=timestamp, timestamptz=timestamp with time zone"),
    synonyms=_same_as(varchar="text"),
    nestings={K.ARRAY: "array({})", K.STRUCT: "row({})", K.MAP: "map({})"},
    labels={"string": "varchar", "text": "varchar", "float": "double"},
    text=K.VARCHAR,
    integers=((31, K.INT), (63, K.BIGINT)),
    exponent=K.DOUBLE,
    fraction=K.DECIMAL,
    operators=_ARITHMETIC | _each({"number/number": "widest", "date+interval date-interval": "date"}),
    functions=_FUNCTIONS | _each({
        "sum": _by(bigint="integer", unsized="decimal float"),
        "avg": _by(double="integer", unsized="decimal float"),
        "round floor ceil ceiling": _by(unsized="number"),
        "arbitrary": "first",
        "date_trunc date_add": _by(unsized="date timestamp"),
        "date_diff length extract year month day count_if approx_distinct": "bigint",
        "current_timestamp now": "timestamptz",
        "date": "date",
        "to_hex date_format format_datetime json_extract_scalar array_join": "text",
        "split": "array<text>",
        "array_agg": "array of first",
        "element_at": "element",
        "map": "map of arrays",
        "map_keys": "keys",
        "map_values": "values",
    }),
)  # fmt: skip

ORACLE = TypeRules(
    dialect="oracle",
    synonyms=_same_as(decimal="smallint int bigint"),
    labels={"string": "varchar2(4000)", "float": "number", "bigint": "number(19)", "boolean": "number(1)"},
    text=K.VARCHAR,
    integers=((126, K.DECIMAL),),
    fraction=K.DECIMAL,
    operators=_OPERATORS | _each({
        "decimal+decimal decimal-decimal decimal*decimal decimal/decimal date-date": "decimal",
        "date+decimal date-decimal date+interval date-interval": "date",
    }),
    functions=_FUNCTIONS | _each({
        "sum avg round floor ceil": _by(decimal="decimal"),
        "trunc": _by(decimal="decimal", date="date timestamp"),
        "length extract months_between to_number percent_rank cume_dist": "decimal",
        "to_date add_months last_day": "date",
        "to_char": "text",
    }),
)  # fmt: skip

_RULES = {
    rules.dialect: rules for rules in (DUCKDB, POSTGRES, REDSHIFT, SNOWFLAKE, BIGQUERY, SPARK, TRINO, ORACLE)
}
# Athena's older engines read `1.5` as a double.
_RULES |= {name: replace(TRINO, dialect=name, fraction=K.UNKNOWN) for name in ("athena", "presto")}


_PICKS = {name: result for name, result in _FUNCTIONS.items() if result == "first"}
# These are parsed as PostgreSQL, but convert and compute in their own ways.
_OTHER_ENGINES = ("greenplum", "cratedb", "yellowbrick", "netezza", "vertica")


def rules_of(dialect: str, adapter: str | None = None) -> TypeRules:
    """In a dialect with no table, only copies, casts and what picks one of its inputs have a type."""
    if dialect in _RULES and (adapter or "").lower() not in _OTHER_ENGINES:
        return _RULES[dialect]
    return TypeRules(dialect=dialect, widths=(), operators={}, functions=_PICKS, text=K.UNKNOWN)
