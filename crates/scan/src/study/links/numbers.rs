//! Two numbers that are near copies, or of which one follows from the other.

use vouch_query::Unit;
use vouch_query::names::{self, WordList};
use vouch_query::roles::{self, hints};

use super::{AGES, Link, SPAN};
use crate::stats::{self, Moments};
use crate::study::cuts::{are_zero_together, bands_of, is_levied_on, is_part_of};
use crate::study::likeness::{Encoded, neighbours};
use crate::study::{MOST_TARGETS, Measure, Nature, ROWS_COMPARED, Study};

/// Two numbers whose means and spreads are within this many times each other's are on one scale.
const LIKE_SCALE: f64 = 1.5;
/// Two series are one if their changes go together this closely.
const IN_STEP: f64 = 0.8;

/// Closer than this, one number was converted from the other.
const CONVERTED: f64 = 0.99;

const DENIALS: WordList = WordList("un dis non in not no");
/// How far a result follows from where it began is a finding.
const BEFOREHAND: WordList = WordList("baseline initial pre pretest");
/// These say what was done to one measure, and make it no yardstick for another.
const FORMS: WordList = WordList("log min max minimum maximum adjusted squared");
const BOUNDS: WordList = WordList("lower upper lb ub lwr upr lcl ucl");
const PORTION: WordList = WordList("percent percentage share proportion");
const TALLY: WordList = WordList("count n number");
/// The lines of a payslip are worked out from each other.
const PAYSLIP: WordList = WordList("salary pay basic tax pension deductions withholding security medicare 401k");
/// These are worked out from whatever they follow closely.
const LEVIES: WordList = WordList("surcharge vat");
/// What a charge is worked out from.
const CHARGED_BY: WordList = WordList(
    "hours days nights minutes km miles distance weight area sqm gb kwh litres liters gallons covers overdue late \
     duration seconds",
);
const USAGE: WordList = WordList("usage consumption kwh therms gallons litres liters minutes gb");

pub(super) struct Numbers<'a> {
    pub study: &'a Study,
    pub a: &'a Measure,
    pub b: &'a Measure,
    /// Their rank correlation.
    pub r: f64,
    /// Their names share a word.
    pub are_akin: bool,
}

