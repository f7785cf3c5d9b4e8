//! Checks "rose", "fell" and "down from".

use std::ops::Range;

use itertools::Itertools;

use super::Fault;
use super::bind::Cell;
use super::columns::Place;
use super::lean::{self, LOSSES, Lean};
use super::period;
use super::reading::Reading;
use super::text::{Around, Words};
use super::ties::Directions;

impl Reading<'_> {
    pub(super) fn check_trends(&self, cells: &[Option<Cell>], directions: &mut Directions) -> Result<(), Fault> {
        let tokens = &self.tokens[..];
        let verbs = self.all().filter_map(|at| {
            let lean = lean::course(tokens, at)?;
            let is_particle = Words("up down").has(tokens.word(at))
                && (lean::is_phrasal(tokens, at)
                    || !(Words("from on in").has(tokens.word(at + 1))
                        || Words("went goes gone going picked edged ticked moved crept trended")
                            .has(tokens.before(at, 1))
                        || self.figures.iter().any(|f| (at + 1..at + 3).contains(&f.start))));
            let before = (self.layout.phrase(at).start..at).rev().filter(|&at| tokens.word(at) != "-");
            let is_cause = before.take(6).any(|at| Words("as when").has(tokens.word(at)));
            let is_idle = is_particle
                || is_cause
                || Words("short into within below under behind").has(tokens.word(at + 1))
                || tokens.before(at, 1) == "to";
            let is_name = self.mentions.iter().any(|mention| mention.tokens.contains(&at))
                || self
                    .tables
                    .iter()
                    .flat_map(|table| table.keys())
                    .any(|(_, key)| key.stems.contains(&tokens[at].stem));
            (!is_idle && !is_name && !lean::is_denied(tokens, at) && !self.has_modal(self.layout.clause(at)))
                .then_some((at, lean))
        });
        let verbs: Vec<(usize, Lean)> = verbs.collect();
        for (index, &(at, lean)) in verbs.iter().enumerate() {
            let clause = self.layout.clause(at);
            let end = verbs
                .get(index + 1)
                .map_or(clause.end, |(next, _)| self.layout.phrase(*next).start.max(at + 1).min(clause.end));
            let start = if index == 0 { clause.start } else { self.layout.phrase(at).start };
            let steps = self.between_figures(at..end, cells).map(|step| vec![vec![step]]);
            let change = self.figures.iter().zip(cells).find_map(|(figure, cell)| {
                cell.filter(|cell| {
                    (self.layout.phrase(at).start..end).contains(&figure.start)
                        && self.measure(cell.place).is_change
                        && tokens.before(figure.start, 1) != "to"
                })
            });
            let word = self.words(at..at + 1);
            let sign = |cell: Cell| lean.side(self.measure(cell.place)).map_or(0.0, |side| f64::from(side as i8));
            if let Some(cell) = change.filter(|_| steps.is_none()) {
                if (cell.value * sign(cell) < 0.0) != self.measure(cell.place).is_fall {
                    return Err(Fault::new(format!("\"{word}\" is the wrong way round: {}", self.describe(cell))));
                }
                directions.confirmed.push(at);
                continue;
            }
            // "Despite the rebound" does not say when that was.
            let is_recalled = tokens.before(at, 1) == "the" && self.layout.phrase(at).end == at + 1;
            let readings =
                steps.or((is_recalled).then(Vec::new)).unwrap_or_else(|| self.along_rows(at, start..end, cells));
            // A loss or a gap that grows moves away from zero.
            let is_of_size = matches!(lean, Lean::More | Lean::Less)
                && (tokens.holds(start..at, LOSSES) || Words("widen narrow").has(&tokens[at].stem));
            let is_wrong = |(from, to): &&(Cell, Cell)| {
                let step = if is_of_size { to.value.abs() - from.value.abs() } else { to.value - from.value };
                step * sign(*to) <= 0.0 && sign(*to) != 0.0
            };
            let verdicts = readings.iter().map(|steps| {
                let Some((from, to)) = steps.iter().find(is_wrong) else { return Ok(()) };
                let cells = [from, to].into_iter().map(|cell| self.describe(*cell)).dedup().join(", and then ");
                Err(Fault::new(format!("\"{word}\" is not borne out: {cells}")))
            });
            directions.add(at, verdicts)?;
        }
        Ok(())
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
            (None, None) => None,
        }
    }

    /// The ways to read a rise or a fall along a table's time or its numbered key. Each is the steps that must all agree.
    fn along_rows(&self, at: usize, words: Range<usize>, cells: &[Option<Cell>]) -> Vec<Vec<(Cell, Cell)>> {
        let levels = self.levels(cells);
        let shown = levels.iter().find(|(start, _)| (at..words.end).contains(start)).map(|(_, cell)| *cell);
        let spoken = [self.spoken_of(words.clone()), self.spoken_of(self.layout.clause(at))]
            .into_iter()
            .find(|places| !places.is_empty());
        let places = shown.map(|cell| vec![cell.place]).or(spoken).unwrap_or_default();
        let is_sound = |place: &Place| self.tables[place.0].unsound(place.1).is_none();
        let is_meant = |place: &Place| {
            places.is_empty()
                || places.iter().any(|&own| {
                    own == *place
                        || (self.measure(own).is_change || self.measure(*place).is_change)
                            && self.measure(own).shares_subject(self.measure(*place))
                })
        };
        let (changes, levels): (Vec<Place>, Vec<Place>) =
            self.measured().filter(is_sound).filter(is_meant).partition(|&place| self.measure(place).is_change);
        let levels = levels.into_iter().filter(|_| !places.is_empty());
        let readings: Vec<_> = levels
            .filter_map(|place| self.steps(at, &words, place, shown).or_else(|| self.between_names(at, place, shown)))
            .flatten()
            .collect();
        // A column of changes tells of the one row that the words name.
        let from_nothing = |place: Place| {
            let table = self.tables[place.0];
            let row = self.named_rows(place.0, words.clone()).into_iter().exactly_one().ok()?;
            let cell = Cell::of(table, place, row)?;
            (!self.measure(place).is_fall).then(|| vec![(Cell { value: 0.0, ..cell }, cell)])
        };
        if readings.is_empty() { changes.into_iter().filter_map(from_nothing).collect() } else { readings }
    }

    /// Along a key that has no order of its own: "from A to G", or from one of two rows to the other.
    fn between_names(&self, at: usize, place: Place, shown: Option<Cell>) -> Option<Vec<Vec<(Cell, Cell)>>> {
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

    fn steps(
        &self,
        at: usize,
        words: &Range<usize>,
        place: Place,
        shown: Option<Cell>,
    ) -> Option<Vec<Vec<(Cell, Cell)>>> {
        let (tokens, table) = (&self.tokens[..], self.tables[place.0]);
        let mentions = || self.mentions.iter().filter(|mention| mention.table == place.0);
        let is_timed = table.keys().any(|(_, key)| key.field.is_some());
        let with = (at..self.layout.clause(at).end).find(|&at| Words("as with across").has(tokens.word(at)));
        let axis = table.keys().find(|(_, key)| {
            let is_named = with.is_some_and(|with| tokens[with..].iter().any(|token| key.stems.contains(&token.stem)));
            is_named && key.field.is_none() && table.rows().all(|row| key.position(row).is_some())
        });
        if (!is_timed && axis.is_none()) || table.source.kept_end(table.evidence).is_some() {
            return None;
        }
        let is_kept = |row: &usize| {
            table
                .keys()
                .filter(|(_, key)| key.field.is_none() && axis.is_none_or(|(_, axis)| axis.column != key.column))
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
            axis.map_or_else(|| table.moment(row), |(_, key)| vec![(key.position(row).unwrap_or(0.0) * 1e6) as i64])
        };
        let cells = table.rows().filter(is_kept).filter_map(|row| Cell::of(table, place, row));
        let mut series: Vec<Cell> = cells.sorted_by_key(|cell| order(cell.row)).collect();
        if series.len() < 2 || !series.iter().map(|cell| order(cell.row)).all_unique() {
            return None;
        }
        if with.is_some_and(|with| (with..words.end).any(|at| lean::movement(tokens.word(at)) == Some(-1.0))) {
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
        let target = shown.and_then(|shown| series.iter().position(|cell| *cell == shown));
        let streak = words.clone().find_map(|at| period::streak(tokens, at));
        let spans: Vec<(usize, usize)> = match (&dates[..], target) {
            _ if let Some(length) = streak => {
                let ends = target.map_or(0..=last, |to| to..=to);
                ends.map(|to| (to.saturating_sub(length), to))
                    .filter(|(from, to)| to - from == length.min(last))
                    .collect()
            }
            ([], _) if axis.is_some() => vec![(0, last)],
            ([(_, first), (_, second)], _)
                if first.len() == 1 && second.len() == 1 && tokens.before(dates[1].0, 1) != "and"
                    || dates.len() == 2 && tokens.before(dates[0].0, 1) == "between" =>
            {
                let (first, second) = (*dates[0].1.first()?, *dates[1].1.first()?);
                vec![(first.min(second), first.max(second))]
            }
            (_, Some(to)) => vec![(to.checked_sub(1)?, to)],
            ([(start, rows)], _) if is_since(*start) => {
                vec![(*rows.last()?, last), (*rows.last()?, last.min(rows.last()? + 1))]
            }
            ([(_, rows)], _) if rows.len() == 1 => vec![(rows[0].checked_sub(1)?, rows[0])],
            ([], _) => vec![(0, last)],
            _ => return None,
        };
        let is_each = streak.is_some() || tokens.holds(words.clone(), Words("every each"));
        let steps = |(from, to): (usize, usize)| match is_each {
            true => series[from..=to].iter().copied().tuple_windows().collect(),
            false => vec![(series[from], series[to])],
        };
        Some(spans.into_iter().map(steps).collect())
    }
}
