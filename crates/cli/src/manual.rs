//! The manual page, made from the same text as `--help`.

use clap::CommandFactory;
use clap_mangen::Man;

use crate::args::Cli;

/// One page in roff, with a section for each command.
pub fn page() -> Vec<u8> {
    let (mut command, mut page) = (Cli::command().disable_help_subcommand(true), Vec::new());
    command.build();
    let man = Man::new(command.clone());
    let head = [Man::render_title, Man::render_name_section, Man::render_synopsis_section, Man::render_options_section];
    head.iter().try_for_each(|render| render(&man, &mut page)).expect("memory takes all");
    for inner in command.get_subcommands() {
        let (man, mut section) = (Man::new(inner.clone()), Vec::new());
        let parts = [Man::render_description_section, Man::render_synopsis_section, Man::render_options_section];
        parts.iter().try_for_each(|render| render(&man, &mut section)).expect("memory takes all");
        page.extend(format!(".SH \"DAGOPT {}\"\n", inner.get_name().to_uppercase()).bytes());
        page.extend(String::from_utf8_lossy(&section).replace(".SH ", ".SS ").bytes());
    }
    page
}
