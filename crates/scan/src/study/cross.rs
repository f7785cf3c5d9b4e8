//! Cross tables, which have one row for each mix of a few categories: trips by quarter, region and purpose.

use itertools::Itertools;

use super::{ABSENT, Dimension, Measure, Nature, Study};

/// The share of the mixes that have a row, at least.
const LEAST_FILLED: f64 = 0.4;
const MOST_KEYS: usize = 4;
const MOST_CANDIDATES: usize = 8;
/// A few rows may be there twice, or have a key missing.
const ONCE_EACH: f64 = 0.98;

#[derive(Debug)]
pub struct Cross {
    /// Places in the study's dimensions.
    pub keys: Vec<usize>,
    /// For each row, which mix of the keys it is. A mix has one row in each period.
    pub codes: Vec<u16>,
    pub mixes: usize,
}

impl Study {
    /// The fewest categories, two or more, that tell the rows of one period apart. A table with no time is one period.
    pub(super) fn find_cross(&self, moments: &[u32], periods: usize) -> Option<Cross> {
        let candidates =
            self.categories().sorted_by_key(|(_, by)| (usize::MAX - by.levels.len(), by.name.len(), &by.name));
        let candidates = candidates.take(MOST_CANDIDATES).collect_vec();
        let cross = |keys: Vec<&(usize, &Dimension)>| {
            let mixes = keys.iter().try_fold(1_usize, |mixes, (_, by)| mixes.checked_mul(by.levels.len()))?;
            let (cells, rows) = (mixes.checked_mul(periods)? as f64, self.rows as f64);
            if mixes >= usize::from(ABSENT) || !(ONCE_EACH * rows..=rows / LEAST_FILLED).contains(&cells) {
                return None;
            }
            let mix = |row: usize| {
                let with = |mix: usize, (_, by): &&(usize, &Dimension)| {
                    (by.codes[row] != ABSENT).then(|| mix * by.levels.len() + usize::from(by.codes[row]))
                };
                keys.iter().try_fold(0, with).map_or(ABSENT, |mix| mix as u16)
            };
            let (codes, mut seen) = ((0..self.rows).map(mix).collect_vec(), vec![false; cells as usize]);
            for (row, &mix) in codes.iter().enumerate().filter(|(_, mix)| **mix != ABSENT) {
                let period = moments.get(row).map_or(0, |&it| it as usize);
                seen.get_mut(period.saturating_mul(mixes).saturating_add(mix.into()))
                    .into_iter()
                    .for_each(|it| *it = true);
            }
            let is_full = seen.iter().filter(|it| **it).count() as f64 >= ONCE_EACH * rows;
            is_full.then(|| Cross { keys: keys.iter().map(|it| it.0).collect(), codes, mixes })
        };
        (2..=MOST_KEYS).flat_map(|count| candidates.iter().combinations(count)).find_map(cross)
    }

    /// A province's average population, over its rows for each age and sex, is not its population.
    pub(super) fn name_means_of_cells(&mut self) {
        let is_summed = |it: &&mut Measure| matches!(it.nature, Nature::Amount | Nature::Stock) && self.cross.is_some();
        self.measures.iter_mut().filter(is_summed).for_each(|it| it.label += " per row");
    }

    /// Is it a panel's member or a key of a cross table, whose groups have their rows by design?
    pub fn is_a_key(&self, by: &Dimension) -> bool {
        let keys = self.cross.iter().flat_map(|cross| &cross.keys).chain(&self.panel);
        keys.map(|&at| &self.dimensions[at]).any(|key| key.family == by.family)
    }

    /// What has one row in each period, as a code for each row and the number of codes.
    pub fn members(&self) -> Option<(&[u16], usize)> {
        let of_cross = self.cross.as_ref().map(|cross| (&cross.codes[..], cross.mixes));
        self.panel.map(|at| self.dimensions[at].groups()).or(of_cross).filter(|_| !self.times.is_empty())
    }

    /// Each row with the next of its series or its member.
    pub fn successive_rows(&self) -> Vec<(usize, usize)> {
        let Some(axis) = self.times.first().filter(|_| self.is_regular()) else { return Vec::new() };
        let member = |row: usize| self.members().map(|(codes, _)| codes[row]);
        let rows = (0..self.rows)
            .sorted_by(|&a, &b| member(a).cmp(&member(b)).then(axis.values[a].total_cmp(&axis.values[b])));
        rows.tuple_windows().filter(|&(a, b)| member(a) == member(b)).collect()
    }

    /// Are the rows the same things, measured again and again?
    pub fn is_regular(&self) -> bool {
        self.is_series || self.members().is_some()
    }
}
