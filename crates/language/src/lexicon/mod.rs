//! Finds the runs of words in a question that may name a table, a column, a metric or a value.

mod events;
mod likeness;
pub mod thesaurus;
pub mod typos;
mod values;

use std::ops::Range;

use vouch_query::{Catalog, Column, ColumnRef, Role, Table, Value, names};

use crate::text::{PAUSE, Text, Word, key};
use crate::vocabulary::{CURRENCY, LASTING, MEASURING, SHARE, is_function_word, is_in, is_keyword};
pub use events::events;
pub use likeness::cost;
use likeness::{Fit, Said, Spelling};
pub use values::{Found, look_up};

/// The most words that loosely spell one name, and that spell one exactly, as a product's title may.
const MOST_LOOSE_WORDS: usize = 5;
const MOST_EXACT_WORDS: usize = 20;
/// A column named like a word of the grammar, such as `median`, yields to that word where both make sense.
const KEYWORD_COST: u32 = 2;
const SORTS: names::WordList = names::WordList("type status level category class kind");

#[derive(Clone, Debug, PartialEq)]
pub enum Meaning {
    Table(String),
    Column(ColumnRef),
    /// The rows in which a flag is not set.
    Opposite(ColumnRef),
    /// A verb that says which date is meant: `shipped`.
    Dated(ColumnRef),
    /// An adjective's place in [`thesaurus::ADJECTIVES`], its degree from 0 to 2, and the column that it measures.
    Adjective(usize, usize, ColumnRef),
    /// A value that needs its column beside it is one like `A`, `no` or `4`.
    Value {
        column: ColumnRef,
        value: Value,
        needs_column: bool,
    },
    /// Its place in the catalog.
    Metric(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Match {
    pub words: Range<usize>,
    pub meaning: Meaning,
    pub cost: u32,
}

/// A question, prepared to be set against many names.
pub struct Matcher<'a> {
    text: &'a Text,
    said: Vec<Said>,
    /// Every run of words, by its key.
    runs: std::collections::HashMap<String, Vec<Range<usize>>>,
}

impl<'a> Matcher<'a> {
    pub fn new(text: &'a Text) -> Self {
        let mut runs = std::collections::HashMap::<_, Vec<_>>::new();
        let is_edge = |at: usize| !key(text.said(at..at + 1)).is_empty();
        for start in (0..text.words.len()).filter(|at| is_edge(*at)) {
            for end in (start + 1..=text.words.len().min(start + MOST_EXACT_WORDS)).filter(|end| is_edge(end - 1)) {
                runs.entry(key(text.said(start..end))).or_default().push(start..end);
            }
        }
        Self { text, said: text.words.iter().map(|word| Said::new(&word.text)).collect(), runs }
    }

    /// Everything in these tables that the question may name. `found` are values that a query has looked up.
    pub fn matches(&self, catalog: &Catalog, tables: &[&Table], found: &[Found]) -> Vec<Match> {
        let mut matches = Vec::new();
        for table in tables {
            matches.extend(self.table(table));
            matches.extend(self.columns(table));
            matches.extend(self.adjectives(table));
            matches.extend(table.columns.iter().flat_map(|column| self.values(table, column, found)));
        }
        for (place, metric) in catalog.metrics.iter().enumerate() {
            let fits = [&metric.name].into_iter().chain(&metric.synonyms).flat_map(|name| self.whole_fits(name));
            matches.extend(fits.map(|(words, cost)| Match { words, meaning: Meaning::Metric(place), cost }));
        }
        matches.sort_by_key(|found| found.cost);
        let mut kept: Vec<Match> = Vec::new();
        for found in matches {
            if !kept.iter().any(|other| other.words == found.words && other.meaning == found.meaning) {
                kept.push(found);
            }
        }
        kept
    }

    fn table(&self, table: &Table) -> Vec<Match> {
        let own_name = table.sql_path().last().unwrap_or(&table.name);
        let mut fits = self.whole_fits(own_name);
        fits.extend(table.synonyms.iter().chain([&table.row_noun]).flat_map(|name| self.whole_fits(name)));
        // A prefix says where a table came from: `raw_orders`.
        let last_words = [own_name, &table.row_noun].into_iter().filter_map(|name| names::words(name).pop());
        fits.extend(last_words.flat_map(|word| self.whole_fits(&word)).map(|(words, cost)| (words, cost + 1)));
        // A name that is no noun for the rows has no synonyms that are.
        fits.retain(|(_, cost)| table.row_noun != "row" || *cost <= cost::SYNONYM);
        let fits = fits.into_iter().filter(|(words, _)| !self.all_are(words, is_function_word));
        fits.map(|(words, cost)| Match { words, meaning: Meaning::Table(table.name.clone()), cost: cost + 2 }).collect()
    }

