//! Picks the tables that a text may be about, by their names alone, so that no others need be profiled.

use std::cmp::Reverse;

use itertools::Itertools;
use vouch_query::{Catalog, Table, names};

use crate::lexicon::{self, thesaurus};
use crate::question::Question;
use crate::text::Text;
use crate::vocabulary::is_function_word;

/// Of a source with no more tables than this, all are read when a word may be a value or a join is needed.
const FEW_TABLES: usize = 12;
/// Of a larger one, so many of those that are named, and so many with those that they join to.
const MOST_NAMED: usize = 5;
const MOST_TABLES: usize = 12;
/// A word is looked for in names by so many of its first letters, as names are often cut short.
const STEM_LENGTH: usize = 5;
/// A word in a table's own name counts for so many in its columns.
const OWN_NAME: usize = 3;

/// The tables to profile before `text` is read. The catalog need not be profiled.
pub fn relevant_tables(catalog: &Catalog, text: &str) -> Vec<String> {
    tables_following(catalog, text, None)
}

/// As [`relevant_tables`], for a text that may follow a question up.
pub fn tables_following(catalog: &Catalog, text: &str, earlier: Option<&Question>) -> Vec<String> {
    let all = || catalog.tables.iter().map(|table| table.name.clone()).collect();
    if catalog.tables.len() <= 1 {
        return all();
    }
    let text = Text::new(text);
    let words =
        text.words.iter().filter(|word| word.number.is_none() && word.text.len() > 1 && !is_function_word(&word.text));
    let words: Vec<_> = words
        .unique_by(|word| &word.text)
        .take(crate::read::MOST_WORDS)
        .map(|word| (word, stems(&word.text)))
        .collect();
    let mut is_found = vec![false; words.len()];
    let mut scored: Vec<(usize, &Table)> = Vec::new();
    for table in &catalog.tables {
        let (own, inside) = spelled(catalog, table);
        let weights = words.iter().zip(&mut is_found).map(|((_, stems), is_found)| {
            let holds = |names: &str| stems.iter().any(|stem| names.contains(stem.as_str()));
            let weight = if holds(&own) { OWN_NAME } else { usize::from(holds(&inside)) };
            *is_found |= weight > 0;
            weight
        });
        let is_earlier = earlier.is_some_and(|earlier| earlier.table == table.name);
        scored.push((if is_earlier { usize::MAX } else { weights.sum() }, table));
    }
    scored.retain(|(score, _)| *score > 0);
    scored.sort_by_key(|(score, table)| (Reverse(*score), table.name.len()));
    let may_be_value = words.iter().zip(&is_found).any(|((word, _), is_found)| !is_found && lexicon::is_unknown(word));
    if catalog.tables.len() <= FEW_TABLES && (may_be_value || scored.len() != 1) {
        return all();
    }
    let named: Vec<&str> = scored.iter().take(MOST_NAMED).map(|(_, table)| table.name.as_str()).collect();
    let to_named =
        catalog.joins.iter().filter(|join| named.contains(&join.parent.as_str())).map(|join| join.child.as_str());
    let links = to_named.duplicates();
    let parents = named.iter().flat_map(|table| catalog.parents(table, &[]).into_keys());
    named.iter().copied().chain(parents).chain(links).unique().take(MOST_TABLES).map(str::to_owned).collect()
}

fn stems(word: &str) -> Vec<String> {
    let one = names::singular(word);
    let same = thesaurus::synonyms(&one).chain(thesaurus::synonyms(word)).chain([one.as_str()]);
    same.map(|word| word.chars().take(STEM_LENGTH).collect()).collect()
}

/// In lower case: the names of the table, and those of its columns and metrics.
fn spelled(catalog: &Catalog, table: &Table) -> (String, String) {
    let columns = table.columns.iter().flat_map(|column| column.synonyms.iter().chain([&column.name]));
    let metrics = catalog
        .metrics
        .iter()
        .filter(|metric| metric.table == table.name)
        .flat_map(|metric| metric.synonyms.iter().chain([&metric.name]));
    let inside = columns.chain(metrics).join(" ").to_lowercase();
    let has_revenue = inside.contains("price") && (inside.contains("quantity") || inside.contains("qty"));
    (
        table.synonyms.iter().chain([&table.name]).join(" ").to_lowercase(),
        inside + if has_revenue { " revenue" } else { "" },
    )
}
