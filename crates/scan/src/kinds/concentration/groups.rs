//! A few groups hold much of a total, or one group most of the rows.

use itertools::Itertools;
use vouch_evidence::{Finding, FindingDraft, Kind, Querier, QueryFailed, say};
use vouch_query::{Expr, Role, Type, Unit, names};

use crate::contrast::Side::{Inside, Outside};
use crate::contrast::{Breakdown, Cell, Sides, by_level, follow_ups};
use crate::study::{Dimension, Level, Order};
use crate::{Lead, Pattern, Proved, Study, Test, Writeup, stats, words};

/// With fewer groups than this, it is no news that three of them hold much.
const MANY_GROUPS: usize = 8;
const LEAST_SHARE: f64 = 0.35;
/// The largest groups have the largest totals. It is news when their share of the total is this many times their
/// share of the rows.
const LEAST_LIFT: f64 = 1.8;
/// A lopsided category describes the data, and should not outrank what drives it.
const LOPSIDED_WORTH: f64 = 0.1;

/// A group is rare below this share of the rows, and costly from this share of the total.
const RARE: f64 = 0.003;
const COSTLY: f64 = 0.03;
/// Each column that is checked over all rows costs a query.
const MOST_CHECKED: usize = 6;

#[derive(Debug)]
pub(crate) struct FewGroups {
    /// None for the number of rows.
    target: Option<usize>,
    /// It holds its own levels, as a rare group may be in no sample.
    by: Dimension,
    /// The largest first.
    levels: Vec<usize>,
}

impl Pattern for FewGroups {
    fn search(study: &Study) -> Vec<Lead> {
        let breakdowns = &study.contrasts().breakdowns;
        let of_amounts = super::amounts(study)
            .flat_map(|(target, _)| &breakdowns[target])
            .filter_map(|it| Self::of_amount(study, it));
        let splits = study.categories().filter(|(_, by)| by.interest > 0.0 && study.count_importance > 0.0);
        of_amounts.chain(splits.filter_map(|(_, by)| Self::of_rows(study, by))).collect()
    }

    fn prove(&self, study: &Study, querier: &mut dyn Querier) -> Proved {
        let (by, target, nouns) = (&self.by, self.target.map(|at| &study.measures[at]), study.nouns());
        let phrase = study.phrase(by, &self.levels);
        let whole = target.map_or(nouns.clone(), |target| study.total_name(target));
        let question = format!("What share of {whole} is {}?", phrase.inside);
        let groups = ("groups", by.expr.clone().count_distinct(), Unit::Count);
        let Some(sides) =
            Sides::query(study, querier, &question, target, (by.condition(&self.levels), &phrase), Some(groups))?
        else {
            return Ok(None);
        };
        let aggregate =
            target.map_or((study.count(), Unit::Count), |it| (study.total(it.expr.clone()), it.unit.clone()));
        let bars = by_level(study, querier, by, &self.levels, (&whole, aggregate.0, aggregate.1))?;
        let labels = self.levels.iter().map(|&level| by.levels[level].label.clone()).collect_vec();
        let (listed, others) = (
            words::either(&labels.iter().map(String::as_str).collect_vec(), "and"),
            sides.figure(Outside, Cell::Extra),
        );
        let share_of_rows = sides.figure(Inside, Cell::ShareOfCount);
        let (headline, explanation, why_it_matters) = match target {
            Some(target) => {
                let share = sides.figure(Inside, Cell::ShareOfTotal);
                let (here, rest) = (sides.figure(Inside, Cell::Average), sides.figure(Outside, Cell::Average));
                (
                    if study.panel.is_some_and(|at| study.dimensions[at].id == by.id) {
                        let verb = if labels.len() == 1 { "accounts" } else { "account" };
                        say!(
                            "{} {} for {} of {}, and {} other {} share the rest.",
                            &listed,
                            verb,
                            share,
                            &whole,
                            &others,
                            names::plural(&by.name)
                        )
                    } else {
                        say!(
                            "{} are only {} of the whole but account for {} of {}.",
                            words::capitalised(&phrase.subject),
                            share_of_rows,
                            share,
                            &whole
                        )
                    },
                    vec![say!(
                        "Their {} is {}, against {} across the {} other values of {}.",
                        &target.label,
                        here,
                        rest,
                        others,
                        &by.name
                    )],
                    say!(
                        "{} moves with {}, so a change there outweighs a like change anywhere else.",
                        words::capitalised(&whole),
                        &listed
                    ),
                )
            }
            None => {
                let Some(next) = (0..bars.evidence.rows.len())
                    .filter(|&row| *bars.evidence.value(row, &bars.key) != by.levels[self.levels[0]].value)
                    .max_by(|&a, &b| bars.values()[a].total_cmp(&bars.values()[b]))
                else {
                    return Ok(None);
                };
                let (count, runner_up) =
                    (sides.figure(Inside, Cell::Count), bars.evidence.value(next, &bars.key).to_string());
                (
                    say!("One {}, {}, has {} of all {}.", &by.name, &listed, share_of_rows, &nouns),
                    vec![say!(
                        "That is {} {}, where the next of the {} others, {}, has {}.",
                        count,
                        &nouns,
                        others,
                        runner_up,
                        bars.figure(next)
                    )],
                    say!(
                        "{} weighs on every overall figure, and takes the most capacity.",
                        words::capitalised(&listed)
                    ),
                )
            }
        };
        let title = format!(
            "{} is concentrated by {}",
            words::capitalised(target.map_or(&format!("the number of {nouns}"), |_| &whole)),
            by.name
        );
        let rest = Finding {
            chart: Some(bars.chart(title.clone(), labels)),
            action: Some(format!("Look at {} apart from the rest.", phrase.subject)),
            follow_ups: target.map_or_else(
                || vec![format!("How many {nouns} by {}?", by.name)],
                |target| follow_ups(study, target, by),
            ),
            ..Finding::default()
        };
        Ok(Some(Writeup {
            hypothesis: format!("{title}."),
            draft: FindingDraft { headline, explanation, why_it_matters, rest },
        }))
    }
}

