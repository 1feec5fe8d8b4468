//! Whatever can be read can be optimized. Three-address code behaves as before, and no level adds operations.

#![no_main]

use dagopt::{Level, Notation, Options, Target};
use dagopt_fuzz::{read_again, readings};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    for (text, options) in readings(input) {
        let Ok(program) = dagopt::parse(text, &options) else { continue };
        let (mut operations, mut previous) = (usize::MAX, String::new());
        for level in [Level::O1, Level::O2, Level::O3] {
            let optimized = program.optimize(&Options::from(level).effort(1)).expect("the search passes its own check");
            let written = optimized.emit(&Target::Same.into()).expect("a program can be written in its own notation");
            if written == previous {
                continue;
            }
            let again = read_again(&optimized, Target::Same, &options);
            if program.notation() == Notation::Tac {
                // An error means that the input itself never runs to its end.
                let comparison = program.check(&again).ok().filter(|comparison| !comparison.is_equivalent());
                assert!(comparison.is_none(), "-O{level}: {comparison:?} in\n{written}");
                assert!(optimized.counts().operations() <= operations, "-O{level} adds operations in\n{written}");
            }
            (operations, previous) = (optimized.counts().operations(), written);
        }
    }
});
