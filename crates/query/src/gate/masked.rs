//! What a query may do with a masked value: whatever leaves it whole, so that it can be hidden on its way out.

use sqlparser::ast::{Expr, Value};

use super::flow::Flow;
use super::query::Checker;
use super::{Checked, REDACTED, Refusal, calls, mask_by_name, refuse};
use crate::{Mask, Type};

/// The usual ways to take the domain of the e-mail address `#`, in lower case and without spaces.
const DOMAINS: [&str; 12] = [
    "split_part(#,'@',2)",
    "split_part(#,'@',-1)",
    "string_split(#,'@')[2]",
    "str_split(#,'@')[2]",
    "split(#,'@')[2]",
    "substring(#,position('@'in#)+1)",
    "substring(#,strpos(#,'@')+1)",
    "substring(#,instr(#,'@')+1)",
    "substring(#,'@(.+)')",
    "regexp_extract(#,'@(.+)',1)",
    "regexp_replace(#,'.+@','')",
    "regexp_replace(#,'^.+@','')",
];

/// The mask for a value that may have either.
pub(super) fn stricter(a: Option<Mask>, b: Option<Mask>) -> Option<Mask> {
    match (a, b) {
        (Some(Mask::Secret), _) | (_, Some(Mask::Secret)) => Some(Mask::Secret),
        (None, mask) | (mask, None) | (Some(Mask::FreeText), mask) | (mask, Some(Mask::FreeText)) => mask,
        _ if a == b => a,
        _ => Some(Mask::Requested),
    }
}

/// A value that is one or another of these, as from CASE, coalesce or UNION.
pub(super) fn either<'f, 'a: 'f>(options: impl IntoIterator<Item = &'f Flow<'a>> + Clone) -> Checked<Flow<'a>> {
    let mut flow = Flow { present: true, ..Flow::default() };
    for (at, option) in options.clone().into_iter().enumerate() {
        flow.draw_on(option);
        flow.typed.or(&option.typed);
        flow.mask = stricter(flow.mask, option.mask);
        flow.computed |= option.computed;
        flow.tidied |= option.tidied;
        flow.present &= option.present;
        flow.origin = option.origin.filter(|_| at == 0 || flow.origin == option.origin);
        flow.ty = if option.ty == Some(Type::Decimal) { option.ty } else { flow.ty.or(option.ty) };
    }
    let is_made_up = |option: &Flow| option.computed && option.mask.is_none();
    if let Some(masked) = options.clone().into_iter().find(|option| option.mask.is_some())
        && options.into_iter().any(is_made_up)
    {
        refuse!("{}, so it cannot share a column with computed values. Select them apart.", is_masked(masked));
    }
    Ok(flow)
}

/// A query that could compare a masked value with guesses of its own making could work it out.
pub(super) fn allow_comparison(a: &Flow, b: &Flow) -> Checked<()> {
    for (masked, other) in [(a, b), (b, a)] {
        if masked.mask.is_some() && other.computed {
            refuse!(
                "{}, so it can be compared with a column or a constant, but not with a computed value.",
                is_masked(masked)
            );
        }
        if masked.mask == Some(Mask::Secret) && other.text() == Some(REDACTED) {
            refuse!("{}, and a secret has no pseudonym to look it up by. Filter on another column.", is_masked(masked));
        }
    }
    Ok(())
}

/// Free text can be searched for anything, and an e-mail address for its domain.
pub(super) fn allow_search(subject: &Flow, sought: &Flow, ending: Option<&str>, operation: &str) -> Checked<()> {
    if sought.mask.is_some() {
        return Err(refusal(sought, operation));
    }
    if subject.mask.is_some() && sought.computed {
        refuse!(
            "{}, so it can be searched only for a constant or a column: strpos(lower(a), lower(b)) > 0.",
            is_masked(subject)
        );
    }
    let is_domain = |ending: &str| ending.starts_with('@') || !ending.contains(['@', '%', '_']);
    match subject.mask {
        None | Some(Mask::FreeText) => Ok(()),
        Some(Mask::Email) if ending.is_some_and(is_domain) => Ok(()),
        Some(_) => Err(refusal(subject, operation)),
    }
}

