use serde_json::{Value, json};
use vouch_analyst::{Explore, Watch};
use vouch_evidence::{Origin, Outcome, Run, Status};

use crate::script::{call, calls, sql};
use crate::{BY_NURSERY, Garden, Response, Stage, TRUE};

const BY_BED: &str = "SELECT bed, avg(died) AS death_rate FROM plants GROUP BY 1 ORDER BY 1";
const IN_SHADE: &str = "Plants in the shade have a 17% death rate.";

fn finding(headline: &str) -> Value {
    let claims = json!([{"text": headline, "evidence": ["{E}"]}]);
    json!({"headline": headline, "explanation": "", "why_it_matters": "Ask them.", "claims": claims, "hypothesis": 1})
}

fn propose(headline: &str) -> Response {
    call("propose_finding", finding(headline))
}

fn finish() -> Response {
    call("finish", json!({}))
}

fn explore(garden: &Garden, script: Vec<Response>) -> (Run, Stage) {
    let stage = garden.stage(script);
    (stage.analyst.explore(&Explore::default(), &Watch::default()).unwrap(), stage)
}

fn models(run: &Run) -> Vec<&str> {
    run.findings.iter().filter(|finding| finding.origin == Origin::Model).map(|f| f.headline.as_str()).collect()
}

#[test]
fn hypotheses_get_only_outcomes_that_rest_on_evidence() {
    let stated = |statement| json!({"statement": statement, "questions": ["Is it so?"]});
    let plan = json!({"hypotheses": [stated("One nursery is worse."), stated("Frost matters.")]});
    let gather = calls(&[("plan", plan), ("run_sql", json!({"sql": BY_NURSERY, "question": 1}))]);
    let outcomes = json!([{"hypothesis": 1, "outcome": "supported"}, {"hypothesis": 2, "outcome": "supported"}]);
    let conclude = calls(&[("propose_finding", finding(TRUE)), ("finish", json!({"outcomes": outcomes}))]);
    let (run, stage) = explore(&Garden::new(), vec![gather, conclude]);
    assert_eq!(run.hypotheses.iter().map(|h| h.outcome).collect::<Vec<_>>(), [Outcome::Supported, Outcome::Untested]);
    assert!(stage.told(0).contains("Lead:") && stage.requests().len() == 2);
    let found = &run.findings[0];
    assert_eq!((found.hypothesis, found.untested, &found.values[..]), (Some(0), false, &["Birch".to_owned()][..]));
    assert_eq!(
        run.findings.iter().filter(|f| f.values == ["Birch"]).count(),
        1,
        "the lead that it took up is not repeated"
    );
}

#[test]
fn the_same_comparison_from_another_query_is_a_repeat() {
    let only_birch = sql("SELECT avg(died) AS death_rate FROM plants WHERE nursery = 'Birch'");
    let script = vec![sql(BY_NURSERY), propose(TRUE), only_birch, propose("At Birch the death rate is 30%."), finish()];
    let (run, stage) = explore(&Garden::new(), script);
    assert!(models(&run) == [TRUE] && stage.told(4).contains("same comparison"));
}

#[test]
fn a_comparison_is_marked_untested_or_refused_if_it_failed() {
    let garden = Garden::new();
    let (run, _) = explore(&garden, vec![sql(BY_BED), propose(IN_SHADE), finish()]);
    assert!(run.findings[0].untested && run.findings[1].origin == Origin::Scan);

    let test = call("test", json!({"table": "plants", "measure": "died", "by": ["bed"]}));
    let (run, stage) = explore(&garden, vec![test, sql(BY_BED), propose(IN_SHADE), finish()]);
    assert!(models(&run).is_empty() && stage.told(3).contains("failed its test"));
    assert!(stage.told(1).starts_with('E') && stage.told(1).contains("shade | 450 | 0.1666667"), "{}", stage.told(1));
}

#[test]
fn a_test_over_time_sees_a_total_that_grows_by_its_rows() {
    let mut garden = Garden::new();
    let sale = |month: usize, n: usize| {
        format!(
            "{}-{:02}-{:02},{},{}.5\n",
            2020 + month / 12,
            month % 12 + 1,
            n % 28 + 1,
            ["fern", "moss"][n % 2],
            25 - n % 2 * 20 + n * 7 % 9
        )
    };
    let sales: String = (0..36).flat_map(|month| (0..20 + 2 * month).map(move |n| sale(month, n))).collect();
    garden.add("sales.csv", &format!("sold_on,kind,revenue\n{sales}"));
    let test = json!({"table": "sales", "measure": "revenue", "by": ["sales.sold_on"], "within": ["kind=Fern"]});
    let (_, stage) = explore(&garden, vec![call("test", test), finish()]);
    assert!(!stage.told(1).contains("Nothing holds") && stage.told(1).contains("rose "), "{}", stage.told(1));

    // Ferns cost more than moss, which is not what a test over time asks.
    let test = json!({"table": "sales", "measure": "revenue", "by": ["sold_on", "kind"]});
    let (_, stage) = explore(&garden, vec![call("test", test), finish()]);
    assert!(stage.told(1).contains("rose "), "{}", stage.told(1));
}

#[test]
fn drilling_down_gives_tested_evidence() {
    let drill = call("drill_down", json!({"table": "plants", "measure": "died", "within": ["bed=sun"]}));
    let (_, stage) = explore(&Garden::new(), vec![drill, finish()]);
    assert!(stage.told(1).starts_with('E') && stage.told(1).contains("Birch"), "{}", stage.told(1));
}

#[test]
fn the_judge_withdraws_a_finding_and_the_leads_follow() {
    let claims = json!([{"claim": 1, "verdict": "incorrect", "reason": "The sun is no different."}]);
    let script = vec![sql(BY_BED), propose(IN_SHADE), finish(), call("rule", json!({"claims": claims}))];
    let (run, _) = explore(&Garden::new().judged(), script);
    assert!(models(&run).is_empty() && !run.findings.is_empty());
}

#[test]
fn a_spent_budget_keeps_what_was_found_after_a_nudge() {
    let more = (1..9).map(|n| sql(&format!("SELECT plant_id FROM plants LIMIT {n}")));
    let (run, stage) = explore(&Garden::new(), [sql(BY_NURSERY), propose(TRUE)].into_iter().chain(more).collect());
    assert_eq!((run.status, models(&run), stage.requests().len()), (Status::Incomplete, vec![TRUE], 8));
    assert!(stage.told(7).contains("Replies left: 1"));
}
