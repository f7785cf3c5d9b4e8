//! Completes commands, column names and values as a question is typed.

use rustyline::completion::Completer;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::validate::Validator;
use rustyline::{Context, Helper};
use vouch_render::text;

/// Each word in lower case, and as the data spells it.
pub struct Vocabulary(Vec<(String, String)>);

impl Vocabulary {
    pub fn new(words: impl IntoIterator<Item = String>) -> Self {
        let mut words: Vec<_> =
            words.into_iter().map(|word| text::clean(&word)).map(|w| (w.to_lowercase(), w)).collect();
        words.sort();
        words.dedup_by(|a, b| a.0 == b.0);
        Self(words)
    }

    /// Where the name being typed starts, and how it may end. A name may span words, so the longest start wins.
    fn endings(&self, typed: &str) -> (usize, Vec<String>) {
        let starts = [0].into_iter().chain(typed.match_indices([' ', '"', '(', ',']).map(|(at, _)| at + 1));
        let mut found = starts.filter(|start| *start < typed.len()).map(|start| {
            let begun = typed[start..].to_lowercase();
            let from = self.0.partition_point(|(word, _)| *word < begun);
            let fitting = self.0[from..].iter().take_while(|(word, _)| word.starts_with(&begun));
            (start, fitting.map(|(_, word)| word.clone()).collect::<Vec<_>>())
        });
        found.find(|(_, words)| !words.is_empty()).unwrap_or_default()
    }
}

impl Completer for Vocabulary {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<String>)> {
        Ok(self.endings(&line[..cursor]))
    }
}

impl Hinter for Vocabulary {
    type Hint = String;
}

impl Highlighter for Vocabulary {}
impl Validator for Vocabulary {}
impl Helper for Vocabulary {}

#[cfg(test)]
mod tests {
    use super::Vocabulary;

    #[test]
    fn completes_a_name_of_several_words_in_any_case() {
        let words = Vocabulary::new(["New York", "Yield", "New Mexico", "/save"].map(String::from));
        assert_eq!(words.endings("sales in new y"), (9, vec!["New York".to_owned()]));
        assert_eq!(words.endings("sales in NEW").1, ["New Mexico", "New York"]);
        assert_eq!(words.endings("/s").1, ["/save"]);
        assert!(words.endings("sales in ").1.is_empty());
    }
}
