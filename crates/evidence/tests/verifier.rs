//! The verifier against sentences about query results, which are kept in `sentences/`.
//!
//! A file holds results, each a query (`> SELECT ...`) and its rows (`| a | 1`), and after each group of results the
//! sentences that cite them. In `Mobile has {18%|19%|12%}.` the first choice is true and each other one is false. A
//! line that starts with `!` is false as a whole, and one that starts with `?` must be uncertain. After `~`, the
//! words say more than the verifier can know, so it may also call a choice uncertain. After `x` it may refuse the true
//! one too, which it is known to misread. No true sentence may pass with a word of direction turned around.

use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use vouch_evidence::verify::{self, Proposed};
use vouch_evidence::{Change, Evidence, Ledger, Method, Verdict, numbers, say};
use vouch_query::{Catalog, Column, Table, Type, Unit, Value, gate};

const FOLDER: &str = "tests/sentences";
const OPPOSITES: &str = "higher/lower highest/lowest larger/smaller largest/smallest best/worst better/worse \
    above/below grew/shrank rose/slid increased/decreased faster/slower fastest/slowest strongest/weakest \
    cheapest/priciest cheaper/pricier busiest/quietest widest/narrowest \
    peaked/bottomed positively/negatively gained/lost";
const BY_DEVICE: &str = "SELECT device, avg(returned) AS return_rate, sum(revenue) AS revenue FROM orders GROUP BY 1";

/// `tables.txt` has a line for each table: its name, then its columns with a letter for each type.
fn catalog(folder: &str) -> Catalog {
    let column = |spec: &str| {
        let (name, ty) = match spec.split_once(':') {
            Some((name, "i")) => (name, Type::Integer),
            Some((name, "d")) => (name, Type::Date),
            Some((name, "b")) => (name, Type::Boolean),
            Some((name, _)) => (name, Type::Decimal),
            None => (spec, Type::Text),
        };
        Column { name: name.into(), ty, ..Column::default() }
    };
    let table = |line: &str| {
        let mut words = line.split(' ');
        let name = words.next().unwrap();
        Table { name: name.into(), path: vec![name.into()], columns: words.map(column).collect(), ..Table::default() }
    };
    let tables = fs::read_to_string(format!("{folder}/tables.txt")).unwrap().lines().map(table).collect();
    Catalog { tables, ..Catalog::default() }
}

fn cell(text: &str) -> (Value, Type) {
    let typed = (text.parse().map(|n| (Value::Int(n), Type::Integer)).ok())
        .or_else(|| text.parse().map(|x| (Value::Float(x), Type::Decimal)).ok())
        .or_else(|| text.parse().map(|day| (Value::Date(day), Type::Date)).ok())
        .or_else(|| text.parse().map(|flag| (Value::Bool(flag), Type::Boolean)).ok());
    typed.unwrap_or_else(|| (if text.is_empty() { Value::Null } else { text.into() }, Type::Text))
}

/// The first line names the columns. A last line such as `... 900` gives the row count of a long result.
fn evidence(sql: &str, lines: &[&str], catalog: &Catalog) -> Evidence {
    let split = |line: &&str| line.split('|').map(|text| text.trim().to_owned()).collect::<Vec<_>>();
    let count = lines.last().and_then(|line| line.trim().strip_prefix("... ")).map(|count| count.parse().unwrap());
    let rows: Vec<Vec<String>> = lines[1..lines.len() - usize::from(count.is_some())].iter().map(split).collect();
    let columns = split(&lines[0]);
    Evidence {
        method: Method::Sql { sql: sql.into() },
        analysis: gate::check(sql, catalog).unwrap_or_else(|refusal| panic!("{sql}: {refusal}")).analysis().clone(),
        types: rows[rows.len() - 1].iter().map(|text| cell(text).1).collect(),
        units: vec![Unit::Plain; columns.len()],
        columns,
        row_count: count.unwrap_or(rows.len() as u64),
        rows: rows.iter().map(|row| row.iter().map(|text| cell(text).0).collect()).collect(),
        ..Evidence::default()
    }
}

