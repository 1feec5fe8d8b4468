//! Text in the language of the reader. Messages have a catalogue, and an explanation has both its texts in place.

mod catalogue;

/// Formats one of two texts: the English or the Chinese.
macro_rules! say {
    ($language:expr, $english:literal, $chinese:literal) => {
        if $language == $crate::Language::Chinese { format!($chinese) } else { format!($english) }
    };
}
pub(crate) use say;
