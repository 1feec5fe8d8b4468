//! The `dagopt` command: files, flags and exit statuses around the library.

mod args;
mod check;
mod failure;
mod folders;
mod input;
mod manual;
mod marks;
mod opt;
mod output;
mod progress;
mod rewrite;
mod run;
mod say;
mod show;

use std::ffi::OsString;

use clap::{ArgMatches, CommandFactory, FromArgMatches};

use args::{Cli, Command};

/// Runs the command with these arguments, of which the first is its name, and returns its exit status. It is meant to
/// be all that a process does: it may end the process, and it takes over Ctrl-C.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    execute(&Cli::command().get_matches_from(arguments)).unwrap_or_else(|failure| {
        output::show(&failure.message);
        failure.status
    })
}

fn execute(matches: &ArgMatches) -> failure::Outcome<u8> {
    let cli = Cli::from_arg_matches(matches).unwrap_or_else(|error| error.exit());
    output::set_language(cli.lang);
    match cli.command {
        Command::Opt(args) => opt::opt(&args)?,
        Command::Rewrite(args) => return rewrite::rewrite(&args),
        Command::Dag(args) => show::dag(&args)?,
        Command::Explain(args) => show::explain(&args)?,
        Command::Run(args) => run::run(&args)?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "dagopt", &mut script);
            output::write(None, script)?;
        }
        Command::Man => output::write(None, manual::page())?,
        Command::Check(args) => return check::check(&args, matches),
    }
    Ok(0)
}
