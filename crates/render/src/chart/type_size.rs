//! How much room text takes.

use std::sync::LazyLock;

use ttf_parser::Face;
use unicode_width::UnicodeWidthChar;

pub const FONT: &[u8] = include_bytes!("../../assets/Roboto.ttf");
/// The size of text in the style sheet.
const SIZE: f64 = 12.0;
pub const LINE: f64 = 15.0;
/// A browser without Roboto uses Helvetica or Arial, whose bold is up to this much wider.
const SPARE: f64 = 1.1;

static FACE: LazyLock<Option<Face>> = LazyLock::new(|| Face::parse(FONT, 0).ok());

fn advance(letter: char) -> Option<f64> {
    let face = FACE.as_ref()?;
    Some(f64::from(face.glyph_hor_advance(face.glyph_index(letter)?)?) / f64::from(face.units_per_em()))
}

fn letter_width(letter: char) -> f64 {
    advance(letter).unwrap_or_else(|| letter.width().unwrap_or_default() as f64 * 0.6) * SIZE * SPARE
}

pub fn width(text: &str) -> f64 {
    text.chars().map(letter_width).sum()
}

pub fn widest<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> f64 {
    texts.into_iter().map(|text| width(text.as_ref())).fold(0.0, f64::max)
}

pub fn has_letters_for(text: &str) -> bool {
    text.chars().all(|letter| letter.is_ascii() || advance(letter).is_some())
}

/// Whether `text` wraps into `most` lines with no word broken.
pub fn fits(text: &str, room: f64, most: usize) -> bool {
    widest(text.split(' ')) <= room && wrap(text, room, most + 1).len() <= most
}

/// Breaks `text` into lines, at spaces where it can. Past `most` lines, the last ends in an ellipsis.
pub fn wrap(text: &str, room: f64, most: usize) -> Vec<String> {
    let (mut lines, mut rest) = (Vec::new(), text.trim());
    while !rest.is_empty() && lines.len() < most {
        let is_last = lines.len() + 1 == most;
        let Some(end) = overflow(rest, room) else {
            lines.push(rest.to_owned());
            break;
        };
        let end = match is_last {
            true => overflow(rest, room - letter_width('…')).unwrap_or(end),
            false if rest[end..].starts_with(' ') => end,
            false => rest[..end].rfind([' ', '-', '/', '_']).map_or(end, |at| at + 1),
        };
        lines.push(rest[..end].trim_end().to_owned() + if is_last { "…" } else { "" });
        rest = rest[end..].trim_start();
    }
    lines
}

/// Where the first letter that has no room starts. The very first always has room.
fn overflow(text: &str, room: f64) -> Option<usize> {
    let mut used = 0.0;
    let ends = text.char_indices().find(|(at, letter)| {
        used += letter_width(*letter);
        *at > 0 && used > room + 1e-6
    });
    ends.map(|(at, _)| at)
}
