//! `dagopt rewrite`.

use std::path::Path;

use dagopt::{Level, Message, Options};
use dagopt_source::Language;
use encoding_rs::{Encoding, UTF_8, UTF_16LE};
use similar::TextDiff;

use crate::args::Rewrite;
use crate::failure::{Failure, Outcome};
use crate::input::bytes;
use crate::output::{self, row, tell};
use crate::say;

const NAME_WIDTH: usize = 40;

/// A file that fails does not stop the others.
pub fn rewrite(args: &Rewrite) -> Outcome<u8> {
    if args.files.len() > 1 && !args.in_place && !args.diff {
        return Err(Failure::usage(say::several_files()));
    }
    let (options, mut status, mut out) = (args.effort.options(Level::O2, args.quiet), 0, None);
    for path in &args.files {
        match rewrite_file(path, args, &options) {
            Ok(written) => out.get_or_insert_with(Vec::new).extend(written),
            Err(failure) => {
                output::show(&failure.message);
                status = status.max(failure.status);
            }
        }
    }
    out.map_or(Ok(()), |out| output::write(args.output.as_deref(), out))?;
    Ok(status)
}

/// Returns what goes to the output.
fn rewrite_file(path: &Path, args: &Rewrite, options: &Options) -> Outcome<Vec<u8>> {
    let file = Some(path).filter(|path| path.as_os_str() != "-");
    let name = file.map_or("<stdin>".into(), Path::to_string_lossy);
    let language =
        args.from.or(Language::of_file(path)).ok_or_else(|| Failure::usage(say::unknown_extension(&name)))?;
    let old = bytes(file, &name)?;
    // UTF-16 is the one encoding in use in which ASCII is not itself.
    let wide = Encoding::for_bom(&old).map(|found| found.0).filter(|&encoding| encoding != UTF_8);
    let narrow = wide.map(|encoding| encoding.decode_without_bom_handling(&old).0.into_owned());
    let source = narrow.as_ref().map_or(&old[..], String::as_bytes);
    let reading = args.declarations.options(language.in_file(path), &args.pure).may_overlap(args.may_overlap);
    let rewritten = dagopt_source::rewrite(source, &reading, options).map_err(|error| Failure::of(&error, &name))?;
    if !args.quiet {
        let placed = |note: Message| if args.files.len() > 1 { say::about(&name, note) } else { note };
        rewritten.notes.iter().cloned().map(placed).map(say::note).for_each(tell);
    }
    if args.stats {
        output::show(&row(say::verbatim(&name), NAME_WIDTH, [say::before(), say::after()]));
        for change in &rewritten.changes {
            output::show(&row(
                say::verbatim(&change.function),
                NAME_WIDTH,
                [change.before, change.after].map(say::verbatim),
            ));
        }
    }
    if args.diff {
        let mut diff = Vec::new();
        output::written(
            TextDiff::from_lines(source, &rewritten.source[..])
                .unified_diff()
                .header(&name, &name)
                .to_writer(&mut diff),
            say::the_output(),
        )?;
        return Ok(diff);
    }
    let new = match wide {
        _ if rewritten.changes.is_empty() => old,
        Some(encoding) => {
            let unit = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
            String::from_utf8_lossy(&rewritten.source).encode_utf16().flat_map(unit).collect()
        }
        None => rewritten.source,
    };
    if !args.in_place || file.is_none() {
        return Ok(new);
    }
    if !rewritten.changes.is_empty() {
        output::write(file, new)?;
    }
    Ok(Vec::new())
}
