//! The sentences that every contrast shares: its size, its drill-down, what it survived and what is at stake.

use vouch_evidence::{Querier, QueryFailed, Sentence, say};
use vouch_query::Role;

use super::Cell::{Average, Count, Excess, Extra, ShareOfCount, ShareOfTotal};
use super::Side::{Inside, Outside};
use super::{Challenge, Contrast, Sides};
use crate::study::{Dimension, Measure, Nature, Order, Scale, Study};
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
        say!("{} is {} {}, against {} {}.", study.subject(target), here, &phrase.inside, rest, &phrase.outside)
    }

    /// How many rows the group has, and how much of the total where there is one.
    pub fn size(&self, study: &Study, target: &Measure) -> Sentence {
        let (count, share) = (self.figure(Inside, Count), self.figure(Inside, ShareOfCount));
        let has_total = target.adds_up() && !target.values.iter().any(|value| *value < 0.0);
        match study.total_name(target) {
            total if has_total && (!target.is_flag() || target.more_is_better.is_some()) => {
                let of_total = self.figure(Inside, ShareOfTotal);
                say!(
                    "These {} {} are {} of the whole and account for {} of {}.",
                    count,
                    study.nouns(),
                    share,
                    of_total,
                    total
                )
            }
            _ => say!("That covers {} {}, or {} of the whole.", count, study.nouns(), share),
        }
    }

    /// What closing the gap would be worth, where the target's name says which way is better.
    pub fn stake(&self, study: &Study, target: &Measure, phrase: &Phrase) -> Option<Sentence> {
        let is_behind = target.more_is_better? != self.is_higher(Average)?;
        let (side, behind, ahead) = if is_behind {
            (Inside, &phrase.inside, &phrase.outside)
        } else {
            (Outside, &phrase.outside, &phrase.inside)
        };
        let is_worth_saying = self.number(side, Excess).is_some_and(|excess| excess.abs() >= 2.0);
        let (excess, total) = (self.magnitude(side, Excess), study.total_name(target));
        Some(match (&target.nature, target.more_is_better?) {
            (Nature::Flag { .. }, is_good) if is_worth_saying => {
                let change = if is_good { "more" } else { "fewer" };
                say!(
                    "If the rate {} matched that {}, there would be about {} {} {}.",
                    behind,
                    ahead,
                    excess,
                    change,
                    total
                )
            }
            (Nature::Amount, _) if is_worth_saying => {
                let excess = self.magnitude(Inside, Excess);
                say!(
                    "The gap adds up to {} of {}, so a shift in the mix by {} moves the total.",
                    excess,
                    &target.name,
                    &phrase.by
                )
            }
            (Nature::Duration { .. }, _) => {
                say!("The wait is longest {}, so that is where to look for the bottleneck.", behind)
            }
            _ => say!(
                "The {} has the most room to improve {}, and the overall figure hides that.",
                &target.label,
                behind
            ),
        })
    }
}

impl Challenge {
    /// What was tried against the finding, and how it fared.
    pub fn outcome(&self, study: &Study) -> Sentence {
        let name = |dimension: usize| &study.dimensions[dimension].name;
        let survived: Vec<&String> = self.survived.iter().take(2).map(|&it| name(it)).collect();
        let extremes = if self.holds_without_extremes { ", and without the most extreme values" } else { "" };
        match (&self.rival, &survived[..]) {
            (Some(rival), _) if rival.within.is_flipped() => {
                say!("It turns round once {} is held fixed.", name(rival.dimension))
            }
            (Some(rival), _) if rival.within.is_gone() => {
                say!("Little of it is left once {} is held fixed.", name(rival.dimension))
            }
            (Some(rival), _) => {
                say!("Part of it goes with {}, and part remains when that is held fixed.", name(rival.dimension))
            }
            (None, []) if self.holds_without_extremes => say!("It holds without the most extreme values."),
            (None, []) => say!("No other column explains it."),
            (None, [only]) => say!("It holds with {} held fixed{}.", *only, extremes),
            (None, [first, second, ..]) => say!("It holds with {} or {} held fixed{}.", *first, *second, extremes),
        }
    }
}

/// Plain questions that go on from a finding. What is derived has no name that a question could use.
pub(crate) fn follow_ups(study: &Study, target: &Measure, by: &Dimension) -> Vec<String> {
    let is_column = |sources: usize| sources == 1;
    let is_asked_for =
        !target.is_flag() || study.table.column(&target.columns[0]).is_some_and(|it| it.role == Role::Outcome);
    if !is_column(target.sources.len()) || !is_asked_for {
        return Vec::new();
    }
    let by_group = (by.order != Order::Numeric || !by.is_binned) && is_column(by.sources.len());
    let by_group = by_group.then(|| format!("What is the {} by {}?", target.label, by.name));
    let has_calendar = study.times.iter().any(|axis| axis.scale != Scale::Index);
    by_group.into_iter().chain(has_calendar.then(|| format!("Show the trend in {}", target.label))).collect()
}
