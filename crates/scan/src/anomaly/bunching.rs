//! Values that pile up on one side of a round number and avoid the other, as they do at a limit or a price break.

use itertools::Itertools;
use vouch_evidence::{Chart, ChartKind, Finding, FindingDraft, Kind, Querier, Sentence, numbers, say};
use vouch_query::Unit;
use vouch_query::plan::Function;

use crate::series::track::with_article;
use crate::study::Measure;
use crate::words::capitalised;
use crate::{Lead, Pattern, Proved, Study, Test, Writeup, stats};

/// The first digits of the numbers that people aim at, in tenths.
const ROUND: [u8; 12] = [10, 15, 20, 25, 30, 40, 50, 60, 70, 75, 80, 90];

/// Each side is this share of the round number wide.
const WIDTH: f64 = 0.04;

/// The full side holds this many times the rows of the empty side, and of the stretch beyond itself.
const TIMES_THE_OTHER_SIDE: f64 = 4.0;
const TIMES_FURTHER_ON: f64 = 1.5;

/// A pile of which one value makes up more than this is a list price.
const MOST_OF_ONE_VALUE: f64 = 0.65;

/// This share of the rows must lie beyond the empty side, or the round number is only where the range ends.
const BEYOND: f64 = 0.02;

/// Even measured values are rounded unevenly, so up to this many equal ones count as one.
const MEASURED_LUMPS: f64 = 5.0;

/// A side may span this share of the middle half of the values. A wider one takes the flank of a hump for a pile.
const WIDEST_SIDE: f64 = 0.2;

/// The first rows are a fair sample, and this many show any pile that matters.
const ROWS_READ: usize = 12_000;
const MEASURES: usize = 16;

const ABOVE: &str = "just above";
const BELOW: &str = "just below";

#[derive(Clone, Debug)]
pub struct Bunching {
    /// A place in the study's measures.
    measure: usize,
    /// The largest first.
    piles: Vec<Pile>,
}

#[derive(Clone, Copy, Debug)]
struct Pile {
    at: f64,
    is_above: bool,
    rows: usize,
    p: f64,
}

/// Free of the last digits that arithmetic leaves.
fn tidy(number: f64) -> f64 {
    format!("{number:.9e}").parse().unwrap_or(number)
}

/// The values from `from` to `to` widths beyond `at`, without `at` itself, which rounding alone can fill.
fn side(sorted: &[f64], at: f64, from: f64, to: f64) -> &[f64] {
    let (low, high) = (at * (1.0 + from.min(to) * WIDTH + 1e-9), at * (1.0 + from.max(to) * WIDTH - 1e-9));
    &sorted[sorted.partition_point(|&value| value < low)..sorted.partition_point(|&value| value <= high)]
}

/// How many rows are worth one. Values from a list come in lumps, each of which fell on its side only once. Where
/// nearly every step of the column's scale occurs, the rows were measured one by one.
fn lumpiness(sorted: &[f64]) -> f64 {
    let middle = &sorted[sorted.len() / 10..sorted.len() - sorted.len() / 10];
    let lumps: Vec<&[f64]> = middle.chunk_by(|a, b| a == b).collect();
    let steps = stats::sorted(lumps.iter().tuple_windows().map(|(a, b)| b[0] - a[0]));
    let size = lumps.iter().map(|lump| lump.len().pow(2)).sum::<usize>() as f64 / middle.len() as f64;
    let is_measured = stats::quantile(&steps, 0.9) < 1.5 * stats::quantile(&steps, 0.0);
    if is_measured { size.min(MEASURED_LUMPS) } else { size }
}

