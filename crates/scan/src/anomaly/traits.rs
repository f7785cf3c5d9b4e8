//! What a few rows have in common that the rest of the table does not.

use itertools::Itertools;
use vouch_evidence::{Querier, QueryFailed};
use vouch_query::calendar::day_name;
use vouch_query::{Expr, Plan, Unit, Value};

use crate::study::{Dimension, Variable};
use crate::{Study, stats};

/// Fewer rows than this share something by chance.
const FEWEST_ROWS: usize = 3;

/// A trait must be true of this share of the rows, and this many times as often as elsewhere.
const LEAST_SHARE: f64 = 0.3;
const LEAST_LIFT: f64 = 1.7;

const FALSE_ALARMS: f64 = 0.01;
const MOST_COLUMNS: usize = 24;
const MOST_TRAITS: usize = 3;
const ROWS_READ: u64 = 1_000;

#[derive(Clone, Debug)]
pub struct Trait {
    pub condition: Expr,
    /// `channel is phone`.
    pub clause: String,
}

/// A column that the rows might agree in.
struct Column<'a> {
    variable: &'a Variable,
    expr: &'a Expr,
    /// None where it has too many values to list.
    dimension: Option<&'a Dimension>,
    values: usize,
    /// The share of all rows that have a typical value.
    usual_share: f64,
}

/// The traits of the rows for which `condition` holds, of which there are at least `known`.
pub fn shared(
    study: &Study,
    rows: &Plan,
    condition: &Expr,
    known: usize,
    querier: &mut dyn Querier,
) -> Result<Vec<Trait>, QueryFailed> {
    let columns = columns(study, rows);
    if known < FEWEST_ROWS || columns.is_empty() {
        return Ok(Vec::new());
    }
    let plan =
        columns.iter().fold(rows.clone(), |plan, it| plan.output(&it.variable.name, it.expr.clone(), Unit::Label));
    let plan = plan.filter(condition.clone()).ascending(columns[0].expr.clone()).limit(ROWS_READ);
    let evidence = querier.query("What do the rows that stand out have in common?", &plan)?;
    let (count, tried) = (evidence.rows.len(), columns.iter().map(|column| column.values).sum::<usize>());
    let test = |(at, column): (usize, &Column)| {
        let cells = evidence.rows.iter().map(|row| &row[at]).filter(|cell| !cell.is_null());
        let runs = cells.sorted_by_cached_key(|cell| cell.to_string()).dedup_with_count();
        let tested = runs.filter_map(|(rows, value)| {
            let level = column.dimension.and_then(|by| by.levels.iter().find(|level| level.value == *value));
            let usual = level.map_or(column.usual_share, |level| level.rows as f64 / study.rows as f64);
            let (share, p) = (rows as f64 / count as f64, stats::binomial(rows as u64, count as u64, usual));
            let is_shared = rows >= FEWEST_ROWS && share >= LEAST_SHARE && share >= LEAST_LIFT * usual;
            (is_shared && p * (tried as f64) < FALSE_ALARMS).then_some((p, value))
        });
        tested.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(p, value)| (p, at, value))
    };
    let found = columns.iter().enumerate().filter_map(test).sorted_by(|a, b| a.0.total_cmp(&b.0));
    let described = found.take(MOST_TRAITS).map(|(_, at, value): (_, _, &Value)| Trait {
        condition: columns[at].expr.clone().equals(value.clone()),
        clause: format!("{} is {}", columns[at].variable.name, value.as_date().map_or(value.to_string(), day_name)),
    });
    Ok(described.collect())
}

/// Categories, ids that repeat, and the day. A column that `rows` is filtered by is left out.
fn columns<'a>(study: &'a Study, rows: &Plan) -> Vec<Column<'a>> {
    let categories =
        study.categories().map(|(_, by)| by).sorted_by(|a, b| b.interest.total_cmp(&a.interest)).map(|by| {
            let values = by.levels.len();
            Column { variable: by, expr: &by.expr, dimension: Some(by), values, usual_share: 1.0 / values as f64 }
        });
    let clusters = study.clusters.iter().map(|cluster| Column {
        variable: study.variable(cluster.variable),
        expr: &cluster.expr,
        dimension: None,
        values: cluster.count,
        usual_share: cluster.size / study.rows as f64,
    });
    let filtered: Vec<_> = rows.filters.iter().flat_map(Expr::source_columns).collect();
    let is_free = |column: &Column| !column.expr.source_columns().iter().any(|at| filtered.contains(at));
    let columns = categories.take(MOST_COLUMNS).chain(clusters).filter(is_free);
    columns.unique_by(|column| column.variable.family).unique_by(|column| column.variable.name.to_lowercase()).collect()
}
