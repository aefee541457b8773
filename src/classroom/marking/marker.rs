//! Runs an assignment's checks on one server.

use super::assignment::{Check, Kind, Step};
use super::connection::cause_of;
use super::evidence::{self, Evidence};
use super::expectation::{StepResult, expectation_of, judge};
use super::server::{MarkedServer, NoReply, is_refusal};
use super::student::{CheckOutcome, Miss};
use crate::classroom::verify::outline::checked;
use crate::client::{Client, ClientError, ClientErrorKind};
use crate::data::JsonSlice;
use crate::protocol::errors::{INTERNAL_ERROR, METHOD_NOT_FOUND};
use crate::text::quoting::{clip, list, quote};
use crate::text::words::{Words, words};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

struct Marker<'a> {
    server: &'a mut MarkedServer,
    /// The token of a step that names none.
    usual_token: &'a str,
    /// What the server has listed, to any token.
    listed: BTreeMap<Kind, BTreeSet<String>>,
    evidence: Evidence,
}

/// The values that earlier steps of a check have remembered, each under its `{name}`.
type Remembered = BTreeMap<String, Value>;

/// Gives the outcome of each check.
pub fn run_checks(
    checks: &[Check],
    server: &mut MarkedServer,
    usual_token: &str,
) -> Vec<CheckOutcome> {
    let mut marker =
        Marker { server, usual_token, listed: BTreeMap::new(), evidence: Evidence::default() };
    let mut outcomes = Vec::new();
    let mut unreached = Vec::new();
    for check in checks {
        marker.server.recover();
        let mut remembered = Remembered::new();
        let mut outcome = Ok(());
        for step in &check.steps {
            if outcome.is_ok() {
                outcome = marker.run_step(step, &mut remembered);
            } else {
                unreached.push((step, remembered.clone()));
            }
        }
        outcomes.push(outcome);
    }
    for (check, outcome) in checks.iter().zip(&mut outcomes) {
        for step in &check.steps {
            if outcome.is_ok() {
                *outcome = marker.confirm(step, checks, &mut unreached);
            }
        }
    }
    outcomes
}

