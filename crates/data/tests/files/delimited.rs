//! CSV and its like.

use vouch_data::DateOrder;
use vouch_query::Unit;

use crate::fixture::{Folder, assert_has, assert_noted, rows, schema};

/// Enough rows of a dozen bytes to fill several blocks.
const MANY: usize = 50_000;

/// Each case is a file, its rows, and part of a note.
#[track_caller]
fn check(cases: &[(&str, &str, &str)]) {
    for (content, expected, note) in cases {
        let folder = Folder::with("t.csv", content);
        let database = folder.try_open("t.csv").unwrap_or_else(|error| panic!("{content:?}: {error}"));
        assert_eq!(rows(&database, "FROM t"), *expected, "{content:?}");
        if note.is_empty() {
            assert_eq!(database.notes(), [""; 0], "{content:?}");
        }
        assert_noted(&database, note);
    }
}

#[test]
fn splits_any_usual_dialect() {
    check(&[
        ("k,n\r\nA,1\r\nB,2", "A|1; B|2", ""),
        ("k\tn\rA\t1\rB\t2\r", "A|1; B|2", ""),
        ("k|n\nA, a|1\nB, b|2\n", "A, a|1; B, b|2", ""),
        ("sep=;\nk;n\nA;1\n", "A|1", "separator"),
        ("k,n\n\"A\nB \"\"x\"\"\",1\n", "A\nB \"x\"|1", ""),
        ("k,n\n\"say \\\"hi\\\", ok\",1\n", "say \"hi\", ok|1", "backslash"),
        ("n, k\n1, \"A, a\"\n", "1|A, a", "trimmed"),
        ("k,n\n5\" disk,1\nB,2\n", "5\" disk|1; B|2", ""),
        ("k\tn\n\"Open\t1\nB\t2\n\"C\" d\t3\n", "\"Open|1; B|2; \"C\" d|3", ""),
        ("k,n,\nA,1,\nB,2,\n", "A|1; B|2", ""),
        ("amount\n1,5\n2,25\n", "1.5; 2.25", "decimal marks"),
        ("amount\n3\n1,5\n2,25\n", "3; 1.5; 2.25", "decimal marks"),
        ("name\nLee\nSmith, Jo\nKim\n", "Lee; Smith, Jo; Kim", ""),
    ]);
}

#[test]
fn leaves_out_what_is_not_data() {
    check(&[
        ("Sales 2024,,\n,,\nk,n,m\nA,1,1\n", "A|1|1", "skipped 1 line above the table, starting \"Sales 2024\""),
        ("Report,Sales\nMade,2024-01-31\nk,n,m\nA,1,1\nB,2,1\n", "A|1|1; B|2|1", "skipped 2 lines above"),
        ("k,n\nA,1\n\n,\nB,2\n", "A|1; B|2", "empty rows"),
        ("k,n\nA,1\nk,n\nB,2\n", "A|1; B|2", "1 repeat of the header"),
        ("k,n\nA,1\nB,2\nTotal,3\n\nSource: the shop\n", "A|1; B|2", "1 row of totals"),
        ("k,n\nA,1\nB,2\n,3\n", "A|1; B|2", "1 row of totals"),
        ("id,n\n1,5\n2,6\nTotal,99\n", "1|5; 2|6", "1 row of totals"),
        (
            "g,k,n\nE,A,1\nE,B,2\nE Total,,3\nW,A,4\nW Total,,4\nGrand Total,,7\n",
            "E|A|1; E|B|2; W|A|4",
            "3 rows of totals",
        ),
        (
            "year,k,n\n2020,A,1\n2020,B,2\n2020,Total,3\n2021,A,4\n2021,B,5\n2021,Total,9\n",
            "2020|A|1; 2020|B|2; 2021|A|4; 2021|B|5",
            "2 rows of totals",
        ),
        (
            "g,k,n\nw,A,\nw,Total,5\nx,A,1\nx,Total,1\ny,A,2\ny,Total,2\nz,A,3\nz,Total,3\n",
            "w|A|∅; x|A|1; y|A|2; z|A|3",
            "4 rows of totals",
        ),
        ("k,n\nTotal,3\nA,1\nB,2\n", "A|1; B|2", "1 row of totals"),
        ("Account:,123\nPeriod:,May\n\nk,n\nA,1\n", "A|1", "skipped 2 lines above"),
        ("k,n\n,-\nA,1\n", "A|1", "skipped the empty rows"),
        (" k | n\n---+---\n A | 1\n(1 row)\n", "A|1", "skipped 1 line below"),
        ("k,n\n,kg\nA,1\nB,2\n", "A|1; B|2", "as units"),
    ]);
}

