//! One person, account or supplier with the very same amount again and again, where amounts otherwise vary.

use foldhash::HashMap;
use itertools::Itertools;
use vouch_evidence::{Chart, ChartKind, Finding, FindingDraft, Kind, Querier, say};
use vouch_query::roles::hints;
use vouch_query::{Cells, Expr, FrameColumn, Role, Unit, Value, names};

use crate::series::track::Split;
use crate::study::{Measure, Nature};
use crate::words::capitalised;
use crate::{Lead, Pattern, Proved, Study, Writeup};

/// A shorter run can be a subscription or a coincidence.
const FEWEST_REPEATS: usize = 8;

/// The run must be this many times as long as anyone else's.
const TIMES_THE_NEXT: usize = 5;

/// Where more of the other rows repeat too, the amounts come from a price list.
const MOST_OTHERS_REPEATING: f64 = 0.2;

/// The run must hold this share of the rows with its amount.
const OWN_SHARE: f64 = 0.6;

/// A column with fewer values is a category, not someone.
const FEWEST_HOLDERS: u64 = 10;

/// A run is worth a look whether or not its amount is the main measure.
const LEAST_IMPORTANCE: f64 = 0.7;

const AMOUNTS: usize = 2;
const RUNS_SHOWN: u64 = 6;
const TIMES: &str = "times";
const SHARE: &str = "share of the total";

#[derive(Clone, Debug)]
pub struct Repeats {
    holder: Split,
    who: Value,
    /// A place in the study's measures.
    measure: usize,
    columns: Vec<String>,
    /// Clauses that are true of the whole run.
    shared: Vec<String>,
}

fn counts<T: std::hash::Hash + Eq>(keys: impl Iterator<Item = T>) -> HashMap<T, usize> {
    let mut counts = HashMap::default();
    keys.for_each(|key| *counts.entry(key).or_default() += 1);
    counts
}

/// The rows of the one holder that has most of `same`, the rows of one amount, if no one else has such a run.
fn run_of(column: &FrameColumn, measure: &Measure, same: &[usize]) -> Option<Vec<usize>> {
    let (who, length) =
        counts(same.iter().filter_map(|&row| column.cells.key(row))).into_iter().max_by_key(|it| it.1)?;
    if length < FEWEST_REPEATS || (length as f64) < OWN_SHARE * same.len() as f64 {
        return None;
    }
    let known = measure.values.iter().enumerate().filter(|(_, value)| !value.is_nan() && **value != 0.0);
    let others =
        counts(known.filter_map(|(row, it)| Some((column.cells.key(row).filter(|key| *key != who)?, it.to_bits()))));
    let (rows, longest) = (others.values().sum::<usize>(), others.values().copied().max()?);
    let is_alone =
        length >= TIMES_THE_NEXT * longest && (rows - others.len()) as f64 <= MOST_OTHERS_REPEATING * rows as f64;
    is_alone.then(|| same.iter().copied().filter(|&row| column.cells.key(row) == Some(who)).collect())
}

impl Repeats {
    fn in_measure(study: &Study, at: usize, measure: &Measure) -> Option<Lead> {
        let amounts = counts(measure.values.iter().filter(|it| !it.is_nan() && **it != 0.0).map(|it| it.to_bits()));
        let (amount, _) =
            amounts.into_iter().filter(|it| it.1 >= FEWEST_REPEATS).max_by_key(|&(bits, rows)| (rows, bits))?;
        let same: Vec<usize> = (0..study.rows).filter(|&row| measure.values[row].to_bits() == amount).collect();
        let holders = study.cases.columns.iter().filter(|it| it.source.table == study.table.name).filter_map(|cells| {
            let (column, terms) = (study.table.column(&cells.source.column)?, names::terms(&cells.source.column));
            let is_someone = hints::PERSON.has_any(&terms) || hints::ENTITY.has_any(&terms);
            let is_holder = column.role == Role::Entity || is_someone && matches!(cells.cells, Cells::Labels { .. });
            let distinct = column.stats.as_ref()?.distinct;
            let run = (is_holder && column.mask.is_none() && distinct >= FEWEST_HOLDERS)
                .then(|| run_of(cells, measure, &same))??;
            Some((cells, run, (is_someone, distinct)))
        });
        let (cells, run, _) = holders.max_by_key(|(_, run, rank)| (run.len(), *rank))?;
        let is_shared = |by: &&crate::study::Dimension| {
            let level = by.levels.get(usize::from(by.codes[run[0]]));
            let is_uncommon =
                level.is_some_and(|level| 2 * (level.rows - run.len().min(level.rows)) < study.rows - run.len());
            is_uncommon
                && by.columns != [cells.source.column.clone()]
                && run.iter().map(|&row| by.codes[row]).all_equal()
        };
        let shared = study.categories().map(|(_, by)| by).filter(|_| !study.frame.is_sample()).filter(is_shared);
        let repeats = Self {
            holder: Split::new(&names::spoken(&cells.source.column), cells.source.expr()),
            who: cells.value(run[0]),
            measure: at,
            columns: [std::slice::from_ref(&cells.source.column), &measure.columns].concat(),
            shared: shared
                .take(2)
                .map(|by| format!("{} {}", by.name, by.levels[usize::from(by.codes[run[0]])].label))
                .collect(),
        };
        let (who, effect) = (repeats.who.to_string(), (run.len() as f64 / study.rows as f64).sqrt());
        Some(
            Lead::new(Kind::Anomaly, measure.importance.max(LEAST_IMPORTANCE), effect, repeats)
                .of(measure)
                .naming([who]),
        )
    }
}