    fn columns(&self, table: &Table) -> Vec<Match> {
        let prefix = shared_words(table);
        table.columns.iter().flat_map(|column| self.column(table, column, &prefix)).collect()
    }

    fn column(&self, table: &Table, column: &Column, prefix: &[String]) -> Vec<Match> {
        let at = ColumnRef::new(&table.name, &column.name);
        let event = column.event.as_ref().and_then(|event| names::Event::of(&column.name, event));
        let nouns = event.and_then(|event| self.runs.get(&key(event.noun))).into_iter().flatten();
        // "Failure rate", of a column named `failed`.
        let rates = nouns.filter(|words| self.said.get(words.end).is_some_and(|next| next.text.starts_with("rate")));
        let mut matches: Vec<Match> = rates
            .map(|words| Match { words: words.clone(), meaning: Meaning::Column(at.clone()), cost: cost::SHORT_FORM })
            .collect();
        for name in [&column.name].into_iter().chain(&column.synonyms) {
            // `freq` answers to "frequency", though that is a word of the grammar too.
            let written_out = Some(names::terms(name).concat()).filter(|word| is_function_word(word));
            for words in written_out.into_iter().chain([key(name)]).filter_map(|key| self.runs.get(&key)).flatten() {
                let cost = if self.all_are(words, is_function_word) { KEYWORD_COST } else { 0 };
                matches.push(Match { words: words.clone(), meaning: Meaning::Column(at.clone()), cost });
            }
            let name = without_prefix(name, prefix);
            let place = name.strip_prefix("in").filter(|rest| thesaurus::WHEREABOUTS.has(rest));
            for spelling in spellings(place.unwrap_or(&name), &idle_units(table, column)) {
                for (words, fit) in self.fits(&spelling) {
                    let meaning = self
                        .column_meaning(column, at.clone(), &words, fit)
                        .filter(|_| !self.is_bare_unit(table, column, &words, fit));
                    let cost = if matches!(meaning, Some(Meaning::Dated(_))) { 0 } else { fit.cost };
                    matches.extend(meaning.map(|meaning| Match { words, meaning, cost }));
                }
                let phrases =
                    self.runs.iter().filter(|(run, _)| thesaurus::set_phrase(run).any(|it| it == spelling.key));
                let meaning = || Meaning::Column(at.clone());
                let runs = phrases.flat_map(|(_, runs)| runs.clone());
                matches.extend(runs.map(|words| Match { words, meaning: meaning(), cost: cost::SYNONYM }));
            }
        }
        matches
    }

    /// "By year" is not by years of service, and "years" do not say which of two such columns.
    fn is_bare_unit(&self, table: &Table, column: &Column, words: &Range<usize>, fit: Fit) -> bool {
        let [word] = &self.said[words.clone()] else { return false };
        let (one, many) = (names::singular(&word.text), names::plural(&word.text));
        let has_it = |other: &&Column| names::terms(&other.name).contains(&many);
        is_in("year|month|week|day|hour", &one)
            && fit.said < fit.of
            && has_it(&column)
            && (one == word.text || table.columns.iter().filter(has_it).count() > 1)
    }

