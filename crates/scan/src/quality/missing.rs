//! A column with many empty cells, above all where they fall in one group.

use itertools::Itertools;
use vouch_evidence::{Kind, Querier, say};
use vouch_query::roles::hints;
use vouch_query::{Cells, ColumnRef, FrameColumn, MISSING, Role, Unit, names};

use super::{Fault, SHARE, affected, how_many, lead};
use crate::series::track::Split;
use crate::study::Dimension;
use crate::{Lead, Pattern, Proved, Study, Test, stats};

/// Fewer empty cells than this are no news.
const LEAST_SHARE: f64 = 0.02;

/// A group is singled out when it lacks the value this many times as often as the rest.
const UNEVEN: f64 = 2.0;

/// A column does not apply to a group that has it in no more than this share of its rows.
const BY_DESIGN: f64 = 0.02;

/// It is empty by design when such groups hold this share of its empty cells.
const MOSTLY: f64 = 0.85;

/// The importance of a column that is no target.
const ASIDE: f64 = 0.3;

/// Uneven gaps in the main target change its comparisons once they are this common.
const DECISIVE_SHARE: f64 = 0.2;

const COLUMNS: usize = 8;
const DIMENSIONS: usize = 12;
const MOST_GROUPS: usize = 30;

/// The first rows are a fair sample, and this many show any unevenness that matters.
const ROWS_READ: usize = 10_000;

const IN_GROUP: &str = "share in the group";
const ELSEWHERE: &str = "share elsewhere";

#[derive(Clone, Debug)]
pub struct Missing {
    column: ColumnRef,
    /// Places in the study's dimensions and in that one's levels.
    group: Option<(usize, usize)>,
}

fn empties(column: &FrameColumn) -> Vec<bool> {
    match &column.cells {
        Cells::Numbers(numbers) => numbers.iter().take(ROWS_READ).map(|number| number.is_nan()).collect(),
        Cells::Labels { codes, .. } => codes.iter().take(ROWS_READ).map(|&code| code == MISSING).collect(),
    }
}

/// An export may give an order's own fields on just one of its lines.
fn is_on_first_lines(study: &Study, column: &FrameColumn) -> bool {
    let empties = empties(column);
    let filled = empties.iter().filter(|is_empty| !**is_empty).count();
    study.clusters.iter().filter(|it| it.is_entity).any(|it| {
        let owners = || it.codes.iter().zip(&empties).filter(|row| !row.1).map(|row| row.0);
        owners().all_unique() && filled as f64 >= MOSTLY * it.count.min(empties.len()) as f64 && it.size > 1.2
    })
}

/// For each group, its empty and its filled cells.
fn cells_by(by: &Dimension, empties: &[bool]) -> Vec<[u64; 2]> {
    let mut groups = vec![[0; 2]; by.levels.len()];
    for (&code, &is_empty) in by.codes.iter().zip(empties) {
        groups.get_mut(usize::from(code)).into_iter().for_each(|group| group[usize::from(!is_empty)] += 1);
    }
    groups
}

fn share([empty, filled]: [u64; 2]) -> f64 {
    empty as f64 / (empty + filled) as f64
}

impl Missing {
    fn in_column(study: &Study, column: &FrameColumn, empties: &[bool], importance: f64) -> Option<Lead> {
        let empty = empties.iter().filter(|is_empty| **is_empty).count() as u64;
        let all = [empty, empties.len() as u64 - empty];
        let is_usable = |(_, by): &(usize, &Dimension)| {
            by.levels.len() <= MOST_GROUPS && by.columns != [column.source.column.clone()]
        };
        let (mut tried, mut best) = (0, None::<(f64, (usize, usize))>);
        for (at, by) in study.categories().filter(is_usable).take(DIMENSIONS) {
            let groups = cells_by(by, empties);
            let wholly_empty: u64 =
                groups.iter().filter(|group| share(**group) >= 1.0 - BY_DESIGN).map(|it| it[0]).sum();
            // A measure that one group lacks still skews its figures, unless a status says that it is not known yet.
            if wholly_empty as f64 >= MOSTLY * empty as f64
                && (importance <= ASIDE || by.is_named(hints::STATUS) || by.is_yes_or_no())
            {
                return None;
            }
            tried += groups.len();
            for (level, own) in groups.into_iter().enumerate() {
                let rest = [all[0] - own[0], all[1] - own[1]];
                let p = if share(own) >= UNEVEN * share(rest) { stats::fisher(own, rest) } else { 1.0 };
                best = best.filter(|(least, _)| *least <= p).or(Some((p, (at, level))));
            }
        }
        let main = study.targets().first();
        let test = best
            .and_then(|(p, _)| Test::pass(study, Kind::DataQuality, main, "Fisher's exact test", p, tried * COLUMNS));
        let group = best.filter(|_| test.is_some()).map(|(_, group)| group);
        let is_decisive = group.is_some() && importance >= 1.0 && share(all) >= DECISIVE_SHARE;
        let harm = importance * share(all).min(0.5) * if group.is_some() { 2.0 } else { 1.0 };
        let variable = study.variables.iter().find(|it| it.sources == std::slice::from_ref(&column.source));
        Some(Lead {
            test,
            target: variable.map(|it| it.id),
            ..lead(is_decisive, harm, Self { column: column.source.clone(), group })
        })
    }
}

