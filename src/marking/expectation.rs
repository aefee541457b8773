//! Decides whether a server's answer is the expected one, in whatever way its SDK has wrapped it.

use crate::data::{Cell, JsonKind};
use crate::text::encoding::{base64_decode, one_or_many};
use crate::text::fold_accents::with_separate_accents;
use crate::text::quoting::{clip, on_one_line};
use crate::verify::check_shape::text_of;
use crate::verify::outline::{checked, outline};
use serde_json::Value;
use std::borrow::Cow;

/// Two numbers are equal if they differ by no more than this part of their size.
const ROUNDING: f64 = 1e-14;
const MAX_SHOWN_CHARS: usize = 300;

pub struct Answer<'a> {
    result: Cell<'a>,
    /// The texts of the tool's content, the resource's contents or the prompt's messages.
    texts: Vec<Cow<'a, str>>,
}

/// One way to read an answer, or a part of one.
#[derive(Clone, Copy)]
enum Reading<'a> {
    Json(Cell<'a>),
    /// This stands for a string, and also for the JSON that the text may hold.
    Text(&'a str),
    /// Python's SDK sends a list as one text for each item.
    Texts(&'a [Cow<'a, str>]),
}

impl<'a> Answer<'a> {
    pub fn of_result(result: Cell<'a>) -> Self {
        let lists =
            ["content", "contents", "messages"].into_iter().filter_map(|key| result.member(key));
        Self { result, texts: lists.flat_map(Cell::items).filter_map(text_in).collect() }
    }

    pub fn of_error(message: &'a str) -> Self {
        Self { result: Cell::NULL, texts: vec![message.into()] }
    }

    pub fn meets(&self, key: &str, expected: &Value) -> bool {
        let mut readings = self.readings().into_iter();
        match key {
            "equals" => readings.any(|reading| reading.fits(expected, true)),
            "includes" if expected.is_array() || expected.is_object() => {
                readings.any(|reading| reading.fits(expected, false))
            }
            "includes" => readings.any(|reading| reading.has_anywhere(expected)),
            "resultIncludes" => Reading::Json(self.result).fits(expected, false),
            // The key is `lacks`. Nothing that it names may be there, however deep.
            _ => {
                let unwanted = one_or_many(expected);
                !readings.any(|reading| unwanted.iter().any(|each| reading.has_anywhere(each)))
            }
        }
    }

    /// Gives the member with this name, or else the answer itself if it is a plain value.
    pub fn value_named(&self, name: &str) -> Option<Value> {
        let json = self.readings().into_iter().filter_map(Reading::json);
        let member = json.clone().find_map(|json| json.member(name));
        member
            .or(json.clone().find(|json| !json.is_list_or_object() && !json.is_null()))
            .map(outline)
    }

    pub fn shown(&self, key: &str) -> String {
        let whole = self.result.member("structuredContent").filter(|_| key != "resultIncludes");
        let text = match whole.unwrap_or(self.result) {
            json if self.texts.is_empty() || key == "resultIncludes" => {
                Cell(&clip(json.0, 5000)).compact()
            }
            _ => self
                .texts
                .iter()
                .take(100)
                .map(|text| clip(text, 5000))
                .collect::<Vec<_>>()
                .join(" | "),
        };
        on_one_line(&text, MAX_SHOWN_CHARS)
    }

    fn readings(&self) -> Vec<Reading<'_>> {
        let structured = self.result.member("structuredContent").filter(|json| !json.is_null());
        let mut readings: Vec<_> = structured.map(Reading::Json).into_iter().collect();
        match &self.texts[..] {
            [only] => readings.push(Reading::Text(only)),
            [] if structured.is_none() => readings.push(Reading::Json(Cell::NULL)),
            _ => {}
        }
        // FastMCP wraps whatever is not an object, and so says whether that is a list.
        let wrapper = readings
            .iter()
            .find_map(|reading| reading.json().filter(|json| json.members().count() == 1));
        match wrapper.and_then(|wrapper| wrapper.member("result")) {
            Some(inner) => readings.push(Reading::Json(inner)),
            None if structured.is_some() && self.texts.len() < 2 => {}
            None => readings.push(Reading::Texts(&self.texts)),
        }
        readings
    }
}

/// Finds the text in a block of content, in a resource's contents or in a prompt's message.
fn text_in(part: Cell) -> Option<Cow<str>> {
    if let Some(inner) = part.member("content").or(part.member("resource")) {
        return text_in(inner);
    }
    match part.member("blob") {
        Some(_) => String::from_utf8(base64_decode(&text_of(part, "blob"))).ok().map(Cow::Owned),
        None => part.member("text")?.text(),
    }
}

