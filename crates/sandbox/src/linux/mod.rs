//! Confinement on Linux: resource limits, no capabilities, Landlock for files, and seccomp for all else.

mod calls;
#[cfg(test)]
mod tests;

use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use landlock::{ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, path_beneath_rules};
use libc::{c_long, c_ulong};

use crate::Unavailable;
use crate::process::{Layer, Policy, Usage};

/// Rights that later kernels add are used where they exist. Seccomp covers what earlier ones lack.
const LANDLOCK: ABI = ABI::V5;
const ASK_LANDLOCK_VERSION: c_ulong = 1;
const CAPABILITY_VERSION: u32 = 0x2008_0522;
const MOST_DESCRIPTORS: u64 = 256;
/// Processor time for starting up, in seconds, beyond the step's own.
const START_UP: u64 = 30;
const NONE: c_ulong = 0;

pub fn check() -> Result<(), Unavailable> {
    // SAFETY: with these arguments the call only reports a version.
    let version = unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, NONE, NONE, ASK_LANDLOCK_VERSION) };
    succeeded(version).map_err(|cause| Unavailable {
        reason: format!("The Python sandbox needs Landlock, which this kernel does not offer ({cause})"),
        cure: "Use Linux 5.13 or later with landlock among its security modules, and let a container call it.".into(),
    })
}

fn succeeded(result: impl Into<c_long>) -> io::Result<()> {
    if result.into() < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

fn file_rules(policy: &Policy) -> io::Result<OwnedFd> {
    let read = AccessFs::from_read(LANDLOCK);
    // No links, pipes, sockets or devices can be made, and nothing that was written can be run.
    let write = (read & !AccessFs::Execute)
        | AccessFs::WriteFile
        | AccessFs::Truncate
        | AccessFs::MakeReg
        | AccessFs::MakeDir
        | AccessFs::RemoveFile
        | AccessFs::RemoveDir;
    let rules = (Ruleset::default().handle_access(AccessFs::from_all(LANDLOCK)))
        .and_then(Ruleset::create)
        .and_then(|rules| rules.add_rules(path_beneath_rules(&policy.readable, read)))
        .and_then(|rules| rules.add_rules(path_beneath_rules([&policy.writable, Path::new("/dev/null")], write)));
    Option::from(rules.map_err(io::Error::other)?).ok_or_else(|| io::Error::other("Landlock is not available"))
}

/// Makes the command confine its process before the program starts. If any layer fails, the program never starts.
pub fn confine(command: &mut Command, policy: &Policy) -> io::Result<()> {
    let files = Layer::Landlock.is_on().then(|| file_rules(policy)).transpose()?;
    let filter = Layer::Seccomp.is_on().then(calls::filter).transpose().map_err(io::Error::other)?;
    let limits = Layer::ResourceLimits.is_on().then_some([
        (libc::RLIMIT_AS, policy.limits.memory),
        (libc::RLIMIT_FSIZE, policy.limits.disk),
        (libc::RLIMIT_CPU, policy.limits.time.as_secs() + START_UP),
        (libc::RLIMIT_NOFILE, MOST_DESCRIPTORS),
        (libc::RLIMIT_CORE, 0),
    ]);
    let [closes, is_tied, drops] = [Layer::Descriptors, Layer::Lifetime, Layer::Capabilities].map(Layer::is_on);
    let parent = std::process::id();
    let in_child = move || {
        // SAFETY: each is a plain system call, and each pointer is to a value that outlives it.
        unsafe {
            succeeded(libc::setsid())?;
            if is_tied {
                succeeded(libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as c_ulong))?;
            }
            if libc::getppid() as u32 != parent {
                return Err(io::ErrorKind::BrokenPipe.into());
            }
            if closes {
                succeeded(libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC))?;
            }
            for (resource, most) in limits.into_iter().flatten() {
                let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
                succeeded(libc::getrlimit(resource, &raw mut limit))?;
                let most = most.min(limit.rlim_max);
                succeeded(libc::setrlimit(resource, &libc::rlimit { rlim_cur: most, rlim_max: most }))?;
            }
            // Without this, root would have its capabilities back as the program starts.
            succeeded(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1 as c_ulong, NONE, NONE, NONE))?;
            if drops {
                let (header, nothing) = ([CAPABILITY_VERSION, 0], [0_u32; 6]);
                succeeded(libc::syscall(libc::SYS_capset, header.as_ptr(), nothing.as_ptr()))?;
            }
            if let Some(rules) = &files {
                succeeded(libc::syscall(libc::SYS_landlock_restrict_self, rules.as_raw_fd(), 0))?;
            }
        }
        filter.as_ref().map_or(Ok(()), |filter| seccompiler::apply_filter(filter).map_err(|_| io::Error::last_os_error()))
    };
    // SAFETY: the closure runs between fork and exec in a process that had threads. It allocates nothing and takes no
    // lock, as the rules and the filter were built above.
    unsafe { command.pre_exec(in_child) };
    Ok(())
}

pub fn usage(process: u32) -> io::Result<Usage> {
    let field = |text: &str, name: &str| text.lines().find_map(|line| line.strip_prefix(name)?.trim().parse().ok());
    let status = fs::read_to_string(format!("/proc/{process}/status"))?;
    // A kernel may be built without these counts, and then only the files that still exist are counted.
    let traffic = fs::read_to_string(format!("/proc/{process}/io")).unwrap_or_default();
    let written = field(&traffic, "wchar:").max(field(&traffic, "write_bytes:"));
    Ok(Usage { threads: field(&status, "Threads:").unwrap_or(0), written: written.unwrap_or(0) })
}

/// Opens a file that a step left, unless it is a link or anything else but a plain file.
pub fn open_plain(path: &Path) -> io::Result<File> {
    let file = File::options().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path)?;
    if file.metadata()?.is_file() { Ok(file) } else { Err(io::ErrorKind::InvalidData.into()) }
}
