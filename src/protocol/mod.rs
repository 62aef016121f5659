//! What the clients and the daemon say to each other, and where they meet.

mod error;
mod status;

pub use error::{Code, Error, Suggestion};
pub use status::{DaemonStatus, Phase, Progress, ProjectState, ProjectStatus, Skipped, Status};
