//! Numbers compared by their digits, so that neither 64-bit ids nor cents are ever rounded.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

/// A view of a number's text. `19.90`, `19.9` and `1.99e1` are equal.
#[derive(Clone, Copy)]
pub struct Decimal<'a> {
    /// -1, 0 or 1.
    sign: i8,
    /// The value is 0.`significant` times ten to this power.
    magnitude: i64,
    /// From the first digit that is not zero to the last. The point may be among them.
    significant: &'a [u8],
}

impl<'a> Decimal<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let (mut point, mut end, mut exponent) = (None, unsigned.len(), 0);
        for (index, byte) in unsigned.bytes().enumerate() {
            match byte {
                b'0'..=b'9' => {}
                b'.' if point.is_none() => point = Some(index),
                b'e' | b'E' => {
                    (end, exponent) = (index, unsigned[index + 1..].parse::<i32>().ok()?);
                    break;
                }
                _ => return None,
            }
        }
        let mantissa = &unsigned.as_bytes()[..end];
        let is_significant = |byte: &u8| (b'1'..=b'9').contains(byte);
        let Some(first) = mantissa.iter().position(is_significant) else {
            return mantissa.contains(&b'0').then_some(Self {
                sign: 0,
                magnitude: 0,
                significant: &[],
            });
        };
        let last = mantissa.iter().rposition(is_significant)?;
        let point = point.unwrap_or(end);
        Some(Self {
            sign: if text.starts_with('-') { -1 } else { 1 },
            magnitude: point as i64 - first as i64 + i64::from(first > point) + i64::from(exponent),
            significant: &mantissa[first..=last],
        })
    }

    pub fn is_integer(self) -> bool {
        self.digits().count() as i64 <= self.magnitude
    }

    /// Each signed digit with its power of ten: -20.5 is (-2, 1), (0, 0) and (-5, -1).
    pub fn terms(self) -> impl Iterator<Item = (i64, i64)> {
        let signed = self.digits().map(move |digit| i64::from(self.sign) * i64::from(digit));
        signed.zip((i64::MIN..self.magnitude).rev())
    }

    fn digits(self) -> impl Iterator<Item = u8> {
        self.significant.iter().filter(|&&byte| byte != b'.').map(|byte| byte - b'0')
    }
}

impl Ord for Decimal<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.sign.cmp(&other.sign).then_with(|| {
            let by_magnitude = self.magnitude.cmp(&other.magnitude);
            let by_size = by_magnitude.then_with(|| self.digits().cmp(other.digits()));
            if self.sign < 0 { by_size.reverse() } else { by_size }
        })
    }
}

impl PartialOrd for Decimal<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Decimal<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Decimal<'_> {}

impl Hash for Decimal<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let append = |hash: i64, digit| hash.wrapping_mul(31).wrapping_add(i64::from(digit));
        state.write_i64(self.digits().fold(self.magnitude, append));
    }
}
