//! A number as a file may write it: `5`, `"1.234,5"`, `"-$5"` or `"16 GB"`.

use super::decimal::{Decimal, DecimalMark};
use super::slice::{JsonKind, JsonSlice};
use super::unit::{self, is_currency};
use std::borrow::Cow;

const MAX_PREFIX_BYTES: usize = 16;

pub struct Amount<'a> {
    figure: &'a str,
    is_quoted: bool,
    is_negative: bool,
    /// The unit or the currency, as a message shows it. A plain number has an empty one.
    pub unit_name: String,
    /// The stem of the unit's name, which may not be a real word. Two amounts with the same stem
    /// have the same unit.
    pub unit: Cow<'a, str>,
}

impl<'a> Amount<'a> {
    pub fn of(cell: JsonSlice<'a>) -> Option<Self> {
        if cell.kind() == JsonKind::Number {
            return Some(Self {
                figure: cell.0,
                is_quoted: false,
                is_negative: false,
                unit_name: String::new(),
                unit: "".into(),
            });
        }
        let text = cell.0.strip_prefix('"')?.strip_suffix('"')?;
        let start = start_of_figure(text)?;
        let end = start + length_of_figure(&text[start..]);
        let before = unescaped(&text[..start]);
        let after = unescaped(&text[end..]);
        let is_negative = before.contains(['-', '−']);
        let before = before.trim().trim_matches(['-', '−', '+', ' ']);
        let after = after.trim();
        let is_code = before.len() == 3
            && before.bytes().all(|byte| byte.is_ascii_uppercase())
            && text[..start].ends_with(' ');
        if !(before.is_empty() || is_code || is_currency(before)) || !unit::is_unit(after) {
            return None;
        }
        let unit_name = unit::name_of(before, after);
        let unit = unit::stem_of(&unit_name).into();
        Some(Self { figure: &text[start..end], is_quoted: true, is_negative, unit_name, unit })
    }

    /// Says whether the digits have this point or comma among them.
    pub fn has_mark(&self, mark: char) -> bool {
        self.figure.contains(mark)
    }

    pub fn number(&self, mark: DecimalMark) -> Option<Decimal<'a>> {
        if !self.is_quoted {
            return Decimal::parse(self.figure);
        }
        let number = Decimal::parse_written(self.figure, mark)?;
        Some(if self.is_negative { number.negated() } else { number })
    }
}

/// Finds the first digit, or a decimal mark just before it. An escape such as `\u20ac`, which is how
/// Python saves `€`, has digits that do not count.
fn start_of_figure(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut at = 0;
    while !bytes.get(at)?.is_ascii_digit() {
        at += match bytes[at..] {
            [b'\\', b'u', ..] => 6,
            [b'\\', ..] => 2,
            _ => 1,
        };
        if at > MAX_PREFIX_BYTES {
            return None;
        }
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

/// Decodes the escapes in a piece of a JSON string. The piece must not start or end inside an
/// escape.
fn unescaped(part: &str) -> Cow<'_, str> {
    if part.contains('\\') {
        JsonSlice(&format!("\"{part}\"")).plain().into_owned().into()
    } else {
        part.into()
    }
}
