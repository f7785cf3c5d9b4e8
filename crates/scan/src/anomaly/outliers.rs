//! Rows whose value lies far beyond those of their peers.

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use vouch_evidence::{Chart, ChartKind, Evidence, Finding, FindingDraft, Kind, Querier, QueryFailed, Sentence, say};
use vouch_query::calendar::day_name;
use vouch_query::plan::Function;
use vouch_query::{Column, Expr, Plan, Role, Unit, names};

use super::check::{Check, MEDIAN};
use super::traits::{self, Trait};
use crate::series::track::Split;
use crate::study::{Measure, Nature};
use crate::words::{capitalised, either};
use crate::{Lead, Pattern, Proved, Study, Writeup};

/// How many targets the scan looks for outliers in.
const TARGETS: usize = 3;

/// Outliers that hold less of a measure than this are no finding.
const SMALLEST_SHARE: f64 = 0.01;

/// A smaller share of a total is not worth a sentence.
const NOTABLE_SHARE: f64 = 0.02;

const ROWS_LISTED: u64 = 50;
const ROWS_DESCRIBED: usize = 3;

const REASON: &str = "why it stands out";
const LIMIT: &str = "usual limit";
const UNUSUAL: &str = "unusual";
const SHARE_OF_TOTAL: &str = "share of the total";

#[derive(Clone, Debug)]
pub struct Outliers {
    pub rows: Plan,
    pub checks: Vec<Check>,
}

/// The outliers in words.
pub struct Told {
    pub headline: Sentence,
    /// Why each of the furthest stands out.
    pub furthest: Vec<Sentence>,
    /// What they have in common.
    pub shared: Vec<Sentence>,
    /// Their share of the total, where that is notable.
    pub share: Option<Sentence>,
    pub listing: Arc<Evidence>,
    pub chart: Option<Chart>,
}

/// The column that names a row best.
fn identifier(study: &Study) -> Option<&Column> {
    let noun = names::words(&study.table.row_noun);
    let rank = |column: &&Column| {
        let words = names::words(&column.name);
        let names_the_row = words.first() == noun.first() && words.first().is_some_and(|word| word != "row");
        (
            !names_the_row,
            words.first().is_some_and(|word| word == "row"),
            column.role != Role::Identifier,
            column.name.clone(),
        )
    };
    let is_id = |column: &&Column| matches!(column.role, Role::Identifier | Role::Entity) && column.mask.is_none();
    study.table.columns.iter().filter(is_id).min_by_key(rank)
}

impl Outliers {
    pub fn measures(&self) -> Vec<Expr> {
        self.checks.iter().map(|check| check.expr.clone()).collect()
    }

    fn condition(&self) -> Expr {
        Expr::Any(self.checks.iter().flat_map(Check::sides).map(|(condition, ..)| condition).collect())
    }

    fn listing(&self, study: &Study) -> Plan {
        let ids = identifier(study).into_iter().map(|id| (id.name.clone(), Expr::column(&study.table.name, &id.name)));
        let time = study.times.first().map(|axis| (axis.name.clone(), axis.expr.clone()));
        let peers = self.checks.iter().filter_map(|check| check.peers.as_ref()).map(|(by, _)| by.clone());
        let member = study.panel.map(|panel| Split::of(&study.dimensions[panel]));
        let labels = ids.chain(time).chain(peers.chain(member).map(|by| (by.name, by.expr)));
        let measures = self.checks.iter().map(|check| (check.name.clone(), check.expr.clone(), check.unit.clone()));
        let columns = labels.map(|(name, expr)| (name, expr, Unit::Label)).chain(measures);
        let plan = columns
            .unique_by(|(name, ..)| name.to_lowercase())
            .fold(self.rows.clone(), |plan, (name, expr, unit)| plan.output(name, expr, unit));
        // The fences are long, so they are written once, inside.
        // An odd quantity is a better reason than the odd total that it makes, so the main measure comes last.
        let sides = || self.checks.iter().enumerate().rev().flat_map(|(at, it)| it.sides().map(|side| (at, it, side)));
        let limit = |at: usize, word: &str| format!("{word} limit {}", at + 1);
        let shown = plan.outputs.clone();
        let inner =
            sides().fold(plan, |plan, (at, _, (_, edge, word))| plan.output(limit(at, word), edge, Unit::Plain));
        let cases = |then: &dyn Fn(&Check, &str, Expr) -> Expr| {
            let case = |(at, check, (_, _, word)): (usize, &Check, (Expr, Expr, &str))| {
                let (value, edge) = (Expr::field(&check.name), Expr::field(limit(at, word)));
                let is_out = if word == "high" { value.above(edge.clone()) } else { value.below(edge.clone()) };
                (is_out, then(check, word, edge))
            };
            Expr::Case(sides().map(case).collect(), None)
        };
        let reason = cases(&|check, word, _| check.reason(word).into());
        let outer =
            shown.into_iter().fold(inner.then(), |plan, it| plan.output(&it.name, Expr::field(&it.name), it.unit));
        (outer.filter(reason.clone().present()).output(REASON, reason, Unit::Label))
            .output(LIMIT, cases(&|_, _, edge| edge), Unit::Plain)
            .descending(Expr::field(&self.checks[0].name).call(Function::Abs))
            .limit(ROWS_LISTED)
    }

