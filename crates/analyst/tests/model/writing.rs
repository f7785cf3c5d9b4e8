//! The model's parts of `report` and `check`.

use serde_json::json;
use vouch_analyst::Watch;
use vouch_evidence::{Status, Verdict};

use crate::script::{call, sql};
use crate::{BY_NURSERY, Garden, Response, TRUE};

fn written(summary: &str) -> Response {
    call("write_report", json!({"summary": summary, "recommendations": [{"text": "Talk to Birch.", "finding": 1}]}))
}

#[test]
fn the_model_writes_a_reports_opening_through_the_verifier() {
    let (garden, invented) = (Garden::new(), "Plants from Birch have a 45% death rate.");
    let report = |script| garden.stage(script).analyst.report(None, &Watch::default()).unwrap();
    let accepted = report(vec![written(invented), written(TRUE)]).report.unwrap();
    assert_eq!(
        (accepted.summary.text.as_str(), accepted.recommendations[0].statement.text.as_str()),
        (TRUE, "Talk to Birch.")
    );

    let run = report(vec![written(invented)]);
    let own = run.report.unwrap().summary.text;
    assert!(run.status == Status::Done && !own.is_empty() && !own.contains("45%"));
}

#[test]
fn a_replayed_report_names_its_key_numbers() {
    let garden = Garden::new();
    let stage = garden.stage(vec![written(TRUE)]);
    let run = stage.analyst.report(None, &Watch::default()).unwrap();
    let key = &run.report.as_ref().unwrap().key_numbers[0];
    let replayed = stage.analyst.replay(&run, &Watch::default()).unwrap().replayed;
    assert!(replayed.iter().any(|claim| claim.text == format!("{}: {}", key.name, key.value.text())), "{replayed:?}");
}

#[test]
fn a_draft_is_checked_without_its_figures_being_sent() {
    let assign = |sentence| json!({"sentence": sentence, "evidence": ["{E}"]});
    let script = vec![sql(BY_NURSERY), call("assign_evidence", json!({"sentences": [assign(1), assign(2)]}))];
    let garden = Garden::new();
    let stage = garden.stage(script);
    let draft =
        "Sadly, Birch let us down with a death rate of 30%. Even trusty Alder let us down with a death rate of 47%.";
    let run = stage.analyst.check(draft, &Watch::default()).unwrap();
    assert_eq!(
        run.rulings.iter().map(|ruling| ruling.verdict).collect::<Vec<_>>(),
        [Verdict::Correct, Verdict::Incorrect]
    );
    assert!(stage.requests().iter().all(|request| !request.contains("47%")));
}
