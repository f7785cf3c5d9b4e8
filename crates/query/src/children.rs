//! The columns that a parent's rows lack: how many children each has, and whether it has any.
//!
//! No table holds them. A plan that names one gets the join to the children's counts when its SQL is written.

use serde::{Deserialize, Serialize};

use crate::names::{self, Event, WordList};
use crate::roles::hints::UNWANTED;
use crate::{Catalog, Column, ColumnRef, Join, Role, Table, Timeline, Type, Unit};

/// Tables that record what was done to other rows.
const LOGS: WordList = WordList("log logs audit audits history changelog");
/// Beside the events and measures that nobody wants, these are rows that nobody wants.
const TROUBLES: WordList = WordList("tickets fines penalties repairs disputes escalations violations alerts");

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Children {
    pub join: Join,
    /// The column says whether there are any, and not how many.
    pub is_flag: bool,
    /// Each happened at a time of its own, unlike the lines of an order or the tags of a customer.
    pub are_events: bool,
    pub are_unwanted: bool,
}

impl Table {
    pub fn is_a_log(&self) -> bool {
        names::words(&self.name).last().is_some_and(|last| LOGS.has(last))
    }
}

impl Catalog {
    /// What a table's name calls one row, without a word that starts every table's name: `order item`.
    pub fn noun(&self, table: &str) -> String {
        let spoken = |name: &str| names::spoken(name.rsplit('.').next().unwrap_or_default());
        let own = spoken(table);
        let is_shared = |first: &str| {
            self.tables.len() > 2
                && self.tables.iter().all(|it| spoken(&it.name).split_once(' ').is_some_and(|it| it.0 == first))
        };
        names::singular(own.split_once(' ').filter(|(first, _)| is_shared(first)).map_or(&own, |(_, rest)| rest))
    }

    /// For each table of a parent's children, their number and then whether there are any. None has stats.
    pub fn child_columns(&self, parent: &str) -> Vec<[Column; 2]> {
        // With two keys to one parent, a name would not say which is counted.
        let is_alone =
            |join: &Join| !self.joins.iter().any(|it| it != join && it.child == join.child && it.parent == parent);
        let joins = self.joins.iter().filter(|it| it.parent == parent && it.child != parent && is_alone(it));
        joins.filter_map(|join| self.columns_of(join)).collect()
    }

    /// What a column counts, if no table holds it.
    pub fn children_at(&self, at: &ColumnRef) -> Option<Children> {
        match self.column(at) {
            Some(column) => column.children.clone(),
            None => self.child_columns(&at.table).into_iter().flatten().find(|it| it.name == at.column)?.children,
        }
    }

    fn columns_of(&self, join: &Join) -> Option<[Column; 2]> {
        let (child, parent) = (self.table(&join.child)?, self.table(&join.parent)?);
        let is_masked = |table: &Table, key: &String| table.column(key).is_none_or(|it| it.mask.is_some());
        let (noun, own) = (self.noun(&join.child), format!("{} ", self.noun(&join.parent)));
        let noun = noun.strip_prefix(&own).unwrap_or(&noun);
        let [count, flag] = [format!("number of {}", names::plural(noun)), format!("has {noun}")];
        let is_held = |it: &Column| it.children.is_none() && [&count, &flag].contains(&&names::spoken(&it.name));
        if child.is_a_log()
            || names::by_year(&parent.name) == child.name
            || parent.columns.iter().any(is_held)
            || join.on.iter().any(|(own, key)| is_masked(child, own) || is_masked(parent, key))
        {
            return None;
        }
        // A sale's line has the date of its order, and so is an event for its product alone.
        let chains = self.parents(&child.name, &[]);
        let is_its_own = |line: &Timeline| match chains.get(line.columns[0].table.as_str()) {
            Some(chain) => chain[0] != join && WordList("order invoice sale").has(&self.noun(&chain[0].parent)),
            None => true,
        };
        let things = names::words(&names::plural(noun));
        let are_unwanted = UNWANTED.has_any(&things)
            || TROUBLES.has_any(&things)
            || Event::named(noun).is_some_and(|(_, event)| !event.is_good);
        let are_events = are_unwanted || Timeline::all(self, &child.name).iter().any(is_its_own);
        let column = |name: String, is_flag: bool| Column {
            name,
            ty: Type::Integer,
            role: if is_flag { Role::Category } else { Role::Level },
            unit: if is_flag { Unit::Label } else { Unit::Plain },
            event: is_flag.then(|| 1.into()),
            children: Some(Children { join: join.clone(), is_flag, are_events, are_unwanted }),
            ..Column::default()
        };
        Some([column(count, false), column(flag, true)])
    }
}
