//! The messages of this crate, in English and in Chinese.

pub use dagopt_core::say::*;

dagopt_core::messages! {
    other_precision(precision: text) "the arithmetic of this program is in {precision} precision"
        "此程序的运算精度是 {precision}";
    foreign_value() "a value of another builder was used" "使用了另一个构造器的值";
    among_programs(operators: text, constants: text)
        "among those that apply {operators} to the inputs and to the constants {constants}, with negations free"
        "范围：对输入和常数 {constants} 使用 {operators} 的程序，取负不计";
    proved_minimal(count: count, among: message) "proved minimal: no program has fewer than {count} operations, {among}"
        "已证明最优：没有少于 {count} 次运算的程序（{among}）";
    not_proved_minimal(count: count, bound: count, among: message)
        "not proved minimal: it has {count} operations, and the lower bound is {bound}, {among}"
        "未能证明最优：现有 {count} 次运算，下界为 {bound}（{among}）";
    accuracy_lost(loss: message) "in floating point this code is much less accurate than the input: {loss}"
        "用浮点数计算时，这段代码的精度远不如原式：{loss}";
    keep_accuracy() [algebra_stable: Algebra("stable"), range: Range]
        "`{algebra_stable}` keeps the accuracy«, and `{range}` says where the inputs lie»"
        "`{algebra_stable}` 可以保持精度«，`{range}` 可以指明输入的范围»";
}
