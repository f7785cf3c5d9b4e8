//! A measure that is high or low in the same part of the year or on the same days of the week, and the hours of the
//! day in which rows pile up.

use chrono::Datelike;
use itertools::Itertools;
use vouch_evidence::{Chart, ChartKind, Finding, FindingDraft, Kind, Querier, QueryFailed, Sentence, say};
use vouch_query::calendar::{MONTHS, WEEKDAYS};
use vouch_query::plan::{Grain, Part};
use vouch_query::{Expr, Measure as Aggregate, Plan, Unit, Value};

use super::clock::{Clock, Periods, day};
use super::cycle::Cycle;
use super::grid::{Grid, enough_ended};
use super::points::{Noise, Point, Points};
use super::shape::{Fit, Shape};
use super::source::{Source, is_followed};
use super::track::{Track, averaged, counted, is_total, relative_change, with_article};
use crate::study::{Dimension, Measure};
use crate::tally::Tally;
use crate::words::capitalised;
use crate::{Lead, Pattern, Proved, Study, Test, Writeup};

/// A season that is this unlikely by chance is taken out of a series before its shape is sought.
const WORTH_REMOVING: f64 = 0.01;

/// Within one year, months that a trend, a shift or a spike describes this well are no season.
const OTHER_SHAPE: f64 = 0.75;

/// And this well, even where they are too few to confirm it.
const PLAIN_SHAPE: f64 = 0.9;

/// A gap of more times the other periods' level is not given as a percentage.
const WIDEST_GAP: f64 = 10.0;

/// A smaller pattern is real only because the table is large.
const SMALLEST_EFFECT: f64 = 0.03;

/// That work follows the working week is seldom news.
const NEWS_IN_WEEKDAY_COUNTS: f64 = 0.6;

const QUARTERS: [&str; 4] = ["Q1", "Q2", "Q3", "Q4"];
const OTHERS: &str = "the others";
const MARKED: &str = "marked";
const GAP: &str = "gap";

#[derive(Clone, Debug)]
pub struct Season {
    rows: Plan,
    measure: Aggregate,
    subject: String,
    more_is_better: Option<bool>,
    part: Part,
    /// Gives the value of each of `positions`.
    key: Expr,
    /// Each with its name, in the calendar's order.
    positions: Vec<(Value, String)>,
    /// Places in `positions`.
    marked: Vec<usize>,
    is_peak: bool,
    /// Counts the months, weeks or days that a total is spread over, and says which.
    occasions: (Expr, &'static str),
    /// It was seen in both halves of the data.
    repeats: bool,
}

/// A season's words, apart from why it matters.
pub struct Told {
    pub headline: Sentence,
    pub explanation: Vec<Sentence>,
    pub chart: Chart,
    gap: Option<Sentence>,
}

fn part_of(grain: Option<Grain>) -> Option<(Part, &'static [&'static str])> {
    match grain? {
        Grain::Quarter => Some((Part::Quarter, &QUARTERS)),
        Grain::Month => Some((Part::Month, &MONTHS)),
        Grain::Day => Some((Part::Weekday, &WEEKDAYS)),
        _ => None,
    }
}

/// The yearly cycle of quarters or months, or the weekly cycle of days, and the position at which the periods start.
pub fn cycle(periods: &Periods, points: &Points) -> Option<(Cycle, usize)> {
    let ((part, names), start) = (part_of(periods.grain)?, day(periods.whole.first()?.start));
    let first = match part {
        Part::Quarter => start.quarter() - 1,
        Part::Month => start.month0(),
        _ => start.weekday().num_days_from_monday(),
    } as usize;
    Some((Cycle::in_series(points, first, names.len())?, first))
}

/// The points with any season taken out, and whether there was one.
pub fn without_season(periods: &Periods, points: Points) -> (Points, bool) {
    match cycle(periods, &points).filter(|(cycle, _)| cycle.corrected() < WORTH_REMOVING) {
        Some((cycle, first)) => (points.without(&cycle.baseline(first, points.points.len())), true),
        None => (points, false),
    }
}

