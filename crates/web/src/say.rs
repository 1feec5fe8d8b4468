//! The page's words for what messages name. They are the labels of its controls in web/src/words.js.

use dagopt::{Comparison, Language, Message, Setting, Voice};

dagopt_core::messages! {
    arithmetic() "Arithmetic" "运算";
    exact_arithmetic() "Arithmetic: exact" "运算：精确";
    other_arithmetic(arith: text) "Arithmetic: {arith}" "运算：{arith}";
    stable_algebra() "Algebra: keep accuracy" "代数：保持精度";
    live_afterwards() "“Live afterwards”" "“出口处活跃”";
    live_line(names: text) "a line `live: {names}` in the original" "原代码中的一行 `live: {names}`";
    pure_functions() "“Pure functions”" "“纯函数”";
    pure_function(name: text) "Pure functions: {name}" "纯函数：{name}";
    array_first() "“Array first in []=”" "“[]= 中数组在前”";
    read_anyway() "Read doubtful text" "照读有歧义的写法";
    llvm_input() "Input: LLVM IR" "输入：LLVM IR";
    the_original() "the original" "原代码";
    your_answer() "your answer" "你的答案";

    answer_differs(subject: message, input: message, first: message, second: message)
        "not equivalent: {subject} differs\n  input:         {input}\n  the original:  {first}\n  your answer:   {second}"
        "不等价：{subject} 不同\n  输入：{input}\n  原代码：{first}\n  你的答案：{second}";

}

fn control(setting: Setting, value: Option<&str>, language: Language) -> Option<String> {
    let words = match (setting, value) {
        (Setting::Arith, None) => arithmetic(),
        (Setting::Arith, Some("real")) => exact_arithmetic(),
        (Setting::Arith, Some(arith)) => other_arithmetic(arith),
        (Setting::Algebra, Some("stable")) => stable_algebra(),
        (Setting::Live, Some(names)) => live_line(names),
        (Setting::Live | Setting::Dead, _) => live_afterwards(),
        (Setting::Pure, None) => pure_functions(),
        (Setting::Pure, Some(name)) => pure_function(name),
        (Setting::ArrayFirst, _) => array_first(),
        (Setting::From, Some("tac")) => read_anyway(),
        (Setting::From, Some("llvm")) => llvm_input(),
        (Setting::First, _) => the_original(),
        (Setting::Second, _) => your_answer(),
        _ => return None,
    };
    Some(words.text(language))
}

pub fn voice(language: Language) -> Voice {
    Voice { language, setting: control }
}

/// What a check found, with the page's names beside the two values of a difference.
pub fn finding(comparison: &Comparison) -> Message {
    let Comparison::Different(difference) = comparison else { return comparison.finding() };
    difference.worded(answer_differs)
}
