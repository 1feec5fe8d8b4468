//! The page's words for the options that messages name. They are the labels of its controls in web/src/words.js.

use dagopt::{Language, Setting, Voice};

dagopt_core::messages! {
    arithmetic() "Arithmetic" "运算";
    exact_arithmetic() "Arithmetic: exact" "运算：精确";
    other_arithmetic(arith: text) "Arithmetic: {arith}" "运算：{arith}";
    stable_algebra() "Algebra: keep accuracy" "代数：保持精度";
    live_afterwards() "“Live afterwards”" "“出口处活跃”";
}

fn control(setting: Setting, value: Option<&str>, language: Language) -> Option<String> {
    let words = match (setting, value) {
        (Setting::Arith, None) => arithmetic(),
        (Setting::Arith, Some("real")) => exact_arithmetic(),
        (Setting::Arith, Some(arith)) => other_arithmetic(arith),
        (Setting::Algebra, Some("stable")) => stable_algebra(),
        (Setting::Live | Setting::Dead, _) => live_afterwards(),
        _ => return None,
    };
    Some(words.text(language))
}

pub fn voice(language: Language) -> Voice {
    Voice { language, setting: control }
}