    /// `order 1042`, `the order of 3 May 2024`, `one order`.
    fn row_name(study: &Study, listing: &Evidence, row: usize, is_first: bool) -> String {
        let noun = &study.table.row_noun;
        let by_id = identifier(study).map(|id| (names::spoken(&id.name), listing.value(row, &id.name)));
        let day = study.times.first().and_then(|axis| listing.value(row, &axis.name).as_date());
        match (by_id.filter(|(_, value)| !value.is_null()), day) {
            (Some((name, value)), _) => {
                let kind = name.trim_end_matches("ID").trim_end_matches("id").trim_end_matches("number").trim_end();
                let day = day.map(|day| format!(" of {}", day_name(day))).unwrap_or_default();
                format!("{} {value}{day}", if kind.is_empty() { noun } else { kind })
            }
            (None, Some(day)) => format!("the {noun} of {}", day_name(day)),
            (None, None) => format!("{} {noun}", if is_first { "one" } else { "another" }),
        }
    }

    /// The range of the main measure, for a reader who is told that none stands out.
    pub fn range(&self, querier: &mut dyn Querier) -> Result<Option<Sentence>, QueryFailed> {
        let Some(Check { name, expr, unit, .. }) = self.checks.first() else { return Ok(None) };
        let plan = [("lowest", expr.clone().min()), (MEDIAN, expr.clone().median()), ("highest", expr.clone().max())]
            .into_iter()
            .fold(self.rows.clone(), |plan, (column, expr)| plan.output(column, expr, unit.clone()));
        let range = querier.query(&format!("How far does {name} range?"), &plan)?;
        let [low, median, high] = ["lowest", MEDIAN, "highest"].map(|column| range.figure(0, column));
        Ok(range
            .number(0, MEDIAN)
            .map(|_| say!("Values of {} run from {} to {}, with a median of {}.", name, low, high, median)))
    }

