//! Where a local socket can be, and who is at its other end.

use std::io;
use std::path::{Path, PathBuf};

use interprocess::local_socket::traits::StreamCommon;
use xxhash_rust::xxh3::xxh3_64;

/// `sun_path` holds 104 bytes on macOS and 108 on Linux, with the closing zero.
const LONGEST_SOCKET_PATH: usize = 103;

/// The socket for a folder: inside it, or a short stand-in where that path would be too long.
pub fn socket_path(folder: &Path) -> PathBuf {
    let socket = folder.join("socket");
    if socket.as_os_str().len() <= LONGEST_SOCKET_PATH {
        return socket;
    }
    // Not `TMPDIR`: MCP hosts strip it, and must reach the same daemon as a shell.
    let hash = xxh3_64(folder.as_os_str().as_encoded_bytes());
    format!("/tmp/cgd-{}/{hash:016x}", super::user_id()).into()
}

pub fn is_same_user(stream: &impl StreamCommon) -> io::Result<bool> {
    Ok(stream.peer_creds()?.euid() == Some(super::user_id()))
}
