//! The messages of this crate, in English and in Chinese.

dagopt_core::messages! {
    not_compilable(place: count) "node {place} of the formulas cannot be compiled" "公式的第 {place} 个结点无法编译";
    missing_output(number: count) "output {number} has no value" "第 {number} 个输出没有值";
    missing_backend(name: quote) "this processor cannot run `{name}`" "此处理器不能运行 `{name}`";
    not_executable(cause: text) "the system gives no memory for machine code: {cause}" "系统不提供存放机器码的内存：{cause}";
    out_of_memory() "there is not enough memory" "内存不足";
    wrong_rows(inputs: count, outputs: count) "the function has {inputs} inputs and {outputs} outputs"
        "此函数有 {inputs} 个输入和 {outputs} 个输出";
    unequal_rows() "the rows must all have one length, but an input may be a single number"
        "各行的长度必须相同，但输入可以只是一个数";
}
