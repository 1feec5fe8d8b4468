//! What the library does, seen through its public interface.

mod accuracy;
mod cases;
mod edges;
mod embedding;
mod formulas;
mod fragile;
mod linear;
mod messages;
mod platform;
mod promised;
mod search;
mod size;
