//! All that is specific to an operating system. Each system's folder provides the names listed here.

mod links;
mod service;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
use unix as system;
#[cfg(windows)]
use windows as system;

pub use links::LinkAlarm;
pub use service::{Service, ServiceCommand, ServiceSettings};
pub use system::files::{
    FileIdentity, copy_owner, create_private_folder, path_from_url, slashed, unreliable_events, watch_limit,
};
pub use system::process::{
    become_program, close_inherited_descriptors, give_way, is_running, on_termination, redirect_output,
    refuse_huge_pages, resident_bytes, spawn_detached, survive_file_size_limit, total_memory,
};
pub use system::service::user_service;
pub use system::socket::{connect, is_same_user, listener_options, set_receive_timeout, socket_path};
pub use system::stat::{changed_nanos, inode, is_hard_linked, modified_nanos, open_unlinked};

pub trait RealPath {
    /// With no link in it and, on Windows, with no `\\?\` ahead, behind which `/` is no separator.
    fn real_path(&self) -> std::io::Result<std::path::PathBuf>;
}

impl RealPath for std::path::Path {
    fn real_path(&self) -> std::io::Result<std::path::PathBuf> {
        dunce::canonicalize(self)
    }
}
