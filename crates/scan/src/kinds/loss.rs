//! Where the negative part of a signed amount sits.

use itertools::Itertools;
use vouch_evidence::{Finding, FindingDraft, Kind, Querier, QueryFailed, Sentence, say};
use vouch_query::names::WordList;
use vouch_query::{Expr, Unit};

use crate::contrast::Side::{Inside, Outside};
use crate::contrast::{Breakdown, Cell, Group, Sides, Split, follow_ups, parts_of};
use crate::study::{Measure, Nature, Order};
use crate::tally::Tally;
use crate::words::{self, Phrase};
use crate::{Lead, Pattern, Proved, Study, Test, Writeup, stats};

/// A group must lose this share of all that is lost.
const LEAST_SHARE: f64 = 0.04;
/// Two conditions must lose this much more than the first alone, to be worth the longer sentence.
const PAIR_ADVANTAGE: f64 = 1.8;
/// The groups that are searched for a second condition.
const MOST_NARROWED: usize = 4;

const PROFIT: WordList = WordList("profit margin earnings income pnl");

#[derive(Debug)]
pub(crate) struct Loss {
    target: usize,
    /// One condition or two.
    groups: Vec<Group>,
    /// The group that loses the most, where that is another.
    worst: Option<Group>,
}

impl Pattern for Loss {
    fn search(study: &Study) -> Vec<Lead> {
        // A series that swings about zero is one of changes, unless it is a profit.
        let can_lose =
            |it: &Measure| it.nature == Nature::Amount && (!study.is_series || it.is_named(WordList("profit pnl net")));
        let amounts = study.targets().iter().zip(&study.contrasts().breakdowns).filter(|(it, _)| can_lose(it));
        amounts.flat_map(|(target, breakdowns)| losses(study, target, breakdowns)).collect()
    }

    fn prove(&self, study: &Study, querier: &mut dyn Querier) -> Proved {
        let target = &study.measures[self.target];
        let phrases = self.groups.iter().map(|group| group.phrase(study));
        let Some(phrase) = phrases.reduce(|first, second| Phrase::both(study, &first, &second)) else {
            return Ok(None);
        };
        let condition = self.groups.iter().map(|group| group.condition(study)).reduce(Expr::and).unwrap_or(true.into());
        let negative = ("share negative", study.mean(target.expr.clone().below(0).indicator()), Unit::Share);
        let question =
            format!("What is the {} {}, and what is it for the rest?", study.total_name(target), phrase.inside);
        let Some(sides) =
            Sides::query(study, querier, &question, Some(target), (condition.clone(), &phrase), Some(negative))?
        else {
            return Ok(None);
        };
        if !sides
            .number(Inside, Cell::Total)
            .zip(sides.number(Outside, Cell::Total))
            .is_some_and(|(here, rest)| here < 0.0 && rest > 0.0)
        {
            return Ok(None);
        }
        let (lost, earned) = (sides.magnitude(Inside, Cell::Total), sides.figure(Outside, Cell::Total));
        let (headline, are_negative) = if target.is_named(PROFIT) {
            (
                say!("{} lose {} in all, while the rest earn {}.", words::capitalised(&phrase.subject), &lost, earned),
                "lose money",
            )
        } else {
            let verb = if vouch_query::names::is_plural(&target.name) { "are" } else { "is" };
            let (total, here) = (words::capitalised(&study.total_name(target)), sides.figure(Inside, Cell::Total));
            (
                say!("{} {} {} {}, against {} {}.", total, verb, here, &phrase.inside, earned, &phrase.outside),
                "are negative",
            )
        };
        let (share, here, elsewhere) = (
            sides.figure(Inside, Cell::ShareOfCount),
            sides.figure(Inside, Cell::Extra),
            sides.figure(Outside, Cell::Extra),
        );
        let mut explanation = vec![say!(
            "They are {} of {}, and {} of them {}, against {} of the rest.",
            share,
            study.nouns(),
            here,
            are_negative,
            elsewhere
        )];
        let shared = self.apart_from_the_worst(study, querier, condition)?;
        explanation.push(shared.unwrap_or_else(|| say!("The loss remains without its largest single amount.")));
        let why_it_matters =
            say!("Breaking even {} would add {} to {}.", &phrase.inside, lost, study.total_name(target));
        let rest = Finding {
            chart: Some(sides.chart(
                format!("{} is negative {}", words::capitalised(&study.total_name(target)), phrase.inside),
                Cell::Total,
            )),
            action: Some(format!("Review the prices and costs of {}.", phrase.subject)),
            follow_ups: follow_ups(study, target, &study.dimensions[self.groups[0].dimension]),
            ..Finding::default()
        };
        let hypothesis = format!("Negative {} is concentrated by {}.", target.name, phrase.by);
        Ok(Some(Writeup { hypothesis, draft: FindingDraft { headline, explanation, why_it_matters, rest } }))
    }
}

impl Loss {
    /// Says so if the loss is all in rows that the worst group shares.
    fn apart_from_the_worst(
        &self,
        study: &Study,
        querier: &mut dyn Querier,
        rows: Expr,
    ) -> Result<Option<Sentence>, QueryFailed> {
        let (Some(worst), target) = (&self.worst, &study.measures[self.target]) else { return Ok(None) };
        let (phrase, column) = (worst.phrase(study), words::column(&study.total_name(target)));
        let plan = study.plan().filter(rows).filter(!worst.condition(study)).output(
            &column,
            target.expr.clone().sum(),
            target.unit.clone(),
        );
        let apart = querier.query(&format!("Is there still a loss without the {}?", phrase.subject), &plan)?;
        let total = (apart.number(0, &column) > Some(0.0)).then(|| apart.figure(0, &column));
        Ok(total.map(|total| say!("The loss lies with those {}: the others come to {}.", phrase.inside, total)))
    }
}

