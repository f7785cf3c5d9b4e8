//! The relations and columns that a SELECT can see, and how a name finds one.

use std::rc::Rc;

use itertools::Itertools;
use sqlparser::ast::{Ident, ObjectName};

use super::flow::{Flow, add_new};
use super::grain::{Fact, Repeat, Slot};
use super::query::Checker;
use super::{Checked, Filter, Refusal, masked, refuse};
use crate::names::nearest;
use crate::plan::quote_name;
use crate::{Dialect, Table, Type};

/// PostgreSQL cuts longer names without a word.
const POSTGRES_NAME_BYTES: usize = 63;
/// How many names a refusal lists when none is near.
const NAMES_LISTED: usize = 20;

#[derive(Clone, Default)]
pub(super) struct Field<'a> {
    pub name: String,
    /// The query gave no name, so the engine makes one up and `name` is a guess at it.
    pub unnamed: bool,
    pub flow: Flow<'a>,
    pub repeat: Option<Repeat>,
}

impl<'a> Field<'a> {
    pub fn new(name: impl Into<String>, flow: Flow<'a>) -> Self {
        Self { name: name.into(), flow, ..Self::default() }
    }
}

/// A table, or the result of a query.
#[derive(Clone, Default)]
pub(super) struct Relation<'a> {
    /// What qualifies its columns.
    pub name: Option<String>,
    /// What a message calls it.
    pub label: String,
    pub fields: Vec<Field<'a>>,
    /// A second name for its first field: in DuckDB, the column of `range(3) AS t` is both `t` and `range`.
    pub first_field_alias: Option<String>,
    /// Sets of fields that are unique. An empty set means one row at most.
    pub keys: Vec<Vec<usize>>,
    /// The table that each row is a different row of.
    pub table: Option<&'a Table>,
    pub filters: Vec<Rc<Filter>>,
    /// Its rows depend on a source.
    pub has_data: bool,
    /// It holds rows of a source, neither aggregated nor limited.
    pub is_raw: bool,
    /// It is on the side of an outer join that may be missing.
    pub is_optional: bool,
    /// The engine may give it more columns than the gate knows of.
    pub is_open: bool,
}

impl Relation<'_> {
    pub fn has_masks(&self) -> bool {
        self.fields.iter().any(|field| field.flow.mask.is_some())
    }

    pub fn is_one_row(&self) -> bool {
        self.keys.iter().any(Vec::is_empty)
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Clause {
    /// ON or WHERE.
    #[default]
    Rows,
    Select,
    Having,
    /// GROUP BY, QUALIFY or ORDER BY.
    Keys,
}

#[derive(Default)]
pub(super) struct Scope<'a> {
    pub relations: Vec<Relation<'a>>,
    /// The fields that need no qualifier, in the order of `*`.
    pub visible: Vec<Slot>,
    /// The columns of the result so far.
    pub outputs: Vec<Field<'a>>,
    /// The parameters of the lambdas around the expression at hand.
    pub parameters: Vec<String>,
    /// Named windows, each with its partition and all that it reads.
    pub windows: Vec<(String, Vec<Slot>, Flow<'a>)>,
    pub facts: Vec<Fact>,
    pub clause: Clause,
    pub has_data: bool,
    /// An aggregate folds the rows into groups.
    pub aggregates: bool,
    pub only_left_joins: bool,
}

impl<'a> Scope<'a> {
    /// Returns the slots of the relation's fields.
    pub fn add(&mut self, rows: Relation<'a>) -> Vec<Slot> {
        let relation = self.relations.len();
        let slots: Vec<Slot> = (0..rows.fields.len()).map(|field| Slot { relation, field }).collect();
        self.has_data |= rows.has_data;
        self.relations.push(rows);
        self.visible.extend(&slots);
        slots
    }

    pub fn field(&self, slot: Slot) -> &Field<'a> {
        &self.relations[slot.relation].fields[slot.field]
    }

    pub fn read(&self, slot: Slot) -> Flow<'a> {
        let mut flow = self.field(slot).flow.clone();
        add_new(&mut flow.filters, &self.relations[slot.relation].filters);
        (flow.local.slot, flow.local.reads) = (Some(slot), vec![slot]);
        if flow.typed.measured {
            flow.local.weighs = vec![slot];
        }
        flow
    }

    /// The fields that `name` or `qualifier.name` may mean.
    pub fn find(&self, qualifier: Option<&str>, name: &str, dialect: Dialect) -> Vec<Slot> {
        let named = |slot: &Slot| {
            let alias = self.relations[slot.relation].first_field_alias.iter().filter(|_| slot.field == 0);
            alias.chain([&self.field(*slot).name]).any(|own| same_name(own, name, dialect))
        };
        match qualifier {
            None => self.visible.iter().copied().filter(named).collect(),
            Some(qualifier) => self.slots_of(qualifier, dialect).filter(named).collect(),
        }
    }

    pub fn slots_of(&self, qualifier: &str, dialect: Dialect) -> impl Iterator<Item = Slot> {
        let named = move |rows: &Relation| rows.name.as_ref().is_some_and(|name| same_name(name, qualifier, dialect));
        let relations = self.relations.iter().enumerate().filter(move |(_, rows)| named(rows));
        relations.flat_map(|(relation, rows)| (0..rows.fields.len()).map(move |field| Slot { relation, field }))
    }

    pub fn output(&self, name: &str, dialect: Dialect) -> Option<usize> {
        self.outputs.iter().rposition(|output| same_name(&output.name, name, dialect))
    }
}

