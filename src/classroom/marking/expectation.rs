//! Decides whether a server's answer is the expected one, in whatever way its SDK has wrapped it.

use super::assignment::{Kind, Step};
use super::numbers::is_the_only_one;
use super::reading::{Interpretation, MatchRules, member_in_any_case};
use crate::classroom::verify::check_shape::text_of;
use crate::classroom::verify::outline::outline;
use crate::data::JsonSlice;
use crate::text::encoding::{base64_decode, one_or_many};
use crate::text::quoting::{clip, on_one_line};
use crate::text::words::{Words, words};
use serde_json::Value;
use std::borrow::Cow;

const MAX_SHOWN_CHARS: usize = 300;

pub struct StepResult<'a> {
    result: JsonSlice<'a>,
    /// The texts of the tool's content, the resource's contents or the prompt's messages.
    texts: Vec<Cow<'a, str>>,
    /// An image has no text, but it is not an empty answer.
    is_only_binary: bool,
    is_error: bool,
}

pub struct UnmetExpectation {
    pub expected: Words,
    pub got: Words,
}

/// Applies all of a step's expectations. `sent` has the step's arguments as the server got them.
pub fn judge(step: &Step, sent: &Value, answer: &StepResult) -> Result<(), UnmetExpectation> {
    for (key, value) in &step.expectations {
        let mismatch = |got| UnmetExpectation { expected: described(key, value, step.within), got };
        if !meets(step, key, value, sent, answer) {
            let shown = answer.shown(key);
            if answer.is_error {
                return Err(mismatch(words!("an error: {shown}", "un error: {shown}")));
            }
            return Err(mismatch(Words::same(shown)));
        }
        let needs_json = one_or_many(value).iter().any(|each| each.is_object() || each.is_array());
        // An error is never JSON, and a step may allow an error, so only a result must be JSON.
        if *key == "lacks" && needs_json && !answer.is_error && answer.is_prose() {
            let shown = answer.shown(key);
            return Err(mismatch(words!(
                "a text that is not JSON, so its members cannot be checked: {shown}",
                "un texto que no es JSON, así que no se pueden comprobar sus campos: {shown}"
            )));
        }
    }
    Ok(())
}

/// Says whether the answer has all that the step asks for, whatever else it has.
pub fn meets_what_it_asks_for(step: &Step, sent: &Value, answer: &StepResult) -> bool {
    step.expectations
        .iter()
        .all(|(key, value)| *key == "lacks" || meets(step, key, value, sent, answer))
}

/// Says what a step expects, for when there is no answer to judge.
pub fn expectation_of(step: &Step) -> Words {
    match step.expectations.first() {
        _ if step.must_fail == Some(true) => words!("an error", "un error"),
        Some((key, value)) => described(key, value, step.within),
        None => words!("any result", "cualquier resultado"),
    }
}

fn meets(step: &Step, key: &str, expected: &Value, sent: &Value, answer: &StepResult) -> bool {
    let within = step.within;
    let loose =
        MatchRules { is_whole: false, keys_in_any_case: true, texts_in_any_case: true, within };
    let mut readings = answer.readings().into_iter();
    match key {
        "equals" => {
            let rules = MatchRules { is_whole: true, texts_in_any_case: false, ..loose };
            readings.any(|reading| reading.fits(expected, rules))
        }
        "includes" if expected.is_array() => {
            readings.any(|reading| reading.only_list().unwrap_or(reading).fits(expected, loose))
        }
        "includes" if expected.is_object() => readings.any(|reading| reading.fits(expected, loose)),
        "includes" => readings.any(|reading| reading.has_anywhere(expected, loose)),
        "number" => {
            let sent = numbers_sent(step, sent);
            readings.any(|reading| is_the_only_one(&reading.numbers(), expected, within, &sent))
        }
        // A client reads the raw result, and letter case matters to it.
        "resultIncludes" => {
            let rules = MatchRules { keys_in_any_case: false, texts_in_any_case: false, ..loose };
            Interpretation::Json(answer.result).fits(expected, rules)
        }
        // The key is `lacks`. Nothing that it names may be there, however deep.
        _ => {
            let unwanted = one_or_many(expected);
            !readings.any(|reading| unwanted.iter().any(|each| reading.has_anywhere(each, loose)))
        }
    }
}

