//! Calendar periods, their arithmetic and their names.

use chrono::{Datelike, Days, Months, NaiveDate, TimeDelta};
use serde::{Deserialize, Serialize};

use crate::Expr;
use crate::plan::Grain;

pub const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

/// From Monday.
pub const WEEKDAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

/// 2019 for a season or a financial year such as `2019-20` or `2019/2020`.
pub fn first_of_two_years(label: &str) -> Option<i32> {
    let (first, second) = label.split_once(['-', '/', '–']).filter(|(first, _)| first.len() == 4)?;
    let (year, next): (i32, i32) = (first.parse().ok()?, second.parse().ok()?);
    let follows = match second.len() {
        2 => next == (year + 1) % 100,
        _ => next == year + 1,
    };
    (follows && (1000..=2200).contains(&year)).then_some(year)
}

/// The first year in the label of a season or a financial year: `2019-20`, `FY2019`, `FY19`.
pub fn labelled_year(label: &str) -> Option<i32> {
    let label = label.trim_end_matches('*');
    let bare = ["FY", "fy", "AY", "YR"].iter().find_map(|start| label.strip_prefix(start)).map(str::trim_start);
    let alone = || bare?.parse().ok().map(|year: i32| if year < 100 { 2000 + year } else { year });
    first_of_two_years(bare.unwrap_or(label)).or_else(alone)
}

/// `3 March 2024`.
pub fn day_name(day: NaiveDate) -> String {
    format!("{} {}", day.day(), month_name(day))
}

fn month_name(day: NaiveDate) -> String {
    format!("{} {}", MONTHS[day.month0() as usize], day.year())
}

impl Grain {
    /// From the shortest to the longest.
    pub const ALL: [Self; 5] = [Self::Day, Self::Week, Self::Month, Self::Quarter, Self::Year];

    /// The first day of the period that `day` falls in.
    pub fn start_of(self, day: NaiveDate) -> NaiveDate {
        let start = match (self, self.months()) {
            (_, Some(months)) => NaiveDate::from_ymd_opt(day.year(), day.month0() / months * months + 1, 1),
            (Self::Week, _) => day.checked_sub_days(Days::new(day.weekday().num_days_from_monday().into())),
            _ => Some(day),
        };
        start.unwrap_or(day)
    }

    /// `day`, moved by this many periods. It stops at the ends of the calendar.
    pub fn add(self, day: NaiveDate, periods: i64) -> NaiveDate {
        let moved = match self.months() {
            Some(months) => {
                let months = u32::try_from(periods.unsigned_abs().saturating_mul(months.into())).ok().map(Months::new);
                months.and_then(|by| if periods < 0 { day.checked_sub_months(by) } else { day.checked_add_months(by) })
            }
            None => TimeDelta::try_days(periods.saturating_mul(self.days() as i64))
                .and_then(|by| day.checked_add_signed(by)),
        };
        moved.unwrap_or(if periods < 0 { NaiveDate::MIN } else { NaiveDate::MAX })
    }

    /// How many periods lie from the one that holds `first` to the one that holds `last`.
    pub fn between(self, first: NaiveDate, last: NaiveDate) -> i64 {
        let (first, last) = (self.start_of(first), self.start_of(last));
        let month = |day: NaiveDate| i64::from(day.year()) * 12 + i64::from(day.month0());
        match self.months() {
            Some(months) => (month(last) - month(first)) / i64::from(months),
            None => (last - first).num_days() / self.days() as i64,
        }
    }

    /// The mean length of a period.
    pub fn days(self) -> f64 {
        match (self, self.months()) {
            (_, Some(months)) => f64::from(months) * 365.25 / 12.0,
            (Self::Week, _) => 7.0,
            _ => 1.0,
        }
    }

    fn months(self) -> Option<u32> {
        match self {
            Self::Day | Self::Week => None,
            Self::Month => Some(1),
            Self::Quarter => Some(3),
            Self::Year => Some(12),
        }
    }
}

/// The days from `start` up to, but without, `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Period {
    pub start: NaiveDate,
    pub end: NaiveDate,
}

impl Period {
    /// The day, week, month, quarter or year that `day` falls in.
    pub fn of(grain: Grain, day: NaiveDate) -> Self {
        let start = grain.start_of(day);
        Self { start, end: grain.add(start, 1) }
    }

    /// With both days in it.
    pub fn between(first: NaiveDate, last: NaiveDate) -> Self {
        Self { start: first, end: Grain::Day.add(last, 1) }
    }

    pub fn last_day(self) -> NaiveDate {
        Grain::Day.add(self.end, -1)
    }

    pub fn days(self) -> i64 {
        (self.end - self.start).num_days()
    }

    pub fn contains(self, day: NaiveDate) -> bool {
        (self.start..self.end).contains(&day)
    }

    /// The days that both hold, if there are any.
    pub fn overlap(self, other: Self) -> Option<Self> {
        Some(Self { start: self.start.max(other.start), end: self.end.min(other.end) }).filter(|both| both.days() > 0)
    }

    /// The condition that a date or timestamp falls in this period.
    pub fn holds(self, time: Expr) -> Expr {
        time.within(self.start, self.end)
    }

    /// The grain of which this is exactly one period.
    pub fn grain(self) -> Option<Grain> {
        Grain::ALL.into_iter().find(|&grain| Self::of(grain, self.start) == self)
    }

    pub fn shifted(self, grain: Grain, periods: i64) -> Self {
        Self { start: grain.add(self.start, periods), end: grain.add(self.end, periods) }
    }

    /// The period of the same length that ends where this starts, in whole months where this is.
    pub fn previous(self) -> Self {
        let grain = if self.start.day() == self.end.day() { Grain::Month } else { Grain::Day };
        self.shifted(grain, -grain.between(self.start, self.end))
    }

