//! The messages of this crate, in English and in Chinese.

dagopt_core::messages! {
    failed_own_check()
        "the optimized code failed its check against the input, so none was written; this is a bug in dagopt"
        "优化后的代码未通过与输入的核对，因此没有输出；这是 dagopt 自身的缺陷";
    derivative_order() "the order of derivatives is 1 or 2" "导数的阶只能是 1 或 2";
    not_an_input(pattern: quote) "`{pattern}` is no input of the program, so nothing has a derivative by it"
        "`{pattern}` 不是程序的输入，不能对它求导";
    derivative_name_taken(name: text) "a derivative would be called `{name}`, but that name is taken"
        "有一个导数应命名为 `{name}`，但这个名字已被占用";
    derivatives_too_large(limit: count) "the derivatives need more than {limit} operations, which is the limit"
        "导数需要的运算超过了上限 {limit}";
    too_many_derivatives(count: count, limit: count) "with their zeros there are {count} derivatives, and the limit is {limit}"
        "连同零在内共有 {count} 个导数，而上限是 {limit} 个";
    leave_out_zeros() [sparse: Sparse] "«`{sparse}` leaves out those that are always zero, or »take them by fewer inputs"
        "«用 `{sparse}` 略去恒为零的导数，或者»对较少的输入求导";
    unknown_derivative(operator: text) "the derivative of `{operator}` is not known" "不知道 `{operator}` 的导数";
    needs_real_tac() [arith_real: Arith("real")] "this needs three-address code under `{arith_real}`"
        "这需要 `{arith_real}` 下的三地址代码";
    needs_plain_block() "this needs one block of arithmetic, with constant indices and no side effects"
        "这需要一个只含算术运算的基本块，下标为常数且没有副作用";
    minimal_operators(operator: text) "minimality is proved only for `+ - * /` and whole powers, not for `{operator}`"
        "只能对 `+ - * /` 和整数次幂证明最少，不能对 `{operator}` 证明";
    minimal_leaves(limit: count) "minimality is proved only for fewer than {limit} inputs and constants"
        "只有输入和常数少于 {limit} 个时才能证明最少";
}
