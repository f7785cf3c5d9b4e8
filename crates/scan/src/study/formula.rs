//! Finds the measures that are sums, products, shares or growth rates of others.

use itertools::Itertools;
use vouch_query::Unit;
use vouch_query::names::WordList;

use super::{Measure, VariableId, is_money};

/// Enough rows to tell arithmetic from a close fit, and the fewest that can.
pub(super) const MOST_ROWS: usize = 400;
const FEWEST_ROWS: usize = 15;
const MOST_TERMS: usize = 24;
/// A formula with more terms than this must be exact, as so many can come close to anything.
const FEW_TERMS: usize = 5;
const EXACT: f64 = 0.0005;
/// Rounding leaves this much of a computed column's variance unexplained, and small extras that much in money or in dated rows.
const SLACK: f64 = 0.004;
const WITH_EXTRAS: f64 = 0.012;

pub(super) const RATIOS: WordList = WordList("per ratio density percent share average");

/// A column with one of these is what is left of a sum, and not a part that went into it.
const REMAINDERS: WordList = WordList(
    "difference diff change net loss gain error residual residuals profit margin balance remaining gap spread delta \
     excess surplus deficit variance saving savings other growth left outstanding due",
);
const QUOTIENTS: WordList = WordList("rate proportion bmi index return");

/// A measure and some others, of which any one can be computed from the rest.
pub(super) struct Formula {
    /// The one that was, where the names or the signs show that.
    pub result: VariableId,
    pub terms: Vec<VariableId>,
    pub is_a_sum: bool,
    /// The result sets one term against another, as a rate or a difference does.
    pub compares: bool,
}

/// The places of the terms that are added, and of those that are taken away.
type Sides = (Vec<usize>, Vec<usize>);

/// The formula that gives `result` from some of `others`.
pub(super) fn formula(result: &Measure, others: &[&Measure], is_dated: bool) -> Option<Formula> {
    let first = |is_kept: &dyn Fn(usize) -> bool| -> Vec<usize> {
        let known = (0..result.values.len().min(5 * MOST_ROWS)).filter(|&row| !result.values[row].is_nan());
        known.filter(|&row| is_kept(row)).take(MOST_ROWS).collect()
    };
    // An empty cell in one term would hide the formula.
    let (known, whole) = (first(&|_| true), first(&|row| others.iter().all(|it| !it.values[row].is_nan())));
    let rows = if 2 * whole.len() > known.len() { whole } else { known };
    if rows.len() < FEWEST_ROWS {
        return None;
    }
    let (least, most) = rows.iter().map(|&row| result.values[row]).minmax().into_option().unwrap_or_default();
    let whole = if most <= 1.0 { 1.0 } else { 100.0 };
    let slack = if is_money(result) || is_dated { WITH_EXTRAS } else { SLACK };
    let attempt = |undo: &dyn Fn(f64) -> f64, in_logs: bool| {
        let rows = rows.iter().copied().filter(|&row| undo(result.values[row]).is_finite()).collect_vec();
        let column = |measure: &Measure| {
            let values = rows.iter().map(|&row| measure.values[row]).collect_vec();
            let takes_log = in_logs && values.iter().all(|value| *value > 0.0 || value.is_nan());
            standardised(values.into_iter().map(|value| if takes_log { value.ln() } else { value }).collect())
        };
        let undone = standardised(rows.iter().map(|&row| undo(result.values[row])).collect());
        let candidates = others.iter().map(|it| column(it)).collect_vec();
        let terms = (rows.len() >= FEWEST_ROWS).then(|| fit(&undone, &candidates, slack))??;
        let is_added = |&at: &usize| {
            let rest = terms.iter().copied().filter(|other| *other != at).collect_vec();
            dot(&left_by(&candidates[at], &rest, &candidates), &undone) > 0.0
        };
        Some(terms.iter().copied().partition::<Vec<_>, _>(is_added))
    };
    let members =
        |(added, taken): &Sides| added.iter().chain(taken).map(|&at| others[at]).chain([result]).collect_vec();
    let named = |is_it: fn(&Measure) -> bool, sides: &Sides| {
        members(sides).into_iter().filter(|it| is_it(it)).exactly_one().ok()
    };
    let solved_for = |made: &Measure, sides: &Sides| Formula {
        result: made.id,
        terms: members(sides).iter().map(|it| it.id).filter(|id| *id != made.id).collect(),
        is_a_sum: false,
        compares: is_a_quotient(made) || is_a_remainder(made),
    };
    // The parts of a total were each measured, and how they go together is news.
    let sum = || {
        let sides = attempt(&|value| value, false)?;
        let whole = if let ([whole], [_, ..]) = (&sides.0[..], &sides.1[..]) { others[*whole] } else { result };
        let made = named(is_a_remainder, &sides).or_else(|| named(is_a_quotient, &sides));
        let made = made.filter(|_| !whole.is_named(WordList("total"))).unwrap_or(whole);
        let formula = solved_for(made, &sides);
        Some(Formula {
            is_a_sum: true,
            compares: formula.compares && (made.id != whole.id || is_a_quotient(made)),
            ..formula
        })
    };
    // In logarithms a product is a sum. Quantity is revenue over price, and how it moves with the price is still news.
    let product = || {
        let mut sides = attempt(&f64::ln, true)?;
        let made = named(is_a_quotient, &sides);
        if let ([_], [divisor], None) = (&sides.0[..], &sides.1[..], made)
            && !is_ratio(result)
            && !is_ratio(others[*divisor])
        {
            sides.1.clear();
        }
        Some(solved_for(made.unwrap_or(result), &sides))
    };
    // The odds of `a / (a + b)` are a ratio, and so is one more than `a / b - 1`.
    let share = || (least >= 0.0 && most <= whole).then(|| attempt(&|it| (it / (whole - it)).ln(), true))?;
    let base = if least < -1.0 { 100.0 } else { 1.0 };
    let growth = || (-100.0..0.0).contains(&least).then(|| attempt(&|it| (it + base).ln(), true))?;
    sum().or_else(product).or_else(|| Some(solved_for(result, &share().or_else(growth)?)))
}

