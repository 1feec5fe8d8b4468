"""Compiles generated functions and calls them, knowing only what docs/codegen.md and their header comments say.

A call gets one flat list of numbers: the inputs, the elements of each array, and room for the outputs.
"""

import itertools
import math
import re
import subprocess
import warnings
from dataclasses import dataclass

import numpy as np

TARGETS = ["c", "rust", "python", "fortran", "llvm"]
DTYPES = {"real": np.float64, "f64": np.float64, "f32": np.float32, "i32": np.int32, "i64": np.int64}
C_TYPES = {"real": "double", "f64": "double", "f32": "float", "i32": "int32_t", "i64": "int64_t"}
# The length of an array in a dimension whose index is computed.
UNKNOWN_LENGTH = 4
# With the machine's own instructions, a compiler fuses products and sums unless it is kept from it.
STRICT = ["-O2", "-march=native", "-Wall", "-Wextra", "-pedantic", "-Werror"]


@dataclass
class Function:
    name: str
    arith: str
    code: str
    packed: bool

    def __post_init__(self):
        header = re.sub(r"\n\S+   ", " ", self.code.split("\n\n")[0])

        def listed(title):
            found = re.search(rf" {title}: (.*)\.$", header, re.MULTILINE)
            return [re.sub(r"^\[\d+\]=", "", item) for item in found[1].split(", ")] if found else []

        self.inputs, self.outputs, self.calls = listed("Inputs"), listed("Outputs"), listed("Calls")
        self.arrays = []
        self.places = list(self.inputs)
        for item in listed("Arrays"):
            name, shape = item.split("[")[0], [int(n or UNKNOWN_LENGTH) for n in re.findall(r"\[(\d*)\]", item)]
            self.arrays.append((len(self.places), shape))
            self.places += [name + "".join(f"[{i}]" for i in at) for at in itertools.product(*map(range, shape))]
        self.first_output = len(self.places)
        self.size = self.first_output + len(self.outputs)
        self.returns = len(self.outputs) == 1 and not self.packed


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, check=False, **options)
    assert done.returncode == 0 and not done.stderr, f"{command}: {done.stderr.decode()[:3000]}"
    return done.stdout


def c_call(function):
    """The declaration of the function, and a wrapper that calls it."""
    kind, end = C_TYPES[function.arith], function.first_output
    scalars = (
        [(f"const {kind} *", "v")] if function.packed else [(kind, f"v[{i}]") for i, _ in enumerate(function.inputs)]
    )
    arrays = [("void *", f"v + {start}") for start, _ in function.arrays]
    outputs = range(1 if function.packed else 0 if function.returns else len(function.outputs))
    pairs = scalars + arrays + [(f"{kind} *", f"v + {end + i}") for i in outputs]
    types, arguments = (", ".join(pair[side] for pair in pairs) for side in (0, 1))
    result = f"v[{end}] = " if function.returns else ""
    return (
        f"{kind if function.returns else 'void'} {function.name}({types or 'void'});\n"
        f"void call_{function.name}({kind} *v) {{ {result}{function.name}({arguments}); }}\n"
    )


def build_c(folder, functions):
    (folder / "all.c").write_text("\n".join(function.code for function in functions))
    run("clang-19", "-std=c99", "-fsyntax-only", "-Wconversion", *STRICT, "all.c", cwd=folder)
    run("gcc", "-std=c99", "-fsyntax-only", *STRICT, "all.c", cwd=folder)
    run("gcc", *STRICT, "-fsanitize=undefined", "-fsanitize-undefined-trap-on-error", "-c", "all.c", cwd=folder)
    return "".join(map(c_call, functions)), ["all.o"]


def build_llvm(folder, functions):
    for function in functions:
        (folder / f"{function.name}.ll").write_text(function.code)
    run("llvm-link-19", "-o", "all.bc", *(f"{function.name}.ll" for function in functions), cwd=folder)
    run("opt-19", "-O2", "-o", "opt.bc", "all.bc", cwd=folder)
    run("llc-19", "-mcpu=native", "-relocation-model=pic", "-filetype=obj", "-o", "all.o", "opt.bc", cwd=folder)
    return "".join(map(c_call, functions)), ["all.o"]


def build_rust(folder, functions):
    source = ""
    for function in functions:
        kind, end = function.arith.replace("real", "f64"), function.first_output
        arguments = ["&*v.cast()"] if function.packed else [f"*v.add({i})" for i, _ in enumerate(function.inputs)]
        arguments += [
            f"std::slice::from_raw_parts_mut(v.add({at}).cast(), {shape[0]})" for at, shape in function.arrays
        ]
        arguments += [f"&mut *v.add({end}).cast()"] * function.packed + ["|a, b| a - b"] * len(function.calls)
        places = ", ".join(f"*v.add({end + i})" for i, _ in enumerate(function.outputs) if not function.packed)
        source += (
            f'{function.code}\n#[unsafe(no_mangle)]\nunsafe extern "C" fn call_{function.name}(v: *mut {kind}) {{\n'
        )
        call = f"{function.name}({', '.join(arguments)})"
        source += f"unsafe {{ {places if function.returns else f'({places})'} = {call}; }}\n}}\n"
    (folder / "all.rs").write_text(source)
    run("rustc", "--edition=2024", "--crate-type=cdylib", "-Dwarnings", "all.rs", cwd=folder)
    return "", [folder / "liball.so"]


