//! Systems on which vouch cannot confine a process, and so runs no Python.

use std::io;
use std::process::Command;

use crate::Unavailable;
use crate::process::{Policy, Usage};

pub fn check() -> Result<(), Unavailable> {
    Err(Unavailable {
        reason: "The Python sandbox needs Linux on x86-64 or ARM64".into(),
        cure: "Run vouch in a Linux container or virtual machine to use it.".into(),
    })
}

pub fn confine(_command: &mut Command, _policy: &Policy) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn usage(_process: u32) -> io::Result<Usage> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn open_plain(_path: &std::path::Path) -> io::Result<std::fs::File> {
    Err(io::ErrorKind::Unsupported.into())
}
