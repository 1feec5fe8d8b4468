// The page's own text, in English and in Chinese.

/** @type {Record<string, [string, string]>} */
const WORDS = {
  tagline: ["Straight-line code, its DAG, and the smallest code that does the same", "基本块的 DAG 与局部优化"],
  examples: ["Examples…", "示例…"],
  share: ["Copy link", "复制链接"],
  copy: ["Copy", "复制"],
  copied: ["Copied.", "已复制。"],
  notCopied: ["The browser did not allow copying.", "浏览器不允许复制。"],
  badLink: ["This link is damaged, or comes from a later version of the page.", "链接已损坏，或来自更新版本的页面。"],
  cutLink: ["This link is cut off, so its text may be incomplete.", "链接被截断，其中的文本可能不完整。"],
  badFields: ["This link has fields that are not understood, which keep their defaults: #.", "链接中有无法识别的字段，已使用默认值：#。"],
  longLink: ["The text is too long for a link. Save it as a file instead.", "文本太长，无法放入链接。请保存为文件。"],
  open: ["Open…", "打开…"],
  save: ["Save", "保存"],
  saveSteps: ["↓ Save these steps as a page", "↓ 把步骤保存为网页"],
  notText: ["# is not UTF-8 text. Save it as UTF-8, or paste its text.", "# 不是 UTF-8 文本。请另存为 UTF-8，或直接粘贴其内容。"],
  looksLike: ["This looks like #.", "这看起来是#。"],
  readAs: ["Read it as #", "按#读入"],
  again: ["Run again", "重新运行"],
  asm: ["register machine", "寄存器机器"],
  registers: ["Registers", "寄存器"],
  wrt: ["Derivatives by", "对…求导"],
  prove: ["Prove minimal", "证明最优"],
  isMinimal: ["It is minimal, too.", "而且运算次数最少。"],
  optimizedDag: ["DAG of the optimized code", "优化后代码的 DAG"],
  across: ["Width of the code", "代码区的宽度"],
  down: ["Height of your code", "输入区的高度"],
  source: ["Your code", "输入代码"],
  optimized: ["Optimized code", "优化后的代码"],
  settings: ["Settings", "设置"],
  from: ["Input", "输入"],
  tac: ["three-address", "三地址代码"],
  level: ["Level", "级别"],
  level0: ["-O0 translate", "-O0 仅翻译"],
  level1: ["-O1 textbook", "-O1 教科书"],
  level2: ["-O2 algebra", "-O2 代数化简"],
  level3: ["-O3 search", "-O3 搜索"],
  arith: ["Arithmetic", "运算"],
  real: ["exact", "精确"],
  algebra: ["Algebra", "代数"],
  stable: ["keep accuracy", "保持精度"],
  everyLaw: ["every law", "不限"],
  to: ["Output", "输出"],
  same: ["as typed", "同输入"],
  quad: ["quadruples", "四元式"],
  triple: ["triples", "三元式"],
  style: ["Style", "画法"],
  dragon: ["Dragon Book", "龙书"],
  chinese: ["Chinese textbooks", "国内教材"],
  live: ["Live afterwards", "出口处活跃"],
  view: ["View", "视图"],
  dag: ["DAG", "DAG"],
  tree: ["Tree and DAG", "语法树与 DAG"],
  trees: ["Syntax tree", "语法树"],
  steps: ["Step by step", "逐步构造"],
  flow: ["Flow graph", "流图"],
  analysis: ["Data flow", "数据流分析"],
  reaching: ["Reaching definitions", "到达-定值"],
  available: ["Available expressions", "可用表达式"],
  liveVariables: ["Live variables", "活跃变量"],
  loops: ["Optimizing the loops", "循环优化"],
  interference: ["Interference and registers", "冲突图与寄存器"],
  check: ["Check my answer", "检查答案"],
  answer: ["Your optimized code. Temporaries and order are up to you.", "写下你优化后的代码。临时变量和语句顺序不限。"],
  yours: ["Your answer", "你的答案"],
  original: ["The original", "原代码"],
  stage: ["Picture. Arrow keys pan; plus, minus and 0 zoom.", "图。方向键平移，加号、减号和 0 缩放。"],
  zoomIn: ["Zoom in", "放大"],
  zoomOut: ["Zoom out", "缩小"],
  fit: ["Fit", "适应"],
  working: ["Working…", "正在计算…"],
  cancel: ["Cancel", "取消"],
  cancelled: ["Cancelled. These results are from before.", "已取消。显示的是之前的结果。"],
  line: ["Line #: ", "第 # 行："],
  operations: ["operations", "运算"],
  additions: ["additions", "加减"],
  multiplications: ["multiplications", "乘法"],
  divisions: ["divisions", "除法"],
  calls: ["calls", "调用"],
  other: ["other", "其他"],
  negations: ["negations", "取负"],
  memory: ["loads and stores", "存取"],
  copies: ["copies", "复写"],
  instructions: ["statements", "语句"],
  "ring.tac": ["Area of a ring", "圆环面积"],
  "expression.tac": ["One expression", "一个表达式"],
  "reassign.tac": ["Reassigned names", "重新赋值"],
  "dead.tac": ["Dead roots", "无用代码"],
  "arrays.tac": ["A store kills a load", "数组赋值注销结点"],
  "calls.tac": ["A call", "过程调用"],
  "quadruples.tac": ["Quadruples", "四元式"],
  "chinese.tac": ["Chinese names", "中文变量名"],
  "factor.tac": ["Factoring", "提取公因式"],
  "choice.tac": ["Choices", "条件选择"],
  "loop.tac": ["A loop", "循环"],
  "quicksort.tac": ["Quicksort", "快速排序"],
  "squares.bril": ["Bril", "Bril"],
  "polynomial.ll": ["LLVM IR", "LLVM IR"],
};

let column = 0;

/** A key with no entry stands for itself. @param {string} key @param {unknown} filling what stands for `#` */
export const word = (key, filling = "") => (WORDS[key]?.[column] ?? key).replace("#", () => String(filling));

/** The keys, in the order above; those with no entry come last. @param {string[]} keys */
export const inOrder = (keys) => [...new Set([...Object.keys(WORDS).filter((key) => keys.includes(key)), ...keys])];

/** Rewrites each element that names its text in `data-word`, or its label in `data-label`. @param {string} language */
export function translate(language) {
  const tag = language === "zh" ? "zh-Hans" : "en";
  if (document.documentElement.lang === tag) return;
  document.documentElement.lang = tag;
  column = language === "zh" ? 1 : 0;
  for (const part of document.querySelectorAll("[data-word]")) part.textContent = word(part.getAttribute("data-word") ?? "");
  for (const part of document.querySelectorAll("[data-label]")) part.ariaLabel = word(part.getAttribute("data-label") ?? "");
}
