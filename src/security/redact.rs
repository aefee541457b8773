//! Keeps secrets out of the log and the trace, and changes nothing else of a message.
//!
//! It works on text and not on parsed JSON, because a message may be malformed, cut short, or JSON
//! inside a JSON string.

pub const MASK: &str = "***";
const SECRET_ENDINGS: [&str; 9] = [
    "token",
    "secret",
    "password",
    "passwd",
    "contraseña",
    "apikey",
    "privatekey",
    "authorization",
    "cookie",
];

/// In a message, the values of these keys name a field, a tool or a resource. Other values are data,
/// such as the words of a search.
const NAMING_KEYS: [&str; 11] =
    ["field", "fields", "groupBy", "sort", "each", "on", "to", "key", "name", "uri", "Mcp-Name"];
/// These keys hold a field's values in a condition, a description or a completion.
const VALUE_KEYS: [&str; 5] = ["value", "values", "common", "min", "max"];
/// These keys hold the answer to a query.
const ANSWER_KEYS: [&str; 2] = ["records", "text"];

pub fn is_secret(key: &str) -> bool {
    let key = unescaped(key).to_lowercase().replace(['_', '-'], "");
    key != "progresstoken" && SECRET_ENDINGS.iter().any(|ending| key.ends_with(ending))
}

/// Says whether a request is about a secret field, as `"field":"password"` is. A search for the
/// word "cookie" is not.
pub fn names_a_secret(request: &str) -> bool {
    let mut is_naming = true;
    for (start, word) in words(request) {
        let rest = &request[start + word.len()..];
        if value_after(rest).is_some() && !rest.starts_with("://") {
            is_naming = NAMING_KEYS.contains(&word) && (word == "field" || !rest.starts_with('='));
        } else if is_naming && is_secret(word) && !rest.starts_with([' ', '/']) {
            return true;
        }
    }
    false
}

/// Replaces each secret value in the text by `***`. With `is_about_a_secret`, it also replaces the
/// values and the answer of a query.
pub fn mask(text: &str, is_about_a_secret: bool) -> String {
    let mut masked = String::new();
    let mut copied = 0;
    let mut is_in_secret_field = false;
    for (start, word) in words(text) {
        let end = start + word.len();
        if start < copied {
            continue;
        }
        let Some((gap, depth)) = value_after(&text[end..]) else { continue };
        let is_quoted = text[end..].starts_with(['"', '\'', '\\']);
        let before = text[..start].trim_end();
        if !is_quoted && !before.is_empty() && !before.ends_with(['{', ',', '?', '&', '"']) {
            continue;
        }
        let is_hidden = is_secret(word)
            || (is_about_a_secret || is_in_secret_field) && VALUE_KEYS.contains(&word)
            || is_about_a_secret && ANSWER_KEYS.contains(&word);
        let value = || &text[end + gap..][..value_length(&text[end + gap..], depth)];
        if is_hidden {
            let quote = if is_quoted { "\\".repeat(depth) + "\"" } else { String::new() };
            masked.extend([&text[copied..end + gap], &quote, MASK, &quote]);
            copied = end + gap + value().len();
        } else if matches!(word, "name" | "field") {
            is_in_secret_field = is_secret(value().trim_matches(['"', '\\']));
        }
    }
    masked + &text[copied..]
}

/// Hides the secrets in a line that a server printed, such as `login with password=x`. A value in
/// quotes ends at its closing quote. Nothing marks the end of any other, so the rest of the line goes.
pub fn mask_printed(line: &str) -> String {
    let mut masked = String::new();
    let mut copied = 0;
    for (start, word) in words(line) {
        let end = start + word.len();
        let Some((gap, _)) = value_after(&line[end..]) else { continue };
        let value = &line[end + gap..];
        // A key in double quotes is JSON, which `mask` reads better.
        if start < copied
            || value.is_empty()
            || line[end..].starts_with(['"', '\\'])
            || !is_secret(word)
        {
            continue;
        }
        masked.extend([&line[copied..end + gap], MASK]);
        copied = end + gap + quoted_length(value).unwrap_or(value.len());
    }
    masked + &line[copied..]
}

