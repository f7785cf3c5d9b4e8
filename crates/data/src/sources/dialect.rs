//! How a delimited file separates and quotes its fields, and where it can be cut between rows.

use itertools::Itertools;
use memchr::memchr;

use crate::typing::{Cell, Shape};

/// In the order that wins a tie: a comma is the likeliest to be inside a value.
const SEPARATORS: [u8; 4] = *b"\t;|,";
/// The separator of a file with one column. No text holds it.
pub(super) const NO_SEPARATOR: u8 = 0x1f;
const ROWS_SNIFFED: usize = 100;

#[derive(Clone, Copy, Debug)]
pub(super) struct Dialect {
    pub separator: u8,
    /// A quote inside quotes is written `\"`.
    pub has_backslashes: bool,
}

/// What a search for the end of a row found.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Cut {
    /// Just past a line end that is outside quotes. None if more text is needed, or there is no more.
    pub at: Option<usize>,
    /// The first quote that opens a field and does not close it on the same line or properly on a later one.
    pub stray_quote: Option<usize>,
}

impl Dialect {
    /// The separator that splits the most rows into one same number of fields.
    pub fn sniff(start: &[u8], allows_spaces: bool) -> Self {
        let escapes = memchr::memmem::find_iter(start, b"\\\"").filter_map(|at| start.get(at + 2));
        let has_backslashes = escapes.filter(|next| next.is_ascii_alphanumeric() || **next == b' ').count() > 0;
        let with = |separator| Self { separator, has_backslashes };
        let scores = SEPARATORS.into_iter().filter_map(|separator| Some((separator, with(separator).score(start)?)));
        match scores.min_by_key(|(_, score)| std::cmp::Reverse(*score)) {
            Some((separator, _)) => with(separator),
            None if allows_spaces && with(b' ').splits_evenly_into_numbers(start) => with(b' '),
            None => with(NO_SEPARATOR),
        }
    }

    pub fn reader(self, text: &[u8], has_quotes: bool) -> csv::Reader<&[u8]> {
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(self.separator).quoting(has_quotes);
        builder.escape(self.has_backslashes.then_some(b'\\')).from_reader(text)
    }

    /// Files with tabs or bars are often written with no quoting at all, so a quote in them may be only a character.
    pub fn may_be_unquoted(self) -> bool {
        !matches!(self.separator, b',' | b';')
    }

    fn first_rows(self, start: &[u8]) -> Vec<csv::ByteRecord> {
        if memchr(self.separator, start).is_none() {
            return Vec::new();
        }
        let has_quotes =
            !self.may_be_unquoted() || self.cut(&mut start.to_vec(), start.len(), false).stray_quote.is_none();
        self.reader(start, has_quotes).into_byte_records().flatten().take(ROWS_SNIFFED).collect()
    }

    fn score(self, start: &[u8]) -> Option<usize> {
        let rows = self.first_rows(start);
        let first_split = rows.iter().position(|row| row.len() > 1)?;
        let widths = rows.iter().map(csv::ByteRecord::len).filter(|width| *width > 1).counts();
        let split: usize = widths.values().sum();
        let is_table = first_split == 0 || (split > 1 && split * 4 >= (rows.len() - first_split) * 3);
        widths.into_values().max().filter(|_| is_table)
    }

    fn splits_evenly_into_numbers(self, start: &[u8]) -> bool {
        let rows = self.first_rows(start);
        let is_number = |field: &[u8]| Cell::Text(&String::from_utf8_lossy(field)).shape() == Shape::Number;
        rows.iter().map(csv::ByteRecord::len).all_equal()
            && rows.get(1).is_some_and(|row| row.len() > 1 && row.iter().any(is_number))
    }

    /// Finds the first end of a row at or after `from`, jumping from quote to quote. On the way, it moves a quote that
    /// has spaces before it to the start of its field, where a CSV reader looks for it.
    pub fn cut(self, text: &mut [u8], from: usize, is_whole: bool) -> Cut {
        let (mut cut, mut at) = (Cut::default(), 0);
        loop {
            let quote = memchr(b'"', &text[at..]).map(|offset| at + offset);
            let unquoted = at.max(from)..quote.unwrap_or(text.len());
            if let Some(offset) = text.get(unquoted.clone()).and_then(|text| memchr(b'\n', text)) {
                return Cut { at: Some(unquoted.start + offset + 1), ..cut };
            }
            let Some(quote) = quote else { return cut };
            at = quote + 1;
            let start = quote - text[..quote].iter().rev().take_while(|byte| self.is_padding(**byte)).count();
            if start > 0 && !self.ends_field(text[start - 1]) {
                continue;
            }
            let closing = self.closing_quote(text, at);
            let next = closing.and_then(|closing| text[closing + 1..].iter().find(|byte| !self.is_padding(**byte)));
            match (closing, next) {
                (_, None) if !is_whole => return cut,
                (Some(closing), next) if next.is_none_or(|byte| self.ends_field(*byte)) => {
                    text.swap(start, quote);
                    at = closing + 1;
                }
                _ if start < quote => {}
                (Some(closing), _) if !self.may_be_unquoted() && memchr(b'\n', &text[at..closing]).is_none() => {
                    at = closing + 1
                }
                _ => cut.stray_quote = cut.stray_quote.or(Some(quote)),
            }
        }
    }

    fn closing_quote(self, text: &[u8], mut at: usize) -> Option<usize> {
        let escape = if self.has_backslashes { b'\\' } else { b'"' };
        loop {
            at += memchr::memchr2(b'"', escape, text.get(at..)?)?;
            if text[at] == b'"' && text.get(at + 1) != Some(&b'"') {
                return Some(at);
            }
            at += 2;
        }
    }

    fn is_padding(self, byte: u8) -> bool {
        byte == b' ' && self.separator != b' '
    }

    fn ends_field(self, byte: u8) -> bool {
        byte == self.separator || byte == b'\n' || byte == b'\r'
    }
}
