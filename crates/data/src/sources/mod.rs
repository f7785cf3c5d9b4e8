//! Reads files into the embedded engine, and names their tables.

mod declared;
mod delimited;
mod dialect;
mod in_place;
mod inputs;
mod json;
mod sample;
mod sqlite;
mod text;
mod workbook;
pub(crate) mod years;

use std::path::PathBuf;

use foldhash::HashSet;
use itertools::Itertools;
use vouch_query::{Catalog, Table};

use self::inputs::{Finder, Format, Group, Input};
use crate::engine::{Embedded, Engine};
use crate::load::{self, Part};
use crate::typing::Conventions;
use crate::{Cancel, Error, OpenOptions, Result, limits};

const SAMPLE: &str = "sample:shop";
/// What spreadsheets call a new sheet, in several languages. Such a name says less than the file's does.
const NEW_SHEET_NAMES: [&str; 12] = [
    "sheet",
    "tabelle",
    "feuil",
    "feuille",
    "hoja",
    "foglio",
    "blad",
    "planilha",
    "arkusz",
    "лист",
    "工作表",
    "シート",
];

pub(crate) struct Opened {
    pub engine: Box<dyn Engine>,
    pub catalog: Catalog,
    pub sources: Vec<String>,
    pub notes: Vec<String>,
    /// The folders that the data lies in.
    pub folders: Vec<PathBuf>,
}

pub(crate) fn open(
    sources: &[String],
    options: &OpenOptions,
    conventions: Conventions,
    cancel: &Cancel,
) -> Result<Opened> {
    if let Some(unknown) = sources.iter().find(|source| source.starts_with("sample:") && *source != SAMPLE) {
        return Err(Error::Source(format!("there is no {unknown}. The built-in sample is {SAMPLE}.")));
    }
    let mut engine = Embedded::open(&options.home, std::env::var("VOUCH_MEMORY").ok().as_deref())?;
    let finder = Finder { scratch: engine.scratch(), cancel };
    let found: Vec<_> = sources
        .iter()
        .unique()
        .map(|source| (source != SAMPLE).then(|| finder.find(source)).transpose())
        .try_collect()?;
    let groups = || found.iter().flatten().flat_map(|found| &found.groups);
    check_table_count(groups().count())?;
    engine.confine(&groups().flat_map(|group| &group.files).flat_map(paths_queried).collect_vec())?;

    let mut reader = Reader {
        engine,
        conventions,
        cancel,
        catalog: Catalog::default(),
        notes: Vec::new(),
        names: HashSet::default(),
    };
    for found in &found {
        match found {
            Some(found) => found.groups.iter().try_for_each(|group| reader.group(group))?,
            None => {
                let name = reader.name(sample::TABLE, "sample")?;
                reader.catalog.tables.push(sample::load(&mut reader.engine, &name, options.today)?);
            }
        }
    }
    let Reader { mut engine, catalog, notes, .. } = reader;
    engine.lock()?;
    if catalog.tables.iter().all(|table| table.row_count == Some(0)) {
        let state = if catalog.tables.is_empty() { "is empty" } else { "has column names but no rows" };
        let named = sources.iter().map(|source| if source == "-" { "standard input" } else { source }).join(", ");
        return Err(Error::Source(format!("{named} {state}. Check the export that made it.")));
    }
    Ok(Opened {
        engine: Box::new(engine),
        catalog,
        notes,
        sources: found.iter().map(|found| found.as_ref().map_or(SAMPLE, |found| &found.source).to_owned()).collect(),
        folders: found.into_iter().flatten().flat_map(|found| found.folders).unique().collect(),
    })
}

/// The files that the engine itself must be able to open.
fn paths_queried(input: &Input) -> Vec<String> {
    let path = input.path.to_string_lossy();
    match input.format {
        Format::Parquet => vec![path.into_owned()],
        Format::DuckDb => {
            ["", ".wal", ".wal.checkpoint", ".wal.recovery"].map(|suffix| format!("{path}{suffix}")).into()
        }
        _ => Vec::new(),
    }
}

fn check_table_count(count: usize) -> Result<()> {
    if count <= limits::TABLES {
        return Ok(());
    }
    Err(Error::Source(format!(
        "the sources hold more than {} tables, which is the limit. Name fewer, or read like files as one table with a \
         pattern in quotes, such as 'orders/*.csv'.",
        limits::TABLES
    )))
}