impl<'a> Reading<'a> {
    fn json(self) -> Option<Cell<'a>> {
        match self {
            Self::Json(json) => Some(json),
            Self::Text(text) => checked(text.trim_start_matches('\u{feff}')).ok(),
            Self::Texts(_) => None,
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

    /// Unless `is_whole`, an object may have more members, and a list more items and another order.
    fn fits(self, expected: &Value, is_whole: bool) -> bool {
        if let Value::Array(wanted) = expected {
            let Some(items) = self.items() else { return false };
            return if is_whole {
                items.len() == wanted.len()
                    && items.iter().zip(wanted).all(|(item, each)| item.fits(each, true))
            } else {
                has_an_item_for_each(&items, wanted)
            };
        }
        if let (Self::Text(text), Value::String(wanted)) = (self, expected)
            && as_seen(text.trim()) == as_seen(wanted.trim())
        {
            return true;
        }
        let Some(json) = self.json() else { return false };
        match expected {
            Value::Object(wanted) => {
                json.kind() == JsonKind::Object
                    && (!is_whole || json.members().count() == wanted.len())
                    && wanted.iter().all(|(key, each)| {
                        json.member(key)
                            .is_some_and(|member| Self::Json(member).fits(each, is_whole))
                    })
            }
            Value::Number(_) => is_same_number(json.0, expected),
            Value::String(wanted) => {
                json.text().is_some_and(|text| as_seen(&text) == as_seen(wanted))
            }
            _ => !json.is_list_or_object() && outline(json) == *expected,
        }
    }

    fn has_anywhere(self, expected: &Value) -> bool {
        if self.fits(expected, false) {
            return true;
        }
        match (self, self.json()) {
            (Self::Texts(texts), _) => {
                texts.iter().any(|text| Self::Text(text).has_anywhere(expected))
            }
            (Self::Text(text), _) if expected.is_string() && is_in_text(text, expected) => true,
            (_, Some(json)) if json.is_list_or_object() => {
                let mut inner = json.items().chain(json.members().map(|(_, member)| member));
                inner.any(|each| Self::Json(each).has_anywhere(expected))
            }
            (_, Some(json)) => json.text().is_some_and(|text| is_in_text(&text, expected)),
            (Self::Text(text), None) => is_in_text(text, expected),
            _ => false,
        }
    }
}

/// A number counts only if it is a whole word of the text, so 4 is not in "14" or "4.5".
fn is_in_text(text: &str, expected: &Value) -> bool {
    match expected {
        Value::String(part) => {
            let (text, part) = (as_seen(text), as_seen(part));
            // "Jose" is not a part of "José".
            let has_accent_at =
                |end: usize| text[end..].starts_with(|c| ('\u{300}'..='\u{36f}').contains(&c));
            text.match_indices(&part).any(|(start, _)| !has_accent_at(start + part.len()))
        }
        Value::Number(_) => {
            let mut words = text.split(|c: char| !c.is_alphanumeric() && c != '.' && c != '-');
            words.any(|word| is_same_number(word.trim_end_matches('.'), expected))
        }
        _ => false,
    }
}

/// A Mac may write an accent apart from its letter, and Windows ends a line with two characters.
fn as_seen(text: &str) -> String {
    with_separate_accents(text).replace("\r\n", "\n")
}

fn is_same_number(text: &str, expected: &Value) -> bool {
    // Whole numbers, such as long ids, must be exactly equal.
    if let (Ok(found), Ok(wanted)) = (text.parse::<i128>(), expected.to_string().parse::<i128>()) {
        return found == wanted;
    }
    let numbers = text.parse::<f64>().ok().zip(expected.as_f64());
    numbers.is_some_and(|(found, wanted)| (found - wanted).abs() <= wanted.abs() * ROUNDING)
}

/// No item may count for two wanted ones.
fn has_an_item_for_each(items: &[Reading], wanted: &[Value]) -> bool {
    let fitting = |each| {
        (0..items.len())
            .filter(|&index| items[index].fits(each, false))
            .take(wanted.len())
            .collect()
    };
    let candidates: Vec<Vec<usize>> = wanted.iter().map(fitting).collect();
    let mut owners = vec![None; items.len()];
    (0..wanted.len()).all(|index| take_an_item(index, &candidates, &mut owners, &mut Vec::new()))
}

/// Gives a wanted value one of its candidates, and moves that item's owner to another if it must.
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
