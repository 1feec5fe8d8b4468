//! `dagopt run`.

use std::fmt::{self, Write as _};
use std::io::{self, Write};

use crate::args::{Run, Source};
use crate::failure::Outcome;
use crate::input::Input;
use crate::output::{show, written};
use crate::say;

/// Passes what the program prints to standard output, and remembers why that failed.
struct Printer {
    out: io::BufWriter<io::Stdout>,
    state: io::Result<()>,
}

impl fmt::Write for Printer {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.state.is_ok() {
            self.state = self.out.write_all(text.as_bytes());
        }
        if self.state.is_ok() { Ok(()) } else { Err(fmt::Error) }
    }
}

pub fn run(args: &Run) -> Outcome {
    let mut words = args.words.iter().map(String::as_str).peekable();
    let file =
        words.next_if(|first| args.text.is_none() && (!is_argument(first) || std::path::Path::new(first).exists()));
    let input = Input::read(&Source { file: file.map(Into::into), text: args.text.clone() }, &args.meaning)?;
    let mut printer = Printer { out: io::BufWriter::new(io::stdout()), state: Ok(()) };
    let run = input.program.run(&words.collect::<Vec<_>>(), &mut printer);
    for (name, value) in run.iter().flat_map(|run| &run.results) {
        // The printer keeps the cause of a failure.
        let _ = writeln!(printer, "{name} = {value}");
    }
    written(printer.state.and(printer.out.flush()), say::the_output())?;
    let run = input.checked(run)?;
    if args.profile {
        show(&format!("total_dyn_inst: {}", run.instructions));
    }
    Ok(())
}

/// Whether a word can be an input of a program that comes from standard input.
fn is_argument(word: &str) -> bool {
    word.contains('=') || word.parse::<f64>().is_ok() || word.parse::<bool>().is_ok()
}