impl FewGroups {
    fn of_amount(study: &Study, breakdown: &Breakdown) -> Option<Lead> {
        let (target, by) = breakdown.parts(study);
        // That a member of a panel is large is true by definition. How much of the whole it holds is not.
        let is_member = study.panel == Some(breakdown.dimension);
        if by.order != Order::None || by.levels.len() < MANY_GROUPS || !(is_member || breakdown.is_searched(study)) {
            return None;
        }
        let tallies = crate::tally::Tally::by(target, by.codes.iter().map(|&code| code.into()), by.levels.len());
        let largest =
            (0..tallies.len()).sorted_by(|&a, &b| tallies[b].value.total_cmp(&tallies[a].value)).collect_vec();
        let levels = largest
            .iter()
            .copied()
            .take(3)
            .filter(|&it| tallies[it].value > 0.3 * tallies[largest[0]].value)
            .collect_vec();
        let (all, top) = (
            tallies.iter().copied().sum::<crate::tally::Tally>(),
            levels.iter().map(|&level| tallies[level]).sum::<crate::tally::Tally>(),
        );
        let (share, share_of_rows) = (top.value / all.value, top.rows / all.rows);
        if share < LEAST_SHARE || share < LEAST_LIFT * share_of_rows {
            return None;
        }
        // One huge row can put any group on top, so the group's rows must also rank high as a whole.
        let difference = tallies[levels[0]].against_rest(all, target, breakdown.deflation);
        let comparisons = by.levels.len() * study.categories().count();
        let test = Test::pass(study, Kind::Concentration, Some(target), target.test_name(), difference.p, comparisons)
            .filter(|_| difference.effect > 0.0)?;
        Some(Self::lead(study, Some(breakdown.target), by, levels, share - share_of_rows).tested(test))
    }

