//! One SELECT: its columns, conditions, groups and order.

use std::ops::ControlFlow;
use std::rc::Rc;

use sqlparser::ast::{
    Distinct, ExcludeSelectItem, Expr, GroupByExpr, NamedWindowDefinition, NamedWindowExpr, OrderBy, OrderByExpr,
    OrderByKind, OrderBySort, RenameSelectItem, Select, SelectItem, SelectItemQualifiedWildcardKind, Value,
    WildcardAdditionalOptions, visit_relations,
};

use super::flow::{Flow, add_new};
use super::grain::{Fact, GroupKey, Slot};
use super::query::Checker;
use super::scope::{Clause, Field, Relation, Scope, name_of, names_of, same_name, suggest};
use super::{Checked, Filter, Refusal, parse, refuse};
use crate::Dialect;

/// How a SELECT turns its rows into those of its result.
#[derive(Default)]
struct Shape {
    /// None unless it aggregates.
    groups: Option<Vec<GroupKey>>,
    /// ROLLUP and the like add rows of totals, so that the groups' keys are not unique.
    has_totals: bool,
    distinct: bool,
    /// QUALIFY or DISTINCT ON keeps chosen rows, as is done to drop repeats.
    picks: bool,
}

impl<'a> Checker<'a> {
    pub fn select(&mut self, select: &mut Select, order_by: Option<&mut OrderBy>) -> Checked<Relation<'a>> {
        refuse_foreign_clauses(select)?;
        let (shape, scope) = self.scoped(|checker| checker.clauses(select, order_by))?;
        Ok(self.result(scope, shape))
    }

    fn clauses(&mut self, select: &mut Select, order_by: Option<&mut OrderBy>) -> Checked<Shape> {
        for tables in &mut select.from {
            self.scope().only_left_joins &= self.scope().relations.is_empty();
            self.joined_tables(tables)?;
        }
        // Rows that the query makes up are data once a subquery has filtered them.
        let scope = self.scope();
        scope.has_data = scope.has_data || visit_relations(&select.selection, |_| ControlFlow::Break(())).is_break();
        self.scope().clause = Clause::Select;
        for NamedWindowDefinition(name, definition) in &mut select.named_window {
            let (partition, flow) = match definition {
                NamedWindowExpr::WindowSpec(window) => self.window(window)?,
                NamedWindowExpr::NamedWindow(other) => self.named_window(other)?,
            };
            let name = name_of(name, self.dialect());
            self.scope().windows.push((name, partition, flow));
        }
        if select.projection.is_empty() {
            refuse!("a SELECT has no columns. Name them, or write SELECT *.");
        }
        let mut written = Vec::new();
        for item in &mut select.projection {
            let at = self.scope().outputs.len();
            written.extend(self.select_item(item)?.map(|expr| (at, expr)));
        }
        self.condition(select.selection.as_mut(), Clause::Rows)?;
        let mut shape = self.group_by(&mut select.group_by, &written)?;
        self.condition(select.having.as_mut(), Clause::Having)?;
        self.condition(select.qualify.as_mut(), Clause::Keys)?;
        shape.picks = select.qualify.is_some() || matches!(select.distinct, Some(Distinct::On(_)));
        shape.distinct = select.distinct == Some(Distinct::Distinct);
        if let Some(Distinct::On(keys)) = &mut select.distinct {
            keys.iter_mut().try_for_each(|key| self.key(key, true).map(drop))?;
        }
        order_by.map(|order_by| self.order_by(order_by)).transpose()?;
        if self.scope().aggregates {
            shape.groups.get_or_insert_default();
        }
        Ok(shape)
    }

    /// Returns the expression, unless the item is a wildcard.
    fn select_item<'e>(&mut self, item: &'e mut SelectItem) -> Checked<Option<&'e Expr>> {
        let dialect = self.dialect();
        let (expr, (name, unnamed)) = match item {
            SelectItem::UnnamedExpr(expr) => {
                let name = implied_name(expr, dialect);
                (expr, name)
            }
            SelectItem::ExprWithAlias { expr, alias } => (expr, (name_of(alias, dialect), false)),
            SelectItem::Wildcard(options) => return self.wildcard(None, options).map(|()| None),
            SelectItem::QualifiedWildcard(SelectItemQualifiedWildcardKind::ObjectName(name), options) => {
                name.0.drain(..name.0.len().saturating_sub(1));
                return self.wildcard(names_of(name, dialect)?.pop(), options).map(|()| None);
            }
            other => refuse!("{other} is not allowed as a column. Name each column that you need."),
        };
        let flow = self.expr(expr)?;
        self.scope().outputs.push(Field { unnamed, ..Field::new(name, flow) });
        Ok(Some(expr))
    }

    fn wildcard(&mut self, qualifier: Option<String>, options: &mut WildcardAdditionalOptions) -> Checked<()> {
        let WildcardAdditionalOptions { opt_ilike: None, opt_except: None, opt_alias: None, .. } = options else {
            refuse!("only EXCLUDE, REPLACE and RENAME can follow *.");
        };
        let (dialect, guarded) = (self.dialect(), self.catalog_has_masks());
        let scope = self.scope();
        let mut slots: Vec<Slot> = match &qualifier {
            Some(qualifier) => scope.slots_of(qualifier, dialect).collect(),
            None => scope.visible.clone(),
        };
        if slots.is_empty() {
            let Some(name) = qualifier else { refuse!("* needs a table. Add FROM.") };
            let known = scope.relations.iter().filter_map(|rows| rows.name.as_deref());
            refuse!("nothing in FROM is named {name}.{}", suggest(&name, known, "names in FROM"));
        }
        if guarded && slots.iter().any(|slot| scope.relations[slot.relation].is_open) {
            refuse!("the gate cannot tell how many columns * takes from unnest. Name the columns.");
        }
        let excluded = match &options.opt_exclude {
            Some(ExcludeSelectItem::Single(name)) => std::slice::from_ref(name),
            Some(ExcludeSelectItem::Multiple(names)) => names,
            None => &[],
        };
        for name in excluded {
            let mut names = names_of(name, dialect)?;
            let name = names.pop().unwrap_or_default();
            let owned: Option<Vec<Slot>> = names.last().map(|owner| scope.slots_of(owner, dialect).collect());
            slots.retain(|slot| {
                !same_name(&scope.field(*slot).name, &name, dialect)
                    || owned.as_ref().is_some_and(|own| !own.contains(slot))
            });
        }
        let read = |slot: &Slot| Field { flow: scope.read(*slot), repeat: None, ..scope.field(*slot).clone() };
        let mut fields: Vec<Field> = slots.iter().map(read).collect();
        for item in options.opt_replace.iter_mut().flat_map(|replace| &mut replace.items) {
            let flow = self.expr(&mut item.expr)?;
            only_field(&mut fields, &name_of(&item.column_name, dialect), dialect)?.flow = flow;
        }
        let renamed = match &options.opt_rename {
            Some(RenameSelectItem::Single(item)) => std::slice::from_ref(item),
            Some(RenameSelectItem::Multiple(items)) => items,
            None => &[],
        };
        let originals: Vec<String> = fields.iter().filter(|_| !renamed.is_empty()).map(|f| f.name.clone()).collect();
        for item in renamed {
            let old = name_of(&item.ident, dialect);
            for (field, _) in fields.iter_mut().zip(&originals).filter(|(_, name)| same_name(name, &old, dialect)) {
                field.name = name_of(&item.alias, dialect);
            }
        }
        self.notes.reads_masked |= fields.iter().any(|field| field.flow.mask.is_some());
        self.count_fields(fields.len())?;
        self.scope().outputs.extend(fields);
        Ok(())
    }

    pub fn condition(&mut self, condition: Option<&mut Expr>, clause: Clause) -> Checked<()> {
        self.scope().clause = clause;
        let Some(condition) = condition else { return Ok(()) };
        let flow = self.test(condition)?;
        add_new(&mut self.notes.columns, &flow.sources);
        self.scope().facts.extend(flow.local.facts);
        Ok(())
    }

    /// `written` holds each column of the result that is an expression, with its place.
    fn group_by(&mut self, group_by: &mut GroupByExpr, written: &[(usize, &Expr)]) -> Checked<Shape> {
        self.scope().clause = Clause::Keys;
        let (mut groups, mut has_totals) = (Vec::new(), false);
        let keys = match group_by {
            GroupByExpr::Expressions(keys, modifiers) if modifiers.is_empty() => keys,
            GroupByExpr::All(modifiers) if modifiers.is_empty() => {
                let outputs = self.scope().outputs.iter().enumerate();
                let keys = outputs.filter(|(_, output)| !output.flow.local.spans_rows);
                let groups = keys.map(|(at, output)| GroupKey::new(&output.flow, Some(at))).collect();
                return Ok(Shape { groups: Some(groups), ..Shape::default() });
            }
            _ => refuse!("WITH cannot follow GROUP BY. Write GROUP BY ROLLUP (a, b)."),
        };
        let mut texts = None;
        for key in keys.iter_mut() {
            if let Expr::Rollup(sets) | Expr::Cube(sets) | Expr::GroupingSets(sets) = key {
                has_totals = true;
                for key in sets.iter_mut().flatten() {
                    groups.push(GroupKey::new(&self.key(key, false)?.0, None));
                }
                continue;
            }
            let (flow, mut output) = self.key(key, false)?;
            if output.is_none() && flow.local.slot.is_none() {
                let texts = texts.get_or_insert_with(|| written.iter().map(|(_, e)| e.to_string()).collect::<Vec<_>>());
                let text = key.to_string();
                output = texts.iter().position(|other| other.eq_ignore_ascii_case(&text)).map(|at| written[at].0);
            }
            groups.push(GroupKey::new(&flow, output));
        }
        Ok(Shape { groups: (!keys.is_empty()).then_some(groups), has_totals, ..Shape::default() })
    }

    /// A key to group or sort by, and the column of the result that it names by number or alias.
    fn key(&mut self, key: &mut Expr, alias_first: bool) -> Checked<(Flow<'a>, Option<usize>)> {
        let dialect = self.dialect();
        let scope = self.scope();
        let output = match key {
            Expr::Value(value) if matches!(value.value, Value::Number(..)) => {
                let count = scope.outputs.len();
                let place = value.to_string().parse::<usize>().ok().filter(|place| (1..=count).contains(place));
                let missing = || Refusal(format!("there is no column {value}. Count the columns from 1 to {count}."));
                Some(place.ok_or_else(missing)? - 1)
            }
            Expr::Identifier(ident) => {
                let name = name_of(ident, dialect);
                scope.output(&name, dialect).filter(|_| alias_first || scope.find(None, &name, dialect).is_empty())
            }
            _ => None,
        };
        let flow = match output {
            Some(at) => scope.outputs[at].flow.clone(),
            None => self.expr(key)?,
        };
        add_new(&mut self.notes.columns, &flow.sources);
        Ok((flow, output))
    }

    pub fn order_by(&mut self, order_by: &mut OrderBy) -> Checked<()> {
        self.scope().clause = Clause::Keys;
        match order_by {
            OrderBy { kind: OrderByKind::All(_), interpolate: None } => Ok(()),
            OrderBy { kind: OrderByKind::Expressions(keys), interpolate: None } => {
                keys.iter_mut().try_for_each(|key| self.key(sort_key(key)?, true).map(drop))
            }
            _ => refuse!("INTERPOLATE is from another SQL dialect. Join to a generated series."),
        }
    }

    fn result(&mut self, mut scope: Scope<'a>, shape: Shape) -> Relation<'a> {
        let mut fields = std::mem::take(&mut scope.outputs);
        for field in &mut fields {
            scope.judge(&mut field.flow, shape.groups.as_deref().unwrap_or_default(), &mut self.notes);
            field.flow.present |= field.flow.local.slot.is_some_and(|slot| scope.facts.contains(&Fact::Present(slot)));
        }
        let summarises = shape.groups.is_some();
        let each_output = || fields.iter().enumerate().map(|(at, f)| GroupKey::new(&f.flow, Some(at))).collect();
        let groups = shape.groups.or_else(|| shape.distinct.then(each_output));
        let mut keys = if shape.has_totals { Vec::new() } else { scope.keys(&fields, groups.as_deref()) };
        if shape.picks {
            keys.extend((0..fields.len()).map(|at| vec![at]));
        } else {
            scope.mark_repeats(&mut fields, groups.as_deref(), &mut self.notes);
        }
        if shape.distinct {
            keys.push((0..fields.len()).collect());
        }
        let table = match &scope.relations[..] {
            [only] if groups.is_none() => only.table,
            _ => None,
        };
        Relation {
            fields: fields.into_iter().map(|field| Field { flow: field.flow.exported(), ..field }).collect(),
            keys,
            table,
            filters: filters(&scope),
            has_data: scope.has_data,
            is_raw: !summarises && scope.relations.iter().any(|rows| rows.is_raw),
            ..Relation::default()
        }
    }
}

