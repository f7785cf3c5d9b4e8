//! Parquet and DuckDB files, which carry their own types and are queried where they lie.

use arrow::datatypes::{DataType, Fields};
use itertools::Itertools;
use vouch_query::Table;
use vouch_query::plan::{quote_name, quote_value};

use super::declared::{Declared, ForeignKey};
use super::inputs::Input;
use crate::engine::{Embedded, Rows};
use crate::load::headings;
use crate::{Error, Result, limits};

/// Joins the parts of a list for its way out of DuckDB. No name holds it.
const LIST_SEPARATOR: char = '\x1f';

/// One view of `files`, matched by column name.
pub(super) fn parquet(engine: &mut Embedded, name: &str, files: &[&Input]) -> Result<Table> {
    let paths = files.iter().map(|file| quote_value(&file.path.to_string_lossy().as_ref().into())).join(", ");
    let several = files.len() > 1;
    let from = format!(
        "read_parquet([{paths}], union_by_name = {several}{})",
        if several { "" } else { ", hive_partitioning = false" }
    );
    let mut link = || {
        let mut leaves = Vec::new();
        flatten(engine.schema(&from)?.fields(), &mut Vec::new(), &mut leaves);
        limits::check_columns(leaves.len())?;
        let names = headings(&leaves.iter().map(|path| path.join(".")).collect_vec(), &mut Vec::new());
        let select = leaves.iter().zip(&names).map(|(path, heading)| {
            format!("source.{} AS {}", path.iter().map(|part| quote_name(part)).join("."), quote_name(&heading.name))
        });
        let has_own = |name: &str| leaves.iter().any(|path| path[0].eq_ignore_ascii_case(name));
        let position = match has_own("file_index") || has_own("file_row_number") {
            true => "row_number() OVER ()",
            false if several => "((file_index::BIGINT << 40) + file_row_number)",
            false => "file_row_number",
        };
        let rows =
            Rows { columns: { select }.join(", "), from: format!("{from} AS source"), position: position.into() };
        view(engine, name, rows, true)
    };
    link().map_err(|error| match error {
        Error::Query(cause) => Error::Source(format!(
            "it cannot be read as Parquet, and may be cut off ({cause}). Export or copy it again."
        )),
        other => other,
    })
}

/// The path to each field that is not a struct.
fn flatten(fields: &Fields, path: &mut Vec<String>, leaves: &mut Vec<Vec<String>>) {
    for field in fields {
        path.push(field.name().clone());
        match field.data_type() {
            DataType::Struct(inner) if path.len() < limits::JSON_DEPTH => flatten(inner, path, leaves),
            _ => leaves.push(path.clone()),
        }
        path.pop();
    }
}

/// Counts the rows only where that is known to be cheap.
fn view(engine: &mut Embedded, name: &str, rows: Rows, is_counted: bool) -> Result<Table> {
    let quoted = quote_name(name);
    engine.execute(&format!("CREATE VIEW {quoted} AS SELECT {} FROM {}", rows.columns, rows.from))?;
    engine.sample_from(name, rows);
    let row_count = is_counted.then(|| engine.count(name)).transpose()?;
    Ok(Table { name: name.into(), columns: engine.columns(&quoted)?, row_count, ..Table::default() })
}

/// A DuckDB file, attached read-only.
pub(super) struct Attached {
    alias: String,
}

pub(super) struct Relation {
    /// With its schema before it, outside the default one.
    pub name: String,
    pub is_stored: bool,
    schema: String,
    own_name: String,
    comment: Option<String>,
}

impl Attached {
    pub fn open(engine: &mut Embedded, input: &Input, number: usize) -> Result<Self> {
        let (path, alias) =
            (quote_value(&input.path.to_string_lossy().as_ref().into()), format!("vouch_file_{number}"));
        engine.execute(&format!("ATTACH {path} AS {alias} (READ_ONLY)")).map_err(|error| match error {
            Error::Query(cause) if cause.contains("lock") && !cause.contains("block") => {
                Error::Source("another program has it open to write. Close that one, or read a copy.".into())
            }
            Error::Query(cause) => {
                Error::Source(format!("DuckDB cannot open it, and it may be cut off ({cause}). Copy it again."))
            }
            other => other,
        })?;
        Ok(Self { alias })
    }

