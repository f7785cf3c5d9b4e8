//! Excel and OpenDocument workbooks. Each sheet is a part.

use std::cell::RefCell;
use std::fs::File;
use std::io::{BufReader, Read};
use std::rc::Rc;
use std::sync::Arc;

use calamine::{Data, DataRef, Dimensions, ExcelDateTime, Reader, SheetType, SheetVisible, Sheets, open_workbook};
use foldhash::HashMap;
use regex::bytes::Regex;
use zip::ZipArchive;

use super::inputs::{Format, Input};
use crate::load::{BLOCK_BYTES, Block, Grid, Part, Piece, Position};
use crate::typing::{Cell, Shape};
use crate::{Cancel, Error, Result, limits};

struct Workbook {
    sheets: Sheets<BufReader<File>>,
    /// Merged cells are listed after a sheet's rows, so finding them costs a second reading.
    may_have_merges: bool,
}

pub(super) struct Sheet {
    pub name: String,
    pub is_hidden: bool,
    label: String,
    workbook: Rc<RefCell<Workbook>>,
    merges: Option<Vec<Dimensions>>,
}

pub(super) fn sheets(input: &Input, cancel: &Cancel) -> Result<Vec<Sheet>> {
    let may_have_merges = input.format == Format::Xls || inspect(input, cancel)?;
    let sheets = match input.format {
        // A workbook with a password is wrapped in the container of the old format.
        Format::Xls if input.extension != "xlsx" => Sheets::Xls(open_workbook(&input.path).map_err(unreadable)?),
        Format::Ods => Sheets::Ods(open_workbook(&input.path).map_err(unreadable)?),
        _ => Sheets::Xlsx(open_workbook(&input.path).map_err(unreadable)?),
    };
    let listed: Vec<_> =
        sheets.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet).cloned().collect();
    let workbook = Rc::new(RefCell::new(Workbook { sheets, may_have_merges }));
    let sheet = |about: &calamine::Sheet| Sheet {
        name: about.name.clone(),
        is_hidden: about.visible != SheetVisible::Visible,
        label: if listed.len() > 1 { format!("{}, sheet {}", input.label, about.name) } else { input.label.clone() },
        workbook: workbook.clone(),
        merges: None,
    };
    Ok(listed.iter().map(sheet).collect())
}

pub(super) fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::Source(format!(
        "it cannot be read ({cause}). It may be cut off, damaged or locked with a password. Save it again."
    ))
}

/// Unpacks a workbook to nowhere, to hold it to the limits before any of it is in memory, since the sizes that it
/// declares may be false. True if it has merged cells.
fn inspect(input: &Input, cancel: &Cancel) -> Result<bool> {
    let file = File::open(&input.path).map_err(Error::io("cannot open it"))?;
    let most = limits::expanded(file.metadata().map_err(Error::io("cannot read it"))?.len());
    let check = |bytes: u128| match bytes {
        _ if bytes > most.into() => Err(limits::expands_too_far()),
        _ if bytes > limits::WORKBOOK_BYTES.into() => Err(Error::Source(format!(
            "it expands to more than {} GiB, which is the limit. Save its sheets as CSV.",
            limits::WORKBOOK_BYTES >> 30
        ))),
        _ => cancel.check(),
    };
    let mut archive = ZipArchive::new(BufReader::new(file)).map_err(unreadable)?;
    check(archive.decompressed_size().unwrap_or(0))?;
    let (mut expanded, mut has_merges, mut window) = (0, false, Vec::new());
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index).map_err(unreadable)?;
        let is_kept_whole = entry.name_raw() == b"content.xml";
        while let read @ 1.. = entry.by_ref().take(BLOCK_BYTES as u64).read_to_end(&mut window).map_err(unreadable)? {
            expanded += read as u128;
            check(expanded)?;
            if !is_kept_whole {
                has_merges |= memchr::memmem::find(&window, b"mergeCell").is_some();
                window.drain(..window.len().saturating_sub("mergeCell".len()));
            }
        }
        if is_kept_whole && spanned_cells(&std::mem::take(&mut window)) > limits::OPEN_DOCUMENT_CELLS {
            return Err(Error::Source(format!(
                "its sheets span more than {} cells, which is the limit. Save them as CSV or xlsx.",
                limits::OPEN_DOCUMENT_CELLS
            )));
        }
    }
    Ok(has_merges)
}

