//! The textbooks' simple code generator: one value after another, with register and address descriptors.

use dagopt_core::Op;

use super::Values;

pub struct Allocation {
    pub steps: Vec<Step>,
    /// How many values were stored only to free a register.
    pub spills: usize,
}

pub struct Step {
    /// `None` for the stores at the end of the block.
    pub value: Option<usize>,
    pub code: Vec<String>,
    /// The descriptors after it, if they were asked for: what each register holds, and where each needed value is.
    pub registers: Vec<String>,
    pub addresses: Vec<String>,
}

impl Allocation {
    pub fn instructions(&self) -> impl Iterator<Item = &String> {
        self.steps.iter().flat_map(|step| &step.code)
    }
}

struct Generator<'a> {
    values: &'a Values,
    registers: Vec<Option<usize>>,
    /// The cells of memory that hold each value, and for each result the value that its cell holds now.
    cells: Vec<Vec<String>>,
    held: Vec<Option<usize>>,
    /// The places in the order at which each value is still to be read, the next one last.
    uses: Vec<Vec<usize>>,
    /// The results that each value must still be stored to.
    owed: Vec<Vec<usize>>,
    code: Vec<String>,
    spills: usize,
}

pub fn allocate(values: &Values, order: &[usize], registers: usize, describes: bool) -> Allocation {
    let is_input = |value: usize| values.all[value].op == Op::Input;
    let initial =
        |name: &String| (0..values.all.len()).find(|&value| is_input(value) && values.all[value].name == *name);
    let mut generator = Generator {
        values,
        registers: vec![None; registers],
        cells: (0..values.all.len())
            .map(|value| Vec::from_iter(is_input(value).then(|| values.all[value].name.clone())))
            .collect(),
        held: values.results.iter().map(|(name, _)| initial(name)).collect(),
        uses: vec![Vec::new(); values.all.len()],
        owed: vec![Vec::new(); values.all.len()],
        code: Vec::new(),
        spills: 0,
    };
    for (place, &value) in order.iter().enumerate().rev() {
        values.all[value].operands.iter().for_each(|&operand| generator.uses[operand].push(place));
    }
    for (result, &(_, value)) in values.results.iter().enumerate() {
        generator.owed[value].extend((generator.held[result] != Some(value)).then_some(result));
    }
    let step = |value: Option<usize>| {
        match value {
            Some(value) => generator.compute(value),
            None => generator.store_results(),
        }
        let (registers, addresses) = if describes { generator.descriptors() } else { Default::default() };
        Step { value, code: std::mem::take(&mut generator.code), registers, addresses }
    };
    let steps = order.iter().copied().map(Some).chain([None]).map(step).collect();
    Allocation { steps, spills: generator.spills }
}

