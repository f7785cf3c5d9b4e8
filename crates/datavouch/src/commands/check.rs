//! `vouch check`

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytes;

use super::Destination;
use crate::context::Context;
use crate::{Exit, Failure};

/// Far more than any draft, and little enough that a data file named by mistake is refused at once.
const MOST_BYTES: u64 = 1 << 20;

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = "SOURCE", required = true)]
    sources: Vec<String>,
    /// A text or Markdown file, - for standard input, or the sentences themselves in quotes
    draft: String,
    #[command(flatten)]
    to: Destination,
}

pub fn run(Args { sources, draft, to }: Args, context: &Context) -> Exit {
    let place = |path: &Path| path.canonicalize().ok();
    if to.file.as_deref().and_then(place).is_some_and(|file| Some(file) == place(draft.as_ref())) {
        return Err(format!("{draft} is the draft, which vouch never changes. Choose another name.").into());
    }
    let text = read_draft(&draft).map_err(|cause| format!("cannot read the draft {draft}: {cause}"))?;
    context.analyse(&sources, to.file.as_deref(), |analyst, watch| analyst.check(&text, watch))
}

fn read_draft(draft: &str) -> Result<String, Failure> {
    let path = Path::new(draft);
    let names_text_file = path.extension().is_some_and(|ending| ending == "md" || ending == "txt");
    let reader: Box<dyn Read> = match draft {
        "-" => Box::new(io::stdin()),
        sentences if sentences.contains(' ') && !names_text_file && !path.exists() => return Ok(sentences.into()),
        _ => Box::new(File::open(path)?),
    };
    let mut bytes = Vec::new();
    if DecodeReaderBytes::new(reader).take(MOST_BYTES + 1).read_to_end(&mut bytes)? as u64 > MOST_BYTES {
        return Err("it is over the limit of 1 MiB. The draft comes last, after the sources.".into());
    }
    Ok(String::from_utf8(bytes).map_err(|_| "it is not UTF-8 text. Save it as plain text or Markdown in UTF-8.")?)
}
