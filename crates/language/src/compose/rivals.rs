//! Finds what else the words of a measure may mean, so that the answer can try each.

use vouch_query::names::{self, Event};
use vouch_query::roles::hints;
use vouch_query::{ColumnRef, Join, Role, Type, Unit};

use super::terms::{Head, Term};
use super::{Composed, Draft, Measured, unclear};
use crate::grammar::{Phrase, Superlative};

use crate::lexicon::thesaurus::{DURATIONS, SINGLE_SUMS, is_person};
use crate::question::{Field, Intent, Kind, Places, Quantity, Statistic, Test};

/// Counts of things differ by at least this factor from row to row, where most levels do not.
const SPREAD_OF_COUNTS: f64 = 20.0;

impl Draft<'_> {
    pub(super) fn rivals(&self) -> Vec<Quantity> {
        let Some(first) = self.measures.first().filter(|_| self.question.intent == Intent::Summary) else {
            return Vec::new();
        };
        let mut rivals = match &first.quantity {
            // "The most bills" may be their number as well as their sum.
            total @ Quantity::Of(Statistic::Sum, _)
                if first.is_implied
                    && first.term.extreme.is_some_and(|it| it.word == Superlative::Most)
                    && let Some(count) = self.other_whole(total) =>
            {
                vec![*count]
            }
            Quantity::Of(statistic, field) => {
                let others = self.other_statistics(first, *statistic, field).into_iter().flatten();
                others.map(|it| Quantity::Of(it, field.clone())).chain(self.mean_of_owners(first)).collect()
            }
            Quantity::Share(whole, test) => {
                Vec::from_iter(self.other_whole(whole).map(|it| Quantity::Share(it, test.clone())))
            }
            Quantity::GroupShare(whole) => Vec::from_iter(self.other_whole(whole).map(Quantity::GroupShare)),
            _ => Vec::new(),
        };
        rivals.retain(|rival| self.measures.iter().all(|it| it.quantity != *rival));
        rivals
    }

    /// A win rate may be of all deals, or of those that are won or lost.
    pub(super) fn settled(&self) -> Option<Test> {
        let Quantity::Share(_, Test::Is(outcome, values)) = &self.measures.first()?.quantity else { return None };
        let event = Event::of(&outcome.column.as_ref()?.column, values.first()?)?;
        let table = self.scope.table;
        let column = table.columns.iter().find(|column| {
            let mut values = column.stats.iter().flat_map(|stats| &stats.common);
            !column.open.is_empty() && values.any(|it| Event::of("", &it.0).is_some_and(|it| it.noun == event.noun))
        })?;
        let status = self.scope.field(&ColumnRef::new(&table.name, &column.name))?;
        Some(Test::Except(Box::new(Test::Is(status, column.open.clone()))))
    }

    /// "Albums per artist" may be over all artists, or over those that have any.
    pub(super) fn idle_owners(&self) -> Option<Vec<String>> {
        let Quantity::Per(_, each, key) = &self.measures.first()?.quantity else { return None };
        let (at, catalog, table) = (key.column.as_ref()?, self.scope.catalog, self.scope.table);
        let leads_to_it = |join: &&Join| {
            let is_its_key = at.table == table.name && join.on.iter().any(|(own, _)| *own == at.column);
            join.child == table.name && (is_its_key || (join.parent == at.table && key.kind == Kind::Thing))
        };
        let join = catalog.joins.iter().find(leads_to_it).filter(|_| each.adds_up() || each.is_count())?;
        let with_rows = table.column(&join.on.first()?.0)?.stats.as_ref()?.distinct;
        let above = catalog.parents(&join.parent, &[]).into_keys().map(str::to_owned);
        (catalog.table(&join.parent)?.row_count? > with_rows)
            .then(|| [join.parent.clone()].into_iter().chain(above).collect())
    }

    /// In a table of courses, `gender` is the teacher's, so it cannot count the female students.
    pub(super) fn check_traits(&self) -> Composed {
        let names_people = |name: &str| is_person(&names::words(&names::singular(name)));
        let is_trait = |it: &&Field| hints::PERSONAL.iter().any(|list| list.has(&it.name)) || it.name == "age";
        let counted = self.measures.iter().flat_map(|it| it.quantity.statistics()).find(|it| names_people(&it.1.name));
        let shares = self.measures.iter().filter_map(|it| it.quantity.part());
        let tested = self.tests.iter().map(|(_, test)| test).chain(shares).filter_map(Test::field).find(is_trait);
        let owner = self.scope.table.with_role(Role::Entity).find(|it| is_person(&names::words(&it.name)));
        // To name the teachers, or to ask for a total, is to speak of the rows.
        let is_of_rows = self.phrases.iter().any(|phrase| match phrase {
            Phrase::Field(named) => named.field.kind == Kind::Thing,
            other => matches!(other, Phrase::Rows { .. } | Phrase::Statistic(_)),
        });
        match (counted, tested, owner) {
            (Some((_, counted)), Some(tested), Some(owner)) if !is_of_rows => unclear(format!(
                "Here {} goes with {}, and the table does not give it for the {}.",
                tested.name, owner.name, counted.name
            )),
            _ => Ok(()),
        }
    }

    /// A state's rate is not the mean of the rates of its counties, which differ in population.
    pub(super) fn check_rates(&self) -> Composed {
        let is_rate = |field: &&Field| {
            field.unit == Unit::Percent || field.name.starts_with("perc") || field.name.ends_with("density")
        };
        let is_unsaid = |it: &&Measured| it.is_implied && matches!(it.quantity, Quantity::Of(Statistic::Mean, _));
        let rate = self.measures.iter().filter(is_unsaid).filter_map(|it| it.quantity.field()).find(is_rate);
        match rate.filter(|_| self.question.intent == Intent::Summary && self.scope.is_catalogue()) {
            Some(rate)
                if self.scope.measuring("population").is_some()
                    && !self.tests.iter().any(|(_, test)| test.field().is_some_and(|it| it.names_rows)) =>
            {
                unclear(format!(
                    "vouch does not weight {} by population. Ask for its average over the rows.",
                    rate.name
                ))
            }
            _ => Ok(()),
        }
    }

    /// "A share of tips" may be of their number or of their sum.
    fn other_whole(&self, whole: &Quantity) -> Option<Box<Quantity>> {
        let is_plural =
            |it: &Phrase| matches!(it, Phrase::Field(named) if named.is_plural && Some(&named.field) == whole.field());
        let is_total = self.phrases.contains(&Phrase::Statistic(Statistic::Sum));
        let noun = &self.question.cases.noun;
        Some(Box::new(match whole {
            Quantity::Count if SINGLE_SUMS.has(noun) && noun != "sale" => Quantity::Of(
                Statistic::Sum,
                self.scope.measuring(noun).filter(|it| it.kind == Kind::Amount && it.name.ends_with(noun))?,
            ),
            Quantity::Of(_, field)
                if is_per_row(field) && !self.adds_up(field) && !is_total && self.phrases.iter().any(is_plural) =>
            {
                Quantity::Count
            }
            _ => return None,
        }))
    }

    /// "The average age of teachers" may count each teacher once, where each has several rows.
    fn mean_of_owners(&self, measured: &Measured) -> Option<Quantity> {
        let is_own =
            |field: &&Field| field.kind == Kind::Level && hints::DESCRIPTIVE.has_any(&names::words(&field.name));
        measured
            .quantity
            .field()
            .filter(is_own)
            .filter(|_| matches!(measured.quantity, Quantity::Of(Statistic::Mean, _)))?;
        let has_rows = |field: &&Field| field.kind == Kind::Thing && !field.tells_rows_apart();
        let owner = self.terms.iter().filter_map(Term::field).find(has_rows);
        let owner = owner.filter(|_| self.keys.is_empty() && self.question.sides.is_empty())?;
        Some(Quantity::Per(Statistic::Mean, Box::new(measured.quantity.clone()), owner.clone()))
    }

    fn other_statistics(&self, first: &Measured, statistic: Statistic, field: &Field) -> [Option<Statistic>; 2] {
        let is_unsaid = first.term.statistics.is_empty() && matches!(first.term.head, Head::Field(_));
        let rank = self.question.rank;
        let end = rank.filter(|rank| matches!(rank.places, Places::At(_))).map(|rank| match rank.is_descending {
            true => Statistic::Max,
            false => Statistic::Min,
        });
        let is_single = matches!(&first.term.head, Head::Field(named) if named.is_single);

        match statistic {
            Statistic::Range if rank.is_none() => [Some(Statistic::Min), Some(Statistic::Max)],
            Statistic::Mean if is_unsaid => {
                [(may_add_up(field) && !self.scope.is_stock(field)).then_some(Statistic::Sum), end]
            }
            Statistic::Sum if is_unsaid => {
                // On a menu, a group's total says more about how many items it has.
                let is_open = rank.is_none() || (end.is_some() && is_per_row(field)) || self.scope.is_catalogue();
                let mean = (is_open && !self.adds_up(field)).then_some(Statistic::Mean);
                [mean, end.filter(|_| is_single && first.term.extreme.is_some())]
            }
            _ => [None, None],
        }
    }

    /// Is it a total that anyone means by its bare name, as by "revenue" and "population"?
    pub(super) fn adds_up(&self, field: &Field) -> bool {
        let words = names::words(&field.name);
        let is_counted = words.iter().any(|word| hints::COUNTED.has(word) && word != "total");
        let is_result = hints::RESULTS.has_any(&words) && !self.scope.is_catalogue();
        hints::EARNINGS.has_any(&words)
            || (field.kind == Kind::Amount && (is_counted || is_result))
            || ["total", "amount"].contains(&field.name.as_str())
            || self.scope.is_stock(field)
            || self.question.cases.weight.is_some()
    }
}

fn is_per_row(field: &Field) -> bool {
    SINGLE_SUMS.has_any(&names::words(&names::singular(&field.name)))
}

/// Does it look like a count, under a name that does not say what it is?
fn may_add_up(field: &Field) -> bool {
    let words = names::words(&field.name);
    let lists = [hints::AVERAGED, hints::PRICE, hints::DESCRIPTIVE, hints::PERFORMANCE, DURATIONS];
    let is_known = lists.iter().any(|list| list.has_any(&words)) || words.iter().any(|word| word == "time");
    let is_spread = field.range.is_some_and(|(least, most)| least >= 0.0 && most >= SPREAD_OF_COUNTS * least);
    ["area", "value"].contains(&field.name.as_str())
        || hints::STANDINGS.has(&field.name)
        || (field.ty == Type::Integer && field.unit == Unit::Plain && is_spread && !is_known)
}
