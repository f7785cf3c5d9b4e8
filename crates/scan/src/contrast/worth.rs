//! How much a reader would care for a contrast, apart from its measure's importance.

use vouch_query::Unit;
use vouch_query::names::WordList;
use vouch_query::roles::hints;

use super::slope::is_in_proportion;
use super::{Contrast, Drill};
use crate::study::{Measure, Nature, Order, Study, is_money};
use crate::words;

/// A group named `unknown` or `none` gives a reader less to act on.
const BLANK_WORTH: f64 = 0.7;
/// A difference by sex, ethnicity or the like is one that a reader must know of.
const SENSITIVE_WORTH: f64 = 1.15;
/// That dearer goods bring in more on each line only repeats the price list.
const PRICE_LIST_WORTH: f64 = 0.25;
/// A charge that follows the kind of goods more closely than this is the price list itself.
const PRICE_LIST: f64 = 0.55;
const TAKINGS: WordList = WordList("sales revenue value mrr arr");
/// These are worked out from the sum that they rise with.
const FEES: WordList = WordList("fee fees commission");
const GOODS: WordList = WordList("category subcategory product item sku stock plan model tier");
/// That summer is warm needs no telling.
const SEASONS: WordList = WordList("season spring summer fall autumn winter");
/// The effect of a treatment is what its table was made to show.
const TREATMENT_WORTH: f64 = 1.4;
const OF_A_TREATMENT: f64 = 0.1;
/// That those who score well in one subject score well in another explains neither.
const PEER_WORTH: f64 = 0.6;
/// Two numbers that go together, of which neither is the main measure, are mostly two signs of one thing.
const ASIDE_WORTH: f64 = 0.75;
/// The more closely they go together, the likelier that is.
const TWINS: f64 = 0.7;
const TWINS_WORTH: f64 = 0.5;
/// A rate over fewer rows than this says little about one customer or patient.
const ROWS_OF_A_MEMBER: usize = 10;
/// Where claims are compared for each holder, their plain number mostly shows where the holders are.
const UNSCALED_WORTH: f64 = 0.3;
/// Where groups have their rows by design, a group's share of the total says more than the mean of its rows.
const MEAN_OF_CELLS_WORTH: f64 = 0.25;

impl Contrast {
    pub(crate) fn importance(&self, study: &Study) -> f64 {
        let (target, by) = self.parts(study);
        let standing = self.challenge.standing() * self.drill.as_ref().map_or(1.0, Drill::standing);
        target.importance * by.interest * standing * self.news(study)
    }

    fn news(&self, study: &Study) -> f64 {
        let (target, by) = self.parts(study);
        let is_blank = by.levels.len() > 3 && self.group.values(study).iter().any(|value| words::is_blank(value));
        let is_charged = target.is_a_charge() && by.is_named(GOODS) && by.order != Order::Numeric;
        let is_taken = target.nature == Nature::Amount && target.is_named(TAKINGS);
        let is_aside = by.order == Order::Numeric && !target.is_flag() && target.importance < 1.0;
        let outranks = |it: &Measure| it.importance > target.importance && study.summed(it).id == target.id;
        let is_its_rate = |it: &Measure| {
            it.is_rate_of(target) || (it.sources.len() == 1 && it.name.starts_with(&format!("{} per ", target.name)))
        };
        let is_unscaled = study.targets().iter().any(|it| outranks(it) && it.name.contains(" per "))
            || study.measures.iter().any(is_its_rate);
        // A day or a batch with twice the customers, hours or pieces has twice of everything.
        let is_its_size = |scale: &Measure| {
            !scale.is_flag() && !is_money(scale) && scale.unit != Unit::Percent && is_in_proportion(target, scale, by)
        };
        let is_by_size = target.nature == Nature::Amount
            && study.has_days()
            && !study.is_asked_for(by)
            && study.measure_of(by.id).is_some_and(is_its_size);
        let rises = by.order == Order::Numeric && self.is_higher == (self.group.levels[0] > 0);
        let is_by_its_fee = rises && by.is_named(FEES) && is_money(target) && !target.is_named(FEES);
        let factors = [
            (is_by_size || is_by_its_fee, 0.0),
            (is_blank, BLANK_WORTH),
            (by.is_named(hints::SENSITIVE), SENSITIVE_WORTH),
            (is_charged || (is_taken && by.is_named(GOODS)), PRICE_LIST_WORTH),
            (target.importance < 1.0 && target.is_named(WordList("temperature")) && by.is_named(SEASONS), 0.0),
            (is_charged && self.effect > PRICE_LIST, 0.0),
            (by.is_treatment(), TREATMENT_WORTH),
            (study.measure_of(by.id).is_some_and(|other| target.is_peer_of(other)), PEER_WORTH),
            (is_aside, ASIDE_WORTH),
            (is_aside && self.effect > TWINS, TWINS_WORTH),
            (is_unscaled, UNSCALED_WORTH),
            (target.nature == Nature::Amount && by.order == Order::None && study.is_a_key(by), MEAN_OF_CELLS_WORTH),
            (target.is_flag() && by.levels.len() * ROWS_OF_A_MEMBER > study.rows && by.levels.len() > 40, 0.0),
        ];
        factors.into_iter().filter(|(applies, _)| *applies).map(|(_, factor)| factor).product()
    }

    /// Ranks cannot tell a group that is a little above all others from one that is far above them, and a reader can.
    pub(crate) fn felt_effect(&self, study: &Study) -> f64 {
        let (target, breakdown) =
            (self.parts(study).0, &study.contrasts().breakdowns[self.target][self.group.dimension]);
        let (inside, all) = (breakdown.sum(self.group.levels.iter().copied()), breakdown.all);
        let known = target.values.iter().filter(|value| !value.is_nan());
        let spread: f64 = known.map(|value| (value - all.mean()).powi(2)).sum();
        let scale = (inside.rows * (all.rows - inside.rows) / all.rows * spread).sqrt();
        // An experiment is sized to see a small effect, because a small one is worth having.
        let least = if self.parts(study).1.is_treatment() && target.importance >= 1.0 { OF_A_TREATMENT } else { 0.0 };
        self.effect.max(least).max(((inside.value - inside.rows * all.mean()) / scale).abs().min(2.0 * self.effect))
    }

    pub(super) fn promise(&self, study: &Study) -> f64 {
        let (target, by) = self.parts(study);
        // The main target's weak contrasts are examined too, as its reversals hide among them.
        target.importance.powi(if by.is_treatment() { 1 } else { 2 }) * by.interest * target.weigh(self.effect).sqrt()
    }
}
