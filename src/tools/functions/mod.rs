//! The `functions` family: answers in JSON, and reads as a JSON header and numbered source.

mod edges;
mod graph;
mod layout;
mod module;
mod neighborhood;
mod pack;
mod read;
mod rows;
mod symbols;
mod xrefs;

pub(super) use graph::GetFunctionBodyGraph;
pub(super) use module::GetModuleInfo;
pub(super) use pack::GetContextPack;
pub(super) use read::{ReadRange, ReadSymbol};
pub(super) use symbols::{FindSymbol, ListFileSymbols};
pub(super) use xrefs::{GetCallXrefsFrom, GetCallXrefsTo, GetSymbolNeighborhood};
