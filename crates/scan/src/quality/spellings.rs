//! One category that is spelt in several ways, which other tools count as several.

use vouch_evidence::{Querier, say};
use vouch_query::Column;

use super::{Fault, affected, how_many, lead};
use crate::study::Dimension;
use crate::{Lead, Pattern, Proved, Study};

const HARM: f64 = 0.15;

#[derive(Clone, Debug)]
pub struct Spellings {
    /// A place in the study's dimensions.
    dimension: usize,
}

fn misspelt<'a>(study: &'a Study, by: &Dimension) -> Option<&'a Column> {
    let column = study.table.column(&by.columns[0]).filter(|it| !it.spellings.is_empty() && !study.is_from_parent(by));
    column.filter(|it| by.expr == it.spelt_alike(&by.sources[0]))
}

impl Pattern for Spellings {
    fn search(study: &Study) -> Vec<Lead> {
        let found = study.categories().filter(|(_, by)| misspelt(study, by).is_some());
        found.map(|(dimension, by)| lead(false, HARM, Self { dimension }).by(by)).collect()
    }

    fn prove(&self, study: &Study, querier: &mut dyn Querier) -> Proved {
        let by = &study.dimensions[self.dimension];
        let Some(Column { spellings, .. }) = misspelt(study, by) else { return Ok(None) };
        let is_unusual = by.sources[0].expr().one_of(spellings.iter().map(|(variant, _)| variant.clone()));
        let question = format!("How often is {} spelt in an unusual way?", by.name);
        let evidence = querier.query(&question, &affected(study, &is_unusual))?;
        let Some(rows) = how_many(study, &evidence) else { return Ok(None) };
        let [variant, usual] = [&spellings[0].0, &spellings[0].1].map(|it| format!("“{it}”"));
        Ok(Fault {
            columns: by.columns.clone(),
            hypothesis: format!("{} is not spelt consistently.", by.name),
            headline: say!("{} is spelt inconsistently for {}, such as {} for {}.", &by.name, rows, variant, &usual),
            explanation: say!("The spellings differ only in capitals or spaces, so the findings count them as one."),
            why_it_matters: say!("A report that groups by the exact text gives too low a total for {}.", usual),
            action: format!("Make the spellings of {} consistent.", by.name),
        }
        .into())
    }
}
