//! Round ticks for numbers and for time.

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, NaiveTime};
use vouch_evidence::numbers;
use vouch_query::Unit;

use crate::cells::{self, Grain};

const MINUTE: i64 = 60;
const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;

/// A value and its label.
pub type Tick = (f64, String);

/// Maps values to pixels.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    pub values: (f64, f64),
    pub pixels: (f64, f64),
}

impl Scale {
    pub fn at(&self, value: f64) -> f64 {
        let ((low, high), (from, to)) = (self.values, self.pixels);
        from + (to - from) * if high > low { (value - low) / (high - low) } else { 0.5 }
    }
}

/// At most about `most` steps of 1, 2 or 5 times a power of ten, from at or below `low` to at or above `high`.
/// Whole numbers get whole steps.
pub fn ticks((low, high): (f64, f64), most: usize, unit: &Unit, is_whole: bool) -> Vec<Tick> {
    let (low, high) = match high - low {
        span if span > high.abs().max(low.abs()) * 1e-12 && span > 1e-300 => (low, high),
        _ if high.abs() < 1e-280 => (0.0, 1.0),
        _ => (low.min(0.0), high.max(0.0)),
    };
    let least = (high - low) / most.max(1) as f64;
    let power = 10_f64.powf(least.log10().floor());
    let step = [1.0, 2.0, 5.0].into_iter().find(|step| step * power >= least * 0.999).unwrap_or(10.0) * power;
    let step = if is_whole { step.max(1.0) } else { step };
    let (first, last) = ((low / step + 1e-9).floor() as i64, (high / step - 1e-9).ceil() as i64);
    let largest = (first as f64 * step).abs().max((last as f64 * step).abs());
    (first..=last).map(|at| at as f64 * step).map(|value| (value, label(value, step, largest, unit))).collect()
}

