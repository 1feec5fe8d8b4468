//! An explanation as one self-contained page. The user's text goes only into markup, never into the script.

use std::slice::from_ref;

use dagopt_core::{Error, Language};

use super::Part;
use super::steps::Chapter;
use crate::draw::{self, Look, escape};
use crate::say;
use crate::view::{Graph, Table};

/// Each text in an element of its own.
fn each<'a>(tag: &str, texts: impl IntoIterator<Item = &'a String>) -> String {
    texts.into_iter().map(|text| format!("<{tag}>{}</{tag}>", escape(text))).collect()
}

fn table(Table(rows): &Table) -> String {
    // A screen reader would announce an empty heading.
    let row = |(index, cells)| {
        format!("<tr>{}</tr>\n", each(if index == 0 { "th" } else { "td" }, cells).replace("<th></th>", "<td></td>"))
    };
    format!(
        "<div class=\"wide\" tabindex=\"0\"><table>\n{}</table></div>",
        rows.iter().enumerate().map(row).collect::<String>()
    )
}

/// A picture that would be too small to read scrolls sideways.
fn figure(caption: Option<String>, picture: String) -> String {
    format!("<figure>{}<div class=\"wide\" tabindex=\"0\">{picture}</div></figure>", each("figcaption", &caption))
}

fn stepper(chapters: &[Chapter], look: Look) -> Result<String, Error> {
    let (mut code, mut pictures) = (String::new(), String::new());
    for (index, Chapter { graph, steps }) in chapters.iter().enumerate() {
        pictures += &draw::picture(from_ref(graph), Look { has_steps: true, ..look })?;
        if chapters.len() > 1 {
            code += &format!("<li class=\"title\">{}</li>\n", escape(&graph.title()));
        }
        for (place, step) in steps.iter().enumerate() {
            let nodes: Vec<String> = step.nodes.iter().map(|node| (graph.first + node).to_string()).collect();
            let (class, number) = step.number.map_or(("removal", String::new()), |n| ("statement", format!("({n}) ")));
            code += &format!(
                "<li class=\"step {class}\" data-picture=\"{index}\" data-place=\"{place}\" data-nodes=\"{}\">\
                 <button type=\"button\"><span>{number}</span>{}</button><ul>{}</ul></li>\n",
                nodes.join(" "),
                escape(&step.title),
                each("li", &step.sentences)
            );
        }
    }
    let back = say::back().text(look.language);
    let forward = say::forward().text(look.language);
    let all = say::all_steps().text(look.language);
    let zoom_in = say::zoom_in().text(look.language);
    let zoom_out = say::zoom_out().text(look.language);
    Ok(format!(
        r#"<nav>
<button type="button" id="back">{back}</button>
<button type="button" id="forward">{forward}</button>
<output id="position"></output>
<button type="button" id="smaller" aria-label="{zoom_out}">−</button>
<button type="button" id="larger" aria-label="{zoom_in}">+</button>
<label><input type="checkbox" id="all"> {all}</label>
</nav>
<div id="stepper">
<ol id="code">
{code}</ol>
<div id="pictures" tabindex="0">
{pictures}</div>
<div id="story" tabindex="0" aria-live="polite"></div>
</div>
<div id="sheet"></div>"#
    ))
}

fn markup(part: &Part, look: Look) -> Result<String, Error> {
    Ok(match part {
        Part::Heading(heading) => each("h2", [heading]),
        Part::Subheading(heading) => each("h3", [heading]),
        Part::Listing(code) => each("pre", [code]),
        // The table says the same, so the page does without a picture that is too large.
        Part::InterferencePicture(graph) => draw::interference::picture(from_ref(graph), look.language)
            .map_or(String::new(), |picture| figure(None, picture)),
        Part::Sentence(sentence) => each("p", [sentence]),
        Part::List(items) => format!("<ul>{}</ul>", each("li", items)),
        Part::Table(rows) => table(rows),
        Part::FlowPicture(flow) => figure(None, draw::flow::picture(from_ref(flow), look.language)?),
        Part::Steps(chapters) => stepper(chapters, look)?,
        // Together they may be past the limit of one picture.
        Part::Graphs(graphs) => {
            let figure = |graph| {
                Ok(figure((graphs.len() > 1).then(|| Graph::title(graph)), draw::picture(from_ref(graph), look)?))
            };
            format!("<div class=\"row\">{}</div>", graphs.iter().map(figure).collect::<Result<String, Error>>()?)
        }
        Part::Code { source, rebuilt } => {
            let figure = |caption: String, code: &str| {
                format!(
                    "<figure><figcaption>{caption}</figcaption><pre>{}</pre></figure>",
                    escape(&code.replace("\r\n", "\n").replace('\r', "\n"))
                )
            };
            let before = figure(say::before().text(look.language), source);
            format!("<div class=\"row\">{before}{}</div>", figure(say::after().text(look.language), rebuilt))
        }
    })
}

pub(super) fn write(parts: &[Part], title: &str, look: Look) -> Result<String, Error> {
    let body = parts.iter().map(|part| markup(part, look)).collect::<Result<Vec<_>, _>>()?.join("\n");
    let heading = if title.is_empty() { String::new() } else { format!("<h1>{}</h1>\n", escape(title)) };
    let title = if title.is_empty() { "dagopt".to_owned() } else { escape(title) };
    let language = if look.language == Language::Chinese { "zh-Hans" } else { "en" };
    let (theme, style, script) = (include_str!("theme.css"), include_str!("page.css"), include_str!("page.js"));
    Ok(format!(
        r#"<!DOCTYPE html>
<html lang="{language}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>
{theme}{style}</style>
</head>
<body>
{heading}{body}
<script type="module">
{script}
stepThrough(document, window);
</script>
</body>
</html>
"#
    ))
}
