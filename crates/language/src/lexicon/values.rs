//! Finds the values of the data that a question names.

use std::ops::Range;

use itertools::Itertools;
use vouch_evidence::{Querier, QueryFailed};
use vouch_query::plan::Function;
use vouch_query::{Column, ColumnRef, Mask, Plan, Table, Type, Unit, Value, names};

use super::likeness::{Spelling, cost};
use super::{MOST_EXACT_WORDS, Match, Matcher, Meaning, thesaurus};
use crate::text::{Text, key, write_key};
use crate::vocabulary::{ABOVE, BELOW, is_function_word, is_keyword};

/// A value that the profile does not list.
pub type Found = (ColumnRef, Value);

/// Only in a column with no more values than this is one matched by its root, a short form or its first words.
const FEW_VALUES: u64 = 40;
/// A value of a column with more than this many yields to the same value in one with fewer: a state before a city.
const MANY_VALUES: u64 = 200;
const PARTIES: names::WordList = names::WordList("company carrier airline vendor supplier firm operator");
/// Many words start with a code that is no longer than this.
const SHORT_CODE: usize = 3;
/// So many columns at most are searched by a query.
const MOST_SEARCHED: usize = 24;
/// "United States of America" is the longest other name of a value.
const MOST_ALIASED_WORDS: usize = 4;