/// The true sentence, then its false twins.
fn twins(line: &str) -> Vec<String> {
    let parts: Vec<Vec<&str>> = line.split(['{', '}']).map(|part| part.split('|').collect()).collect();
    let with = |changed: usize, choice: usize| -> String {
        parts.iter().enumerate().map(|(at, choices)| choices[if at == changed { choice } else { 0 }]).collect()
    };
    let falsified = (0..parts.len()).flat_map(|at| (1..parts[at].len()).map(move |choice| (at, choice)));
    [(0, 0)].into_iter().chain(falsified).map(|(at, choice)| with(at, choice)).collect()
}

/// The true sentence, then that sentence with each word of direction turned around.
fn opposites(line: &str) -> Vec<String> {
    let truth = twins(line).swap_remove(0);
    // The second highest of three is the second lowest too.
    let pairs = OPPOSITES.split(' ').filter_map(|pair| pair.split_once('/')).filter(|_| !truth.contains("second"));
    let turned = pairs.flat_map(|(a, b)| [(a, b), (b, a)]).flat_map(|(word, opposite)| {
        let is_edge = |text: &str| !text.starts_with(char::is_alphabetic);
        let places = truth.match_indices(word).map(|(at, _)| (&truth[..at], &truth[at + word.len()..]));
        places
            .filter(move |(before, after)| before.ends_with(' ') && is_edge(after))
            .map(move |(before, after)| format!("{before}{opposite}{after}"))
    });
    [truth.clone()].into_iter().chain(turned).collect()
}

fn rule(text: &str, ledger: &Ledger) -> Result<verify::Claim, verify::Rejected> {
    verify::claim(&Proposed { text: text.into(), evidence: ledger.iter().map(|e| e.id.clone()).collect() }, ledger)
}

/// A sentence of a file, and what came of it.
struct Case {
    expected: Verdict,
    /// Other verdicts that are let through.
    excused: &'static [Verdict],
    verdict: Verdict,
    /// The verdict, the sentence and the reason.
    account: String,
}

fn cases(folder: &str, name: &str, twins: fn(&str) -> Vec<String>) -> Vec<Case> {
    let (catalog, text) = (catalog(folder), fs::read_to_string(format!("{folder}/{name}.txt")).unwrap());
    let mut found = Vec::new();
    for block in text.split("\n\n") {
        let mut ledger = Ledger::default();
        let lines: Vec<&str> = block.lines().filter(|line| !line.starts_with('#')).collect();
        for (at, line) in lines.iter().enumerate() {
            let sentences = match line.split_at(1) {
                (">", sql) => {
                    let rows: Vec<&str> = lines[at + 1..].iter().map_while(|line| line.strip_prefix('|')).collect();
                    ledger.record(evidence(sql.trim(), &rows, &catalog));
                    continue;
                }
                ("|", _) => continue,
                ("!", text) => vec![(text.trim().to_owned(), Verdict::Incorrect)],
                ("?", text) => vec![(text.trim().to_owned(), Verdict::Uncertain)],
                _ => twins(line.trim_start_matches("~ ").trim_start_matches("x "))
                    .into_iter()
                    .zip([Verdict::Correct].into_iter().chain([Verdict::Incorrect; 20]))
                    .collect(),
            };
            found.extend(sentences.into_iter().map(|(text, expected)| {
                let (verdict, reason) = match rule(&text, &ledger) {
                    Ok(claim) => (claim.verdict(), claim.reason().unwrap_or_default().to_owned()),
                    Err(rejected) => (Verdict::Incorrect, rejected.reason),
                };
                let account = format!("{verdict:?}\t{text}\t{reason}");
                let excused: &[Verdict] = match line.split_once(' ') {
                    Some(("~", _)) => &[Verdict::Uncertain],
                    Some(("x", _)) => &[Verdict::Uncertain, Verdict::Incorrect],
                    _ => &[],
                };
                Case { expected, excused, verdict, account }
            }));
        }
    }
    found
}

