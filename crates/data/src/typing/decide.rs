//! From the surveys of a table's columns to the way that each is read.

use vouch_query::{Column, Type};

use super::form::{Cell, Form};
use super::number::{self, DecimalMark};
use super::survey::{Heading, Strictness, Survey};
use crate::{DateOrder, Error};

/// What is known of a table's spelling from outside its cells.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Conventions {
    pub dates: Option<DateOrder>,
    pub decimal_mark: Option<DecimalMark>,
    pub separator: Option<u8>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Reading {
    pub ty: Type,
    pub(super) kind: Kind,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Kind {
    /// No value has been seen.
    Blank {
        has_markers: bool,
    },
    Words {
        na_is_missing: bool,
    },
    /// A database's text, in which nothing stands for anything else.
    Verbatim,
    Values(Values),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Values {
    pub form: Form,
    pub unit: String,
    /// Its hours are no longer those that were written.
    pub is_in_utc: bool,
    pub strictness: Strictness,
    /// Another form that has fitted every cell so far.
    pub rival: Option<Form>,
    /// A cell that the rival reads otherwise, and why `form` was chosen all the same.
    pub contest: Option<(String, Ground)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ground {
    Asked,
    OtherColumns,
    Custom,
    /// Nothing says which is right. Unless a later cell does, the table is refused.
    None,
}

pub(crate) fn decide(columns: &[(Heading, Survey)], conventions: Conventions) -> Vec<Reading> {
    let proves = |form: Form| {
        let only_fits = |survey: &Survey| {
            survey.whole_fit(form).is_some() && form.rival().and_then(|rival| survey.whole_fit(rival)).is_none()
        };
        columns.iter().any(|(heading, survey)| only_fits(survey) && !heading.promises_codes())
    };
    let proven: Vec<Form> = Form::ALL.into_iter().filter(|form| form.rival().is_some() && proves(*form)).collect();
    let reading = |(heading, survey): &(Heading, Survey)| {
        let is_verbatim = heading.declared == Some(Type::Text);
        match values(heading, survey, conventions, &proven) {
            Some((ty, values)) => Reading { ty, kind: Kind::Values(values) },
            None if survey.values == 0 && !(is_verbatim && survey.filled > 0) => Reading {
                ty: heading.declared.unwrap_or_default(),
                kind: Kind::Blank { has_markers: survey.filled > 0 },
            },
            None if is_verbatim => Reading { ty: Type::Text, kind: Kind::Verbatim },
            None => Reading { ty: Type::Text, kind: Kind::Words { na_is_missing: survey.codes * 2 < survey.values } },
        }
    };
    columns.iter().map(reading).collect()
}

fn values(heading: &Heading, survey: &Survey, conventions: Conventions, proven: &[Form]) -> Option<(Type, Values)> {
    let (mut form, mut fit) = Form::ALL.into_iter().find_map(|form| Some((form, survey.whole_fit(form)?)))?;
    let mut rival = form.rival().filter(|rival| survey.whole_fit(*rival).is_some());
    let mut contest = None;
    if let (Some(other), Some(example)) = (rival, &fit.contested) {
        let (chosen, ground) = choose([form, other], example, conventions, proven);
        contest = Some((example.clone(), ground));
        (form, fit, rival) = (chosen, survey.whole_fit(chosen)?, chosen.rival());
    }
    let ty = form.ty(fit.is_wide || heading.declared == Some(form.ty(true)));
    let unit = fit.unit()?.to_owned();
    // A schema that keeps digits as text means them as codes. Dates are text only because SQLite has no other way.
    let is_code = (ty == Type::Integer && unit.is_empty()) || matches!(form, Form::Counted(_) | Form::Boolean);
    let is_kept_as_text = ty == Type::Text
        || (ty == Type::Decimal && heading.promises_versions())
        || (heading.declared == Some(Type::Text) && is_code);
    (!is_kept_as_text).then(|| {
        (ty, Values { form, unit, is_in_utc: fit.has_offset, strictness: heading.strictness(), rival, contest })
    })
}

/// Chooses between two forms that both fit a whole column, and that read `example` differently.
fn choose(forms: [Form; 2], example: &str, conventions: Conventions, proven: &[Form]) -> (Form, Ground) {
    let asked = [conventions.dates.map(Form::Moment), conventions.decimal_mark.map(Form::Number)];
    if let Some(form) = forms.into_iter().find(|form| asked.contains(&Some(*form))) {
        return (form, Ground::Asked);
    }
    let (point, comma) = (Form::Number(DecimalMark::Point), Form::Number(DecimalMark::Comma));
    let is_customary = forms[0] == point
        && match conventions.separator {
            _ if example.contains(['$', '£']) && !example.contains("R$") => true,
            Some(b',') => true,
            Some(b';') => false,
            _ => !example.contains(','),
        };
    match forms.map(|form| proven.contains(&form)) {
        [true, false] => (forms[0], Ground::OtherColumns),
        // Between commas, a column of "1,2" may be a list, which says nothing of the numbers beside it.
        [false, true] if forms[1] == comma && conventions.separator == Some(b',') => (point, Ground::None),
        [false, true] => (forms[1], Ground::OtherColumns),
        _ => (forms[0], if is_customary { Ground::Custom } else { Ground::None }),
    }
}

impl Reading {
    pub fn is_blank(&self) -> bool {
        matches!(self.kind, Kind::Blank { .. })
    }

    pub fn column(&self, heading: &Heading) -> Column {
        let unit = match &self.kind {
            Kind::Values(values) if !values.unit.is_empty() => &values.unit,
            Kind::Values(values) if values.is_in_utc && self.ty == Type::Timestamp => "UTC",
            _ if self.ty.is_number() => &heading.unit,
            _ => "",
        };
        Column { name: heading.name.clone(), ty: self.ty, unit: number::unit(unit), ..Column::default() }
    }

    /// The value of a cell in a column of numbers.
    pub fn number(&self, cell: Cell<'_>) -> Option<f64> {
        let Kind::Values(Values { form: form @ Form::Number(_), .. }) = self.kind else { return None };
        form.read(cell).map(|parsed| parsed.value.as_f64())
    }

    /// The refusal of a column that, with all of its cells seen, still allows two readings.
    pub fn ambiguity(&self, file: &str, column: &str) -> Option<Error> {
        let Kind::Values(Values { form, contest: Some((example, Ground::None)), .. }) = &self.kind else { return None };
        Some(match form {
            Form::Moment(_) => {
                Error::AmbiguousDates { file: file.into(), column: column.into(), example: example.clone() }
            }
            _ => Error::Source(format!(
                "{file}: the mark in the numbers of column \"{column}\", such as {example}, could be a decimal mark or \
                 separate thousands. Say which with decimal_mark = \".\" or decimal_mark = \",\" in a file given with --notes."
            )),
        })
    }
}
