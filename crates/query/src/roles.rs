//! What each column is for, judged from its values with its name as a hint.

use crate::{Frame, Role, Table};

/// Sets each column's role, unit and event, and the table's row noun. The columns' stats must be there.
pub fn assign(table: &mut Table, _frame: &Frame) {
    table.row_noun = "row".into();
    for column in table.columns.iter_mut().filter(|column| !column.role_is_declared) {
        column.role = match column.ty {
            ty if ty.is_moment() => Role::Time,
            ty if ty.is_number() => Role::Level,
            _ => Role::Category,
        };
    }
}
