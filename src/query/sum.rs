//! Exact sums, by the school method: add each column of digits, then carry.

use crate::data::Decimal;
use std::fmt;

/// A number may have this many digits on each side of the point, which is more than any `f64` has.
const MAX_PLACES: usize = 400;

#[derive(Clone, Default)]
pub struct Sum {
    /// The sum of the units, the sum of the tens, and so on.
    whole: Vec<i64>,
    /// The sum of the tenths, the sum of the hundredths, and so on.
    fraction: Vec<i64>,
}

impl Sum {
    /// Adds a number. It gives `None` if the number has more than `MAX_PLACES` digits on one side
    /// of the point.
    pub fn add(&mut self, number: Decimal) -> Option<()> {
        for (digit, power) in number.terms() {
            let (columns, place) = match power {
                0.. => (&mut self.whole, power as usize),
                _ => (&mut self.fraction, (-power - 1) as usize),
            };
            if columns.len() <= place {
                if place > MAX_PLACES {
                    return None;
                }
                columns.resize(place + 1, 0);
            }
            columns[place] += digit;
        }
        Some(())
    }

    /// Gives the digits of the sum times `sign`, lowest first, or `None` if that product is
    /// negative.
    fn carry(&self, sign: i64) -> Option<Vec<u8>> {
        let mut columns = self.fraction.iter().rev().chain(&self.whole).peekable();
        let mut digits = Vec::new();
        let mut carry = 0;
        while columns.peek().is_some() || carry > 0 {
            let total = carry + sign * columns.next().unwrap_or(&0);
            digits.push(b'0' + total.rem_euclid(10) as u8);
            carry = total.div_euclid(10);
        }
        (carry == 0).then_some(digits)
    }
}

/// A sum is written as a JSON number with no needless zeros, so that its spelling does not depend
/// on the file's.
impl fmt::Display for Sum {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (sign, digits) = match self.carry(1) {
            Some(digits) => ("", digits),
            None => ("-", self.carry(-1).unwrap_or_default()),
        };
        let digits: String = digits.into_iter().rev().map(char::from).collect();
        let (whole, fraction) = digits.split_at(digits.len() - self.fraction.len());
        let whole = whole.trim_start_matches('0');
        let fraction = fraction.trim_end_matches('0');
        let point = if fraction.is_empty() { "" } else { "." };
        write!(formatter, "{sign}{whole:0>1}{point}{fraction}")
    }
}