impl Numbers<'_> {
    pub fn link(&self) -> Option<Link> {
        let Self { a, b, r, .. } = *self;
        let is_of_dates = |it: &Measure| it.is_duration() && it.sources.len() > 1;
        match () {
            () if (0.7..0.98).contains(&r)
                && self.either(|a, b| a.is_a_charge() && (b.is_duration() || b.is_named(CHARGED_BY))) =>
            {
                Some(Link::Definition)
            }
            // Two dates can follow another column closely without being computed from it.
            () if is_of_dates(a) != is_of_dates(b) => {
                (r > 0.93 && self.rise_together(|it| it.is_duration() || it.is_named(SPAN))).then_some(Link::Copy)
            }
            () if self.either(Measure::is_rate_of) => Some(Link::Definition),
            () if self.are_copies() && !self.study.only_by_size(a, b, r) => {
                // Two series that grow alike each have a course of their own.
                let are_apart = self.study.steps_together(a, b, |it| &it.values).is_some_and(|it| it.abs() < IN_STEP);
                Some(match () {
                    () if are_apart && !self.are_akin => Link::Definition,
                    () if self.were_measured_apart() => Link::Twin,
                    () => Link::Copy,
                })
            }
            () => {
                let is_spurious = || self.study.only_by_size(a, b, r) || self.study.only_by_drift(a, b, r);
                (self.follows() || self.are_akin_and_close() || is_spurious()).then_some(Link::Definition)
            }
        }
    }

    /// Does their arithmetic, or what their names mean, say why they go together?
    fn follows(&self) -> bool {
        self.either(|made, from| self.is_made_from(made, from))
            || self.are_named_alike()
            || self.are_sizes()
            || are_zero_together(self.a, self.b)
    }

    /// Of near copies, does nothing but their closeness say that one comes of the other?
    fn were_measured_apart(&self) -> bool {
        let is_within = |part: &Measure, whole: &Measure| {
            self.are_akin && part.adds_up() && !part.values.iter().zip(&whole.values).any(|(part, whole)| part > whole)
        };
        self.r.abs() < CONVERTED
            // In a log, what goes together so closely is a charge and its base, or a load and its size.
            && !self.study.is_a_log()
            && !self.follows()
            && !self.either(|a, b| a.is_named(hints::SECONDARY) || a.is_a_charge() || is_within(a, b))
    }

    fn are_akin_and_close(&self) -> bool {
        self.are_akin && !(-0.8..=0.7).contains(&self.r)
    }

    fn either(&self, test: impl Fn(&Measure, &Measure) -> bool) -> bool {
        test(self.a, self.b) || test(self.b, self.a)
    }

    fn rise_together(&self, is_of_a_kind: impl Fn(&Measure) -> bool) -> bool {
        self.r > 0.0 && is_of_a_kind(self.a) && is_of_a_kind(self.b)
    }

    fn are_copies(&self) -> bool {
        let Self { study, a, b, r, are_akin } = *self;
        let rows = study.rows.min(ROWS_COMPARED);
        let are_alike = is_money(a) == is_money(b) && a.is_named(AGES) == b.is_named(AGES);
        let is_same_thing = are_akin && a.name.rsplit(' ').next() == b.name.rsplit(' ').next();
        let is_its_share = a.is_named(PORTION) != b.is_named(PORTION) && self.either(|it, _| it.is_named(TALLY));
        // In a table of few measures, one that follows another closely is the finding. Among more, two counts that do so
        // only share a size, and two numbers of one scale measure one thing.
        let near = match study.measures.iter().filter(|it| !it.is_flag()).count() {
            _ if !are_alike => 0.997,
            ..4 => 0.99,
            _ if self.rise_together(Measure::adds_up) || self.rise_together(is_money) => 0.93,
            _ if r > 0.93 && a.is_on_a_scale_with(b, LIKE_SCALE) => 0.93,
            _ => 0.98,
        };
        r.abs() > near
            || stats::correlation(&a.values[..rows], &b.values[..rows]).abs() > 0.9995
            || (r.abs() > 0.9 && self.either(|it, _| it.name == "rank"))
            || (r > 0.85 && (are_akin || is_its_share))
            || ((r > 0.97 || (r > 0.9 && !is_money(a) && !is_money(b))) && a.is_peer_of(b))
            || (is_same_thing && r > 0.6 && a.importance > 0.5)
    }

    fn is_made_from(&self, made: &Measure, from: &Measure) -> bool {
        let is_banded = || self.study.dimension_of(made.id).is_some_and(|by| bands_of(by, &from.values) >= 3);
        // A wait that is never longer than the time to resolve is a part of it.
        let is_timed = |it: &Measure| matches!(&it.unit, Unit::Named(unit) if SPAN.has(unit));
        let mut rows = made.values.iter().zip(&from.values).take(ROWS_COMPARED);
        let is_a_stage =
            self.r > 0.6 && is_timed(made) && made.unit == from.unit && !rows.any(|(part, whole)| part > whole);
        // So are the takings of the first week a part of all takings.
        let is_a_share = || {
            let shares = made.values.iter().zip(&from.values).take(ROWS_COMPARED).map(|(part, whole)| part / whole);
            let [least, usual, most] = {
                let shares = stats::sorted(shares.filter(|share| share.is_finite()));
                [0.0, 0.5, 1.0].map(|at| stats::quantile(&shares, at))
            };
            least >= 0.0 && usual > 0.05 && most <= 1.0
        };
        let are_counts = || {
            [made, from]
                .iter()
                .all(|it| it.values.iter().take(ROWS_COMPARED).all(|it| it.is_nan() || it.fract() == 0.0))
        };
        is_a_stage
            || (self.r > 0.85
                && (is_money(from) || from.is_named(WordList("gross")) || are_counts())
                && from.is_a_size()
                && is_a_share())
            || is_part_of(made, from)
            || (self.r > 0.0 && is_levied_on(made, from))
            || (self.r.abs() > 0.8 && from.id != self.study.measures[0].id && is_banded())
    }

    /// Do their names say why they go together?
    fn are_named_alike(&self) -> bool {
        let Self { a, b, r, .. } = *self;
        let is_period = |it: &Measure| {
            it.name.parse::<u16>().is_ok() || roles::calendar_names(std::slice::from_ref(&it.name)).is_some()
        };
        let is_a_yardstick = |it: &Measure| {
            it.is_named(hints::SECONDARY) && !it.is_named(BEFOREHAND) && (self.are_akin || !it.is_named(FORMS))
        };
        // Shares of one whole can only grow at each other's cost.
        let are_shares = [a, b].iter().all(|it| it.name.ends_with(" share")) || are_opposites(a, b);
        (r < 0.0 && are_shares)
            || (r.abs() > 0.5 && self.either(|it, _| it.is_named(WordList("rank ranking"))))
            || (r > 0.5 && self.rise_together(|it| it.is_named(PAYSLIP)) && (is_money(a) || is_money(b)))
            || (r > 0.5 && self.either(|levy, base| levy.is_named(LEVIES) || (levy.name == "fee" && is_money(base))))
            || (r > 0.7 && is_a_yardstick(a) != is_a_yardstick(b))
            || self.rise_together(is_period)
            || self.rise_together(|it| it.is_named(BOUNDS))
            || self.rise_together(|it| it.is_named(AGES))
    }

    /// Does one only say how large the row is?
    fn are_sizes(&self) -> bool {
        let Self { study, a, b, r, .. } = *self;
        // More units, a higher price or a higher cost on a line make more revenue, and nobody needs to be told.
        let is_volume = |it: &Measure| {
            it.is_named(hints::EARNINGS)
                || it.is_named(WordList("quantity units volume amount subtotal total cost cogs tax"))
        };
        let is_part = |it: &Measure| {
            is_volume(it)
                || it.is_named(WordList("price freight shipping"))
                || (it.nature == Nature::Amount && it.name == "discount")
        };
        let is_size = |it: &Measure| it.nature == Nature::Amount && is_volume(it) && !it.is_named(WordList("tip"));
        let is_usage = |it: &Measure| {
            r > 0.7 && (it.is_named(USAGE) || (it.nature == Nature::Amount && names::is_plural(&it.name)))
        };
        let is_bill = self.either(|a, b| (is_size(a) && is_part(b)) || (is_billed(a) && is_usage(b)));
        // Whatever is counted grows with the population that it is counted in.
        let is_rate =
            |it: &Measure| it.name.contains(" per ") && [a, b].iter().all(|part| it.sources.contains(&part.sources[0]));
        // A total over someone's loans grows with the number of those loans.
        let is_summed_over = |total: &Measure, count: &Measure| {
            total.name.starts_with("total ") && count.name.starts_with("number of ") && total.shares_a_word_with(count)
        };
        // Takings that all but follow a count are that count at the going price.
        let is_its_worth = |worth: &Measure, count: &Measure| {
            (worth.is_named(hints::EARNINGS) || worth.name.ends_with(" value"))
                && !is_money(count)
                && count.nature == Nature::Amount
        };
        (is_bill && r > 0.0 && (is_money(a) || is_money(b)))
            || (r > 0.85 && self.either(is_its_worth))
            || (r > 0.3 && self.either(is_summed_over))
            || (r > 0.7
                && self
                    .either(|part, whole| whole.is_population() || whole.name == "capacity" || is_among(part, whole)))
            || study.measures.iter().take(MOST_TARGETS).any(is_rate)
    }
}

