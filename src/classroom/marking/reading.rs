//! Compares one reading of an answer with a value that a step expects.

use super::numbers::{Written, is_near, numbers_in, values_of};
use crate::classroom::verify::outline::{checked, outline};
use crate::data::{JsonKind, JsonSlice, is_same_name};
use crate::text::fold_accents::{with_separate_accents, without_case};
use serde_json::Value;
use std::borrow::Cow;

/// One way to read an answer, or a part of one.
#[derive(Clone, Copy)]
pub enum Interpretation<'a> {
    Json(JsonSlice<'a>),
    /// This stands for a string, and also for the JSON that the text may hold.
    Text(&'a str),
    /// Python's SDK sends a list as one text for each item.
    Texts(&'a [Cow<'a, str>]),
}

#[derive(Clone, Copy)]
pub struct MatchRules {
    /// If this is false, an object may have extra members, and a list may have extra items and
    /// another order.
    pub is_whole: bool,
    pub keys_in_any_case: bool,
    pub texts_in_any_case: bool,
    /// How far a number may be from the expected one.
    pub within: f64,
}

impl<'a> Interpretation<'a> {
    pub fn json(self) -> Option<JsonSlice<'a>> {
        match self {
            Self::Json(json) => Some(json),
            Self::Text(text) => checked(text.trim_start_matches('\u{feff}')).ok(),
            Self::Texts(_) => None,
        }
    }

    /// Gives the list in an object such as `{"count":1,"books":[…]}`, if it has just one.
    pub fn only_list(self) -> Option<Self> {
        let mut lists = self.json()?.members().filter(|(_, value)| value.kind() == JsonKind::List);
        match (lists.next(), lists.next()) {
            (Some((_, list)), None) => Some(Self::Json(list)),
            _ => None,
        }
    }

    fn items(self) -> Option<Vec<Self>> {
        match self {
            Self::Texts(texts) => Some(texts.iter().map(|text| Self::Text(text)).collect()),
            _ => self
                .json()
                .filter(|json| json.kind() == JsonKind::List)
                .map(|list| list.items().map(Self::Json).collect()),
        }
    }

    pub fn fits(self, expected: &Value, rules: MatchRules) -> bool {
        if let Self::Text(text) = self {
            let is_the_text = match expected {
                Value::String(wanted) => is_same_text(text.trim(), wanted.trim(), rules),
                Value::Number(wanted) if self.json().is_none() => values_of(text.trim())
                    .iter()
                    .any(|value| is_near(value, &wanted.to_string(), rules.within)),
                _ => false,
            };
            // A C# server may serialize a text once more, and so put it in quotes.
            let unquoted = self.json().and_then(JsonSlice::text);
            if is_the_text
                || unquoted.is_some_and(|text| Interpretation::Text(&text).fits(expected, rules))
            {
                return true;
            }
        }
        if let Value::Array(wanted) = expected {
            let Some(items) = self.items() else { return false };
            return if rules.is_whole {
                items.len() == wanted.len()
                    && items.iter().zip(wanted).all(|(item, each)| item.fits(each, rules))
            } else {
                has_an_item_for_each(&items, wanted, rules)
            };
        }
        let Some(json) = self.json() else { return false };
        match expected {
            Value::Object(wanted) => {
                json.kind() == JsonKind::Object
                    && (!rules.is_whole || json.members().count() == wanted.len())
                    && wanted.iter().all(|(key, each)| {
                        let member = if rules.keys_in_any_case {
                            member_in_any_case(json, key)
                        } else {
                            json.member(key)
                        };
                        member.is_some_and(|member| Self::Json(member).fits(each, rules))
                    })
            }
            Value::Number(wanted) => is_near(json.0, &wanted.to_string(), rules.within),
            Value::String(wanted) => {
                json.text().is_some_and(|text| is_same_text(&text, wanted, rules))
            }
            _ => !json.is_list_or_object() && outline(json) == *expected,
        }
    }

    pub fn has_anywhere(self, expected: &Value, rules: MatchRules) -> bool {
        if self.fits(expected, rules) {
            return true;
        }
        if let (Self::Text(text), Value::String(part)) = (self, expected)
            && (is_in_text(text, part) || is_in_text(&unescaped(text), part))
        {
            return true;
        }
        match (self, self.json()) {
            (Self::Texts(texts), _) => {
                texts.iter().any(|text| Self::Text(text).has_anywhere(expected, rules))
            }
            (_, Some(json)) if json.is_list_or_object() => {
                values_in(json).any(|each| Self::Json(each).has_anywhere(expected, rules))
            }
            (_, Some(json)) => json
                .text()
                .is_some_and(|text| Interpretation::Text(&text).has_anywhere(expected, rules)),
            _ => {
                expected.is_number()
                    && self.numbers().iter().any(|number| number.may_be(expected, rules.within))
            }
        }
    }

    /// Gives every number, at any depth. A text that is JSON is read as JSON, so `[4,5]` has two.
    pub fn numbers(self) -> Vec<Written> {
        match (self, self.json()) {
            (Self::Texts(texts), _) => {
                texts.iter().flat_map(|text| Self::Text(text).numbers()).collect()
            }
            (_, Some(json)) if json.kind() == JsonKind::Number => vec![Written::from_json(json.0)],
            (_, Some(json)) => match json.text() {
                Some(text) => Interpretation::Text(&text).numbers(),
                None => values_in(json).flat_map(|each| Self::Json(each).numbers()).collect(),
            },
            (Self::Text(text), None) => numbers_in(&unescaped(text)),
            (Self::Json(_), None) => Vec::new(),
        }
    }

    /// Says whether this is a sentence, or anything else in which we cannot look for an object.
    pub fn is_prose(self) -> bool {
        match (self, self.json()) {
            (Self::Texts(texts), _) => texts.iter().any(|text| Self::Text(text).is_prose()),
            (_, Some(json)) => {
                json.text().is_some_and(|text| Interpretation::Text(&text).is_prose())
            }
            (Self::Text(text), None) => !text.trim().is_empty(),
            (Self::Json(_), None) => false,
        }
    }
}

