//! An engine's error may quote the value that it failed on.

use vouch_query::gate::REDACTED;

use super::Masks;

/// Shorter numbers in a message are codes, sizes and positions.
const SHORTEST_PRIVATE_NUMBER: usize = 5;

impl Masks {
    /// The error of a query that read masked columns. A password has no shape to be recognised by, so the message ends
    /// at the first thing that it quotes which is not `known` from the query or the catalog.
    pub(crate) fn redact_error(&self, message: &str, known: impl Fn(&str) -> bool) -> String {
        // The engine's excerpt of the query has true values in place of pseudonyms.
        let mut rest = message.split("\nLINE ").next().unwrap_or_default().trim_end();
        let mut kept = String::new();
        while let Some(at) = rest.find(|c: char| c == '\'' || c == '"' || c.is_ascii_digit()) {
            let (before, from) = rest.split_at(at);
            kept += before;
            let after_word = kept.ends_with(|c: char| c.is_alphabetic());
            let length = match from.as_bytes()[0] {
                b'\'' if after_word => Some(1),
                quote @ (b'\'' | b'"') => from[1..].find(char::from(quote)).map(|end| end + 2).filter(|length| {
                    known(&from[1..length - 1]) && !from[*length..].starts_with(|c: char| c.is_alphanumeric())
                }),
                _ => Some(from.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(from.len()))
                    .filter(|length| *length < SHORTEST_PRIVATE_NUMBER || known(&from[..*length])),
            };
            let Some(length) = length else { return self.sweep(&(kept + REDACTED)) };
            kept += &from[..length];
            rest = &from[length..];
        }
        self.sweep(&(kept + rest))
    }
}
