//! Rows that a sentence does not name: whether it makes one plain in another way, or names something else in its place.

use std::cmp::Ordering;

use itertools::Itertools;
use vouch_query::gate::Filter;
use vouch_query::names::{is_no, is_yes};

use super::layout::{Attachment, runs};
use super::lean;
use super::measure::SUMMARIES;
use super::names::{Mention, NEGATIONS};
use super::rows::{CONTRASTS, Context, Objection, Rows, SPREADS};
use super::table::{Dimension, Key};
use super::text::{self, Around, Words};

const OF_ALL: Words = Words("overall company all whole entire combined across other others rest everyone national");
const STARTS: Words =
    Words("first start starts started starting begins began beginning opens opened opening initial earliest oldest");
const ENDS: Words =
    Words("latest last final recent end ends ended ending closes closed closing finished finishing newest current");

impl Rows<'_, '_> {
    /// The end of the table's time that a word speaks of: "the latest week", "it opened at".
    pub fn end_at(&self, at: usize) -> Option<Ordering> {
        let tokens = &self.reading.tokens[..];
        match tokens.word(at) {
            _ if self.reading.taken[at]
                || self.table.title_words.iter().any(|word| text::stem(word) == tokens[at].stem) =>
            {
                None
            }
            "first" | "last" if lean::superlative(tokens, at).is_some() || tokens.word(at + 1).ends_with("ed") => None,
            "last" if tokens.before(at, 1) != "the" => None,
            _ if tokens.before(at, 1) == "-" || tokens.word(at + 1) == "-" || tokens.before(at, 1) == "week" => None,
            word if ENDS.has(word) => Some(Ordering::Greater),
            word => STARTS.has(word).then_some(Ordering::Less),
        }
    }

    /// The ends that the figure's own phrase speaks of, or else the words before it.
    pub fn ends_of_time(&self) -> Vec<Ordering> {
        let ends = |words: std::ops::Range<usize>| words.filter_map(|at| self.end_at(at)).collect_vec();
        Some(ends(self.phrase())).filter(|ends| !ends.is_empty()).unwrap_or_else(|| ends(0..self.phrase().start))
    }

    /// Does a word of the figure's phrase resemble the name of another row, and none this one's?
    pub fn hints_at_another(&self, row: usize) -> bool {
        self.table.keys().any(|(_, dimension)| {
            let mut hinted = self.reading.hinted_keys(self.phrase(), dimension).peekable();
            hinted.peek().is_some() && hinted.all(|key| key != dimension.of_row[row])
        })
    }

    /// Is a row that is not named made plain in another way: as the highest, the latest, or one end of a range?
    pub fn is_implied(
        &self,
        row: usize,
        measure: usize,
        peers: &[usize],
        has_partner: bool,
        context: &Context,
    ) -> bool {
        let (reading, table, tokens) = (self.reading, self.table, &self.reading.tokens[..]);
        let (amount, phrase) = (&reading.figures[self.figure], self.phrase());
        let clause = reading.layout.clause(amount.start);
        let says_all = tokens.holds(phrase.clone(), Words("overall altogether"));
        let mut open = table.keys().filter(|(_, d)| peers.iter().any(|&other| d.of_row[other] != d.of_row[row]));
        let goes_without_saying = open.all(|(at, dimension)| {
            let is_default = matches!(dimension.key(row), Some(Key::Missing | Key::Flag(false)))
                && !says_all
                && (has_partner || tokens.holds(reading.all(), NEGATIONS));
            is_default || context.contains(&(table.evidence.id.clone(), at, dimension.of_row[row]))
        });
        let is_end = |side: Ordering| {
            peers
                .iter()
                .all(|&other| table.number(other, measure).partial_cmp(&table.number(row, measure)) != Some(side))
        };
        let is_at_an_end = is_end(Ordering::Less) || is_end(Ordering::Greater);
        let is_last = || {
            !table.course_of(row).is_empty()
                && peers.iter().all(|&other| table.course_of(other) <= table.course_of(row))
        };
        let is_in_run = runs(tokens, &reading.anchors(), &[]).iter().any(|run| run.contains(&self.figure));
        let is_timed = !table.moment(row).is_empty();
        let moves = clause.clone().any(|at| lean::movement(tokens.word(at)).is_some());
        table.is_total(row)
            || goes_without_saying
            || (moves && is_last() && tokens.before_figure(amount.start) != "from")
            || (is_timed
                && self.names_any()
                && (has_partner || self.choices.iter().any(|it| it.is_borrowed))
                && self.is_another_time())
            || clause
                .clone()
                .filter(|&at| lean::superlative(tokens, at).is_some())
                .any(|at| reading.figure_of_rank(at).map_or(is_at_an_end, |own| own == self.figure) || is_in_run)
            || if tokens.holds(clause, SPREADS) {
                (is_at_an_end && has_partner) || (is_timed && moves && has_partner)
            } else {
                (is_in_run && !moves && is_at_an_end) || (has_partner && (tokens.holds(phrase, CONTRASTS) || moves))
            }
    }

