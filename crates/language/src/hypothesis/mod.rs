//! Reads a hypothesis as a comparison of two sets of rows.
//!
//! `grammar::claims` gives its parts, `moves` finds what is said to be higher or lower, `sides` the rows that are
//! compared, and `periods` the two stretches of time that a change is judged by.

mod moves;
mod periods;
mod sides;
mod wording;

use chrono::NaiveDate;
use itertools::Itertools;
use vouch_evidence::Status;
use vouch_query::{Catalog, ColumnRef, Expr, Measure, Supposed, Table, Value, names};

use crate::compose::{Trouble, keep_true_rows};
use crate::grammar::claims::Part;
use crate::grammar::{Cover, Input};
use crate::lexicon::{self, Matcher, typos};
use crate::question::{Field, Kind, Quantity, Question, Test, list};
use crate::read::{self, MOST_BYTES, MOST_WORDS};
use crate::scope::{Name, Scope, Sense};
use crate::text::Text;
use crate::vocabulary::{MEDIAN, SELLING, is_in};
use crate::{Condition, Declined, relevant_tables};
use moves::Claim;
use sides::{Compared, Sides};

/// With more words than this that name nothing, the hypothesis is more likely about something else.
const MOST_UNKNOWN: usize = 3;
/// A number of rows by a parent's attribute mostly shows how many such parents there are, so any other reading wins.
const BY_PARENT: u32 = 6;

/// A measure is higher, lower or the same in one set of rows as in another.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    pub table: String,
    /// A mean or a rate, unless the user means a total or a count.
    pub measure: Measure,
    /// The measure in one row, which is 1 or 0 for a rate. None for a count.
    pub value: Option<Expr>,
    /// Where the measure is a ratio of totals, what `value` is set against.
    pub per: Option<Expr>,
    /// They hold for both sets.
    pub filters: Vec<Condition>,
    pub supposed: Supposed,
    pub reading: String,
    sides: Sides,
    /// Of sides that are both named.
    names: Option<[String; 2]>,
}

impl Comparison {
    /// The groups whose order by the measure settles the two sets, where the hypothesis does not name both.
    pub fn groups(&self) -> Option<(Expr, &str)> {
        let (Sides::AgainstNext(_, key) | Sides::Ends(key)) = &self.sides else { return None };
        Some((key.expr.clone(), &key.name))
    }

    /// The two sets, and how many pairs they were picked from. `ranked` are [`Self::groups`], the one that best fits
    /// what is supposed first.
    pub fn sets(&self, ranked: &[Value]) -> Option<([Condition; 2], usize)> {
        let group = |key: &Field, value: &Value| Condition::from(&Test::Is(key.clone(), vec![value.clone()]));
        Some(match (&self.sides, ranked) {
            (Sides::Named(first, second), _) => {
                let [own, other] = self.names.clone()?;
                ([Condition { name: own, ..first.into() }, Condition { name: other, ..second.into() }], 1)
            }
            (Sides::AgainstNext(own, key), _) => {
                ([own.into(), group(key, ranked.iter().find(|it| !own.values().contains(it))?)], 1)
            }
            (Sides::Ends(key), [first, .., last]) => {
                ([group(key, first), group(key, last)], ranked.len() * (ranked.len() - 1) / 2)
            }
            (Sides::Ends(_), _) => return None,
        })
    }

    /// Are both sets picked by their values, so that no other row bears on the result?
    pub fn names_both_sets(&self) -> bool {
        matches!(self.sides, Sides::Named(Test::Is(..), Test::Is(..)))
    }

    /// The columns that tell the sets apart.
    pub fn compared_by(&self) -> Vec<ColumnRef> {
        match &self.sides {
            Sides::Named(first, second) => [first, second].iter().flat_map(|it| it.expr().source_columns()).collect(),
            Sides::AgainstNext(_, key) | Sides::Ends(key) => key.expr.source_columns(),
        }
    }
}

/// Reads a hypothesis such as "mobile users return more than desktop users".
pub fn hypothesis(catalog: &Catalog, raw: &str, today: NaiveDate) -> Result<Comparison, Declined> {
    let text = Text::new(if raw.len() > MOST_BYTES { "" } else { raw });
    if raw.len() > MOST_BYTES || text.words.len() > MOST_WORDS {
        return Err(Declined::new(Status::NeedsModel, "That is too long for a plain hypothesis."));
    }
    let names = relevant_tables(catalog, raw);
    let tables = names.iter().filter_map(|name| catalog.table(name)).filter(|it| it.is_profiled()).collect_vec();
    best(catalog, &tables, &text, today).or_else(|declined| {
        let matches = Matcher::new(&text).matches(catalog, &tables, &[]);
        let (mended, notes) = typos::mended(&text, &lexicon::stray(&text, &matches), &tables);
        let read =
            (!notes.is_empty()).then(|| best(catalog, &tables, &mended, today).ok()).flatten().ok_or(declined)?;
        Ok(Comparison { reading: [read.reading.clone()].into_iter().chain(notes).join("; "), ..read })
    })
}

