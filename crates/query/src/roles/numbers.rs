//! What a column of numbers is: a measure, a label or a part of a time.

use super::hints::*;
use super::prominence::says_nothing;
use super::{FEW_IDS, Seen};
use crate::names::{self, WordList};
use crate::plan::Part;
use crate::{Cells, Column, Role, Type, Unit};

const NOT_IDS: WordList = WordList(
    "aid bid mid paid acid grid valid invalid unpaid prepaid repaid liquid solid fluid lipid humid rapid covid hybrid thyroid",
);
/// A rate of one of these is a price, however small.
const PRICED_BY: WordList = WordList("per unit exchange fx hourly word mileage tariff");
const PLACES: WordList = WordList("continent country region city market");
const JOINTS: WordList = WordList("in to from of per at by on");
const PERIOD: WordList = WordList("time period week day month quarter year date wave step t");

/// The part of the calendar or the clock that a column of whole numbers holds, by its name and its range.
pub fn time_part(column: &Column) -> Option<Part> {
    let stats = column.stats.as_ref()?;
    let (least, most) = (stats.min.as_f64()?, stats.max.as_f64()?);
    let terms = names::terms(&column.name);
    let has = |word: &str| terms.iter().any(|term| term == word);
    let within = |low: f64, high: f64| least >= low && most <= high && least.fract() == 0.0 && most.fract() == 0.0;
    match () {
        () if (has("year") || has("season") || has("vintage")) && within(1000.0, 2200.0) => Some(Part::Year),
        () if is_measure(&terms) => None,
        () if matches!(&terms[..], [only] if WordList("time period date").has(only)) && within(1900.0, 2100.0) => {
            Some(Part::Year)
        }
        () if terms.len() > 1 && terms.last().is_some_and(|last| last == "y") && within(1800.0, 2100.0) => {
            Some(Part::Year)
        }
        // Under a name in another language, only the values tell.
        () if within(1950.0, 2040.0) && stats.distinct >= 5 && says_nothing(&terms) => Some(Part::Year),
        () if (has("weekday") || (has("day") && has("week"))) && within(0.0, 7.0) => Some(Part::Weekday),
        () if (has("yday") || (has("day") && has("year"))) && within(0.0, 366.0) => Some(Part::DayOfYear),
        () if has("day") && within(1.0, 31.0) => Some(Part::Day),
        () if (has("month") || has("mnth")) && within(1.0, 12.0) => Some(Part::Month),
        () if (has("quarter") || has("qtr")) && within(1.0, 4.0) => Some(Part::Quarter),
        () if (has("hour") || has("hr")) && within(0.0, 24.0) => Some(Part::Hour),
        () => None,
    }
}

/// Does the name say that something is measured or counted?
pub fn is_measure(terms: &[String]) -> bool {
    let counts = terms.iter().any(|term| COUNTED.has(term) && term != "sold" && term != "number");
    let lists = [AVERAGED, EARNINGS, MONEY, PRICE, RESULTS, PERFORMANCE, DESCRIPTIVE];
    counts || lists.iter().any(|list| list.has_any(terms)) || terms.iter().any(|term| names::is_plural(term))
}

