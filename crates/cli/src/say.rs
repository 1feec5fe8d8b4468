//! The messages of this crate, in English and in Chinese.

pub use dagopt_core::say::*;

dagopt_core::messages! {
    first() "first" "前者";
    second() "second" "后者";
    operations() "operations" "运算";
    instructions() "instructions" "语句";
    rounding() "rounding" "舍入误差";
    cost() "cost" "代价";
    too_long(cost: count, least: count) "too long: the second costs {cost}, and dagopt needs {least}"
        "不够简短：后者的代价是 {cost}，而 dagopt 只需 {least}";
    what_costs() "each operator, load, store and call costs 1 as it is written; in a loop it costs 10, and a product or a quotient 20"
        "按所写的代码计：每个运算、取数、存数和调用的代价是 1；在循环中是 10，循环中的乘除是 20";
    with_indent(message: message) "  {message}" "  {message}";
    second_minimal() "the second is minimal among the programs searched" "在所搜索的程序中，第二个程序的运算最少";
    second_not_proved_minimal() "the second is not proved minimal" "未能证明第二个程序的运算最少";
    second_not_minimal() "the second is not minimal" "第二个程序的运算不是最少的";
    which_is_which(first: text, second: text)
        "the first program is the exercise, {first}, and the second is the answer, {second}"
        "前者是题目 {first}，后者是答案 {second}";
    one_standard_input() "only one of the programs can come from standard input" "只能有一个程序来自标准输入";
    two_programs_needed() "`check` needs two programs: each a file, `-`, or `-e TEXT`"
        "`check` 需要两个程序：每个可以是文件、`-` 或 `-e 文本`";
    integer_division_differs() "this language does not divide as `--arith i32` and `--arith i64` do"
        "这种语言的除法与 `--arith i32` 和 `--arith i64` 不同";
    cannot_read(name: text, cause: message) "cannot read {name}: {cause}" "无法读取 {name}：{cause}";
    file_too_large(name: text, limit: count) "{name} is larger than {limit} MiB, which is the limit"
        "{name} 超过了 {limit} MiB 的上限";
    unknown_encoding(label: text) "`{label}` is not an encoding; try utf-8, gbk, big5 or utf-16le"
        "`{label}` 不是编码名；可以试试 utf-8、gbk、big5 或 utf-16le";
    wrong_encoding(name: text, line: count, encoding: text) "{name}:{line}: this is not {encoding} text"
        "{name}:{line}：这不是 {encoding} 编码的文本";
    name_the_encoding() "name the file's encoding, as in `--encoding gbk`" "请指明文件的编码，例如 `--encoding gbk`";
    answer() "answer" "答案";
    verdict() "verdict" "结论";
    as_short() "as short" "同样短";
    passes() "passes" "通过";
    detail() "detail" "详情";
    yes() "yes" "是";
    no() "no" "否";
    different() "different" "不等价";
    inaccurate() "inaccurate" "精度不足";
    proved() "proved" "已证明等价";
    tested() "tested" "未发现差异";
    minimal() "minimal among the programs searched" "在所搜索的程序中运算最少";
    unreadable() "unreadable" "无法读取";
    batch_needs_language() "`--batch` needs `--to c`, `--to fortran` or `--to rust`"
        "`--batch` 需要 `--to c`、`--to fortran` 或 `--to rust`";
    interrupted() "the search was interrupted; this is its best result so far" "搜索已中断，这是目前最好的结果";
    before() "before" "优化前";
    after() "after" "优化后";
    cannot_write(name: message, cause: message) "cannot write {name}: {cause}" "无法写入 {name}：{cause}";
    the_output() "the output" "输出";
    searching() "searching" "正在搜索";
    interrupt_hint() "Ctrl-C writes the best so far" "按 Ctrl-C 输出目前最好的结果";
    several_files() "several files need `--in-place`, `--diff` or `--check`" "处理多个文件需要 `--in-place`、`--diff` 或 `--check`";
    would_change(name: text) "{name} would change" "{name} 会被改动";
    cannot_list(cause: text) "cannot list the files: {cause}" "无法列出文件：{cause}";
    unknown_extension(name: text) "the extension of {name} names no language; give one with `--from`"
        "从 {name} 的扩展名看不出语言；请用 `--from` 指定";
    no_reader(name: text) "dagopt does not read the language of {name}; `--from tac` reads it as three-address code"
        "dagopt 不能读入 {name} 所用的语言；`--from tac` 可以把它按三地址代码读入";
    additions() "additions" "加减";
    multiplications() "multiplications" "乘法";
    divisions() "divisions" "除法";
    calls() "calls" "调用";
    other() "other" "其他";
    negations() "negations" "取负";
    memory() "memory" "访存";
    copies() "copies" "复写";
    not_found(cause: text) "{cause}" "文件或目录不存在";
    no_permission(cause: text) "{cause}" "没有权限";
    is_a_folder(cause: text) "{cause}" "这是一个目录";
    about(name: text, message: message) "{name}: {message}" "{name}: {message}";
}
