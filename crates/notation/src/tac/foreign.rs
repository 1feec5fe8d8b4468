//! Finds text that reads well as `tac`, but means something else in the language that it probably comes from.
//!
//! It is refused, unless the caller is sure that it is `tac`. Then it gets a warning.

use dagopt_core::{Diagnostic, Math, Message, Op, Operand, Span, Var, is_exit, is_name};
use memchr::memmem::find_iter;
use rustc_hash::{FxHashMap, FxHashSet};

use super::lex::{Kind, Lexer, Token, is_immediate};
use super::parse::{MOST_ERRORS, Parser};
use super::stores::Usage;
use crate::say;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Doubt {
    FloorDivision,
    IntegerVariable,
    IntegerQuotient,
    Increment,
    Directive,
    ContinuationMark,
    SplitPower,
    FortranComment,
    BlockComment,
    ChainOfPowers,
    ChainOfComparisons,
    MathematicaCall,
    LabelledExpression,
    LibraryConstant,
    Transpose,
    ExclusiveOr,
    LlvmInstruction,
    LoneWord,
    EarlyEnd,
    MistypedLabel,
    NumberedTemporary,
    ColumnInRemark,
    DivInTuple,
    ReversedStore,
    Octal,
    Truncation,
    Unsigned,
    StrandedLabel,
}

/// Fortran's fixed form marks a continuation in the column after these.
const FIXED_FORM_MARGIN: &str = "\n     ";

impl Doubt {
    fn diagnostic(self, span: Span, more_help: fn(Message) -> Message) -> Diagnostic {
        use Doubt::*;
        let (message, help) = match self {
            FloorDivision => (say::floor_division(), say::write_floor()),
            IntegerVariable => (say::ignored_type(), say::make_all_integers()),
            IntegerQuotient => (say::integer_fraction(), say::write_the_value()),
            Increment => (say::two_signs(), say::increment_as_statement()),
            Directive => (say::preprocessor(), say::run_preprocessor()),
            ContinuationMark => (say::continuation_mark(), say::join_lines()),
            SplitPower => (say::split_power(), say::keep_power_together()),
            FortranComment => (say::fortran_comment(), say::begin_comment()),
            BlockComment => (say::matlab_block_comment(), say::use_block_comment()),
            ChainOfPowers => (say::power_tower(), say::add_brackets()),
            ChainOfComparisons => (say::chained_comparison(), say::write_and()),
            MathematicaCall => (say::square_call(), say::write_round_call()),
            LabelledExpression => (say::label_and_formula(), say::write_assignment()),
            Transpose => (say::transpose(), say::remove_prime()),
            LibraryConstant => (say::shadowed_constant(), say::rename_constant()),
            ExclusiveOr => (say::caret_in_c(), say::power_or_xor()),
            LlvmInstruction => (say::llvm_instruction(), say::put_in_function()),
            LoneWord => (say::lone_word(), say::label_or_comment()),
            EarlyEnd => (say::early_end(), say::label_or_halt()),
            MistypedLabel => (say::mistyped_label(), say::spell_alike()),
            NumberedTemporary => (say::numbered_temporary(), say::name_temporary()),
            ColumnInRemark => (say::column_in_remark(), say::close_the_remark()),
            DivInTuple => (say::div_in_tuple(), say::slash_or_div()),
            ReversedStore => (say::reversed_store(), say::array_last_or_first()),
            Octal => (say::octal(), say::write_decimal()),
            Truncation => (say::ignored_truncation(), say::truncate_or_declare()),
            Unsigned => (say::ignored_unsigned(), say::declare_signed()),
            StrandedLabel => (say::stranded_label(), say::name_label_or_exit()),
        };
        let help = match self.reader() {
            Some(name) => say::or_read_as(help, name),
            None => help.to_owned(),
        };
        Diagnostic::at(span, message).with_help(more_help(help))
    }

    /// The value of `--from` that gives the text its other meaning.
    fn reader(self) -> Option<&'static str> {
        use Doubt::*;
        match self {
            FloorDivision | ChainOfComparisons | LibraryConstant => Some("python"),
            IntegerVariable | IntegerQuotient | Increment | Directive | ExclusiveOr | Octal | Truncation => Some("c"),
            LlvmInstruction => Some("llvm"),
            ContinuationMark | SplitPower | FortranComment => Some("fortran"),
            BlockComment | ChainOfPowers | Transpose => Some("matlab"),
            MathematicaCall => Some("mathematica"),
            LabelledExpression | LoneWord | EarlyEnd | MistypedLabel | NumberedTemporary | ColumnInRemark
            | DivInTuple | StrandedLabel | Unsigned | ReversedStore => None,
        }
    }
}

