//! Starting, detaching and observing processes.

use std::fs::File;
use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle, IntoRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{ChildStdout, Command, Stdio};
use std::sync::{Mutex, PoisonError};

use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation, TRUE, WAIT_TIMEOUT};
use windows_sys::Win32::System::Console::{
    GetStdHandle, STD_ERROR_HANDLE, STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, SetConsoleCtrlHandler, SetStdHandle,
};
use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::SystemInformation::{GlobalMemoryStatusEx, MEMORYSTATUSEX};
use windows_sys::Win32::System::Threading::{
    CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, DETACHED_PROCESS, GetCurrentProcess,
    GetCurrentThread, OpenProcess, PROCESS_ACCESS_RIGHTS, PROCESS_SYNCHRONIZE, SetThreadPriority,
    THREAD_PRIORITY_BELOW_NORMAL, WaitForSingleObject,
};
use windows_sys::core::BOOL;

use super::check;

/// Where the host's job lets nothing leave it, the daemon ends with that host, and the next client
/// starts another.
pub fn spawn_detached(command: &mut Command) -> io::Result<ChildStdout> {
    // A child gets every inheritable handle, and would hold the host's pipes open.
    for stream in [STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE] {
        // SAFETY: the calls only read and set flags, and fail harmlessly on an absent stream.
        unsafe { SetHandleInformation(GetStdHandle(stream), HANDLE_FLAG_INHERIT, 0) };
    }
    // The current folder of a process cannot be deleted, so it must not be a project's.
    command
        .current_dir(std::env::temp_dir())
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let detached = DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP;
    let mut daemon = match command.creation_flags(detached | CREATE_BREAKAWAY_FROM_JOB).spawn() {
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
            command.creation_flags(detached).spawn()
        }
        spawned => spawned,
    }?;
    Ok(daemon.stdout.take().expect("standard output is piped"))
}

/// The program runs in a process of its own.
pub fn become_program(command: &mut Command) -> io::Result<std::convert::Infallible> {
    command.spawn()?;
    std::process::exit(0)
}

/// Handles cannot be listed. [`spawn_detached`] keeps the standard ones from being inherited.
///
/// # Safety
///
/// Always safe here; the signature is that of Unix.
pub unsafe fn close_inherited_descriptors() {}

pub fn redirect_output(file: &File) -> io::Result<()> {
    for stream in [STD_OUTPUT_HANDLE, STD_ERROR_HANDLE] {
        let handle = file.try_clone()?.into_raw_handle();
        // SAFETY: the handle is open, and nothing will close it.
        check(unsafe { SetStdHandle(stream, handle) })?;
    }
    Ok(())
}

pub fn on_termination(handle: impl FnOnce() + Send + 'static) -> io::Result<()> {
    static HANDLER: Mutex<Option<Box<dyn FnOnce() + Send>>> = Mutex::new(None);

    extern "system" fn on_console_event(_event: u32) -> BOOL {
        if let Some(handle) = HANDLER.lock().unwrap_or_else(PoisonError::into_inner).take() {
            handle();
        }
        TRUE
    }

    *HANDLER.lock().unwrap_or_else(PoisonError::into_inner) = Some(Box::new(handle));
    // SAFETY: the function lives as long as the process, and may run on any thread.
    check(unsafe { SetConsoleCtrlHandler(Some(on_console_event), TRUE) })
}

pub fn is_running(pid: u32) -> bool {
    // SAFETY: the handle is open, and the wait is of no length.
    let has_not_ended =
        |process: OwnedHandle| unsafe { WaitForSingleObject(process.as_raw_handle(), 0) == WAIT_TIMEOUT };
    open(pid, PROCESS_SYNCHRONIZE).is_ok_and(has_not_ended)
}

pub fn resident_bytes() -> Option<u64> {
    let mut counters = PROCESS_MEMORY_COUNTERS::default();
    let size = size_of_val(&counters) as u32;
    // SAFETY: the call gets the record's address and its size.
    check(unsafe { K32GetProcessMemoryInfo(GetCurrentProcess(), &mut counters, size) }).ok()?;
    Some(counters.WorkingSetSize as u64)
}

/// Windows gives large pages only to a process that holds a privilege for them.
pub fn refuse_huge_pages() {}

/// Lets the other threads of this process go ahead of the calling one, for the rest of its life.
pub fn give_way() {
    // SAFETY: the handle stands for the calling thread, and needs no closing.
    unsafe { SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_BELOW_NORMAL) };
}

pub(super) fn open(pid: u32, rights: PROCESS_ACCESS_RIGHTS) -> io::Result<OwnedHandle> {
    // SAFETY: the call takes only numbers.
    let handle = unsafe { OpenProcess(rights, 0, pid) };
    check(BOOL::from(!handle.is_null()))?;
    // SAFETY: the handle is open, and has no other owner.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

/// Windows has no such limit.
pub fn survive_file_size_limit() {}

pub fn total_memory() -> Option<u64> {
    let mut status = MEMORYSTATUSEX { dwLength: size_of::<MEMORYSTATUSEX>() as u32, ..Default::default() };
    // SAFETY: the call gets the record's address, and the record has its size.
    check(unsafe { GlobalMemoryStatusEx(&mut status) }).ok()?;
    Some(status.ullTotalPhys)
}
