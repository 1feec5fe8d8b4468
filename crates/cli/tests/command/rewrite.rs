//! `dagopt rewrite`: what happens to files.

use std::fs;

use super::dagopt;

const OLD: &str = "// Größe\r\ndouble f(double a, double b, double c)\r\n{\r\n\treturn a*b + a*c;\r\n}\r\n";
const NEW: &str = "// Größe\r\ndouble f(double a, double b, double c)\r\n{\r\n\treturn a * (b + c);\r\n}\r\n";

#[test]
fn the_encoding_and_the_line_ends_stay() {
    let encodings: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}").into(),
        |text| encoding_rs::WINDOWS_1252.encode(text).0.into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("f.c");
    for encode in encodings {
        fs::write(&path, encode(OLD)).unwrap();
        assert_eq!(dagopt(&["rewrite", "-O2", "--in-place", path.to_str().unwrap()]).status, 0);
        assert_eq!(fs::read(&path).unwrap(), encode(NEW));
    }
}

#[test]
fn a_file_that_cannot_be_read_does_not_stop_the_others() {
    let folder = tempfile::tempdir().unwrap();
    let [missing, good] = ["missing.c", "good.c"].map(|name| folder.path().join(name));
    fs::write(&good, OLD).unwrap();
    let done = dagopt(&["rewrite", "-O2", "--in-place", missing.to_str().unwrap(), good.to_str().unwrap()]);
    assert!(done.status == 2 && done.stderr.contains("missing.c"), "{}", done.stderr);
    assert_eq!(fs::read_to_string(good).unwrap(), NEW);
}

#[test]
fn a_folder_is_walked_as_git_sees_it() {
    let folder = tempfile::tempdir().unwrap();
    let changed = ["a.c", "src/b.h", ".tools/c.c"];
    let skipped = ["build/d.c", "vendor/lib/e.c", "src/old/f.c", "src/g_test.c", ".git/h.c", "notes.txt"];
    for name in changed.iter().chain(&skipped) {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, OLD).unwrap();
    }
    fs::write(folder.path().join(".gitignore"), "build/\n").unwrap();
    let run = |flag: &str| {
        let excluded = ["--exclude", "vendor", "--exclude", "src/old", "--exclude", "*_test.c"];
        dagopt(&[&["rewrite", "-O2", flag, folder.path().to_str().unwrap()], &excluded[..]].concat())
    };
    let text = |name: &&str| fs::read_to_string(folder.path().join(name)).unwrap();
    let checked = run("--check");
    assert_eq!((checked.status, checked.stderr.matches("would change").count()), (1, changed.len()));
    assert!(changed.iter().all(|name| text(name) == OLD));
    assert_eq!(run("--in-place").status, 0);
    assert!(changed.iter().all(|name| text(name) == NEW) && skipped.iter().all(|name| text(name) == OLD));
    assert_eq!(run("--check").status, 0);
}

#[test]
fn the_defaults_keep_every_bit_and_ask_for_a_gain() {
    let rewritten = |flags: &[&str], source: &str| {
        super::finish(super::start(&[&["rewrite", "--from", "c", "-"], flags].concat(), source.as_bytes())).stdout
    };
    assert_eq!(rewritten(&[], OLD), OLD);
    assert_eq!(rewritten(&["-O2", "--min-gain", "34"], OLD), OLD);
    assert_eq!(rewritten(&["-O2", "--min-gain", "33"], OLD), NEW);
    let stores = "void f(double *x, double *y) { y[0] = sin(x[0]); y[1] = sin(x[0]); }";
    assert_eq!(rewritten(&[], stores), stores);
    assert_eq!(rewritten(&["--no-overlap"], stores).matches("sin").count(), 1);
}

#[test]
fn a_diff_changes_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("f.c");
    fs::write(&path, OLD).unwrap();
    let done = dagopt(&["rewrite", "-O2", "--diff", path.to_str().unwrap()]);
    assert!(done.stdout.contains("-\treturn a*b + a*c;\r\n+\treturn a * (b + c);\r\n"), "{}", done.stdout);
    assert_eq!(fs::read_to_string(&path).unwrap(), OLD);
}

#[test]
fn each_language_is_read_with_its_own_meaning() {
    for (language, text, result) in [
        ("c", "int q = 7/2; y = q;", "y = 3\n"),
        ("fortran", "y = 7/2*x", "y = 6\n"),
        ("python", "y = (x + 5) // 2", "y = 3\n"),
        ("matlab", "y = x^3^2;", "y = 64\n"),
        ("mathematica", "y = Sqrt[2 x] x", "y = 4\n"),
    ] {
        let input = text.contains('x').then_some("x=2");
        let done = dagopt(&[&["run", "--from", language, "-e", text], input.as_slice()].concat());
        assert!(done.stdout.ends_with(result), "{language}: {}{}", done.stdout, done.stderr);
    }
}

#[test]
fn a_refusal_names_the_language_to_read() {
    for (text, flag) in [("y = (n + 1) // 2", "`--from python`"), ("y = Sqrt[x]", "`--from mathematica`")] {
        let (refused, declared) = (dagopt(&["opt", "-e", text]), dagopt(&["opt", "--from", "tac", "-e", text]));
        assert!(refused.status == 2 && refused.stdout.is_empty() && refused.stderr.contains(flag), "{text}");
        assert!(declared.status == 0 && declared.stderr.starts_with("warning"), "{text}");
    }
}

#[test]
fn the_extension_picks_the_language_in_every_command() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in
        [("x.c", "double y = 7/2;"), ("x.py", "y = 7 // 2"), ("x.f90", "y = 7/2"), ("x.wl", "y = Floor[7/2]")]
    {
        let path = folder.path().join(name).to_string_lossy().into_owned();
        std::fs::write(&path, text).unwrap();
        assert_eq!([dagopt(&["opt", &path]).stdout, dagopt(&["run", &path]).stdout], ["y = 3\n"; 2], "{name}");
        assert_eq!(dagopt(&["check", &path, "-e", "y = 3"]).status, 0, "{name}");
    }
    std::fs::write(folder.path().join("x.rs"), "let y = 7 / 2;").unwrap();
    assert_eq!(dagopt(&["opt", &folder.path().join("x.rs").to_string_lossy()]).status, 2);
}

#[test]
fn identities_bring_in_no_function_that_the_file_lacks() {
    let source = "from math import sin, cos, sqrt\ndef f(a, b, x):\n    return a*sin(x)/cos(x) + a*b + a*sqrt(b*b)\n";
    let done = super::finish(super::start(
        &["rewrite", "-O2", "--min-gain", "0", "--real", "a,b,x", "--from", "python", "-"],
        source.as_bytes(),
    ));
    assert!(done.stdout != source && done.stdout.contains("sin(x)"), "{}", done.stdout);
    assert!(!done.stdout.contains("tan") && !done.stdout.contains("abs"), "{}", done.stdout);
}
