//! Reads attributes and metadata, which the optimizer only copies.

use dagopt_core::{Attribute, Attributes, Span, Weight};
use rustc_hash::FxHashMap;

use super::lex::{LOCAL, Lexer, Token};
use super::types::scalar_type;

/// The words that are no attributes, but stand among them.
const SYNTAX: &str = "define load store getelementptr call tail ptr void true false zeroinitializer fast reassoc nnan ninf nsz arcp contract afn";
/// These hold of every function without calls and loops, or only steer the optimizer and the linker.
const HARMLESS: &str = "!dbg !prof !srcloc !annotation align alwaysinline captures cold comdat default dso_local dso_preemptable \
    external hidden hot inlinehint internal linkonce_odr local_unnamed_addr minsize mustprogress nocallback nocapture \
    nocreateundeforpoison nofree noinline nonlazybind noredzone norecurse nosync nounwind optnone optsize private protected \
    section ssp sspreq sspstrong unnamed_addr uwtable weak_odr willreturn ccc";
const ADDRESS: &str = "!tbaa dereferenceable dereferenceable_or_null inbounds initializes noalias nonnull nusw nuw writable dead_on_unwind";
const CONVENTION: &str = "coldcc fastcc inreg signext zeroext";
/// The words that take the next token with them.
const WITH_VALUE: &str = "align cc gc section partition";

fn has(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}

/// Passes over one attribute, and returns its first word and all its text.
fn next<'a>(lexer: &mut Lexer<'a>, text: &'a str) -> [&'a str; 2] {
    let first = *lexer;
    lexer.advance();
    let has_value = first.token == Token::Sigil(b'!') || has(WITH_VALUE, first.word()) || lexer.eat(Token::Mark(b'='));
    if lexer.token == Token::Mark(b'(') && first.token == Token::Word {
        let mut depth = 0;
        while lexer.token != Token::End {
            depth += i32::from(lexer.token == Token::Mark(b'(')) - i32::from(lexer.token == Token::Mark(b')'));
            lexer.advance();
            if depth == 0 {
                break;
            }
        }
    } else if has_value {
        lexer.advance();
    }
    [first.word(), &text[first.start..lexer.previous_end]]
}

/// The words in the brackets of an attribute, or after its first.
fn arguments(attribute: &str) -> impl Iterator<Item = &str> {
    attribute.split(|c: char| c.is_whitespace() || "(),".contains(c)).filter(|word| !word.is_empty()).skip(1)
}

fn range(attribute: &str) -> Option<[i64; 2]> {
    let mut ends = arguments(attribute).skip(1).map(|end| Some(end.parse::<i128>().ok()? as i64));
    Some([ends.next()??, ends.next()??])
}

/// What `memory(read, argmem: write)` lets a function do through its parameters.
fn argument_memory(attribute: &str) -> &str {
    let entries = || attribute["memory".len()..].trim_start().trim_matches(['(', ')']).split(',').map(str::trim);
    let own = entries().find_map(|entry| entry.strip_prefix("argmem")?.trim_start().strip_prefix(':'));
    own.or_else(|| entries().find(|entry| !entry.contains(':'))).map_or("none", str::trim)
}

fn weight(word: &str, attribute: &str) -> Option<Weight> {
    let is_number = word.starts_with(|c: char| c.is_ascii_digit() || c == '-') || word.starts_with("f0x");
    if is_number || has(SYNTAX, word) || scalar_type(word).is_some() || has(HARMLESS, word) {
        return None;
    }
    if word.starts_with('"') {
        let frees_floats = word.contains("fp-math") || word.contains("reciprocal") || word.contains("fpmad");
        return (frees_floats && !attribute.ends_with("\"false\"")).then_some(Weight::Floats);
    }
    Some(match word {
        "nofpclass" if arguments(attribute).all(|class| has("nan inf", class)) => Weight::Floats,
        _ if has(ADDRESS, word) => Weight::Address,
        _ if has(CONVENTION, word) => Weight::Convention,
        _ => Weight::Unknown,
    })
}

fn add(attributes: &mut Attributes, word: &str, text: &str) {
    let permission = if word == "memory" { argument_memory(text) } else { word };
    match permission {
        "noundef" | "!noundef" => attributes.is_defined = true,
        "returned" => attributes.is_returned = true,
        "range" if range(text).is_some() => attributes.range = range(text),
        "align" => attributes.alignment = arguments(text).next().and_then(|bytes| bytes.parse().ok()),
        "readwrite" => {}
        "readonly" | "read" => attributes.forbids_writes = true,
        "writeonly" | "write" => attributes.forbids_reads = true,
        "readnone" | "none" => (attributes.forbids_reads, attributes.forbids_writes) = (true, true),
        _ => {
            // The numbers of metadata differ from file to file.
            let text = if word.starts_with('!') { word } else { text };
            attributes.others.extend(weight(word, text).map(|weight| Attribute { text: text.to_owned(), weight }));
        }
    }
}

/// The attributes in a stretch of text. `groups` says where those of each `#0` stand in the source.
pub(super) fn read(text: &str, source: &str, groups: &FxHashMap<String, Span>) -> Attributes {
    let (mut attributes, mut pending, mut is_group) = (Attributes::default(), vec![text], false);
    while let Some(text) = pending.pop() {
        let mut lexer = Lexer::new(text);
        while lexer.token != Token::End {
            match lexer.token {
                Token::Sigil(b'#') if !is_group => {
                    pending.extend(groups.get(lexer.word()).map(|group| &source[group.range()]));
                    lexer.advance();
                }
                LOCAL | Token::Sigil(b'@') | Token::Mark(_) | Token::Newline => lexer.advance(),
                _ => {
                    let [word, attribute] = next(&mut lexer, text);
                    add(&mut attributes, word, attribute);
                }
            }
        }
        is_group = true;
    }
    attributes
}

/// The attributes of what a call of an intrinsic returns. Whatever it says of its arguments is not modelled.
pub(super) fn of_call(text: &str, source: &str, groups: &FxHashMap<String, Span>) -> Attributes {
    let (Some(start), Some(end)) = (text.find("call "), text.find("@llvm.")) else { return Attributes::default() };
    let (mut attributes, rest) = (read(&text[start..end], source, groups), read(&text[end..], source, groups));
    attributes.others.extend(rest.others.into_iter().filter(|other| other.text != "speculatable"));
    if rest.is_defined || rest.range.is_some() {
        let text = if rest.is_defined { "noundef" } else { "range" };
        attributes.others.push(Attribute { text: text.into(), weight: Weight::Unknown });
    }
    attributes
}

/// Whether a `target datalayout` gives pointers another width than 64 bits, or pads numbers in an array.
pub(super) fn is_unusual_layout(line: &str) -> bool {
    line.split(['"', '-']).any(|entry| {
        let (kind, numbers) = entry.split_once(':').unwrap_or_default();
        let numbers: Vec<u32> = numbers.split(':').filter_map(|number| number.parse().ok()).collect();
        match (kind.strip_prefix(['i', 'f']).and_then(|bits| bits.parse::<u32>().ok()), &numbers[..]) {
            (Some(bits @ 8..=64), [alignment, ..]) => *alignment > bits,
            (_, [size, rest @ ..]) if kind == "p" || kind == "p0" => {
                *size != 64 || rest.get(2).is_some_and(|&index| index != 64)
            }
            _ => false,
        }
    })
}
