//! Any bytes, in any language, are rewritten to a file that a second run leaves alone, and are read as a block or
//! refused with an error that can be shown.

#![no_main]

use dagopt::{Level, Options, ParseOptions};
use dagopt_source::{Language, SourceOptions, rewrite, translate};

const LANGUAGES: [Language; 7] = [
    Language::C,
    Language::Cpp,
    Language::Fortran,
    Language::FixedFortran,
    Language::Python,
    Language::Matlab,
    Language::Mathematica,
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    // The last byte picks the language and the options, and is not part of the text.
    let (&choice, bytes) = input.split_last().unwrap_or((&0, &[]));
    let options = Options::from(if choice & 1 == 0 { Level::O2 } else { Level::O1 });
    let real = if choice & 2 == 0 { None } else { Some("?") };
    let language = LANGUAGES[usize::from(choice >> 3) % LANGUAGES.len()];
    let reading = SourceOptions::new(language).real(real).may_overlap(choice & 4 == 0).min_gain(0.0);
    if let Ok(first) = rewrite(bytes, &reading, &options) {
        let second = rewrite(&first.source, &reading, &options).expect("the result can be read");
        assert_eq!(second.changes, []);
    }
    let translation = translate(&String::from_utf8_lossy(bytes), &reading);
    if let Err(error) = translation.and_then(|translation| translation.program(&ParseOptions::default())) {
        assert!(error.render("input").starts_with("error"));
    }
});
