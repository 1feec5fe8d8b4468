//! What the names of a draft turn out to be: arrays, variables that calls can reach, and results.

use super::{Draft, LISTED};
use crate::error::{Diagnostic, Span, nearest};
use crate::ir::{Head, Interval, Op, Role, Var, is_temporary, matches};
use crate::{Message, say};

impl Draft<'_> {
    /// The variable that a property or a method belongs to.
    pub(super) fn owner(&self, head: Head) -> Option<usize> {
        let path =
            matches!(head.op, Op::Property | Op::Call | Op::CallParams).then(|| self.frame.symbols.text(head.aux))?;
        self.frame.names.find(path.split_once('.')?.0).map(|var| var as usize)
    }

    /// Returns which variables are read after their last assignment.
    pub(super) fn find_roles(&mut self) -> Vec<bool> {
        let mut read = vec![false; self.frame.names.len()];
        for instr in &self.function.code {
            self.function.reads(instr).for_each(|var| read[var.index()] = true);
            let marked = match instr.head.op {
                Op::Load | Op::Store => self.function.operands(instr)[0].var().map(|base| (base.index(), Role::ARRAY)),
                Op::Address => Some((instr.head.aux as usize, Role::ESCAPES)),
                _ => self.owner(instr.head).map(|owner| (owner, Role::ESCAPES)),
            };
            if let Some((var, role)) = marked {
                self.frame.roles[var].set(role, true);
                read[var] = true;
            }
            if let Some(dest) = instr.dest.some() {
                self.frame.roles[dest.index()].set(Role::ASSIGNED, true);
                read[dest.index()] = false;
            }
        }
        for (index, role) in self.frame.roles.iter_mut().enumerate() {
            let name = self.frame.names.text(index as u32);
            role.set(Role::ARRAY, role.is(Role::ARRAY) && !role.is(Role::ASSIGNED) && !role.is(Role::ESCAPES));
            role.set(
                Role::VISIBLE,
                role.is(Role::ESCAPES) || !name.is_empty() && !is_temporary(name) && !role.is(Role::ARRAY),
            );
        }
        read
    }

    /// Once an address is taken, a computed base is as good as a pointer.
    pub(super) fn mark_accesses_that_reach_variables(&mut self) {
        if self.function.code.iter().any(|instr| instr.head.op == Op::Address) {
            for index in 0..self.function.code.len() {
                let instr = self.function.code[index];
                let is_array = |base: Var| self.frame.roles[base.index()].is(Role::ARRAY);
                if matches!(instr.head.op, Op::Load | Op::Store)
                    && !self.function.reads(&instr).next().is_some_and(is_array)
                {
                    self.function.code[index].head.aux = Head::IMPURE;
                }
            }
        }
    }

    /// The variables that a name or a pattern stands for.
    fn select(
        &self,
        pattern: &str,
        span: Option<Span>,
        list: fn() -> Message,
        plain_name: fn(&str) -> String,
    ) -> Result<Vec<usize>, Diagnostic> {
        let names = &self.frame.names;
        let all = || (0..names.len() as u32).map(|index| (index as usize, names.text(index)));
        if pattern.contains(['*', '?']) {
            return Ok(all()
                .filter(|(_, name)| !name.is_empty() && matches(pattern, name))
                .map(|(index, _)| index)
                .collect());
        }
        names.find(&plain_name(pattern)).map(|index| vec![index as usize]).ok_or_else(|| {
            let fault = Diagnostic::at(span, say::name_not_in_program(list(), pattern));
            match nearest(pattern, all().map(|(_, name)| name)) {
                Some(name) => fault.with_help(say::did_you_mean(name)),
                None => fault.with_help(say::names_are_case_sensitive()),
            }
        })
    }

    pub(super) fn apply_ranges(&mut self, plain_name: fn(&str) -> String) -> Result<(), Diagnostic> {
        for (pattern, range) in &self.options.ranges {
            let (low, high) = (*range.start(), *range.end());
            if range.is_empty() || low == f64::INFINITY || high == f64::NEG_INFINITY {
                let fault = Diagnostic::new(say::empty_range(low, high, pattern));
                return Err(fault.with_help(say::lower_end_first()));
            }
            let selected = self.select(pattern, None, say::ranged, plain_name)?;
            self.frame.ranges.extend(selected.into_iter().map(|var| (Var(var as u32), Interval { low, high })));
        }
        Ok(())
    }

    /// Names such as `tmp1` are live like any other, which keeps code that the user may expect to go.
    fn note_likely_temporaries(&mut self, read_since_assigned: &[bool]) {
        let stem = |name: &'_ str| name.trim_end_matches(|c: char| c.is_ascii_digit()).len();
        let is_likely = |name: &str| {
            ["t", "tmp", "temp"].iter().any(|word| name[..stem(name)].trim_matches('_').eq_ignore_ascii_case(word))
        };
        let read = (0..self.frame.roles.len())
            .filter(|&var| self.frame.roles[var].is(Role::RESULT) && read_since_assigned[var]);
        let names: Vec<&str> = read
            .map(|var| self.frame.names.text(var as u32))
            .filter(|name| name.len() > 1 && is_likely(name))
            .collect();
        if let Some(first) = names.first() {
            let (pattern, names) =
                (&first[..stem(first)], Message::listing(&names[..names.len().min(LISTED)], names.len()));
            self.notes.push(say::taken_as_live(names, pattern));
        }
    }

    pub(super) fn choose_results(
        &mut self,
        read_since_assigned: &[bool],
        plain_name: fn(&str) -> String,
    ) -> Result<(), Vec<Diagnostic>> {
        let listed = |names: &[String]| names.iter().map(|name| (name.clone(), None)).collect::<Vec<_>>();
        let live = self.options.live.as_deref().map(listed).or(self.live.take());
        self.frame.has_live_list = live.is_some();
        let (mut assumed_dead, mut assumed_count) = (Vec::new(), 0);
        for (index, role) in self.frame.roles.iter_mut().enumerate() {
            let name = self.frame.names.text(index as u32);
            if live.is_some() || name.is_empty() || !role.is(Role::ASSIGNED) {
                continue;
            }
            if !is_temporary(name)
                || !read_since_assigned[index]
                || self.options.also_live.iter().any(|live| live == name)
            {
                role.set(Role::RESULT, true);
            } else {
                assumed_count += 1;
                assumed_dead.extend((assumed_count <= LISTED).then_some(name));
            }
        }
        if assumed_count > 0 {
            let names = Message::listing(&assumed_dead, assumed_count);
            self.notes.push(say::taken_as_dead(names));
        }
        if live.is_none() && self.options.dead.is_empty() {
            self.note_likely_temporaries(read_since_assigned);
        }
        let mut faults = Vec::new();
        for (patterns, is_live) in [
            (live.unwrap_or_default(), true),
            (listed(&self.options.also_live), true),
            (listed(&self.options.dead), false),
        ] {
            for (pattern, span) in patterns.iter().filter(|(pattern, _)| !pattern.trim().is_empty()) {
                match self.select(pattern, *span, if is_live { say::live } else { say::not_live }, plain_name) {
                    Ok(selected) => selected.into_iter().for_each(|index| {
                        self.frame.roles[index].set(Role::RESULT, is_live);
                        self.frame.roles[index].set(Role::SCRATCH, !is_live);
                    }),
                    Err(fault) if faults.len() < LISTED => faults.push(fault),
                    Err(_) => return Err(faults),
                }
            }
        }
        for var in self.frame.numbered_variables.keys() {
            let role = &mut self.frame.roles[var.index()];
            role.set(Role::RESULT, role.is(Role::ASSIGNED));
        }
        if faults.is_empty() { Ok(()) } else { Err(faults) }
    }
}
