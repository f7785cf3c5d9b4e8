//! Installs the pinned environment.

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use crate::interpreter::on_path;
use crate::{Cancelled, Error, platform};

const REQUIREMENTS: &str = include_str!("requirements.txt");
/// Written last, so an environment that has it is whole.
const STAMP: &str = "installed.txt";
/// Matplotlib's list of fonts, which would otherwise be made anew in every step.
pub(crate) const FONT_CACHE: &str = "matplotlib";
const PYTHONS: [&str; 5] = ["python3", "python3.14", "python3.13", "python3.12", "python3.11"];
const IS_RECENT: &str = "import sys; sys.exit(sys.version_info < (3, 11))";
const IMPORT_ALL: &str = "import pandas, pyarrow, scipy.stats, sklearn, statsmodels.api, seaborn";
const POLL: Duration = Duration::from_millis(20);
/// The lines of a failed installer's output that are shown.
const LAST_LINES: usize = 8;

pub(crate) fn program_in(folder: &Path) -> PathBuf {
    folder.join("bin/python")
}

pub(crate) fn is_complete(folder: &Path) -> bool {
    folder.join(STAMP).is_file()
}

/// Makes `folder` hold the pinned environment, and gives its interpreter. One that is whole and current is left as it
/// is, and one that is not is made again from nothing.
pub fn install(folder: &Path, tell: &dyn Fn(&str), cancelled: Cancelled) -> Result<PathBuf, Error> {
    platform::check().map_err(|why| Error::Failed(why.to_string()))?;
    let folder = &std::path::absolute(folder)?;
    fs::create_dir_all(folder.parent().unwrap_or(folder))?;
    let lock = File::create(folder.with_extension("lock"))?;
    while let Err(busy) = lock.try_lock() {
        tell("Waiting for another installation");
        match busy {
            fs::TryLockError::Error(cause) => return Err(cause.into()),
            fs::TryLockError::WouldBlock if cancelled() => return Err(Error::Cancelled),
            fs::TryLockError::WouldBlock => thread::sleep(POLL),
        }
    }
    let (program, stamp) = (program_in(folder), folder.join(STAMP));
    if fs::read_to_string(&stamp).is_ok_and(|pins| pins == REQUIREMENTS) && program.is_file() {
        return Ok(program);
    }
    let is_missing = |cause: io::Error| if cause.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(cause) };
    fs::remove_file(&stamp).or_else(is_missing)?;
    fs::remove_dir_all(folder).or_else(is_missing)?;

    tell("Making a Python environment");
    let mut installer = if let Some(uv) = on_path("uv") {
        run(Command::new(&uv).args(["venv", "--no-project", "--python", ">=3.11"]).arg(folder), cancelled)?;
        let mut installer = Command::new(uv);
        installer.args(["pip", "install", "--compile-bytecode", "--python"]).arg(&program);
        installer
    } else {
        let is_recent = |python: &PathBuf| run(Command::new(python).args(["-I", "-c", IS_RECENT]), cancelled).is_ok();
        let python = PYTHONS.into_iter().filter_map(on_path).find(is_recent).ok_or_else(|| {
            Error::Failed("there is no uv and no Python 3.11 or later on PATH. Install one of them first.".into())
        })?;
        run(Command::new(python).args(["-I", "-m", "venv"]).arg(folder), cancelled)?;
        let mut installer = Command::new(&program);
        installer.args(["-I", "-m", "pip", "install", "--compile", "--no-input"]);
        installer
    };
    tell("Installing pandas, SciPy, statsmodels, scikit-learn and seaborn");
    let pins = folder.join("requirements.txt");
    fs::write(&pins, REQUIREMENTS)?;
    run(installer.args(["--no-deps", "--only-binary", ":all:", "--requirement"]).arg(&pins), cancelled)?;
    tell("Loading each library once");
    run(Command::new(&program).args(["-I", "-c", IMPORT_ALL]).env("MPLCONFIGDIR", folder.join(FONT_CACHE)), cancelled)?;
    fs::rename(pins, stamp)?;
    Ok(program)
}

fn run(command: &mut Command, cancelled: Cancelled) -> Result<(), Error> {
    let mut log = tempfile::tempfile()?;
    let mut child = command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?).spawn()?;
    let status = loop {
        if cancelled() {
            child.kill().and_then(|()| child.wait())?;
            return Err(Error::Cancelled);
        }
        match child.try_wait()? {
            Some(status) => break status,
            None => thread::sleep(POLL),
        }
    };
    if status.success() {
        return Ok(());
    }
    let mut said = Vec::new();
    log.rewind().and_then(|()| log.read_to_end(&mut said))?;
    let said = String::from_utf8_lossy(&said);
    let lines: Vec<&str> = said.trim().lines().collect();
    let (program, last) = (command.get_program().display(), lines[lines.len().saturating_sub(LAST_LINES)..].join("\n"));
    Err(Error::Failed(format!("{program} failed ({status}):\n{last}\nMend that, and run `vouch setup python` again.")))
}