struct Reader<'a> {
    engine: Embedded,
    conventions: Conventions,
    cancel: &'a Cancel,
    catalog: Catalog,
    notes: Vec<String>,
    /// The names that are taken, in lower case.
    names: HashSet<String>,
}

impl Reader<'_> {
    fn group(&mut self, group: &Group) -> Result<()> {
        let stem = table_name(&group.stem);
        let having = |formats: &'static [Format]| group.files.iter().filter(|file| formats.contains(&file.format));
        let mut parts: Vec<Box<dyn Part>> = Vec::new();
        for file in having(&[Format::Delimited, Format::Json]) {
            parts.push(if file.format == Format::Json {
                Box::new(json::Json::new(file))
            } else {
                Box::new(delimited::Delimited(file))
            });
        }
        // The tables to load, each with its parts. Sheets of one name are stacked across the files.
        let mut tables = vec![(stem.clone(), parts)];
        for file in having(&[Format::Xlsx, Format::Xls, Format::Ods]) {
            for (name, sheet) in self.visible_sheets(file, &stem, group.files.len() > 1)? {
                match tables.iter_mut().find(|(other, _)| *other == name) {
                    Some((_, parts)) if parts.is_empty() || group.files.len() > 1 => parts.push(Box::new(sheet)),
                    _ => tables.push((name, vec![Box::new(sheet)])),
                }
            }
        }
        for (name, mut parts) in tables.into_iter().filter(|(_, parts)| !parts.is_empty()) {
            let label = if let [only] = &parts[..] { only.label() } else { group.label.clone() };
            self.note_stacking(&label, parts.len());
            self.load((&name, &stem), &label, &mut parts)?;
        }
        let parquet = having(&[Format::Parquet]).collect_vec();
        if !parquet.is_empty() {
            let name = self.name(&stem, "")?;
            self.note_stacking(&group.label, parquet.len());
            let table =
                in_place::parquet(&mut self.engine, &name, &parquet).map_err(|error| error.about(&group.label))?;
            self.catalog.tables.push(table);
        }
        having(&[Format::Sqlite]).try_for_each(|file| self.sqlite(file, &stem))?;
        having(&[Format::DuckDb])
            .try_for_each(|file| self.duckdb(file, &stem).map_err(|error| error.about(&file.label)))
    }

    /// Each with the name for its table.
    fn visible_sheets(&mut self, file: &Input, stem: &str, is_stacked: bool) -> Result<Vec<(String, workbook::Sheet)>> {
        let sheets = workbook::sheets(file, self.cancel).map_err(|error| error.about(&file.label))?;
        let (hidden, visible): (Vec<_>, Vec<_>) = sheets.into_iter().partition(|sheet| sheet.is_hidden);
        self.notes.extend(hidden.iter().map(|sheet| format!("{}: skipped, because it is hidden.", sheet.label())));
        let is_new = |sheet: &workbook::Sheet| {
            NEW_SHEET_NAMES
                .contains(&sheet.name.to_lowercase().trim_end_matches(|c: char| c.is_ascii_digit() || c == ' '))
        };
        let (only_one_is_new, is_alone) =
            (visible.iter().filter(|sheet| is_new(sheet)).count() == 1, visible.len() == 1);
        let named = visible.into_iter().map(|sheet| {
            let takes_stem = (only_one_is_new && is_new(&sheet)) || (is_alone && is_stacked);
            (if takes_stem { stem.to_owned() } else { table_name(&sheet.name) }, sheet)
        });
        Ok(named.collect())
    }

    /// Returns the table's place in the catalog, unless it is empty.
    fn load(
        &mut self,
        (wanted, stem): (&str, &str),
        label: &str,
        parts: &mut [Box<dyn Part + '_>],
    ) -> Result<Option<usize>> {
        let name = self.name(wanted, stem)?;
        let loaded =
            load::load(&mut self.engine, (&name, label), parts, self.conventions, self.cancel).map_err(|error| {
                match error {
                    Error::Query(cause) => Error::Source(format!("{label}: cannot load it: {cause}")),
                    other => other,
                }
            })?;
        let Some(loaded) = loaded else {
            self.notes.push(format!("{label}: skipped, because it is empty."));
            return Ok(None);
        };
        let place = self.catalog.tables.len();
        self.notes.extend(loaded.notes);
        self.catalog.tables.push(loaded.table);
        if years::has_years_as_columns(&self.catalog.tables[place]) {
            let name = self.name(&vouch_query::names::by_year(&name), "")?;
            self.notes.push(format!(
                "{label}: its years are columns, so the table {name} gives the same values with a row for each year."
            ));
            let stacked = years::stack(&mut self.engine, &self.catalog.tables[place], &name)?;
            self.catalog.tables.push(stacked);
        }
        Ok(Some(place))
    }

    fn sqlite(&mut self, file: &Input, stem: &str) -> Result<()> {
        let about = |error: Error| error.about(&file.label);
        let database = sqlite::Sqlite::open(file).map_err(about)?;
        let relations = database.relations(self.cancel).map_err(about)?;
        check_table_count(relations.len())?;
        let mut tables = Vec::new();
        for relation in relations {
            let (name, label, is_stored) = (relation.name.clone(), relation.label(), relation.is_stored);
            let declared = if is_stored { relation.declared().map_err(about)? } else { Default::default() };
            match self.load((&name, stem), &label, &mut [Box::new(relation)]) {
                Ok(place) => tables.extend(place.map(|place| (name, place, declared))),
                Err(Error::Source(cause)) if !is_stored => self.notes.push(format!("{cause} It was skipped.")),
                Err(Error::TimedOut(time)) => {
                    self.notes.push(format!("{label}: skipped, because the view ran for over {} s.", time.as_secs()))
                }
                Err(error) => return Err(error),
            }
        }
        declared::apply(&mut self.catalog, &tables);
        Ok(())
    }

    fn duckdb(&mut self, file: &Input, stem: &str) -> Result<()> {
        let first = self.catalog.tables.len();
        let database = in_place::Attached::open(&mut self.engine, file, self.names.len() + self.notes.len())?;
        let (mut relations, mut tables): (Vec<_>, Vec<Table>) = Default::default();
        for relation in database.relations(&mut self.engine)? {
            self.cancel.check()?;
            let name = self.name(&relation.name, stem)?;
            match database.link(&mut self.engine, &relation, &name) {
                Ok(table) => {
                    tables.push(table);
                    relations.push(relation);
                }
                Err(Error::Query(cause)) if !relation.is_stored => {
                    self.notes.push(format!(
                        "{}: skipped the view {}, which cannot run here ({cause}).",
                        file.label, relation.name
                    ));
                }
                Err(error) => return Err(error),
            }
        }
        let declared = database.describe(&mut self.engine, &relations, &mut tables)?;
        self.catalog.tables.extend(tables);
        let declared =
            itertools::izip!(relations.into_iter().map(|relation| relation.name), first.., declared).collect_vec();
        declared::apply(&mut self.catalog, &declared);
        Ok(())
    }

    /// `wanted` if it is free, or else that after the file's `stem`, or else that with a number.
    fn name(&mut self, wanted: &str, stem: &str) -> Result<String> {
        check_table_count(self.names.len() + 1)?;
        let qualified = (!stem.is_empty() && stem != wanted).then(|| format!("{stem}_{wanted}"));
        let mut choices =
            std::iter::once(wanted.to_owned()).chain(qualified).chain((2..).map(|count| format!("{wanted}_{count}")));
        let name = choices.find(|choice| self.names.insert(choice.to_lowercase())).unwrap_or_default();
        if name != wanted {
            self.notes.push(format!("There is a table {wanted} already, so the next of that name is {name}."));
        }
        Ok(name)
    }

    fn note_stacking(&mut self, label: &str, files: usize) {
        self.notes.extend(
            (files > 1).then(|| format!("{label}: read {files} files as one table, matching their columns by name.")),
        );
    }
}

fn table_name(text: &str) -> String {
    let composed = unicode_normalization::UnicodeNormalization::nfc(text.trim());
    let name: String = composed.map(|c| if c.is_alphanumeric() { c } else { '_' }).collect();
    if name.is_empty() { "data".into() } else { name }
}
