//! Two columns measure one thing, before and after or for two sides, and one runs above the other in the same rows.

use itertools::Itertools;
use vouch_evidence::{Chart, ChartKind, Finding, FindingDraft, Kind, Querier, say};
use vouch_query::names::{self, WordList};
use vouch_query::roles::{self, hints};
use vouch_query::{Expr, Unit};

use crate::study::{Measure, ROWS_COMPARED};
use crate::words::{self, capitalised};
use crate::{Lead, Pattern, Proved, Study, Test, Writeup, stats};

const MOST_PAIRED: usize = 30;
/// Means further apart than this many times are of different things.
const LIKE_SIZE: f64 = 1.7;
const MOST_GROWTH: f64 = 4.0;
/// With less in common than this, only a table that is known not to be noise has its columns paired.
const RELATED: f64 = 0.3;
const LEAST_EFFECT: f64 = 0.1;
/// That two columns differ gives a reader less to act on than what drives them.
const WORTH: f64 = 0.9;

/// Columns that differ in one of these are the bounds, the stages or the versions of one figure.
const FACETS: WordList = WordList(
    "low high lower upper start end open close first last departure arrival gross net total raw in out top bottom \
     day evening night city highway standard sla sd x y z",
);
const EARLIER: WordList = WordList("pre before old previous prior baseline initial");
const LATER: WordList = WordList("post after current final");

const SIDE: &str = "which_is_higher";

#[derive(Debug)]
pub(crate) struct Pair {
    /// Places in the study's measures. The second is the later one, or else the higher.
    measures: [usize; 2],
    is_change: bool,
    is_second_higher: bool,
}

impl Pattern for Pair {
    fn search(study: &Study) -> Vec<Lead> {
        let is_plain = |it: &Measure| !it.is_binary && it.sources.len() == 1 && !study.is_from_parent(it);
        let plain = study.measures.iter().enumerate().filter(|(_, it)| is_plain(it)).take(MOST_PAIRED);
        let by_stem = plain.flat_map(|(at, it)| stems(it).into_iter().map(move |(stem, side)| (stem, (at, side))));
        let sets = by_stem.into_group_map().into_iter().sorted().filter_map(|(_, set)| Self::among(&set));
        let pairs = sets.filter(|it| it.are_of_a_size(study)).collect_vec();
        let tried = pairs.len();
        study.tried(tried);
        pairs.into_iter().filter_map(|it| it.test(study, tried)).collect()
    }

    fn prove(&self, study: &Study, querier: &mut dyn Querier) -> Proved {
        let ([first, second], nouns) = (self.measures.map(|at| &study.measures[at]), study.nouns());
        let [lower, higher] = if self.is_second_higher { [first, second] } else { [second, first] };
        let both = study.plan().filter(first.known()).filter(second.known());
        let is_above = |a: &Measure, b: &Measure| (a.expr.clone() - b.expr.clone()).above(0);
        let (gap, unit) = (study.mean(higher.expr.clone() - lower.expr.clone()), higher.unit.of_a_difference());
        let [of_first, of_second] = [first, second].map(|it| words::column(&it.label));
        let plan = (both.clone().output(&of_first, study.mean(first.expr.clone()), first.unit.clone()))
            .output(&of_second, study.mean(second.expr.clone()), second.unit.clone())
            .output("gap", gap, unit)
            .output("share_this_way", study.mean(is_above(higher, lower).indicator()), Unit::Share)
            .output("share_the_other_way", study.mean(is_above(lower, higher).indicator()), Unit::Share)
            .output("compared", study.count(), Unit::Count);
        let means = querier.query(&format!("How does {} compare with {}?", second.name, first.name), &plan)?;
        let figure = |column: &str| means.figure(0, column);
        let (before, after) = (figure(&of_first), figure(&of_second));
        if means.number(0, "gap") <= Some(0.0) || before.to_string() == after.to_string() {
            return Ok(None);
        }

        let side = |a: &Measure, b| (is_above(a, b), a.name.as_str().into());
        let side = Expr::Case(vec![side(higher, lower), side(lower, higher)], Some(Box::new("neither".into())));
        let count = words::column(&nouns);
        let plan = both.group(SIDE, side).output(&count, study.count(), Unit::Count).descending(study.count());
        let counts = querier.query(&format!("In how many {nouns} is each the higher?"), &plan)?;

        let (subject, direction) = (study.says(second, "is"), if self.is_second_higher { "higher" } else { "lower" });
        let headline = say!("{} {}, against {} for {}.", subject, after, before, &first.name);
        let explanation = vec![say!(
            "Of the {} {} that have both, it is {} in {} and the other way round in {}.",
            figure("compared"),
            &nouns,
            direction,
            figure("share_this_way"),
            figure("share_the_other_way")
        )];
        let noun = if self.is_change { "change" } else { "gap" };
        let why_it_matters = say!(
            "Both figures are of the same {}, so the {} of {} is not down to which were counted.",
            &nouns,
            noun,
            figure("gap")
        );
        let title = format!("{} runs above {}", capitalised(&higher.name), lower.name);
        let rest = Finding {
            chart: Some(Chart {
                highlight: vec![higher.name.clone()],
                ..Chart::new(ChartKind::Bar, &counts.id, &title, SIDE, &count)
            }),
            action: Some(format!(
                "Look at the {nouns} where {} is the higher, to see what sets them apart.",
                lower.name
            )),
            ..Finding::default()
        };
        Ok(Some(Writeup {
            hypothesis: format!("{title}."),
            draft: FindingDraft { headline, explanation, why_it_matters, rest },
        }))
    }
}

