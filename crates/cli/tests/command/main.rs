//! The command: exit statuses, files, pipes and encodings.

mod rewrite;
mod show;

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

struct Done {
    status: i32,
    stdout: String,
    stderr: String,
}

fn start(arguments: &[&str], stdin: &[u8]) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_dagopt"));
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(stdin).unwrap();
    child
}

fn finish(child: Child) -> Done {
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Done { status: output.status.code().unwrap(), stdout, stderr }
}

fn dagopt(arguments: &[&str]) -> Done {
    finish(start(arguments, b""))
}

#[test]
fn results_go_to_stdout_and_notes_to_stderr() {
    let done = finish(start(&["opt"], b"t1 = p * q\nw = t1 + p * q\n"));
    assert_eq!((done.status, done.stdout.as_str()), (0, "t1 = p * q\nw = t1 + t1\n"));
    assert!(done.stderr.starts_with("note: taken as dead afterwards: t1"), "{}", done.stderr);
    assert_eq!(dagopt(&["opt", "--quiet", "-e", "t1 = p * q; w = t1"]).stderr, "");
}

#[test]
fn each_kind_of_failure_has_its_status() {
    for (arguments, status, cause) in [
        (&["run", "-e", "w = 1 / p", "p=0"][..], 1, "division by zero"),
        (&["run", "-e", "w = p + 1"], 1, "`p` has no value"),
        (&["opt", "-e", "w = p +"], 2, "error"),
        (&["opt", "no-such-file.tac"], 2, "cannot read no-such-file.tac"),
        (&["opt", "-e", "w = 1", "--arith", "i8"], 2, "choose from"),
        (&["opt", "-e", "w = 1", "--to", "bril"], 2, "cannot be written"),
        (&["opt", "-e", "width = 1", "--live", "widht"], 2, "did you mean `width`?"),
        (&["optimise"], 2, "Usage"),
    ] {
        let done = dagopt(arguments);
        assert_eq!((done.status, done.stdout.as_str()), (status, ""), "{arguments:?}");
        assert!(done.stderr.contains(cause), "{arguments:?}: {}", done.stderr);
    }
}

#[test]
fn the_caret_stands_under_the_fault_after_wide_characters() {
    let done = dagopt(&["opt", "-e", "w = 1\n面积 = 长 * (宽 + 1"]);
    let lines: Vec<&str> = done.stderr.lines().collect();
    assert!(lines.contains(&" --> <text>:2:10"), "{}", done.stderr);
    let shown = lines.iter().position(|line| line.contains("面积")).unwrap();
    let columns: usize = lines[shown].chars().take_while(|&c| c != '(').map(|c| if c.is_ascii() { 1 } else { 2 }).sum();
    assert_eq!(lines[shown + 1].find('^'), Some(columns));
}

#[test]
fn a_failed_run_leaves_the_output_file_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.quad");
    let write = |text| dagopt(&["opt", "-e", text, "-o", path.to_str().unwrap()]).status;
    fs::write(&path, "precious").unwrap();
    assert_eq!((write("w = (p"), fs::read_to_string(&path).unwrap().as_str()), (2, "precious"));
    assert_eq!((write("w = p - q"), fs::read_to_string(&path).unwrap().as_str()), (0, "(-, p, q, w)\n"));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_closed_pipe_is_quiet() {
    let long: String = (0..50_000).map(|index| format!("w{index} = p + {index}\n")).collect();
    for (arguments, stdin) in [(["opt", "-O1"], long.as_str()), (["run", "-"], "L: write 1; goto L")] {
        let mut child = start(&arguments, stdin.as_bytes());
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
        let done = finish(child);
        assert_eq!((done.status, done.stderr.as_str()), (0, ""));
    }
}

#[test]
fn every_way_of_saving_gives_the_same_result() {
    let text = "周长 = 边 * 4 // 正方形\r\n";
    let units = || format!("\u{feff}{text}").encode_utf16().collect::<Vec<u16>>().into_iter();
    for (label, bytes) in [
        ("utf-8", text.as_bytes().to_vec()),
        ("gbk", format!("\u{feff}{text}").into_bytes()),
        ("utf-8", units().flat_map(u16::to_le_bytes).collect()),
        ("utf-8", units().flat_map(u16::to_be_bytes).collect()),
        ("gbk", encoding_rs::GBK.encode(text).0.into_owned()),
    ] {
        assert_eq!(finish(start(&["opt", "--encoding", label], &bytes)).stdout, "周长 = 边 * 4\n");
    }
}

