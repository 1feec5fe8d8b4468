//! The chapters on the flow graph: one for each analysis.

use dagopt_core::{Analysis, Error, Language, Notation, Program, Target, ViewOptions};

use super::{Part, colouring, dataflow};
use crate::loops::stories;
use crate::say;
use crate::view::Listing;

/// Each step of a loop shows the whole code, so only so many loops are told.
const MOST_LOOPS: usize = 8;

fn loops<'p>(program: &Program, language: Language) -> Result<Vec<Part<'p>>, Error> {
    if program.notation != Notation::Tac {
        return Ok(vec![Part::Sentence(say::loops_need_tac().text(language))]);
    }
    let (stories, count) = stories(program, MOST_LOOPS);
    let mut parts = vec![Part::Sentence(if count == 0 { say::no_loop() } else { say::loops_guide() }.text(language))];
    for story in stories {
        for step in story.steps {
            parts.push(Part::Subheading(say::step_of_loop(story.blocks.join(", "), step.title).text(language)));
            parts.push(Part::List(step.sentences.iter().map(|sentence| sentence.text(language)).collect()));
            if let Some(mut program) = step.program {
                // The sentences quote statements, so quadruples are shown as those too.
                program.style.quadruples = false;
                parts.push(Part::Listing(dagopt_notation::write(&program, &Target::Same.into())?));
            }
        }
    }
    parts.extend((count > MOST_LOOPS).then(|| Part::Sentence(say::more_loops(MOST_LOOPS, count).text(language))));
    Ok(parts)
}

/// The chapter of one analysis, for each function. Without `has_steps` it has only the results.
pub(crate) fn chapter<'p>(
    analysis: Analysis,
    listing: &Listing,
    has_steps: bool,
    options: &ViewOptions,
) -> Result<Vec<Part<'p>>, Error> {
    let (language, mut parts) = (options.language, Vec::new());
    let title = match analysis {
        Analysis::Reaching => say::reaching_definitions(),
        Analysis::Available => say::available_expressions(),
        Analysis::Interference => say::interference_graph(),
        Analysis::Loops => say::optimizing_loops(),
        _ => say::live_variables(),
    };
    for outline in &listing.outlines() {
        parts.push(Part::Heading(
            format!("{} {}", title.text(language), outline.function.frame.name).trim_end().to_owned(),
        ));
        parts.extend(match analysis {
            Analysis::Loops => loops(outline.program, language)?,
            Analysis::Interference => {
                colouring::parts(outline, options.machine.map(|machine| machine.registers), has_steps, language)?
            }
            _ => dataflow::parts(analysis, outline, has_steps, language)?,
        });
    }
    Ok(parts)
}