/// OpenDocument can repeat a row or a cell a million times in a few bytes. This is the area that its values span.
fn spanned_cells(content: &[u8]) -> u64 {
    let repeats = Regex::new(r#"-repeated=["']([0-9]+)"#).expect("a valid pattern");
    let (mut cells, mut rows, mut column, mut extent) = (0_u64, 0_u64, 0_u64, (0, 0));
    for tag in content.split(|byte| *byte == b'<') {
        let count = || {
            repeats
                .captures(tag)
                .and_then(|found| str::from_utf8(&found[1]).ok()?.parse::<u32>().ok())
                .map_or(1, u64::from)
        };
        if tag.starts_with(b"table:table-row ") || tag.starts_with(b"table:table-row>") {
            (rows, column) = (rows + count(), 0);
        } else if tag.starts_with(b"table:table-cell") || tag.starts_with(b"table:covered-table-cell") {
            column += count();
            if memchr::memmem::find(tag, b"value").is_some() {
                extent = (rows, column.max(extent.1));
            }
        } else if tag.starts_with(b"/table:table>") {
            (cells, rows, extent) = (cells.saturating_add(extent.0.saturating_mul(extent.1)), 0, (0, 0));
        }
    }
    cells
}

impl Part for Sheet {
    fn label(&self) -> String {
        self.label.clone()
    }

    fn row_word(&self) -> &'static str {
        "row"
    }

    fn read(&mut self, take: &mut dyn FnMut(Piece) -> bool) -> Result<()> {
        let Workbook { sheets, may_have_merges } = &mut *self.workbook.borrow_mut();
        let merges = self.merges.get_or_insert_with(|| match sheets {
            Sheets::Xlsx(book) if *may_have_merges => book.merge_cells_by_sheet_name(&self.name).unwrap_or_default(),
            Sheets::Xls(book) => book.merge_cells_by_sheet_name(&self.name).unwrap_or_default(),
            _ => Vec::new(),
        });
        let mut rows = Rows::new(merges, take);
        if let Sheets::Xlsx(book) = sheets {
            let mut reader = book.worksheet_cells_reader(&self.name).map_err(unreadable)?;
            while let Some(cell) = reader.next_cell().map_err(unreadable)?.filter(|_| rows.goes_on) {
                rows.add(cell.get_position(), cell.get_value())?;
            }
        } else {
            let range = sheets.worksheet_range(&self.name).map_err(unreadable)?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, value) in range.used_cells() {
                if !rows.goes_on {
                    break;
                }
                rows.add((top + row as u32, left + column as u32), &borrowed(value))?;
            }
        }
        rows.finish()
    }
}

fn borrowed(value: &Data) -> DataRef<'_> {
    match value {
        Data::Int(n) => DataRef::Int(*n),
        Data::Float(x) => DataRef::Float(*x),
        Data::Bool(flag) => DataRef::Bool(*flag),
        Data::String(text) | Data::DateTimeIso(text) => DataRef::SharedString(text),
        Data::DateTime(moment) => DataRef::DateTime(*moment),
        Data::DurationIso(text) => DataRef::DurationIso(text.clone()),
        Data::Error(error) => DataRef::Error(error.clone()),
        Data::Empty => DataRef::Empty,
    }
}

/// Gathers cells, which come row by row, into blocks.
struct Rows<'a> {
    take: &'a mut dyn FnMut(Piece) -> bool,
    goes_on: bool,
    block: Block,
    grid: Option<Arc<Grid>>,
    open_row: Option<u32>,
    /// The last row of each run of cells that are merged downwards, by its first cell.
    merges: HashMap<(u32, u32), u32>,
    /// The column, last row and text of each such run that reaches the open row.
    carried: Vec<(usize, u32, String)>,
}