impl Season {
    /// The season of a track whose periods are months or days.
    pub fn of(track: &Track, cycle: &Cycle) -> Option<Self> {
        let (part, names) = part_of(track.periods.grain)?;
        // A month holds four weekly rows or five, and from 28 to 31 daily ones.
        let is_uneven = |finest: &Grain| *finest == Grain::Week || (*finest == Grain::Day && track.is_regular);
        let grain = track.clock.finest().filter(is_uneven).or(track.periods.grain)?;
        let whole = track.periods.span(0..track.periods.whole.len());
        Some(Self {
            rows: track.rows.clone().filter(track.clock.holds(whole)),
            measure: track.measure.clone(),
            subject: track.subject(),
            more_is_better: track.more_is_better,
            part,
            key: track.clock.expr.clone().part(part),
            positions: (1..).zip(names).map(|(number, name): (i32, _)| (number.into(), (*name).into())).collect(),
            marked: cycle.marked.clone(),
            is_peak: cycle.is_peak,
            occasions: (track.clock.key(Some(grain)).1.count_distinct(), grain.name()),
            repeats: true,
        })
    }

    fn noun(&self) -> &'static str {
        match self.part {
            Part::Quarter => "quarter",
            Part::Month => "month",
            Part::Hour => "hour",
            _ => "day",
        }
    }

    fn names(&self) -> Vec<String> {
        self.marked.iter().map(|&at| self.positions[at].1.clone()).collect()
    }

    /// `from June to August`, `in March and December`, `at weekends`.
    fn when(&self) -> String {
        let count = self.positions.len();
        let is_start = |&at: &usize| !self.marked.contains(&((at + count - 1) % count));
        let starts: Vec<usize> = self.marked.iter().copied().filter(is_start).collect();
        let in_order = (0..count).map(|step| (starts.first().unwrap_or(&0) + step) % count);
        let names: Vec<&String> =
            in_order.filter(|at| self.marked.contains(at)).map(|at| &self.positions[at].1).collect();
        match &names[..] {
            [first, _, .., last] if self.part == Part::Hour && starts.len() == 1 => {
                format!("in the hours from {first} to {last}")
            }
            [only] if self.part == Part::Hour => format!("in the hour from {only}"),
            _ if self.part == Part::Hour => format!("in the hours from {}", Sentence::list(names)),
            [first, _, .., last] if starts.len() == 1 => format!("from {first} to {last}"),
            _ if self.part != Part::Weekday => format!("in {}", Sentence::list(names)),
            [first, second] if [*first, *second] == [WEEKDAYS[5], WEEKDAYS[6]] => "at weekends".into(),
            _ => format!("on {}", Sentence::list(names.iter().map(|name| format!("{name}s")))),
        }
    }

    fn gist(&self) -> String {
        format!("{} ran {} {}", self.subject, if self.is_peak { "highest" } else { "lowest" }, self.when())
    }

    /// None when the figures over all rows go the other way.
    pub fn tell(&self, querier: &mut dyn Querier) -> Result<Option<Told>, QueryFailed> {
        let (Aggregate { name, expr, unit }, noun) = (&self.measure, self.noun());
        let value = if is_total(expr) { expr.clone() / self.occasions.0.clone() } else { expr.clone() };
        let rows = self.rows.clone().filter(self.key.clone().present());
        let is_marked = self.key.clone().one_of(self.marked.iter().map(|&at| self.positions[at].0.clone()));

        let sides = rows.clone().group(MARKED, is_marked.choose(1, 0)).output("measure", value.clone(), Unit::Plain);
        let side = |is: i32| Expr::field("measure").max().only_where(&Expr::field(MARKED).equals(is));
        let when = self.when();
        let plan = (sides.then().output(&when, side(1), unit.clone()).output(OTHERS, side(0), unit.clone())).output(
            GAP,
            relative_change(side(0), side(1)),
            Unit::Share,
        );
        let question = format!("How did {} {when} compare with the other {noun}s?", self.subject);
        let sides = querier.query(&question, &plan)?;
        let (own, others) = (sides.figure(0, &when), sides.figure(0, OTHERS));
        let is_higher = sides.number(0, &when).zip(sides.number(0, OTHERS)).map(|(own, others)| own > others);
        if is_higher != Some(self.is_peak) || own.to_string() == others.to_string() {
            return Ok(None);
        }

        let x = if self.part == Part::Weekday { "weekday" } else { noun };
        let inner = rows.group("position", self.key.clone()).output("measure", value, Unit::Plain);
        let cases = |then: &dyn Fn(usize) -> Expr| {
            let is_at = |at: usize| Expr::field("position").equals(self.positions[at].0.clone());
            Expr::Case((0..self.positions.len()).map(|at| (is_at(at), then(at))).collect(), None)
        };
        let y = if is_total(expr) && self.repeats { format!("{name} per {}", self.occasions.1) } else { name.clone() };
        let is_numbered = self.positions.iter().all(|(key, _)| key.as_f64().is_some());
        let order = if is_numbered { Expr::field("position") } else { cases(&|at| (at as i64).into()) };
        let plan = (inner.then().output(x, cases(&|at| self.positions[at].1.as_str().into()), Unit::Label))
            .output(&y, Expr::field("measure"), unit.clone())
            .ascending(order);
        let profile = querier.query(&format!("How did {} vary by {x}?", self.subject), &plan)?;

        let known = (0..profile.rows.len()).filter_map(|row| Some((row, profile.number(row, &y)?)));
        let Some(((low, _), (high, _))) = known.minmax_by(|a, b| a.1.total_cmp(&b.1)).into_option() else {
            return Ok(None);
        };
        let at = |row: usize| say!("{} ({})", profile.value(row, x).to_string(), profile.figure(row, &y));
        let mut explanation = vec![say!("The high point is {} and the low point {}.", at(high), at(low))];
        explanation.extend(match (self.repeats, self.part) {
            (true, _) => Some(say!("The pattern shows in both the earlier and the later half of the data.")),
            (false, Part::Month) => Some(say!("The data cannot show whether this repeats from year to year.")),
            (false, _) => None,
        });
        let own = match (is_total(expr), self.repeats) {
            (true, true) => say!("{} a {}", own, self.occasions.1),
            (true, false) => say!("{} each", own),
            (false, _) => own,
        };
        let rest = if self.part == Part::Weekday { "on other days".into() } else { format!("in the other {noun}s") };
        // A percentage of a temperature, or of a level near zero, means nothing.
        let has_a_base =
            !matches!(unit, Unit::Share | Unit::Percent) && !matches!(unit, Unit::Named(it) if it.starts_with('°'));
        let has_gap = has_a_base && sides.number(0, GAP).is_some_and(|gap| gap > -1.0 && gap < WIDEST_GAP);
        Ok(Some(Told {
            headline: say!("{}, at {} against {} {}.", self.gist(), own, others, rest).capitalised(),
            explanation,
            chart: Chart {
                highlight: self.names(),
                ..Chart::new(ChartKind::Bar, &profile.id, capitalised(&self.gist()), x, &y)
            },
            gap: has_gap.then(|| sides.magnitude(0, GAP)),
        }))
    }

    fn advice(&self, gap: Option<Sentence>) -> (Sentence, String) {
        let (subject, when, noun) = (&self.subject, self.when(), self.noun());
        let earlier = match self.part {
            Part::Quarter | Part::Month => "a year earlier",
            Part::Hour => "of other days",
            _ => "of other weeks",
        };
        let way = if self.is_peak { "above" } else { "below" };
        let misjudged = match gap {
            Some(gap) => say!("The level {} is {} {} that of the other {}s", &when, gap, way, noun),
            None => say!("A single figure for every {} misstates {} {}", noun, subject, &when),
        };
        match self.more_is_better.map(|better| better != self.is_peak) {
            Some(true) => (
                say!("{}, so that is when there is most to put right.", misjudged),
                format!("Find what is different {when}, and prepare for its effect on {subject} in advance."),
            ),
            _ if is_total(&self.measure.expr) && self.is_peak => (
                say!("{}, so a plan that spreads the total evenly falls short then.", misjudged),
                format!("Plan for the peak in {subject} {when}, and judge results against the same {noun} {earlier}."),
            ),
            _ => (
                say!("{}, so a change from one {} to the next can mislead.", misjudged, noun),
                format!("Set expectations for {subject} {noun} by {noun}, with a separate one {when}."),
            ),
        }
    }
}

