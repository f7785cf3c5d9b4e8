//! Whether a row is the one that a sentence names for a figure.

use std::cmp::Ordering;
use std::collections::HashSet;

use itertools::Itertools;
use vouch_query::gate::Filter;
use vouch_query::names::{is_no, is_yes};

use super::bind::Cell;
use super::columns::Place;
use super::layout::{Attachment, BASELINES, BEFORE_NAME, is_list, runs};
use super::lean;
use super::measure::SUMMARIES;
use super::names::{DENIALS, Mention, NEGATIONS};
use super::period::Field;
use super::reading::Reading;
use super::table::{Dimension, Key, Table};
use super::text::{self, Around, Words};

/// Among more rows than these, an invented figure fits one by chance.
const MOST_UNNAMED: usize = 24;
const CONTRASTS: Words = Words(
    "from against versus vs compared than next other others rest previous prior earlier before elsewhere while whereas \
     runner following later after",
);
const OF_ALL: Words = Words("overall company all whole entire combined across other others rest everyone national");

const STARTS: Words =
    Words("first start starts started starting begins began beginning opens opened opening initial earliest oldest");
const ENDS: Words =
    Words("latest last final recent end ends ended ending closes closed closing finished finishing newest current");
const EVERY: Words = Words("every each all both none no");
pub const SPREADS: Words = Words("range ranges ranged ranging vary varies varied varying between spans runs spread");

/// The keys that earlier sentences of the same text named, as evidence id, dimension and key.
pub type Context = HashSet<(String, usize, usize)>;

/// Why a figure may not be a cell that rounds to it.
#[derive(Clone)]
pub enum Objection {
    /// The nearest words give the figure to another row.
    OtherRow,
    /// The nearest words give the figure to this other column.
    OtherColumn(Place),
    /// The sentence says what the cell is not.
    Contradicted(String),
    /// The sentence leaves it open whether it means this cell.
    Unclear(String),
    /// The sentence may well mean this row, in words of its own. It holds the row's name, as [`Table::name_of`] gives it.
    Doubted(String),
}

/// What a sentence says of one figure's place along one dimension.
struct Choice {
    dimension: usize,
    keys: Vec<usize>,
    /// Every key must have the figure: "A and B both have 5".
    is_all: bool,
    /// The keys are a span of time, within which the row is not named.
    is_span: bool,
    /// The figure is set against these keys, as in "up from 5", so it may well be another row's.
    is_contrast: bool,
    /// The keys are only carried on from another figure.
    is_borrowed: bool,
}

/// The rows of one table that one figure may come from.
pub struct Rows<'r, 'a> {
    reading: &'r Reading<'a>,
    place: usize,
    table: &'a Table<'a>,
    figure: usize,
    choices: Vec<Choice>,
}

impl Reading<'_> {
    /// The mentions along one dimension, and which of them each figure belongs to.
    fn attachments(&self, table: usize, dimension: usize) -> (Vec<&Mention>, Vec<Attachment>) {
        let mentions = self.mentions_of(table, dimension);
        let names: Vec<_> = mentions.iter().map(|mention| mention.tokens.clone()).collect();
        (mentions, self.layout.attach(&self.tokens, &self.anchors(), &names))
    }

    pub fn anchors(&self) -> Vec<std::ops::Range<usize>> {
        self.figures.iter().map(|figure| figure.span()).collect()
    }

    /// The mention that opens a span such as "from 2020 to 2024", if this one closes it.
    fn span_start<'m>(&self, mentions: &[&'m Mention], at: usize) -> Option<&'m Mention> {
        let (first, last) = (*mentions.get(at.checked_sub(1)?)?, mentions[at]);
        let link = self.tokens.word(first.tokens.end);
        let is_span = Words("to - through").has(link)
            || (link == "and" && self.tokens.before(first.tokens.start, 1) == "between");
        (is_span && first.tokens.end + 1 == last.tokens.start).then_some(first)
    }
}

impl<'r, 'a> Rows<'r, 'a> {
    pub fn new(reading: &'r Reading<'a>, place: usize, figure: usize) -> Self {
        let mut rows = Self { reading, place, table: reading.tables[place], figure, choices: Vec::new() };
        rows.choices = rows.table.keys().filter_map(|(at, dimension)| rows.choice(at, dimension)).collect();
        rows
    }

    fn phrase(&self) -> std::ops::Range<usize> {
        self.reading.layout.phrase(self.reading.figures[self.figure].start)
    }

