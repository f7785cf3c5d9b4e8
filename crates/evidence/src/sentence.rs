//! Sentences that vouch writes itself, in which each figure is printed from the cell that it cites.

use std::fmt;

use itertools::Itertools;

use crate::{Evidence, numbers};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    /// The verifier reads these like a model's: a number here must bind to a cell.
    Words(String),
    /// A name, a group's key, a date or a cut point. Its digits measure nothing.
    Label(String),
    /// With no row, the figure is the evidence's row count.
    Figure { shown: String, evidence: String, row: Option<usize>, column: String },
}

/// Text that has not been verified yet. Build one with [`say!`](crate::say).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sentence(pub Vec<Piece>);

/// Fills each `{}` of a template with a [`Sentence`], such as [`Evidence::figure`] gives, or with a string, which
/// counts as a label.
#[macro_export]
macro_rules! say {
    ($template:expr $(, $piece:expr)* $(,)?) => {
        $crate::Sentence::fill($template, vec![$($crate::Sentence::from($piece)),*])
    };
}

impl Sentence {
    pub fn fill(template: &str, fillers: Vec<Self>) -> Self {
        debug_assert_eq!(template.matches("{}").count(), fillers.len(), "{template}");
        let mut fillers = fillers.into_iter();
        let mut pieces = Vec::new();
        for words in template.split("{}") {
            if !words.is_empty() {
                pieces.push(Piece::Words(words.into()));
            }
            pieces.extend(fillers.next().into_iter().flat_map(|filler| filler.0));
        }
        Self(pieces)
    }

    /// `a`, `a and b`, `a, b and c`.
    pub fn list(items: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        let items: Vec<Self> = items.into_iter().map(Into::into).collect();
        let last = items.len().saturating_sub(1);
        let joined = items.into_iter().enumerate().map(|(at, item)| match at {
            0 => item,
            _ if at == last => say!(" and {}", item),
            _ => say!(", {}", item),
        });
        Self(joined.flat_map(|item| item.0).collect())
    }

    /// With its first letter in upper case.
    pub fn capitalised(mut self) -> Self {
        if let Some(Piece::Words(text) | Piece::Label(text)) = self.0.first_mut() {
            let mut letters = text.chars();
            *text = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
        }
        self
    }
}

impl Piece {
    pub fn text(&self) -> &str {
        match self {
            Self::Words(text) | Self::Label(text) | Self::Figure { shown: text, .. } => text,
        }
    }
}

impl fmt::Display for Sentence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|piece| f.write_str(piece.text()))
    }
}

impl From<String> for Sentence {
    fn from(label: String) -> Self {
        Self(vec![Piece::Label(label)])
    }
}

impl From<&str> for Sentence {
    fn from(label: &str) -> Self {
        label.to_owned().into()
    }
}

impl From<&String> for Sentence {
    fn from(label: &String) -> Self {
        label.clone().into()
    }
}

impl From<&Sentence> for Sentence {
    fn from(sentence: &Sentence) -> Self {
        sentence.clone()
    }
}

impl Evidence {
    /// A cell, rounded and in its column's unit.
    pub fn figure(&self, row: usize, column: &str) -> Sentence {
        self.figure_as(row, column, numbers::cell_in_prose(self.value(row, column), self.unit(column)))
    }

    /// A cell that is to be compared with the others of its column, which must not all round alike.
    pub fn figure_among(&self, row: usize, column: &str) -> Sentence {
        let all = (0..self.rows.len()).filter_map(|row| self.number(row, column));
        match self.number(row, column).zip(all.minmax().into_option()) {
            Some((own, ends)) => self.figure_as(row, column, numbers::in_prose_between(own, ends, self.unit(column))),
            None => self.figure(row, column),
        }
    }

    /// A cell without its sign, for "loses 120" and "fell 5%".
    pub fn magnitude(&self, row: usize, column: &str) -> Sentence {
        let size = self.number(row, column).map(|number| numbers::in_prose(number.abs(), self.unit(column)));
        self.figure_as(row, column, size.unwrap_or_default())
    }

    /// A cell in other words than its unit gives, such as `twice`. The verifier checks that they round to it.
    pub fn figure_as(&self, row: usize, column: &str, shown: String) -> Sentence {
        Sentence(vec![Piece::Figure { shown, evidence: self.id.clone(), row: Some(row), column: column.into() }])
    }

    pub fn row_count_figure(&self) -> Sentence {
        let shown = numbers::grouped(self.row_count as f64, 0);
        Sentence(vec![Piece::Figure { shown, evidence: self.id.clone(), row: None, column: String::new() }])
    }
}
