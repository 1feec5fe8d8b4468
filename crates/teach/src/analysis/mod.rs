//! The textbooks' analyses of a flow graph. They are made to be shown; the optimizer has quicker ones of its own.

pub(crate) mod chains;
pub(crate) mod colouring;
mod framework;
pub(crate) mod interference;
mod problems;

pub(crate) use framework::{Problem, Sets, Solution};
pub(crate) use problems::{Definition, Definitions, available_expressions, live_variables};