/// What the parser notes as it goes.
#[derive(Default)]
pub(super) struct Doubts {
    /// The first place of each kind.
    found: Vec<(Doubt, Span)>,
    pub has_declarations: bool,
    pub has_iloc: bool,
    /// Each `end` or the like, by its statement.
    pub endings: FxHashMap<u32, Span>,
    /// Each name that was read for one such as `np.e`, and its first place.
    pub constants: FxHashMap<Var, Span>,
    /// Each name that is a whole statement, and its place.
    lone_names: Vec<(Var, Span)>,
    /// Each name that is jumped to.
    pub targets: Vec<Span>,
    /// The first quadruple or triple whose operator is `div`.
    div: Option<Span>,
    /// Whether a tuple has `add`, `sub` or `mul`. Beside those, `div` is the plain division.
    has_mnemonics: bool,
    has_slash: bool,
    /// Each `[]=` that was read with its array last.
    pub stores: Vec<Store>,
}

pub(super) struct Store {
    pub base: Operand,
    pub value: Operand,
    pub sign: Span,
}

impl Doubts {
    pub fn add(&mut self, doubt: Doubt, span: Span) {
        if self.found.iter().all(|known| known.0 != doubt) {
            self.found.push((doubt, span));
        }
    }
}

pub(super) fn line_end(text: &str, at: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &text.as_bytes()[at..]).map_or(text.len(), |length| at + length)
}

fn line_start(text: &str, at: usize) -> usize {
    memchr::memrchr2(b'\n', b'\r', &text.as_bytes()[..at]).map_or(0, |end| end + 1)
}

/// Each line that holds `needle`: what stands before its first one, where that is, and the rest of the line from it.
pub(super) fn lines_with<'a>(text: &'a str, needle: &'a str) -> impl Iterator<Item = (&'a str, usize, &'a str)> {
    let mut end = 0;
    find_iter(text.as_bytes(), needle).filter_map(move |at| {
        if at < end {
            return None;
        }
        end = line_end(text, at);
        Some((&text[line_start(text, at)..at], at, &text[at..end]))
    })
}

/// Whether a line is like `%x = add i32 %a, 1`.
fn is_llvm(line: &str) -> bool {
    let mut words = line.split_whitespace();
    let is_type = |word: &str| {
        ["double", "float"].contains(&word) || word.strip_prefix('i').is_some_and(|bits| bits.parse::<u8>().is_ok())
    };
    words.nth(1) == Some("=") && words.skip(1).any(is_type)
}