    pub fn relations(&self, engine: &mut Embedded) -> Result<Vec<Relation>> {
        let mut statement = engine.setup().prepare(
            "SELECT schema_name, table_name, comment, true FROM duckdb_tables() WHERE database_name = $1 UNION ALL \
             SELECT schema_name, view_name, comment, false FROM duckdb_views() WHERE database_name = $1 AND NOT internal \
             ORDER BY 4 DESC, 1, 2",
        )?;
        let relations = statement.query_map([&self.alias], |row| {
            let (schema, own_name, comment, is_stored): (String, String, _, _) = row.try_into()?;
            let name = if schema == "main" { own_name.clone() } else { format!("{schema}_{own_name}") };
            Ok(Relation { name, is_stored, schema, own_name, comment })
        })?;
        Ok(relations.collect::<Result<_, _>>()?)
    }

    pub fn link(&self, engine: &mut Embedded, relation: &Relation, name: &str) -> Result<Table> {
        let path = [&self.alias, &relation.schema, &relation.own_name].map(|part| quote_name(part)).join(".");
        let rows = Rows::of(path.clone(), &engine.columns(&path)?, relation.is_stored);
        Ok(Table { meaning: relation.comment.clone(), ..view(engine, name, rows, relation.is_stored)? })
    }

    /// Fills in the keys of `relations`, which are in the order of `tables`, and the comments on their columns.
    pub fn describe(
        &self,
        engine: &mut Embedded,
        relations: &[Relation],
        tables: &mut [Table],
    ) -> Result<Vec<Declared>> {
        let places: foldhash::HashMap<_, _> = relations
            .iter()
            .map(|relation| (relation.schema.clone(), relation.own_name.to_lowercase()))
            .zip(0..)
            .collect();
        let mut statement = engine.setup().prepare(
            "SELECT schema_name, table_name, column_name, comment FROM duckdb_columns() WHERE database_name = $1 AND comment IS NOT NULL",
        )?;
        for row in statement.query_map([&self.alias], |row| row.try_into())? {
            let (schema, table, column, comment): (String, String, String, String) = row?;
            let columns = places.get(&(schema, table.to_lowercase())).map(|place: &usize| &mut tables[*place].columns);
            if let Some(found) = columns.into_iter().flatten().find(|found| found.name == column) {
                found.meaning = Some(comment);
            }
        }
        let mut declared = relations.iter().map(|_| Declared::default()).collect_vec();
        let mut statement = engine.setup().prepare(
            "SELECT schema_name, table_name, array_to_string(constraint_column_names, chr(31)), referenced_table, \
             coalesce(array_to_string(referenced_column_names, chr(31)), '') FROM duckdb_constraints() \
             WHERE database_name = $1 AND constraint_type IN ('PRIMARY KEY', 'UNIQUE', 'FOREIGN KEY') ORDER BY constraint_index",
        )?;
        let list = |joined: String| joined.split(LIST_SEPARATOR).map(str::to_owned).collect_vec();
        for row in statement.query_map([&self.alias], |row| row.try_into())? {
            let (schema, table, columns, parent, parent_columns): (String, String, String, Option<String>, String) =
                row?;
            let Some(place) = places.get(&(schema.clone(), table.to_lowercase())) else { continue };
            match parent.map(|parent| places.get(&(schema, parent.to_lowercase()))) {
                None => declared[*place].keys.push(list(columns)),
                Some(parent) => declared[*place].foreign_keys.extend(parent.map(|parent| ForeignKey {
                    columns: list(columns),
                    parent: relations[*parent].name.clone(),
                    parent_columns: list(parent_columns),
                })),
            }
        }
        Ok(declared)
    }
}
