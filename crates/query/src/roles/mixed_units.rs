//! Numbers whose unit is in another column, and differs from row to row: an amount beside its currency.

use itertools::Itertools;

use super::hints::{self, PAY};
use crate::names::{self, WordList};
use crate::{Cells, Column, Frame, Role, Table, Unit};

/// Before `currency`, these still name that of the row's own amounts.
const OF_THE_ROW: WordList = WordList("payment transaction order invoice billing local original presentment");
/// An amount with one of these is in one currency for all rows.
const CONVERTED: WordList =
    WordList("converted base home reporting settlement settled functional equivalent usd eur gbp");
const MEASURED: WordList = WordList("quantity usage value result reading");
const PERIODS: [WordList; 6] = [
    WordList("hourly hour hr"),
    WordList("daily day diem"),
    WordList("biweekly fortnightly bi"),
    WordList("weekly week"),
    WordList("monthly month"),
    WordList("yearly annual annually annum year yr salary salaried"),
];
/// Indicators whose usual values are this many times each other's are not on one scale.
const UNLIKE: f64 = 5.0;

/// What a column can say about the number in its row. The first makes the best name for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum UnitColumn {
    /// What is measured, in a table with one `value` for everything.
    Indicator,
    Unit,
    Currency,
    /// The length of time that a rate of pay is for.
    Period,
}

impl UnitColumn {
    pub fn of(column: &Column) -> Option<Self> {
        let mut terms = names::terms(&column.name);
        terms.retain(|term| !WordList("iso name of").has(term));
        match terms.iter().map(String::as_str).collect_vec()[..] {
            [.., "currency" | "ccy"] | [.., "currency", "code"] => Some(Self::Currency),
            [.., "unit" | "units" | "uom"] | ["unit", "measure"] => Some(Self::Unit),
            [only] if WordList("indicator series metric measure element parameter analyte variable").has(only) => {
                Some(Self::Indicator)
            }
            _ => {
                let labels = &column.stats.as_ref().filter(|stats| stats.distinct <= PERIODS.len() as u64 + 2)?.common;
                let periods = labels.iter().filter_map(|(label, _)| period_named(label.as_str()?));
                (periods.unique().count() > 1).then_some(Self::Period)
            }
        }
    }
}

/// `hourly` for `per Hour`.
pub fn period_named(label: &str) -> Option<&'static str> {
    let words = names::words(label);
    PERIODS.iter().find(|forms| forms.has_any(&words)).and_then(|forms| forms.0.split(' ').next())
}

pub(super) fn mark(table: &mut Table, frame: &Frame) {
    // A currency that each row has to itself describes a country.
    let varies = |it: &&Column| {
        let stats = it.stats.as_ref().filter(|stats| it.role == Role::Category && stats.rows >= 5 * stats.distinct);
        stats.is_some_and(|stats| !stats.common.iter().map(|(label, _)| label.to_string().to_lowercase()).all_equal())
    };
    let candidates = table.columns.iter().filter_map(|it| Some((UnitColumn::of(it)?, it)).filter(|it| varies(&it.1)));
    let candidates = candidates.sorted_by_key(|(kind, column)| (*kind, &column.name)).collect_vec();
    let cells = |of: &Column| frame.cells(&table.name, &of.name);
    let governs = |kind: UnitColumn, column: &Column, number: &Column| {
        let own = names::terms(&number.name);
        let is_bare_value = matches!(&own[..], [.., last] if last == "value" || last == "result") && own.len() <= 2;
        let are_unlike = || cells(column).zip(cells(number)).is_some_and(|(a, b)| are_unlike(a, b));
        match kind {
            UnitColumn::Currency => {
                let is_its_own = |word: &String| {
                    WordList("currency ccy code iso").has(word) || OF_THE_ROW.has(word) || own.contains(word)
                };
                may_be_money(number) && !CONVERTED.has_any(&own) && names::terms(&column.name).iter().all(is_its_own)
            }
            UnitColumn::Unit => {
                let mut labels = column.stats.iter().flat_map(|stats| &stats.common);
                MEASURED.has_any(&own) && labels.any(|(label, _)| names::is_unit(&label.to_string()))
            }
            UnitColumn::Indicator => is_bare_value && are_unlike(),
            UnitColumn::Period => {
                (PAY.has_any(&own) || own.iter().any(|it| it == "rent" || it == "rate")) && are_unlike()
            }
        }
    };
    let governor = |number: &Column| {
        let is_open = |kind: UnitColumn| number.unit == Unit::Plain || kind == UnitColumn::Period;
        let mut open =
            candidates.iter().filter(|it| matches!(number.role, Role::Amount | Role::Level) && is_open(it.0));
        open.find(|(kind, column)| governs(*kind, column, number)).map(|it| it.1.name.clone())
    };
    let governors = table.columns.iter().map(governor).collect_vec();
    table.columns.iter_mut().zip(governors).for_each(|(column, governor)| column.unit_from = governor);
}

/// Does the table also have an amount in one currency for all rows?
pub fn has_converted(table: &Table) -> bool {
    table.columns.iter().any(|it| it.ty.is_number() && CONVERTED.has_any(&names::terms(&it.name)) && may_be_money(it))
}

fn may_be_money(column: &Column) -> bool {
    let terms = names::terms(&column.name);
    hints::is_money(&terms) || WordList("total net gross").has_any(&terms)
}

fn are_unlike(groups: &Cells, numbers: &Cells) -> bool {
    let (Cells::Labels { codes, .. }, Cells::Numbers(numbers)) = (groups, numbers) else { return false };
    let sizes = codes.iter().zip(numbers).filter(|(_, it)| it.is_normal()).map(|(code, it)| (code, it.abs()));
    let medians = sizes.into_group_map().into_values().map(|mut sizes| {
        let middle = sizes.len() / 2;
        *sizes.select_nth_unstable_by(middle, f64::total_cmp).1
    });
    medians.minmax().into_option().is_some_and(|(least, most)| most > UNLIKE * least)
}