/// A field of a struct, a list or a JSON document. It is masked as a column of that name would be.
pub(super) fn part_of<'a>(whole: Flow<'a>, key: Option<&str>) -> Checked<Flow<'a>> {
    // A wildcard would part the values from the names that mark them as private.
    let is_field = whole.mask == Some(Mask::FreeText) && key.is_some_and(|key| !key.contains('*'));
    if whole.mask.is_some() && !is_field {
        return Err(refusal(&whole, "taking a part"));
    }
    let named = key.into_iter().flat_map(|path| path.split(['.', ',', '/'])).filter_map(mask_by_name);
    let mask = whole.mask.and_then(|mask| named.map(Some).fold(Some(mask), stricter));
    Ok(Flow { mask, computed: mask.is_none(), ..Flow::computed_from([&whole]) })
}

/// Only a field of a masked document may become a number or a date. The document's other fields are no secret.
pub(super) fn cast<'a>(flow: Flow<'a>, ty: Type, may_cut: bool) -> Checked<Flow<'a>> {
    let is_field = flow.mask == Some(Mask::FreeText) && flow.ty.is_none() && flow.origin.is_none();
    match (flow.mask, ty) {
        (None, _) => Ok(flow),
        (Some(_), Type::Text) if !may_cut => Ok(flow),
        (Some(_), Type::Text | Type::Other) => Err(refusal(&flow, "this cast")),
        (Some(_), _) if is_field => Ok(Flow { mask: None, ..flow }),
        (Some(_), _) => Err(refusal(&flow, "this cast")),
    }
}

fn is_masked(flow: &Flow) -> String {
    let source = flow.sources.iter().find(|source| source.column.mask.is_some());
    let contents = match source.and_then(|source| source.column.mask).or(flow.mask) {
        Some(Mask::Email) => "e-mail addresses",
        Some(Mask::Phone) => "phone numbers",
        Some(Mask::Address) => "street or IP addresses",
        Some(Mask::NationalId) => "identity numbers",
        Some(Mask::Card) => "card numbers",
        Some(Mask::BankAccount) => "bank accounts",
        Some(Mask::Secret) => "secrets",
        Some(Mask::FreeText) => "text with contact details or secrets in it",
        Some(Mask::Requested) | None => "values that are to stay private",
    };
    format!("{} holds {contents} and is masked", source.map_or("a column", |source| &source.column.name))
}

pub(super) fn refusal(flow: &Flow, operation: &str) -> Refusal {
    let also = match flow.mask {
        Some(Mask::Email) => ", or take its domain with split_part(x, '@', 2)",
        Some(Mask::FreeText) => ", or search it with LIKE",
        _ => "",
    };
    Refusal(format!(
        "{}, so {operation} is not allowed on it. You can select, compare, join, group, order and count it, \
         trim it or change its case{also}.",
        is_masked(flow)
    ))
}

impl<'a> Checker<'a> {
    /// An expression whose value `operation` would give away if it were masked.
    pub fn unmasked(&mut self, expr: &mut Expr, operation: &str) -> Checked<Flow<'a>> {
        let flow = self.expr(expr)?;
        if flow.mask.is_some() { Err(refusal(&flow, operation)) } else { Ok(flow) }
    }

    pub fn catalog_has_masks(&self) -> bool {
        self.catalog.tables.iter().flat_map(|table| &table.columns).any(|column| column.mask.is_some())
    }

    /// If `expr` takes the domain of a masked address, rewrites it to the one form that can give nothing else, even
    /// for a value with no `@` in it.
    pub fn domain(&mut self, expr: &mut Expr) -> Checked<Option<Flow<'a>>> {
        let Some(subject) = calls::first_argument(expr).filter(|subject| calls::is_plain_column(subject)) else {
            return Ok(None);
        };
        let written = expr.to_string();
        if !written.contains('@') {
            return Ok(None);
        }
        let mut subject = subject.clone();
        let tidy = |sql: String| {
            let sql = sql.to_lowercase().replace(" from ", ",").replace(' ', "").replace("substr(", "substring(");
            sql.replace(".*", ".+").replace(")$'", ")'")
        };
        let (written, name) = (tidy(written), tidy(subject.to_string()));
        if !DOMAINS.iter().any(|form| form.replace('#', &name) == written) {
            return Ok(None);
        }
        let address = self.expr(&mut subject)?;
        if address.mask != Some(Mask::Email) {
            return Ok(None);
        }
        let text = |text: &str| Expr::value(Value::SingleQuotedString(text.into()));
        *expr = calls::call("split_part", vec![subject, text("@"), calls::number("2")]);
        Ok(Some(Flow { ty: Some(Type::Text), ..Flow::computed_from([&address]) }))
    }
}