impl Matcher<'_> {
    pub(super) fn values(&self, table: &Table, column: &Column, found: &[Found]) -> Vec<Match> {
        let Some(stats) = column.stats.as_ref().filter(|_| column.ty == Type::Text) else { return Vec::new() };
        let at = ColumnRef::new(&table.name, &column.name);
        let looked_up = found.iter().filter(|(column, _)| *column == at).map(|(_, value)| value);
        let values = || stats.common.iter().map(|(value, _)| value).chain(looked_up.clone()).filter_map(Value::as_str);
        let own_words = names::words(&column.name);
        let holds_states = own_words.iter().any(|word| word == "state");
        // A state by its code comes before one of many places of that name.
        let (aliases, alias_cost) =
            (self.aliases(holds_states), if holds_states { cost::ENDING } else { cost::SHORT_FORM });
        let (mut fits, mut value_key) = (Vec::new(), String::new());
        for value in values() {
            write_key(value, &mut value_key);
            let exact = self.runs.get(&value_key).into_iter().flatten();
            fits.extend(exact.map(|words| (words.clone(), value, 0)));
            let aliased = aliases.iter().filter(|(alias, _)| *alias == value_key);
            fits.extend(aliased.map(|(_, words)| (words.clone(), value, alias_cost)));
        }
        if stats.distinct <= FEW_VALUES {
            let loose = self.loose_values(values().collect(), &own_words).into_iter();
            fits.extend(loose.filter(|(words, value, _)| !self.is_cut_by_chance(table, words, value)));
        }
        let crowd = if stats.distinct > MANY_VALUES { 2 } else { 0 };
        let matched = fits.into_iter().map(|(words, value, cost)| {
            let needs_column = self.needs_column(&words, value, stats.distinct > MANY_VALUES)
                || self.is_doubtful(table, &words, value);
            let meaning = Meaning::Value { column: at.clone(), value: value.into(), needs_column };
            Match { words, meaning, cost: cost + crowd }
        });
        matched.collect()
    }

    /// Other keys that a run of words may have in the data: `women` as `f`.
    fn aliases(&self, holds_states: bool) -> Vec<(String, Range<usize>)> {
        let mut aliases = Vec::new();
        for (run, places) in self.runs.iter().filter(|(_, places)| places[0].len() <= MOST_ALIASED_WORDS) {
            let one = names::singular(run);
            let same = thesaurus::same_values(&one)
                .chain(thesaurus::state_code(run).or(thesaurus::state_code(&one)).filter(|_| holds_states));
            // `Asian`, `Austrian`.
            let place = run.strip_suffix('n').filter(|stem| stem.ends_with('a') && stem.len() > 3);
            let keys = same.chain(place).chain((one != *run).then_some(one.as_str()));

            // "Under 25" as `<25`, and "food and drink" as `food_drink`.
            let signed = [(BELOW, '<'), (ABOVE, '>')].into_iter().flat_map(|(class, sign)| {
                let rests = class.split('|').filter_map(|wording| run.strip_prefix(&wording.replace(' ', "")));
                rests.map(move |rest| format!("{sign}{}", rest.strip_suffix('s').unwrap_or(rest)))
            });
            let said = &self.said[places[0].clone()];
            let unjoined = matches!(said, [_, and, _, ..] if and.text == "and")
                .then(|| key(&said.iter().map(|word| &word.text).filter(|word| *word != "and").join("")));
            let keys = keys.map(str::to_owned).chain(signed).chain(unjoined);
            aliases.extend(keys.cartesian_product(places).map(|(key, words)| (key, words.clone())));
        }
        aliases.sort_by_key(|(key, words)| (words.start, words.end, key.clone()));
        aliases
    }

    fn loose_values<'v>(&self, values: Vec<&'v str>, own_words: &[String]) -> Vec<(Range<usize>, &'v str, u32)> {
        let mut fits = Vec::new();
        for value in values {
            // Statistics packages number their labels: `2. Married`.
            let label =
                value.split_once(". ").or(value.split_once(" - ")).filter(|(number, _)| number.parse::<u8>().is_ok());
            let spelling = Spelling::new(names::words(label.map_or(value, |(_, label)| label)), own_words);
            let has_sign = value.contains(['<', '>', '+']);
            let found = self.fits(&spelling).into_iter().filter(|(_, fit)| !fit.is_opposite && !has_sign);
            let is_denial = spelling.words().any(|word| ["no", "not", "non"].contains(&word));
            let says_denial = |words: &Range<usize>| {
                words.len() > 1
                    && self.said[words.clone()].iter().any(|word| ["no", "not", "non"].contains(&&*word.text))
            };
            fits.extend(
                found.filter(|(words, _)| !is_denial || says_denial(words)).map(|(words, fit)| (words, value, fit)),
            );
        }
        // The first words of a value stand for it only where they are in no other.
        let is_alone = |words: &Range<usize>, value| fits.iter().all(|other| other.0 != *words || other.1 == value);
        let close = fits.iter().filter(|(words, value, fit)| {
            let is_start = fit.has_first && 2 * fit.said >= fit.of && fit.cost <= cost::HEAD_UNSAID + cost::ENDING;
            // Burgers are not `Burger King`.
            let is_start = is_start && (fit.cost == cost::HEAD_UNSAID || words.len() > 1);
            // What is "in Boston" is not by `Boston Cabs`.
            let is_placed = words.start > 0 && self.said[words.start - 1].text == "in" && PARTIES.has_any(own_words);
            let is_start = is_start && !is_placed;
            let is_word = !self
                .all_are(words, |word| is_keyword(word) || thesaurus::is_word(word) || thesaurus::PLACES.has(word))
                && self.text.words[words.start].number.is_none();
            // "Closing" is not the status `closed`.
            let is_ongoing = self.said[words.end - 1].text.ends_with("ing") && value.ends_with("ed");
            !is_ongoing
                && !self.is_one_way(words, value)
                && (fit.said == fit.of || (is_start && is_word && is_alone(words, *value)))
        });
        close.map(|(words, value, fit)| (words.clone(), *value, fit.cost + cost::ENDING)).collect()
    }

    /// By itself, "sunny" is not `Sun`, and "floors" are not the heating `Floor` where there are columns about floors.
    fn is_doubtful(&self, table: &Table, words: &Range<usize>, value: &str) -> bool {
        let [word] = &self.said[words.clone()] else { return false };
        let (one, code) = (names::singular(&word.text), key(value));
        let is_cut = code.len() <= SHORT_CODE && one.len() > code.len() && one.starts_with(&code) && code.len() > 2;
        let is_proper = words.start > 0 && self.text.said(words.clone()).starts_with(char::is_uppercase);
        let is_in_a_name =
            |column: &Column| matches!(names::terms(&column.name), terms if terms.len() > 1 && terms.contains(&one));
        (is_cut && !is_proper) || (one != word.text && one == code && table.columns.iter().any(is_in_a_name))
    }

    /// A word with a meaning of its own here is not the long form of a code: "sales" of `Sal`.
    fn is_cut_by_chance(&self, table: &Table, words: &Range<usize>, value: &str) -> bool {
        let [word] = &self.said[words.clone()] else { return false };
        let (one, code) = (names::singular(&word.text), key(value));
        let is_in_a_name = || table.columns.iter().any(|column| names::terms(&column.name).contains(&one));
        // Nor does "burger" stand for `Burger King`, where other columns have burgers too.
        let is_held = |other: &str| other != value && other.split(' ').any(|part| part.eq_ignore_ascii_case(&one));
        let mut others =
            table.columns.iter().flat_map(|it| &it.stats).flat_map(|it| &it.common).filter_map(|(it, _)| it.as_str());
        if value.contains(' ') && code.starts_with(&one) && code.len() > one.len() {
            return others.any(is_held);
        }
        code.len() < one.len()
            && !one.ends_with("ed")
            && code.chars().next() == one.chars().next()
            && ((code.len() <= SHORT_CODE && (thesaurus::is_word(&one) || is_keyword(&one))) || is_in_a_name())
    }

    /// "Expenses" may stand for a column of sales, but never for the value `Sales`.
    fn is_one_way(&self, words: &Range<usize>, value: &str) -> bool {
        let means = |a: &str, b: &str| thesaurus::synonyms(a).chain(thesaurus::same_values(a)).any(|it| it == b);
        let said = self.said[words.clone()].iter().map(|word| names::singular(&word.text));
        said.cartesian_product(names::words(value))
            .any(|(said, part)| said != names::singular(&part) && means(&said, &part) && !means(&part, &said))
    }

    fn needs_column(&self, words: &Range<usize>, value: &str, is_one_of_many: bool) -> bool {
        let (first, said) = (&self.text.words[words.start], self.text.said(words.clone()));
        let is_in_capitals =
            said.len() > 1 && !said.contains(char::is_lowercase) && self.text.raw.contains(char::is_lowercase);
        let is_marked =
            (is_in_capitals || (said == value && words.start > 0)) && said != "I" && said.contains(char::is_uppercase);
        let is_short_number = words.len() == 1 && first.number.is_some() && said.len() <= 4;
        let is_common = is_one_of_many && thesaurus::is_word(said);
        let is_plain_word =
            is_common || self.all_are(words, if is_one_of_many { is_keyword } else { is_function_word });
        let is_ordinal = thesaurus::same_values(&key(said)).next().is_some() && words.len() > 1;
        let is_answer = names::is_yes(&value.into()) || names::is_no(&value.into());
        !first.is_quoted
            && ((is_answer && key(said) == key(value))
                || is_short_number
                || (!is_marked && !is_ordinal && (is_plain_word || said.len() == 1)))
    }
}

