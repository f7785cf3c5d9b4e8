//! Checks "higher than", "trails" and "twice as much as".

use std::cmp::Ordering;
use std::ops::Range;

use itertools::{Either, Itertools};

use super::Fault;
use super::amount::Form;
use super::bind::Cell;
use super::columns::Place;
use super::directions::{Directions, Outcome};
use super::layout::{BASELINES, BEFORE_NAME, is_in_brackets, runs};
use super::lean::{self, Lean};
use super::names::Mention;
use super::reading::Reading;
use super::text::{self, Around, Token, Words};

/// A name with more rows than this is compared on the first of them.
const MOST_PAIRED: usize = 200;

pub struct Comparison {
    pub at: usize,
    lean: Lean,
    /// The words for what the subject is compared with. Empty after a bare "is higher".
    pub object: Range<usize>,
}

impl Reading<'_> {
    fn comparisons(&self, directions: &Directions) -> Vec<Comparison> {
        let tokens = &self.tokens[..];
        let object =
            |start: usize| if start < tokens.len() { start..self.layout.phrase(start).end } else { start..start };
        let worded = self
            .stated(directions)
            .into_iter()
            .filter(|&at| !lean::is_double(tokens) && !self.is_term_of_column(at))
            .filter_map(|at| {
                let (lean, is_direct) = lean::comparative(tokens, at)?;
                let rest = (at + 1..self.layout.clause(at).end)
                    .take_while(|&at| self.taken[at] || lean::comparative(tokens, at).is_none());
                let than = rest.into_iter().find(|&at| tokens.word(at) == "than" && !self.taken[at]);
                // "Close behind at 28%" names nothing to be behind.
                let has_object = is_direct && !Words("at with , . ( :").has(tokens.word(at + 1));
                let start = if has_object { Some(at + 1) } else { than.map(|than| than + 1) };
                Some(Comparison { at, lean, object: start.map_or(at..at, object) })
            });
        let multiples = self.figures.iter().filter_map(|figure| {
            let (at, end) = (figure.tokens.end - 1, figure.tokens.end);
            let is_multiple = figure.form == Form::Times && self.comparative_after(figure).is_none();
            let start = if tokens.word(end) == "as" {
                (end + 1..tokens.len()).find(|&at| tokens.word(at) == "as")? + 1
            } else {
                end
            };
            let is_part = figure.form == Form::Fraction && (start > end || tokens.word(end) == "that");
            let lean = if figure.size > 1.0 { Lean::More } else { Lean::Less };
            ((is_multiple || is_part) && lean::movement(tokens.word(at)).is_none()).then(|| Comparison {
                at,
                lean,
                object: object(start),
            })
        });
        worded.chain(multiples).collect()
    }

    pub(super) fn check_comparisons(&self, cells: &[Option<Cell>], directions: &mut Directions) -> Result<(), Fault> {
        let comparisons = self.comparisons(directions);
        for comparison in &comparisons {
            let between_rows = |places: Vec<Place>| {
                places
                    .into_iter()
                    .filter_map(|place| self.between_rows(comparison, &comparisons, place, cells))
                    .collect_vec()
            };
            let (places, is_pinned) = self.compared_measures(comparison, &comparisons, cells);
            let mut likely =
                if self.gives_unlike_figures(comparison, cells) { Vec::new() } else { between_rows(places) };
            let is_open = |place: &Place| !is_pinned && !self.measure(*place).is_count;
            let possible = if likely.is_empty() { Vec::new() } else { self.measured().filter(is_open).collect() };
            if likely.is_empty() {
                let outcome = self.by_difference(comparison, cells).or_else(|| self.between_cells(comparison, cells));
                likely.extend(outcome.or_else(|| self.between_columns(comparison)));
            }
            directions.add(comparison.at, likely, || between_rows(possible))?;
        }
        Ok(())
    }

    /// Are the two sides given by figures of two columns: "a room here ($90) is cheaper than a flat there ($99)"?
    fn gives_unlike_figures(&self, comparison: &Comparison, cells: &[Option<Cell>]) -> bool {
        let [(first, own), (second, theirs)] = self.levels(cells)[..] else { return false };
        let (a, b) = (self.measure(own.place), self.measure(theirs.place));
        (first..second).contains(&comparison.at)
            && (comparison.object.start..comparison.object.end + 2).contains(&second)
            && !comparison.object.is_empty()
            && own.place != theirs.place
            && a.is_like(b)
            && a.shares_subject(b)
    }

    pub fn is_difference(&self, figure: usize) -> bool {
        let amount = &self.figures[figure];
        self.comparative_after(amount).is_some()
            || self.movement_at(amount).is_some()
            || matches!(amount.form, Form::Times | Form::Points)
            || Words("by added adds adding lost shed").has(self.tokens.before(amount.start, 1))
    }

    /// The cells of the figures that are levels, with where each figure starts.
    pub fn levels(&self, cells: &[Option<Cell>]) -> Vec<(usize, Cell)> {
        let levels = (0..self.figures.len()).filter(|&figure| !self.is_difference(figure));
        levels.filter_map(|figure| Some((self.figures[figure].start, cells[figure]?))).collect()
    }

    /// The mention that is the subject along one dimension, and those that it is compared with.
    fn sides<'m>(
        &self,
        comparison: &Comparison,
        all: &[Comparison],
        mentions: &[&'m Mention],
    ) -> (Option<&'m Mention>, Vec<&'m Mention>) {
        let tokens = &self.tokens[..];
        let spans: Vec<_> = mentions.iter().map(|mention| mention.tokens.clone()).collect();
        let is_object = |mention: &&&Mention| {
            let start = mention.tokens.start;
            let goes_on = Words("which who").has(tokens.word(mention.tokens.end + 1));
            (all.iter().any(|other| other.object.contains(&start)) || BASELINES.has(tokens.lead_in(start, BEFORE_NAME)))
                && !goes_on
        };
        let own_end =
            if comparison.object.is_empty() { self.layout.phrase(comparison.at).end } else { comparison.object.start };
        let inside =
            mentions.iter().filter(|m| !is_object(m)).find(|m| (comparison.at..own_end).contains(&m.tokens.start));
        let before = mentions
            .iter()
            .rev()
            .filter(|m| !is_object(m))
            .find(|m| m.tokens.start < comparison.at && !is_in_brackets(tokens, m.tokens.start));
        let after = || mentions.iter().filter(|m| !is_object(m)).find(|m| m.tokens.start >= comparison.object.end);
        // In "A edged B, but won fewer", the subject is still A.
        let clause = self.layout.clause(comparison.at);
        let is_carried_on = before.is_some_and(|mention| mention.tokens.start < clause.start);
        let before = if is_carried_on { mentions.iter().find(|m| !is_object(m)) } else { before };
        let subject = inside.or(before).or_else(|| after().filter(|_| !comparison.object.is_empty())).copied();
        let mut objects = Vec::new();
        if let Some(mut at) = spans.iter().position(|span| comparison.object.contains(&span.start)) {
            objects.push(mentions[at]);
            while at + 1 < spans.len() && self.is_linked(&spans, at) && Some(mentions[at + 1]) != subject {
                let goes_on = (spans[at + 1].end..self.layout.phrase(spans[at + 1].start).end)
                    .any(|at| Words("is are was were has have had").has(tokens.word(at)));
                if goes_on || tokens.holds(spans[at].end..spans[at + 1].start, Words(",")) {
                    break;
                }
                at += 1;
                objects.push(mentions[at]);
            }
        } else if let Some(subject) = subject.filter(|_| comparison.object.is_empty()) {
            let others = mentions.iter().filter(|other| other.keys != subject.keys).unique_by(|other| &other.keys);
            let earlier = others.clone().find(|other| other.tokens.start < subject.tokens.start);
            objects.extend(others.exactly_one().ok().or(earlier));
            // What "became higher between 1990 and 2000" is higher at the end.
            if Words("between from").has(tokens.lead_in(subject.tokens.start, Words("the"))) && earlier.is_none() {
                let is_change =
                    tokens.holds(clause.start..comparison.at, Words("became become becomes grew grown got"));
                return (objects.pop().filter(|_| is_change), vec![subject; usize::from(is_change)]);
            }
        }
        (subject, objects)
    }

    fn between_rows(
        &self,
        comparison: &Comparison,
        all: &[Comparison],
        place: Place,
        cells: &[Option<Cell>],
    ) -> Option<Outcome> {
        let (tokens, table, object) = (&self.tokens[..], self.tables[place.0], comparison.object.clone());
        let (mut left, mut right) =
            (table.rows().collect_vec(), table.rows().filter(|&row| !table.is_total(row)).collect_vec());
        let (mut differs, mut open, mut shared) = (false, Vec::new(), Vec::new());
        for (at, dimension) in table.keys() {
            let (subject, objects) = self.sides(comparison, all, &self.mentions_of(place.0, at));
            let theirs = objects.iter().flat_map(|object| object.keys.iter().copied()).collect_vec();
            let own = subject.map_or(&theirs, |subject| &subject.keys);
            match subject {
                None if theirs.is_empty() => open.push(dimension),
                Some(subject) if theirs.is_empty() => shared.push((dimension, subject)),
                _ => right.retain(|&row| dimension.holds(row, &theirs)),
            }
            differs |= !theirs.is_empty() && *own != theirs;
            left.retain(|&row| (subject.is_none() && theirs.is_empty()) || dimension.holds(row, own));
        }
        let bound = cells.iter().flatten().filter(|cell| cell.place == place).map(|cell| cell.row).collect_vec();
        let is_of_previous = !object.is_empty()
            && tokens.holds(object.start..object.end + 1, Words("before previous prior earlier"))
            && !differs;
        // With nothing named to compare with, it is the rest of the key that is named nearest, if that is clear.
        let is_of_rest = tokens.holds(object.clone(), Words("other others rest else elsewhere"));
        let rivals = shared.iter().filter(|(dimension, _)| {
            let is_pair = dimension.keys.len() == 2 && self.spoken_of(object.clone()).is_empty();
            !differs && !is_of_previous && (is_of_rest || (is_pair && (object.is_empty() || table.keys().count() == 1)))
        });
        let is_scope =
            |mention: &Mention| Words("in among for at on").has(tokens.lead_in(mention.tokens.start, Words("the")));
        let rival = rivals
            .min_by_key(|(_, it)| (is_scope(it), it.tokens.start.abs_diff(comparison.at)))
            .map(|(_, it)| it.dimension);
        for (dimension, subject) in &shared {
            if !(is_of_previous && dimension.field.is_some()) {
                right.retain(|&row| dimension.holds(row, &subject.keys) != (rival == Some(subject.dimension)));
            }
        }
        if left.len() > 1 && left.iter().any(|row| bound.contains(row)) {
            left.retain(|row| bound.contains(row));
        }
        // A figure beside what is compared with says which row that is.
        let aside = if tokens.word(object.end) == "(" { self.layout.phrase(object.end).end } else { object.end };
        let beside = self
            .levels(cells)
            .into_iter()
            .filter(|(start, cell)| (object.start..aside).contains(start) && cell.place == place);
        if let Ok((_, cell)) = beside.exactly_one()
            && !Words("vs versus against compared to").has(tokens.word(aside))
            && !left.contains(&cell.row)
            && left.len() == 1
            && bound.contains(&left[0])
        {
            return Some(self.compare(comparison, Cell::of(table, place, left[0])?, cell));
        }
        if is_of_previous {
            let &[row] = &left[..] else { return None };
            right = vec![table.row_before(row, right, tokens.holds(object.clone(), Words("year")))?];
            open.retain(|dimension| dimension.field.is_none());
        } else if !differs && rival.is_none() {
            return None;
        }
        // A column that merely restates a key, as a name restates an id, does not pair rows.
        open.retain(|dimension| {
            left.iter().any(|&a| right.iter().any(|&b| dimension.of_row[a] == dimension.of_row[b]))
        });
        let cell = |row: usize| Cell::of(table, place, row).filter(|_| table.unsound(place.1).is_none());
        let pairs = left.iter().take(MOST_PAIRED).cartesian_product(&right);
        let pairs = pairs.filter(|(a, b)| open.iter().all(|key| key.of_row[**a] == key.of_row[**b]));
        self.on_the_whole(
            pairs.filter_map(|(a, b)| Some(self.compare(comparison, cell(*a)?, cell(*b)?))).collect(),
            left.len() > 1,
        )
    }

    /// What is said of several rows in general must hold for most, and what is said of every one for all.
    fn on_the_whole(&self, outcomes: Vec<Outcome>, is_of_several: bool) -> Option<Outcome> {
        let (held, others): (Vec<Vec<Cell>>, Vec<Outcome>) =
            outcomes.into_iter().partition_map(|outcome| match outcome {
                Outcome::Holds(cells) => Either::Left(cells),
                other => Either::Right(other),
            });
        let is_general = is_of_several && !self.tokens.holds(self.all(), Words("every each all both always"));
        match others.len() < if is_general { held.len() } else { held.len().min(1) } {
            true => Some(Outcome::Holds(held.concat())),
            false => others.into_iter().next(),
        }
    }

    /// Two columns, over all the rows that are named: "women earn less than men at every rank".
    fn between_columns(&self, comparison: &Comparison) -> Option<Outcome> {
        let only = |words: Range<usize>| self.spoken_of(words).into_iter().exactly_one().ok();
        let (at, object) = (comparison.at, comparison.object.clone());
        let own = only(at..object.start).or_else(|| only(self.layout.phrase(at).start..at))?;
        let theirs = only(object)?;
        let (table, a, b) = (self.tables[own.0], self.measure(own), self.measure(theirs));
        let is_sound = table.unsound(own.1).is_none() && self.tables[theirs.0].unsound(theirs.1).is_none();
        if own == theirs || own.0 != theirs.0 || !is_sound || !a.is_like(b) {
            return None;
        }
        let cell = |place: Place, row| Cell::of(table, place, row);
        let verdicts = self.named_rows(own.0, self.layout.clause(comparison.at)).into_iter();
        self.on_the_whole(
            verdicts.filter_map(|row| Some(self.compare(comparison, cell(own, row)?, cell(theirs, row)?))).collect(),
            true,
        )
    }

    fn compare(&self, comparison: &Comparison, subject: Cell, object: Cell) -> Outcome {
        let Some(side) = self.side(comparison.at, comparison.lean, subject.place) else { return Outcome::Open };
        let (word, measure) = (self.tokens.word(comparison.at), self.measure(subject.place));
        // Of two losses, the larger is the lower number, and a correlation is stronger the further it is from zero.
        let is_of_falls = subject.value.max(object.value) < 0.0
            && matches!(comparison.lean, Lean::More | Lean::Less | Lean::Faster | Lean::Slower)
            && !Words("above below").has(word)
            && (self.speaks_of_fall(self.layout.clause(comparison.at))
                || lean::is_degree_of(Words("steep sharp deep mild shallow"), word));
        let is_of_size = is_of_falls || (measure.is_correlation && !Words("higher lower").has(word));
        let value = |cell: Cell| if is_of_size { cell.value.abs() } else { cell.value };
        side.outcome(value(subject).partial_cmp(&value(object)) == Some(side.end), vec![subject, object], || {
            let word = self.words(comparison.at..comparison.at + 1);
            format!("\"{word}\" is the wrong way round: {}, and {}", self.describe(subject), self.describe(object))
        })
    }

    /// A difference or a ratio says which side is larger by the order of the two in its formula.
    fn by_difference(&self, comparison: &Comparison, cells: &[Option<Cell>]) -> Option<Outcome> {
        let clause = self.layout.clause(comparison.at);
        let figure = (0..self.figures.len())
            .filter(|&figure| self.is_difference(figure) && clause.contains(&self.figures[figure].start));
        let cell = cells[figure.min_by_key(|&figure| self.figures[figure].start.abs_diff(comparison.at))?]?;
        let measure = self.measure(cell.place);
        let title = text::tokens(self.tables[cell.place.0].title(cell.place.1));
        let has = |mark| measure.formula.holds(0..measure.formula.len(), Words(mark));
        let stems = |words: Range<usize>| {
            let tells = |t: &&Token| t.is_content() || t.number().is_some() || Words("with without").has(&t.word);
            self.tokens[words].iter().filter(tells).map(|t| &t.stem).collect_vec()
        };
        let own_end =
            if comparison.object.is_empty() { self.layout.phrase(comparison.at).end } else { comparison.object.start };
        let (own, theirs) = (stems(clause.start..own_end), stems(comparison.object.clone()));
        let order = |written: &[Token]| {
            // A word on both sides of the formula tells neither.
            let once = |stem: &String| written.iter().filter(|token| token.stem == *stem).count() == 1;
            let first = |these: &[&String], those: &[&String]| {
                written.iter().position(|t| these.contains(&&t.stem) && !those.contains(&&t.stem) && once(&t.stem))
            };
            Some(first(&theirs, &own)?.cmp(&first(&own, &theirs)?))
        };
        let order = order(&measure.formula).or_else(|| order(&title)).filter(|_| !has("abs"))?;
        let is_ratio = !has("-") && (has("/") || measure.is_named(Words("ratio times")));
        let side = cell.value.partial_cmp(&if is_ratio { 1.0 } else { 0.0 })?;
        // `1 - a / b` grows as `a` shrinks.
        let is_shortfall = (measure.formula.word(0), measure.formula.word(1)) == ("1", "-");
        let side = if (order == Ordering::Greater) != is_shortfall { side } else { side.reverse() };
        let said = self.side(comparison.at, comparison.lean, cell.place)?;
        Some(said.outcome(said.end == side, vec![cell], || self.wrong_way(comparison.at, cell).reason))
    }

    /// Two figures, or two columns of one row.
    fn between_cells(&self, comparison: &Comparison, cells: &[Option<Cell>]) -> Option<Outcome> {
        let (tokens, object) = (&self.tokens[..], &comparison.object);
        let levels = self.levels(cells);
        let clause = self.layout.clause(comparison.at);
        // The figures after a later comparison are that one's.
        let next =
            (comparison.at + 1..clause.end).find(|&at| !self.taken[at] && lean::comparative(tokens, at).is_some());
        let pair = runs(tokens, &self.anchors(), &[]).into_iter().find(|run| {
            run.len() == 2 && (comparison.at..next.unwrap_or(clause.end)).contains(&self.figures[run.start].start)
        });
        let is_range = |run: &Range<usize>| {
            Words("from between interval ci range").has(tokens.lead_in(self.figures[run.start].start, Words("of : ,")))
        };
        if let Some(run) = pair.filter(|run| {
            !is_range(run) && levels.iter().all(|(start, _)| !(clause.start..comparison.at).contains(start))
        }) {
            return Some(self.compare(comparison, cells[run.start]?, cells[run.start + 1]?));
        }
        if object.is_empty() {
            if let Some(((_, own), (_, theirs))) = levels
                .iter()
                .filter(|(start, _)| (comparison.at..next.unwrap_or(clause.end)).contains(start))
                .collect_tuple()
            {
                let is_paired =
                    own.place == theirs.place && tokens.holds(clause.clone(), Words("vs versus against compared"));
                return is_paired.then(|| self.compare(comparison, *own, *theirs));
            }
            // Of two rows or two columns, "the larger, at 5" is larger than the other.
            let (_, own) = *levels.iter().filter(|(start, _)| clause.contains(start)).exactly_one().ok()?;
            let table = self.tables[own.place.0];
            let theirs = match (
                table.rows().len(),
                self.measured().filter(|&other| self.is_twin(own.place, other)).exactly_one(),
            ) {
                (1, Ok(twin)) => Cell::of(table, twin, own.row)?,
                (2, Err(_)) => Cell::of(table, own.place, 1 - own.row)?,
                _ => return None,
            };
            return Some(self.compare(comparison, own, theirs));
        }
        let aside = if tokens.word(object.end) == "(" { self.layout.phrase(object.end).end } else { object.end };
        let theirs = levels.iter().find(|(start, _)| (object.start..aside).contains(start)).map(|(_, cell)| *cell);
        let is_alike = |a: Cell, b: Cell| self.measure(a.place).is_like(self.measure(b.place));
        let own = levels
            .iter()
            .rev()
            .find(|(start, cell)| *start < object.start && theirs.is_none_or(|theirs| is_alike(*cell, theirs)))
            .map(|(_, cell)| *cell);
        let named = |words: Range<usize>, besides: Option<Cell>| {
            let place = self
                .spoken_of(words)
                .into_iter()
                .filter(|place| besides.is_none_or(|cell| cell.place != *place))
                .exactly_one()
                .ok()?;
            let table = self.tables[place.0];
            let row = besides
                .filter(|cell| cell.place.0 == place.0)
                .map(|cell| cell.row)
                .or_else(|| self.named_rows(place.0, self.all()).into_iter().exactly_one().ok())?;
            Cell::of(table, place, row).filter(|_| table.unsound(place.1).is_none())
        };
        let theirs = theirs.or_else(|| named(object.clone(), own))?;
        let like_theirs = || {
            let mention = self.mentions.iter().rfind(|m| m.tokens.start < object.start && m.table != theirs.place.0)?;
            let table = self.tables[mention.table];
            let is_like = |place: &Place| {
                place.0 == mention.table
                    && self.measure(*place).shares_subject(self.measure(theirs.place))
                    && self.measure(*place).weight("averag") > 0
            };
            let place = self.measured().filter(is_like).exactly_one().ok()?;
            let row = table
                .rows()
                .filter(|&row| table.dimensions[mention.dimension].holds(row, &mention.keys))
                .exactly_one()
                .ok()?;
            Cell::of(table, place, row)
        };
        let own = own.or_else(|| named(clause.start..object.start, Some(theirs))).or_else(like_theirs)?;
        // Two columns in different scales cannot be compared.
        let is_comparable = is_alike(own, theirs)
            && (!self.measure(own.place).is_rate
                || (own.value.abs() <= 1.0) == (theirs.value.abs() <= 1.0)
                || own.place == theirs.place);
        (is_comparable && own != theirs).then(|| self.compare(comparison, own, theirs))
    }
}
