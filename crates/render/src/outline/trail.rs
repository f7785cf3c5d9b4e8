//! The trail: from each hypothesis through its questions, evidence and claims to its finding.

use std::collections::{BTreeSet, HashMap, HashSet};

use itertools::Itertools;
use vouch_evidence::{Claim, Evidence, Figure, Method, Rating, Run, Step, StepKind, numbers};
use vouch_query::Unit;

use super::{Block, Item, Part, Parts, Prose, Table, Tone, charts, outcome, verdicts};
use crate::cells::Precision;
use crate::plain::{clean, clean_lines, counted, duration};

/// A chart of more rows than this is not repeated as a table in the trail.
const MOST_CHARTED_ROWS: usize = 60;

/// Which rows of each piece of evidence the trail holds, beside the cited ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rows {
    /// The first so many, for the owner of the data.
    Preview(usize),
    /// Only those that a chart shows, for a document that is passed on.
    Charted,
}

/// One piece of evidence, with how it was made.
#[derive(Debug)]
pub struct Exhibit<'a> {
    pub evidence: &'a Evidence,
    pub purpose: String,
    /// Its size and time.
    pub facts: String,
    /// What Python printed.
    pub output: Option<String>,
    pub warnings: Vec<String>,
    pub table: Table<'a>,
}

struct Trail<'a> {
    run: &'a Run,
    rows: Rows,
    /// The rows of each piece of evidence that figures and charts rest on.
    used: HashMap<&'a str, BTreeSet<usize>>,
    shown: HashSet<&'a str>,
}

pub fn trail(run: &Run, rows: Rows) -> Vec<Part<'_>> {
    let mut trail = Trail { run, rows, used: used_rows(run), shown: HashSet::new() };
    let mut parts = Parts::default();
    for place in 0..run.hypotheses.len() {
        parts.add(&format!("Hypothesis {}", place + 1), trail.hypothesis(place));
    }
    parts.add(if run.hypotheses.is_empty() { "Steps" } else { "Other steps" }, trail.other_steps());
    let tied = run.findings.iter().filter(|finding| finding.hypothesis.is_some_and(|at| at < run.hypotheses.len()));
    let tied: Vec<&Claim> = tied.flat_map(|finding| &finding.claims).collect();
    // A document links each figure to its cell, so it needs no list of claims.
    if rows != Rows::Charted {
        let others = run.claims().into_iter().filter(|claim| !tied.contains(claim));
        parts.add("Claims", [Block::List(others.map(|claim| ruled(run, claim)).collect())]);
        parts.add("Ratings", [Block::List(run.ratings.iter().map(rated).collect())]);
    }
    parts.add("", [Block::Aside(totals(run))]);
    parts.0
}

fn used_rows(run: &Run) -> HashMap<&str, BTreeSet<usize>> {
    let corrections = run.rulings.iter().flat_map(|ruling| &ruling.correction).flat_map(|right| &right.claims);
    let figures = (run.claims().into_iter().chain(corrections).flat_map(Claim::figures))
        .chain(run.rulings.iter().flat_map(|ruling| &ruling.figures))
        .chain(run.replayed.iter().flat_map(|claim| &claim.moved).map(|(_, now)| now));
    let mut used: HashMap<&str, BTreeSet<usize>> = HashMap::new();
    for figure in figures {
        used.entry(&figure.evidence).or_default().extend(figure.row);
    }
    for (_, evidence) in charts(run) {
        let rows = (evidence.rows.len() <= MOST_CHARTED_ROWS).then_some(0..evidence.rows.len());
        used.entry(&evidence.id).or_default().extend(rows.into_iter().flatten());
    }
    used
}

