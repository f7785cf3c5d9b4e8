//! Finds an interpreter and the files that it needs, without running it.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::{Unavailable, install, platform};

const SET_UP: &str = "Run `vouch setup python`.";
/// The system's shared libraries, time zones and fonts.
const SYSTEM: [&str; 9] = [
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/etc/ld.so.cache",
    "/usr/share/zoneinfo",
    "/usr/share/fonts",
    "/dev/urandom",
];

#[derive(Clone, Debug)]
pub struct Interpreter {
    pub(crate) program: PathBuf,
    /// The environment's own folder, then those of the installation that it was made from.
    pub(crate) prefixes: Vec<PathBuf>,
}

impl Interpreter {
    /// The one that [`install`](crate::install) put in `folder`.
    pub fn installed(folder: &Path) -> Result<Self, Unavailable> {
        platform::check()?;
        if !install::is_complete(folder) {
            return Err(Unavailable { reason: "Python is not set up".into(), cure: SET_UP.into() });
        }
        Self::named(&install::program_in(folder))
    }

    /// One that the user named, by its path or as a command.
    pub fn named(program: &Path) -> Result<Self, Unavailable> {
        platform::check()?;
        let interpreter = Self::bare(program)?;
        match ["pandas", "pyarrow"].into_iter().find(|package| !interpreter.has(package)) {
            Some(package) => Err(Unavailable {
                reason: format!("{} has no {package}", program.display()),
                cure: "Install it there, or unset VOUCH_PYTHON and run `vouch setup python`.".into(),
            }),
            None => Ok(interpreter),
        }
    }

    /// Asks nothing of its packages.
    pub(crate) fn bare(given: &Path) -> Result<Self, Unavailable> {
        let unusable = |why: String| Unavailable {
            reason: format!("{} {why}", given.display()),
            cure: "Point VOUCH_PYTHON at an interpreter, or unset it and run `vouch setup python`.".into(),
        };
        let unreadable = |cause: std::io::Error| unusable(format!("cannot be read: {cause}"));
        let found = if given.components().count() == 1 { on_path(given) } else { None };
        let program = std::path::absolute(found.as_deref().unwrap_or(given)).map_err(unreadable)?;
        let mut start = [0; 2];
        File::open(&program).and_then(|mut file| file.read_exact(&mut start)).map_err(unreadable)?;
        if &start == b"#!" {
            return Err(unusable("is a script that starts Python, which cannot be confined".into()));
        }
        let real = program.canonicalize().map_err(unreadable)?;
        let prefix = |program: &Path| program.ancestors().nth(2).map(Path::to_path_buf);
        let settings = prefix(&program).and_then(|folder| fs::read_to_string(folder.join("pyvenv.cfg")).ok());
        let home = settings.iter().flat_map(|text| text.lines()).find_map(|line| line.strip_prefix("home = "));
        let own = prefix(if settings.is_some() { &program } else { &real });
        let base = home.and_then(|home| Path::new(home).parent()).map(Path::to_path_buf);
        Ok(Self { prefixes: [own, prefix(&real), base].into_iter().flatten().collect(), program })
    }

    pub fn program(&self) -> &Path {
        &self.program
    }

    fn has(&self, package: &str) -> bool {
        let libraries =
            self.prefixes.iter().flat_map(|prefix| ["lib", "lib64", "local/lib"].map(|lib| prefix.join(lib)));
        let mut versions = libraries.filter_map(|folder| fs::read_dir(folder).ok()).flatten().flatten();
        versions.any(|version| {
            version.file_name().to_string_lossy().starts_with("python3")
                && ["site-packages", "dist-packages"]
                    .iter()
                    .any(|site| version.path().join(site).join(package).is_dir())
        })
    }

    /// All that the interpreter may read besides a step's own folders.
    pub(crate) fn readable(&self) -> Vec<PathBuf> {
        let own = self.prefixes.iter().flat_map(|prefix| ["lib", "lib64", "pyvenv.cfg"].map(|name| prefix.join(name)));
        own.chain(SYSTEM.map(PathBuf::from)).chain([self.program.clone()]).collect()
    }
}

pub(crate) fn on_path(command: impl AsRef<Path>) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH")?;
    std::env::split_paths(&folders)
        .map(|folder| folder.join(&command))
        .find(|path| path.is_absolute() && path.is_file())
}
