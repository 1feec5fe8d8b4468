//! What the library does, seen through its public interface.

mod cases;
mod search;
mod size;
