//! Words for things that happen or do not, and what their rates are called.

use itertools::Itertools;

use super::{WordList, spoken, terms};
use crate::Value;

/// Something that a table's owner wants more of, or less.
#[derive(Clone, Copy, Debug)]
pub struct Event {
    forms: WordList,
    /// As in `return rate`.
    pub noun: &'static str,
    pub is_good: bool,
}

const fn bad(noun: &'static str, forms: &'static str) -> Event {
    Event { forms: WordList(forms), noun, is_good: false }
}

const fn good(noun: &'static str, forms: &'static str) -> Event {
    Event { forms: WordList(forms), noun, is_good: true }
}

/// Where a status holds several of these, the first is the one that people track.
const EVENTS: [Event; 70] = [
    bad("churn", "churn churned"),
    bad("attrition", "attrition attrited left quit resigned terminated"),
    bad("inactivity", "inactive"),
    bad("exit", "exited"),
    bad("fraud", "fraud fraudulent"),
    bad("default", "default defaulted"),
    bad("charge-off", "chargeoff charged"),
    bad("chargeback", "chargeback"),
    bad("dispute", "disputed"),
    good("survival", "survived survival survive"),
    bad("death", "died death dead deceased fatal mortality"),
    good("win", "won win"),
    good("admission", "admit admitted"),
    good("conversion", "converted conversion convert"),
    good("connection", "connected"),
    good("fill", "filled"),
    bad("return", "returned return"),
    bad("refund", "refunded refund"),
    bad("decline", "declined decline"),
    bad("denial", "denied deny"),
    bad("rejection", "rejected reject"),
    bad("failure", "failed failure fail"),
    bad("error", "error errored"),
    bad("fault", "fault faulted"),
    bad("mismatch", "mismatch mismatched"),
    bad("defect", "defect defective faulty"),
    bad("damage", "damage damaged"),
    bad("no-show", "noshow dna"),
    bad("late", "late overdue"),
    bad("delay", "delayed"),
    bad("delinquency", "delinquent"),
    bad("breach", "breach breached"),
    bad("escalation", "escalated"),
    bad("reopen", "reopened"),
    bad("readmission", "readmit readmitted readmission"),
    bad("complaint", "complaint complained complain"),
    bad("bounce", "bounce bounced"),
    bad("abandonment", "abandoned"),
    bad("dropout", "dropout dropped"),
    bad("withdrawal", "withdrew withdrawn"),
    bad("unsubscribe", "unsubscribed"),
    bad("opt-out", "optedout optout"),
    bad("injury", "injured injury"),
    bad("disease", "disease diseased"),
    bad("stroke", "stroke"),
    bad("malignancy", "malignant"),
    bad("relapse", "relapse relapsed"),
    bad("arrest", "arrested"),
    bad("spam", "spam"),
    bad("cancellation", "cancelled canceled cancel cancellation"),
    bad("loss", "lost"),
    bad("bad", "bad"),
    bad("positivity", "positive"),
    good("on-time", "ontime"),
    good("completion", "completed complete"),
    good("success", "success successful succeeded"),
    good("approval", "approved approve approval"),
    good("acceptance", "accepted accept"),
    good("pass", "passed pass"),
    good("purchase", "purchased purchase bought"),
    good("booking", "booking"),
    good("subscription", "subscribed"),
    good("renewal", "renewed"),
    good("retention", "retained"),
    good("response", "responded respond response"),
    good("callback", "callback"),
    good("click", "clicked click"),
    good("hire", "hired"),
    good("promotion", "promoted"),
    good("tip", "tip tipped"),
];

impl Event {
    /// The event that a name or a value speaks of, and its place in the order of interest.
    pub fn named(text: &str) -> Option<(usize, Self)> {
        let mut terms = terms(text);
        let ends_on_time = terms.len() > 2 && terms.ends_with(&["on".into(), "time".into()]);
        terms.push(if ends_on_time && terms[0] != "not" { "ontime".into() } else { terms.concat() });
        let is_denied = terms.len() > 2 && ["no", "not", "non", "never"].contains(&terms[0].as_str());
        let candidates = if is_denied { &terms[terms.len() - 1..] } else { &terms[..] };
        EVENTS.into_iter().enumerate().find(|(_, event)| event.forms.has_any(candidates))
    }

    /// The event that `value` in this column stands for.
    pub fn of(column: &str, value: &Value) -> Option<Self> {
        Self::named(&if is_yes(value) { column.to_owned() } else { value.to_string() }).map(|(_, event)| event)
    }
}

/// `2. Yes` counts, as statistics packages number their labels.
fn is_among(value: &Value, words: WordList) -> bool {
    let text = value.to_string().to_lowercase();
    words.has(text.split_once(". ").map_or(text.trim(), |(_, word)| word))
}

pub fn is_yes(value: &Value) -> bool {
    is_among(value, WordList("1 true yes y t ja oui si sí"))
}

pub fn is_no(value: &Value) -> bool {
    is_among(value, WordList("0 false no n f none nein non"))
}

/// What the share of rows with `event` in this column is called: `return rate`, `remote share`.
pub fn rate_name(column: &str, event: &Value) -> String {
    let said = if is_yes(event) { spoken(column) } else { spoken(&event.to_string()) };
    let said = ["is ", "has ", "was ", "did "].iter().find_map(|verb| said.strip_prefix(verb)).unwrap_or(&said);
    let said = said.strip_suffix(" flag").unwrap_or(said);
    match Event::of(column, event) {
        Some(known) if is_yes(event) && said.split(' ').any(|word| known.forms.has(word)) => {
            let mut words: Vec<&str> =
                said.split(' ').map(|word| if known.forms.has(word) { known.noun } else { word }).dedup().collect();
            // `completed onboarding` has an onboarding completion rate.
            if words.len() == 2
                && words[0] == known.noun
                && (said.contains("ed ") || words[1].starts_with(char::is_numeric))
            {
                words.reverse();
            }
            format!("{} rate", words.join(" "))
        }
        Some(known) if known.noun == "bad" && !is_yes(event) && is_a_rating(column) => "dissatisfaction rate".into(),
        Some(known) => format!("{} rate", known.noun),
        None => format!("{said} share"),
    }
}

/// Does the column say how pleased a customer was?
pub fn is_a_rating(column: &str) -> bool {
    WordList("satisfaction csat").has_any(&terms(column))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_a_rate_after_its_event() {
        for (column, event, name) in [
            ("is_refunded", Value::Int(1), "refund rate"),
            ("status", "Rejected".into(), "rejection rate"),
            ("sla_breached", true.into(), "SLA breach rate"),
            ("completed_onboarding", true.into(), "onboarding completion rate"),
            ("No-show", "Yes".into(), "no-show rate"),
            ("stage", "Closed Won".into(), "win rate"),
            ("gift_wrap", "Y".into(), "gift wrap share"),
        ] {
            assert_eq!(rate_name(column, &event), name);
        }
    }

    #[test]
    fn a_denied_event_is_not_that_event() {
        assert!(Event::named("Not Cancelled").is_none());
    }
}