/// The values that all rows of a SELECT are narrowed to.
fn filters(scope: &Scope) -> Vec<Rc<Filter>> {
    // A total that is joined on for comparison narrows only its own columns.
    let narrows = |rows: &&Relation| scope.relations.len() == 1 || !(rows.is_optional || rows.is_one_row());
    let narrowing = || scope.relations.iter().filter(narrows);
    let mut filters = Fact::filters(&scope.facts);
    for filter in narrowing().flat_map(|rows| &rows.filters) {
        // Two relations that both hold the column are being compared, unless they are narrowed alike.
        let holds_column = |rows: &Relation| {
            let mut sources = rows.fields.iter().flat_map(|field| &field.flow.sources);
            rows.filters.iter().any(|other| other.column == filter.column)
                || sources.any(|source| source.table.name == filter.column.table)
        };
        if narrowing().all(|rows| rows.filters.contains(filter) || !holds_column(rows)) {
            add_new(&mut filters, std::slice::from_ref(filter));
        }
    }
    filters
}

fn only_field<'f, 'a>(fields: &'f mut [Field<'a>], name: &str, dialect: Dialect) -> Checked<&'f mut Field<'a>> {
    let mut named = fields.iter_mut().filter(|field| same_name(&field.name, name, dialect));
    match (named.next(), named.next()) {
        (Some(field), None) => Ok(field),
        _ => refuse!("REPLACE needs exactly one column named {name}. Name the columns in place of *."),
    }
}

