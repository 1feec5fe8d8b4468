//! The `dagopt` command: files, flags and exit statuses around the library.

mod args;
mod check;
mod failure;
mod input;
mod opt;
mod output;
mod progress;
mod run;
mod show;

use std::process::ExitCode;

use clap::Parser;

use args::{Cli, Command};

fn main() -> ExitCode {
    execute(Cli::parse().command).unwrap_or_else(|failure| {
        output::tell(&failure.message);
        ExitCode::from(failure.status)
    })
}

fn execute(command: Command) -> failure::Outcome<ExitCode> {
    match command {
        Command::Opt(args) => opt::opt(&args)?,
        Command::Dag(args) => show::dag(&args)?,
        Command::Explain(args) => show::explain(&args)?,
        Command::Run(args) => run::run(&args)?,
        Command::Check(args) => return check::check(&args),
    }
    Ok(ExitCode::SUCCESS)
}