impl Pattern for Season {
    fn search(study: &Study) -> Vec<Lead> {
        let clock = study.times.first().and_then(Clock::new);
        let targets = study.targets().iter().filter(|target| is_followed(study, target) && !target.is_cumulative);
        let is_counted = study.count_importance > 0.0 && !study.is_regular();
        let sources: Vec<Source> =
            targets.map(|target| Source::Level(target, None)).chain(is_counted.then_some(Source::Rows)).collect();
        let mut leads = Vec::new();
        let is_quarterly = clock.as_ref().is_some_and(|clock| clock.finest() == Some(Grain::Quarter));
        for grain in [if is_quarterly { Grain::Quarter } else { Grain::Month }, Grain::Day] {
            let Some((part, names)) = part_of(Some(grain)) else { continue };
            let dated =
                study.times.first().zip(clock.as_ref()).filter(|(_, it)| it.finest().is_some_and(|of| of <= grain));
            let grid = dated.map(|(axis, it)| Grid::new(study, axis, it, it.periods_in(it.covered, Some(grain))));
            let by = dimension(study, part);
            match (grid, by) {
                (Some(grid), _) if Cycle::can_repeat(grid.periods.whole.len(), names.len()) => {
                    leads.extend(sources.iter().filter_map(|&source| repeating(&grid, by, source)));
                }
                // The counts of a single year are told as a trend, a shift or a spike, which allow for partial months.
                (grid, Some(by)) if study.is_season(by) => {
                    let is_told_otherwise = |source: &Source| {
                        let fit = |grid: &Grid| Fit::best(&source.points(grid));
                        let is_close = |fit: Fit| {
                            fit.best.shape != Shape::Swings
                                && (study.is_series || fit.corrected() < 1e-3 || fit.closeness() >= PLAIN_SHAPE)
                                && (fit.closeness() >= OTHER_SHAPE || study.is_series && fit.is_close())
                        };
                        grid.as_ref().is_some_and(|grid| source.target().is_none() || fit(grid).is_some_and(is_close))
                    };
                    let sources = sources.iter().filter(|source| !is_told_otherwise(source));
                    leads.extend(sources.filter_map(|source| in_one_cycle(study, by, source.target())));
                }
                _ => {}
            }
        }
        // A measure by the hour is a scale like any other, and is searched as one.
        let hours = dimension(study, Part::Hour).filter(|by| is_counted && !by.is_binned);
        leads.extend(hours.and_then(|by| in_one_cycle(study, by, None)));
        leads
    }