impl Pattern for Missing {
    fn search(study: &Study) -> Vec<Lead> {
        let gappy = study.cases.columns.iter().filter(|it| it.source.table == study.table.name).filter_map(|cells| {
            let column = study
                .table
                .column(&cells.source.column)
                .filter(|it| ![Role::Text, Role::Identifier].contains(&it.role) && it.mask.is_none())?;
            let stats = column.stats.as_ref().filter(|it| it.missing as f64 >= LEAST_SHARE * it.rows as f64)?;
            let measure = study.measures.iter().find(|measure| measure.columns == [column.name.clone()]);
            // An empty fault code says that there was no fault.
            let is_an_event =
                measure.is_some_and(|it| it.is_flag() && it.name.starts_with("has ") && column.event.is_none());
            (!is_an_event).then(|| (cells, stats.missing, measure.map_or(0.0, |measure| measure.importance).max(ASIDE)))
        });
        // Columns that are empty in the same number of rows are nearly always empty together.
        let gappy = gappy.collect_vec();
        // Each line of a journal has a debit or a credit.
        let has_counterpart = |own: &FrameColumn, missing: u64| {
            let rows = study.table.column(&own.source.column).and_then(|it| it.stats.as_ref()).map_or(0, |it| it.rows);
            let mut others = gappy.iter().filter(|other| other.1 + missing == rows);
            others.any(|other| empties(other.0).into_iter().zip(empties(own)).all(|(a, b)| a != b))
        };
        let gappy = gappy.iter().copied().filter(|it| !has_counterpart(it.0, it.1) && !is_on_first_lines(study, it.0));
        let gappy = gappy.sorted_by(|a, b| b.2.total_cmp(&a.2)).unique_by(|(_, missing, _)| *missing).take(COLUMNS);
        gappy.filter_map(|(cells, _, importance)| Self::in_column(study, cells, &empties(cells), importance)).collect()
    }

    fn prove(&self, study: &Study, querier: &mut dyn Querier) -> Proved {
        let (name, nouns, is_empty) = (names::spoken(&self.column.column), study.nouns(), self.column.expr().missing());
        let group = self.group.map(|(by, level)| (&study.dimensions[by], level));
        let mut plan = affected(study, &is_empty);
        if let Some((by, level)) = group {
            let (share, inside) = (study.count().only_where(&is_empty) / study.count(), by.condition(&[level]));
            plan = plan.output(IN_GROUP, share.clone().only_where(&inside), Unit::Share);
            plan = plan.output(ELSEWHERE, share.only_where(&!inside), Unit::Share);
        }
        let evidence = querier.query(&format!("How often is {name} missing?"), &plan)?;
        let Some(rows) = how_many(study, &evidence) else { return Ok(None) };
        let (explanation, why_it_matters) = match group.filter(|_| evidence.number(0, ELSEWHERE).is_some()) {
            Some((by, level)) => {
                let group = Split::of(by).group(&by.levels[level].value);
                let (own, rest) = (evidence.figure(0, IN_GROUP), evidence.figure(0, ELSEWHERE));
                (
                    say!(
                        "It is not missing at random: the share is {} for {}, against {} for the rest.",
                        own,
                        &group,
                        rest
                    ),
                    say!("Any figure for {} gives too little weight to {}.", &name, group),
                )
            }
            None => (
                say!("That is {}, and no group lacks it much more than the rest.", rows),
                say!("Any figure for {} describes only the {} that have it.", &name, &nouns),
            ),
        };
        Ok(Fault {
            columns: vec![self.column.column.clone()],
            hypothesis: format!("{name} is often missing."),
            headline: say!("{} is missing for {} of {}.", &name, evidence.figure(0, SHARE), &nouns),
            explanation,
            why_it_matters,
            action: format!("Find out why {name} goes unrecorded before relying on its figures."),
        }
        .into())
    }
}
