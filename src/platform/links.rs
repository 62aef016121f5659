//! Tells when one of some files may have got another name. A folder's watch does not, unless that name is in it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

/// On Linux 5.13 and later it uses fanotify, whose marks do not count against the watches that editors need.
/// Elsewhere, and where a sandbox forbids that, it tells nothing.
pub struct LinkAlarm(Option<File>);

impl LinkAlarm {
    pub fn open() -> LinkAlarm {
        LinkAlarm(open_group())
    }

    /// The mark ends with the file.
    pub fn mark(&self, path: &Path) {
        self.0.iter().for_each(|group| mark(group, path));
    }

    /// Whether the attributes of a marked file, its count of links among them, changed since the last call.
    pub fn has_rung(&self) -> bool {
        let Some(mut group) = self.0.as_ref() else { return false };
        let mut events = [0; 4096];
        std::iter::from_fn(|| group.read(&mut events).ok().filter(|&bytes| bytes > 0)).count() > 0
    }
}

#[cfg(target_os = "linux")]
fn open_group() -> Option<File> {
    use std::os::fd::FromRawFd;

    // SAFETY: the call takes only integers.
    let group =
        unsafe { libc::fanotify_init(libc::FAN_REPORT_FID | libc::FAN_NONBLOCK | libc::FAN_CLOEXEC, 0) };
    // SAFETY: the descriptor is new, and has no other owner.
    (group >= 0).then(|| unsafe { File::from_raw_fd(group) })
}

#[cfg(target_os = "linux")]
fn mark(group: &File, path: &Path) {
    use std::os::fd::AsRawFd;

    let Ok(path) = std::ffi::CString::new(path.as_os_str().as_encoded_bytes()) else { return };
    let flags = libc::FAN_MARK_ADD | libc::FAN_MARK_DONT_FOLLOW;
    // SAFETY: the descriptor and the path outlive the call.
    unsafe { libc::fanotify_mark(group.as_raw_fd(), flags, libc::FAN_ATTRIB, libc::AT_FDCWD, path.as_ptr()) };
}

#[cfg(not(target_os = "linux"))]
fn open_group() -> Option<File> {
    None
}

#[cfg(not(target_os = "linux"))]
fn mark(_group: &File, _path: &Path) {}
