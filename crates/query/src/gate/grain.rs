//! Finds sums and means whose rows a join has repeated.
//!
//! A table's row is counted once if, together with the keys of its group, it settles the row of every other table in
//! the FROM clause. The conditions' equalities and the tables' keys say what settles what.

use std::collections::BTreeSet;
use std::rc::Rc;

use itertools::Itertools;

use super::flow::{Flow, add_new};
use super::query::Notes;
use super::scope::{Field, Scope};
use super::{Filter, Key};

/// Finding the shortest key takes time in the cube of its columns, and nobody joins on more than this.
const MOST_KEY_COLUMNS: usize = 32;

/// A field of one of the relations in a FROM clause.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Slot {
    pub relation: usize,
    pub field: usize,
}

/// Something that a condition makes true.
#[derive(Clone, PartialEq)]
pub(super) enum Fact {
    Narrows(Rc<Filter>),
    /// The field equals an expression of these others.
    Fixes {
        field: Slot,
        by: Vec<Slot>,
    },
    /// The field lies on one side of a value from another relation.
    Bounds {
        field: Slot,
        by: usize,
    },
    /// The relation's rows are picked by their rank, as is done to drop repeats.
    Picks(usize),
    Present(Slot),
}

impl Fact {
    pub fn filters(facts: &[Self]) -> Vec<Rc<Filter>> {
        facts
            .iter()
            .filter_map(|fact| if let Self::Narrows(filter) = fact { Some(filter.clone()) } else { None })
            .collect()
    }
}

/// A sum or a mean.
#[derive(Clone, PartialEq)]
pub(super) struct Tally {
    pub is_mean: bool,
    pub weighs: Vec<Slot>,
    /// A window's own groups.
    pub partition: Option<Vec<Slot>>,
}

/// Why a field's values appear more often than in their own table.
#[derive(Clone)]
pub(super) struct Repeat {
    repeated: String,
    by: String,
    /// The query starts from the finer table and looks the value up with LEFT JOIN, so a mean is over its rows.
    looked_up: bool,
    /// Fields of the same relation that each settle the value.
    settled_by: Vec<usize>,
}

/// One expression of GROUP BY or DISTINCT.
pub(super) struct GroupKey {
    pub slot: Option<Slot>,
    pub reads: Vec<Slot>,
    /// The column of the result that holds it.
    pub output: Option<usize>,
}

impl GroupKey {
    pub fn new(flow: &Flow, output: Option<usize>) -> Self {
        Self { slot: flow.local.slot, reads: flow.local.reads.clone(), output }
    }
}

/// All that follows from knowing some fields and rows.
struct Settled {
    fields: BTreeSet<Slot>,
    rows: Vec<bool>,
}

impl Settled {
    fn has(&self, slot: Slot) -> bool {
        self.rows[slot.relation] || self.fields.contains(&slot)
    }

    fn has_all(&self, slots: &[Slot]) -> bool {
        slots.iter().all(|slot| self.has(*slot))
    }

    fn open_relations(&self) -> impl Iterator<Item = usize> {
        self.rows.iter().positions(|settled| !settled)
    }
}