/// The cheapest reading that any table gives, or else the failure that came nearest to one.
fn best(catalog: &Catalog, tables: &[&Table], text: &Text, today: NaiveDate) -> Result<Comparison, Declined> {
    let mut matches = Matcher::new(text).matches(catalog, tables, &[]);
    matches.extend(lexicon::events(text, tables));
    let attempts = tables.iter().map(|table| {
        let scope = Scope::new(catalog, table, today);
        let mut names = scope.names(text, &matches);
        // "Orders" are the rows of their own table, and no attribute of their customer.
        names.retain(
            |it| !matches!(&it.sense, Sense::Field(field) if field.is_inherited && scope.counts_children(field)),
        );
        // Of a day's high, low and average, the average says how warm it was.
        let is_mean = |it: &Name| matches!(&it.sense, Sense::Field(field) | Sense::Adjective { field, .. } if field.name.starts_with("average "));
        let of_means = names.iter().filter(|it| is_mean(it)).map(|it| (it.words.clone(), it.cost)).collect_vec();
        names.retain(|it| is_mean(it) || !of_means.contains(&(it.words.clone(), it.cost)));
        attempt(&Input { text, names, scope: &scope })
    });
    let none = || Err(Declined::new(Status::NeedsModel, "No table fits the hypothesis."));
    attempts
        .min_by_key(|(cost, outcome)| (outcome.as_ref().is_err_and(|it| it.status == Status::NeedsModel), *cost))
        .map_or_else(none, |(_, outcome)| outcome)
}

fn attempt(input: &Input) -> (u32, Result<Comparison, Declined>) {
    if input.sizes_the_gap() {
        let message =
            "vouch tests which is higher, and gives the size of the gap with its interval. Leave the size out.";
        return (0, Err(Declined::new(Status::NeedsModel, message)));
    }
    let covers = match input.claims() {
        Ok(covers) => covers,
        Err(stuck) => return (u32::MAX - stuck as u32, Err(read::not_understood(input, &[], stuck))),
    };
    let mut read = covers.iter().map(|cover| (cover, compared(input, cover)));
    let Some((cover, (comparison, dearer))) = read.find_map(|(cover, outcome)| Some((cover, outcome.ok()?))) else {
        let unknown = unknown_words(&covers[0]);
        let mut reasons = covers.iter().filter_map(|cover| compared(input, cover).err());
        let declined = match reasons.find(|reason| reason != moves::NO_COMPARISON) {
            None if !unknown.is_empty() => read::not_understood(input, &unknown, 0),
            reason => Declined::new(Status::NeedsModel, reason.as_deref().unwrap_or(moves::NO_COMPARISON)),
        };
        return (covers[0].cost, Err(declined));
    };
    let rivals = read.filter(|(other, outcome)| {
        other.cost == cover.cost
            && outcome
                .as_ref()
                .is_ok_and(|(it, _)| (&it.measure, &it.sides) != (&comparison.measure, &comparison.sides))
    });
    let doubt = rivals.into_iter().find_map(|(other, _)| read::ambiguity(input, cover, other, &covers));
    (cover.cost + dearer, doubt.map_or(Ok(comparison), Err))
}

fn unknown_words(cover: &Cover<Part>) -> Vec<usize> {
    cover.phrases.iter().filter_map(|part| if let Part::Unknown(at) = **part { Some(at) } else { None }).collect()
}

