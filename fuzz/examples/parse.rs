//! Any bytes give a program that can be written and read again, or an error that can be shown.

#![no_main]

use dagopt::{Notation, Target};
use dagopt_fuzz::{read_again, readings};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    for (text, options) in readings(input) {
        match dagopt::parse(text, &options) {
            Ok(program) if program.notation() == Notation::Tac => {
                for target in [Target::Same, Target::Tac, Target::Quad] {
                    read_again(&program, target, &options);
                }
                program.emit(&Target::Triple.into()).expect("three-address code can be written as triples");
            }
            Ok(program) => drop(read_again(&program, Target::Same, &options)),
            Err(error) => assert!(error.render("input").starts_with("error")),
        }
    }
});
