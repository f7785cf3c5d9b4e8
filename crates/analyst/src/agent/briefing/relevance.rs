//! Which tables and columns a request is likely to need, judged by the words that they share with it.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use vouch_query::{Catalog, Column, Table, names};

/// A word in a table's own name says more than one in a column's.
const NAME_WEIGHT: f64 = 3.0;
/// The share of a table's score that those it joins get, since a query often has to pass through them.
const NEIGHBOUR_SHARE: f64 = 0.4;
/// Words that agree in this many letters count as one: `cancelled`, `cancellation`.
const STEM_LETTERS: usize = 6;

pub struct Topic {
    text: String,
    stems: HashSet<String>,
}

fn stems(text: &str) -> Vec<String> {
    let stem = |word: String| names::singular(&word).chars().take(STEM_LETTERS).collect::<String>();
    names::terms(text).into_iter().map(stem).filter(|stem| stem.len() > 1).collect()
}

fn column_words(column: &Column) -> impl Iterator<Item = &String> {
    [&column.name].into_iter().chain(&column.synonyms).chain(&column.meaning)
}

impl Topic {
    pub fn new(text: &str) -> Self {
        Self { text: text.to_lowercase(), stems: stems(text).into_iter().collect() }
    }

    pub fn shared_words(&self, text: &str) -> usize {
        stems(text).into_iter().unique().filter(|stem| self.stems.contains(stem)).count()
    }

    pub fn speaks_of(&self, column: &Column) -> bool {
        column_words(column).any(|text| self.shared_words(text) > 0)
    }

    pub fn quotes(&self, value: &str) -> bool {
        let value = value.to_lowercase();
        let starts_word = |(at, _): (usize, &str)| !self.text[..at].ends_with(char::is_alphanumeric);
        value.len() > 2 && self.text.match_indices(&value).any(starts_word)
    }

    /// Every table, the most relevant first.
    pub fn ranked<'a>(&self, catalog: &'a Catalog) -> Vec<&'a Table> {
        self.scored(catalog).into_iter().map(|(_, table)| table).collect()
    }

    /// The tables that share a word with the topic, or join one that does.
    pub fn matching<'a>(&self, catalog: &'a Catalog) -> impl Iterator<Item = &'a Table> + use<'a> {
        self.scored(catalog).into_iter().filter(|(score, _)| *score > 0.0).map(|(_, table)| table)
    }

    fn scored<'a>(&self, catalog: &'a Catalog) -> Vec<(f64, &'a Table)> {
        // Large schemas repeat their column names, so each is split into words once.
        let mut known: HashMap<&String, Vec<(&String, f64)>> = HashMap::new();
        let mut weights = |table: &'a Table| {
            let own = [&table.name].into_iter().chain(&table.synonyms).map(|text| (text, NAME_WEIGHT));
            let others = table.meaning.iter().chain(table.columns.iter().flat_map(column_words));
            let mut weights: HashMap<&String, f64> = HashMap::new();
            for (text, weight) in own.chain(others.map(|text| (text, 1.0))) {
                for (stem, coverage) in known.entry(text).or_insert_with(|| self.matches(text)) {
                    let best = weights.entry(stem).or_default();
                    *best = best.max(weight * *coverage);
                }
            }
            weights
        };
        let weights = catalog.tables.iter().map(&mut weights).collect_vec();
        let spread = weights.iter().flat_map(HashMap::keys).counts();
        let rarity = |stem: &&String| (1.0 + catalog.tables.len() as f64 / spread[stem] as f64).ln();
        let score = |weights: &HashMap<&String, f64>| {
            weights.iter().sorted_by_key(|(stem, _)| **stem).map(|(stem, weight)| weight * rarity(stem)).sum()
        };
        let own: HashMap<&String, f64> =
            catalog.tables.iter().map(|table| &table.name).zip(weights.iter().map(score)).collect();
        let mut lent: HashMap<&String, f64> = HashMap::new();
        for (from, to) in
            catalog.joins.iter().flat_map(|join| [(&join.child, &join.parent), (&join.parent, &join.child)])
        {
            let best = lent.entry(to).or_default();
            *best = best.max(own.get(from).unwrap_or(&0.0) * NEIGHBOUR_SHARE);
        }
        let total = |table: &'a Table| (own[&table.name] + lent.get(&table.name).unwrap_or(&0.0), table);
        catalog.tables.iter().map(total).sorted_by(|a, b| b.0.total_cmp(&a.0)).collect()
    }

    /// The topic's words in a name, each weighted by how much of the name the topic covers, so that `orders` comes
    /// before `orders_backup`.
    fn matches(&self, name: &str) -> Vec<(&String, f64)> {
        let words = stems(name);
        let shared = words.iter().filter_map(|stem| self.stems.get(stem)).collect_vec();
        let coverage = (shared.len() as f64 / words.len() as f64).sqrt();
        shared.into_iter().map(|stem| (stem, coverage)).collect()
    }
}
