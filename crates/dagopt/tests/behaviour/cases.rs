//! Runs every case of every file in `cases/`. A case is a table, named for what it shows, with these keys:
//!
//! | key | meaning |
//! |---|---|
//! | `input` | the program |
//! | `means` | the same in plain notation; both must be read as the same code |
//! | `from`, `arith`, `algebra`, `live`, `dead`, `pure`, `impure` | as the flags |
//! | `level` | 0 to 3; without it the case runs at 1, 2 and 3 |
//! | `statements`, `operations` | at most so many in the result |
//! | `nodes`, `edges` | exactly so many in the textbook's DAG |
//! | `to`, `output` | the result, exactly |
//! | `has`, `lacks` | lists of text that is, or is not, in the result |
//! | `note` | text that is in a note |
//! | `warnings` | the source text that each warning points at |
//! | `doubts` | the same for text that is refused as another language, and only warned of if it is surely `tac` |
//! | `errors` | for each fault in order: the source text that it points at, then text in its message or help |
//!
//! The result of three-address code must also be read again, and pass [`Program::check`].

use std::fs;

use dagopt::{Error, GraphFormat, Language, Level, Notation, Options, ParseOptions, Program, Target};
use toml::{Table, Value};

const KEYS: &str = "input means from arith algebra live dead pure impure level statements operations nodes edges to output \
    has lacks note warnings doubts errors";

type Verdict = Result<(), Box<dyn std::error::Error>>;

fn require(holds: bool, complaint: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(complaint().into()) }
}

struct Case<'a>(&'a Table);

impl Case<'_> {
    fn text(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(|value| value.as_str().unwrap())
    }

    fn number(&self, key: &str) -> Option<usize> {
        self.0.get(key).map(|value| value.as_integer().unwrap() as usize)
    }

    fn list(&self, key: &str) -> impl Iterator<Item = &Value> {
        self.0.get(key).into_iter().flat_map(|value| value.as_array().unwrap())
    }

    fn parse(&self, text: &str) -> Result<Program, Error> {
        let names = |key| self.text(key).into_iter().flat_map(|names| names.split(','));
        let options = ParseOptions::default().notation(self.text("from").unwrap_or("tac").parse()?);
        let options =
            options.arith(self.text("arith").unwrap_or("real").parse()?).is_surely_tac(self.0.contains_key("doubts"));
        let options = options.dead(names("dead")).pure(names("pure")).impure(names("impure"));
        dagopt::parse(text, &if self.0.contains_key("live") { options.live(names("live")) } else { options })
    }

    fn run(&self) -> Verdict {
        let unknown = self.0.keys().find(|key| !KEYS.split(' ').any(|known| known == *key));
        require(unknown.is_none(), || format!("{unknown:?} is not a key"))?;
        let input = self.text("input").ok_or("no input")?;
        if self.0.contains_key("errors") {
            return self.refusal(input, &self.parse(input).err().ok_or("it was accepted")?);
        }
        let program = self.parse(input)?;
        if let Some(means) = self.text("means") {
            let [read, meant] =
                [&program, &self.parse(means)?].map(|program| program.emit(&Target::Tac.into()).unwrap());
            require(read == meant, || format!("it was read as\n{read}"))?;
        }
        if let Some(note) = self.text("note") {
            require(program.notes().iter().any(|own| own.to_string().contains(note)), || {
                format!("the notes are {:?}", program.notes())
            })?;
        }
        let warned: Vec<&str> = program.warnings().iter().map(|warning| &input[warning.span().unwrap()]).collect();
        if self.0.contains_key("doubts") {
            let refusal = dagopt::parse(input, &ParseOptions::default()).err().ok_or("it was accepted")?;
            let refused = refusal.diagnostics().iter().map(|fault| &input[fault.span().unwrap()]);
            require(refused.eq(self.list("doubts").map(|text| text.as_str().unwrap())), || refusal.to_string())?;
        }
        let expected = self.list("warnings").chain(self.list("doubts")).map(|text| text.as_str().unwrap());
        require(expected.eq(warned.iter().copied()), || format!("it warns of {warned:?}"))?;
        if let Some(expected) = self.number("nodes").zip(self.number("edges")) {
            let dag: serde_json::Value = serde_json::from_str(&program.dag(GraphFormat::Json, &Default::default())?)?;
            let nodes = dag["nodes"].as_array().unwrap();
            let size = (nodes.len(), nodes.iter().map(|node| node["operands"].as_array().unwrap().len()).sum());
            require(size == expected, || format!("the nodes and edges are {size:?}"))?;
        }
        let mut levels = self.number("level").map_or(1..=3, |level| level..=level);
        levels.try_for_each(|level| self.optimize(&program, level.to_string().parse()?))
    }

    fn optimize(&self, program: &Program, level: Level) -> Verdict {
        let optimized = program
            .optimize(&Options::from(level).algebra(self.text("algebra").unwrap_or("stable").parse()?).effort(1))?;
        let output = optimized.emit(&self.text("to").unwrap_or("same").parse::<Target>()?.into())?;
        let require = |holds, fault: &str| require(holds, || format!("-O{level}: {fault} in\n{output}"));
        if program.notation() == Notation::Tac {
            // A live name that is only an input may be gone from the result, so it is read with no such list.
            let mut plain = self.0.clone();
            plain.retain(|key, _| !["live", "dead"].contains(&key));
            let again = Case(&plain).parse(&optimized.emit(&Target::Same.into())?)?;
            // `check` gives no verdict on an exercise without code.
            let comparison =
                if program.counts().instructions == 0 { program.test(&again)? } else { program.check(&again)? };
            require(comparison.is_equivalent(), &format!("{comparison:?}"))?;
        } else {
            self.parse(&optimized.emit(&Target::Same.into())?)?;
        }
        let counts = optimized.counts();
        for (key, count) in [("statements", counts.instructions), ("operations", counts.operations())] {
            require(self.number(key).is_none_or(|most| count <= most), &format!("{count} {key}"))?;
        }
        for (key, is_wanted) in [("has", true), ("lacks", false)] {
            for text in self.list(key).map(|text| text.as_str().unwrap()) {
                require(output.contains(text) == is_wanted, &format!("`{key}` fails for `{text}`"))?;
            }
        }
        require(self.text("output").is_none_or(|expected| expected.trim() == output.trim()), "other text")
    }

    fn refusal(&self, input: &str, error: &Error) -> Verdict {
        let matches = |(fault, expected): (&dagopt::Diagnostic, &Value)| {
            let said = format!("{} {}", fault.message(), fault.help(Language::English).unwrap_or_default());
            let place = fault.span().map_or("", |span| &input[span]);
            expected[0].as_str() == Some(place) && said.contains(expected[1].as_str().unwrap())
        };
        let faults = error.diagnostics();
        let is_expected =
            faults.len() == self.list("errors").count() && faults.iter().zip(self.list("errors")).all(matches);
        require(is_expected, || error.to_string())
    }
}

#[test]
fn every_case_holds() {
    let failures_in = |file: fs::DirEntry| {
        let cases = fs::read_to_string(file.path()).unwrap().parse::<Table>().unwrap();
        let failure = |(name, case): (String, Value)| {
            let cause = Case(case.as_table().unwrap()).run().err()?;
            Some(format!("{}, {name}: {cause}", file.file_name().display()))
        };
        cases.into_iter().filter_map(failure).collect::<Vec<_>>()
    };
    let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/behaviour/cases")).unwrap();
    let failures: Vec<String> = std::thread::scope(|scope| {
        let threads: Vec<_> = files.map(|file| scope.spawn(move || failures_in(file.unwrap()))).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}