impl<'a> Trail<'a> {
    fn hypothesis(&mut self, place: usize) -> Vec<Block<'a>> {
        let (run, hypothesis) = (self.run, &self.run.hypotheses[place]);
        let findings = || run.findings.iter().enumerate().filter(move |(_, finding)| finding.hypothesis == Some(place));
        let mut stated = Item::labelled(outcome(hypothesis.outcome), Prose::plain(&hypothesis.statement));
        // A question that is the purpose of a query stands above that query.
        let is_purpose = |question: &String| run.evidence.iter().any(|evidence| evidence.purpose == *question);
        let open = hypothesis.questions.iter().filter(|question| !is_purpose(question));
        stated.details = open.map(|question| Prose::plain(question)).collect();
        let mut blocks = vec![Block::List(vec![stated])];
        let claims = || findings().flat_map(|(_, finding)| &finding.claims);
        let cited = claims().flat_map(Claim::figures).map(|figure| &figure.evidence);
        blocks.extend(hypothesis.evidence.iter().chain(cited).filter_map(|id| self.exhibit(id)));
        let claims = claims().filter(|_| self.rows != Rows::Charted).map(|claim| ruled(run, claim));
        let reached = findings().map(|(_, finding)| {
            Item::labelled(("finding", Tone::Neutral), Prose::new(&finding.headline, &finding.claims))
                .detail(finding.test.as_deref().map(Prose::plain))
        });
        blocks.push(Block::List(claims.chain(reached).collect()));
        blocks
    }

    /// The steps in order, without the evidence that a hypothesis has shown.
    fn other_steps(&mut self) -> Vec<Block<'a>> {
        let mut blocks = Vec::new();
        for taken in &self.run.steps {
            match (&taken.evidence, taken.kind, blocks.last_mut()) {
                (Some(id), StepKind::Query | StepKind::Python, _) => blocks.extend(self.exhibit(id)),
                // A document has shown whatever was accepted.
                (_, StepKind::Accepted, _) if self.rows == Rows::Charted => {}
                (_, _, Some(Block::List(items))) => items.push(step(taken)),
                _ => blocks.push(Block::List(vec![step(taken)])),
            }
        }
        // A follow-up also holds the evidence of the run before it.
        blocks.extend(self.run.evidence.iter().filter_map(|evidence| self.exhibit(&evidence.id)));
        blocks
    }

    /// None if it is already shown.
    fn exhibit(&mut self, id: &str) -> Option<Block<'a>> {
        let evidence: &Evidence = self.run.evidence.get(id)?;
        if !self.shown.insert(&evidence.id) {
            return None;
        }
        let mut places = self.used.get(id).cloned().unwrap_or_default();
        if let Rows::Preview(most) = self.rows {
            places.extend(0..most.min(evidence.rows.len()));
        }
        let mut table = Table::of_rows(evidence, places, Precision::Exact);
        table.note = match (table.rows.len(), self.rows) {
            (shown, _) if shown as u64 == evidence.row_count => None,
            (0, _) => Some("No figure cites these rows, so they are left out.".into()),
            (shown, Rows::Charted) => Some(format!("The {shown} cited of {}.", counted(evidence.row_count, "row"))),
            (shown, Rows::Preview(_)) => Some(format!("{shown} of {}.", counted(evidence.row_count, "row"))),
        };
        let output = match &evidence.method {
            // What was printed may hold rows that nothing cites.
            Method::Python { output, .. } if self.rows != Rows::Charted && !output.trim().is_empty() => {
                Some(clean_lines(output.trim_end()))
            }
            _ => None,
        };
        Some(Block::Exhibit(Exhibit {
            evidence,
            purpose: clean(&evidence.purpose),
            facts: format!("{} · {}", counted(evidence.row_count, "row"), duration(evidence.millis)),
            output,
            warnings: evidence.analysis.warnings.iter().map(|warning| clean(warning)).collect(),
            table,
        }))
    }
}

pub fn step(step: &Step) -> Item<'static> {
    let label = match step.kind {
        StepKind::Scan => ("scan", Tone::Neutral),
        StepKind::Model => ("model", Tone::Neutral),
        StepKind::Plan => ("plan", Tone::Neutral),
        StepKind::Query => ("query", Tone::Neutral),
        StepKind::Python => ("python", Tone::Neutral),
        StepKind::LookUp => ("look-up", Tone::Neutral),
        StepKind::Judge => ("judge", Tone::Neutral),
        StepKind::Failed => ("failed", Tone::Bad),
        StepKind::Accepted => ("accepted", Tone::Good),
        StepKind::Rejected => ("rejected", Tone::Bad),
    };
    let facts = step.evidence.iter().cloned().chain((step.millis > 0.0).then(|| duration(step.millis))).join(", ");
    let text = if facts.is_empty() { step.summary.clone() } else { format!("{} ({facts})", step.summary) };
    Item::labelled(label, Prose::plain(&text)).detail(step.detail.as_deref().map(Prose::plain))
}

/// A claim with its verdict, the number by which it is rated, and the cell of each figure.
fn ruled<'a>(run: &Run, claim: &'a Claim) -> Item<'a> {
    let among = |claims: &[Claim]| Some(claims.iter().position(|other| std::ptr::eq(other, claim))? + 1);
    let mut findings = run.findings.iter().zip(1..);
    let number = findings.find_map(|(finding, at)| Some(format!("Claim {} of finding {at}", among(&finding.claims)?)));
    let number = number.or_else(|| Some(format!("Claim {}", among(&run.answer.as_ref()?.claims)?)));
    let cell = |figure: &Figure| match (figure.row, &figure.column) {
        (Some(row), Some(column)) => {
            format!("{} is {} row {}, {column}", figure.shown, figure.evidence, row.saturating_add(1))
        }
        _ => format!("{} is the row count of {}", figure.shown, figure.evidence),
    };
    Item::labelled(verdicts::verdict(claim.verdict()), Prose::with_figures(claim.text(), claim.figures()))
        .detail(Some(Prose::plain(&number.into_iter().chain(claim.figures().iter().map(cell)).join(" · "))))
        .detail(claim.reason().map(Prose::plain))
}

fn rated(rating: &Rating) -> Item<'static> {
    let subject = rating.finding.map_or("The answer".into(), |place| format!("Finding {}", place.saturating_add(1)));
    let insight = rating.insight.map(|score| format!("{score} of 5"));
    let wrong = rating.wrong_claim.map(|place| format!("claim {} is wrong", place.saturating_add(1)));
    let views = insight.into_iter().chain(wrong).chain(rating.comment.clone()).join("; ");
    Item::new(Prose::plain(&format!("{subject}: {views}")))
}

fn totals(run: &Run) -> String {
    let share = |share| numbers::in_prose(share, &Unit::Share);
    let model = run.usage.as_ref().map_or("no model".into(), |usage| {
        let tokens = counted(usage.input_tokens.saturating_add(usage.output_tokens), "token");
        format!("{} to {}, {tokens}", counted(usage.calls, "call"), usage.model)
    });
    let held = run.correctness.map(|held| format!("{} of proposed claims held", share(held)));
    let answered = run.completeness.map(|answered| format!("judged {} complete", share(answered)));
    clean(&[format!("Run {}", run.id), duration(run.millis), model].into_iter().chain(held).chain(answered).join(" · "))
}
