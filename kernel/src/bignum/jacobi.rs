//! The Jacobi symbol of public numbers, by Bernstein and Yang's divsteps, a word at a time.
//!
//! The steps add and never subtract, as in libsecp256k1. Both numbers then stay positive, so the
//! symbol's sign follows from their lowest bits alone. No bound on the number of such steps is
//! proved, so the search may give up.

/// The halvings that one word of each number decides, with three bits left for the sign.
const STEPS: u32 = 62;

/// Random numbers take about three steps a bit, or three rounds a word.
const MAX_ROUNDS_PER_WORD: usize = 12;

/// Whether (x/m) = 1, for an odd m and an x of as many words that is prime to it.
pub fn vartime_is_one(x: &[u64], m: &[u64]) -> Option<bool> {
    let (mut f, mut g) = (m.to_vec(), x.to_vec());
    let mut state = State { delta: 1, flips: 0 };
    for _ in 0..MAX_ROUNDS_PER_WORD * m.len() {
        let matrix = state.round(f[0], g[0]);
        transform(&mut f, &mut g, matrix);
        if f[0] == 1 && f[1..].iter().all(|&word| word == 0) {
            return Some(state.flips & 1 == 0);
        }
        if f.last() == Some(&0) && g.last() == Some(&0) {
            f.pop();
            g.pop();
        }
    }
    None
}

struct State {
    /// Decides when f and g change places.
    delta: i64,
    /// The lowest bit tells whether (x/m) is (g/f) or its negative.
    flips: u64,
}

impl State {
    /// From the lowest words, the rows that give 2^STEPS times the next f and the next g. Neither
    /// row sums to more than 2^STEPS.
    fn round(&mut self, mut f: u64, mut g: u64) -> [[u64; 2]; 2] {
        let (mut of_f, mut of_g, mut left) = ([1, 0], [0, 1], STEPS);
        loop {
            // (2/f) is −1 for f ≡ ±3 mod 8.
            let zeros = (g | 1 << left).trailing_zeros();
            self.flips ^= u64::from(zeros) & (f >> 1 ^ f >> 2);
            self.delta += i64::from(zeros);
            (g, left) = (g >> zeros, left - zeros);
            of_f = [of_f[0] << zeros, of_f[1] << zeros];
            if left == 0 {
                return [of_f, of_g];
            }
            if self.delta > 0 {
                // Quadratic reciprocity.
                self.flips ^= (f & g) >> 1;
                (f, g, of_f, of_g, self.delta) = (g, f, of_g, of_f, -self.delta);
            }
            // f·(f² − 2) ≡ −1/f mod 64, so this multiple of f clears up to six bits of g.
            let bits = (1 - self.delta).min(left.min(6).into());
            let minus_inverse = f.wrapping_mul(f.wrapping_mul(f).wrapping_sub(2));
            let multiple = g.wrapping_mul(minus_inverse) & ((1 << bits) - 1);
            g = g.wrapping_add(f.wrapping_mul(multiple));
            of_g = [of_g[0] + of_f[0] * multiple, of_g[1] + of_f[1] * multiple];
        }
    }
}

/// (f, g) = matrix·(f, g)/2^STEPS. The division is exact, and neither exceeds the larger before.
fn transform(f: &mut [u64], g: &mut [u64], [of_f, of_g]: [[u64; 2]; 2]) {
    let dot = |[a, b]: [u64; 2], f: u64, g: u64| {
        u128::from(a) * u128::from(f) + u128::from(b) * u128::from(g)
    };
    // Takes the next word's terms into a sum, and gives the word of the quotient that is complete.
    let advance = |sum: &mut u128, terms: u128| {
        let low = *sum as u64;
        *sum = (*sum >> 64) + terms;
        low >> STEPS | (*sum as u64) << (64 - STEPS)
    };
    let (last, g) = (f.len() - 1, &mut g[..f.len()]);
    let (mut next_f, mut next_g) = (dot(of_f, f[0], g[0]), dot(of_g, f[0], g[0]));
    for index in 0..last {
        let (x, y) = (f[index + 1], g[index + 1]);
        f[index] = advance(&mut next_f, dot(of_f, x, y));
        g[index] = advance(&mut next_g, dot(of_g, x, y));
    }
    (f[last], g[last]) = (advance(&mut next_f, 0), advance(&mut next_g, 0));
}
