//! The most that a source may hold. The manual lists the same figures.

use crate::{Error, Result};

pub(crate) const COLUMNS: usize = 5_000;
pub(crate) const TABLES: usize = 5_000;
/// Of one cell, and of one line of a text file.
pub(crate) const CELL_BYTES: usize = 16 << 20;
pub(crate) const JSON_DEPTH: usize = 64;
/// A JSON document is held in memory whole. JSON Lines is not, and has no limit.
pub(crate) const JSON_DOCUMENT_BYTES: u64 = 1 << 30;
/// Tables shrink by 5 to 50 times when compressed. Only a file made to fill the disk shrinks by more than this.
const EXPANSION: u64 = 250;
/// Up to this size, a compressed file may expand by any factor.
const FREE_EXPANSION_BYTES: u64 = 64 << 20;
pub(crate) const WORKBOOK_BYTES: u64 = 4 << 30;
/// A sheet of an OpenDocument file is held in memory whole, from its first cell to its last.
pub(crate) const OPEN_DOCUMENT_CELLS: u64 = 20_000_000;
/// Cells in one block, empty ones included. Past this, a few bytes of input would each cost kilobytes of memory.
const BLOCK_CELLS: usize = 16_000_000;

pub(crate) fn check_columns(count: usize) -> Result<()> {
    if count <= COLUMNS {
        return Ok(());
    }
    Err(Error::Source(format!(
        "it has more than {COLUMNS} columns, which is the limit. Export the columns that you need."
    )))
}

pub(crate) fn check_cells(rows: usize, columns: usize) -> Result<()> {
    if rows * columns <= BLOCK_CELLS {
        return Ok(());
    }
    Err(Error::Source(format!(
        "its rows leave nearly all of its {columns} columns out. Reshape it, with one row for each value."
    )))
}

/// `what` reads like "line 7".
pub(crate) fn too_long(what: &str) -> Error {
    Error::Source(format!("{what} is longer than {} MiB, which is the limit. Shorten or remove it.", CELL_BYTES >> 20))
}

/// The most that a compressed file of this size may expand to.
pub(crate) fn expanded(compressed_bytes: u64) -> u64 {
    compressed_bytes.saturating_mul(EXPANSION).max(FREE_EXPANSION_BYTES)
}

pub(crate) fn expands_too_far() -> Error {
    Error::Source(format!(
        "it expands to more than {EXPANSION} times its size, which is the limit. If you trust it, unpack it or save it as CSV first."
    ))
}
