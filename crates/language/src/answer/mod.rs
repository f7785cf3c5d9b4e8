//! Runs a question's plans, and says what they found.

mod changes;
mod coverage;
mod grouped;
mod ranking;
mod rivals;
mod rows;
mod shapes;
mod summary;
mod units;

use std::sync::Arc;

use itertools::Itertools;
use vouch_evidence::{Chart, Evidence, Querier, QueryFailed, Sentence, Status, say};
use vouch_query::{Plan, names};

use crate::Declined;
use crate::question::{Intent, Kind, Quantity, Question, Test};
pub use coverage::is_partial;

pub const TWO_QUESTIONS: &str = "That is two questions in one. Ask them one at a time.";
pub const NO_GROUPS: &str = "Say which groups to rank, as in “which region has …”.";

/// An answer in vouch's own words, before the verifier has read it.
#[derive(Clone, Debug)]
pub struct Drafted {
    pub sentences: Vec<Sentence>,
    pub table: Arc<Evidence>,
    /// The source columns that it measures, groups or filters by.
    pub columns: Vec<String>,
    pub chart: Option<Chart>,
}

/// Why there is no answer.
enum Stop {
    Failed(QueryFailed),
    Declined(Declined),
}

impl From<QueryFailed> for Stop {
    fn from(failure: QueryFailed) -> Self {
        Self::Failed(failure)
    }
}

type Answered<T = Drafted> = Result<T, Stop>;

struct Answering<'a> {
    question: &'a Question,
    querier: &'a mut dyn Querier,
}

impl Question {
    /// Answers a question that is not for an analysis. One about a time that the data lacks is unanswerable.
    pub fn answer(&self, querier: &mut dyn Querier) -> Result<Result<Drafted, Declined>, QueryFailed> {
        match (Answering { question: self, querier }).answer() {
            Ok(drafted) => Ok(Ok(drafted)),
            Err(Stop::Declined(declined)) => Ok(Err(declined)),
            Err(Stop::Failed(failure)) => Err(failure),
        }
    }
}

impl Answering<'_> {
    fn answer(&mut self) -> Answered {
        let caveats = self.check_periods()?;
        self.check_rivals()?;
        let mut drafted = match &self.question.intent {
            Intent::Summary | Intent::Values => self.summary(),
            Intent::Rows { columns, by } => self.rows(columns, by.as_ref()),
            Intent::Difference | Intent::Ratio | Intent::Change(_) => self.gap(),
            Intent::Steps(gauge) => self.steps(*gauge),
            Intent::RunningTotal => self.running_total(),
            Intent::Distribution(field, bins) => self.distribution(field, *bins),
            Intent::Relation(y, x) => self.relation(y, x),
            Intent::Trend | Intent::Anomalies | Intent::Why | Intent::Report => Err(Stop::Declined(Declined::new(
                Status::NeedsModel,
                "That asks for an analysis, and not for a figure.",
            ))),
        }?;
        drafted.sentences.extend(caveats);
        for sentence in &mut drafted.sentences {
            // An empty piece would take the capital letter.
            sentence.0.retain(|piece| !piece.text().is_empty());
            *sentence = std::mem::take(sentence).capitalised();
        }
        Ok(drafted)
    }

    fn run(&mut self, purpose: &str, plan: &Plan) -> Answered<Arc<Evidence>> {
        Ok(self.querier.query(&capitalised(purpose), plan)?)
    }

    /// Runs the plan whose result is the answer's table.
    fn draft(&mut self, plan: &Plan) -> Answered {
        let table = self.run(&self.question.reading(), plan)?;
        let columns = plan.source_columns().into_iter().map(|at| at.column).unique().collect();
        Ok(Drafted { sentences: Vec::new(), table, columns, chart: None })
    }

    /// `is` or `were`, as the name and any period require.
    fn verb(&self, name: &str) -> &'static str {
        let is_many = names::is_plural(name)
            && ![" of ", " per ", " where ", " in ", "maximum ", "minimum "].iter().any(|word| name.contains(word));
        match (
            self.question.filters.iter().chain(&self.question.sides).any(|test| matches!(test, Test::During(..))),
            is_many,
        ) {
            (false, false) => "is",
            (false, true) => "are",
            (true, false) => "was",
            (true, true) => "were",
        }
    }
}