    fn prove(&self, _study: &Study, querier: &mut dyn Querier) -> Proved {
        let Some(Told { headline, explanation, chart, gap }) = self.tell(querier)? else { return Ok(None) };
        let (why_it_matters, action) = self.advice(gap);
        let hypothesis = format!("{}.", chart.title);
        let rest = Finding { chart: Some(chart), action: Some(action), ..Finding::default() };
        Ok(Some(Writeup { hypothesis, draft: FindingDraft { headline, explanation, why_it_matters, rest } }))
    }
}

/// A column of its own where there is one, and else the part of the main time axis.
fn dimension(study: &Study, part: Part) -> Option<&Dimension> {
    let is_derived = |by: &Dimension| matches!(by.expr, Expr::Part(..));
    let is_main = |by: &Dimension| study.times.first().is_some_and(|axis| axis.columns == by.columns);
    let candidates = study
        .dimensions
        .iter()
        .filter(|by| by.part == Some(part) && (!is_derived(by) || is_main(by) || part == Part::Hour));
    candidates.min_by_key(|by| is_derived(by))
}

fn repeating(grid: &Grid, by: Option<&Dimension>, source: Source) -> Option<Lead> {
    let (study, points) = (grid.study, source.points(grid));
    // A flag for December is always highest in December.
    if source.target().zip(by).is_some_and(|(target, by)| target.is_flag() && study.by_definition(target, by)) {
        return None;
    }
    let (cycle, _) = cycle(&grid.periods, &points)?;
    study.tried(cycle.comparisons);
    let test =
        Test::pass(study, Kind::Season, source.target(), "Test of a repeating cycle", cycle.p, 2 * cycle.comparisons)?;
    let is_weekly = grid.periods.grain == Some(Grain::Day);
    // Days that never have a row are days off.
    if source.target().is_none() && !cycle.is_peak && cycle.marked.iter().any(|&at| cycle.profile.points[at].sum == 0.0)
    {
        return None;
    }
    let target = source.told(grid);
    let season = Season::of(&source.track(grid, target), &cycle)?;
    let news = if is_weekly && source.target().is_none() { NEWS_IN_WEEKDAY_COUNTS } else { 1.0 };
    let importance = source.importance(study, target) * news;
    Some(lead(study, season, &cycle, importance, target)?.by(by.map_or(grid.axis, |by| by)).tested(test))
}

