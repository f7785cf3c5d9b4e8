//! Plain questions, answered with no model.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use chrono::NaiveDate;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use tempfile::TempDir;
use vouch_analyst::{Analyst, Options, Watch};
use vouch_evidence::{ChartKind, Evidence, Querier, QueryFailed, Run, Status, Verdict};
use vouch_query::{Catalog, Plan, Value};

const SAMPLE: &str = "sample:shop";
const TODAY: NaiveDate = NaiveDate::from_ymd_opt(2025, 6, 15).unwrap();

struct Desk {
    analyst: Analyst,
    _home: TempDir,
}

fn beside_this_file(name: &str) -> PathBuf {
    Path::new("tests/questions").join(name)
}

impl Desk {
    fn new(source: &str) -> Self {
        Self::with_notes(source, "")
    }

    fn with_notes(source: &str, notes: &str) -> Self {
        let home = TempDir::new().unwrap();
        let notes_file = home.path().join("notes.toml");
        std::fs::write(&notes_file, notes).unwrap();
        let options = Options { today: TODAY, notes_file: Some(notes_file), ..Options::new(home.path()) };
        let source = if source == SAMPLE { source.into() } else { beside_this_file(source).display().to_string() };
        Self { analyst: Analyst::open(&[source], options, &Watch::default()).unwrap(), _home: home }
    }

    fn catalog(&self) -> Catalog {
        self.analyst.profile(&[], &Watch::default()).unwrap().profile.unwrap()
    }

    /// Every figure of an answer must be verified.
    fn ask(&self, question: &str, earlier: Option<&Run>) -> Run {
        let run = self
            .analyst
            .ask(question, earlier, &Watch::default())
            .unwrap_or_else(|error| panic!("{question}: {error}"));
        let is_look_up = run.answer.as_ref().is_some_and(|answer| answer.sections.is_empty());
        let doubted = run.claims().into_iter().find(|claim| is_look_up && claim.verdict() != Verdict::Correct);
        assert!(doubted.is_none(), "{question}: {doubted:?}");
        run
    }
}

fn table(run: &Run) -> &[Vec<Value>] {
    let id = run.answer.as_ref().and_then(|answer| answer.table.as_ref());
    id.and_then(|id| run.evidence.get(id)).map_or(&[], |evidence| &evidence.rows)
}

fn told(run: &Run) -> String {
    let text = run.answer.as_ref().map(|answer| &answer.text);
    [text, run.reading.as_ref(), run.message.as_ref()].into_iter().flatten().cloned().collect::<Vec<_>>().join(" | ")
}

/// As many rows, each with the wanted cells among its own.
fn holds(got: &[Vec<Value>], wanted: &[Vec<Value>]) -> bool {
    let is_same =
        |a: &Value, b: &Value| a.as_f64().zip(b.as_f64()).map_or(a == b, |(a, b)| (a - b).abs() <= 1e-9 * a.abs());
    let is_in =
        |cells: &Vec<Value>, row: &Vec<Value>| cells.iter().all(|cell| row.iter().any(|other| is_same(cell, other)));
    got.len() == wanted.len() && wanted.iter().all(|cells| got.iter().any(|row| is_in(cells, row)))
}