/// The labels of an axis share their decimals, or are all shortened to thousands, millions and so on.
fn label(value: f64, step: f64, largest: f64, unit: &Unit) -> String {
    let [value, step, largest] = [value, step, largest].map(|number| number * cells::scale(unit));
    let decimals = |step: f64| (-step.log10() - 1e-9).ceil().max(0.0) as usize;
    let is_shortened = largest >= 1e4 && step >= largest / 200.0;
    let suffix = [(1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")].into_iter().find(|(size, _)| value.abs() >= *size);
    let digits = match (unit, suffix) {
        _ if value == 0.0 => "0".into(),
        _ if largest >= 1e15 || decimals(step) > 8 => format!("{value:.2e}"),
        (Unit::Label, _) => format!("{value:.*}", decimals(step)),
        (_, Some((size, suffix))) if is_shortened => format!("{}{suffix}", (value / size * 1e3).round() / 1e3),
        _ => numbers::grouped(value, decimals(step)),
    };
    cells::with_unit(&digits, unit)
}

fn moment(seconds: f64) -> NaiveDateTime {
    DateTime::from_timestamp(seconds as i64, 0).unwrap_or_default().naive_utc()
}

/// Months since the year 0, on which scale all are equally long.
pub fn month_number(seconds: f64) -> i32 {
    moment(seconds).year() * 12 + moment(seconds).month0() as i32
}

/// At most `most` starts of periods between two moments, no finer than `grain`, and what their labels leave unsaid.
pub fn time_ticks((from, to): (f64, f64), most: usize, grain: Grain) -> (Vec<Tick>, String) {
    let (start, end) = (moment(from), moment(to));
    let least = (to - from) / most.max(1) as f64;
    let finest = match grain {
        Grain::Second => 1,
        Grain::Minute => MINUTE,
        Grain::Day => DAY,
        _ => i64::MAX,
    };
    let steps = [1, 5, 15, 30, MINUTE, 5 * MINUTE, 15 * MINUTE, 30 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR];
    let mut steps = steps.into_iter().chain([DAY, 2 * DAY, 7 * DAY, 14 * DAY]);
    if let Some(step) = steps.find(|step| *step >= finest && *step as f64 >= least) {
        // The epoch was a Thursday, and weeks start on Monday.
        let monday = 4 * DAY;
        let first = (from as i64 - monday + step - 1).div_euclid(step) * step + monday;
        let pattern = |at: NaiveDateTime| match step {
            _ if at.time() == NaiveTime::MIN => "%-d %b",
            MINUTE.. => "%H:%M",
            _ => "%H:%M:%S",
        };
        let tick = |at: i64| (at as f64, moment(at as f64).format(pattern(moment(at as f64))).to_string());
        let unsaid = if step >= DAY { Grain::Year } else { Grain::Day };
        let (first_name, last_name) = (unsaid.name(start), unsaid.name(end));
        let unsaid = if first_name == last_name { first_name } else { format!("{first_name} to {last_name}") };
        return ((first..=to as i64).step_by(step as usize).map(tick).collect(), unsaid);
    }
    let finest = match grain {
        Grain::Year => 12,
        Grain::Quarter => 3,
        _ => 1,
    };
    let years = (0..7).flat_map(|power| [1, 2, 5].map(|years| 12 * years * 10_i32.pow(power)));
    let mut steps = [1, 2, 3, 6].into_iter().chain(years);
    let step = steps.find(|step| *step >= finest && f64::from(*step) * 30.5 * DAY as f64 >= least).unwrap_or(i32::MAX);
    let named = if step >= 12 { Grain::Year } else { grain.max(Grain::Month) };

    let months = (month_number(from).div_euclid(step) * step..=month_number(to)).step_by(step as usize);
    let starts = months.filter_map(|at| NaiveDate::from_ymd_opt(at.div_euclid(12), at.rem_euclid(12) as u32 + 1, 1));
    let starts = starts.map(|day| day.and_time(NaiveTime::MIN)).filter(|at| *at >= start);
    (starts.map(|at| (at.and_utc().timestamp() as f64, named.name(at))).collect(), String::new())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(ticks: Vec<Tick>) -> Vec<String> {
        ticks.into_iter().map(|(_, label)| label).collect()
    }

    #[test]
    fn ticks_are_round_and_carry_their_unit() {
        let dollars = Unit::Currency("$".into());
        assert_eq!(labels(ticks((-17_725.0, 55_617.0), 4, &dollars, false)), ["-$20k", "$0", "$20k", "$40k", "$60k"]);
        assert_eq!(labels(ticks((0.0, 0.012), 3, &Unit::Share, false)), ["0%", "0.5%", "1.0%", "1.5%"]);
        assert_eq!(labels(ticks((0.0, 2.0), 5, &Unit::Count, true)), ["0", "1", "2"]);
        assert_eq!(labels(ticks((1952.0, 2007.0), 3, &Unit::Label, true)), ["1940", "1960", "1980", "2000", "2020"]);
        assert_eq!(labels(ticks((0.0, 1.4e9), 3, &Unit::Plain, false)), ["0", "500M", "1B", "1.5B"]);
        assert_eq!(labels(ticks((7.0, 7.0), 2, &Unit::Plain, false)), ["0", "5", "10"]);
    }

    #[test]
    fn time_ticks_start_periods() {
        let at = |text: &str| text.parse::<NaiveDate>().unwrap().and_time(NaiveTime::MIN).and_utc().timestamp() as f64;
        let (months, _) = time_ticks((at("2023-11-20"), at("2024-10-05")), 4, Grain::Day);
        assert_eq!(labels(months), ["Jan 2024", "Apr 2024", "Jul 2024", "Oct 2024"]);
        let (mondays, year) = time_ticks((at("2024-03-01"), at("2024-03-20")), 4, Grain::Day);
        assert_eq!(
            (labels(mondays), year.as_str()),
            (["4 Mar", "11 Mar", "18 Mar"].map(String::from).to_vec(), "2024")
        );
    }
}
