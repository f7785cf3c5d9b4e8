//! The periods and calendar parts that a table's dates give.

use std::rc::Rc;

use chrono::NaiveDate;
use vouch_query::calendar::{self, MONTHS, Period, WEEKDAYS};
use vouch_query::plan::{Function, Grain, Part};
use vouch_query::{Column, ColumnRef, Expr, Role, Timeline, Type, Value, names, roles};

use super::Scope;
use crate::question::{Clock, Facts, Field, Kind, header};
use crate::text::Text;

const SOLD: names::WordList = names::WordList("sold sale sales");

/// Up to so many days, a line has a point for each day, week or month.
const GRAINS: [(i64, Grain); 3] = [(62, Grain::Day), (150, Grain::Week), (3700, Grain::Month)];

impl Scope<'_> {
    /// A year and a month in columns of their own come first, as a timestamp beside them may be in another zone.
    pub(super) fn main_clock(&self) -> Option<Clock> {
        let lines = Timeline::all(self.catalog, &self.table.name);
        let mut lines = lines.iter().filter(|line| line.finest.is_some() && self.reaches(&line.columns[0].table));
        let first = lines.next()?;
        let has_parts = |line: &&Timeline| line.columns.len() > 1 && line.columns[0].table == first.columns[0].table;
        self.clock_of(lines.find(has_parts).unwrap_or(first))
    }

    /// The names of the table's columns of years, where it has several and no date. Sales go by the year sold.
    pub fn rival_years(&self, text: &Text) -> Vec<String> {
        let lines = Timeline::all(self.catalog, &self.table.name);
        let years =
            lines.iter().filter(|line| line.columns[0].table == self.table.name && line.finest > Some(Grain::Day));
        let years: Vec<String> = years.map(|line| line.columns[0].column.clone()).collect();
        let has_date = self.clock.as_ref().is_some_and(|clock| clock.year.is_none());
        let is_plain = years.iter().any(|year| names::terms(year) == ["year"]);
        let is_of_sales = text.words.iter().any(|word| SOLD.has(&word.text))
            && self.clock.as_ref().is_some_and(|clock| SOLD.has_any(&names::words(&clock.column.column)));
        if years.len() < 2 || has_date || is_plain || is_of_sales { Vec::new() } else { years }
    }

    fn clock_of(&self, line: &Timeline) -> Option<Clock> {
        let first = line.columns.first()?;
        let column = self.catalog.column(first)?;
        let stats = column.stats.as_ref()?;
        let mut clock = Clock {
            name: names::spoken(&first.column),
            moment: line.expr.clone(),
            finest: line.finest?,
            year: None,
            column: first.clone(),
            covered: stats.min.as_date().zip(stats.max.as_date()).map(|(first, last)| Period::between(first, last)),
            is_covered_exactly: !stats.sampled,
        };
        if column.ty.is_moment() {
            clock.finest = spacing(column);
            clock.covered = clock.covered.map(|days| clock.whole_periods(days));
            return Some(clock);
        }
        if column.ty == Type::Text {
            let starts = || stats.common.iter().filter_map(|(label, _)| Timeline::quarter_start(label.as_str()?));
            let days = starts().min().zip(starts().max()).map(|(first, last)| Period::between(first, last));
            clock.covered = days.map(|days| clock.whole_periods(days));
            return Some(clock);
        }
        let start = |year: &Value| NaiveDate::from_ymd_opt(year.as_f64()? as i32, 1, 1);
        let years = start(&stats.min).zip(start(&stats.max));
        clock.covered = years.map(|(first, last)| Period { start: first, end: Grain::Year.add(last, 1) });
        clock.year = Some(first.expr());
        if let Expr::Call(Function::MakeDate, parts) = &line.expr
            && let ([year, _], [_, month, _]) = (&line.columns[..], &parts[..])
        {
            (clock.name, clock.is_covered_exactly) = ("date".into(), false);
            if let Some(day) = self.part_column(Part::Day).filter(|day| day.table == year.table) {
                clock.moment = Expr::Call(Function::MakeDate, vec![year.expr(), month.clone(), day.expr()]);
                clock.finest = Grain::Day;
            }
        }
        Some(clock)
    }

    /// Marks a column that holds dates, years or another part of the calendar.
    pub(super) fn tell_time(&self, facts: &mut Facts, column: &Column) {
        let Some(at) = &facts.column else { return };
        let is_part = column.ty == Type::Integer && matches!(column.role, Role::Time | Role::TimePart | Role::Constant);
        let part = roles::time_part(column).filter(|_| is_part);
        if column.ty.is_moment() || part == Some(Part::Year) {
            facts.clock = Timeline::for_column(self.catalog, at).and_then(|line| self.clock_of(&line));
            facts.order = Some(facts.expr.clone());
        }
        let of_quarters = (column.ty == Type::Text).then(|| Timeline::for_column(self.catalog, at)).flatten();
        if let Some(clock) = of_quarters.and_then(|line| self.clock_of(&line)) {
            facts.shown.push(("first_day".into(), clock.moment.clone()));
            (facts.kind, facts.order) = (Kind::Period(clock.finest), Some(clock.moment.clone()));
            facts.clock = Some(clock);
        }
        if holds_labelled_years(column) {
            (facts.kind, facts.order) = (Kind::Part(Part::Year), Some(facts.expr.clone()));
        }
        match part {
            Some(Part::Year) if facts.clock.is_some() => facts.kind = Kind::Period(Grain::Year),
            Some(Part::Month) => {
                (facts.kind, facts.calendar) = (Kind::Part(Part::Month), (1..=12).map(Value::Int).collect())
            }
            Some(part) => facts.kind = Kind::Part(part),
            None => {}
        }
    }

    fn part_column(&self, part: Part) -> Option<ColumnRef> {
        let is_part = |column: &&Column| match &column.stats {
            Some(stats) if column.ty == Type::Text && stats.distinct <= 12 => {
                let labels: Vec<String> = stats.common.iter().map(|(value, _)| value.to_string()).collect();
                roles::calendar_names(&labels).is_some_and(|(found, _)| found == part)
            }
            _ => {
                matches!(column.role, Role::Time | Role::TimePart | Role::Constant)
                    && roles::time_part(column) == Some(part)
            }
        };
        let shortest = self.table.columns.iter().filter(is_part).min_by_key(|column| column.name.len());
        shortest.map(|column| self.at(column))
    }

    /// The month, weekday or hour: a column of its own, or else a part of the date.
    pub fn part(&self, part: Part) -> Option<Field> {
        let own = self.part_column(part).and_then(|at| self.field(&at));
        // A weekday's number does not say which day it is.
        let own = own.filter(|field| part != Part::Weekday || !field.calendar.is_empty() || self.clock.is_none());
        own.or_else(|| self.whole_hours().filter(|_| part == Part::Hour)).or_else(|| {
            let has_hours = |at: &ColumnRef| self.catalog.column(at).is_some_and(|column| column.ty == Type::Timestamp);
            self.clock.as_ref().filter(|clock| part != Part::Hour || has_hours(&clock.column))?.part(part)
        })
    }

    /// The hour of the day, from a column that holds it with decimals.
    fn whole_hours(&self) -> Option<Field> {
        let column =
            self.table.columns.iter().find(|it| it.ty == Type::Decimal && names::words(&it.name) == ["hour"])?;
        let range = self.field(&self.at(column))?.range.filter(|(least, most)| *least >= 0.0 && *most <= 24.0);
        let expr = self.at(column).expr().call(Function::Floor);
        let facts = Facts::derived("hour", Kind::Part(Part::Hour), expr.clone(), Type::Integer);
        range.map(|_| Rc::new(Facts { order: Some(expr), range, ..facts }))
    }

    /// The groups of "monthly" or "by year". A table of one year that has a column of months is split by that.
    pub fn period(&self, grain: Grain) -> Option<Field> {
        let is_one_year =
            |clock: &Clock| clock.year.is_some() && clock.covered.and_then(Period::grain) == Some(Grain::Year);
        let months =
            (grain == Grain::Month && self.clock.as_ref().is_none_or(is_one_year)).then(|| self.part(Part::Month));
        let years = self.clock.as_ref().filter(|clock| grain == Grain::Year && clock.year.is_some());
        let period = months.flatten().or_else(|| self.field(&years?.column));
        period
            .or_else(|| self.clock.as_ref()?.period(grain))
            .or_else(|| self.labelled_years().filter(|_| grain == Grain::Year))
    }

    /// Seasons or financial years. They give no clock, as a year or a date can fall in either of two.
    fn labelled_years(&self) -> Option<Field> {
        self.field(&self.at(self.table.columns.iter().find(|column| holds_labelled_years(column))?))
    }

    /// The groups of "over time".
    pub fn timeline(&self) -> Option<Field> {
        let is_time = |column: &&Column| {
            column.ty.is_number()
                && (column.role == Role::Time || matches!(&names::terms(&column.name)[..], [only] if only == "year"))
        };
        match &self.clock {
            Some(clock) => self.period(clock.fitting_grain(clock.covered)),
            None => self.table.columns.iter().find(is_time).and_then(|column| self.field(&self.at(column))),
        }
        .or_else(|| self.labelled_years())
        .or_else(|| self.part(Part::Month))
    }

    pub fn covers_year(&self, year: f64) -> bool {
        let year = NaiveDate::from_ymd_opt(year as i32, 1, 1)
            .filter(|_| year.fract() == 0.0)
            .map(|start| Period::of(Grain::Year, start));
        self.clock.as_ref().and_then(|clock| clock.covered?.overlap(year?)).is_some()
    }

    /// Is each row one day, month or year?
    pub fn is_series(&self) -> bool {
        self.clock.as_ref().and_then(|clock| self.field(&clock.column)).is_some_and(|date| date.is_unique)
    }

    /// The last such month that the data reaches, counted from 1.
    pub fn latest_month(&self, month: u32) -> Option<Period> {
        let last = self.clock.as_ref()?.covered?.last_day();
        let months = (0..12).map(|back| Period::of(Grain::Month, Grain::Month.add(last, -back)));
        months.into_iter().find(|period| chrono::Datelike::month(&period.start) == month)
    }
}

