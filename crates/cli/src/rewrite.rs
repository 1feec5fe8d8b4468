//! `dagopt rewrite`.

use std::path::Path;

use dagopt::{Level, Message, Options};
use dagopt_source::Language;
use encoding_rs::{Encoding, UTF_8, UTF_16LE};
use similar::TextDiff;

use crate::args::Rewrite;
use crate::failure::{Failure, Outcome};
use crate::folders::source_files;
use crate::input::bytes;
use crate::output::{self, row, tell};
use crate::say;

const NAME_WIDTH: usize = 40;

/// What has come of one file.
struct Done {
    /// What goes to the output.
    output: Vec<u8>,
    is_changed: bool,
}

/// A file that fails does not stop the others.
pub fn rewrite(args: &Rewrite) -> Outcome<u8> {
    let is_many = args.files.len() > 1 || args.files.iter().any(|path| path.is_dir());
    if is_many && !args.in_place && !args.diff && !args.check {
        return Err(Failure::usage(say::several_files()));
    }
    let (options, mut status, mut out) = (args.effort.options(Level::O1, args.quiet), 0, None);
    for path in source_files(&args.files, &args.exclude, args.from)? {
        match rewrite_file(&path, args, &options, is_many) {
            Ok(done) => {
                out.get_or_insert_with(Vec::new).extend(done.output);
                status = status.max(u8::from(args.check && done.is_changed));
            }
            Err(failure) => {
                output::show(&failure.message);
                status = status.max(failure.status);
            }
        }
    }
    out.map_or(Ok(()), |out| output::write(args.output.as_deref(), out))?;
    Ok(status)
}

fn rewrite_file(path: &Path, args: &Rewrite, options: &Options, is_many: bool) -> Outcome<Done> {
    let file = Some(path).filter(|path| path.as_os_str() != "-");
    let name = file.map_or("<stdin>".into(), Path::to_string_lossy);
    let language =
        args.from.or(Language::of_file(path)).ok_or_else(|| Failure::usage(say::unknown_extension(&name)))?;
    let old = bytes(file, &name)?;
    // UTF-16 is the one encoding in use in which ASCII is not itself.
    let wide = Encoding::for_bom(&old).map(|found| found.0).filter(|&encoding| encoding != UTF_8);
    let narrow = wide.map(|encoding| encoding.decode_without_bom_handling(&old).0.into_owned());
    let source = narrow.as_ref().map_or(&old[..], String::as_bytes);
    let reading = args
        .declarations
        .options(language.in_file(path), &args.pure)
        .may_overlap(!args.no_overlap)
        .min_gain(args.min_gain);
    let rewritten = dagopt_source::rewrite(source, &reading, options).map_err(|error| Failure::of(&error, &name))?;
    if !args.quiet {
        let placed = |note: Message| if is_many { say::about(&name, note) } else { note };
        rewritten.notes.iter().cloned().map(placed).map(say::note).for_each(tell);
    }
    let is_changed = !rewritten.changes.is_empty();
    if args.stats && (is_changed || !is_many) {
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
        return Ok(Done { output: diff, is_changed });
    }
    if args.check {
        if is_changed {
            tell(say::would_change(&name));
        }
        return Ok(Done { output: Vec::new(), is_changed });
    }
    let new = match wide {
        _ if !is_changed => old,
        Some(encoding) => {
            let unit = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
            String::from_utf8_lossy(&rewritten.source).encode_utf16().flat_map(unit).collect()
        }
        None => rewritten.source,
    };
    if !args.in_place || file.is_none() {
        return Ok(Done { output: new, is_changed });
    }
    if is_changed {
        output::write(file, new)?;
    }
    Ok(Done { output: Vec::new(), is_changed })
}
