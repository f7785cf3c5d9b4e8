//! Finds contact details, identity numbers and secrets, and hides them in whatever leaves the engine.

mod detect;
mod key;
mod messages;
mod patterns;

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use foldhash::HashMap;
use rayon::prelude::*;
use vouch_query::gate::REDACTED;
use vouch_query::{Cells, Frame, FrameColumn, MISSING, Mask, Table, Type, Value};

pub(crate) use patterns::Care;

use crate::Result;

/// Letters alone, so that a pseudonym is never read as a figure. Each stands for four bits.
const LETTERS: &[u8; 16] = b"abcdefghjkmnprst";
/// 48 bits: among a million values, two share a pseudonym once in 500 keys.
const PSEUDONYM_LETTERS: usize = 12;
const PREFIXES: [(Mask, &str); 7] = [
    (Mask::Email, "email"),
    (Mask::Phone, "phone"),
    (Mask::Address, "address"),
    (Mask::NationalId, "identity"),
    (Mask::Card, "card"),
    (Mask::BankAccount, "account"),
    (Mask::Requested, "masked"),
];
/// A value that is forgotten is found again by reading its column, so this bounds only memory.
const MOST_REMEMBERED: usize = 200_000;
/// Fewer labels are hidden faster than threads can be woken.
const LABELS_PER_THREAD: usize = 10_000;

/// Shared by all connections to one database.
pub struct Masks {
    home: PathBuf,
    key: OnceLock<key::Key>,
    /// True values by the letters of their pseudonyms.
    remembered: Mutex<HashMap<String, String>>,
}

/// How the values of one column are hidden.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cover {
    Whole(Mask),
    /// Only what is recognised inside them. Every column that is not hidden whole gets this.
    Swept(Care),
}

impl Cover {
    /// `names` are those of the source columns.
    pub fn new<'n>(mask: Option<Mask>, names: impl IntoIterator<Item = &'n str>) -> Self {
        match mask {
            Some(Mask::FreeText) => Self::Swept(Care::Eager),
            Some(mask) => Self::Whole(mask),
            None if names.into_iter().any(detect::names_an_id) => Self::Swept(Care::AmongIds),
            None => Self::Swept(Care::Plain),
        }
    }
}

impl Masks {
    /// Touches no file until a value has to be hidden.
    pub fn new(home: &Path) -> Self {
        Self { home: home.to_owned(), key: OnceLock::new(), remembered: Mutex::default() }
    }

    /// Sets the mask of each column of `table` that needs one, judged from its name and its true values in `frame`.
    /// A mask that is already set stays.
    pub fn detect(&self, table: &mut Table, frame: &Frame) {
        let cells: HashMap<&str, &FrameColumn> = (frame.columns.iter())
            .filter(|cells| cells.source.table == table.name)
            .map(|cells| (cells.source.column.as_str(), cells))
            .collect();
        for column in table.columns.iter_mut().filter(|column| column.mask.is_none()) {
            column.mask = cells.get(column.name.as_str()).and_then(|cells| detect::mask_of(cells));
        }
    }

    /// Replaces the true values of one column of a frame. Call it for every column, masked or not.
    pub fn hide(&self, column: &mut FrameColumn, mask: Option<Mask>) -> Result<()> {
        let cover = Cover::new(mask, [column.source.column.as_str()]);
        if let (Cover::Whole(_), Cells::Numbers(numbers)) = (cover, &column.cells) {
            column.cells = labelled(numbers.iter().map(|number| Value::from_number(*number, column.ty).to_string()));
        }
        let Cells::Labels { codes, labels } = &mut column.cells else { return Ok(()) };
        let hide = |label: &mut Value| self.hide_value(label, cover, false);
        let changed = if labels.len() < 2 * LABELS_PER_THREAD {
            labels.iter_mut().try_fold(false, |any, label| hide(label).map(|changed| any | changed))?
        } else {
            labels.par_iter_mut().with_min_len(LABELS_PER_THREAD).map(hide).try_reduce(|| false, |a, b| Ok(a | b))?
        };
        // Secrets all look alike once they are hidden, and no label may stand twice.
        if changed && labels.iter().filter_map(Value::as_str).any(|label| label.contains(REDACTED)) {
            let label = |code: &u32| labels.get(*code as usize).map(Value::to_string).unwrap_or_default();
            column.cells = labelled(codes.iter().map(label));
        }
        if matches!(cover, Cover::Whole(_)) {
            column.ty = Type::Text;
        }
        Ok(())
    }

    /// A message, a note or a question, with any contact details and secrets in it masked.
    pub fn sweep(&self, text: &str) -> String {
        self.swept(text, Care::Plain, true).map_or_else(|_| REDACTED.to_owned(), Cow::into_owned)
    }

