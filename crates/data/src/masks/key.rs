//! The key behind the pseudonyms. It is made once, so that a value has the same pseudonym in every run.

use std::fs::{self, DirBuilder};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use tempfile::NamedTempFile;

use crate::{Error, Result};

pub(super) type Key = [u8; blake3::KEY_LEN];

pub(super) fn load(home: &Path) -> Result<Key> {
    let path = home.join("mask.key");
    let stored = match fs::read(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => create(home, &path).and_then(|()| fs::read(&path)),
        other => other,
    };
    let damaged = |_| io::Error::other("it is damaged. Delete it, and new pseudonyms will be made.");
    let key = stored.and_then(|bytes| Key::try_from(bytes).map_err(damaged));
    key.map_err(Error::io(format!("cannot use the key for masks in {}", path.display())))
}

/// The file is its owner's alone and appears whole. Of two processes that race, the first wins.
fn create(home: &Path, path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(home)?;
    let mut file = NamedTempFile::new_in(home)?;
    file.write_all(&rand::random::<Key>())?;
    file.as_file().sync_all()?;
    match file.persist_noclobber(path) {
        Err(failed) if failed.error.kind() != ErrorKind::AlreadyExists => Err(failed.error),
        _ => Ok(()),
    }
}