fn pile(sorted: &[f64], at: f64, deflation: f64) -> Option<Pile> {
    let way = if side(sorted, at, 0.0, 1.0).len() > side(sorted, at, 0.0, -1.0).len() { 1.0 } else { -1.0 };
    let [full, empty, further] =
        [(0.0, way), (0.0, -way), (way, 2.0 * way)].map(|(from, to)| side(sorted, at, from, to));
    let below = sorted.partition_point(|&value| value < at) as f64 / sorted.len() as f64;
    let rows = full.len() as f64;
    let is_pile = rows >= TIMES_THE_OTHER_SIDE * empty.len() as f64
        && rows >= TIMES_FURTHER_ON * further.len() as f64
        && if way > 0.0 { below } else { 1.0 - below } >= BEYOND
        && full.chunk_by(|a, b| a == b).count() > 2
        && full.chunk_by(|a, b| a == b).all(|same| same.len() as f64 <= MOST_OF_ONE_VALUE * rows);
    let whole = |rows: usize| (rows as f64 / deflation).round() as u64;
    let p = || stats::binomial(whole(full.len()), whole(full.len()) + whole(empty.len()), 0.5);
    is_pile.then(|| Pile { at, is_above: way > 0.0, rows: full.len(), p: p() })
}

impl Bunching {
    fn in_measure(study: &Study, at: usize, measure: &Measure) -> Option<Lead> {
        let sorted = stats::sorted(measure.values.iter().copied().take(ROWS_READ).filter(|value| *value > 0.0));
        let (low, high) = (*sorted.first()?, *sorted.last().filter(|high| high.is_finite())?);
        let powers = low.log10().floor() as i32 - 1..=high.log10().floor() as i32;
        let rounds =
            powers.cartesian_product(ROUND).map(|(power, digits)| tidy(f64::from(digits) * 10_f64.powi(power)));
        let widest = WIDEST_SIDE * (stats::quantile(&sorted, 0.75) - stats::quantile(&sorted, 0.25));
        let rounds: Vec<f64> = rounds.filter(|round| (low..high).contains(round) && round * WIDTH <= widest).collect();
        study.tried(rounds.len());
        let deflation = lumpiness(&sorted);
        let piles = rounds.iter().filter_map(|&round| pile(&sorted, round, deflation));
        let piles: Vec<Pile> = piles.filter(|pile| pile.p < 0.01).sorted_by(|a, b| a.p.total_cmp(&b.p)).collect();
        let main = study.targets().first();
        let test =
            Test::pass(study, Kind::Anomaly, main, "Exact binomial test", piles.first()?.p, MEASURES * rounds.len())?;
        // Bunching in what drives the main target matters nearly as much as in the target itself.
        let bearing = main.map_or(0.0, |main| 0.9 * stats::correlation(&main.scores, &measure.scores).abs());
        let effect = (piles.iter().map(|pile| pile.rows).sum::<usize>() as f64 / sorted.len() as f64).sqrt().min(0.5);
        let lead = Lead::new(Kind::Anomaly, measure.importance.max(bearing), effect, Self { measure: at, piles });
        Some(lead.of(measure).tested(test))
    }
}

impl Pattern for Bunching {
    fn search(study: &Study) -> Vec<Lead> {
        // A series lingers near any number that it passes slowly.
        if study.is_regular() {
            return Vec::new();
        }
        let measures = study.measures.iter().enumerate().filter(|(_, it)| !it.is_binary && it.columns.len() == 1);
        let leads = measures.take(MEASURES).filter_map(|(at, measure)| Self::in_measure(study, at, measure));
        Vec::from_iter(leads.max_by(|a, b| a.score.total_cmp(&b.score)))
    }

