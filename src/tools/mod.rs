//! The tools and `cgctl`'s questions: reads their arguments, asks `query/`, and renders the results.

#![expect(refining_impl_trait_internal, reason = "each tool says whether its answer is plain text")]

mod arguments;
pub mod budget;
mod codegraph;
mod context;
mod export;
mod functions;
mod graph;
mod locator;
pub mod management;
mod navigate;
mod paths;
mod questions;
mod revisions;
mod table;
mod text;

use crate::index::Snapshot;
use crate::project::{Project, Stale, Unbuilt};
use crate::protocol::Error;
pub use paths::normal_path;
pub use questions::answer;
pub use table::{Family, INSTRUCTIONS, Prominence, Reply, Tool, ToolSet, find, listed, listed_by_default};

/// What one request is answered from.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub project: &'a Project,
    pub snapshot: &'a Snapshot,
}

#[derive(Debug)]
pub enum Failure {
    Error(Error),
    /// A file changed while it was being read. Sync, and start the request again.
    Stale,
    /// The request is about commits that have no snapshot yet. Build them, and start it again.
    Unbuilt(Unbuilt),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure::Error(error)
    }
}

impl From<Unbuilt> for Failure {
    fn from(unbuilt: Unbuilt) -> Failure {
        Failure::Unbuilt(unbuilt)
    }
}

impl From<Stale> for Failure {
    fn from(_: Stale) -> Failure {
        Failure::Stale
    }
}
