"""The dialect of each dbt adapter."""

from msgspec.structs import replace

from catalog.lineage.dialects.rules import Aliases, Dialect, Notation, words

_SESSION = "current_user session_user current_role current_schema current_catalog localtime localtimestamp "
_JSON_WALK = ("key", "value", "type", "atom", "id", "parent", "fullkey", "path")
_JSON_WALKS = {"json_each": _JSON_WALK, "json_tree": _JSON_WALK}
_ORACLE_COLLECTIONS = words("xmlsequence odcinumberlist odcivarchar2list odcidatelist")
_VALUE = ("value",)
_TIME_TYPES = ("date", "datetime", "time", "timestamp")
_UNIT_FIRST = {(name, 3): 0 for name in words("dateadd datediff timestampadd timestampdiff timeadd timediff")}
_UNIT_FIRST_TOO = _UNIT_FIRST | {("date_add", 3): 0, ("date_diff", 3): 0}
_EXTRACT_BY_PATH: dict[str, Notation] = {"json_extract_path": "path", "json_extract_path_text": "path"}

DUCKDB = Dialect(
    name="duckdb",
    misread=("unusual keys",),
    strict_grouping=True,
    casts_fail_per_row=True,
    has_local_parser=True,
    strict_names=True,
    order_aliases=Aliases.AFTER_COLUMNS,
    whole_rows="after columns",
    pseudo_columns=words(_SESSION + "user rowid"),
    json_arrows=True,
    json_strings="keys or paths",
    json_notations=_EXTRACT_BY_PATH,
    arrow_binds_last=True,
    using_columns="in place",
    implicit_lateral=True,
    renames_duplicates=True,
    structs_by_name=True,
    alias_names_column=True,
    values_column=("col{}", 0),
    order_by_any_branch=True,
    table_functions={"range": (), "repeat": (), **_JSON_WALKS},
    # Its namesakes of PostgreSQL's other row functions return lists.
    row_functions=words("unnest unlist generate_subscripts regexp_split_to_table"),
    method_calls=True,
    from_json_takes_type=False,
    natural_join_needs_column=True,
    has_dual=False,
    recurring_ctes=True,
    unnest_spreads_structs=True,
)
POSTGRES = Dialect(
    name="postgres",
    logs_dollar_parameters=True,
    strict_grouping=True,
    grouping_by_key=True,
    strict_names=True,
    resolves_unused_ctes=True,
    trailing_commas=False,
    misread=("search and cycle", "unusual keys"),
    folds="lower",
    case_sensitive=True,
    select_aliases=Aliases.HIDDEN,
    having_aliases=Aliases.HIDDEN,
    order_aliases=Aliases.HIDDEN,
    whole_rows="last",
    dotted_fields=False,
    pseudo_columns=words(_SESSION + "user system_user ctid xmin xmax cmin cmax tableoid"),
    reserved=words("user"),
    json_arrows=True,
    json_strings="keys",
    json_operators=True,
    scalar_table_functions=True,
    unnest="fields",
    alias_names_column=True,
    unnamed_column="function",
)
REDSHIFT = Dialect(
    name="redshift",
    logs_dollar_parameters=True,
    strict_grouping=True,
    keyword_arguments=_UNIT_FIRST_TOO | {("date_part", 2): 0, ("pgdate_part", 2): 0},
    string_aggregate="listagg",
    dots_read_json=True,
    folds="lower",
    order_aliases=Aliases.AFTER_COLUMNS,
    pseudo_columns=words(_SESSION + "user current_user_id current_aws_account sysdate level $path $size"),
    reserved=words("user"),
    keyword_date_parts=True,
    implicit_unnest=True,
    alias_names_column=True,
    unnamed_column="function",
)
ORACLE = Dialect(
    name="oracle",
    strict_grouping=True,
    trailing_commas=False,
    misread=("search and cycle",),
    table_functions=dict.fromkeys(_ORACLE_COLLECTIONS, ("column_value",)),
    dots_read_json=True,
    folds="upper",
    case_sensitive=True,
    select_aliases=Aliases.HIDDEN,
    dotted_fields=False,
    pseudo_columns=words(
        "rownum rowid level user uid sysdate systimestamp localtimestamp sessiontimezone dbtimezone "
        "ora_rowscn ora_invoking_user connect_by_isleaf connect_by_iscycle binary_double_nan "
        "binary_double_infinity binary_float_nan binary_float_infinity"
    ),
    reserved=words("rownum rowid level user uid"),
    implicit_recursion=True,
    pivot_names="literal",
)
MYSQL = Dialect(
    name="mysql",
    quote="`",
    trailing_commas=False,
    keyword_arguments=_UNIT_FIRST | {("get_format", 2): 0},
    select_aliases=Aliases.HIDDEN,
    order_aliases=Aliases.AFTER_COLUMNS,
    aliases_in_subqueries=True,
    dotted_fields=False,
    pseudo_columns=words(_SESSION + "utc_date utc_time utc_timestamp _rowid"),
    keyword_date_parts=True,
    json_arrows=True,
    using_columns="left order",
    values_column=("column_{}", 0),
)
SNOWFLAKE = Dialect(
    name="snowflake",
    strict_grouping=True,
    misread=("identifier()", "table()"),
    keyword_arguments=_UNIT_FIRST
    | {("date_trunc", 2): 0, ("date_part", 2): 0, ("last_day", 2): 1, ("trunc", 2): 1},
    table_functions={
        "flatten": ("seq", "key", "path", "index", "value", "this"),
        **dict.fromkeys(("split_to_table", "strtok_split_to_table"), ("seq", "index", "value")),
    },
    dollar_columns=True,
    dots_read_json=True,
    json_notations=_EXTRACT_BY_PATH,
    count_star_skips_nulls=True,
    matches_keep_column_order=True,
    folds="upper",
    case_sensitive=True,
    aliases_in_joins=True,
    dotted_fields=False,
    pseudo_columns=words(
        _SESSION + "level metadata$action metadata$isupdate metadata$row_id metadata$filename "
        "metadata$file_row_number metadata$file_last_modified metadata$file_content_key "
        "metadata$start_scan_time"
    ),
    keyword_date_parts=True,
    pivot_names="literal",
    implicit_recursion=True,
)
BIGQUERY = Dialect(
    name="bigquery",
    quote="`",
    strict_grouping=True,
    misread=("pipes",),
    keyword_arguments={(f"{type_}_diff", 3): 2 for type_ in _TIME_TYPES}
    | {(f"{type_}_trunc", n): 1 for type_ in _TIME_TYPES for n in (2, 3)}
    | {(name, 2): 1 for name in ("last_day", "normalize", "normalize_and_casefold")},
    select_aliases=Aliases.HIDDEN,
    group_aliases=Aliases.FIRST,
    having_aliases=Aliases.FIRST_OUTSIDE_AGGREGATES,
    qualify_aliases=Aliases.FIRST_OUTSIDE_AGGREGATES,
    whole_rows="first",
    pseudo_columns=words("_table_suffix _partitiontime _partitiondate _file_name current_datetime"),
    keyword_date_parts=True,
    implicit_unnest=True,
    unnest="value",
    json_notations={"json_keys": None},  # it lists the keys at every depth
    unnamed_column="f{}_",
    pivot_names="prefixed",
    unpivot_values_first=True,
)
HIVE = Dialect(
    name="hive",
    quote="`",
    strict_grouping=True,
    map_takes_pairs=True,
    pseudo_columns=words(_SESSION + "user _metadata grouping__id"),
    keyword_date_parts=True,
    values_column=("col{}", 1),
    pivot_names="suffixed if several",
)
SPARK = replace(
    HIVE,
    name="databricks",  # a superset, with the `column:path` that Spark 4 has too
    misread=("identifier()", "table statement", "pipes", "streams"),
    keyword_arguments=_UNIT_FIRST_TOO,
    table_functions={
        "range": ("id",),
        **dict.fromkeys(("variant_explode", "variant_explode_outer"), ("pos", "key", "value")),
    },
    names_casts_and_paths=True,
)
PRESTO = Dialect(
    name="presto",
    strict_grouping=True,
    trailing_commas=False,
    misread=("empty hex",),
    folds="lower",
    select_aliases=Aliases.HIDDEN,
    having_aliases=Aliases.HIDDEN,
    pseudo_columns=words(_SESSION + "current_path $path $file_size $file_modified_time $partition $bucket"),
    unnest="fields",
    values_column=("_col{}", 0),
    unnamed_column="_col{}",
)
TRINO = replace(
    PRESTO, name="trino", group_by_auto=True, table_functions={"sequence": ("sequential_number",)}
)
TSQL = Dialect(
    name="tsql",
    strict_grouping=True,
    trailing_commas=False,
    misread=("empty hex", "string = value"),
    # Those of the types xml, hierarchyid, geometry and geography.
    methods=words("""
        value query exist nodes tostring getancestor getdescendant getlevel getreparentedvalue isdescendantof
        makevalid reduce astextzm envelopecenter starea stasbinary stastext stboundary stbuffer stcentroid
        stcontains stconvexhull stcrosses stdifference stdimension stdisjoint stdistance stendpoint stenvelope
        stequals stgeometryn stgeometrytype stintersection stintersects stisempty stisvalid stlength
        stnumgeometries stnumpoints stoverlaps stpointn ststartpoint sttouches stunion stwithin
    """),
    table_function_forms={("string_split", 3): ("value", "ordinal")},
    keyword_arguments=_UNIT_FIRST
    | {(name, 2): 0 for name in ("datepart", "datename", "datetrunc")}
    | {("datediff_big", 3): 0, ("date_bucket", 3): 0, ("date_bucket", 4): 0},
    table_functions={"string_split": _VALUE, "generate_series": _VALUE, "openjson": ("key", "value", "type")},
    select_aliases=Aliases.HIDDEN,
    having_aliases=Aliases.HIDDEN,
    order_aliases=Aliases.HIDDEN,
    dotted_fields=False,
    pseudo_columns=words(_SESSION + "user system_user"),
    keyword_date_parts=True,
    implicit_recursion=True,
    unpivot_values_first=True,
)
CLICKHOUSE = Dialect(
    name="clickhouse",
    quote="`",
    misread=("view()", "f(parameters)()", "named lambda", "apply lambda"),
    # Any of these may end in combinators, such as `If` or `State`.
    aggregate_pattern="median|quantile|uniq|topk|any(last|value|respect|_)|arg(and)?m(in|ax)|corr|covar|regr|stddev"
    "|var(pop|samp)|(sum|min|max)map|group(array|uniq|bit|concat)|(first|last)_?value|singlevalue|sequence(match|count)"
    "|approx_top|distinct(json|dynamic)|sparkbar|anova|analysisofvariance|timeseries.+togrid",
    pseudo_columns=words(
        "_part _part_index _part_offset _partition_id _sample_factor _shard_num _table _path _file"
    ),
    named_expressions=True,
    dotted_names=True,
    in_takes_table=True,
    except_takes_pattern=True,
    semi_joins_keep_columns=True,
    keyword_arguments=_UNIT_FIRST_TOO | {("date_sub", 3): 0},
    table_functions={"numbers": ("number",)},
    case_sensitive=True,
    select_aliases=Aliases.FIRST,
    group_aliases=Aliases.FIRST,
    having_aliases=Aliases.FIRST,
    qualify_aliases=Aliases.FIRST,
    order_aliases=Aliases.FIRST,
    aliases_in_joins=True,
    using_columns="in place",
)
_STARROCKS = replace(MYSQL, name="starrocks", json_arrows=False, dotted_fields=True, using_columns="listed")
_RISINGWAVE = replace(POSTGRES, name="risingwave", misread=(), logs_dollar_parameters=False)

