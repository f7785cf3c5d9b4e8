//! The few largest rows, or customers, hold much of a total.

use itertools::Itertools;
use vouch_evidence::{Chart, ChartKind, Finding, FindingDraft, Kind, Querier, say};
use vouch_query::names::WordList;
use vouch_query::{Expr, Unit, names};

use crate::study::{Cluster, roundest};
use crate::{Lead, Pattern, Proved, Study, Writeup, stats, words};

/// A share of the units, and the share of the total that they must hold for that to be news.
const TAILS: [(f64, f64); 3] = [(0.001, 0.4), (0.01, 0.3), (0.1, 0.6)];
/// Customers and products are something to act on, so less is asked of them.
const ENTITY_TAIL: (f64, f64) = (0.1, 0.42);
/// The least of a handful of giants is this many times the next.
const APART: f64 = 3.0;
const FEW_VALUES: usize = 8;
const LEAST_UNITS: usize = 5;
const PARTIES: WordList = WordList(
    "customer client account user member buyer donor product sku item supplier vendor seller merchant patient",
);

#[derive(Debug)]
pub(crate) struct Tail {
    /// None for the number of rows.
    target: Option<usize>,
    /// The entity whose totals are compared. None for single rows.
    cluster: Option<usize>,
    /// The least amount in the tail.
    cut: f64,
}

impl Pattern for Tail {
    fn search(study: &Study) -> Vec<Lead> {
        let mut leads = Vec::new();
        // In a panel or a series the largest rows are just the largest member, or the latest days.
        let amounts =
            super::amounts(study).take(3).chain(study.measures.iter().enumerate().filter(|(_, it)| it.is_population()));
        for (at, target) in amounts.unique_by(|(at, _)| *at).filter(|_| study.count_importance > 0.0) {
            // Where the people are says how to read every other figure.
            let importance = if target.is_population() { target.importance.max(0.6) } else { target.importance };
            let lead = |cluster, (cut, share): (f64, f64)| {
                Lead::new(Kind::Concentration, importance, share.powf(1.5), Self { target: Some(at), cluster, cut })
                    .of(target)
            };
            let rows = stats::sorted(target.values.iter().copied());
            // A small count has no long tail, however many rows have none.
            if study.dimension_of(target.id).is_some_and(|it| !it.is_binned && it.levels.len() <= FEW_VALUES) {
                continue;
            }
            leads.extend(TAILS.iter().find_map(|&bar| tail(&rows, bar)).map(|found| lead(None, found)));
            leads.extend(parties(study).filter_map(|(place, cluster)| {
                let totals = totals(cluster, target.values.iter().copied());
                let found = giants(&totals).or_else(|| tail(&totals, ENTITY_TAIL))?;
                Some(lead(Some(place), found).by(study.variable(cluster.variable)))
            }));
        }
        // Where no amount shows who the large customers are, their number of rows may.
        let is_told = |place: usize| leads.iter().any(|it| it.explainers == [study.clusters[place].variable]);
        let untold = parties(study).filter(|(place, _)| study.count_importance > 0.0 && !is_told(*place));
        let busiest = untold.filter_map(|(place, cluster)| {
            let (cut, share) = tail(&totals(cluster, std::iter::repeat(1.0)), ENTITY_TAIL)?;
            let tail = Self { target: None, cluster: Some(place), cut: cut.ceil() };
            Some(
                Lead::new(Kind::Concentration, study.count_importance, share.powf(1.5), tail)
                    .by(study.variable(cluster.variable)),
            )
        });
        [busiest.collect(), leads].concat()
    }

