//! Numbers compared by their digits, so that neither 64-bit ids nor cents are ever rounded.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::num::IntErrorKind;

/// A view of a number's text. `19.90`, `19.9` and `1.99e1` are equal.
#[derive(Clone, Copy)]
pub struct Decimal<'a> {
    /// The sign is -1, 0 or 1.
    sign: i8,
    /// The value is 0.`significant` times ten to this power.
    magnitude: i64,
    /// The text from the first digit that is not zero to the last such digit. It may have points
    /// and commas in it.
    significant: &'a [u8],
}

/// The character before the decimals. The other character may separate the thousands.
#[derive(Clone, Copy, PartialEq)]
pub enum DecimalMark {
    Point,
    Comma,
}

impl<'a> Decimal<'a> {
    /// Reads a number as JSON writes it.
    pub fn parse(text: &'a str) -> Option<Self> {
        Self::parse_with(text, b'.', b"")
    }

    /// Reads a number as people write it: `1,234.5`, `1.234,5` or `1 234,5`.
    pub fn parse_written(text: &'a str, mark: DecimalMark) -> Option<Self> {
        match mark {
            DecimalMark::Point => Self::parse_with(text, b'.', b", '"),
            DecimalMark::Comma => Self::parse_with(text, b',', b". '"),
        }
    }

    pub fn negated(self) -> Self {
        Self { sign: -self.sign, ..self }
    }

    pub fn is_zero(self) -> bool {
        self.sign == 0
    }

    fn parse_with(text: &'a str, mark: u8, separators: &[u8]) -> Option<Self> {
        let unsigned = text.strip_prefix(['-', '+', '−']).unwrap_or(text);
        let mut point = None;
        let mut end = unsigned.len();
        let mut exponent = 0;
        let mut is_grouped = false;
        for (index, byte) in unsigned.bytes().enumerate() {
            match byte {
                b'0'..=b'9' => {}
                _ if byte == mark && point.is_none() => point = Some(index),
                b'e' | b'E' => {
                    end = index;
                    exponent = parse_exponent(&unsigned[index + 1..])?;
                    break;
                }
                _ if separators.contains(&byte) && point.is_none() => is_grouped = true,
                _ => return None,
            }
        }
        let mantissa = &unsigned.as_bytes()[..end];
        let point = point.unwrap_or(end);
        if is_grouped && !is_in_thousands(&mantissa[..point]) {
            return None;
        }
        let is_significant = |byte: &u8| (b'1'..=b'9').contains(byte);
        let Some(first) = mantissa.iter().position(is_significant) else {
            let zero = Self { sign: 0, magnitude: 0, significant: &[] };
            return mantissa.contains(&b'0').then_some(zero);
        };
        let last = mantissa.iter().rposition(is_significant)?;
        let magnitude = if first >= point {
            point as i64 + 1 - first as i64
        } else if is_grouped {
            point as i64 - point as i64 / 4
        } else {
            (point - first) as i64
        };
        Some(Self {
            sign: if text.starts_with(['-', '−']) { -1 } else { 1 },
            magnitude: magnitude + exponent,
            significant: &mantissa[first..=last],
        })
    }

    /// Counts the number's digits after the decimal point.
    pub fn places(self) -> i64 {
        (self.digits().count() as i64 - self.magnitude).max(0)
    }

    /// Gives the number times ten to the power of `places`, if that is whole and has at most 18
    /// digits.
    pub fn scaled(self, places: i64) -> Option<i64> {
        (self.places() <= places && self.magnitude + places <= 18).then(|| {
            self.terms().map(|(digit, power)| digit * 10_i64.pow((power + places) as u32)).sum()
        })
    }

    pub fn is_integer(self) -> bool {
        self.places() == 0
    }

    /// Gives each digit, with its sign and its power of ten: -20.5 is (-2, 1), (0, 0) and (-5, -1).
    pub fn terms(self) -> impl Iterator<Item = (i64, i64)> {
        let signed = self.digits().map(move |digit| i64::from(self.sign) * i64::from(digit));
        signed.zip((i64::MIN..self.magnitude).rev())
    }

    fn digits(self) -> impl Iterator<Item = u8> {
        self.significant.iter().filter(|byte| byte.is_ascii_digit()).map(|byte| byte - b'0')
    }
}

/// JSON sets no limit on an exponent. One that is too large for an `i64` is treated as a very large
/// one.
fn parse_exponent(text: &str) -> Option<i64> {
    const LARGEST: i64 = i64::MAX / 4;
    match text.parse::<i64>() {
        Ok(exponent) => Some(exponent.clamp(-LARGEST, LARGEST)),
        Err(error) if *error.kind() == IntErrorKind::PosOverflow => Some(LARGEST),
        Err(error) if *error.kind() == IntErrorKind::NegOverflow => Some(-LARGEST),
        Err(_) => None,
    }
}

/// Says whether the digits are in groups of three, as in `12,345,678`. They are not in `1,2,3` or
/// `0,123`.
fn is_in_thousands(whole: &[u8]) -> bool {
    let is_in_place = |(place, byte): (usize, &u8)| byte.is_ascii_digit() != (place % 4 == 3);
    matches!(whole, [b'1'..=b'9', ..]) && whole.iter().rev().enumerate().all(is_in_place)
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
