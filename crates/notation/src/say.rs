//! The messages of this crate, in English and in Chinese.

pub use dagopt_core::say::*;

dagopt_core::messages! {
    not_bril_json(cause: text) "this is not Bril's JSON: {cause}" "这不是 Bril 的 JSON：{cause}";
    missing_member(key: text) "this object lacks a valid `{key}`" "这个对象缺少有效的 `{key}`";
    imports_unsupported() "imports are not supported" "不支持 import";
    unsupported_type(name: quote) "the type `{name}` is not supported" "不支持类型 `{name}`";
    too_many_pointer_types() "there are too many pointer types" "指针类型太多";
    two_types(name: quote) "`{name}` is given two different types" "`{name}` 被赋予了两种不同的类型";
    use_two_variables() "use two variables" "请使用两个变量";
    untyped(name: quote) "`{name}` is never defined with a type" "`{name}` 从未带类型定义";
    no_such_label(name: quote) "there is no label `.{name}`" "没有标号 `.{name}`";
    label_twice() "this label is defined twice" "这个标号定义了两次";
    constant_misfit() "this constant does not fit its type" "这个常数与它的类型不符";
    unsupported_operation(name: quote)
        "`{name}` is not supported: dagopt knows Bril's core, float, memory, char and bitcast operations"
        "不支持 `{name}`：dagopt 支持 Bril 的 core、float、memory、char 和 bitcast 运算";
    no_such_function(name: quote) "there is no function `@{name}`" "没有函数 `@{name}`";
    wrong_signature(name: text) "`{name}` has the wrong number or types of arguments, labels or results"
        "`{name}` 的参数、标号或结果的个数或类型不对";
    function_twice() "this function is defined twice" "这个函数定义了两次";
    text_ends() "the text ends" "文本已经结束";
    found(text: quote) "found `{text}`" "遇到了 `{text}`";
    expected(what: message, found: message) "expected {what}, but {found}" "此处应为{what}，但{found}";
    a_type() "a type" "类型";
    a_literal() "a number, a character, `true` or `false`" "数、字符、`true` 或 `false`";
    instruction_or_label() "an instruction, a label or `}}`" "指令、标号或 `}}`";
    an_operation() "an operation" "运算";
    variable_or_end() "a variable or `;`" "变量或 `;`";
    a_function() "a function, such as `@main {{`" "函数，例如 `@main {{`";
    a_parameter() "a parameter" "形参";
    colour_codes() "the text holds a terminal's colour codes" "文本中含有终端的颜色代码";
    turn_colours_off() "save it again with colours turned off" "请关闭颜色后重新保存";
    cannot_convert(notation: text, target: text) "a program in `{notation}` cannot be written as `{target}`"
        "`{notation}` 程序不能输出为 `{target}`";
    end_of_line() "the end of the line" "行尾";
    another_operand() "`,` and another operand" "`,` 和另一个运算对象";
    to_and_type() "`to` and a type" "`to` 和类型";
    wrong_types(name: text) "`{name}` does not work on these types" "`{name}` 不适用于这些类型";
    unclosed_bracket() "this bracket is never closed" "这个括号没有闭合";
    a_terminator() "`ret`, `br` or another instruction that ends the block" "`ret`、`br` 或其他结束基本块的指令";
    expected_after(what: message) "expected {what} after this" "这后面应有{what}";
    function_name() "the name of a function" "函数名";
    function_body() "the body of the function" "函数体";
    expected_number(number: count) "expected the number {number} here, or a name" "此处应为编号 {number} 或名字";
    defined_twice(name: quote) "`%{name}` is defined twice, or is no name" "`%{name}` 定义了两次，或者不是合法的名字";
    used_before_defined() "this value is used before it is defined" "这个值在定义之前就被使用";
    an_instruction() "an instruction" "指令";
    second_instruction() "a second instruction must begin on a line of its own" "第二条指令必须另起一行";
    lacks_operands() "this instruction lacks its operands, or has no value to name" "这条指令缺少运算对象，或者没有可命名的值";
    no_block_has_label() "no block has this label" "没有以此为标号的基本块";
    unclosed_quote() "this quote is never closed" "这个引号没有闭合";
    brackets_too_deep(limit: count) "brackets nest more than {limit} deep, which is the limit" "括号嵌套超过了 {limit} 层的上限";
    unmatched_bracket() "this bracket is unmatched" "这个括号没有配对";
    expected_before_line_end(what: message) "expected {what}, but the line ends" "此处应为{what}，但这一行已经结束";
    expected_before_text_end(what: message) "expected {what}, but the text ends" "此处应为{what}，但文本已经结束";
    expected_but_found(what: message, text: text) "expected {what}, but found `{text}`" "此处应为{what}，但遇到了 `{text}`";
    never_defined(name: text) "`%{name}` is never defined" "`%{name}` 从未定义";
    outside_function() "an instruction cannot stand outside a function" "指令不能出现在函数之外";
    a_declaration() "`define`, `declare`, a global, a type, attributes or metadata" "`define`、`declare`、全局量、类型、属性或元数据";
    a_value() "a value" "值";
    no_tac_equivalent() "three-address code has nothing that does the same" "三地址代码中没有与之对应的运算";
    no_readable_function() "the program has no function, or one that dagopt cannot look into"
        "程序没有函数，或含有 dagopt 无法分析的函数";
    several_functions() "the program has several functions" "程序有多个函数";
    choose_function() [name: Name] "choose one with `{name}`" "请用 `{name}` 选择一个";
    mixed_types(name: text) "`{name}` mixes floats with numbers of another type" "`{name}` 混用了浮点数和其他类型的数";
    unusual_function(name: text) "`{name}` has vectors, a phi or its own rules for floats" "`{name}` 含有向量、phi 或特殊的浮点规则";
    arrays_may_overlap(name: text) "the arrays of `{name}` may overlap" "`{name}` 的数组可能重叠";
    declare_restrict() "declare them `restrict` in C, or `noalias`" "请在 C 中把它们声明为 `restrict`，或加上 `noalias`";
    function_has_jumps() "only a function without jumps can be checked or written in another language"
        "只有不含转移的函数才能核对，或写成其他语言";
    integer_needs_whole() "`Integer` takes a whole number, as in `Integer(3)`" "`Integer` 的参数应为整数，例如 `Integer(3)`";
    round_with_floor() [impure_integer: Impure("Integer")]
        "round with `floor`, or name a function of your own with `{impure_integer}`"
        "取整请用 `floor`；若是自定义函数，请加 `{impure_integer}`";
    unanswered_question() "this `?` has no `:`" "这个 `?` 缺少 `:`";
    write_a_choice() "write a choice as `c ? a : b`" "条件选择应写成 `c ? a : b`";
    only_variables_have_addresses() "only a variable's address can be taken" "只能取变量的地址";
    address_of_element() "the address of `a[i]` is `a + i`" "`a[i]` 的地址是 `a + i`";
    two_operators() "two operators stand in a row" "两个运算符连在了一起";
    power_or_pointer() "write a power as `**`, and what `p` points to as `*p`" "乘方写成 `**`，`p` 所指的值写成 `*p`";
    cast() "a cast cannot be read, since all values have one type" "所有值的类型都相同，不能做类型转换";
    remove_cast() [arith: Arith] "remove it, and choose the type with `{arith}`" "请删去它，并用 `{arith}` 选择类型";
    nesting_too_deep(limit: count) "brackets and operators nest more than {limit} deep, which is the limit"
        "括号和运算符的嵌套超过了 {limit} 层的上限";
    indexed_property() "a property cannot be indexed" "属性不能带下标";
    assign_it_first() "assign it to a name first" "请先把它赋给一个变量";
    close_bracket(bracket: text) "add a `{bracket}`, or remove this bracket" "请补上 `{bracket}`，或删去这个括号";
    incomplete() "this statement is not complete" "这条语句不完整";
    write_missing_operand() "write the missing operand, or remove the operator" "请补上运算对象，或删去运算符";
    field_name() "the name of a field" "域名";
    fields_are_arrays() "`p->f` is read as `field_f[p]`: each field is an array, and the pointer is its index"
        "`p->f` 按 `field_f[p]` 处理：每个域是一个数组，指针是它的下标";
    choose_integer_arithmetic() [arith_i32: Arith("i32"), arith_i64: Arith("i64")]
        "choose `{arith_i32}` or `{arith_i64}`" "请选择 `{arith_i32}` 或 `{arith_i64}`";
    ambiguous_caret() "among integers, `^` could mean a power or an exclusive or" "整数运算中，`^` 既可能是乘方，也可能是异或";
    power_or_xor() "write `**` for a power, or `xor` for an exclusive or" "乘方请写 `**`，异或请写 `xor`";
    comma_outside_call() "a comma can only part the arguments of a function" "逗号只能用来分隔函数的参数";
    point_or_quadruple() "write a decimal point as `.`, and a quadruple as `(op, a, b, result)`"
        "小数点写成 `.`，四元式写成 `(op, a, b, result)`";
    unclosed_comment() "this comment is never closed" "这段注释没有结束";
    close_comment() "end it with `*/`" "请用 `*/` 结束它";
    braces() "braces have no meaning here" "此处不能用花括号";
    paste_without_function() "paste the statements without the function around them, and group with `(` and `)`"
        "请只粘贴语句，不要带外层函数；分组请用 `(` 和 `)`";
    unclear_root() "it is not clear how far this root extends" "无法确定这个根号的范围";
    write_sqrt() "write `sqrt(...)`" "请写成 `sqrt(...)`";
    expected_but_bar(what: message) "expected {what}, but found `|`" "此处应为{what}，但遇到了 `|`";
    abs_or_row() "write an absolute value as `abs(x)`, and a row of a table as `(op, a, b, result)`"
        "绝对值写成 `abs(x)`，表格的一行写成 `(op, a, b, result)`";
    stray_square_bracket() "square brackets can only follow the name of an array" "方括号只能跟在数组名之后";
    round_brackets() "group with `(` and `)`, and give each entry of a list or a matrix a statement of its own"
        "分组请用 `(` 和 `)`；列表或矩阵的每一项请单独写一条语句";
    increment() "`++` and `--` are not operators here" "这里没有 `++` 和 `--` 运算符";
    write_increment() "write `i = i + 1`" "请写成 `i = i + 1`";
    zero_byte() "the text holds a zero byte" "文本中含有零字节";
    try_utf_16() [encoding_utf_16le: Encoding("utf-16le")]
        "if the file is UTF-16 without a byte order mark, add `{encoding_utf_16le}`"
        "如果文件是不带 BOM 的 UTF-16，请加 `{encoding_utf_16le}`";
    stray_character(character: text) "the character `{character}` has no meaning here" "字符 `{character}` 在此处没有意义";
    remove_or_comment() "remove it, or begin a comment with `#`" "请删去它，或用 `#` 开始注释";
    expected_before_statement_end(what: message) "expected {what}, but the statement ends" "此处应为{what}，但语句已经结束";
    statements_run_together() "two statements run together here" "两条语句在这里连在了一起";
    part_statements() "put each on a line of its own, or end it with `;`" "请每行写一条，或用 `;` 分隔";
    missing_operator(found: text) "an operator is missing before `{found}`" "`{found}` 之前缺少运算符";
    write_product(found: text) "for a product, write `*` before `{found}`; begin a title or a remark with `#`"
        "如果是乘法，请在 `{found}` 前写 `*`；标题或说明请以 `#` 开头";
    unmatched(found: text) "this `{found}` is unmatched" "这个 `{found}` 没有配对";
    remove_or_open() "remove it, or add the opening bracket" "请删去它，或补上左括号";
    two_assignments() "a statement can have only one assignment" "一条语句只能有一次赋值";
    part_or_compare() "put each statement on a line of its own; to compare, write `==`" "请每行写一条语句；比较请写 `==`";
    stray_colon() "this `:` has no `?` before it" "这个 `:` 前面没有 `?`";
    choice_or_label() "write a choice as `c ? a : b`, and a label first in its line" "条件选择写成 `c ? a : b`；标号应写在行首";
    stray_comma() "a comma cannot stand here" "此处不能有逗号";
    write_point() "write a decimal point as `.`" "小数点请写成 `.`";
    an_operator() "an operator" "运算符";
    floor_division() "`//` begins a comment here, but in Python it divides and rounds down"
        "`//` 在这里表示注释，但在 Python 中是向下取整的除法";
    write_floor() "write `floor(a / b)`, or begin a comment with `#`" "请写成 `floor(a / b)`，或用 `#` 开始注释";
    ignored_type() "this type would be ignored, so a quotient would keep its fraction" "这个类型被忽略，因此商会保留小数部分";
    make_all_integers() [arith_i32: Arith("i32"), arith_i64: Arith("i64")]
        "`{arith_i32}` or `{arith_i64}` makes all values integers" "`{arith_i32}` 或 `{arith_i64}` 使所有值都是整数";
    integer_fraction() "this would be read as an exact fraction, but C divides integers and drops the remainder"
        "这里会按精确的分数处理，但 C 的整数除法会舍去余数";
    write_the_value() "write the value that you mean, as in `1.0/2` or `0`" "请写出本来要的值，例如 `1.0/2` 或 `0`";
    two_signs() "this would be read as two signs, and change no variable" "这里会按两个正负号处理，不会改变任何变量";
    preprocessor() "this would be read as a comment, so every branch would run and no macro be defined"
        "这里会按注释处理，因此每个分支都会执行，宏也不会定义";
    run_preprocessor() "run the preprocessor first, as in `cc -E -P`" "请先运行预处理器，例如 `cc -E -P`";
    continuation_mark() "this would be read as part of the formula, but in Fortran a mark in column 6 only continues the line"
        "这里会按算式的一部分处理，但在 Fortran 中第 6 列的字符只是续行标志";
    join_lines() "join the lines, and remove the marks" "请把这几行连起来，并删去续行标志";
    split_power() "this would be read as a pointer, but Fortran would join the two lines into `**`"
        "这里会按指针处理，但 Fortran 会把两行连成 `**`";
    keep_power_together() "keep `**` on one line" "请把 `**` 写在同一行";
    fortran_comment() "this would be read as a formula with `not`, but in Fortran `!` begins a comment"
        "这里会按逻辑非处理，但在 Fortran 中 `!` 表示注释";
    begin_comment() "begin a comment with `#`" "注释请以 `#` 开头";
    matlab_block_comment() "only this line would be read as a comment, but in MATLAB `%{{` begins a block of them"
        "只有这一行按注释处理，但在 MATLAB 中 `%{{` 开始一整段注释";
    use_block_comment() "put the block between `/*` and `*/`" "请把这一段放在 `/*` 和 `*/` 之间";
    power_tower() "this would be read as `a^(b^c)`, but MATLAB means `(a^b)^c`" "这里会按 `a^(b^c)` 处理，但在 MATLAB 中是 `(a^b)^c`";
    add_brackets() "add brackets" "请加上括号";
    chained_comparison()
        "this compares the 1 or 0 of another comparison, as C does, but Python and mathematics mean that both hold"
        "这里像 C 那样拿前一个比较的结果 1 或 0 再比较，但在 Python 和数学中表示两者都成立";
    write_and() "write `a < b and b < c`, or add brackets" "请写成 `a < b and b < c`，或加上括号";
    square_call() "this would be read as an array, but in Mathematica it is a function" "这里会按数组处理，但在 Mathematica 中它是函数";
    write_round_call() "write a call with round brackets, as in `sqrt(x)`" "函数调用请用圆括号，例如 `sqrt(x)`";
    label_and_formula() "this would be read as a label and a formula, and assign nothing" "这里会按标号加算式处理，没有赋值";
    write_assignment() "write an assignment with `:=` or `=`" "赋值请用 `:=` 或 `=`";
    transpose() "this would be read as an input of its own, but in MATLAB `'` transposes" "这里会按另一个输入处理，但在 MATLAB 中 `'` 表示转置";
    remove_prime() "remove the `'` from a number, or rename the input" "如果它是数，请删去 `'`；否则请改名";
    shadowed_constant() "this would be read as the variable with the same last name, which the program assigns"
        "这里会按同名变量处理，而程序给该变量赋了值";
    rename_constant() "rename the variable, or write the constant as a number" "请给变量改名，或把常数写成数值";
    or_read_as(help: message, name: text) [from: From(name)]
        "{help}«; or read the text in its own language, with `{from}`»" "{help}«；也可以用 `{from}` 按原语言读入»";
    or_keep_tac(help: message) [from: From("tac")] "{help}«. `{from}` reads it as it stands»" "{help}«。`{from}` 则照现在的写法读入»";
    other_language(language: text) "this looks like {language}, and not like three-address code" "这看起来是 {language}，而不是三地址代码";
    read_as(name: text) [from: From(name)] "paste only its assignments«, or read all of it with `{from}`»"
        "请只粘贴其中的赋值语句«，或用 `{from}` 整个读入»";
    caret_in_c() "this would be read as a power, but in C `^` is an exclusive or" "这里会按乘方处理，但在 C 中 `^` 是异或";
    llvm_instruction() "this would be read as a comment, but it is an instruction of LLVM IR" "这里会按注释处理，但它是 LLVM IR 的指令";
    put_in_function() "put the instructions in a `define`" "请把这些指令放进 `define`";
    lone_word() "this word stands alone, and is neither a statement nor a variable of the program" "这个词单独成句，既不是语句，也不是程序中的变量";
    label_or_comment() "end a label with `:`, and begin a title or a remark with `#`" "标号请以 `:` 结尾，标题或说明请以 `#` 开头";
    between_columns() "it is not clear to which column this belongs" "无法确定这部分属于哪一栏";
    column_in_remark() "this comment hides what looks like a statement of another column" "这条注释盖住的内容像是另一栏的语句";
    close_the_remark() "write the remark as `/* d1 */`, or give each statement a line of its own" "请把注释写成 `/* d1 */`，或让每条语句各占一行";
    div_in_tuple() "this would be read as `/`, which keeps the fraction, but Pascal's `div` drops it"
        "这里会按保留小数部分的 `/` 处理，但 Pascal 的 `div` 会舍去小数部分";
    slash_or_div() [arith_i32: Arith("i32")]
        "write `/` to keep the fraction; to drop it, write the statement `x = a div b`«, or choose `{arith_i32}`»"
        "保留小数部分请写 `/`；舍去小数部分请写语句 `x = a div b`«，或选择 `{arith_i32}`»";
    reversed_store() "the last slot would be read as the array, but the rest of the text suggests that the first is"
        "这里会把最后一项当作数组，但从其余部分看，第一项才是数组";
    array_last_or_first() [array_first: ArrayFirst]
        "write the store as `(=, x, _, a[i])`«, or read the array first with `{array_first}`»"
        "请把它写成 `(=, x, _, a[i])`«，或加 `{array_first}` 把第一项当作数组»";
    octal() "this would be read as a decimal number, but in C a leading zero makes it octal" "这里会按十进制数处理，但在 C 中以 0 开头的是八进制数";
    write_decimal() "write the value that you mean without the zero, as `10` or `8` for `010`" "请去掉开头的 0，写出本来要的值，例如把 `010` 写成 `10` 或 `8`";
    ignored_truncation() "this type would be ignored, so the variable would keep a fraction that C drops"
        "这个类型被忽略，因此变量会保留 C 要舍去的小数部分";
    truncate_or_declare() "round the value with `floor` or `ceil`, or declare the variable `double`" "请用 `floor` 或 `ceil` 取整，或把变量声明为 `double`";
    ignored_unsigned() "this type would be ignored, so a value could be negative where C wraps it around"
        "这个类型被忽略，因此在 C 会回绕的地方，值可能是负数";
    declare_signed() [arith_i64: Arith("i64")]
        "remove the type if nothing wraps«; or choose `{arith_i64}`, and mask each 32-bit value with `& 0xFFFFFFFF`»"
        "如果不会回绕，请删去这个类型«；否则请选择 `{arith_i64}`，并用 `& 0xFFFFFFFF` 截取每个 32 位的值»";
    stranded_label() "no label has this name, and the code under another label would never run" "没有这个标号，而另一个标号下的代码永远不会执行";
    name_label_or_exit() "name the label that you mean; to leave the program, write this label on the last line"
        "请写出本来要转向的标号；如果是要离开程序，请在最后一行写上这个标号";
    label_after_number() "write it after a statement's number, as in `(3) B2: x = y`" "请把它写在语句的编号之后，例如 `(3) B2: x = y`";
    early_end() "this would end the program, and the code after it would never run" "程序会在这里结束，后面的代码永远不会执行";
    label_or_halt() "end a label with `:`, or write `halt` if the program is to end here" "标号请以 `:` 结尾；如果确实要在这里结束，请写 `halt`";
    mistyped_label() "no label has this name, but one has nearly the same" "没有这个标号，但有一个标号与它几乎相同";
    spell_alike() "spell the two alike; case matters" "请把两处写得完全一样，注意大小写";
    numbered_temporary() "this would be read as a comment, and `#` before a number elsewhere as a constant" "这里会按注释处理，而别处数字前的 `#` 表示常数";
    name_temporary() "call temporaries `t1`, `t2` and so on" "临时变量请写成 `t1`、`t2` 等";
    jump_leaves(name: quote) "there is no label `{name}`, so this jump leaves the program" "没有标号 `{name}`，所以这条转移语句会离开程序";
    define_or_exit(name: quote) "if that is meant, write `{name}:` on the last line" "如果本意如此，请在最后一行写上 `{name}:`";
    numbers_out_of_order() "the statements run in the order in which they are written, and not in that of their numbers"
        "语句按书写的次序执行，而不是按编号的次序";
    whole_quotient() [arith_i32: Arith("i32")] "`a div b` is read as `(a - a % b) / b`« ({arith_i32} makes it one division)»"
        "`a div b` 按 `(a - a % b) / b` 处理«（选择 {arith_i32} 则只是一次除法）»";
    unknown_iloc(opcode: quote) "`{opcode}` is not an operation of ILOC that dagopt knows" "dagopt 不认识 ILOC 的 `{opcode}` 操作";
    iloc_memory() "ILOC's memory is read as the array `memory`, with one value at each address, and `@a` as the input `offset_a`"
        "ILOC 的内存按数组 `memory` 处理，每个地址存一个值；`@a` 按输入 `offset_a` 处理";
    number_twice(number: count) "two statements have the number {number}" "有两条语句的编号都是 {number}";
    number_each_statement() "give each statement a number of its own" "请给每条语句不同的编号";
    no_such_statement(number: count) "no statement has the number {number}, so a jump to it leaves the program"
        "没有编号为 {number} 的语句，转向它即离开程序";
    label_or_number() "a label or a statement number" "标号或语句编号";
    arrow_assigns_nothing() "`->` reads a field here, and assigns nothing" "这里的 `->` 表示取域，不是赋值";
    not_assignable(text: quote) "`{text}` cannot be assigned to" "不能给 `{text}` 赋值";
    use_square_brackets() "write an element of an array with square brackets, as in `a[i]`" "数组元素请用方括号，例如 `a[i]`";
    left_side() "the left side must be a name, an element `a[i]`, or `*p`" "左边必须是名字、数组元素 `a[i]` 或 `*p`";
    argument_count() "the number of arguments" "参数个数";
    product_or_element(name: text) "write `{name} * (...)` for a product or `{name}[...]` for an element, or rename one"
        "乘法请写 `{name} * (...)`，数组元素请写 `{name}[...]`，或者给其中一个改名";
    array_stands_last() [array_first: ArrayFirst]
        "the quadruple ([]=, x, i, a) is read as a[i] = x« ({array_first} reads the other order)»"
        "四元式 ([]=, x, i, a) 按 a[i] = x 处理«（另一种次序请加 {array_first}）»";
    must_be_name() "this must be a name" "此处必须是名字";
    write_quadruple() "write `(op, a, b, result)`, with `_` in an empty slot" "请写成 `(op, a, b, result)`，空位用 `_`";
    wrong_slots(count: count) "a quadruple has four slots, and this one has {count}" "四元式应有四项，这里有 {count} 项";
    not_a_quadruple_operator(sign: quote) "`{sign}` is not an operator of quadruples" "`{sign}` 不是四元式的运算符";
    wrong_operands(sign: text) "`{sign}` has the wrong number of operands" "`{sign}` 的运算对象个数不对";
    no_result_or_target() "this quadruple lacks its result or target" "这个四元式缺少结果或转移目标";
    no_earlier_triple() "no earlier triple with this number has a value" "前面没有这个编号且有值的三元式";
    wrong_triple_operands() "this triple has the wrong number of operands" "这个三元式的运算对象个数不对";

    value_with_two_types(name: quote, first: text, second: text) "`%{name}` has two types: {first} and {second}"
        "`%{name}` 有两种类型：{first} 和 {second}";
}
