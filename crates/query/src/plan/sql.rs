//! Writes a plan as SQL for one dialect.

use itertools::Itertools;
use sqlparser::keywords::ALL_KEYWORDS;

use super::{Aggregate, Comparison, Expr, Function, Input, Operator, Order, Part, Plan, Window};
use crate::{Catalog, ColumnRef, Dialect, Join, Type, Unit, Value};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PlanError {
    #[error("there is no table named {0}")]
    UnknownTable(String),
    #[error("no many-to-one key leads from {from} to {to}; declare the join in the notes file if there is one")]
    NoJoin { from: String, to: String },
}

/// Words that an engine reserves and the parser's list lacks.
const RESERVED: [&str; 12] = [
    "ANALYSE",
    "COLLATION",
    "DO",
    "FREEZE",
    "INITIALLY",
    "ISNULL",
    "LAMBDA",
    "NOTNULL",
    "PIVOT_LONGER",
    "PIVOT_WIDER",
    "POSITIONAL",
    "SUMMARIZE",
];

/// A name in SQL, in quotes unless it is safe without.
pub fn quote_name(name: &str) -> String {
    let upper = name.to_uppercase();
    let plain = name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_')
        && ALL_KEYWORDS.binary_search(&upper.as_str()).is_err()
        && !RESERVED.contains(&upper.as_str());
    if plain { name.to_owned() } else { format!("\"{}\"", name.replace('"', "\"\"")) }
}

/// A constant in SQL, the same in every dialect.
pub fn quote_value(value: &Value) -> String {
    match value {
        Value::Float(x) if !x.is_finite() => "NULL".into(),
        // Engines read `0.1` as an exact decimal, and long ones then differ from the float in their last digit.
        Value::Float(x) if x.to_string().len() > 15 => format!("{x:e}"),
        Value::Null => "NULL".into(),
        Value::Bool(_) | Value::Int(_) | Value::Float(_) => value.to_string(),
        Value::Text(text) => format!("'{}'", text.replace('\'', "''")),
        Value::Date(day) => format!("DATE '{day}'"),
        Value::Timestamp(moment) => format!("TIMESTAMP '{moment}'"),
    }
}

impl Plan {
    pub fn to_sql(&self, catalog: &Catalog) -> Result<String, PlanError> {
        write(self, catalog, true, None)
    }

    /// The SQL that reads about `share` of the table's rows. PostgreSQL reads only the pages that it picks, and
    /// Trino picks anew each time.
    pub fn to_sample_sql(&self, catalog: &Catalog, share: f64) -> Result<String, PlanError> {
        let percent = share.min(1.0) * 100.0;
        let clause = match catalog.dialect {
            Dialect::DuckDb => format!(" TABLESAMPLE {percent} PERCENT (bernoulli, 1)"),
            Dialect::Postgres => format!(" TABLESAMPLE SYSTEM ({percent}) REPEATABLE (1)"),
            Dialect::Trino => format!(" TABLESAMPLE BERNOULLI ({percent})"),
        };
        write(self, catalog, true, Some(&clause))
    }
}

/// Only an outermost or limited plan is sorted, as the order of any other is lost.
fn write(plan: &Plan, catalog: &Catalog, outermost: bool, sample: Option<&str>) -> Result<String, PlanError> {
    let read = columns_read(plan);
    let joins = joins_needed(plan, &read, catalog)?;
    let counted = read.iter().filter_map(|at| Some(catalog.children_at(at)?.join)).unique_by(counts_name).collect_vec();
    let writer = Writer { catalog, qualified: !joins.is_empty() || !counted.is_empty() };
    let columns: Vec<String> = plan
        .columns()
        .map(|output| {
            let (sql, name) = (writer.expr(&output.expr)?, quote_name(&output.name));
            Ok(if sql == name { sql } else { format!("{sql} AS {name}") })
        })
        .try_collect()?;
    let mut sql = format!("SELECT {}\nFROM {}", columns.join(", "), writer.input(&plan.input)?);
    sql += sample.unwrap_or_default();
    for join in joins {
        let on = join.on.iter().map(|(child, parent)| {
            format!("{} = {}", writer.column(&join.child, child), writer.column(&join.parent, parent))
        });
        sql += &format!("\nLEFT JOIN {} ON {}", writer.table(&join.parent)?, on.format(" AND "));
    }
    for join in &counted {
        sql += &writer.counts(join)?;
    }
    if !plan.filters.is_empty() {
        sql += &format!("\nWHERE {}", writer.conditions(&plan.filters, " AND ")?);
    }
    if !plan.groups.is_empty() {
        sql += &format!("\nGROUP BY {}", (1..=plan.groups.len()).format(", "));
    }
    if !plan.having.is_empty() {
        sql += &format!("\nHAVING {}", writer.conditions(&plan.having, " AND ")?);
    }
    if outermost || plan.limit.is_some() || plan.offset > 0 {
        let keys = writer.order_keys(&total_order(plan))?;
        if !keys.is_empty() {
            sql += &format!("\nORDER BY {keys}");
        }
    }
    let limit = plan.limit.map(|rows| format!("\nLIMIT {rows}")).unwrap_or_default();
    let offset = if plan.offset > 0 { format!("\nOFFSET {}", plan.offset) } else { String::new() };
    Ok(if catalog.dialect == Dialect::Trino { sql + &offset + &limit } else { sql + &limit + &offset })
}

