//! The `dagopt` command. Its code is a library, so that the Python package can offer it too.

fn main() -> std::process::ExitCode {
    dagopt_cli::main(std::env::args_os()).into()
}
