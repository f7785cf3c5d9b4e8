//! Tables in a page.

use maud::{Markup, html};

use crate::outline::{Column, Table};
use crate::plain::clean;

/// A date or a short name stays on one line.
const LONGEST_UNWRAPPED: usize = 18;
/// One row of evidence with more columns than this is shown as a list.
const MOST_ACROSS: usize = 5;

/// A result, which the reader can sort.
pub fn result(table: &Table) -> Markup {
    // What a cell sorts by, where that is not its text.
    let order = |row: usize, column: usize| {
        let value = table.evidence?.rows.get(row)?.get(column)?;
        value.as_f64().or_else(|| Some(value.as_timestamp()?.and_utc().timestamp() as f64))
    };
    let is_sortable = table.evidence.is_some() && table.rows.len() > 2;
    let title = |column: &Column| {
        html! { @if is_sortable { button type="button" data-sort { (column.title) } } @else { (column.title) } }
    };
    grid(table, title, |row, at, text| cell(text, &table.columns[at], None, order(row, at)))
}

/// Rows of the trail. `id` names the cell at a row and a column, for figures to link to.
pub fn exhibit(table: &Table, id: impl Fn((usize, usize)) -> String) -> Markup {
    let title = |column: &Column| html! { @for part in column.title.split_inclusive('_') { (part) wbr; } };
    let cell = |row, at: usize, text: &str| cell(text, &table.columns[at], Some(id((row, at))), None);
    let ([row], true) = (&table.rows[..], table.columns.len() > MOST_ACROSS) else { return grid(table, title, cell) };
    let fields = table.columns.iter().zip(&row.cells).enumerate();
    let fields = html! {
        @for (at, (column, text)) in fields { tr { th scope="row" { (title(column)) } (cell(row.place, at, text)) } }
    };
    framed(table, html! { tbody { (fields) } })
}

fn cell(text: &str, column: &Column, id: Option<String>, order: Option<f64>) -> Markup {
    let is_long = !column.is_number && text.len() > LONGEST_UNWRAPPED;
    let class = if column.is_number { Some("n") } else { is_long.then_some("long") };
    html! { td class=[class] id=[id] data-order=[order] { (text) } }
}

fn grid(table: &Table, title: impl Fn(&Column) -> Markup, cell: impl Fn(usize, usize, &str) -> Markup) -> Markup {
    let content = html! {
        thead { tr { @for column in &table.columns { th.n[column.is_number] scope="col" { (title(column)) } } } }
        tbody {
            @for row in &table.rows {
                tr { @for (at, text) in row.cells.iter().enumerate() { (cell(row.place, at, text)) } }
            }
        }
    };
    framed(table, content)
}

/// In a frame that scrolls, by keyboard too.
fn framed(table: &Table, content: Markup) -> Markup {
    let label = table.evidence.map_or("Table".to_owned(), |evidence| clean(&evidence.purpose));
    html! {
        div.table tabindex="0" role="group" aria-label=(label) { table { (content) } }
        @if let Some(note) = &table.note { p.aside { (note) } }
    }
}