fn run_file(name: &str) {
    let (cases, turned) = (cases(FOLDER, name, twins), cases(FOLDER, name, opposites));
    let is_miss = |case: &&Case| case.verdict != case.expected && !case.excused.contains(&case.verdict);
    let passes = turned.iter().filter(|case| case.expected == Verdict::Incorrect && case.verdict == Verdict::Correct);
    let misses: Vec<&str> = cases.iter().filter(is_miss).chain(passes).map(|case| case.account.as_str()).collect();
    assert!(!cases.is_empty() && misses.is_empty(), "{} misses:\n{}", misses.len(), misses.join("\n"));
}

/// Prints the expected and the given verdict of each sentence in a new file, which has a `tables.txt` beside it.
#[test]
#[ignore = "a measurement, of the file that SENTENCES names"]
fn survey() {
    let path = std::env::var("SENTENCES").expect("SENTENCES names a file");
    let (folder, name) = path.trim_end_matches(".txt").rsplit_once('/').expect("a path with a folder");
    for case in cases(folder, name, twins) {
        println!("{:?}\t{}", case.expected, case.account);
    }
}

/// A test for each file, which is named for the shape of its results.
macro_rules! files {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            run_file(stringify!($name));
        }
    )*};
}

files!(bands, groups, pairs, pivots, rankings, several_results, single_rows, time, top_rows, two_keys, years);

fn by_device(rates: [f64; 3], revenues: [f64; 3]) -> Ledger {
    let names = ["desktop", "mobile", "tablet"];
    let rows: Vec<String> = (0..3).map(|at| format!("{} | {:?} | {:?}", names[at], rates[at], revenues[at])).collect();
    let lines: Vec<&str> =
        ["device | return_rate | revenue"].into_iter().chain(rows.iter().map(String::as_str)).collect();
    let mut ledger = Ledger::default();
    ledger.record(Evidence {
        units: vec![Unit::Label, Unit::Share, Unit::Plain],
        ..evidence(BY_DEVICE, &lines, &catalog(FOLDER))
    });
    ledger
}

fn shop() -> Ledger {
    by_device([0.12, 0.18, 0.07], [1_234_500.0, 641_000.0, 95_000.0])
}

#[test]
fn a_figure_points_at_its_cell_and_its_place() {
    let claim = rule("Tablet is small. Mobile has an 18% return rate.", &shop()).unwrap();
    let [figure] = claim.figures() else { panic!("{claim:?}") };
    assert_eq!(
        (figure.row, figure.column.as_deref(), &figure.value),
        (Some(1), Some("return_rate"), &Value::Float(0.18))
    );
    assert_eq!(&claim.text()[figure.start..][..3], "18%");
}

#[test]
fn a_rejection_names_the_cell_that_was_meant() {
    let reason = rule("Mobile has a 19% return rate.", &shop()).unwrap_err().reason;
    assert_eq!(reason, "19% matches no cell; in E1, return_rate is 0.18 for device = mobile");
}

#[test]
fn prose_is_checked_whether_or_not_it_is_listed() {
    let listed = [Proposed { text: "Mobile has an 18% return rate".into(), evidence: vec!["E1".into()] }];
    let statement =
        verify::prose("Mobile has an 18% return rate. Its revenue is $641K. Sizing may be why.", &listed, &shop());
    let verdicts: Vec<_> = statement.unwrap().claims.iter().map(verify::Claim::verdict).collect();
    assert_eq!(verdicts, [Verdict::Correct, Verdict::Correct, Verdict::Uncertain]);
    let rejected = verify::prose("Mobile has an 18% return rate. That costs $48,000.", &listed, &shop()).unwrap_err();
    assert_eq!(rejected.iter().map(|r| r.text.as_str()).collect::<Vec<_>>(), ["That costs $48,000."]);
    assert!(verify::prose("Mobile has an 18% return rate.", &listed, &Ledger::default()).is_err());
}

