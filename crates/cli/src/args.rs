//! The command line's grammar, and the library options that it stands for.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use dagopt::{
    Algebra, Analysis, Arith, ExplainFormat, GraphFormat, Language, Level, Notation, Objective, Options, ParseOptions,
    PictureStyle, Precision, RegisterMachine, Target, ViewOptions,
};
use dagopt_source::SourceOptions;

/// Turns straight-line code into a small correct DAG, shows it, and writes it back as code.
#[derive(Parser)]
#[command(name = "dagopt", version, after_help = "Example: dagopt opt -e 'y = a*c + a*d + b*c + b*d'")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// The language of messages, tables and explanations: en or zh
    #[arg(long, global = true, default_value = "en", value_parser = named::<Language>)]
    pub lang: Language,
}

#[derive(Subcommand)]
pub enum Command {
    /// Write the optimized code
    Opt(Opt),
    /// Optimize the arithmetic in C, C++, Fortran, MATLAB or Python files, and keep all else
    Rewrite(Rewrite),
    /// Show the DAG as a table, JSON, DOT, Mermaid or SVG
    Dag(Dag),
    /// Tell how the DAG is built, step by step, as text or as a page
    Explain(Explain),
    /// Execute three-address code or Bril
    Run(Run),
    /// Tell whether an answer is equivalent to a program, or give an input on which they differ
    Check(Check),
    /// Write a script with which a shell completes dagopt's commands and flags
    Completions { shell: clap_complete::Shell },
    /// Write the manual page, in roff
    Man,
}

#[derive(Args)]
pub struct Opt {
    #[command(flatten)]
    pub source: Source,
    #[command(flatten)]
    pub effort: Effort,
    /// tac, quad, triple, bril, bril-json, llvm, c, rust, python, fortran, matlab, mathematica or asm [default: the input's notation]
    #[arg(long, value_name = "FORMAT", value_parser = named::<Target>)]
    pub to: Option<Target>,
    /// Write to this file; its extension picks --to
    #[arg(short, long, value_name = "PATH")]
    pub output: Option<PathBuf>,
    /// Print the counts and the worst rounding errors before and after on standard error
    #[arg(long)]
    pub stats: bool,
    /// Search all shorter programs, and say on standard error whether the result is proved minimal
    #[arg(long, conflicts_with = "digits")]
    pub prove: bool,
    /// Take real factors as rounded to N significant digits, and use the relations that hold among them
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(3..=17))]
    pub digits: Option<u32>,
    /// The name of a generated function [default: compute]
    #[arg(long, help_heading = "Generated functions")]
    pub name: Option<String>,
    /// Pass the inputs as one array and the outputs as another
    #[arg(long, help_heading = "Generated functions")]
    pub arrays: bool,
    /// Split the function into parts of at most N operations
    #[arg(long, value_name = "N", help_heading = "Generated functions")]
    pub split: Option<usize>,
    /// Loop over many points, in a way that compilers vectorize
    #[arg(long, help_heading = "Generated functions")]
    pub batch: bool,
    /// The inputs of a batch that are the same for all its points; patterns are allowed
    #[arg(long, value_name = "A,B", help_heading = "Generated functions")]
    pub uniform: Vec<String>,
    /// Write C for a header: inline, and valid C++ too [default: if the output ends in .h]
    #[arg(long, help_heading = "Generated functions")]
    pub header: bool,
    /// Let Fortran's arrays begin at 1
    #[arg(long, help_heading = "Generated functions")]
    pub index_from_one: bool,
    /// Add the derivatives of each result f by these inputs, as df_dx; patterns are allowed
    #[arg(long, value_name = "X,Y", help_heading = "Derivatives")]
    pub wrt: Vec<String>,
    /// 2 also adds the second derivatives, as d2f_dx_dy
    #[arg(long, value_name = "N", default_value_t = 1, requires = "wrt", help_heading = "Derivatives")]
    pub order: u32,
    /// Leave out the derivatives that are always zero
    #[arg(long, requires = "wrt", help_heading = "Derivatives")]
    pub sparse: bool,
    #[command(flatten)]
    pub machine: Machine,
    #[command(flatten)]
    pub meaning: Meaning,
}

