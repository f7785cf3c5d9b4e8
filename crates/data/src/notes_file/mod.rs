//! The notes file: what only the user knows of the data.

mod format;

use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use toml::Spanned;
use vouch_query::{Cardinality, Catalog, Example, Join, JoinOrigin, Mask, Metric, Role, Table, Unit, gate, names};

use self::format::{Columns, Contents, JoinNotes, MetricNotes, Name, TableNotes};
use crate::sources::years;
use crate::typing::{self, DecimalMark};
use crate::wording::listed;
use crate::{Error, Result};

/// The notes file that is read, for its masks alone, from any folder that holds data.
const BESIDE_THE_DATA: &str = "vouch.toml";
/// Far more than the notes on thousands of tables take.
const MOST_BYTES: u64 = 16 << 20;

pub(crate) struct NotesFile {
    path: PathBuf,
    text: String,
    contents: Contents,
}

/// Adds the masks of the notes files in `folders`, other than the one that the user `named`. Such a file may have come
/// with the data from anyone, so it can hide more but say nothing else. Returns the notes for the run.
pub(crate) fn add_masks_from(folders: &[PathBuf], named: Option<&Path>, catalog: &mut Catalog) -> Result<Vec<String>> {
    let named = named.and_then(|path| path.canonicalize().ok());
    let paths = folders.iter().map(|folder| folder.join(BESIDE_THE_DATA));
    let mut notes = Vec::new();
    for path in paths.filter(|path| path.is_file() && path.canonicalize().ok() != named) {
        let file = NotesFile::read(&path)?;
        let masked = file.add_masks(catalog, true)?;
        notes.extend((!masked.is_empty()).then(|| format!("{BESIDE_THE_DATA}: masked {}.", listed(masked))));
        if file.contents.has_more_than_masks() {
            notes.push(format!(
                "{BESIDE_THE_DATA}: used only its masks. To use all of it, pass --notes {}.",
                path.display()
            ));
        }
    }
    Ok(notes)
}