/// PostgreSQL compares names exactly, once [`name_of`] has folded them. The others ignore case, quoted or not.
pub(super) fn same_name(a: &str, b: &str, dialect: Dialect) -> bool {
    match dialect {
        Dialect::Postgres => a == b,
        Dialect::Trino if !a.is_ascii() || !b.is_ascii() => a.to_lowercase() == b.to_lowercase(),
        Dialect::DuckDb | Dialect::Trino => a.eq_ignore_ascii_case(b),
    }
}

/// The name that the engine reads.
pub(super) fn name_of(ident: &Ident, dialect: Dialect) -> String {
    let mut name = match ident.quote_style {
        Some(quote) => ident.value.replace(&format!("{quote}{quote}"), &quote.to_string()),
        None if dialect == Dialect::Postgres => ident.value.to_ascii_lowercase(),
        None => ident.value.clone(),
    };
    if dialect == Dialect::Postgres {
        name.truncate(name.floor_char_boundary(POSTGRES_NAME_BYTES));
    }
    name
}

pub(super) fn quoted(name: &str) -> Ident {
    Ident::with_quote('"', name.replace('"', "\"\""))
}

pub(super) fn names_of(name: &ObjectName, dialect: Dialect) -> Checked<Vec<String>> {
    let parts = name.0.iter().map(|part| part.as_ident().map(|ident| name_of(ident, dialect)));
    parts.collect::<Option<_>>().ok_or_else(|| Refusal(format!("{name} is not a name. Write it out.")))
}

/// The end of a refusal: the names that are near, or else those that there are.
pub(super) fn suggest<'n>(name: &str, known: impl Iterator<Item = &'n str> + Clone, plural: &str) -> String {
    let mut near = nearest(name, known.clone(), 3);
    let is_typo_of = |other: &&str| strsim::damerau_levenshtein(&name.to_lowercase(), &other.to_lowercase()) <= 2;
    if near.iter().any(is_typo_of) {
        near.retain(is_typo_of);
    }
    if !near.is_empty() {
        return format!(" Did you mean {}?", near.into_iter().map(quote_name).join(" or "));
    }
    let mut known = known.unique();
    let listed = known.by_ref().take(NAMES_LISTED).map(quote_name).join(", ");
    match known.count() {
        _ if listed.is_empty() => String::new(),
        0 => format!(" The {plural} are {listed}."),
        more => format!(" The {plural} are {listed} and {more} more."),
    }
}

