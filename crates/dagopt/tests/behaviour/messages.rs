//! A message is an identifier with typed fields, and names options in the words of its reader.

use dagopt::{Error, Field, Language, Setting, Target, Voice};

fn refusal(text: &str, target: Target) -> Error {
    dagopt::parse(text, &Default::default()).and_then(|program| program.emit(&target.into())).unwrap_err()
}

#[test]
fn a_message_has_an_identifier_and_fields() {
    let error = refusal("y = sin(a, b)", Target::Tac);
    let message = error.diagnostics()[0].message();
    assert_eq!(message.id(), "wrong_arity");
    assert_eq!(message.field("name"), Some(&Field::Text("sin".into())));
    assert_eq!(message.field("given"), Some(&Field::Count(2)));
}

#[test]
fn a_users_text_is_neither_translated_nor_filled_in() {
    for name in ["calls", "before", "name"] {
        let error = refusal(&format!("y = {name}(x)"), Target::C);
        assert!(error.diagnostics()[0].message().text(Language::Chinese).contains(&format!("`{name}`")), "{error}");
    }
    let error = refusal("y = a {name}", Target::Tac);
    assert!(error.render_in("input", Language::Chinese).contains("y = a {name}"));
}

#[test]
fn help_names_an_option_as_its_reader_sets_it() {
    let error = refusal("y = f(x)", Target::C);
    let help = |setting| error.diagnostics()[0].help(Voice { language: Language::English, setting });
    assert!(error.diagnostics()[0].help(Language::English).unwrap().contains("--pure f"));
    let ticked = help(|setting, value, _| (setting == Setting::Pure).then(|| format!("tick {}", value.unwrap())));
    assert!(ticked.unwrap().contains("tick f"));
    assert_eq!(help(|_, _, _| None), None);
}
