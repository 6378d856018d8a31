"""What the resolver must know of functions, by name. Any other is a plain function of its arguments."""

import re
from functools import cache
from typing import Literal

from catalog.artifacts.lineage import Passing
from catalog.lineage.dialects.rules import Dialect, Notation, words

_MORE_AGGREGATES = words("""
    any approx_count_distinct approx_most_frequent approx_percentile approx_set approximate_percentile
    arbitrary arg_max_null arg_max_nulls_last arg_min_null arg_min_nulls_last argmax argmin bit_and bit_or
    bit_xor bitwise_and_agg checksum collect collect_list collect_set count_big count_min_sketch count_star
    entropy every favg fsum geomean geometric_mean grouparray histogram histogram_exact histogram_numeric
    hll hll_create_sketch kahan_sum kurtosis_pop list listagg mad map_union mean mode numeric_histogram
    percentile percentile_approx product quantile_cont quantile_disc reservoir_quantile sem skew some
    stats_mode std sum_no_overflow sumkahan try_avg try_sum uniq uniqexact var_pop var_samp wavg
    combine_aggr decimal_average lttb variant_group_object
    weighted_avg wm_concat xmlagg json_group_array json_group_object json_group_structure
""")


@cache
def _aggregates() -> frozenset[str]:
    from sqlglot import exp  # the dictionary reads this module's other tables without loading it

    known = (each for each in exp.ALL_FUNCTIONS if issubclass(each, exp.AggFunc))
    return frozenset(name.lower() for each in known for name in each.sql_names()) | _MORE_AGGREGATES


def is_aggregate(dialect: Dialect, name: str) -> bool:
    if dialect.aggregate_pattern and re.match(dialect.aggregate_pattern, name):
        return True
    return name in _aggregates() or name.endswith(("_agg", "_arrayagg", "_objectagg"))


DATE_PARTS = words("""
    year years y yy yyy yyyy yr yrs quarter quarters q qq qtr qtrs month months mm mon mons m week weeks w
    wk ww weekofyear woy wy isoweek iso_week weekiso week_iso weekofyeariso weekofyear_iso isoyear day days d dd
    dayofmonth dayofweek weekday dow dw dayofweekiso dayofweek_iso weekday_iso dow_iso dw_iso dayofyear
    yearday doy dy hour hours h hh hr hrs minute minutes mi min mins n second seconds s ss sec secs
    millisecond milliseconds ms msec msecs millisec microsecond microseconds us usec usecs mcs microsec
    nanosecond nanoseconds ns nsec nanosec nsecond nseconds nanosecs epoch epoch_second epoch_seconds
    epoch_millisecond epoch_milliseconds epoch_microsecond epoch_microseconds epoch_nanosecond
    epoch_nanoseconds yearofweek yearofweekiso timezone_hour tzh timezone_minute tzm decade decades dec decs
    century centuries c cent cents millennium millennia mil mils date time datetime timestamp frac_second
    sql_tsi_year sql_tsi_quarter sql_tsi_month sql_tsi_week sql_tsi_day sql_tsi_hour sql_tsi_minute
    sql_tsi_second isowk isoww tz tzoffset
    monday tuesday wednesday thursday friday saturday sunday nfc nfkc nfd nfkd
""")