/// One row of parts as a comparison, with what it costs beyond its parts.
fn compared(input: &Input, cover: &Cover<Part>) -> Result<(Comparison, u32), String> {
    let (scope, unknown) = (input.scope, unknown_words(cover));
    if unknown.len() > MOST_UNKNOWN {
        return Err(moves::NO_COMPARISON.into());
    }
    let claim = Claim::of(input, cover.phrases.iter().map(|part| Part::clone(part)).collect())?;
    let Compared { quantity, supposed, sides, mut filters } = sides::compared(input.text, claim)?;
    let quantity = counted(input, quantity)?;
    filters.extend(unasked(scope, &filters, &sides)?);
    filters.extend(quantity.field().and_then(|field| Test::real(field, &filters)));
    let mut per = None;
    let value = match &quantity {
        Quantity::Proportion(part, whole) => {
            per = whole.field().map(|field| field.expr.clone());
            part.field().map(|field| field.expr.clone())
        }
        Quantity::Of(_, field) => Some(field.expr.clone()),
        Quantity::Share(whole, event) if **whole == Quantity::Count => Some(event.expr().indicator()),
        _ if quantity.is_count() => None,
        _ => return Err("No interval can be put on a metric. Compare an average, a rate or a total.".into()),
    };
    let measured = quantity.field().or(quantity.part().and_then(Test::field));
    if measured.is_some_and(|field| field.is_inherited) {
        return Err("That measure is a parent's, and would be repeated for each of its rows.".into());
    }
    if measured.is_some_and(|it| scope.counts_children(it)) && sides.field().is_some_and(|it| it.tells_rows_apart()) {
        return Err("That compares single rows, which have no spread to judge by.".into());
    }
    if let Some(units) = measured.and_then(|field| field.unit_from.as_ref())
        && !filters
            .iter()
            .any(|it| matches!(it, Test::Is(field, one) if field.column.as_ref() == Some(units) && one.len() == 1))
    {
        return Err(format!("The amounts are in each row's own {}. Name one.", units.column));
    }
    let open = measured.and_then(|field| scope.catalog.column(field.column.as_ref()?)).map(|it| it.open.clone());
    filters
        .extend(measured.zip(open.filter(|it| !it.is_empty())).map(|(it, open)| Test::Is(it.clone(), open).negated()));

    let is_by_parent = quantity.is_count() && sides.field().is_some_and(|it| it.is_inherited && it.kind != Kind::Thing);
    if let Some(owners) = sides.field().filter(|_| is_by_parent).and_then(|field| owners_named(input, field)) {
        return Err(format!(
            "That compares how many each of the {owners} has, and they are too few or too far removed."
        ));
    }
    let expr = quantity.expr(&scope.cases()).ok_or(moves::NO_COMPARISON)?;
    let measure = Measure { name: wording::measure(scope, &quantity), expr, unit: quantity.unit() };
    let dated_by = match &sides {
        Sides::Named(Test::During(clock, _), _)
            if scope.fields().iter().filter(|it| it.kind == Kind::Moment).count() > 1 =>
        {
            format!(" by {}", clock.name)
        }
        _ => String::new(),
    };
    let scoped = filters.iter().map(|filter| format!(", where {}", filter.clause())).join("");
    let said = |at: &usize| format!("“{}”", input.text.said(*at..at + 1));
    let passed_over = (!unknown.is_empty()).then(|| format!("passed over {}", list(unknown.iter().map(said).unique())));
    let as_mean = input
        .text
        .words
        .iter()
        .any(|word| is_in(MEDIAN, &word.text))
        .then(|| "the mean is tested, and not the median".into());
    let opening = format!("{}, for {}{dated_by}{scoped}", measure.name, wording::sides(scope, &sides, supposed));
    let reading =
        [opening].into_iter().chain(read::loose_names(input, cover)).chain(passed_over).chain(as_mean).join("; ");
    let names = if let Sides::Named(first, second) = &sides { Some(wording::sets(scope, first, second)) } else { None };
    let filters = filters.iter().map(Condition::from).collect();
    let comparison =
        Comparison { table: scope.table.name.clone(), measure, value, per, filters, supposed, reading, sides, names };
    Ok((comparison, if is_by_parent { BY_PARENT } else { 0 }))
}

/// The filters that a question on the same rows would be given, or the reason for which it would be declined.
fn unasked(scope: &Scope, filters: &[Test], sides: &Sides) -> Result<Vec<Test>, String> {
    let sides = if let Sides::Named(first, second) = sides { vec![first.clone(), second.clone()] } else { Vec::new() };
    let mut question = Question { filters: filters.to_vec(), sides, ..Question::default() };
    keep_true_rows(scope, &mut question)
        .map_err(|(Trouble::Misfit(why) | Trouble::Beyond(why) | Trouble::Unclear(why))| why)?;
    // The scan leaves out totals by itself, and says so in a note.
    Ok(question
        .filters
        .into_iter()
        .filter(|it| !it.is_asked_for() && it.field().is_some_and(|it| it.code.is_some()))
        .collect())
}

/// The parents that `field` describes, where the text speaks of them. There are more tickets among the many accounts
/// than among the few, whatever each account does.
fn owners_named(input: &Input, field: &Field) -> Option<String> {
    let owners = names::plural(&input.scope.catalog.noun(&field.column.as_ref()?.table));
    let is_said = input.text.words.iter().any(|word| owners.rsplit(' ').next() == Some(&word.text));
    (is_said || field.is_flag()).then_some(owners)
}

/// The tracks of a genre are the rows of their own table, and those that it sells are the lines of the sales.
fn counted(input: &Input, quantity: Quantity) -> Result<Quantity, String> {
    let are_sold = input.text.words.iter().any(|word| is_in(SELLING, &word.text));
    let is_elsewhere = || Err("Those are counted in another table.".into());
    match quantity {
        _ if quantity.is_count() && are_sold && input.scope.has_sales_elsewhere() => is_elsewhere(),
        Quantity::Distinct(field) if field.is_inherited && are_sold => Ok(Quantity::Count),
        Quantity::Distinct(field) if field.is_inherited => is_elsewhere(),
        quantity => Ok(quantity),
    }
}