#[derive(Args)]
pub struct Rewrite {
    /// The source files, and folders of them; `-` for standard input
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// Write to this file
    #[arg(short, long, value_name = "PATH", conflicts_with = "in_place")]
    pub output: Option<PathBuf>,
    /// Replace each file that improves
    #[arg(short, long, conflicts_with = "diff")]
    pub in_place: bool,
    /// Write the changes as a unified diff
    #[arg(long)]
    pub diff: bool,
    /// Change nothing; name each file that would change, and end with status 1 if there is one
    #[arg(long, conflicts_with_all = ["in_place", "output"])]
    pub check: bool,
    /// Skip the files and folders that match, written as in .gitignore
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<String>,
    /// Leave a function as it is unless it saves this much of its time
    #[arg(long, value_name = "PERCENT", default_value_t = SourceOptions::DEFAULT_MIN_GAIN, value_parser = percent)]
    pub min_gain: f64,
    /// Print the operations of each changed function, before and after, on standard error
    #[arg(long)]
    pub stats: bool,
    /// Print no notes and no progress
    #[arg(long, short)]
    pub quiet: bool,
    #[command(flatten)]
    pub effort: Effort,
    /// c, c++, fortran, matlab or python [default: by extension]
    #[arg(long, value_name = "LANGUAGE", value_parser = named::<dagopt_source::Language>, help_heading = "Source files")]
    pub from: Option<dagopt_source::Language>,
    /// Functions and macros that take numbers, give a real number and have no side effects
    #[arg(long, value_name = "F,G", help_heading = "Source files")]
    pub pure: Vec<String>,
    /// Arrays, pointers and references with different names never share memory
    #[arg(long, overrides_with = "may_overlap", help_heading = "Source files")]
    pub no_overlap: bool,
    /// They may, unless the language says otherwise; this is the default
    #[arg(long, help_heading = "Source files")]
    pub may_overlap: bool,
    #[command(flatten)]
    pub declarations: Declarations,
}

/// What a source file does not say itself.
#[derive(Args, Clone)]
#[command(next_help_heading = "Source files")]
pub struct Declarations {
    /// Only this function; patterns are allowed
    #[arg(long, value_name = "NAME")]
    function: Vec<String>,
    /// Variables, fields, macros and types that are real numbers, though the file does not declare them
    #[arg(long, value_name = "A,B")]
    real: Vec<String>,
    /// A macro of C that the file uses, as in 'SQ(x)=((x)*(x))'
    #[arg(short = 'D', long, value_name = "NAME=VALUE")]
    define: Vec<String>,
}

impl Declarations {
    pub fn options(&self, language: dagopt_source::Language, pure: &[String]) -> SourceOptions {
        let options = SourceOptions::new(language).functions(names(&self.function)).real(names(&self.real));
        self.define.iter().fold(options.pure(names(pure)), SourceOptions::define)
    }
}

/// What `--from` names.
#[derive(Clone, Copy)]
pub enum Origin {
    Notation(Notation),
    Source(dagopt_source::Language),
}

fn origin(text: &str) -> Result<Origin, String> {
    let choices = "tac, bril, bril-json, llvm, c, c++, fortran, python, matlab, mathematica";
    let parsed = text.parse().map(Origin::Notation).or_else(|_| text.parse().map(Origin::Source));
    parsed.map_err(|_| format!("`{text}` is not an input notation; choose from {choices}"))
}

#[derive(Args)]
pub struct Dag {
    #[command(flatten)]
    pub source: Source,
    /// table, json, dot, mermaid or svg [default: table]
    #[arg(long, value_name = "FORMAT", value_parser = named::<GraphFormat>)]
    pub to: Option<GraphFormat>,
    /// Show the syntax trees, with nothing shared; the same as -O0
    #[arg(long, conflicts_with_all = ["level", "analysis"])]
    pub ast: bool,
    /// Show the flow graph of basic blocks
    #[arg(long, conflicts_with = "ast")]
    pub flow: bool,
    /// Colour the interference graph with N registers [default: the least that will do]
    #[arg(long, value_name = "N", requires = "analysis")]
    pub registers: Option<usize>,
    #[command(flatten)]
    pub view: View,
    #[command(flatten)]
    pub meaning: Meaning,
}

#[derive(Args)]
pub struct Explain {
    #[command(flatten)]
    pub source: Source,
    /// text or html [default: text]
    #[arg(long, value_name = "FORMAT", value_parser = named::<ExplainFormat>)]
    pub to: Option<ExplainFormat>,
    #[command(flatten)]
    pub machine: Machine,
    #[command(flatten)]
    pub view: View,
    #[command(flatten)]
    pub meaning: Meaning,
}

/// What `dag` and `explain` have in common.
#[derive(Args)]
pub struct View {
    /// Write to this file; its extension picks --to
    #[arg(short, long, value_name = "PATH")]
    pub output: Option<PathBuf>,
    /// The look of pictures: dragon or chinese [default: follows --lang]
    #[arg(long, value_parser = named::<PictureStyle>)]
    style: Option<PictureStyle>,
    /// Show one analysis of the flow graph: live, reaching, available, interference or loops
    #[arg(long, value_name = "NAME", value_parser = named::<Analysis>)]
    analysis: Option<Analysis>,
    #[command(flatten)]
    effort: Effort,
}

