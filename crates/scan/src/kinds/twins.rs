//! Two measures that were taken apart follow each other so closely that one speaks for both.

use itertools::Itertools;
use vouch_evidence::{Finding, FindingDraft, Kind, Querier, say};

use super::relation::{self, Course};
use crate::budget::Bar;
use crate::contrast::{Breakdown, Contrast};
use crate::words::{self, capitalised};
use crate::{Lead, Pattern, Proved, Study, Writeup};

/// It explains neither of the two, so it is told where little else is.
const WORTH: f64 = 0.03;
const MOST_TOLD: usize = 2;

#[derive(Debug)]
pub(crate) struct Twins(Contrast);

impl Pattern for Twins {
    fn search(study: &Study) -> Vec<Lead> {
        let place = |id| study.measures.iter().position(|it| it.id == id);
        let lead = |&(a, b)| {
            let (target, by) = place(a).zip(place(b)).map(|(a, b)| (a.min(b), study.measures[a.max(b)].id))?;
            let by = study.dimensions.iter().position(|it| it.id == by && it.interest > 0.0)?;
            let breakdown = Breakdown::of_any(study, target, by);
            let (target, by) = breakdown.parts(study);
            // They were picked from all pairs.
            let pairs = Bar::Further(study.measures.len().pow(2));
            let contrast = relation::test(study, &breakdown, pairs)?;
            let (importance, test) = (study.measure_of(target.family)?.importance, contrast.test.clone());
            Some(
                Lead::new(Kind::Relation, WORTH * importance, contrast.effect, Self(contrast))
                    .of(target)
                    .by(by)
                    .tested(test),
            )
        };
        study.tried(study.twins.len());
        study.twins.iter().filter_map(lead).k_largest_by(MOST_TOLD, |a, b| a.score.total_cmp(&b.score)).collect()
    }

    fn prove(&self, study: &Study, querier: &mut dyn Querier) -> Proved {
        let (target, by) = self.0.parts(study);
        let Some(course) = Course::query(&self.0, study, querier)? else { return Ok(None) };
        let way = if self.0.is_higher { "go hand in hand" } else { "mirror each other" };
        let title = format!("{} and {} {way}", capitalised(&target.name), by.name);
        let explanation = vec![say!(
            "The two put the {} in nearly {} order, and no formula was found between them.",
            study.nouns(),
            if self.0.is_higher { "the same" } else { "the opposite" }
        )];
        let why_it_matters = say!(
            "A difference in {} will nearly always show in {} too, so the two count as one piece of evidence.",
            &target.name,
            &by.name
        );
        let rest = Finding {
            chart: Some(course.chart(title.clone())),
            action: Some(format!(
                "Track {} alone, and check the {} in which {} is out of line with it.",
                target.name,
                study.nouns(),
                by.name
            )),
            ..Finding::default()
        };
        let headline = words::continued(course.headline, say!(": the two {}.", way));
        Ok(Some(Writeup {
            hypothesis: format!("{title}."),
            draft: FindingDraft { headline, explanation, why_it_matters, rest },
        }))
    }
}