    /// A week is moved by whole weeks, so that it keeps its weekdays.
    pub fn year_before(self) -> Self {
        match self.grain() {
            Some(Grain::Week) => self.shifted(Grain::Week, -52),
            _ => Self::between(Grain::Year.add(self.start, -1), self.last_day_a_year_before()),
        }
    }

    fn last_day_a_year_before(self) -> NaiveDate {
        // A period that ends with February keeps a leap day.
        match self.end.day() {
            1 => Grain::Day.add(Grain::Year.add(self.end, -1), -1),
            _ => Grain::Year.add(self.last_day(), -1),
        }
    }

    /// Cut short after `last_day`.
    pub fn through(self, last_day: NaiveDate) -> Self {
        Self { end: self.end.min(Grain::Day.add(last_day, 1)), ..self }
    }

    /// The part of `other` that reaches as far into it as this does into its own month, quarter or year.
    pub fn same_days_of(self, other: Self) -> Self {
        let in_months = self.start.day() == 1 && other.start.day() == 1;
        let grain = if in_months { Grain::Month } else { Grain::Day };
        let last_day = grain.add(self.last_day(), grain.between(self.start, other.start));
        if in_months && self.end.day() == 1 {
            other.through(Self::of(grain, last_day).last_day())
        } else {
            other.through(last_day)
        }
    }

    /// `March 2024`, `Q1 2024`, `the week of 4 March 2024`, `January to June 2024`, `1 to 15 March 2024`.
    pub fn name(self) -> String {
        let (first, last) = (self.start, self.last_day());
        match self.grain() {
            Some(Grain::Day) => day_name(first),
            Some(Grain::Week) => format!("the week of {}", day_name(first)),
            Some(Grain::Month) => month_name(first),
            Some(Grain::Quarter) => format!("Q{} {}", first.quarter(), first.year()),
            Some(Grain::Year) => first.year().to_string(),
            None => {
                let (from, to) = self.ends(first, last);
                format!("{from} to {to}")
            }
        }
    }

    /// The first and last year, month or day, with what they share said once.
    fn ends(self, first: NaiveDate, last: NaiveDate) -> (String, String) {
        let is_whole = |grain: Grain| [self.start, self.end].into_iter().all(|day| grain.start_of(day) == day);
        let (same_year, month) = (first.year() == last.year(), MONTHS[first.month0() as usize]);
        if is_whole(Grain::Year) {
            (first.year().to_string(), last.year().to_string())
        } else if is_whole(Grain::Month) {
            (if same_year { month.into() } else { month_name(first) }, month_name(last))
        } else if same_year && first.month() == last.month() {
            (first.day().to_string(), day_name(last))
        } else {
            (if same_year { format!("{} {month}", first.day()) } else { day_name(first) }, day_name(last))
        }
    }

    /// Its name after the fitting preposition: `in March 2024`, `on 3 May 2024`, `from 1 to 15 May 2024`.
    pub fn during(self) -> String {
        let preposition = match self.grain() {
            Some(Grain::Day) => "on",
            Some(_) => "in",
            None => "from",
        };
        format!("{preposition} {}", self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn days(first: &str, last: &str) -> Period {
        Period::between(first.parse().unwrap(), last.parse().unwrap())
    }

    #[test]
    fn periods_are_named_as_people_say_them() {
        for (first, last, said) in [
            ("2024-03-03", "2024-03-03", "on 3 March 2024"),
            ("2024-03-04", "2024-03-10", "in the week of 4 March 2024"),
            ("2024-02-01", "2024-02-29", "in February 2024"),
            ("2024-04-01", "2024-06-30", "in Q2 2024"),
            ("2024-01-01", "2024-12-31", "in 2024"),
            ("2021-01-01", "2024-12-31", "from 2021 to 2024"),
            ("2024-01-01", "2024-06-30", "from January to June 2024"),
            ("2023-11-01", "2024-01-31", "from November 2023 to January 2024"),
            ("2024-03-01", "2024-03-15", "from 1 to 15 March 2024"),
            ("2024-01-01", "2024-03-15", "from 1 January to 15 March 2024"),
        ] {
            assert_eq!(days(first, last).during(), said);
        }
    }

    #[test]
    fn earlier_periods_keep_whole_months_and_leap_days() {
        assert_eq!(days("2024-03-01", "2024-03-31").previous(), days("2024-02-01", "2024-02-29"));
        assert_eq!(days("2024-03-05", "2024-03-14").previous(), days("2024-02-24", "2024-03-04"));
        assert_eq!(days("2025-02-01", "2025-02-28").year_before(), days("2024-02-01", "2024-02-29"));
        assert_eq!(days("2024-02-28", "2024-02-28").year_before(), days("2023-02-28", "2023-02-28"));
        assert_eq!(days("2024-03-04", "2024-03-10").year_before(), days("2023-03-06", "2023-03-12"));
    }

    #[test]
    fn a_partial_period_is_matched_by_the_same_days() {
        let february = days("2023-02-01", "2023-02-28");
        assert_eq!(days("2023-03-01", "2023-03-15").same_days_of(february), days("2023-02-01", "2023-02-15"));
        assert_eq!(days("2023-03-01", "2023-03-30").same_days_of(february), february);
        let year = days("2023-01-01", "2023-12-31");
        assert_eq!(days("2024-01-01", "2024-07-25").same_days_of(year), days("2023-01-01", "2023-07-25"));
    }

    #[test]
    fn arithmetic_stops_at_the_ends_of_the_calendar() {
        let day = NaiveDate::default();
        assert_eq!(Grain::Year.add(day, i64::MAX), NaiveDate::MAX);
        assert_eq!(Grain::Week.add(day, i64::MIN), NaiveDate::MIN);
    }
}