    /// None when no row is outside its fence.
    pub fn tell(&self, study: &Study, querier: &mut dyn Querier) -> Result<Option<Told>, QueryFailed> {
        let (nouns, names) = (study.nouns(), self.checks.iter().map(Check::name).join(" or "));
        let listing =
            querier.query(&format!("Which {nouns} lie far from their peers in {names}?"), &self.listing(study))?;
        if listing.rows.is_empty() {
            return Ok(None);
        }
        let check_of = |row: usize| {
            let is_reason = |check: &&Check| {
                ["high", "low"].iter().any(|it| *listing.value(row, REASON) == check.reason(it).into())
            };
            self.checks.iter().find(is_reason)
        };
        let mut furthest = Vec::new();
        let beyond = |&(row, check): &(usize, &Check)| {
            let ratio =
                listing.number(row, &check.name).zip(listing.number(row, LIMIT)).map(|(value, limit)| value / limit);
            ratio.map_or(0.0, |ratio| (ratio - 1.0).abs())
        };
        let rows = (0..listing.rows.len()).filter_map(|row| Some((row, check_of(row)?)));
        for (row, check) in rows.sorted_by(|a, b| beyond(b).total_cmp(&beyond(a))).take(ROWS_DESCRIBED) {
            let described = check.describe(&self.rows, &listing, row, querier)?;
            furthest.push(
                say!("{} {}.", Self::row_name(study, &listing, row, furthest.is_empty()), described).capitalised(),
            );
        }
        let failed: Vec<&Check> =
            (0..listing.rows.len()).filter_map(check_of).unique_by(|check| check.name()).collect();

        let (condition, amount) = (self.condition(), self.checks.first().filter(|check| check.has_shares));
        let traits = traits::shared(study, &self.rows, &condition, listing.rows.len(), querier)?;
        let mut inner =
            self.rows.clone().group(UNUSUAL, condition.choose(1, 0)).output("cases", study.count(), Unit::Count);
        let is_unusual = Expr::field(UNUSUAL).equals(1);
        let among_them = |name: &str| Expr::field(name).sum().only_where(&is_unusual);
        let mut outputs = vec![(UNUSUAL.to_owned(), among_them("cases"), Unit::Count)];
        if let Some(amount) = amount {
            inner = inner.output("amount", amount.expr.clone().sum(), Unit::Plain);
            outputs.push((SHARE_OF_TOTAL.into(), among_them("amount") / Expr::field("amount").sum(), Unit::Share));
        }
        for (at, Trait { condition, clause }) in traits.iter().enumerate() {
            let name = format!("trait {}", at + 1);
            inner = inner.output(&name, study.count().only_where(condition), Unit::Count);
            outputs.push((format!("of them: {clause}"), among_them(&name) / among_them("cases"), Unit::Share));
            outputs.push((
                format!("of all: {clause}"),
                Expr::field(&name).sum() / Expr::field("cases").sum(),
                Unit::Share,
            ));
        }
        let plan = outputs.into_iter().fold(inner.then(), |plan, (name, expr, unit)| plan.output(name, expr, unit));
        let summary = querier.query(&format!("How many {nouns} stand out, and how much do they weigh?"), &plan)?;

        let is_one = summary.number(0, UNUSUAL) == Some(1.0);
        let (noun, verb, whose) = if is_one { (&study.table.row_noun, "is", "its") } else { (&nouns, "are", "their") };
        let in_what = either(&failed.iter().map(|check| check.name()).collect_vec(), "or");
        let count =
            say!("There {} {} {} far from {} peers in {}", verb, summary.figure(0, UNUSUAL), noun, whose, &in_what);
        let share = summary.number(0, SHARE_OF_TOTAL).filter(|share| (NOTABLE_SHARE..1.0).contains(share));
        let share = share.map(|_| summary.figure(0, SHARE_OF_TOTAL));
        let headline = match share.as_ref().zip(amount) {
            Some((share, amount)) => {
                let total = if amount.name().starts_with("total") { "the" } else { "total" };
                say!("{}, holding {} of {} {}.", count, share, total, amount.name())
            }
            None => say!("{}.", count),
        };
        let shared = traits.iter().filter_map(|Trait { clause, .. }| {
            let (own, all) = (format!("of them: {clause}"), format!("of all: {clause}"));
            (summary.number(0, &own)? > 1.5 * summary.number(0, &all)?).then(|| {
                let (own, all) = (summary.figure(0, &own), summary.figure(0, &all));
                say!("The {} for {} of them, against {} of all {}.", clause, own, all, &nouns)
            })
        });
        let title = capitalised(&format!("{nouns} far from their peers in {in_what}"));
        let is_named = identifier(study).is_some() && listing.rows.len() > 1;
        let chart = failed.first().filter(|_| is_named);
        let chart =
            chart.map(|check| Chart::new(ChartKind::Bar, &listing.id, title, &listing.columns[0], check.name()));
        Ok(Some(Told { headline, furthest, shared: shared.collect(), share, chart, listing }))
    }
}

/// Can a single row's value of this be held against others?
pub fn is_checked(measure: &Measure) -> bool {
    !measure.is_binary && !matches!(measure.nature, Nature::Ratio { .. })
}

impl Pattern for Outliers {
    fn search(study: &Study) -> Vec<Lead> {
        // In a series or a panel the furthest rows are the latest or the largest, and spikes are found as such.
        if study.is_regular() || study.weight.is_some() {
            return Vec::new();
        }
        let targets: Vec<&Measure> = study.targets().iter().filter(|it| is_checked(it)).take(TARGETS).collect();
        let lead = |target: &&Measure| {
            let check = Check::new(study, target, targets.len()).filter(|check| check.weight >= SMALLEST_SHARE)?;
            let effect = check.weight;
            Some(
                Lead::new(Kind::Anomaly, target.importance, effect, Self { rows: study.plan(), checks: vec![check] })
                    .of(target),
            )
        };
        let leads: Vec<Lead> = targets.par_iter().filter_map(lead).collect();
        Vec::from_iter(leads.into_iter().max_by(|a, b| a.score.total_cmp(&b.score)))
    }

    fn prove(&self, study: &Study, querier: &mut dyn Querier) -> Proved {
        let Some(told) = self.tell(study, querier)? else { return Ok(None) };
        let (nouns, name) = (study.nouns(), self.checks[0].name());
        let why_it_matters = match told.share {
            Some(share) => say!("If they are errors, the sum of {} is overstated by up to {}.", name, share),
            None => say!("They are errors or special cases, and either way they pull on every average of {}.", name),
        };
        let rest = Finding {
            chart: told.chart,
            action: Some(format!("Check the {nouns} with the most extreme {name} against their source records.")),
            ..Finding::default()
        };
        let explanation = told.furthest.into_iter().take(1).chain(told.shared.into_iter().take(2)).collect();
        Ok(Some(Writeup {
            hypothesis: format!("A few {nouns} lie far from their peers in {name}."),
            draft: FindingDraft { headline: told.headline, explanation, why_it_matters, rest },
        }))
    }
}