fn holds_labelled_years(column: &Column) -> bool {
    let is_year = |label: &Value| label.as_str().and_then(calendar::labelled_year).is_some();
    column.stats.as_ref().is_some_and(|stats| is_year(&stats.min) && stats.common.iter().all(|(it, _)| is_year(it)))
}

/// Dates that all fall on the first of a month are those of a table of months.
fn spacing(column: &Column) -> Grain {
    let days: Vec<NaiveDate> =
        column.stats.iter().flat_map(|stats| &stats.common).filter_map(|(day, _)| day.as_date()).collect();
    let fits = |grain: &Grain| days.len() > 2 && days.iter().all(|day| grain.start_of(*day) == *day);
    [Grain::Year, Grain::Quarter, Grain::Month].into_iter().find(fits).unwrap_or(Grain::Day)
}

impl Clock {
    /// `days`, widened to the periods that its rows stand for.
    pub fn whole_periods(&self, days: Period) -> Period {
        Period { start: self.finest.start_of(days.start), end: Period::of(self.finest, days.last_day()).end }
    }

    /// Can it tell the rows of this period from those around it?
    pub fn resolves(&self, period: Period) -> bool {
        self.whole_periods(period) == period
    }

    pub fn fitting_grain(&self, days: Option<Period>) -> Grain {
        let days = days.map_or(365, Period::days);
        GRAINS.into_iter().find(|(most, _)| days <= *most).map_or(Grain::Year, |(_, grain)| grain).max(self.finest)
    }

