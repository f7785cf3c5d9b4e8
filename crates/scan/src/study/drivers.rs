//! How strongly each column bears on each measure that could be the main one.

use foldhash::HashMap;
use itertools::Itertools;
use rayon::prelude::*;

use super::{Dimension, Measure, ROWS_COMPARED, Study, VariableId};
use crate::tally::Tally;

const MOST_COMPARED: usize = 45;
/// Weaker drivers than these add nothing to how a measure is judged.
const MOST_WEIGHED: usize = 12;
const MOST_CROSSED: usize = 5;

pub(super) struct Drivers<'a> {
    study: &'a Study,
    /// By measure, and then by the column that splits it.
    strengths: HashMap<(VariableId, VariableId), f64>,
}

/// The columns that could explain one measure, the strongest first.
pub(super) struct DriversOf<'a> {
    all: &'a Drivers<'a>,
    ranked: Vec<(&'a Dimension, f64)>,
}

impl<'a> Drivers<'a> {
    pub fn new(study: &'a Study, candidates: &[Measure]) -> Self {
        let of = |measure: &'_ Measure| {
            Self::compared(study).map(|by| ((measure.id, by.id), strength(measure, by))).collect_vec()
        };
        let firsts = candidates.iter().unique_by(|it| it.id).collect_vec();
        let strengths: Vec<_> = firsts.into_par_iter().flat_map_iter(of).collect();
        Self { study, strengths: strengths.into_iter().collect() }
    }

    fn compared(study: &Study) -> impl Iterator<Item = &Dimension> {
        study.dimensions.iter().filter(|by| by.family == by.id).take(MOST_COMPARED)
    }

    pub fn of(&'a self, measure: &Measure) -> DriversOf<'a> {
        let others = Self::compared(self.study).filter(|by| !self.study.by_definition(measure, by));
        let ranked = others.map(|by| (by, self.strengths[&(measure.id, by.id)]));
        DriversOf { all: self, ranked: ranked.sorted_by(|a, b| b.1.total_cmp(&a.1)).collect() }
    }

    /// Zero where neither is a candidate.
    fn between(&self, a: &Dimension, b: &Dimension) -> f64 {
        [(a.id, b.id), (b.id, a.id)].iter().filter_map(|pair| self.strengths.get(pair)).copied().fold(0.0, f64::max)
    }
}

impl DriversOf<'_> {
    pub fn strongest(&self, is_of_the_sort: impl Fn(&Dimension) -> bool) -> f64 {
        self.ranked.iter().find(|(by, _)| is_of_the_sort(by)).map_or(0.0, |it| it.1)
    }

    /// The share of the columns that bear on it by more than chance would in so many rows.
    pub fn breadth(&self, rows: usize) -> f64 {
        let real = self.ranked.iter().filter(|(_, strength)| strength.powi(2) * rows as f64 > 8.0);
        real.count() as f64 / self.ranked.len().max(1) as f64
    }

    /// What the drivers after the first add to those before them.
    pub fn added(&self) -> f64 {
        let add = |(place, (by, strength)): (usize, &(&Dimension, f64))| {
            let known = self.ranked[..place].iter().map(|(other, _)| self.all.between(by, other)).fold(0.0, f64::max);
            (strength * (1.0 - known)).powi(2)
        };
        self.ranked.iter().enumerate().take(MOST_WEIGHED).skip(1).map(add).sum::<f64>().sqrt()
    }

    /// How much less its drivers go with each other than they would if they all followed from it. Separate causes meet
    /// only in their result.
    pub fn separateness(&self) -> f64 {
        let pairs = self.ranked.iter().take(MOST_CROSSED).array_combinations();
        let gaps = pairs.map(|[a, b]| a.1 * b.1 - self.all.between(a.0, b.0)).collect_vec();
        gaps.iter().sum::<f64>() / gaps.len().max(1) as f64
    }
}

fn strength(measure: &Measure, by: &Dimension) -> f64 {
    let codes = by.codes.iter().take(ROWS_COMPARED).map(|&code| code.into());
    Tally::strength(&Tally::by(measure, codes, by.levels.len()))
}

impl Study {
    /// How strongly either bears on the other, less what chance would give. Zero for two that are no measures.
    pub(crate) fn bearing(&self, a: VariableId, b: VariableId) -> f64 {
        let of = |(measure, by)| Some(strength(self.measure_of(measure)?, self.dimension_of(by)?));
        [(a, b), (b, a)].into_iter().filter_map(of).fold(0.0, f64::max)
    }
}
