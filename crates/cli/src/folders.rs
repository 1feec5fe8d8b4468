//! The source files in folders, as git would see them.

use std::path::{Component, Path, PathBuf};

use dagopt_source::Language;
use ignore::WalkBuilder;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::failure::{Failure, Outcome};
use crate::say;

fn failure(error: ignore::Error) -> Failure {
    Failure::usage(say::cannot_list(error))
}

/// Each file that is named, and those in each folder whose extension names a language, or names `only`.
pub fn source_files(paths: &[PathBuf], exclude: &[String], only: Option<Language>) -> Outcome<Vec<PathBuf>> {
    let mut patterns = GitignoreBuilder::new("");
    for pattern in exclude {
        patterns.add_line(None, pattern.trim_start_matches("./")).map_err(failure)?;
    }
    let patterns = patterns.build().map_err(failure)?;
    let is_source =
        |path: &Path| Language::of_file(path).is_some_and(|own| only.is_none_or(|only| only.in_file(path) == own));
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.extend(Some(path.clone()).filter(|path| !is_excluded(&patterns, path)));
            continue;
        }
        let mut walk = WalkBuilder::new(path);
        walk.hidden(false).ignore(false).require_git(false).sort_by_file_name(Ord::cmp);
        for entry in walk.filter_entry(|entry| entry.file_name() != ".git").build() {
            let entry = entry.map_err(failure)?;
            // A link may lead out of the project.
            let is_file = entry.file_type().is_some_and(|kind| kind.is_file());
            if is_file
                && is_source(entry.path())
                && !is_excluded(&patterns, entry.path())
                && !entry.path().strip_prefix(path).is_ok_and(|inner| is_excluded(&patterns, inner))
            {
                files.push(entry.into_path());
            }
        }
    }
    Ok(files)
}

/// A pattern with a slash in it begins where the path does.
fn is_excluded(patterns: &Gitignore, path: &Path) -> bool {
    let relative: PathBuf = path.components().filter(|part| matches!(part, Component::Normal(_))).collect();
    patterns.matched_path_or_any_parents(relative, false).is_ignore()
}