impl NotesFile {
    pub fn read(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes));
        if read.map_err(Error::io(format!("cannot read the notes file {}", path.display())))? as u64 > MOST_BYTES {
            return Err(Error::Source(format!(
                "{}: a notes file may be at most {} MiB.",
                path.display(),
                MOST_BYTES >> 20
            )));
        }
        let text = encoding_rs::UTF_8.decode(&bytes).0.into_owned();
        let file = Self { path: path.to_owned(), text, contents: Contents::default() };
        let contents = toml::from_str(&file.text)
            .map_err(|error| file.mistake(error.span().unwrap_or_default(), &explain(error.message())))?;
        Ok(Self { contents, ..file })
    }

    pub fn decimal_mark(&self) -> Option<DecimalMark> {
        self.contents.decimal_mark
    }

    /// `is_unique` says whether some columns of a table tell its rows apart.
    pub fn apply(
        &self,
        catalog: &mut Catalog,
        mut is_unique: impl FnMut(&Table, &[String]) -> Result<bool>,
    ) -> Result<()> {
        self.add_masks(catalog, false)?;
        for (name, notes) in &self.contents.tables {
            let at = self.table(catalog, name.get_ref(), name.span())?;
            self.describe(&mut catalog.tables[at], notes)?;
        }
        for notes in &self.contents.joins {
            let join = self.join(catalog, notes, &mut is_unique)?;
            catalog.joins.retain(|other| other.child != join.child || other.on != join.on);
            // The first join to a parent is the one that plans follow.
            let earlier_notes = catalog.joins.iter().take_while(|other| other.origin == JoinOrigin::Notes).count();
            catalog.joins.insert(earlier_notes, join);
        }
        for (name, notes) in &self.contents.metrics {
            let metric = self.metric(catalog, name, notes)?;
            catalog.metrics.push(metric);
        }
        for notes in &self.contents.questions {
            gate::check(notes.sql.get_ref(), catalog).map_err(|refusal| self.mistake(notes.sql.span(), &refusal.0))?;
            catalog.examples.push(Example { question: notes.question.clone(), sql: notes.sql.get_ref().clone() });
        }
        Ok(())
    }

    /// Returns the names of the masked columns. A file that `is_shared` by a folder may name tables that are not open.
    fn add_masks(&self, catalog: &mut Catalog, is_shared: bool) -> Result<Vec<String>> {
        let mut places = Vec::new();
        for name in &self.contents.masks {
            let everywhere = catalog
                .tables
                .iter()
                .enumerate()
                .filter_map(|(at, table)| Some((at, find(column_names(table), name.get_ref())?)));
            let everywhere = everywhere.collect_vec();
            if everywhere.is_empty() && !(is_shared && split(catalog, name.get_ref()).is_none()) {
                places.push(self.column(catalog, name.get_ref(), name.span())?);
            }
            places.extend(everywhere);
        }
        for (table, notes) in &self.contents.tables {
            let Some(at) = find(table_names(catalog), table.get_ref()) else { continue };
            for (name, _) in notes.columns.iter().filter(|(_, column)| column.mask) {
                places.push((at, self.column_of(&catalog.tables[at], name.get_ref(), name.span())?));
            }
        }
        places.extend(places.iter().flat_map(|place| years::copies(&catalog.tables, *place)).collect_vec());
        let mask = |(table, column): (usize, usize)| {
            let column = &mut catalog.tables[table].columns[column];
            column.mask = Some(Mask::Requested);
            column.name.clone()
        };
        Ok(places.into_iter().map(mask).unique().collect())
    }

    fn describe(&self, table: &mut Table, notes: &TableNotes) -> Result<()> {
        table.meaning = notes.meaning.clone().or(table.meaning.take());
        table.synonyms.extend_from_slice(&notes.synonyms);
        for (name, notes) in &notes.columns {
            let at = self.column_of(table, name.get_ref(), name.span())?;
            let column = &mut table.columns[at];
            column.meaning = notes.meaning.clone().or(column.meaning.take());
            column.synonyms.extend_from_slice(&notes.synonyms);
            column.event = notes.event.clone();
            column.unit = notes.unit.as_deref().map_or(column.unit.clone(), unit);
            if let Some(role) = &notes.role {
                if matches!(role.get_ref(), Role::Amount | Role::Level | Role::Weight) && !column.ty.is_number() {
                    return Err(self.mistake(
                        role.span(),
                        &format!("this role needs numbers, and \"{}\" does not hold numbers", column.name),
                    ));
                }
                (column.role, column.role_is_declared) = (*role.get_ref(), true);
            }
        }
        Ok(())
    }

    fn join(
        &self,
        catalog: &mut Catalog,
        notes: &JoinNotes,
        is_unique: &mut impl FnMut(&Table, &[String]) -> Result<bool>,
    ) -> Result<Join> {
        let ((child, columns), (parent, key)) = (self.side(catalog, &notes.from)?, self.side(catalog, &notes.to)?);
        if columns.len() != key.len() {
            return Err(self.mistake(notes.to.span(), "`from` and `to` must name the same number of columns"));
        }
        if !catalog.tables[parent].keys.contains(&key) {
            if !is_unique(&catalog.tables[parent], &key)? {
                let cause = format!(
                    "{} repeats in {}, so the join would multiply rows. `to` must be the side with one row for each key",
                    listed(&key),
                    catalog.tables[parent].name
                );
                return Err(self.mistake(notes.to.span(), &cause));
            }
            catalog.tables[parent].keys.push(key.clone());
        }
        let (child, parent) = (&catalog.tables[child], &catalog.tables[parent]);
        Ok(Join {
            child: child.name.clone(),
            parent: parent.name.clone(),
            cardinality: Cardinality::ManyToOne,
            on: columns.into_iter().zip(key).collect(),
            origin: JoinOrigin::Notes,
        })
    }

    /// A table's place, and the names of some of its columns.
    fn side(&self, catalog: &Catalog, side: &Spanned<Columns>) -> Result<(usize, Vec<String>)> {
        let places: Vec<_> =
            side.get_ref().all().iter().map(|name| self.column(catalog, name, side.span())).try_collect()?;
        let table = places.iter().map(|(table, _)| *table).all_equal_value();
        let table = table.map_err(|_| self.mistake(side.span(), "name one or more columns of one table"))?;
        Ok((table, places.iter().map(|(_, column)| catalog.tables[table].columns[*column].name.clone()).collect()))
    }

    fn metric(&self, catalog: &Catalog, name: &Name, notes: &MetricNotes) -> Result<Metric> {
        let table = match (&notes.table, &catalog.tables[..]) {
            (Some(table), tables) => &tables[self.table(catalog, table.get_ref(), table.span())?],
            (None, [only]) => only,
            (None, _) => return Err(self.mistake(name.span(), "there are several tables, so the metric needs `table`")),
        };
        let columns = gate::metric_columns(notes.sql.get_ref(), &table.name, catalog);
        Ok(Metric {
            name: name.get_ref().clone(),
            table: table.name.clone(),
            sql: notes.sql.get_ref().clone(),
            columns: columns.map_err(|refusal| self.mistake(notes.sql.span(), &refusal.0))?,
            unit: notes.unit.as_deref().map(unit).unwrap_or_default(),
            meaning: notes.meaning.clone(),
            synonyms: notes.synonyms.clone(),
        })
    }

    fn table(&self, catalog: &Catalog, name: &str, span: Range<usize>) -> Result<usize> {
        find(table_names(catalog), name).ok_or_else(|| {
            self.mistake(span, &format!("there is no table \"{name}\". {}", advice(name, table_names(catalog))))
        })
    }

    fn column_of(&self, table: &Table, name: &str, span: Range<usize>) -> Result<usize> {
        find(column_names(table), name).ok_or_else(|| {
            self.mistake(
                span,
                &format!("{} has no column \"{name}\". {}", table.name, advice(name, column_names(table))),
            )
        })
    }

    /// The places of `table.column`.
    fn column(&self, catalog: &Catalog, name: &str, span: Range<usize>) -> Result<(usize, usize)> {
        if let Some((table, column)) = split(catalog, name) {
            return Ok((table, self.column_of(&catalog.tables[table], column, span)?));
        }
        let spell = |table: &Table, column: &str| {
            if name.contains('.') { format!("{}.{column}", table.name) } else { column.to_owned() }
        };
        let known = catalog
            .tables
            .iter()
            .flat_map(|table| column_names(table).map(move |column| spell(table, column)))
            .collect_vec();
        let cause = match find(known.iter().map(String::as_str), name) {
            Some(_) => format!("write \"{name}\" with its table, as \"table.{name}\""),
            None => format!("there is no column \"{name}\". {}", advice(name, known.iter().map(String::as_str))),
        };
        Err(self.mistake(span, &cause))
    }

    fn mistake(&self, span: Range<usize>, cause: &str) -> Error {
        let line = 1 + self.text.bytes().take(span.start).filter(|byte| *byte == b'\n').count();
        let end = if cause.ends_with(['.', '?']) { "" } else { "." };
        Error::Source(format!("{}, line {line}: {cause}{end}", self.path.display()))
    }
}

