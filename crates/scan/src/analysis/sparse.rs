//! Periods with too few rows to speak for the data.

use vouch_query::plan::Grain;

use super::setting::Comparison;
use crate::Study;
use crate::series::clock::{Clock, Periods, Span};

/// With fewer rows than this, a period's change from the one before is mostly chance.
const FEWEST_ROWS: f64 = 20.0;

/// A last period with less than this share of the rows of the one before, and of the year before, looks cut short.
const CUT_SHORT: f64 = 0.25;

/// About how many rows of the table lie in `span`.
fn rows_in(study: &Study, clock: &Clock, span: Span) -> f64 {
    let ticks = study.times.iter().take(1).flat_map(|axis| &axis.values).filter_map(|&value| clock.tick(value));
    let scale = (study.frame.table_rows as f64 / study.rows as f64).max(1.0);
    ticks.filter(|tick| (span.start..span.end).contains(tick)).count() as f64 * scale
}

/// The last period, if it looks cut short. Data that is kept by the month has no dates to show that by.
fn cut_short(study: &Study, clock: &Clock, periods: &Periods) -> Option<Span> {
    let [.., before, last] = periods.whole[..] else { return None };
    if periods.grain != clock.finest() || periods.grain? == Grain::Day || last.end != clock.covered.end {
        return None;
    }
    let rows = |span| rows_in(study, clock, span);
    let year_before = Some(rows(last.period().year_before().into())).filter(|rows| *rows > 0.0);
    let usual = year_before.map_or(rows(before), |then| then.min(rows(before)));
    (usual >= FEWEST_ROWS && rows(last) < CUT_SHORT * usual).then_some(last)
}

/// Counts a last period that looks cut short among the partial ones, and returns it.
pub fn set_aside(study: &Study, clock: &Clock, periods: &mut Periods) -> Option<Span> {
    let last = cut_short(study, clock, periods)?;
    periods.partial.extend(periods.whole.pop());
    Some(last)
}

pub fn doubt(clock: &Clock, period: Span) -> String {
    format!("{} has far fewer rows than usual, so it may be incomplete.", clock.name(period))
}

/// The whole periods to report on: the usual ones, or longer ones where those hold only a handful of rows. Then any
/// last period that was set aside.
pub fn telling_periods(study: &Study, clock: &Clock, grain: Option<Grain>) -> (Vec<Span>, Option<Span>) {
    let mut usual = Comparison::usual_periods(clock, grain);
    let set_aside = set_aside(study, clock, &mut usual);
    let is_telling = |whole: &Vec<Span>| match whole[..] {
        [.., before, last] => rows_in(study, clock, before.to(last)) >= 2.0 * FEWEST_ROWS,
        _ => false,
    };
    // Where the table's design fixes the number of rows, each period is complete however few it has.
    if grain.is_some() || study.count_importance == 0.0 || is_telling(&usual.whole) {
        return (usual.whole, set_aside);
    }
    let longer = [Grain::Month, Grain::Quarter, Grain::Year].into_iter().filter(|grain| Some(*grain) > usual.grain);
    let end = usual.whole.last().map_or(clock.covered.end, |last| last.end);
    let mut longer = longer.map(|grain| clock.periods_in(Span { end, ..clock.covered }, Some(grain)).whole);
    (longer.find(is_telling).unwrap_or(usual.whole), set_aside)
}
