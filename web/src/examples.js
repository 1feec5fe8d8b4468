// The examples, and the settings that show each best.

import { notationOfFile } from "./files.js";
import { DEFAULTS } from "./state.js";
import { inOrder } from "./words.js";

export const FIRST_EXAMPLE = "ring.tac";
export const EXAMPLE_NAMES = inOrder(Object.keys(EXAMPLES));


/** @type {Record<string, Partial<State>>} */
const SETTINGS = {
  "expression.tac": { view: "tree" },
  "factor.tac": { level: "2", view: "tree" },
  "loop.tac": { view: "flow" },
  "quicksort.tac": { level: "2", view: "flow" },
  "squares.bril": { level: "2" },
  "polynomial.ll": { level: "2" },
};

/** The comment on the first line of each example, in Chinese. @type {Record<string, string>} */
const COMMENTS = {
  "arrays.tac": "j 可能等于 i，所以数组赋值注销了第一次取值的结点。",
  "calls.tac": "调用可能改变 a 和 b，所以它们的和要重新计算。",
  "choice.tac": "只有被选中的操作数才必须有定义。",
  "dead.tac": "删除无用的根 e 之后，c 也成了无用的根。",
  "expression.tac": "一个带公共子表达式的表达式。比较它的语法树和 DAG。",
  "factor.tac": "代数化简（-O2）找到一个乘积和一个共用的和。",
  "loop.tac": "点积：三个基本块，其中一个是循环。",
  "quadruples.tac": "输入四元式，输出也是四元式。",
  "quicksort.tac": "龙书的快速排序。-O2 做强度削弱，并删除归纳变量 i 和 j。",
  "reassign.tac": "b+c 出现了两次，但其间 b 已改变；a-d 才是公共子表达式。",
  "ring.tac": "合并已知量，R+r 只计算一次，第一次给 B 的值从未被引用。",
  "squares.bril": "求 1 到 n 的平方和，写法如同简单的前端所生成。",
  "polynomial.ll": "同一个和出现三次，还有一个入口块已算过的乘积。",
};

/** @param {string} name @param {State} state @returns {State} */
export function example(name, { language, style, view, to, registers }) {
  const from = notationOfFile(name);
  const comment = language === "zh" && COMMENTS[name];
  const source = comment ? EXAMPLES[name].replace(/^([#;] ).*/, `$1${comment}`) : EXAMPLES[name];
  return { ...DEFAULTS, language, style, registers, source, from, to: from === "tac" ? to : "same", view: view === "flow" ? "dag" : view, ...SETTINGS[name] };
}
