//! `dag`, `explain` and `check`.

use super::{dagopt, finish, start};

#[test]
fn the_extension_picks_the_format() {
    let folder = tempfile::tempdir().unwrap();
    for (command, file, beginning) in [
        ("dag", "g.svg", "<svg"),
        ("dag", "g.dot", "digraph"),
        ("dag", "g.mmd", "flowchart"),
        ("dag", "g.json", "{"),
        ("dag", "g.txt", "node"),
        ("explain", "steps.html", "<!DOCTYPE html>"),
        ("explain", "steps.txt", "Building"),
    ] {
        let path = folder.path().join(file);
        assert_eq!(dagopt(&[command, "-e", "x = a + b", "-o", path.to_str().unwrap()]).status, 0);
        assert!(std::fs::read_to_string(path).unwrap().starts_with(beginning), "{file}");
    }
}

#[test]
fn flags_pick_the_graph() {
    let table = |flag| dagopt(&["dag", flag, "-e", "x = (a + b) * (b + a)"]).stdout;
    assert_eq!(["--ast", "-O1", "-O2"].map(|flag| table(flag).matches("\nn").count()), [7, 5, 4]);
    assert!(table("--flow").contains("EXIT"));
    assert!(table("--lang=zh").starts_with("结点"));
}

#[test]
fn check_exits_with_its_verdict() {
    let done = dagopt(&["check", "-e", "x = a*b + a*b", "-e", "x = b*a + b*a"]);
    assert_eq!(done.status, 0);
    let words: Vec<&str> = done.stdout.split_whitespace().collect();
    assert!(words.join(" ").contains("proved for every input first second dagopt operations 3 3 2"), "{}", done.stdout);
    let done = dagopt(&["check", "-e", "x=a+b+c+d+e+f; y=a+c+e", "-e", "x=a+b+c+d+e+f; y=(a+c)+(c+e)"]);
    assert_eq!((done.status, done.stdout.lines().next()), (1, Some("not equivalent: y differs")));
    assert_eq!(dagopt(&["check", "-e", "x = 1"]).status, 2);
    assert_eq!(dagopt(&["check", "-", "-"]).status, 2);
}

#[test]
fn the_live_names_are_those_of_the_program_that_stands_first() {
    let status = |arguments: &[&str]| finish(start(arguments, b"x = 1")).status;
    assert_eq!(status(&["check", "-", "-e", "x = 1; y = 2"]), 0);
    assert_eq!(status(&["check", "-e", "x = 1; y = 2", "-"]), 1);
    assert_eq!(status(&["check", "-e", "x = 1; y = 2", "-", "--dead", "y"]), 0);
}
