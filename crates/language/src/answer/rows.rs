//! Answers with the rows themselves.

use std::sync::Arc;

use itertools::Itertools;
use vouch_evidence::{Chart, ChartKind, Sentence, say};
use vouch_query::plan::Order;
use vouch_query::{Expr, Unit};

use super::grouped::Grouped;
use super::summary::MOST_NAMED;
use super::{Answered, Answering, capitalised};
use crate::question::{Field, Kind, Places};

impl Answering<'_> {
    pub(super) fn rows(&mut self, fields: &[Field], by: Option<&Field>) -> Answered {
        let question = self.question;
        let mut listed = Grouped::new(question.rows(), &[]);
        let mut columns: Vec<(&Field, String)> = Vec::new();
        for field in fields {
            let unit = if field.is_number() { field.unit.clone() } else { Unit::Label };
            let shown = field.shown.iter().take(field.named_by);
            columns.extend(shown.map(|(name, expr)| (field, listed.output(name, expr.clone(), unit.clone()))));
        }
        let by = by.and_then(|by| columns.iter().find(|(field, _)| field.expr == by.expr)).cloned();
        let descending = question.rank.map(|rank| rank.is_descending).or(question.sort.map(|sort| sort.is_descending));
        listed.plan.order.extend(
            by.iter().map(|(_, column)| Order { by: Expr::field(column), descending: descending.unwrap_or(true) }),
        );
        let mut drafted = match (question.rank, &by) {
            (Some(rank), Some((field, column))) => {
                self.top_rows(listed.plan.filter(field.expr.clone().present()), column, rank)?.0
            }
            _ => self.draft(&listed.plan)?,
        };
        let table = Arc::clone(&drafted.table);
        let is_whole_row = fields.len() > MOST_NAMED + 1;
        // A whole row is too much for a sentence, which names it by its date or its id.
        let names_it = |field: &Field| {
            field.is_unique && matches!(field.kind, Kind::Moment | Kind::Thing) && question.rank.is_some()
        };
        let is_said = |field: &Field| {
            question.filters.iter().any(|test| test.is_one_of(field)) && fields.len() > 1 && field.names_rows
        };
        let others =
            columns.iter().filter(|it| !is_said(it.0) && (!is_whole_row || names_it(it.0)) && Some(*it) != by.as_ref());
        let others: Vec<&(&Field, String)> = others.take(if is_whole_row { 1 } else { usize::MAX }).collect();
        let cell = |(field, column): &(&Field, String), row: usize| match table.number(row, column) {
            Some(_) if field.is_number() => say!("{} {}", &field.name, table.figure(row, column)),
            _ => field.label(table.value(row, column)).into(),
        };
        let described = |row: usize| {
            let cells = others.iter().map(|column| cell(column, row));
            Sentence(Itertools::intersperse(cells, say!(", ")).flat_map(|piece| piece.0).collect())
        };
        let (things, scope) = (question.cases.plural(), question.scope(true));
        drafted.sentences = vec![match (question.rank, &by) {
            _ if table.rows.is_empty() => {
                self.check_gaps()?;
                self.nothing()
            }
            (Some(rank), Some((field, column))) => {
                let place = if let Places::First(_) = rank.places { rank.word().to_owned() } else { rank.name() };
                let place = if field.is_time() {
                    place.replace("highest", "latest").replace("lowest", "earliest")
                } else {
                    place
                };
                let holders = if let Places::At(_) = rank.places { table.rows.len() } else { 1 };
                let holder = match holders {
                    2.. => say!(", shared by {} {}", table.row_count_figure(), &things),
                    _ if others.is_empty() => Sentence::default(),
                    _ if others[0].0.is_number() => say!(", with {}", described(0)),
                    _ => say!(", for {}", described(0)),
                };
                let among = if scope.is_empty() { scope } else { format!(" among {things}{scope}") };
                say!("The {} {}{} is {}{}.", place, &field.name, among, table.figure(0, column), holder)
            }
            _ if table.rows.len() == 1 && !others.is_empty() => {
                say!("The one {}{} has {}.", &question.cases.noun, scope, described(0))
            }
            _ if table.rows.len() == 1 => {
                say!("There is {} {}{}.", table.row_count_figure(), &question.cases.noun, scope)
            }
            _ => say!("There are {} {}{}.", table.row_count_figure(), things, scope),
        }];
        let label = others.iter().rfind(|(field, _)| !field.is_number());
        if let (Some((_, x)), Some((field, y))) =
            (label, by.filter(|(field, _)| field.is_number() && table.rows.len() > 1))
        {
            let title = capitalised(&field.name);
            drafted.chart = Some(Chart::new(question.chart.unwrap_or(ChartKind::Bar), &table.id, title, x, &y))
                .filter(|_| question.rank.is_some());
        }
        Ok(drafted)
    }
}
