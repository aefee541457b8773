//! The answers that one call has received, each with the question that it answers.
//!
//! A handler runs again from the top after each answer, and the data may have changed meanwhile.
//! So it may now ask "Pay 1000?" where the user was shown "Pay 10?". That answer must not count.

use crate::text::explanation::{Explanation, explain};
use serde_json::Value;
use std::collections::BTreeMap;

/// A call fails when one of its questions has changed this often, since it might never finish.
const MAX_CHANGES: u32 = 3;

#[derive(Clone, Default)]
pub struct Answers {
    /// The client's answer under each key.
    pub given: BTreeMap<String, Value>,
    /// The question that the client was shown under each key.
    pub shown: BTreeMap<String, Shown>,
    /// The answers that came with no `requestState`, before this call had asked anything.
    pub early: BTreeMap<String, Early>,
}

#[derive(Clone)]
pub struct Shown {
    /// The question's method and parameters.
    pub text: String,
    changes: u32,
}

#[derive(Clone)]
pub struct Early {
    pub answer: Value,
    /// The questions that are open under the same key, in other calls just like this one.
    pub open_questions: Vec<String>,
}

impl Answers {
    /// Gives the answer under `key`, if it was given to the very question `text`. An early answer
    /// counts only if `may_be_early` accepts it.
    pub fn answer_to(
        &mut self,
        key: &str,
        text: &str,
        may_be_early: impl FnOnce(&Value) -> bool,
    ) -> Result<Option<&Value>, Explanation> {
        let new = || Shown { text: text.to_owned(), changes: 0 };
        let shown = self.shown.entry(key.to_owned()).or_insert_with(new);
        if shown.text != text {
            *shown = Shown { changes: shown.changes + 1, ..new() };
            self.given.remove(key);
        }
        if shown.changes >= MAX_CHANGES {
            return Err(explain!(
                "question-keeps-changing",
                "The question '{key}' keeps changing, so no answer can count for it. Leave the \
                 time, and anything else that differs on each run, out of the question.",
                key
            ));
        }
        if let Some(Early { answer, open_questions }) = self.early.remove(key)
            && may_be_early(&answer)
            && open_questions.iter().all(|open| open == text)
        {
            self.given.insert(key.to_owned(), answer);
        }
        Ok(self.given.get(key))
    }

    /// Gives the memory that the answers and questions take, roughly.
    pub fn bytes(&self) -> usize {
        let given: usize = self.given.iter().map(|(k, v)| k.len() + v.to_string().len()).sum();
        given + self.shown.values().map(|shown| shown.text.len()).sum::<usize>()
    }
}
