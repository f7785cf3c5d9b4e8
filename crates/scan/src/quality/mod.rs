//! Faults in the data itself. One ranks among the findings only where it would change a conclusion.

mod duplicates;
mod gaps;
mod missing;
mod spellings;
mod values;

use vouch_evidence::{Finding, FindingDraft, Kind, Sentence};
use vouch_query::{Expr, Plan, Unit};

use crate::{Lead, Pattern, Study, Writeup};

/// The score of a fault that changes a conclusion, and the most that any other can have.
const DECISIVE: f64 = 0.52;
const ASIDE: f64 = 0.45;

const AFFECTED: &str = "affected";
const SHARE: &str = "share";

pub fn search(study: &Study) -> Vec<Lead> {
    let (first, second) = rayon::join(
        || [values::Suspect::search(study), missing::Missing::search(study)].concat(),
        || {
            [duplicates::Duplicates::search(study), gaps::Gap::search(study), spellings::Spellings::search(study)]
                .concat()
        },
    );
    [first, second].concat()
}

/// `harm` runs from 0 to 1.
fn lead(is_decisive: bool, harm: f64, fault: impl Pattern + 'static) -> Lead {
    let (importance, effect) = if is_decisive { (DECISIVE, 1.0) } else { (ASIDE, harm) };
    Lead::new(Kind::DataQuality, importance, effect, fault)
}

/// The number and the share of the rows for which `condition` holds.
fn affected(study: &Study, condition: &Expr) -> Plan {
    let rows = study.count().only_where(condition);
    study.plan().output(AFFECTED, rows.clone(), Unit::Count).output(SHARE, rows / study.count(), Unit::Share)
}

/// `1 order`, `12 orders`, from the evidence of [`affected`]. None where there are no such rows.
fn how_many(study: &Study, evidence: &vouch_evidence::Evidence) -> Option<Sentence> {
    let rows = evidence.number(0, AFFECTED).filter(|rows| *rows > 0.0)?;
    let noun = if rows == 1.0 { study.table.row_noun.clone() } else { study.nouns() };
    Some(vouch_evidence::say!("{} {}", evidence.figure(0, AFFECTED), noun))
}

/// A fault in words.
struct Fault {
    columns: Vec<String>,
    hypothesis: String,
    headline: Sentence,
    explanation: Sentence,
    why_it_matters: Sentence,
    action: String,
}

impl From<Fault> for Option<Writeup> {
    fn from(fault: Fault) -> Self {
        let Fault { columns, hypothesis, headline, explanation, why_it_matters, action } = fault;
        let rest = Finding { columns, action: Some(action), ..Finding::default() };
        let (headline, explanation) = (headline.capitalised(), vec![explanation.capitalised()]);
        let draft = FindingDraft { headline, explanation, why_it_matters: why_it_matters.capitalised(), rest };
        Some(Writeup { hypothesis: Sentence::from(hypothesis).capitalised().to_string(), draft })
    }
}
