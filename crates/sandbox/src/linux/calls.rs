//! The system calls that a step may make. Any other fails as if the kernel did not have it.

use std::collections::BTreeMap;

use libc::*;
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

#[rustfmt::skip]
const FREE: &[c_long] = &[
    // Files, which Landlock confines. It does not see changes of mode, owner or time, so those are left out.
    SYS_read, SYS_readv, SYS_pread64, SYS_write, SYS_writev, SYS_pwrite64, SYS_lseek, SYS_close, SYS_fstat,
    SYS_newfstatat, SYS_statx, SYS_faccessat, SYS_faccessat2, SYS_readlinkat, SYS_getdents64, SYS_getcwd, SYS_chdir,
    SYS_mkdirat, SYS_unlinkat, SYS_renameat2, SYS_ftruncate, SYS_fsync, SYS_dup, SYS_dup3, SYS_pipe2, SYS_ppoll,
    SYS_pselect6, SYS_execve,
    // Memory.
    SYS_brk, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise,
    // Threads, and the signals of its own.
    SYS_futex, SYS_set_robust_list, SYS_set_tid_address, SYS_rseq, SYS_sched_yield, SYS_sched_getaffinity,
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_sigaltstack, SYS_restart_syscall, SYS_exit,
    SYS_exit_group,
    // Time, chance, and who it is.
    SYS_clock_gettime, SYS_clock_getres, SYS_clock_nanosleep, SYS_nanosleep, SYS_gettimeofday, SYS_times,
    SYS_getrusage, SYS_getrandom, SYS_getpid, SYS_getppid, SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid,
    SYS_getegid, SYS_uname, SYS_sysinfo,
];

/// Older forms of the same, which only x86-64 has.
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const OLDER: &[c_long] = &[
    SYS_arch_prctl, SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_mkdir, SYS_rmdir, SYS_unlink, SYS_rename,
    SYS_renameat, SYS_dup2, SYS_pipe, SYS_poll, SYS_select, SYS_time,
];
#[cfg(not(target_arch = "x86_64"))]
const OLDER: &[c_long] = &[];

/// One rule for each of `values`, which the argument at `place` may have under `mask`.
fn any_of(place: u8, mask: c_int, values: &[c_int]) -> Result<Vec<SeccompRule>, BackendError> {
    let masked = || SeccompCmpOp::MaskedEq(u64::from(mask as u32));
    let condition = |value: c_int| SeccompCondition::new(place, SeccompCmpArgLen::Dword, masked(), u64::from(value as u32));
    values.iter().map(|&value| SeccompRule::new(vec![condition(value)?])).collect()
}

pub fn filter() -> Result<BpfProgram, BackendError> {
    let mut rules: BTreeMap<_, _> = FREE.iter().chain(OLDER).map(|&call| (call, Vec::new())).collect();
    // Before Linux 6.2, Landlock lets a file that is opened for reading be emptied.
    let opens = |place| -> Result<_, BackendError> {
        Ok([any_of(place, O_TRUNC, &[0])?, any_of(place, O_ACCMODE, &[O_WRONLY, O_RDWR])?].concat())
    };
    rules.extend([
        (SYS_openat, opens(2)?),
        #[cfg(target_arch = "x86_64")]
        (SYS_open, opens(1)?),
        // A thread, and never a process.
        (SYS_clone, any_of(0, CLONE_THREAD, &[CLONE_THREAD])?),
        // A shared mapping could hold memory or fill a file past the limits.
        (SYS_mmap, any_of(3, MAP_SHARED, &[0])?),
        // The limits of no other process.
        (SYS_prlimit64, any_of(0, !0, &[0])?),
        // No locks, leases or signals to an owner.
        (SYS_fcntl, any_of(1, !0, &[F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_DUPFD, F_DUPFD_CLOEXEC])?),
        (SYS_ioctl, any_of(1, !0, &[FIOCLEX as c_int, FIONCLEX as c_int, FIONBIO as c_int])?),
    ]);
    let (refuse, architecture) = (SeccompAction::Errno(ENOSYS as u32), std::env::consts::ARCH.try_into()?);
    SeccompFilter::new(rules, refuse, SeccompAction::Allow, architecture)?.try_into()
}
