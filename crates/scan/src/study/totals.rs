//! Rows that hold the total of other rows, as statistical tables have under a group named `Total`.

use vouch_query::names::{self, WordList};
use vouch_query::{Cells, Expr, Frame, FrameColumn, Role, Table, Value};

const WHOLES: WordList = WordList("total totals overall world all");

/// For each column with such a group, its name, the group, and a filter that leaves the group out.
pub(super) fn groups(table: &Table, frame: &Frame) -> Vec<(String, Value, Expr)> {
    let having = |roles: &'static [Role]| {
        let has_role = move |it: &&FrameColumn| {
            it.source.table == table.name && table.column(&it.source.column).is_some_and(|it| roles.contains(&it.role))
        };
        frame.columns.iter().filter(has_role)
    };
    let group = |column: &FrameColumn| {
        let Cells::Labels { codes, labels } = &column.cells else { return None };
        let whole = labels.iter().position(|label| label.as_str().is_some_and(names_the_whole))?;
        having(&[Role::Amount, Role::Weight]).any(|amount| holds_the_rest(codes, whole, &amount.cells)).then(|| {
            let (at, label) = (column.source.expr(), labels[whole].clone());
            let others = Expr::Any(vec![!at.clone().present(), !at.equals(label.clone())]);
            (column.source.column.clone(), label, others)
        })
    };
    having(&[Role::Category, Role::OrderedCategory, Role::Entity, Role::Identifier]).filter_map(group).collect()
}

/// `Total`, `Grand total`, `All regions`.
fn names_the_whole(label: &str) -> bool {
    label.len() < 30
        && match &names::words(label)[..] {
            [only] => WHOLES.has(only),
            [first, last] => last == "total" || (first == "all" && names::is_plural(last)),
            _ => false,
        }
}

/// Does the group's sum match that of the others? They count more than once where they have subtotals of their own.
fn holds_the_rest(codes: &[u32], whole: usize, amount: &Cells) -> bool {
    let Cells::Numbers(amounts) = amount else { return false };
    let mut sums = [0.0; 2];
    let known = codes.iter().zip(amounts).filter(|(_, amount)| !amount.is_nan());
    known.for_each(|(&code, amount)| sums[usize::from(code as usize == whole)] += amount);
    let times = sums[0] / sums[1];
    (1.0..=4.0).contains(&times.round()) && (times / times.round() - 1.0).abs() < 0.05
}
