//! The messages of this crate, in English and in Chinese.

pub use dagopt_core::say::*;

dagopt_core::messages! {
    bad_definition(definition: text) "`{definition}` does not define a type or a closed expression"
        "`{definition}` 定义的既不是类型，也不是带完整括号的表达式";
    bracket_definition() "put brackets around the value and each parameter, as in `SQ(x)=((x)*(x))`"
        "请给整个值和每个参数加上括号，例如 `SQ(x)=((x)*(x))`";
    name_language_or_preprocess() [from: From]
        "`{from}` names the language; a file that needs the preprocessor to parse must go through it first"
        "可用 `{from}` 指定语言；必须经过预处理才能解析的文件，请先预处理";
    cannot_parse() "this cannot be parsed" "这里无法解析";
    meaning_hidden(text: quote) "`{text}` may change what the rest means" "`{text}` 可能改变其余部分的含义";
    line_too_long() "code stands after column 72, which only some compilers read" "第 72 列之后有代码，只有部分编译器会读入";
    cannot_edit(text: quote) "`{text}` allows no change" "`{text}` 不允许改动";
    a_block() "a block" "一个语句块";
    the_function(name: text) "`{name}`" "`{name}`";
    left_whole(function: message, line: count, cause: message) "{function} is left alone; on line {line}, {cause}"
        "{function} 未改动；第 {line} 行：{cause}";
    text_left(line: count) "the text at line {line} cannot be parsed, and is left alone" "第 {line} 行处的文本无法解析，未改动";
    left_after_check(function: message) "{function} is left alone, because its new text did not pass the check"
        "{function} 的新文本未通过检查，因此未改动";
    not_known_real(function: message, names: message) [real: Real]
        "in {function}, operations on what is not known to be a real number are left: {names}« ({real} declares them)»"
        "{function} 中有些量不能确定是实数，相关运算保持原样：{names}«（可用 {real} 声明）»";
    may_overlap() [no_overlap: NoOverlap]
        "arrays with different names may overlap, so they are read again after a store« ({no_overlap} says that they do not)»"
        "名字不同的数组可能重叠，因此每次写入后都重新读取«（{no_overlap} 声明它们互不重叠）»";
    mathematica_not_rewritten() "Mathematica can be read, but not rewritten" "Mathematica 可以读入，但不能就地改写";
    use_opt_for_mathematica() [opt_command: Mathematica] "use `{opt_command}`"
        "请使用 `{opt_command}`";
    unknown_calls_and_macros(names: message) [pure: Pure, define: Define]
        "unknown calls and macros are left in place: {names}« ({pure} names what has no side effects, and {define} gives a macro)»"
        "未知的调用和宏保持原样：{names}«（{pure} 指明没有副作用的函数，{define} 给出宏）»";
    unknown_calls(names: message) [pure: Pure]
        "unknown calls are left in place: {names}« ({pure} names what has no side effects)»"
        "未知的调用保持原样：{names}«（{pure} 指明没有副作用的函数）»";
    name_one_function() [function: Function] "`{function}` must name one function of the text"
        "`{function}` 必须指定文本中的一个函数";
    functions_are(names: text) "it has {names}" "其中有 {names}";
    first_index_is_zero() "the first element of each array has the index 0 here" "这里每个数组的第一个元素的下标都是 0";
    optional_is_there() "every optional argument and result is taken to be there" "假定所有可选的参数和结果都存在";
    no_real_formula() "this is no formula of real numbers" "这不是实数的算式";
    index_before_first() "this index lies before the first element" "这个下标在第一个元素之前";
    local_index_computed() "the index of a local array must be a constant" "局部数组的下标必须是常数";
    unsigned() "unsigned integers wrap around, which dagopt's numbers do not" "无符号整数会回绕，而 dagopt 的数不会";
    declare_real() [real: Real] "if its type is a real number, name that type with `{real}`"
        "如果它的类型是实数，请用 `{real}` 指明该类型";
    formula_assigns() "a formula cannot change a variable" "算式不能改变变量";
    too_many_steps(limit: count) "loops and branches come to more than {limit} statements, which is the limit"
        "循环和分支展开后的语句超过了上限 {limit}";
    loop_not_constant() "a loop can be read only if it is short and its bounds are constants" "只能读入较短且上下界为常数的循环";
    use_rewrite() [rewrite_command: Rewrite]
        "`{rewrite_command}` optimizes the arithmetic around such a statement" "`{rewrite_command}` 可以优化这类语句前后的算术运算";
    not_straight_arithmetic() "this statement is no straight-line arithmetic" "这条语句不是顺序执行的算术运算";
    too_many_paths(limit: count) "branches that return come to more than {limit} paths, which is the limit"
        "带返回的分支展开后的路径超过了上限 {limit}";
    array_as_number(name: text) "`{name}` is used both as an array and as one number" "`{name}` 既用作数组，又用作单个的数";
    counter_changed() "a loop can be read only if its body leaves its counter and its bounds alone" "只能读入不改变计数器和上下界的循环";
    call_under_condition(name: text) [pure: Pure]
        "`{name}` may have side effects, so it cannot be called under a condition« ({pure} says that it has none)»"
        "`{name}` 可能有副作用，不能在条件之下调用«（{pure} 声明它没有副作用）»";
    computed_load_under_condition()
        "after an element is assigned under a condition, only elements with constant indices can be read there"
        "在条件之下给元素赋值之后，只能读取下标为常数的元素";
    keeps_state() "this variable keeps its value from one call to the next, which a block cannot" "这个变量在各次调用之间保留其值，基本块做不到";
    rounds_to_single() "this rounds to a narrower type, which dagopt's numbers do not" "这里会舍入到更窄的类型，而 dagopt 的数不会";
    name_taken(name: text) "this would be called `{name}` in the block, which is another name of the text"
        "它在基本块中会叫作 `{name}`，而文本中已有这个名字";
    no_single_number() "only numbers can be assigned, and this is no single number" "只能给数赋值，而这不是单个的数";
    computed_store_under_condition() "under a condition, only an element with constant indices can be assigned"
        "在条件之下，只能给下标为常数的元素赋值";
}
