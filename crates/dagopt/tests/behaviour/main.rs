//! What the library does, seen through its public interface.

mod accuracy;
mod cases;
mod formulas;
mod fragile;
mod search;
mod size;
