//! Says what was decided about a table's columns, one line for each kind of decision.

use itertools::Itertools;

use super::convert::Tally;
use super::decide::{Ground, Kind, Reading, Values};
use super::form::{Cell, Form, Quirks};
use super::moment::CENTURY_TURNS_AT;
use super::survey::{Heading, Survey};
use crate::DateOrder;
use crate::wording::{counted, excerpt, listed};

/// Text that is at least this much numbers or dates was probably meant to be nothing else.
const MOSTLY: f64 = 0.6;

/// All that is known of a column once it is loaded.
pub(crate) struct Outcome<'a> {
    pub heading: &'a Heading,
    pub survey: &'a Survey,
    pub reading: &'a Reading,
    pub tally: &'a Tally,
}

pub(crate) fn describe(columns: &[Outcome<'_>]) -> Vec<String> {
    // Columns that share a decision share its line, in which `{}` stands for their names.
    let decisions = columns
        .iter()
        .flat_map(|column| column.decisions().into_iter().map(|line| (line, column.heading.name.as_str())));
    let decisions = decisions.collect_vec();
    let lines = decisions.iter().map(|(line, _)| line).unique().map(|line| {
        let names = decisions.iter().filter(|(other, _)| other == line).map(|(_, name)| *name);
        line.replacen("{}", &listed(names), 1)
    });
    lines.chain(missing_values(columns)).chain(columns.iter().filter_map(Outcome::why_text)).collect()
}

fn missing_values(columns: &[Outcome<'_>]) -> Option<String> {
    let marked = columns.iter().filter(|column| column.tally.marked > 0).collect_vec();
    let mut all = Tally::default();
    marked.iter().for_each(|column| all.merge(column.tally));
    let (markers, names) = (listed(&all.markers), listed(marked.iter().map(|column| &column.heading.name)));
    (all.marked > 0).then(|| format!("read {markers} as missing in {} of {names}", counted(all.marked, "cell")))
}

impl Outcome<'_> {
    fn decisions(&self) -> Vec<String> {
        let values = match &self.reading.kind {
            Kind::Values(values) => values,
            Kind::Blank { has_markers: false } if self.heading.declared.is_none() => {
                return vec!["found no values in {}".into()];
            }
            _ => return Vec::new(),
        };
        let ground = match values.contest {
            Some((_, Ground::Asked)) => ", as asked",
            Some((_, Ground::OtherColumns)) => ", as other columns are written",
            _ => "",
        };
        let order = if values.form == Form::Moment(DateOrder::DayFirst) { "day" } else { "month" };
        let (first_year, last_year) = (1900 + CENTURY_TURNS_AT, 1999 + CENTURY_TURNS_AT);
        let by_quirk = [
            (Quirks::DECIMAL_COMMA, format!("read the commas in {{}} as decimal marks{ground}")),
            (Quirks::THOUSANDS, format!("read the thousands marks in {{}}{ground}")),
            (Quirks::ACCOUNTING_NEGATIVE, "read brackets or a minus after the number as negative in {}".into()),
            (Quirks::ORDERED, format!("read the dates in {{}} as {order} first{ground}")),
            (Quirks::SHORT_YEAR, format!("read the two-digit years in {{}} as {first_year} to {last_year}")),
            (Quirks::MONTH_ONLY, "read each month in {} as its first day".into()),
            (Quirks::OFFSET, "converted the times in {} to UTC".into()),
            (Quirks::NANOSECONDS, "kept the times in {} to the microsecond".into()),
        ];
        let lines = by_quirk.into_iter().filter(|(quirk, _)| self.tally.quirks.has(*quirk)).map(|(_, line)| line);
        lines.chain(self.meaning_of_numbers(values)).collect()
    }

    fn meaning_of_numbers(&self, values: &Values) -> Option<String> {
        match (values.form, values.unit.as_str()) {
            (Form::Counted(count), _) => Some(format!("read the numbers in {{}} as dates: {}", count.name())),
            (_, "") => None,
            (_, "%") => Some("read {} as percentages, so 12% is 12".into()),
            (_, unit) => Some(format!("read {{}} as numbers in {unit}")),
        }
    }

    /// Why a column that looks like numbers or dates is text all the same.
    fn why_text(&self) -> Option<String> {
        let Kind::Words { .. } = self.reading.kind else { return None };
        let (form, fit) = self.survey.fits().min_by_key(|(_, fit)| std::cmp::Reverse(fit.count))?;
        if fit.count == 0 || form == Form::YearSpan || self.heading.promises_versions() {
            return None;
        }
        let name = &self.heading.name;
        let Some((cell, place)) = &fit.misfit else {
            let units = fit.units.iter().map(|unit| if unit.is_empty() { "bare numbers" } else { unit }).join(" and ");
            return Some(format!("{}, because it mixes {units}", kept_as_text(name)));
        };
        let fits_rival = form.rival().is_some_and(|rival| rival.read(Cell::Text(cell)).is_some());
        let cause = match form {
            Form::Moment(_) if fits_rival => "has its day and month the other way round from the others",
            Form::Number(_) if fits_rival && !self.heading.promises_codes() => {
                "has another decimal mark than the others"
            }
            _ if (fit.count as f64) < MOSTLY * self.survey.values as f64 => return None,
            Form::Number(_) if cell.bytes().all(|byte| byte.is_ascii_digit()) => {
                "is a code that would lose digits as a number"
            }
            Form::Number(_) => "is not a number like the others",
            Form::Moment(_) | Form::ShortMonth | Form::YearSpan | Form::Counted(_) => "is not a date like the others",
            Form::Time => "is not a time of day",
            Form::Boolean => "is neither true nor false",
        };
        // The column may turn out to be masked, and no mask would know its digits here.
        let shown = if cell.contains(char::is_numeric) { "a value".into() } else { excerpt(cell) };
        Some(format!("{}, because {shown} ({place}) {cause}", kept_as_text(name)))
    }
}

/// How the note on such a column starts.
pub(crate) fn kept_as_text(column: &str) -> String {
    format!("kept \"{column}\" as text")
}
