//! Moves the edge of a bin to where the main measure really steps, so that a step at 7 is not told as one at 9.

use itertools::Itertools;
use rayon::prelude::*;
use vouch_query::{Type, Value};

use super::{Dimension, Measure, Study, roundest};
use crate::tally::Tally;

/// The step, and the split inside a bin that moves its edge, must each stand this many standard errors out. Noise all
/// but never does, so the tests need not count these cuts.
const SURE: f64 = 4.5;
/// That split must be at least this share of the step, which no part of a steady slope is.
const OF_THE_STEP: f64 = 0.6;

impl Study {
    pub(super) fn sharpen_edges(&mut self) {
        let Some(target) = self.targets().first() else { return };
        let sharpened = |by: &Dimension| {
            let number = self.measure_of(by.id).filter(|_| by.is_binned && !self.by_definition(target, by))?;
            let (level, edge) = better_edge(target, by, &number.values)?;
            Some(by.with_edge(level, edge, &number.values))
        };
        let sharpened: Vec<Option<Dimension>> = self.dimensions.par_iter().map(sharpened).collect();
        for (dimension, sharpened) in self.dimensions.iter_mut().zip(sharpened).filter_map(|(a, b)| Some((a, b?))) {
            *dimension = sharpened;
        }
    }
}

/// The bin that starts at the clearest step, and where it should start.
fn better_edge(target: &Measure, by: &Dimension, numbers: &[f64]) -> Option<(usize, f64)> {
    let bins = Tally::by(target, by.codes.iter().map(|&code| code.into()), by.levels.len());
    let step = Step::clearest(&bins)?;
    let within = |bin: usize| {
        let rows = (0..numbers.len()).filter(|&row| usize::from(by.codes[row]) == bin && !target.scores[row].is_nan());
        let by_value = rows.sorted_by(|&a, &b| numbers[a].total_cmp(&numbers[b])).chunk_by(|&row| numbers[row]);
        let (values, tallies): (Vec<f64>, Vec<Tally>) = by_value
            .into_iter()
            .map(|(value, rows)| (value, rows.map(|row| Tally::of_row(target, row)).sum::<Tally>()))
            .unzip();
        let split = Step::clearest(&tallies).filter(|split| split.rise / step.rise >= OF_THE_STEP)?;
        // The rows next to the split cannot place it, so any round number among them will do.
        let slack = values.len() / 25;
        let (low, high) =
            (values[(split.at - 1).saturating_sub(slack)], values[(split.at + slack).min(values.len() - 1)]);
        Some((split.sureness, roundest(low, high)))
    };
    let best = [step.at - 1, step.at].into_iter().filter_map(within).max_by(|a, b| a.0.total_cmp(&b.0))?;
    Some((step.at, best.1))
}

/// A cut through ordered groups.
struct Step {
    /// The first group after it.
    at: usize,
    rise: f64,
    sureness: f64,
}

impl Step {
    fn clearest(groups: &[Tally]) -> Option<Self> {
        let (all, mut before): (Tally, _) = (groups.iter().copied().sum(), Tally::default());
        let cuts = (1..groups.len()).map(|at| {
            before += groups[at - 1];
            let rise = (all - before).mean_score() - before.mean_score();
            Self { at, rise, sureness: before.effect(all).abs() * all.rows.sqrt() }
        });
        cuts.max_by(|a, b| a.sureness.total_cmp(&b.sureness)).filter(|step| step.sureness >= SURE)
    }
}

impl Dimension {
    fn with_edge(&self, level: usize, edge: f64, numbers: &[f64]) -> Self {
        let mut moved = self.clone();
        let is_whole = matches!(self.levels[level].value, Value::Int(_)) && edge.fract() == 0.0;
        let value = Value::from_number(edge, if is_whole { Type::Integer } else { Type::Decimal });
        (moved.levels[level].label, moved.levels[level].value) = (value.to_string(), value);
        for (code, number) in moved.codes.iter_mut().zip(numbers) {
            if (level - 1..=level).contains(&usize::from(*code)) {
                moved.levels[usize::from(*code)].rows -= 1;
                *code = (level - usize::from(*number < edge)) as u16;
                moved.levels[usize::from(*code)].rows += 1;
            }
        }
        moved
    }
}
