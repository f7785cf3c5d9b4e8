//! A private folder for what does not fit in memory, removed when its database closes.

use std::fs::{self, DirBuilder, File};
use std::path::Path;
use std::time::Duration;

use tempfile::TempDir;

use crate::{Error, Result};

/// A folder is locked just after it is made, so a younger one may have an owner and no lock yet.
const SETTLED: Duration = Duration::from_mins(1);

pub(crate) struct Scratch {
    folder: TempDir,
    /// The system lets go of this when the process ends, however it ends.
    _lock: Option<File>,
}

impl Scratch {
    pub fn new(home: &Path) -> Result<Self> {
        let parent = home.join("tmp");
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        let made = builder.recursive(true).create(&parent).and_then(|()| tempfile::tempdir_in(parent.canonicalize()?));
        let folder = made.map_err(Error::io(format!(
            "cannot make a folder in {} (set VOUCH_HOME to a folder that you can write to)",
            parent.display()
        )))?;
        remove_abandoned(&parent);
        Ok(Self { _lock: lock(folder.path()), folder })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

fn lock(folder: &Path) -> Option<File> {
    File::open(folder).ok().filter(|file| file.try_lock().is_ok())
}

/// Removes what killed processes left behind. One that cannot be removed now is tried again next time.
fn remove_abandoned(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let age = entry.metadata().and_then(|about| about.modified()).ok().and_then(|at| at.elapsed().ok());
        let is_scratch = entry.file_name().as_encoded_bytes().starts_with(b".tmp");
        if is_scratch && age.is_some_and(|age| age > SETTLED) && lock(&entry.path()).is_some() {
            fs::remove_dir_all(entry.path()).ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn removes_its_own_folder_and_abandoned_ones_but_none_in_use() {
        let home = tempfile::tempdir().unwrap();
        let in_use = Scratch::new(home.path()).unwrap();
        let abandoned = home.path().join("tmp/.tmpkilled");
        fs::create_dir(&abandoned).unwrap();
        for folder in [in_use.path(), &abandoned] {
            File::open(folder).unwrap().set_modified(SystemTime::now() - 2 * SETTLED).unwrap();
        }

        let closed = Scratch::new(home.path()).unwrap().path().to_owned();

        assert!(in_use.path().exists());
        assert!(!abandoned.exists() && !closed.exists());
    }
}