/// A sentence for a result of which nothing is known but its cells.
pub fn in_brief(evidence: &Evidence) -> Sentence {
    let cell = |column: &String| say!("{} is {}", names::spoken(column), evidence.figure(0, column));
    match evidence.row_count {
        1 if evidence.columns.len() <= summary::MOST_NAMED => {
            say!("The {}.", Sentence::list(evidence.columns.iter().map(cell)))
        }
        1 => say!("The result has {} row.", evidence.row_count_figure()),
        _ => say!("The result has {} rows.", evidence.row_count_figure()),
    }
}

fn capitalised(text: &str) -> String {
    Sentence::from(text).capitalised().to_string()
}

/// Can the question be written as plans? If not, the reason.
pub fn can_plan(question: &Question) -> Result<(), &'static str> {
    let nested = || question.measures.iter().filter(|measure| measure.expr(&question.cases).is_none());
    let per_keys = nested().filter_map(|measure| if let Quantity::Per(_, _, key) = measure { Some(key) } else { None });
    let is_group_share = question.measures.iter().any(|measure| matches!(measure, Quantity::GroupShare(_)));
    let groups = question.groups.len() + usize::from(!question.sides.is_empty());
    let is_analysis = matches!(question.intent, Intent::Trend | Intent::Why | Intent::Anomalies | Intent::Report);
    let is_single = question.measures.len() == 1 && !is_group_share;
    match &question.intent {
        _ if per_keys.clone().count() > 0
            && !(per_keys.clone().all_equal()
                && question.measures.iter().all(|it| matches!(it, Quantity::Per(..)))) =>
        {
            Err("Those measures cannot share one table. Ask for them one at a time.")
        }
        _ if is_group_share && groups == 0 => Err("Say what it is a share of, as in “what share of … are …”."),
        _ if question.thresholds.iter().any(|it| it.quantity.expr(&question.cases).is_none()) => {
            Err("vouch cannot filter by that measure.")
        }
        _ if is_analysis
            && (nested().count() > 0
                || is_group_share
                || !question.thresholds.is_empty()
                || question.subject().is_none()) =>
        {
            Err("vouch cannot analyse that measure for those groups.")
        }
        Intent::Summary | Intent::Values if question.measures.is_empty() => {
            Err("The question names nothing to measure.")
        }
        Intent::Summary if question.rank.is_some() && groups <= question.ranked_within => Err(NO_GROUPS),
        Intent::Difference | Intent::Ratio | Intent::Change(_) if !is_single || question.sides.len() != 2 => {
            Err("vouch compares one measure for two sides at a time.")
        }
        Intent::Difference | Intent::Ratio | Intent::Change(_)
            if question.rank.is_some() && (question.groups.is_empty() || question.ranked_within > 0) =>
        {
            Err(NO_GROUPS)
        }
        Intent::Steps(_)
            if !is_single || !question.groups.last().is_some_and(|key| matches!(key.kind, Kind::Period(_))) =>
        {
            Err("vouch follows one measure from period to period.")
        }
        Intent::RunningTotal
            if !is_single
                || !question.measures[0].adds_up()
                || question.rank.is_some()
                || !question.groups.iter().any(|key| key.is_time()) =>
        {
            Err("Only a total or a count has a running total over time.")
        }
        Intent::Distribution(field, _) if question.cases.weight.is_some() || field.is_inherited => {
            Err("vouch cannot count those values once for each case.")
        }
        Intent::Distribution(..) | Intent::Relation(..) if question.rank.is_some() => Err(TWO_QUESTIONS),
        Intent::Rows { .. } if !question.sides.is_empty() || !question.groups.is_empty() => {
            Err("A list of rows has no groups.")
        }
        _ => Ok(()),
    }
}
