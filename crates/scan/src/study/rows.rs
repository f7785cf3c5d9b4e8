//! Which rows of a frame are studied, and in what order.

use std::hash::BuildHasher;

use foldhash::HashMapExt;
use foldhash::quality::FixedState;
use rayon::prelude::*;
use vouch_query::{Cells, Frame, FrameColumn};

/// Weights that add up to more than this are scaled down to it, which only makes the tests more cautious.
const MOST_CASES: f64 = 100_000.0;

/// The frame's rows in an order that depends on their contents alone, each repeated by its weight. So no result
/// depends on the order of the file, and the first rows are a fair sample.
pub(super) fn shuffled(frame: &Frame, weights: Option<&[f64]>) -> Frame {
    let hasher = FixedState::default();
    let mut hashes = vec![0_u64; frame.rows];
    for column in &frame.columns {
        let name = hasher.hash_one(&column.source);
        match &column.cells {
            Cells::Numbers(numbers) => {
                let bits = numbers.iter().map(|number| if number.is_nan() { u64::MAX } else { number.to_bits() });
                hashes.iter_mut().zip(bits).for_each(|(hash, bits)| *hash ^= hasher.hash_one((name, bits)));
            }
            Cells::Labels { codes, labels } => {
                let of_label = |label: &vouch_query::Value| match label.as_str() {
                    Some(text) => hasher.hash_one((name, text)),
                    None => hasher.hash_one((name, label.to_string())),
                };
                let labels: Vec<u64> = labels.iter().map(of_label).collect();
                hashes.iter_mut().zip(codes).for_each(|(hash, &code)| *hash ^= labels.get(code as usize).unwrap_or(&0));
            }
        }
    }
    let scale = weights.map_or(1.0, |all| (MOST_CASES / all.iter().filter(|it| **it > 0.0).sum::<f64>()).min(1.0));
    // Equal rows are numbered as they come, which parts them. Side by side they would pass for a cluster.
    let mut seen = foldhash::HashMap::with_capacity(frame.rows);
    let mut order: Vec<(u64, usize)> = Vec::with_capacity(frame.rows);
    for (row, hash) in hashes.into_iter().enumerate() {
        let copies = weights.map_or(1, |weights| (weights[row] * scale).round() as u64);
        let before: &mut u64 = seen.entry(hash).or_default();
        order.extend((*before..*before + copies).map(|copy| (hasher.hash_one((hash, copy)), row)));
        *before += copies;
    }
    order.sort_unstable();
    select(frame, &order.into_iter().map(|(_, row)| row).collect::<Vec<_>>())
}

/// These rows, with the columns in the order of their names.
pub(super) fn select(frame: &Frame, rows: &[usize]) -> Frame {
    let pick = |column: &FrameColumn| {
        let cells = match &column.cells {
            Cells::Numbers(numbers) => Cells::Numbers(rows.iter().map(|&row| numbers[row]).collect()),
            Cells::Labels { codes, labels } => {
                Cells::Labels { codes: rows.iter().map(|&row| codes[row]).collect(), labels: labels.clone() }
            }
        };
        FrameColumn { source: column.source.clone(), ty: column.ty, cells }
    };
    let mut columns: Vec<FrameColumn> = frame.columns.par_iter().map(pick).collect();
    columns.sort_by(|a, b| a.source.cmp(&b.source));
    let table_rows = (frame.table_rows as f64 * rows.len() as f64 / frame.rows.max(1) as f64).round() as u64;
    Frame { table: frame.table.clone(), columns, rows: rows.len(), table_rows }
}

#[cfg(test)]
mod tests {
    use vouch_query::{ColumnRef, Type};

    use super::*;

    #[test]
    fn an_empty_cell_and_a_zero_keep_their_places_in_any_order() {
        let order_of = |numbers: [f64; 2]| {
            let column = FrameColumn {
                source: ColumnRef::new("t", "n"),
                ty: Type::Integer,
                cells: Cells::Numbers(numbers.into()),
            };
            let frame = Frame { table: "t".into(), columns: vec![column], rows: 2, table_rows: 2 };
            format!("{:?}", shuffled(&frame, None).columns[0].cells)
        };
        assert_eq!(order_of([0.0, f64::NAN]), order_of([f64::NAN, 0.0]));
    }
}