    fn choice(&self, at: usize, dimension: &Dimension) -> Option<Choice> {
        let (reading, tokens) = (self.reading, &self.reading.tokens[..]);
        let (mentions, attachments) = reading.attachments(self.place, at);
        let Attachment { mut names, is_borrowed } = attachments[self.figure].clone();
        let (amount, is_timed) = (&reading.figures[self.figure], dimension.field.is_some());
        let is_day = |start: usize| {
            let field = |mention: &Mention| reading.tables[mention.table].dimensions[mention.dimension].field;
            reading.mentions.iter().any(|mention| mention.tokens.start == start && field(mention) >= Some(Field::Day))
        };
        let is_baseline = |name: usize| {
            let start = mentions[name].tokens.start;
            BASELINES.has(tokens.lead_in(start, BEFORE_NAME))
                || (is_timed && start >= amount.tokens.end && tokens.before(start, 1) == "on" && !is_day(start))
        };
        // In "rose 5% from March", the 5% is not March's.
        let is_change = reading.movement_at(amount).is_some() || reading.comparative_after(amount).is_some();
        if is_change && names.iter().all(|&name| is_baseline(name)) && !names.is_empty() {
            names = (0..mentions.len()).filter(|&name| !is_baseline(name)).collect();
        } else if is_change {
            names.retain(|&name| !is_baseline(name));
        }
        let last = *names.last()?;
        let spans: Vec<_> = mentions.iter().map(|mention| mention.tokens.clone()).collect();
        let anchors = reading.anchors();
        let is_paired =
            reading.layout.in_parallel(tokens, &anchors, &spans).iter().any(|(figure, _)| *figure == self.figure);
        let mut keys: Vec<usize> = names.iter().flat_map(|&name| mentions[name].keys.iter().copied()).collect();

        // In "these spent 5, against 3 for the rest", the 5 is anyone's but the rest's.
        let is_ahead = is_borrowed && mentions[last].tokens.start > amount.start;
        let is_opposed = tokens.holds(
            amount.tokens.end..mentions[last].tokens.start,
            Words("against versus vs compared than while whereas but"),
        );
        if is_ahead && is_opposed && !is_timed {
            let keys: Vec<usize> = (0..dimension.keys.len()).filter(|key| !keys.contains(key)).collect();
            return Some(Choice {
                dimension: at,
                is_span: keys.len() > 1,
                keys,
                is_all: false,
                is_contrast: false,
                is_borrowed: false,
            });
        }
        let start = reading.span_start(&mentions, last).filter(|_| is_timed && !is_paired);
        // A change over a span, and the level that it led to, are those of the span's end.
        let is_at_end = is_change
            || Words("to reaching").has(tokens.lead_in(amount.start, Words("a an just only")))
                && lean::movement(tokens.lead_in(amount.start, Words("a an just only to sharply"))).is_some();
        if let Some(start) = start {
            let time = |key: &usize| if let Key::Time(time) = dimension.keys[*key] { Some(time) } else { None };
            let (from, to) = (start.keys.first().and_then(time), mentions[last].keys.first().and_then(time));
            let is_within = |own: i32| from > to || (from <= Some(own) && Some(own) <= to);
            keys = match is_at_end {
                true => mentions[last].keys.clone(),
                false => (0..dimension.keys.len()).filter(|key| time(key).is_some_and(is_within)).collect(),
            };
        }
        // "A and B both have 5", "A and B exceed 5".
        let is_shared = amount.is_mark || tokens.holds(self.phrase(), Words("both each tie tied apiece all share"));
        let is_shared = (is_shared || tokens.word(0) == "both") && !is_paired && start.is_none() && !is_borrowed;
        let is_listed = |at: &usize| {
            is_shared
                && is_list(tokens, &spans, &[*at, at + 1])
                && attachments.iter().all(|other| !other.names.contains(at) || other.names.contains(&last))
        };
        let listed = (0..last).rev().take_while(is_listed).collect_vec();
        let is_all = !listed.is_empty() && tokens.holds(spans[last - 1].end..spans[last].start, Words("and"));
        keys.extend(listed.iter().filter(|_| is_all).flat_map(|&name| &mentions[name].keys));
        // In "in March it rose from 5 to 6", neither is the 5.
        let is_start = is_timed
            && !is_paired
            && tokens.lead_in(amount.start, Words("a an the just only")) == "from"
            && names.iter().all(|&name| !(amount.start..self.phrase().end + 1).contains(&mentions[name].tokens.start));
        let has_own_time = || {
            let is_own =
                |mention: &&Mention| mention.table == self.place && self.phrase().contains(&mention.tokens.start);
            reading
                .mentions
                .iter()
                .filter(is_own)
                .any(|mention| self.table.dimensions[mention.dimension].field > dimension.field)
        };
        let is_time_contrast = tokens.holds(self.phrase(), Words("from previous prior earlier before later"));
        let holds_still = !is_timed && is_time_contrast && self.table.keys().any(|(_, other)| other.field.is_some());
        let has_own_name = reading
            .mentions
            .iter()
            .any(|mention| mention.table == self.place && self.phrase().contains(&mention.tokens.start));
        // "It is ahead, 6 to 5."
        let follows_its_like = runs(tokens, &anchors, &[]).iter().any(|run| run.end == self.figure + 1)
            && tokens.before(amount.start, 1) == "to"
            && !tokens.holds(0..amount.start, Words("from"));
        let is_contrast = is_start
            || (is_ahead && dimension.keys.len() == 2)
            || (is_timed
                && !has_own_name
                && tokens.holds(self.phrase(), Words("following next previous prior later earlier last final")))
            || (is_ahead && is_timed && tokens.holds(amount.tokens.end..mentions[last].tokens.start, Words("and")))
            || (dimension.keys.len() == 2 && mentions.len() == 1 && is_borrowed && follows_its_like)
            || (is_timed && !has_own_name && self.is_another_time())
            || (is_borrowed && is_timed && (has_own_time() || self.is_another_time()))
            || (is_borrowed && !holds_still && !has_own_name && tokens.holds(self.phrase(), CONTRASTS));
        Some(Choice { dimension: at, keys, is_all, is_span: start.is_some() && !is_at_end, is_contrast, is_borrowed })
    }

