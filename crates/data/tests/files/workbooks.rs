//! Excel and OpenDocument files, written here as the XML that they are.

use std::io::{Cursor, Write};

use itertools::Itertools;

use crate::fixture::{Folder, assert_has, assert_noted, rows, schema};

pub fn zipped(files: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Each sheet is its attributes, its rows and its merged ranges. Cells are parted by `|`: `@45316` is a date and
/// `=3` is a formula's value.
fn xlsx(sheets: &[(&str, &[&str], &[&str])]) -> Vec<u8> {
    let cell = |text: &str| match text.split_at_checked(1) {
        None => "<c/>".to_owned(),
        Some(("@", serial)) => format!("<c s=\"1\"><v>{serial}</v></c>"),
        Some(("=", value)) => format!("<c><f>A1+A2</f><v>{value}</v></c>"),
        Some(("#", _)) => format!("<c t=\"e\"><v>{text}</v></c>"),
        _ if text.parse::<f64>().is_ok() => format!("<c><v>{text}</v></c>"),
        _ => format!("<c t=\"inlineStr\"><is><t>{text}</t></is></c>"),
    };
    let numbered = || (1..).zip(sheets);
    let listed = numbered().map(|(n, sheet)| format!("<sheet {} sheetId=\"{n}\" r:id=\"r{n}\"/>", sheet.0)).join("");
    let kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let links = numbered()
        .map(|(n, _)| format!("<Relationship Id=\"r{n}\" Type=\"{kind}/worksheet\" Target=\"worksheets/{n}.xml\"/>"))
        .join("");
    let mut files = vec![
        (
            "_rels/.rels".to_owned(),
            format!(
                "<Relationships><Relationship Id=\"r\" Type=\"{kind}/officeDocument\" Target=\"xl/workbook.xml\"/></Relationships>"
            ),
        ),
        ("xl/workbook.xml".into(), format!("<workbook xmlns:r=\"{kind}\"><sheets>{listed}</sheets></workbook>")),
        ("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{links}</Relationships>")),
        (
            "xl/styles.xml".into(),
            "<styleSheet><cellXfs><xf numFmtId=\"0\"/><xf numFmtId=\"22\"/></cellXfs></styleSheet>".into(),
        ),
    ];
    files.extend(numbered().map(|(n, (_, rows, merges))| {
        let rows = rows.iter().map(|row| format!("<row>{}</row>", row.split('|').map(cell).join(""))).join("");
        let merges = merges.iter().map(|range| format!("<mergeCell ref=\"{range}\"/>")).join("");
        (
            format!("xl/worksheets/{n}.xml"),
            format!("<worksheet><sheetData>{rows}</sheetData><mergeCells>{merges}</mergeCells></worksheet>"),
        )
    }));
    zipped(&files.iter().map(|(name, content)| (name.as_str(), content.as_str())).collect_vec())
}

fn ods(rows: &str) -> Vec<u8> {
    let content = format!(
        "<office:document-content><office:body><office:spreadsheet><table:table table:name=\"Sheet1\">{rows}</table:table>\
         </office:spreadsheet></office:body></office:document-content>"
    );
    let kind = "application/vnd.oasis.opendocument.spreadsheet";
    zipped(&[("mimetype", kind), ("META-INF/manifest.xml", "<manifest:manifest/>"), ("content.xml", &content)])
}

#[test]
fn each_visible_sheet_is_a_table() {
    let orders = [
        "|Orders",
        "",
        "|day|at|clock|n",
        "|@45316|@45316.5|@0.75|1.234",
        "|25/01/2024|@45317|@0.5|=3",
        "|@45318|||#DIV/0!",
        "|Total|||4.234",
    ];
    let book = xlsx(&[
        ("name=\"Q1 orders\"", &orders, &[]),
        ("name=\"Sheet2\"", &["k", "A"], &[]),
        ("name=\"Blank\"", &[], &[]),
        ("name=\"Old\" state=\"hidden\"", &["k", "B"], &[]),
    ]);
    let database = Folder::with("book.xlsx", book).open("book.xlsx");
    assert_eq!(schema(&database), "book(k Text) Q1_orders(day Date, at Timestamp, clock Time, n Decimal)");
    assert_eq!(
        rows(&database, "FROM Q1_orders"),
        "2024-01-25|2024-01-25 12:00:00|18:00:00|1.234; 2024-01-25|2024-01-26 00:00:00|12:00:00|3; 2024-01-27|∅|∅|∅"
    );
    assert_noted(&database, "book.xlsx, sheet Old: skipped, because it is hidden");
}

#[test]
fn merged_cells_name_columns_and_label_rows() {
    let sheet = ["Region|Sales||Fee", "|Q1|Q2|", "East|1|2|10", "|3|4|", "West|5|6|20"];
    let book = xlsx(&[("name=\"Sheet1\"", &sheet, &["A1:A2", "B1:C1", "D1:D2", "A3:A4", "D3:D4"])]);
    let database = Folder::with("t.xlsx", book).open("t.xlsx");
    assert_eq!(schema(&database), "t(Region Text, Sales Q1 Integer, Sales Q2 Integer, Fee Integer)");
    assert_eq!(rows(&database, "FROM t"), "East|1|2|10; East|3|4|∅; West|5|6|20");
}

#[test]
fn reads_open_document_and_refuses_a_sheet_of_endless_repeats() {
    let text =
        |text| format!("<table:table-cell office:value-type=\"string\"><text:p>{text}</text:p></table:table-cell>");
    let values = "<table:table-cell office:value-type=\"date\" office:date-value=\"2024-01-31\"/>\
                  <table:table-cell office:value-type=\"float\" office:value=\"2.5\"/>";
    let header = format!("<table:table-row>{}{}</table:table-row>", text("day"), text("n"));
    let folder = Folder::with(
        "t.ods",
        ods(&format!("{header}<table:table-row table:number-rows-repeated=\"2\">{values}</table:table-row>")),
    );
    assert_eq!(rows(&folder.open("t.ods"), "FROM t"), "2024-01-31|2.5; 2024-01-31|2.5");

    let flood = "<table:table-row table:number-rows-repeated=\"1000000\"><table:table-cell office:value-type=\"float\" \
                 office:value=\"1\" table:number-columns-repeated=\"90\"/></table:table-row>";
    folder.write("t.ods", ods(flood));
    assert_has(&folder.refusal("t.ods"), "the limit");
}

#[test]
fn a_workbook_that_is_cut_off_is_refused_and_one_that_is_text_is_read() {
    let book = xlsx(&[("name=\"Sheet1\"", &["k", "A"], &[])]);
    assert_has(&Folder::with("t.xlsx", &book[..book.len() / 2]).refusal("t.xlsx"), "cut off");
    assert_eq!(rows(&Folder::with("t.xls", "k\tn\nA\t1\n").open("t.xls"), "FROM t"), "A|1");
}

/// `old.xls` was written with xlwt. It has a title, a merged label, dates, a row of totals and a hidden sheet.
#[test]
fn reads_the_old_binary_format() {
    let database = Folder::with("old.xls", include_bytes!("old.xls")).open("old.xls");
    assert_eq!(
        rows(
            &database,
            "SELECT string_agg(concat_ws(' ', town, picked, kilos, lot), ', ' ORDER BY picked) FROM Harvest"
        ),
        "Köln 2024-01-31 1.5 007, Köln 2024-02-01 2.0 008, Graz 2024-02-29 4.25 009"
    );
    assert_noted(&database, "left out 1 row of totals");
    assert_noted(&database, "sheet Scratch: skipped, because it is hidden");
}