impl Pattern for Repeats {
    fn search(study: &Study) -> Vec<Lead> {
        let amounts = study.targets().iter().enumerate().filter(|(_, it)| it.nature == Nature::Amount && !it.is_binary);
        let amounts = amounts.filter(|_| study.weight.is_none() && study.panel.is_none()).take(AMOUNTS);
        amounts.filter_map(|(at, measure)| Self::in_measure(study, at, measure)).take(1).collect()
    }

    fn prove(&self, study: &Study, querier: &mut dyn Querier) -> Proved {
        let (measure, holder, nouns) = (&study.measures[self.measure], &self.holder, study.nouns());
        let runs = (study.plan().group(&holder.name, holder.expr.clone()).group("value", measure.expr.clone()))
            .output(TIMES, Expr::count_rows(), Unit::Count)
            .output(SHARE, measure.expr.clone().sum().share_of_total(), Unit::Share);
        let plan = (runs.then().filter(Expr::field(&holder.name).present()).filter(Expr::field("value").differs(0)))
            .output(&holder.name, Expr::field(&holder.name), Unit::Label)
            .output(&measure.name, Expr::field("value"), measure.unit.clone())
            .output(TIMES, Expr::field(TIMES), Unit::Count)
            .output(SHARE, Expr::field(SHARE), Unit::Share)
            .descending(Expr::field(TIMES))
            .limit(RUNS_SHOWN);
        let runs = querier.query(&format!("Which {} has the same {} most often?", holder.name, measure.name), &plan)?;
        let is_other = |&row: &usize| *runs.value(row, &holder.name) != self.who;
        let Some(next) = (0..runs.rows.len()).find(is_other).filter(|next| *next > 0) else { return Ok(None) };

        let (who, name, amount) = (holder.group(&self.who), &measure.name, runs.figure(0, &measure.name));
        let mut explanation = vec![match runs.number(next, TIMES) {
            Some(1.0) => say!("No other {} has the same {} more than once.", &holder.name, name),
            _ => say!("No other {} has the same {} more than {} times.", &holder.name, name, runs.figure(next, TIMES)),
        }];
        if !self.shared.is_empty() {
            explanation.push(say!("All of them have {}.", self.shared.join(" and ")));
        }
        let gist = capitalised(&format!("{who} has the same {name} again and again"));
        let chart = Chart::new(ChartKind::Bar, &runs.id, &gist, &holder.name, TIMES);
        let draft = FindingDraft {
            headline: say!(
                "{} has {} {} with exactly the same {}, {}.",
                &who,
                runs.figure(0, TIMES),
                &nouns,
                name,
                amount
            )
            .capitalised(),
            explanation,
            why_it_matters: say!(
                "They come to {} of the total, and may be duplicates or abuse.",
                runs.magnitude(0, SHARE)
            ),
            rest: Finding {
                columns: self.columns.clone(),
                chart: Some(Chart { highlight: vec![self.who.to_string()], ..chart }),
                action: Some(format!("Check whether the identical {nouns} of {who} are real.")),
                ..Finding::default()
            },
        };
        Ok(Some(Writeup { hypothesis: format!("{gist}."), draft }))
    }
}
