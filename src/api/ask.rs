//! The methods of [`Call`] with which a handler asks the user or the client a question.
//!
//! A handler never waits. A question with no answer yet ends it through `?`, and it runs again from
//! the top when the answer has come.

use super::arg::Arg;
use super::arg_mistakes;
use super::args::Args;
use super::call::Call;
use super::schema::{Schema, unfit_for_a_form};
use crate::Result;
use crate::protocol::messages::Question;
use crate::text::encoding::one_or_many;
use crate::text::explanation::{Explanation, explain};
use serde::Serialize;
use serde_json::value::to_raw_value;
use serde_json::{Value, json};

impl Call<'_> {
    /// Asks the user to fill in a form, which MCP calls elicitation. If they decline or cancel,
    /// the error says so. `key` tells this question from your handler's others.
    ///
    /// An answer counts only for the question that was shown. If your handler asks something else
    /// when it runs again, the user is asked again.
    ///
    /// To ask several things at once, make all the calls before you put `?` on any result.
    pub fn ask(
        &mut self,
        key: &str,
        message: &str,
        fields: impl IntoIterator<Item = Arg>,
    ) -> Result<Args> {
        let fields: Vec<_> = fields.into_iter().collect();
        let form = self.show_form(key, message, &fields)?;
        form.map_err(|action| match action {
            "decline" => {
                explain!("declined", "The user declined the question: {message}", message).into()
            }
            _ => {
                explain!("cancelled", "The user cancelled the question: {message}", message).into()
            }
        })
    }

    /// Asks the user to fill in a form, like [`ask`](Self::ask). It gives `None` if the user
    /// declines or cancels, or if the client cannot show a form.
    pub fn ask_or_skip(
        &mut self,
        key: &str,
        message: &str,
        fields: impl IntoIterator<Item = Arg>,
    ) -> Result<Option<Args>> {
        if !self.can_ask() && !self.is_session_forgotten {
            return Ok(None);
        }
        let fields: Vec<_> = fields.into_iter().collect();
        Ok(self.show_form(key, message, &fields)?.ok())
    }

    /// Asks the client's model, which MCP calls sampling. Revision 2026-07-28 deprecates it.
    pub fn sample(&mut self, key: &str, prompt: &str, max_tokens: u32) -> Result<String> {
        self.require(("sampling", "on_sampling"), self.can_sample())?;
        let message = json!({ "role": "user", "content": { "type": "text", "text": prompt } });
        let params = json!({ "messages": [message], "maxTokens": max_tokens });
        self.ask_client(key, question("sampling/createMessage", &params), |answer| {
            let blocks = one_or_many(&answer["content"]);
            let texts: Vec<_> = blocks.iter().filter_map(|block| block["text"].as_str()).collect();
            (!texts.is_empty()).then(|| texts.join("\n"))
        })
    }

    /// Gives the URIs of the folders that the client works in. Revision 2026-07-28 deprecates them.
    pub fn roots(&mut self, key: &str) -> Result<Vec<String>> {
        self.require(("roots", "roots"), self.can_list_roots())?;
        self.ask_client(key, question("roots/list", &json!({})), |answer| {
            answer["roots"]
                .as_array()?
                .iter()
                .map(|root| Some(root["uri"].as_str()?.to_owned()))
                .collect()
        })
    }

    /// Gives the fields that the user filled in, or else what they did instead.
    fn show_form(
        &mut self,
        key: &str,
        message: &str,
        fields: &[Arg],
    ) -> Result<Result<Args, &'static str>> {
        let unfit = fields.iter().find_map(|field| {
            Some(format!("'{}': {}", field.name, unfit_for_a_form(field, self.form_style)?))
        });
        if let Some(error) = unfit.or_else(|| arg_mistakes::in_args(fields).pop()) {
            return Err(explain!(
                "form-cannot-be-shown",
                "The form '{key}' cannot be shown: {error}.",
                key,
                error
            )
            .into());
        }
        self.require(("elicitation", "on_question"), self.can_ask())?;
        let style = self.form_style;
        let form = |message: &str| {
            let requested_schema = Schema::of_object(fields, style);
            question("elicitation/create", &Form { message, requested_schema })
        };
        // From 2026-07-28 a client may fill in a form before it is shown. Such an early answer
        // counts only if it has a value for some field.
        let is_filled =
            |answer: &Value| fields.iter().any(|f| !answer["content"][&f.name].is_null());
        let (key, answer) = self.answer_to(key, &form(message), is_filled)?;
        match answer.map(|answer| read_form(&answer, fields)) {
            Some(Ok(filled)) => Ok(filled),
            Some(Err(mistake)) => {
                let message = format!("{message}\n\nYour last answer was not accepted. {mistake}");
                Err(self.wait_for(key, form(&message)))
            }
            None => Err(self.wait_for(key, form(message))),
        }
    }

    /// Fails unless the client has declared a capability. The error names `method`, with which our
    /// own `Client` declares it.
    fn require(
        &mut self,
        (capability, method): (&'static str, &str),
        is_declared: bool,
    ) -> Result<()> {
        if is_declared {
            return Ok(());
        }
        self.missing_capability = Some(capability);
        Err(explain!(
            "needs-capability",
            "This call asks the client a question, which needs the capability '{capability}'. \
             Use a client that declares it. In a test, add {method} to your Client.",
            capability,
            method
        )
        .into())
    }

    /// A loop may ask several questions under one key. Each needs its own answer, so the second
    /// gets the key `key#2`, and so on.
    fn key_for(&mut self, key: &str, text: &str) -> String {
        let texts = self.asked.entry(key.to_owned()).or_default();
        if !texts.iter().any(|earlier| earlier == text) {
            texts.push(text.to_owned());
        }
        match texts.iter().position(|earlier| earlier == text) {
            Some(position @ 1..) => format!("{key}#{}", position + 1),
            _ => key.to_owned(),
        }
    }

    /// Asks something that the client answers by itself. `read` gives `None` for an answer that does
    /// not fit, and then the question is asked again.
    fn ask_client<T>(
        &mut self,
        key: &str,
        question: Question,
        read: impl FnOnce(&Value) -> Option<T>,
    ) -> Result<T> {
        let (key, answer) = self.answer_to(key, &question, |_| false)?;
        answer.and_then(|answer| read(&answer)).ok_or_else(|| self.wait_for(key, question))
    }

    /// Gives the question's own key, and its answer if that has come.
    fn answer_to(
        &mut self,
        key: &str,
        question: &Question,
        may_be_early: impl FnOnce(&Value) -> bool,
    ) -> Result<(String, Option<Value>)> {
        let text = question.text();
        let key = self.key_for(key, &text);
        let answer = self.answers.answer_to(&key, &text, may_be_early)?.cloned();
        if let Some(error) = answer.as_ref().and_then(|answer| answer["error"]["message"].as_str())
        {
            return Err(explain!(
                "client-refused",
                "The client did not answer {method}: {error}",
                error,
                method = question.method
            )
            .into());
        }
        Ok((key, answer))
    }

    /// Notes that a question must be sent, and gives the error that ends this run of the handler.
    fn wait_for(&mut self, key: String, question: Question) -> crate::Error {
        let error = explain!(
            "no-answer-yet",
            "The question '{key}' has no answer yet. Pass this error on with ?.",
            key
        );
        self.unanswered.insert(key, question);
        error.into()
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Form<'a> {
    message: &'a str,
    requested_schema: Schema,
}

fn question(method: &str, params: &impl Serialize) -> Question {
    Question { method: method.to_owned(), params: to_raw_value(params).ok() }
}

/// Gives the fields that the user filled in, or what they did instead. The error says why an
/// answer does not fit the form.
fn read_form(answer: &Value, fields: &[Arg]) -> Result<Result<Args, &'static str>, Explanation> {
    let content = &answer["content"];
    match answer["action"].as_str() {
        Some("decline") => Ok(Err("decline")),
        Some("cancel") => Ok(Err("cancel")),
        Some("accept") if content.is_object() || content.is_null() => {
            let mut content = content.as_object().cloned().unwrap_or_default();
            content.retain(|name, _| fields.iter().any(|field| field.name == *name));
            Args::check(fields, &content.into()).map(Ok)
        }
        _ => Err(explain!(
            "bad-action",
            "Its action must be accept, decline or cancel, and its content an object."
        )),
    }
}
