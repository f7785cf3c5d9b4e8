//! Numbers whose unit is in another column, and differs from row to row: an amount beside its currency.

use super::hints::{EARNINGS, MONEY, PRICE};
use crate::names::{self, WordList};
use crate::{Column, Role, Table, Unit};

/// Before `currency`, these still name that of the row's own amounts.
const OF_THE_ROW: WordList = WordList("payment transaction order invoice billing local original presentment");
/// An amount with one of these is in one currency for all rows.
const CONVERTED: WordList =
    WordList("converted base home reporting settlement settled functional equivalent usd eur gbp");
const MEASURED: WordList = WordList("quantity usage value result reading");

pub(super) fn mark(table: &mut Table) {
    let governor =
        |number: &Column| table.columns.iter().find(|it| gives_the_unit(it, number)).map(|it| it.name.clone());
    let is_bare = |it: &Column| matches!(it.role, Role::Amount | Role::Level) && it.unit == Unit::Plain;
    let governors: Vec<_> = table.columns.iter().map(|it| is_bare(it).then(|| governor(it)).flatten()).collect();
    table.columns.iter_mut().zip(governors).for_each(|(column, governor)| column.unit_from = governor);
}

/// Does the table also have an amount in one currency for all rows?
pub fn has_converted(table: &Table) -> bool {
    table.columns.iter().any(|it| it.ty.is_number() && CONVERTED.has_any(&names::terms(&it.name)) && is_money(it))
}

fn is_money(column: &Column) -> bool {
    let terms = names::terms(&column.name);
    [EARNINGS, MONEY, PRICE, WordList("total net gross")].iter().any(|words| words.has_any(&terms))
}

fn gives_the_unit(column: &Column, number: &Column) -> bool {
    // A currency that each row has to itself describes a country.
    let Some(stats) = column.stats.as_ref().filter(|it| column.role == Role::Category && it.rows >= 5 * it.distinct)
    else {
        return false;
    };
    let (mut terms, own) = (names::terms(&column.name), names::terms(&number.name));
    terms.retain(|term| !WordList("code iso of measure").has(term));
    let labels: Vec<String> = stats.common.iter().map(|(label, _)| label.to_string().to_lowercase()).collect();
    labels.iter().any(|label| *label != labels[0])
        && match terms.split_last() {
            Some((last, before)) if last == "currency" || last == "ccy" => {
                let is_its_own = before.iter().all(|word| OF_THE_ROW.has(word) || own.contains(word));
                is_money(number) && is_its_own && !CONVERTED.has_any(&own)
            }
            Some((last, _)) if WordList("unit units uom").has(last) => {
                MEASURED.has_any(&own) && labels.iter().any(|label| names::is_unit(label))
            }
            _ => false,
        }
}