impl Marker<'_> {
    /// An error or an absence counts only from a tool that works. A failed check may have stopped
    /// before the step that would show that, so such a step is run now.
    fn confirm(
        &mut self,
        step: &Step,
        checks: &[Check],
        unreached: &mut Vec<(&Step, Remembered)>,
    ) -> CheckOutcome {
        if !evidence::can_be_confirmed(step, checks) {
            return Ok(());
        }
        while !self.evidence.confirms(step) {
            let Some(at) =
                unreached.iter().position(|(other, _)| evidence::would_confirm(other, step))
            else {
                return Err(self.evidence.miss(step));
            };
            let (other, mut remembered) = unreached.remove(at);
            self.server.recover();
            let _ = self.run_step(other, &mut remembered);
        }
        Ok(())
    }

    fn run_step(&mut self, step: &Step, remembered: &mut Remembered) -> CheckOutcome {
        let token = step.token.as_deref().unwrap_or(self.usual_token);
        let (method, params) = request_of(step, remembered);
        let reply = self.send(step, token, method, &params);
        let mut stderr = self.server.stderr(token);
        // A traceback explains an error. Beside any other reply, stderr has only the server's log.
        let is_plain_result = reply.as_ref().is_ok_and(|result| !has_error_flag(result));
        if is_plain_result || matches!(reply, Err(NoReply::Unlisted(_))) {
            stderr.clear();
        }
        let mut outcome = self.judge_reply(step, token, &params, reply, remembered);
        if let Err(miss) = &mut outcome {
            miss.sent = clip(&format!("{method} {params}"), 400);
            miss.stderr = stderr;
            if miss.is_blank {
                self.evidence.note_blank(step);
            }
        }
        outcome
    }

    fn judge_reply(
        &mut self,
        step: &Step,
        token: &str,
        params: &Value,
        reply: Result<Box<RawValue>, NoReply>,
        remembered: &mut Remembered,
    ) -> CheckOutcome {
        let failed = |got| Miss::failed(expectation_of(step), got);
        let (answer, is_error) = match &reply {
            Ok(result) => {
                let json = checked(result.get()).map_err(|error| failed(Words::same(error)))?;
                (StepResult::of_result(json), has_error_flag(result))
            }
            Err(NoReply::Refused(message)) => (StepResult::of_error(message), true),
            Err(NoReply::Failed(why) | NoReply::Unlisted(why)) => return Err(failed(why.clone())),
            Err(NoReply::Unknown(why)) => return Err(Miss::blank(why.clone())),
        };
        let forms = self.server.connection(token).forms.borrow();
        if let Some(question) = &forms.unclear {
            return Err(Miss::blank(words!(
                r#"A plain "accept" does not say how to fill in the form {question}. Give the answer a "content"."#,
                r#"Un simple "accept" no dice cómo rellenar el formulario {question}. Da un "content" a la respuesta."#
            )));
        }
        if let Some(question) = &forms.unanswered {
            return Err(failed(words!(
                "the question {question}, for which this step has no answer",
                "la pregunta {question}, para la que este paso no tiene respuesta"
            )));
        }
        let sent = params.get("arguments").unwrap_or(params);
        if !is_error {
            self.evidence.note_success(step, sent, &answer);
        }
        let shown = answer.shown("");
        let got = if is_error {
            words!("an error: {shown}", "un error: {shown}")
        } else {
            Words::same(shown)
        };
        if step.must_fail == Some(!is_error) {
            return Err(failed(got));
        }
        if !forms.answers.is_empty() {
            let expected =
                words!("a question for the user first", "antes, una pregunta al usuario");
            return Err(Miss::failed(expected, got));
        }
        judge(step, sent, &answer).map_err(|wrong| Miss::failed(wrong.expected, wrong.got))?;
        if let Some(name) = &step.remember {
            let missing =
                Miss::failed(words!("a result with {name}", "un resultado con {name}"), got);
            remembered.insert(format!("{{{name}}}"), answer.value_named(name).ok_or(missing)?);
        }
        Ok(())
    }

    fn send(
        &mut self,
        step: &Step,
        token: &str,
        method: &str,
        params: &Value,
    ) -> Result<Box<RawValue>, NoReply> {
        self.server.connection(token).forms.borrow_mut().expect(&[]);
        self.server.connect(token)?;
        self.check_that_it_is_listed(step, token)?;
        let connection = self.server.connection(token);
        connection.forms.borrow_mut().expect(&step.answers);
        let outcome = if step.kind == Kind::Tool {
            connection.client.ask_tool(params)
        } else {
            connection.client.ask(method, params)
        };
        // These codes say that the server broke or lacks the method, and not that it refused.
        let faults = [INTERNAL_ERROR, METHOD_NOT_FOUND].map(i64::from);
        outcome.map_err(|error| match ClientError::kind_of(&error) {
            ClientErrorKind::Rpc(code) if !faults.contains(&code) => {
                NoReply::Refused(cause_of(&error))
            }
            _ if is_refusal(&error) => NoReply::Refused(cause_of(&error)),
            _ => NoReply::Failed(connection.explain(&error)),
        })
    }

    /// A server that lacks the tool gives an error too, and must not earn points for that.
    fn check_that_it_is_listed(&mut self, step: &Step, token: &str) -> Result<(), NoReply> {
        let connection = self.server.connection(token);
        let known = self.listed.entry(step.kind).or_default();
        let is_listed = |known: &BTreeSet<String>| match step.kind {
            Kind::Resource => step.must_fail == Some(false) || !known.is_empty(),
            _ => known.contains(&step.target),
        };
        if !is_listed(known) {
            match names_of(&mut connection.client, step.kind) {
                Ok(names) => known.extend(names),
                Err(error) if is_refusal(&error) => return Err(NoReply::Refused(cause_of(&error))),
                Err(error) if matches!(ClientError::kind_of(&error), ClientErrorKind::Rpc(_)) => {}
                Err(error) => return Err(NoReply::Failed(connection.explain(&error))),
            }
        }
        if is_listed(known) {
            return Ok(());
        }
        let name = quote(&step.target);
        let names = list(known.iter());
        Err(NoReply::Unlisted(words!(
            "{name} is not in the server's list, which has: {names}",
            "{name} no está en la lista del servidor, que tiene: {names}"
        )))
    }
}

fn has_error_flag(result: &RawValue) -> bool {
    JsonSlice(result.get()).member("isError").is_some_and(|flag| flag.0 == "true")
}

fn names_of(client: &mut Client, kind: Kind) -> crate::Result<Vec<String>> {
    Ok(match kind {
        Kind::Tool => client.list_tools()?.into_iter().map(|tool| tool.name).collect(),
        Kind::Prompt => client.list_prompts()?.into_iter().map(|prompt| prompt.name).collect(),
        Kind::Resource => {
            let mut all = client.list_resources()?;
            if all.is_empty() {
                all = client.list_templates()?;
            }
            all.into_iter().map(|resource| resource.uri + &resource.uri_template).collect()
        }
    })
}

fn request_of(step: &Step, remembered: &Remembered) -> (&'static str, Value) {
    let mut arguments = step.arguments.clone();
    let mut target = step.target.clone();
    for (place, value) in remembered {
        target = target.replace(place, &value.as_str().map_or(value.to_string(), str::to_owned));
        let given = arguments.as_object_mut().into_iter().flat_map(|all| all.values_mut());
        for argument in given.filter(|argument| *argument == place) {
            *argument = value.clone();
        }
    }
    match step.kind {
        Kind::Tool => ("tools/call", json!({ "name": target, "arguments": arguments })),
        Kind::Prompt => ("prompts/get", json!({ "name": target, "arguments": arguments })),
        Kind::Resource => {
            arguments["uri"] = json!(target);
            ("resources/read", arguments)
        }
    }
}
