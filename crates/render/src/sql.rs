//! SQL laid out for reading. Only the space between words changes, so it can be copied and run.

use unicode_width::UnicodeWidthStr;

use crate::plain::clean_code;

/// Words that start a line, outside the brackets of a function.
const CLAUSES: [&str; 14] = [
    "SELECT", "FROM", "WHERE", "GROUP", "HAVING", "QUALIFY", "ORDER", "LIMIT", "UNION", "LEFT", "INNER", "FULL",
    "CROSS", "JOIN",
];

/// Words that stay on one line if they can: up to a comma of their clause, or to the next clause.
struct Phrase<'a> {
    words: Vec<&'a str>,
    /// How many queries it is nested in.
    depth: usize,
    starts_clause: bool,
}

/// A query with a line for each clause, wrapped at `width`.
pub fn laid_out(sql: &str, width: usize) -> String {
    let sql = clean_code(sql.trim());
    // A comment ends with its line, and a dollar quote may hold anything.
    if sql.contains("--") || sql.contains("$$") {
        return sql;
    }
    let mut lines: Vec<String> = Vec::new();
    for Phrase { words, depth, starts_clause } in phrases(&sql) {
        let whole = words.join(" ");
        let pieces = if 4 * depth + 2 + whole.width() <= width { vec![whole.as_str()] } else { words };
        for (at, piece) in pieces.iter().enumerate() {
            let needed = if at == 0 { whole.width() } else { piece.width() };
            let indent = 4 * depth + if at > 0 { 4 } else { 2 * usize::from(!starts_clause) };
            match lines.last_mut() {
                Some(line) if (at > 0 || !starts_clause) && line.width() + 1 + needed <= width => {
                    *line += &format!(" {piece}");
                }
                _ => lines.push(" ".repeat(indent) + piece),
            }
        }
    }
    lines.join("\n")
}

fn phrases(sql: &str) -> Vec<Phrase<'_>> {
    let mut phrases: Vec<Phrase> = Vec::new();
    // For each open bracket, whether it holds a query.
    let mut brackets: Vec<bool> = Vec::new();
    let mut before = "";
    for (word, marks) in words(sql) {
        let is_in_query = brackets.last() != Some(&false);
        let continues = matches!((before, word), ("DISTINCT", "FROM") | ("WITHIN", "GROUP"))
            || (word == "JOIN" && ["LEFT", "INNER", "FULL", "CROSS", "OUTER"].contains(&before));
        let opens_query = word == "(SELECT";
        let starts_clause = before.is_empty() || opens_query || (CLAUSES.contains(&word) && is_in_query && !continues);
        match phrases.last_mut() {
            Some(phrase) if !(starts_clause || (is_in_query && before.ends_with(','))) => phrase.words.push(word),
            _ => {
                let depth = brackets.iter().filter(|is_query| **is_query).count() + usize::from(opens_query);
                phrases.push(Phrase { words: vec![word], depth, starts_clause });
            }
        }
        for mark in marks.chars() {
            if mark == '(' {
                brackets.push(word.ends_with("(SELECT"));
            } else {
                brackets.pop();
            }
        }
        before = word;
    }
    phrases
}

/// Splits at white space outside quotes. Each word comes with its brackets that are outside quotes.
fn words(sql: &str) -> Vec<(&str, String)> {
    let (mut words, mut start, mut quote, mut marks) = (Vec::new(), 0, None, String::new());
    for (at, c) in sql.char_indices() {
        match (quote, c) {
            (Some(open), _) if c == open => quote = None,
            (None, '\'' | '"') => quote = Some(c),
            (None, '(' | ')') => marks.push(c),
            (None, ' ' | '\n' | '\t') => {
                words.push((&sql[start..at], std::mem::take(&mut marks)));
                start = at + 1;
            }
            _ => {}
        }
    }
    words.push((&sql[start..], marks));
    words.retain(|(word, _)| !word.is_empty());
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clauses_start_lines_but_not_inside_quotes_or_calls() {
        let sql = "SELECT 'a  FROM (b', count(*) FILTER (WHERE x > 1) FROM t LEFT JOIN u ON t.k = u.k GROUP BY 1";
        let lines = ["SELECT 'a  FROM (b', count(*) FILTER (WHERE x > 1)", "FROM t", "LEFT JOIN u ON t.k = u.k"];
        assert_eq!(laid_out(sql, 80), format!("{}\nGROUP BY 1", lines.join("\n")));
    }

    #[test]
    fn a_long_list_breaks_between_its_items() {
        let sql = "SELECT a, round(b, 2) AS rounded\nFROM (SELECT a, b\nFROM t) AS inner_t";
        assert_eq!(
            laid_out(sql, 26),
            "SELECT a,\n  round(b, 2) AS rounded\nFROM\n    (SELECT a, b\n    FROM t) AS inner_t"
        );
    }
}
