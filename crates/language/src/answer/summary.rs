//! Answers with one figure, or a figure for each group.

use std::sync::Arc;

use itertools::Itertools;
use vouch_evidence::{Evidence, Sentence, Status, numbers, say};
use vouch_query::plan::{Grain, Order, Part};
use vouch_query::{Direction, Expr, Unit};

use super::grouped::Grouped;
use super::rivals::rival_sentences;
use super::{Answered, Answering, Drafted, Stop};
use crate::Declined;
use crate::question::{Intent, Kind, Quantity, Statistic, Test, list};

/// A sentence names each group where there are no more than this.
pub const MOST_NAMED: usize = 3;
/// And so many values of a column.
const MOST_LISTED: usize = 8;

impl Answering<'_> {
    pub(super) fn summary(&mut self) -> Answered {
        let mut grouped = self.question.grouped();
        // How many rows a mean rests on says whether it is a mean at all.
        let is_plain_mean = grouped.keys.is_empty()
            && !self.question.filters.is_empty()
            && self.question.cases.weight.is_none()
            && matches!(self.question.measures[..], [Quantity::Of(Statistic::Mean, _)]);
        let rows = is_plain_mean
            .then(|| grouped.output(&Quantity::Count.header(&self.question.cases), Expr::count_rows(), Unit::Count));
        let (rivals, column) = (self.add_rivals(&mut grouped), grouped.measures[0].clone());
        let mut drafted = match self.question.rank {
            _ if grouped.keys.is_empty() => self.single(grouped, rows),
            Some(rank) => self.ranking(grouped, &column, &self.measure_name(), rank),
            None => self.each_group(grouped),
        }?;
        drafted.sentences.extend(rival_sentences(&drafted.table, &column, &rivals));
        drafted.sentences.extend(self.without_idle_owners(&rivals));
        Ok(drafted)
    }

    fn each_group(&mut self, mut grouped: Grouped) -> Answered {
        let is_ordered = grouped.keys.len() > 1 || grouped.keys[0].field.order.is_some();
        let by_measure = |descending| vec![Order { by: Expr::field(&grouped.measures[0]), descending }];
        grouped.plan.order = match self.question.sort {
            Some(sort) if sort.is_by_key => grouped.key_order(sort.is_descending),
            Some(sort) => by_measure(sort.is_descending),
            None if is_ordered => grouped.key_order(false),
            None => by_measure(true),
        };
        let mut drafted = self.draft(&grouped.plan)?;
        let table = Arc::clone(&drafted.table);
        if table.rows.len() < self.question.sides.len().max(1) {
            self.check_gaps()?;
        }
        drafted.chart = grouped.chart(
            &table,
            self.question.chart,
            &list(self.question.measures.iter().map(|it| it.name(&self.question.cases))),
        );
        let in_units = self.in_each_unit(&grouped, &table);
        drafted.chart.take_if(|_| in_units.is_some() && self.question.chart.is_none());
        let (partial, caveat) = self.mark_partial(&grouped, &mut drafted)?;
        drafted.sentences = match self.question.intent {
            _ if table.rows.is_empty() => vec![self.nothing()],
            _ if let Some(sentences) = in_units => sentences,
            Intent::Values => vec![self.values(&grouped, &table)],
            _ => {
                let measures = self.question.measures.iter().zip(&grouped.measures).take(MOST_NAMED);
                measures
                    .map(|(measure, column)| {
                        self.by_group(&grouped, &table, &partial, &measure.name(&self.question.cases), column)
                    })
                    .collect()
            }
        };
        drafted.sentences.extend(caveat.filter(|_| self.question.sides.iter().all(|side| !side.is_about_time())));
        Ok(drafted)
    }

    pub(super) fn measure_name(&self) -> String {
        self.question.measures[0].name(&self.question.cases)
    }

    /// Marks the chart's partial periods, and gives their rows with a sentence about them.
    pub(super) fn mark_partial(
        &mut self,
        grouped: &Grouped,
        drafted: &mut Drafted,
    ) -> Answered<(Vec<usize>, Option<Sentence>)> {
        let Some(key) = grouped.keys.iter().find(|key| matches!(key.field.kind, Kind::Period(_))) else {
            return Ok((Vec::new(), None));
        };
        let (rows, caveat) = self.partial_rows(&key.field, key.axis(), &drafted.table)?;
        if let Some(chart) = drafted.chart.as_mut().filter(|chart| chart.x == key.axis()) {
            chart.partial = Grouped::spelled(&drafted.table, key.axis(), rows.iter().copied());
        }
        Ok((rows, caveat))
    }

    pub(super) fn nothing(&self) -> Sentence {
        let things =
            self.question.thresholds.first().map_or(self.question.cases.plural(), |threshold| threshold.key.plural());
        say!("There are no {}{}.", things, self.question.scope(true))
    }

    /// `rows` is the column that counts the rows behind a mean.
    fn single(&mut self, grouped: Grouped, rows: Option<String>) -> Answered {
        let question = self.question;
        let mut drafted = self.draft(&grouped.plan)?;
        let table = Arc::clone(&drafted.table);
        let is_empty = |column: &String| table.value(0, column).is_null() || table.number(0, column) == Some(0.0);
        if grouped.measures.iter().all(is_empty) {
            self.check_gaps()?;
        }
        let known =
            question.measures.iter().zip(&grouped.measures).filter(|(_, column)| !table.value(0, column).is_null());
        let known: Vec<(&Quantity, Sentence)> =
            known.map(|(measure, column)| (measure, table.figure(0, column))).collect();
        let is_one_row = rows.is_some_and(|rows| table.number(0, &rows) == Some(1.0));
        let scope = question.scope(false);
        drafted.sentences = vec![match &known[..] {
            [] if question.measures[0].is_count() => self.nothing(),
            [] => {
                let (rows, scope, name) = (question.cases.plural(), question.scope(true), self.measure_name());
                let message = format!("No {rows}{scope} have a value for the {name}.");
                return Err(Stop::Declined(Declined::new(Status::Unanswerable, message)));
            }
            [(count, figure)] if count.is_count() => {
                let (things, is_one) =
                    (count.stuff(&question.cases), table.number(0, &grouped.measures[0]) == Some(1.0));
                let things =
                    if is_one { vouch_query::names::singular(things.trim_start_matches("different ")) } else { things };
                say!(
                    "There {} {} {}{}.",
                    self.verb(if is_one { "one" } else { "things" }),
                    figure,
                    things,
                    question.scope(true)
                )
            }
            [(share @ Quantity::Share(whole, test), figure)] if share.name(&question.cases).starts_with("share of") => {
                let (stuff, scope) = (whole.stuff(&question.cases), question.scope(whole.is_count()));
                match test {
                    Test::Is(field, values)
                        if !whole.is_count() && values.iter().all(|value| field.speaks_for_itself(value)) =>
                    {
                        say!("{} makes up {} of {}{}.", test.label(), figure, stuff, scope)
                    }
                    _ if whole.is_count() => say!("{} for {} of {}{}.", test.clause(), figure, stuff, scope),
                    _ => say!(
                        "{} where {} make up {} of {}{}.",
                        question.cases.plural(),
                        test.clause(),
                        figure,
                        stuff,
                        scope
                    ),
                }
            }
            [(measure, figure)] => {
                let name = measure
                    .field()
                    .filter(|_| is_one_row)
                    .map_or(measure.name(&question.cases), |field| field.name.clone());
                say!("{}{}{} {} {}.", article(&name), &name, scope, self.verb(&name), figure)
            }
            _ => {
                let each = known.iter().map(|(measure, figure)| {
                    let name = measure.name(&question.cases);
                    say!("the {} {} {}", &name, self.verb(&name), figure)
                });
                let lead = if scope.is_empty() { scope } else { format!("{}, ", scope.trim_start()) };
                say!("{}{}.", lead, Sentence::list(each))
            }
        }];

        Ok(drafted)
    }

    fn values(&self, grouped: &Grouped, table: &Evidence) -> Sentence {
        let field = &grouped.keys[0].field;
        let is_known = |row: &usize| !table.value(*row, &grouped.keys[0].columns[0]).is_null();
        let name_of = |row| match &grouped.keys[..] {
            [key] if key.columns.len() == 1 => field.value_name(table.value(row, key.axis())),
            _ => grouped.label(table, row),
        };
        let names: Vec<String> = (0..table.rows.len()).filter(is_known).take(MOST_LISTED + 1).map(name_of).collect();
        let things = match grouped.keys.len() {
            1 if field.is_number() => format!("values of {}", field.name),
            1 => field.plural(),
            _ => format!("combinations of {}", list(grouped.keys.iter().map(|key| key.field.name.clone()))),
        };
        let scope = self.question.scope(true);
        match &names[..] {
            [only] => say!("The {}{} is {}.", list(grouped.keys.iter().map(|key| key.field.name.clone())), scope, only),
            _ if names.len() <= MOST_LISTED => say!("The {}{} are {}.", things, scope, list(names)),
            _ if (0..table.rows.len()).all(|row| is_known(&row)) => {
                say!("There are {} {}{}.", table.row_count_figure(), things, scope)
            }
            _ => say!("The {}{} include {}.", things, scope, list(names.into_iter().take(MOST_NAMED))),
        }
    }

    /// Names every group, or the ends of a series, or the highest and the lowest.
    pub(super) fn by_group(
        &self,
        grouped: &Grouped,
        table: &Evidence,
        partial: &[usize],
        name: &str,
        column: &str,
    ) -> Sentence {
        let subject = say!("{}{}{}", article(name), name, self.question.scope(false));
        let verb = self.verb(name);
        let is_keyed = |row: &usize| grouped.keys.iter().all(|key| !table.value(*row, &key.columns[0]).is_null());
        let all: Vec<usize> = (0..table.rows.len()).filter(|row| !table.value(*row, column).is_null()).collect();
        let is_time = matches!(&grouped.keys[..], [key] if matches!(key.field.kind, Kind::Period(_)) || !key.field.calendar.is_empty());
        let is_day = matches!(&grouped.keys[..], [key] if key.field.calendar.len() == 7 || key.field.kind == Kind::Period(Grain::Day));
        let place = |row: usize| {
            say!(
                "{} {}",
                if is_day {
                    "on"
                } else if is_time {
                    "in"
                } else {
                    "for"
                },
                grouped.label(table, row)
            )
        };
        let at = |row: usize| say!("{} {}", table.figure(row, column), place(row));
        let rows: Vec<usize> = all.iter().copied().filter(|row| is_keyed(row) && !partial.contains(row)).collect();
        let number = |row: &usize| table.number(*row, column);
        let ends = rows
            .iter()
            .filter(|row| number(row).is_some())
            .minmax_by(|a, b| number(a).unwrap_or(0.0).total_cmp(&number(b).unwrap_or(0.0)));
        match ends.into_option() {
            _ if all.is_empty() => say!("No {} have a value for the {}.", self.question.cases.plural(), name),
            Some((low, high))
                if let Some(direction) = self.question.presumed.filter(|_| self.question.intent == Intent::Summary)
                    && all.len() == 2
                    && number(low) != number(high) =>
            {
                let (word, first, second) =
                    if direction == Direction::Rose { ("higher", *high, *low) } else { ("lower", *low, *high) };
                let [a, b] = told_apart(table, column, [first, second]);
                say!("{} {} {} {} ({}) than {} ({}).", subject, verb, word, place(first), a, place(second), b)
            }
            _ if all.len() <= MOST_NAMED => say!("{} {} {}.", subject, verb, Sentence::list(all.into_iter().map(at))),
            Some((low, high)) if table.is_truncated() || number(low) == number(high) => {
                say!("{} {} {}; the table has the rest.", subject, verb, at(*high))
            }
            Some((_, high))
                if matches!(&grouped.keys[..], [key] if matches!(key.field.kind, Kind::Period(_) | Kind::Part(Part::Year)))
                    && self.question.sort.is_none() =>
            {
                let (first, last) = (rows[0], rows[rows.len() - 1]);
                let peak = if [first, last].contains(high) {
                    Sentence::default()
                } else {
                    say!(", and reached {}", at(*high))
                };
                say!("{} went from {} to {}{}.", subject, at(first), at(last), peak)
            }
            Some((low, high)) if rows.len() == all.len() => {
                let end = |row: usize| say!("{} ({})", place(row), table.figure(row, column));
                say!("{} {} highest {} and lowest {}.", subject, verb, end(*high), end(*low))
            }
            Some((low, high)) => say!(
                "{} {} from {} to {}.",
                subject,
                if verb.ends_with('s') { "ranges" } else { "range" },
                at(*low),
                at(*high)
            ),
            None => say!("{} {} {}; the table has the rest.", subject, verb, at(all[0])),
        }
    }
}

/// The figures of two rows, with a decimal where two shares would look the same.
fn told_apart(table: &Evidence, column: &str, rows: [usize; 2]) -> [Sentence; 2] {
    let [a, b] = rows.map(|row| table.figure(row, column));
    if a.to_string() != b.to_string() || *table.unit(column) != Unit::Share {
        return [a, b];
    }
    let percent = |row| numbers::grouped(table.number(row, column).unwrap_or(0.0) * 100.0, 1);
    rows.map(|row| table.figure_as(row, column, format!("{}%", percent(row))))
}

/// "Total sales" needs no article, and "return rate" does.
pub fn article(name: &str) -> &'static str {
    if name.starts_with("total ") { "" } else { "the " }
}