    /// Is the row among those that the sentence names?
    pub fn names(&self, row: usize) -> bool {
        self.choices.iter().all(|choice| self.table.dimensions[choice.dimension].holds(row, &choice.keys))
    }

    pub fn names_any(&self) -> bool {
        !self.choices.is_empty()
    }

    /// Says why the figure cannot be this cell, if it cannot.
    pub fn objection(&self, row: usize, measure: usize, context: &Context) -> Option<Objection> {
        let (reading, table) = (self.reading, self.table);
        let amount = &reading.figures[self.figure];
        let shows = |row: usize, amount| {
            table.number(row, measure).is_some_and(|cell| table.measures[measure].shows(amount, cell))
        };
        let is_everywhere = table.rows().len() > 1
            && table.rows().all(|other| table.number(other, measure) == table.number(row, measure));
        let has_partner = reading.figures.iter().enumerate().any(|(at, other)| {
            at != self.figure
                && other.is_share() == amount.is_share()
                && table.rows().any(|own| own != row && shows(own, other))
        });
        let (mut fixed, mut doubt) = (Vec::new(), None);
        for choice in self.choices.iter().filter(|_| !is_everywhere) {
            let dimension = &table.dimensions[choice.dimension];
            let has_it =
                |key: &usize| table.rows().any(|other| dimension.of_row[other] == *key && shows(other, amount));
            if choice.is_all && !choice.keys.iter().all(has_it) {
                return Some(Objection::Contradicted("not every row that is named has it".into()));
            } else if dimension.holds(row, &choice.keys) {
                fixed.extend((!choice.is_span).then_some(dimension));
            } else if choice.is_contrast && dimension.field.is_some() && self.is_another_time() {
                if !((has_partner || choice.is_borrowed) && self.is_in_step(row)) {
                    doubt = Some(Objection::Doubted(table.name_of(row)));
                }
            } else if !(choice.is_contrast && has_partner) {
                let mut named = reading.mentions_of(self.place, choice.dimension).into_iter();
                if !(choice.is_borrowed && named.any(|mention| dimension.holds(row, &mention.keys))) {
                    return Some(Objection::OtherRow);
                }
                doubt = Some(Objection::Doubted(table.name_of(row)));
                fixed.push(dimension);
            } else if reading.stranger(self.phrase()).is_some() && dimension.keys.len() > 2 {
                doubt = Some(Objection::Doubted(table.name_of(row)));
            }
        }
        match self.of_other_evidence(measure).map(Objection::Unclear).or_else(|| self.unknown_name(row, measure)) {
            Some(doubted @ Objection::Doubted(_)) => doubt = Some(doubted),
            Some(objection) => return Some(objection),
            None => {}
        }
        let is_peer = |other: &usize| {
            fixed.iter().all(|dimension| dimension.of_row[*other] == dimension.of_row[row])
                && (self.names(*other) || !self.names(row))
        };
        let peers: Vec<usize> =
            table.rows().filter(is_peer).filter(|&other| other == row || !table.is_total(other)).collect();
        let ends = if table.moment(row).is_empty() || peers.len() < 2 { Vec::new() } else { self.ends_of_time() };
        let is_at = |end: &Ordering| peers.iter().all(|&other| table.moment(other).cmp(&table.moment(row)) != *end);
        let is_at_end = ends.iter().any(is_at);
        let is_undated =
            reading.mentions.iter().all(|it| reading.tables[it.table].dimensions[it.dimension].field.is_none());
        if !ends.is_empty()
            && !is_at_end
            && is_undated
            && (reading.figures.len() == 1 || self.phrase().any(|at| self.end_at(at).is_some()))
        {
            return Some(Objection::Contradicted("it is not at that end of the period".into()));
        }
        // "It ended at 5 in January", where January comes first.
        let is_at_other_end = self
            .phrase()
            .filter(|&at| Words("at with the").has(reading.tokens.word(at + 1)))
            .filter_map(|at| self.end_at(at))
            .any(|end| {
                !table.moment(row).is_empty()
                    && table.rows().all(|other| table.moment(other).cmp(&table.moment(row)) != end.reverse())
                    && table.rows().any(|other| table.moment(other) != table.moment(row))
            });
        if is_at_other_end && !is_at_end {
            doubt = Some(Objection::Doubted(table.name_of(row)));
        }
        let is_named = is_at_end
            || peers.iter().all(|&other| shows(other, amount))
            || self.is_implied(row, measure, &peers, has_partner, context);
        let is_of_all = !self.names_any() && reading.tokens.holds(self.phrase(), Words("overall altogether"));
        let unnamed = (!is_named).then(|| match is_of_all {
            true => Objection::Unclear("that is one row's, and the sentence speaks of all".into()),
            false if peers.len() > MOST_UNNAMED => {
                Objection::Unclear("the sentence does not name that row; use the words that the result has".into())
            }
            false => Objection::Doubted(table.name_of(row)),
        });
        unnamed.or(doubt)
    }

