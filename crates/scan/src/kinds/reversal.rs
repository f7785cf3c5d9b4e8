//! A difference flips, vanishes or only appears once a third column is held fixed.

use itertools::Itertools;
use rayon::prelude::*;
use vouch_evidence::{Chart, ChartKind, Finding, FindingDraft, Kind, Querier, say};
use vouch_query::roles::hints;
use vouch_query::{Expr, Unit, Value};

use crate::budget::Bar;
use crate::contrast::{Breakdown, Cell, EXPLAINED_IN_MEANS, Group, Rival, Side, Sides, Split, bands, follow_ups};
use crate::study::{Dimension, Measure, Order};
use crate::{Lead, Pattern, Proved, Study, Test, Writeup, series, words};

/// A flip overturns what a reader would have believed.
const FLIP_WORTH: f64 = 2.3;
/// Among three numbers it often only shows that two columns overlap. So it does in a lesser measure, unless both are groups.
const LESSER_FLIP_WORTH: f64 = 1.3;
const HIDDEN_WORTH: f64 = 0.8;
/// Only a column this strong can drown another's effect in its own.
const STRONG_RIVAL: f64 = 0.4;
const LEAST_HIDDEN_EFFECT: f64 = 0.2;
/// A sure difference in what the rival leaves over can still be a sliver of the whole.
const LEAST_OVERALL_EFFECT: f64 = 0.06;
/// A plain gap this many times smaller than the true one is no gap at all.
const MOST_OVERTURNED: f64 = 3.0;
const MOST_CHARTED: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Turn {
    Flips,
    Vanishes,
    Appears { is_higher: bool },
}

#[derive(Debug)]
pub(crate) struct Reversal {
    target: usize,
    group: Group,
    rival: usize,
    turn: Turn,
}

impl Pattern for Reversal {
    fn search(study: &Study) -> Vec<Lead> {
        let contrasts = study.contrasts();
        let overturned = contrasts.found.iter().filter_map(|contrast| {
            let Rival { dimension, within } =
                contrast.challenge.rival.clone().filter(|rival| rival.within.is_gone())?;
            let (turn, worth, effect) = match within.is_flipped() {
                true => (
                    Turn::Flips,
                    flip_worth(contrast.parts(study), &study.dimensions[dimension]),
                    (contrast.effect * within.effect.abs()).sqrt(),
                ),
                false => (Turn::Vanishes, vanishing_worth(contrast.parts(study)), contrast.effect.min(0.35)),
            };
            let reversal = Self { target: contrast.target, group: contrast.group.clone(), rival: dimension, turn };
            Some(reversal.lead(study, worth, effect, contrast.test.clone()))
        });
        let hidden =
            contrasts.breakdowns.iter().take(study.main_targets()).filter(|_| contrasts.has_pattern).flat_map(|all| {
                let is_found = |it: &Breakdown| {
                    contrasts
                        .found
                        .iter()
                        .any(|found| (found.target, found.group.dimension) == (it.target, it.dimension))
                };
                let is_time = |it: &Breakdown| {
                    let (target, by) = it.parts(study);
                    is_axis(study, by)
                        && !study.is_series
                        && it.all.spread() > 0.0
                        && series::is_followed(study, target)
                };
                let quiet =
                    all.iter().filter(|it| (it.is_searched(study) && !is_found(it)) || is_time(it)).collect_vec();
                quiet
                    .par_iter()
                    .filter_map(|it| Self::hidden(study, it, all, Bar::Further(quiet.len())))
                    .collect::<Vec<_>>()
            });
        overturned.chain(hidden).collect()
    }

