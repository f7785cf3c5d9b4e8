//! A column's values in brief.

use std::cmp::{Ordering, Reverse};

use itertools::Itertools;
use vouch_query::{Cells, Frame, FrameColumn, Stats, Type, Value};

/// Up to this many labels are all listed, so that the words of a question can be matched against them.
const MOST_LABELS_LISTED: usize = 1_000;
/// Up to this many numbers or dates are all listed: years, ratings, hours.
const MOST_NUMBERS_LISTED: usize = 100;
/// Text that is longer than this on average is prose, which nobody names in a question.
const LONGEST_LABEL: f64 = 100.0;
/// How many of the most common values stand for a longer list.
const FEW: usize = 10;

pub(super) fn of(column: &FrameColumn, frame: &Frame) -> Stats {
    let stats = match &column.cells {
        Cells::Numbers(numbers) => of_numbers(numbers, column.ty),
        Cells::Labels { codes, labels } => of_labels(codes, labels),
    };
    Stats { rows: frame.rows as u64, sampled: frame.is_sample(), ..stats }
}

fn of_numbers(numbers: &[f64], ty: Type) -> Stats {
    let mut sorted: Vec<f64> = numbers.iter().copied().filter(|x| !x.is_nan()).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let runs: Vec<(f64, u64)> = sorted.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u64)).collect();
    let listed = if runs.len() <= MOST_NUMBERS_LISTED { runs.len() } else { FEW };
    let value = |number: Option<&f64>| number.map_or(Value::Null, |x| Value::from_number(*x, ty));
    let (count, averages) = (sorted.len(), ty.is_number() && !sorted.is_empty());
    Stats {
        missing: (numbers.len() - count) as u64,
        distinct: runs.len() as u64,
        min: value(sorted.first()),
        max: value(sorted.last()),
        mean: averages.then(|| sorted.iter().sum::<f64>() / count as f64),
        median: averages.then(|| sorted[(count - 1) / 2].midpoint(sorted[count / 2])),
        common: (runs.iter())
            .k_smallest_by(listed, |a, b| b.1.cmp(&a.1).then(a.0.total_cmp(&b.0)))
            .map(|(number, count)| (value(Some(number)), *count))
            .collect(),
        ..Stats::default()
    }
}

fn of_labels(codes: &[u32], labels: &[Value]) -> Stats {
    let mut counts = vec![0_u64; labels.len()];
    for code in codes {
        if let Some(count) = counts.get_mut(*code as usize) {
            *count += 1;
        }
    }
    let seen: Vec<(&Value, u64)> = labels.iter().zip(counts).filter(|(_, count)| *count > 0).collect();
    let present: u64 = seen.iter().map(|(_, count)| count).sum();
    let lengths = seen.iter().filter_map(|(label, count)| Some(label.as_str()?.chars().count() as u64 * count));
    let mean_length = lengths.sum1::<u64>().map(|total| total as f64 / present as f64);
    let all_listed = seen.len() <= MOST_LABELS_LISTED && mean_length.is_none_or(|length| length <= LONGEST_LABEL);
    let range = seen.iter().map(|(label, _)| *label).minmax_by(|a, b| compare(a, b)).into_option();
    let (min, max) = range.map(|(min, max)| (min.clone(), max.clone())).unwrap_or_default();
    Stats {
        missing: codes.len() as u64 - present,
        distinct: seen.len() as u64,
        min,
        max,
        common: (seen.iter())
            .k_smallest_by(if all_listed { seen.len() } else { FEW }, |a, b| {
                Reverse(a.1).cmp(&Reverse(b.1)).then_with(|| compare(a.0, b.0))
            })
            .map(|(label, count)| ((*label).clone(), *count))
            .collect(),
        mean_length,
        ..Stats::default()
    }
}

fn compare(a: &Value, b: &Value) -> Ordering {
    match (a, b) {
        (Value::Bool(a), Value::Bool(b)) => a.cmp(b),
        (Value::Int(a), Value::Int(b)) => a.cmp(b),
        _ => a.as_str().cmp(&b.as_str()),
    }
}
