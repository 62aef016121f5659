//! What the clients and the daemon say to each other, and where they meet.

mod answers;
mod error;
mod status;

pub use answers::{CallRow, Calls, Export, FileSymbols, Matches, Question, Selection, Shown, SymbolRow};
pub use error::{Code, Error, Suggestion};
pub use status::{DaemonStatus, Phase, Progress, ProjectState, ProjectStatus, Skipped, Status};
