//! What the blocks seen so far say of a table, and the conversion of a block by it.

use arrow::array::ArrayRef;
use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use vouch_query::Column;

use super::block::{Block, Row};
use super::totals;
use crate::typing::{self, Cell, Conventions, Heading, Reading, Survey, Tally};
use crate::{Error, Result, limits};

#[derive(Default)]
pub(super) struct Plan {
    pub columns: Vec<(Heading, Survey)>,
    pub readings: Vec<Reading>,
    /// Labels such as "Total" that turned out to be on rows of data.
    pub labels_of_data: HashSet<String>,
    /// Each column's place, by its name in lower case.
    places: HashMap<String, usize>,
    /// What stands before a dot in any column's name.
    objects: HashSet<String>,
    conventions: Conventions,
}

/// Something that a pass found and the plan did not allow for.
pub(super) enum Lesson {
    Column(Heading, Box<Survey>),
    Separator(u8),
    LabelOfData(String),
}

pub(super) struct Converted {
    pub block: Block,
    /// For each column of the plan, where it is in the block.
    sources: Vec<Option<usize>>,
    /// One for each column of the plan, unless there are lessons.
    pub arrays: Vec<ArrayRef>,
    pub tallies: Vec<Tally>,
    pub lessons: Vec<Lesson>,
    /// The rows that may be totals, each with the number of converted rows before it.
    pub suspects: Vec<(usize, Row)>,
}

impl Plan {
    pub fn new(conventions: Conventions) -> Self {
        Self { conventions, ..Self::default() }
    }

    pub fn learn(&mut self, lessons: Vec<Lesson>) -> Result<()> {
        for lesson in lessons {
            match lesson {
                Lesson::Separator(separator) => {
                    self.conventions.separator = self.conventions.separator.or(Some(separator))
                }
                Lesson::LabelOfData(label) => self.labels_of_data.extend([label]),
                Lesson::Column(heading, survey) => {
                    self.objects.extend(heading.name.match_indices('.').map(|(dot, _)| heading.name[..dot].to_owned()));
                    let place = *self.places.entry(heading.name.to_lowercase()).or_insert(self.columns.len());
                    match self.columns.get_mut(place) {
                        Some((_, known)) => known.merge(*survey),
                        None => self.columns.push((heading, *survey)),
                    }
                    limits::check_columns(self.columns.len())?;
                }
            }
        }
        self.readings = typing::decide(&self.columns, self.conventions);
        Ok(())
    }

    /// Whether a column goes into the table. One with no value does not if it has no name either, or if it is only
    /// the null form of an object whose fields are columns.
    pub fn keeps(&self, place: usize) -> bool {
        let heading = &self.columns[place].0;
        !(self.readings[place].is_blank() && (heading.is_unnamed || self.objects.contains(&heading.name)))
    }

    pub fn table_columns(&self) -> Vec<Column> {
        let kept = (0..self.columns.len()).filter(|place| self.keeps(*place));
        kept.map(|place| self.readings[place].column(&self.columns[place].0)).collect()
    }

    pub fn ambiguity(&self, label: &str) -> Option<Error> {
        self.columns
            .iter()
            .zip(&self.readings)
            .find_map(|((heading, _), reading)| reading.ambiguity(label, &heading.name))
    }

    /// `place` says where the row with a number is, as in "line 7".
    pub fn convert(&self, mut block: Block, place: impl Fn(u64) -> String) -> Result<Converted> {
        limits::check_cells(block.rows.len(), self.columns.len().max(block.headings.len()))?;
        let (mut rows, mut suspects) = (Vec::with_capacity(block.rows.len()), Vec::new());
        for row in &block.rows {
            if row.is_suspect && !self.labels_of_data.contains(totals::label(&block, row)) {
                suspects.push((rows.len(), *row));
            } else {
                rows.push(*row);
            }
        }
        let cells = |source: Option<usize>| match source {
            Some(column) => rows.iter().map(|row| block.cell(row, column)).collect_vec(),
            None => vec![Cell::Empty; rows.len()],
        };
        let survey = |heading: &Heading, cells: &[Cell]| {
            Lesson::Column(heading.clone(), Box::new(Survey::of(heading, cells, |at| place(rows[at].number))))
        };
        let (mut sources, mut lessons) = (vec![None; self.columns.len()], Vec::new());
        for (column, heading) in block.headings.iter().enumerate() {
            match self.places.get(&heading.name.to_lowercase()) {
                Some(place) => sources[*place] = Some(column),
                None => lessons.push(survey(heading, &cells(Some(column)))),
            }
        }
        let (mut arrays, mut tallies) = (Vec::new(), Vec::new());
        for ((source, (heading, _)), reading) in sources.iter().zip(&self.columns).zip(&self.readings) {
            let cells = cells(*source);
            match typing::convert(reading, &cells) {
                Some((array, tally)) => {
                    arrays.push(array);
                    tallies.push(tally);
                }
                None => lessons.push(survey(heading, &cells)),
            }
        }
        if !lessons.is_empty() {
            lessons.extend(block.separator.map(Lesson::Separator));
        }
        if suspects.is_empty() {
            block.drop_cells();
        }
        Ok(Converted { block, sources, arrays, tallies, lessons, suspects })
    }
}

impl Converted {
    /// The cells of a row in the order of the plan's columns.
    pub fn cells(&self, row: &Row) -> Vec<Cell<'_>> {
        self.sources.iter().map(|source| source.map_or(Cell::Empty, |column| self.block.cell(row, column))).collect()
    }
}
