//! The roots of a polynomial in one variable modulo the prime, by Cantor and Zassenhaus's method.

use dagopt_core::modular::{PRIME, add, inverse, mul, point, sub};

/// Coefficients from the constant up; the last is not zero.
type Dense = Vec<u64>;

fn monic(mut f: Dense) -> Dense {
    while f.last() == Some(&0) {
        f.pop();
    }
    let factor = f.last().map_or(1, |&lead| inverse(lead));
    f.into_iter().map(|coefficient| mul(coefficient, factor)).collect()
}

/// `modulus` is monic. The result may end in zeros.
fn remainder(mut f: Dense, modulus: &[u64]) -> Dense {
    while f.len() >= modulus.len() {
        let (lead, start) = (f[f.len() - 1], f.len() - modulus.len());
        f[start..]
            .iter_mut()
            .zip(modulus)
            .for_each(|(coefficient, &theirs)| *coefficient = sub(*coefficient, mul(lead, theirs)));
        f.pop();
    }
    f
}

fn times(f: &[u64], g: &[u64], modulus: &[u64]) -> Dense {
    let mut product = vec![0; f.len() + g.len()];
    for (shift, &a) in f.iter().enumerate() {
        product[shift..].iter_mut().zip(g).for_each(|(sum, &b)| *sum = add(*sum, mul(a, b)));
    }
    remainder(product, modulus)
}

fn gcd(mut f: Dense, g: Dense) -> Dense {
    let mut g = monic(g);
    while !g.is_empty() {
        (g, f) = (monic(remainder(f, &g)), g);
    }
    f
}

/// The distinct roots.
pub(super) fn roots(f: Dense) -> Vec<u64> {
    let (mut pending, mut roots) = (vec![monic(f)], Vec::new());
    for attempt in 0..256 {
        let Some(f) = pending.pop() else { break };
        if f.len() <= 2 {
            roots.extend((f.len() == 2).then(|| sub(0, f[0])));
            continue;
        }
        // At each root this power is 1 or -1, by chance, and it is neither in a factor that has no root.
        let (base, exponent) = ([point(1, attempt), 1], PRIME / 2);
        let step = |power: Dense, bit: u32| {
            let square = times(&power, &power, &f);
            if exponent >> bit & 1 == 1 { times(&square, &base, &f) } else { square }
        };
        let power = (0..=exponent.ilog2()).rev().fold(vec![1], step);
        for sign in [1, PRIME - 1] {
            let mut shifted = power.clone();
            shifted[0] = sub(shifted[0], sign);
            pending.push(gcd(f.clone(), shifted));
        }
    }
    roots
}

#[cfg(test)]
mod tests {
    use dagopt_core::modular::of_integer;

    #[test]
    fn finds_each_root_once() {
        // (x - 2)^2 (x - 5) (x^2 + 1), and -1 is no square modulo the prime.
        let mut roots = super::roots([-20, 24, -29, 25, -9, 1].map(of_integer).into());
        roots.sort_unstable();
        assert_eq!(roots, [2, 5]);
    }
}
