//! The messages of this crate, in English and in Chinese.

pub use dagopt_core::say::*;

dagopt_core::messages! {
    not_uniform(pattern: quote) "`{pattern}` cannot be uniform, since it names no parameter that is only read"
        "`{pattern}` 不是只读的参数，不能为各点共用";
    only_arrays_keep_names() [arrays: Arrays] "with `{arrays}`, only arrays keep their names"
        "使用 `{arrays}` 时，只有数组保留名字";
    batch_needs_constant_indices(name: quote) "in a batch, `{name}` needs constant indices" "批量计算时，`{name}` 的下标必须是常数";
    make_it_uniform() [uniform: Uniform] "if it is the same for all points, name it with `{uniform}`"
        "如果它对所有点都相同，请用 `{uniform}` 指明";
    too_many_parameters(limit: count) "Fortran cannot list so many parameters: a statement has at most {limit} lines"
        "Fortran 列不下这么多参数：一条语句最多 {limit} 行";
    pass_as_arrays() [arrays: Arrays] "pass them as arrays, with `{arrays}`" "请用 `{arrays}` 以数组传递";
    cannot_have(title: text, what: message) "a generated function in {title} cannot have {what}"
        "生成的 {title} 函数不能含有{what}";
    undefined_function(name: quote) "the function `{name}` is not defined, so it cannot be compiled"
        "函数 `{name}` 没有定义，无法编译";
    array_not_compilable(name: quote) "to be compiled, `{name}` must have constant indices, and be only read or only written"
        "要编译的话，`{name}` 的下标必须是常数，并且只读或只写";
    too_many_elements(limit: count) "a compiled function can write arrays of at most {limit} elements"
        "编译出的函数所写的数组最多有 {limit} 个元素";
    nested_choices() "so many nested choices that share a division or an element" "这么多共用除法或数组元素的嵌套条件选择";
    overwritten_choice() "a choice of an element that is overwritten before the condition is known"
        "在条件确定之前就被覆盖的元素的条件选择";
    test_before_store() "compute the condition before the store" "请在存数之前算出条件";
    goes_with_batch() [batch: Batch] "it goes with `{batch}`" "它要和 `{batch}` 一起使用";
    unknown_row_length(title: text, name: quote) "{title} needs the length of a row of `{name}`, which is unknown"
        "{title} 需要知道 `{name}` 每行的长度，但它是未知的";
    only_first_index_computed() "only the first index may be computed; write `m[i*3 + j]`, or choose Python or Fortran"
        "只有第一个下标可以是算出来的；请写成 `m[i*3 + j]`，或改用 Python 或 Fortran";
    varying_arguments(name: quote) "calls of `{name}` with different numbers of arguments" "参数个数不一致的 `{name}` 调用";
    array_as_number(name: text) "the array `{name}` as a number" "当作数使用的数组 `{name}`";
    value_needs_jump(name: text) "`{name}`, which has no value unless a jump is taken" "不经转移就没有值的 `{name}`";
    out_of_single_range(digits: text) "`{digits}`, which is out of the range of single precision"
        "`{digits}`，它超出了单精度的范围";
    out_of_double_range(digits: text) "`{digits}`, which is out of the range of double precision" "超出双精度范围的 `{digits}`";
    computed_address() "an array whose address is computed" "地址是算出来的数组";
    impure_call(name: text) "a call of `{name}`, which may have side effects" "可能有副作用的 `{name}` 调用";
    declare_pure(name: text) [pure: Pure(name)] "if it takes numbers and has no side effects, say `{pure}`"
        "如果它的参数是数且没有副作用，请加 `{pure}`";
    impure_param() "`param`, for a call that may have side effects" "用于可能有副作用的调用的 `param`";
    declare_function_pure() [pure: Pure] "if the function has none, name it with `{pure}`" "如果该函数没有副作用，请用 `{pure}` 指明";
    property(name: text) "the property `{name}`" "属性 `{name}`";
    pointer() "a pointer" "指针";
    inputs_and_outputs() "a name that is never assigned is an input, and a live name is an output"
        "从未赋值的名字是输入，活跃的名字是输出";
    only_straight_code() "generated functions are straight-line code" "生成的函数只能是顺序执行的代码";
    impure_operator(operator: text) "`{operator}` with side effects" "有副作用的 `{operator}`";
    a_division_by_zero() "a division by zero" "除以零";
    function_of_integer(name: text) "`{name}` of an integer" "整数的 `{name}`";
    function_missing(name: text) "`{name}`, which its standard library lacks" "其标准库中没有的 `{name}`";
    integer_operator(operator: text) "`{operator}` on floating-point numbers" "浮点数的 `{operator}`";
    choose_integers() [arith_i32: Arith("i32"), arith_i64: Arith("i64")]
        "for integers, say `{arith_i32}` or `{arith_i64}`" "整数运算请加 `{arith_i32}` 或 `{arith_i64}`";
    failing_constants(operator: text, cause: message) "this `{operator}` of constants: {cause}"
        "这个常数的 `{operator}` 运算：{cause}";
    varying_indices(name: text) "`{name}` with different numbers of indices" "下标个数不一致的 `{name}`";
    bad_index(index: quote, name: text) "`{index}` as an index of `{name}`" "作为 `{name}` 下标的 `{index}`";
    index_range(limit: count) "an index is a whole number from 0 to {limit}" "下标是 0 到 {limit} 的整数";
    element_needs_jump() "an element that has no value unless a jump is taken" "不经转移就没有值的元素";
    machine_needs_tac() "only three-address code can be written for the register machine" "只有三地址代码能生成寄存器机的目标代码";
    machine_limits(limit: count, explained_statements: count)
        "the register machine has 1 to {limit} registers, and takes at most {explained_statements} statements"
        "寄存器机有 1 到 {limit} 个寄存器，最多处理 {explained_statements} 条语句";
    no_machine_instruction() "the register machine has no instruction for this" "寄存器机没有相应的指令";
    machine_takes() "it takes one block of arithmetic, elements with one index, `read` and `write`"
        "它只处理由算术运算、一维数组元素、`read` 和 `write` 组成的一个基本块";
    named_as_register(name: text) "the variable `{name}` has the name of a register; rename it"
        "变量 `{name}` 与寄存器同名，请改名";
    other_arithmetic(arith: text) [option: Arith(arith)] "`{option}`" "`{option}`";
    parts() [split: Split] "`{split}`" "`{split}`";
    batch() [batch: Batch] "`{batch}`" "`{batch}`";
    batch_in_parts() [batch: Batch, split: Split] "`{batch} {split}`" "`{batch} {split}`";
    uniform_inputs() [uniform: Uniform] "`{uniform}`" "`{uniform}`";
}