impl<'a> Rows<'a> {
    fn new(merges: &[Dimensions], take: &'a mut dyn FnMut(Piece) -> bool) -> Self {
        let merges =
            merges.iter().filter(|merge| merge.end.0 > merge.start.0).map(|merge| (merge.start, merge.end.0)).collect();
        Self {
            take,
            goes_on: true,
            block: Block::with_capacity(BLOCK_BYTES),
            grid: None,
            open_row: None,
            merges,
            carried: Vec::new(),
        }
    }

    fn add(&mut self, (row, column): (u32, u32), value: &DataRef<'_>) -> Result<()> {
        let owned: String;
        let cell = match value {
            DataRef::Empty => return Ok(()),
            DataRef::Int(n) => Cell::Int(*n),
            DataRef::Float(x) => Cell::Float(*x),
            DataRef::Bool(flag) => Cell::Text(if *flag { "true" } else { "false" }),
            DataRef::SharedString(text) => Cell::Text(text),
            DataRef::String(text) | DataRef::DateTimeIso(text) => Cell::Text(text),
            other => {
                owned = spelled(other);
                Cell::Text(&owned)
            }
        };
        limits::check_columns(column as usize + 1)?;
        if matches!(cell, Cell::Text(text) if text.len() > limits::CELL_BYTES) {
            return Err(limits::too_long(&format!("a cell in row {}", u64::from(row) + 1)));
        }
        if self.open_row != Some(row) {
            self.start_row(row)?;
        }
        // A merged label holds for each of its rows. A merged number would be counted once for each, so it is not repeated.
        if let Some(last_row) = self.merges.get(&(row, column)).filter(|_| cell.shape() != Shape::Number) {
            self.carried.push((column as usize, *last_row, cell.text().into_owned()));
        }
        self.block.put(column as usize, cell);
        Ok(())
    }

    fn start_row(&mut self, row: u32) -> Result<()> {
        if let Some(ended) = self.open_row.replace(row) {
            self.block.end_row(u64::from(ended) + 1);
            if row > ended.saturating_add(1) {
                self.block.end_row(row.into());
            }
        }
        if self.block.is_full() {
            let tail = self.block.split_off_tail();
            self.hand_over(tail, Position::Within)?;
        }
        self.carried.retain(|(_, last_row, _)| *last_row >= row);
        for (column, _, text) in &self.carried {
            self.block.put(*column, Cell::Text(text));
        }
        if !self.carried.is_empty() && self.block.notes.is_empty() {
            self.block.notes.push("gave each row of a merged cell its label".into());
        }
        Ok(())
    }

    fn finish(mut self) -> Result<()> {
        let Some(ended) = self.open_row.filter(|_| self.goes_on) else { return Ok(()) };
        self.block.end_row(u64::from(ended) + 1);
        self.hand_over(Block::default(), Position::Last)
    }

    fn hand_over(&mut self, next: Block, position: Position) -> Result<()> {
        let mut block = std::mem::replace(&mut self.block, next);
        if self.grid.is_none() {
            self.grid = Grid::new(&mut block)?.map(Arc::new);
        }
        if let Some(grid) = self.grid.clone() {
            self.goes_on = (self.take)(Box::new(move || grid.trim(block, position)));
        }
        Ok(())
    }
}

/// A date, a length of time or an error, as text that the column typing reads.
fn spelled(value: &DataRef<'_>) -> String {
    match value {
        DataRef::DateTime(moment) => moment_text(moment),
        DataRef::DurationIso(text) => text.trim_start_matches("PT").trim_end_matches('S').replace(['H', 'M'], ":"),
        DataRef::Error(error) => error.to_string(),
        _ => String::new(),
    }
}

fn moment_text(moment: &ExcelDateTime) -> String {
    let days = moment.as_f64();
    if moment.is_duration() || (0.0..1.0).contains(&days) {
        let seconds = (days.abs() * 86_400.0).round() as u64;
        let sign = if days < 0.0 { "-" } else { "" };
        return format!("{sign}{:02}:{:02}:{:02}", seconds / 3_600, seconds / 60 % 60, seconds % 60);
    }
    match moment.as_datetime() {
        Some(at) if days.fract() == 0.0 => at.date().to_string(),
        Some(at) => at.to_string(),
        None => days.to_string(),
    }
}
