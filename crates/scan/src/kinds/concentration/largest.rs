//! One group has far more rows than any other.

use itertools::Itertools;
use vouch_evidence::{Finding, FindingDraft, Kind, Querier, say};
use vouch_query::roles::hints;
use vouch_query::{Unit, names};

use super::MANY_GROUPS;
use crate::contrast::Side::Inside;
use crate::contrast::{Cell, Sides, by_level};
use crate::study::Order;
use crate::{Lead, Pattern, Proved, Study, Writeup, stats, words};

/// A lopsided category describes the data, and should not outrank what drives it.
const WORTH: f64 = 0.1;
/// The largest group stands out when it has this many times the rows of the next.
const LEAD_OVER_NEXT: f64 = 2.1;
/// The same for the median group, among many.
const ABOVE_THE_USUAL: f64 = 2.0;
const LEAST_SHARE: f64 = 0.08;
/// With more of the rows than this, a value is a default.
const DEFAULT_SHARE: f64 = 0.85;
/// A lead of fewer rows than this is luck.
const FEWEST_ROWS: f64 = 10.0;

#[derive(Debug)]
pub(crate) struct LargestGroup {
    dimension: usize,
    level: usize,
}

impl Pattern for LargestGroup {
    fn search(study: &Study) -> Vec<Lead> {
        let splits = study.categories().filter(|(_, by)| by.interest > 0.0 && study.count_importance > 0.0);
        splits.filter_map(|(dimension, _)| Self::test(study, dimension)).collect()
    }

    fn prove(&self, study: &Study, querier: &mut dyn Querier) -> Proved {
        let (by, nouns) = (&study.dimensions[self.dimension], study.nouns());
        let (phrase, level) = (study.phrase(by, &[self.level]), &by.levels[self.level]);
        let amount = super::amounts(study)
            .map(|(_, amount)| amount)
            .find(|it| it.importance > 0.9 && !it.values.iter().any(|x| x.is_nan()));
        let question = format!("What share of {nouns} is {}?", phrase.inside);
        let split = (by.condition(&[self.level]), &phrase);
        let Some(sides) = Sides::query(study, querier, &question, amount, split, None)? else {
            return Ok(None);
        };
        let bars = by_level(study, querier, by, &[self.level], (&nouns, study.count(), Unit::Count))?;
        let counts = bars.values();
        let ranked = (0..counts.len()).sorted_by(|&a, &b| counts[b].total_cmp(&counts[a])).collect_vec();
        let [first, next, ..] = ranked[..] else { return Ok(None) };
        if *bars.evidence.value(first, &bars.key) != level.value {
            return Ok(None);
        }

        let known: usize = by.levels.iter().map(|level| level.rows).sum();
        let whole =
            if known * 50 < study.rows * 49 { format!("the {nouns} that have one") } else { format!("all {nouns}") };
        let headline = say!(
            "The most common {} is {}, with {} of {}.",
            &by.name,
            &phrase.label,
            sides.figure(Inside, Cell::ShareOfCount),
            whole
        );
        let (count, runner_up) = (sides.figure(Inside, Cell::Count), bars.evidence.value(next, &bars.key).to_string());
        let explanation =
            vec![say!("That is {} {}, and next comes {} with {}.", count, &nouns, &runner_up, bars.figure(next))];
        let label = words::capitalised(&phrase.label);
        let why_it_matters = match amount {
            Some(amount) => {
                let (share, total) = (sides.figure(Inside, Cell::ShareOfTotal), study.total_name(amount));
                say!("{} accounts for {} of {}, so a change there shows in the whole.", label, share, total)
            }
            None => say!(
                "A figure for all {} says more about {} than about {} or any other {}.",
                &nouns,
                &phrase.label,
                runner_up,
                &by.name
            ),
        };
        let rest = Finding {
            chart: Some(bars.chart(format!("{} has the most {nouns}", phrase.label), vec![level.label.clone()])),
            action: Some(format!("Look at {} apart from the rest.", phrase.subject)),
            follow_ups: vec![format!("How many {nouns} by {}?", by.name)],
            ..Finding::default()
        };
        let hypothesis = format!("The {nouns} are concentrated by {}.", by.name);
        Ok(Some(Writeup { hypothesis, draft: FindingDraft { headline, explanation, why_it_matters, rest } }))
    }
}

impl LargestGroup {
    fn test(study: &Study, dimension: usize) -> Option<Lead> {
        let by = &study.dimensions[dimension];
        let level = by.levels.iter().position_max_by_key(|level| level.rows)?;
        let rows = by.levels.iter().map(|level| level.rows as f64).sorted_by(|a, b| b.total_cmp(a)).collect_vec();
        let (first, next, usual, all) = (rows[0], rows[1], rows[rows.len() / 2], rows.iter().sum::<f64>());
        let (share, deflation) = (first / all, study.deflation_of_counts(by));
        let is_large = share >= 0.45 || (share >= LEAST_SHARE && first >= 5.0 * usual);
        let is_clear = stats::binomial(first as u64, (first + next) as u64, 0.5) < 0.001;
        let is_named = words::is_telling(&by.levels[level].label)
            && !names::is_yes(&by.levels[level].value)
            && !by.levels[level].label.contains('.');
        let is_main = study.has_clear_target() && study.targets().first().is_some_and(|main| main.id == by.id);
        let is_far_ahead = first >= LEAD_OVER_NEXT * next && is_large && is_clear;
        // Among many groups, one can be far above the usual group without leaving the next behind.
        let is_busiest = rows.len() >= MANY_GROUPS && first >= ABOVE_THE_USUAL * usual && share >= LEAST_SHARE;
        let p = stats::binomial((first / deflation) as u64, (all / deflation).ceil() as u64, 1.0 / rows.len() as f64);
        let is_first = first > next && is_named && by.order == Order::None && p * (rows.len() as f64) < 1e-4;
        // That one sex far outnumbers the other says who the table speaks for.
        let is_lopsided = by.is_named(hints::SENSITIVE) && is_far_ahead && is_named && share < 0.98;
        let stands_out = rows.len() >= 3 && (is_far_ahead || (is_first && (is_busiest || is_main)));
        // How the rows divide by a parent's attribute shows in no one table, so any clear leader is news.
        let leads_across_a_join = study.is_from_parent(by)
            && is_named
            && !by.is_named(hints::STATUS)
            && first > next
            && first >= FEWEST_ROWS
            && share * rows.len() as f64 >= 1.3;
        let is_outcome = study.measure_of(by.id).is_some_and(|it| it.more_is_better.is_some());
        let is_default = share > DEFAULT_SHARE || words::is_blank(&by.levels[level].label) || is_outcome;
        let variety = match by.order {
            Order::Ranked => 0.3,
            _ if rows.len() >= MANY_GROUPS => 2.0,
            _ => 1.0,
        };
        let effect = if is_main { 5.0 } else { 1.0 }
            * WORTH
            * variety
            * study.count_importance.powi(2)
            * (share - if is_far_ahead { next } else { usual } / all).sqrt();
        let lead = Lead::new(
            Kind::Concentration,
            study.count_importance * by.interest.max(0.8),
            effect,
            Self { dimension, level },
        );
        (((stands_out || leads_across_a_join) && !is_default) || is_lopsided)
            .then(|| lead.by(by).naming([by.levels[level].label.clone()]))
    }
}