impl<'a> Checker<'a> {
    /// The value of `column`, `table.column`, `schema.table.column` or `column.field`.
    pub fn column(&mut self, idents: &mut Vec<Ident>) -> Checked<Flow<'a>> {
        let dialect = self.dialect();
        let names: Vec<String> = idents.iter().map(|ident| name_of(ident, dialect)).collect();
        for at in (0..names.len()).rev() {
            let qualifier = at.checked_sub(1).map(|before| names[before].as_str());
            if at > 1 && self.find_table(&names[..at]).is_none() {
                continue;
            }
            let Some(mut flow) = self.resolve(qualifier, &names[at])? else { continue };
            if at + 1 < names.len() && flow.ty.is_some_and(|ty| ty != Type::Other) {
                continue;
            }
            // Without quotes, the engine might read `user` or `end` as a keyword.
            if idents[at].quote_style.is_none() && quote_name(&names[at].to_lowercase()).starts_with('"') {
                idents[at] = quoted(&names[at]);
            }
            idents.drain(..at.saturating_sub(1));
            self.notes.reads_masked |= flow.mask.is_some();
            for part in &names[at + 1..] {
                flow = masked::part_of(flow, Some(part))?;
            }
            return Ok(flow);
        }
        Err(self.unknown_column(&names, idents.last().is_some_and(|ident| ident.quote_style.is_some())))
    }

    fn resolve(&self, qualifier: Option<&str>, name: &str) -> Checked<Option<Flow<'a>>> {
        let dialect = self.dialect();
        let (mut found, mut names_row) = (None::<Flow<'a>>, false);
        for (level, scope) in self.scopes.iter().rev().enumerate() {
            let slots = scope.find(qualifier, name, dialect);
            let is_bare = qualifier.is_none();
            let alias = scope.output(name, dialect).filter(|_| is_bare).map(|at| &scope.outputs[at].flow);
            let parameter = is_bare && scope.parameters.iter().any(|known| same_name(known, name, dialect));
            if found.is_none() {
                found = match slots[..] {
                    _ if parameter => Some(Flow::computed_from([])),
                    [slot] => Some(scope.read(slot)),
                    [] => {
                        names_row |= is_bare && may_be_masked_row(scope, name, dialect);
                        alias.cloned().map(without_literal)
                    }
                    _ if alias.is_some() && scope.clause == Clause::Keys => alias.cloned().map(without_literal),
                    _ => return Err(ambiguous(scope, &slots, name)),
                };
                found = found.map(|flow| if level > 0 { flow.exported() } else { flow });
            }
            // Engines differ on which of several meanings wins, so the value gets the mask of each.
            if let Some(flow) = &mut found {
                let alias = alias.filter(|_| level > 0 || matches!(scope.clause, Clause::Having | Clause::Keys));
                for other in slots.iter().map(|slot| &scope.field(*slot).flow).chain(alias) {
                    flow.mask = masked::stricter(flow.mask, other.mask);
                }
            }
        }
        if names_row && found.is_some() {
            refuse!("{name} names both a table and a column. Give one of them another name.");
        }
        Ok(found)
    }

    fn unknown_column(&self, names: &[String], is_quoted: bool) -> Refusal {
        let dialect = self.dialect();
        let relations = self.scopes.iter().rev().flat_map(|scope| &scope.relations);
        let named = |rows: &Relation, name: &str| rows.name.as_ref().is_some_and(|own| same_name(own, name, dialect));
        Refusal(match names {
            [.., qualifier, name] => match relations.clone().find(|rows| named(rows, qualifier)) {
                Some(rows) => {
                    let has_it = |rows: &&Relation| rows.fields.iter().any(|f| same_name(&f.name, name, dialect));
                    let advice = match relations.clone().filter(has_it).find_map(|rows| rows.name.as_ref()) {
                        Some(other) => format!(" Did you mean {}.{}?", quote_name(other), quote_name(name)),
                        None => suggest(name, rows.fields.iter().map(|field| field.name.as_str()), "columns"),
                    };
                    format!("{} has no column named {name}.{advice}", rows.label)
                }
                None => {
                    let advice = suggest(qualifier, relations.filter_map(|rows| rows.name.as_deref()), "names in FROM");
                    format!("nothing in FROM is named {qualifier}.{advice}")
                }
            },
            [name] if relations.clone().any(|rows| named(rows, name)) => {
                format!("{name} is a table, and a whole row cannot be used as one value. Name its columns.")
            }
            _ => {
                let name = names.concat();
                let outputs = self.scopes.iter().flat_map(|scope| &scope.outputs).filter(|field| !field.unnamed);
                let fields = relations.flat_map(|rows| &rows.fields).chain(outputs);
                let advice = suggest(&name, fields.map(|field| field.name.as_str()), "columns");
                let quotes = if is_quoted { " If it is text, put it in single quotes." } else { "" };
                format!("there is no column named {name}.{advice}{quotes}")
            }
        })
    }
}

/// An alias may be used both in a filter and in the result, so a pseudonym behind one must not be looked up.
fn without_literal(mut flow: Flow) -> Flow {
    flow.local.literal = None;
    flow
}

/// Except in HAVING, DuckDB reads a table's name as its whole row even where an alias or outer column has that name.
fn may_be_masked_row(scope: &Scope, name: &str, dialect: Dialect) -> bool {
    scope.clause != Clause::Having && scope.slots_of(name, dialect).any(|slot| scope.field(slot).flow.mask.is_some())
}

fn ambiguous(scope: &Scope, slots: &[Slot], name: &str) -> Refusal {
    let owners = slots.iter().filter_map(|slot| scope.relations[slot.relation].name.as_ref()).unique();
    let spelled: Vec<String> = owners.map(|owner| format!("{}.{}", quote_name(owner), quote_name(name))).collect();
    Refusal(match spelled.len() {
        0 | 1 => format!("more than one column is named {name}. Give each its own name with AS."),
        _ => format!("more than one table has a column named {name}. Write {}.", spelled.join(" or ")),
    })
}
