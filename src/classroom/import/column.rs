//! Decides a column's type. It holds numbers or booleans only if every cell is one, with one reading.

use crate::text::quoting::quote;
use crate::text::words::{Words, words};
use serde_json::json;

#[derive(Clone, Copy)]
pub enum ColumnType {
    /// This has the decimal mark. The other mark may separate the thousands.
    Number(char),
    Boolean,
    Text,
}

/// A cell and its line, for a message.
type Example = Option<(String, usize)>;

/// What the cells of one column have shown so far.
#[derive(Clone, Default)]
pub struct Survey {
    filled: usize,
    booleans: usize,
    /// How many cells have nothing but digits, marks and a sign.
    with_digits: usize,
    /// Whether some cell has decimals if the mark is a point, and if it is a comma.
    has_decimals: [bool; 2],
    not_a_number: Example,
    /// A number that can be read only with a decimal point, and one only with a decimal comma.
    only_with: [Example; 2],
    /// A number such as `1.279`, and one such as `1,279`. Each has two readings.
    doubtful: [Example; 2],
    /// Whether a number with one reading has a point, and whether one has a comma.
    is_explained: [bool; 2],
}

/// The arrays of a `Survey` are in this order.
const MARKS: [char; 2] = ['.', ','];

impl Survey {
    pub fn add(&mut self, cell: &str, line: usize) {
        let cell = cell.trim();
        if cell.is_empty() {
            return;
        }
        self.filled += 1;
        self.booleans += usize::from(boolean_in(cell).is_some());
        let unsigned = cell.trim_start_matches(['+', '-']);
        self.with_digits +=
            usize::from(unsigned.chars().all(|c| c.is_ascii_digit() || "., ".contains(c)));
        let readings = MARKS.map(|mark| number_in(cell, mark));
        for (has_decimals, number) in self.has_decimals.iter_mut().zip(&readings) {
            *has_decimals |= number.as_ref().is_some_and(|number| number.contains(['.', 'e']));
        }
        let example = match readings {
            [None, None] => &mut self.not_a_number,
            [Some(one), Some(other)] if one == other => return,
            [Some(_), Some(_)] => &mut self.doubtful[usize::from(cell.contains(','))],
            [with_point, _] => {
                for (is_explained, mark) in self.is_explained.iter_mut().zip(MARKS) {
                    *is_explained |= cell.contains(mark);
                }
                &mut self.only_with[usize::from(with_point.is_none())]
            }
        };
        example.get_or_insert_with(|| (quote(cell), line));
    }

    pub fn column_type(&self) -> ColumnType {
        if self.filled > 0 && self.booleans == self.filled {
            ColumnType::Boolean
        } else if self.filled == 0 || self.why_not_numbers().is_some() {
            ColumnType::Text
        } else {
            ColumnType::Number(if self.only_with[1].is_some() { ',' } else { '.' })
        }
    }

    /// Names the type, with the Rust type that can hold it. For digits that stay text, it says why.
    pub fn describe(&self) -> Words {
        match (self.column_type(), self.why_not_numbers()) {
            _ if self.filled == 0 => words!("empty", "vacía"),
            (ColumnType::Boolean, _) => words!("true or false (bool)", "verdadero o falso (bool)"),
            (ColumnType::Number(mark), _) if self.has_decimals[usize::from(mark == ',')] => {
                words!("number (f64)", "número (f64)")
            }
            (ColumnType::Number(_), _) => words!("whole number (i64)", "número entero (i64)"),
            (ColumnType::Text, Some(why)) if self.with_digits * 2 >= self.filled => {
                words!("text (String), because", "texto (String), porque").and(why)
            }
            (ColumnType::Text, _) => words!("text (String)", "texto (String)"),
        }
    }

    fn why_not_numbers(&self) -> Option<Words> {
        if let Some((cell, line)) = &self.not_a_number {
            return Some(words!(
                "{cell} on line {line} is not a plain number",
                "{cell}, en la línea {line}, no es un simple número"
            ));
        }
        if let [Some((one, _)), Some((other, _))] = &self.only_with {
            return Some(words!("it has both {one} and {other}", "tiene tanto {one} como {other}"));
        }
        for (doubtful, is_explained) in self.doubtful.iter().zip(self.is_explained) {
            if !is_explained && let Some((cell, line)) = doubtful {
                return Some(words!(
                    "the mark in {cell} on line {line} may be for decimals or for thousands",
                    "el signo de {cell}, en la línea {line}, puede marcar decimales o miles"
                ));
            }
        }
        None
    }
}

impl ColumnType {
    pub fn to_json(self, cell: &str) -> String {
        match self {
            _ if cell.trim().is_empty() => "null".to_owned(),
            Self::Number(mark) => number_in(cell.trim(), mark).expect("every cell was surveyed"),
            Self::Boolean => json!(boolean_in(cell.trim())).to_string(),
            Self::Text => json!(cell).to_string(),
        }
    }
}

pub fn is_number(cell: &str) -> bool {
    MARKS.iter().any(|&mark| number_in(cell.trim(), mark).is_some())
}

fn boolean_in(cell: &str) -> Option<bool> {
    match &*cell.to_lowercase() {
        "true" | "verdadero" => Some(true),
        "false" | "falso" => Some(false),
        _ => None,
    }
}

/// Writes a cell as a JSON number, with the same digits. A code such as `08001` or `+34600` is not one.
fn number_in(cell: &str, decimal_mark: char) -> Option<String> {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let sign = if cell.starts_with('-') { "-" } else { "" };
    let mut rest = &cell[sign.len()..];
    // A spreadsheet writes a very small or large number as `1.5E-07`. With no sign, `1E5` may be a code.
    let mut exponent = String::new();
    if let Some((before, after)) = rest.split_once(['e', 'E']) {
        if !is_digits(after.strip_prefix(['+', '-'])?) {
            return None;
        }
        rest = before;
        exponent = format!("e{after}");
    }
    let mut decimals = String::new();
    if let Some((before, after)) = rest.split_once(decimal_mark) {
        if !is_digits(after) {
            return None;
        }
        rest = if before.is_empty() { "0" } else { before };
        decimals = format!(".{after}");
    }

    let groups: Vec<_> = rest.split(if decimal_mark == '.' { ',' } else { '.' }).collect();
    let are_thousands = groups[0].len() <= 3 && groups[1..].iter().all(|group| group.len() == 3);
    let has_zero_in_front = rest.starts_with('0') && rest != "0";
    if !groups.iter().all(|group| is_digits(group))
        || has_zero_in_front
        || groups.len() > 1 && !are_thousands
    {
        return None;
    }
    let whole = format!("{sign}{}", groups.concat());
    let number = format!("{whole}{decimals}{exponent}");
    // A program would round a number that fits in neither an `i64` nor an `f64`.
    let fits = whole.parse::<i64>().is_ok() && number.parse::<f64>().is_ok_and(f64::is_finite);
    if fits { Some(number) } else { None }
}