impl Scope<'_> {
    fn settle(&self, fields: &[Slot], rows_of: &[Slot]) -> Settled {
        let mut known = Settled { fields: fields.iter().copied().collect(), rows: vec![false; self.relations.len()] };
        rows_of.iter().for_each(|slot| known.rows[slot.relation] = true);
        loop {
            let before = (known.fields.len(), known.open_relations().count());
            for fact in &self.facts {
                match *fact {
                    Fact::Fixes { field, ref by } if known.has_all(by) => drop(known.fields.insert(field)),
                    // Two bounds make a band, and bands are taken not to overlap.
                    Fact::Bounds { field, by } if known.has(field) && !known.rows[by] => {
                        known.rows[by] = self.facts.iter().filter(|other| *other == fact).nth(1).is_some();
                    }
                    Fact::Picks(relation) => known.rows[relation] = true,
                    _ => {}
                }
            }
            for (relation, rows) in self.relations.iter().enumerate() {
                let has_key = rows.keys.iter().any(|key| key.iter().all(|&field| known.has(Slot { relation, field })));
                known.rows[relation] |= has_key;
            }
            if before == (known.fields.len(), known.open_relations().count()) {
                return known;
            }
        }
    }

    /// Is the field's value the same on all rows that share what is known?
    fn is_settled(&self, slot: Slot, known: &Settled) -> bool {
        let mut settlers = self.field(slot).repeat.iter().flat_map(|repeat| &repeat.settled_by);
        known.has(slot) || settlers.any(|&field| known.has(Slot { field, ..slot }))
    }

    /// The columns that would settle a table's row, if they turned out to be unique.
    fn note_doubts(&self, known: &Settled, notes: &mut Notes) {
        for relation in known.open_relations() {
            let Some(table) = self.relations[relation].table else { continue };
            let fields = known.fields.iter().filter(|slot| slot.relation == relation);
            let columns = fields.filter_map(|slot| Some(self.field(*slot).flow.origin?.column.name.clone()));
            let key = Key { table: table.name.clone(), columns: columns.sorted().dedup().collect() };
            if !key.columns.is_empty() {
                add_new(&mut notes.keys_in_doubt, &[key]);
            }
        }
    }

    /// Why a value made of the `weighs` fields appears more than once among rows that share the `groups` fields.
    fn repeat(&self, weighs: &[Slot], groups: &[Slot], notes: &mut Notes) -> Option<Repeat> {
        let first = *weighs.first()?;
        let known = self.settle(groups, weighs);
        if let Some(by) = known.open_relations().last() {
            self.note_doubts(&known, notes);
            let base = Slot { relation: 0, field: 0 };
            let looked_up = self.only_left_joins && self.settle(&[], &[base]).open_relations().next().is_none();
            let [repeated, by] = [first.relation, by].map(|at| self.relations[at].label.clone());
            return Some(Repeat { repeated, by, looked_up, settled_by: Vec::new() });
        }
        if weighs.iter().any(|slot| self.field(*slot).repeat.is_none()) {
            return None;
        }
        self.field(first).repeat.clone().filter(|_| !self.settle(groups, &[]).rows[first.relation])
    }

    /// Marks a value as inflated if one of its sums or means is.
    pub fn judge(&self, flow: &mut Flow, groups: &[GroupKey], notes: &mut Notes) {
        let grouped: Vec<Slot> = groups.iter().filter_map(|key| key.slot).collect();
        for tally in std::mem::take(&mut flow.local.tallies) {
            if tally.partition.is_some() && !groups.is_empty() {
                continue;
            }
            let groups = tally.partition.as_ref().unwrap_or(&grouped);
            let Some(Repeat { repeated, by, looked_up, .. }) = self.repeat(&tally.weighs, groups, notes) else {
                continue;
            };
            if tally.is_mean {
                let known = self.settle(groups, &[]);
                if tally.weighs.iter().all(|slot| self.is_settled(*slot, &known)) {
                    continue;
                }
                if looked_up {
                    notes.warn(format!("A mean of a column of {repeated} counts each value once per row of {by}."));
                    continue;
                }
                self.note_doubts(&known, notes);
            }
            let (effect, if_meant) = match tally.is_mean {
                true => ("skews this mean", format!("select FROM {by} and LEFT JOIN the rest")),
                false => ("inflates this sum", "multiply by a count from that subquery".into()),
            };
            let why = format!(
                "the join repeats each row of {repeated} once per matching row of {by}, which {effect}. \
                 Aggregate {by} in a subquery before the join, or filter with EXISTS. \
                 If the repeats are meant, {if_meant}."
            );
            flow.inflated = Some(why.into());
        }
    }

    /// Marks the columns of this SELECT's result that hold repeated values. `groups` is None if it lists rows.
    pub fn mark_repeats(&self, outputs: &mut [Field], groups: Option<&[GroupKey]>, notes: &mut Notes) {
        if self.relations.len() < 2 && self.relations.iter().flat_map(|rows| &rows.fields).all(|f| f.repeat.is_none()) {
            return;
        }
        let slots = outputs.iter().enumerate().filter_map(|(at, output)| Some((at, output.flow.local.slot?)));
        let settled_by_output: Vec<_> = slots.map(|(at, slot)| (at, self.settle(&[slot], &[]))).collect();
        for output in outputs {
            let weighs = &output.flow.local.weighs;
            if groups.is_some_and(|groups| !self.is_split_by(weighs, groups)) {
                continue;
            }
            output.repeat = self.repeat(weighs, &[], notes).map(|repeat| {
                let settles = |known: &Settled| weighs.iter().all(|slot| self.is_settled(*slot, known));
                let settlers = settled_by_output.iter().filter(|(_, known)| settles(known));
                Repeat { settled_by: settlers.map(|(at, _)| *at).collect(), ..repeat }
            });
        }
    }

    /// Do the groups keep apart the rows that a value comes from, and divide them further?
    fn is_split_by(&self, weighs: &[Slot], groups: &[GroupKey]) -> bool {
        let by_groups = self.settle(&groups.iter().filter_map(|key| key.slot).collect_vec(), &[]);
        let by_rows = self.settle(&[], weighs);
        weighs.iter().all(|slot| by_groups.rows[slot.relation]) && groups.iter().any(|key| !by_rows.has_all(&key.reads))
    }

    /// Sets of columns that are unique in this SELECT's result.
    pub fn keys(&self, outputs: &[Field], groups: Option<&[GroupKey]>) -> Vec<Vec<usize>> {
        let is_key = |chosen: &[usize]| {
            let known = self.settle(&chosen.iter().filter_map(|at| outputs[*at].flow.local.slot).collect_vec(), &[]);
            let covers =
                |key: &GroupKey| key.output.is_some_and(|at| chosen.contains(&at)) || known.has_all(&key.reads);
            groups.map_or_else(|| known.open_relations().next().is_none(), |groups| groups.iter().all(covers))
        };
        if is_key(&[]) {
            return vec![Vec::new()];
        }
        let matters = |at: &usize| {
            let slot = outputs[*at].flow.local.slot;
            let keyed = |slot: Slot| self.relations[slot.relation].keys.iter().any(|key| key.contains(&slot.field));
            let joined =
                |slot| self.facts.iter().any(|fact| matches!(fact, Fact::Fixes { field, .. } if *field == slot));
            let grouped = |key: &GroupKey| key.output == Some(*at) || (slot.is_some() && key.slot == slot);
            slot.is_some_and(|slot| keyed(slot) || joined(slot)) || groups.into_iter().flatten().any(grouped)
        };
        let mut candidates: Vec<usize> = (0..outputs.len()).filter(matters).take(MOST_KEY_COLUMNS).collect();
        if !is_key(&candidates) {
            return Vec::new();
        }
        let single: Vec<_> = candidates.iter().map(|at| vec![*at]).filter(|key| is_key(key)).collect();
        if !single.is_empty() {
            return single;
        }
        for at in (0..candidates.len()).rev() {
            let dropped = candidates.remove(at);
            if !is_key(&candidates) {
                candidates.insert(at, dropped);
            }
        }
        vec![candidates]
    }
}