impl Pair {
    /// From measures whose names differ in one word, each with that word. Of several times, it takes the first and the
    /// last. Otherwise more than two are a battery of different things.
    fn among(set: &[(usize, String)]) -> Option<Self> {
        let times = set.iter().filter_map(|(at, side)| Some((time_of(side)?, *at))).minmax().into_option();
        let (measures, is_change) = match (times, set) {
            (Some((first, last)), _) if first.0 < last.0 => ([first.1, last.1], true),
            (None, [(a, first), (b, second)]) if is_party(first) && is_party(second) => ([*a, *b], false),
            _ => return None,
        };
        Some(Self { measures, is_change, is_second_higher: true })
    }

    fn are_of_a_size(&self, study: &Study) -> bool {
        let [a, b] = self.measures.map(|at| &study.measures[at]);
        a.unit == b.unit && a.is_on_a_scale_with(b, if self.is_change { MOST_GROWTH } else { LIKE_SIZE })
    }

    /// The sign test.
    fn test(mut self, study: &Study, pairs: usize) -> Option<Lead> {
        let [a, b] = self.measures.map(|at| &study.measures[at]);
        let gaps = || a.values.iter().zip(&b.values).map(|(a, b)| b - a).filter(|gap| !gap.is_nan());
        let [up, down] = [1.0, -1.0].map(|sign| gaps().filter(|gap| sign * gap > 0.0).count() as f64);
        let (effect, rows) = ((up - down).abs() / gaps().count() as f64, study.rows.min(ROWS_COMPARED));
        // What never goes the other way is a part and its whole.
        let is_rule = up.min(down) == 0.0 && !self.is_change;
        let is_related = stats::correlation(&a.scores[..rows], &b.scores[..rows]) >= RELATED;
        if is_rule || effect < LEAST_EFFECT || !(is_related || study.contrasts().has_pattern) {
            return None;
        }
        let deflation = study.deflation(a, b);
        let p = stats::binomial((up.max(down) / deflation) as u64, ((up + down) / deflation).ceil() as u64, 0.5);
        let speakers = [a, b].into_iter().filter_map(|it| study.measure_of(it.family));
        let main = speakers.max_by(|a, b| a.importance.total_cmp(&b.importance))?;
        let test = Test::pass(study, Kind::Gap, Some(main), "Sign test", p, pairs)?;
        if self.is_change {
            self.is_second_higher = up > down;
        } else if down > up {
            self.measures.reverse();
        }
        let [first, second] = self.measures.map(|at| &study.measures[at]);
        Some(Lead::new(Kind::Gap, main.importance * WORTH, main.weigh(effect), self).of(second).by(first).tested(test))
    }
}

/// Its name with each word left out in turn, and that word. Digits at the end of a word are one of their own.
fn stems(measure: &Measure) -> Vec<(Vec<String>, String)> {
    let split = |term: &String| {
        let (word, digits) = term.split_at(term.trim_end_matches(|c: char| c.is_ascii_digit()).len());
        [word, digits].into_iter().filter(|it| !it.is_empty()).map(str::to_owned).collect_vec()
    };
    let words = names::terms(&measure.columns[0]).iter().flat_map(split).collect_vec();
    let without = |at: usize| {
        let mut stem = words.clone();
        let side = std::mem::take(&mut stem[at]);
        stem.iter().any(|word| word.len() > 1 && word.starts_with(char::is_alphabetic)).then_some((stem, side))
    };
    (0..words.len()).filter_map(without).collect()
}

/// The place in time that a word gives: a year, `pre`, `post`.
fn time_of(word: &str) -> Option<u16> {
    match word.parse() {
        Ok(year @ (50..100 | 1800..2200)) => Some(year),
        _ if EARLIER.has(word) => Some(0),
        _ => LATER.has(word).then_some(u16::MAX),
    }
}

/// Does a word say whose a figure is, and not what is measured?
fn is_party(word: &String) -> bool {
    let is_facet = FACETS.has(word) || hints::SECONDARY.has(word) || word.starts_with(char::is_numeric);
    !is_facet && !roles::is_measure(std::slice::from_ref(word))
}