/// The plan's order with its ties broken. A list of rows that asks for no order gets none.
fn total_order(plan: &Plan) -> Vec<Order> {
    let summarises = !plan.groups.is_empty() || plan.outputs.iter().any(|output| output.expr.is_aggregate());
    let breakers = if summarises {
        &plan.groups[..]
    } else if plan.order.is_empty() {
        &[][..]
    } else {
        &plan.outputs[..]
    };
    let own_column = |by: &Expr| plan.columns().find(|output| output.expr == *by).map(|found| Expr::field(&found.name));
    let mut order: Vec<Order> = (plan.order.iter())
        .map(|key| Order { by: own_column(&key.by).unwrap_or_else(|| key.by.clone()), ..*key })
        .collect();
    for by in breakers.iter().map(|output| Expr::field(&output.name)) {
        if order.iter().all(|key| key.by != by) {
            order.push(Order { by, descending: false });
        }
    }
    order
}

/// The columns in the plan's own expressions, the last first. A plan inside it is not entered.
fn columns_read(plan: &Plan) -> Vec<&ColumnRef> {
    let (mut columns, mut waiting) = (Vec::new(), plan.expressions().collect_vec());
    while let Some(expr) = waiting.pop() {
        match expr {
            Expr::Column(column) => columns.push(column),
            _ => waiting.extend(expr.children()),
        }
    }
    columns
}

/// The name in SQL of the counts of each parent's children, and of the column that holds them.
fn counts_name(join: &Join) -> String {
    let [child, parent] = [&join.child, &join.parent].map(|table| crate::names::words(table).join("_"));
    format!("{child}_per_{parent}")
}
const COUNT: &str = "row_count";

fn joins_needed<'a>(plan: &'a Plan, read: &[&ColumnRef], catalog: &'a Catalog) -> Result<Vec<&'a Join>, PlanError> {
    let Input::Table(base) = &plan.input else { return Ok(Vec::new()) };
    let tables = read.iter().map(|at| at.table.as_str()).filter(|table| table != base).collect_vec();
    if tables.is_empty() {
        return Ok(Vec::new());
    }
    let parents = catalog.parents(base, &plan.via);
    let mut joins: Vec<&Join> = Vec::new();
    for table in tables.into_iter().rev() {
        let chain = parents.get(table).ok_or_else(|| PlanError::NoJoin { from: base.clone(), to: table.into() })?;
        for join in chain {
            if !joins.contains(join) {
                joins.push(join);
            }
        }
    }
    Ok(joins)
}

struct Writer<'a> {
    catalog: &'a Catalog,
    /// The plan reads several tables, so each column names its own.
    qualified: bool,
}

type Sql = Result<String, PlanError>;

