//! A number as a file may write it: `5`, `"1.234,5"`, `"-$5"` or `"16 GB"`.

use super::cell::{Cell, JsonKind};
use super::decimal::{Decimal, DecimalMark};
use std::borrow::Cow;

const CURRENCY_SIGNS: [char; 11] = ['$', '€', '£', '¥', '₹', '₡', '₲', '¢', '₩', '₽', '₱'];
const CURRENCY_WORDS: [&str; 6] = ["S/", "S/.", "Bs", "Bs.", "Rs", "Rs."];
const MAX_PREFIX_BYTES: usize = 16;
const MAX_UNIT_CHARS: usize = 20;

pub struct Amount<'a> {
    figure: &'a str,
    is_quoted: bool,
    is_negative: bool,
    /// The unit or the currency, in lower case and singular. A plain number has an empty one.
    pub unit: Cow<'a, str>,
}

impl<'a> Amount<'a> {
    pub fn of(cell: Cell<'a>) -> Option<Self> {
        if cell.kind() == JsonKind::Number {
            return Some(Self {
                figure: cell.0,
                is_quoted: false,
                is_negative: false,
                unit: "".into(),
            });
        }
        let text = cell.0.strip_prefix('"')?.strip_suffix('"')?;
        let start = start_of_figure(text)?;
        let end = start + length_of_figure(&text[start..]);
        let (before, after) = (unescaped(&text[..start]), unescaped(&text[end..]));
        let is_negative = before.contains(['-', '−']);
        let (before, after) = (before.trim().trim_matches(['-', '−', '+', ' ']), after.trim());
        let is_code = before.len() == 3
            && before.bytes().all(|byte| byte.is_ascii_uppercase())
            && text[..start].ends_with(' ');
        if !(before.is_empty() || is_code || is_currency(before)) || !is_unit(after) {
            return None;
        }
        let unit = singular([before, after].concat().to_lowercase());
        Some(Self { figure: &text[start..end], is_quoted: true, is_negative, unit: unit.into() })
    }

    pub fn has_comma(&self) -> bool {
        self.figure.contains(',')
    }

    pub fn number(&self, mark: DecimalMark) -> Option<Decimal<'a>> {
        if !self.is_quoted {
            return Decimal::parse(self.figure);
        }
        let number = Decimal::parse_written(self.figure, mark)?;
        Some(if self.is_negative { number.negated() } else { number })
    }
}

pub fn is_currency(unit: &str) -> bool {
    let is_sign = unit.chars().count() <= 4
        && unit.contains(CURRENCY_SIGNS)
        && (unit.ends_with(CURRENCY_SIGNS) || unit.eq_ignore_ascii_case("u$s"))
        && unit.chars().all(|c| c.is_alphabetic() || CURRENCY_SIGNS.contains(&c));
    is_sign || CURRENCY_WORDS.iter().any(|word| word.eq_ignore_ascii_case(unit))
}

/// Finds the first digit, or a decimal mark just before it. An escape such as `\u20ac`, which is how
/// Python saves `€`, has digits that do not count.
fn start_of_figure(text: &str) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    while !bytes.get(at).filter(|_| at <= MAX_PREFIX_BYTES)?.is_ascii_digit() {
        at += match bytes[at..] {
            [b'\\', b'u', ..] => 6,
            [b'\\', ..] => 2,
            _ => 1,
        };
    }
    // The point in `Bs.5` belongs to the currency.
    let has_mark = text[..at]
        .strip_suffix(['.', ','])
        .is_some_and(|before| !before.ends_with(|c: char| c.is_alphabetic() || c == '/'));
    Some(at - usize::from(has_mark))
}

fn length_of_figure(text: &str) -> usize {
    let mut rest = text.as_bytes();
    loop {
        rest = match rest {
            [b'0'..=b'9', after @ ..] => after,
            [b'.' | b',' | b' ' | b'\'' | b'e' | b'E', b'0'..=b'9', after @ ..] => after,
            [b'e' | b'E', b'+' | b'-', b'0'..=b'9', after @ ..] => after,
            _ => return text.len() - rest.len(),
        }
    }
}

/// `part` is a piece of a JSON string that does not cut an escape.
fn unescaped(part: &str) -> Cow<'_, str> {
    if part.contains('\\') {
        Cell(&format!("\"{part}\"")).plain().into_owned().into()
    } else {
        part.into()
    }
}

fn is_unit(text: &str) -> bool {
    let letters = text.replace("m2", "m").replace("m3", "m");
    let is_allowed =
        |c: char| c.is_alphabetic() || "%‰°²³/.'\"+ ".contains(c) || CURRENCY_SIGNS.contains(&c);
    // Years before Christ count backwards, so they are not amounts.
    let is_era =
        || ["bc", "bce", "ac", "adec"].contains(&&*text.to_lowercase().replace(['.', ' '], ""));
    text.is_empty()
        || text.chars().count() <= MAX_UNIT_CHARS
            && text.matches(' ').count() <= 2
            && letters.chars().all(is_allowed)
            && !is_era()
}

/// Gives `1 day` and `2 days` one unit, and `1st` and `2nd` too.
fn singular(mut unit: String) -> String {
    if ["st", "nd", "rd"].contains(&&*unit) {
        return "th".to_owned();
    }
    unit.truncate(unit.trim_end_matches('.').len());
    if unit.ends_with("ses")
        || unit.ends_with("nes")
        || unit.ends_with("res")
        || unit.ends_with("des")
    {
        unit.truncate(unit.len() - 2);
    } else if unit.len() > 2 && unit.ends_with('s') && !unit.ends_with("/s") && unit != "mes" {
        unit.pop();
    }
    unit
}
