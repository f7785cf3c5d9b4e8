//! A sentence read against some evidence: which words name rows, which numbers are labels, and which are figures.

use std::cmp::Ordering;
use std::ops::Range;

use itertools::Itertools;

use super::Fault;
use super::amount::{self, Amount, Form, Hedge, ordinal, past_hyphen};
use super::labels::{TIME_UNITS, side_of};
use super::layout::Layout;
use super::lean;
use super::measure::concept;
use super::names::{self, Mention};
use super::period::{self, Field, Period};
use super::table::{Dimension, Key, Table};
use super::text::{self, Around, Kind, Token, Words};
use super::vocabulary;

const MODALS: Words = Words("should could would might may will can must if consider");
/// A word that ends so is a measure or an event, and hardly the name of a row.
const ABSTRACT: [&str; 7] = ["ment", "ction", "ity", "ness", "dance", "ship", "put"];
/// Before a number, each of these may stand for the name of its key.
const KINDS: Words = Words("level tier category grade class group type stage band zone rank");

pub struct Reading<'a> {
    pub text: &'a str,
    pub tokens: Vec<Token>,
    /// Each token's [`concept`].
    pub concepts: Vec<String>,
    pub tables: &'a [&'a Table<'a>],
    pub mentions: Vec<Mention>,
    pub figures: Vec<Amount>,
    /// The tokens that are part of a name, a date or an amount.
    pub taken: Vec<bool>,
    /// The words that are in no list and nowhere in the evidence, and so may mean anything.
    pub unknown: Vec<bool>,
    pub layout: Layout,
    /// A label that the evidence contradicts.
    pub fault: Option<Fault>,
    /// A period of which the evidence says nothing.
    pub unheld: Option<Range<usize>>,
}

impl<'a> Reading<'a> {
    pub fn new(text: &'a str, tables: &'a [&'a Table<'a>]) -> Self {
        let tokens = text::tokens(text);
        let mut reading = Self {
            text,
            concepts: tokens.iter().map(concept).collect(),
            taken: vec![false; tokens.len()],
            mentions: names::mentions(text, &tokens, tables),
            tokens,
            tables,
            figures: Vec::new(),
            unknown: Vec::new(),
            layout: Layout::default(),
            fault: None,
            unheld: None,
        };
        for mention in &reading.mentions {
            reading.taken[mention.tokens.clone()].fill(true);
        }
        reading.read_periods();
        reading.read_ordinals();
        for amount in amount::amounts(&reading.tokens, &reading.taken) {
            reading.taken[amount.span()].fill(true);
            if !reading.read_key(&amount) && !reading.is_label(&amount) {
                reading.figures.push(amount);
            }
        }
        reading.read_bands();
        for hint in reading.hints() {
            reading.taken[hint.tokens.clone()].fill(true);
            reading.mentions.push(hint);
        }
        reading.unknown = reading.all().map(|at| reading.is_unknown(at)).collect();
        reading.mentions.sort_by_key(|mention| mention.tokens.start);
        let named: Vec<_> = reading.mentions.iter().map(|mention| mention.tokens.clone()).collect();
        reading.layout = Layout::new(&reading.tokens, &reading.taken, &reading.figures, &named);
        reading
    }

    pub fn words(&self, span: Range<usize>) -> &str {
        &self.text[self.tokens[span.start].bytes.start..self.tokens[span.end - 1].bytes.end]
    }

    pub fn all(&self) -> Range<usize> {
        0..self.tokens.len()
    }

    /// Do the words advise or guess, and so state nothing? The month of May does neither.
    pub fn has_modal(&self, words: Range<usize>) -> bool {
        self.tokens[words].iter().any(|token| MODALS.has(&token.word) && !(token.word == "may" && token.is_capitalised))
    }

    /// Does the word come after a modal in its own clause?
    pub fn is_supposed(&self, at: usize) -> bool {
        let clause = self.layout.clause(at);
        let start = if self.figures.is_empty() { clause.start } else { self.layout.phrase(at).start };
        self.has_modal(start..at) && self.figures.iter().all(|figure| !(start..clause.end).contains(&figure.start))
    }

    /// Is the word in the name of a column, or among the query's values?
    pub fn is_term(&self, at: usize) -> bool {
        self.is_term_of_column(at) || self.tables.iter().any(|table| table.source.quotes(&self.tokens[at].word))
    }

    pub fn is_term_of_column(&self, at: usize) -> bool {
        let word = self.tokens[at].word.trim_end_matches('s');
        let mut titles = self.tables.iter().flat_map(|table| &table.title_words);
        titles.any(|own| own.trim_end_matches('s') == word)
    }

