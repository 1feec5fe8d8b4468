//! The messages of this crate, in English and in Chinese.

crate::messages! {
    jump() "a jump" "转移语句";
    no_code() "the input holds no code to optimize" "输入中没有可优化的代码";
    did_you_mean(name: text) "did you mean `{name}`?" "是不是 `{name}`？";
    no_proof(cause: message) "not proved minimal: {cause}" "未能证明最少：{cause}";
    feature_left_out(feature: text) "dagopt was built without its feature `{feature}`" "构建 dagopt 时没有启用 `{feature}` 特性";
    not_a_name(name: quote) "`{name}` is not a name: a name is letters, digits and `_`"
        "`{name}` 不是名字：名字由字母、数字和 `_` 组成";
    variable_and_function(name: quote) "`{name}` is used both as a variable and as a function" "`{name}` 既被用作变量，又被用作函数";
    not_finite(number: text) "`{number}` is not finite" "`{number}` 不是有限的数";
    needs_index(array: quote) "an element of `{array}` needs an index" "`{array}` 的元素需要下标";
    bitwise_on_floats() "bitwise operators have no meaning in floating point" "浮点数不能做位运算";
    wrong_arity(name: text, wanted: count, plural: text, given: count)
        "`{name}` takes {wanted} argument{plural}, but has {given}" "`{name}` 需要 {wanted} 个参数，但给了 {given} 个";
    no_node_for(operator: text) "a list of nodes cannot hold `{operator}`" "结点列表不能表示 `{operator}`";
    taken_as_impure(names: message) [pure: Pure] "taken to have side effects: {names}« ({pure} names what has none)»"
        "假定有副作用：{names}«（没有副作用的可用 {pure} 指明）»";
    name_not_in_program(list: message, pattern: quote) "the {list} name `{pattern}` does not occur in the program"
        "程序中没有{list}名字 `{pattern}`";
    names_are_case_sensitive() "names are case-sensitive; part them with commas" "名字区分大小写，名字之间用逗号分隔";
    empty_range(low: text, high: text, pattern: quote) "no number lies in {low}..{high}, the range of `{pattern}`"
        "`{pattern}` 的范围 {low}..{high} 内没有任何数";
    lower_end_first() "write the lower end first" "请先写下界";
    taken_as_live(names: message, pattern: text) [dead: Dead(format_args!("{pattern}*"))]
        "taken as live afterwards: {names}« ({dead} makes them temporaries)»" "假定出口处活跃：{names}«（加 {dead} 可把它们当作临时变量）»";
    taken_as_dead(names: message) [live: Live] "taken as dead afterwards: {names}« ({live} names what is needed)»"
        "假定出口处不活跃：{names}«（可用 {live} 指明活跃变量）»";
    division_by_zero() "division by zero" "除以零";
    needs_integers() "this operator needs integers" "这个运算符要求整数";
    number_too_large() "the number is too large" "数太大";
    no_value_here() "this operation has no value here" "这个运算在此处没有定义";
    needs_tac() "this needs three-address code" "这需要三地址代码";
    not_a_number(text: quote) "`{text}` is not a number" "`{text}` 不是数";
    too_many_digits(limit: count) "this number has more than {limit} digits, which is the limit" "这个数超过了 {limit} 位的上限";
    not_an_integer(text: quote) "`{text}` is not an integer, and the arithmetic is integer" "`{text}` 不是整数，而当前是整数运算";
    too_large_for_floats(text: quote) "`{text}` is too large for floating point" "`{text}` 超出了浮点数的范围";
    fraction_over_zero(text: text) "`{text}` divides by zero" "`{text}` 除以了零";
    unknown_choice(text: text, what: message, choices: text) "`{text}` is not {what}; choose from {choices}"
        "`{text}` 不是{what}；可选：{choices}";
    an_arithmetic() "an arithmetic" "运算类型";
    an_input_notation() "an input notation" "输入记法";
    a_target() "a notation for code" "代码记法";
    a_level() "a level" "优化级别";
    an_algebra() "an algebra" "代数规则的名称";
    a_cost() "a cost" "代价的名称";
    a_precision() "a precision" "精度";
    a_graph_format() "a format for a graph" "图的格式";
    a_picture_style() "a picture style" "图的样式";
    a_language() "a language" "语言";
    an_explanation_format() "a format for an explanation" "讲解的格式";
    an_analysis() "an analysis" "分析的名称";
    cancelled() "the work was cancelled" "已取消";
    input_too_large(limit: count) "the input is larger than {limit} MiB, which is the limit" "输入超过了 {limit} MiB 的上限";
    increment_as_statement() "write `i = i + 1` as a statement of its own" "请把 `i = i + 1` 单独写成一条语句";
    verbatim(text: text) "{text}" "{text}";
    and_more(names: text, count: count) "{names} and {count} more" "{names} 及另外 {count} 个";
    error(message: message) "error: {message}" "错误：{message}";
    warning(message: message) "warning: {message}" "警告：{message}";
    note(message: message) "note: {message}" "说明：{message}";
    help(message: message) "help: {message}" "提示：{message}";
    label_defined_twice(name: quote) "the label `{name}` is defined twice" "标号 `{name}` 定义了两次";
    label_is_no_name(name: quote) "the label `{name}` is not a name" "标号 `{name}` 不是合法的名字";
    live() "live" "活跃的";
    not_live() "dead" "不活跃的";
    ranged() "ranged" "指定了范围的";
    bad_operand() "an operand is no earlier node with a value" "运算对象不是前面某个有值的结点";
    code(text: text) "`{text}`" "`{text}`";
}
