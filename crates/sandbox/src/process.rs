//! A confined interpreter, and the watch that is kept on it.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::{Cancelled, Error, Interpreter, Limits, platform};

/// The kernel does not limit root's threads or the sum of anyone's files, so these are looked at this often.
const WATCH_EVERY: Duration = Duration::from_millis(10);
/// Enough for any library's pool, as each is told to use one.
pub(crate) const MOST_THREADS: u64 = 64;
pub(crate) const MOST_FILES: usize = 1_000;
/// Of each of the two streams. Far more than anyone reads.
pub(crate) const MOST_OUTPUT: u64 = 1 << 20;

/// Nothing is inherited. These keep the libraries to one thread and from reserving address space that they never use.
const ENVIRONMENT: [(&str, &str); 9] = [
    ("PYTHONHASHSEED", "0"),
    ("PYTHONUTF8", "1"),
    ("MPLBACKEND", "agg"),
    ("OMP_NUM_THREADS", "1"),
    ("OPENBLAS_NUM_THREADS", "1"),
    ("JOBLIB_MULTIPROCESSING", "0"),
    ("LOKY_MAX_CPU_COUNT", "1"),
    ("ARROW_DEFAULT_MEMORY_POOL", "system"),
    ("MALLOC_ARENA_MAX", "1"),
];

/// The parts of the confinement. Only this crate's tests can leave one out, to show that each is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layer {
    Environment,
    Descriptors,
    Lifetime,
    ResourceLimits,
    Capabilities,
    Landlock,
    Seccomp,
    Watch,
}

#[cfg(test)]
thread_local! {
    pub(crate) static LEFT_OUT: std::cell::Cell<Option<Layer>> = const { std::cell::Cell::new(None) };
}

impl Layer {
    pub(crate) fn is_on(self) -> bool {
        #[cfg(test)]
        if LEFT_OUT.get() == Some(self) {
            return false;
        }
        true
    }
}

pub(crate) struct Policy {
    pub readable: Vec<PathBuf>,
    pub writable: PathBuf,
    pub limits: Limits,
}

#[derive(Default)]
pub(crate) struct Usage {
    pub threads: u64,
    pub written: u64,
}

pub(crate) struct Finished {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

/// Killed when dropped, and when the thread that started it ends.
pub(crate) struct Process {
    child: Child,
    limits: Limits,
    folder: TempDir,
}

impl Process {
    /// Starts `script` in a new folder under `parent`.
    pub fn start(interpreter: &Interpreter, script: &str, parent: &Path, limits: Limits) -> io::Result<Self> {
        let private = std::os::unix::fs::PermissionsExt::from_mode(0o700);
        let folder = tempfile::Builder::new().prefix("python-").permissions(private).tempdir_in(parent)?;
        let (inputs, scratch) = (folder.path().join("inputs"), folder.path().join("scratch"));
        fs::create_dir(&inputs).and_then(|()| fs::create_dir(&scratch))?;
        let mut command = Command::new(&interpreter.program);
        if Layer::Environment.is_on() {
            command.env_clear();
        }
        command.envs(ENVIRONMENT).envs(["HOME", "TMPDIR", "MPLCONFIGDIR"].map(|name| (name, &scratch)));
        command.args(["-s", "-B", "-c", script]).current_dir(&scratch);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let readable = interpreter.readable().into_iter().chain([inputs]).collect();
        platform::confine(&mut command, &Policy { readable, writable: scratch, limits })?;
        Ok(Self { child: command.spawn()?, limits, folder })
    }

    /// The folder that it can only read.
    pub fn inputs(&self) -> PathBuf {
        self.folder.path().join("inputs")
    }

    pub fn scratch(&self) -> PathBuf {
        self.folder.path().join("scratch")
    }

