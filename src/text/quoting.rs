//! Small helpers that keep error messages short, whatever a client or a file holds.

const MAX_QUOTED_CHARS: usize = 80;
const MAX_LISTED: usize = 50;
const MAX_LISTED_CHARS: usize = 200;

/// Shortens somebody else's text and puts it in quotes, for an error message.
pub fn quote(text: &str) -> String {
    format!("'{}'", clip(text, MAX_QUOTED_CHARS))
}

/// The start of a text, with `…` in place of the rest.
pub fn clip(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Shortens a text like [`clip`], but changes it in place.
pub fn shorten(text: &mut String, max_chars: usize) {
    if text.len() > max_chars {
        *text = clip(text, max_chars);
    }
}

/// Lists the valid choices with commas between them, for the end of an error message.
pub fn list(choices: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    list_with_more(choices, 0)
}

/// Lists the choices like [`list`], and says that there are `more` which were not collected.
pub fn list_with_more(choices: impl IntoIterator<Item = impl AsRef<str>>, more: usize) -> String {
    let mut choices = choices.into_iter();
    let shown = choices.by_ref().take(MAX_LISTED).map(|c| clip(c.as_ref(), MAX_LISTED_CHARS));
    let shown: Vec<_> = shown.collect();
    match choices.count() + more {
        0 if shown.is_empty() => "(none)".to_owned(),
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// Writes out line breaks, terminal escapes and other invisible characters, so that they cannot
/// affect a terminal.
pub fn printable(text: String) -> String {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return text;
    }
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            ' '..='~' => shown.push(character),
            _ => shown.extend(character.escape_debug()),
        }
    }
    shown
}

/// Whether a text is safe to use as a file's name on every system, Windows included.
pub fn is_file_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_uppercase();
    let is_port = stem.chars().count() == 4
        && stem.ends_with(char::is_numeric)
        && (stem.starts_with("COM") || stem.starts_with("LPT"));
    let is_device = is_port || ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&&*stem);
    (1..=200).contains(&name.len())
        && !name.starts_with('.')
        && !name.ends_with(['.', ' '])
        && !name.contains(|c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c))
        && !is_device
}