/// As in `load`, the exact key comes first, and letter case and underscores do not matter.
pub fn member_in_any_case<'a>(object: JsonSlice<'a>, key: &str) -> Option<JsonSlice<'a>> {
    object.member(key).or_else(|| {
        object.members().find(|(found, _)| is_same_name(found, key)).map(|(_, member)| member)
    })
}

fn values_in(json: JsonSlice) -> impl Iterator<Item = JsonSlice> {
    json.items().chain(json.members().map(|(_, member)| member))
}

fn is_same_text(found: &str, wanted: &str, rules: MatchRules) -> bool {
    if rules.texts_in_any_case {
        return without_case(as_seen(found)) == without_case(as_seen(wanted));
    }
    as_seen(found) == as_seen(wanted)
}

fn is_in_text(text: &str, part: &str) -> bool {
    let is_accent = |c: char| ('\u{300}'..='\u{36f}').contains(&c);
    let text = as_seen(text);
    let part = as_seen(part);
    // "Jose" is not a part of "José".
    if text.match_indices(&part).any(|(at, _)| !text[at + part.len()..].starts_with(is_accent)) {
        return true;
    }
    // In another letter case only whole words count, or "Ana" would be in "mañana".
    let is_letter = |c: char| c.is_alphanumeric() || is_accent(c);
    let text = without_case(text);
    let part = without_case(part);
    text.match_indices(&*part).any(|(at, _)| {
        let starts_in_a_word = part.starts_with(is_letter) && text[..at].ends_with(is_letter);
        let ends_in_a_word =
            part.ends_with(is_letter) && text[at + part.len()..].starts_with(is_letter);
        !starts_in_a_word && !ends_in_a_word
    })
}

/// A Mac may write an accent apart from its letter, and Windows ends a line with two characters.
fn as_seen(text: &str) -> String {
    with_separate_accents(text).replace("\r\n", "\n")
}

/// C# and Python write `í` as `\u00ed` in JSON, and a student may put that JSON in a sentence.
fn unescaped(text: &str) -> String {
    let mut pieces = text.split("\\u");
    let mut units: Vec<u16> = pieces.next().unwrap_or_default().encode_utf16().collect();
    for piece in pieces {
        match piece.get(..4).and_then(|digits| u16::from_str_radix(digits, 16).ok()) {
            Some(unit) => {
                units.push(unit);
                units.extend(piece[4..].encode_utf16());
            }
            None => units.extend(format!("\\u{piece}").encode_utf16()),
        }
    }
    String::from_utf16_lossy(&units)
}

/// No item may count for two wanted ones.
fn has_an_item_for_each(items: &[Interpretation], wanted: &[Value], rules: MatchRules) -> bool {
    let fitting = |each| {
        (0..items.len())
            .filter(|&index| items[index].fits(each, rules))
            .take(wanted.len())
            .collect()
    };
    let candidates: Vec<Vec<usize>> = wanted.iter().map(fitting).collect();
    let mut owners = vec![None; items.len()];
    (0..wanted.len()).all(|index| take_an_item(index, &candidates, &mut owners, &mut Vec::new()))
}

/// Pairs a wanted value with one of the items that match it. If an earlier value has taken that
/// item, this tries to pair the earlier value with another.
fn take_an_item(
    wanted: usize,
    candidates: &[Vec<usize>],
    owners: &mut [Option<usize>],
    tried: &mut Vec<usize>,
) -> bool {
    for &item in &candidates[wanted] {
        if !tried.contains(&item) {
            tried.push(item);
            if owners[item].is_none_or(|owner| take_an_item(owner, candidates, owners, tried)) {
                owners[item] = Some(wanted);
                return true;
            }
        }
    }
    false
}