    fn prove(&self, study: &Study, querier: &mut dyn Querier) -> Proved {
        let (target, rival, phrase) =
            (&study.measures[self.target], &study.dimensions[self.rival], self.group.phrase(study));
        let condition = self.group.condition(study);
        let question = format!("How does the {} {} compare with the rest?", target.label, phrase.inside);
        let Some(sides) = Sides::query(study, querier, &question, Some(target), (condition.clone(), &phrase), None)?
        else {
            return Ok(None);
        };

        // Each group of the rival weighs by how many pairs of rows it lets be compared.
        let known = study.plan().filter(target.known()).filter(rival.expr.clone().present());
        let mut strata =
            known.clone().group("stratum", stratum(rival, &(0..rival.levels.len()).map(|it| it..it + 1).collect_vec()));
        for (side, rows) in [("inside", condition.clone()), ("outside", !condition.clone())] {
            strata = strata.output(side, study.average(target).only_where(&rows), Unit::Plain);
            strata = strata.output(format!("{side}_rows"), study.count().only_where(&rows), Unit::Count);
        }
        let [inside, outside, inside_rows, outside_rows] =
            ["inside", "outside", "inside_rows", "outside_rows"].map(Expr::field);
        let weight = inside_rows.clone() / (inside_rows.clone() + outside_rows.clone()) * outside_rows.clone();
        let weighted = |side: Expr| (side * weight.clone()).sum() / weight.clone().sum();
        let like_for_like = (strata.then().filter(inside_rows.above(0)).filter(outside_rows.above(0)))
            .output("group_like_for_like", weighted(inside.clone()), target.unit.clone())
            .output("rest_like_for_like", weighted(outside.clone()), target.unit.clone())
            .output("groups_compared", Expr::count_rows(), Unit::Count)
            .output("groups_above", Expr::count_rows().only_where(&inside.clone().above(outside.clone())), Unit::Count)
            .output("groups_below", Expr::count_rows().only_where(&inside.below(outside)), Unit::Count);
        let within =
            querier.query(&format!("What is left of the gap with {} held fixed?", rival.name), &like_for_like)?;
        let gaps = || {
            let plain = sides.number(Side::Inside, Cell::Average)? - sides.number(Side::Outside, Cell::Average)?;
            Some((plain, within.number(0, "group_like_for_like")? - within.number(0, "rest_like_for_like")?))
        };
        let Some((plain, held)) = gaps() else { return Ok(None) };

        // Rates far from any in the table come of holding fixed what follows from the outcome.
        let fair = ["group_like_for_like", "rest_like_for_like"].map(|column| within.number(0, column).unwrap_or(0.0));
        let plainly = [Side::Inside, Side::Outside].map(|side| sides.number(side, Cell::Average).unwrap_or(0.0));
        if target.is_flag() && fair[0].max(fair[1]) > MOST_OVERTURNED * plainly[0].max(plainly[1]) {
            return Ok(None);
        }

        let (here, rest) = (sides.figure(Side::Inside, Cell::Average), sides.figure(Side::Outside, Cell::Average));
        let [fair_here, fair_rest] =
            ["group_like_for_like", "rest_like_for_like"].map(|column| within.figure(0, column));
        let [looks, is] = [plain, held].map(|gap| if gap > 0.0 { "higher" } else { "lower" });
        let (subject, by) = (study.says(target, "looks"), &study.dimensions[self.group.dimension]);
        let same = match rival.order {
            _ if rival.name == study.table.row_noun => format!("for the same {} of the year", rival.name),
            _ if matches!(rival.levels[0].value, Value::Date(_)) => {
                format!("among {} from the same period", study.nouns())
            }
            _ if rival.is_yes_or_no() => format!("with {} held fixed", rival.name),
            Order::Numeric if rival.is_binned => format!("among {} with similar {}", study.nouns(), rival.name),
            _ => format!("among {} with the same {}", study.nouns(), rival.name),
        };
        let overall = say!("{} {} {}, at {} against {}", &subject, looks, &phrase.inside, &here, &rest);
        let headline = match self.turn {
            Turn::Flips if held / plain < 0.0 => say!("{}, but {} it is the other way round.", overall, &same),
            // The rival may be behind both, or be the way in which the one acts on the other.
            Turn::Vanishes if (-1.0..EXPLAINED_IN_MEANS).contains(&(held / plain)) => {
                let plainly = sides.headline(study, target, &phrase);
                words::continued(plainly, say!(", and most of that gap goes with {}.", study.name_as_cause(rival)))
            }
            Turn::Appears { is_higher } if (held > 0.0) == is_higher && held.abs() > 0.7 * plain.abs() => {
                say!(
                    "{} {} {}, against {} {}, {}.",
                    study.says(target, "is"),
                    &fair_here,
                    &phrase.inside,
                    &fair_rest,
                    &phrase.outside,
                    &same
                )
            }
            _ => return Ok(None),
        };
        let mut explanation = vec![match self.turn {
            Turn::Appears { .. } if plain / held > 0.7 => {
                say!("The plain figures, {} and {}, are too scattered to be sure of.", here, rest)
            }
            Turn::Vanishes => say!("{} the figures are {} and {}.", words::capitalised(&same), fair_here, fair_rest),
            Turn::Appears { .. } => {
                say!("The plain figures are {} and {}, which the differences by {} blur.", here, rest, &rival.name)
            }
            Turn::Flips => say!(
                "The two sides differ in {}, and like for like the figures are {} and {}.",
                &rival.name,
                fair_here,
                fair_rest
            ),
        }];
        let agreeing = if held > 0.0 { "groups_above" } else { "groups_below" };
        let has_most = within
            .number(0, agreeing)
            .zip(within.number(0, "groups_compared"))
            .is_some_and(|(some, all)| all > 1.0 && 2.0 * some > all);
        if has_most {
            let (some, all) = (within.figure(0, agreeing), within.figure(0, "groups_compared"));
            explanation.push(say!("It is {} in {} of the {} groups by {}.", is, some, all, &rival.name));
        }
        let why_it_matters = match self.turn {
            Turn::Flips => say!(
                "A decision about {} that rests on the overall {} would go the wrong way.",
                &by.name,
                &target.label
            ),
            Turn::Vanishes => {
                let cause = study.name_as_cause(rival);
                say!("With {} known, there is little to learn from {}, so look at {} first.", cause, &by.name, cause)
            }
            Turn::Appears { .. } => {
                say!("The differences by {} drown this, so allow for them when comparing by {}.", &rival.name, &by.name)
            }
        };
        let rest = Finding {
            chart: Some(self.chart(study, querier, known)?),
            action: Some(format!("Compare the {} by {} only {same}.", target.label, by.name)),
            follow_ups: follow_ups(study, target, rival),
            ..Finding::default()
        };
        let hypothesis =
            format!("The gap in {} by {} changes once {} is held fixed.", target.label, by.name, rival.name);
        Ok(Some(Writeup { hypothesis, draft: FindingDraft { headline, explanation, why_it_matters, rest } }))
    }
}

