//! Checks "higher than", "trails" and "twice as much as".

use std::cmp::Ordering;
use std::ops::Range;

use itertools::Itertools;

use super::Fault;
use super::amount::Form;
use super::bind::Cell;
use super::columns::Place;
use super::layout::{BASELINES, BEFORE_NAME, is_in_brackets, runs};
use super::lean::{self, Lean};
use super::names::Mention;
use super::reading::Reading;
use super::text::{self, Around, Token, Words};
use super::ties::Directions;

/// A name with more rows than this is compared on the first of them.
const MOST_PAIRED: usize = 200;

struct Comparison {
    at: usize,
    lean: Lean,
    /// The words for what the subject is compared with. Empty after a bare "is higher".
    object: Range<usize>,
}

type Verdicts = Vec<Result<(), Fault>>;

impl Reading<'_> {
    fn comparisons(&self) -> Vec<Comparison> {
        let tokens = &self.tokens[..];
        let object =
            |start: usize| if start < tokens.len() { start..self.layout.phrase(start).end } else { start..start };
        let worded = self.all().filter(|&at| !self.taken[at] && !lean::is_denied(tokens, at)).filter_map(|at| {
            let (lean, is_direct) = lean::comparative(tokens, at)?;
            let rest = (at + 1..self.layout.clause(at).end)
                .take_while(|&at| self.taken[at] || lean::comparative(tokens, at).is_none());
            let than = rest.into_iter().find(|&at| tokens.word(at) == "than" && !self.taken[at]);
            // "Close behind at 28%" names nothing to be behind.
            if is_direct && Words("at with").has(tokens.word(at + 1)) {
                return None;
            }
            let start = if is_direct { Some(at + 1) } else { than.map(|than| than + 1) };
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
        let comparisons = self.comparisons();
        for comparison in &comparisons {
            let mut verdicts = match self.gives_unlike_figures(comparison, cells) {
                true => Vec::new(),
                false => self.between_rows(comparison, &comparisons, cells),
            };
            if verdicts.is_empty() {
                let verdict = self.by_difference(comparison, cells).or_else(|| self.between_cells(comparison, cells));
                verdicts.extend(verdict.or_else(|| self.between_columns(comparison)));
            }
            if lean::is_guessed(self.tokens.word(comparison.at)) {
                verdicts.retain(Result::is_ok);
            }
            directions.add(comparison.at, verdicts)?;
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

    fn compared_measures(&self, comparison: &Comparison, cells: &[Option<Cell>]) -> Vec<Place> {
        let (at, clause) = (comparison.at, self.layout.clause(comparison.at));
        let levels = self.levels(cells);
        let shown = |within: Range<usize>| {
            levels.iter().filter(|(start, _)| within.contains(start)).map(|(_, cell)| cell.place).collect_vec()
        };
        let end = if comparison.object.is_empty() { self.layout.phrase(at).end } else { comparison.object.start };
        let after = self.spoken_of(at + 1..end);
        let narrowed = after.iter().copied().filter(|place| shown(clause.clone()).contains(place)).collect();
        let on = (comparison.object.start..comparison.object.end)
            .find(|&at| Words("on in for by").has(self.tokens.word(at)));
        // "Tickets wait longer" and "homes sell for more" are not about how many there are.
        let word = self.tokens.word(at);
        let is_of_quality = |place: &Place| self.measure(*place).has_quality(word);
        let is_of_amount = Words("for pay pays cost costs earn earns spend spends").has(self.tokens.before(at, 1));
        let is_level = |place: &Place| {
            let measure = self.measure(*place);
            let is_no_count = is_of_amount || is_of_quality(place).is_some();
            !(measure.is_named(Words("gap diff difference")) || (is_no_count && measure.is_count))
        };
        let is_of_size = Words("group segment cohort class").has(self.tokens.word(at + 1));
        // Two figures of one column are what a lone comparison compares, whatever else it counts in passing.
        let is_alone = clause.clone().all(|other| other == at || self.taken[other] || !self.is_direction(other));
        let mut paired = shown(clause.clone()).into_iter().duplicates().filter(|_| is_alone).collect_vec();
        if !paired.is_empty() && after.iter().all(|place| !paired.contains(place)) {
            paired.extend(after.iter().filter(|&&place| !self.measure(place).is_count));
        } else {
            paired.clear();
        }
        let choices = [
            self.measured().filter(|&place| is_of_size && self.measure(place).is_count).collect(),
            narrowed,
            paired,
            after,
            on.map(|on| self.spoken_of(on..comparison.object.end)).unwrap_or_default(),
            shown(clause.clone()).into_iter().duplicates().collect(),
            shown(clause.clone()),
            self.spoken_of(self.layout.phrase(at)),
            self.spoken_of(clause),
            self.measured().filter(|place| is_of_quality(place) == Some(true)).collect(),
            // Its own clause does not say, so it may be any of these.
            [
                shown(self.all()),
                self.spoken_of(self.all()),
                self.likeliest(Words("fewer larger bigger smaller outnumber outnumbers").has(word)),
            ]
            .concat(),
        ];
        choices
            .into_iter()
            .map(|places| places.into_iter().filter(is_level).collect_vec())
            .find(|places| !places.is_empty())
            .unwrap_or_default()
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
            objects.extend(others.exactly_one().ok());
        }
        (subject, objects)
    }

    fn between_rows(&self, comparison: &Comparison, all: &[Comparison], cells: &[Option<Cell>]) -> Verdicts {
        let tokens = &self.tokens[..];
        let is_of_rest = tokens.holds(comparison.object.clone(), Words("other others rest else elsewhere"));
        let is_of_each =
            tokens.holds(self.layout.clause(comparison.at), Words("every each")) && comparison.object.is_empty();
        let verdicts = self.compared_measures(comparison, cells).into_iter().filter_map(|place| {
            let table = self.tables[place.0];
            let (mut left, mut right): (Vec<usize>, Vec<usize>) = (table.rows().collect(), table.rows().collect());
            let (mut differs, mut open) = (false, Vec::new());
            for (at, dimension) in table.keys() {
                let (subject, objects) = self.sides(comparison, all, &self.mentions_of(place.0, at));
                let mut theirs: Vec<usize> = objects.iter().flat_map(|object| object.keys.iter().copied()).collect();
                let Some(own) = subject
                    .map(|subject| subject.keys.clone())
                    .or_else(|| (!theirs.is_empty()).then(|| theirs.clone()))
                else {
                    open.push(dimension);
                    continue;
                };
                if theirs.is_empty() {
                    let is_pair = dimension.keys.len() == 2
                        && (table.keys().count() == 1 || (dimension.is_flag() && is_of_each))
                        && self.spoken_of(comparison.object.clone()).is_empty();
                    let rest = (0..dimension.keys.len()).filter(|key| !own.contains(key));
                    theirs = if (is_of_rest && !differs) || is_pair { rest.collect() } else { own.clone() };
                }
                differs |= own != theirs;
                left.retain(|&row| dimension.holds(row, &own));
                right.retain(|&row| dimension.holds(row, &theirs) && !table.is_total(row));
            }
            if !differs || table.unsound(place.1).is_some() {
                return None;
            }
            let bound: Vec<usize> =
                cells.iter().flatten().filter(|cell| cell.place == place).map(|cell| cell.row).collect();
            if left.len() > 1 && left.iter().any(|row| bound.contains(row)) {
                left.retain(|row| bound.contains(row));
            }
            // A column that merely restates a key, as a name restates an id, does not pair rows.
            open.retain(|dimension| {
                left.iter().any(|&a| right.iter().any(|&b| dimension.of_row[a] == dimension.of_row[b]))
            });
            let cell = |row: usize| Cell::of(table, place, row);
            let pairs = left
                .iter()
                .take(MOST_PAIRED)
                .cartesian_product(&right)
                .filter(|(a, b)| open.iter().all(|d| d.of_row[**a] == d.of_row[**b]));
            let verdicts: Verdicts =
                pairs.filter_map(|(a, b)| self.compare(comparison, cell(*a)?, cell(*b)?)).collect();
            self.on_the_whole(verdicts, left.len() > 1)
        });
        verdicts.collect()
    }

    /// What is said of several rows in general must hold for most, and what is said of every one for all.
    fn on_the_whole(&self, verdicts: Verdicts, is_of_several: bool) -> Option<Result<(), Fault>> {
        let failed = verdicts.iter().filter(|verdict| verdict.is_err()).count();
        let is_general = is_of_several && !self.tokens.holds(self.all(), Words("every each all both always"));
        if is_general && failed * 2 < verdicts.len() {
            Some(Ok(()))
        } else {
            verdicts.into_iter().max_by_key(Result::is_err)
        }
    }

    /// Two columns, over all the rows that are named: "women earn less than men at every rank".
    fn between_columns(&self, comparison: &Comparison) -> Option<Result<(), Fault>> {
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
            verdicts.filter_map(|row| self.compare(comparison, cell(own, row)?, cell(theirs, row)?)).collect(),
            true,
        )
    }

    fn compare(&self, comparison: &Comparison, subject: Cell, object: Cell) -> Option<Result<(), Fault>> {
        let side = comparison.lean.side(self.measure(subject.place))?;
        // Of two losses, the larger is the lower number.
        let is_of_losses = subject.value < 0.0
            && object.value < 0.0
            && self
                .layout
                .clause(comparison.at)
                .any(|at| lean::LOSSES.has(self.tokens.word(at)) || lean::movement(self.tokens.word(at)) == Some(-1.0));
        let is_true =
            subject.value.partial_cmp(&object.value) == Some(if is_of_losses { side.reverse() } else { side });
        let word = self.words(comparison.at..comparison.at + 1);
        let fault = || {
            Fault::new(format!(
                "\"{word}\" is the wrong way round: {}, and {}",
                self.describe(subject),
                self.describe(object)
            ))
        };
        let is_assumed = comparison.lean.is_assumed(self.measure(subject.place));
        if is_true { Some(Ok(())) } else { (!is_assumed).then(|| Err(fault())) }
    }

    /// A difference or a ratio says which side is larger by the order of the two in its formula.
    fn by_difference(&self, comparison: &Comparison, cells: &[Option<Cell>]) -> Option<Result<(), Fault>> {
        let clause = self.layout.clause(comparison.at);
        let figure = (0..self.figures.len())
            .filter(|&figure| self.is_difference(figure) && clause.contains(&self.figures[figure].start));
        let cell = cells[figure.min_by_key(|&figure| self.figures[figure].start.abs_diff(comparison.at))?]?;
        let measure = self.measure(cell.place);
        let title = text::tokens(self.tables[cell.place.0].title(cell.place.1));
        let has = |mark| measure.formula.holds(0..measure.formula.len(), Words(mark));
        let stems = |words: Range<usize>| {
            self.tokens[words].iter().filter(|t| t.is_content() || t.number().is_some()).map(|t| &t.stem).collect_vec()
        };
        let (own, theirs) = (stems(clause.start..comparison.object.start), stems(comparison.object.clone()));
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
        let word = self.words(comparison.at..comparison.at + 1);
        let fault = || Fault::new(format!("\"{word}\" is the wrong way round: {}", self.describe(cell)));
        Some(if comparison.lean.side(measure)? == side { Ok(()) } else { Err(fault()) })
    }

    /// Two figures, or two columns of one row.
    fn between_cells(&self, comparison: &Comparison, cells: &[Option<Cell>]) -> Option<Result<(), Fault>> {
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
            return self.compare(comparison, cells[run.start]?, cells[run.start + 1]?);
        }
        if object.is_empty() {
            return None;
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
        self.compare(comparison, own, theirs).filter(|_| is_comparable && own != theirs)
    }
}
