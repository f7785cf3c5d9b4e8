//! Reads a text file as UTF-8, whatever it was saved as.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::load::BLOCK_BYTES;
use crate::{Error, Result};

/// The detector is slow, and sure enough after this many lines that are not ASCII.
const LINES_TO_DETECT: usize = 200;
/// Random bytes are a tenth control characters, and text has next to none.
const MOST_CONTROL_SHARE: f64 = 0.04;

pub(super) struct Text {
    file: File,
    /// None while all has been ASCII, which says nothing of the encoding.
    decoder: Option<Decoder>,
    /// Old Macs end lines with a carriage return alone. None before the first read.
    has_mac_lines: Option<bool>,
    /// What has been read and not yet taken.
    pub buffer: Vec<u8>,
    pub is_exhausted: bool,
    pub notes: Vec<String>,
}

impl Text {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(Error::io("cannot open it"))?;
        let mut text = Self {
            file,
            decoder: None,
            has_mac_lines: None,
            buffer: Vec::new(),
            is_exhausted: false,
            notes: Vec::new(),
        };
        text.read_more()?;
        let start = &text.buffer[..text.buffer.len().min(4_096)];
        let controls = start.iter().filter(|byte| byte.is_ascii_control() && !b"\t\n\r\x1b".contains(byte)).count();
        if controls > 1 && controls as f64 > MOST_CONTROL_SHARE * start.len() as f64 || start.starts_with(b"%PDF") {
            return Err(Error::Source(
                "it is a binary file of no kind that vouch reads. Save it as CSV, Excel, JSON, Parquet or SQLite."
                    .into(),
            ));
        }
        Ok(text)
    }

    pub fn size(&self) -> Result<u64> {
        Ok(self.file.metadata().map_err(Error::io("cannot read it"))?.len())
    }

    /// Reads until the buffer has `bytes`, or the file ends.
    pub fn fill(&mut self, bytes: usize) -> Result<()> {
        while self.buffer.len() < bytes && !self.is_exhausted {
            self.read_more()?;
        }
        Ok(())
    }

    /// Takes the first `bytes` of the buffer.
    pub fn take(&mut self, bytes: usize) -> Vec<u8> {
        let rest = self.buffer.split_off(bytes);
        std::mem::replace(&mut self.buffer, rest)
    }

    fn read_more(&mut self) -> Result<()> {
        let start = self.buffer.len();
        self.buffer.reserve(BLOCK_BYTES);
        let read =
            (&self.file).take(BLOCK_BYTES as u64).read_to_end(&mut self.buffer).map_err(Error::io("cannot read it"))?;
        self.is_exhausted = read < BLOCK_BYTES;
        let encoding = self.decoder.is_none().then(|| encoding(&self.buffer[start..], self.has_mac_lines.is_none()));
        if let Some(encoding) = encoding.flatten() {
            self.notes.extend((encoding != UTF_8).then(|| format!("read the text as {}", encoding.name())));
            self.decoder = Some(encoding.new_decoder_with_bom_removal());
        }
        if let Some(decoder) = &mut self.decoder {
            let mut decoded = String::with_capacity(decoder.max_utf8_buffer_length(read).unwrap_or(read));
            let (_, _, is_damaged) = decoder.decode_to_string(&self.buffer[start..], &mut decoded, self.is_exhausted);
            self.notes
                .extend(is_damaged.then(|| format!("wrote � for bytes that are not {}", decoder.encoding().name())));
            self.buffer.truncate(start);
            self.buffer.extend_from_slice(decoded.as_bytes());
        }
        let fresh = &mut self.buffer[start..];
        if *self.has_mac_lines.get_or_insert_with(|| !fresh.contains(&b'\n') && fresh.contains(&b'\r')) {
            fresh.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        }
        Ok(())
    }
}

/// None for ASCII.
fn encoding(bytes: &[u8], is_start: bool) -> Option<&'static Encoding> {
    match (Encoding::for_bom(bytes), bytes) {
        (Some((marked, _)), _) if is_start => Some(marked),
        (_, [1..=255, 0, 1..=255, 0, ..]) if is_start => Some(UTF_16LE),
        (_, [0, 1..=255, 0, 1..=255, ..]) if is_start => Some(UTF_16BE),
        _ if bytes.is_ascii() => None,
        _ if str::from_utf8(bytes)
            .err()
            .is_none_or(|error| error.error_len().is_none() && bytes.len() == BLOCK_BYTES) =>
        {
            Some(UTF_8)
        }
        _ => {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            for line in
                bytes.split_inclusive(|byte| *byte == b'\n').filter(|line| !line.is_ascii()).take(LINES_TO_DETECT)
            {
                detector.feed(line, false);
            }
            Some(detector.guess(None, Utf8Detection::Allow))
        }
    }
}

pub(super) fn count_lines(bytes: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', bytes).count() as u64
}
