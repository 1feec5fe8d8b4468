//! An order of the symbols in which those that occur in the same sums stand side by side.
//!
//! Extraction pairs a term with its neighbours first. In a dense linear map most pairs gain alike, so without this
//! the result would depend on the order in which the terms were written.

use std::cmp::Ordering;

use dagopt_core::Rational;

use crate::algebra::forms::network::{Network, Term};

/// The sums in which a symbol stands alone, each with its coefficient over the first one.
type Column = Vec<(u32, Rational)>;

pub(crate) struct GrayOrder {
    ranks: Vec<u32>,
}

impl GrayOrder {
    /// `order` holds the places of the sums that are in use.
    pub fn new(network: &Network, order: &[usize]) -> GrayOrder {
        let mut columns = vec![Column::new(); network.symbols()];
        // The sums with a sealed pair decide last, so that the other symbols pair off as that pair does.
        let is_sealed = |symbol: usize| {
            symbol.checked_sub(network.atoms).is_some_and(|place| network.is_sealed(&network.sums[place]))
        };
        let mut rows = order.to_vec();
        if !network.sealed.is_empty() {
            rows.sort_by_cached_key(|&place| network.sums[place].iter().filter_map(lone_symbol).any(is_sealed));
        }
        for (row, place) in rows.into_iter().enumerate() {
            for term in &network.sums[place] {
                if let Some(symbol) = lone_symbol(term) {
                    columns[symbol].push((row as u32, term.coefficient.clone()));
                }
            }
        }
        for column in columns.iter_mut().filter(|column| column.first().is_some_and(|first| !first.1.is_one())) {
            let scale = column[0].1.reciprocal();
            column.iter_mut().for_each(|entry| entry.1 = &entry.1 * &scale);
        }
        let mut symbols: Vec<usize> = (0..columns.len()).filter(|&symbol| !columns[symbol].is_empty()).collect();
        symbols.sort_by(|&a, &b| gray_order(&columns[a], &columns[b]));
        let mut ranks = vec![0; columns.len()];
        symbols.iter().enumerate().for_each(|(rank, &symbol)| ranks[symbol] = rank as u32);
        GrayOrder { ranks }
    }

    /// The terms of a sum, with the lone symbols exchanged among their places.
    pub fn arrange<'a>(&self, sum: &'a [Term]) -> impl Iterator<Item = &'a Term> {
        let mut lone: Vec<(u32, &Term)> =
            sum.iter().filter_map(|term| Some((self.ranks[lone_symbol(term)?], term))).collect();
        lone.sort_by_key(|entry| entry.0);
        let mut lone = lone.into_iter().map(|entry| entry.1);
        sum.iter().map(move |term| lone_symbol(term).and_then(|_| lone.next()).unwrap_or(term))
    }
}

fn lone_symbol(term: &Term) -> Option<usize> {
    match term.monomial.0[..] {
        [(factor, 1)] if !factor.is_reciprocal() => Some(factor.symbol()),
        _ => None,
    }
}

/// The first difference decides, and each entry before it reverses the direction, as in a Gray code. The columns of a
/// band then follow the band, and those of a Kronecker product come in its blocks.
fn gray_order(a: &Column, b: &Column) -> Ordering {
    let same = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let ordering = match (a.get(same), b.get(same)) {
        (Some(a), Some(b)) => a.cmp(b),
        (a, b) => b.is_some().cmp(&a.is_some()),
    };
    if same % 2 == 1 { ordering.reverse() } else { ordering }
}
