//! A measure rises or falls along a scale.

use std::ops::Range;

use itertools::Itertools;
use vouch_evidence::{Finding, FindingDraft, Kind, Querier, QueryFailed, Sentence, say};
use vouch_query::plan::Part;
use vouch_query::{Expr, Unit, Value};

use crate::contrast::{Bars, Breakdown, Contrast, SHARE_OF_ROWS, SHARE_OF_TOTAL, by_band, follow_ups};
use crate::lead::Bar;
use crate::study::{Dimension, Measure, Order};
use crate::words::Phrase;
use crate::{Lead, Pattern, Proved, Study, Writeup, stats, words};

const FEW_ROWS: usize = 120;
const SLOPE: &str = "change_per_step";

#[derive(Debug)]
pub(crate) struct Relation(Contrast);

/// The rank correlation, with the rows of a bin tied.
pub(crate) fn test(study: &Study, breakdown: &Breakdown, bar: Bar) -> Option<Contrast> {
    let ((target, by), all) = (breakdown.parts(study), breakdown.all);
    if breakdown.tallies.iter().filter(|tally| tally.rows > 0.0).count() < 3 {
        return None;
    }
    let (mut before, mut covariance, mut spread) = (0.0, 0.0, 0.0);
    for tally in &breakdown.tallies {
        let rank = before + (tally.rows - all.rows) / 2.0;
        (before, covariance, spread) =
            (before + tally.rows, covariance + rank * tally.score, spread + rank * rank * tally.rows);
    }
    // The few bins of a small table would blur its ranks.
    let exact = study.measure_of(by.id).filter(|it| !it.is_flag() && !it.is_binary && study.rows < FEW_ROWS);
    let r =
        exact.map_or(covariance / (spread * all.spread()).sqrt(), |by| stats::correlation(&by.scores, &target.scores));
    // The challenges compare the two halves of the scale.
    let off_centre = |cut: &usize| (breakdown.sum(0..*cut).rows - all.rows / 2.0).abs();
    let middle = (1..breakdown.tallies.len()).min_by(|a, b| off_centre(a).total_cmp(&off_centre(b)))?;
    let upper = breakdown.sum(middle..breakdown.tallies.len());
    // A few events among a few far-out rows can fake a correlation, and an exact test of the halves cannot be fooled so.
    let is_lopsided = target.skew.abs() > 1.0 && upper.rows.min(all.rows - upper.rows) < 0.25 * all.rows;
    let exact = if is_lopsided { upper.against_rest(all, target, breakdown.deflation).p } else { 0.0 };
    let p = stats::correlation_test(r, all.rows / breakdown.deflation).max(exact);
    let test = bar.test(study, Kind::Relation, target, "Rank correlation", p, 1)?;
    let contrast =
        breakdown.contrast(Kind::Relation, (middle..breakdown.tallies.len()).collect(), r.abs(), false, test);
    (contrast.is_higher == (r > 0.0)).then_some(contrast)
}

impl Pattern for Relation {
    fn search(study: &Study) -> Vec<Lead> {
        let mut leads = study.leads_of(Kind::Relation, Self);
        leads.iter_mut().for_each(|lead| lead.values.clear());
        leads
    }

    fn prove(&self, study: &Study, querier: &mut dyn Querier) -> Proved {
        let (contrast, (target, by)) = (&self.0, self.0.parts(study));
        let Some((bars, bands)) = by_band(study, querier, target, by, &[])? else { return Ok(None) };
        let (values, last) = (bars.values(), bands.len() - 1);
        let (low, high) = (bars.figure(0), bars.figure(last));
        if (values[last] > values[0]) != contrast.is_higher || low.to_string() == high.to_string() {
            return Ok(None);
        }
        let [start, end] = [0, last].map(|band| study.phrase(by, &bands[band].clone().collect_vec()));
        let moves = if contrast.is_higher { "rises" } else { "falls" };
        let course = study.says(target, moves);
        let (title, opening) = match by.part {
            Some(Part::Hour) => (format!("{course} through the day"), format!("{course} through the day,")),
            _ => (format!("{course} with {}", by.name), course),
        };
        // The second end leaves out what the first has said.
        let at_end = match end.inside.strip_prefix(&format!("for {} ", study.nouns())) {
            Some(rest) => format!("for those {rest}"),
            None if end.inside == format!("where {}", end.clause) => {
                format!("where {} {}", if words::is_many(by) { "they are" } else { "it is" }, end.label)
            }
            None => end.inside.clone(),
        };
        let headline = say!("{} from {} {} to {} {}.", opening, low, &start.inside, high, at_end);
        let [first_rows, last_rows] = [0, last].map(|row| bars.evidence.figure(row, &bars.count));
        let sizes = say!("Those two ends hold {} and {} {}", first_rows, last_rows, study.nouns());
        let path = Path::of(&values);
        let explanation = vec![say!("{}{}.", sizes, path.clause(moves)), contrast.challenge.outcome(study)];
        let worse =
            target.more_is_better.map(|is_good| if is_good == contrast.is_higher { (&start, 0) } else { (&end, last) });
        let rest = Finding {
            chart: Some(bars.chart(title.clone(), Vec::new())),
            action: Some(
                match worse.filter(|_| target.more_is_better == Some(false) || !target.adds_up() || target.is_flag()) {
                    Some((worse, _)) => format!("Start with {} when working on the {}.", worse.subject, target.label),
                    None => format!("Allow for {} when comparing {} on {}.", by.name, study.nouns(), target.name),
                },
            ),
            follow_ups: follow_ups(study, target, by),
            ..Finding::default()
        };
        let why_it_matters = match worse.and_then(|worse| burden(study, target, &bars, worse)) {
            None if !matches!(path, Path::Steep { .. }) => {
                rule_of_thumb(study, querier, (target, by), [&bands[0], &bands[last]])?
            }
            burden => burden,
        };
        let why_it_matters = why_it_matters.unwrap_or_else(|| caution(target, by, path));
        Ok(Some(Writeup {
            hypothesis: format!("{title}."),
            draft: FindingDraft { headline, explanation, why_it_matters, rest },
        }))
    }
}