/// Gives the length of the string in single or double quotes that the text starts with.
fn quoted_length(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate();
    let (_, quote) = bytes.next().filter(|(_, first)| matches!(first, b'"' | b'\''))?;
    loop {
        let (index, byte) = bytes.next()?;
        if byte == quote {
            return Some(index + 1);
        } else if byte == b'\\' {
            bytes.next();
        }
    }
}

/// Replaces this token by `***` wherever the text has it.
pub fn without(token: Option<&str>, text: &str) -> String {
    token.map_or_else(|| text.to_owned(), |token| text.replace(token, MASK))
}

/// Gives each word, with the offset at which it starts. An escape such as `\u00f1` is part of its
/// word.
fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_in_word = |at: usize, c: char| {
        let is_escape = c == '\\' && escaped_letter(&text[at..]).is_some();
        c.is_alphanumeric() || c == '_' || c == '-' || is_escape
    };
    let mut characters = text.char_indices();
    std::iter::from_fn(move || {
        let (start, _) = characters.find(|&(at, c)| is_in_word(at, c))?;
        let end = characters.find(|&(at, c)| !is_in_word(at, c)).map_or(text.len(), |(at, _)| at);
        Some((start, &text[start..end]))
    })
}

/// Decodes an escaped letter at the start of the text, and also gives the text after it. JSON
/// inside a JSON string has two backslashes for one.
fn escaped_letter(text: &str) -> Option<(char, &str)> {
    let digits = text.strip_prefix("\\u").or(text.strip_prefix("\\\\u"))?;
    let (digits, rest) = digits.split_at_checked(4)?;
    let letter = char::from_u32(u32::from_str_radix(digits, 16).ok()?)?;
    letter.is_alphanumeric().then_some((letter, rest))
}

fn unescaped(mut word: &str) -> String {
    let mut plain = String::new();
    while let Some(first) = word.chars().next() {
        let (letter, rest) = escaped_letter(word).unwrap_or((first, &word[first.len_utf8()..]));
        plain.push(letter);
        word = rest;
    }
    plain
}

/// Checks whether a key ends just before `rest`. If so, it gives where the value starts, and how
/// many backslashes stand before a quote there.
fn value_after(rest: &str) -> Option<(usize, usize)> {
    let unescaped = rest.trim_start_matches('\\');
    let after_quote = unescaped.strip_prefix(['"', '\'']).unwrap_or(unescaped);
    let mut value = after_quote.trim_start().strip_prefix([':', '='])?.trim_start();
    while let Some(later) = ["\\n", "\\r", "\\t"].iter().find_map(|space| value.strip_prefix(space))
    {
        value = later.trim_start();
    }
    Some((rest.len() - value.len(), rest.len() - unescaped.len()))
}

/// Gives the length of the value that the text starts with, or of the whole text if that value
/// never ends.
fn value_length(text: &str, depth: usize) -> usize {
    let mut brackets = 0;
    let mut in_string = false;
    let mut backslashes = 0;
    for (index, byte) in text.bytes().enumerate() {
        let is_quote = byte == b'"' && backslashes % (2 * depth + 2) == depth;
        match byte {
            _ if is_quote && (in_string || brackets > 0 || index == depth) => {
                in_string = !in_string
            }
            _ if in_string => {}
            b'[' | b'{' => brackets += 1,
            b']' | b'}' | b',' | b'&' | b'"' | b'\n' if brackets == 0 => {
                return index - backslashes;
            }
            b']' | b'}' => brackets -= 1,
            _ => {}
        }
        if brackets == 0 && !in_string && (is_quote || matches!(byte, b']' | b'}')) {
            return index + 1;
        }
        backslashes = if byte == b'\\' { backslashes + 1 } else { 0 };
    }
    text.len()
}