impl Study {
    /// In a panel, does an amount go with another measure only because some members are larger than others?
    fn only_by_size(&self, a: &Measure, b: &Measure, r: f64) -> bool {
        let Some(member) = self.panel.map(|at| &self.dimensions[at]) else { return false };
        let pairs = neighbours(member.codes.iter().map(|&code| code.into()), member.levels.len(), ROWS_COMPARED);
        let changes = pairs.iter().map(|&(x, y)| (a.scores[x] - a.scores[y], b.scores[x] - b.scores[y]));
        let is_size = |it: &Measure| {
            matches!(it.nature, Nature::Amount | Nature::Stock)
                && it.is_a_size()
                && Encoded::Scores(&it.scores).likeness(&pairs) > 0.8
        };
        (is_size(a) || is_size(b)) && Moments::of(changes).correlation() * r.signum() < 0.55
    }

    /// Do two series go together only because both drift, while their changes do not?
    fn only_by_drift(&self, a: &Measure, b: &Measure, r: f64) -> bool {
        self.steps_together(a, b, |it| &it.scores).is_some_and(|together| together * r.signum() < 0.15)
    }

    /// The correlation of two smooth series' changes. None for any other measures.
    fn steps_together(&self, a: &Measure, b: &Measure, of: impl Fn(&Measure) -> &[f64]) -> Option<f64> {
        let step = |(x, y): (usize, usize)| (of(a)[x] - of(a)[y], of(b)[x] - of(b)[y]);
        (a.persistence.min(b.persistence) >= 0.95)
            .then(|| Moments::of(self.successive_rows().into_iter().map(step)).correlation())
    }
}

pub(crate) fn is_money(measure: &Measure) -> bool {
    hints::is_money(&measure.terms) || measure.name.strip_suffix(" total").is_some_and(|whose| hints::ENTITY.has(whose))
}

fn is_billed(measure: &Measure) -> bool {
    measure.nature == Nature::Amount && is_money(measure)
}

/// Is one a count that a column named `total` includes?
fn is_among(part: &Measure, whole: &Measure) -> bool {
    let mut pairs = part.values.iter().zip(&whole.values).take(ROWS_COMPARED).filter(|(a, b)| !(*a + *b).is_nan());
    let is_within = |(part, whole): (&f64, &f64)| part.fract() == 0.0 && whole.fract() == 0.0 && part <= whole;
    whole.is_named(WordList("total")) && !is_money(whole) && !part.is_named(hints::DESCRIPTIVE) && pairs.all(is_within)
}

/// `approve` and `disapprove`.
fn are_opposites(a: &Measure, b: &Measure) -> bool {
    let denies = |no: &Measure, yes: &Measure| no.name.strip_suffix(&yes.name).is_some_and(|it| DENIALS.has(it.trim()));
    denies(a, b) || denies(b, a)
}