    fn of_rows(study: &Study, by: &Dimension) -> Option<Lead> {
        let largest = (0..by.levels.len()).sorted_by_key(|&level| usize::MAX - by.levels[level].rows).collect_vec();
        let rows = |place: usize| largest.get(place).map_or(0.0, |&level| by.levels[level].rows as f64);
        let (all, label) = ((0..largest.len()).map(rows).sum::<f64>(), &by.levels[largest[0]]);
        let share = rows(0) / all;
        let stands_out =
            rows(0) >= 2.1 * rows(1) && (share >= 0.45 || (share >= 0.08 && rows(0) >= 5.0 * rows(largest.len() / 2)));
        // Nearly all rows at one value, or at a value that means none, is a default and no finding.
        let is_default = share > 0.85
            || words::is_blank(&label.label)
            || study.measure_of(by.id).is_some_and(|it| it.more_is_better.is_some());
        let is_clear = stats::binomial(rows(0) as u64, (rows(0) + rows(1)) as u64, 0.5) < 0.001;
        let effect = LOPSIDED_WORTH
            * study.count_importance.powi(2)
            * (share - rows(1) / all).sqrt()
            * if by.order == Order::Ranked {
                0.3
            } else if largest.len() >= MANY_GROUPS {
                2.0
            } else {
                1.0
            };
        (largest.len() >= 3 && stands_out && is_clear && !is_default)
            .then(|| Self::lead(study, None, by, vec![largest[0]], effect))
    }

    fn lead(study: &Study, target: Option<usize>, by: &Dimension, levels: Vec<usize>, effect: f64) -> Lead {
        let values = levels.iter().map(|&level| by.levels[level].label.clone()).collect_vec();
        let importance =
            target.map_or(study.count_importance, |at| study.measures[at].importance) * by.interest.max(0.8);
        let lead = Lead::new(
            Kind::Concentration,
            importance,
            effect,
            Self { target, by: Dimension { codes: Vec::new(), ..by.clone() }, levels },
        );
        let lead = lead.by(by).naming(values);
        target.map_or(lead.clone(), |at| lead.of(&study.measures[at]))
    }
}

/// Checks the main amount's totals over all rows, as a sample has few rows of a rare group or none.
pub(crate) fn rare_and_costly(study: &Study, querier: &mut dyn Querier) -> Result<Vec<Lead>, QueryFailed> {
    let main = study.targets().iter().position(|it| it.nature == crate::study::Nature::Amount && it.importance >= 0.4);
    let Some(at) = main.filter(|_| study.frame.is_sample()) else { return Ok(Vec::new()) };
    let target = &study.measures[at];
    let is_checked = |by: &&Dimension| {
        let column = study.table.column(&by.columns[0]).filter(|_| by.sources[0].table == study.table.name);
        column.is_some_and(|it| {
            it.ty != Type::Boolean && it.role != Role::Entity && it.role != Role::Outcome && it.event.is_none()
        })
    };
    let mut leads = Vec::new();
    let splits =
        study.categories().map(|(_, by)| by).filter(is_checked).sorted_by_key(|by| usize::MAX - by.levels.len());
    for by in splits.take(MOST_CHECKED) {
        let totals = (study.plan().group("name", by.expr.clone()))
            .output("rows", study.count(), Unit::Count)
            .output("share_of_rows", study.count().share_of_total(), Unit::Share)
            .output("share_of_total", target.expr.clone().sum().share_of_total(), Unit::Share);
        let [name, rows, share_of_rows, share] = ["name", "rows", "share_of_rows", "share_of_total"].map(Expr::field);
        let is_found = Expr::All(vec![
            name.clone().present(),
            rows.at_least(5),
            share_of_rows.below(RARE),
            share.clone().above(COSTLY),
        ]);
        let plan = totals.then().filter(is_found).output("name", name, Unit::Label).output(
            "share_of_total",
            share.clone(),
            Unit::Share,
        );
        let question = format!("Do any rare {} hold much of {}?", names::plural(&by.name), study.total_name(target));
        let found = querier.query(&question, &plan.descending(share).limit(1))?;
        if let Some(share) = found.number(0, "share_of_total") {
            let (value, mut by) = (found.value(0, "name").clone(), Dimension { order: Order::None, ..by.clone() });
            by.levels.retain(|level| level.value != value);
            by.levels.push(Level { label: value.to_string(), value, rows: 0 });
            leads.push(FewGroups::lead(study, Some(at), &by, vec![by.levels.len() - 1], share.sqrt()));
        }
    }
    Ok(leads)
}