/// From a column of months, weekdays or hours alone.
fn in_one_cycle(study: &Study, by: &Dimension, target: Option<&Measure>) -> Option<Lead> {
    let profile = match target {
        Some(target) if study.by_definition(target, by) => return None,
        Some(target) => {
            let tallies = Tally::by(target, by.codes.iter().map(|&code| code.into()), by.levels.len());
            let all: Tally = tallies.iter().copied().sum();
            let ranks = Noise::Ranks { variance: all.spread() / all.rows, skew: target.skew };
            Points {
                points: tallies.iter().map(|tally| Point { weight: tally.rows, sum: tally.score }).collect(),
                noise: if target.is_binary { Noise::Events } else { ranks },
                deflation: study.deflation(target, by),
            }
        }
        // With no dates, a month or a day that is missing may only show where the data starts or ends.
        None if by.levels.len() < if by.part == Some(Part::Month) { MONTHS.len() } else { WEEKDAYS.len() } => {
            return None;
        }
        None => Points {
            points: by.levels.iter().map(|level| Point { weight: 1.0, sum: level.rows as f64 }).collect(),
            noise: Noise::Arrivals,
            deflation: study.deflation_of_counts(by),
        },
    };
    // The quiet hours are only those in which a place opens and closes.
    let is_hourly = by.part == Some(Part::Hour);
    let cycle = Cycle::in_profile(profile).filter(|cycle| cycle.is_peak || !is_hourly)?;
    if target.is_some_and(|it| it.is_duration() && have_not_ended(it, by, &cycle.marked)) {
        return None;
    }
    let label = |at: usize| if is_hourly { by.hour(at) } else { by.levels[at].label.clone() };
    study.tried(cycle.comparisons);
    let name = target.map_or("Exact binomial test", Measure::test_name);
    let test = Test::pass(study, Kind::Season, target, name, cycle.p, 2 * cycle.comparisons)?;
    let measure = target.map_or_else(|| counted(study), |target| averaged(study, target));
    let season = Season {
        rows: study.plan(),
        subject: with_article(&measure.name),
        measure,
        more_is_better: target.and_then(|target| target.more_is_better),
        part: by.part?,
        key: by.expr.clone(),
        positions: by.levels.iter().enumerate().map(|(at, level)| (level.value.clone(), label(at))).collect(),
        marked: cycle.marked.clone(),
        is_peak: cycle.is_peak,
        occasions: (by.expr.clone().count_distinct(), ""),
        repeats: false,
    };
    let importance = target.map_or(study.count_importance * NEWS_IN_WEEKDAY_COUNTS, |target| target.importance);
    Some(lead(study, season, &cycle, importance, target)?.by(by).tested(test))
}

/// In the last month only the quickest cases may have ended, which makes it look fast.
fn have_not_ended(duration: &Measure, by: &Dimension, levels: &[usize]) -> bool {
    let tallies = Tally::by(duration, by.codes.iter().map(|&code| code.into()), by.levels.len());
    let ended: Vec<f64> = tallies.iter().zip(&by.levels).map(|(it, level)| it.rows / level.rows as f64).collect();
    let enough = enough_ended(&ended);
    levels.iter().any(|&level| ended[level] < enough)
}

fn lead(study: &Study, season: Season, cycle: &Cycle, importance: f64, target: Option<&Measure>) -> Option<Lead> {
    // A series has no more rows than periods, so its season is plain to see even where its level dwarfs it.
    let is_plain = study.is_series && season.repeats && season.part != Part::Weekday;
    let effect = Some(cycle.profile.effect(cycle.explained, study.rows as f64))
        .filter(|it| *it >= SMALLEST_EFFECT || is_plain)?;
    let spelt = |&at: &usize| season.positions[at].0.as_str().unwrap_or(&season.positions[at].1).to_owned();
    let names: Vec<String> = season.marked.iter().map(spelt).take(3).filter(|_| season.part != Part::Hour).collect();
    let lead = Lead::new(Kind::Season, importance, target.map_or(effect, |it| it.weigh(effect)), season).naming(names);
    Some(target.into_iter().fold(lead, |lead, target| lead.of(target)))
}
