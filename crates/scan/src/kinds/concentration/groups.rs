//! A few groups hold much of a total.

use itertools::Itertools;
use vouch_evidence::{Finding, FindingDraft, Kind, Querier, say};
use vouch_query::{Unit, names};

use super::MANY_GROUPS;
use crate::contrast::Side::{Inside, Outside};
use crate::contrast::{Breakdown, Cell, Sides, by_level, follow_ups};
use crate::study::{Dimension, Order};
use crate::tally::Tally;
use crate::words::{capitalised, either};
use crate::{Lead, Pattern, Proved, Study, Test, Writeup};

const LEAST_SHARE: f64 = 0.35;
/// The largest groups have the largest totals. It is news when their share of the total is this many times their
/// share of the rows.
const LEAST_LIFT: f64 = 1.8;
/// Of a panel's few members, a reader wants to know the largest in any case.
const LEAST_LIFT_AMONG_FEW: f64 = 1.3;

#[derive(Debug)]
pub(crate) struct FewGroups {
    target: usize,
    /// It holds its own levels, as a rare group may be in no sample.
    by: Dimension,
    /// The largest first.
    levels: Vec<usize>,
}

impl Pattern for FewGroups {
    fn search(study: &Study) -> Vec<Lead> {
        let breakdowns = super::amounts(study).flat_map(|(target, _)| &study.contrasts().breakdowns[target]);
        breakdowns.filter_map(|breakdown| Self::test(study, breakdown)).collect()
    }

    fn prove(&self, study: &Study, querier: &mut dyn Querier) -> Proved {
        let (by, target) = (&self.by, &study.measures[self.target]);
        let (phrase, whole) = (study.phrase(by, &self.levels), study.total_name(target));
        let question = format!("What share of {whole} is {}?", phrase.inside);
        let (split, groups) =
            ((by.condition(&self.levels), &phrase), ("groups", by.expr.clone().count_distinct(), Unit::Count));
        let Some(sides) = Sides::query(study, querier, &question, Some(target), split, Some(groups))? else {
            return Ok(None);
        };
        let bars = by_level(
            study,
            querier,
            by,
            &self.levels,
            (&whole, study.total(target.expr.clone()), target.unit.clone()),
        )?;

        let labels = self.levels.iter().map(|&level| by.levels[level].label.as_str()).collect_vec();
        let (listed, plural) = (either(&labels, "and"), names::plural(by.name.trim_end_matches(" name")));
        let [share, share_of_rows, here] =
            [Cell::ShareOfTotal, Cell::ShareOfCount, Cell::Average].map(|it| sides.figure(Inside, it));
        let [others, rest] = [Cell::Extra, Cell::Average].map(|cell| sides.figure(Outside, cell));
        let headline = if study.is_a_key(by) {
            let verb = if labels.len() == 1 { "accounts" } else { "account" };
            let is_numbered = labels.iter().all(|label| label.starts_with(char::is_numeric));
            let named = if is_numbered { capitalised(&format!("{} {listed}", by.name)) } else { listed.clone() };
            say!("{} {} for {} of {}, and {} other {} share the rest.", named, verb, share, &whole, &others, plural)
        } else {
            let subject = capitalised(&phrase.subject);
            let (all, among) = sides.whole(study);
            say!("{} are only {} of {} but account for {} of {}{}.", subject, share_of_rows, all, share, &whole, among)
        };
        let explanation = vec![say!("{} {} there, against {} for the rest.", study.says(target, "is"), here, rest)];
        let why_it_matters =
            say!("A change in {} would move {} far more than a like change elsewhere.", &listed, &whole);
        let title = format!("Much of {whole} comes from {listed}");
        let rest = Finding {
            chart: Some(bars.chart(title, labels.into_iter().map(str::to_owned).collect())),
            action: Some(format!("Look at {} apart from the rest.", phrase.subject)),
            follow_ups: follow_ups(study, target, by),
            ..Finding::default()
        };
        let hypothesis = format!("Much of {whole} is concentrated by {}.", by.name);
        Ok(Some(Writeup { hypothesis, draft: FindingDraft { headline, explanation, why_it_matters, rest } }))
    }
}

impl FewGroups {
    fn test(study: &Study, breakdown: &Breakdown) -> Option<Lead> {
        let (target, by) = breakdown.parts(study);
        // That a member of a panel is large is true by definition. How much of the whole it holds is not.
        let is_member = study.is_a_key(by) && by.interest > 0.0;
        let is_few = by.levels.len() < MANY_GROUPS;
        if by.order != Order::None || !(is_member && by.levels.len() > 2 || !is_few && breakdown.is_searched(study)) {
            return None;
        }
        let tallies = Tally::by(target, by.codes.iter().map(|&code| code.into()), by.levels.len());
        let mut levels = (0..tallies.len())
            .sorted_by(|&a, &b| tallies[b].value.total_cmp(&tallies[a].value))
            .take(if is_few { 1 } else { 3 })
            .collect_vec();
        let first = tallies[levels[0]];
        levels.retain(|&level| tallies[level].value > 0.3 * first.value);
        let (all, top): (Tally, Tally) =
            (tallies.iter().copied().sum(), levels.iter().map(|&level| tallies[level]).sum());
        let (share, share_of_rows) = (top.value / all.value, top.rows / all.rows);
        // One huge row can put any group on top, so the group's rows must also rank high as a whole.
        let difference = first.against_rest(all, target, breakdown.deflation);
        let lift = if is_few { LEAST_LIFT_AMONG_FEW } else { LEAST_LIFT };
        if (share < LEAST_SHARE && !is_few) || share < lift * share_of_rows || difference.effect <= 0.0 {
            return None;
        }
        let comparisons = by.levels.len() * study.categories().count();
        let test = Test::pass(study, Kind::Concentration, Some(target), target.test_name(), difference.p, comparisons)?;
        // The mean of a cross table's cells is no figure that anyone asks for, so their share is told in its place.
        let effect = (share - share_of_rows).max(if is_member { breakdown.strength } else { 0.0 });
        Some(Self::lead(study, breakdown.target, by, levels, target.weigh(effect)).tested(test))
    }

    pub(super) fn lead(study: &Study, target: usize, by: &Dimension, levels: Vec<usize>, effect: f64) -> Lead {
        let (measure, values) =
            (&study.measures[target], levels.iter().map(|&it| by.levels[it].label.clone()).collect_vec());
        let groups = Self { target, by: by.clone(), levels };
        Lead::new(Kind::Concentration, measure.importance * by.interest.max(0.8), effect, groups)
            .of(measure)
            .by(by)
            .naming(values)
    }
}
