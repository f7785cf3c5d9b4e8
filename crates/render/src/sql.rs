//! SQL laid out for reading. Only the space between words changes, so it can be copied and run.

use unicode_width::UnicodeWidthStr;

use crate::plain::clean_lines;

/// Words that start a line, outside the brackets of a function.
const CLAUSES: [&str; 14] = [
    "SELECT", "FROM", "WHERE", "GROUP", "HAVING", "QUALIFY", "ORDER", "LIMIT", "UNION", "LEFT", "INNER", "FULL",
    "CROSS", "JOIN",
];

/// A query with a line for each clause, wrapped at `width`. One that its author laid out is left so.
pub fn laid_out(sql: &str, width: usize) -> String {
    let sql = clean_lines(sql.trim());
    if sql.contains('\n') || sql.contains("--") || sql.contains("$$") {
        return sql;
    }
    let mut lines = vec![String::new()];
    // For each open bracket, whether it holds a query.
    let mut brackets: Vec<bool> = Vec::new();
    let mut before = "";
    for (word, marks) in words(&sql) {
        let indent = "  ".repeat(brackets.iter().filter(|is_query| **is_query).count());
        let continues = matches!((before, word), ("DISTINCT", "FROM") | ("WITHIN", "GROUP"))
            || (word == "JOIN" && ["LEFT", "INNER", "FULL", "CROSS", "OUTER"].contains(&before));
        let starts_clause = CLAUSES.contains(&word) && !continues && brackets.last() != Some(&false);
        match lines.last_mut() {
            Some(line) if line.is_empty() => *line += word,
            Some(_) if starts_clause || word == "(SELECT" => lines.push(format!("{indent}{word}")),
            Some(line) if line.width() + 1 + word.width() <= width => *line += &format!(" {word}"),
            _ => lines.push(format!("{indent}    {word}")),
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
    lines.join("\n")
}

/// Splits at spaces outside quotes. Each word comes with its brackets that are outside quotes.
fn words(sql: &str) -> Vec<(&str, String)> {
    let (mut words, mut start, mut quote, mut marks) = (Vec::new(), 0, None, String::new());
    for (at, c) in sql.char_indices() {
        match (quote, c) {
            (Some(open), _) if c == open => quote = None,
            (None, '\'' | '"') => quote = Some(c),
            (None, '(' | ')') => marks.push(c),
            (None, ' ') => {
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
}
