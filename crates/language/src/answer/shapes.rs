//! Answers with the spread of one column, or the relation of two, through results that stay small for any table.

use std::sync::Arc;

use vouch_evidence::{Chart, ChartKind, Sentence, say};
use vouch_query::plan::Function;
use vouch_query::{Expr, Type, Unit};

use super::grouped::Grouped;
use super::{Answered, Answering, capitalised};
use crate::question::{Bins, Field, Quantity, Statistic, number};

const USUAL_BINS: u32 = 20;
const MOST_BINS: f64 = 1000.0;
/// With more rows than this, a scatter plot has one point for each cell of a grid that holds any.
const MOST_POINTS: f64 = 3000.0;
const GRID_CELLS: f64 = 50.0;

/// What a correlation of at least this size is called.
const STRENGTHS: [(f64, &str); 3] = [(0.7, "strongly"), (0.4, "moderately"), (0.1, "weakly")];

/// The round width that gives about so many bins.
fn bin_width(field: &Field, bins: Option<Bins>) -> f64 {
    let span = field.range.map_or(1.0, |(least, most)| most - least).max(f64::MIN_POSITIVE);
    let rough = span / f64::from(if let Some(Bins::Count(count)) = bins { count } else { USUAL_BINS });
    let power = 10_f64.powi(rough.log10().floor() as i32);
    let round = [1.0, 2.0, 2.5, 5.0]
        .into_iter()
        .map(|step| step * power)
        .find(|width| *width >= rough && (field.ty != Type::Integer || width.fract() == 0.0));
    match bins {
        Some(Bins::Width(width)) => width.max(span / MOST_BINS),
        _ => round.unwrap_or(10.0 * power).max(if field.ty == Type::Integer { 1.0 } else { 0.0 }),
    }
}

/// The start of the bin that a value falls in. Rounding first keeps 0.3 out of the bin below it.
fn bin(value: Expr, width: f64) -> Expr {
    let place = (value / number(width)).call(Function::Round(9)).call(Function::Floor);
    if width.fract() == 0.0 { place * number(width) } else { (place * width).call(Function::Round(12)) }
}