impl Reversal {
    /// A difference by a dimension that shows none, once the target's strongest driver is held fixed.
    fn hidden(study: &Study, breakdown: &Breakdown, all: &[Breakdown], bar: Bar) -> Option<Lead> {
        let (target, by) = breakdown.parts(study);
        let count = by.levels.len();
        let groups: Vec<Vec<usize>> = match by.order {
            Order::Numeric => vec![(count / 2..count).collect()],
            _ if count == 2 => vec![vec![1]],
            _ => (0..count).filter(|_| count <= MOST_CHARTED).map(|level| vec![level]).collect(),
        };
        let rival = study.rivals(target, all, by).next().filter(|it| it.tallies.len() <= 30)?;
        // Only a change in the mix of kinds of row hides a change over time. Another measure may drift along with it.
        if is_axis(study, by) && study.dimensions[rival.dimension].is_binned {
            return None;
        }
        let tried = groups.len();
        study.tried(tried);
        let tested = groups.into_iter().filter_map(|levels| {
            let group = Group { dimension: breakdown.dimension, levels };
            Some((Split::of(study, breakdown.target, &group).within(by, rival)?, group))
        });
        let (within, group) = tested.max_by(|a, b| a.0.effect.abs().total_cmp(&b.0.effect.abs()))?;
        let test = bar.test(study, Kind::Reversal, target, "Stratified rank test", within.p, tried)?;
        // A plain gap that is too small to count is still what a reader would see first.
        if (count == 2 || is_axis(study, by)) && within.kept < 0.0 && within.kept > -MOST_OVERTURNED {
            let reversal = Self { target: breakdown.target, group, rival: rival.dimension, turn: Turn::Flips };
            return Some(reversal.lead(study, flip_worth((target, by), rival.parts(study).1), within.effect, test));
        }
        let is_drowned =
            !is_axis(study, by) && rival.strength >= STRONG_RIVAL && within.effect.abs() >= LEAST_HIDDEN_EFFECT;
        let is_hidden = (is_drowned || within.kept.abs() >= MOST_OVERTURNED)
            && within.effect.abs() * (1.0 - rival.strength.powi(2)).sqrt() >= LEAST_OVERALL_EFFECT;
        let reversal = Self {
            target: breakdown.target,
            group,
            rival: rival.dimension,
            turn: Turn::Appears { is_higher: within.effect > 0.0 },
        };
        is_hidden.then(|| reversal.lead(study, HIDDEN_WORTH, 0.7 * within.effect, test))
    }

