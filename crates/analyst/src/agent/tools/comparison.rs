//! A comparison that a model put to the test, and the plain figures behind it.

use itertools::Itertools;
use vouch_query::plan::Function;
use vouch_query::{Catalog, ColumnRef, Expr, Measure, Plan, Role, Subject, Unit};

/// With more groups than these, the figures say nothing at a glance.
const MOST_GROUPS: u64 = 40;

/// Its columns are named as the model wrote them.
pub struct Comparison {
    pub table: String,
    pub measure: Option<String>,
    pub by: Vec<String>,
    pub within: Vec<(String, String)>,
}

impl Comparison {
    pub fn name(&self) -> String {
        let by = if self.by.is_empty() { "any column".into() } else { self.by.join(" and ") };
        format!("{} by {by} {}", self.measure.as_deref().unwrap_or("the number of rows"), self.scope())
            .trim_end()
            .into()
    }

    fn scope(&self) -> String {
        self.within.iter().map(|(column, value)| format!("where {column} is {value}")).join(" and ")
    }

    pub fn columns(&self) -> Vec<String> {
        self.measure.iter().chain(&self.by).chain(self.within.iter().map(|(column, _)| column)).cloned().collect()
    }

    fn column(&self, name: &str, catalog: &Catalog) -> Option<ColumnRef> {
        let tables = [self.table.as_str()].into_iter().chain(catalog.parents(&self.table, &[]).into_keys());
        tables.filter_map(|table| catalog.table(table)).find_map(|table| {
            let is_meant = |own: &String| {
                own.eq_ignore_ascii_case(name) || format!("{}.{own}", table.name).eq_ignore_ascii_case(name)
            };
            let column = table.columns.iter().find(|column| is_meant(&column.name))?;
            Some(ColumnRef::new(&table.name, &column.name))
        })
    }

    /// A date among `by` is its time, and the others are its groups.
    pub fn subject(&self, catalog: &Catalog) -> Option<Subject> {
        let by: Vec<ColumnRef> = self.by.iter().map(|name| self.column(name, catalog)).collect::<Option<_>>()?;
        let (times, groups): (Vec<_>, _) =
            by.into_iter().partition(|at| catalog.column(at).is_some_and(|column| column.ty.is_moment()));
        let filter = |(name, value): &(String, String)| {
            let text = self.column(name, catalog)?.expr().call(Function::ToText).call(Function::Lower);
            Some(text.equals(value.to_lowercase()))
        };
        let measure = match &self.measure {
            Some(name) => Measure::of_column(catalog, &self.column(name, catalog)?)?,
            None => Measure::count(catalog.table(&self.table)?),
        };
        Some(Subject {
            table: self.table.clone(),
            measure: Some(measure),
            filters: self.within.iter().map(filter).collect::<Option<_>>()?,
            scope: self.scope(),
            time: times.into_iter().next(),
            groups,
            ..Subject::default()
        })
    }

    /// The measure in each group. An amount is averaged, as it was in the test.
    pub fn breakdown(&self, subject: &Subject, catalog: &Catalog) -> Option<Plan> {
        let sizes = subject.groups.iter().map(|at| Some(catalog.column(at)?.stats.as_ref()?.distinct));
        let groups = sizes.into_iter().try_fold(1_u64, |groups, size| groups.checked_mul(size?))?;
        if subject.groups.is_empty() || groups > MOST_GROUPS {
            return None;
        }
        let plan = subject.groups.iter().fold(subject.rows(), |plan, at| plan.group(&at.column, at.expr()));
        let plan = plan.output("row_count", Expr::count_rows(), Unit::Count);
        let Some(at) = self.measure.as_ref().and_then(|name| self.column(name, catalog)) else { return Some(plan) };
        let Measure { name, expr, unit } = subject.measure.clone()?;
        Some(match catalog.column(&at)?.role {
            Role::Amount => plan.output(format!("average {name}"), at.expr().mean(), unit),
            _ => plan.output(name, expr, unit),
        })
    }
}