#[test]
fn labels_are_not_figures() {
    let text = "In Q1 2024 the top three devices lost $5.2M, or 12%, by 3 March.";
    let figures: Vec<_> = verify::unbound_figures(text, &shop()).into_iter().map(|span| &text[span]).collect();
    assert_eq!(figures, ["$5.2M", "12%"]);
}

#[test]
fn an_own_sentence_holds_no_number_but_its_cells() {
    let ledger = shop();
    let result = ledger.get("E1").unwrap();
    let verdict = |sentence| verify::sentence(&sentence, &ledger).map(|claim| claim.verdict()).ok();
    assert_eq!(verdict(say!("{} has {}.", "Model 3", result.figure(1, "return_rate"))), Some(Verdict::Correct));
    assert_eq!(verdict(result.figure_as(1, "return_rate", "nearly a fifth".into())), Some(Verdict::Correct));
    assert_eq!(verdict(result.figure_as(1, "return_rate", "a third".into())), None);
    assert_eq!(verdict(result.figure(3, "return_rate")), None);
    assert_eq!(verdict(say!("It has {}, of 5,000.", result.figure(1, "revenue"))), None);
}

#[test]
fn a_claim_holds_moves_or_reverses_with_its_evidence() {
    let change = |text, now: Ledger| {
        let replayed = verify::again(&rule(text, &shop()).unwrap(), &shop(), &now);
        (
            replayed.change,
            replayed.moved.iter().map(|(was, is)| format!("{was} {}", is.shown)).collect::<Vec<_>>().join(", "),
        )
    };
    let with_mobile = |rate| by_device([0.12, rate, 0.07], [1_234_500.0, 641_000.0, 95_000.0]);
    let text = "Mobile is returned 18% of the time, against 12% on desktop.";
    assert_eq!(change(text, with_mobile(0.182)), (Change::Holds, String::new()));
    assert_eq!(change(text, with_mobile(0.21)), (Change::Moved, "18% 21%".into()));
    assert_eq!(change(text, with_mobile(0.1)), (Change::Reversed, "18% 10%".into()));
    assert_eq!(change("Desktop has the second-highest return rate.", with_mobile(0.1)).0, Change::Reversed);

    let mut reordered = Evidence::clone(shop().get("E1").unwrap());
    reordered.rows.rotate_left(1);
    assert_eq!(change(text, vec![reordered.clone()].into()).0, Change::Holds);
    reordered.rows.remove(0);
    assert_eq!(change(text, vec![reordered].into()).0, Change::Unavailable);
}

#[test]
fn a_fall_that_moves_is_written_without_a_sign_as_it_was() {
    let ledger = |change: &str| {
        let sql = "SELECT device, sum(profit) AS change FROM orders GROUP BY 1";
        let mut ledger = Ledger::default();
        ledger.record(evidence(sql, &["device | change", &format!("mobile | {change}")], &catalog(FOLDER)));
        ledger
    };
    let (then, now) = (ledger("-0.054"), ledger("-0.049"));
    assert_eq!(verify::again(&rule("Mobile is down 5.4%.", &then).unwrap(), &then, &now).moved[0].1.shown, "4.9%");
}

#[test]
fn a_ruling_gives_the_right_value_and_doubts_what_was_not_computed() {
    let ruling = |text| verify::ruling(text, &["E1".into()], &shop());
    let correction = ruling("Mobile has a 21% return rate.").correction.unwrap();
    assert_eq!(correction.text, "The data gives 18% as the return rate for device = mobile.");
    assert_eq!(ruling("Mobile is returned 1.5 times as often as desktop.").verdict, Verdict::Uncertain);
}

#[test]
fn a_wrong_share_that_makes_up_a_whole_is_incorrect() {
    let sql = "SELECT sum(revenue) FILTER (device = 'mobile') / sum(revenue) AS share FROM orders";
    let ledger: Ledger =
        vec![Evidence { id: "E1".into(), ..evidence(sql, &["share", "0.6"], &catalog(FOLDER)) }].into();
    let verdict = |text| verify::ruling(text, &["E1".into()], &ledger).verdict;
    assert_eq!(verdict("Mobile makes up 48% of revenue."), Verdict::Incorrect);
    assert_eq!(verdict("Over the two-year period, mobile makes up 60% of revenue."), Verdict::Correct);
}