#[derive(Args)]
pub struct Run {
    /// The file (`-` for standard input), then inputs such as x=3, a[2]=1/3, a=1,2,3, or values for `read` or `main`
    #[arg(value_name = "FILE|ARG", allow_negative_numbers = true)]
    pub words: Vec<String>,
    /// The program itself, instead of a file
    #[arg(short = 'e', value_name = "TEXT", allow_hyphen_values = true)]
    pub text: Option<String>,
    /// Print the number of executed instructions on standard error
    #[arg(long, short)]
    pub profile: bool,
    #[command(flatten)]
    pub meaning: Meaning,
}

#[derive(Args)]
pub struct Check {
    /// The program, whose live names count, and then one or more answers; `-` for standard input
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// A program itself, instead of a file
    #[arg(short = 'e', value_name = "TEXT", allow_hyphen_values = true)]
    pub texts: Vec<String>,
    /// Also compare their rounding errors in floating point; fail if the answer is much less accurate
    #[arg(long)]
    pub rounding: bool,
    /// Fail an answer that is correct, but costs more than dagopt's
    #[arg(long)]
    pub shortest: bool,
    /// Search all shorter programs, and say whether a correct answer is minimal
    #[arg(long)]
    pub prove: bool,
    /// Write one row for each answer [default: table, if there are several answers]
    #[arg(long, value_name = "FORMAT")]
    pub to: Option<Marks>,
    /// Write to this file; the extension .csv picks --to csv
    #[arg(short, long, value_name = "PATH")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub effort: Effort,
    #[command(flatten)]
    pub meaning: Meaning,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Marks {
    Table,
    Csv,
}

/// The textbooks' register machine.
#[derive(Args)]
pub struct Machine {
    /// Go on to code for a machine with N registers
    #[arg(long, value_name = "N", help_heading = "Register machine")]
    registers: Option<usize>,
    /// On that machine, multiply by a whole number with shifts and additions
    #[arg(long, help_heading = "Register machine")]
    shifts: bool,
}

impl Machine {
    /// `None` unless a flag asks for it.
    pub fn options(&self) -> Option<RegisterMachine> {
        let machine = RegisterMachine::default().shifts(self.shifts);
        self.registers.map(|count| machine.registers(count)).or(self.shifts.then_some(machine))
    }
}

/// Where the program is.
#[derive(Args)]
pub struct Source {
    /// The program; `-` or nothing for standard input
    pub file: Option<PathBuf>,
    /// The program itself, instead of a file
    #[arg(short = 'e', value_name = "TEXT", conflicts_with = "file", allow_hyphen_values = true)]
    pub text: Option<String>,
}

/// How to read a program.
#[derive(Args, Clone)]
#[command(next_help_heading = "Reading")]
pub struct Meaning {
    /// tac, bril, bril-json, llvm, c, c++, fortran, python, matlab or mathematica [default: by extension, else tac]
    #[arg(long, value_name = "FORMAT", value_parser = origin)]
    pub from: Option<Origin>,
    /// What the operators mean: real, i32, i64, f32 or f64
    #[arg(long, default_value = "real", value_parser = named::<Arith>)]
    pub arith: Arith,
    /// The names needed afterwards; patterns are allowed, and '' is none
    #[arg(long, value_name = "A,B")]
    live: Option<Vec<String>>,
    /// Names that are not needed afterwards
    #[arg(long, value_name = "A,B")]
    dead: Vec<String>,
    /// Calls and properties without side effects; '*' for all
    #[arg(long, value_name = "F,G")]
    pub pure: Vec<String>,
    /// Functions or operators with side effects
    #[arg(long, value_name = "F,+", allow_hyphen_values = true)]
    impure: Vec<String>,
    /// Where inputs lie, as in T=200..400; patterns are allowed. Results stay accurate only there
    #[arg(long, value_name = "NAME=LOW..HIGH", value_parser = range)]
    range: Vec<(String, RangeInclusive<f64>)>,
    /// Read the quadruple ([]=, a, i, x) as a[i] = x; by default the array stands last
    #[arg(long)]
    array_first: bool,
    /// The encoding of the file, such as gbk; a byte order mark wins
    #[arg(long, value_name = "LABEL", default_value = "utf-8")]
    pub encoding: String,
    /// Print no notes and no progress
    #[arg(long, short)]
    pub quiet: bool,
    #[command(flatten)]
    pub declarations: Declarations,
    /// How many threads may read.
    #[arg(skip)]
    readers: usize,
}

/// How hard to optimize.
#[derive(Args)]
#[command(next_help_heading = "Optimizing")]
pub struct Effort {
    /// 0 translates, 1 is the textbook's, 2 adds algebra, 3 adds search [default: 2 for opt and check, else 1]
    #[arg(short = 'O', value_name = "LEVEL", value_parser = named::<Level>)]
    level: Option<Level>,
    /// stable keeps results as accurate in floating point as they were written; exact allows every law
    #[arg(long, default_value = "stable", value_parser = named::<Algebra>)]
    algebra: Algebra,
    /// What is minimized: operations, or the time that floating-point code takes
    #[arg(long, default_value = "operations", value_parser = named::<Objective>)]
    cost: Objective,
    /// The type in which generated code computes real numbers: double or single
    #[arg(long, default_value = "double", value_parser = named::<Precision>)]
    precision: Precision,
    /// At -O1, also apply the textbooks' identities, such as x * 1 = x, and commutativity
    #[arg(long)]
    identities: bool,
    /// How much work -O3 does, in proportion
    #[arg(long, value_name = "N", default_value_t = Options::DEFAULT_EFFORT)]
    effort: u32,
    /// The seed of -O3
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many threads may work; the result is the same [default: all cores]
    #[arg(long, short, value_name = "N")]
    jobs: Option<usize>,
}

/// Parses one of the library's named choices.
pub fn named<T: std::str::FromStr<Err = dagopt::Error>>(text: &str) -> Result<T, String> {
    text.parse().map_err(|error: dagopt::Error| error.diagnostics()[0].message().to_string())
}

fn percent(text: &str) -> Result<f64, String> {
    let percent = text.trim_end_matches('%').parse().ok().filter(|percent| (0.0..=100.0).contains(percent));
    percent.ok_or_else(|| "write a number from 0 to 100".into())
}

/// An end that is left out is infinite.
fn range(text: &str) -> Result<(String, RangeInclusive<f64>), String> {
    let end = |end: &str, missing: f64| if end.trim().is_empty() { Some(missing) } else { end.trim().parse().ok() };
    let parsed = text.split_once('=').and_then(|(names, range)| {
        if range.contains("...") {
            return None;
        }
        let (low, high) = range.rsplit_once("..")?;
        Some((names.to_owned(), end(low, f64::NEG_INFINITY)?..=end(high, f64::INFINITY)?))
    });
    parsed.ok_or_else(|| "write a range as `T=200..400`, or with one end as `x=0..`".into())
}

pub fn names(lists: &[String]) -> impl Iterator<Item = &str> {
    lists.iter().flat_map(|list| list.split([',', '，', '、', ' '])).filter(|name| !name.is_empty())
}

impl Meaning {
    /// The same for a program that is checked against another, whose live names it need not mention.
    pub fn of_answer(&self) -> Meaning {
        Meaning { live: None, dead: Vec::new(), range: Vec::new(), quiet: true, ..self.clone() }
    }