def build_fortran(folder, functions):
    wrappers = ""
    for function in functions:
        kind = f"{'integer' if function.arith[0] == 'i' else 'real'}({np.dtype(DTYPES[function.arith]).itemsize})"
        name, end, count = function.name, function.first_output, len(function.inputs)
        arguments = [f"v(0:{count - 1})"] if function.packed else [f"v({i})" for i in range(count)]
        declarations = before = after = ""
        for index, (start, shape) in enumerate(function.arrays):
            elements, order = f"v({start}:{start + math.prod(shape) - 1})", list(range(len(shape), 0, -1))
            declarations += f"{kind} :: a{index}({str(shape)[1:-1]})\n"
            before += f"a{index} = reshape({elements}, {shape}, order={order})\n"
            after += f"{elements} = [{f'transpose(a{index})' if len(shape) == 2 else f'a{index}'}]\n"
            arguments.append(f"a{index}")
        outputs = [] if function.returns else [f"v({i})" for i in range(end, function.size)]
        arguments += [f"v({end}:{function.size - 1})"] if function.packed else outputs
        call = f"{f'v({end}) =' if function.returns else 'call'} {name}({', '.join(arguments)})\n"
        wrappers += f"subroutine call_{name}(v) bind(c)\nuse {name}_module\n{kind} :: v(0:{function.size})\n"
        wrappers += f"{declarations}{before}{call}{after}end subroutine\n"
    (folder / "all.f90").write_text("\n".join(function.code for function in functions))
    (folder / "wrappers.f90").write_text(wrappers)
    run("gfortran", "-std=f2008", *STRICT, "-c", "all.f90", cwd=folder)
    run("gfortran", "-ffree-line-length-none", "-c", "wrappers.f90", cwd=folder)
    return "", ["all.o", "wrappers.o", "-lgfortran"]


BUILDERS = {"c": build_c, "llvm": build_llvm, "rust": build_rust, "fortran": build_fortran}

# The one function that tests may call is `gap`, of doubles.
DRIVER = """
double gap(double a, double b) { return a - b; }
double gap_(double *a, double *b) { return *a - *b; }
static void serve(void (*call)(), size_t size, int count) {
    static double buffer[1 << 14];
    while (count-- > 0 && fread(buffer, 1, size, stdin) == size) {
        call(buffer);
        fwrite(buffer, 1, size, stdout);
    }
}
"""


def call_python(function, values):
    namespace = {}
    with warnings.catch_warnings(), np.errstate(all="warn" if function.arith[0] == "i" else "ignore"):
        warnings.simplefilter("error")
        exec(function.code, namespace)
        scalars = values[: len(function.inputs)]
        arrays = [values[start : start + math.prod(shape)].reshape(shape) for start, shape in function.arrays]
        calls = [lambda a, b: a - b] * len(function.calls)
        results = namespace[function.name](*([scalars] if function.packed else scalars.tolist()), *arrays, *calls)
    for index, result in enumerate([results] if function.returns else () if results is None else results):
        assert np.asarray(result).dtype == values.dtype
        values[function.first_output + index] = result
    return values


def call_all(target, folder, functions, points):
    """`points` has some lists of numbers for each function. Returns them as the calls leave them."""
    buffers = [
        [np.array([*point, *[0] * len(function.outputs)], DTYPES[function.arith]) for point in group]
        for function, group in zip(functions, points, strict=True)
    ]
    pairs = list(zip(functions, buffers, strict=True))
    if target == "python":
        return [[call_python(function, values) for values in group] for function, group in pairs]
    wrappers, objects = BUILDERS[target](folder, functions)
    declarations = "".join(f"void call_{function.name}();\n" for function in functions if not wrappers)
    calls = "".join(f"serve(call_{function.name}, {group[0].nbytes}, {len(group)});\n" for function, group in pairs)
    headers = "#include <stdint.h>\n#include <stdio.h>\n"
    (folder / "main.c").write_text(f"{headers}{wrappers}{declarations}{DRIVER}int main(void) {{\n{calls}}}\n")
    run("gcc", "-std=gnu11", "-o", "main", "main.c", *objects, "-lm", cwd=folder)
    output, at = run(folder / "main", input=b"".join(values.tobytes() for group in buffers for values in group)), 0
    for values in itertools.chain(*buffers):
        values[:] = np.frombuffer(output, values.dtype, len(values), at)
        at += values.nbytes
    return buffers
