//! Linux, macOS and the BSDs.

pub mod files;
pub mod process;
pub mod socket;

fn user_id() -> libc::uid_t {
    // SAFETY: `geteuid` has no preconditions.
    unsafe { libc::geteuid() }
}
pub mod stat;
