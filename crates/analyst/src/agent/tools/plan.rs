//! `plan`: hypotheses, their questions, and the evidence that answers those.

use itertools::Itertools;
use serde::Deserialize;
use vouch_evidence::{Hypothesis, Outcome, Run, Step, StepKind};

use crate::agent::session::{Handled, Session};
use crate::agent::wording::without_figures;
use crate::{Error, Result};

/// More than a budget's queries could test.
const MOST_HYPOTHESES: usize = 20;
const MOST_QUESTIONS_EACH: usize = 8;

#[derive(Deserialize)]
pub struct Plan {
    hypotheses: Vec<Stated>,
}

#[derive(Deserialize)]
struct Stated {
    statement: String,
    #[serde(default)]
    questions: Vec<String>,
}

/// The model's hypotheses in its own words. The run's copies have their figures blanked, until a query shows one to
/// be a threshold.
pub struct Agenda {
    /// How many of the run's hypotheses are the user's.
    first: usize,
    stated: Vec<Stated>,
}

impl Agenda {
    pub fn new(run: &Run) -> Self {
        Self { first: run.hypotheses.len(), stated: Vec::new() }
    }

    /// The place in the run of the hypothesis that the model knows by `number`. The user's is number 0.
    pub fn place(&self, number: usize) -> Option<usize> {
        number.checked_add(self.first)?.checked_sub(1).filter(|_| number <= self.stated.len())
    }

    /// The question that the model knows by `number`, and the place of its hypothesis.
    pub fn question(&self, number: Option<u64>) -> Option<(usize, &String)> {
        let places = (self.first..).zip(&self.stated);
        let mut questions = places.flat_map(|(place, stated)| stated.questions.iter().map(move |text| (place, text)));
        questions.nth(usize::try_from(number?).ok()?.checked_sub(1)?)
    }

    /// Ties new evidence to the hypothesis whose question it answers, and brings the run's copies up to date.
    pub fn link(&self, question: Option<u64>, evidence: Vec<String>, run: &mut Run) {
        run.hypotheses.resize_with(self.first + self.stated.len(), Hypothesis::default);
        for (shown, stated) in run.hypotheses[self.first..].iter_mut().zip(&self.stated) {
            shown.statement = without_figures(&stated.statement, &run.evidence);
            shown.questions = stated.questions.iter().map(|text| without_figures(text, &run.evidence)).collect();
        }
        if let Some((place, _)) = self.question(question) {
            looked_into(&mut run.hypotheses[place], evidence);
        }
    }
}

/// A hypothesis that was looked into is inconclusive until the model says otherwise. A test that finds nothing counts,
/// though it leaves no evidence.
pub fn looked_into(hypothesis: &mut Hypothesis, evidence: impl IntoIterator<Item = String>) {
    hypothesis.evidence = std::mem::take(&mut hypothesis.evidence).into_iter().chain(evidence).unique().collect();
    if hypothesis.outcome == Outcome::Untested {
        hypothesis.outcome = Outcome::Inconclusive;
    }
}

pub fn record(session: &mut Session, plan: Plan) -> Result<Handled> {
    let stated = &mut session.bench.agenda.stated;
    let mut number: usize = stated.iter().map(|stated| stated.questions.len()).sum();
    let mut lines = Vec::new();
    for mut new in plan.hypotheses {
        let known = stated.iter().any(|old| old.statement.eq_ignore_ascii_case(&new.statement));
        if known || new.statement.trim().is_empty() || stated.len() == MOST_HYPOTHESES {
            continue;
        }
        new.questions.truncate(MOST_QUESTIONS_EACH);
        let numbers = (number + 1..).take(new.questions.len()).map(|number| format!(", question {number}")).join("");
        number += new.questions.len();
        lines.push(format!("Hypothesis {}{numbers}.", stated.len() + 1));
        session.inquiry.step(Step::new(StepKind::Plan, without_figures(&new.statement, &session.inquiry.run.evidence)));
        stated.push(new);
    }
    if lines.is_empty() {
        return Err(Error::Request("The plan holds no new hypothesis. Go on to the queries.".into()));
    }
    Ok(Handled::Progress(format!("Recorded. {}", lines.join(" "))))
}
