//! What there is to show of a program: its blocks, and the DAG of each with the history of its construction.

pub(crate) mod flow;
pub(crate) mod formula;
mod graph;
pub(crate) mod json;
mod outline;
mod record;
pub(crate) mod table;

pub(crate) use flow::{Flow, FlowBlock};
pub(crate) use graph::{Act, BlockNames, Graph, Kind, Name, Node};
pub(crate) use outline::{Listing, Outline};
pub(crate) use table::{Table, list};
