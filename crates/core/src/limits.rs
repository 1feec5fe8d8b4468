//! The limits that docs/language.md and docs/commands.md state.

/// The most bytes of input.
pub const INPUT_BYTES: usize = 256 << 20;
/// The most brackets and operators that wait at once for the rest of an expression.
pub const NESTING: usize = 4_000_000;
/// The most digits in a literal, with those that its exponent stands for.
pub const LITERAL_DIGITS: usize = 10_000;
/// The most bits in the numerator or denominator of a folded constant. A larger one is left unfolded.
pub const FOLDED_BITS: usize = 8_192;
/// The most bits in the numerator or denominator of a value while a program runs.
pub const RUNNING_BITS: usize = 1 << 20;
/// The most nodes in an SVG picture.
pub const PICTURE_NODES: usize = 300;
/// The most edges in an SVG picture of a DAG.
pub const PICTURE_EDGES: usize = 1_000;
/// The most blocks times names in a function whose live sets are listed.
pub const LIVE_SET_SIZE: usize = 50_000_000;
/// The most bytes of names in the live sets of one function, as they are listed.
pub const LIVE_SET_BYTES: usize = 16 << 20;
/// The most statements that are explained step by step, or analysed.
pub const EXPLAINED_STATEMENTS: usize = 2_000;
/// The most variables in an interference graph.
pub const INTERFERING_VARIABLES: usize = 500;
/// The deepest that calls may nest while a program runs.
pub const CALL_DEPTH: usize = 1_000_000;

/// The most registers of the [`RegisterMachine`](crate::RegisterMachine).
pub const REGISTERS: usize = 64;
/// The most operations that derivatives may add to a block.
pub const DERIVATIVE_OPERATIONS: usize = 10_000_000;
/// The most derivatives of one order, if those that are always zero are among them.
pub const DENSE_DERIVATIVES: usize = 4_000_000;
/// The most elements in the arrays that a compiled function writes at one point.
pub const COMPILED_ELEMENTS: usize = 10_000_000;