    /// A name that this evidence lacks, where a row, a filter or a column of its own has gone unnamed.
    pub fn unknown_name(&self, row: usize, measure: usize) -> Option<Objection> {
        let (reading, table, tokens) = (self.reading, self.table, &self.reading.tokens[..]);
        // Of two keys, the one that is not named is the other.
        let is_said = |at: usize| {
            let (dimension, mentions) = (&table.dimensions[at], reading.mentions_of(self.place, at));
            let is_pair = dimension.keys.len() == 2 || dimension.column.is_none();
            mentions.iter().any(|mention| is_pair || dimension.holds(row, &mention.keys))
        };
        let is_worded = |dimension: &Dimension| dimension.keys.iter().any(|key| matches!(key, Key::Name { .. }));
        // A column that only describes a named row, as a team does a player, need not be said.
        let is_picked = self.names(row)
            && self.choices.iter().any(|it| table.dimensions[it.dimension].keys.len() == table.rows().len())
            || table.rows().filter(|&other| self.names(other)).eq([row]) && self.names_any();
        let mut unsaid = None;
        for (at, dimension) in table.dimensions.iter().enumerate() {
            if dimension.column.is_none() {
                let (mentions, attachments) = reading.attachments(self.place, at);
                let Attachment { names, is_borrowed } = &attachments[self.figure];
                let is_wrong = |name: &usize| mentions[*name].keys.is_empty() != dimension.is_negated;
                let is_denied = dimension.is_negated && tokens.holds(reading.all(), NEGATIONS);
                if !names.is_empty() && !is_borrowed && names.iter().all(is_wrong) && !is_denied {
                    return Some(Objection::Unclear(format!("the query keeps other values of {}", dimension.title)));
                }
            }
            if is_worded(dimension)
                && !dimension.is_negated
                && !is_said(at)
                && (dimension.column.is_none() || !is_picked)
            {
                unsaid = Some(dimension);
            }
        }
        let lineage = table.evidence.analysis.outputs.get(table.measures[measure].column);
        // One column of a pivot: another column is narrowed to another value.
        let all = || table.evidence.analysis.outputs.iter().flat_map(|lineage| &lineage.filters);
        let is_pivot = |own: &&Filter| {
            !own.negated
                && !own.values.iter().any(|value| is_yes(value) || is_no(value))
                && all().any(|other| other.column == own.column && other.values != own.values)
        };
        let filters = lineage.iter().flat_map(|lineage| &lineage.filters).filter(is_pivot);
        let is_in_text =
            |value: &str| text::tokens(value).iter().any(|part| tokens.iter().any(|token| token.stem == part.stem));
        // A column goes by its own name too, and a gap between two values is neither's.
        let is_titled = reading.concepts.iter().any(|concept| {
            table.measures.iter().positions(|other| other.is_called(concept)).eq([measure])
                && !SUMMARIES.has(concept)
                && table.measures[measure].name.iter().any(|word| text::stem(word) == *concept)
        });
        let own = filters
            .filter(|_| !is_titled && !table.measures[measure].is_difference)
            .flat_map(|filter| &filter.values)
            .filter_map(|value| value.as_str())
            .find(|value| !is_in_text(value));
        let meant = own.map(|value| format!("\"{value}\"")).or_else(|| {
            let dimension = unsaid?;
            Some(match &dimension.keys[..] {
                [Key::Name { text, .. }] => format!("{} = {text}", dimension.title),
                _ => format!("the values of {} that it lists", dimension.title),
            })
        })?;
        // Where the rows have names of their own, only a proper name is likely to stand for another value of a filter.
        let is_of_filter = own.is_none() && unsaid.is_some_and(|unsaid| unsaid.column.is_none());
        let is_weak = is_of_filter && table.rows().len() > 1;
        let is_capitals = |text: &str| !text.contains(char::is_lowercase);
        let is_code = is_capitals(reading.words(0..1));
        let is_numbered = is_of_filter && meant.contains(|c: char| c.is_ascii_digit());
        let words = (usize::from(!is_code)..tokens.len())
            .filter(|&at| tokens[at].is_capitalised || (!is_numbered && (!is_weak || reading.is_of_rows(at + 1))));
        let inner = reading.stranger(words);
        let at = inner.or_else(|| reading.stranger([0]))?;
        let word = reading.words(at..at + 1);
        // The first word is capitalised whatever it is, and is more often a noun for the rows than another value.
        let is_noun = match inner {
            None => {
                is_weak
                    || word.ends_with('s')
                    || word.ends_with("ing")
                    || (is_of_filter && !reading.is_known(1) && !Words("'s has had").has(tokens.word(1)))
            }
            // Elsewhere only a proper name is sure, or a word that stands bare after a preposition.
            Some(_) => {
                let is_led = Words("on in at for of among from").has(tokens.before(at, 1));
                let is_proper = tokens[at].is_capitalised && (!is_weak || is_led || at == 0);
                let is_bare = is_led && !is_weak && (!word.ends_with('s') || Words("is was").has(tokens.word(at + 1)));
                !(is_proper || is_bare)
            }
        };
        let is_coded = !is_capitals(word)
            && unsaid
                .is_some_and(|it| it.keys.iter().all(|key| matches!(key, Key::Name { text, .. } if is_capitals(text))));
        // Among codes, or columns or rows that are all there, an unknown name is likely another word for one of them.
        let is_paraphrase = table.rows().len() > 1
            && (own.is_some() || (!is_of_filter && (table.source.kept_end(table.evidence).is_none() || is_coded)));
        Some(if is_noun || is_paraphrase {
            Objection::Doubted(format!(" for {meant}"))
        } else {
            Objection::Unclear(format!("the evidence is about {meant}, and has nothing on \"{word}\""))
        })
    }

