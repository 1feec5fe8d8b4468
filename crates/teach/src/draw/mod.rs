//! Pictures of DAGs and flow graphs, and their export to Graphviz and Mermaid.
//!
//! A DAG is drawn in four steps: a [`glyph`] for each node, an [`order`] of the nodes in layers, their [`place`]s,
//! and a [`route`] for each edge. Nodes keep to the band of their layer and a long edge has a lane through each
//! band that it passes, so there is always a route that touches nothing.

mod canvas;
pub(crate) mod export;
pub(crate) mod flow;
mod geometry;
mod glyph;
pub(crate) mod interference;
mod order;
mod picture;
mod place;
mod route;

pub(crate) use canvas::escape;
pub(crate) use picture::{Look, picture};

use dagopt_core::{Diagnostic, Error, Message};

use crate::say;

/// Refuses a picture that nobody could read. `things` says what was counted.
fn check_size(count: usize, limit: usize, things: Message) -> Result<(), Error> {
    if count <= limit {
        return Ok(());
    }
    let fault = Diagnostic::new(say::picture_too_large(count, things, limit));
    let fault = fault.with_help(say::use_graphviz());
    Err(Error::in_source(vec![fault], &Default::default()))
}
