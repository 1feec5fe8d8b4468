//! Random three-address code. Few names and small constants make values collide, which is where faults hide.

use dagopt_core::{Arith, Random};

const NAMES: [&str; 9] = ["a", "b", "c", "d", "x", "y", "t1", "t2", "t3"];
const RELATIONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];
/// Begins a program whose blocks leave algebra nothing to do.
pub const SIMPLE: &str = "// simple\n";

pub struct Generator {
    pub random: Random,
    arith: Arith,
    /// How many of [`NAMES`] are in use, counted from each end.
    breadth: usize,
    arrays: bool,
    pointers: bool,
    calls: bool,
    choices: bool,
    /// Expressions that have been written, to be written again.
    written: Vec<String>,
    /// How many labels and counters have been made.
    made: usize,
}

impl Generator {
    pub fn new(seed: u64, arith: Arith) -> Generator {
        let mut random = Random::new(seed);
        let [arrays, pointers, calls, choices] = [50, 25, 35, 40].map(|chance| random.percent(chance));
        Generator {
            breadth: 2 + random.below(5),
            random,
            arith,
            arrays,
            pointers,
            calls,
            choices,
            written: Vec::new(),
            made: 0,
        }
    }

    fn is_integer(&self) -> bool {
        self.arith.ty().is_int()
    }

