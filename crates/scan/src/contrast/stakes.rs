//! Why a contrast matters, in figures of its own.

use vouch_evidence::{Sentence, say};
use vouch_query::names;
use vouch_query::roles::hints;

use super::Cell::{Average, Excess, Miss, Overall, ShareOfCount, Times};
use super::Side::{Inside, Outside};
use super::Sides;
use crate::study::{Measure, Nature, Study};
use crate::words::Phrase;

/// One row of a group is worth telling against the others' from this many times theirs.
const WORTH_SEVERAL: f64 = 1.5;

/// A group with less of the rows than the first barely moves a figure for all. From the second it sets it.
const SMALL_GROUP: f64 = 0.08;
const LARGE_GROUP: f64 = 0.33;
const BARELY: f64 = 0.05;

impl Sides {
    /// What the gap is worth, where the target is money or its name says which way is better. It is put as a gain to be
    /// had only for a group that someone runs.
    pub fn stake(&self, study: &Study, target: &Measure, phrase: &Phrase) -> Option<Sentence> {
        let (summed, is_higher, group) = (study.summed(target), self.is_higher(Average)?, phrase.briefly(study));
        let total = study.total_name(summed);
        if summed.nature == Nature::Amount && (summed.more_is_better.is_some() || summed.is_named(hints::MONEY)) {
            let (excess, change) = (self.magnitude(Inside, Excess), if is_higher { "lower" } else { "higher" });
            let is_worth_several = summed.more_is_better == Some(true)
                && summed.id == target.id
                && study.count_importance > 0.0
                && hints::ENTITY.has_any(&names::words(&study.table.row_noun))
                && self.number(Outside, Average) > Some(0.0)
                && self.number(Inside, Times) >= Some(WORTH_SEVERAL);
            return Some(if is_worth_several {
                let times = self.figure(Inside, Times);
                let noun = &study.table.row_noun;
                say!("To lose one such {} costs {} as much in {} as to lose any other.", noun, times, &summed.name)
            } else if phrase.is_managed {
                say!("If {} were like the rest, {} would be {} {}.", group, total, excess, change)
            } else {
                let effect = if is_higher { say!("adds {} to", excess) } else { say!("takes {} off", excess) };
                say!("Across all {}, the gap {} {}.", group, effect, total)
            });
        }
        let is_good = target.more_is_better?;
        let (side, best, behind, ahead) = match is_good == is_higher {
            true => (Outside, Inside, "the rest", &*group),
            false => (Inside, Outside, &*group, "the rest"),
        };
        if target.is_flag() && self.number(side, Excess).is_some_and(|excess| excess.abs() >= 2.0) {
            let change = |is_more: bool| if is_more { "more" } else { "fewer" };
            return Some(if phrase.is_managed {
                let excess = self.magnitude(side, Excess);
                say!("If {} matched {}, there would be about {} {} {}.", behind, ahead, excess, change(is_good), total)
            } else {
                let (excess, change) = (self.magnitude(Inside, Excess), change(is_higher));
                say!(
                    "There are about {} {} {} among {} than the others' rate would give.",
                    excess,
                    change,
                    total,
                    &group
                )
            });
        }
        let (now, then) = (self.figure(side, Overall), self.figure(best, Average));
        let would = say!("the overall {} would {}", &target.label, if is_good { "rise" } else { "fall" });
        (phrase.is_managed && now.to_string() != then.to_string())
            .then(|| say!("If {} matched {}, {} from {} to {}.", behind, ahead, would, now, then))
    }

    /// What the gap does to the figure for all rows, which depends on the size of the group.
    pub fn bearing_on_the_whole(&self, study: &Study, target: &Measure, phrase: &Phrase) -> Sentence {
        let (label, overall, group) = (&target.label, self.figure(Inside, Overall), phrase.briefly(study));
        let of_all = self.number(Outside, Miss).zip(self.number(Inside, Overall));
        let barely_moves_it = of_all.is_some_and(|(miss, overall)| miss.abs() < BARELY * overall.abs());
        match self.number(Inside, ShareOfCount).unwrap_or(0.0) {
            ..SMALL_GROUP if barely_moves_it => say!(
                "There are too few {} to show in the overall {}, {}, which is {}.",
                group.replace("these ", "of these "),
                label,
                overall,
                self.miss("for them")
            ),
            LARGE_GROUP.. => say!(
                "The overall {}, {}, fits neither side, and will move whenever the share of {} does.",
                label,
                overall,
                group
            ),
            _ => say!("A plan based on the overall {}, {}, would be {}.", label, overall, self.miss(&phrase.inside)),
        }
    }

    /// How far the figure for all rows is off for the group: `8 too low in Texas`.
    pub fn miss(&self, inside: &str) -> Sentence {
        let off = if self.number(Inside, Miss) > Some(0.0) { "low" } else { "high" };
        say!("{} too {} {}", self.magnitude(Inside, Miss), off, inside)
    }
}
