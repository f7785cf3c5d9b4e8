//! JSON, Parquet, compression, folders and globs.

use std::io::Write;

use crate::fixture::{Folder, assert_has, assert_noted, rows, schema};
use crate::workbooks::zipped;

const TABLE: &str = "k,n\nA,1\nB,2\n";

fn gzip(content: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(content.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn json_gives_one_table_in_each_of_its_layouts() {
    let first = r#"{"id": 12345678901234567890123, "user": {"name": "Zo\u00eb", "age": 30}, "tags": [1, 2], "at": "2024-01-31"}"#;
    let second = r#"{"user": null, "id": 2, "score": NaN}"#;
    let third = r#"{"score": 1.234}"#;
    let layouts = [
        format!("[{first},\n{second}, {third}]"),
        format!("{first}\r\n\n{second}\n{third}"),
        format!("{{\"count\": 3, \"result\": {{\"items\": [{first}, {second}, {third}]}}}}"),
    ];
    for content in layouts {
        let database = Folder::with("t.json", content).open("t.json");
        assert_eq!(
            schema(&database),
            "t(id Text, user.name Text, user.age Integer, tags Text, at Date, score Decimal)"
        );
        assert_eq!(
            rows(&database, "FROM t"),
            "12345678901234567890123|Zoë|30|[1,2]|2024-01-31|∅; 2|∅|∅|∅|∅|∅; ∅|∅|∅|∅|∅|1.234"
        );
    }
}

#[test]
fn json_that_is_not_laid_out_as_records_is_read_too() {
    let layouts = [
        r#"{"key": {"0": "A", "1": "B"}, "n": {"0": 1, "1": 2}}"#,
        r#"{"key": ["A", "B"], "n": [1, 2]}"#,
        r#"{"columns": ["key", "n"], "index": [0, 1], "data": [["A", 1], ["B", 2]]}"#,
        r#"[["key", "n"], ["A", 1], ["B", 2]]"#,
        r#"{"A": {"n": 1}, "B": {"n": 2}}"#,
    ];
    for content in layouts {
        assert_eq!(rows(&Folder::with("t.json", content).open("t.json"), "SELECT key, n FROM t"), "A|1; B|2");
    }
}

#[test]
fn json_keeps_the_labels_of_its_rows() {
    let layouts =
        [r#"{"n": {"2020": 1, "2021": 2}}"#, r#"{"columns": ["n"], "index": [2020, 2021], "data": [[1], [2]]}"#];
    for content in layouts {
        assert_eq!(rows(&Folder::with("t.json", content).open("t.json"), "SELECT index, n FROM t"), "2020|1; 2021|2");
    }
    assert_eq!(schema(&Folder::with("t.json", r#"{"n": {"0": 5, "1": 6}}"#).open("t.json")), "t(n Integer)");
}

#[test]
fn json_records_under_keys_may_hold_lists_of_objects() {
    let content = r#"{"A": {"n": 1, "tags": [{"t": 1}]}, "B": {"n": 2, "tags": []}}"#;
    assert_eq!(rows(&Folder::with("t.json", content).open("t.json"), "FROM t"), r#"A|1|[{"t":1}]; B|2|[]"#);
    let wrapped = r#"{"data": {"count": 1, "items": [{"n": 7}]}, "meta": {"count": 1}}"#;
    assert_eq!(rows(&Folder::with("t.json", wrapped).open("t.json"), "FROM t"), "7");
}

#[test]
fn an_empty_json_reply_is_not_read_as_its_links() {
    let reply = r#"{"data": [], "meta": {"links": [{"label": "Next"}]}}"#;
    assert_has(&Folder::with("t.json", reply).refusal("t.json"), "t.json is empty");
    let graph = r#"{"errors": [], "links": [{"n": 7}]}"#;
    assert_eq!(rows(&Folder::with("t.json", graph).open("t.json"), "FROM t"), "7");
}

#[test]
fn json_fields_that_differ_in_case_keep_their_columns() {
    let lines = ["{\"v\": 1, \"V\": 100}\n", "{\"V\": 100, \"v\": 1}\n", "{\"V\": 100}\n"];
    let database = Folder::with("t.jsonl", lines.map(|line| line.repeat(50_000)).concat()).open("t.jsonl");
    assert_eq!(rows(&database, "SELECT sum(v), sum(V_2) FROM t"), "100000|15000000");
    assert_noted(&database, "apart as \"V_2\"");
}

#[test]
fn a_json_field_that_first_appears_late_is_a_column() {
    let content = "{\"n\": 1, \"k\": \"some text\"}\n".repeat(20_000) + "{\"late\": true}\n";
    assert_eq!(
        rows(&Folder::with("t.jsonl", content).open("t.jsonl"), "SELECT count(*), sum(n), count(late) FROM t"),
        "20001|20000|1"
    );
}

#[test]
fn broken_json_is_refused_with_its_place() {
    assert_has(&Folder::with("t.json", "[{\"n\": 1},\n{\"n\"").refusal("t.json"), "line 2");
    assert_has(&Folder::with("t.jsonl", "{\"n\": 1}\n\n{\"n\": 2,}\n").refusal("t.jsonl"), "record 3");
}

#[test]
fn parquet_keeps_its_types_and_spreads_its_structs() {
    let folder = Folder::new();
    folder.write_parquet("t [1].parquet", "SELECT 0.1::FLOAT AS x, 1.25::DECIMAL(9, 2) AS d, {'a': {'b': 1}} AS s, TIMESTAMPTZ '2024-01-01 01:00:00+02' AS at");
    let database = folder.open("t [1].parquet");
    assert_eq!(schema(&database), "t__1_(x Decimal, d Decimal, s.a.b Integer, at Timestamp)");
    assert_eq!(rows(&database, "FROM t__1_"), "0.1|1.25|1|2023-12-31 23:00:00");

    let whole = std::fs::read(folder.path("t [1].parquet")).unwrap();
    folder.write("cut.parquet", &whole[..whole.len() / 2]);
    assert_has(&folder.refusal("cut.parquet"), "cut off");
}

#[test]
fn compressed_files_are_unpacked_and_leave_nothing_behind() {
    let folder = Folder::with("t.CSV.gz", gzip(TABLE));
    folder.write("t.csv.zst", zstd::encode_all(TABLE.as_bytes(), 1).unwrap());
    folder.write("download.zip", zipped(&[("inner/t.csv", TABLE), ("README.md", "Hello")]));
    for name in ["t.CSV.gz", "t.csv.zst", "download.zip"] {
        assert_eq!(rows(&folder.open(name), "FROM t"), "A|1; B|2");
    }
    folder.write("cut.csv.gz", &gzip(TABLE)[..20]);
    assert_has(&folder.refusal("cut.csv.gz"), "cut off");
    assert_eq!(std::fs::read_dir(folder.options.home.join("tmp")).unwrap().count(), 0);
}

#[test]
fn a_folder_gives_a_table_for_each_file_or_set_of_parts() {
    let folder = Folder::with("data/q1-orders.csv", TABLE);
    folder.write("data/q1 orders.tsv", "m\n1\n");
    folder.write("data/empty.csv", "");
    folder.write("data/README.txt", "Not data");
    folder.write_parquet("data/events/year=2023/a.parquet", "SELECT 1 AS n");
    folder.write_parquet("data/events/year=2024/a.parquet", "SELECT 2 AS n");
    let database = folder.open("data");
    assert_eq!(
        schema(&database),
        "events(n Integer, year Integer) q1_orders(m Integer) q1_orders_2(k Text, n Integer)"
    );
    assert_noted(&database, "empty.csv: skipped");
}

#[test]
fn a_glob_is_one_table_matched_by_column_name() {
    let folder = Folder::with("sales-1.csv", "k,n\nA,1\nB,2\nTotal,3\n");
    folder.write("sales-2.csv", "Made today\nN;K;extra\n2,5;C;x\n");
    let database = folder.open("sales-*.csv");
    assert_eq!(rows(&database, "FROM sales"), "A|1|∅; B|2|∅; C|2.5|x");
    assert_noted(&database, "read 2 files as one table");

    folder.write("sales-3.csv", "other,things\n1,2\n");
    assert_has(&folder.refusal("sales-*.csv"), "sales-3.csv: its columns are not those of the files before it");
    assert_has(&folder.refusal("none-*.csv"), "no file matches");
}

#[test]
fn a_long_number_in_a_list_keeps_its_digits() {
    let database = Folder::with("t.jsonl", r#"{"n": 1, "ids": [123456789012345678901234]}"#).open("t.jsonl");
    assert_eq!(rows(&database, "SELECT ids FROM t"), "[123456789012345678901234]");
}