/// How the bands between the ends behave.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Path {
    Unknown,
    Uneven,
    Even,
    /// Most of the change is in the first step, or the last.
    Steep {
        at_first: bool,
    },
}

impl Path {
    fn of(values: &[f64]) -> Self {
        let whole = values[values.len() - 1] - values[0];
        let steps = values.windows(2).map(|pair| (pair[1] - pair[0]) / whole).collect_vec();
        match steps[..] {
            [] | [_] => Self::Unknown,
            _ if steps.iter().any(|step| *step <= 0.0) => Self::Uneven,
            [first, _, _, ..] if first > 0.5 => Self::Steep { at_first: true },
            [.., _, _, last] if last > 0.5 => Self::Steep { at_first: false },
            _ => Self::Even,
        }
    }

    fn clause(self, moves: &str) -> String {
        match self {
            Self::Unknown => String::new(),
            Self::Uneven => ", and the path between them is uneven".into(),
            Self::Even => format!(", and it {moves} at every step between them"),
            Self::Steep { at_first } => {
                format!(", and it {moves} at every step, most of all the {}", if at_first { "first" } else { "last" })
            }
        }
    }
}

/// Where harm adds up, how much of it the worse end of the scale holds. That end is at `row` of the evidence.
fn burden(study: &Study, target: &Measure, bars: &Bars, (worse, row): (&Phrase, usize)) -> Option<Sentence> {
    let total = study.shared_total(target).filter(|_| target.more_is_better == Some(false))?;
    let [share, of_total] = [SHARE_OF_ROWS, SHARE_OF_TOTAL].map(|column| bars.evidence.figure(row, column));
    let subject = words::capitalised(&worse.subject);
    Some(say!(
        "{} are {} of the whole but account for {} of {}, so they are where to start.",
        subject,
        share,
        of_total,
        total
    ))
}

/// The slope from one end of the scale to the other, for a round step of it. The ends' means give it, as a few far-out
/// rows would tilt a fitted line.
fn rule_of_thumb(
    study: &Study,
    querier: &mut dyn Querier,
    (target, by): (&Measure, &Dimension),
    ends: [&Range<usize>; 2],
) -> Result<Option<Sentence>, QueryFailed> {
    let value =
        |level: usize| by.levels[level].value.as_f64().filter(|_| by.order == Order::Numeric && by.part.is_none());
    let Some(span) = value(ends[1].start).zip(value(ends[0].end - 1)).map(|(high, low)| high - low) else {
        return Ok(None);
    };
    let step = 10_f64.powi((span / 1.5).log10().floor() as i32);
    let step = if matches!(by.levels[0].value, Value::Int(_)) { step.max(1.0) } else { step };
    let [low, high] = ends.map(|end| by.condition(&end.clone().collect_vec()));
    let rise = |mean: Expr| mean.clone().only_where(&high) - mean.only_where(&low);
    let (slope, unit) = target.difference(rise(study.average(target)) / rise(study.mean(by.expr.clone())) * step);
    let step = match by.unit {
        Unit::Share | Unit::Percent => words::exactly(step, &by.unit).replace("1%", "1 point").replace('%', " points"),
        _ => words::exactly(step, &by.unit),
    };
    let question = format!("How much does the {} change with each {step} of {}?", target.label, by.name);
    let evidence = querier.query(&question, &study.plan().filter(target.known()).output(SLOPE, slope, unit))?;
    Ok(evidence.number(0, SLOPE).filter(|slope| slope.is_finite()).map(|slope| {
        let (size, way) = (evidence.magnitude(0, SLOPE), if slope > 0.0 { "higher" } else { "lower" });
        let measured = if target.is_flag() { format!("the {}", target.label) } else { target.label.clone() };
        say!(
            "As a rule of thumb, expect {} to be {} {} for each rise of {} in {}.",
            measured,
            size,
            way,
            step,
            &by.name
        )
    }))
}

/// For a scale with no one slope.
fn caution(target: &Measure, by: &Dimension, path: Path) -> Sentence {
    let measured = target.label.trim_start_matches("average ");
    let measured = if target.is_flag() { format!("the {measured}") } else { measured.to_owned() };
    match path {
        Path::Steep { at_first } => {
            let (steep, flat) = if at_first { ("low", "high") } else { ("high", "low") };
            say!(
                "A step in {} says much more about {} at the {} end than at the {} end.",
                &by.name,
                measured,
                steep,
                flat
            )
        }
        _ => say!("A comparison of {} between groups will mislead unless it allows for {}.", measured, &by.name),
    }
}
