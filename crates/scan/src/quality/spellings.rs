//! One category that is spelt in several ways, and so is counted as several.

use itertools::Itertools;
use vouch_evidence::{Querier, say};

use super::{Fault, affected, how_many, lead};
use crate::study::Dimension;
use crate::{Lead, Pattern, Proved, Study};

/// In a shorter code, the case of a letter may carry a meaning.
const FEWEST_LETTERS: usize = 3;

#[derive(Clone, Debug)]
pub struct Spellings {
    /// A place in the study's dimensions.
    dimension: usize,
    /// Places in its levels: each rarer spelling, the most common first, with the usual one.
    variants: Vec<(usize, usize)>,
}

fn variants(by: &Dimension) -> Vec<(usize, usize)> {
    let plain = |level: usize| by.levels[level].label.to_lowercase().split_whitespace().join(" ");
    let mut usual = foldhash::HashMap::default();
    let levels = (0..by.levels.len())
        .filter(|&level| by.levels[level].value.as_str().is_some_and(|it| it.len() >= FEWEST_LETTERS));
    let common_first = levels.sorted_by_key(|&level| std::cmp::Reverse(by.levels[level].rows));
    common_first
        .map(|level| (level, *usual.entry(plain(level)).or_insert(level)))
        .filter(|(own, usual)| own != usual)
        .collect()
}

impl Pattern for Spellings {
    fn search(study: &Study) -> Vec<Lead> {
        let found = study.categories().map(|(dimension, by)| (by, Self { dimension, variants: variants(by) }));
        let harm = |by: &Dimension, it: &Self| {
            0.1 + 5.0 * it.variants.iter().map(|&(level, _)| by.levels[level].rows).sum::<usize>() as f64
                / study.rows as f64
        };
        found.filter(|(_, it)| !it.variants.is_empty()).map(|(by, it)| lead(false, harm(by, &it), it).by(by)).collect()
    }

    fn prove(&self, study: &Study, querier: &mut dyn Querier) -> Proved {
        let (by, (variant, usual)) = (&study.dimensions[self.dimension], self.variants[0]);
        let levels: Vec<usize> = self.variants.iter().map(|&(level, _)| level).collect();
        let question = format!("How often is {} spelt in an unusual way?", by.name);
        let evidence = querier.query(&question, &affected(study, &by.condition(&levels)))?;
        let Some(rows) = how_many(study, &evidence) else { return Ok(None) };
        let (variant, usual) = (format!("“{}”", by.levels[variant].label), format!("“{}”", by.levels[usual].label));
        Ok(Fault {
            columns: by.columns.clone(),
            hypothesis: format!("{} is not spelt consistently.", by.name),
            headline: say!("{} is spelt inconsistently for {}, such as {} for {}.", &by.name, rows, variant, &usual),
            explanation: say!("The spellings differ only in capitals or spaces."),
            why_it_matters: say!(
                "Each spelling counts as a {} of its own, so the totals for {} are too low.",
                &by.name,
                usual
            ),
            action: format!("Make the spellings of {} consistent.", by.name),
        }
        .into())
    }
}
