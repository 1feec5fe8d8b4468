//! Runs every case in `rewrite/` and `translate/`. A case is a table, named for what it shows, with these keys:
//!
//! | key | meaning |
//! |---|---|
//! | `language` | as `--from`, or `fixed` for Fortran in fixed form |
//! | `function`, `pure`, `real`, `define`, `no_overlap` | as the flags |
//! | `level`, `min_gain` | as the flags, but 2 and 0 by default |
//! | `input` | the source |
//! | `output` | the rewritten source, which is by default the input; or the block that is read, at `-O0` |
//! | `notes` | for each of these texts, a note that begins with it |
//! | `error`, `place` | the message of a refusal, and its line and column |
//! | `at`, `gives` | inputs for a run of the block, and the results that the language itself would give |

use std::fs;

use dagopt::{Error, Options, ParseOptions, Target};
use dagopt_source::{Language, SourceOptions, rewrite, translate};
use toml::{Table, Value};

const KEYS: &str =
    "language function pure real define no_overlap level min_gain input output notes error place at gives";

struct Case(Table);

/// The code and the notes that a case gives.
struct Outcome {
    output: String,
    notes: Vec<String>,
}

impl Case {
    fn text(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(|value| value.as_str().unwrap())
    }

    fn number(&self, key: &str) -> Option<i64> {
        self.0.get(key).map(|value| value.as_integer().unwrap())
    }

    fn list(&self, key: &str) -> &[Value] {
        self.0.get(key).map_or(&[], |value| value.as_array().unwrap())
    }

    fn input(&self) -> String {
        format!("{}\n", self.text("input").unwrap().trim_end())
    }

    fn options(&self) -> SourceOptions {
        let language = match self.text("language").unwrap() {
            "fixed" => Language::FixedFortran,
            name => name.parse().unwrap(),
        };
        let options = SourceOptions::new(language).may_overlap(!self.0.contains_key("no_overlap"));
        let options = options.min_gain(self.number("min_gain").unwrap_or(0) as f64);
        let options = options.functions(self.text("function")).pure(self.text("pure")).real(self.text("real"));
        self.text("define").into_iter().fold(options, SourceOptions::define)
    }

    fn rewritten(&self) -> Result<Outcome, Error> {
        let input = self.input();
        let options = Options::default().level(self.number("level").unwrap_or(2).to_string().parse().unwrap());
        let rewritten = rewrite(input.as_bytes(), &self.options(), &options)?;
        assert_eq!(rewrite(&rewritten.source, &self.options(), &options)?.changes, [], "a second run changes it");
        assert!(!rewritten.notes.iter().any(|note| note.id() == "left_after_check"));
        assert_eq!(rewritten.changes.is_empty(), rewritten.source == input.as_bytes());
        assert!(rewritten.changes.iter().all(|change| change.after <= change.before));
        let notes = rewritten.notes.iter().map(ToString::to_string).collect();
        Ok(Outcome { output: String::from_utf8(rewritten.source).unwrap(), notes })
    }

    fn translated(&self) -> Result<Outcome, Error> {
        let translation = translate(&self.input(), &self.options())?;
        let program = translation.program(&ParseOptions::default().pure(self.text("pure")))?;
        if let Some(at) = self.text("at") {
            let run = program.run(&at.split_whitespace().collect::<Vec<_>>(), &mut String::new())?;
            let results: Vec<String> = run.results.iter().map(|(name, value)| format!("{name}={value}")).collect();
            assert_eq!(Some(results.join(" ").as_str()), self.text("gives"));
        }
        let notes = translation.notes.iter().chain(program.notes()).map(ToString::to_string).collect();
        Ok(Outcome { output: program.emit(&Target::Tac.into())?, notes })
    }

    fn expect(&self, outcome: Result<Outcome, Error>) {
        assert!(self.0.keys().all(|key| KEYS.split(' ').any(|known| known == key)), "it has an unknown key");
        match outcome {
            Ok(Outcome { output, notes }) => {
                assert_eq!(self.text("error"), None);
                assert_eq!(output.trim_end(), self.text("output").or(self.text("input")).unwrap().trim_end());
                for start in self.list("notes") {
                    assert!(notes.iter().any(|note| note.starts_with(start.as_str().unwrap())), "{notes:?}");
                }
            }
            Err(error) => {
                assert_eq!(Some(error.diagnostics()[0].message().to_string().as_str()), self.text("error"));
                let place: Vec<usize> = self.list("place").iter().map(|n| n.as_integer().unwrap() as usize).collect();
                assert_eq!(error.position().map_or(Vec::new(), |(line, column)| vec![line, column]), place);
            }
        }
    }
}

/// Each case runs in a thread with its name, so that every failure is shown and named.
fn every_case_in(folder: &str, outcome: fn(&Case) -> Result<Outcome, Error>) {
    let mut failures = 0;
    for file in fs::read_dir(format!("{}/tests/{folder}", env!("CARGO_MANIFEST_DIR"))).unwrap() {
        for (name, case) in fs::read_to_string(file.unwrap().path()).unwrap().parse::<Table>().unwrap() {
            let case = Case(case.as_table().unwrap().clone());
            let thread = std::thread::Builder::new().name(name).spawn(move || case.expect(outcome(&case)));
            failures += usize::from(thread.unwrap().join().is_err());
        }
    }
    assert_eq!(failures, 0);
}

#[test]
fn files_are_rewritten() {
    every_case_in("rewrite", Case::rewritten);
}

#[test]
fn statements_are_read_with_their_own_meaning() {
    every_case_in("translate", Case::translated);
}
