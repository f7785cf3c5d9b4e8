//! One pass over the parts of a table. This thread reads, a pool splits and converts, and one more thread appends.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender, TryRecvError};
use std::thread;

use arrow::array::RecordBatch;
use foldhash::HashSet;
use itertools::Itertools;

use super::Part;
use super::backlog::Backlog;
use super::block::Counts;
use super::plan::{Converted, Lesson, Plan};
use super::totals::{self, Sums, Suspect};
use crate::engine::Embedded;
use crate::typing::Tally;
use crate::wording::listed;
use crate::{Cancel, Error, Result};

/// Blocks that may wait, which bounds the memory that a load takes beyond the table itself. The engine stores what it
/// is given in bursts, and the other cores would stand idle through each with fewer.
const WAITING: usize = 32;
const WAITING_PER_CORE: usize = 2;
/// After a block that does not fit, reading goes on to this many times as far before it starts again. So one restart
/// learns several lessons, and all restarts together cost little more than one pass.
const LOOK_AHEAD: usize = 3;

/// So many rows with one label must add up before one that does not is taken for a total too.
const FEWEST_SUBTOTALS: usize = 3;

/// The place of a block's part, and the block once it is ready.
type Pending = (usize, Receiver<Result<Converted>>);

#[derive(Default)]
pub(super) struct Pass {
    /// With none of these, the table is loaded.
    pub lessons: Vec<Lesson>,
    pub rows: u64,
    pub totals: u64,
    pub counts: Counts,
    pub tallies: Vec<Tally>,
    /// Each with the label of the part that it is about.
    notes: Vec<(String, String)>,
    sums: Sums,
    /// A block did not convert, so the sums are short of it.
    has_unsummed: bool,
    /// A suspect at the top of the current part, which the rows below it will decide.
    leading: Option<Suspect>,
    /// For each label in the current part, how many of its rows added up and how many did not.
    verdicts: BTreeMap<String, [usize; 2]>,
}

