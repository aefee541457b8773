//! Recognises what publishers write in a field when they have no value for it, or for a total.

use crate::data::json::slice::JsonSlice;

#[rustfmt::skip]
const PLACEHOLDERS: [&str; 22] = [
    "n/a", "na", "n.a.", "n.a", "#n/a", "n/d", "nd", "n.d.", "n.d", "s/d", "s.d.", "s.d", "s/i", "nan",
    "null", "unknown", "no data", "desconocido", "desconocida", "sin datos", "sin dato", "no disponible",
];

const WORDS_FOR_TOTAL: [&str; 6] = ["total", "totales", "totals", "subtotal", "suma", "sum"];
const MAX_LABEL_BYTES: usize = 100;

pub fn is_placeholder(text: &str) -> bool {
    let text = text.trim();
    text.chars().all(|c| matches!(c, '-' | '–' | '—' | '.' | '?' | '_'))
        || PLACEHOLDERS.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// These are placeholders among numbers or dates. Among texts they can be real values, as in a
/// discount of `none` or a rating of `***`.
pub fn is_placeholder_for_a_figure(text: &str) -> bool {
    is_placeholder(text)
        || text.trim().eq_ignore_ascii_case("none")
        || text.trim().chars().all(|c| c == '*')
}

/// Says whether a value is a short text with a word such as `Total`.
pub fn is_label_of_total(cell: JsonSlice) -> bool {
    let is_total =
        |word: &str| WORDS_FOR_TOTAL.iter().any(|total| total.eq_ignore_ascii_case(word));
    cell.0.len() <= MAX_LABEL_BYTES
        && cell.0.starts_with('"')
        && cell.0.split(|c: char| !c.is_alphabetic()).any(is_total)
}