    /// What words that loosely fit a column's name mean, if the fit is close enough for that sort of column.
    fn column_meaning(&self, column: &Column, at: ColumnRef, words: &Range<usize>, fit: Fit) -> Option<Meaning> {
        let said = &self.said[words.clone()];
        let (last, is_whole) = (said[said.len() - 1].text.as_str(), fit.said == fit.of);
        let is_participle =
            (last.ends_with("ed") && !thesaurus::FEATURES.has(last)) || thesaurus::PARTICIPLES.has(last);
        let is_time = column.ty.is_moment() || matches!(column.role, Role::Time | Role::TimePart);
        let is_id = matches!(column.role, Role::Identifier | Role::Entity);
        let telling = said.iter().filter(|word| !is_function_word(&word.text)).count();
        if (telling == 0 && !(is_whole && fit.said > 0 && said.len() > 1)) || (is_id && telling < said.len()) {
            return None;
        }
        // "No tickets" are none, where "no. of tickets" is their number.
        let is_denial = said[0].text == "no" && said.get(1).is_some_and(|next| next.text != "of");
        if is_denial && !names::words(&column.name).contains(&"no".into()) {
            return None;
        }
        // "Percentage of A" asks for a share, and leaves out too much to be `pct_discount_a`.
        if !is_whole && said.iter().any(|word| is_in(SHARE, &word.text)) && !fit.has_first {
            return None;
        }
        if is_time && is_participle && said.len() == 1 {
            return Some(Meaning::Dated(at));
        }
        // "Segmented by" and "ordered" name no segment and no order.
        let is_verb = is_participle && !column.ty.is_number() && column.event.is_none() || is_participle && is_id;
        if is_verb && !column.name.to_lowercase().contains(last) {
            return None;
        }
        // "How many days" and "the busiest day" do not speak of `day_type`.
        let is_sort =
            names::words(&column.name).last().is_some_and(|end| SORTS.has(end) && *end != names::singular(last));
        if is_sort && (names::is_plural(last) || last == "day") && thesaurus::is_qualifier(&names::singular(last)) {
            return None;
        }
        // A guest is not `is_repeated_guest`.
        let is_test = names::words(&column.name).first().is_some_and(|first| first == "is" || first == "has");
        if is_test && !is_whole && said.len() == 1 && thesaurus::is_qualifier(&names::singular(last)) {
            return None;
        }
        // Nor is a bill `paperless_billing`.
        if column.event.is_some()
            && fit.said == 1
            && !is_whole
            && !names::terms(&column.name).iter().any(|term| names::singular(term) == names::singular(last))
        {
            return None;
        }
        // "Gas" is the gas bill only where the question is about money.
        let is_of_money = |word: &Said| {
            is_in(MEASURING, &word.text)
                || is_in(CURRENCY, &word.text)
                || thesaurus::MONEY.has(&names::singular(&word.text))
        };
        let is_a_sum =
            names::terms(&column.name).last().is_some_and(|head| thesaurus::MONEY.has(&names::singular(head)));
        if is_a_sum && !is_whole && !fit.has_head && !is_participle && !self.said.iter().any(is_of_money) {
            return None;
        }
        let leads_the_name = fit.has_first && !thesaurus::is_qualifier(&names::singular(last)) && !is_keyword(last);
        let is_close = is_whole
            || fit.has_head
            || (fit.said == 0 && said.len() == 1 && !column.ty.is_number() && !is_id && column.event.is_none())
            || (fit.said > 0
                && !is_time
                && !is_id
                && (column.event.is_some()
                    || !names::is_plural(last)
                    || fit.said > 1
                    || (leads_the_name && column.ty.is_number()))
                && (!column.ty.is_number() || 2 * fit.said >= fit.of || leads_the_name));
        match fit.is_opposite {
            _ if !is_close || (!is_whole && fit.cost > cost::HEAD_UNSAID + cost::ENDING + u32::from(fit.has_head)) => {
                None
            }
            true => column.event.is_some().then_some(Meaning::Opposite(at)),
            false => Some(Meaning::Column(at)),
        }
    }

    fn adjectives(&self, table: &Table) -> Vec<Match> {
        let mut matches = Vec::new();
        // "How long does it take?" asks for no distance.
        let is_lasting = self.said.iter().any(|word| is_in(LASTING, &word.text));
        let adjectives = thesaurus::ADJECTIVES.iter().enumerate();
        for (place, adjective) in adjectives.filter(|(_, it)| !(is_lasting && it.measures == thesaurus::LENGTHS)) {
            for (at, word) in self.said.iter().enumerate() {
                let Some(degree) = adjective.forms.iter().position(|form| *form == word.text) else { continue };
                matches.extend(columns_measuring(table, adjective.measures).into_iter().map(|column| Match {
                    words: at..at + 1,
                    meaning: Meaning::Adjective(place, degree, column),
                    cost: cost::SYNONYM,
                }));
            }
        }
        matches
    }

    /// The runs of words that spell all that matters of a name.
    fn whole_fits(&self, name: &str) -> Vec<(Range<usize>, u32)> {
        let exact = self.runs.get(&key(name)).into_iter().flatten().map(|words| (words.clone(), 0));
        let loose = spellings(name, &[]).into_iter().flat_map(|spelling| self.fits(&spelling));
        let whole = loose.filter(|(_, fit)| fit.said == fit.of && !fit.is_opposite);
        exact.chain(whole.map(|(words, fit)| (words, fit.cost))).collect()
    }

