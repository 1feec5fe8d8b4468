//! The `dagopt` command: files, flags and exit statuses around the library.

mod args;
mod check;
mod failure;
mod input;
mod marks;
mod opt;
mod output;
mod progress;
mod rewrite;
mod run;
mod show;

use std::process::ExitCode;

use clap::{ArgMatches, CommandFactory, FromArgMatches};

use args::{Cli, Command};

fn main() -> ExitCode {
    execute(&Cli::command().get_matches()).unwrap_or_else(|failure| {
        output::tell(&failure.message);
        ExitCode::from(failure.status)
    })
}

fn execute(matches: &ArgMatches) -> failure::Outcome<ExitCode> {
    let cli = Cli::from_arg_matches(matches).unwrap_or_else(|error| error.exit());
    output::set_language(cli.lang);
    match cli.command {
        Command::Opt(args) => opt::opt(&args)?,
        Command::Rewrite(args) => return rewrite::rewrite(&args),
        Command::Dag(args) => show::dag(&args)?,
        Command::Explain(args) => show::explain(&args)?,
        Command::Run(args) => run::run(&args)?,
        Command::Check(args) => return check::check(&args, matches),
    }
    Ok(ExitCode::SUCCESS)
}