#[test]
fn undecodable_bytes_suggest_the_flag() {
    let done = finish(start(&["opt"], &encoding_rs::GBK.encode("w = 1\n周长 = 4").0));
    assert_eq!((done.status, done.stdout.as_str()), (2, ""));
    assert!(done.stderr.contains("<stdin>:2") && done.stderr.contains("--encoding gbk"), "{}", done.stderr);
}

#[test]
fn bril_runs_from_a_pipe_with_a_profile() {
    let text = b"@main(n: int) { a: int = add n n; b: int = add n n; c: int = mul a b; print c; }";
    let json = finish(start(&["opt", "--from", "bril", "--to", "bril-json"], text)).stdout;
    let done = finish(start(&["run", "--from", "bril-json", "--profile", "-3"], json.as_bytes()));
    assert_eq!((done.stdout.as_str(), done.stderr.as_str()), ("36\n", "total_dyn_inst: 3\n"));
}

#[test]
fn only_the_chosen_operand_needs_a_value() {
    for arith in ["real", "i32"] {
        assert_eq!(dagopt(&["run", "--arith", arith, "-e", "y = x != 0 ? 1/x : 0", "x=0"]).stdout, "y = 0\n");
        assert_eq!(dagopt(&["run", "--arith", arith, "-e", "y = x ? unknown : 2", "x=0"]).stdout, "y = 2\n");
        for failing in ["y = x == 0 ? 1/x : 0", "u = 1/x; y = x ? u : 0", "t1 = 1/x; write t1; y = x ? t1 : 0"] {
            let done = dagopt(&["run", "--arith", arith, "-e", failing, "x=0"]);
            assert!(done.status == 1 && done.stderr.contains("division by zero"), "{failing}: {}", done.stderr);
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn output_to_an_open_stream_keeps_what_it_holds() {
    let folder = tempfile::tempdir().unwrap();
    for (path, redirection) in [("/dev/stdout", ">>"), ("/dev/stderr", "2>>"), ("/dev/fd/3", "3>>")] {
        let log = folder.path().join("log");
        fs::write(&log, "earlier\n").unwrap();
        let script = format!("\"$0\" opt -e 'y = a' -o {path} {redirection} \"$1\"");
        assert!(
            Command::new("sh")
                .args(["-c", &script, env!("CARGO_BIN_EXE_dagopt")])
                .arg(&log)
                .status()
                .unwrap()
                .success()
        );
        assert_eq!(fs::read_to_string(&log).unwrap(), "earlier\ny = a\n");
    }
}

#[test]
fn live_sets_past_the_limit_are_refused() {
    let names = (0..2_000).map(|index| format!("a{index} = 1\n"));
    let text: String = names.chain((0..1_000).map(|index| format!("L{index}: if c goto L{index}\n"))).collect();
    let done = finish(start(&["dag", "--flow"], text.as_bytes()));
    assert!(done.status == 2 && done.stderr.contains("too large to list"), "{}", done.stderr);
}

#[test]
fn a_loss_of_accuracy_is_reported_with_its_input() {
    let careful = "t1 = x - 1000; y = 1 + t1*(2 + t1*(3 + t1*(4 + 5*t1)))";
    let exact = dagopt(&[
        "opt",
        "-q",
        "--algebra",
        "exact",
        "--to",
        "c",
        "-e",
        "y = a/(a + b); z = b/(a + b); w = (a/b)*(c/d)",
    ]);
    assert!(exact.stderr.contains("much less accurate") && exact.stderr.contains(" b="), "{}", exact.stderr);
    let stable = dagopt(&["opt", "-q", "--stats", "--to", "c", "-e", careful]);
    let errors = stable.stderr.lines().find_map(|line| line.strip_prefix("rounding")).unwrap().split_whitespace();
    assert_eq!(errors.filter(|error| error.parse::<f64>().unwrap() < 2.0).count(), 2, "{}", stable.stderr);

    let check = |more: &[&str]| dagopt(&[&["check", "-e", "y = (1 - x)*(1 + x)", "-e", "y = 1 - x*x"], more].concat());
    assert_eq!(check(&[]).status, 0);
    assert_eq!(check(&["--rounding"]).status, 1);
    assert_eq!(check(&["--rounding", "--range", "x=0..0.5"]).status, 0);
    assert_eq!(check(&["--rounding", "--range", "x=1"]).status, 2);
}
