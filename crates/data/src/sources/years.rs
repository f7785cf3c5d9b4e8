//! A table with a column for each year, given again with a row for each year, which is the shape that trends need.

use itertools::Itertools;
use vouch_query::plan::quote_name;
use vouch_query::{Column, Table, Type, names};

use crate::Result;
use crate::engine::Embedded;
use crate::load::{YEARS, headings};

/// Two years side by side are a comparison, and more are a series.
const FEWEST_YEARS: usize = 3;

fn year(column: &Column) -> Option<i64> {
    column.name.parse().ok().filter(|year| YEARS.contains(year) && column.ty.is_number())
}

/// The places of a table and of a column in it that hold the values of the column at `place`, in the other shape.
pub(crate) fn copies(tables: &[Table], (table, column): (usize, usize)) -> Vec<(usize, usize)> {
    // A stacked table comes straight after its wide one, and ends in the year and the value.
    let is_pair = |wide: usize| {
        let follows = |next: &Table| next.name.starts_with(&names::by_year(&tables[wide].name));
        has_years_as_columns(&tables[wide]) && tables.get(wide + 1).is_some_and(follows)
    };
    let holds_figures = |table: usize, column: usize| match is_pair(table) {
        true => year(&tables[table].columns[column]).is_some(),
        false => column + 1 == tables[table].columns.len(),
    };
    let other = if is_pair(table) { Some(table + 1) } else { table.checked_sub(1).filter(|wide| is_pair(*wide)) };
    let Some(other) = other else { return Vec::new() };
    let is_copy = |at: &usize| match holds_figures(table, column) {
        true => holds_figures(other, *at),
        false => tables[other].columns[*at].name == tables[table].columns[column].name,
    };
    (0..tables[other].columns.len()).filter(is_copy).map(|at| (other, at)).collect()
}

pub(super) fn has_years_as_columns(table: &Table) -> bool {
    table.columns.iter().filter_map(year).count() >= FEWEST_YEARS
}

pub(super) fn stack(engine: &mut Embedded, wide: &Table, name: &str) -> Result<Table> {
    let (years, others): (Vec<_>, Vec<_>) = wide.columns.iter().partition(|column| year(column).is_some());
    // A year with no values at all has no type, and is no more a label than the other years are.
    let mut columns = others
        .into_iter()
        .filter(|column| !column.name.parse().is_ok_and(|year| YEARS.contains(&year)))
        .cloned()
        .collect_vec();
    let kept = columns.iter().map(|column| format!("{}, ", quote_name(&column.name))).join("");
    let names = columns.iter().map(|column| column.name.clone()).chain(["year".into(), "value".into()]).collect_vec();
    let ty = if years.iter().all(|column| column.ty == Type::Integer) { Type::Integer } else { Type::Decimal };
    columns.push(Column { ty: Type::Integer, ..Column::default() });
    columns.push(Column { ty, unit: years[0].unit.clone(), ..Column::default() });
    columns.iter_mut().zip(headings(&names, &mut Vec::new())).for_each(|(column, heading)| column.name = heading.name);
    engine.create(name, &columns)?;
    engine.execute(&format!(
        "INSERT INTO {} SELECT {kept}unnest([{}]), unnest([{}]) FROM {}",
        quote_name(name),
        years.iter().filter_map(|column| year(column)).join(", "),
        years.iter().map(|column| quote_name(&column.name)).join(", "),
        quote_name(&wide.name)
    ))?;
    Ok(Table { name: name.into(), columns, row_count: Some(engine.count(name)?), ..Table::default() })
}
