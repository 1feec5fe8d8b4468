//! What the library does, seen through its public interface.

mod accuracy;
mod cases;
mod embedding;
mod formulas;
mod fragile;
mod linear;
mod search;
mod size;
