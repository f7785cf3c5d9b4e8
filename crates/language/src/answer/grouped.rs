//! The plan that takes a question's measures for each of its groups.

use std::rc::Rc;

use itertools::Itertools;
use vouch_evidence::{Chart, ChartKind, Evidence};
use vouch_query::plan::Order;
use vouch_query::{Expr, Plan, Type, Unit, Value};

use super::capitalised;

use crate::question::{Facts, Field, Kind, Quantity, Question, Test, Threshold, list};

/// More series than this are shaded and not coloured, and more numbered groups are a line and not bars.
const MOST_SERIES: usize = 8;
const MOST_NUMBERED_BARS: usize = 24;

#[derive(Clone)]
pub struct Grouped {
    pub plan: Plan,
    pub keys: Vec<Key>,
    /// The column of each measure.
    pub measures: Vec<String>,
}

/// A group's field, and its columns in the result.
#[derive(Clone)]
pub struct Key {
    pub field: Field,
    pub columns: Vec<String>,
}

impl Key {
    pub fn label(&self, evidence: &Evidence, row: usize) -> String {
        match &self.columns[..self.field.named_by] {
            [column] if self.field.kind != Kind::Thing || self.columns.len() == 1 => {
                self.field.label(evidence.value(row, column))
            }
            columns => columns.iter().map(|column| evidence.value(row, column).to_string()).join(" "),
        }
    }

    /// The column that labels a chart.
    pub fn axis(&self) -> &str {
        &self.columns[self.field.named_by - 1]
    }
}

impl Question {
    /// The rows that count.
    pub(super) fn rows(&self) -> Plan {
        let filters = self.filters.iter().map(Test::expr).collect();
        let filtered = Plan { filters, ..Plan::table(&self.table) };
        let outside = self.thresholds.iter().filter(|threshold| !self.is_grouped_by_only(&threshold.key));
        outside.fold(filtered.clone(), |plan, threshold| {
            let keys = filtered
                .clone()
                .group(threshold.key.header(), threshold.key.expr.clone())
                .having(self.passes(threshold));
            plan.filter(Expr::InPlan(Box::new(threshold.key.expr.clone()), Box::new(keys)))
        })
    }

    fn is_grouped_by_only(&self, key: &Field) -> bool {
        let is_plain = matches!(self.intent, crate::question::Intent::Summary | crate::question::Intent::Values);
        is_plain
            && self.sides.is_empty()
            && self.groups.contains(key)
            && self.measures.iter().all(|it| it.expr(&self.cases).is_some() && !matches!(it, Quantity::GroupShare(_)))
    }

    fn passes(&self, threshold: &Threshold) -> Expr {
        let quantity = threshold.quantity.expr(&self.cases).unwrap_or_else(Expr::count_rows);
        quantity.compare(threshold.comparison, crate::question::number(threshold.bound))
    }

    /// A field that tells the sides apart.
    fn side_field(&self) -> Option<Field> {
        let first = self.sides.first()?;
        let grains =
            self.sides.iter().map(|side| if let Test::During(_, span) = side { span.period().grain() } else { None });
        let own = match first {
            Test::Is(field, _) if self.sides.iter().all(|side| side.is_one_of(field)) => Some(field.clone()),
            Test::During(clock, _) => {
                grains.into_iter().all_equal_value().ok().flatten().and_then(|grain| clock.period(grain))
            }
            _ => None,
        };
        own.or_else(|| {
            let labelled = self.sides.iter().map(|side| (side.expr(), Expr::from(side.label())));
            Some(Rc::new(Facts::derived("group", Kind::Category, Expr::Case(labelled.collect(), None), Type::Text)))
        })
    }

