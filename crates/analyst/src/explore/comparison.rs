//! Puts a model's comparison to the scan's own tests.

use itertools::Itertools;
use vouch_evidence::{Finding, Kind};
use vouch_query::plan::Function;
use vouch_query::{Catalog, ColumnRef, Expr, names};
use vouch_scan::{Focus, Lead, Ranking, Study};

use crate::inquiry::Inquiry;
use crate::profile::table_named;
use crate::{Error, Result};

const MOST_FOUND: usize = 3;

pub(crate) struct Tested {
    /// Verified. Empty when nothing holds.
    pub findings: Vec<Finding>,
    /// Why nothing holds. It states no figure.
    pub reason: String,
}

/// Does `measure`, or with none the number of rows, vary `by` these columns? With none, whichever explain it best are
/// found. Only rows with the values in `within` count, and the tests allow for `tried` earlier calls.
pub(crate) fn test(
    inquiry: &mut Inquiry,
    table: &str,
    measure: Option<&str>,
    by: &[String],
    within: &[(String, String)],
    tried: usize,
) -> Result<Tested> {
    let table = table_named(&inquiry.analyst.database.catalog(), table)?;
    let catalog = inquiry.profile(std::slice::from_ref(&table))?;
    let column = |name: &str| column_named(&catalog, &table, name);
    let groups: Vec<ColumnRef> = by.iter().map(|name| column(name)).try_collect()?;
    let focus = Focus {
        filters: within
            .iter()
            .map(|(name, value)| Ok(has_value(&catalog, column(name)?, value)))
            .collect::<Result<_>>()?,
        targets: measure.map(column).transpose()?.into_iter().collect(),
        time: groups.iter().find(|at| catalog.column(at).is_some_and(|it| it.ty.is_moment())).cloned(),
        groups,
        is_exclusive: true,
        earlier_searches: tried,
        ..Focus::default()
    };
    let Some(study) = super::study(inquiry, Some(&table), &focus)? else {
        return Err(Error::Request("a value in `within` does not fit its column's type".into()));
    };
    let is_asked = |lead: &Lead| {
        let explainers = lead.explainers.iter().flat_map(|&id| &study.variable(id).sources).collect_vec();
        lead.kind != Kind::DataQuality
            && (focus.groups.is_empty() || focus.groups.iter().any(|at| explainers.contains(&at)))
    };
    let mut ranking = Ranking::default();
    ranking.add(&study, super::search(inquiry, &study)?.into_iter().filter(is_asked).collect());
    let mut findings = super::proof::best(inquiry, ranking, MOST_FOUND)?;
    if !within.is_empty() {
        let scope = within.iter().map(|(column, value)| format!("{} is {value}", names::spoken(column))).join(" and ");
        findings.iter_mut().for_each(|finding| finding.headline = format!("Where {scope}: {}", finding.headline));
    }
    let reason =
        if findings.is_empty() { why_not(&study).map_err(|reason| Error::Request(reason.into()))? } else { "" };
    Ok(Tested { findings, reason: reason.into() })
}

/// An error where nothing could be tested.
fn why_not(study: &Study) -> Result<&'static str, &'static str> {
    let groups =
        study.variables.iter().filter(|it| study.focus.groups.iter().any(|at| it.sources.contains(at))).collect_vec();
    match study.targets().first() {
        _ if study.rows < vouch_scan::tables::LEAST_ROWS => Err("too few rows pass the filter"),
        None if !study.focus.targets.is_empty() => {
            Err("that column is no measure: it is an id, a date, text or constant")
        }
        _ if groups.is_empty() && !study.focus.groups.is_empty() => {
            Err("those columns have one value, or too many to group by")
        }
        Some(target) if groups.iter().any(|by| study.by_definition(target, by)) => {
            Ok("the relation is true by definition")
        }
        _ => Ok("any difference is within what chance, or a few extreme rows, would give"),
    }
}

/// A column of the table or of a parent, in any case, with or without its table's name.
fn column_named(catalog: &Catalog, table: &str, name: &str) -> Result<ColumnRef> {
    let parents =
        catalog.parents(table, &[]).into_iter().sorted_by_key(|(_, chain)| chain.len()).map(|(parent, _)| parent);
    let tables = [table].into_iter().chain(parents).filter_map(|name| catalog.table(name));
    let all = tables
        .flat_map(|table| table.columns.iter().map(|column| ColumnRef::new(&table.name, &column.name)))
        .collect_vec();
    let is_meant = |at: &&ColumnRef| {
        [at.column.clone(), format!("{}.{}", at.table, at.column)].iter().any(|it| it.eq_ignore_ascii_case(name))
    };
    all.iter().find(is_meant).cloned().ok_or_else(|| {
        let near = names::nearest(name, all.iter().map(|at| at.column.as_str()), 3).join(", ");
        Error::Request(format!(
            "{table} has no column {name}{}",
            if near.is_empty() { near } else { format!(". The nearest: {near}") }
        ))
    })
}

fn has_value(catalog: &Catalog, at: ColumnRef, text: &str) -> Expr {
    use vouch_query::{Type, Value};
    match catalog.column(&at).map(|column| column.ty).unwrap_or_default() {
        Type::Text => at.expr().call(Function::Lower).equals(text.to_lowercase()),
        Type::Boolean => at.expr().equals(names::is_yes(&text.into())),
        ty if ty.is_number() => {
            at.expr().equals(text.parse().map_or_else(|_| text.into(), |number| Value::from_number(number, ty)))
        }
        ty => at.expr().equals(Value::from(text).with_type(ty)),
    }
}
