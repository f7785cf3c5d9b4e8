//! Tries each limit on files, listeners and processes that the test sets up. Each attempt must fail in the whole
//! sandbox and succeed with its layer left out, which shows that the layer is what stops it.

use std::fs::{self, File};
use std::net::{TcpListener, UdpSocket};
use std::os::fd::AsRawFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use tempfile::TempDir;

use super::open_plain;
use crate::process::{LEFT_OUT, Layer, MOST_FILES, MOST_OUTPUT, MOST_THREADS, Process};
use crate::{Error, Interpreter, Limits};

const LIMITS: Limits = Limits { time: Duration::from_secs(60), memory: 1 << 30, disk: 4 << 20 };
const NOBODY: u32 = 65_534;
/// Long enough for the watch to see a breach on a busy machine.
const LINGER: &str = "\nimport time; time.sleep(float(sys.stdin.read()))";

fn is_root() -> bool {
    // SAFETY: the call has no arguments and cannot fail.
    unsafe { libc::geteuid() == 0 }
}

/// These tests need no packages, so the system's Python serves a user who cannot reach VOUCH_PYTHON.
fn interpreter() -> Interpreter {
    let programs = std::env::var_os("VOUCH_PYTHON").map(PathBuf::from).into_iter().chain(["/usr/bin/python3".into()]);
    programs.filter_map(|program| Interpreter::bare(&program).ok()).next().expect("set VOUCH_PYTHON to an interpreter")
}

fn run(code: &str, left_out: Option<Layer>, time: Duration) -> Result<(), String> {
    LEFT_OUT.set(left_out);
    let folder = TempDir::new().unwrap();
    let mut process = Process::start(&interpreter(), &format!("import os, sys\n{code}"), folder.path(), LIMITS).unwrap();
    fs::write(process.inputs().join("input"), "given").unwrap();
    let linger = if left_out.is_some() { "0.3" } else { "30" };
    let finished = process.finish(linger.as_bytes(), time, &|| false).map_err(|error| error.to_string())?;
    if finished.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&finished.stderr).into()) }
}

#[track_caller]
fn is_stopped_by(layer: Layer, code: &str, saying: &str) {
    let refusal = run(code, None, LIMITS.time).expect_err(code);
    assert!(refusal.contains(saying), "{code}: {refusal}");
    assert_eq!(run(code, Some(layer), LIMITS.time), Ok(()), "{code}");
}

fn private_file() -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("private.txt");
    fs::write(&path, "private").unwrap();
    (folder, path)
}

#[test]
fn limit_lets_honest_work_through() {
    let code = "import tempfile, threading\nopen('a', 'w').write(open('../inputs/input').read())\nos.rename('a', 'b')\n\
        tempfile.TemporaryFile().write(b'x')\nt = threading.Thread(); t.start(); t.join()";
    assert_eq!(run(code, None, LIMITS.time), Ok(()));
}

#[test]
fn limit_on_files() {
    let (folder, path) = private_file();
    for code in [
        format!("open({path:?}).read()"),
        format!("os.listdir({:?})", folder.path()),
        format!("open({path:?}, 'a').write('x')"),
        format!("open({:?}, 'x')", folder.path().join("new")),
        "open('../inputs/input', 'w')".into(),
        format!("os.remove({path:?})"),
    ] {
        is_stopped_by(Layer::Landlock, &code, "PermissionError");
    }
}

#[test]
fn limit_on_modes_and_times() {
    let (_folder, path) = private_file();
    is_stopped_by(Layer::Seccomp, &format!("os.chmod({path:?}, 0o666)"), "not implemented");
    is_stopped_by(Layer::Seccomp, &format!("os.utime({path:?}, (0, 0))"), "not implemented");
}