_SQLITE = Dialect(
    name="sqlite",
    json_arrows=True,
    json_strings="keys or paths",
    using_columns="in place",
    implicit_recursion=True,
)

_BY_ADAPTER = {
    **{d.name: d for d in (DUCKDB, POSTGRES, REDSHIFT, ORACLE, MYSQL, SNOWFLAKE, BIGQUERY, SPARK, TRINO)},
    **dict.fromkeys(("alloydb", "greenplum", "timescaledb", "cratedb", "yellowbrick", "netezza"), POSTGRES),
    **dict.fromkeys(("mariadb", "mysql5", "oceanbase", "oceanbase_mysql", "obmysql", "tidb"), MYSQL),
    **dict.fromkeys(("spark", "glue", "fabricspark", "spark_livy"), SPARK),
    **dict.fromkeys(("tsql", "sqlserver", "synapse"), TSQL),
    **{name: replace(PRESTO, name=name) for name in ("athena", "presto")},
    **dict.fromkeys(("hive", "impala"), HIVE),
    "oceanbase_oracle": ORACLE,
    "vertica": replace(POSTGRES, folds=None, case_sensitive=False, select_aliases=Aliases.AFTER_COLUMNS),
    "singlestore": replace(MYSQL, name="singlestore"),
    "risingwave": _RISINGWAVE,
    "materialize": replace(_RISINGWAVE, name="materialize", list_literals=True),
    "starrocks": _STARROCKS,
    "doris": replace(_STARROCKS, name="doris"),
    "fabric": replace(TSQL, name="fabric"),
    "clickhouse": CLICKHOUSE,
    "exasol": replace(ORACLE, name="exasol", misread=(), table_functions={}),
    "sqlite": replace(_SQLITE, table_functions=_JSON_WALKS),
    "teradata": Dialect(name="teradata"),
    "dremio": Dialect(name="dremio"),
}


def dialect_of(adapter_type: str | None) -> Dialect:
    """An adapter that we don't know gets sqlglot's own dialect, a superset of most others."""
    return _BY_ADAPTER.get((adapter_type or "").lower()) or Dialect(name="")
