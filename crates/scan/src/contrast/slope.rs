//! What a reader can expect of a measure from a step along a scale.

use std::ops::Range;

use itertools::Itertools;
use vouch_evidence::{Querier, QueryFailed, Sentence, say};
use vouch_query::{Expr, Unit, Value};

use crate::study::{Dimension, Measure, Study};
use crate::tally::Tally;
use crate::words::{self, named};

const SLOPE: &str = "change_per_step";
/// Where one half of a scale is this many times as steep as the other, no one slope fits both.
const BENT: f64 = 3.0;
/// An elasticity this near to one is that of a fixed amount for each unit.
const PROPORTIONAL: f64 = 0.15;

/// `ends` are the lowest and the highest band of the scale.
pub(crate) fn what_to_expect(
    study: &Study,
    querier: &mut dyn Querier,
    (target, by): (&Measure, &Dimension),
    ends: [&Range<usize>; 2],
) -> Result<Sentence, QueryFailed> {
    let told = match study.measure_of(by.id).filter(|it| !it.is_flag()).map(|scale| bend(target, scale, by, ends)) {
        Some(bend) if bend.abs() > BENT || bend.abs() < 1.0 / BENT => {
            let (steep, flat) = if bend.abs() > 1.0 { ("low", "high") } else { ("high", "low") };
            let (scale, measured) = (&by.name, named(target));
            Some(say!(
                "A rise in {} goes with a far larger change in {} at the {} end than at the {} end.",
                scale,
                measured,
                steep,
                flat
            ))
        }
        Some(bend) if bend > 0.0 => rule_of_thumb(study, querier, (target, by), ends)?,
        _ => None,
    };
    Ok(told.unwrap_or_else(|| {
        say!("A comparison of {} between groups will mislead unless it allows for {}.", named(target), &by.name)
    }))
}

/// Does the target grow just as the scale does, from the scale's lowest rows to its highest?
pub(super) fn is_in_proportion(target: &Measure, scale: &Measure, by: &Dimension) -> bool {
    let bands = super::bands(by, &[]);
    let growth = |measure: &Measure| {
        let tallies = Tally::by(measure, by.codes.iter().map(|&code| code.into()), by.levels.len());
        let mean = |band: &Range<usize>| tallies[band.clone()].iter().copied().sum::<Tally>().mean();
        bands.first().zip(bands.last()).map_or(f64::NAN, |(low, high)| (mean(high) / mean(low)).ln())
    };
    (growth(target) / growth(scale) - 1.0).abs() < PROPORTIONAL
}

/// The slope from the low end to the middle, over that from the middle to the high end. It is 1 with no middle.
fn bend(target: &Measure, scale: &Measure, by: &Dimension, [low, high]: [&Range<usize>; 2]) -> f64 {
    let means = |measure: &Measure| {
        let tallies = Tally::by(measure, by.codes.iter().map(|&code| code.into()), by.levels.len());
        [low.clone(), low.end..high.start, high.clone()].map(|band| tallies[band].iter().copied().sum::<Tally>().mean())
    };
    let (y, x) = (means(target), means(scale));
    let slope = |from: usize| (y[from + 1] - y[from]) / (x[from + 1] - x[from]);
    if low.end == high.start { 1.0 } else { slope(0) / slope(1) }
}

/// The slope from one end of the scale to the other, for a round step of it. The ends' means give it, as a few far-out
/// rows would tilt a fitted line.
fn rule_of_thumb(
    study: &Study,
    querier: &mut dyn Querier,
    (target, by): (&Measure, &Dimension),
    ends: [&Range<usize>; 2],
) -> Result<Option<Sentence>, QueryFailed> {
    let value = |level: usize| by.levels[level].value.as_f64();
    let Some(span) = value(ends[1].start).zip(value(ends[0].end - 1)).map(|(high, low)| high - low) else {
        return Ok(None);
    };
    let step = 10_f64.powi((span / 1.5).log10().floor() as i32);
    let step = if matches!(by.levels[0].value, Value::Int(_)) { step.max(1.0) } else { step };
    let [low, high] = ends.map(|end| by.condition(&end.clone().collect_vec()));
    let rise = |mean: Expr| mean.clone().only_where(&high) - mean.only_where(&low);
    let (slope, unit) =
        (rise(study.average(target)) / rise(study.mean(by.expr.clone())) * step, target.unit.of_a_difference());
    let step = match by.unit {
        Unit::Share | Unit::Percent => words::exactly(step, &by.unit).replace("1%", "1 point").replace('%', " points"),
        _ => words::exactly(step, &by.unit),
    };
    let question = format!("How much does the {} change with each {step} of {}?", target.label, by.name);
    let evidence = querier.query(&question, &study.plan().filter(target.known()).output(SLOPE, slope, unit))?;
    Ok(evidence.number(0, SLOPE).filter(|slope| slope.is_finite()).map(|slope| {
        let (size, way) = (evidence.magnitude(0, SLOPE), if slope > 0.0 { "higher" } else { "lower" });
        say!(
            "As a rule of thumb, expect {} to be {} {} for each rise of {} in {}.",
            named(target),
            size,
            way,
            step,
            &by.name
        )
    }))
}