    /// The rows that the sentence names, and that are like this one in all that it leaves unsaid.
    pub fn in_place_of(&self, row: usize) -> impl Iterator<Item = usize> {
        let is_said =
            |column| self.choices.iter().any(|choice| self.table.dimensions[choice.dimension].column == column);
        let unsaid = self.table.keys().filter(|(_, key)| !is_said(key.column)).map(|(_, key)| key).collect_vec();
        let named = self.table.rows().filter(|&other| self.names(other)).collect_vec();
        let is_one = named.len() == 1;
        named.into_iter().filter(move |&other| is_one || unsaid.iter().all(|key| key.of_row[other] == key.of_row[row]))
    }

    /// Is each name that speaks against the cell a weak sign? It is if it may be a word for the column, or if it stands
    /// apart from the figure and the cell's own row is named too.
    pub fn is_loosely_named(&self, cell: Cell) -> bool {
        let reading = self.reading;
        self.choices.iter().all(|choice| {
            let dimension = &self.table.dimensions[choice.dimension];
            let mentions = reading.mentions_of(self.place, choice.dimension);
            let mut against =
                mentions.iter().filter(|mention| mention.keys.iter().any(|key| choice.keys.contains(key)));
            let is_of_column = |mention: &&Mention| {
                mention.tokens.clone().all(|at| reading.measure(cell.place).weight(&reading.concepts[at]) > 0)
            };
            dimension.holds(cell.row, &choice.keys)
                || (dimension.keys.len() == 2
                    && self
                        .phrase()
                        .chain(0..self.phrase().start)
                        .any(|at| DENIALS.has(reading.tokens.word(at)) && !reading.taken[at]))
                || (against.clone().next().is_some() && against.clone().all(is_of_column))
                || (mentions.iter().any(|mention| dimension.holds(cell.row, &mention.keys))
                    && !against.any(|mention| self.phrase().contains(&mention.tokens.start)))
        })
    }

    /// "After a dip in 2023, it rose to 5", "5 the year before".
    fn is_another_time(&self) -> bool {
        let reading = self.reading;
        let clause = reading.layout.clause(reading.figures[self.figure].start);
        reading.tokens.holds(clause, Words("after before then next following later previous prior earlier"))
    }

