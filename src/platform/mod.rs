//! All that is specific to an operating system. Each system's folder provides the names listed here.

#[cfg(unix)]
mod unix;
#[cfg(unix)]
use unix as system;

#[cfg(not(unix))]
compile_error!("cgd runs on Unix systems only");

pub use system::files::{FileIdentity, create_private_folder, path_from_bytes, unreliable_events};
pub use system::process::{
    close_inherited_descriptors, is_running, on_termination, redirect_output, refuse_huge_pages,
    resident_bytes, spawn_detached,
};
pub use system::socket::{is_same_user, socket_path};
pub use system::stat::{changed_nanos, inode, modified_nanos, open_unlinked};