impl Seen<'_> {
    fn range(&self) -> (f64, f64) {
        (self.stats.min.as_f64().unwrap_or(f64::NAN), self.stats.max.as_f64().unwrap_or(f64::NAN))
    }

    fn numbers(&self) -> impl Iterator<Item = f64> {
        let numbers = if let Some(Cells::Numbers(numbers)) = self.cells { &numbers[..] } else { &[] };
        numbers.iter().copied().filter(|number| !number.is_nan())
    }

    pub(super) fn number_role(&self) -> Role {
        let is_whole = self.column.ty == Type::Integer || self.numbers().all(|number| number.fract() == 0.0);
        if self.column.unit != Unit::Plain && self.column.unit != Unit::Label {
            return self.measure_role(is_whole);
        }
        let label = || self.label_role().filter(|_| is_whole);
        self.time_role(is_whole).or_else(label).unwrap_or_else(|| self.measure_role(is_whole))
    }

    fn time_role(&self, is_whole: bool) -> Option<Role> {
        let (least, most) = self.range();
        let is_period = PERIOD.has_any(&self.terms) && !is_measure(&self.terms);
        let is_clock = || (1300.0..=2400.0).contains(&most) && least >= 0.0 && self.numbers().all(|n| n % 100.0 < 60.0);
        let is_minute = self.terms == ["minute"] || self.terms == ["second"];
        if is_whole
            && (time_part(self.column).is_some()
                || is_minute
                || (is_period && self.last_term() == "time" && is_clock()))
        {
            return Some(Role::TimePart);
        }
        // `lead time` is a measure. A bare `time` is one too, unless its values come round again like periods.
        let is_index = match self.last_term() {
            "time" | "t" => {
                self.terms.len() == 1
                    && ((self.present() >= 8 * self.stats.distinct && self.is_even())
                        || (self.is_dense() && self.is_unique()))
            }
            last => {
                PERIOD.has(last)
                    || matches!(&self.terms[..], [first, next, ..] if first != "time" && PERIOD.has(first) && WordList("of number no id").has(next))
            }
        };
        let is_decimal_year = least >= 1800.0 && most <= 2200.0;
        (is_period && ((is_whole && is_index) || is_decimal_year)).then_some(Role::Time)
    }

    fn most_rows(&self) -> u64 {
        self.stats.common.first().map_or(0, |(_, rows)| *rows)
    }

    /// Its values have about as many rows each, as codes do and the values of a measure do not.
    fn is_even(&self) -> bool {
        self.most_rows() * self.stats.distinct <= 2 * self.present()
    }

    /// Every whole number from its least to its most is there.
    fn is_dense(&self) -> bool {
        let (least, most) = self.range();
        self.stats.distinct as f64 >= 0.98 * (most - least + 1.0)
    }

    /// Long numbers of one length that hardly repeat, under a name that says nothing.
    fn is_serial_number(&self) -> bool {
        let (least, most) = self.range();
        let is_of_one_length = least >= 1e6 && least.log10().floor() == most.log10().floor();
        is_of_one_length
            && self.is_unique()
            && self.present() >= 200
            && !is_measure(&self.terms)
            && says_nothing(&self.terms)
    }

    fn label_role(&self) -> Option<Role> {
        let last = self.last_term();
        let is_id = ID.has(last) && (!["number", "no"].contains(&last) || !is_measure(&self.terms));
        let is_id = is_id || self.terms.first().is_some_and(|first| first == "id" || first == "unnamed");
        let is_id = is_id || (self.terms.iter().any(|term| term == "id") && !is_measure(&self.terms));
        let is_id =
            is_id || (last.ends_with("id") && !NOT_IDS.has(last) && (last.len() > 4 || self.stats.distinct > 10));
        let is_id = is_id
            || (self.stats.distinct > 10
                && ["num", "code"]
                    .iter()
                    .any(|end| last.len() > end.len() && last.trim_end_matches(char::is_numeric).ends_with(end)));
        // `Area code (M49)` says which standard it follows.
        let is_id = is_id || self.column.name.to_lowercase().contains(" code (");
        let counts_from_one = (0.0..=1.0).contains(&self.range().0) && self.is_dense();
        let is_account = self.terms.len() > 1
            && WordList("centre center").has(last)
            && WordList("cost profit work").has(&self.terms[0]);
        // `hotel country` is a country's number, where `miles to city` is a distance.
        let is_a_place = matches!(&self.terms[..], [.., before, place] if PLACES.has(place) && !JOINTS.has(before))
            && !is_measure(&self.terms)
            && self.range().0 <= 1.0;
        if PLACE_CODE.has_any(&self.terms) || self.is_code_of_a_group() || is_account || is_a_place {
            Some(Role::Category)
        } else if is_id
            || (last == "by" && self.terms.len() > 1 && self.terms[0].ends_with("ed") && self.range().0 >= 1e3)
            || (self.terms.len() == 1 && ENTITY.has(last))
            || matches!(self.cells, Some(Cells::Labels { .. }))
        {
            Some(self.id_role())
        } else if self.is_unique()
            && counts_from_one
            && self.present() > 10
            && (last == "index" || !is_measure(&self.terms))
        {
            Some(Role::Identifier)
        } else if self.is_serial_number() {
            Some(self.id_role())
        } else if self.terms.len() == 1 && NUMBERED.has(last) && (self.is_even() || self.range().1 > 30.0) {
            Some(if self.stats.distinct <= 4 * FEW_IDS { Role::Category } else { self.id_role() })
        } else if is_measure(&self.terms) {
            None
        } else if GROUPING.has(last) && self.stats.distinct <= 4 * FEW_IDS && !self.is_unique() {
            Some(Role::Category)
        } else {
            // Numbered things have a few rows each, where the values of a count thin out towards its top.
            let is_numbered =
                counts_from_one && self.stats.distinct > FEW_IDS && self.most_rows() <= 40 && self.terms.len() == 1;
            is_numbered.then_some(Role::Entity)
        }
    }

    fn measure_role(&self, is_whole: bool) -> Role {
        let (terms, stated) = (&self.terms[..], names::unit_in(&self.column.name));
        let is_level = AVERAGED.has_any(terms)
            || matches!(terms, [first, _, ..] if first == "med")
            // `EBITDA total assets` is the one over the other.
            || (matches!(terms, [_, .., total, _] if total == "total") && !is_whole && self.range().1 < 5.0)
            || matches!(self.column.unit, Unit::Percent | Unit::Share)
            || stated == Some(Unit::Percent)
            || matches!(stated, Some(Unit::Named(unit)) if unit.contains('/'))
            || (terms.iter().any(|term| term == "yield") && !terms.iter().any(|term| term == "total"));
        let is_total =
            WordList("total sum amount extended").has_any(terms) || (self.last_term() == "target" && terms.len() > 1);
        let is_described = PRICE.has_any(terms) || DESCRIPTIVE.has_any(terms) || PERFORMANCE.has_any(terms);
        let is_money = matches!(self.column.unit, Unit::Currency(_));
        let is_worth =
            self.last_term() == "value" && [ENTITY, EARNINGS, WordList("dollar")].iter().any(|it| it.has_any(terms));
        let is_count = is_whole && self.range().0 >= 0.0 && terms.iter().any(|term| names::is_plural(term));
        match () {
            () if is_level => Role::Level,
            () if is_total || is_worth || self.last_term() == "population" => Role::Amount,
            () if terms == ["discount"] && self.range().1 > 100.0 => Role::Amount,
            () if is_described => Role::Level,
            () if is_money || is_count || [EARNINGS, MONEY, COUNTED, RESULTS].iter().any(|it| it.has_any(terms)) => {
                Role::Amount
            }
            () => Role::Level,
        }
    }

    pub(super) fn unit(&self, role: Role) -> Unit {
        if !self.column.ty.is_number() {
            return Unit::Plain;
        }
        if !matches!(role, Role::Amount | Role::Level | Role::Weight) {
            return if self.is_flag() { Unit::Plain } else { Unit::Label };
        }
        let (least, most) = self.range();
        let has = |word: &str| self.terms.iter().any(|term| term == word);
        let stated = names::unit_in(&self.column.name);
        let is_percent = stated == Some(Unit::Percent) || has("percent") || has("percentage");
        let is_fraction = least >= -1.0 && most <= 1.0 && self.column.ty == Type::Decimal;
        let is_a_price = self.terms.len() == 1 || PRICED_BY.has_any(&self.terms);
        let is_a_share =
            FRACTION.has_any(&self.terms) || if is_percent { most == 1.0 } else { has("rate") && !is_a_price };
        match stated {
            _ if is_fraction && role == Role::Level && is_a_share => Unit::Share,
            // 0.4 under such a name could be a share or a small percentage, so it is given as it stands.
            _ if is_percent && (is_fraction || (stated.is_none() && least >= 0.0 && most < 3.0)) => Unit::Plain,
            _ if is_percent || (has("rate") && IN_PERCENT.has_any(&self.terms) && most <= 100.0) => Unit::Percent,
            stated => stated.unwrap_or_default(),
        }
    }
}