impl Generator<'_> {
    fn register_of(&self, value: usize) -> Option<usize> {
        self.registers.iter().position(|&held| held == Some(value))
    }

    fn is_needed(&self, value: usize) -> bool {
        !self.uses[value].is_empty() || !self.owed[value].is_empty()
    }

    /// Whether a register that holds it can be given up without a store.
    fn is_safe(&self, value: usize) -> bool {
        !self.is_needed(value) || !self.cells[value].is_empty() || self.values.all[value].op == Op::Const
    }

    /// The best place to read a value from.
    fn source(&self, value: usize) -> String {
        let register = self.register_of(value).map(|register| format!("R{register}"));
        register
            .or_else(|| self.cells[value].first().cloned())
            .unwrap_or_else(|| format!("#{}", self.values.all[value].name))
    }

    /// Whether a result's cell can be overwritten without losing a value.
    fn is_writable(&self, result: usize) -> bool {
        self.held[result].is_none_or(|old| !self.is_needed(old) || self.cells[old].len() > 1)
    }

    fn store(&mut self, cell: String, register: usize, value: usize) {
        self.code.push(format!("ST {cell}, R{register}"));
        self.cells[value].push(cell);
    }

    fn store_result(&mut self, result: usize, register: usize) {
        let (name, value) = self.values.results[result].clone();
        if let Some(old) = self.held[result].replace(value) {
            self.cells[old].retain(|cell| *cell != name);
        }
        self.owed[value].retain(|&owed| owed != result);
        self.store(name, register, value);
    }

    /// Stores a register's value to a cell that is no result: its own name if that is free, or else a new one.
    fn spill(&mut self, register: usize, value: usize) {
        let is_taken = |name: &String| {
            self.cells.iter().flatten().any(|cell| cell == name)
                || self.values.results.iter().any(|result| result.0 == *name)
        };
        let own = Some(self.values.all[value].name.clone()).filter(|name| !is_taken(name));
        let mut fresh = (1..)
            .map(|number| format!("S{number}"))
            .filter(|name| !is_taken(name) && !self.values.names.contains(name));
        let cell = own.or_else(|| fresh.next()).unwrap_or_default();
        self.spills += 1;
        self.store(cell, register, value);
    }

    /// Makes sure that what a register holds is not lost with it.
    fn save(&mut self, register: usize) {
        let Some(value) = self.registers[register].filter(|&value| !self.is_safe(value)) else { return };
        match self.owed[value].iter().copied().find(|&result| self.is_writable(result)) {
            Some(result) => self.store_result(result, register),
            None => self.spill(register, value),
        }
    }

    /// The books' `getreg`. Returns a register that holds `first`, and may be overwritten if `is_overwritten`.
    fn take_register(&mut self, first: Option<usize>, second: Option<usize>, is_overwritten: bool) -> usize {
        let own = first.and_then(|first| self.register_of(first));
        let price = |register: usize| match self.registers[register] {
            _ if Some(register) == own && !is_overwritten => (0, 0),
            Some(value)
                if Some(register) == own
                    && self.uses[value].len() <= 1 + usize::from(first == second)
                    && self.owed[value].is_empty() =>
            {
                (0, 0)
            }
            Some(value) if Some(value) == second && first != second => (4, 0),
            Some(value) if self.is_needed(value) => {
                (2 + u8::from(!self.is_safe(value)), usize::MAX - self.uses[value].last().unwrap_or(&usize::MAX))
            }
            _ => (1, 0),
        };
        let register = (0..self.registers.len()).min_by_key(|&register| price(register)).unwrap_or(0);
        if Some(register) != own {
            self.save(register);
            self.registers[register] = None;
            if let Some(first) = first {
                self.code.push(format!("LD R{register}, {}", self.source(first)));
                self.registers[register] = own.is_none().then_some(first);
            }
        }
        register
    }

    fn compute(&mut self, index: usize) {
        let value = &self.values.all[index];
        let (first, second) = (value.operands.first().copied(), value.operands.get(1).copied());
        let is_overwritten = !matches!(value.op, Op::Store | Op::Write);
        let register = self.take_register(first, second, is_overwritten);
        // The second operand counts as needed until the register is saved, so that the store cannot overwrite it.
        let other = if first == second { None } else { second };
        value
            .operands
            .iter()
            .filter(|&&operand| Some(operand) != other)
            .for_each(|&operand| _ = self.uses[operand].pop());
        if is_overwritten {
            self.save(register);
            self.registers[register] = Some(index);
        }
        other.into_iter().for_each(|other| _ = self.uses[other].pop());
        let (mnemonic, array) = (value.mnemonic().unwrap_or_default(), &value.array);
        let source = second.map(|_| other.map_or(format!("R{register}"), |other| self.source(other)));
        self.code.push(match (value.op, source) {
            (Op::Load, _) => format!("LD R{register}, {array}(R{register})"),
            (Op::Store, Some(index)) => format!("ST {array}({index}), R{register}"),
            (_, Some(source)) => format!("{mnemonic} R{register}, {source}"),
            (_, None) => format!("{mnemonic} R{register}"),
        });
    }

    fn store_results(&mut self) {
        let results = &self.values.results;
        loop {
            let pending = (0..results.len()).filter(|&result| self.owed[results[result].1].contains(&result));
            // A value that is in a register goes first, before its register is wanted for another.
            let Some(result) = pending
                .min_by_key(|&result| (!self.is_writable(result), self.register_of(results[result].1).is_none()))
            else {
                return;
            };
            if let Some(old) = self.held[result]
                && !self.is_writable(result)
            {
                // The results are to exchange their values, so one of those waits elsewhere.
                let register = self.take_register(Some(old), None, false);
                self.spill(register, old);
            }
            let register = self.take_register(Some(results[result].1), None, false);
            if self.owed[results[result].1].contains(&result) {
                self.store_result(result, register);
            }
        }
    }

    fn descriptors(&self) -> (Vec<String>, Vec<String>) {
        let name = |value: usize| &self.values.all[value].name;
        let registers = self
            .registers
            .iter()
            .enumerate()
            .filter_map(|(register, &value)| Some(format!("R{register}: {}", name(value?))));
        let address = |value: usize| {
            let register = self.register_of(value).map(|register| format!("R{register}"));
            let places: Vec<String> = register.into_iter().chain(self.cells[value].iter().cloned()).collect();
            // An input that is only in its own cell is where it always was.
            let is_at_home = self.values.all[value].is_leaf() && places.iter().all(|place| place == name(value));
            let is_wanted =
                self.is_needed(value) || self.held.contains(&Some(value)) && !self.values.all[value].is_leaf();
            (is_wanted && !is_at_home && !places.is_empty()).then(|| format!("{}: {}", name(value), places.join(" ")))
        };
        (registers.collect(), (0..self.values.all.len()).filter_map(address).collect())
    }
}
