//! What the library does, seen through its public interface.

mod accuracy;
mod cancel;
mod cases;
mod edges;
mod embedding;
mod extremes;
mod formulas;
mod fragile;
mod linear;
mod messages;
mod platform;
mod promised;
mod relations;
mod search;
mod size;
mod words;
