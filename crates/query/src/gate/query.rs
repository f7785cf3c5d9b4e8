//! The walk over a query: WITH, set operations, VALUES and limits.

use itertools::Itertools;
use sqlparser::ast::{
    Cte, Expr, Fetch, LimitClause, OrderBy, Query, SetExpr, SetOperator, SetQuantifier, TableAlias,
    TableAliasColumnDef, Values, With,
};
use sqlparser::tokenizer::Span;

use super::flow::{Flow, Source, add_new};
use super::scope::{Field, Relation, Scope, name_of, quoted, same_name};
use super::{Checked, Key, Lookup, masked, parse, refuse};
use crate::{Catalog, Dialect, Table, Value};

/// Each level of the walk takes stack, and a run's thread may have no more than 2 MiB.
const DEEPEST: usize = 120;
/// `SELECT *, *` doubles the columns at each step, so the query's length does not bound the work.
const MOST_FIELDS: usize = 200_000;

pub(super) struct Checker<'a> {
    pub catalog: &'a Catalog,
    pub keys: &'a [Key],
    /// The SELECTs around the node at hand, the innermost last.
    pub scopes: Vec<Scope<'a>>,
    pub ctes: Vec<(String, Option<Relation<'a>>)>,
    pub notes: Notes<'a>,
    depth: usize,
    fields: usize,
}

/// What the walk gathers from the query as a whole.
#[derive(Default)]
pub(super) struct Notes<'a> {
    pub tables: Vec<&'a Table>,
    /// The columns that filter, group or sort.
    pub columns: Vec<Source<'a>>,
    pub literals: Vec<Value>,
    pub warnings: Vec<String>,
    pub lookups: Vec<(Span, Lookup)>,
    pub keys_in_doubt: Vec<Key>,
    /// The columns that NOT IN looks through.
    pub excluded: Vec<Source<'a>>,
    pub reads_masked: bool,
}

impl Notes<'_> {
    pub fn warn(&mut self, warning: String) {
        add_new(&mut self.warnings, &[warning]);
    }
}

impl<'a> Checker<'a> {
    pub fn new(catalog: &'a Catalog, keys: &'a [Key]) -> Self {
        let (scopes, notes) = (vec![Scope::default()], Notes::default());
        Self { catalog, keys, scopes, ctes: Vec::new(), notes, depth: 0, fields: 0 }
    }

    pub fn dialect(&self) -> Dialect {
        self.catalog.dialect
    }