    /// The rows that count, and their groups with the sides first.
    pub(super) fn rows_and_keys(&self) -> (Plan, Vec<Field>) {
        let mut rows = self.rows();
        rows.filters.extend((!self.sides.is_empty()).then(|| Test::either(self.sides.clone()).expr()));
        let side = self.side_field().filter(|side| self.groups.iter().all(|key| key.expr != side.expr));
        let mut keys = self.groups.clone();
        let is_ranked_apart = self.rank.is_some() && !keys.is_empty()
            || keys.last().is_some_and(|key| key.is_time()) && self.intent == crate::question::Intent::Summary;
        keys.splice(if is_ranked_apart { keys.len()..keys.len() } else { 0..0 }, side);
        (rows, keys)
    }

    pub(super) fn grouped(&self) -> Grouped {
        let (rows, keys) = self.rows_and_keys();
        self.grouped_by(rows, &keys)
    }

    pub(super) fn grouped_by(&self, rows: Plan, fields: &[Field]) -> Grouped {
        let mut grouped = Grouped::new(rows.clone(), fields);
        grouped
            .plan
            .having
            .extend(self.thresholds.iter().filter(|it| self.is_grouped_by_only(&it.key)).map(|it| self.passes(it)));
        let per = self.measures.iter().find_map(|measure| match measure {
            Quantity::Per(_, _, key) if measure.expr(&self.cases).is_none() => Some(key),
            _ => None,
        });
        if let Some(per) = per {
            return self.nested(grouped, per);
        }
        for measure in &self.measures {
            let expr = match measure {
                Quantity::GroupShare(whole) if !whole.adds_up() => {
                    let each = whole.expr(&self.cases).unwrap_or_else(Expr::count_rows);
                    each.clone() / Expr::Scalar(Box::new(rows.clone().output("whole", each, whole.unit())))
                }
                _ => measure.expr(&self.cases).unwrap_or_else(Expr::count_rows),
            };
            let column = grouped.output(&measure.header(&self.cases), expr, measure.unit());
            grouped.measures.push(column);
        }
        if let [Quantity::GroupShare(whole)] = &self.measures[..]
            && let Some(expr) = whole.expr(&self.cases)
        {
            grouped.output(&whole.header(&self.cases), expr, whole.unit());
        }
        grouped
    }

    /// Takes each measure for every value of `per`, and then its statistic over those.
    fn nested(&self, mut inner: Grouped, per: &Field) -> Grouped {
        let column = inner.free_name(per.header());
        inner.plan = inner.plan.filter(per.expr.clone().present()).group(column, per.expr.clone());
        let mut outputs = Vec::new();
        for measure in &self.measures {
            let Quantity::Per(statistic, each, _) = measure else { continue };
            let column = inner.output(
                &each.header(&self.cases),
                each.expr(&self.cases).unwrap_or_else(Expr::count_rows),
                each.unit(),
            );
            outputs.push((measure.header(&self.cases), statistic.of(Expr::field(column)), measure.unit()));
        }
        let mut outer = inner.regrouped(inner.keys.len());
        outer.measures = outputs.into_iter().map(|(name, expr, unit)| outer.output(&name, expr, unit)).collect();
        outer
    }
}

impl Grouped {
    pub fn new(rows: Plan, fields: &[Field]) -> Self {
        let mut grouped = Self { plan: rows, keys: Vec::new(), measures: Vec::new() };
        for field in fields {
            let mut columns = Vec::new();
            for (name, expr) in &field.shown {
                columns.push(grouped.free_name(name));
                grouped.plan = grouped.plan.group(&columns[columns.len() - 1], expr.clone());
            }
            grouped.keys.push(Key { field: field.clone(), columns });
        }
        grouped
    }

    /// Engines do not tell names apart by case.
    pub fn free_name(&self, name: &str) -> String {
        let is_free = |name: &String| self.plan.columns().all(|column| !column.name.eq_ignore_ascii_case(name));
        [name.to_owned()]
            .into_iter()
            .chain((2..).map(|number| format!("{name}_{number}")))
            .find(is_free)
            .unwrap_or_default()
    }

    /// Adds a column, and gives its name.
    pub fn output(&mut self, name: &str, expr: Expr, unit: Unit) -> String {
        let name = self.free_name(name);
        self.plan.outputs.push(vouch_query::plan::Output { name: name.clone(), expr, unit });
        name
    }