    fn prove(&self, study: &Study, querier: &mut dyn Querier) -> Proved {
        let target = self.target.map(|at| &study.measures[at]);
        let known = target.into_iter().fold(study.plan(), |plan, target| plan.filter(target.counted()));
        let (name, total_name, unit) = match target {
            Some(target) => (target.name.clone(), study.total_name(target), target.unit.clone()),
            None => (study.nouns(), format!("all {}", study.nouns()), Unit::Count),
        };
        let (units, amount, plan) = match self.cluster.map(|at| &study.clusters[at]) {
            Some(cluster) => {
                let party = &study.variable(cluster.variable).name;
                let noun = [" ID", " name", " number", " code", " no"]
                    .iter()
                    .find_map(|end| party.strip_suffix(end))
                    .unwrap_or(party);
                let totals = known.filter(cluster.expr.clone().present()).group("entity", cluster.expr.clone());
                (
                    names::plural(noun),
                    Expr::field("amount"),
                    totals
                        .output("amount", target.map_or(study.count(), |it| it.expr.clone().sum()), Unit::Plain)
                        .then(),
                )
            }
            None => (study.nouns(), target.map_or(1.into(), |it| it.expr.clone()), known),
        };
        let cut = words::exactly(self.cut, &unit);
        let [count, total] = [&units, &total_name].map(|name| words::column(name));
        let (label, share_of_units, share_of_total) =
            (format!("{cut} or more"), format!("share_of_{count}"), format!("share_of_{total}"));
        let plan = (plan.group("size", amount.clone().at_least(self.cut).choose(label.as_str(), "the rest")))
            .output(&count, Expr::count_rows(), Unit::Count)
            .output(&share_of_units, Expr::count_rows().share_of_total(), Unit::Share)
            .output(&total, amount.clone().sum(), unit.clone())
            .output(&share_of_total, amount.clone().sum().share_of_total(), Unit::Share)
            .output("average", amount.clone().mean(), target.map_or(Unit::Plain, |_| unit))
            .output("share_at_zero", amount.clone().equals(0).indicator().mean(), Unit::Share)
            .descending(amount.min());
        let evidence = querier.query(&format!("How much of {total_name} do the largest {units} hold?"), &plan)?;
        if evidence.rows.len() != 2 || evidence.number(0, &count) < Some(2.0) {
            return Ok(None);
        }
        let top = |column: &str| evidence.figure(0, column);
        let headline = say!(
            "The top {} {}, just {} of them, account for {} of {}.",
            top(&count),
            &units,
            top(&share_of_units),
            top(&share_of_total),
            &total_name
        );
        let each = if target.is_some() { format!("{label} in {name}") } else { format!("{label} {name}") };
        let mut explanation = vec![say!(
            "Each has {}, and they average {} against {} for the rest.",
            each,
            top("average"),
            evidence.figure(1, "average")
        )];
        if evidence.number(1, "share_at_zero") > Some(0.5) {
            explanation.push(say!("Of the rest, {} have none at all.", evidence.figure(1, "share_at_zero")));
        }
        let why_it_matters = match (self.cluster, target) {
            (_, None) => say!("A figure for {} speaks mostly for these few {}.", &total_name, &units),
            (Some(_), _) => say!("A change in a few of these {} would show in {} at once.", &units, &total_name),
            (None, Some(target)) => say!(
                "These few set the {}, which says little about a typical {}.",
                &target.label,
                &study.table.row_noun
            ),
        };
        let title = format!("A few {units} hold much of {total_name}");
        let rest = Finding {
            chart: Some(Chart {
                highlight: vec![label],
                ..Chart::new(ChartKind::Bar, &evidence.id, &title, "size", &total)
            }),
            action: Some(format!("Go through the largest {units} by {name} one by one.")),
            follow_ups: vec![format!(
                "Show the top 10 {units} by {}{name}",
                if target.is_some() { "" } else { "number of " }
            )],
            ..Finding::default()
        };
        Ok(Some(Writeup {
            hypothesis: format!("{title}."),
            draft: FindingDraft { headline, explanation, why_it_matters, rest },
        }))
    }
}

/// The customers, products and the like that have several rows each. A sample holds only some of those.
fn parties(study: &Study) -> impl Iterator<Item = (usize, &Cluster)> {
    let is_party = |it: &Cluster| it.is_entity && it.size >= 3.0 && study.variable(it.variable).is_named(PARTIES);
    study.clusters.iter().enumerate().filter(move |(_, it)| is_party(it) && !study.frame.is_sample())
}

/// Each one's total, from the least up.
fn totals(cluster: &Cluster, values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut totals = vec![0.0; cluster.count];
    let known = cluster.codes.iter().zip(values).filter(|(_, value)| !value.is_nan());
    known.for_each(|(&code, value)| totals[code as usize] += value);
    stats::sorted(totals)
}

/// The same for a handful that stand apart from all the others.
fn giants(sorted: &[f64]) -> Option<(f64, f64)> {
    let is_apart = |first: &usize| sorted[first - 1] > 0.0 && sorted[*first] >= APART * sorted[first - 1];
    let first = (2..=LEAST_UNITS)
        .filter(|count| sorted.len() >= 10 * count)
        .map(|count| sorted.len() - count)
        .rfind(is_apart)?;
    let share = sorted[first..].iter().sum::<f64>() / sorted.iter().sum::<f64>();
    (share >= 0.3).then(|| (roundest(sorted[first - 1], sorted[first]), share))
}

/// A round value that about this share of the amounts reach.
pub(super) fn cut_at(sorted: &[f64], units: f64) -> Option<f64> {
    let count = (sorted.len() as f64 * units).round() as usize;
    let first = sorted.len().checked_sub(count).filter(|first| count > 0 && *first > count)?;
    let (low, high) = (sorted[first - 1 - count / 10], sorted[first + count / 10]);
    Some(if low < high { roundest(low, high) } else { high })
}

/// The cut above which about `units` of the amounts lie, and their share of the total if it is at least `least`.
fn tail(sorted: &[f64], (units, least): (f64, f64)) -> Option<(f64, f64)> {
    let count = (sorted.len() as f64 * units).round() as usize;
    let cut = cut_at(sorted, units).filter(|_| count >= LEAST_UNITS)?;
    let top = &sorted[sorted.partition_point(|amount| *amount < cut)..];
    let share = top.iter().sum::<f64>() / sorted.iter().sum::<f64>();
    (share >= least && top.len() < 2 * count && share < 0.999).then_some((cut, share))
}
