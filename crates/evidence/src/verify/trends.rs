//! Checks "rose", "fell" and "down from".

use std::ops::Range;

use itertools::Itertools;

use super::Fault;
use super::bind::Cell;
use super::columns::Place;
use super::directions::{Directions, Outcome};
use super::lean::{self, LOSSES, Lean};
use super::period;
use super::reading::Reading;
use super::text::{Around, Words};

/// The moves from one cell to another that must all agree with a word.
type Steps = Vec<(Cell, Cell)>;

impl Reading<'_> {
    pub(super) fn check_trends(&self, cells: &[Option<Cell>], directions: &mut Directions) -> Result<(), Fault> {
        let tokens = &self.tokens[..];
        let verbs = self.stated(directions).into_iter().filter_map(|at| Some((at, lean::course(tokens, at)?)));
        let is_key = |at: usize| self.dimensions().any(|(_, _, key)| key.stems.contains(&tokens[at].stem));
        let is_counted = |at: usize| self.is_term_of_column(at) && self.figures.iter().any(|it| it.tokens.end == at);
        let (causes, verbs): (Vec<_>, Vec<_>) =
            verbs.filter(|(at, _)| !is_key(*at) && !is_counted(*at)).partition(|(at, _)| self.moves_along(*at));
        for (index, &(at, lean)) in verbs.iter().enumerate() {
            let clause = self.layout.clause(at);
            let next = verbs.get(index + 1).map(|(next, _)| *next).filter(|next| clause.contains(next));
            // Two verbs in one phrase part at the word that joins them.
            let joint = |from: usize, to: usize| {
                let start = self.layout.phrase(to).start;
                if start > from {
                    start
                } else {
                    (from + 1..to).rfind(|&at| Words("as when").has(tokens.word(at))).unwrap_or(to)
                }
            };
            let end = next.map_or(clause.end, |next| joint(at, next));
            let start = index.checked_sub(1).map_or(clause.start, |last| joint(verbs[last].0, at).max(clause.start));
            // "After the 2014 slump, it reached 5" does not say that it slumped to 5.
            let is_noun = Words("a the its 's").has(tokens.before(at, 1))
                || self.mentions.iter().any(|it| {
                    it.tokens.end == at
                        && Words("the a").has(tokens.before(it.tokens.start, 1))
                        && self.layout.phrase(at).end == at + 1
                });
            let is_aside =
                is_noun && Words("after before despite following").has(tokens.word(self.layout.phrase(at).start));
            let end = if is_aside { end.min(self.layout.phrase(at).end) } else { end };
            let is_reversed = causes.iter().any(|(cause, lean)| clause.contains(cause) && *lean == Lean::Less);
            let change = self.figures.iter().zip(cells).find_map(|(figure, cell)| {
                let is_own = (self.layout.phrase(at).start.max(start)..end).contains(&figure.start);
                let is_level = tokens.before_figure(figure.start) == "to" || lean::is_pace(tokens.word(at));
                cell.filter(|cell| is_own && self.measure(cell.place).is_change && !is_level)
            });
            let from_nothing = |cell: Cell| {
                let value = if self.measure(cell.place).is_fall { -cell.value } else { cell.value };
                (Cell { value: 0.0, ..cell }, Cell { value, ..cell })
            };
            // "Despite the rebound" does not say when that was.
            let is_recalled = tokens.before(at, 1) == "the" && self.layout.phrase(at).end == at + 1;
            let between = self.between_figures(at..end, cells);
            let (likely, possible) = match between.or(change.map(from_nothing)) {
                Some(step) => (vec![vec![step]], Vec::new()),
                None if is_recalled => continue,
                None => self.along_rows(at, start..end, cells, is_reversed),
            };
            // In "rose 4%", a cell that is no change says nothing of the row before.
            let is_sized = self.figures.iter().zip(cells).any(|(figure, cell)| {
                (at + 1..at + 3).contains(&figure.start)
                    && self.movement_at(figure).is_some()
                    && cell.is_some_and(|cell| !self.measure(cell.place).is_change)
            });
            if is_sized && between.is_none() {
                continue;
            }
            let may_be_idle = Words("up down").has(tokens.word(at)) && at > 0 && self.unknown[at - 1];
            // A loss or a gap that grows moves away from zero.
            let is_of_size = matches!(lean, Lean::More | Lean::Less)
                && (tokens.holds(start..at, LOSSES) || Words("widen narrow deepen").has(&tokens[at].stem));
            let outcome = |steps: &Vec<(Cell, Cell)>| {
                let Some(side) = steps.first().and_then(|(_, to)| self.side(at, lean, to.place)) else {
                    return Outcome::Open;
                };
                let side = if may_be_idle { side.unsure() } else { side };
                let value = |cell: &Cell| if is_of_size { cell.value.abs() } else { cell.value };
                let wrong = steps.iter().find(|(from, to)| value(to).partial_cmp(&value(from)) != Some(side.end));
                side.outcome(wrong.is_none(), steps.iter().flat_map(|(from, to)| [*from, *to]).collect(), || {
                    let cells = wrong.into_iter().flat_map(|(from, to)| [from, to]).map(|cell| self.describe(*cell));
                    format!("\"{}\" is not borne out: {}", self.words(at..at + 1), cells.dedup().join(", and then "))
                })
            };
            directions.add(at, likely.iter().map(outcome).collect(), || possible.iter().map(outcome).collect())?;
        }
        for (at, lean) in causes {
            if self.is_read_along(lean, directions) {
                directions.confirmed.push(at);
            }
        }
        Ok(())
    }

    /// Is it the key that moves, as in "as the discount rises" and "with every step up"?
    fn moves_along(&self, at: usize) -> bool {
        let (tokens, phrase) = (&self.tokens[..], self.layout.phrase(at));
        let opener =
            (phrase.start.max(at.saturating_sub(8))..at).rfind(|&at| Words("as when step").has(tokens.word(at)));
        let is_ordered = self.tables.iter().any(|table| table.axis().is_some());
        let has_figure = self.figures.iter().any(|figure| (at..phrase.end).contains(&figure.start));
        (at == 1 && lean::is_double(tokens))
            || opener.is_some_and(|opener| !has_figure && (is_ordered || self.spoken_of(opener..at).is_empty()))
    }

    /// Do the first and the last cell that bore the sentence out lie that way along the key?
    fn is_read_along(&self, lean: Lean, directions: &Directions) -> bool {
        let (Some(first), Some(last)) = (directions.cells.first(), directions.cells.last()) else { return false };
        let axis = self.tables[first.place.0].axis().filter(|_| first.place == last.place);
        axis.is_some_and(|key| {
            first.row != last.row && (key.position(last.row) > key.position(first.row)) == (lean == Lean::More)
        })
    }

    /// "Rose from 5 to 6", "6, up from 5", "fell to 5 from March's 6".
    fn between_figures(&self, words: Range<usize>, cells: &[Option<Cell>]) -> Option<(Cell, Cell)> {
        let (tokens, levels) = (&self.tokens[..], self.levels(cells));
        let link = |start: usize| {
            (words.start..start).rev().map(|at| tokens.word(at)).find(|word| Words("from to , and").has(word))
        };
        let led_by = |word| {
            levels.iter().find(|(start, _)| words.contains(start) && link(*start) == Some(word)).map(|(_, cell)| *cell)
        };
        let is_alike = |a: Cell, b: Cell| {
            a != b
                && (a.place == b.place
                    || self.measure(a.place).shares_subject(self.measure(b.place))
                        && self.measure(a.place).is_rate == self.measure(b.place).is_rate)
        };
        let earlier = |other: Cell| {
            levels
                .iter()
                .rev()
                .find(|(start, cell)| *start < words.start && is_alike(*cell, other))
                .map(|(_, cell)| *cell)
        };
        match (led_by("from"), led_by("to")) {
            (Some(from), Some(to)) => Some((from, to)).filter(|_| is_alike(from, to)),
            (Some(from), None) => Some((from, earlier(from)?)),
            (None, Some(to)) => earlier(to).map(|from| (from, to)).filter(|(from, to)| {
                let table = self.tables[to.place.0];
                from.place != to.place
                    || table
                        .keys()
                        .all(|(_, key)| key.position(to.row).is_some() || key.of_row[from.row] == key.of_row[to.row])
            }),
            // "It is up, at 6 against 5".
            (None, None) => {
                let (first, second) = levels.iter().filter(|(start, _)| words.contains(start)).collect_tuple()?;
                let table = self.tables[first.1.place.0];
                let is_paired = tokens.holds(first.0..second.0, Words("vs versus against compared"))
                    && is_alike(first.1, second.1)
                    && !tokens.holds(words.clone(), Words("than"));
                let is_in_order =
                    first.1.place == second.1.place && table.moment(first.1.row) < table.moment(second.1.row);
                is_paired.then_some(if is_in_order { (first.1, second.1) } else { (second.1, first.1) })
            }
        }
    }

    /// The likely ways to read a rise or a fall along a table's time or its ordered key, and the possible ones.
    fn along_rows(
        &self,
        at: usize,
        words: Range<usize>,
        cells: &[Option<Cell>],
        is_reversed: bool,
    ) -> (Vec<Steps>, Vec<Steps>) {
        let levels = self.levels(cells);
        let is_start = |start: usize| self.tokens.before_figure(start) == "from";
        let shown = levels
            .iter()
            .find(|(start, _)| (at..words.end).contains(start) && !is_start(*start))
            .map(|(_, cell)| *cell);
        let choices = [
            self.spoken_of(words.start..at)
                .into_iter()
                .filter(|&place| shown.is_none_or(|cell| cell.place == place || !self.measure(place).is_count))
                .collect(),
            shown.map(|cell| cell.place).into_iter().collect(),
            self.spoken_of(words.clone()),
            self.spoken_of(self.layout.clause(at)),
            self.shown(self.all(), cells),
            self.measured().exactly_one().into_iter().collect(),
        ];
        let mut places: Vec<Place> = choices.into_iter().find(|places| !places.is_empty()).unwrap_or_default();
        let is_pinned = places.iter().any(|&place| self.is_plainly_named(place, words.start..at));
        let is_like_shown = |cell: &Cell| {
            !is_pinned
                || places
                    .iter()
                    .any(|&place| place == cell.place || self.measure(place).shares_subject(self.measure(cell.place)))
        };
        let follows = levels.iter().any(|(start, _)| (at..self.layout.phrase(at).end).contains(start));
        if let Some(cell) = shown.filter(|cell| follows || is_like_shown(cell)) {
            places = vec![cell.place];
        }
        let is_sound = |place: &Place| self.tables[place.0].unsound(place.1).is_none();
        let is_meant = |place: &Place| {
            let (measure, mut meant) = (self.measure(*place), places.iter().map(|&own| self.measure(own)));
            places.is_empty()
                || places.contains(place)
                || meant.any(|own| (own.is_change || measure.is_change) && own.shares_subject(measure))
        };
        // Growth that slows, or falls to some rate, is a level like any other.
        let is_level = |place: &Place| {
            !self.measure(*place).is_change
                || (places == [*place] && (shown.is_some() || lean::is_pace(self.tokens.word(at))))
        };
        let (mut levels, changes): (Vec<Place>, Vec<Place>) =
            self.measured().filter(is_sound).filter(is_meant).partition(is_level);
        if levels.iter().any(|&place| self.measure(place).is_change) {
            levels.retain(|&place| self.measure(place).is_change);
        }
        let readings = |place: Place| {
            self.steps(at, &words, place, shown, is_reversed).or_else(|| self.between_names(at, place, shown))
        };
        let (mut likely, mut possible) = (Vec::new(), Vec::new());
        for mut steps in
            levels.into_iter().filter(|_| !places.is_empty()).filter_map(readings).filter(|it| !it.is_empty())
        {
            likely.push(steps.remove(0));
            possible.extend(steps);
        }
        if !is_pinned && shown.is_none() {
            possible
                .extend(self.measured().filter(|&place| !self.measure(place).is_change).filter_map(readings).flatten());
        }
        // A column of changes tells of the one row that the words name.
        let from_nothing = |place: Place| {
            let row = self.named_rows(place.0, words.clone()).into_iter().exactly_one().ok()?;
            let cell = Cell::of(self.tables[place.0], place, row)?;
            (!self.measure(place).is_fall && !lean::is_pace(self.tokens.word(at)))
                .then(|| vec![(Cell { value: 0.0, ..cell }, cell)])
        };
        if likely.is_empty() {
            likely = changes.into_iter().filter_map(from_nothing).collect();
        }
        (likely, possible)
    }

    /// Along a key that has no order of its own: "from A to G", or from one of two rows to the other.
    fn between_names(&self, at: usize, place: Place, shown: Option<Cell>) -> Option<Vec<Steps>> {
        let (table, clause) = (self.tables[place.0], self.layout.clause(at));
        let (index, _) = table.keys().exactly_one().ok()?;
        if let Some(to) =
            shown.filter(|to| to.place == place && table.rows().len() == 2 && self.tokens.word(at + 1) == "to")
        {
            return Some(vec![vec![(Cell::of(table, place, 1 - to.row)?, to)]]);
        }
        let [from, to] = self.mentions_of(place.0, index)[..] else { return None };
        let is_led_by =
            |start: usize, words| self.tokens.holds(start.saturating_sub(3).max(clause.start)..start, Words(words));
        let cell = |words: Range<usize>| {
            let row = self.named_rows(place.0, words).into_iter().exactly_one().ok()?;
            Cell::of(table, place, row)
        };
        let is_span = is_led_by(from.tokens.start, "from between") && is_led_by(to.tokens.start, "to and");
        is_span.then_some(vec![vec![(cell(from.tokens.clone())?, cell(to.tokens.clone())?)]])
    }

    /// The readings along one measure, the likeliest first.
    fn steps(
        &self,
        at: usize,
        words: &Range<usize>,
        place: Place,
        shown: Option<Cell>,
        is_reversed: bool,
    ) -> Option<Vec<Steps>> {
        let (tokens, table) = (&self.tokens[..], self.tables[place.0]);
        let mentions = || self.mentions.iter().filter(|mention| mention.table == place.0);
        let is_timed = table.keys().any(|(_, key)| key.field.is_some());
        let is_along = tokens.holds(self.layout.clause(at), Words("as with across")) || lean::is_double(tokens);
        let axis = table
            .axis()
            .filter(|key| is_along && (!is_timed || tokens[at..].iter().any(|token| key.stems.contains(&token.stem))));
        if (!is_timed && axis.is_none()) || table.source.kept_end(table.evidence).is_some() {
            return None;
        }
        let is_kept = |row: &usize| {
            table
                .keys()
                .filter(|(_, key)| key.field.is_none() && axis.is_none_or(|axis| axis.column != key.column))
                .all(|(index, key)| {
                    let nearest = mentions()
                        .filter(|m| m.dimension == index)
                        .min_by_key(|m| (!words.contains(&m.tokens.start), m.tokens.start.abs_diff(at)));
                    shown.map_or(nearest.is_none_or(|mention| key.holds(*row, &mention.keys)), |cell| {
                        key.of_row[cell.row] == key.of_row[*row]
                    })
                })
        };
        let order = |row: usize| {
            axis.map_or_else(|| table.moment(row), |key| vec![(key.position(row).unwrap_or(0.0) * 1e6) as i64])
        };
        let cells = table.rows().filter(is_kept).filter_map(|row| Cell::of(table, place, row));
        let mut series: Vec<Cell> = cells.sorted_by_key(|cell| order(cell.row)).collect();
        if series.len() < 2 || !series.iter().map(|cell| order(cell.row)).all_unique() {
            return None;
        }
        if is_reversed {
            series.reverse();
        }
        let dated =
            mentions().filter(|m| table.dimensions[m.dimension].field.is_some() && words.contains(&m.tokens.start));
        let dates: Vec<(usize, Vec<usize>)> = (dated.chunk_by(|mention| mention.tokens.start).into_iter())
            .map(|(start, fields)| {
                let fields = fields.collect_vec();
                (
                    start,
                    series
                        .iter()
                        .positions(|cell| fields.iter().all(|m| table.dimensions[m.dimension].holds(cell.row, &m.keys)))
                        .collect(),
                )
            })
            .collect();
        let last = series.len() - 1;
        let is_since = |start: usize| Words("since from after").has(tokens.before(start, 1));
        let target = shown.and_then(|shown| series.iter().position(|cell| cell.row == shown.row));
        let is_each = tokens.holds(words.clone(), Words("every each"));
        let streak = words.clone().find_map(|at| period::streak(tokens, at));
        let is_yearly = self.all().any(|at| {
            tokens.word(at) == "yoy"
                || (tokens.word(at) == "year"
                    && (tokens.holds(at + 2..at + 5, Words("year"))
                        || Words("earlier ago before").has(tokens.word(at + 1))))
        });
        let spans: Vec<(usize, usize)> = match (&dates[..], target) {
            (_, Some(to)) if is_yearly && streak.is_none() && !is_each => {
                let row = table.row_before(series[to].row, series.iter().map(|cell| cell.row).collect(), true)?;
                vec![(series.iter().position(|cell| cell.row == row)?, to)]
            }
            _ if let Some(length) = streak => {
                let ends = target.map_or(0..=last, |to| to..=to);
                let spans =
                    ends.map(|to| (to.saturating_sub(length), to)).filter(|(from, to)| to - from == length.min(last));
                spans.rev().collect()
            }
            ([], _) if axis.is_some() => vec![(0, last)],
            ([(_, first), (_, second)], _)
                if first.len() == 1 && second.len() == 1 && tokens.before(dates[1].0, 1) != "and"
                    || dates.len() == 2 && tokens.before(dates[0].0, 1) == "between" =>
            {
                let (first, second) = (*dates[0].1.first()?, *dates[1].1.first()?);
                vec![(first.min(second), first.max(second))]
            }
            ([(start, rows)], _) if is_each && is_since(*start) => vec![(*rows.last()?, last)],
            ([(start, rows)], _) if is_each && Words("until to through").has(tokens.before(*start, 1)) => {
                vec![(0, *rows.last()?)]
            }
            ([], Some(to)) if is_each || to == last => vec![(0, to), (to.checked_sub(1)?, to)],
            // "By 2014 it had grown to 5" may look back to any earlier time.
            (_, Some(to)) if tokens.holds(words.clone(), Words("by had has have since")) => {
                (0..to).rev().map(|from| (from, to)).collect()
            }
            (_, Some(to)) => vec![(to.checked_sub(1)?, to)],
            ([(start, rows)], _) if is_since(*start) => {
                vec![(*rows.last()?, last), (*rows.last()?, last.min(rows.last()? + 1))]
            }
            ([(_, rows)], _) if rows.len() == 1 => vec![(rows[0].checked_sub(1)?, rows[0])],
            ([], _) => vec![(0, last)],
            _ => return None,
        };

        let steps = |(from, to): (usize, usize)| match is_each || streak.is_some() {
            true => series[from..=to].iter().copied().tuple_windows().collect(),
            false => vec![(series[from], series[to])],
        };
        Some(spans.into_iter().map(steps).collect())
    }
}