    /// A plan over this one's result, grouped by so many of its first keys.
    pub fn regrouped(&self, keys: usize) -> Self {
        let keys = self.keys[..keys].to_vec();
        let plan = keys
            .iter()
            .flat_map(|key| &key.columns)
            .fold(self.plan.clone().then(), |plan, column| plan.group(column, Expr::field(column)));
        Self { plan, keys, measures: Vec::new() }
    }

    /// A plan over this one's result, with the same columns.
    pub fn relisted(&self) -> Self {
        let plan = self.plan.columns().fold(self.plan.clone().then(), |plan, column| {
            plan.output(&column.name, Expr::field(&column.name), column.unit.clone())
        });
        Self { plan, ..self.clone() }
    }

    /// The keys' own order.
    pub fn key_order(&self, descending: bool) -> Vec<Order> {
        let is_nested = matches!(self.plan.input, vouch_query::plan::Input::Plans(_));
        let by = |key: &Key| match &key.field.order {
            Some(order) if key.field.ty == Type::Text && !is_nested => order.clone(),
            Some(_) => Expr::field(&key.columns[key.columns.len() - 1]),
            None => Expr::field(&key.columns[0]),
        };
        self.keys.iter().map(|key| Order { by: by(key), descending }).collect()
    }

    /// The row's groups, as a label.
    pub fn label(&self, evidence: &Evidence, row: usize) -> String {
        self.keys.iter().map(|key| key.label(evidence, row)).join(", ")
    }

    /// The kind that was asked for where it can show this result, and otherwise one that suits its shape.
    pub fn chart(&self, evidence: &Evidence, asked: Option<ChartKind>, title: &str) -> Option<Chart> {
        let values = |key: &&Key| {
            (0..evidence.rows.len()).map(|row| evidence.value(row, key.axis()).to_string()).unique().count()
        };
        let (x, series) = match &self.keys[..] {
            [x] => (x, None),
            [a, b]
                if matches!(b.field.kind, Kind::Period(_)) && values(&b) > 2
                    || (!matches!(a.field.kind, Kind::Period(_)) && values(&b) > values(&a)) =>
            {
                (b, Some(a))
            }
            [a, b] => (a, Some(b)),
            _ => return None,
        };
        let is_long = matches!(x.field.kind, Kind::Period(_)) && values(&x) > 2
            || (x.field.order.is_some()
                && x.field.ty.is_number()
                && (values(&x) > MOST_NUMBERED_BARS || x.field.is_time() && values(&x) > MOST_SERIES));
        let kind = match (asked, series) {
            (Some(ChartKind::Pie), Some(_)) => ChartKind::StackedBar,
            (Some(ChartKind::HeatMap), None)
            | (Some(ChartKind::Histogram | ChartKind::Box | ChartKind::Scatter), _) => ChartKind::Bar,
            (Some(asked), _) => asked,
            (None, Some(series)) if values(&series) > MOST_SERIES && !is_long => ChartKind::HeatMap,
            (None, _) if is_long => ChartKind::Line,
            (None, _) => ChartKind::Bar,
        };
        let is_one = series.is_some() || kind == ChartKind::Pie;
        let y = self.measures.iter().take(if is_one { 1 } else { usize::MAX }).cloned().collect();
        let title = capitalised(&format!("{title} by {}", list(self.keys.iter().map(|key| key.field.name.clone()))));
        let chart = Chart {
            y,
            series: series.map(|key| key.axis().to_owned()),
            ..Chart::new(kind, &evidence.id, title, x.axis(), "")
        };
        (!evidence.rows.is_empty()).then_some(chart)
    }

    /// The values of the chart's axis in these rows, as the data spells them.
    pub fn spelled(evidence: &Evidence, column: &str, rows: impl IntoIterator<Item = usize>) -> Vec<String> {
        rows.into_iter().map(|row| evidence.value(row, column)).map(Value::to_string).unique().collect()
    }
}
