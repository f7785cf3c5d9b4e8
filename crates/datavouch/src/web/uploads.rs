//! Dropped files. Each is kept in a folder of its own with a random name, until the user removes it.

use std::fs::{self, DirBuilder};
use std::os::unix::fs::DirBuilderExt;
use std::path::{self, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::body::Body;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use futures_util::StreamExt;
use serde::Deserialize;
use tokio::io::AsyncWriteExt;

use super::jobs::{Job, blocking};
use super::sources::{Kind, Source};
use super::{App, Fault, unguessable};
use crate::Failure;

/// In characters, so that a name of any script fits a file system's 255 bytes.
const LONGEST_NAME: usize = 48;
/// As in `parquet`, and with two endings at most, as in `csv.gz`.
const LONGEST_ENDING: usize = 8;
/// How the folder of an unfinished upload starts.
const DRAFT: &str = ".draft";
/// One that is older was left by a server that was killed, and is not another server's work in progress.
const ABANDONED: Duration = Duration::from_hours(1);

pub struct Uploads {
    folder: PathBuf,
    /// In bytes.
    pub limit: u64,
}

impl Uploads {
    pub fn open(home: &path::Path, limit: u64) -> Result<Self, Failure> {
        let folder = home.join("uploads");
        let made = DirBuilder::new().recursive(true).mode(0o700).create(&folder).and_then(|()| folder.canonicalize());
        let folder = made.map_err(|cause| format!("cannot create {}: {cause}", folder.display()))?;
        for entry in fs::read_dir(&folder)?.flatten() {
            let age = entry.metadata().and_then(|draft| draft.modified()).ok().and_then(|time| time.elapsed().ok());
            if entry.file_name().to_string_lossy().starts_with(DRAFT) && age > Some(ABANDONED) {
                fs::remove_dir_all(entry.path())?;
            }
        }
        Ok(Self { folder, limit })
    }

    pub fn get(&self, id: &str) -> Option<Source> {
        let is_id = id.len() == 32 && id.chars().all(|c| c.is_ascii_hexdigit());
        let file = fs::read_dir(self.folder.join(is_id.then_some(id)?)).ok()?.next()?.ok()?;
        Some(Source::new(id, Kind::Upload, &[file.path().to_str()?.to_owned()]))
    }

    /// The newest first.
    pub fn list(&self) -> Vec<Source> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let dated = entries.filter_map(|entry| {
            Some((entry.metadata().ok()?.modified().ok()?, self.get(entry.file_name().to_str()?)?))
        });
        let mut dated: Vec<_> = dated.collect();
        dated.sort_by_key(|(time, _)| std::cmp::Reverse(*time));
        dated.into_iter().map(|(_, source)| source).collect()
    }

    /// A message with an upload's name in place of its path.
    pub fn unplaced(&self, message: &str, source: &Source) -> String {
        message.replace(&format!("{}/", self.folder.join(&source.id).display()), "")
    }
}

/// A table is named after its file, and the ending tells the format. So the letters and digits of the name are
/// kept, and nothing that means something in a path or a glob.
fn harmless(name: &str) -> String {
    let (mut stem, mut endings) = (name.rsplit(['/', '\\']).next().unwrap_or_default(), String::new());
    let is_ending = |ending: &str| ending.len() <= LONGEST_ENDING && ending.chars().all(|c| c.is_ascii_alphanumeric());
    for _ in 0..2 {
        if let Some((before, ending)) =
            stem.rsplit_once('.').filter(|(_, ending)| !ending.is_empty() && is_ending(ending))
        {
            (stem, endings) = (before, format!(".{ending}{endings}"));
        }
    }
    let stem: String = stem.chars().take(LONGEST_NAME).map(|c| if c.is_alphanumeric() { c } else { '_' }).collect();
    format!("{}{endings}", if stem.is_empty() { "data" } else { &stem })
}

#[derive(Deserialize)]
pub struct Named {
    name: String,
}

pub async fn receive(
    State(app): State<Arc<App>>,
    named: Result<Query<Named>, QueryRejection>,
    body: Body,
) -> Result<(StatusCode, Json<Source>), Fault> {
    let (uploads, _place) = (&app.sources.uploads, Job::admit(&app)?);
    // Until it is whole, the file is in a folder that is not listed and that removes itself.
    let draft = tempfile::TempDir::with_prefix_in(DRAFT, &uploads.folder)?;
    let mut file = tokio::fs::File::create(draft.path().join(harmless(&named?.name))).await?;
    let (mut chunks, mut size) = (body.into_data_stream(), 0);
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(|_| Fault::bad_request("The upload broke off. Try again."))?;
        size += chunk.len() as u64;
        if size > uploads.limit {
            let message = format!(
                "The file is over the limit of {} MB. Name it when you start vouch serve, or raise --upload-limit.",
                uploads.limit / 1_000_000
            );
            return Err(Fault::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", message));
        }
        file.write_all(&chunk).await?;
    }
    file.flush().await?;
    let id = unguessable();
    tokio::fs::rename(draft.path(), uploads.folder.join(&id)).await?;
    Ok((StatusCode::CREATED, Json(app.sources.named(&id)?)))
}

pub async fn remove(State(app): State<Arc<App>>, Path(id): Path<String>) -> Result<StatusCode, Fault> {
    blocking(move || {
        let source = app.sources.uploads.get(&id).ok_or_else(|| Fault::not_found("There is no such upload."))?;
        app.sources.close(&source.id);
        fs::remove_dir_all(app.sources.uploads.folder.join(&source.id))?;
        Ok(StatusCode::NO_CONTENT)
    })
    .await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_keeps_its_words_and_its_ending_and_names_no_path() {
        for (name, kept) in [
            ("Q1 orders (2).csv.gz", "Q1_orders__2_.csv.gz"),
            ("../../up.csv", "up.csv"),
            ("C:\\data\\*.xlsx", "_.xlsx"),
            ("..", "__"),
            (".csv", "data.csv"),
            ("", "data"),
        ] {
            assert_eq!(harmless(name), kept);
        }
    }
}