#[test]
fn keeps_what_only_looks_like_clutter() {
    check(&[
        ("k,n\nA,1\nB,2\nTotal,50\n", "A|1; B|2; Total|50", "kept \"Total\" as data"),
        ("k,n,m\nA,1,50\nTotal Wine,1,70\n", "A|1|50; Total Wine|1|70", "as data"),
        ("id,firm,n\n1,Esso,5\n2,Total,7\n3,Agip,9\n", "1|Esso|5; 2|Total|7; 3|Agip|9", "as data"),
        ("k,n\nTotal,50\nA,1\nB,2\n", "Total|50; A|1; B|2", "as data"),
        ("k,m\nA,x\n\nCy Young,\n", "A|x; Cy Young|∅", "empty rows"),
        ("grade\n+\n+++\n++\n", "+; +++; ++", ""),
        ("k,n\n#1 seller,1\nB,2\n", "#1 seller|1; B|2", ""),
        ("k,n,m\nA,1,x\nB,2\nC\n", "A|1|x; B|2|∅; C|∅|∅", "2 short rows"),
        ("k,n\nA,pending\nB,2\nC,3\n", "A|pending; B|2; C|3", "\"pending\" (line 2) is not a number"),
        ("A,1\nB,2\n", "A|1; B|2", "no header"),
        ("k,n\nA,1\nB,2\n,7\n", "A|1; B|2; ∅|7", ""),
    ]);
}

#[test]
fn reads_values_as_they_were_meant() {
    check(&[
        ("k;n\nA;1.234,50\nB;2,75\n", "A|1234.5; B|2.75", "decimal marks"),
        ("n;m\n1.234;2,5\n", "1234|2.5", "as other columns are written"),
        ("k,n\nA,\"1,234\"\nB,2\n", "A|1234; B|2", "thousands marks"),
        ("k,n\nA,1.234\n", "A|1.234", ""),
        ("k,n\nDE,NA\nNA,#N/A\nFR,3\n", "DE|∅; NA|∅; FR|3", "read \"NA\" and \"#N/A\" as missing in 2 cells of \"n\""),
        ("k,n\nmale,1\nNA,2\nNone,3\n", "male|1; ∅|2; None|3", "as missing"),
        ("zip,paid\n90210,yes\n01234,no\n", "90210|yes; 01234|no", ""),
        ("k,n\nA,$1\nB,€2\n", "A|$1; B|€2", "mixes $ and €"),
        ("a,b\n25/01/2024,01/02/2024\n", "2024-01-25|2024-02-01", "day first, as other columns are written"),
        (
            "k,day\nA,25/01/2024\nB,01/26/2024\n",
            "A|25/01/2024; B|01/26/2024",
            "(line 3) has its day and month the other way",
        ),
        ("k,day\nA,12/30/17\n", "A|2017-12-30", "two-digit years"),
        ("k,at\nA,2024-01-01T01:30:00+02:00\n", "A|2023-12-31 23:30:00", "to UTC"),
        ("order_date,sales_to_date\n45316,45316\n", "2024-01-25|45316", "day numbers"),
    ]);
}

#[test]
fn signs_become_units() {
    let catalog = Folder::with("t.csv", "price,rate\n$5,12%\n($1.50),0\n").open("t.csv").catalog();
    let units: Vec<_> = catalog.tables[0].columns.iter().map(|column| column.unit.clone()).collect();
    assert_eq!(units, [Unit::Currency("$".into()), Unit::Percent]);
}

#[test]
fn names_every_column() {
    let headers = [
        (",名前,n,N\n1,A,2,3\n", "t(column_1 Integer, 名前 Text, n Integer, N_2 Integer)"),
        (
            "k,Sales,,Cost,\n,Q1,Q2,Q1,Q2\nA,1,2,3,4\n",
            "t(k Text, Sales Q1 Integer, Sales Q2 Integer, Cost Q1 Integer, Cost Q2 Integer)",
        ),
        ("k,2023\nA,5\nB,6\n", "t(k Text, 2023 Integer)"),
    ];
    for (content, expected) in headers {
        assert_eq!(schema(&Folder::with("t.csv", content).open("t.csv")), expected);
    }
}

