//! The odds that an analyst would lead with a lead, by its score and by what it is about.

use itertools::Itertools;
use vouch_evidence::Kind;
use vouch_query::Role;

use crate::odds::{Sign, log_odds};
use crate::rank::is_temporal;
use crate::study::{Dimension, Measure, Order};
use crate::{Lead, Study, words};

/// Two columns that go together more closely than this are mostly two signs of one thing.
const CLOSE: f64 = 0.6;
/// Among more groups than this, some always stand out.
const MANY_GROUPS: usize = 12;
/// This many leads about the main measure fill a list by themselves.
const ENOUGH: usize = 8;

impl Study {
    /// The worth of each lead. The best is worth the highest score, so that studies can be compared.
    pub(crate) fn appeals(&self, leads: &[Lead]) -> Vec<f64> {
        // A goal says what this reader cares for, which the odds only guess at.
        if !self.focus.targets.is_empty() || self.focus.counts_rows {
            return leads.iter().map(|lead| lead.score).collect();
        }
        let appeals = leads.iter().map(|lead| self.appeal(lead, leads)).collect_vec();
        let scale = leads.iter().map(|lead| lead.score).fold(0.0, f64::max)
            / appeals.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        appeals.into_iter().map(|appeal| appeal * scale).collect()
    }

    fn appeal(&self, lead: &Lead, all: &[Lead]) -> f64 {
        if lead.kind == Kind::DataQuality {
            return lead.score;
        }
        let target = lead.target.and_then(|id| self.measure_of(id));
        let by = lead.explainers.first().and_then(|&id| self.dimension_of(id)).filter(|_| !is_temporal(lead.kind));
        let pair = target.zip(by);
        let strength = pair.map_or(0.0, |(target, by)| self.strength(target, by));
        let importance = target.map_or(self.count_importance, |it| it.importance);
        let siblings = all.iter().filter(|it| it.target == lead.target).collect_vec();
        let stronger = siblings.iter().filter(|it| it.effect > lead.effect).count();
        let main = self.targets().first().map(|it| it.id);
        let is_aside = pair.is_some_and(|(target, by)| ![Some(target.id), Some(by.id)].contains(&main));
        let of_the_main = all.iter().filter(|it| it.target == main && it.kind != Kind::Reversal).count();
        let is_one_of_many =
            |it: &Measure| it.is_flag() && self.dimension_of(it.id).is_some_and(|it| it.levels.len() > 2);
        // Of dated events, a reader asks how many there were and how long they took.
        let is_a_log = self.is_a_log();
        let signs = [
            // A larger effect is better news, but ever less so.
            Sign::new(0.41, (lead.effect + 0.01).ln()),
            Sign::new(-0.60, lead.effect),
            Sign::new(0.49, strength),
            Sign::new(-0.83, (strength - CLOSE).max(0.0)),
            // A measure's first few drivers are told, the more so where it has many.
            Sign::new(-0.37, (stronger as f64).ln_1p()),
            Sign::new(0.19, (siblings.len() as f64).ln()),
            // What is explained.
            Sign::new(0.10, importance.powi(2)),
            Sign::new(-0.45, importance * self.doubt_of_the_target()),
            Sign::new(0.49, target.is_some_and(Measure::is_flag)),
            Sign::new(-0.50, target.is_some_and(is_one_of_many)),
            Sign::new(-0.59, !is_a_log && target.is_some_and(|it| it.sources.len() > 1)),
            Sign::new(-0.44, target.map_or(0.0, |it| (self.family_size(it) as f64).ln())),
            Sign::new(if is_a_log { -0.4 } else { -1.04 }, target.is_none()),
            // The more there is to say of the main measure, the less room for two other columns.
            Sign::new(-0.38, if is_aside { of_the_main.min(ENOUGH) as f64 / ENOUGH as f64 } else { 0.0 }),
            // What explains it. An experimenter's setting or a named group is news, and an id or a namesake is not.
            Sign::new(0.22, by.is_some_and(Dimension::is_treatment)),
            Sign::new(0.17, by.is_some_and(|by| by.order != Order::Numeric && words::is_telling(&by.levels[0].label))),
            Sign::new(0.49, pair.is_some_and(|(_, by)| by.is_balanced())),
            Sign::new(-0.64, pair.is_some_and(|(_, by)| by.order == Order::None && by.levels.len() > MANY_GROUPS)),
            Sign::new(-0.47, by.is_some_and(|by| matches!(self.role_of(by), Some(Role::Entity | Role::Identifier)))),
            Sign::new(-0.38, pair.is_some_and(|(target, by)| target.shares_a_word_with(by))),
            // The kinds' effects are not quite on one scale.
            Sign::new(-0.44, lead.kind == Kind::Threshold),
            Sign::new(0.66, lead.kind == Kind::Trend),
        ];
        lead.score * log_odds(signs).exp()
    }

    /// Zero for a measure that is no target.
    fn strength(&self, target: &Measure, by: &Dimension) -> f64 {
        let breakdowns = self.targets().iter().zip(&self.contrasts().breakdowns).find(|(it, _)| it.id == target.id);
        let own = breakdowns.and_then(|(_, all)| all.iter().find(|it| it.parts(self).1.id == by.id));
        own.map_or(0.0, |it| it.strength)
    }
}
