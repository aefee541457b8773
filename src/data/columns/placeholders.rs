//! Recognises what publishers write in a field when they have no value for it.

#[rustfmt::skip]
const PLACEHOLDERS: [&str; 22] = [
    "n/a", "na", "n.a.", "n.a", "#n/a", "n/d", "nd", "n.d.", "n.d", "s/d", "s.d.", "s.d", "s/i", "nan",
    "null", "unknown", "no data", "desconocido", "desconocida", "sin datos", "sin dato", "no disponible",
];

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