/// Searches the columns whose values the profile does not all list for the runs that hold an unknown word.
pub fn look_up(
    tables: &[&Table],
    text: &Text,
    unknown: &[usize],
    querier: &mut dyn Querier,
) -> Result<Vec<Found>, QueryFailed> {
    let starts = 0..text.words.len();
    let runs =
        starts.flat_map(|start| (start + 1..=text.words.len()).take(MOST_EXACT_WORDS).map(move |end| start..end));
    let said: Vec<&str> =
        runs.filter(|run| unknown.iter().any(|at| run.contains(at))).map(|run| text.said(run)).collect();
    let columns = tables.iter().flat_map(|table| table.columns.iter().map(move |column| (*table, column)));
    let mut found = Vec::new();
    for (table, column) in columns.filter(|(_, column)| is_unlisted(column)).take(MOST_SEARCHED) {
        let at = ColumnRef::new(&table.name, &column.name);
        let condition = match column.mask {
            Some(_) => at.expr().one_of(said.iter().map(|run| Value::from(*run))),
            None => at.expr().call(Function::Lower).one_of(said.iter().map(|run| run.to_lowercase().into())),
        };
        let plan = Plan::table(&table.name).filter(condition).group("value", at.expr());
        let plan = plan.output("rows", vouch_query::Expr::count_rows(), Unit::Count);
        let evidence = querier.query(&format!("Look for the question's words in {}", column.name), &plan)?;
        found.extend(evidence.rows.iter().map(|row| (at.clone(), row[0].clone())));
    }
    Ok(found)
}

fn is_unlisted(column: &Column) -> bool {
    let is_short = |stats: &vouch_query::Stats| stats.sampled || stats.distinct > stats.common.len() as u64;
    column.ty == Type::Text
        && !matches!(column.mask, Some(Mask::Secret | Mask::FreeText))
        && column.stats.as_ref().is_some_and(is_short)
}
