//! The decorator that lets one generated function run under NumPy, `jax.jit` and `numba.njit`.
//!
//! The body is written in the part of NumPy that Numba compiles. Under JAX it runs with other values for its global
//! names.

use crate::kernel::{Array, Kernel, Purpose};

/// Whether the body is being traced. Numba takes it for a constant, and drops the other branch.
pub(super) const IS_TRACED: &str = "IS_TRACED";

const HEAD: &str = r#"(body):
    """Lets the function run under jax.jit and numba.njit too."""
    import functools, sys, types

"#;

/// JAX's arrays cannot be changed, so each store makes a new one.
const WRITTEN: &str = "    class Written:
        def __init__(self, cell, rank, place=()):
            self.cell, self.rank, self.place = cell, rank, place

        def __getitem__(self, index):
            place = (*self.place, index)
            return self.cell[0][place] if len(place) == self.rank else Written(self.cell, self.rank, place)

        def __setitem__(self, index, value):
            self.cell[0] = self.cell[0].at[(*self.place, index)].set(value)

";

/// No branch can depend on a traced value, so every arm of a choice runs. JAX reads no element outside an array.
const TRACED: &str = r#"    def traced(jax, *arguments, **named):
        numpy = types.SimpleNamespace(**{**vars(jax.numpy), "any": lambda _: True})
        scope = {**body.__globals__, "np": numpy, "int": jax.numpy.int32}
"#;

const WITH_MATH: &str = r#"        from jax.scipy import special

        scope.update(math=special, IS_TRACED=True)
"#;

const WRAPPER: &str = r#"
    @functools.wraps(body)
    def wrapper(*arguments, **named):
        jax = sys.modules.get("jax")
        if jax and any(isinstance(x, jax.core.Tracer) for x in jax.tree_util.tree_leaves([arguments, named])):
            return traced(jax, *arguments, **named)
"#;

const TAIL: &str = r#"
    wrapper.__numba__ = "__wrapped__"
    return wrapper
"#;

pub(super) fn decorator(name: &str, kernel: &Kernel, uses_math: bool) -> String {
    let written: Vec<&Array> = kernel.arrays.iter().filter(|array| array.purpose == Purpose::Written).collect();
    let mut out = format!("def {name}{HEAD}");
    if !written.is_empty() {
        out.push_str(WRITTEN);
    }
    out.push_str(TRACED);
    out.extend(uses_math.then_some(WITH_MATH));
    out.push_str(&traced_call(kernel, &written));
    out.push_str(WRAPPER);
    // Integers wrap, and both arms of a choice are computed.
    let ignored = if kernel.ty.is_int() { Some("over") } else { kernel.has_choice().then_some("all") };
    out.extend(ignored.map(|errors| format!("        with np.errstate({errors}=\"ignore\"):\n    ")));
    out + "        return body(*arguments, **named)\n" + TAIL
}

/// The arrays that are written are returned after the outputs.
fn traced_call(kernel: &Kernel, written: &[&Array]) -> String {
    let function = "types.FunctionType(body.__code__, scope)";
    if written.is_empty() {
        return format!("        return {function}(*arguments, **named)\n");
    }
    let ranks: Vec<String> =
        written.iter().map(|array| format!("\"{}\": {}", array.name, array.extents.len())).collect();
    let outputs = match (kernel.array_for(Purpose::Outputs), kernel.outputs.len()) {
        (None, 0) => "",
        (None, 2..) => "*outputs, ",
        _ => "outputs, ",
    };
    let dtype = if kernel.ty.is_int() { "" } else { ", float" };
    format!(
        "        named.update(zip(body.__code__.co_varnames, arguments))\n        \
         ranks = {{{}}}\n        \
         written = {{name: Written([numpy.asarray(named[name]{dtype})], rank) for name, rank in ranks.items()}}\n        \
         outputs = {function}(**{{**named, **written}})\n        \
         return ({outputs}*(array.cell[0] for array in written.values()),)\n",
        ranks.join(", ")
    )
}
