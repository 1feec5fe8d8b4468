//! Tables, pictures and explanations of DAGs. It is a part of the crate `dagopt`, and has no stable API.

#![forbid(unsafe_code)]
#![cfg_attr(not(feature = "pictures"), allow(dead_code, unused_imports))]

mod analysis;
#[cfg(feature = "pictures")]
mod draw;
mod explain;
mod loops;
mod say;
mod show;
mod view;

pub use explain::explain;
pub use show::{assigned_names, dag, flow_graph};
