//! The functions and types that a query may use. Each computes from its arguments alone, or from the clock.

use std::collections::HashMap;
use std::sync::OnceLock;

use sqlparser::ast::DataType;

use super::{Checked, refuse};
use crate::names::{WordList, nearest};
use crate::{Dialect, Type};

/// What a function does with its arguments, as far as masks and lineage care.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Scalar,
    /// Trims its argument or changes its case.
    Tidy,
    Length,
    /// Looks for its second argument in its first.
    Find,
    /// Tests its first argument against a regular expression.
    Matches,
    /// Takes a field of a document.
    Field,
    /// Gives one of its arguments.
    Either,
    If,
    NullIf,
    /// Gives nearly its first argument.
    Round,
    Rank,
    /// Gives its first argument from another row.
    Shift,
    Aggregate(Aggregate),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Aggregate {
    Count,
    Sum,
    /// Any blend of values that repeated rows would skew.
    Mean,
    Quantile,
    /// Gives one of the values.
    Pick,
    /// Gives the value on a row that its second argument picks.
    PickBy,
    Other,
}

/// The names that all dialects have, then those of DuckDB, PostgreSQL and Trino alone.
type Names = [&'static str; 4];

const TIDY: &str = "lower upper ltrim rtrim";
const LAMBDAS: &str = "list_transform list_apply array_transform array_apply apply list_filter array_filter filter \
                       list_reduce array_reduce reduce";

const FUNCTIONS: [(Kind, Names); 20] = [
    (Kind::Tidy, [TIDY, "lcase ucase", "btrim initcap", ""]),
    (Kind::Length, ["length", "len strlen char_length character_length", "char_length character_length", ""]),
    (Kind::Find, ["strpos starts_with", "contains instr ends_with prefix suffix", "", ""]),
    (Kind::Matches, ["", "regexp_matches regexp_full_match", "regexp_like regexp_count", "regexp_like regexp_count"]),
    (
        Kind::Field,
        [
            "",
            "json_extract json_extract_string json_extract_path json_extract_path_text json_value struct_extract",
            "json_extract_path json_extract_path_text jsonb_extract_path jsonb_extract_path_text",
            "json_extract json_extract_scalar",
        ],
    ),
    (Kind::Either, ["coalesce greatest least", "ifnull try", "", "try"]),
    (Kind::If, ["", "if", "", "if"]),
    (Kind::NullIf, ["nullif", "", "", ""]),
    (Kind::Round, ["round abs", "round_even roundbankers trunc", "trunc", "truncate"]),
    (Kind::Rank, ["row_number rank dense_rank percent_rank cume_dist ntile", "rank_dense", "", ""]),
    (Kind::Shift, ["lag lead first_value last_value nth_value", "fill", "", ""]),
    (Kind::Aggregate(Aggregate::Count), ["count", "count_star approx_count_distinct", "", "approx_distinct"]),
    (Kind::Aggregate(Aggregate::Sum), ["sum", "fsum kahan_sum sumkahan count_if countif product", "", "count_if"]),
    (
        Kind::Aggregate(Aggregate::Mean),
        [
            "avg stddev stddev_pop stddev_samp variance var_pop var_samp",
            "mean favg geomean geometric_mean wavg weighted_avg mad sem skewness kurtosis kurtosis_pop",
            "",
            "geometric_mean skewness kurtosis",
        ],
    ),
    (
        Kind::Aggregate(Aggregate::Quantile),
        [
            "",
            "median quantile quantile_cont quantile_disc percentile_cont percentile_disc approx_quantile \
             reservoir_quantile",
            "percentile_cont percentile_disc",
            "approx_percentile",
        ],
    ),
    (Kind::Aggregate(Aggregate::Pick), ["min max any_value", "first last arbitrary mode", "mode", "arbitrary"]),
    (
        Kind::Aggregate(Aggregate::PickBy),
        ["", "arg_max arg_min argmax argmin max_by min_by arg_max_null arg_min_null", "", "max_by min_by"],
    ),
    (
        Kind::Aggregate(Aggregate::Other),
        [
            "array_agg bool_and bool_or corr covar_pop covar_samp regr_intercept regr_slope",
            "list string_agg group_concat listagg bit_and bit_or bit_xor entropy histogram histogram_exact \
             approx_top_k json_group_array json_group_object regr_avgx regr_avgy regr_count regr_r2 regr_sxx regr_sxy \
             regr_syy",
            "string_agg every bit_and bit_or bit_xor json_agg jsonb_agg json_object_agg jsonb_object_agg range_agg \
             regr_avgx regr_avgy regr_count regr_r2 regr_sxx regr_sxy regr_syy",
            "listagg every histogram map_agg multimap_agg numeric_histogram approx_most_frequent bitwise_and_agg \
             bitwise_or_agg checksum",
        ],
    ),
    (Kind::Scalar, ["", LAMBDAS, "", ""]),
    (Kind::Scalar, [SCALARS, DUCKDB_SCALARS, POSTGRES_SCALARS, TRINO_SCALARS]),
];

const SCALARS: &str = "\
    acos asin atan atan2 cbrt ceil ceiling cos cosh degrees exp floor ln log log10 mod pi pow power radians random \
    sign sin sinh sqrt tan tanh chr concat concat_ws format lpad md5 regexp_replace repeat replace reverse rpad \
    split_part substr translate current_date current_time current_timestamp localtime localtimestamp now date \
    date_trunc array cardinality row grouping";

const DUCKDB_SCALARS: &str = "\
    acosh add asinh atanh binom bit_count cot divide even factorial fdiv fmod gamma gcd isfinite isinf isnan lcm \
    lgamma log2 multiply signbit subtract xor equi_width_bins \
    ascii bar base64 bin bit_length damerau_levenshtein editdist3 format_bytes from_base64 hamming hash hex jaccard \
    jaro_similarity jaro_winkler_similarity left levenshtein mismatches nfc_normalize octet_length ord printf \
    regexp_escape regexp_extract regexp_extract_all regexp_split_to_array regexp_split_to_table right sha1 sha256 \
    split str_split str_split_regex string_split string_split_regex string_to_array strip_accents to_base to_base64 \
    to_hex typeof unicode url_decode url_encode uuid gen_random_uuid parse_filename parse_dirname parse_path \
    age ago century current_localtime current_localtimestamp date_add date_diff date_part date_sub datediff datepart \
    datesub datetrunc day dayname dayofmonth dayofweek dayofyear days_in_month decade epoch epoch_ms epoch_ns epoch_us \
    era get_current_time get_current_timestamp hour isodow isoyear julian last_day make_date make_time make_timestamp \
    make_timestamp_ms make_timestamptz microsecond millennium millisecond minute month monthname quarter second \
    strftime strptime time_bucket timezone timezone_hour timezone_minute to_centuries to_days to_decades to_hours \
    to_microseconds to_milliseconds to_minutes to_months to_quarters to_seconds to_timestamp to_weeks to_years today \
    transaction_timestamp try_strptime week weekday weekofyear year yearweek \
    array_aggregate array_append array_cat array_concat array_contains array_cosine_similarity array_distance \
    array_distinct array_extract array_has array_has_all array_has_any array_indexof array_intersect array_length \
    array_pop_back array_pop_front array_position array_prepend array_reverse array_reverse_sort array_slice \
    array_sort array_to_json array_to_string array_unique array_value element_at flatten generate_series \
    generate_subscripts grouping_id list_aggr list_aggregate list_any_value list_append list_avg list_bool_and \
    list_bool_or list_cat list_concat list_contains list_cosine_similarity list_count list_distance list_distinct \
    list_dot_product list_element list_extract list_first list_grade_up list_has list_has_all list_has_any \
    list_histogram list_indexof list_intersect list_last list_max list_median list_min list_mode list_pack \
    list_position list_prepend list_product list_resize list_reverse list_reverse_sort list_select list_slice \
    list_sort list_stddev_pop list_stddev_samp list_string_agg list_sum list_unique list_value list_var_pop \
    list_var_samp list_where list_zip map map_concat map_contains map_entries map_extract map_extract_value \
    map_from_entries map_keys map_values range struct_insert struct_pack unnest \
    from_json json json_array json_array_length json_contains json_exists json_keys json_merge_patch json_object \
    json_pretty json_quote json_structure json_transform json_type json_valid row_to_json to_json";

const POSTGRES_SCALARS: &str = "\
    acosh asinh atanh cot div factorial gcd lcm scale min_scale trim_scale width_bucket num_nonnulls num_nulls \
    ascii bit_length decode encode left octet_length quote_ident quote_literal regexp_instr regexp_match \
    regexp_matches regexp_split_to_array regexp_split_to_table regexp_substr right sha256 string_to_array \
    string_to_table to_char to_hex to_number unaccent levenshtein similarity soundex gen_random_uuid pg_typeof \
    age clock_timestamp date_bin date_part isfinite justify_days justify_hours justify_interval make_date \
    make_interval make_time make_timestamp make_timestamptz statement_timestamp timezone to_date to_timestamp \
    transaction_timestamp daterange int4range int8range numrange tsrange tstzrange isempty \
    array_append array_cat array_dims array_fill array_length array_lower array_ndims array_position array_positions \
    array_prepend array_remove array_replace array_to_json array_to_string array_upper generate_series \
    generate_subscripts unnest \
    json_array_elements json_array_elements_text json_array_length json_build_array json_build_object \
    json_object_keys json_strip_nulls json_typeof jsonb_array_elements jsonb_array_elements_text jsonb_array_length \
    jsonb_build_array jsonb_build_object jsonb_exists jsonb_object_keys jsonb_path_exists jsonb_path_match \
    jsonb_path_query jsonb_path_query_array jsonb_path_query_first jsonb_pretty jsonb_set jsonb_strip_nulls \
    jsonb_typeof to_json to_jsonb plainto_tsquery phraseto_tsquery to_tsquery to_tsvector ts_rank \
    websearch_to_tsquery host masklen network";

const TRINO_SCALARS: &str = "\
    e infinity nan is_finite is_infinite is_nan log2 rand width_bucket normal_cdf inverse_normal_cdf beta_cdf \
    wilson_interval_lower wilson_interval_upper bitwise_and bitwise_not bitwise_or bitwise_xor from_base to_base \
    codepoint format_number hamming_distance levenshtein_distance regexp_extract regexp_extract_all regexp_position \
    regexp_split soundex split split_to_map to_hex to_utf8 from_utf8 sha256 xxhash64 typeof uuid url_decode url_encode \
    url_extract_host url_extract_parameter url_extract_path url_extract_protocol url_extract_query \
    at_timezone current_timezone date_add date_diff date_format date_parse day day_of_month day_of_week day_of_year \
    dow doy format_datetime from_iso8601_date from_iso8601_timestamp from_unixtime hour human_readable_seconds \
    last_day_of_month millisecond minute month parse_datetime parse_duration quarter second timezone_hour \
    timezone_minute to_char to_date to_iso8601 to_milliseconds to_timestamp to_unixtime week week_of_year \
    with_timezone year year_of_week yow \
    all_match any_match array_distinct array_except array_intersect array_join array_max array_min array_position \
    array_remove array_sort array_union arrays_overlap contains element_at filter flatten map map_concat map_entries \
    map_filter map_from_entries map_keys map_values none_match reduce sequence slice transform transform_keys \
    transform_values zip zip_with \
    is_json_scalar json_array_contains json_array_length json_format json_parse json_size";

/// Functions of other engines that people reach for, with what DuckDB, PostgreSQL and Trino have in their place.
const EQUIVALENTS: [(&str, [&str; 3]); 9] = [
    ("strftime to_char date_format", ["strftime(x, '%Y-%m')", "to_char(x, 'YYYY-MM')", "date_format(x, '%Y-%m')"]),
    (
        "strptime to_date str_to_date",
        ["strptime(x, '%d/%m/%Y')", "to_date(x, 'DD/MM/YYYY')", "date_parse(x, '%d/%m/%Y')"],
    ),
    ("datediff date_diff timestampdiff julianday", ["date_diff('day', a, b)", "b - a", "date_diff('day', a, b)"]),
    ("dateadd date_add date_sub", ["x + INTERVAL 1 DAY", "x + INTERVAL '1 day'", "x + INTERVAL '1' DAY"]),
    ("year month day quarter hour date_part", ["extract(year FROM x)"; 3]),
    (
        "median quantile_cont percentile_cont",
        ["median(x)", "percentile_cont(0.5) WITHIN GROUP (ORDER BY x)", "approx_percentile(x, 0.5)"],
    ),
    ("nvl isnull ifnull", ["coalesce(x, y)"; 3]),
    ("iif if decode", ["CASE WHEN c THEN x ELSE y END"; 3]),
    ("getdate curdate today sysdate", ["current_date"; 3]),
];

/// The first word of each type that a query may cast to.
const TYPES: [(Type, &str); 8] = [
    (Type::Boolean, "bool boolean"),
    (
        Type::Integer,
        "int integer bigint smallint tinyint hugeint int2 int4 int8 uinteger ubigint usmallint utinyint long",
    ),
    (Type::Decimal, "decimal dec numeric double float float4 float8 real money"),
    (Type::Text, "text varchar char character string nvarchar bpchar"),
    (Type::Date, "date"),
    (Type::Timestamp, "timestamp timestamptz datetime timestamp_s timestamp_ms timestamp_ns"),
    (Type::Time, "time timetz"),
    (
        Type::Other,
        "interval json jsonb jsonpath uuid blob bytea varbinary bit array map inet cidr tsvector tsquery daterange \
         tsrange tstzrange numrange int4range int8range precision varying with without zone",
    ),
];

fn is_listed(list: &'static str, name: &str) -> bool {
    WordList(list).has(&name.to_ascii_lowercase())
}

fn place(dialect: Dialect) -> usize {
    match dialect {
        Dialect::DuckDb => 0,
        Dialect::Postgres => 1,
        Dialect::Trino => 2,
    }
}

pub(super) fn kind(name: &str, dialect: Dialect) -> Checked<Kind> {
    static ALLOWED: [OnceLock<HashMap<&str, Kind>>; 3] = [const { OnceLock::new() }; 3];
    let allowed = ALLOWED[place(dialect)].get_or_init(|| {
        let of_dialect = |names: Names| names[0].split_whitespace().chain(names[1 + place(dialect)].split_whitespace());
        FUNCTIONS.into_iter().flat_map(|(kind, names)| of_dialect(names).map(move |name| (name, kind))).collect()
    });
    if let Some(kind) = allowed.get(name) {
        return Ok(*kind);
    }
    let equivalent = EQUIVALENTS.iter().find(|(names, _)| is_listed(names, name));
    let advice = match (equivalent, name.rsplit_once('.'), &nearest(name, allowed.keys().copied(), 2)[..]) {
        (Some((_, forms)), ..) => format!("Here it is written like {}.", forms[place(dialect)]),
        (_, Some((_, last)), _) => format!("Call it as {last}(x), with nothing before its name."),
        _ if name == "columns" => "Name the columns.".into(),
        (.., [near, ..]) if strsim::damerau_levenshtein(name, near) <= 2 => format!("Did you mean {near}?"),
        _ => "A query can compute on the tables, but cannot reach files, settings or the engine's own catalog.".into(),
    };
    refuse!("the function {name} is not allowed. {advice}")
}

pub(super) fn takes_lambda(name: &str) -> bool {
    is_listed(LAMBDAS, name)
}

pub(super) fn tidies(name: &str) -> bool {
    is_listed(TIDY, name)
}

/// The columns of a function that may stand in FROM.
pub(super) fn generated_columns(name: &str, dialect: Dialect) -> Option<Vec<&'static str>> {
    const OF_ONE_COLUMN: [&str; 3] = [
        "generate_series range unnest",
        "generate_series generate_subscripts unnest regexp_split_to_table string_to_table regexp_matches \
         json_object_keys jsonb_object_keys jsonb_path_query",
        "unnest",
    ];
    Some(match (dialect, name.trim_end_matches("_text")) {
        (Dialect::Postgres, "json_each" | "jsonb_each") => vec!["key", "value"],
        (Dialect::Postgres, "json_array_elements" | "jsonb_array_elements") => vec!["value"],
        (Dialect::DuckDb, "json_each") => vec!["key", "value", "type", "atom", "id", "parent", "fullkey", "path"],
        _ => vec![OF_ONE_COLUMN[place(dialect)].split(' ').find(|known| *known == name)?],
    })
}

/// Types such as `regclass` read the engine's catalog, so types are listed too.
pub(super) fn type_of(data_type: &DataType) -> Checked<Type> {
    let written = data_type.to_string();
    let words = written.split([' ', ',', '(', ')', '[', ']', '<', '>']);
    let words = words.filter(|word| !word.bytes().all(|byte| byte.is_ascii_digit()));
    let types: Option<Vec<Type>> =
        words.map(|word| TYPES.iter().find(|(_, names)| is_listed(names, word)).map(|(ty, _)| *ty)).collect();
    match types.as_deref() {
        Some([first, ..]) => Ok(if written.ends_with(']') { Type::Other } else { *first }),
        _ => refuse!("the type {written} is not allowed. Cast to INTEGER, DECIMAL, VARCHAR, DATE or the like."),
    }
}