fn losses(study: &Study, target: &Measure, breakdowns: &[Breakdown]) -> Vec<Lead> {
    let lost: f64 = -target.values.iter().filter(|value| **value < 0.0).sum::<f64>();
    if lost <= 0.0 {
        return Vec::new();
    }
    // Other results, such as a cost or a margin, would only restate the loss.
    let is_cause = |it: &&Breakdown| {
        it.is_searched(study)
            && study.measure_of(it.parts(study).1.id).is_none_or(|it| it.importance < 0.7 || it.is_flag())
    };
    let searched = breakdowns.iter().filter(is_cause).collect_vec();
    let worst = |breakdown: &Breakdown, tallies: &[Tally], badness: &dyn Fn(Tally) -> f64| {
        let sums = parts_of(breakdown.parts(study).1)
            .into_iter()
            .map(|part| (badness(tallies[part.clone()].iter().copied().sum()), part));
        let (badness, part) = sums.max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some((badness, Group { dimension: breakdown.dimension, levels: part.collect() }))
    };
    let net_loss = |tally: Tally| -tally.value;
    let mut found: Vec<(f64, Vec<Group>)> = searched
        .iter()
        .filter_map(|it| worst(it, &it.tallies, &net_loss))
        .map(|(loss, group)| (loss, vec![group]))
        .collect();
    let lagging =
        searched.iter().filter_map(|it| worst(it, &it.tallies, &|tally| tally.rows * it.all.mean() - tally.value));
    for (_, first) in lagging.sorted_by(|a, b| b.0.total_cmp(&a.0)).take(MOST_NARROWED) {
        let (split, by) = (Split::of(study, breakdowns[0].target, &first), &study.dimensions[first.dimension]);
        let others = searched.iter().filter(|it| it.tallies.len() <= 60 && !study.by_definition(it.parts(study).1, by));
        let narrowed =
            others.filter_map(|it| worst(it, &split.across(it).iter().map(|sides| sides[0]).collect_vec(), &net_loss));
        let alone = |group: &Group| net_loss(breakdowns[group.dimension].sum(group.levels.iter().copied()));
        let pairs = narrowed.filter(|(loss, second)| *loss > PAIR_ADVANTAGE * alone(&first).max(alone(second)));
        found
            .extend(pairs.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(loss, second)| (loss, vec![first.clone(), second])));
    }
    let parts: usize = searched.iter().map(|it| parts_of(it.parts(study).1).len()).sum();
    study.tried(parts * (1 + MOST_NARROWED));
    let singles = found.iter().filter(|(_, groups)| groups.len() == 1);
    let worst = singles.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, groups)| groups[0].clone());
    let lead = |(loss, groups): (f64, Vec<Group>)| {
        let deflation = groups.iter().map(|group| breakdowns[group.dimension].deflation).fold(1.0, f64::max);
        let p = test(study, target, &groups, deflation)?;
        let test =
            Test::pass(study, Kind::Loss, Some(target), "Fisher's exact test", p, parts.pow(groups.len() as u32))?;
        let (dimensions, values) = (
            groups.iter().map(|it| &study.dimensions[it.dimension]).collect_vec(),
            groups.iter().flat_map(|it| it.values(study)).collect_vec(),
        );
        let interest: f64 =
            dimensions.iter().map(|by| by.interest * if by.order == Order::Numeric { 1.0 } else { 0.99 }).product();
        let is_another =
            |worst: &Group| dimensions.iter().all(|by| !study.by_definition(by, &study.dimensions[worst.dimension]));
        let worst = worst.clone().filter(is_another);
        // A group that loses a tenth of all that is lost is already a strong finding.
        let lead = Lead::new(
            Kind::Loss,
            target.importance * interest,
            (loss / lost).sqrt(),
            Loss { target: breakdowns[0].target, groups, worst },
        );
        Some(dimensions.into_iter().fold(lead.of(target), |lead, by| lead.by(by)).naming(values).tested(test))
    };
    found.into_iter().filter(|(loss, _)| *loss >= LEAST_SHARE * lost).filter_map(lead).collect()
}

/// Are more of the group's rows negative than of the rest? None where one row makes most of its loss.
fn test(study: &Study, target: &Measure, groups: &[Group], deflation: f64) -> Option<f64> {
    let (mut counts, mut total, mut worst) = ([[0.0; 2]; 2], 0.0, 0.0_f64);
    for (row, &value) in target.values.iter().enumerate().filter(|(_, value)| !value.is_nan()) {
        let is_inside = groups.iter().all(|it| it.levels.contains(&study.dimensions[it.dimension].codes[row].into()));
        counts[usize::from(!is_inside)][usize::from(value >= 0.0)] += 1.0 / deflation;
        if is_inside {
            (total, worst) = (total + value, worst.min(value));
        }
    }
    let [inside, outside] = counts.map(|side| side.map(|rows: f64| rows.round() as u64));
    (total - worst < 0.0 && inside[0] * outside[1] > inside[1] * outside[0]).then(|| stats::fisher(inside, outside))
}