    fn fits(&self, name: &Spelling) -> Vec<(Range<usize>, Fit)> {
        let is_acronym = name.key.len() == 3;
        let touches = |word: &Said| {
            word.may_touch(name) || (is_acronym && word.text.chars().next().is_some_and(|c| name.key.contains(c)))
        };
        let usable: Vec<bool> =
            self.said.iter().map(|word| word.text != PAUSE && (word.is_glue() || touches(word))).collect();
        let mut fits = Vec::new();
        for start in (0..self.said.len()).filter(|start| !self.said[*start].is_glue()) {
            let ends = (start..self.said.len()).take(MOST_LOOSE_WORDS).take_while(|last| usable[*last]);
            for last in ends.filter(|last| !self.said[*last].is_glue()) {
                let words: Vec<&Said> = self.said[start..=last].iter().collect();
                if words.windows(2).any(|pair| pair[0].text == "on" && pair[1].text == "average") {
                    continue;
                }
                fits.extend(name.fit(&words).map(|fit| (start..last + 1, fit)));
            }
        }
        fits
    }

    fn all_are(&self, words: &Range<usize>, test: fn(&str) -> bool) -> bool {
        self.said[words.clone()].iter().all(|word| test(&word.text))
    }
}

/// A name as it is written, and with its short forms written out where that differs.
fn spellings(name: &str, idle: &[String]) -> Vec<Spelling> {
    let (words, terms) = (names::words(name), names::terms(name));
    let written_out = (terms != words).then_some(terms);
    [words].into_iter().chain(written_out).map(|words| Spelling::new(words, idle)).collect()
}

/// The units in a column's name. Beside `price_ch`, the end of `price_mm` is none.
fn idle_units(table: &Table, column: &Column) -> Vec<String> {
    let words = names::words(&column.name);
    let differs_only_at = |place: usize, other: &Column| {
        let others = names::words(&other.name);
        others.len() == words.len()
            && words.iter().zip(&others).enumerate().all(|(at, (a, b))| (a == b) != (at == place))
    };
    let is_unit = |(place, word): &(usize, &String)| {
        thesaurus::UNIT_SYMBOLS.has(word) && !table.columns.iter().any(|other| differs_only_at(*place, other))
    };
    words.iter().enumerate().filter(is_unit).map(|(_, word)| word.clone()).collect()
}

pub fn without_prefix(name: &str, prefix: &[String]) -> String {
    match names::words(name).strip_prefix(prefix) {
        Some(rest) if !prefix.is_empty() && !rest.is_empty() => rest.join(" "),
        _ => name.to_owned(),
    }
}

/// The words that start the name of every column, as `cust` does in `cust_id` and `cust_city`.
pub fn shared_words(table: &Table) -> Vec<String> {
    let mut all = table.columns.iter().map(|column| names::words(&column.name));
    let first = all.next().filter(|_| table.columns.len() > 2).unwrap_or_default();
    all.fold(first, |shared, words| shared.into_iter().zip(words).map_while(|(a, b)| (a == b).then_some(a)).collect())
}

/// The columns of numbers that best fit the first of these words that fits any.
pub fn columns_measuring(table: &Table, words: &str) -> Vec<ColumnRef> {
    let best = |word: &str| {
        let said = Said::new(word);
        // A delivery's time says how long it is, and a booking's lead time does not.
        let is_own = |term: &String| {
            is_function_word(term)
                || thesaurus::DURATIONS.has(term)
                || ["time", "air", &table.row_noun].contains(&term.as_str())
        };
        let is_other_time = |column: &Column| {
            word == "time" && (column.role != Role::Level || !names::terms(&column.name).iter().all(is_own))
        };
        let numbers = table
            .columns
            .iter()
            .filter(|column| column.ty.is_number() && column.event.is_none() && !is_other_time(column));
        let costs = numbers.filter_map(|column| {
            let fits =
                spellings(&column.name, &idle_units(table, column)).into_iter().filter_map(|it| it.fit(&[&said]));
            Some((fits.filter(|fit| fit.has_head && !fit.is_opposite).map(|fit| fit.cost).min()?, column))
        });
        let best = itertools::Itertools::min_set_by_key(costs, |(cost, _)| *cost);
        best.into_iter().map(|(_, column)| ColumnRef::new(&table.name, &column.name)).collect::<Vec<_>>()
    };
    words.split(' ').map(best).find(|columns| !columns.is_empty()).unwrap_or_default()
}

/// The places of the words that only the data could explain, and that match nothing in it.
pub fn stray(text: &Text, matches: &[Match]) -> Vec<usize> {
    let is_stray = |at: &usize| is_unknown(&text.words[*at]) && matches.iter().all(|found| !found.words.contains(at));
    (0..text.words.len()).filter(is_stray).collect()
}

/// Is this a word that only the data could explain?
pub fn is_unknown(word: &Word) -> bool {
    word.number.is_none() && !is_keyword(&word.text) && !crate::grammar::is_calendar_word(&word.text)
}
