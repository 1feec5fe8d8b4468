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
}
