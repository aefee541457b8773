//! The answers that one call has received, each with the question that it answers.
//!
//! A handler runs again from the top after each answer, and the data may have changed meanwhile.
//! So it may now ask "Remove B?" where the user was shown "Remove A?". That answer must not count.

use serde_json::Value;
use std::collections::BTreeMap;

#[derive(Clone, Default)]
pub struct Answers {
    /// The client's answer under each key.
    pub given: BTreeMap<String, Value>,
    /// The question that the client was shown under each key.
    pub shown: BTreeMap<String, Shown>,
}

#[derive(Clone)]
pub struct Shown {
    /// The question's method and parameters.
    pub text: String,
    pub activity: Activity,
}

/// Counts what could make a handler ask something else. Equal counts mean that nothing happened.
#[derive(Clone, Copy, PartialEq)]
pub struct Activity {
    pub file_changes: u64,
    pub other_handler_runs: u64,
}

impl Answers {
    /// The answer under `key`, if it was given to the question `text`.
    pub fn to_question(&self, key: &str, text: &str, now: impl Fn() -> Activity) -> Option<&Value> {
        let answer = self.given.get(key)?;
        // From 2026-07-28 a client may answer with no `requestState`, before it is shown anything.
        let Some(shown) = self.shown.get(key) else { return Some(answer) };
        // A question that holds the time has other digits on each run, and must be able to finish.
        let is_same = shown.text == text
            || without_digits(&shown.text) == without_digits(text) && shown.activity == now();
        is_same.then_some(answer)
    }

    /// The memory that they take, roughly.
    pub fn bytes(&self) -> usize {
        let given: usize = self.given.iter().map(|(k, v)| k.len() + v.to_string().len()).sum();
        given + self.shown.values().map(|shown| shown.text.len()).sum::<usize>()
    }
}

fn without_digits(text: &str) -> String {
    text.replace(|c: char| c.is_ascii_digit() || c == '.', "")
}
