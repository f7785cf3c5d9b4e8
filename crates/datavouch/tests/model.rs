//! `eval` and `doctor`, and what becomes of a key.

#[path = "../../model/tests/support/endpoint.rs"]
#[allow(dead_code, reason = "shared with other crates' tests")]
mod endpoint;
#[path = "../../model/tests/support/script.rs"]
mod script;
mod support;

use endpoint::{Endpoint, Response};
use script::{answer, call, playing, reply, sql};
use serde_json::{Value, json};
use support::{Outcome, Scratch};

const KEY: &str = "sk-0123456789abcdef";

fn with_model(scratch: &Scratch, endpoint: &Endpoint, arguments: &[&str]) -> Outcome {
    let model = ["--model", "openai:m", "--base-url", &endpoint.url, "--no-judge", "--format", "json"];
    Outcome::of(scratch.command(arguments).args(model).env("OPENAI_API_KEY", KEY).env_remove("VOUCH_PYTHON"))
}

fn column(items: &Value, name: &str) -> Vec<String> {
    items.as_array().unwrap().iter().map(|item| item[name].as_str().unwrap().to_owned()).collect()
}

#[test]
fn eval_marks_each_question_against_its_gold() {
    let scratch = Scratch::new();
    let keepers = "CREATE TABLE keepers (id INTEGER, name TEXT, email TEXT, hired TEXT);
        INSERT INTO keepers VALUES (1, 'Ann', 'ann@example.com', '2020-01-05'), (2, 'Bo', 'bo@example.com', '2021-03-09');";
    rusqlite::Connection::open(scratch.folder().join("zoo.sqlite")).unwrap().execute_batch(keepers).unwrap();
    scratch.write(
        "exam.csv",
        "db_name,db_type,question,query,instructions\n\
         zoo,sqlite,Who and when?,\"SELECT {id, name}, strftime('%Y-%m', hired) FROM keepers\",Use months.\n\
         zoo,sqlite,Which addresses?,SELECT email FROM keepers,\n\
         zoo,sqlite,Who came first?,SELECT name FROM keepers ORDER BY hired LIMIT 1,\n\
         zoo,sqlite,How many?,SELECT count(*) FROM keepers,\n\
         zoo,sqlite,Why is the sky blue?,SELECT 'No idea.' AS answer;,Else say No idea.\n\
         zoo,sqlite,Broken?,SELECT nothing FROM nowhere,\n",
    );
    let (done, decline) = (answer("See the table."), call("decline", json!({"reason": "It is not there."})));
    let answered = ["name, id + id AS twice, date_trunc('month', hired) AS month", "email", "name"]
        .map(|columns| [sql(&format!("SELECT {columns} FROM keepers")), done.clone()]);
    let endpoint = playing([answered.concat(), vec![decline]].concat());
    let score = with_model(&scratch, &endpoint, &["eval", "exam.csv"]).json();
    assert_eq!(column(&score["questions"], "mark"), ["right", "right", "wrong", "declined", "right", "unscored"]);
    assert_eq!([&score["right"], &score["calls"], &score["tokens"]], [3, 8, 880]);
    let sent: String = endpoint.requests().iter().map(|request| request.body.to_string()).collect();
    assert!(sent.contains("Use months.") && !sent.contains("No idea") && !sent.contains("ann@example.com"));
}

#[test]
fn eval_says_what_is_missing() {
    let (scratch, endpoint) = (Scratch::new(), playing(vec![Response::Drop]));
    scratch.write("exam.csv", "db_name,question,query\nzoo,Who?,SELECT name FROM keepers\n");
    scratch.write("other.csv", "a,b\n1,2\n");
    assert!(scratch.vouch(&["eval", "exam.csv"]).stderr.contains("--model"));
    assert!(with_model(&scratch, &endpoint, &["eval", "exam.csv"]).stderr.contains("--on"));
    assert!(with_model(&scratch, &endpoint, &["eval", "other.csv"]).stderr.contains("columns question and query"));
}

#[test]
fn doctor_names_the_part_that_is_broken() {
    let scratch = Scratch::new();
    let broken = |script| {
        let outcome = with_model(&scratch, &playing(script), &["doctor"]);
        let checks = outcome.json();
        let parts = column(&checks, "part").into_iter().zip(column(&checks, "state"));
        (outcome.code, parts.filter(|(_, state)| state == "broken").map(|(part, _)| part).collect::<String>())
    };
    assert_eq!(broken(vec![sql("SELECT 1"), answer("Seven.")]), (Some(0), String::new()));
    assert_eq!(broken(vec![Response::json(401, json!({}))]), (Some(3), "key".into()));
    assert_eq!(broken(vec![Response::json(404, json!({}))]), (Some(3), "model".into()));
    assert_eq!(broken(vec![reply(json!({"content": "Hello!"}), "stop")]), (Some(3), "tool calls".into()));
}

#[test]
fn a_key_alone_calls_nothing_and_is_never_kept() {
    let scratch = Scratch::new();
    let endpoint = playing(vec![Response::json(400, json!({"error": {"message": format!("Bad token {KEY}")}}))]);
    let variables = [("OPENAI_API_KEY", KEY), ("OPENAI_BASE_URL", &endpoint.url), ("VOUCH_BASE_URL", &endpoint.url)];
    let question = ["ask", "sample:shop", "What would a shrewd grocer make of these?"];
    assert_eq!(Outcome::of(scratch.command(&question).envs(variables)).code, Some(3));
    assert!(endpoint.requests().is_empty());

    let failed = with_model(&scratch, &endpoint, &question);
    let stored = scratch.vouch(&["show", "last", "--format", "json"]).stdout;
    assert!(failed.code == Some(1) && stored.contains("Bad token"), "{failed:?}");
    assert!(!(failed.stderr + &stored).contains(KEY));
}
