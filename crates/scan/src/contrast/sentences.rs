//! The sentences that every contrast shares: its size, its drill-down and what it survived.

use vouch_evidence::{Querier, QueryFailed, Sentence, say};
use vouch_query::Role;

use super::Cell::{Average, Count, Extra, ShareOfCount, ShareOfTotal};
use super::Side::{Inside, Outside};
use super::{Challenge, Contrast, Sides};
use crate::study::{Dimension, Measure, Order, Scale, Study};
use crate::words::Phrase;

impl Contrast {
    /// The group and the rest over all rows, unless they differ the other way there.
    pub fn sides(&self, study: &Study, querier: &mut dyn Querier) -> Result<Option<Sides>, QueryFailed> {
        let (target, phrase) = (&study.measures[self.target], self.group.phrase(study));
        let question = format!("How does the {} {} compare with the rest?", target.label, phrase.inside);
        let extra = self.drill.as_ref().map(|drill| {
            let name = format!("{} where {}", target.label, drill.part.phrase(study).clause);
            (name, study.average(target).only_where(&drill.part.condition(study)))
        });
        let extra = extra.as_ref().map(|(name, average)| (name.as_str(), average.clone(), target.unit.clone()));
        let sides =
            Sides::query(study, querier, &question, Some(target), (self.group.condition(study), &phrase), extra)?;
        Ok(sides.filter(|sides| sides.is_higher(Average) == Some(self.is_higher)))
    }

    /// Where the gap is widest, if the figures over all rows agree.
    pub fn drill_down(&self, study: &Study, sides: &Sides) -> Option<Sentence> {
        let part = self.drill.as_ref()?.part.phrase(study);
        let gap = |cell| Some(sides.number(Inside, cell)? - sides.number(Outside, cell)?);
        let (here, rest) = (sides.figure(Inside, Extra), sides.figure(Outside, Extra));
        (gap(Extra)? / gap(Average)? > 1.1)
            .then(|| say!("The gap is widest {}, at {} against {}.", part.inside, here, rest))
    }
}

impl Sides {
    pub fn headline(&self, study: &Study, target: &Measure, phrase: &Phrase) -> Sentence {
        let (here, rest) = (self.figure(Inside, Average), self.figure(Outside, Average));
        say!("{} {} {}, against {} {}.", study.says(target, "is"), here, &phrase.inside, rest, &phrase.outside)
    }

    pub fn whole(&self, study: &Study) -> (&'static str, &'static str) {
        study.whole([Inside, Outside].iter().filter_map(|&side| self.number(side, Count)).sum())
    }

    /// How many rows the group has, and how much of the total where there is one.
    pub fn size(&self, study: &Study, target: &Measure) -> Sentence {
        let (count, share) = (self.figure(Inside, Count), self.figure(Inside, ShareOfCount));
        let nouns = study.counted(self.number(Inside, Count));
        let (whole, among) = self.whole(study);
        match study.shared_total(target) {
            Some(total) => {
                let of_total = self.figure(Inside, ShareOfTotal);
                say!(
                    "These {} {} are {} of {} and account for {} of {}{}.",
                    count,
                    nouns,
                    share,
                    whole,
                    of_total,
                    total,
                    among
                )
            }
            None => say!("That covers {} {}, or {} of {}.", count, nouns, share, whole),
        }
    }
}

impl Challenge {
    /// What was tried against the finding, and how it fared.
    pub fn outcome(&self, study: &Study) -> Sentence {
        let name = |dimension: usize| study.name_as_cause(&study.dimensions[dimension]);
        let is_new = |&(place, &it): &(usize, &usize)| {
            place == 0 || !study.by_definition(&study.dimensions[it], &study.dimensions[self.survived[0]])
        };
        let survived: Vec<&str> = self.survived.iter().enumerate().filter(is_new).map(|(_, &it)| name(it)).collect();
        let extremes = if self.holds_without_extremes { ", and without the most extreme values" } else { "" };
        match (&self.rival, &survived[..]) {
            (Some(rival), _) if rival.within.is_flipped() => {
                say!("It turns round after allowing for {}.", name(rival.dimension))
            }
            (Some(rival), _) if rival.within.is_gone() => {
                say!("Little of it is left after allowing for {}.", name(rival.dimension))
            }
            (Some(rival), _) if rival.within.p > 0.05 => {
                say!("Part of it goes with {}, and what remains may be chance.", name(rival.dimension))
            }
            (Some(rival), _) => {
                say!("Part of it goes with {}, and part remains after allowing for that.", name(rival.dimension))
            }
            (None, _) if let Some(other) = self.tangled => {
                say!("It cannot be told apart from the difference by {}, which is stronger.", name(other))
            }
            (None, []) if self.holds_without_extremes => say!("It holds without the most extreme values."),
            (None, []) => say!("No other column explains it."),
            (None, [only]) => say!("It holds after allowing for {}{}.", *only, extremes),
            (None, [first, second, ..]) => say!("It holds after allowing for {} or {}{}.", *first, *second, extremes),
        }
    }
}

/// Plain questions that go on from a finding. What is derived has no name that a question could use.
pub(crate) fn follow_ups(study: &Study, target: &Measure, by: &Dimension) -> Vec<String> {
    let is_column = |sources: usize| sources == 1;
    let is_asked_for = !target.is_flag() || study.role_of(target) == Some(Role::Outcome);
    if !is_column(target.sources.len()) || !is_asked_for {
        return Vec::new();
    }
    let by_group = (by.order != Order::Numeric || !by.is_binned) && is_column(by.sources.len());
    let by_group = by_group.then(|| format!("What is the {} by {}?", target.label, by.name));
    let has_calendar = study.times.iter().any(|axis| axis.scale != Scale::Index);
    by_group.into_iter().chain(has_calendar.then(|| format!("Show the trend in {}", target.label))).collect()
}