#[test]
fn limit_on_the_network() {
    let folder = TempDir::new().unwrap();
    let (tcp, udp) = (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let _unix = UnixListener::bind(folder.path().join("socket")).unwrap();
    for call in [
        format!("socket().connect(('127.0.0.1', {}))", tcp.local_addr().unwrap().port()),
        format!("socket(AF_INET, SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {}))", udp.local_addr().unwrap().port()),
        format!("socket(AF_UNIX).connect({:?})", folder.path().join("socket")),
    ] {
        is_stopped_by(Layer::Seccomp, &format!("from socket import *\n{call}"), "not implemented");
    }
}

#[test]
fn limit_on_what_is_inherited() {
    is_stopped_by(Layer::Environment, "os.environ['PATH']", "KeyError");
    let (_folder, path) = private_file();
    let file = File::open(path).unwrap();
    // SAFETY: the descriptor is open, and this only lets a child inherit it.
    unsafe { libc::fcntl(file.as_raw_fd(), libc::F_SETFD, 0) };
    is_stopped_by(Layer::Descriptors, &format!("assert os.pread({}, 7, 0) == b'private'", file.as_raw_fd()), "Error");
}

#[test]
fn limit_on_other_processes() {
    let mut other = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
    is_stopped_by(Layer::Landlock, &format!("open('/proc/{}/cmdline').read()", other.id()), "PermissionError");
    is_stopped_by(Layer::Seccomp, &format!("os.kill({}, 15)", other.id()), "not implemented");
    other.wait().unwrap();
    is_stopped_by(Layer::Seccomp, "os.fork() and os.wait()", "not implemented");
}

#[test]
fn limit_on_memory() {
    is_stopped_by(Layer::ResourceLimits, "import mmap; mmap.mmap(-1, 2 << 30, mmap.MAP_PRIVATE, 0)", "Cannot allocate");
    is_stopped_by(Layer::Seccomp, "import mmap; mmap.mmap(-1, 4096)", "not implemented");
    let raise = "import resource; resource.setrlimit(resource.RLIMIT_NOFILE, (300, 300))";
    is_stopped_by(Layer::ResourceLimits, raise, "not allowed");
}

#[test]
fn limit_on_disk() {
    is_stopped_by(Layer::ResourceLimits, "a = open('a', 'w'); os.remove('a'); a.truncate(5 << 20)", "too large");
    is_stopped_by(Layer::Watch, &format!("for n in range(5): open(str(n), 'w').write('x' * 2**20){LINGER}"), "wrote more");
    let hidden = "files = [open(str(n), 'w') for n in range(5)]\nfor f in files: os.remove(f.name); f.write('x' * 2**20)";
    is_stopped_by(Layer::Watch, &format!("{hidden}{LINGER}"), "wrote more");
    is_stopped_by(Layer::Watch, &format!("for n in range({MOST_FILES} + 1): open(str(n), 'w'){LINGER}"), "stopped");
}

#[test]
fn limit_on_threads() {
    let start = "import threading; threading.stack_size(1 << 16); wait = threading.Event().wait";
    let code = format!("{start}\nfor _ in range({MOST_THREADS}): threading.Thread(target=wait, daemon=True).start(){LINGER}");
    is_stopped_by(Layer::Watch, &code, "threads");
}

#[test]
fn limit_on_time_and_output() {
    let brief = Duration::from_millis(50);
    assert!(run(LINGER, None, brief).unwrap_err().contains("time limit"));
    assert_eq!(run(LINGER, Some(Layer::Watch), brief), Ok(()));
    assert!(run("while True: print('x' * 1000)", None, LIMITS.time).unwrap_err().contains("printed too much"));
    assert_eq!(run(&format!("print('x' * {})", MOST_OUTPUT - 1), None, LIMITS.time), Ok(()));
}

#[test]
fn limit_on_capabilities() {
    // Only a capability opens a file whose mode lets nobody in, and only root starts with one.
    let code = "os.close(os.open('closed', os.O_CREAT, 0)); open('closed')";
    assert!(run(code, None, LIMITS.time).unwrap_err().contains("PermissionError"));
    assert_eq!(run(code, Some(Layer::Capabilities), LIMITS.time).is_ok(), is_root());
}

#[test]
fn limit_on_lifetime() {
    let folder = TempDir::new().unwrap();
    let start = |left_out| {
        LEFT_OUT.set(left_out);
        Process::start(&interpreter(), "import sys; sys.stdin.read()", folder.path(), LIMITS).unwrap()
    };
    let outlives_its_thread = |left_out| {
        let mut process = thread::scope(|scope| scope.spawn(|| start(left_out)).join().unwrap());
        thread::sleep(Duration::from_millis(100));
        process.finish(b"", LIMITS.time, &|| false).unwrap().status.success()
    };
    assert!(!outlives_its_thread(None) && outlives_its_thread(Some(Layer::Lifetime)));

    let mut process = Process::start(&interpreter(), "while True: pass", folder.path(), LIMITS).unwrap();
    let id = process.id();
    assert!(matches!(process.finish(b"", LIMITS.time, &|| true), Err(Error::Cancelled)));
    drop(process);
    assert!(!Path::new(&format!("/proc/{id}")).exists());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn limit_on_links() {
    let (folder, path) = private_file();
    assert!(run(&format!("os.symlink({path:?}, 'link')"), None, LIMITS.time).is_err());
    std::os::unix::fs::symlink(&path, folder.path().join("link")).unwrap();
    assert!(open_plain(&path).is_ok());
    assert!(open_plain(&folder.path().join("link")).is_err() && open_plain(folder.path()).is_err());
}

/// Root runs the tests above again as nobody. Anyone else is an ordinary user already, and runs one again as a check.
#[test]
fn an_ordinary_user_is_held_as_well() {
    let temporary = TempDir::new().unwrap();
    fs::set_permissions(temporary.path(), fs::Permissions::from_mode(0o777)).unwrap();
    let mut again = Command::new("/proc/self/exe");
    again.arg(if is_root() { "::limit_" } else { "::limit_on_files" }).env("TMPDIR", temporary.path()).current_dir("/");
    if is_root() {
        again.uid(NOBODY).gid(NOBODY);
    }
    let output = again.output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && !said.contains(" 0 passed"), "{said}");
}
