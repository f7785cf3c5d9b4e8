//! A signed amount that holds money going both ways, as on a bank statement. Its mean nets a salary off against the
//! groceries, so each direction is a measure of its own.

use vouch_query::Expr;
use vouch_query::names::WordList;

use super::columns::Reading;
use super::{ABSENT, Dimension, Measure, Nature, Order, ROWS_COMPARED};

const SUMS: WordList = WordList("amount gross net value total sum");
/// A negative one of these is a bad result, and no payment.
const RESULTS: WordList = WordList("profit margin earnings income pnl change variance difference gain sales revenue");
/// The smaller direction is at least this share of the larger, which refunds among sales are not.
const LEAST_COUNTERFLOW: f64 = 0.3;
/// A category, such as the payee or the account, gives the direction of this share of the rows on each side.
const FORETOLD: f64 = 0.85;
/// What is left to the other direction, and to the balance that they add up to.
const LESSER: f64 = 0.7;

/// Puts money out and money in in the place of the signed amount, if there is one. Returns a note that says so.
pub(super) fn split(readings: &mut Vec<Reading>) -> Option<String> {
    let at = readings.iter().position(|it| it.measures.first().is_some_and(|it| goes_both_ways(it, readings)))?;
    let signed = readings.remove(at).measures.remove(0);
    // A journal has its two sides already.
    if readings.iter().any(|it| it.variable.is_named(WordList("debit")) && it.measures.iter().any(|it| !it.is_flag())) {
        return None;
    }
    let is_balance = |it: &Measure| it.is_named(WordList("balance"));
    let rows = |sign: f64| signed.values.iter().filter(|value| **value * sign > 0.0).count();
    // A card's statement counts a charge as positive, and a journal a debit.
    let is_a_statement = rows(-1.0) > 2 * rows(1.0) || readings.iter().flat_map(|it| &it.measures).any(is_balance);
    readings
        .iter_mut()
        .flat_map(|it| &mut it.measures)
        .filter(|it| is_balance(it))
        .for_each(|it| it.importance *= LESSER);
    let names = match is_a_statement {
        true => ["money out".into(), "money in".into()],
        false => ["negative", "positive"].map(|sign| format!("{sign} {}", signed.name)),
    };
    let note = format!("Took the two signs of {} apart, as {} and {}.", signed.name, names[0], names[1]);
    for (name, sign) in names.into_iter().zip([-1.0, 1.0]) {
        let side = if sign < 0.0 { signed.expr.clone().below(0) } else { signed.expr.clone().above(0) };
        let size = if sign < 0.0 { Expr::from(0) - signed.expr.clone() } else { signed.expr.clone() };
        let values = signed.values.iter().map(|value| if value * sign > 0.0 { value.abs() } else { f64::NAN });
        let importance = signed.importance.max(0.7) * if rows(sign) >= rows(-sign) { 1.0 } else { LESSER };
        let reading = Reading::new(name, signed.sources.clone());
        readings.push(reading.measuring(
            Expr::Case(vec![(side, size)], None),
            Nature::Amount,
            signed.unit.clone(),
            importance,
            values.collect(),
        ));
    }
    Some(note)
}

fn goes_both_ways(amount: &Measure, readings: &[Reading]) -> bool {
    if amount.is_flag() || amount.importance == 0.0 || !amount.is_named(SUMS) || amount.is_named(RESULTS) {
        return false;
    }
    let [out, into] = [-1.0, 1.0].map(|sign| amount.values.iter().map(|value| (value * sign).max(0.0)).sum::<f64>());
    let mut categories = readings.iter().filter_map(|it| it.dimension.as_ref()).filter(|by| by.order == Order::None);
    out.min(into) > LEAST_COUNTERFLOW * out.max(into) && categories.any(|by| foretells_the_sign(by, amount))
}

fn foretells_the_sign(by: &Dimension, amount: &Measure) -> bool {
    let mut rows = vec![[0.0_f64; 2]; by.levels.len()];
    let known = by.codes.iter().zip(&amount.values).filter(|(code, value)| **code != ABSENT && value.abs() > 0.0);
    known.take(4 * ROWS_COMPARED).for_each(|(&code, value)| rows[usize::from(code)][usize::from(*value > 0.0)] += 1.0);
    (0..2).all(|side| {
        let foretold: f64 =
            rows.iter().filter(|it| it[side] > 1.0 && it[side] > 4.0 * it[1 - side]).map(|it| it[side]).sum();
        foretold > FORETOLD * rows.iter().map(|it| it[side]).sum::<f64>()
    })
}
