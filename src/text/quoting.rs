//! Small helpers that keep error messages short, whatever a client or a file holds.

use super::explanation::{MessageValue, ToMessageValue, explain};
use std::fmt;

const MAX_QUOTED_CHARS: usize = 80;
const MAX_LISTED: usize = 50;
const MAX_LISTED_CHARS: usize = 200;

/// Shortens somebody else's text and puts it in quotes, for an error message.
pub fn quote(text: &str) -> String {
    format!("'{}'", clip(text, MAX_QUOTED_CHARS))
}

/// Puts a text on one line, with one space between its words, and then clips it.
pub fn on_one_line(text: &str, max_chars: usize) -> String {
    clip(&text.split_whitespace().collect::<Vec<_>>().join(" "), max_chars)
}

/// Gives the start of a text, with `…` in place of the rest.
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

/// The valid choices, for the end of an error message. A long list is cut short.
pub struct List {
    shown: Vec<String>,
    more: usize,
}

pub fn list(choices: impl IntoIterator<Item = impl AsRef<str>>) -> List {
    list_with_more(choices, 0)
}

/// Lists the choices like [`list`], and says that there are `more` which were not collected.
pub fn list_with_more(choices: impl IntoIterator<Item = impl AsRef<str>>, more: usize) -> List {
    let mut choices = choices.into_iter();
    let mut shown = Vec::new();
    for choice in choices.by_ref().take(MAX_LISTED) {
        let choice = clip(choice.as_ref(), MAX_LISTED_CHARS);
        // Without quotes, nobody would see the spaces in `' Color '`.
        let has_outer_spaces = choice.trim() != choice;
        shown.push(if has_outer_spaces { format!("'{choice}'") } else { choice });
    }
    List { shown, more: choices.count() + more }
}

impl ToMessageValue for List {
    fn to_message_value(&self) -> MessageValue {
        let items = self.shown.join(", ");
        match self.more {
            0 if self.shown.is_empty() => explain!("no-items", "(none)").to_message_value(),
            0 => items.to_message_value(),
            more => explain!("and-more", "{items} and {more} more", items, more).to_message_value(),
        }
    }
}

impl fmt::Display for List {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.to_message_value().fmt(formatter)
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

/// Says whether a text is safe to use as a file's name on every system, Windows included.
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