_COUNTS = words("""
    count count_big count_if countif countdistinct approx_count_distinct approx_distinct approximate_count_distinct
    regr_count uniq uniqif uniqexact uniqexactif uniqcombined uniqhll12 grouping grouping_id
""")
HASHES = words("""
    md5 md5_hex md5_binary md5_number md5_number_lower md5_number_upper md5_number_lower64 md5_number_upper64 sha
    sha1 sha1_hex sha1_binary sha2 sha2_hex sha2_binary sha224 sha256 sha384 sha512 func_sha1 hash hash_agg hashbytes
    hashtext hashtextextended standard_hash ora_hash fnv_hash murmur3 murmur3_32_hash farm_fingerprint farmfingerprint64
    xxhash32 xxhash64 cityhash64 siphash64 siphash128 crc32 checksum binary_checksum digest crypt hmac hmac_md5
    hmac_sha1 hmac_sha256 hmac_sha512 uuid_generate_v3 uuid_generate_v5
""")
# Functions that hide their arguments' values, for sensitive tags: a count leaves nothing, and a hash its digest.
HIDING: dict[str, Passing] = {**dict.fromkeys(_COUNTS, "nothing"), **dict.fromkeys(HASHES, "hashed")}
# sqlglot counts these among the aggregates, but each gives one row's value.
OTHER_ROW = words("lag lead first_value last_value nth_value")
# WITHIN GROUP only orders what these join. Any other function there, such as `mode`, aggregates the sort key.
JOINING = words("listagg string_agg group_concat array_agg arrayagg")

# Where `->` also reads JSON, only these take a lambda.
TAKE_LAMBDAS = words("""
    apply array_apply array_filter array_reduce array_transform filter list_apply list_filter list_reduce
    list_transform reduce
""")

_ARRAY_CONCATS = words("array_concat array_cat list_concat list_cat array_concat_agg")
# These sets say where a result gets its struct fields or array elements from.
ANY_ARGUMENT = words("coalesce ifnull nvl") | _ARRAY_CONCATS
FIRST_ARGUMENT = words("""
    any_value arbitrary first last first_value last_value nth_value lag lead
    array_reverse list_reverse reverse slice list_slice array_slice try assumenotnull tonullable
""")
CHOSEN_BY_SECOND = words("arg_max arg_min argmax argmin max_by min_by")
# These return the first argument's type too, but the result depends on all of its fields or elements.
CHOSEN_FROM_FIRST = words("""
    min max greatest least mode array_distinct list_distinct array_sort list_sort sort_array filter
    list_filter array_filter array_remove array_except array_intersect array_compact
""")
MAPPINGS = words("transform list_transform array_transform list_apply array_apply apply arraymap")
FILTERS = words("filter list_filter array_filter arrayfilter")
_TESTS = words("exists forall any_match all_match none_match arrayexists arrayall arraycount")
OVER_ELEMENTS = MAPPINGS | FILTERS | _TESTS
OTHER_ARRAYS = words("flatten array_union array_append array_prepend array_repeat zip_with shuffle")
COLLECT = words("""
    array_agg list collect_list json_agg jsonb_agg json_arrayagg json_group_array arrayagg grouparray
""")
ARRAYS = words("""
    array list_value list_pack array_value array_construct array_construct_compact json_array json_build_array
    jsonb_build_array
""")
STRUCTS = words("struct struct_pack row tuple")
SUBSCRIPTS = words(
    "element_at try_element_at list_extract list_element array_extract struct_extract get tupleelement arrayelement"
)
PLAIN_ARRAYS = words("""
    split string_split str_split string_to_array regexp_split regexp_split_to_array string_split_regex
    regexp_extract_all generate_array generate_date_array generate_timestamp_array sequence range
    generate_series to_code_points
""")

# These read only how many elements or which keys there are.
SIZES = words("array_length array_size cardinality size")

