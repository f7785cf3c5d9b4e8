//! Answers with the groups at the top or the bottom.

use std::sync::Arc;

use itertools::Itertools;
use vouch_evidence::{Evidence, Sentence, say};
use vouch_query::plan::{Order, Window};
use vouch_query::{Expr, Plan, Unit};

use super::grouped::Grouped;
use super::summary::{MOST_NAMED, article};
use super::{Answered, Answering, Drafted};
use crate::question::{Intent, Places, Rank, list, ordinal};

/// A ranking's chart shows so many places beyond the one asked for.
const RUNNERS_UP: u64 = 9;

impl Answering<'_> {
    /// Keeps the groups at the top or the bottom by a column, whose name in words is `name`.
    pub(super) fn ranking(&mut self, grouped: Grouped, column: &str, name: &str, rank: Rank) -> Answered {
        let question = self.question;
        let within = question.ranked_within
            + usize::from(
                question.intent == Intent::Summary
                    && grouped.keys.len() > question.groups.len()
                    && !question.groups.is_empty(),
            );
        let known = |key: &super::grouped::Key| {
            key.field.has_gaps.then(|| Expr::field(&key.columns[key.columns.len() - 1]).present())
        };
        let mut ranked = if grouped.keys.iter().any(|key| key.field.has_gaps) || within > 0 {
            grouped.relisted()
        } else {
            grouped.clone()
        };
        ranked.plan.filters.extend(grouped.keys.iter().filter_map(known));
        let order = Order { by: Expr::field(column), descending: rank.is_descending };
        if within > 0 {
            return self.ranking_within(ranked, order, name, rank, within);
        }
        ranked.plan.order = vec![order];
        let (mut drafted, field) = self.top_rows(ranked.plan.clone(), column, rank)?;
        let table = Arc::clone(&drafted.table);
        ranked.measures = vec![column.to_owned()];
        drafted.chart = ranked.chart(&field, question.chart.or(Some(vouch_evidence::ChartKind::Bar)), name);
        if let (Some(chart), Places::At(_)) = (&mut drafted.chart, rank.places) {
            chart.highlight = Grouped::spelled(&table, &chart.x, 0..table.rows.len());
        }
        let (_, caveat) = self.mark_partial(&ranked, &mut drafted)?;
        let title = |place: &str| match name.strip_prefix("number of ") {
            Some(things) => format!(
                "{} {things}{}",
                place.replace("highest", "most").replace("lowest", "fewest"),
                question.scope(true)
            ),
            None if matches!(
                (place, name.split(' ').next()),
                ("lowest", Some("earliest")) | ("highest", Some("latest"))
            ) =>
            {
                format!("{name}{}", question.scope(false))
            }
            None => format!("{place} {name}{}", question.scope(false)),
        };
        let named =
            |evidence: &Evidence, row| say!("{} ({})", ranked.label(evidence, row), evidence.figure(row, column));
        let (word, rows) = (rank.word(), table.rows.len());
        let (had, has) =
            if question.span().is_some() || ranked.keys[0].field.is_time() { ("had", "had") } else { ("have", "has") };
        let sentence = match rank.places {
            _ if rows == 0 || table.value(0, column).is_null() => {
                self.check_gaps()?;
                if field.rows.is_empty() {
                    self.nothing()
                } else {
                    say!("There are too few {} with a value to rank that far.", ranked.keys[0].field.plural())
                }
            }
            Places::At(place) => {
                let start = place as usize - 1;
                let place = if place == 1 { word.to_owned() } else { format!("{} {word}", ordinal(place as f64)) };
                let next = (start == 0 && field.number(rows, column).is_some())
                    .then(|| say!(", followed by {}", named(&field, rows)));
                let winners = (0..rows.min(MOST_NAMED))
                    .map(|row| ranked.label(&table, row))
                    .chain((rows > MOST_NAMED).then(|| "others".into()));
                let figure = field.figure(start.min(field.rows.len() - 1), column);
                say!(
                    "{} {} the {} ({}){}.",
                    list(winners),
                    if rows == 1 { has } else { had },
                    title(&place),
                    figure,
                    next.unwrap_or_default()
                )
            }
            Places::First(_) => {
                let next = (1..rows.min(MOST_NAMED))
                    .filter(|row| table.number(*row, column).is_some())
                    .map(|row| named(&table, row));
                let next = if table.number(1, column).is_some() {
                    say!(", followed by {}", Sentence::list(next))
                } else {
                    Sentence::default()
                };
                say!("{} {} the {} ({}){}.", ranked.label(&table, 0), has, title(word), table.figure(0, column), next)
            }
        };
        // "The wind on the hottest day" asks for the second measure.
        let others = question.measures.iter().zip(&grouped.measures).skip(1);
        let others =
            others.filter(|(_, column)| rows == 1 && !table.value(0, column).is_null()).map(|(measure, column)| {
                let name = measure.name(&question.cases);
                say!(
                    "{}{} for {} {} {}.",
                    article(&name),
                    &name,
                    ranked.label(&table, 0),
                    self.verb(&name),
                    table.figure(0, column)
                )
            });
        drafted.sentences = [sentence].into_iter().chain(others).chain(caveat).collect();
        Ok(drafted)
    }

    /// The places that a rank keeps of an ordered plan, and evidence that also holds the places around them.
    pub(super) fn top_rows(&mut self, plan: Plan, column: &str, rank: Rank) -> Answered<(Drafted, Arc<Evidence>)> {
        let place = match rank.places {
            Places::First(count) => {
                return self.draft(&plan.limit(count)).map(|drafted| (drafted.clone(), drafted.table));
            }
            Places::At(place) => place,
        };
        let field = self.run("Rank the leaders, to see any that tie", &plan.clone().limit(place + RUNNERS_UP))?;
        let value = field.value(place as usize - 1, column);
        let tied: Vec<usize> = (0..field.rows.len()).filter(|row| field.value(*row, column) == value).collect();
        let plan = match (tied.first(), tied.last()) {
            (_, Some(last)) if *last as u64 + 1 == place + RUNNERS_UP && !value.is_null() => {
                let columns = plan
                    .columns()
                    .map(|it| vouch_query::plan::Output { expr: Expr::field(&it.name), ..it.clone() })
                    .collect();
                Plan { outputs: columns, order: plan.order.clone(), ..plan.then() }
                    .filter(Expr::field(column).equals(value.clone()))
            }
            (Some(first), _) => Plan { offset: *first as u64, ..plan.limit(tied.len() as u64) },
            _ => Plan { offset: place - 1, ..plan.limit(1) },
        };
        Ok((self.draft(&plan)?, field))
    }

    fn ranking_within(&mut self, mut ranked: Grouped, order: Order, name: &str, rank: Rank, within: usize) -> Answered {
        let (own, outer) = ranked.keys.split_at(ranked.keys.len() - within);
        let (own, outer) = (own.to_vec(), outer.to_vec());
        let columns = |keys: &[super::grouped::Key]| {
            keys.iter().flat_map(|key| key.columns.clone()).map(Expr::field).collect::<Vec<_>>()
        };
        let ascending = |by| Order { by, descending: false };
        let (function, tie_breaks) = match rank.places {
            Places::At(_) => (Window::Rank, Vec::new()),
            Places::First(_) => (Window::RowNumber, columns(&own)),
        };
        let window_order = [order.clone()].into_iter().chain(tie_breaks.into_iter().map(ascending)).collect();
        ranked.plan.filters.push(order.by.clone().present());
        let place = ranked.output(
            "place",
            Expr::Window { function, argument: None, partition: columns(&outer), order: window_order },
            Unit::Label,
        );
        let mut kept = ranked.relisted();
        kept.plan.filters.push(match rank.places {
            Places::At(at) => Expr::field(&place).equals(at as i64),
            Places::First(count) => Expr::field(&place).at_most(count as i64),
        });
        kept.plan.outputs.retain(|output| output.name != place || matches!(rank.places, Places::First(_)));
        kept.plan.order = columns(&outer).into_iter().map(ascending).chain([order]).collect();
        let mut drafted = self.draft(&kept.plan)?;
        let table = Arc::clone(&drafted.table);
        let label = |keys: &[super::grouped::Key], row| keys.iter().map(|key| key.label(&table, row)).join(", ");
        let leaders = (0..table.rows.len()).unique_by(|row| label(&outer, *row)).take(MOST_NAMED + 1);
        let leaders = leaders.map(|row| {
            say!("{} for {} ({})", label(&own, row), label(&outer, row), table.figure(row, &kept.measures[0]))
        });
        let place = if let Places::First(_) = rank.places { rank.word().to_owned() } else { rank.name() };
        let sentence =
            say!("The {} {}{} goes to {}.", place, name, self.question.scope(false), Sentence::list(leaders));
        drafted.sentences = vec![if table.rows.is_empty() { self.nothing() } else { sentence }];
        kept.keys = [outer, own].concat();
        drafted.chart = kept.chart(&table, self.question.chart.or(Some(vouch_evidence::ChartKind::Bar)), name);
        Ok(drafted)
    }
}
