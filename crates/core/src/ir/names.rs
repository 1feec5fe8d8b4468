//! Interned strings.

use std::hash::Hasher;

use hashbrown::HashTable;
use rustc_hash::FxHasher;

/// Gives each distinct string an index. Entries with no text are all distinct.
#[derive(Clone, Debug, Default)]
pub struct Names {
    text: String,
    ends: Vec<u32>,
    table: HashTable<u32>,
    /// Generated code counts its names up: `t1`, `t2`, ... Each such family is an array instead of hash
    /// entries, which saves a cache miss for nearly every name.
    families: Vec<(Box<str>, Vec<u32>)>,
}

const ABSENT: u32 = u32::MAX;
const MOST_FAMILIES: usize = 8;
/// How far past a family's end a number may lie and still extend it.
const FAMILY_GAP: usize = 4096;

fn hash(text: &str) -> u64 {
    let mut hasher = FxHasher::default();
    hasher.write(text.as_bytes());
    hasher.finish()
}

#[inline]
fn slice<'a>(text: &'a str, ends: &[u32], index: usize) -> &'a str {
    let start = if index == 0 { 0 } else { ends[index - 1] };
    &text[start as usize..ends[index] as usize]
}

/// Splits off a final number that has no leading zero.
fn numbered(name: &str) -> Option<(&[u8], usize)> {
    let bytes = name.as_bytes();
    let (mut start, mut number, mut place) = (bytes.len(), 0, 1);
    while start > 0 && bytes[start - 1].is_ascii_digit() && place <= 100_000_000 {
        start -= 1;
        number += usize::from(bytes[start] - b'0') * place;
        place *= 10;
    }
    (start < bytes.len() && (bytes[start] != b'0' || start + 1 == bytes.len())).then_some((&bytes[..start], number))
}

impl Names {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// Empty for an entry with no text, and for an index past the end.
    #[inline]
    pub fn text(&self, index: u32) -> &str {
        if (index as usize) < self.ends.len() { slice(&self.text, &self.ends, index as usize) } else { "" }
    }

    fn family(&self, prefix: &[u8]) -> Option<usize> {
        self.families
            .iter()
            .position(|(known, _)| known.len() == prefix.len() && known.bytes().eq(prefix.iter().copied()))
    }

    fn hashed(&self, name: &str) -> Option<u32> {
        self.table.find(hash(name), |&index| self.text(index) == name).copied()
    }

    pub fn find(&self, name: &str) -> Option<u32> {
        let member = numbered(name).and_then(|(prefix, number)| self.families[self.family(prefix)?].1.get(number));
        member.copied().filter(|&index| index != ABSENT).or_else(|| self.hashed(name))
    }

    pub fn intern(&mut self, name: &str) -> u32 {
        let mut place = None;
        if let Some((prefix, number)) = numbered(name) {
            let mut family = self.family(prefix);
            if family.is_none() && self.families.len() < MOST_FAMILIES {
                family = Some(self.families.len());
                self.families.push((name[..prefix.len()].into(), Vec::new()));
            }
            if let Some(family) = family {
                let members = &self.families[family].1;
                match members.get(number) {
                    Some(&index) if index != ABSENT => return index,
                    _ if number < members.len().min(2 * self.len()) + FAMILY_GAP => place = Some((family, number)),
                    _ => {}
                }
            }
        }
        if let Some(index) = self.hashed(name) {
            return index;
        }
        self.text.push_str(name);
        let index = self.add_nameless();
        if let Some((family, number)) = place {
            let members = &mut self.families[family].1;
            if members.len() <= number {
                members.resize(number + 64, ABSENT);
            }
            members[number] = index;
        } else {
            let (text, ends) = (&self.text, &self.ends);
            self.table.insert_unique(hash(name), index, |&index| hash(slice(text, ends, index as usize)));
        }
        index
    }

    pub fn add_nameless(&mut self) -> u32 {
        self.ends.push(self.text.len() as u32);
        self.ends.len() as u32 - 1
    }

    /// Takes back the entry that `add_nameless` has just made.
    pub fn remove_nameless(&mut self, index: u32) {
        if index as usize + 1 == self.ends.len() {
            self.ends.pop();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Names;

    #[test]
    fn numbered_names_stay_distinct_in_any_order() {
        let mut names = Names::default();
        let mut spellings: Vec<String> = ["t9000", "t01", "t00", "t", "7", "t12345678901234"].map(String::from).into();
        spellings.extend((0..10_000).filter(|&n| n != 9000).map(|n| format!("t{n}")));
        spellings.extend(('a'..='s').map(|letter| format!("{letter}1")));
        for _ in 0..2 {
            for (index, name) in spellings.iter().enumerate() {
                assert_eq!(names.intern(name), index as u32);
                assert_eq!(names.find(name), Some(index as u32));
                assert_eq!(names.text(index as u32), name);
            }
        }
    }
}