impl Answering<'_> {
    pub(super) fn distribution(&mut self, field: &Field, bins: Option<Bins>) -> Answered {
        let question = self.question;
        let (rows, keys) = question.rows_and_keys();
        let rows = rows.filter(field.expr.clone().present());
        let mut boxes = Grouped::new(rows.clone(), &keys);
        let is_boxed = question.chart == Some(ChartKind::Box) || !keys.is_empty();
        let label =
            (is_boxed && keys.is_empty()).then(|| boxes.output("measure", field.name.as_str().into(), Unit::Label));
        let five = [
            ("minimum", Statistic::Min),
            ("lower_quartile", Statistic::Percentile(25.0)),
            ("median", Statistic::Median),
            ("upper_quartile", Statistic::Percentile(75.0)),
            ("maximum", Statistic::Max),
        ];
        let five =
            five.map(|(name, statistic)| boxes.output(name, statistic.of(field.expr.clone()), field.unit.clone()));
        boxes.plan.order = boxes.key_order(false);
        let title = capitalised(&format!("the distribution of {}", field.name));
        let (mut drafted, spread) = if is_boxed {
            let mut drafted = self.draft(&boxes.plan)?;
            let x = label.or_else(|| Some(boxes.keys.first()?.axis().to_owned())).filter(|_| keys.len() <= 1);
            drafted.chart =
                x.map(|x| Chart { y: five.to_vec(), ..Chart::new(ChartKind::Box, &drafted.table.id, title, &x, "") });
            (drafted.clone(), drafted.table)
        } else {
            let spread = self.run(&format!("Find the quartiles of {}", field.name), &boxes.plan)?;
            let x = format!("{}_from", crate::question::header(&field.name));
            let mut counts = Grouped::new(rows.group(&x, bin(field.expr.clone(), bin_width(field, bins))), &[]);
            let counted = question.measures.first().unwrap_or(&Quantity::Count);
            let y = counts.output(
                &counted.header(&question.cases),
                counted.expr(&question.cases).unwrap_or_else(Expr::count_rows),
                Unit::Count,
            );
            let mut drafted = self.draft(&counts.plan)?;
            drafted.chart = Some(Chart::new(ChartKind::Histogram, &drafted.table.id, title, &x, &y));
            (drafted, spread)
        };
        let [least, lower, median, upper, most] = five.clone().map(|column| spread.figure(0, &column));
        drafted.sentences = vec![if spread.number(0, &five[2]).is_none() {
            self.check_gaps()?;
            drafted.chart = None;
            self.nothing()
        } else if keys.is_empty() {
            let subject = say!("{}{}", &field.name, question.scope(false));
            say!(
                "The median of {} is {}. The middle values lie between {} and {}, and all between {} and {}.",
                subject,
                median,
                lower,
                upper,
                least,
                most
            )
        } else {
            self.by_group(&boxes, &spread, &[], &format!("median {}", field.name), &five[2])
        }];
        Ok(drafted)
    }

    pub(super) fn relation(&mut self, y: &Field, x: &Field) -> Answered {
        let question = self.question;
        let (rows, keys) = question.rows_and_keys();
        let rows = rows.filter(y.expr.clone().present()).filter(x.expr.clone().present());
        let mut pairs = Grouped::new(rows.clone(), &keys);
        let correlation = pairs.output("correlation", y.expr.clone().correlation(x.expr.clone()), Unit::Plain);
        let count = pairs.output(&Quantity::Count.header(&question.cases), Expr::count_rows(), Unit::Count);
        let mut drafted = self.draft(&pairs.plan)?;
        let table = Arc::clone(&drafted.table);
        let both = format!("{} and {}", y.name, x.name);
        drafted.sentences = vec![match table.number(0, &correlation) {
            _ if !keys.is_empty() => {
                self.by_group(&pairs, &table, &[], &format!("correlation of {both}"), &correlation)
            }
            None => say!("There are too few different values of {}{} to relate them.", &both, question.scope(false)),
            Some(strength) => {
                let how = match STRENGTHS.into_iter().find(|(least, _)| strength.abs() >= *least) {
                    Some((_, how)) => format!("{how} and {}", if strength > 0.0 { "positively" } else { "negatively" }),
                    None => "hardly".into(),
                };
                let figures: [Sentence; 2] = [&correlation, &count].map(|column| table.figure(0, column));
                say!(
                    "{}{} are {} related: their correlation is {} across {} {}.",
                    &both,
                    question.scope(false),
                    how,
                    &figures[0],
                    &figures[1],
                    question.cases.plural()
                )
            }
        }];
        let total: f64 = (0..table.rows.len()).filter_map(|row| table.number(row, &count)).sum();
        if total == 0.0 {
            self.check_gaps()?;
            return Ok(drafted);
        }
        let mut points = Grouped::new(rows, &keys[..keys.len().min(1)]);
        let series = points.keys.first().map(|key| key.axis().to_owned());
        let is_thinned = total > MOST_POINTS;
        if is_thinned {
            for (name, field) in [("x_cell", x), ("y_cell", y)] {
                let width = field.range.map_or(1.0, |(least, most)| (most - least) / GRID_CELLS);
                points.plan = points.plan.group(name, (field.expr.clone() / width).call(Function::Floor));
            }
        } else {
            points.plan.outputs = std::mem::take(&mut points.plan.groups);
        }
        let [x_column, y_column] = [x, y].map(|field| {
            points.output(
                field.header(),
                if is_thinned { field.expr.clone().mean() } else { field.expr.clone() },
                field.unit.clone(),
            )
        });
        let purpose =
            if is_thinned { "Draw one point for each cluster of nearby rows" } else { "Draw a point for each row" };
        let drawn = self.run(purpose, &points.plan)?;
        let title =
            format!("{} against {}{}", y.name, x.name, if is_thinned { ", with nearby rows as one point" } else { "" });
        drafted.chart = Some(Chart {
            series,
            ..Chart::new(ChartKind::Scatter, &drawn.id, capitalised(&title), &x_column, &y_column)
        });
        Ok(drafted)
    }
}
