//! Checks that a file is JSON, and says in plain words why not.

use super::file_text::offset_in;
use crate::data::json::problem::Problem;
use crate::text::explanation::{Explanation, explain};
use crate::text::quoting::quote;
use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

/// A serde error can carry only a text, so this prefix marks the error for a repeated key.
const REPEATED: &str = "repeated key ";

/// Decodes a file's bytes as UTF-8, and removes the byte-order mark.
pub fn decode(path: &Path, bytes: Vec<u8>) -> Result<String, Problem> {
    let mut text = String::from_utf8(bytes).map_err(|error| {
        let valid = String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]);
        Problem::new(path, not_utf8()).at(&valid, valid.len())
    })?;
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    Ok(text)
}

/// Checks `json`, which is the file's whole text or one line of it.
pub fn check(path: &Path, text: &str, json: &str) -> Result<(), Problem> {
    if json.trim_start().is_empty() {
        let cause = explain!(
            "file-empty",
            "the file is empty. Add a record, or write [] in a .json file for none."
        );
        return Err(Problem::new(path, cause).at(text, 0));
    }
    serde_json::from_str::<Checked>(json).map(drop).map_err(|error| {
        let earlier_lines = json.split_inclusive('\n').take(error.line().saturating_sub(1));
        let offset = earlier_lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        // After a line break inside a text, serde_json is at column 0 of the next line.
        let is_past_break = error.column() == 0 && error.is_syntax();
        let offset = offset.saturating_sub(usize::from(is_past_break));
        let offset = (0..=offset).rfind(|&at| json.is_char_boundary(at)).unwrap_or(0);
        let message = error.to_string();
        let message = message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
        let cause = if let Some(key) = message.strip_prefix(REPEATED) {
            explain!("key-repeated", "the key {key} is repeated. Remove or rename one.", key)
        } else {
            cause_of(message, json, offset)
        };
        // serde_json points at the bracket, which may be on a later line with a comma of its own.
        let comma =
            if message.starts_with("trailing comma") { json[..offset].rfind(',') } else { None };
        Problem::new(path, cause).at(text, offset_in(text, json) + comma.unwrap_or(offset))
    })
}

/// Rewrites an error of serde_json, which says what it expected, so that it names the mistake in
/// the file.
fn cause_of(message: &str, json: &str, offset: usize) -> Explanation {
    let (before, rest) = json.split_at(offset);
    let start_of_word = before.trim_end_matches(char::is_alphabetic).len();
    let word = json[start_of_word..].split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    let says = |start| message.starts_with(start);
    let ends_in_digit_and_comma = matches!(before.as_bytes(), [.., b'0'..=b'9', b',']);
    match rest.chars().next().unwrap_or_default() {
        _ if says("EOF") => explain!(
            "json-ends-early",
            "the JSON ends too early. Close every quote, bracket and brace."
        ),
        _ if says("trailing comma") => explain!(
            "json-trailing-comma",
            "there is a trailing comma after the last item. Remove it."
        ),
        _ if says("recursion") => {
            explain!("json-too-deep", "the nesting is deeper than 127 levels. Flatten the data.")
        }
        _ if says("invalid escape") => {
            explain!(
                "json-escape",
                "there is an invalid escape after a backslash. Write a backslash as \\\\."
            )
        }
        _ if message.ends_with("hex escape") || says("invalid unicode") => explain!(
            "json-half-character",
            "this \\u escape is only half of a character. Write the character itself."
        ),
        _ if says("number out of range") => {
            explain!("json-number-range", "this number is out of range. Write it in quotes.")
        }
        '\0' => not_utf8(),
        _ if says("control") => {
            explain!(
                "json-line-break",
                "there is a line break or tab inside a text. Close the quote, or write \\n or \\t."
            )
        }
        '/' | '#' => {
            explain!("json-comment", "there is a comment, which JSON does not allow. Remove it.")
        }
        '`' => explain!("json-fence", "there is a Markdown code fence. Remove the lines with ```."),
        '\'' | '‘' | '’' | '“' | '”' => {
            explain!(
                "json-quote",
                "this is the wrong kind of quote. JSON uses straight double quotes."
            )
        }
        '{' | '[' if says("trailing") => {
            explain!(
                "json-second-value",
                "there is a second value after the first. Put the records in one array, or one on each line."
            )
        }
        ',' if says("trailing") => explain!(
            "json-comma-after-value",
            "there is a trailing comma after the value. Remove it."
        ),
        _ if ["nan", "infinity", "inf"].contains(&&*word.to_lowercase()) => {
            explain!(
                "json-nan",
                "{word} is not a JSON number. Write null for a missing value.",
                word
            )
        }
        ',' if before.trim_end().ends_with(',') => {
            explain!("json-two-commas", "there are two commas in a row. Remove one.")
        }
        '{' if says("key must") || says("expected `,` or `}`") => {
            explain!("json-brace", "a }} is missing before this record. Close the one before it.")
        }
        '0'..='9' if says("key must") && ends_in_digit_and_comma => explain!(
            "json-decimal-comma",
            "this number has a comma in it. Write its decimals after a point, as in 899.99, and no mark for thousands."
        ),
        _ if says("key must") => {
            explain!("json-bare-key", "this is a key without quotes. Put it in double quotes.")
        }
        _ if says("invalid number") => explain!(
            "json-number",
            "this is an invalid number. Write one such as 7, -7 or 0.5, or put a code such as 007 in quotes."
        ),
        _ if says("trailing") => explain!(
            "json-trailing-text",
            "there are trailing characters after the value. Remove them."
        ),
        _ if says("expected value") || says("expected ident") => {
            explain!(
                "json-value",
                "JSON expected a value here. Write text in double quotes, a number, true, false or null."
            )
        }
        _ if says("expected `") => match message["expected ".len()..].split_once(" or ") {
            Some((one, other)) => explain!(
                "json-expected-either",
                "expected {one} or {other}. Correct the JSON at or just before this place.",
                one,
                other
            ),
            None => explain!(
                "json-expected",
                "expected {sign}. Correct the JSON at or just before this place.",
                sign = message["expected ".len()..],
            ),
        },
        _ => explain!(
            "json-other",
            "{error}. Correct the JSON at or just before this place.",
            error = message
        ),
    }
}

fn not_utf8() -> Explanation {
    explain!("file-not-utf8", "this is not UTF-8 text. Save the file as UTF-8.")
}

/// serde reads any JSON into this type and keeps nothing. It fails if an object repeats a key.
struct Checked;

#[derive(serde::Deserialize)]
struct ObjectKey<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Deserialize<'a> for Checked {
    fn deserialize<D: Deserializer<'a>>(parser: D) -> Result<Self, D::Error> {
        parser.deserialize_any(Self)
    }
}

impl<'a> Visitor<'a> for Checked {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<Self, M::Error> {
        let mut keys = BTreeSet::new();
        while let Some(ObjectKey(key)) = map.next_key()? {
            if let Some(key) = keys.replace(key) {
                return Err(Error::custom(format!("{REPEATED}{}", quote(&key))));
            }
            map.next_value::<Self>()?;
        }
        Ok(self)
    }

    fn visit_seq<S: SeqAccess<'a>>(self, mut items: S) -> Result<Self, S::Error> {
        while items.next_element::<Self>()?.is_some() {}
        Ok(self)
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_bool<E>(self, _: bool) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_i64<E>(self, _: i64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_u64<E>(self, _: u64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_f64<E>(self, _: f64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_str<E>(self, _: &str) -> Result<Self, E> {
        Ok(self)
    }
}
