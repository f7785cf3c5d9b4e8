//! Counts which forms the cells of a column fit.

use vouch_query::Type;
use vouch_query::names::{self, WordList};

use super::form::{Cell, Form, Parsed, Quirks, Scalar};
use super::missing;
use super::moment::Count;

/// A form that has failed this often, and more often than not, is tried no further.
const ENOUGH_MISFITS: u64 = 20;
/// The last word of a name that promises a date.
const DATE_WORDS: [&str; 9] = ["date", "datetime", "timestamp", "time", "dt", "ts", "at", "on", "dob"];
/// Digits in such a column are not a quantity, so spaces and signs among them are not a number's.
const CODE_WORDS: [&str; 12] =
    ["id", "code", "zip", "postcode", "phone", "telephone", "tel", "fax", "ip", "sku", "ssn", "version"];

const BANDED: WordList = WordList("age period year cohort");

/// What a source says of a column.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Heading {
    pub name: String,
    /// The header is blank here, so the column is left out unless it has a value.
    pub is_unnamed: bool,
    /// The type in a database's schema. Its values may still be of another.
    pub declared: Option<Type>,
    /// From a row of units below the header.
    pub unit: String,
}

impl Heading {
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    fn promises_dates(&self) -> bool {
        let words = names::words(&self.name);
        let by_name = match &words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["day" | "created" | "updated"] | ["date", "of", ..] => true,
            [.., "to" | "per" | "by", _] | [_, .., "time"] => false,
            [.., last] => DATE_WORDS.contains(last),
            [] => false,
        };
        by_name || self.declared.is_some_and(Type::is_moment)
    }

    fn promises_months(&self) -> bool {
        let words = names::words(&self.name);
        WordList("month period yyyymm yearmonth").has_any(&words) && !WordList("day").has_any(&words)
    }

    fn promises_years(&self) -> bool {
        WordList("year yr fy season term session").has_any(&names::words(&self.name)) && !self.promises_months()
    }

    /// Version 4.10 comes after 4.9, and is not 4.1.
    pub(super) fn promises_versions(&self) -> bool {
        let is_version = |last: &String| WordList("version ver release firmware").has(last);
        self.declared.is_none() && names::words(&self.name).last().is_some_and(is_version)
    }

    pub(super) fn promises_codes(&self) -> bool {
        names::words(&self.name).last().is_some_and(|last| CODE_WORDS.contains(&last.as_str()))
    }

    pub(super) fn strictness(&self) -> Strictness {
        match &names::words(&self.name)[..] {
            _ if self.promises_codes() => Strictness::Plain,
            [only] if BANDED.has(only) => Strictness::NoClosingSign,
            [first, last] if BANDED.has(first) && WordList("group band").has(last) => Strictness::NoClosingSign,
            _ => Strictness::Any,
        }
    }
}

/// Which spellings of a number a column's name allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Strictness {
    Any,
    /// An age of `85-` is a band with no upper end.
    NoClosingSign,
    Plain,
}