impl Parser<'_> {
    /// Looks at a `+` or `-` that stands where a value should begin, once it has been read. `a--b` is no C.
    pub(super) fn doubt_sign(&mut self, sign: Token) {
        let next = self.lexer.token;
        if next.kind == sign.kind && self.follows_increment(next.span.end) && self.lexer.ahead().kind() != Kind::Number
        {
            self.doubts.add(Doubt::Increment, Span { end: next.span.end, ..sign.span });
        } else if matches!(next.kind, Kind::Operator(_)) && self.follows_increment(sign.span.end) {
            self.doubts.add(Doubt::Increment, Span { start: sign.span.start - 1, ..sign.span });
        }
    }

    /// Looks at the operator of a quadruple or a triple.
    pub(super) fn doubt_tuple(&mut self, sign: Span) {
        let word = &self.text[sign.range()];
        if word.eq_ignore_ascii_case("div") {
            self.doubts.div.get_or_insert(sign);
        }
        self.doubts.has_mnemonics |= ["add", "sub", "mul"].iter().any(|mnemonic| word.eq_ignore_ascii_case(mnemonic));
        self.doubts.has_slash |= word == "/";
    }

    pub(super) fn doubt_array(&mut self, name: Span) {
        let text = &self.text[name.range()];
        let is_function = || text == "Power" || Math::named(&text.to_ascii_lowercase()).is_some();
        if matches!(text.as_bytes(), [b'A'..=b'Z', b'a'..=b'z', _, ..]) && is_function() {
            self.doubts.add(Doubt::MathematicaCall, name);
        }
    }

    /// Looks at a statement that assigns nothing.
    pub(super) fn doubt_bare_expression(&mut self, span: Span, value: Operand) {
        if let Some(var) = value.var().filter(|_| is_name(&self.text[span.range()])) {
            self.doubts.lone_names.push((var, span));
        }
        let before = self.text[..span.start as usize].trim_end_matches([' ', '\t']);
        let is_named = |label: &str| {
            label.rsplit(|c: char| !c.is_alphanumeric()).next().is_some_and(|name| name.parse::<u64>().is_err())
        };
        if self.text[span.range()].starts_with('!') {
            self.doubts.add(Doubt::FortranComment, span);
        } else if before
            .strip_suffix(':')
            .is_some_and(|label| label.ends_with(char::is_alphanumeric) && is_named(label))
        {
            self.doubts.add(Doubt::LabelledExpression, span);
        }
    }

    /// Looks at the comments and the margin, which the grammar never sees.
    fn doubt_layout(&mut self) {
        let text = self.text;
        if let Some(span) = self.floor_division() {
            self.doubts.add(Doubt::FloorDivision, span);
        }
        let remarks = ["//", "#"].into_iter().flat_map(|mark| {
            let after_code = lines_with(text, mark).filter(|(code, ..)| !code.trim().is_empty());
            after_code.map(move |(_, at, rest)| Span::new(at + mark.len(), at + rest.len()))
        });
        if self.numbering.has_begun()
            && let Some(span) = self.column_in_remark(remarks)
        {
            self.doubts.add(Doubt::ColumnInRemark, span);
        }
        for (before, at, line) in lines_with(text, "#") {
            let word = line[1..].split(|c: char| !c.is_alphanumeric()).next();
            if before.trim().is_empty() && matches!(word, Some("if" | "ifdef" | "ifndef" | "define")) {
                self.doubts.add(Doubt::Directive, Span::new(at, at + line.len()));
            }
            if before.trim().is_empty() && is_immediate(line) && Lexer::new(line, 1).ahead().kind() == Kind::Assign {
                self.doubts.add(Doubt::NumberedTemporary, Span::new(at, at + line.len()));
            }
        }
        for (_, at, _) in
            lines_with(text, "%{").filter(|(before, _, line)| before.trim().is_empty() && line.trim() == "%{")
        {
            self.doubts.add(Doubt::BlockComment, Span::new(at, at + 2));
        }
        for (_, at, line) in lines_with(text, "%").filter(|(before, _, line)| before.trim().is_empty() && is_llvm(line))
        {
            self.doubts.add(Doubt::LlvmInstruction, Span::new(at, at + line.len()));
        }
        for end in find_iter(text.as_bytes(), FIXED_FORM_MARGIN) {
            let at = end + FIXED_FORM_MARGIN.len();
            let is_mark = text[at..].starts_with(|c: char| "@&$*+-.>!123456789".contains(c));
            let follows_code = || text[line_start(text, end.saturating_sub(1))..].starts_with("      ");
            if is_mark
                && !text[at..line_end(text, at)].contains(['=', ':'])
                && text.is_char_boundary(end.saturating_sub(1))
                && follows_code()
            {
                self.doubts.add(Doubt::ContinuationMark, Span::new(at, at + 1));
            }
        }
    }

    /// Among statements, a word that stands alone and is no variable is a title, a label, or another language's keyword.
    fn doubt_lone_names(&mut self) {
        let mut mentions = vec![0; self.draft.frame.names.len()];
        for instr in &self.draft.function.code {
            self.draft.function.reads(instr).chain(instr.dest.some()).for_each(|var| mentions[var.index()] += 1);
        }
        self.doubts.lone_names.iter().for_each(|(var, _)| mentions[var.index()] -= 1);
        if let Some(&(_, span)) = self.doubts.lone_names.iter().find(|(var, _)| mentions[var.index()] == 0) {
            self.doubts.add(Doubt::LoneWord, span);
        }
    }

    /// Looks for an `end` before code that nothing jumps to, and for a jump to a label that is spelled a little otherwise.
    fn doubt_control(&mut self) {
        let (code, symbols) = (&self.draft.function.code, &self.draft.frame.symbols);
        let targets: FxHashSet<u32> =
            code.iter().filter(|instr| instr.head.op.has_target()).map(|jump| jump.head.aux).collect();
        let mut ending = None;
        for instr in code {
            match (instr.head.op, ending) {
                (Op::Label, _) => ending = ending.filter(|_| !targets.contains(&instr.head.aux)),
                (Op::Halt, _) => ending = self.doubts.endings.get(&instr.statement).copied(),
                (_, Some(span)) => self.doubts.add(Doubt::EarlyEnd, span),
                _ => {}
            }
        }
        let plain = |name: &str| name.to_lowercase().replace('_', "");
        let unused = code.iter().filter(|instr| instr.head.op == Op::Label && !targets.contains(&instr.head.aux));
        let unused: FxHashSet<String> = unused.map(|label| plain(symbols.text(label.head.aux))).collect();
        let is_mistyped = |name: &str| !self.draft.has_label(name) && unused.contains(&plain(name));
        if let Some(&span) = self.doubts.targets.iter().find(|span| is_mistyped(&self.text[span.range()])) {
            self.doubts.add(Doubt::MistypedLabel, span);
        } else if self.has_stranded_label(&targets) {
            let is_missing = |name: &str| !self.draft.has_label(name) && !is_exit(name);
            if let Some(&span) = self.doubts.targets.iter().find(|span| is_missing(&self.text[span.range()])) {
                self.doubts.add(Doubt::StrandedLabel, span);
            }
        }
    }

    /// Whether code under a label can never run, since nothing jumps or falls to it.
    fn has_stranded_label(&self, targets: &FxHashSet<u32>) -> bool {
        let (mut is_reached, mut is_labelled) = (true, false);
        for instr in &self.draft.function.code {
            if instr.head.op == Op::Label {
                is_reached |= targets.contains(&instr.head.aux);
                is_labelled = true;
                continue;
            }
            if !is_reached && is_labelled {
                return true;
            }
            is_labelled = false;
            is_reached &= !matches!(instr.head.op, Op::Goto | Op::Halt | Op::Return);
        }
        false
    }

    /// A warning at the first jump to each name that is no label, and does not plainly mean the exit.
    pub(super) fn unknown_targets(&self) -> Vec<Diagnostic> {
        let (mut met, mut warnings) = (FxHashSet::default(), Vec::new());
        for &span in &self.doubts.targets {
            let name = &self.text[span.range()];

            if !self.draft.has_label(name) && !is_exit(name) && met.len() < MOST_ERRORS && met.insert(name) {
                warnings.push(Diagnostic::at(span, say::jump_leaves(name)).with_help(say::define_or_exit(name)));
            }
        }
        warnings
    }

    /// One for each kind of doubt, in the order of the text.
    pub(super) fn doubts(&mut self, more_help: fn(Message) -> Message) -> Vec<Diagnostic> {
        self.doubt_layout();
        if let Some(span) = self.doubts.div
            && !self.draft.ty.is_int()
            && (self.doubts.has_slash || !self.doubts.has_mnemonics)
        {
            self.doubts.add(Doubt::DivInTuple, span);
        }
        if !self.doubts.endings.is_empty() || !self.doubts.targets.is_empty() {
            self.doubt_control();
        }
        if !self.doubts.lone_names.is_empty() && self.doubts.found.is_empty() && self.has_statements() {
            self.doubt_lone_names();
        }
        if self.doubts.has_declarations {
            self.doubt_declarations();
        }
        if !self.doubts.stores.is_empty() {
            let usage = Usage::of(&self.draft.function);
            if let Some(store) = self.doubts.stores.iter().find(|store| usage.is_reversed(store.base, store.value)) {
                self.doubts.add(Doubt::ReversedStore, store.sign);
            }
        }
        if !self.doubts.constants.is_empty() {
            let assigned =
                self.draft.function.code.iter().find_map(|instr| self.doubts.constants.get(&instr.dest).copied());
            assigned.into_iter().for_each(|span| self.doubts.add(Doubt::LibraryConstant, span));
        }
        if self.text.contains('\'') {
            let (code, names) = (&self.draft.function.code, &self.draft.frame.names);
            let assigned: FxHashSet<Var> = code.iter().map(|instr| instr.dest).collect();
            let inputs =
                (0..names.len() as u32).filter(|&var| !assigned.contains(&Var(var))).map(|var| names.text(var));
            let primed = inputs
                .filter(|name| name.ends_with('\''))
                .find_map(|name| self.text.find(name).map(|at| Span::new(at, at + name.len())));
            primed.into_iter().for_each(|span| self.doubts.add(Doubt::Transpose, span));
        }
        self.doubts.found.sort_by_key(|found| found.1.start);
        self.doubts.found.iter().map(|&(doubt, span)| doubt.diagnostic(span, more_help)).collect()
    }
}