    /// Is the word the name of a table that the evidence reads, and so a word for its rows?
    pub fn is_of_rows(&self, at: usize) -> bool {
        let mut tables = self.tables.iter().flat_map(|table| &table.evidence.analysis.tables);
        self.tokens.get(at).is_some_and(|noun| tables.any(|name| text::stem(&name.to_lowercase()) == noun.stem))
    }

    pub fn is_known(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|token| {
            let is_in = |table: &&Table| {
                table.source.has_stem(&token.stem)
                    || table.measures.iter().any(|m| m.weight(&self.concepts[at]) > 0)
                    || table.dimensions.iter().any(|key| key.stems.contains(&token.stem))
            };
            let is_of_name = |mention: &Mention| {
                let keys = &self.tables[mention.table].dimensions[mention.dimension].keys;
                matches!(mention.keys[..], [key] if keys[key].tokens().iter().any(|it| it.stem == token.stem))
            };
            self.tables.iter().any(is_in) || self.mentions.iter().any(is_of_name)
        })
    }

    fn is_unknown(&self, at: usize) -> bool {
        let token = &self.tokens[at];
        token.is_content()
            && !self.taken[at]
            && !vocabulary::is_plain(token)
            && !self.is_known(at)
            && !lean::is_direction(&self.tokens, at)
            && lean::movement(&token.word).is_none()
            && self.sign_word(at).is_none()
            && !MODALS.has(&token.word)
    }

    pub fn mentions_of(&self, table: usize, dimension: usize) -> Vec<&Mention> {
        self.mentions.iter().filter(|mention| (mention.table, mention.dimension) == (table, dimension)).collect()
    }

    /// The rows of a table that fit every name among the words.
    pub fn named_rows(&self, table: usize, words: Range<usize>) -> Vec<usize> {
        let mentions = self.mentions.iter().filter(|m| m.table == table && words.contains(&m.tokens.start));
        let fits =
            |row: &usize| mentions.clone().all(|m| self.tables[table].dimensions[m.dimension].holds(*row, &m.keys));
        self.tables[table].rows().filter(fits).collect()
    }

    pub fn dimensions(&self) -> impl Iterator<Item = (usize, usize, &'a Dimension)> + use<'a> {
        let tables = self.tables.iter().enumerate();
        tables.flat_map(|(place, table)| table.dimensions.iter().enumerate().map(move |(at, d)| (place, at, d)))
    }

    /// The first of these words that stands where the name of a row would, and that the evidence knows nothing of.
    pub fn stranger(&self, within: impl IntoIterator<Item = usize>) -> Option<usize> {
        let tokens = &self.tokens[..];
        within.into_iter().find(|&at| {
            let token = &tokens[at];
            let is_inflected =
                ["ed", "ly", "iest"].iter().any(|end| token.word.ends_with(end)) && (at == 0 || !token.is_capitalised);
            let is_abstract = at == 0 && ABSTRACT.iter().any(|end| token.word.trim_end_matches('s').ends_with(end));
            let is_inflected =
                is_inflected || is_abstract || (token.word.ends_with("ing") && tokens.word(at + 1) == "at");
            // Any word may open a sentence, so the first is a name only as its subject.
            let is_placed = (token.is_capitalised
                && (at > 0 || !Words("and of in on for from per with around , -").has(tokens.word(1))))
                || Words("on in for among from than by").has(tokens.lead_in(at, Words("the")))
                || Words("'s at (").has(tokens.word(at + 1)) && !token.word.ends_with('s')
                || Words("is was are were").has(tokens.before(at, 1)) && Words("in at , .").has(tokens.word(at + 1))
                || Words("while whereas and with").has(tokens.before(at, 1))
                    && Words("is was are were has had , at").has(tokens.word(at + 1))
                || (tokens.get(at + 1).is_some_and(Token::is_content)
                    && self.is_known(at + 1)
                    && !token.word.ends_with('s'));
            // "Line A".
            let is_letter = token.word.len() == 1
                && token.is_capitalised
                && at > 0
                && !self.taken[at]
                && self.dimensions().any(|(_, _, key)| key.stems.contains(&tokens[at - 1].stem));
            is_letter || (self.unknown[at] && !is_inflected && is_placed)
        })
    }

    fn read_periods(&mut self) {
        for (span, period) in period::periods(&self.tokens, &self.taken) {
            let mut found = Vec::new();
            let is_decade =
                self.tokens.word(span.end) == "s" && self.tokens.is_joined(span.end) && period.is_only_a_year();
            for (table, at, dimension) in self.dimensions() {
                let Some(time) = dimension.field.and_then(|field| period.get(field)) else { continue };

                let times = time..time + if is_decade { 10 } else { 1 };
                let keys = keys_where(dimension, |key| matches!(key, Key::Time(own) if times.contains(own)));
                found.push(Mention { tokens: span.clone(), table, dimension: at, keys });
            }
            let covered: Vec<bool> = self.tables.iter().filter_map(|table| table.source.covers(period)).collect();
            let is_in_rows = !found.is_empty() && self.is_in_rows(&found);
            let is_known = is_in_rows || (found.is_empty() && covered.contains(&true)) || self.is_in_titles(&span);
            if period.is_only_a_year() && span.len() == 1 && !is_known && !self.reads_as_year(span.start, period) {
                continue;
            }
            let is_baseline = Words("from on over than versus vs against with since to before after until")
                .has(self.tokens.before(span.start, 1));
            let is_excused = self.has_modal(self.all()) || (is_baseline && self.has_changes());
            let is_outside = !covered.is_empty() && !covered.contains(&true);
            let is_partly_told = period.get(Field::Year).is_some()
                && found.iter().all(|m| self.tables[m.table].dimensions[m.dimension].field != Some(Field::Year));
            if !is_excused
                && ((!is_known && !found.is_empty()) || (is_outside && (!is_known || (is_in_rows && is_partly_told))))
            {
                self.fault = Some(Fault::new(format!("the evidence does not cover {}", self.words(span.clone()))));
            }
            let is_constant =
                |time: i32| self.tables.iter().any(|table| table.source.constants.contains(&f64::from(time)));
            let is_written =
                Field::ALL.iter().filter_map(|&field| period.get(field)).all(is_constant) || self.is_known(span.start);
            let is_dated = self.tables.iter().any(|table| table.source.has_dates());
            if !(is_known || is_excused || is_written || is_dated) && found.is_empty() {
                self.unheld = Some(span.clone());
            }
            // Of two columns of dates, a date names the one that holds it.
            let holders: Vec<_> =
                found.iter().filter(|m| !m.keys.is_empty()).map(|m| (m.table, self.field_of(m))).collect();
            found.retain(|mention| {
                !mention.keys.is_empty() || !holders.contains(&(mention.table, self.field_of(mention)))
            });
            self.mentions.extend(found);
            self.taken[span.start..span.end + usize::from(is_decade)].fill(true);
        }
    }

    fn field_of(&self, mention: &Mention) -> Option<Field> {
        self.tables[mention.table].dimensions[mention.dimension].field
    }

    pub fn has_changes(&self) -> bool {
        self.tables.iter().flat_map(|table| &table.measures).any(|measure| measure.is_change)
    }

    /// Does some table hold every field of a period?
    fn is_in_rows(&self, fields: &[Mention]) -> bool {
        fields.iter().any(|first| {
            let is_held = |field| {
                fields.iter().any(|m| m.table == first.table && self.field_of(m) == field && !m.keys.is_empty())
            };
            fields.iter().filter(|other| other.table == first.table).all(|other| is_held(self.field_of(other)))
        })
    }

    fn is_in_titles(&self, span: &Range<usize>) -> bool {
        let measures = || self.tables.iter().flat_map(|table| &table.measures);
        span.clone().all(|at| measures().any(|measure| measure.weight(&self.concepts[at]) > 0))
    }

    /// "In 2019" is a year, and "2019 orders" may be a count.
    fn reads_as_year(&self, at: usize, period: Period) -> bool {
        let tokens = &self.tokens[..];
        let is_year =
            |at: usize| tokens.get(at).and_then(Token::number).is_some_and(|n| period::YEARS.contains(&(n as i32)));
        let is_cell = self.tables.iter().any(|table| {
            let mut cells = table.evidence.rows.iter().flatten().filter_map(vouch_query::Value::as_f64);
            cells.any(|cell| Some(cell.round() as i32) == period.get(Field::Year))
        });
        let is_in_span = (Words("to and - through").has(tokens.word(at + 1)) && is_year(at + 2))
            || (Words("to and - through").has(tokens.before(at, 1)) && at >= 2 && is_year(at - 2));
        tokens[at].kind == Kind::Word
            || (at == 0 && !is_cell && Words("in was saw").has(tokens.word(1)))
            || Words("in during since throughout year until fiscal calendar early late mid").has(tokens.before(at, 1))
            || (!is_cell && (is_in_span || tokens.word(at + 1) == "'s" || tokens.before(at, 1) == "for"))
    }

    /// Is the name of a dimension next to these tokens, as in "class 3" and "a 20% discount"?
    pub fn is_beside_name(&self, span: Range<usize>, dimension: &Dimension) -> bool {
        let tokens = &self.tokens[..];
        let before = tokens.back_over(span.start, Words("of = # : id number no . -"));
        // "4, 6 and 8 cylinders".
        let is_listed = |at: &usize| {
            Words(", and or").has(tokens.word(*at)) && tokens.get(at + 1).is_some_and(|next| next.kind == Kind::Number)
        };
        let is_led = Words("for with at , and").has(tokens.before(span.start, 1));
        let end = (span.end..).step_by(2).find(|at| !is_led || !is_listed(at)).unwrap_or(span.end);
        let after = past_hyphen(tokens, end);
        let is_name = |at: usize| {
            let Some(word) = tokens.get(at).filter(|token| token.kind == Kind::Word).map(|token| &token.stem) else {
                return false;
            };
            dimension.stems.iter().any(|name| {
                name == word || (word.len() > 3 && name.ends_with(word)) || (name.len() > 2 && word.starts_with(name))
            })
        };
        before.is_some_and(|at| {
            is_name(at) || (KINDS.has(tokens.word(at)) && dimension.field.is_none() && tokens.word(at + 1) != "of")
        }) || is_name(after)
    }

    /// "First class" names the key 1, and "the 90th percentile" must be the one that was asked for.
    fn read_ordinals(&mut self) {
        for at in self.all() {
            let Some((place, end)) = ordinal(&self.tokens, at).filter(|_| !self.taken[at]) else { continue };
            if self.tokens.word(past_hyphen(&self.tokens, end)).starts_with("percentile") {
                let constants = || self.tables.iter().flat_map(|table| &table.source.constants);
                let is_asked = constants().any(|n| [place as f64, place as f64 / 100.0].contains(n)) || place == 50;
                // Where rows have names and no column is a percentile, the rows may be.
                let has_quantile = self.measured().any(|place| self.measure(place).quantile().is_some());
                if !is_asked && !self.tables.is_empty() && (has_quantile || self.dimensions().next().is_none()) {
                    self.fault = Some(Fault::new(format!("the query has no {} percentile", self.words(at..end))));
                }
                self.taken[at..end].fill(true);
            }
            for (table, index, dimension) in self.dimensions() {
                let number_of = |key: &Key| match key {
                    Key::Number(number) => Some(*number),
                    Key::Name { tokens, .. } => ordinal(tokens, 0)
                        .map(|(place, _)| place as f64)
                        .or_else(|| tokens.iter().filter_map(Token::number).exactly_one().ok()),
                    _ => None,
                };
                let is_numbered = dimension.keys.iter().any(|key| number_of(key).is_some());
                // "First class led, against 24% in third."
                let follows_one = !self.mentions_of(table, index).is_empty()
                    && Words("in for and than").has(self.tokens.before(at, 1))
                    && !self.tokens.get(end).is_some_and(Token::is_content);
                let leads_one = Words("and , -").has(self.tokens.word(end))
                    && (end..end + 5)
                        .filter_map(|at| ordinal(&self.tokens, at))
                        .any(|(_, end)| self.is_beside_name(end..end, dimension));
                // "Second-year", for `Year 2`.
                let noun = self.tokens.get(past_hyphen(&self.tokens, end)).map(|noun| &noun.stem);
                let is_in_keys = dimension
                    .keys
                    .iter()
                    .any(|key| matches!(key, Key::Name { tokens, .. } if tokens.first().map(|it| &it.stem) == noun));
                if is_numbered && (self.is_beside_name(at..end, dimension) || is_in_keys || follows_one || leads_one) {
                    let keys = keys_where(dimension, |key| number_of(key) == Some(place as f64));
                    self.mentions.push(Mention { tokens: at..end, table, dimension: index, keys });
                    self.taken[at..end].fill(true);
                }
            }
        }
    }

    /// "Over 30" names the bands on that side, whichever way they were cut: `30s` and `40+`, but not `under 30`.
    fn read_bands(&mut self) {
        for amount in amount::amounts(&self.tokens, &vec![false; self.tokens.len()]) {
            let Some(side) = side_of(&self.tokens, &amount) else { continue };
            let is_bare =
                amount.form == Form::Plain && !self.tokens.get(amount.tokens.end).is_some_and(Token::is_content);
            let follows_noun = amount.start > 0
                && self.tokens[amount.start - 1].is_content()
                && !self.tokens[amount.start - 1].word.ends_with("ed");
            let is_figure = |it: &Amount| it.start == amount.start;
            if self.figures.iter().any(is_figure) && !(is_bare && follows_noun) {
                continue;
            }
            for (table, at, dimension) in self.dimensions().filter(|(_, _, key)| key.column.is_some()) {
                let is_edge = |key: &Key| {
                    key.tokens().iter().filter_map(Token::number).any(|edge| (edge - amount.size).abs() <= 1.0)
                };
                let is_exact = |key: &Key| key.bound().is_some_and(|(size, own)| amount.equals(size) && own == side);
                if dimension.keys.iter().any(is_edge) && !dimension.keys.iter().any(is_exact) {
                    let keys = keys_where(dimension, |key| {
                        key.position().is_some_and(|it| (it >= amount.size) == (side == Ordering::Greater))
                    });
                    let is_there = |it: &Mention| {
                        (it.table, it.dimension) == (table, at) && it.tokens.contains(&amount.tokens.start)
                    };
                    // In "50 to 64 and over", the bound is a part of a longer name.
                    if self
                        .mentions
                        .iter()
                        .all(|it| !is_there(it) || it.keys.iter().all(|&key| dimension.keys[key].bound().is_some()))
                    {
                        self.mentions.retain(|it| !is_there(it));
                        self.figures.retain(|it| !is_figure(it));
                        self.mentions.push(Mention { tokens: amount.span(), table, dimension: at, keys });
                    }
                }
            }
        }
    }

    /// Takes an amount as the key of a row, if it is one.
    fn read_key(&mut self, amount: &Amount) -> bool {
        let side = side_of(&self.tokens, amount);
        let is_measured = |table: &Table| {
            let is_key = |column| table.keys().any(|(_, dimension)| dimension.column == Some(column));
            let mut measures = table.measures.iter().enumerate().filter(|(_, measure)| !is_key(measure.column));
            measures.any(|(at, measure)| {
                table.rows().any(|row| table.number(row, at).is_some_and(|n| measure.shows(amount, n)))
            })
        };
        let count = self.mentions.len();
        for (table, at, dimension) in self.dimensions() {
            let keys = keys_where(dimension, |key| match key {
                Key::Number(number) => amount.equals(*number),
                Key::Time(number) => amount.is_whole() && amount.equals(f64::from(*number)),
                Key::Name { tokens, .. } => {
                    matches!(&amount::amounts(tokens, &vec![false; tokens.len()])[..],
                        [bound] if amount.equals(bound.size) && side == side_of(tokens, bound)
                            && (side.is_some() || bound.form == amount.form && bound.tokens.len() == tokens.len()))
                }
                _ => false,
            });
            let is_bound = keys.iter().any(|&key| matches!(dimension.keys[key], Key::Name { .. }));
            let is_placed = Words("at for with in").has(self.tokens.lead_in(amount.start, Words("a an the")))
                || self.tokens.word(amount.tokens.end) == "-";
            let is_evident =
                dimension.field.is_none() && dimension.column.is_some() && (is_bound || amount.hedge == Hedge::None);
            // "Two months" is a length of time, and no month.
            let is_length = dimension.field.is_some()
                && amount.unit.ends_with('s')
                && dimension.stems.contains(&text::stem(&amount.unit));
            let is_cued = !is_length && self.is_beside_name(amount.span(), dimension);
            let is_compound = past_hyphen(&self.tokens, amount.tokens.end) > amount.tokens.end
                && amount.form == Form::Plain
                && self.tokens.get(amount.tokens.end + 1).is_some_and(Token::is_content);
            let is_alone = is_compound
                || (is_bound && side.is_some() && amount.form == Form::Plain)
                || !self.tables.iter().any(|table| is_measured(table));
            // "Day 21", where the query keeps that one value.
            let is_kept = dimension.column.is_none()
                && amount.form == Form::Plain
                && amount.start > 0
                && TIME_UNITS.has(self.tokens.before(amount.start, 1));
            let is_sure =
                is_cued || is_kept || (is_evident && is_alone && (is_placed || is_bound || amount.size > 0.0));
            if !keys.is_empty()
                && is_sure
                && (self.tokens.before(amount.start, 1) == "with" || !self.counts_keys(amount, dimension))
            {
                self.mentions.push(Mention { tokens: amount.span(), table, dimension: at, keys });
            }
        }
        self.mentions.len() > count
    }
}

fn keys_where(dimension: &Dimension, test: impl Fn(&Key) -> bool) -> Vec<usize> {
    (0..dimension.keys.len()).filter(|&at| test(&dimension.keys[at])).collect()
}