#[test]
fn answers_agree_with_independent_sql_or_are_declined() {
    let mut failures = Vec::new();
    for block in include_str!("cases.txt").split("\n@ ").skip(1) {
        let (source, cases) = block.split_once('\n').unwrap();
        let (desk, mut run) = (Desk::new(source), Run::default());
        for (mark, rest) in cases.lines().filter_map(|line| line.split_once(' ')) {
            let is_met = match mark {
                "?" | "+" => {
                    run = desk.ask(rest, (mark == "+").then_some(&run));
                    true
                }
                "=" => holds(table(&run), table(&desk.analyst.sql(rest, &Watch::default()).unwrap())),
                "^" => table(&run).first().is_some_and(|row| row[0].to_string() == rest),
                "~" => run.status == Status::Done && told(&run).contains(rest),
                _ => {
                    let (status, words) = rest.split_once(' ').unwrap_or((rest, ""));
                    serde_json::to_value(run.status).unwrap() == status && told(&run).contains(words)
                }
            };
            if !is_met {
                failures.push(format!(
                    "{}\n  wanted {rest}\n  got {}",
                    run.question.clone().unwrap_or_default(),
                    told(&run)
                ));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn the_manual_shows_what_vouch_does() {
    let (desk, mut last, mut failures) = (Desk::new(SAMPLE), None, Vec::new());
    let rows = include_str!("../../../../docs/questions.md").lines().filter_map(|line| line.strip_prefix("| `"));
    let examples: Vec<(&str, &str)> = rows.filter_map(|row| row.strip_suffix(" |")?.split_once("` | ")).collect();
    assert!(examples.len() > 40);
    for (question, shown) in examples {
        let follow_up = question.strip_prefix("… ");
        let run = desk.ask(follow_up.unwrap_or(question), last.as_ref().filter(|_| follow_up.is_some()));
        let said = if run.status == Status::Done { &run.reading } else { &run.message };
        if said.as_deref() != Some(shown) {
            failures.push(format!("| `{question}` | {} |", said.as_deref().unwrap_or_default()));
        }
        last = Some(run);
    }
    assert!(failures.is_empty(), "the manual should say:\n{}", failures.join("\n"));
}

#[test]
fn every_suggested_question_is_answered() {
    for source in [SAMPLE, "firm", "tally.csv"] {
        let desk = Desk::new(source);
        let mut suggested = desk.analyst.profile(&[], &Watch::default()).unwrap().suggestions;
        for declined in ["average zorp by quux", "revenue last decade or so", "revenue by device in 1999"] {
            let offered = desk.ask(declined, None).suggestions;
            assert!(!offered.is_empty(), "{source}: {declined}");
            suggested.extend(offered);
        }
        suggested.sort();
        suggested.dedup();
        for question in suggested {
            assert_eq!(desk.ask(&question, None).status, Status::Done, "{question}");
        }
    }
}

#[test]
fn each_answer_gets_a_fitting_chart() {
    let desk = Desk::new(SAMPLE);
    for (question, kind) in [
        ("revenue by country", ChartKind::Bar),
        ("weekly revenue by device", ChartKind::Line),
        ("pie chart of orders by channel", ChartKind::Pie),
        ("stacked bar of revenue by country, coloured by device", ChartKind::StackedBar),
        ("distribution of unit price", ChartKind::Histogram),
        ("distribution of unit price by category", ChartKind::Box),
        ("revenue vs unit price", ChartKind::Scatter),
    ] {
        let run = desk.ask(question, None);
        let chart =
            run.answer.as_ref().and_then(|answer| answer.chart.as_ref()).unwrap_or_else(|| panic!("{}", told(&run)));
        let drawn = run.evidence.get(&chart.evidence).unwrap();
        assert_eq!(chart.kind, kind, "{question}");
        assert!(chart.y.iter().chain([&chart.x]).chain(&chart.series).all(|column| drawn.column(column).is_some()));
        assert!(drawn.row_count < 3000, "{question}");
    }
}

#[test]
fn the_notes_file_adds_synonyms_metrics_and_approved_questions() {
    let notes = r#"
        [tables.shop.columns]
        channel = { synonyms = ["funnel"] }
        [metrics.basket]
        sql = "sum(quantity) / count(DISTINCT order_id)"
        [[questions]]
        question = "How are we doing?"
        sql = "SELECT max(revenue) AS best_line FROM shop"
    "#;
    let desk = Desk::with_notes(SAMPLE, notes);
    for (question, sql) in [
        ("basket by funnel", "SELECT channel, sum(quantity) / count(DISTINCT order_id) FROM shop GROUP BY 1"),
        ("how are we doing", "SELECT max(revenue) FROM shop"),
    ] {
        let run = desk.ask(question, None);
        assert!(holds(table(&run), table(&desk.analyst.sql(sql, &Watch::default()).unwrap())), "{}", told(&run));
    }
}

#[test]
fn a_value_that_the_profile_does_not_list_is_looked_up() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("parts.csv");
    let rows: String = (0..6000).map(|row| format!("Widget Q{},{}\n", row / 2, row % 7)).collect();
    std::fs::write(&path, format!("part,stock\n{rows}")).unwrap();
    let run = Desk::new(path.to_str().unwrap()).ask("total stock of widget q2999", None);
    assert!(holds(table(&run), &[vec![Value::Int(6)]]), "{}", told(&run));
}

impl Querier for Desk {
    fn query(&mut self, _purpose: &str, plan: &Plan) -> Result<Arc<Evidence>, QueryFailed> {
        let run = self.analyst.sql(&plan.to_sql(&self.catalog()).unwrap(), &Watch::default()).unwrap();
        Ok(run.evidence.iter().next().unwrap().clone())
    }
}

#[test]
fn a_statement_is_recomputed_without_its_figures() {
    let mut desk = Desk::new("tally.csv");
    let catalog = desk.catalog();
    for (statement, rows) in [
        ("There are 999 cases in the North.", vec![vec![Value::Int(150)]]),
        ("About 90% of cases in the South are marked Agree.", vec![vec![Value::Float(0.3)]]),
        ("The East has the most cases.", ["North", "South", "East"].map(|name| vec![name.into()]).into()),
    ] {
        let recomputed = vouch_language::statement(&catalog, statement, TODAY, &mut desk).unwrap().unwrap();
        assert!(holds(&recomputed.evidence.rows, &rows), "{statement}: {}", recomputed.reading);
    }
}

#[test]
fn a_goal_and_a_hypothesis_point_at_columns() {
    let catalog = Desk::new("firm").catalog();
    let goal = vouch_language::goal(&catalog, "understand the pay of designers on Mars", TODAY);
    assert_eq!((&*goal.targets[0].column, &*goal.values[0].name), ("ann_salary", "Designer"));
    assert!(goal.reading.contains("“Mars” matched no column"), "{}", goal.reading);
    let claim = vouch_language::hypothesis(&catalog, "engineers earn less than designers", TODAY).unwrap();
    assert_eq!(claim.sets(&[]).unwrap().0.map(|set| set.name), ["Engineer", "Designer"]);
    assert_eq!(claim.supposed, vouch_query::Supposed::Lower);
}

const PIECES: &str = "how many|what share of|which|average|total|median|highest|lowest|top 3|by|per|for each|of|in|and|or|vs|\
    not|with|have|are|salary|age|commute|years of service|employees|team|teams|job title|sex|remote|women|men|engineers|\
    Billing|Texas|above 40|under 5|more than 3|2020|since 2015|by year|distribution|growth|difference|ratio|list|\
    histogram|scatter|pie chart|sorted|distinct|missing|oldest|cumulative";

/// Whatever is understood must run and be verified, and no word is ever passed over for being unknown.
#[test]
fn random_phrases_are_answered_or_declined() {
    let (desk, mut random) = (Desk::new("firm"), StdRng::seed_from_u64(7));
    let pieces: Vec<&str> = PIECES.split('|').collect();
    let mut last: Option<Run> = None;
    let mut answered = 0;
    for _ in 0..100 {
        let mut words: Vec<&str> =
            (0..random.random_range(2..6)).map(|_| *pieces.choose(&mut random).unwrap()).collect();
        let earlier = last.take().filter(|_| random.random_bool(0.5));
        let run = desk.ask(&words.join(" "), earlier.as_ref());
        if run.status == Status::Done {
            answered += 1;
            words.insert(random.random_range(0..=words.len()), "zorpish");
            let spoiled = desk.ask(&words.join(" "), earlier.as_ref());
            assert!(spoiled.status != Status::Done && told(&spoiled).contains("zorpish"), "{words:?}");
            last = Some(run);
        }
    }
    assert!(answered > 10, "{answered}");
}