pub(super) fn sort_key(key: &mut OrderByExpr) -> Checked<&mut Expr> {
    if key.with_fill.is_some() || matches!(key.options.sort, Some(OrderBySort::Using(_))) {
        refuse!("a sort key can only be followed by ASC, DESC, NULLS FIRST or NULLS LAST.");
    }
    Ok(&mut key.expr)
}

/// The name of a column that has no alias, and whether that is only a guess.
fn implied_name(expr: &Expr, dialect: Dialect) -> (String, bool) {
    let postgres = dialect == Dialect::Postgres;
    match expr {
        Expr::Identifier(ident) => (name_of(ident, dialect), false),
        Expr::CompoundIdentifier(idents) => {
            (idents.last().map(|last| name_of(last, dialect)).unwrap_or_default(), false)
        }
        Expr::Nested(inner) => implied_name(inner, dialect),
        Expr::Cast { expr, .. } if postgres && !matches!(**expr, Expr::Cast { .. }) => {
            (implied_name(expr, dialect).0, true)
        }
        Expr::Function(call) if postgres => (call.name.to_string().to_lowercase(), true),
        _ if postgres => ("?column?".into(), true),
        _ => (expr.to_string(), true),
    }
}

fn refuse_foreign_clauses(select: &Select) -> Checked<()> {
    // No `..` here: a clause that a new release of the parser adds must not pass unseen.
    let Select {
        optimizer_hints,
        select_modifiers,
        top,
        exclude,
        into,
        lateral_views,
        prewhere,
        connect_by,
        cluster_by,
        distribute_by,
        sort_by,
        value_table_mode,
        select_token: _,
        distinct: _,
        top_before_distinct: _,
        projection: _,
        from: _,
        selection: _,
        group_by: _,
        having: _,
        named_window: _,
        qualify: _,
        window_before_qualify: _,
        flavor: _,
    } = select;
    if into.is_some() {
        return parse::not_a_select();
    }
    let lists = [optimizer_hints.len(), lateral_views.len(), connect_by.len(), cluster_by.len(), distribute_by.len()];
    let options = [select_modifiers.is_some(), exclude.is_some(), prewhere.is_some(), value_table_mode.is_some()];
    if lists != [0; 5] || !sort_by.is_empty() || top.is_some() || options.contains(&true) {
        refuse!("it has a clause of another SQL dialect. Use FROM, WHERE, GROUP BY, HAVING, ORDER BY and LIMIT.");
    }
    Ok(())
}
