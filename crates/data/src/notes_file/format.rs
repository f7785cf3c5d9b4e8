//! What a notes file may say. Any other key is a mistake, so no file can name a model, a URL or a program.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;
use vouch_query::{Role, Value};

use crate::typing::DecimalMark;

/// A name, with where it stands in the file.
pub(super) type Name = Spanned<String>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Contents {
    pub decimal_mark: Option<DecimalMark>,
    pub masks: Vec<Name>,
    pub tables: BTreeMap<Name, TableNotes>,
    pub metrics: BTreeMap<Name, MetricNotes>,
    pub joins: Vec<JoinNotes>,
    pub questions: Vec<QuestionNotes>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct TableNotes {
    pub meaning: Option<String>,
    pub synonyms: Vec<String>,
    pub columns: BTreeMap<Name, ColumnNotes>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ColumnNotes {
    pub meaning: Option<String>,
    pub synonyms: Vec<String>,
    pub role: Option<Spanned<Role>>,
    pub unit: Option<String>,
    pub event: Option<Value>,
    pub mask: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct MetricNotes {
    pub sql: Spanned<String>,
    pub table: Option<Name>,
    pub unit: Option<String>,
    pub meaning: Option<String>,
    #[serde(default)]
    pub synonyms: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct JoinNotes {
    pub from: Spanned<Columns>,
    pub to: Spanned<Columns>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected \"table.column\", or a list of them")]
pub(super) enum Columns {
    One(String),
    Several(Vec<String>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct QuestionNotes {
    pub question: String,
    pub sql: Spanned<String>,
}

impl Columns {
    pub fn all(&self) -> &[String] {
        match self {
            Self::One(name) => std::slice::from_ref(name),
            Self::Several(names) => names,
        }
    }
}

impl Contents {
    pub fn has_more_than_masks(&self) -> bool {
        let describes = |column: &ColumnNotes| {
            column.meaning.is_some()
                || column.role.is_some()
                || column.unit.is_some()
                || column.event.is_some()
                || !column.synonyms.is_empty()
        };
        let mut tables = self.tables.values();
        self.decimal_mark.is_some()
            || !(self.metrics.is_empty() && self.joins.is_empty() && self.questions.is_empty())
            || tables.any(|table| {
                table.meaning.is_some() || !table.synonyms.is_empty() || table.columns.values().any(describes)
            })
    }
}