    fn prove(&self, study: &Study, querier: &mut dyn Querier) -> Proved {
        let (measure, Pile { at, is_above, .. }) = (&study.measures[self.measure], self.piles[0]);
        let (value, name, nouns) = (|| measure.expr.clone(), &measure.name, study.nouns());
        let edge = |widths: f64| tidy(at * (1.0 + widths * WIDTH));
        let said = |number: f64| numbers::in_prose(number, &measure.unit);
        // The round number itself goes with the pile.
        let (below, above) = match is_above {
            true => (value().within(edge(-1.0), at), value().within(at, edge(1.0))),
            false => {
                (value().above(edge(-1.0)).and(value().at_most(at)), value().above(at).and(value().at_most(edge(1.0))))
            }
        };
        let target = study.targets().first().filter(|target| target.family != measure.family);
        let mut plan = study.plan().filter(value().within(edge(-1.0), edge(2.0)));
        for (label, side) in [(BELOW, &below), (ABOVE, &above)] {
            plan = plan.output(label, study.count().only_where(side), Unit::Count);
            if let Some(it) = target {
                plan =
                    plan.output(format!("{} {label}", it.label), study.average(it).only_where(side), it.unit.clone());
            }
        }
        let sides =
            querier.query(&format!("How many {nouns} have {name} just below {}, and just above?", said(at)), &plan)?;
        let (full, empty) = if is_above { (ABOVE, BELOW) } else { (BELOW, ABOVE) };
        if sides.number(0, full) <= sides.number(0, empty).map(|rows| 2.0 * rows) {
            return Ok(None);
        }

        let (bin, nudge) = (tidy(at * WIDTH / 2.0), if is_above { 1e-6 } else { -1e-6 });
        let start = (((value() - at) / bin + nudge).call(Function::Floor) * bin + at).call(Function::Round(9));
        let near = value().above(edge(-4.0)).and(value().below(edge(4.0)));
        let bins = study.plan().filter(near).group(name, start).output(&nouns, study.count(), Unit::Count);
        let bins = querier.query(&format!("How is {name} spread around {}?", said(at)), &bins)?;

        let gist = capitalised(&format!("{nouns} bunch {full} a round {name}"));
        let (pile, rest) = if is_above { (at..edge(1.0), edge(-1.0)..at) } else { (edge(-1.0)..at, at..edge(1.0)) };
        let headline = say!(
            "{} bunches at {}: {} {} lie from {} to {}, against {} from {} to {}.",
            capitalised(name),
            said(at),
            sides.figure(0, full),
            &nouns,
            said(pile.start),
            said(pile.end),
            sides.figure(0, empty),
            said(rest.start),
            said(rest.end)
        );
        let others = self.piles[1..]
            .iter()
            .filter(|pile| pile.is_above == is_above)
            .take(3)
            .map(|pile| pile.at)
            .sorted_by(f64::total_cmp)
            .map(said)
            .collect_vec();
        let mut explanation = vec![match others.is_empty() {
            true => say!("Values that fell where they would by chance would fill both sides alike."),
            false => say!("The same happens at {}.", Sentence::list(others)),
        }];
        explanation.extend(target.and_then(|target| {
            let [below, above] = [BELOW, ABOVE].map(|label| format!("{} {label}", target.label));
            sides.number(0, &below).and(sides.number(0, &above))?;
            let (label, below, above) = (with_article(&target.label), sides.figure(0, &below), sides.figure(0, &above));
            Some(say!("{} is {} just below it and {} just above.", label, below, above).capitalised())
        }));
        let aim = if is_above { "reach" } else { "stay under" };
        let why_it_matters = say!(
            "It looks as if {} is chosen to {} {}, so a rule or a price that changes there is shaping it.",
            name,
            aim,
            said(at)
        );
        let rest = Finding {
            chart: Some(Chart::new(ChartKind::Histogram, &bins.id, &gist, name, &nouns)),
            action: Some(format!("Review any limit or price that changes at a round {name}.")),
            ..Finding::default()
        };
        Ok(Some(Writeup {
            hypothesis: format!("{gist}."),
            draft: FindingDraft { headline, explanation, why_it_matters, rest },
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spread() -> impl Iterator<Item = f64> {
        (1..4_000).map(|step| f64::from(step) * 0.25)
    }

    #[test]
    fn values_held_under_a_limit_are_a_pile() {
        let held = stats::sorted(
            spread().map(|value| if (500.1..620.0).contains(&value) { 400.0 + value / 6.21 } else { value }),
        );
        let pile = pile(&held, 500.0, lumpiness(&held)).unwrap();
        assert!(!pile.is_above && pile.p < 1e-9, "{pile:?}");
    }

    #[test]
    fn a_list_price_a_rounded_value_and_the_end_of_the_range_are_not() {
        for extra in [499.99, 500.0] {
            assert!(pile(&stats::sorted(spread().chain([extra; 900])), 500.0, 1.0).is_none());
        }
        assert!(pile(&stats::sorted(spread()), 1_000.0, 1.0).is_none());
    }
}