fn numbers_sent(step: &Step, sent: &Value) -> Vec<String> {
    let mut numbers = Interpretation::Json(JsonSlice(&sent.to_string())).numbers();
    if step.kind == Kind::Resource && sent.get("uri").is_none() {
        numbers.extend(Interpretation::Text(&step.target).numbers());
    }
    numbers.into_iter().flat_map(|number| number.meanings).flatten().collect()
}

fn described(key: &str, value: &Value, within: f64) -> Words {
    let value = clip(&value.to_string(), MAX_SHOWN_CHARS);
    let value = if within > 0.0 { format!("{value} (±{within})") } else { value };
    match key {
        "equals" => Words::same(value),
        "includes" => {
            words!("an answer that includes {value}", "una respuesta que incluya {value}")
        }
        "number" => words!(
            "the number {value}, and no other but those that were sent",
            "el número {value}, y ningún otro salvo los enviados"
        ),
        "lacks" => words!("an answer without {value}", "una respuesta sin {value}"),
        _ => words!("a result that includes {value}", "un result que incluya {value}"),
    }
}

impl<'a> StepResult<'a> {
    pub fn of_result(result: JsonSlice<'a>) -> Self {
        let lists =
            ["content", "contents", "messages"].into_iter().filter_map(|key| result.member(key));
        let mut parts = lists.flat_map(JsonSlice::items);
        let texts: Vec<_> = parts.clone().filter_map(text_in).collect();
        let is_only_binary = texts.is_empty() && parts.next().is_some();
        let is_error = result.member("isError").is_some_and(|flag| flag.0 == "true");
        Self { result, texts, is_only_binary, is_error }
    }

    pub fn of_error(message: &'a str) -> Self {
        Self {
            result: JsonSlice::NULL,
            texts: vec![message.into()],
            is_only_binary: false,
            is_error: true,
        }
    }

    /// Gives the member with this name, or else the answer itself if it is a plain value.
    pub fn value_named(&self, name: &str) -> Option<Value> {
        let json = self.readings().into_iter().filter_map(Interpretation::json);
        let member = json.clone().find_map(|json| member_in_any_case(json, name));
        member
            .or(json.clone().find(|json| !json.is_list_or_object() && !json.is_null()))
            .map(outline)
    }

    pub fn shown(&self, key: &str) -> String {
        let whole = match self.result.member("structuredContent") {
            Some(structured) if key != "resultIncludes" => structured,
            _ => self.result,
        };
        let text = match whole {
            json if self.texts.is_empty() || key == "resultIncludes" => {
                JsonSlice(&clip(json.0, 5000)).compact()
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

    /// A sentence beside `structuredContent` is only a summary of it.
    fn is_prose(&self) -> bool {
        let whole = match self.result.member("structuredContent") {
            Some(json) if !json.is_null() => Interpretation::Json(json),
            _ if self.texts.len() == 1 => Interpretation::Text(&self.texts[0]),
            _ => Interpretation::Texts(&self.texts),
        };
        let wrapper = whole.json().filter(|json| json.members().count() == 1);
        wrapper
            .and_then(|json| json.member("result"))
            .map_or(whole, Interpretation::Json)
            .is_prose()
    }

    fn readings(&self) -> Vec<Interpretation<'_>> {
        let structured = self.result.member("structuredContent").filter(|json| !json.is_null());
        let mut readings: Vec<_> = structured.map(Interpretation::Json).into_iter().collect();
        if self.is_only_binary && structured.is_none() {
            return readings;
        }
        match &self.texts[..] {
            [only] => readings.push(Interpretation::Text(only)),
            [] if structured.is_none() => readings.push(Interpretation::Json(JsonSlice::NULL)),
            _ => {}
        }
        // FastMCP puts a value that is not an object under `result`, which shows whether it is a list.
        let wrapper = readings
            .iter()
            .find_map(|reading| reading.json().filter(|json| json.members().count() == 1));
        match wrapper.and_then(|wrapper| wrapper.member("result")) {
            Some(inner) => readings.push(Interpretation::Json(inner)),
            None if structured.is_some() && self.texts.len() < 2 => {}
            None => readings.push(Interpretation::Texts(&self.texts)),
        }
        readings
    }
}

/// Finds the text in a block of content, in a resource's contents or in a prompt's message.
fn text_in(part: JsonSlice) -> Option<Cow<str>> {
    if let Some(inner) = part.member("content").or(part.member("resource")) {
        return text_in(inner);
    }
    match part.member("blob") {
        Some(_) => String::from_utf8(base64_decode(&text_of(part, "blob"))).ok().map(Cow::Owned),
        None => part.member("text")?.text(),
    }
}
