//! Whole runs.

use vouch_evidence::{
    Answer, Change, Chart, ChartKind, Command, Finding, FindingDraft, Hypothesis, Ledger, Method, Outcome, Replayed,
    Report, Ruling, Run, Statement, Status, Verdict, say,
};
use vouch_query::Unit;
use vouch_render::text::{self, Terminal};
use vouch_render::{csv, html, markdown};

use crate::gallery;

const PLAIN: Terminal = Terminal { width: 64, colour: false };

/// One finding, and a list of growers of which it cites none.
fn explored() -> Run {
    let mut ledger = Ledger::default();
    let rows = [vec!["Plums".into(), 0.18.into()], vec!["Pears".into(), 0.09.into()]];
    let mut rates = gallery::evidence(&[("fruit", Unit::Plain), ("spoilage_rate", Unit::Share)], rows);
    rates.method = Method::Sql { sql: "SELECT fruit, avg(spoiled) AS spoilage_rate FROM crates GROUP BY 1".into() };
    let rates = ledger.record(rates);
    ledger.record(gallery::evidence(&[("grower", Unit::Plain)], [vec!["Uncited Orchard".into()]]));
    let chart = Chart::new(ChartKind::Bar, "E1", "Plums spoil most", "fruit", "spoilage_rate");
    let rate = |row| rates.figure(row, "spoilage_rate");
    let draft = FindingDraft {
        headline: say!("{} spoil in {} of crates, against {} for {}.", "Plums", rate(0), rate(1), "Pears"),
        explanation: vec![say!("The gap holds in every month.")],
        why_it_matters: say!("Look at how they are stored."),
        rest: Finding {
            chart: Some(Chart { highlight: vec!["Plums".into()], ..chart }),
            hypothesis: Some(0),
            ..Finding::default()
        },
    };
    let hypothesis = Hypothesis {
        statement: "Spoilage differs by fruit.".into(),
        questions: vec!["Which fruit spoils most?".into()],
        outcome: Outcome::Supported,
        evidence: vec!["E1".into()],
    };
    Run {
        id: "r1".into(),
        sources: vec!["/home/someone/crates.csv".into()],
        findings: vec![draft.verify(&ledger).unwrap()],
        hypotheses: vec![hypothesis],
        evidence: ledger,
        ..Run::default()
    }
}

#[track_caller]
fn assert_in_order(text: &str, pieces: &[&str]) {
    let mut rest = text;
    for piece in pieces {
        rest = rest.split_once(piece).unwrap_or_else(|| panic!("no {piece:?} in its place in:\n{text}")).1;
    }
}

#[test]
fn a_finding_in_a_plain_terminal() {
    let shown = "\
1. Plums spoil in 18% of crates, against 9% for Pears.
   The gap holds in every month.

   Spoilage rate by fruit
   Plums  18% ████████████████████████████████
   Pears   9% ░░░░░░░░░░░░░░░░

   Why it matters: Look at how they are stored.

Evidence: vouch show r1
";
    assert_eq!(text::run(&explored(), &PLAIN), shown);
    assert!(text::run(&explored(), &Terminal { colour: true, ..PLAIN }).contains("\x1b[36m18%"));
}

#[test]
fn findings_past_the_third_are_headlines() {
    let mut run = explored();
    run.findings = vec![run.findings[0].clone(); 5];
    for shown in [text::run(&run, &PLAIN), markdown::run(&run)] {
        assert_eq!((shown.matches("spoil in").count(), shown.matches("Why it matters").count()), (5, 3));
    }
}

#[test]
fn what_is_uncertain_or_untested_is_marked_in_every_medium() {
    let shown = |run: &Run| [text::run(run, &PLAIN), markdown::run(run), html::fragment(run)];
    let mut run = explored();
    assert!(shown(&run).iter().all(|text| !text.contains("uncertain") && !text.contains("untested")));
    run.findings[0].untested = true;
    run.findings[0].claims[0].doubt("The query leaves out March.");
    shown(&run).iter().for_each(|text| assert_in_order(text, &["Pears.", "uncertain", "untested"]));
}

#[test]
fn the_trail_leads_from_hypothesis_to_finding() {
    let pieces = [
        "supported  Spoilage differs by fruit.",
        "Which fruit spoils most?",
        "E1  Compare the groups (2 rows · 0.0 ms)",
        "FROM crates\n",
        "Plums           0.18",
        "Claim 1 of finding 1 · 18% is E1 row 1",
        "finding  Plums spoil",
        "Uncited Orchard",
    ];
    assert_in_order(&text::trail(&explored(), &PLAIN), &pieces);
}

