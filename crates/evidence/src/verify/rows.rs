//! Whether a row is the one that a sentence names for a figure.

use std::cmp::Ordering;
use std::collections::HashSet;

use itertools::Itertools;

use super::bind::Cell;
use super::columns::Place;
use super::layout::{Attachment, BASELINES, BEFORE_NAME, is_list, runs};
use super::lean;
use super::names::{DENIALS, Mention};
use super::period::Field;
use super::reading::Reading;
use super::table::{Dimension, Key, Table};
use super::text::{Around, Words};

/// Among more rows than these, an invented figure fits one by chance.
const MOST_UNNAMED: usize = 24;
pub const CONTRASTS: Words = Words(
    "from against versus vs compared than next other others rest previous prior earlier before elsewhere while whereas \
     runner following later after",
);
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
    /// The sentence may well mean this row, in words of its own. It holds the row's name, as [`Table::name_of`] gives
    /// it.
    Doubted(String),
}

/// What a sentence says of one figure's place along one dimension.
pub struct Choice {
    pub dimension: usize,
    keys: Vec<usize>,
    /// Every key must have the figure: "A and B both have 5".
    is_all: bool,
    /// The keys are a span of time, within which the row is not named.
    is_span: bool,
    /// The figure is set against these keys, as in "up from 5", so it may well be another row's.
    is_contrast: bool,
    /// The keys are only carried on from another figure.
    pub is_borrowed: bool,
}

/// The rows of one table that one figure may come from.
pub struct Rows<'r, 'a> {
    pub reading: &'r Reading<'a>,
    pub place: usize,
    pub table: &'a Table<'a>,
    pub figure: usize,
    pub choices: Vec<Choice>,
}

impl Reading<'_> {
    /// The mentions along one dimension, and which of them each figure belongs to.
    pub fn attachments(&self, table: usize, dimension: usize) -> (Vec<&Mention>, Vec<Attachment>) {
        let mentions = self.mentions_of(table, dimension);
        let names: Vec<_> = mentions.iter().map(|mention| mention.tokens.clone()).collect();
        (mentions, self.layout.attach(&self.tokens, &self.anchors(), &names))
    }

    pub fn anchors(&self) -> Vec<std::ops::Range<usize>> {
        self.figures.iter().map(|figure| figure.span()).collect()
    }

    /// The mention that opens a span such as "from 2020 to 2024", if this one closes it.
    pub fn span_start<'m>(&self, mentions: &[&'m Mention], at: usize) -> Option<&'m Mention> {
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

    pub fn phrase(&self) -> std::ops::Range<usize> {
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
            (BASELINES.has(tokens.lead_in(start, BEFORE_NAME))
                && (is_timed || tokens.lead_in(start, BEFORE_NAME) != "from" || start > amount.start))
                || (is_timed && start >= amount.tokens.end && tokens.before(start, 1) == "on" && !is_day(start))
        };
        // In "rose 5% from March", the 5% is not March's.
        let is_change = reading.movement_at(amount).is_some() || reading.comparative_after(amount).is_some();
        if is_change && names.iter().all(|&name| is_baseline(name)) && !names.is_empty() {
            names = (0..mentions.len()).filter(|&name| !is_baseline(name)).collect();
        } else if is_change {
            names.retain(|&name| !is_baseline(name));
        }
        // "Between 2020 and 2024" is one name.
        let closes_span =
            |name: usize| is_timed && name < mentions.len() && reading.span_start(&mentions, name).is_some();
        let last = *names.last()?;
        let last = last
            + usize::from(
                closes_span(last + 1)
                    && mentions[last].tokens.start > amount.start
                    && attachments.iter().all(|it| !it.names.contains(&(last + 1))),
            );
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
        let is_paired_otherwise = self.table.keys().any(|(other, _)| {
            let spans = reading.mentions_of(self.place, other).iter().map(|it| it.tokens.clone()).collect_vec();
            other != at
                && reading.layout.in_parallel(tokens, &anchors, &spans).iter().any(|(figure, _)| *figure == self.figure)
        });
        let is_ahead = is_ahead && !is_paired_otherwise;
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
            || Words("to reaching").has(tokens.before_figure(amount.start))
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
        // "5 in both A and B".
        let goes_on = tokens.before(spans[last].start, 1) == "both"
            && last + 1 < spans.len()
            && is_list(tokens, &spans, &[last, last + 1])
            && attachments.iter().all(|other| !other.names.contains(&(last + 1)))
            && !is_paired;
        keys.extend(mentions.get(last + 1).filter(|_| goes_on).into_iter().flat_map(|next| &next.keys));
        let is_all = is_all || goes_on;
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
            || (is_timed
                && Words("after before following").has(tokens.lead_in(mentions[last].tokens.start, Words("the"))))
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
        let is_named = peers.iter().all(|&other| shows(other, amount))
            || ((is_at_end || self.is_implied(row, measure, &peers, has_partner, context))
                && !self.hints_at_another(row));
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
    pub fn is_another_time(&self) -> bool {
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
}
