use serde_json::json;
use vouch_analyst::Watch;
use vouch_evidence::{ChartKind, Status, StepKind, Verdict};

use crate::script::{answer, call, calls, reply, sql};
use crate::{BY_NURSERY, Garden, OPEN_QUESTION, Response, TRUE};

fn ruling(verdict: &str, reason: &str, left_out: &str) -> Response {
    let claims = json!([{"claim": 1, "verdict": verdict, "reason": reason}]);
    call("rule", json!({"claims": claims, "left_out": left_out, "completeness": 0.5}))
}

#[test]
fn an_answer_takes_three_calls_and_records_them() {
    let (run, stage) =
        Garden::new().judged().ask(vec![sql(BY_NURSERY), answer(TRUE), ruling("correct", "", "The cost.")]);
    let answer = run.answer.unwrap();
    assert_eq!((answer.text.as_str(), answer.claims[0].verdict()), (TRUE, Verdict::Correct));
    assert_eq!((answer.chart.unwrap().kind, answer.left_out.as_deref()), (ChartKind::Bar, Some("The cost.")));
    let usage = run.usage.unwrap();
    assert_eq!((usage.calls, usage.input_tokens, run.correctness, run.completeness), (3, 300, Some(1.0), Some(0.5)));
    assert_eq!(run.notes.iter().filter(|note| note.contains("SQL alone. Python is not set up")).count(), 1);
    assert!(!stage.requests()[0].contains("run_python"));

    let [first, second, judge] = &stage.endpoint.requests()[..] else { panic!("not three requests") };
    let messages = |request: &crate::endpoint::Request| request.body["messages"].as_array().unwrap().clone();
    assert!(messages(second).starts_with(&messages(first)) && first.body["tools"] == second.body["tools"]);
    assert!(messages(judge).len() == 2 && stage.told(2).contains("avg(died)"));
}

#[test]
fn a_wrong_figure_goes_back_and_counts_against_correctness() {
    let (run, stage) =
        Garden::new().ask(vec![sql(BY_NURSERY), answer("Plants from Birch have a 45% death rate."), answer(TRUE)]);
    assert!(stage.told(2).contains("45%"));
    assert_eq!((run.answer.unwrap().text.as_str(), run.correctness), (TRUE, Some(0.5)));
}

#[test]
fn words_that_never_pass_leave_only_the_table() {
    let invented = reply(json!({"content": "Plants from Birch have a 45% death rate."}), "stop");
    let (run, _) = Garden::new().ask(vec![sql(BY_NURSERY), invented]);
    let answer = run.answer.unwrap();
    assert_eq!((run.status, answer.text.as_str(), answer.table.is_some()), (Status::Incomplete, "", true));
}

#[test]
fn a_table_of_typed_numbers_is_never_shown() {
    let garden = Garden::new();
    let shown = |columns: &str| {
        let query = sql(&format!("SELECT {columns} FROM plants GROUP BY nursery"));
        garden.ask(vec![query, answer("See the table.")]).0.answer.is_some()
    };
    for typed in ["nursery, 0.45 AS death_rate", "'45%' AS death_rate, count(*) AS n", "'Fully 45% died.' AS verdict"] {
        assert!(!shown(typed), "{typed}");
    }
    assert!(shown("'Top 10%' AS band, count(*) AS n"));
}

#[test]
fn an_answer_sent_with_its_query_is_not_taken() {
    let hasty = calls(&[("run_sql", json!({"sql": BY_NURSERY})), ("answer", json!({"text": "Cedar is the worst."}))]);
    let (run, stage) = Garden::new().ask(vec![hasty, answer(TRUE)]);
    assert!(stage.told(1).contains("before its results"));
    assert_eq!(run.answer.unwrap().text, TRUE);
}

#[test]
fn no_free_text_brings_a_figure_to_the_reader() {
    let plan = json!({"hypotheses": [{"statement": "Losses are 47%.", "questions": ["Are losses 47%?"]}]});
    let query = json!({"purpose": "Confirm the 47% of losses", "sql": BY_NURSERY, "question": 1});
    let gather = calls(&[("plan", plan), ("run_sql", query)]);
    let charted = call("answer", json!({"text": TRUE, "chart": {"kind": "pie", "title": "47% are lost"}}));
    for ending in [
        vec![charted, ruling("uncertain", "It is 47%.", "The other 47%.")],
        vec![call("decline", json!({"reason": "I only know that 47% died."}))],
        vec![call("clarify", json!({"question": "Do you mean the 47% that died?"}))],
    ] {
        let (run, _) = Garden::new().judged().ask([vec![gather.clone()], ending].concat());
        let stored = serde_json::to_string(&run).unwrap();
        assert!(run.status != Status::Incomplete && !stored.contains("47%"), "{stored}");
        assert_eq!(run.hypotheses[0].evidence.len(), 1);
    }
}

