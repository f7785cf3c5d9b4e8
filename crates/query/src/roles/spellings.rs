//! Categories that are typed in several ways, such as `Esso` and `ESSO`, and are one group all the same.

use std::cmp::Reverse;

use itertools::Itertools;

use crate::{Cells, Column, ColumnRef, Expr, Frame, Role, Table, Value};

/// In a code of fewer letters, such as `Aa` or `AAbb`, the case may carry a meaning.
const FEWEST_LETTERS: usize = 3;
/// Each is a branch in every query that groups by the column.
const MOST_VARIANTS: usize = 200;

pub(super) fn mark(table: &mut Table, frame: &Frame) {
    let is_of_groups = |it: &&mut Column| matches!(it.role, Role::Category | Role::OrderedCategory | Role::Outcome);
    for column in table.columns.iter_mut().filter(is_of_groups) {
        if let Some(Cells::Labels { codes, labels }) = frame.cells(&table.name, &column.name) {
            column.spellings = variants(codes, labels);
            // No row has a rarer spelling once they are merged, so a rate of one would be zero.
            let totals = column.totals.iter_mut().flat_map(|it| it.subtotals.iter_mut().chain([&mut it.whole]));
            for value in column.event.iter_mut().chain(totals) {
                if let Some((_, usual)) = column.spellings.iter().find(|(variant, _)| variant == value) {
                    value.clone_from(usual);
                }
            }
        }
    }
}

fn variants(codes: &[u32], labels: &[Value]) -> Vec<(Value, Value)> {
    let plain = |at: usize| {
        let plain = labels[at].as_str()?.to_lowercase().split_whitespace().join(" ");
        let has_letters = plain.chars().filter(|it| it.is_alphabetic()).unique().count() >= FEWEST_LETTERS;
        has_letters.then_some((plain, at))
    };
    let mut sets =
        (0..labels.len()).filter_map(plain).into_group_map().into_values().filter(|it| it.len() > 1).peekable();
    if sets.peek().is_none() {
        return Vec::new();
    }
    let rows = codes.iter().map(|&code| code as usize).counts();
    let rank = |at: &usize| (Reverse(rows.get(at)), labels[*at].as_str());
    let pairs = sets.flat_map(|set| {
        let set = set.into_iter().sorted_by_key(rank).collect_vec();
        set[1..].iter().map(|&variant| (variant, set[0])).collect_vec()
    });
    let commonest = pairs.sorted_by_key(|(variant, _)| rank(variant)).take(MOST_VARIANTS);
    commonest.map(|(variant, usual)| (labels[variant].clone(), labels[usual].clone())).collect()
}

impl Column {
    /// Its values, each in its usual spelling.
    pub fn spelt_alike(&self, at: &ColumnRef) -> Expr {
        let branches =
            self.spellings.iter().map(|(variant, usual)| (at.expr().equals(variant.clone()), usual.clone().into()));
        if self.spellings.is_empty() { at.expr() } else { Expr::Case(branches.collect(), Some(Box::new(at.expr()))) }
    }
}
