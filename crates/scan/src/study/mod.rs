//! A table as an analyst understands it: what is measured, what it can be split by, and which rows belong together.

mod build;
mod children;
mod columns;
mod cross;
mod cuts;
mod derived;
mod drivers;
mod edges;
pub(crate) mod evaluate;
mod formula;
mod importance;
mod ledger;
mod levels;
mod likeness;
mod links;
mod numbers;
mod rows;
mod running;
mod signs;
mod stocks;
mod time;
mod unsettled;
mod variable;

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use vouch_query::plan::{Grain, Part};
use vouch_query::{ColumnRef, Expr, Frame, Join, Plan, Role, Table, names};

use crate::contrast::Contrasts;
use likeness::Encoded;

pub(crate) use cuts::BARRED;
pub(crate) use derived::LIFE;
pub(crate) use levels::roundest;
pub(crate) use links::is_money;
pub(crate) use time::COHORTS;
pub use variable::{ABSENT, Cluster, Dimension, Level, Measure, Nature, Order, Scale, TimeAxis, Variable, VariableId};

/// The most measures that are explained. Each costs a pass over every column, and takes a part of the tests' budget.
const MOST_TARGETS: usize = 10;
/// The first rows are a fair sample, and this many measure a strong dependence well enough.
pub(crate) const ROWS_COMPARED: usize = 1_500;

/// What the user is after. By default it is the whole table.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Focus {
    /// Only rows that pass these are studied.
    pub filters: Vec<Expr>,
    pub via: Vec<Join>,
    /// The columns to explain, the main one first.
    pub targets: Vec<ColumnRef>,
    /// The columns to explain them by.
    pub groups: Vec<ColumnRef>,
    /// Only some values of `groups` are compared, by name, and totals may be among them.
    pub picks_groups: bool,
    /// Categories to single out, as the data spells them.
    pub values: Vec<String>,
    pub time: Option<ColumnRef>,
    /// Change over time matters more than the rest.
    pub about_time: bool,
    /// The number of rows is the thing to explain.
    pub counts_rows: bool,
    /// Nothing but `targets`, or with none the number of rows, and any `groups` is searched.
    pub is_exclusive: bool,
    /// Searches made before this one, which its tests must allow for.
    pub earlier_searches: usize,
}

#[derive(Debug)]
pub struct Study {
    pub table: Table,
    pub focus: Focus,
    /// The rows as they were read. Where there is a `weight`, they are not the study's rows.
    pub frame: Arc<Frame>,
    /// The length of every column here. A weighted row is repeated, so no search needs to know of weights.
    pub rows: usize,
    /// How many cases a row of the table stands for.
    pub weight: Option<Expr>,
    /// Indexed by [`VariableId`].
    pub variables: Vec<Variable>,
    /// The most important first.
    pub measures: Vec<Measure>,
    pub dimensions: Vec<Dimension>,
    /// The main one first.
    pub times: Vec<TimeAxis>,
    pub clusters: Vec<Cluster>,
    /// In a panel, the place in `dimensions` of what has one row in each period of the main time axis.
    pub panel: Option<usize>,
    /// In a table that is no panel, the categories that have one row for each of their mixes in each period.
    cross: Option<cross::Cross>,
    /// There is one row for each moment of the main time axis.
    pub is_series: bool,
    /// How much the number of rows matters as a measure. It is zero where the table's design fixes it, as in a panel.
    pub count_importance: f64,
    /// How much the main target matters by its name alone, for weighing one table against another.
    pub prominence: f64,
    /// What the search leaves out, for the run's notes.
    pub left_out: Vec<String>,
    /// How many of `measures` are searched.
    targets: usize,
    /// Pairs whose relation is true by definition, the lower id first.
    definitions: BTreeSet<(VariableId, VariableId)>,
    /// Near copies that nothing but their closeness makes so.
    pub(crate) twins: Vec<(VariableId, VariableId)>,
    comparisons: AtomicUsize,
    /// The rows that `measures` and `dimensions` were read from.
    pub(crate) cases: Frame,
    pub(crate) contrasts: OnceLock<Contrasts>,
}

impl Study {
    /// The measures worth explaining, the most important first.
    pub fn targets(&self) -> &[Measure] {
        &self.measures[..self.targets]
    }

    pub fn variable(&self, id: VariableId) -> &Variable {
        &self.variables[id.0]
    }

    pub fn measure_of(&self, id: VariableId) -> Option<&Measure> {
        self.measures.iter().find(|measure| measure.id == id)
    }

    /// The measure whose total stands behind this one's average: `defects` for `defects per unit`.
    pub fn summed<'a>(&'a self, measure: &'a Measure) -> &'a Measure {
        match &measure.nature {
            Nature::Ratio { of, .. } => self.measures.iter().find(|it| it.expr == *of).unwrap_or(measure),
            _ => measure,
        }
    }

    /// The role of the column that it is read from, where that is this table's own.
    pub(crate) fn role_of(&self, variable: &Variable) -> Option<Role> {
        self.table.column(&variable.columns[0]).map(|it| it.role)
    }

    /// How many near copies there are of it, itself included.
    pub(crate) fn family_size(&self, of: &Variable) -> usize {
        self.variables.iter().filter(|it| it.family == of.family).count()
    }

    /// Does it take a join to read this?
    pub fn is_from_parent(&self, variable: &Variable) -> bool {
        variable.sources.iter().any(|at| at.table != self.table.name)
    }

    /// Is it a column that the user wants the measures explained by?
    pub fn is_asked_for(&self, by: &Variable) -> bool {
        by.sources.iter().any(|at| self.focus.groups.contains(at))
    }

