//! Which column some words speak of.

use std::ops::Range;

use itertools::Itertools;

use super::amount::Form;
use super::bind::Cell;
use super::layout::neighbours;
use super::lean::{self, Lean};
use super::measure::{Measure, SUMMARIES};
use super::names::DENIALS;
use super::output::NAMED;
use super::period::YEARS;
use super::reading::Reading;
use super::rows::SPREADS;
use super::text::{self, Around, Token, Words};

const DIFFERENCES: Words = Words("differ chang growth ratio premium penalti");

/// A measure, as the places of its table and of itself in that table.
pub type Place = (usize, usize);

impl Reading<'_> {
    /// The measures that are not keys.
    pub fn measured(&self) -> impl Iterator<Item = Place> {
        self.tables.iter().enumerate().flat_map(|(place, table)| {
            let is_key = |at: &usize| table.keys().any(|(_, key)| key.column == Some(table.measures[*at].column));
            (0..table.measures.len()).filter(move |at| !is_key(at)).map(move |at| (place, at))
        })
    }

    pub fn measure(&self, (table, measure): Place) -> &Measure {
        &self.tables[table].measures[measure]
    }

    /// A word that names a row or a dimension says nothing of a column.
    pub fn weight(&self, (table, measure): Place, at: usize) -> i32 {
        let names_a_row = self.mentions.iter().any(|mention| {
            mention.table == table
                && mention.tokens.contains(&at)
                && self.tables[table].dimensions[mention.dimension].column.is_some()
        });
        let is_figure = self.figures.iter().any(|figure| figure.span().contains(&at));
        let (own, concept) = (self.measure((table, measure)), &self.concepts[at]);
        if names_a_row || is_figure {
            0
        } else if self.tables[table].measures.iter().any(|measure| measure.denied.contains(concept)) {
            // "Outside the South" speaks of the column that leaves the South out, and of no other.
            let start = self.layout.phrase(at).start.max(at.saturating_sub(4));
            let is_denied = self.tokens.holds(start..at, DENIALS);
            match own.denied.contains(concept) {
                true => NAMED * i32::from(is_denied),
                false => own.weight(concept) * i32::from(!is_denied),
            }
        } else {
            own.weight(concept)
        }
    }

    /// The measures that the words speak of most. Empty if they speak of none.
    pub fn spoken_of(&self, words: Range<usize>) -> Vec<Place> {
        let score = |place: &Place| -> i32 {
            let is_key_name = |at: &usize| {
                self.tables[place.0]
                    .keys()
                    .any(|(_, key)| key.stems.contains(&self.tokens[*at].stem) && !self.tokens[*at].word.ends_with('s'))
            };
            let telling = words.clone().filter(|at| !is_key_name(at)).unique_by(|&at| &self.concepts[at]);
            telling.map(|at| self.weight(*place, at)).sum()
        };
        // "Leads" is `leads` sooner than `cost_per_lead`.
        let is_said_in_full = |place: &Place| {
            let mut name = self.measure(*place).name.iter().map(|word| text::stem(word));
            name.all(|stem| words.clone().any(|at| self.tokens[at].stem == stem))
        };
        self.measured().filter(|place| score(place) > 0).max_set_by_key(|place| (score(place), is_said_in_full(place)))
    }

    /// The measures that a sentence which names none may mean: the one that the query sorts by, or any but a count.
    pub fn likeliest(&self, is_of_size: bool) -> Vec<Place> {
        let is_sorted_by = |place: &Place| {
            let table = self.tables[place.0];
            table.source.order(table.evidence).is_some_and(|(column, _)| column == self.measure(*place).column)
        };
        self.measured().max_set_by_key(|place| (is_sorted_by(place), is_of_size || !self.measure(*place).is_count))
    }

    /// How much more a word speaks of `own` than of `rival`.
    pub fn preference(&self, own: Place, rival: Place, at: usize) -> i32 {
        let (mine, theirs) = (self.measure(own), self.measure(rival));
        let ends = |measure: &Measure, end| measure.weight(end).min(1);
        if let Some((lean @ (Lean::More | Lean::Less), _)) = lean::superlative(&self.tokens, at)
            .filter(|_| !self.is_term_of_column(at) || mine.own_end().or(theirs.own_end()).is_some())
        {
            let (end, other) = if lean == Lean::More { ("max", "min") } else { ("min", "max") };
            return 2 * (ends(mine, end) - ends(mine, other) * ends(theirs, end));
        }
        let is_of_whole = self.tokens.before(at, 1) == "%"
            && self.tokens.word(at) == "of"
            && self.tokens.holds(at..at + 3, Words("total"));
        if is_of_whole || (self.tokens[at].stem == "account" && self.tokens.word(at + 1) == "for") {
            return ends(mine, "share") - ends(theirs, "share");
        }
        let (preference, concept) = (self.weight(own, at) - self.weight(rival, at), &self.concepts[at]);
        // Any column is about the table's rows, so their name favours no rate.
        if mine.is_rate && self.is_of_rows(at) {
            return 0;
        }
        // A measure is spoken of in the words of what it is computed from.
        let is_faint = !SUMMARIES.has(concept)
            && mine.denied.iter().chain(&theirs.denied).all(|denied| denied != concept)
            && (!theirs.is_called(concept)
                || (mine.weight(concept) > 0 && (mine.is_rate || !mine.is_count) && !theirs.is_rate));
        // "A total of 2,000 orders" does not speak of total revenue.
        let is_idle = SUMMARIES.has(concept) && (!mine.shares_subject(theirs) || self.tokens.word(at) == "each");
        let is_unit = self.tokens[at].word.len() <= 3 && self.figures.iter().any(|figure| figure.tokens.end == at);
        // "$80 a night" is no number of nights.
        let is_per = Words("per each every").has(self.tokens.before(at, 1))
            || (Words("a an").has(self.tokens.before(at, 1))
                && self.figures.iter().any(|f| (f.tokens.end + 1..f.tokens.end + 3).contains(&at)));
        if is_idle || is_faint || is_unit || is_per { preference.max(0) } else { preference }
    }

    /// Another column that the sentence plainly speaks of where it gives this figure.
    pub fn rival_of(&self, figure: usize, own: Place) -> Option<Place> {
        let amount = &self.figures[figure];
        let is_rival = |rival: &Place| {
            let (mine, theirs) = (self.measure(own), self.measure(*rival));
            // A level is no rival to a figure that is said as a difference, nor a difference to one said as a level.
            let names_difference = || {
                self.layout
                    .clause(amount.start)
                    .any(|at| DIFFERENCES.has(&self.concepts[at]) || lean::course(&self.tokens, at).is_some())
            };
            let is_level = match self.is_difference(figure) {
                true => mine.is_difference && !theirs.is_difference,
                false => !mine.is_difference && theirs.is_difference && !names_difference(),
            };
            // A column of other evidence counts only against one of which the sentence says nothing.
            let is_afar =
                rival.0 != own.0 && self.all().any(|at| self.weight(own, at) > 0 && !SUMMARIES.has(&self.concepts[at]));
            *rival != own
                && !is_level
                && !is_afar
                && theirs.suits(amount)
                && (mine.is_rate || amount.is_share() || !theirs.is_rate || amount.size < 1.0)
        };
        self.measured().filter(is_rival).find(|&rival| self.leaning(figure, own, rival) < 0)
    }

    /// Is the sign of the rival a weak one? It is strong only if the rival's own name is by the figure, with no unknown
    /// word between them, and no word is this column's.
    pub fn is_loosely_called(&self, figure: usize, own: Place, rival: Place) -> bool {
        let start = self.figures[figure].start;
        let is_clear = |at: usize| {
            let is_anothers = self.figures.iter().any(|other| other.start != start && other.tokens.end == at);
            !is_anothers
                && (self.layout.phrase(start).contains(&at)
                    || !(at.min(start)..at.max(start)).any(|other| self.unknown[other]))
        };
        let is_named =
            self.all().any(|at| self.preference(own, rival, at) < 0 && self.is_word_for(rival, at) && is_clear(at));
        // "1,318 pupils" are no `pupils_per_teacher`.
        let is_per = self.measure(rival).is_named(Words("per")) && !self.measure(own).is_named(Words("per"));
        let is_partly_named = is_per && !self.tokens.holds(self.all(), Words("per a an each every"));
        !is_named || is_partly_named || self.all().any(|at| self.preference(own, rival, at) > 0)
    }

    /// Is one of the words a word of the column's own name, just as it is written there or as its synonym?
    pub fn is_plainly_named(&self, place: Place, words: Range<usize>) -> bool {
        let measure = self.measure(place);
        let is_written = |token: &Token| {
            measure.name.iter().any(|word| word.trim_end_matches('s') == token.word.trim_end_matches('s'))
        };
        words.take_while(|&at| at < self.tokens.len()).any(|at| {
            let (token, concept) = (&self.tokens[at], &self.concepts[at]);
            self.weight(place, at) == NAMED
                && !SUMMARIES.has(concept)
                && (is_written(token) || *concept != token.stem || token.word.ends_with("able"))
        })
    }

    pub fn is_word_for(&self, place: Place, at: usize) -> bool {
        let end = match lean::superlative(&self.tokens, at) {
            Some((Lean::More, _)) => "max",
            Some((Lean::Less, _)) => "min",
            _ => "",
        };
        self.measure(place).is_called(&self.concepts[at]) || self.measure(place).weight(end) > 0
    }

    /// Do two columns differ only in their filter?
    pub fn is_twin(&self, own: Place, rival: Place) -> bool {
        let filters = |(table, measure): Place| {
            let lineage = self.tables[table].evidence.analysis.outputs.get(self.measure((table, measure)).column);
            lineage.filter(|lineage| !lineage.filters.is_empty()).map(|lineage| (&lineage.filters, &lineage.sources))
        };
        rival.0 == own.0
            && !self.measure(own).is_difference
            && self.measure(own).is_like(self.measure(rival))
            && filters(own).zip(filters(rival)).is_some_and(|(a, b)| a.0 != b.0 && a.1 == b.1)
    }

    /// Would the words fit a twin of the figure's column as well? They do not if another figure is that twin's, and
    /// the words or the order of time tell the two apart.
    pub fn has_twin(&self, figure: usize, cells: &[Option<Cell>]) -> bool {
        let Some(own) = cells[figure].map(|cell| cell.place) else { return false };
        let is_told = |rival: Place| {
            !self.names_only_the_twin(own, rival, cells)
                && (self.is_told_by_itself(figure, own, rival, cells)
                    || self.is_told_by_others(figure, own, rival, cells))
        };
        self.quantifier(figure).is_none() && self.measured().any(|rival| self.is_twin(own, rival) && !is_told(rival))
    }

    /// Of two years' columns, where only the other is named, nothing but "from" or "the year before" leaves it.
    fn names_only_the_twin(&self, own: Place, rival: Place, cells: &[Option<Cell>]) -> bool {
        let preferences = || self.all().map(|at| self.preference(own, rival, at));
        let leaving = Words("from before earlier previous prior later after other others rest else elsewhere");
        self.is_of_a_year(own)
            && preferences().all(|it| it <= 0)
            && preferences().any(|it| it < 0)
            && !self.tokens.holds(self.all(), leaving)
            && !self.shows_a_change(cells)
    }

    fn is_told_by_itself(&self, figure: usize, own: Place, rival: Place, cells: &[Option<Cell>]) -> bool {
        let says_a_year = self
            .tokens
            .iter()
            .any(|it| it.number().is_some_and(|n| YEARS.contains(&(n as i32))) && !it.word.contains(','));
        // With no year said, it is the latest.
        let is_latest = self.is_of_a_year(own) && !says_a_year;
        let is_end = self.tokens.before_figure(self.figures[figure].start) == "to"
            && (self.shows_a_change(cells) || self.says_a_direction());
        self.leaning(figure, own, rival) != 0 || (own > rival && (is_latest || is_end))
    }

    /// Does another figure settle which column is which?
    fn is_told_by_others(&self, figure: usize, own: Place, rival: Place, cells: &[Option<Cell>]) -> bool {
        let figures_of =
            |place: Place| cells.iter().positions(move |cell| cell.is_some_and(|cell| cell.place == place));
        let is_in_turn = |other: usize| {
            let is_led_by = |at: usize, word| self.tokens.before(self.figures[at].start, 1) == word;
            let (first, second) = if own < rival { (figure, other) } else { (other, figure) };
            is_led_by(first, "from")
                || is_led_by(second, "to")
                || (first < second && self.tokens.holds(self.all(), Words("then respectively")))
        };
        figures_of(rival)
            .any(|other| self.leaning(other, rival, own) > 0 || is_in_turn(other) || self.says_a_direction())
            || figures_of(own).any(|other| other < figure || self.leaning(other, own, rival) > 0)
    }

    fn is_of_a_year(&self, place: Place) -> bool {
        self.measure(place).name.iter().any(|word| word.parse().is_ok_and(|year| YEARS.contains(&year)))
    }

    fn shows_a_change(&self, cells: &[Option<Cell>]) -> bool {
        cells.iter().flatten().any(|cell| self.measure(cell.place).is_change)
    }

    fn says_a_direction(&self) -> bool {
        self.all().any(|at| lean::is_direction(&self.tokens, at))
    }

    /// Above zero where the words for a figure favour `own`, and below where they favour `rival`.
    pub fn leaning(&self, figure: usize, own: Place, rival: Place) -> i32 {
        let tokens = &self.tokens[..];
        let preferences: Vec<i32> = self.all().map(|at| self.preference(own, rival, at)).collect();
        // One word for its own column is enough, as a sentence may mention others in passing.
        let over = |words: Range<usize>| {
            words.map(|at| preferences[at]).filter(|preference| *preference != 0).max().unwrap_or(0)
        };
        let is_silent = |words: Range<usize>| {
            words.into_iter().all(|at| self.weight(own, at) + self.weight(rival, at) == 0 && preferences[at] == 0)
        };
        let (anchors, amount) = (self.anchors(), &self.figures[figure]);

        let is_last_word = !tokens.get(amount.tokens.end + 1).is_some_and(Token::is_content);
        let has_its_unit =
            amount.form == Form::Money && self.measure(own).is_called(&self.concepts[amount.tokens.end - 1]);
        if has_its_unit
            || (is_last_word && preferences.get(amount.tokens.end).is_some_and(|preference| *preference > 0))
        {
            return 1;
        }
        let mut cues: Vec<Range<usize>> = Vec::new();
        for at in self.all().filter(|&at| preferences[at] != 0 || self.is_cue_of_third(own, rival, at)) {
            match cues.last_mut() {
                Some(cue)
                    if at <= cue.end + 1
                        && (cue.end..at).all(|at| tokens[at].is_content() || Words("- of 's").has(tokens.word(at))) =>
                {
                    cue.end = at + 1
                }
                _ => cues.push(at..at + 1),
            }
        }
        let is_across_rows = self
            .mentions
            .iter()
            .filter(|m| m.table == own.0 && self.tables[own.0].dimensions[m.dimension].column.is_some())
            .map(|m| m.dimension)
            .duplicates()
            .next()
            .is_some();
        let is_dated = |at: usize| tokens.get(at).and_then(Token::number).is_some_and(|n| YEARS.contains(&(n as i32)));
        let is_spread = self.layout.clause(amount.start).any(|at| SPREADS.has(tokens.word(at)) && !is_dated(at + 1));
        let pairs =
            if is_across_rows || is_spread { Vec::new() } else { self.layout.in_parallel(tokens, &anchors, &cues) };
        let paired =
            |figure: usize| pairs.iter().find(|(own, _)| *own == figure).map(|(_, cue)| over(cues[*cue].clone()));
        let is_one_subject =
            pairs.iter().all(|(other, _)| paired(*other).map(i32::signum) == paired(figure).map(i32::signum));
        if let Some(leaning) = paired(figure).filter(|_| !is_one_subject) {
            return leaning;
        }

        let (floor, ceiling) = neighbours(&anchors, figure, tokens.len());
        // In "37 to coal's 30", coal is the second figure's.
        let ceiling = if tokens.before(ceiling, 1) == "'s" { (ceiling - 2).max(amount.tokens.end) } else { ceiling };
        let phrase = self.layout.phrase(amount.start);
        let noun = amount.tokens.end + usize::from(Words("in of").has(tokens.word(amount.tokens.end)));
        let has_noun = tokens.get(noun).is_some_and(Token::is_content) && noun < ceiling;
        let is_whole_of = figure > 0 && tokens.lead_in(amount.start, Words("the its their all a")) == "of";
        let counts_a_noun = self.measure(own).is_count && !self.measure(rival).is_count && noun == amount.tokens.end;
        if has_noun
            && ((is_whole_of && self.figures[figure - 1].size < amount.size)
                || (counts_a_noun && self.weight(rival, noun) == 0))
        {
            return preferences[noun].max(0);
        }
        let near = floor.max(phrase.start)..ceiling.min(phrase.end);
        if has_noun && preferences[noun] > 0 {
            return over(noun..near.end.max(noun + 1));
        }
        // "Asia gained most, adding 24 years of life": its own name, in no other figure's phrase.
        let is_unclaimed = |at: usize| anchors.iter().all(|other| !self.layout.phrase(at).contains(&other.start));
        if (floor..near.start).any(|at| {
            preferences[at] > 0
                && self.measure(own).is_called(&self.concepts[at])
                && is_unclaimed(at)
                && self.measure(own).is_difference
        }) {
            return 1;
        }
        // "The rate on mobile is higher than on desktop (12%)": the nearest words decide, then those before them.
        let mut start = near.start;
        loop {
            let words = start..near.end;
            if !is_silent(words.clone()) && (over(words.clone()) != 0 || start <= floor) {
                return over(words);
            }
            if start <= floor {
                break;
            }
            start = self.layout.phrase(start - 1).start.max(floor);
            // The words in the phrase of the figure before are that figure's.
            if figure > 0 && start == floor && self.layout.phrase(floor - 1).end > floor {
                break;
            }
        }
        let says_no_more = near.clone().all(|at| self.taken[at] || !tokens[at].is_content());
        let has_own_row = self.mentions.iter().any(|mention| (floor..near.end).contains(&mention.tokens.start));
        match figure.checked_sub(1) {
            Some(last)
                if says_no_more
                    && has_own_row
                    && is_across_rows
                    && self.figures[last].is_share() == amount.is_share() =>
            {
                self.leaning(last, own, rival)
            }
            None if is_silent(0..near.end) => over(
                near.end
                    ..if ceiling == tokens.len() { ceiling } else { self.layout.phrase(ceiling).start }
                        .min(self.layout.clause(amount.start).end)
                        .max(near.end),
            ),
            _ => 0,
        }
    }

    /// In a list of columns, one that is neither of the two still takes a place.
    fn is_cue_of_third(&self, own: Place, rival: Place, at: usize) -> bool {
        self.weight(own, at) + self.weight(rival, at) == 0
            && self
                .measured()
                .any(|other| self.weight(other, at) > 1 && self.measure(other).is_count == self.measure(own).is_count)
    }
}
