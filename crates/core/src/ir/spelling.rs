//! What the spelling of a name says about it.

pub fn starts_name(c: char) -> bool {
    c == '_' || unicode_ident::is_xid_start(c)
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(starts_name) && text.trim_end_matches('\'').chars().all(unicode_ident::is_xid_continue)
}

/// `p->f` is an element of the array `field_f`.
pub const FIELD_PREFIX: &str = "field_";

/// `t` or `T`, then digits, and perhaps primes.
pub fn is_temporary(name: &str) -> bool {
    matches!(name.trim_end_matches('\'').as_bytes(), [b't' | b'T', digits @ ..] if !digits.is_empty() && digits.iter().all(u8::is_ascii_digit))
}

/// Whether a jump to this name, if it is no label, plainly means the end of the program: `exit`, or `Lnext`.
pub fn is_exit(name: &str) -> bool {
    const EXITS: [&str; 12] =
        ["exit", "end", "done", "out", "next", "stop", "halt", "return", "ret", "finish", "出口", "结束"];
    let word = name.trim_start_matches(['L', 'l', '_']);
    EXITS.iter().any(|exit| exit.eq_ignore_ascii_case(word))
}

/// Matches a pattern in which `*` is any text and `?` any character.
pub fn matches(pattern: &str, name: &str) -> bool {
    let (mut pattern, mut name) = (pattern.chars(), name.chars());
    let mut retry = None;
    loop {
        match (pattern.next(), name.clone().next()) {
            (None, None) => return true,
            (Some('*'), _) => retry = Some((pattern.clone(), name.clone())),
            (Some(wanted), Some(found)) if wanted == found || wanted == '?' => drop(name.next()),
            _ => match &mut retry {
                Some((after_star, rest)) => {
                    if rest.next().is_none() {
                        return false;
                    }
                    (pattern, name) = (after_star.clone(), rest.clone());
                }
                None => return false,
            },
        }
    }
}