pub(super) fn run(
    engine: &mut Embedded,
    table: &str,
    plan: &Plan,
    parts: &mut [Box<dyn Part + '_>],
    most_blocks: usize,
    cancel: &Cancel,
) -> Result<Pass> {
    let labels = parts.iter().map(|part| part.label()).collect_vec();
    let blocks_wanted = &AtomicUsize::new(most_blocks);
    let backlog = &Backlog::default();
    let (queue, pending) = mpsc::sync_channel(WAITING + WAITING_PER_CORE * rayon::current_num_threads());
    thread::scope(|scope| {
        let appending = scope.spawn(|| {
            let gather = |append: &mut dyn FnMut(RecordBatch) -> Result<()>| {
                Pass::gather(plan, pending, backlog, &labels, blocks_wanted, append)
            };
            let columns = plan.table_columns();
            if columns.is_empty() {
                return gather(&mut |_| Ok(()));
            }
            engine.create(table, &columns)?;
            engine.fill(table, gather)
        });
        let read = read(plan, parts, queue, backlog, blocks_wanted, cancel);
        let pass = appending.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        cancel.check()?;
        read.map(|()| pass)
    })
}

fn read<'a>(
    plan: &'a Plan,
    parts: &mut [Box<dyn Part + '_>],
    queue: SyncSender<Pending>,
    backlog: &Backlog<'a>,
    blocks_wanted: &AtomicUsize,
    cancel: &Cancel,
) -> Result<()> {
    let (mut sent, mut goes_on, is_one_of_many) = (0, true, parts.len() > 1);
    rayon::in_place_scope(|pool| {
        for (at, part) in parts.iter_mut().enumerate() {
            let (label, row_word) = (part.label(), part.row_word());
            let prefix = if is_one_of_many { format!("{label}, {row_word}") } else { row_word.to_owned() };
            let outcome = part.read(&mut |piece| {
                let ((done, converted), prefix) = (mpsc::channel(), prefix.clone());
                backlog.add(pool, move || {
                    // Nobody listens once an earlier block has ended the pass.
                    done.send(piece().and_then(|block| plan.convert(block, |row| format!("{prefix} {row}")))).ok();
                });
                sent += 1;
                goes_on = queue.send((at, converted)).is_ok()
                    && sent < blocks_wanted.load(Ordering::Relaxed)
                    && !cancel.is_cancelled();
                goes_on
            });
            outcome.map_err(|error| error.about(&label))?;
            if !goes_on {
                break;
            }
        }
        Ok(())
    })
}

impl Pass {
    fn gather(
        plan: &Plan,
        pending: Receiver<Pending>,
        backlog: &Backlog,
        labels: &[String],
        blocks_wanted: &AtomicUsize,
        append: &mut dyn FnMut(RecordBatch) -> Result<()>,
    ) -> Result<Self> {
        let mut pass = Self { tallies: vec![Tally::default(); plan.columns.len()], ..Self::default() };
        let (mut current_part, mut first_names) = (None, HashSet::default());
        for (seen, (part, converted)) in (1..).zip(pending) {
            let ready = loop {
                match converted.try_recv() {
                    Err(TryRecvError::Empty) if backlog.help() => {}
                    early => break early.or_else(|_| converted.recv()),
                }
            };
            let Ok(converted) = ready else { return Err(Error::Cancelled) };
            let mut converted = converted.map_err(|error| error.about(&labels[part]))?;
            if current_part.replace(part) != Some(part) {
                pass.end_part();
                pass.compare_columns(&mut first_names, &converted, &labels[part])?;
            }
            pass.has_unsummed |= !converted.lessons.is_empty();
            if !pass.has_unsummed {
                pass.judge_suspects(plan, &converted);
            }
            pass.lessons.append(&mut converted.lessons);
            if pass.lessons.is_empty() {
                pass.keep(plan, converted, &labels[part], append)?;
            } else if seen >= blocks_wanted.fetch_min(seen * LOOK_AHEAD, Ordering::Relaxed) {
                return Ok(pass);
            }
        }
        pass.end_part();
        Ok(pass)
    }

    /// Files are stacked only if they are the same kind of thing.
    fn compare_columns(&mut self, first: &mut HashSet<String>, converted: &Converted, label: &str) -> Result<()> {
        let named = converted.block.headings.iter().filter(|heading| !heading.is_unnamed);
        let names: HashSet<String> = named.map(|heading| heading.name.to_lowercase()).collect();
        if first.is_empty() || names.is_empty() {
            first.extend(names);
            return Ok(());
        }
        if names.intersection(first).count() * 2 < names.len().min(first.len()) {
            return Err(Error::Source(format!(
                "{label}: its columns are not those of the files before it, so they cannot be one table. Narrow the \
                 pattern, or name the folder to read each file as a table of its own."
            )));
        }
        if names != *first {
            let odd = listed(names.symmetric_difference(first).sorted());
            self.notes.push((label.to_owned(), format!("read {odd} as missing in the files that have no such column")));
        }
        Ok(())
    }

    fn judge_suspects(&mut self, plan: &Plan, converted: &Converted) {
        let mut summed = 0;
        for (rows_before, row) in &converted.suspects {
            self.sums.add(&converted.arrays, summed..*rows_before);
            summed = *rows_before;
            let suspect = Suspect::new(totals::label(&converted.block, row), &converted.cells(row), &plan.readings);
            if self.sums.is_empty() && self.leading.is_none() {
                self.leading = Some(suspect);
            } else {
                self.judge(suspect);
            }
        }
        self.sums.add(&converted.arrays, summed..converted.block.rows.len() - converted.suspects.len());
    }

    fn judge(&mut self, suspect: Suspect) {
        let is_total = self.sums.is_total(&suspect);
        let [added_up, did_not] = self.verdicts.entry(suspect.label.clone()).or_default();
        if is_total {
            *added_up += 1;
        } else {
            *did_not += 1;
        }
        self.totals += 1;
        if *did_not == *added_up + FEWEST_SUBTOTALS {
            self.lessons.push(Lesson::LabelOfData(suspect.label));
        }
    }

    fn end_part(&mut self) {
        // With lessons, some blocks were not summed, and the pass will be made again.
        if let Some(suspect) = self.leading.take().filter(|_| self.lessons.is_empty()) {
            self.judge(suspect);
        }
        // An empty cell spoils one subtotal among many, and does not make the label one of data.
        let is_of_data = |[added_up, did_not]: [usize; 2]| did_not > 0 && added_up < FEWEST_SUBTOTALS.max(2 * did_not);
        let verdicts = std::mem::take(&mut self.verdicts).into_iter().filter(|_| !self.has_unsummed);
        self.lessons.extend(
            verdicts.filter(|(_, verdicts)| is_of_data(*verdicts)).map(|(label, _)| Lesson::LabelOfData(label)),
        );
        self.sums = Sums::default();
    }

    fn keep(
        &mut self,
        plan: &Plan,
        converted: Converted,
        label: &str,
        append: &mut dyn FnMut(RecordBatch) -> Result<()>,
    ) -> Result<()> {
        let Converted { block, arrays, tallies, suspects, .. } = converted;
        let rows = block.rows.len() - suspects.len();
        self.rows += rows as u64;
        self.counts.add(block.counts);
        self.notes.extend(block.notes.into_iter().map(|note| (label.to_owned(), note)));
        self.tallies.iter_mut().zip(&tallies).for_each(|(all, tally)| all.merge(tally));
        let kept = arrays.into_iter().enumerate().filter(|(place, _)| plan.keeps(*place)).map(|(_, array)| ("", array));
        let kept = kept.collect_vec();
        if rows == 0 || kept.is_empty() { Ok(()) } else { append(RecordBatch::try_from_iter(kept)?) }
    }

    /// The readers' notes. One that holds for several parts is said once, of the whole.
    pub fn part_notes<'a>(&'a self, whole: &'a str) -> impl Iterator<Item = String> + 'a {
        let parts = self.notes.iter().unique().counts_by(|(_, note)| note);
        let notes = self.notes.iter().unique_by(|(_, note)| note);
        notes.map(move |(label, note)| format!("{}: {note}.", if parts[note] > 1 { whole } else { label }))
    }
}