#[test]
fn what_no_cell_bears_out_is_uncertain() {
    let reason = |text| rule(text, &shop()).unwrap().reason().unwrap_or_default().to_owned();
    assert_eq!(reason("Mobile (18%) is tamer than desktop (12%)."), "The result does not settle \"tamer\".");
    assert_eq!(
        reason("Mobile, like tablet, has an 18% return rate."),
        "Nothing that it says of \"tablet\" was checked."
    );
    assert_eq!(
        reason("Desktop has a 12% return rate. Phones have 18%."),
        "The figure is for device = mobile, which the sentence does not make plain."
    );
}

#[test]
fn a_figure_must_name_its_row_among_many() {
    let rows = (1..=40).map(|at| format!("kind {at}x | 0.{} | 1.0", at + 10)).collect::<Vec<_>>();
    let lines =
        ["device | return_rate | revenue"].into_iter().chain(rows.iter().map(String::as_str)).collect::<Vec<_>>();
    let mut ledger = Ledger::default();
    ledger.record(evidence(BY_DEVICE, &lines, &catalog(FOLDER)));
    assert!(rule("The return rate is 31%.", &ledger).unwrap_err().reason.contains("does not name that row"));
}

#[test]
fn blanking_hides_figures_and_keeps_labels() {
    let blanked = verify::blanked("In Q1 2024, orders over $50 brought $1.2M, a third of the top 5 shops' sales.");
    assert_eq!(blanked, "In Q1 2024, orders over $50 brought $[?], [?]% of the top 5 shops' sales.");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_rounded_cell_passes_for_its_own_row_alone(rate in 0.001..0.6, size in 0.0..11.0) {
        let revenue = 10_f64.powf(size);
        let ledger = by_device([rate * 1.5, rate, rate / 2.0], [revenue * 3.0, revenue, revenue / 3.0]);
        let (rate, revenue) = (numbers::in_prose(rate, &Unit::Share), numbers::in_prose(revenue, &Unit::Currency("$".into())));
        for template in ["@ has a return rate of R on revenue of V.", "Revenue is V on @, where R of orders come back."] {
            let said = |device| rule(&template.replace('@', device).replace(" R ", &format!(" {rate} ")).replace('V', &revenue), &ledger);
            prop_assert!(said("mobile").is_ok(), "{:?}", said("mobile"));
            prop_assert!(said("desktop").is_err() && said("tablet").is_err());
        }
    }

    #[test]
    fn a_comparison_passes_only_the_right_way_round(desktop in 0.0..1.0, mobile in 0.0..1.0) {
        let ledger = by_device([desktop, mobile, 0.5], [1.0, 2.0, 3.0]);
        prop_assert_eq!(rule("Mobile has a higher return rate than desktop.", &ledger).is_ok(), mobile > desktop);
        prop_assert_eq!(rule("The return rate is lowest on mobile.", &ledger).is_ok(), mobile <= desktop.min(0.5));
    }

    #[test]
    fn any_words_get_a_ruling(words in prop::collection::vec(prop::sample::select(SOUP.split(' ').collect::<Vec<_>>()), 0..24), noise in "\\PC{0,8}") {
        let ledger = shop();
        for text in [words.join(" "), words.concat(), format!("{}{noise}", words.join(&noise))] {
            for figure in rule(&text, &ledger).iter().flat_map(verify::Claim::figures) {
                prop_assert!(text[figure.start..].starts_with(&figure.shown));
            }
        }
    }
}

const SOUP: &str = "mobile desktop Tablet 18% 12% 7% $641K 1e-999 0 2024 March Q1 - – , ( ) . : 's than higher lowest top \
    second from to and rose fell half a third twice of in out over every respectively followed by most return revenue é 1st is rank \
    Sept straight months later all once single gets by just under";
