//! Answers with one figure, a figure for each group, or a ranking.

use std::sync::Arc;

use itertools::Itertools;
use vouch_evidence::{Evidence, Sentence, numbers, say};
use vouch_query::plan::{Order, Window};
use vouch_query::{Direction, Expr, Plan, Unit};

use super::grouped::Grouped;
use super::{Answered, Answering, Drafted};
use crate::question::{Intent, Kind, Places, Quantity, Rank, Statistic, Test, list, ordinal};

/// A sentence names each group where there are no more than this.
pub const MOST_NAMED: usize = 3;
/// And so many values of a column.
const MOST_LISTED: usize = 8;
/// A ranking's chart shows so many places beyond the one asked for.
const RUNNERS_UP: u64 = 9;

impl Answering<'_> {
    pub(super) fn summary(&mut self) -> Answered {
        let mut grouped = self.question.grouped();
        if grouped.keys.is_empty() {
            return self.single(grouped);
        }
        if let Some(rank) = self.question.rank {
            let column = grouped.measures[0].clone();
            return self.ranking(grouped, &column, &self.measure_name(), rank);
        }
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
        let (partial, caveat) = self.mark_partial(&grouped, &mut drafted)?;
        drafted.sentences = match self.question.intent {
            _ if table.rows.is_empty() => vec![self.nothing()],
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

    fn single(&mut self, mut grouped: Grouped) -> Answered {
        let question = self.question;
        // How many rows a mean rests on says whether it is a mean at all.
        let is_plain_mean = !question.filters.is_empty()
            && question.cases.weight.is_none()
            && matches!(question.measures[..], [Quantity::Of(Statistic::Mean, _)]);
        let rows = is_plain_mean
            .then(|| grouped.output(&Quantity::Count.header(&question.cases), Expr::count_rows(), Unit::Count));
        let of_all = self.add_share_of_all(&mut grouped);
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
            [] => say!(
                "No {}{} have a value for the {}.",
                question.cases.plural(),
                question.scope(true),
                self.measure_name()
            ),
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
        drafted.sentences.extend(of_all.and_then(|all| self.share_of_all(&table, &grouped.measures[0], all)));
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
        let is_day = matches!(&grouped.keys[..], [key] if key.field.calendar.len() == 7 || key.field.kind == Kind::Period(vouch_query::plan::Grain::Day));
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
                if matches!(&grouped.keys[..], [key] if matches!(key.field.kind, Kind::Period(_)))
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
