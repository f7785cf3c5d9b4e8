//! Runs the binary in a scratch folder with a home of its own.
#![allow(dead_code, reason = "each test file uses its own part")]

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

pub struct Scratch(TempDir);

#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    pub fn home(&self) -> PathBuf {
        self.folder().join("home")
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.folder().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    /// `vouch` with these arguments, and none of the developer's own models, keys or servers.
    pub fn command(&self, arguments: &[&str]) -> Command {
        // A test that was built in another checkout with the same cache has that checkout's path compiled in.
        let mut command =
            Command::new(std::env::var_os("CARGO_BIN_EXE_vouch").unwrap_or(env!("CARGO_BIN_EXE_vouch").into()));
        command
            .env_clear()
            .envs(["PATH", "VOUCH_PYTHON"].map(|name| (name, std::env::var_os(name).unwrap_or_default())));
        command.env("VOUCH_HOME", self.home()).env("HOME", self.folder());
        command.args(arguments).current_dir(self.folder()).stdin(Stdio::null());
        command
    }

    pub fn vouch(&self, arguments: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    /// What the command prints with `--format json`.
    pub fn json(&self, arguments: &[&str]) -> serde_json::Value {
        Outcome::of(self.command(arguments).args(["--format", "json"])).json()
    }
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code(), stdout, stderr }
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON in {self:?}"))
    }
}