    pub fn period(&self, grain: Grain) -> Option<Field> {
        let (expr, ty) = match grain {
            Grain::Year => (self.year_number(), Type::Integer),
            _ => (self.moment.clone().period(grain), Type::Date),
        };
        let facts = Facts::derived(grain.name(), Kind::Period(grain), expr.clone(), ty);
        (grain >= self.finest).then(|| Rc::new(Facts { order: Some(expr), clock: Some(self.clone()), ..facts }))
    }

    fn year_number(&self) -> Expr {
        self.year.clone().unwrap_or_else(|| self.moment.clone().part(Part::Year))
    }

    pub fn decade(&self) -> Field {
        let expr = self.year_number() - Expr::Call(Function::Modulo, vec![self.year_number(), 10.into()]);
        Rc::new(Facts {
            order: Some(expr.clone()),
            ..Facts::derived("decade", Kind::Part(Part::Year), expr, Type::Integer)
        })
    }

    fn part(&self, part: Part) -> Option<Field> {
        let (name, needs, labels): (_, _, &[&str]) = match part {
            Part::Quarter => ("quarter", Grain::Quarter, &[]),
            Part::Month => ("month", Grain::Month, &MONTHS),
            Part::Weekday => ("weekday", Grain::Day, &WEEKDAYS),
            Part::Hour => ("hour", Grain::Day, &[]),
            Part::Day => ("day of the month", Grain::Day, &[]),
            Part::Year | Part::DayOfYear => return None,
        };
        let expr = self.moment.clone().part(part);
        let mut facts =
            Facts { order: Some(expr.clone()), ..Facts::derived(name, Kind::Part(part), expr.clone(), Type::Integer) };
        if !labels.is_empty() {
            let named = labels.iter().zip(1..).map(|(label, place)| (expr.clone().equals(place), Expr::from(*label)));
            facts.shown =
                vec![(header(name), Expr::Case(named.collect(), None)), (header(&format!("{name} number")), expr)];
            facts.calendar = (1..=labels.len() as i64).map(Value::Int).collect();
        }
        (self.finest <= needs).then(|| Rc::new(facts))
    }
}