    pub fn scope(&mut self) -> &mut Scope<'a> {
        self.scopes.last_mut().expect("the outermost scope is never taken off")
    }

    /// Does `work` in a scope of its own, and hands that back.
    pub fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<(T, Scope<'a>)> {
        self.scopes.push(Scope { only_left_joins: true, ..Scope::default() });
        let result = work(self)?;
        Ok((result, self.scopes.pop().unwrap_or_default()))
    }

    pub fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        if self.depth == DEEPEST {
            return Err(parse::too_deep());
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    pub fn count_fields(&mut self, more: usize) -> Checked<()> {
        self.fields += more;
        if self.fields > MOST_FIELDS {
            refuse!("its steps have more than {MOST_FIELDS} columns in all. Select only the columns that you need.");
        }
        Ok(())
    }

    pub fn query(&mut self, query: &mut Query) -> Checked<Relation<'a>> {
        self.nested(|checker| checker.query_of(query, None))
    }

    /// `recursion` is the alias of the recursive CTE that this query defines.
    fn query_of(&mut self, query: &mut Query, recursion: Option<&TableAlias>) -> Checked<Relation<'a>> {
        let Query {
            with,
            body,
            order_by,
            limit_clause,
            fetch,
            locks,
            for_clause,
            settings,
            format_clause,
            pipe_operators,
        } = query;
        if !locks.is_empty() {
            return parse::not_a_select();
        }
        if for_clause.is_some() || settings.is_some() || format_clause.is_some() || !pipe_operators.is_empty() {
            refuse!("it ends in a clause of another SQL dialect. End it with ORDER BY or LIMIT.");
        }
        let outer_ctes = self.ctes.len();
        if let Some(with) = with {
            self.with(with)?;
        }
        let mut rows = match &mut **body {
            SetExpr::Select(select) => self.select(select, order_by.as_mut())?,
            other => {
                let rows = self.set_expr(other, recursion)?;
                self.order_result(&rows, order_by.as_mut())?;
                rows
            }
        };
        let (limit, offset) = match limit_clause {
            None => (None, None),
            Some(LimitClause::LimitOffset { limit, offset, limit_by }) if limit_by.is_empty() => {
                (limit.as_mut(), offset.as_mut().map(|offset| &mut offset.value))
            }
            Some(_) => refuse!("this form of LIMIT is from another SQL dialect. Write LIMIT 10 OFFSET 20."),
        };
        offset.map(|offset| self.unmasked(offset, "OFFSET")).transpose()?;
        for limit in limit.into_iter().chain(fetch.as_mut().and_then(|fetch| fetch.quantity.as_mut())) {
            rows.is_raw = false;
            if self.unmasked(limit, "LIMIT")?.constant() == Some(&Value::Int(1)) {
                rows.keys.push(Vec::new());
            }
        }
        if self.dialect() == Dialect::Trino {
            limit_after_offset(limit_clause, fetch);
        }
        self.ctes.truncate(outer_ctes);
        Ok(rows)
    }

    fn with(&mut self, with: &mut With) -> Checked<()> {
        let dialect = self.dialect();
        let first = self.ctes.len();
        if with.recursive {
            // Here an engine may let a step see later ones, so until a step is checked its name stands for nothing.
            self.ctes.extend(with.cte_tables.iter().map(|cte| (name_of(&cte.alias.name, dialect), None)));
        }
        for (at, Cte { alias, query, from, .. }) in with.cte_tables.iter_mut().enumerate() {
            if let Some(from) = from {
                refuse!("FROM {from} cannot follow a step of WITH. Write SELECT * FROM {from}.");
            }
            let recursion = with.recursive.then_some(&*alias);
            let mut rows = self.nested(|checker| checker.query_of(query, recursion))?;
            self.name_subquery(&mut rows, alias)?;
            let step = (name_of(&alias.name, dialect), Some(rows));
            if with.recursive {
                self.ctes[first + at] = step;
            } else {
                self.ctes.push(step);
            }
        }
        Ok(())
    }

    /// Applies `AS name(a, b)`.
    pub fn rename(&self, rows: &mut Relation<'a>, alias: &TableAlias) -> Checked<()> {
        let name = name_of(&alias.name, self.dialect());
        if alias.at.is_some() || alias.columns.iter().any(|column| column.data_type.is_some()) {
            refuse!("the alias {name} can only list names. Write AS {name}(a, b), and cast where a type is needed.");
        }
        if alias.columns.len() > rows.fields.len() {
            refuse!("{name} lists {} names for {} columns.", alias.columns.len(), rows.fields.len());
        }
        for (field, column) in rows.fields.iter_mut().zip(&alias.columns) {
            (field.name, field.unnamed) = (name_of(&column.name, self.dialect()), false);
        }
        if self.dialect() == Dialect::DuckDb {
            number_duplicates(&mut rows.fields);
        }
        if rows.label.is_empty() {
            rows.label.clone_from(&name);
        }
        rows.name = Some(name);
        Ok(())
    }

    /// As [`Self::rename`]. Beside a masked column, a name that the gate can only guess is written into the query, so
    /// that the gate and the engine agree on which column has which name.
    pub fn name_subquery(&self, rows: &mut Relation<'a>, alias: &mut TableAlias) -> Checked<()> {
        self.rename(rows, alias)?;
        if rows.has_masks() && rows.fields.iter().any(|field| field.unnamed) {
            let column = |field: &Field| TableAliasColumnDef { name: quoted(&field.name), data_type: None };
            alias.columns = rows.fields.iter().map(column).collect();
            rows.fields.iter_mut().for_each(|field| field.unnamed = false);
        }
        Ok(())
    }

    fn set_expr(&mut self, body: &mut SetExpr, recursion: Option<&TableAlias>) -> Checked<Relation<'a>> {
        let (mut first, mut rest) = (body, Vec::new());
        while let SetExpr::SetOperation { left, op, set_quantifier, right } = first {
            rest.push((*op, *set_quantifier, right));
            first = left;
        }
        let mut rows = match first {
            SetExpr::Select(select) => self.select(select, None)?,
            SetExpr::Query(query) => self.query(query)?,
            SetExpr::Values(values) => self.values(values)?,
            SetExpr::Table(_) => refuse!("TABLE is not allowed here. Write SELECT * FROM the table."),
            _ => return parse::not_a_select(),
        };
        while let Some((operator, quantifier, right)) = rest.pop() {
            let step = match recursion.filter(|_| rest.is_empty()) {
                Some(alias) => self.recursive_step(&mut rows, alias, right)?,
                None => self.nested(|checker| checker.set_expr(right, None))?,
            };
            rows = self.combine(rows, operator, quantifier, step)?;
        }
        Ok(rows)
    }

    /// Checks the last branch of a recursive CTE, which may read the rows so far.
    fn recursive_step(
        &mut self,
        start: &mut Relation<'a>,
        alias: &TableAlias,
        step: &mut SetExpr,
    ) -> Checked<Relation<'a>> {
        let mut so_far = Relation { keys: Vec::new(), table: None, filters: Vec::new(), ..start.clone() };
        for field in &mut so_far.fields {
            field.flow.computed |= field.flow.mask.is_none();
            field.flow.origin = None;
        }
        self.rename(&mut so_far, alias)?;
        self.ctes.push((name_of(&alias.name, self.dialect()), Some(so_far)));
        let mut step = self.nested(|checker| checker.set_expr(step, None))?;
        self.ctes.pop();
        for (first, later) in start.fields.iter_mut().zip(&mut step.fields) {
            if masked::stricter(first.flow.mask, later.flow.mask) != first.flow.mask {
                refuse!(
                    "{} is masked only in later rounds of the recursion. Join that column in after it.",
                    first.name
                );
            }
            if step.has_data && later.flow.computed {
                // A depth counted up from 1 measures the data that the recursion followed.
                later.flow.typed.measure();
                first.flow.typed.measure();
            }
        }
        Ok(step)
    }

    fn combine(
        &mut self,
        mut rows: Relation<'a>,
        operator: SetOperator,
        quantifier: SetQuantifier,
        mut other: Relation<'a>,
    ) -> Checked<Relation<'a>> {
        let dialect = self.dialect();
        if matches!(quantifier, SetQuantifier::ByName | SetQuantifier::AllByName | SetQuantifier::DistinctByName) {
            if rows.fields.iter().chain(&other.fields).any(|field| field.unnamed) {
                refuse!("UNION BY NAME needs a name for each column. Give them with AS.");
            }
            let mut take = |name: &str| {
                let at = other.fields.iter().position(|field| same_name(&field.name, name, dialect));
                at.map(|at| other.fields.remove(at)).unwrap_or_default()
            };
            let matched: Vec<Field> = rows.fields.iter().map(|field| take(&field.name)).collect();
            rows.fields.extend(other.fields.iter().map(|field| Field::new(&field.name, Flow::default())));
            other.fields.splice(0..0, matched);
        }
        if rows.fields.len() != other.fields.len() {
            let (left, right) = (rows.fields.len(), other.fields.len());
            refuse!("the two sides of {operator} have {left} and {right} columns. Give them the same columns.");
        }
        rows.has_data |= other.has_data;
        for (field, other) in rows.fields.iter_mut().zip(other.fields) {
            if operator == SetOperator::Union {
                let shared =
                    field.flow.filters.iter().filter(|own| other.flow.filters.contains(own)).cloned().collect();
                field.flow = Flow { filters: shared, ..masked::either([&field.flow, &other.flow])? };
                field.repeat = field.repeat.take().or(other.repeat);
            } else {
                masked::allow_comparison(&field.flow, &other.flow)?;
                field.flow.mask = masked::stricter(field.flow.mask, other.flow.mask);
                add_new(&mut self.notes.columns, &other.flow.sources);
            }
        }
        if operator == SetOperator::Union {
            rows.filters.retain(|filter| other.filters.contains(filter));
            (rows.is_raw, rows.table, rows.label) = (rows.is_raw || other.is_raw, None, String::new());
            // Labels and steps that the query makes up are taken to be distinct.
            rows.keys = rows.fields.iter().positions(|_| !rows.has_data).map(|at| vec![at]).collect();
        }
        if !matches!(quantifier, SetQuantifier::All | SetQuantifier::AllByName) {
            rows.keys.push((0..rows.fields.len()).collect());
        }
        Ok(rows)
    }

    fn values(&mut self, values: &mut Values) -> Checked<Relation<'a>> {
        let width = values.rows.first().map_or(0, |row| row.content.len());
        let mut columns: Vec<Vec<Flow>> = vec![Vec::new(); width];
        for row in &mut values.rows {
            if row.content.len() != width {
                refuse!("the rows of VALUES differ in length. Give each {width} values.");
            }
            for (column, cell) in columns.iter_mut().zip(&mut row.content) {
                column.push(self.expr(cell)?);
            }
        }
        let mut rows = Relation::default();
        for (at, cells) in columns.iter().enumerate() {
            if values.rows.iter().map(|row| &row.content[at]).map(Expr::to_string).all_unique() {
                rows.keys.push(if cells.len() == 1 { Vec::new() } else { vec![at] });
            }
            let name = match self.dialect() {
                Dialect::DuckDb => format!("col{at}"),
                Dialect::Postgres => format!("column{}", at + 1),
                Dialect::Trino => format!("_col{at}"),
            };
            let flow = masked::either(cells)?.exported();
            rows.has_data |= flow.typed.measured;
            rows.fields.push(Field { unnamed: true, ..Field::new(name, flow) });
        }
        Ok(rows)
    }

    /// Checks the ORDER BY of a set operation, which sees only its result.
    fn order_result(&mut self, rows: &Relation<'a>, order_by: Option<&mut OrderBy>) -> Checked<()> {
        let Some(order_by) = order_by else { return Ok(()) };
        self.scoped(|checker| {
            checker.scope().outputs.clone_from(&rows.fields);
            checker.order_by(order_by)
        })?;
        Ok(())
    }
}

/// Trino wants OFFSET before LIMIT, and the printer puts it after. FETCH is printed last.
fn limit_after_offset(clause: &mut Option<LimitClause>, fetch: &mut Option<Fetch>) {
    if let Some(LimitClause::LimitOffset { limit: limit @ Some(_), offset: Some(_), .. }) = clause {
        *fetch = Some(Fetch { with_ties: false, percent: false, quantity: limit.take() });
    }
}

/// DuckDB calls the second `id` of a subquery `id_1`.
fn number_duplicates(fields: &mut [Field]) {
    let mut taken = std::collections::HashMap::<String, usize>::new();
    for field in fields {
        let (base, original) = (field.name.to_ascii_lowercase(), field.name.clone());
        while taken.contains_key(&field.name.to_ascii_lowercase()) {
            let copies = taken.entry(base.clone()).or_default();
            *copies += 1;
            field.name = format!("{original}_{copies}");
        }
        taken.insert(field.name.to_ascii_lowercase(), 0);
    }
}