impl Strictness {
    pub fn admits(self, parsed: &Parsed) -> bool {
        match self {
            Self::Any => true,
            Self::NoClosingSign => !parsed.quirks.has(Quirks::ACCOUNTING_NEGATIVE),
            Self::Plain => parsed.is_plain(),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Survey {
    /// Cells that are not empty.
    pub(super) filled: u64,
    /// Those of them that are no word for "missing" either.
    pub(super) values: u64,
    pub(super) codes: u64,
    fits: [Fit; Form::ALL.len()],
}

#[derive(Clone, Debug, Default)]
pub(super) struct Fit {
    pub count: u64,
    /// The first cell that did not fit, and where it is.
    pub misfit: Option<(String, String)>,
    pub is_wide: bool,
    /// Some time was written with an offset from UTC.
    pub has_offset: bool,
    /// The first few, with an empty one if a number other than zero had none.
    pub units: Vec<String>,
    /// A cell to which the rival form gives another value.
    pub contested: Option<String>,
}

impl Survey {
    /// `place` says where the cell at an index is, as in "line 7".
    pub fn of(heading: &Heading, cells: &[Cell<'_>], place: impl Fn(usize) -> String) -> Self {
        let values: Vec<(usize, Cell)> =
            cells.iter().copied().enumerate().filter(|(_, cell)| !missing::among_values(*cell)).collect();
        let (promises_dates, promises_codes) = (heading.promises_dates(), heading.promises_codes());
        let strictness = heading.strictness();
        let fits = Form::ALL.map(|form| {
            let (mut fit, mut misfits) = (Fit::default(), 0);
            let is_tried = match form {
                Form::Counted(Count::MonthDigits) => heading.promises_months() && !promises_codes,
                Form::Counted(_) => promises_dates,
                Form::YearSpan => heading.promises_years() || values.iter().any(|(_, cell)| *cell != values[0].1),
                Form::ShortMonth => heading.promises_months(),
                _ => true,
            };
            let mut rival = form.rival();
            for (at, cell) in &values {
                let Some(parsed) = form.read(*cell).filter(|parsed| is_tried && strictness.admits(parsed)) else {
                    fit.misfit.get_or_insert_with(|| (cell.text().into_owned(), place(*at)));
                    misfits += 1;
                    if misfits > ENOUGH_MISFITS.max(fit.count) {
                        break;
                    }
                    continue;
                };
                fit.count += 1;
                fit.is_wide |= parsed.value.is_wide();
                fit.has_offset |= parsed.quirks.has(Quirks::OFFSET);
                if !parsed.unit.is_empty() || parsed.value != Scalar::Narrow(0) {
                    fit.add_unit(parsed.unit);
                }
                match rival.map(|rival| rival.read(*cell)) {
                    Some(Some(other)) if other.value != parsed.value => {
                        (fit.contested, rival) = (Some(cell.text().into_owned()), None)
                    }
                    Some(None) => rival = None,
                    _ => {}
                }
            }
            fit
        });
        let is_code = |(_, cell): &&(usize, Cell)| matches!(cell, Cell::Text(text) if missing::is_code(text));
        Self {
            filled: cells.iter().filter(|cell| !cell.is_empty()).count() as u64,
            values: values.len() as u64,
            codes: values.iter().filter(is_code).count() as u64,
            fits,
        }
    }

    pub fn merge(&mut self, later: Self) {
        self.filled += later.filled;
        self.values += later.values;
        self.codes += later.codes;
        for (fit, later) in self.fits.iter_mut().zip(later.fits) {
            fit.count += later.count;
            fit.is_wide |= later.is_wide;
            fit.has_offset |= later.has_offset;
            fit.misfit = fit.misfit.take().or(later.misfit);
            fit.contested = fit.contested.take().or(later.contested);
            later.units.iter().for_each(|unit| fit.add_unit(unit));
        }
    }

    pub(super) fn fits(&self) -> impl Iterator<Item = (Form, &Fit)> {
        Form::ALL.into_iter().zip(&self.fits)
    }

    /// How `form` fits, if it fits every value.
    pub(super) fn whole_fit(&self, form: Form) -> Option<&Fit> {
        self.fits().find(|(other, fit)| *other == form && fit.misfit.is_none() && fit.count > 0).map(|(_, fit)| fit)
    }
}

impl Fit {
    /// Two that differ and the empty one are enough to show that a column mixes units.
    const MOST_UNITS: usize = 3;

    fn add_unit(&mut self, unit: &str) {
        if self.units.len() < Self::MOST_UNITS && !self.units.iter().any(|known| known == unit) {
            self.units.push(unit.to_owned());
        }
    }

    /// The one unit of the column. A bare 0.5 among percentages could be 0.5% or 50%, so that is a mix too.
    pub fn unit(&self) -> Option<&str> {
        match &self.units.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            [] => Some(""),
            [unit] => Some(unit),
            ["", unit] | [unit, ""] if *unit != "%" => Some(unit),
            _ => None,
        }
    }
}