    fn lead(self, study: &Study, worth: f64, effect: f64, test: Test) -> Lead {
        let (target, by, rival) =
            (&study.measures[self.target], &study.dimensions[self.group.dimension], &study.dimensions[self.rival]);
        let values = self.group.values(study);
        let lead = Lead::new(
            Kind::Reversal,
            target.importance * if is_axis(study, by) { 1.0 } else { by.interest } * worth,
            target.weigh(effect),
            self,
        );
        lead.of(target).by(by).by(rival).naming(values).tested(test)
    }

    /// The two sides next to each other, in a few groups of the rival.
    fn chart(
        &self,
        study: &Study,
        querier: &mut dyn Querier,
        rows: vouch_query::Plan,
    ) -> Result<Chart, vouch_evidence::QueryFailed> {
        let (target, rival, phrase) =
            (&study.measures[self.target], &study.dimensions[self.rival], self.group.phrase(study));
        let [x, series, y] = [&rival.name, &phrase.by, &target.label].map(|name| words::column(name));
        let plan = if rival.order == Order::Numeric {
            rows.group(&x, stratum(rival, &bands(rival, &[]))).ascending(rival.expr.clone().min())
        } else {
            let largest = (0..rival.levels.len()).sorted_by_key(|&level| usize::MAX - rival.levels[level].rows);
            rows.filter(rival.condition(&largest.take(MOST_CHARTED).collect_vec())).group(&x, rival.expr.clone())
        };
        let side = phrase.key(self.group.condition(study));
        let plan = plan.filter(side.clone().present()).group(&series, side).output(
            &y,
            study.average(target),
            target.unit.clone(),
        );
        let evidence = querier.query(&format!("How do the two sides compare at each {}?", rival.name), &plan)?;
        let title = format!("{} by {}, at each {}", words::capitalised(&target.label), phrase.by, rival.name);
        Ok(Chart { series: Some(series), ..Chart::new(ChartKind::Bar, &evidence.id, title, &x, &y) })
    }
}

fn is_axis(study: &Study, by: &Dimension) -> bool {
    study.times.first().is_some_and(|axis| axis.id == by.id)
}

fn flip_worth((target, by): (&Measure, &Dimension), rival: &Dimension) -> f64 {
    match (target.importance >= 1.0, by.is_binned, rival.is_binned) {
        (true, false, _) | (true, _, false) => FLIP_WORTH,
        (false, false, false) => FLIP_WORTH.midpoint(LESSER_FLIP_WORTH),
        _ => LESSER_FLIP_WORTH,
    }
}

/// A gap that vanishes is worth telling as far as a reader would have acted on it.
fn vanishing_worth((target, by): (&Measure, &Dimension)) -> f64 {
    match by.order {
        _ if by.is_named(hints::SENSITIVE) || target.importance >= 1.0 => 0.9,
        Order::Numeric => 0.25,
        _ => 0.55,
    }
}

/// A category as it is, or a number by these bands of its levels.
fn stratum(rival: &Dimension, bands: &[std::ops::Range<usize>]) -> Expr {
    if rival.order != Order::Numeric || (!rival.is_binned && bands.len() == rival.levels.len()) {
        return rival.expr.clone();
    }
    rival.banded(bands)
}
