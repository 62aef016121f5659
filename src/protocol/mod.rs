//! What the clients and the daemon say to each other, and where they meet.

mod answers;
mod error;
pub mod explore;
mod flow;
pub mod home;
pub mod link;
pub mod management;
pub mod navigation;
pub mod report;
pub mod review;
pub mod root;
pub mod run;
mod status;
pub mod unlisted;
pub mod wire;

pub use answers::{CallRow, Calls, Export, FileSymbols, Matches, Question, Selection, Shown, SymbolRow};
pub use error::{Code, Error, Suggestion};
pub use flow::{Chain, Chains, SliceDirection, SliceLine, SliceLines, SourceLine};
pub use status::{
    DaemonStatus, Phase, Progress, ProjectState, ProjectStatus, Skipped, Status, unread_summary,
};
