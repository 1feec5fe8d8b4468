//! What the fuzz targets share.

use dagopt::{Arith, Notation, ParseOptions, Program, Target};

/// The input as text, with each way of reading it. Its last byte picks the arithmetic and is not part of the text.
pub fn readings(input: &[u8]) -> impl Iterator<Item = (String, ParseOptions)> {
    let (&choice, bytes) = input.split_last().unwrap_or((&0, &[]));
    let text = String::from_utf8_lossy(bytes).into_owned();
    let arith = [Arith::Real, Arith::I32, Arith::I64, Arith::F32, Arith::F64][usize::from(choice) % 5];
    let notations = [Notation::Tac, Notation::Bril, Notation::BrilJson, Notation::Llvm].into_iter();
    notations.map(move |notation| (text.clone(), ParseOptions::default().notation(notation).arith(arith)))
}

/// Whatever dagopt writes, it must be able to read.
pub fn read_again(program: &Program, target: Target, options: &ParseOptions) -> Program {
    let written = program.emit(&target.into()).expect("a program can be written in its own notation");
    dagopt::parse(written.as_str(), options).unwrap_or_else(|error| panic!("{error}\nin the output\n{written}"))
}