    /// Returns whether the value changed. With `remember`, a filter can use its pseudonym without a search.
    pub(crate) fn hide_value(&self, value: &mut Value, cover: Cover, remember: bool) -> Result<bool> {
        let hidden = match (cover, &*value) {
            (_, Value::Null) => return Ok(false),
            (_, Value::Text(text)) if text.trim().is_empty() => return Ok(false),
            (Cover::Whole(mask), Value::Text(text)) => self.pseudonym(text, mask, remember)?,
            (Cover::Whole(mask), other) => self.pseudonym(&other.to_string(), mask, remember)?,
            (Cover::Swept(care), Value::Text(text)) => match self.swept(text, care, remember)? {
                Cow::Owned(swept) => swept,
                Cow::Borrowed(_) => return Ok(false),
            },
            (Cover::Swept(_), _) => return Ok(false),
        };
        *value = Value::Text(hidden);
        Ok(true)
    }

    pub(crate) fn swept<'t>(&self, text: &'t str, care: Care, remember: bool) -> Result<Cow<'t, str>> {
        let (mut swept, mut done) = (String::new(), 0);
        for (found, mask) in patterns::find(text, care) {
            swept += &text[done..found.start];
            done = found.end;
            swept += &self.pseudonym(&text[found], mask, remember)?;
        }
        Ok(if done == 0 { Cow::Borrowed(text) } else { Cow::Owned(swept + &text[done..]) })
    }

    pub(crate) fn pseudonym(&self, value: &str, mask: Mask, remember: bool) -> Result<String> {
        let Some((_, prefix)) = PREFIXES.iter().find(|(kind, _)| *kind == mask) else { return Ok(REDACTED.into()) };
        let letters = self.letters(value)?;
        let pseudonym = format!("{prefix}_{letters}");
        if remember {
            self.remember(letters, value);
        }
        Ok(pseudonym)
    }

    fn letters(&self, value: &str) -> Result<String> {
        let key = match self.key.get() {
            Some(key) => key,
            None => key::load(&self.home).map(|key| self.key.get_or_init(|| key))?,
        };
        let hash = blake3::keyed_hash(key, value.as_bytes());
        Ok(hash.as_bytes()[..PSEUDONYM_LETTERS]
            .iter()
            .map(|byte| char::from(LETTERS[usize::from(byte & 15)]))
            .collect())
    }

    fn remember(&self, letters: String, value: &str) {
        let mut remembered = self.remembered.lock().unwrap_or_else(PoisonError::into_inner);
        if remembered.len() == MOST_REMEMBERED {
            remembered.clear();
        }
        remembered.entry(letters).or_insert_with(|| value.to_owned());
    }

    /// The value behind a pseudonym that this process has made or recognised.
    pub(crate) fn recall(&self, pseudonym: &str) -> Option<String> {
        self.remembered.lock().unwrap_or_else(PoisonError::into_inner).get(&letters_of(pseudonym)).cloned()
    }

    /// Remembers a stored value, a tidied form of it, or a part of it, if one of `pseudonyms` stands for that.
    /// Returns whether one did.
    pub(crate) fn recognise(&self, stored: &str, pseudonyms: &[&str]) -> Result<bool> {
        let mut found = false;
        let parts = patterns::find(stored, Care::Eager).into_iter().map(|(found, _)| &stored[found]);
        let mut forms: Vec<&str> = [stored, stored.trim()].into_iter().chain(parts).collect();
        forms.dedup();
        for form in forms.into_iter().flat_map(|form| [form.to_owned(), form.to_lowercase(), form.to_uppercase()]) {
            let letters = self.letters(&form)?;
            if pseudonyms.iter().any(|pseudonym| letters_of(pseudonym) == letters) {
                self.remember(letters, &form);
                found = true;
            }
        }
        Ok(found)
    }
}

fn letters_of(pseudonym: &str) -> String {
    pseudonym[pseudonym.len() - PSEUDONYM_LETTERS..].to_ascii_lowercase()
}

/// The pseudonyms in a text, in either case.
pub(crate) fn pseudonyms_in(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices('_').filter_map(|(at, _)| {
        let letters = text.get(at + 1..at + 1 + PSEUDONYM_LETTERS)?;
        let start = PREFIXES.iter().find_map(|(_, prefix)| {
            at.checked_sub(prefix.len())
                .filter(|start| text.as_bytes()[*start..at].eq_ignore_ascii_case(prefix.as_bytes()))
        })?;
        let is_hash = letters.bytes().all(|letter| LETTERS.contains(&letter.to_ascii_lowercase()));
        is_hash.then(|| &text[start..at + 1 + PSEUDONYM_LETTERS])
    })
}

/// An empty text is a missing value.
fn labelled(values: impl Iterator<Item = String>) -> Cells {
    let (mut known, mut labels) = (HashMap::default(), Vec::new());
    let code = |value: String| match value.is_empty() {
        true => MISSING,
        false => *known.entry(value).or_insert_with_key(|value| {
            labels.push(Value::Text(value.clone()));
            labels.len() as u32 - 1
        }),
    };
    let codes = values.map(code).collect();
    Cells::Labels { codes, labels }
}
