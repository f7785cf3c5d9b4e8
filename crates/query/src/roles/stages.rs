//! The stages of a status at which its outcome is still open, as a deal's is until it is won or lost.

use crate::Value;
use crate::names::{self, Event, WordList};

const OPEN: WordList = WordList(
    "open pending progress new awaiting waiting undecided submitted draft review reviewing scheduled prospect \
     prospecting qualification qualifying qualified discovery demo proposal quote quoted negotiation negotiating offered \
     unoffered unrated",
);

pub fn is_open_stage(label: &str) -> bool {
    OPEN.has_any(&names::words(label))
}

/// Empty unless the values include a good end and a bad one. `terms` are those of the column's name.
pub(super) fn open(terms: &[String], mut values: Vec<Value>) -> Vec<Value> {
    let is_good = |value: &Value| match value.to_string().to_lowercase().as_str() {
        "good" => Some(true),
        label => Event::named(label).map(|(_, event)| event.is_good),
    };
    let has_ends = [true, false].into_iter().all(|end| values.iter().any(|value| is_good(value) == Some(end)));
    let is_stage = WordList("stage").has_any(terms);
    values.retain(|value| {
        let words = names::words(&value.to_string());
        let is_named = OPEN.has_any(&words) || (is_stage && !WordList("closed").has_any(&words));
        has_ends && is_named && is_good(value).is_none()
    });
    values.sort_by_key(Value::to_string);
    values
}
