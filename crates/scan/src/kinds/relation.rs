//! A measure rises or falls along a scale.

use itertools::Itertools;
use vouch_evidence::{Chart, Finding, FindingDraft, Kind, Querier, QueryFailed, Sentence, say};
use vouch_query::plan::Part;

use crate::budget::Bar;
use crate::contrast::{
    Bands, Bars, Breakdown, Contrast, SHARE_OF_ROWS, SHARE_OF_TOTAL, bands, by_band, follow_ups, slope,
};
use crate::study::Measure;
use crate::words::Phrase;
use crate::{Lead, Pattern, Proved, Study, Writeup, stats, words};

const FEW_ROWS: usize = 120;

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

/// A relation over all rows, from the lowest band of its scale to the highest.
pub(crate) struct Course {
    bars: Bars,
    bands: Bands,
    ends: [Phrase; 2],
    pub headline: Sentence,
}

impl Course {
    /// None where the ends are level, or differ the other way.
    pub fn query(contrast: &Contrast, study: &Study, querier: &mut dyn Querier) -> Result<Option<Self>, QueryFailed> {
        let (target, by) = contrast.parts(study);
        // Where nearly all rows are at one end, the few others still make a band.
        let edges = if bands(by, &[]).len() < 2 { &contrast.group.levels[..1] } else { &[] };
        let Some((bars, bands)) = by_band(study, querier, target, by, edges)? else { return Ok(None) };
        let (values, last) = (bars.values(), bands.len() - 1);
        let (low, high) = (bars.figure(0), bars.figure(last));
        if (values[last] > values[0]) != contrast.is_higher || low.to_string() == high.to_string() {
            return Ok(None);
        }
        let [start, end] = [0, last].map(|band| study.phrase(by, &bands[band].clone().collect_vec()));
        let moves = study.says(target, if contrast.is_higher { "rises" } else { "falls" });
        let opening = if by.part == Some(Part::Hour) { format!("{moves} {},", words::along(by)) } else { moves };
        // The second end leaves out what the first has said.
        let at_end = match end.inside.strip_prefix(&format!("for {} ", study.nouns())) {
            Some(rest) => format!("for those {rest}"),
            None if end.inside == format!("where {}", end.clause) => {
                format!("where {} {}", if words::is_many(by) { "they are" } else { "it is" }, end.label)
            }
            None => end.inside.clone(),
        };
        let headline = say!("{} from {} {} to {} {}.", opening, low, &start.inside, high, at_end);
        Ok(Some(Self { bars, bands, ends: [start, end], headline }))
    }

    pub fn chart(&self, title: String) -> Chart {
        self.bars.chart(title, Vec::new())
    }
}

impl Pattern for Relation {
    fn search(study: &Study) -> Vec<Lead> {
        let mut leads = study.leads_of(Kind::Relation, Self);
        leads.iter_mut().for_each(|lead| lead.values.clear());
        leads
    }

    fn prove(&self, study: &Study, querier: &mut dyn Querier) -> Proved {
        let (contrast, (target, by)) = (&self.0, self.0.parts(study));
        let Some(Course { bars, bands, ends: [start, end], headline }) = Course::query(contrast, study, querier)?
        else {
            return Ok(None);
        };
        let (values, last) = (bars.values(), bands.len() - 1);
        let moves = if contrast.is_higher { "rises" } else { "falls" };
        let title = format!("{} {}", study.says(target, moves), words::along(by));
        let [first_rows, last_rows] = [0, last].map(|row| bars.evidence.figure(row, &bars.count));
        let sizes = match first_rows.to_string() == last_rows.to_string() {
            true => say!("Each end holds {} {}", first_rows, study.counted(bars.evidence.number(0, &bars.count))),
            false => say!("Those two ends hold {} and {} {}", first_rows, last_rows, study.nouns()),
        };
        let explanation = vec![say!("{}{}.", sizes, shape(&values, moves)), contrast.challenge.outcome(study)];
        // Small sales are no fault to mend.
        let is_good = target.more_is_better.filter(|is_good| !is_good || target.is_flag() || !target.adds_up());
        let worse = is_good.map(|is_good| if is_good == contrast.is_higher { (&start, 0) } else { (&end, last) });
        let rest = Finding {
            chart: Some(bars.chart(title.clone(), Vec::new())),
            action: Some(match worse {
                Some((worse, _)) => format!("Start with {} when working on the {}.", worse.subject, target.label),
                None => format!("Allow for {} when comparing {} on {}.", by.name, study.nouns(), target.name),
            }),
            follow_ups: follow_ups(study, target, by),
            ..Finding::default()
        };
        let why_it_matters = match worse.and_then(|worse| burden(study, target, &bars, worse)) {
            Some(burden) => burden,
            None => slope::what_to_expect(study, querier, (target, by), [&bands[0], &bands[last]])?,
        };
        Ok(Some(Writeup {
            hypothesis: format!("{title}."),
            draft: FindingDraft { headline, explanation, why_it_matters, rest },
        }))
    }
}

/// How the bands between the ends behave.
fn shape(values: &[f64], moves: &str) -> String {
    let whole = values[values.len() - 1] - values[0];
    let steps = values.windows(2).map(|pair| (pair[1] - pair[0]) / whole).collect_vec();
    match steps[..] {
        [] | [_] => String::new(),
        _ if steps.iter().any(|step| *step < 0.0) => ", and the path between them is uneven".into(),
        _ if steps.contains(&0.0) => ", and it never turns back between them".into(),
        [first, _, _, ..] if first > 0.5 => format!(", and it {moves} at every step, most of all the first"),
        [.., _, _, last] if last > 0.5 => format!(", and it {moves} at every step, most of all the last"),
        _ => format!(", and it {moves} at every step between them"),
    }
}

/// Where harm adds up, how much of it the worse end of the scale holds. That end is at `row` of the evidence.
fn burden(study: &Study, target: &Measure, bars: &Bars, (worse, row): (&Phrase, usize)) -> Option<Sentence> {
    let total = study.shared_total(target).filter(|_| target.more_is_better == Some(false))?;
    // Of a ratio, the worse end may hold few of the chances, and so little of the total.
    let held = bars.evidence.number(row, SHARE_OF_TOTAL)?;
    (held > bars.evidence.number(row, SHARE_OF_ROWS)?.max(0.1)).then_some(())?;
    let [share, of_total] = [SHARE_OF_ROWS, SHARE_OF_TOTAL].map(|column| bars.evidence.figure(row, column));
    let subject = words::capitalised(&worse.subject);
    let (whole, among) =
        study.whole((0..bars.evidence.rows.len()).filter_map(|row| bars.evidence.number(row, &bars.count)).sum());
    Some(say!(
        "{} are {} of {} but account for {} of {}{}, so they are where to start.",
        subject,
        share,
        whole,
        of_total,
        total,
        among
    ))
}
