//! The messages of this crate, in English and in Chinese.

pub use dagopt_core::say::*;

dagopt_core::messages! {
    as_accurate() "as accurate: no input was found at which the second rounds much worse" "精度相当：没有找到使后者舍入误差大得多的输入";
    less_accurate(loss: message) "less accurate: in the second, {loss}" "精度更差：后者的 {loss}";
    loss(subject: text, value: real, exact: real, input: text) "{subject} is {value}, not {exact}, at{input}"
        "{subject} 得 {value}，应为 {exact}，输入：{input}";
    rounding_not_measured(what: message) "rounding errors cannot be measured in code with {what}" "代码含有{what}，无法测量舍入误差";
    side_effects() "side effects" "副作用";
    computed_array() "a computed array" "计算得到的数组";
    computed_index() "a computed index" "计算得到的下标";
    rounding_needs_reals() [arith_real: Arith("real")]
        "rounding errors are measured only in three-address code under `{arith_real}`"
        "只能测量 `{arith_real}` 下三地址代码的舍入误差";
    second_gives_no_value(name: quote) "the second program gives `{name}` no value" "后者没有给 `{name}` 赋值";
    no_twin_function(name: text) [second: Second] "{second} has no function `{name}` with the same types"
        "{second}没有类型相同的函数 `{name}`";
    in_function(name: text) "this is in the function `{name}`" "这出现在函数 `{name}` 中";
    looser_floats() [first: First, second: Second] "{second} lets floats round in ways that {first} may not"
        "{second}允许的浮点舍入方式比{first}多";
    flags_may_excuse() "the two differ in a way that the flags of their floats may or may not allow"
        "无法判断浮点标志是否允许两者的差别";
    the_run() "the run" "运行过程";

    differs_by_rounding() "the two differ only as much as rounding their constants would explain"
        "两者的差别很小，可能只是常数的舍入造成的";
    proved_equivalent() "equivalent: proved for every input" "等价：已对所有输入证明";
    proved_unless_overlap() "equivalent: proved for every input in which different names do not overlap in memory" "等价：已对不同名字的内存互不重叠的所有输入证明";
    other_parameters(these: text, those: text) [first: First, second: Second]
        "the parameters must have the same names and order, but {first} takes ({these}) and {second} ({those})"
        "参数的名字和次序必须相同，但{first}是 ({these})，{second}是 ({those})";
    local_and_result(name: text) "`{name}` is a result of one function and a local variable of the other; rename that variable"
        "`{name}` 在一个函数中是结果，在另一个中却是局部变量；请给该变量改名";
    proved_unless_undef() "equivalent: proved for every input but `undef`" "等价：已对 `undef` 以外的所有输入证明";
    undef_may_differ() "the two may differ there, since each use of `undef` can be another number; `noundef` rules it out"
        "`undef` 每次使用都可能取不同的值，因此两者在该输入下可能不同；`noundef` 可以排除它";
    no_difference_found(inputs: message) "no difference found on {inputs}: tested, not proved" "未发现差异：测试了 {inputs}，未经证明";
    long_runs_left_out(inputs: message) "left out: {inputs} on which a program ran too long, or its numbers grew too large"
        "另有 {inputs}未能比较：程序运行太久，或者数值变得太大";
    one_input() "1 input" "1 组输入";
    many_inputs(count: count) "{count} inputs" "{count} 组输入";
    empty_exercise() [first: First] "{first} has no code, so there is nothing to compare" "{first}没有代码，无从比较";
    not_modelled(what: text) "`check` does not model `{what}`" "`check` 不能处理 `{what}`";
    instruction_not_modelled() "`check` does not model this instruction" "`check` 不能处理这条指令";
    function_has_jumps() "only a function without jumps can be checked" "只有不含转移的函数才能核对";
    unusual_function(name: text) "`{name}` has vectors, a phi or its own rules for floats" "`{name}` 含有向量、phi 或特殊的浮点规则";
    arrays_may_overlap(name: text) "the arrays of `{name}` may overlap; declare them `noalias`" "`{name}` 的数组可能重叠；请加上 `noalias`";
    attribute_on_one_side(text: text) "only one of the two has `{text}`, which `check` does not model"
        "只有一个程序带有 `{text}`，而 `check` 不能处理它";
    attribute_may_excuse(text: text) "the two differ in a way that `{text}` may or may not allow" "无法判断 `{text}` 是否允许两者的差别";
    new_access() [first: First, second: Second] "{second} may access memory where {first} does not, or promise more about an access"
        "{second}可能访问{first}不访问的内存，或对某次访问作了更强的假定";
    may_be_poison() [first: First, second: Second]
        "{second} may be poison where {first} is not, or round what that only copies; with floats `check` cannot tell"
        "{second}可能在{first}正常时得到 poison，或对{first}只是复制的值作了舍入；含有浮点运算时 `check` 无法判断";
    array_of_two_types(name: text) "an array of `{name}` is accessed with two types" "`{name}` 的某个数组以两种类型访问";
    undefined_or_long() [first: First] "{first} has undefined behaviour, or is too long" "{first}的行为未定义，或者代码太长";
    undefined_behaviour() "has undefined behaviour" "行为未定义";
    any_input() "(any)" "（任意）";
    not_equivalent(subject: message, input: message, first: message, second: message)
        "not equivalent: {subject} differs\n  input:   {input}\n  first:   {first}\n  second:  {second}"
        "不等价：{subject} 不同\n  输入：{input}\n  前者：{first}\n  后者：{second}";
    notations_differ(first: text, second: text) "one program is in `{first}` and the other in `{second}`"
        "一个程序用 `{first}` 写成，另一个用 `{second}` 写成";
    arithmetics_differ(first: text, second: text) "one program computes in {first} and the other in {second}"
        "一个程序按 {first} 运算，另一个按 {second} 运算";
    nothing_compared(obstacle: message) "nothing could be compared: on every input tried, {obstacle}"
        "无法比较：对试过的每组输入，{obstacle}";
    input_must_stay(subject: text) [first: First, second: Second, live: Live("A,B")]
        "`{subject}` is an input of {first}, so {second} must leave it unchanged« ({live} names what is needed)»"
        "`{subject}` 是{first}的输入，{second}不得改变它«（可用 {live} 指明活跃变量）»";
    call_changes_all(name: text) [pure: Pure(name)]
        "a call of `{name}` is taken to read and change any array, and any variable but a temporary« ({pure} says that it does not)»"
        "假定调用 `{name}` 会读写任何数组和除临时变量以外的任何变量«（若非如此，请加 {pure}）»";
    first_fails(cause: message) [first: First] "{first} fails: {cause}" "{first}都出错：{cause}";
    ends_normally() "ends normally" "正常结束";
    fails(cause: message) "fails: {cause}" "出错：{cause}";
    still_running(count: count) "is still running after {count} statements" "执行 {count} 条语句后仍未结束";
    rounding_decides() "rounding decides the result" "结果取决于舍入";
    runs_too_long() "a program runs too long, or its numbers grow too large" "程序运行太久，或者数值变得太大";
    effect(number: count) "effect {number}" "第 {number} 个副作用";
    never_assigned(value: message) "{value} (it is never assigned)" "{value}（从未赋值）";
    no_such_name(name: quote) "`{name}` does not occur in the program" "程序中没有 `{name}`";
    no_main() "there is no function `@main`" "没有函数 `@main`";
    main_arguments(wanted: count, given: count) "`@main` takes {wanted} arguments, but {given} are given"
        "`@main` 需要 {wanted} 个参数，但给了 {given} 个";
    argument_misfit(text: quote, parameter: text) "`{text}` does not fit the type of `{parameter}`"
        "`{text}` 与 `{parameter}` 的类型不符";
    no_value(name: text) "`{name}` has no value" "`{name}` 没有值";
    pointer_for_number() "a pointer stands where a number should" "此处应为数，却是指针";
    not_a_pointer() "this is not a pointer" "这不是指针";
    freed_memory() "this memory has been freed" "这块内存已经释放";
    out_of_bounds() "the pointer is out of bounds" "指针越界";
    memory_not_freed() "some memory was not freed when the program ended" "程序结束时还有内存没有释放";
    calls_too_deep() "calls nest too deep" "调用嵌套太深";
    too_many_elements() "this many elements cannot be allocated" "无法分配这么多元素";
    not_an_allocation() "this pointer is not the start of an allocation" "这个指针不是所分配内存的起点";
    unwritten_memory() "this memory has not been written" "这块内存还没有写入过";
    not_a_character(code: text) "{code} is not a character" "{code} 不是字符";
    undefined_function(name: text) "`{name}` has no definition, so it cannot be run" "`{name}` 没有定义，无法运行";
    the_call(name: text) "the call of {name}" "调用 {name}";
    changed_at_call(changed: text, name: text) "{changed} at the call of {name}" "调用 {name} 时的 {changed}";
    nothing_to_read() "there is nothing left to read" "没有可读的输入了";
    give_values_to_read() "give a value for each `read`, in order" "请按顺序为每个 `read` 提供一个值";
    give_a_value(name: text) "give it one, as in `{name}=1`" "请给它一个值，例如 `{name}=1`";
    llvm_cannot_run() "LLVM IR cannot be run here; use `lli`, or compile it" "这里不能运行 LLVM IR；请用 `lli`，或先编译";
    with_values(event: message, values: text) "{event}: {values}" "{event}: {values}";
    nothing() "nothing" "无";
    unchanged() "unchanged" "未改变";
    with_note(message: message, note: message) "{message}\n  note: {note}" "{message}\n  说明：{note}";
}

pub fn inputs(count: usize) -> dagopt_core::Message {
    if count == 1 { one_input() } else { many_inputs(count) }
}