#[test]
fn a_shared_document_links_its_figures_and_holds_no_uncited_row() {
    let (page, document) = (html::page(&explored()), markdown::document(&explored(), "my notes"));
    assert_in_order(&page, &[r##"href="#E1-0-1-of-r1">18%"##, "FROM crates", r#"id="E1-0-1-of-r1">0.18<"#]);
    assert_in_order(&document.text, &["[18%](#e1 \"row 1, spoilage_rate\")", "(my%20notes-1.svg)", "#### E1"]);
    assert_eq!(document.files.iter().map(|(name, _)| name).collect::<Vec<_>>(), ["my notes-1.svg"]);
    for shared in [page, document.text] {
        assert!(!shared.contains("Uncited Orchard") && !shared.contains("/home/someone"));
    }
}

#[test]
fn a_report_leaves_out_sections_with_nothing_to_say() {
    let summary = Statement { text: "Plums need care.".into(), claims: Vec::new() };
    let report = Report { title: "Crates".into(), summary, ..Report::default() };
    let run =
        Run { command: Command::Report, report: Some(report), notes: vec!["Skipped a line.".into()], ..explored() };
    let text = markdown::document(&run, "report").text;
    let headings: Vec<&str> = text.lines().filter(|line| line.starts_with("# ") || line.starts_with("## ")).collect();
    assert_eq!(headings, ["# Crates", "## Findings", "## Notes on the data", "## The trail"]);
}

#[test]
fn an_answer_has_its_bars_in_its_table() {
    let chart = explored().findings.remove(0).chart;
    let answer = Answer { text: "Plums spoil most.".into(), table: Some("E1".into()), chart, ..Answer::default() };
    let reading = Some("spoilage by fruit".into());
    let run = Run { command: Command::Ask, reading, answer: Some(answer), findings: Vec::new(), ..explored() };
    let pieces = ["Read as: spoilage by fruit", "Plums spoil most.", "Fruit  Spoilage rate\n", "18%  ███", "9%  ░░░"];
    assert_in_order(&text::run(&run, &PLAIN), &pieces);
}

#[test]
fn a_declined_question_says_why_and_what_works() {
    let (message, suggestions) = (Some("No column is called mood.".into()), vec!["How many crates?".into()]);
    let run = Run { command: Command::Ask, status: Status::NeedsModel, message, suggestions, ..Run::default() };
    assert_in_order(&text::run(&run, &PLAIN), &["without a model. No column is called mood.", "› How many crates?"]);
}

#[test]
fn rulings_and_replays_are_counted_and_listed() {
    let figure = explored().findings[0].claims[0].figures()[0].clone();
    let correction = Some(Statement { text: "It is 18%.".into(), claims: Vec::new() });
    let ruling = Ruling {
        text: "It is 20%.".into(),
        verdict: Verdict::Incorrect,
        reason: None,
        figures: Vec::new(),
        correction,
    };
    let checked = Run { command: Command::Check, rulings: vec![ruling], ..Run::default() };
    assert_in_order(
        &text::run(&checked, &PLAIN),
        &["1 claim: 1 incorrect.", "incorrect  It is 20%.", "says: It is 18%."],
    );

    let moved = Replayed {
        text: "It is 20%.".into(),
        change: Change::Moved,
        reason: None,
        moved: vec![("20%".into(), figure)],
    };
    let replayed = Run { command: Command::Replay, replayed: vec![moved], ..Run::default() };
    assert_in_order(&text::run(&replayed, &PLAIN), &["1 claim: 1 moved.", "20% → 18%"]);
    let mut table = Vec::new();
    csv::run(&replayed, &mut table).unwrap();
    assert_eq!(String::from_utf8(table).unwrap(), "claim,change,then,now,reason\nIt is 20%.,moved,20%,18%,\n");
}

#[test]
fn a_long_table_by_two_keys_is_crossed_in_a_terminal() {
    let cell = |n: i32| vec![format!("Stall {}", n / 2).into(), ["Figs", "Pears"][n as usize % 2].into(), n.into()];
    let columns = [("stall", Unit::Plain), ("fruit", Unit::Plain), ("crates", Unit::Count)];
    let chart = Chart { series: Some("fruit".into()), ..Chart::new(ChartKind::HeatMap, "E1", "", "stall", "crates") };
    let shown = text::run(&crate::charts::answered(&chart, &gallery::evidence(&columns, (0..13).map(cell))), &PLAIN);
    assert_in_order(
        &shown,
        &["Stall    Figs  Pears", "Stall 1     2      3", "Stall 6    12      –", "by stall and fruit"],
    );
}

#[test]
fn a_shared_document_has_the_code_and_picture_of_a_python_step_but_not_what_it_printed() {
    let mut run = explored();
    let (code, output) = ("for row in df:\n    print(row)".into(), "Printed Orchard".into());
    let method = Method::Python { code, output, inputs: Vec::new(), picture: Some("iVBORw==".into()) };
    run.evidence.record(vouch_evidence::Evidence { method, ..Default::default() });
    let (page, document) = (html::page(&run), markdown::document(&run, "notes"));
    assert_in_order(&page, &["for row in df:\n    print(row)", r#"src="data:image/png;base64,iVBORw==""#]);
    assert_in_order(&document.text, &["```python\nfor row in df:", "(notes-2.png)"]);
    assert_eq!(document.files[1].1, b"\x89PNG");
    assert!(!page.contains("Printed Orchard") && !document.text.contains("Printed Orchard"));
    assert!(text::trail(&run, &PLAIN).contains("Printed Orchard"));
}

#[test]
fn an_answer_shows_the_picture_that_its_step_drew() {
    let mut run = Run { id: "r1".into(), answer: Some(Answer::default()), ..Run::default() };
    let (code, output, picture) = ("plot()".into(), String::new(), Some("iVBORw==".into()));
    let method = Method::Python { code, output, inputs: Vec::new(), picture };
    let drawn = run.evidence.record(vouch_evidence::Evidence { method, ..Default::default() });
    assert!(vouch_render::picture::of_run(&run).is_none());
    let step = vouch_evidence::Step::new(vouch_evidence::StepKind::Python, "Plot");
    run.steps.push(vouch_evidence::Step { evidence: Some(drawn.id.clone()), ..step });
    assert!(html::page(&run).split("<details").next().unwrap().contains("base64,iVBORw=="));
    assert!(text::run(&run, &PLAIN).contains("vouch show r1"));
}