    /// Sends the request, and waits for the process to end or to break a limit. Either way it is gone on return.
    pub fn finish(&mut self, request: &[u8], time: Duration, cancelled: Cancelled) -> Result<Finished, Error> {
        let (stdin, stdout, stderr) = (self.child.stdin.take(), self.child.stdout.take(), self.child.stderr.take());
        let (closed, has_closed) = mpsc::channel();
        let collect = |stream: Option<Box<dyn Read + Send>>| {
            let mut bytes = Vec::new();
            // An error ends the stream, and the exit status tells the rest.
            drop(stream.map(|stream| stream.take(MOST_OUTPUT + 1).read_to_end(&mut bytes)));
            let _ = closed.send(bytes.len() as u64 > MOST_OUTPUT);
            bytes
        };
        thread::scope(|scope| {
            scope.spawn(move || stdin.map(|mut stdin| stdin.write_all(request)));
            let stdout = scope.spawn(|| collect(stdout.map(|stream| Box::new(stream) as _)));
            let stderr = scope.spawn(|| collect(stderr.map(|stream| Box::new(stream) as _)));
            let status = self.watch(time, cancelled, &has_closed);
            self.kill();
            let [stdout, stderr] = [stdout, stderr].map(|reader| reader.join().unwrap_or_default());
            if stdout.len().max(stderr.len()) as u64 > MOST_OUTPUT {
                return Err(Error::Failed("The step printed too much. Print a summary, and set `result`.".into()));
            }
            Ok(Finished { status: status?, stdout, stderr })
        })
    }

    fn watch(
        &mut self,
        time: Duration,
        cancelled: Cancelled,
        closed: &mpsc::Receiver<bool>,
    ) -> Result<ExitStatus, Error> {
        let (started, mut pause) = (Instant::now(), WATCH_EVERY);
        loop {
            match closed.recv_timeout(pause) {
                Ok(true) => self.kill(),
                // A process closes its streams just before it ends.
                Ok(false) => pause = WATCH_EVERY / 10,
                Err(RecvTimeoutError::Timeout | RecvTimeoutError::Disconnected) => {}
            }
            if let Some(status) = self.child.try_wait()? {
                return Ok(status);
            }
            if cancelled() {
                return Err(Error::Cancelled);
            }
            if let Some(breach) = self.breach(started.elapsed() > time).filter(|_| Layer::Watch.is_on()) {
                return Err(Error::Failed(format!("The step was stopped, as it {breach}.")));
            }
        }
    }

    fn breach(&self, is_late: bool) -> Option<String> {
        // A process that has just ended has no usage.
        let usage = platform::usage(self.child.id()).unwrap_or_default();
        let (files, bytes) = contents(self.scratch());
        if is_late {
            Some("ran past its time limit. Use a faster method or fewer rows".into())
        } else if usage.threads > MOST_THREADS {
            Some(format!("started more than {MOST_THREADS} threads"))
        } else if files > MOST_FILES {
            Some(format!("made more than {MOST_FILES} files"))
        } else {
            (usage.written.max(bytes) > self.limits.disk)
                .then(|| format!("wrote more than {} MiB", self.limits.disk >> 20))
        }
    }

    fn kill(&mut self) {
        // Both fail only where the process is gone already.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }

    #[cfg(test)]
    pub fn id(&self) -> u32 {
        self.child.id()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// How many files and folders there are under a folder, and their size. What cannot be counted is too much.
fn contents(folder: PathBuf) -> (usize, u64) {
    let (mut files, mut bytes, mut folders) = (0, 0_u64, vec![folder]);
    while let Some(folder) = folders.pop().filter(|_| files <= MOST_FILES) {
        let entries = match fs::read_dir(folder) {
            Ok(entries) => entries,
            Err(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => continue,
            Err(_) => return (usize::MAX, bytes),
        };
        for entry in entries.flatten().take(MOST_FILES + 1) {
            let Ok(about) = entry.metadata() else { continue };
            (files, bytes) = (files + 1, bytes.saturating_add(about.len()));
            folders.extend(about.is_dir().then(|| entry.path()));
        }
    }
    (files, bytes)
}