#[test]
fn the_judge_sends_an_answer_back_once_and_then_marks_it() {
    let objection = ruling("incorrect", "It ignores the beds.", "");
    let script = vec![sql(BY_NURSERY), answer(TRUE), objection.clone(), answer(TRUE), objection];
    let (run, stage) = Garden::new().judged().ask(script);
    assert!(stage.told(3).contains("It ignores the beds.") && stage.requests().len() == 5);
    let claim = &run.answer.as_ref().unwrap().claims[0];
    assert!(claim.verdict() == Verdict::Uncertain && claim.reason().unwrap().contains("beds"));
    assert_eq!((run.status, run.correctness), (Status::Done, Some(0.0)));
}

#[test]
fn the_judge_cannot_raise_a_verdict_or_lose_an_answer() {
    let guess = "Someone probably forgot to water.";
    let (run, _) = Garden::new().judged().ask(vec![sql(BY_NURSERY), answer(guess), ruling("correct", "", "")]);
    assert_eq!(run.answer.unwrap().claims[0].verdict(), Verdict::Uncertain);

    let (run, _) = Garden::new().judged().ask(vec![sql(BY_NURSERY), answer(TRUE), Response::json(400, json!({}))]);
    assert!(run.status == Status::Done && run.notes.iter().any(|note| note.contains("judge did not review")));
}

#[test]
fn a_follow_up_cites_earlier_evidence_and_stays_small() {
    let garden = Garden::new();
    let (mut run, _) = garden.ask(vec![sql(BY_NURSERY), answer(TRUE)]);
    let table = run.answer.as_ref().unwrap().table.clone();
    let again = call("answer", json!({"text": "Plants from Alder have a 10% death rate.", "table": table}));
    let stage = garden.stage(vec![again]);
    for _ in 0..30 {
        run = stage.analyst.ask("And what of the first, as a shrewd gardener?", Some(&run), &Watch::default()).unwrap();
    }
    assert_eq!(run.answer.unwrap().claims[0].verdict(), Verdict::Correct);
    assert!(stage.told(0).contains(OPEN_QUESTION) && stage.told(0).contains(TRUE));
    assert_eq!((stage.requests().len(), stage.told(29).len()), (30, stage.told(20).len()));
}

#[test]
fn a_large_schema_is_condensed_and_the_rest_looked_up() {
    let mut garden = Garden::new();
    let path = garden.folder.path().join("estate.sqlite");
    let columns = (0..20).map(|n| format!("measurement_{n} REAL")).collect::<Vec<_>>().join(", ");
    let tables: String = (0..1000).map(|n| format!("CREATE TABLE ledger_{n} ({columns});")).collect();
    let special = "CREATE TABLE gardeners (trowel TEXT); CREATE TABLE hives (honey REAL);";
    rusqlite::Connection::open(&path).unwrap().execute_batch(&format!("BEGIN; {tables} {special} COMMIT;")).unwrap();
    garden.sources.push(path.display().to_string());
    let (run, stage) =
        garden.ask(vec![call("look_up_tables", json!({"names": ["honey"]})), call("decline", json!({}))]);
    assert!(vouch_model::estimate_tokens(&stage.requests()[0]) < 8000);
    assert!(
        stage.told(0).contains("trowel")
            && !stage.told(0).contains("honey")
            && stage.told(1).starts_with("Table hives")
    );
    assert!(run.steps.iter().any(|step| step.kind == StepKind::LookUp));
}

#[test]
fn values_are_looked_up_and_approved_queries_are_shown() {
    let mut garden = Garden::new();
    let notes = "[[questions]]\nquestion = \"What did we spend?\"\nsql = \"SELECT sum(cost) AS spent FROM plants\"\n";
    garden.options.notes_file = Some(garden.write("notes.toml", notes));
    let look = call("look_up_values", json!({"table": "Plants", "column": "NURSERY", "containing": "bir"}));
    let (_, stage) = garden.ask(vec![look, call("decline", json!({}))]);
    assert!(stage.told(0).contains("AS spent") && stage.told(1).ends_with("Birch | 300"), "{}", stage.told(1));
}

#[test]
fn a_ready_made_analysis_is_evidence_like_any_other() {
    let mut garden = Garden::new();
    let month = |n: usize| format!("{}-{:02}-15,{}\n", 2020 + n / 12, n % 12 + 1, 100 + 10 * n + n * 7 % 5);
    garden.add("harvests.csv", &format!("picked_on,revenue\n{}", (0..36).map(month).collect::<String>()));
    let analyse = call("analyse", json!({"kind": "trend", "subject": "revenue"}));
    let (run, stage) =
        garden.ask(vec![analyse, call("answer", json!({"text": "The chart shows the harvests.", "table": "{E}"}))]);
    assert!(stage.told(1).starts_with('E'), "{}", stage.told(1));
    assert_eq!(run.answer.unwrap().chart.unwrap().kind, ChartKind::Line);
}
