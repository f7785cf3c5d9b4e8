//! Totals that run up from row to row, which must never be added up again: the cases to date, or a balance.

use std::collections::HashSet;

use itertools::Itertools;

use crate::names::{self, WordList};
use crate::{Cells, Column, Frame, Role, Table};

const TO_DATE: WordList = WordList("total cumulative cum cumul confirmed");
pub const METERS: WordList = WordList("read reading odometer meter");
const BALANCES: WordList = WordList("balance cumulative running");
/// Corrections take a few steps back, and a few rows open a new account.
const RISING: f64 = 0.98;
const FOLLOWING: f64 = 0.85;
const FEWEST_STEPS: usize = 30;
/// Enough rows to see that a column falls as often as it rises, before any is sorted.
const FIRST_LOOK: usize = 300;

pub(super) fn mark(table: &mut Table, frame: &Frame) {
    let cells = |of: &Column| frame.cells(&table.name, &of.name);
    let numbers = |of: &Column| if let Cells::Numbers(numbers) = cells(of)? { Some(&numbers[..]) } else { None };
    let members = || {
        let groups = table.columns.iter().filter(|it| matches!(it.role, Role::Category | Role::Entity));
        groups.filter_map(cells).map(Some)
    };
    let runs = |column: &Column| {
        let terms = names::terms(&column.name);
        let is_to_date = (TO_DATE.has_any(&terms) && column.role == Role::Amount) || METERS.has_any(&terms);
        let is_a_balance = BALANCES.has_any(&terms);
        let Some(total) = (is_to_date || is_a_balance).then(|| numbers(column)).flatten() else { return false };
        let rises = |time| [None].into_iter().chain(members()).any(|member| only_rises(total, time, member));
        let amounts = table
            .columns
            .iter()
            .filter(|it| matches!(it.role, Role::Amount | Role::Level) && it.name != column.name)
            .filter_map(numbers);
        (is_to_date && table.with_role(Role::Time).filter_map(numbers).any(rises))
            || (is_a_balance && adds_up_one_of(total, amounts))
    };
    let running = table.columns.iter().map(runs).collect_vec();
    table.columns.iter_mut().zip(running).for_each(|(column, runs)| column.is_running_total = runs);
}

/// Does each member have one row for each moment, with a total that never falls?
fn only_rises(total: &[f64], time: &[f64], member: Option<&Cells>) -> bool {
    let member = |row: usize| member.and_then(|cells| cells.key(row));
    let holds = |rows: usize, share: f64| {
        let known = (0..rows).filter(|&row| !(total[row] + time[row]).is_nan());
        let in_order = known.sorted_by(|&a, &b| member(a).cmp(&member(b)).then(time[a].total_cmp(&time[b])));
        let steps = in_order.tuple_windows().filter(|&(a, b)| member(a) == member(b)).collect_vec();
        let count = |test: fn(&f64, &f64) -> bool| {
            steps.iter().filter(|&&(a, b)| time[a] < time[b] && test(&total[a], &total[b])).count() as f64
        };
        (steps.len(), count(f64::le) >= share * steps.len() as f64, count(f64::lt) >= steps.len() as f64 / 4.0)
    };
    holds(total.len().min(FIRST_LOOK), FOLLOWING).1
        && matches!(holds(total.len(), RISING), (FEWEST_STEPS.., true, true))
}

/// Is the total before each row that after another? This needs no order of rows.
fn adds_up_one_of<'a>(total: &[f64], mut amounts: impl Iterator<Item = &'a [f64]>) -> bool {
    let cents = |value: f64| (value * 100.0).round() as i64;
    let known: HashSet<i64> = total.iter().map(|&value| cents(value)).collect();
    let follows = |&(total, amount): &(&f64, &f64)| amount.abs() > 0.0 && known.contains(&cents(total - amount));
    2 * known.len() > total.len().max(FEWEST_STEPS)
        && amounts
            .any(|amount| total.iter().zip(amount).filter(follows).count() as f64 > FOLLOWING * total.len() as f64)
}
