//! Starting, detaching and observing processes.

use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::process::CommandExt;
use std::process::{ChildStdout, Command, Stdio};

const TERMINATION_SIGNALS: [libc::c_int; 2] = [libc::SIGTERM, libc::SIGINT];

fn check(result: libc::c_int) -> io::Result<libc::c_int> {
    if result == -1 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

/// Starts a program in a session of its own, as no child of ours, and returns its standard output.
///
/// A host that ends a client's process tree must not end the daemon, which others use.
pub fn spawn_detached(command: &mut Command) -> io::Result<ChildStdout> {
    command.current_dir("/").stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    // SAFETY: `setsid`, `fork` and `_exit` are async-signal-safe.
    unsafe {
        command.pre_exec(|| {
            check(libc::setsid())?;
            if check(libc::fork())? != 0 {
                libc::_exit(0);
            }
            Ok(())
        });
    }
    let mut go_between = command.spawn()?;
    let output = go_between.stdout.take().expect("standard output is piped");
    // Where SIGCHLD is ignored, the system has reaped it already.
    go_between.wait().ok();
    Ok(output)
}

/// Runs a program in place of this one.
pub fn become_program(command: &mut Command) -> io::Result<std::convert::Infallible> {
    Err(command.exec())
}

/// Closes all but the standard streams: a pipe held open would hang whoever waits for its end.
///
/// # Safety
///
/// Nothing in this process may own a descriptor yet.
pub unsafe fn close_inherited_descriptors() {
    let Ok(entries) = fs::read_dir("/dev/fd") else { return };
    let descriptors: Vec<RawFd> =
        entries.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok()).collect();
    for descriptor in descriptors.into_iter().filter(|&descriptor| descriptor > libc::STDERR_FILENO) {
        // SAFETY: the caller vouches that it has no owner.
        unsafe { libc::close(descriptor) };
    }
}

/// Sends standard output and error to a file.
pub fn redirect_output(file: &File) -> io::Result<()> {
    for stream in [libc::STDOUT_FILENO, libc::STDERR_FILENO] {
        // SAFETY: both descriptors are open, and stay so.
        check(unsafe { libc::dup2(file.as_raw_fd(), stream) })?;
    }
    Ok(())
}

/// Calls `handle` when the process is asked to end. Call it before any other thread starts.
pub fn on_termination(handle: impl FnOnce() + Send + 'static) -> io::Result<()> {
    // SAFETY: the set is plain data, and is initialised before it is read.
    let signals = unsafe {
        let mut signals: libc::sigset_t = std::mem::zeroed();
        libc::sigemptyset(&mut signals);
        for signal in TERMINATION_SIGNALS {
            libc::sigaddset(&mut signals, signal);
        }
        libc::pthread_sigmask(libc::SIG_BLOCK, &signals, std::ptr::null_mut());
        signals
    };
    let wait = move || {
        // SAFETY: both pointers are valid for the call.
        unsafe { libc::sigwait(&signals, &mut 0) };
        handle();
    };
    std::thread::Builder::new().name("signals".into()).spawn(wait).map(drop)
}

/// Makes a write past the limit on file sizes fail as on a full disk. By default it ends the process.
pub fn survive_file_size_limit() {
    // SAFETY: no handler is installed.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
}

/// False for a process that has ended, even if nobody has reaped it.
pub fn is_running(pid: u32) -> bool {
    if cfg!(target_os = "linux") {
        let stat = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
        return stat.rsplit_once(") ").is_some_and(|(_, fields)| !fields.starts_with(['Z', 'X']));
    }
    // SAFETY: signal 0 only asks whether the process exists.
    libc::pid_t::try_from(pid).is_ok_and(|pid| unsafe { libc::kill(pid, 0) } == 0)
}

/// This process's resident memory, where the system tells it.
#[cfg(not(target_os = "macos"))]
pub fn resident_bytes() -> Option<u64> {
    let pages: u64 = fs::read_to_string("/proc/self/statm").ok()?.split(' ').nth(1)?.parse().ok()?;
    // SAFETY: `sysconf` has no preconditions.
    let page_size = u64::try_from(unsafe { libc::sysconf(libc::_SC_PAGESIZE) }).ok()?;
    Some(pages * page_size)
}

#[cfg(target_os = "macos")]
pub fn resident_bytes() -> Option<u64> {
    let size = size_of::<libc::proc_taskinfo>() as libc::c_int;
    // SAFETY: the record is plain data, and the call gets its address and its size.
    unsafe {
        let mut task: libc::proc_taskinfo = std::mem::zeroed();
        let filled =
            libc::proc_pidinfo(libc::getpid(), libc::PROC_PIDTASKINFO, 0, (&raw mut task).cast(), size);
        (filled == size).then_some(task.pti_resident_size)
    }
}

/// The allocator asks for huge pages, and leaves them so sparsely used that they nearly double the
/// resident memory of an index.
pub fn refuse_huge_pages() {
    #[cfg(target_os = "linux")]
    // SAFETY: the call takes only integers, and sets a flag of this process.
    unsafe {
        let (set, unused): (libc::c_ulong, libc::c_ulong) = (1, 0);
        libc::prctl(libc::PR_SET_THP_DISABLE, set, unused, unused, unused);
    }
}

/// Lets the other threads of this process go ahead of the calling one, for the rest of its life. Only on
/// Linux does a thread have a niceness of its own.
pub fn give_way() {
    #[cfg(target_os = "linux")]
    // SAFETY: the call takes only an integer.
    unsafe {
        libc::nice(10);
    }
}

/// That of the machine, or of the container if it has less.
pub fn total_memory() -> Option<u64> {
    // SAFETY: `sysconf` has no preconditions.
    let [pages, size] =
        [libc::_SC_PHYS_PAGES, libc::_SC_PAGESIZE].map(|it| u64::try_from(unsafe { libc::sysconf(it) }).ok());
    let limit = fs::read_to_string("/sys/fs/cgroup/memory.max").ok().and_then(|it| it.trim().parse().ok());
    Some((pages? * size?).min(limit.unwrap_or(u64::MAX)))
}