    /// Is the row on the side of the named time that "a year earlier" or "the next month" puts it?
    fn is_in_step(&self, row: usize) -> bool {
        let (table, tokens) = (self.table, &self.reading.tokens[..]);
        let words = self.phrase().start..self.phrase().end + 1;
        let is_earlier = tokens.holds(words.clone(), Words("before previous prior earlier"));
        let is_later = tokens.holds(words, Words("after next following later then"));
        let mut named = table.rows().filter(|&other| self.names(other));
        is_earlier == is_later || named.any(|other| (table.moment(row) < table.moment(other)) == is_earlier)
    }

    /// The end of the table's time that a word speaks of: "the latest week", "it opened at".
    fn end_at(&self, at: usize) -> Option<Ordering> {
        let tokens = &self.reading.tokens[..];
        match tokens.word(at) {
            _ if self.reading.taken[at]
                || self.table.title_words.iter().any(|word| text::stem(word) == tokens[at].stem) =>
            {
                None
            }
            "first" | "last" if lean::superlative(tokens, at).is_some() || tokens.word(at + 1).ends_with("ed") => None,
            "last" if tokens.before(at, 1) != "the" => None,
            word if ENDS.has(word) => Some(Ordering::Greater),
            word => STARTS.has(word).then_some(Ordering::Less),
        }
    }

    /// The ends that the figure's own phrase speaks of, or else the words before it.
    fn ends_of_time(&self) -> Vec<Ordering> {
        let ends = |words: std::ops::Range<usize>| words.filter_map(|at| self.end_at(at)).collect_vec();
        Some(ends(self.phrase())).filter(|ends| !ends.is_empty()).unwrap_or_else(|| ends(0..self.phrase().start))
    }

    /// Is a row that is not named made plain in another way: as the highest, the latest, or one end of a range?
    fn is_implied(&self, row: usize, measure: usize, peers: &[usize], has_partner: bool, context: &Context) -> bool {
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
        let is_in_run = runs(tokens, &reading.anchors(), &[]).iter().any(|run| run.contains(&self.figure));
        let is_timed = !table.moment(row).is_empty();
        let moves = clause.clone().any(|at| lean::movement(tokens.word(at)).is_some());
        table.is_total(row)
            || goes_without_saying
            || (is_timed
                && self.names_any()
                && (has_partner || self.choices.iter().any(|it| it.is_borrowed))
                && self.is_another_time())
            || clause
                .clone()
                .filter(|&at| lean::superlative(tokens, at).is_some())
                .any(|at| reading.figure_of_rank(at).map_or(is_at_an_end, |own| own == self.figure) || is_in_run)
            || if tokens.holds(clause.clone(), SPREADS) || tokens.holds(clause, EVERY) {
                is_at_an_end || (is_timed && moves && has_partner)
            } else {
                (is_in_run && !moves && is_at_an_end) || (has_partner && (tokens.holds(phrase, CONTRASTS) || moves))
            }
    }

    /// A name that this evidence lacks, where a row, a filter or a column of its own has gone unnamed.
    fn unknown_name(&self, row: usize, measure: usize) -> Option<Objection> {
        let (reading, table, tokens) = (self.reading, self.table, &self.reading.tokens[..]);
        // Of two keys, the one that is not named is the other.
        let is_said = |at: usize| {
            let (dimension, mentions) = (&table.dimensions[at], reading.mentions_of(self.place, at));
            let is_pair = dimension.keys.len() == 2 || dimension.column.is_none();
            mentions.iter().any(|mention| is_pair || dimension.holds(row, &mention.keys))
        };
        let is_worded = |dimension: &Dimension| dimension.keys.iter().any(|key| matches!(key, Key::Name { .. }));
        // A column that only describes a named row, as a team does a player, need not be said.
        let is_picked = self.names_any() && table.rows().filter(|&other| self.names(other)).eq([row]);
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
        let is_code = !reading.words(0..1).contains(char::is_lowercase);
        let words = (usize::from(!is_code)..tokens.len()).filter(|&at| !is_weak || tokens[at].is_capitalised);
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
                !is_proper && !(is_led && (!word.ends_with('s') || Words("is was").has(tokens.word(at + 1))))
            }
        };
        let is_paraphrase = own.is_none()
            && table.rows().len() > 1
            && table.source.kept_end(table.evidence).is_none()
            && unsaid.is_some_and(|key| key.column.is_some());
        Some(if is_noun || is_paraphrase {
            Objection::Doubted(format!(" for {meant}"))
        } else {
            Objection::Unclear(format!("the evidence is about {meant}, and has nothing on \"{word}\""))
        })
    }

    /// A name from other evidence is the figure's own, and this evidence is not narrowed to it.
    fn of_other_evidence(&self, measure: usize) -> Option<String> {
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
