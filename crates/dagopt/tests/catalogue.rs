//! Every message in the source has a Chinese translation, and every translation has its message.

use std::fs;
use std::path::Path;

const CATALOGUE: &str = include_str!("../src/message/zh.tsv");

/// Files whose text is code, markup or tests, and no message.
const WRITERS: &str = "codegen/c.rs c_names.rs codegen/llvm.rs codegen/python.rs codegen/rust.rs names.rs header.rs fortran.rs \
    codegen/matlab.rs codegen/mathematica.rs library.rs manual.rs export.rs page.rs view/json.rs symbolic.rs testing.rs properties/ args.rs";
/// How the other texts begin that are no messages: words of other languages, invariants, and pieces of formats.
const OTHER_TEXTS: [&str; 13] = [
    "floor ceil",
    "long double",
    "eval evalc",
    "using namespace",
    "double precision",
    "end if",
    "`compute` takes",
    "`Operator::new`",
    "abs acos",
    "Options {",
    " at line",
    "\\n ",
    "{{",
];

fn sources(folder: &Path) -> Vec<(String, String)> {
    let read = |path: &Path| {
        if path.is_dir() {
            sources(path)
        } else {
            vec![(path.to_string_lossy().replace('\\', "/"), fs::read_to_string(path).unwrap())]
        }
    };
    fs::read_dir(folder)
        .unwrap()
        .flat_map(|entry| read(&entry.unwrap().path()))
        .filter(|(path, _)| path.ends_with(".rs"))
        .collect()
}

/// Each string literal, with the code before it.
fn literals(source: &str) -> Vec<(String, String)> {
    let lines =
        source.split("#[cfg(test)]\nmod tests").next().unwrap().lines().filter(|line| !line.trim().starts_with("//"));
    let code = lines.collect::<Vec<_>>().join("\n").replace("'\"'", "").replace("\\\\", "").replace("\\\"", "");
    let mut raw = code.split("r#");
    let plain = raw
        .next()
        .into_iter()
        .chain(raw.map(|rest| rest.rsplit_once("\"#").map_or(rest, |(_, after)| after.trim_start_matches('#'))));
    let code = plain.collect::<String>();
    let pieces: Vec<&str> = code.split('"').collect();
    pieces.chunks_exact(2).map(|pair| (pair[0].trim_end().to_owned(), pair[1].to_owned())).collect()
}

/// `{name}` and `{name:?}` become `{}`.
fn template(text: &str) -> String {
    let hole = |piece: &str| match piece.split_once('}') {
        Some((name, rest)) if !name.contains(['`', ' ']) => format!("{{}}{rest}"),
        _ => format!("{{{piece}"),
    };
    let mut pieces = text.split('{');
    pieces.next().unwrap().to_owned() + &pieces.map(hole).collect::<String>()
}

fn is_message(before: &str, text: &str) -> bool {
    let is_word = |word: &&str| {
        word.trim_end_matches([',', ';', ':']).bytes().all(|byte| byte.is_ascii_lowercase()) && !word.is_empty()
    };
    let is_for_developers =
        ["expect(", "unreachable!(", "panic!(", "language,"].iter().any(|call| before.ends_with(call));
    let is_prose = text.split(' ').filter(is_word).count() > 1
        || before.ends_with("with_help(")
        || before.ends_with("expected(") && !text.starts_with('`');
    is_prose && text.is_ascii() && !is_for_developers && !OTHER_TEXTS.iter().any(|other| text.starts_with(other))
}

#[test]
fn the_catalogue_and_the_source_agree() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let files =
        [sources(&root.join("src")), sources(&root.join("../cli/src")), sources(&root.join("../source/src"))].concat();
    let entries: Vec<(&str, &str)> = CATALOGUE.lines().map(|line| line.split_once('\t').unwrap()).collect();
    let mut missing = Vec::new();
    for (path, source) in files.iter().filter(|(path, _)| !WRITERS.split(' ').any(|writer| path.contains(writer))) {
        for (_, text) in literals(source).into_iter().filter(|(before, text)| is_message(before, text)) {
            let full = template(&text);
            let message = ["note: ", "warning: ", "help: "]
                .iter()
                .fold(full.as_str(), |rest, label| rest.strip_prefix(label).unwrap_or(rest));
            // A message that is put together from pieces has one entry for all of them.
            if !entries.iter().any(|entry| entry.0 == message || message.trim() != message && entry.0.contains(message))
            {
                missing.push(format!("{path}: {message}"));
            }
        }
    }
    assert!(missing.is_empty(), "{}", missing.join("\n"));

    let all: String = files.iter().map(|file| file.1.as_str()).collect();
    for (message, translation) in entries {
        let longest = message.split("{}").max_by_key(|piece| piece.len()).unwrap();
        assert!(all.contains(longest.trim()) || message.contains("os error"), "{message}");
        assert!(!translation.is_ascii(), "{message}");
        let sample = message.replace("{}", "x");
        assert_ne!(dagopt::Language::Chinese.translate(&sample), sample);
    }
}