    fn name(&mut self) -> &'static str {
        let index = self.random.below(self.breadth);
        if self.random.percent(75) { NAMES[index] } else { NAMES[NAMES.len() - 1 - index / 2] }
    }

    fn constant(&mut self) -> &'static str {
        match self.arith {
            _ if self.random.percent(80) => self.random.pick(&["0", "1", "1", "2", "2", "3", "4", "(-1)", "(-2)"]),
            Arith::I32 => self.random.pick(&["31", "32", "33", "255", "2147483647", "(-2147483648)"]),
            Arith::I64 => self.random.pick(&["63", "64", "65", "9223372036854775807", "(-9223372036854775808)"]),
            _ => self.random.pick(&["0.5", "0.1", "1.5", "(1/3)", "(-0.0)", "1e16", "7"]),
        }
    }

    fn leaf(&mut self) -> String {
        if self.random.percent(78) { self.name() } else { self.constant() }.to_owned()
    }

    fn element(&mut self) -> String {
        let index = |this: &mut Self| if this.random.percent(50) { this.random.pick(&["0", "1"]) } else { this.name() };
        match self.random.below(10) {
            0 => format!("m[{}][{}]", index(self), index(self)),
            1 => format!("w[{}]", index(self)),
            2 => format!("u[{}]", self.expression(1)),
            _ => format!("{}[{}]", self.random.pick(&["u", "u", "v"]), index(self)),
        }
    }

    fn operator(&mut self) -> &'static str {
        let bitwise = match self.arith {
            Arith::Real => 2,
            Arith::I32 | Arith::I64 => 30,
            _ => 0,
        };
        match self.random.below(100) {
            _ if self.random.percent(bitwise) => self.random.pick(&["&", "|", "xor", "&", "|", "<<", ">>"]),
            0..6 => "/",
            6..8 => "%",
            8..14 => self.random.pick(&RELATIONS),
            _ => self.random.pick(&["+", "+", "-", "*"]),
        }
    }

    fn expression(&mut self, depth: usize) -> String {
        let Some(below) = depth.checked_sub(1) else { return self.leaf() };
        let text = match self.random.below(100) {
            0..12 if !self.written.is_empty() => return self.written[self.random.below(self.written.len())].clone(),
            12..22 => return self.leaf(),
            22..34 if self.arrays => self.element(),
            34..40 if self.pointers => format!("(*{})", self.random.pick(&["p", "q"])),
            40..43 if self.calls => format!("f({})", self.expression(below)),
            43..45 if self.calls => format!("g({}, {})", self.expression(below), self.expression(below)),
            45..47 if self.calls => "o.size".to_owned(),
            47..52 => format!("(-{})", self.expression(below)),
            52..54 => format!("keep({})", self.expression(depth)),
            54..57 => format!("({} ** {})", self.expression(below), self.random.pick(&["0", "1", "2", "3", "5", "-1"])),
            57..59 => format!("{}({})", self.random.pick(&["abs", "floor", "cos", "sin"]), self.expression(below)),
            59..61 => format!("{}({}, {})", self.random.pick(&["min", "max"]), self.leaf(), self.expression(below)),
            61..63 if self.is_integer() => format!("({}{})", self.random.pick(&["~", "!"]), self.expression(below)),
            63..75 if self.choices => self.choice(below),
            _ => format!("({} {} {})", self.expression(below), self.operator(), self.expression(below)),
        };
        self.remember(text)
    }

    /// Often a guard, whose arm fails wherever it is not chosen.
    fn choice(&mut self, depth: usize) -> String {
        let (a, b, c, name) = (self.expression(depth), self.expression(depth), self.expression(depth), self.name());
        match self.random.below(8) {
            0 | 1 => format!("({name} != 0 ? {} : {b})", self.remember(format!("({a} / {name})"))),
            2 => format!("({a} == 0 ? {b} : {c} % {a})"),
            3 => format!("({a} {} {b})", self.random.pick(&["&&", "||", "and", "or"])),
            4 => format!("(not {name} {} {a} ? {b} : 0)", self.random.pick(&RELATIONS)),
            _ => format!("({} ? {b} : {c})", self.remember(format!("({name} > {a})"))),
        }
    }

    fn remember(&mut self, text: String) -> String {
        self.written.extend((text.len() < 100).then(|| text.clone()));
        text
    }

    fn statement(&mut self) -> String {
        let depth = self.random.pick(&[0, 1, 1, 1, 1, 2, 2, 3]);
        let (name, value) = (self.name(), self.expression(depth));
        match self.random.below(100) {
            0..16 if self.arrays => format!("{} = {value}", self.element()),
            16..19 if self.arrays => format!("w = {} + {}", self.random.pick(&["u", "v"]), self.random.below(2)),
            19..21 if self.arrays => format!("{} += {value}", self.element()),
            21..28 if self.pointers => format!("*{} = {value}", self.random.pick(&["p", "q"])),
            28..32 if self.pointers => format!("{} = &{name}", self.random.pick(&["q", "q", "w"])),
            32..36 if self.calls => format!("g({name}, {value})"),
            36..39 if self.calls => format!("param {value}\n{}\n{name} = call h, 1", self.statement()),
            39..43 => format!("write {value}"),
            43..45 => format!("read {name}"),
            45..48 => format!("{name} -= {value}"),
            48..52 => {
                let other = self.name();
                format!("t3 = {name}\n{name} = {other}\n{other} = t3")
            }
            _ => format!("{name} = {value}"),
        }
    }

    fn lines(&mut self, most: usize, mut line: impl FnMut(&mut Self) -> String) -> String {
        (0..=self.random.below(most)).map(|_| line(self) + "\n").collect()
    }

    /// Statements of every kind, with no jumps.
    pub fn block(&mut self) -> String {
        let most = self.random.pick(&[4, 8, 8, 20]);
        self.lines(most, Self::statement)
    }

    fn factor(&mut self, depth: usize) -> String {
        match self.random.below(100) {
            0..12 if !self.written.is_empty() => self.written[self.random.below(self.written.len())].clone(),
            12..26 if depth > 0 => {
                let sum = format!("({})", self.sum(depth - 1, 3));
                self.remember(sum)
            }
            26..30 if depth > 0 => {
                format!("({})**{}", self.sum(depth - 1, 2), self.random.pick(&["2", "2", "3", "-1"]))
            }
            30..32 if depth > 0 => format!("{}({})", self.random.pick(&["abs", "keep"]), self.sum(depth - 1, 3)),
            32..35 if self.is_integer() => format!("({} << {})", self.name(), self.constant()),
            35..39 if self.arrays => format!("u[{}]", self.random.below(3)),
            54..62 if depth > 0 && self.choices => {
                let divisor = self.factor(depth - 1);
                let choice =
                    format!("({divisor} ? ({}) / {divisor} : {})", self.sum(depth - 1, 3), self.factor(depth - 1));
                self.remember(choice)
            }
            39..54 => format!("{}**{}", self.name(), 2 + self.random.below(5)),
            _ => self.name().to_owned(),
        }
    }

    fn sum(&mut self, depth: usize, most_terms: usize) -> String {
        let mut text = String::new();
        for _ in 0..2 + self.random.below(most_terms) {
            text += if self.random.percent(35) { " - " } else { " + " };
            text += &if self.random.percent(35) { self.constant().to_owned() } else { self.factor(depth) };
            for _ in 0..self.random.below(self.breadth.min(4)) {
                text += if self.random.percent(if self.calls { 20 } else { 1 }) { " / " } else { " * " };
                text += &self.factor(depth);
            }
        }
        text
    }

    /// Sums of products with powers, quotients and shared parts, whose results may feed later ones.
    pub fn formulas(&mut self) -> String {
        self.lines(4, |this| {
            this.made += 1;
            let dest = if this.random.percent(70) { format!("r{}", this.made) } else { this.name().to_owned() };
            let (depth, most_terms) = this.random.pick(&[(0, 3), (0, 12), (1, 5), (2, 2)]);
            let line = format!("{dest} = {}", this.sum(depth, most_terms));
            this.written.push(dest);
            line
        })
    }

    fn branch(&mut self, label: &str) -> String {
        let word = self.random.pick(&["if", "if", "ifFalse"]);
        match self.random.below(4) {
            0 => format!("{word} {} goto {label}", self.expression(1)),
            _ => format!("{word} {} {} {} goto {label}", self.leaf(), self.random.pick(&RELATIONS), self.leaf()),
        }
    }

    fn region(&mut self, depth: usize) -> String {
        self.lines(4, |this| {
            this.made += 1;
            let [top, end, counter] = ["L", "E", "t10"].map(|prefix| format!("{prefix}{}", this.made));
            let kind = if depth == 0 { usize::MAX } else { this.random.below(9) };
            let mut body = || if this.random.percent(15) { String::new() } else { this.region(depth - 1) };
            match kind {
                0 => format!("{1}\n{0}{end}:", body(), this.branch(&end)),
                1 => format!("{2}\n{0}goto {end}\n{top}:\n{1}{end}:", body(), body(), this.branch(&top)),
                2 => format!("{counter} = 0\n{top}:\n{}{counter} += 1\nif {counter} < 3 goto {top}", body()),
                3 => format!(
                    "{counter} = 2\n{top}:\nif !{counter} goto {end}\n{}{counter} -= 1\ngoto {top}\n{end}:",
                    body()
                ),
                _ => this.statement(),
            }
        })
    }

    /// Nested branches and counted loops.
    pub fn structured_program(&mut self) -> String {
        self.region(2)
    }

    fn simple_region(&mut self, depth: usize, counter: &str) -> String {
        self.lines(4, |this| {
            this.made += 1;
            let [top, end, own] = ["L", "E", "t10"].map(|prefix| format!("{prefix}{}", this.made));
            let (dest, step) = (this.random.pick(&["x", "y", "t1", "t2"]), 1 + this.random.below(2));
            let (kind, test) = (this.random.below(14) + if depth == 0 { 5 } else { 0 }, this.branch(&end));
            let mut body = |counter| this.simple_region(depth - 1, counter);
            match kind {
                0 => format!("if a < b goto {end}\n{}{end}:", body(counter)),
                1 => format!("if c > 0 goto {top}\n{}goto {end}\n{top}:\n{}{end}:", body(counter), body(counter)),
                2 => format!("{own} = 0\n{top}:\n{}{own} += {step}\nif {own} < 3 goto {top}", body(&own)),
                3 => format!(
                    "{own} = -2\n{top}:\nif {own} >= d % 3 goto {end}\n{}{own} += {step}\ngoto {top}\n{end}:",
                    body(&own)
                ),
                4 => format!(
                    "{own} = 1\n{top}:\nif {own} > 3 goto {end}\n{}{test}\n{own} += 1\ngoto {top}\n{end}:",
                    body(&own)
                ),
                5..8 => format!("t3 = 4 * {counter}\n{dest} = u[t3]\nwrite {dest}"),
                8..12 => format!("{dest} = a * b\nwrite {dest}"),
                12 => format!("{} = {dest}", this.random.pick(&["u[0]", "v[c]", "a"])),
                13 => format!("{dest} = u[c]"),
                _ => format!("write {dest}"),
            }
        })
    }

    /// Loops with invariants and induction variables, and branches whose arms repeat each other.
    pub fn array_loops(&mut self) -> String {
        (self.arrays, self.pointers, self.calls, self.choices) = (false, false, false, false);
        SIMPLE.to_owned() + &self.simple_region(2, "c")
    }

    fn bits(&mut self, depth: usize) -> String {
        let Some(below) = depth.checked_sub(1).filter(|_| self.random.percent(85)) else { return self.leaf() };
        let operators: &[&str] =
            if self.is_integer() { &["&", "|", "xor", "&", "|", "xor", "+", "-"] } else { &["+", "*"] };
        format!("({} {} {})", self.bits(below), self.random.pick(operators), self.bits(below))
    }

    /// Few names under mixed bitwise operators, and loads and stores at nearby indices.
    pub fn bit_tricks(&mut self) -> String {
        self.breadth = self.breadth.min(3);
        self.lines(6, |this| {
            let place =
                format!("u[{}]", this.random.pick(&["i", "i", "i + 1", "1 + i - 1", "2*i", "2*(i + 1)", "j", "1"]));
            match this.random.below(5) {
                0 => format!("{} = {place}", this.name()),
                1 | 2 => format!("{place} = {}", this.name()),
                _ => format!("r{} = {}", this.random.below(3), this.bits(3)),
            }
        })
    }

    /// Jumps to anywhere: loops with several entries, unreachable code, and exits to labels outside.
    pub fn tangled_program(&mut self) -> String {
        let blocks = 2 + self.random.below(6);
        let block = |index| {
            let body = if self.random.percent(30) { String::new() } else { self.lines(3, Self::statement) };
            let target = self.random.below(blocks + 1);
            let label = if target == blocks { "exit".to_owned() } else { format!("L{target}") };
            let exit = match self.random.below(20) {
                0..4 => format!("goto {label}"),
                4..13 => self.branch(&label),
                13 => "halt".to_owned(),
                14 => format!("return {}", self.leaf()),
                _ => String::new(),
            };
            format!("L{index}:\n{body}{exit}\n")
        };
        (0..blocks).map(block).collect()
    }
}