    /// The source columns that a column counts as: itself, or the key of the children that it counts.
    pub fn columns_behind(&self, at: ColumnRef) -> Vec<String> {
        let counted = self.variables.iter().find(|it| it.counts_children && it.sources[0] == at);
        counted.map_or_else(|| vec![at.column], |it| it.columns.clone())
    }

    pub fn dimension_of(&self, id: VariableId) -> Option<&Dimension> {
        self.dimensions.binary_search_by_key(&id, |dimension| dimension.id).ok().map(|at| &self.dimensions[at])
    }

    fn encoded(&self, id: VariableId) -> Option<Encoded<'_>> {
        let time = self.times.iter().find(|axis| axis.id == id).map(|axis| &axis.values);
        let scores = time.or_else(|| self.measure_of(id).filter(|it| !it.is_flag()).map(|measure| &measure.scores));
        scores.map(|scores| Encoded::Scores(scores)).or_else(|| self.dimension_of(id).map(Encoded::Codes))
    }

    /// The dimensions with named groups, in order or not. Bins and calendar parts are left out.
    pub fn categories(&self) -> impl Iterator<Item = (usize, &Dimension)> {
        self.dimensions.iter().enumerate().filter(|(_, by)| by.order != Order::Numeric && by.part.is_none())
    }

    /// Does the main time axis tell days apart?
    pub(crate) fn has_days(&self) -> bool {
        self.times.first().is_some_and(|axis| axis.scale == Scale::Calendar(Grain::Day))
    }

    /// Are its rows dated events, such as orders or visits?
    pub(crate) fn is_a_log(&self) -> bool {
        self.has_days() && !self.is_regular()
    }

    pub(crate) fn is_time(&self, id: VariableId) -> bool {
        self.times.iter().any(|axis| axis.id == id)
    }

    /// Months, weekdays and the quarters of a quarterly table come round again, so they are searched as seasons and not
    /// as groups.
    pub fn is_season(&self, by: &Dimension) -> bool {
        let is_quarterly = || self.times.first().is_some_and(|axis| axis.scale == Scale::Calendar(Grain::Quarter));
        matches!(by.part, Some(Part::Month | Part::Weekday)) || (by.part == Some(Part::Quarter) && is_quarterly())
    }

    /// Is a relation between the two no news, because one is made from the other or follows from it?
    pub fn by_definition(&self, a: &Variable, b: &Variable) -> bool {
        let are_linked = |a: VariableId, b: VariableId| a == b || self.definitions.contains(&(a.min(b), a.max(b)));
        are_linked(a.id, b.id) || are_linked(a.family, b.family)
    }

    /// How many rows are worth one independent row when these two are compared, because rows of one entity or of
    /// neighbouring moments are alike in both.
    pub fn deflation(&self, a: &Variable, b: &Variable) -> f64 {
        let persistence = (a.persistence * b.persistence).clamp(0.0, 0.999);
        let within = |(at, cluster): (usize, &Cluster)| {
            let is_compared = [a.id, b.id].contains(&cluster.variable);
            if is_compared { 1.0 } else { 1.0 + (cluster.size - 1.0) * a.likeness[at] * b.likeness[at] }
        };
        self.clusters.iter().enumerate().map(within).fold((1.0 + persistence) / (1.0 - persistence), f64::max)
    }

    /// The same for the number of rows at each value of `by`: the lines of one order all arrive on its date.
    pub fn deflation_of_counts(&self, by: &Variable) -> f64 {
        // The name of an artist splits the rows just as the artist's id does.
        let groups = self.dimension_of(by.id).filter(|it| it.order == Order::None).map_or(0, |it| it.levels.len());
        let is_finer = |it: &Cluster| it.is_entity && it.variable != by.id && 10 * it.count > 11 * groups;
        let entities = self.clusters.iter().zip(&by.likeness).filter(|(it, _)| is_finer(it));
        entities.map(|(cluster, likeness)| 1.0 + (cluster.size - 1.0) * likeness).fold(1.0, f64::max)
    }

    /// Counts comparisons made, so that the run can say how much was tried.
    pub fn tried(&self, comparisons: usize) {
        self.comparisons.fetch_add(comparisons, Ordering::Relaxed);
    }

    pub fn comparisons(&self) -> usize {
        self.comparisons.load(Ordering::Relaxed)
    }

    pub fn plan(&self) -> Plan {
        Plan { filters: self.focus.filters.clone(), via: self.focus.via.clone(), ..Plan::table(&self.table.name) }
    }

    /// The number of cases, which is the number of rows unless they are weighted.
    pub fn count(&self) -> Expr {
        self.weight.clone().map_or_else(Expr::count_rows, Expr::sum)
    }

    pub fn total(&self, value: Expr) -> Expr {
        self.weight.clone().map_or(value.clone(), |weight| value * weight).sum()
    }

    /// The mean of `value` over the cases where it is known.
    pub fn mean(&self, value: Expr) -> Expr {
        match &self.weight {
            Some(_) => self.total(value.clone()) / self.count().only_where(&value.present()),
            None => value.mean(),
        }
    }

    /// A measure's mean or rate. Of a ratio, it is the ratio of the totals.
    pub fn average(&self, measure: &Measure) -> Expr {
        match &measure.nature {
            Nature::Ratio { of, per } => {
                (of.clone().sum() / per.clone().sum()).only_where(&measure.expr.clone().present())
            }
            _ if let Some(unreal) = &measure.unreal => self.mean(measure.expr.clone()).only_where(&!unreal.clone()),
            _ => self.mean(measure.expr.clone()),
        }
    }

    /// What the rows are: `order lines`.
    pub fn nouns(&self) -> String {
        names::plural(&self.table.row_noun)
    }
}
