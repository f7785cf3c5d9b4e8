//! Rows that are copies of each other, in a table detailed enough that chance would make none.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;
use vouch_evidence::{Querier, Sentence, say};
use vouch_query::{Cells, Column, ColumnRef, Expr, Role, Type, Unit};

use super::{AFFECTED, Fault, SHARE, how_many, lead};
use crate::{Lead, Pattern, Proved, Study};

/// Columns are far from independent, so their combinations must outnumber the pairs of rows this many times.
const ROOM: f64 = 1e4;

/// Grouping by more columns than this is slow.
const MOST_COLUMNS: usize = 100;

/// Fewer copies than this may be chance, which an id among the columns all but rules out.
const LEAST_SHARE: f64 = 0.01;
const LEAST_SHARE_WITH_ID: f64 = 0.001;

/// Copies change the totals once they are this common.
const DECISIVE_SHARE: f64 = 0.03;

const COPIES: &str = "copies";

#[derive(Clone, Debug)]
pub struct Duplicates {
    compared: Vec<ColumnRef>,
    /// The unique ids, which even a copy has of its own.
    ignored: Vec<String>,
}

impl Pattern for Duplicates {
    fn search(study: &Study) -> Vec<Lead> {
        let distinct = |column: &Column| column.stats.as_ref().map_or(1, |stats| stats.distinct.max(1));
        let is_unique =
            |it: &&Column| it.role == Role::Identifier && it.stats.as_ref().is_some_and(|of| of.distinct >= of.rows);
        let (ignored, compared): (Vec<&Column>, Vec<&Column>) = study.table.columns.iter().partition(is_unique);
        let combinations: f64 = compared.iter().map(|column| distinct(column) as f64).product();
        let is_key = |it: &&Column| it.role == Role::Identifier && 10 * distinct(it) > 9 * study.rows as u64;
        let has_room = combinations >= ROOM * (study.frame.table_rows as f64).powi(2) || compared.iter().any(is_key);
        let is_plain = compared.len() <= MOST_COLUMNS && compared.iter().all(|column| column.ty != Type::Other);
        // An export that was pasted in twice shows even where a few rows would be alike by chance.
        let could_be_doubled = compared.iter().any(|it| it.ty == Type::Decimal && 8 * distinct(it) > study.rows as u64);
        if !is_plain || study.weight.is_some() || !(has_room || could_be_doubled) {
            return Vec::new();
        }
        let is_compared =
            |at: &ColumnRef| at.table == study.table.name && compared.iter().any(|it| it.name == at.column);
        let (hasher, mut hashes) = (FixedState::default(), vec![0_u64; study.rows]);
        let columns: Vec<_> = study.cases.columns.iter().filter(|column| is_compared(&column.source)).collect();
        for column in &columns {
            let mix = |(hash, cell): (&mut u64, u64)| *hash = hasher.hash_one((*hash, cell));
            match &column.cells {
                Cells::Numbers(numbers) => hashes.iter_mut().zip(numbers.iter().map(|it| it.to_bits())).for_each(mix),
                Cells::Labels { codes, .. } => hashes.iter_mut().zip(codes.iter().map(|&it| it.into())).for_each(mix),
            }
        }
        let mut copies = HashMap::<u64, usize>::default();
        hashes.into_iter().for_each(|hash| *copies.entry(hash).or_default() += 1);
        let is_doubled = copies.values().all(|copies| copies % 2 == 0);
        let share = if has_room || is_doubled { 1.0 - copies.len() as f64 / study.rows as f64 } else { 0.0 };
        // Two customers can book the very same thing, but one id twice is a fault.
        let has_id = compared.iter().any(|column| {
            matches!(column.role, Role::Identifier | Role::Entity) && 2 * distinct(column) > study.rows as u64
        });
        let duplicates = Self {
            compared: compared.iter().map(|column| ColumnRef::new(&study.table.name, &column.name)).collect(),
            ignored: ignored.iter().map(|column| column.name.clone()).collect(),
        };
        Vec::from_iter(
            (share >= if has_id { LEAST_SHARE_WITH_ID } else { LEAST_SHARE })
                .then(|| lead(is_doubled || (has_id && share >= DECISIVE_SHARE), (10.0 * share).min(0.8), duplicates)),
        )
    }

    fn prove(&self, study: &Study, querier: &mut dyn Querier) -> Proved {
        let grouped = self
            .compared
            .iter()
            .enumerate()
            .fold(study.plan(), |plan, (at, it)| plan.group(format!("c{at}"), it.expr()));
        let extra = (Expr::field(COPIES) - 1).sum();
        let plan = (grouped.output(COPIES, Expr::count_rows(), Unit::Count).then())
            .output(AFFECTED, extra.clone(), Unit::Count)
            .output(SHARE, extra / Expr::field(COPIES).sum(), Unit::Share);
        let nouns = study.nouns();
        let evidence = querier.query(&format!("How many {nouns} are copies of another?"), &plan)?;
        let Some(rows) = how_many(study, &evidence) else { return Ok(None) };
        let verb = if evidence.number(0, AFFECTED) == Some(1.0) { "repeats" } else { "repeat" };
        let apart =
            if self.ignored.is_empty() { Sentence::default() } else { say!(" but {}", Sentence::list(&self.ignored)) };
        Ok(Fault {
            columns: Vec::new(),
            hypothesis: format!("Some {nouns} are recorded more than once."),
            headline: say!("{} {} another in every column{}.", rows, verb, apart),
            explanation: say!("The rows hold enough detail that copies should be rare."),
            why_it_matters: say!(
                "If they were loaded more than once, {} of the rows in every count and total are not real.",
                evidence.figure(0, SHARE)
            ),
            action: format!("Check whether the identical {nouns} are real, and remove those that are not."),
        }
        .into())
    }
}