fn is_ratio(measure: &Measure) -> bool {
    measure.is_named(RATIOS) || measure.unit == Unit::Percent
}

fn is_a_remainder(measure: &Measure) -> bool {
    measure.is_named(REMAINDERS)
}

fn is_a_quotient(measure: &Measure) -> bool {
    is_ratio(measure) || measure.is_named(QUOTIENTS)
}

/// The shares that add up to 1 in each row, if there are such.
pub(super) fn parts_of_a_whole(measures: &[&Measure]) -> Vec<VariableId> {
    let rows = measures.first().map_or(0, |it| it.values.len().min(MOST_ROWS));
    let is_share = |it: &&&Measure| it.values[..rows].iter().all(|value| (0.0..=1.0).contains(value));
    let shares: Vec<&&Measure> = measures.iter().filter(is_share).collect();
    let adds_up = (0..rows).all(|row| (shares.iter().map(|it| it.values[row]).sum::<f64>() - 1.0).abs() < 0.02);
    shares.iter().filter(|_| adds_up).map(|it| it.id).collect()
}

/// With a mean of 0 and a length of 1. A missing value is put at the mean.
fn standardised(mut values: Vec<f64>) -> Vec<f64> {
    let known = || values.iter().filter(|value| !value.is_nan());
    let mean = known().sum::<f64>() / known().count() as f64;
    values.iter_mut().for_each(|value| *value = if value.is_nan() { 0.0 } else { *value - mean });
    let length = dot(&values, &values).sqrt().max(f64::MIN_POSITIVE);
    values.iter_mut().for_each(|value| *value /= length);
    values
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Takes out of each column what `term` explains of it.
fn take_out<'a>(term: &[f64], columns: impl Iterator<Item = &'a mut Vec<f64>>) {
    let size = dot(term, term).max(f64::MIN_POSITIVE);
    for column in columns {
        let slope = dot(column, term) / size;
        column.iter_mut().zip(term).for_each(|(value, term)| *value -= slope * term);
    }
}

/// What these of the candidates leave unexplained of a column.
fn left_by(column: &[f64], terms: &[usize], candidates: &[Vec<f64>]) -> Vec<f64> {
    let (mut left, mut terms) = (column.to_vec(), terms.iter().map(|&at| candidates[at].clone()).collect_vec());
    while let Some(term) = terms.pop() {
        take_out(&term, terms.iter_mut().chain([&mut left]));
    }
    left
}

/// The terms of the formula, without those that were picked on the way to it and that the rest make needless.
fn fit(result: &[f64], candidates: &[Vec<f64>], slack: f64) -> Option<Vec<usize>> {
    let unexplained = |terms: &[usize]| left_by(result, terms, candidates).iter().map(|it| it * it).sum::<f64>();
    let mut terms = pick_terms(result.to_vec(), candidates.to_vec(), slack)?;
    let enough = (1.5 * unexplained(&terms)).max(1e-6);
    for term in terms.clone().into_iter().take(FEW_TERMS) {
        let others = terms.iter().copied().filter(|it| *it != term).collect_vec();
        if others.len() >= 2 && unexplained(&others) <= enough {
            terms = others;
        }
    }
    Some(terms)
}

/// Least squares, adding the best term at each step while that helps.
fn pick_terms(mut left: Vec<f64>, mut candidates: Vec<Vec<f64>>, slack: f64) -> Option<Vec<usize>> {
    let (mut chosen, mut near, mut after_the_first) = (Vec::new(), None, None);
    while chosen.len() < MOST_TERMS.min(left.len() / 7) {
        let before = dot(&left, &left);
        let gain = |term: &Vec<f64>| {
            Some(dot(term, term)).filter(|it| *it > 1e-6).map_or(0.0, |size| dot(term, &left).powi(2) / size)
        };
        let Some((best, gain)) = candidates.iter().map(gain).enumerate().max_by(|a, b| a.1.total_cmp(&b.1)) else {
            break;
        };
        // Either side of a difference or a ratio may explain little of it alone.
        let least = match chosen.len() {
            0 | 1 => 0.01,
            ..FEW_TERMS => 0.18,
            _ => 0.08,
        };
        if before < 1e-6 || gain < least * before {
            break;
        }
        take_out(&candidates[best].clone(), candidates.iter_mut().chain([&mut left]));
        chosen.push(best);
        let left_over = dot(&left, &left);
        after_the_first = after_the_first.or(Some(left_over));
        // Where one term does nearly all, a second that helps a little is a driver.
        if chosen.len() <= FEW_TERMS && left_over <= slack && after_the_first > Some(5.0 * left_over) {
            near = Some(chosen.clone());
        }
    }
    if dot(&left, &left) > EXACT {
        chosen = near?;
    }
    (chosen.len() >= 2).then_some(chosen)
}
