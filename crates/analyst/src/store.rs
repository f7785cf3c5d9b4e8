//! Stored runs: one JSON file each, written atomically and readable by their owner alone.

use std::fs::{self, DirBuilder, File};
use std::io::{self, BufWriter, Read};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use chrono::{DateTime, Local, Utc};
use serde::{Deserialize, Serialize};
use vouch_data::Error as DataError;
use vouch_evidence::{Command, FORMAT, Rating, Run, Status};

use crate::{Error, Result};

/// The name that stands for the newest run.
pub const LAST: &str = "last";

#[derive(Clone, Debug)]
pub struct Store {
    folder: PathBuf,
}

/// The head of a run, for a list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunSummary {
    pub id: String,
    pub status: Status,
    pub command: Command,
    pub started: DateTime<Utc>,
    pub sources: Vec<String>,
    pub question: Option<String>,
}

impl Store {
    pub fn open(home: &Path) -> Result<Self> {
        let folder = home.join("runs");
        let cannot = format!("cannot create {} (set VOUCH_HOME to a folder that you can write to)", folder.display());
        DirBuilder::new().recursive(true).mode(0o700).create(&folder).map_err(DataError::io(cannot))?;
        Ok(Self { folder })
    }

    pub(crate) fn new_id(&self) -> String {
        format!("{}-{:010x}", Local::now().format("%Y%m%d"), rand::random::<u64>() >> 24)
    }

    fn path(&self, id: &str) -> PathBuf {
        self.folder.join(format!("{id}.json"))
    }

    pub(crate) fn save(&self, run: &Run) -> Result<()> {
        let write = || -> io::Result<()> {
            // A temporary file is created for its owner alone.
            let mut file = BufWriter::new(tempfile::NamedTempFile::new_in(&self.folder)?);
            serde_json::to_writer(&mut file, run)?;
            file.into_inner()?.persist(self.path(&run.id))?;
            Ok(())
        };
        let cannot = format!("cannot store the run in {} (free some space, or set VOUCH_HOME)", self.folder.display());
        Ok(write().map_err(DataError::io(cannot))?)
    }

    /// The ids of all runs, the newest first.
    fn ids(&self) -> Result<Vec<String>> {
        let entries =
            fs::read_dir(&self.folder).map_err(DataError::io(format!("cannot read {}", self.folder.display())))?;
        let mut dated: Vec<_> = (entries.flatten())
            .filter_map(|entry| {
                let id = entry.file_name().to_str()?.strip_suffix(".json")?.to_owned();
                Some((entry.metadata().ok()?.modified().ok()?, id))
            })
            .collect();
        dated.sort_unstable_by(|a, b| b.cmp(a));
        Ok(dated.into_iter().map(|(_, id)| id).collect())
    }

    /// The id that `name` stands for: itself, [`LAST`], or the start or end of exactly one id.
    fn resolve(&self, name: &str) -> Result<String> {
        let is_id = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
        if is_id && self.path(name).is_file() {
            return Ok(name.to_owned());
        }
        let mut ids = self.ids()?;
        if name != LAST {
            ids.retain(|id| is_id && (id.starts_with(name) || id.ends_with(name)));
        }
        match &ids[..] {
            [] if name == LAST => Err("there is no run yet. Try: vouch explore sample:shop".to_owned()),
            [] => Err(format!("there is no run {name}. `vouch runs` lists them.")),
            [_, _, ..] if name != LAST => Err(format!("{name} fits {} runs. Give more of the id.", ids.len())),
            [newest, ..] => Ok(newest.clone()),
        }
        .map_err(Error::Request)
    }

    fn read<T: serde::de::DeserializeOwned>(&self, id: &str) -> Result<T> {
        let (path, mut text) = (self.path(id), String::new());
        let read = File::open(&path).and_then(|mut file| file.read_to_string(&mut text));
        read.map_err(DataError::io(format!("cannot read {}", path.display())))?;
        serde_json::from_str(&text)
            .map_err(|cause| Error::Request(format!("{} is damaged or from a newer vouch ({cause}).", path.display())))
    }

    pub fn load(&self, name: &str) -> Result<Run> {
        let run: Run = self.read(&self.resolve(name)?)?;
        if run.format > FORMAT {
            return Err(Error::Request(format!("run {} is from a newer vouch. Upgrade to open it.", run.id)));
        }
        Ok(run)
    }

    /// The runs that can be read, the newest first. Each is read only when it is reached.
    pub fn list(&self) -> Result<impl Iterator<Item = RunSummary>> {
        Ok(self.ids()?.into_iter().filter_map(|id| self.read(&id).ok()))
    }

    pub fn delete(&self, name: &str) -> Result<()> {
        let path = self.path(&self.resolve(name)?);
        Ok(fs::remove_file(&path).map_err(DataError::io(format!("cannot delete {}", path.display())))?)
    }

    /// Records the user's view of a finding or of the answer, in place of any earlier view of the same.
    pub fn rate(&self, name: &str, rating: Rating) -> Result<Run> {
        let mut run = self.load(name)?;
        let claims = match rating.finding {
            Some(place) => run.findings.get(place).map(|finding| &finding.claims),
            None => run.answer.as_ref().map(|answer| &answer.claims),
        };
        let fault = match claims {
            None if rating.finding.is_some() => Some(format!("has no such finding; it has {}", run.findings.len())),
            None => Some("has no answer to rate; name one of its findings".to_owned()),
            Some(claims) if rating.wrong_claim.is_some_and(|place| place >= claims.len()) => {
                Some(format!("has no such claim there; there are {}", claims.len()))
            }
            Some(_) if rating.insight.is_some_and(|score| !(1..=5).contains(&score)) => {
                Some("takes a rating from 1 to 5".to_owned())
            }
            Some(_) => None,
        };
        if let Some(fault) = fault {
            return Err(Error::Request(format!("run {} {fault}.", run.id)));
        }
        run.ratings.retain(|earlier| (earlier.finding, earlier.wrong_claim) != (rating.finding, rating.wrong_claim));
        run.ratings.push(rating);
        let path = self.path(&run.id);
        let made = fs::metadata(&path).and_then(|file| file.modified());
        self.save(&run)?;
        // Runs are listed by their file's time, which a rating should not move.
        let restored = made.and_then(|time| File::open(&path)?.set_modified(time));
        restored.map_err(DataError::io(format!("cannot update {}", path.display())))?;
        Ok(run)
    }
}
