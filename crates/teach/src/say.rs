//! The messages of this crate, in English and in Chinese.

dagopt_core::messages! {
    killed_mark() " (killed)" "（已注销）";
    live_in(before: text) "live in: {before}" "入口活跃：{before}";
    live_out(after: text) "live out: {after}" "出口活跃：{after}";
    back_edge(edge: text, blocks: text) "back edge {edge}, loop: {blocks}" "回边 {edge}，循环：{blocks}";
    idom(dominator: text) "idom {dominator}" "必经 {dominator}";
    edge_true() "true" "真";
    edge_false() "false" "假";
    flow_graph_title(count: count) "A flow graph of {count} blocks" "有 {count} 个基本块的流图";
    picture_too_large(count: count, things: message, limit: count)
        "the picture would have {count} {things}, and the limit is {limit}" "图中将有 {count} {things}，而上限是 {limit}";
    use_graphviz() [dag_command: Dot] "write DOT with `{dag_command}`, and draw that with Graphviz"
        "请用 `{dag_command}` 输出 DOT，再用 Graphviz 绘图";
    legend() "dashed: dead; bold: live afterwards" "虚线：无用结点；粗体：出口处活跃";
    graph_title(count: count) "A graph of {count} nodes" "有 {count} 个结点的图";
    building_the_dag() "Building the DAG" "构造 DAG";
    dag_before() "The DAG before" "化简前的 DAG";
    dag_after() "The DAG after" "化简后的 DAG";
    final_dag() "The DAG" "最终的 DAG";
    across_blocks() "Across blocks" "基本块之间的优化";
    rebuilt_code() "The rebuilt code" "由 DAG 重写的代码";
    operation_counts(before: count, now: count) "Operations: {before} before, {now} after."
        "运算次数：优化前 {before}，优化后 {now}。";
    algebra_guide()
        "Each result as it is written, and last as it is computed now. A name stands for its value just before that statement, and with ₀ for its value on entry."
        "每个结果先按原式写出，最后是现在的算法。名字表示它在该语句之前的值，带下标 ₀ 的表示入口处的值。";
    algebra() "Algebra" "代数化简";
    computed_once(text: text, count: count) "{text} is computed once, and {count} statements use it."
        "{text} 只计算一次，被 {count} 条语句引用。";
    what_is_shared() "What is then shared" "化简后共用的值";
    too_long_to_explain(count: count, limit: count)
        "the program has {count} three-address statements, and at most {limit} are explained"
        "程序有 {count} 条三地址语句，最多只能讲解 {limit} 条";
    use_dag() [dag_command: Dag] "`{dag_command}` shows the DAG of a program of any size"
        "`{dag_command}` 可以显示任意规模程序的 DAG";
    first_statement() "the first statement" "第一条语句";
    jump_target() "the target of a jump" "转移语句的目标";
    follows_jump() "follows a jump" "紧跟在转移语句之后";
    has_label() "has a label" "带有标号";
    basic_blocks() "Basic blocks" "划分基本块";
    leaders_header() "block|leader|why" "基本块|入口语句|原因";
    next_uses() "Names and next uses" "待用信息与活跃信息";
    next_uses_guide() "After each name: the statement that next uses its value, and whether it is live."
        "括号内依次是：下一次引用该值的语句，以及它是否活跃。";
    the_code() "The code " "这段代码";
    reads_and_defines(subject: text, reads: text, defines: text) "{subject}reads {reads} and defines {defines}."
        "{subject}引用 {reads}，定值 {defines}。";
    next_use(name: text, next: text) "{name} ({next}, live)" "{name} ({next}, 活)";
    live_unused(name: text) "{name} (-, live)" "{name} (-, 活)";
    dead_unused(name: text) "{name} (-, dead)" "{name} (-, 非活)";
    next_uses_header() "|statement|result|operands" "|语句|结果|运算对象";
    back() "← Back" "← 上一步";
    forward() "Forward →" "下一步 →";
    zoom_in() "Zoom in" "放大";
    zoom_out() "Zoom out" "缩小";
    all_steps() "All steps, for printing" "全部步骤（供打印）";
    before() "Before" "优化前";
    after() "After" "优化后";
    after_label(label: text) ", after {label}" "，在 {label} 之后";
    pruning() "Statements that no result needs are removed:" "删除任何结果都不需要的语句：";
    rebuilding() "Each block is rebuilt from its DAG:" "由各基本块的 DAG 重写代码：";
    hoisting() "What a loop does not change is moved out of it:" "把循环不变运算外提：";
    rotation() "A loop's test is repeated at its end, so that its body runs whenever it is entered:"
        "在循环末尾重复循环条件，使循环体在进入循环后至少执行一次：";
    joins() "What every path has computed is not computed again:" "每条路径上都已算出的值不再重复计算：";
    induction() "A product of an induction variable is kept up by additions, and takes that variable's place:"
        "强度削弱并删除归纳变量：";
    propagation() "Constants, copies and computed values are carried from block to block:" "在基本块之间传播常数、复写和已算出的值：";
    jumps() "Jumps are shortened, and code that cannot be reached is removed:" "化简转移语句，并删除不可达的代码：";
    passes_header() "before|after" "之前|之后";
    order_header() "order|node|Ershov number|with memory operands" "次序|结点|Ershov 数|可用内存操作数时";
    node_order() "The order of the nodes" "结点的计算次序";
    heuristic_guide()
        "The heuristic lists a node once all its parents are listed, and then its left child if it can. The nodes are computed in the reverse of that list, which is the order below. An Ershov number is how many registers the node takes as a tree, with no spill."
        "启发式排序：一个结点的父结点都已列出时就列出它，接着尽量列出它的最左子结点；按所得序列的逆序计算，即下表的次序。Ershov 数是把该结点当作树、不溢出地计算所需的寄存器个数。";
    code_in_written_order(count: count) "Machine code in the written order (registers: {count})"
        "按原次序生成的目标代码（{count} 个寄存器）";
    code_in_heuristic_order(count: count) "Machine code in the heuristic order (registers: {count})"
        "按启发式次序生成的目标代码（{count} 个寄存器）";
    instructions_and_spills(instructions: count, spills: count) "Instructions: {instructions}. Spills: {spills}."
        "指令 {instructions} 条，溢出 {spills} 次。";
    end_of_block() "(end of the block)" "（基本块出口）";
    machine_header() "statement|code|register descriptors|address descriptors" "语句|目标代码|寄存器描述符|地址描述符";
    folded(expression: text, value: text) "Folded {expression} to the constant {value}."
        "合并已知量：{expression} 得 {value}。";
    constant_leaf(id: text, label: text) "Created the leaf {id} for the constant {label}." "为常数 {label} 建立叶结点 {id}。";
    late_leaf(id: text, formula: text, label: text)
        "Created the leaf {id} for {formula}, the value that {label} has by now."
        "{label} 可能已被改变，为它此时的值 {formula} 建立叶结点 {id}。";
    input_leaf(id: text, label: text) "Created the leaf {id} for the value of {label}." "为 {label} 的值建立叶结点 {id}。";
    looked_up(text: text, id: text) "Looked up {text}: it is {id}." "查找 {text}：已有结点 {id}。";
    chosen(condition: text, id: text) "The condition is the constant {condition}, so the choice is {id}."
        "条件是常数 {condition}，所以选择 {id}。";
    found(id: text, formula: text) "Found {id} = {formula}: a common subexpression."
        "找到 {id} = {formula}：这是公共子表达式，不再建立新结点。";
    rewritten(id: text, formula: text) "By an identity, the value is that of {id} = {formula}."
        "由代数恒等式，其值就是 {id} = {formula}。";
    forwarded(store: text, id: text) "The store {store} put {id} into this element, so no load is needed."
        "{store} 已把 {id} 存入该元素，不必再取数。";
    killed_load(id: text, formula: text)
        "Killed {id} = {formula}: what it read may have changed, so it cannot be reused."
        "注销 {id} = {formula}：它读取的内容可能已被改变，不能再作为公共子表达式。";
    clobbered(id: text) "{id} may change any memory, and any variable that a pointer can reach."
        "{id} 可能改变任何数组元素，以及指针能访问的任何变量。";
    attached(name: text, id: text) "Attached {name} to {id}." "把 {name} 作为附加标识符标在 {id} 上。";
    attached_already(name: text, id: text) "{name} is on {id} already." "{name} 已经是 {id} 的附加标识符。";
    relabelled(name: text, from: text, id: text) "Relabelled: {name} moves from {from} to {id}."
        "把 {name} 从 {from} 的附加标识符中删去，改标在 {id} 上。";
    created(id: text, formula: text) "Created {id} = {formula}." "建立结点 {id} = {formula}。";
    dead_store() "Nothing reads what it stores." "它存入的值不会再被引用，是无用代码。";
    dead_unnamed() "No node uses it, and it has no name." "它没有父结点，也没有附加标识符，是无用代码。";
    dead_named(names: text) "No node uses it, and no name on it ({names}) is live." "它没有父结点，附加标识符 {names} 也不活跃，是无用代码。";
    remove_dead_root(id: text, formula: text) "Remove the dead root {id} = {formula}" "删除无用的根结点 {id} = {formula}";
    operator_number(part: count) "... its operator {part}" "……第 {part} 个运算";
    loops_header() "back edge|natural loop" "回边|自然循环";
    never_reached() "(never reached)" "（不可达）";
    dominators_header() "block|dominators" "基本块|必经结点集";
    blocks_header() "block|statements|successors|live in|live out" "基本块|语句|后继|入口活跃|出口活跃";
    live_sets_too_large(size: message) "the live sets are too large to list: {size}" "活跃变量集合太大，无法列出：{size}";
    too_many_live_names(blocks: count, names: count, limit: count)
        "{blocks} blocks times {names} names is more than {limit}" "{blocks} 个基本块乘 {names} 个名字超过了 {limit}";
    live_sets_too_long(limit: count) "they take more than {limit} MiB, which is the limit" "超过了 {limit} MiB 的上限";
    killed() "killed" "已注销";
    dead() "dead" "无用";
    nodes_header() "node|label|operands|names|" "结点|标记|运算对象|附加标识符|";
    none() "(none)" "（无）";
    block_names(reads: text, defines: text, live: text) "reads:    {reads}\ndefines:  {defines}\nlive:     {live}"
        "引用：{reads}\n定值：{defines}\n活跃：{live}";
    nodes() "nodes" "个结点";
    edges() "edges" "条边";
    blocks() "blocks" "个基本块";

    two_sentences(first: message, second: message) "{first} {second}" "{first}{second}";
    irreducible(from: text, to: text)
        "The flow graph is irreducible: {from} -> {to} closes a cycle, but {to} does not dominate {from}, so that cycle has several entries and is no natural loop."
        "这个流图是不可归约的：{from} -> {to} 构成环路，但 {to} 不是 {from} 的必经结点，所以该环路有多个入口，不是自然循环。";
    analyses_left_out(limit: count) "The analyses of data flow are left out past {limit} statements. Ask for one by its name."
        "程序超过 {limit} 条语句，这里略去数据流分析。可以单独选择某一种分析。";
    sets_too_long(limit: count) "the sets of this analysis take more than {limit} MiB, which is the limit" "这项分析的集合超过了 {limit} MiB 的上限";
    reaching_definitions() "Reaching definitions" "到达-定值分析";
    available_expressions() "Available expressions" "可用表达式分析";
    live_variables() "Live variables" "活跃变量分析";
    reaching_guide()
        "gen holds the last definition of each variable in a block, and kill all other definitions of the variables that it assigns. in is the union of out over the predecessors, and out = gen ∪ (in - kill). Every out starts as ∅."
        "gen 是块中各变量的最后一次定值，kill 是块中被赋值变量的所有其他定值。in 是各前驱的 out 的并集，out = gen ∪ (in - kill)。每个 out 的初值都是 ∅。";
    available_guide(all: text)
        "e_gen holds what a block computes and does not change afterwards, and e_kill what it changes and does not compute again. in is the intersection of out over the predecessors, and ∅ for the first block; out = e_gen ∪ (in - e_kill). Every out starts as all expressions: {all}."
        "e_gen 是块中算出且此后运算对象未改变的表达式，e_kill 是运算对象被改变且此后未重算的表达式。in 是各前驱的 out 的交集，第一个块的 in 是 ∅；out = e_gen ∪ (in - e_kill)。每个 out 的初值都是全部表达式：{all}。";
    live_guide()
        "use holds the variables that a block reads before it assigns them, and def those that it assigns. out is the union of in over the successors, and in = use ∪ (out - def). Every in starts as ∅, and the blocks are visited from last to first."
        "use 是块中定值之前被引用的变量，def 是块中被定值的变量。out 是各后继的 in 的并集，in = use ∪ (out - def)。每个 in 的初值都是 ∅，各块按从后往前的次序计算。";
    live_at_exit(names: text) "Live at EXIT: {names}." "出口处活跃：{names}。";
    possible_definitions()
        "c1, c2, ... are calls and stores through pointers. Each may define any variable but a temporary, and kills nothing. The chains leave out what a call or a pointer reads."
        "c1、c2 等是过程调用或通过指针的赋值：它们可能给临时变量以外的任何变量定值，但不注销任何定值。各条链不含被调过程中的引用和通过指针的引用。";
    calls_reach_variables() "A call or a pointer may reach any array, and any variable but a temporary."
        "过程调用和指针可能访问任何数组，以及临时变量以外的任何变量。";
    code_header() "block||statement|successors" "基本块||语句|后继";
    pass(number: count) "Pass {number}:" "第 {number} 遍：";
    last_pass(number: count, side: text) "Pass {number} changes no {side} set, so this is the fixed point:" "第 {number} 遍中 {side} 不再改变，已到达不动点：";
    pass_header() "block|in|out" "基本块|in|out";
    the_solution() "All the sets:" "全部集合：";
    solution_header(sets: text) "block|{sets}|in|out" "基本块|{sets}|in|out";
    use_definition_chains() "Use-definition chains. ENTRY is the value that the variable has at the start."
        "引用-定值链（ud 链）。ENTRY 表示变量在入口处的值。";
    uses_header() "statement|variable|definitions" "语句|变量|定值";
    definition_use_chains() "Definition-use chains. EXIT means that the value is live at the end." "定值-引用链（du 链）。EXIT 表示该值在出口处活跃。";
    definitions_header() "definition|variable|uses" "定值|变量|引用";

    interference_graph() "The interference graph" "冲突图";
    interference_title(count: count) "An interference graph of {count} variables" "有 {count} 个变量的冲突图";
    too_many_variables(count: count, limit: count) "the interference graph would have {count} variables, and the limit is {limit}"
        "冲突图将有 {count} 个变量，而上限是 {limit}";
    interference_guide()
        "Two variables interfere if one is live just after the other is assigned, or if both are live at the start. A copy does not make its two sides interfere, and a call may assign any but a temporary. Arrays stay in memory."
        "一个变量被定值之后另一个变量活跃，或者两者在入口处都活跃，则两者冲突。复写语句不使它的两边冲突；过程调用可能给临时变量以外的任何变量定值。数组留在内存中。";
    interference_header() "variable|register|interferes with" "变量|寄存器|与之冲突的变量";
    in_memory() "memory" "内存";
    simplify_guide(count: count)
        "To colour it with {count} registers, remove a variable that has fewer than {count} neighbours left, again and again. If there is none, remove the one with the most."
        "用 {count} 个寄存器着色：反复删去剩余邻居少于 {count} 个的变量；如果没有，就删去邻居最多的一个。";
    removals_header() "removed|neighbours left|" "删去|剩余的邻居|";
    may_spill() "may be spilled" "可能溢出";
    select_guide() "Put them back in the reverse order. Each takes the first register that no neighbour has."
        "按相反的次序放回各变量，每个变量取邻居都未占用的第一个寄存器。";
    choices_header() "variable|its neighbours have|register" "变量|邻居已占用|寄存器";
    spilled() "spilled" "溢出";
    search_does_better() "This order spills without need. The first table has a colouring that a search found." "按这个次序会有不必要的溢出。第一张表给出的是搜索得到的着色。";
    least_registers(count: count) "The least number of registers is {count}." "最少需要 {count} 个寄存器。";
    all_interfere(names: text) "No fewer will do, since {names} all interfere with one another." "{names} 两两冲突，所以不能更少。";
    fewer_were_tried() "Every colouring with fewer was tried, and fails." "已试遍用更少寄存器的着色，都不成立。";
    registers_between(needed: count, enough: count) "The least number of registers lies from {needed} to {enough}; the search ended before it was settled."
        "最少需要的寄存器个数在 {needed} 到 {enough} 之间；搜索在确定之前已经结束。";

    optimizing_loops() "Optimizing the loops" "循环优化";
    loops_need_tac() "These steps are told only for three-address code." "只有三地址代码才有这些步骤。";
    no_loop() "The code has no natural loop." "这段代码没有自然循环。";
    loops_guide() "Inner loops come first, and each step starts from the code that the last one left." "先处理内层循环，每一步都从上一步得到的代码开始。";
    more_loops(told: count, count: count) "Only {told} of the {count} loops are told." "共有 {count} 个循环，这里只讲解其中 {told} 个。";
    step_of_loop(blocks: text, title: message) "The loop {{{blocks}}}: {title}" "循环 {{{blocks}}}：{title}";
    code_motion() "code motion" "代码外提";
    no_invariant() "No statement is invariant." "没有循环不变运算。";
    invariant(statement: text) "{statement} is invariant, since the loop changes none of its operands." "{statement} 是不变运算，因为循环不改变它的运算对象。";
    invariant_by(statement: text, name: text) "{statement} is invariant, since only an invariant statement gives {name} its value."
        "{statement} 是不变运算，因为 {name} 的值只来自一个不变运算。";
    moves(name: text, reason: message) "It moves before the loop: nothing else there assigns {name}, no use there sees an older {name}, and {reason}."
        "把它外提到循环的前置结点：循环中没有 {name} 的其他定值，{name} 的引用都只有这个定值能到达，而且{reason}。";
    dominates_exits() "its block dominates every exit" "它所在的块是所有出口的必经结点";
    not_needed_where_skipped(name: text) "{name} is dead wherever the loop can be left without running it" "不经过它就离开循环时 {name} 不活跃";
    stays_because(reason: message) "It stays, since {reason}." "但不能外提，因为{reason}。";
    assigned_elsewhere(name: text) "something else in the loop may assign {name} too" "循环中还有 {name} 的其他定值";
    may_be_skipped(name: text) "its block does not dominate every exit, and {name} is live after the loop" "它所在的块不是所有出口的必经结点，而 {name} 在循环之后活跃";
    older_value_used(name: text) "a use in the loop may see the value that {name} had before" "循环中对 {name} 的某个引用还有其他定值能到达";
    only_a_choice_needs_it() "it can fail, which does no harm only beside the choice that reads it" "它可能出错，只有留在引用它的条件选择旁边才无妨";
    may_fail() "it can fail, and the loop does not always run it" "它可能出错，而循环不一定执行它";
    operand_stays(name: text) "the statement that gives {name} stays" "给 {name} 定值的语句没有外提";
    induction_variables() "induction variables" "归纳变量";
    copy_joined(first: text, second: text, joined: text) "{first} and {second} are together {joined}." "{first} 和 {second} 合起来就是 {joined}。";
    basic_variable(name: text, increments: text) "{name} is a basic induction variable: the loop changes it only by {increments}."
        "{name} 是基本归纳变量：循环中只有 {increments} 改变它。";
    derived_variable(name: text, basic: text, formula: text) "{name} is an induction variable in the family of {basic}: it is {formula}."
        "{name} 是与 {basic} 同族的归纳变量，等于 {formula}。";
    no_induction_variable() "No variable changes only by statements such as i = i + 1, so there is no basic induction variable."
        "没有哪个变量只由 i = i + 1 这样的语句改变，所以没有基本归纳变量。";
    no_float_induction() "Floats are not taken for induction variables, since repeated sums round differently from a product."
        "浮点数不作为归纳变量，因为反复相加与相乘的舍入不同。";
    strength_reduction() "strength reduction" "强度削弱";
    kept_up(name: text, formula: text, additions: text, basic: text) "{name} is set to {formula} before the loop, and {additions} keeps it so after each change of {basic}."
        "在循环之前把 {name} 置为 {formula}，每次 {basic} 改变之后用 {additions} 保持这个关系。";
    goes(statement: text) "So {statement} goes." "于是删去 {statement}。";
    becomes(statement: text, copy: text) "So {statement} becomes {copy}." "于是 {statement} 改为 {copy}。";
    counter_shared(statement: text, copy: text, name: text) "{name} holds that product already, so {statement} becomes {copy}."
        "{name} 中已有这个乘积，所以 {statement} 改为 {copy}。";
    elimination() "eliminating induction variables" "删除归纳变量";
    dead_in_loop(statement: text) "Nothing needs the value of {statement}, so it goes." "{statement} 的值不再被引用，删去。";
    live_after_loop(name: text) "{name} stays, since it is live after the loop." "{name} 在循环之后活跃，不能删除。";
    still_used(name: text, statement: text) "{name} stays, since {statement} needs it." "{statement} 还要引用 {name}，所以不能删除它。";
    order_not_kept(name: text) "{name} stays for the tests, since a product may wrap or change sign, and then compare differently."
        "乘积可能溢出或变号，比较的结果会不同，所以循环条件仍用 {name}。";
    test_replaced(old: text, new: text, name: text, formula: text) "Since {name} is {formula}, the test {old} becomes {new}."
        "因为 {name} 等于 {formula}，把循环条件 {old} 变换为 {new}。";
    eliminated(name: text, increments: text) "Nothing needs {name} any more, so {increments} goes." "{name} 不再被引用，删去 {increments}。";
}
