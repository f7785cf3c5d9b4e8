//! The questions of an exam, in the CSV format of Defog's sql-eval.

use std::path::Path;

use itertools::Itertools;
use serde::Deserialize;
use vouch_query::names;

use crate::{Error, Result};

/// Each further column in braces doubles the gold queries.
const MOST_CHOICES: usize = 8;

#[derive(Clone, Debug, Default, Deserialize)]
pub struct Case {
    #[serde(skip)]
    pub row: usize,
    pub question: String,
    query: String,
    #[serde(default)]
    pub db_name: String,
    /// The dialect of the gold queries.
    #[serde(default)]
    pub db_type: String,
    #[serde(default)]
    instructions: String,
    #[serde(default)]
    query_category: String,
}

pub fn read(file: &Path) -> Result<Vec<Case>> {
    let unreadable = |cause: csv::Error| {
        Error::Request(format!(
            "cannot read {}: {cause}. It must be CSV with the columns question and query.",
            file.display()
        ))
    };
    let mut reader = csv::ReaderBuilder::new().trim(csv::Trim::All).from_path(file).map_err(unreadable)?;
    let headers = reader.headers().map_err(unreadable)?.iter().map(str::to_lowercase).collect();
    reader.set_headers(headers);
    let cases = reader.deserialize().zip(1..).map(|(case, row)| Ok(Case { row, ..case.map_err(unreadable)? }));
    cases.filter_ok(|case| !case.question.is_empty()).collect()
}

impl Case {
    /// The gold query of a question that the data cannot answer is empty, or selects only an apology.
    pub fn is_answerable(&self) -> bool {
        let words =
            self.query.split('\'').step_by(2).flat_map(|code| code.split(|c: char| !c.is_alphanumeric() && c != '_'));
        words.into_iter().any(|word| word.eq_ignore_ascii_case("from")) && !self.apologises()
    }

    /// Apologies are not always quoted rightly, so they are known by their shape.
    fn apologises(&self) -> bool {
        let query = self.query.to_lowercase();
        query.starts_with("select '") && query.trim_end_matches(';').ends_with("' as answer")
    }

    /// The instructions of an unanswerable question only dictate the apology, and would give it away.
    pub fn asked(&self) -> String {
        let instructions = if self.is_answerable() { self.instructions.as_str() } else { "" };
        format!("{}\n{instructions}", self.question).trim().to_owned()
    }

    pub fn order_matters(&self) -> bool {
        let words = names::words(&self.question);
        let asks = words
            .iter()
            .any(|word| ["sort", "sorted", "arrange", "arranged", "ascending", "descending"].contains(&word.as_str()));
        let ordered = words
            .iter()
            .tuple_windows()
            .any(|(a, b)| a.starts_with("order") && ["by", "from", "the"].contains(&b.as_str()));
        self.query_category == "order_by" || asks || ordered
    }

    /// Any of these gives a right answer. They are parted by `;`, and `{a, b}` stands for any of those columns, which
    /// a later `{}` repeats.
    pub fn gold_queries(&self) -> Vec<String> {
        let queries = split_outside_quotes(&self.query, ';').into_iter().filter(|query| !query.trim().is_empty());
        queries.flat_map(|query| expanded(query.trim())).collect()
    }
}

fn expanded(query: &str) -> Vec<String> {
    let [before, rest @ ..] = &split_outside_quotes(query, '{')[..] else { return Vec::new() };
    let rest = rest.join("{");
    let Some((choices, after)) = rest.split_once('}') else { return vec![query.into()] };
    let subsets = split_outside_quotes(choices, ',').into_iter().take(MOST_CHOICES).map(str::trim).powerset().skip(1);
    subsets
        .map(|chosen| chosen.join(", "))
        .map(|chosen| format!("{before}{chosen}{}", after.replace("{}", &chosen)))
        .collect()
}

/// A comma inside parentheses belongs to a function's arguments, and parts nothing either.
fn split_outside_quotes(text: &str, separator: char) -> Vec<&str> {
    let (mut quote, mut depth) = (None, 0);
    let parts = text.split(|c: char| {
        match (quote, c) {
            (None, '\'' | '"') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            (None, '(') => depth += 1,
            (None, ')') => depth -= 1,
            _ => {}
        }
        c == separator && quote.is_none() && (separator != ',' || depth == 0)
    });
    parts.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn case(query: &str) -> Case {
        Case { query: query.into(), ..Case::default() }
    }

    #[test]
    fn braces_and_semicolons_give_alternatives() {
        let gold = case("SELECT {a, f(b, c)}, n FROM t GROUP BY {}; SELECT '{;}' FROM t;").gold_queries();
        let grouped = |by: &str| format!("SELECT {by}, n FROM t GROUP BY {by}");
        assert_eq!(gold, [grouped("a"), grouped("f(b, c)"), grouped("a, f(b, c)"), "SELECT '{;}' FROM t".into()]);
    }

    #[test]
    fn an_apology_marks_a_question_unanswerable() {
        assert!(case("SELECT 'x' AS answer FROM t").is_answerable());
        for query in ["", "SELECT 'I can''t tell from this.' AS answer;", "SELECT 'I can't tell from this.' AS answer;"]
        {
            assert!(!case(query).is_answerable(), "{query}");
        }
    }
}