impl Writer<'_> {
    fn is(&self, dialect: Dialect) -> bool {
        self.catalog.dialect == dialect
    }

    fn has_type(&self, expr: &Expr, ty: Type) -> bool {
        matches!(expr, Expr::Column(at) if self.catalog.column(at).is_some_and(|column| column.ty == ty))
    }

    fn table(&self, name: &str) -> Sql {
        let table = self.catalog.table(name).ok_or_else(|| PlanError::UnknownTable(name.into()))?;
        let (path, alias) = (table.quoted_path(), quote_name(name));
        Ok(if self.qualified && path != alias { format!("{path} AS {alias}") } else { path })
    }

    fn column(&self, table: &str, column: &str) -> String {
        if self.qualified { format!("{}.{}", quote_name(table), quote_name(column)) } else { quote_name(column) }
    }

    /// The join that gives each parent the number of its children, and null where it has none.
    fn counts(&self, join: &Join) -> Sql {
        let name = counts_name(join);
        let by_key = |plan: Plan, (key, _): &(String, String)| plan.group(key, Expr::column(&join.child, key));
        let counts =
            join.on.iter().fold(Plan::table(&join.child), by_key).output(COUNT, Expr::count_rows(), Unit::Count);
        let on = (join.on.iter())
            .map(|(child, parent)| format!("{} = {}", self.column(&name, child), self.column(&join.parent, parent)));
        Ok(format!("\nLEFT JOIN {} AS {} ON {}", self.inner(&counts)?, quote_name(&name), on.format(" AND ")))
    }

    fn inner(&self, plan: &Plan) -> Sql {
        Ok(format!("({})", write(plan, self.catalog, false, None)?))
    }

    fn input(&self, input: &Input) -> Sql {
        match input {
            Input::Table(name) => self.table(name),
            Input::Plans(plans) => {
                let parts: Vec<String> = plans.iter().map(|plan| self.inner(plan)).try_collect()?;
                let rows = parts.join("\nUNION ALL\n");
                Ok(if parts.len() == 1 { format!("{rows} AS t") } else { format!("({rows}) AS t") })
            }
        }
    }

    fn list(&self, items: &[Expr]) -> Sql {
        Ok(items.iter().map(|item| self.expr(item)).collect::<Result<Vec<_>, _>>()?.join(", "))
    }

    fn conditions(&self, parts: &[Expr], joiner: &str) -> Sql {
        let written = parts.iter().map(|part| match part {
            Expr::Any(_) if parts.len() > 1 => self.operand(part),
            Expr::All(only) if only.len() == 1 && parts.len() > 1 => self.operand(part),
            _ => self.expr(part),
        });
        Ok(written.collect::<Result<Vec<_>, _>>()?.join(joiner))
    }

    fn order_keys(&self, order: &[Order]) -> Sql {
        let keys = order.iter().map(|key| {
            // PostgreSQL alone puts nulls first when descending.
            let nulls = if key.descending && self.is(Dialect::Postgres) { " NULLS LAST" } else { "" };
            Ok(format!("{}{}{nulls}", self.expr(&key.by)?, if key.descending { " DESC" } else { "" }))
        });
        Ok(keys.collect::<Result<Vec<_>, _>>()?.join(", "))
    }

    /// An expression in brackets, unless it binds tighter than any operator.
    fn operand(&self, expr: &Expr) -> Sql {
        let sql = self.expr(expr)?;
        let tight = match expr {
            Expr::Literal(_) => !sql.starts_with('-'),
            Expr::Call(function, _) => !matches!(function, Function::DaysBetween | Function::Modulo),
            Expr::Column(_) | Expr::Field(_) | Expr::Case(..) | Expr::Period(..) | Expr::Part(..) => true,
            Expr::Aggregate { .. } | Expr::Window { .. } | Expr::Scalar(_) => true,
            _ => false,
        };
        Ok(if tight { sql } else { format!("({sql})") })
    }

    fn float(&self, sql: &str) -> String {
        format!("CAST({sql} AS {})", if self.is(Dialect::Postgres) { "DOUBLE PRECISION" } else { "DOUBLE" })
    }

    fn expr(&self, expr: &Expr) -> Sql {
        Ok(match expr {
            Expr::Column(at) if let Some(children) = self.catalog.children_at(at) => {
                let count = self.column(&counts_name(&children.join), COUNT);
                match children.is_flag {
                    true => format!("CASE WHEN {count} IS NULL THEN 0 ELSE 1 END"),
                    false => format!("coalesce({count}, 0)"),
                }
            }
            Expr::Column(at) => self.column(&at.table, &at.column),
            Expr::Field(name) => quote_name(name),
            Expr::Literal(value) => quote_value(value),
            Expr::Metric(metric) => metric.sql.clone(),
            Expr::Arithmetic(a, operator, b) => self.arithmetic(a, *operator, b)?,
            Expr::Compare(a, comparison, b) => {
                let sign = match comparison {
                    Comparison::Equal => "=",
                    Comparison::NotEqual => "<>",
                    Comparison::Less => "<",
                    Comparison::AtMost => "<=",
                    Comparison::Greater => ">",
                    Comparison::AtLeast => ">=",
                };
                format!("{} {sign} {}", self.operand(a)?, self.operand(b)?)
            }
            Expr::All(parts) if parts.is_empty() => "true".into(),
            Expr::Any(parts) | Expr::In(_, parts) if parts.is_empty() => "false".into(),
            Expr::All(parts) => self.conditions(parts, " AND ")?,
            Expr::Any(parts) => self.conditions(parts, " OR ")?,
            Expr::Not(inner) => match &**inner {
                Expr::IsNull(value) => format!("{} IS NOT NULL", self.operand(value)?),
                other => format!("NOT {}", self.operand(other)?),
            },
            Expr::IsNull(inner) => format!("{} IS NULL", self.operand(inner)?),
            Expr::In(inner, values) => format!("{} IN ({})", self.operand(inner)?, self.list(values)?),
            Expr::InPlan(inner, plan) => format!("{} IN {}", self.operand(inner)?, self.inner(plan)?),
            Expr::Contains(inner, text) => {
                let within = self.call(Function::ToText, std::slice::from_ref(inner))?;
                // Engines differ from Rust on the lower case of İ and Σ, so one function must fold both sides.
                format!("strpos(lower({within}), lower({})) > 0", quote_value(&text.as_str().into()))
            }
            Expr::Case(branches, otherwise) => {
                let mut sql = String::from("CASE");
                for (when, then) in branches {
                    sql += &format!(" WHEN {} THEN {}", self.expr(when)?, self.expr(then)?);
                }
                if let Some(otherwise) = otherwise {
                    sql += &format!(" ELSE {}", self.expr(otherwise)?);
                }
                sql + " END"
            }
            Expr::Call(function, arguments) => self.call(*function, arguments)?,
            Expr::Period(grain, moment) => {
                format!("CAST(date_trunc('{}', {}) AS DATE)", grain.name(), self.expr(moment)?)
            }
            Expr::Part(part, moment) => self.part(*part, moment)?,
            Expr::Aggregate { function, argument, filter } => {
                self.aggregate(function, argument.as_deref(), filter.as_deref())?
            }
            Expr::Window { function, argument, partition, order } => {
                self.window(*function, argument.as_deref(), partition, order)?
            }
            Expr::Scalar(plan) => self.inner(plan)?,
        })
    }

    fn arithmetic(&self, a: &Expr, operator: Operator, b: &Expr) -> Sql {
        let (left, right) = (self.operand(a)?, self.operand(b)?);
        Ok(match operator {
            Operator::Add => format!("{left} + {right}"),
            Operator::Subtract => format!("{left} - {right}"),
            Operator::Multiply => format!("{left} * {right}"),
            Operator::Divide => {
                let left = if self.is(Dialect::DuckDb) { left } else { self.float(&left) };
                match b {
                    Expr::Literal(value) if value.as_f64().is_some_and(|x| x != 0.0) => format!("{left} / {right}"),
                    _ => format!("{left} / nullif({}, 0)", self.expr(b)?),
                }
            }
        })
    }

    fn call(&self, function: Function, arguments: &[Expr]) -> Sql {
        let all = self.list(arguments)?;
        let each: Vec<String> = arguments.iter().map(|argument| self.operand(argument)).try_collect()?;
        Ok(match (function, &each[..]) {
            (Function::Round(decimals), _) if self.is(Dialect::Postgres) => {
                format!("round(CAST({all} AS NUMERIC), {decimals})")
            }
            (Function::Round(decimals), _) => format!("round({all}, {decimals})"),
            (Function::Ln, [x]) => format!("CASE WHEN {x} > 0 THEN ln({x}) END"),
            (Function::Sqrt, [x]) => format!("CASE WHEN {x} >= 0 THEN sqrt({x}) END"),
            (Function::Modulo, [x, by]) => format!("CAST({x} AS BIGINT) % {by}"),
            (Function::ToText, _) => format!("CAST({all} AS VARCHAR)"),
            (Function::ToNumber, _) => self.float(&all),
            (Function::Digits { start, length }, _) => format!("CAST(substr({all}, {start}, {length}) AS INTEGER)"),
            (Function::ToDate, _) => format!("CAST({all} AS DATE)"),
            (Function::MakeDate, _) => {
                let whole = each.iter().map(|part| format!("CAST({part} AS INTEGER)")).join(", ");
                if self.is(Dialect::Trino) {
                    format!("CAST(format('%04d-%02d-%02d', {whole}) AS DATE)")
                } else {
                    format!("make_date({whole})")
                }
            }
            (Function::Seconds, [time]) => {
                let part = |name: &str| format!("EXTRACT({name} FROM {time})");
                format!("({} * 3600 + {} * 60 + {})", part("HOUR"), part("MINUTE"), part("SECOND"))
            }
            (Function::DaysBetween, [start, end]) => {
                let [start, end] = [start, end].map(|moment| format!("CAST({moment} AS TIMESTAMP)"));
                match self.catalog.dialect {
                    Dialect::DuckDb => format!("(epoch({end}) - epoch({start})) / 86400"),
                    Dialect::Postgres => {
                        format!("{} / 86400", self.float(&format!("EXTRACT(EPOCH FROM {end} - {start})")))
                    }
                    Dialect::Trino => format!("date_diff('millisecond', {start}, {end}) / 8.64e7"),
                }
            }
            _ => format!("{}({all})", format!("{function:?}").to_lowercase()),
        })
    }

    fn part(&self, part: Part, moment: &Expr) -> Sql {
        let field = match part {
            Part::Year => "YEAR",
            Part::Quarter => "QUARTER",
            Part::Month => "MONTH",
            Part::Day => "DAY",
            Part::DayOfYear => "DOY",
            Part::Weekday if self.is(Dialect::Trino) => "DOW",
            Part::Weekday => "ISODOW",
            Part::Hour => "HOUR",
        };
        let is_date = self.has_type(moment, Type::Date);
        let moment = self.expr(moment)?;
        let moment = if part == Part::Hour && is_date { format!("CAST({moment} AS TIMESTAMP)") } else { moment };
        let sql = format!("EXTRACT({field} FROM {moment})");
        Ok(if self.is(Dialect::Postgres) { format!("CAST({sql} AS INTEGER)") } else { sql })
    }

    fn aggregate(&self, function: &Aggregate, argument: Option<&Expr>, condition: Option<&Expr>) -> Sql {
        let x = argument.map_or(Ok("*".into()), |argument| self.expr(argument))?;
        // Trino keeps a decimal's own scale in a mean, which rounds it.
        let precise = if self.is(Dialect::Trino) { self.float(&x) } else { x.clone() };
        let call = match function {
            Aggregate::Count => format!("count({x})"),
            Aggregate::CountDistinct => format!("count(DISTINCT {x})"),
            // PostgreSQL adds up a `real` in single precision.
            Aggregate::Sum
                if self.is(Dialect::Postgres) && argument.is_some_and(|x| self.has_type(x, Type::Decimal)) =>
            {
                format!("sum({})", self.float(&x))
            }
            Aggregate::Sum => format!("sum({x})"),
            Aggregate::Mean => format!("avg({precise})"),
            Aggregate::Min => format!("min({x})"),
            Aggregate::Max => format!("max({x})"),
            Aggregate::StandardDeviation => format!("stddev_samp({precise})"),
            Aggregate::Correlation(other) => format!("corr({precise}, {})", self.float(&self.expr(other)?)),
            Aggregate::Slope(other) => format!("regr_slope({precise}, {})", self.float(&self.expr(other)?)),
            Aggregate::Quantile(share) => match self.catalog.dialect {
                Dialect::DuckDb => format!("quantile_cont({}, {share})", self.float(&x)),
                Dialect::Postgres => format!("percentile_cont({share}) WITHIN GROUP (ORDER BY {x})"),
                Dialect::Trino => return self.trino_quantile(&precise, *share, condition),
            },
        };
        Ok(call + &self.filter_clause(condition)?)
    }

    fn filter_clause(&self, condition: Option<&Expr>) -> Sql {
        condition.map_or(Ok(String::new()), |condition| Ok(format!(" FILTER (WHERE {})", self.expr(condition)?)))
    }

    /// Trino's own percentile is approximate, so this interpolates in the sorted values, whose nulls come last.
    fn trino_quantile(&self, x: &str, share: f64, condition: Option<&Expr>) -> Sql {
        let filter = self.filter_clause(condition)?;
        let place = format!("(1 + {share:e} * (nullif(count({x}){filter}, 0) - 1))");
        let at = |end: &str| format!("element_at(array_sort(array_agg({x}){filter}), CAST({end}{place} AS BIGINT))");
        Ok(format!("({low} + ({place} - floor{place}) * ({} - {low}))", at("ceil"), low = at("floor")))
    }

    fn window(&self, function: Window, argument: Option<&Expr>, partition: &[Expr], order: &[Order]) -> Sql {
        let x = argument.map_or(Ok(String::new()), |argument| self.expr(argument))?;
        let call = match function {
            Window::Sum => format!("sum({x})"),
            Window::Mean if self.is(Dialect::Trino) => format!("avg({})", self.float(&x)),
            Window::Mean => format!("avg({x})"),
            Window::Min => format!("min({x})"),
            Window::Max => format!("max({x})"),
            Window::Lag(rows) => format!("lag({x}, {rows})"),
            Window::Rank => "rank()".into(),
            Window::RowNumber => "row_number()".into(),
        };
        let clauses = [("PARTITION BY", self.list(partition)?), ("ORDER BY", self.order_keys(order)?)];
        let clauses = clauses.iter().filter(|(_, keys)| !keys.is_empty()).map(|(word, keys)| format!("{word} {keys}"));
        Ok(format!("{call} OVER ({})", clauses.format(" ")))
    }
}