fn table_names(catalog: &Catalog) -> impl Iterator<Item = &str> + Clone {
    catalog.tables.iter().map(|table| table.name.as_str())
}

fn column_names(table: &Table) -> impl Iterator<Item = &str> + Clone {
    table.columns.iter().map(|column| column.name.as_str())
}

fn find<'a>(mut known: impl Iterator<Item = &'a str> + Clone, name: &str) -> Option<usize> {
    known.clone().position(|other| other == name).or_else(|| known.position(|other| other.eq_ignore_ascii_case(name)))
}

/// The place of the table that `name` starts with, and the rest. Both may have dots of their own.
fn split<'a>(catalog: &Catalog, name: &'a str) -> Option<(usize, &'a str)> {
    name.rmatch_indices('.').find_map(|(dot, _)| Some((find(table_names(catalog), &name[..dot])?, &name[dot + 1..])))
}

fn advice<'a>(name: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    match names::nearest(name, known.clone(), 1)[..] {
        [near] => format!("Did you mean \"{near}\"?"),
        _ => format!("Choose from {}.", known.take(20).join(", ")),
    }
}

/// Serde lists the keys or words that it expected in backticks, after the one that it found.
fn explain(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let kind = [("unknown field", "setting"), ("unknown variant", "choice")]
        .into_iter()
        .find(|(start, _)| message.starts_with(start));
    match (kind, quoted.next()) {
        (Some((_, kind)), Some(found)) => format!("there is no {kind} \"{found}\" here. {}", advice(found, quoted)),
        _ => message.to_owned(),
    }
}

fn unit(text: &str) -> Unit {
    match text {
        "share" => Unit::Share,
        "percent" => Unit::Percent,
        "count" => Unit::Count,
        "times" => Unit::Times,
        other => typing::unit(other),
    }
}