#[test]
fn years_as_columns_are_also_given_as_rows() {
    let database = Folder::with("t.csv", "k,2021,2022,2023\nA,1,2,3\nB,4,,6.5\n").open("t.csv");
    assert_eq!(rows(&database, "SELECT sum(\"2021\") FROM t"), "5");
    assert_eq!(
        rows(&database, "SELECT year, sum(value) FROM t_by_year GROUP BY 1 ORDER BY 1"),
        "2021|5; 2022|2; 2023|9.5"
    );
}

#[test]
fn a_late_value_changes_the_reading_of_all_before_it() {
    let content = format!("n,day,code,k\n{}2.5,01/25/2024,007,Zo", "1,01/02/2024,1,a\n".repeat(MANY));
    let database = Folder::with("t.csv", [content.as_bytes(), b"\xeb na\xefve caf\xe9\n"].concat()).open("t.csv");
    assert_eq!(schema(&database), "t(n Decimal, day Date, code Text, k Text)");
    assert_eq!(
        rows(&database, "SELECT sum(n), min(day), min(code), min(k) FROM t"),
        "50002.5|2024-01-02|007|Zoë naïve café"
    );
}

#[test]
fn rows_keep_their_order_and_their_line_breaks_across_blocks() {
    let lines: String = (0..MANY).map(|n| format!("{n},\"a\n\"\"b\"\",\"\n")).collect();
    let database = Folder::with("t.csv", format!("n,k\n{lines}")).open("t.csv");
    assert_eq!(rows(&database, "SELECT count(*), count(DISTINCT k), bool_and(n = rowid) FROM t"), "50000|1|true");
}

#[test]
fn decodes_other_encodings() {
    let text = "город\tn\nНижний Новгород и область\t1\n";
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [utf16, encoding_rs::WINDOWS_1251.encode(text).0.into(), format!("\u{feff}{text}").into()] {
        assert_eq!(
            rows(&Folder::with("t.csv", bytes).open("t.csv"), "SELECT город FROM t"),
            "Нижний Новгород и область"
        );
    }
}

#[test]
fn stops_where_a_file_allows_two_readings() {
    let mut folder = Folder::with("t.csv", "shipped,n\n01/02/2024,1\n");
    assert_has(&folder.refusal("t.csv"), "column \"shipped\", such as 01/02/2024");
    folder.options.dates = Some(DateOrder::MonthFirst);
    assert_eq!(rows(&folder.open("t.csv"), "SELECT shipped FROM t"), "2024-01-02");

    folder.write("t.csv", "k;weight\nA;1.234\n");
    assert_has(&folder.refusal("t.csv"), "column \"weight\", such as 1.234");
    folder.write("notes.toml", "decimal_mark = ','");
    folder.options.notes_file = Some(folder.path("notes.toml"));
    assert_eq!(rows(&folder.open("t.csv"), "SELECT weight FROM t"), "1234");
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let cases: [(&[u8], &str); 7] = [
        (b"", "is empty"),
        (b"k,n\n", "no rows"),
        (b"\x7fELF\x02\x01\x01\0\0\0", "binary"),
        (b"<!DOCTYPE html><p>Sign in, please", "web page"),
        (b"k,n\r\nA,1\r\n\r\nB,1,234\r\n", "t.csv: line 4 has 3 fields"),
        (b"k,n\nA,1\n\"B,2\nC,3\n\"D\",4\n", "on line 3 is never closed"),
        (b"k,n,m\nA,1,2\nB,2", "looks cut off"),
    ];
    for (content, cause) in cases {
        assert_has(&Folder::with("t.csv", content).refusal("t.csv"), cause);
    }
    assert_has(&Folder::with("orders.csv", "").refusal("order.csv"), "orders.csv?");
}

#[test]
fn a_query_that_fails_on_text_names_the_cell_that_made_it_text() {
    let database = Folder::with("t.csv", "a,b\n1,2\n3,x5\n4,6\n7,8\n").open("t.csv");
    let mut connection = vouch_data::Connection::new(&database).unwrap();
    let failed = connection.query("SELECT sum(b) FROM t", &Default::default(), &crate::fixture::limits());
    crate::fixture::assert_has(&failed.unwrap_err().to_string(), "kept \"b\" as text, because a value (line 3)");
}

#[test]
fn a_name_like_a_total_stays_data_when_a_small_count_adds_up_by_chance() {
    let file = "firm,wins,sales\nA,1,120\nB,0,340\nC,2,95\nTotal Fitness,3,261\n";
    check(&[(file, "A|1|120; B|0|340; C|2|95; Total Fitness|3|261", "as data")]);
}