    pub fn with_readers(&self, readers: usize) -> Meaning {
        Meaning { readers, ..self.clone() }
    }

    pub fn options(&self, notation: Notation) -> ParseOptions {
        let options = ParseOptions::default().notation(notation).arith(self.arith).stores_array_first(self.array_first);
        let options = options.is_surely_tac(matches!(self.from, Some(Origin::Notation(Notation::Tac))));
        let options =
            options.dead(names(&self.dead)).pure(names(&self.pure)).impure(names(&self.impure)).jobs(self.readers);
        let ranges = self
            .range
            .iter()
            .flat_map(|(list, range)| names(std::slice::from_ref(list)).map(move |name| (name, range)));
        let options = ranges.fold(options, |options, (name, range)| options.range(name, range.clone()));
        match &self.live {
            Some(live) => options.live(names(live)),
            None => options,
        }
    }
}

impl View {
    pub fn options(&self, default: Level, quiet: bool) -> ViewOptions {
        let options =
            ViewOptions::default().optimize(self.effort.options(default, quiet)).language(crate::output::language());
        let options = self.style.into_iter().fold(options, ViewOptions::style);
        self.analysis.into_iter().fold(options, ViewOptions::analysis)
    }
}

impl Effort {
    pub fn jobs(&self) -> usize {
        self.jobs.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from))
    }

    /// At -O3 this also starts to show progress and to listen for Ctrl-C.
    pub fn options(&self, default: Level, quiet: bool) -> Options {
        let level = self.level.unwrap_or(default);
        let options = Options::from(level)
            .algebra(self.algebra)
            .cost(self.cost)
            .precision(self.precision)
            .identities(self.identities)
            .effort(self.effort)
            .seed(self.seed)
            .jobs(self.jobs());
        if level == Level::O3 { options.progress(crate::progress::reporter(quiet)) } else { options }
    }
}

/// The same options for a result that is sure to run in floating point.
pub fn in_floating_point(options: Options) -> Options {
    let platform = options.platform.floating_point(true);
    options.platform(platform)
}