# What a function returns from the place that its path selects: the value; the value as text; an array of its
# elements, or of the path's matches; its length; its keys; or something computed from all of it.
JsonResult = Literal["value", "text", "elements", "matches", "length", "keys", "computed"]
_JSON_READERS: dict[tuple[Notation, JsonResult], str] = {
    ("key or path", "value"): "json_extract",
    ("key or path", "text"): "json_extract_string json_extract_scalar",
    ("key or path", "length"): "json_array_length jsonb_array_length json_length json_size",
    ("key or path", "keys"): "json_keys json_object_keys object_keys",
    ("path", "value"): "json_query get_path variant_get try_variant_get",
    ("path", "text"): "json_value get_json_object get_json_string",
    ("path", "elements"): "json_extract_array json_query_array json_value_array json_extract_string_array",
    ("path", "computed"): "json_exists json_type jsonb_path_exists jsonb_path_match json_path_exists",
    ("each match", "value"): "jsonb_path_query_first",
    ("each match", "matches"): "jsonb_path_query_array",
    ("key", "value"): "get_ignore_case json_object_field map_extract_value",
    ("key", "matches"): "map_extract",
    ("key", "computed"): "jsonb_exists map_contains map_contains_key mapcontains",
    ("index", "value"): "json_extract_array_element_text json_array_get",
    ("keys", "value"): "json_extract_path jsonb_extract_path",
    ("keys", "text"): """
        json_extract_path_text jsonb_extract_path_text jsonextractstring jsonextractint jsonextractuint
        jsonextractfloat jsonextractbool jsonextractraw
    """,
    ("keys", "elements"): "jsonextractarrayraw",
    ("keys", "length"): "jsonlength",
    ("keys", "keys"): "jsonextractkeys",
    ("keys", "computed"): "jsonhas jsontype",
}
JSON_READERS = {name: form for form, names in _JSON_READERS.items() for name in names.split()}
# These turn a value into JSON, or into JSON's text, and leave its keys as they are.
TO_JSON = words("""
    to_json to_jsonb row_to_json array_to_json json jsonb parse_json try_parse_json json_parse to_variant to_object
    to_array as_object as_array to_variant_object json_strip_nulls jsonb_strip_nulls strip_null_value
""")
TO_JSON_TEXT = words("""
    to_json_string tojsonstring json_format json_serialize json_unquote json_pretty jsonb_pretty to_varchar
""")
# Functions that make a row for each of a document's elements, entries, keys, matches of a path, or records.
JsonWalk = Literal["flatten", "elements", "entries", "keys", "matches", "record", "records"]
_JSON_WALKS: dict[JsonWalk, str] = {
    "flatten": "flatten",
    "elements": "json_array_elements json_array_elements_text jsonb_array_elements jsonb_array_elements_text",
    "entries": """
        json_each json_each_text jsonb_each jsonb_each_text each svals variant_explode variant_explode_outer
    """,
    "keys": "json_object_keys jsonb_object_keys skeys",
    "matches": "jsonb_path_query",
    "record": "json_to_record jsonb_to_record json_populate_record jsonb_populate_record",
    "records": "json_to_recordset jsonb_to_recordset json_populate_recordset jsonb_populate_recordset",
}
JSON_WALKS = {name: walk for walk, names in _JSON_WALKS.items() for name in names.split()}

# Functions that make rows, with the names of their columns. No names means one column, named after the function.
ROW_FUNCTIONS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(words("generate_series generate_subscripts string_to_table skeys svals"), ()),
    **dict.fromkeys(words("regexp_split_to_table regexp_matches"), ()),
    **dict.fromkeys(words("json_object_keys jsonb_object_keys jsonb_path_query"), ()),
    **{f"{j}_array_elements{t}": ("value",) for j in ("json", "jsonb") for t in ("", "_text")},
    **{f"{j}_each{t}": ("key", "value") for j in ("json", "jsonb") for t in ("", "_text")},
    "each": ("key", "value"),
}
# These make rows too, but their columns depend on their arguments' types.
EXPLODERS = words("""
    unnest unlist explode explode_outer posexplode posexplode_outer inline inline_outer stack json_tuple
    parse_url_tuple arrayjoin
""")


def table_function_columns(dialect: Dialect, name: str) -> tuple[str, ...] | None:
    return dialect.table_functions.get(name, ROW_FUNCTIONS.get(name))


def makes_rows(dialect: Dialect, name: str) -> bool:
    """Whether a call in a select list yields several rows."""
    if dialect.row_functions is not None:
        return name in dialect.row_functions
    return name in EXPLODERS or name in ROW_FUNCTIONS