    /// A name from other evidence is the figure's own, and this evidence is not narrowed to it.
    pub fn of_other_evidence(&self, measure: usize) -> Option<String> {
        let (reading, tokens) = (self.reading, &self.reading.tokens[..]);
        let amount = &reading.figures[self.figure];
        if tokens.holds(self.phrase(), OF_ALL)
            || Words("the of").has(tokens.before(amount.start, 1))
            || tokens.holds(self.phrase().start..amount.start, Words("than above below"))
        {
            return None;
        }
        let is_known = |mention: &Mention| {
            reading.mentions.iter().any(|own| own.table == self.place && own.tokens.start == mention.tokens.start)
                || mention.tokens.clone().any(|at| {
                    self.table.source.has_stem(&tokens[at].stem)
                        || self.table.measures[measure].weight(&reading.concepts[at]) > 0
                })
        };
        let others = reading.tables.iter().enumerate().filter(|(place, _)| *place != self.place);
        let dimensions =
            others.flat_map(|(place, table)| table.dimensions.iter().enumerate().map(move |(at, d)| (place, at, d)));
        dimensions.filter(|(_, _, dimension)| !dimension.is_flag()).find_map(|(place, at, dimension)| {
            let (mentions, attachments) = reading.attachments(place, at);
            let Attachment { names, is_borrowed } = &attachments[self.figure];
            let [name] = names[..] else { return None };
            let is_dated = dimension.field.is_some()
                && (reading.span_start(&mentions, name).is_some() || self.table.source.has_dates());
            let is_foreign = !is_borrowed
                && !is_dated
                && !is_known(mentions[name])
                && self.phrase().end > mentions[name].tokens.start;
            is_foreign.then(|| format!("that is not a figure for {}", reading.words(mentions[name].tokens.clone())))
        })
    }
}
