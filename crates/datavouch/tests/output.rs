//! What reaches the screen, and what a saved file may replace.

mod support;

use std::fs::{self, File};

use support::{Outcome, Scratch};

const SALES: &str = "Sales export\n\nregion,amount\nNorth,10\nNorth,20\nSouth,5\n";

#[test]
fn no_input_is_overwritten_however_it_was_named() {
    let scratch = Scratch::new();
    let sales = scratch.write("data/sales.csv", SALES);
    scratch.write("links/old/result.csv", "");
    std::os::unix::fs::symlink(&sales, scratch.folder().join("links/sales.csv")).unwrap();
    for source in ["links/../data/s*.csv", "links/*.csv", "links", "data"] {
        let outcome = scratch.vouch(&["ask", source, "total amount", "-o", "data/sales.csv"]);
        assert!(outcome.stderr.contains("one of the sources"), "{source}: {outcome:?}");
    }
    assert_eq!(fs::read_to_string(sales).unwrap(), SALES);
    assert_eq!(scratch.vouch(&["ask", "links", "total amount", "-o", "links/old/result.csv"]).code, Some(0));

    let draft = scratch.write("draft.md", "Total amount is 35.");
    assert!(scratch.vouch(&["check", "data", "draft.md", "-o", "./draft.md"]).stderr.contains("is the draft"));
    assert_eq!(fs::read_to_string(draft).unwrap(), "Total amount is 35.");
}

#[test]
fn a_result_as_csv_keeps_its_warnings() {
    let scratch = Scratch::new();
    scratch.write("sales.csv", SALES);
    let query = "SELECT count(*) AS n FROM sales WHERE region = 'north'";
    let outcome = scratch.vouch(&["sql", "sales.csv", query, "--format", "csv"]);
    assert!(outcome.stdout == "n\n0\n" && outcome.stderr.contains("North"), "{outcome:?}");
    assert!(scratch.vouch(&["runs", "--format", "markdown"]).stdout.starts_with("| run | when |"));
}

#[test]
fn a_follow_up_does_not_repeat_the_notes() {
    let scratch = Scratch::new();
    scratch.write("sales.csv", SALES);
    let note = "above the table";
    assert!(scratch.vouch(&["ask", "sales.csv", "total", "amount"]).stderr.contains("question in quotes"));
    assert!(scratch.vouch(&["ask", "sales.csv", "total amount"]).stdout.contains(note));
    let followed = scratch.vouch(&["ask", "-c", "only for North"]).stdout;
    assert!(followed.contains("30") && !followed.contains(note), "{followed}");
    assert!(scratch.vouch(&["show"]).stdout.contains(note));

    let lines = scratch.write("lines", "help\ntotal amount\nonly for North\nby region\n/save ~/kept.md\n");
    let chat = Outcome::of(scratch.command(&["chat", "sales.csv"]).stdin(File::open(lines).unwrap())).stdout;
    assert!(chat.contains("/trail") && chat.matches(note).count() == 1, "{chat}");
    assert!(fs::read_to_string(scratch.folder().join("kept.md")).unwrap().contains(note));
}
