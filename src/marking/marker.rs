//! Runs an assignment's checks on one server.

use super::assignment::{Check, Kind, Step};
use super::connection::{Connection, cause_of};
use super::expectation::{Answer, expectation_of, judge};
use crate::client::{Client, ClientError, ClientErrorKind};
use crate::protocol::errors::METHOD_NOT_FOUND;
use crate::text::quoting::{clip, list, quote};
use crate::text::words::{Words, words};
use crate::verify::Target;
use crate::verify::outline::checked;
use crate::verify::stdio_server::StdioServer;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

pub struct Marker<'a> {
    target: &'a Target,
    timeout: Duration,
    /// The token of a step that names none.
    usual_token: &'a str,
    /// A stdio server reads its token as it starts, so each token has a connection of its own.
    connections: BTreeMap<String, Connection>,
    /// Why the server cannot be started with a token. We do not wait for it again.
    unstartable: BTreeMap<String, Words>,
    pub has_exited_at_start: bool,
    has_connected: bool,
    /// What the server has listed, to any token.
    listed: BTreeMap<Kind, BTreeSet<String>>,
}

/// The step at which a check failed.
#[derive(Clone)]
pub struct Miss {
    pub sent: String,
    pub expected: Words,
    pub got: Words,
    pub stderr: Vec<String>,
}

/// A request's result, or the message of the error with which the server answered it.
type Reply = Result<Box<RawValue>, String>;

impl<'a> Marker<'a> {
    pub fn new(target: &'a Target, usual_token: &'a str, timeout: Duration) -> Self {
        let (connections, unstartable, listed) = Default::default();
        Self {
            target,
            timeout,
            usual_token,
            connections,
            unstartable,
            listed,
            has_exited_at_start: false,
            has_connected: false,
        }
    }

    pub fn run(&mut self, check: &Check) -> Result<(), Box<Miss>> {
        // After a crash, the next check gets a new process.
        for connection in self.connections.values_mut().filter(|connection| connection.has_exited())
        {
            connection.client.session.revision = None;
        }
        let mut remembered = BTreeMap::new();
        for step in &check.steps {
            self.run_step(step, &mut remembered)?;
        }
        Ok(())
    }

    /// Says why, if the server was tried and never answered.
    pub fn never_connected(&self) -> Option<Words> {
        self.unstartable.values().next().filter(|_| !self.has_connected).cloned()
    }

    pub fn into_process(mut self, token: &str) -> Option<StdioServer> {
        self.connections.remove(token)?.into_process()
    }

    fn run_step(
        &mut self,
        step: &Step,
        remembered: &mut BTreeMap<String, Value>,
    ) -> Result<(), Box<Miss>> {
        let token = step.token.as_deref().unwrap_or(self.usual_token);
        let (method, params) = request_of(step, remembered);
        let reply = self.send(step, token, method, &params);
        let connection = &self.connections[token];
        let miss = |expected, got| {
            let sent = clip(&format!("{method} {params}"), 400);
            Box::new(Miss { sent, expected, got, stderr: connection.stderr() })
        };
        let reply = reply.map_err(|trouble| miss(expectation_of(step), trouble))?;
        let (answer, is_error) = match &reply {
            Ok(result) => {
                let result = checked(result.get())
                    .map_err(|error| miss(expectation_of(step), Words::same(error)))?;
                (
                    Answer::of_result(result),
                    result.member("isError").is_some_and(|flag| flag.0 == "true"),
                )
            }
            Err(message) => (Answer::of_error(message), true),
        };
        let got = |key| match answer.shown(key) {
            shown if is_error => words!("an error: {shown}", "un error: {shown}"),
            shown => Words::same(shown),
        };
        let shared = connection.shared.borrow();
        if let Some(question) = &shared.unanswered {
            let got = words!(
                "the question {question}, for which this step has no answer",
                "la pregunta {question}, para la que este paso no tiene respuesta"
            );
            return Err(miss(expectation_of(step), got));
        }
        if step.must_fail == Some(!is_error) {
            return Err(miss(expectation_of(step), got("")));
        }
        if !shared.answers.is_empty() {
            return Err(miss(
                words!("a question for the user first", "antes, una pregunta al usuario"),
                got(""),
            ));
        }
        judge(step, params.get("arguments").unwrap_or(&params), &answer)
            .map_err(|mismatch| miss(mismatch.expected, mismatch.got))?;
        if let Some(name) = &step.remember {
            let missing =
                || miss(words!("a result with {name}", "un resultado con {name}"), got(""));
            remembered.insert(format!("{{{name}}}"), answer.value_named(name).ok_or_else(missing)?);
        }
        Ok(())
    }

    /// The error says why the server gave no reply that could count.
    fn send(
        &mut self,
        step: &Step,
        token: &str,
        method: &str,
        params: &Value,
    ) -> Result<Reply, Words> {
        let connection = self.connections.entry(token.to_owned());
        let connection =
            connection.or_insert_with(|| Connection::new(self.target, token, self.timeout));
        if let Some(why) = self.unstartable.get(token) {
            return Err(why.clone());
        }
        {
            let mut shared = connection.shared.borrow_mut();
            (shared.answers, shared.unanswered) = (step.answers.clone().into(), None);
        }
        let is_refusal = |error: &crate::Error| {
            matches!(ClientError::kind_of(error), ClientErrorKind::Http(401 | 403))
        };
        if let Err(error) = connection.connect() {
            if is_refusal(&error) {
                return Ok(Err(cause_of(&error)));
            }
            self.has_exited_at_start |= !self.has_connected && connection.has_exited();
            let why = words!("no connection.", "sin conexión.").and(connection.explain(&error));
            return Err(self.unstartable.entry(token.to_owned()).or_insert(why).clone());
        }
        self.has_connected = true;

        // A server that lacks the tool gives an error too, and must not earn points for that.
        let known = self.listed.entry(step.kind).or_default();
        let is_listed = |known: &BTreeSet<String>| match step.kind {
            Kind::Resource => step.must_fail == Some(false) || !known.is_empty(),
            _ => known.contains(&step.target),
        };
        if !is_listed(known) {
            match names_of(&mut connection.client, step.kind) {
                Ok(names) => known.extend(names),
                Err(error) if is_refusal(&error) => return Ok(Err(cause_of(&error))),
                Err(error) if matches!(ClientError::kind_of(&error), ClientErrorKind::Rpc(_)) => {}
                Err(error) => return Err(connection.explain(&error)),
            }
        }
        if !is_listed(known) {
            let (name, names) = (quote(&step.target), list(known.iter()));
            return Err(words!(
                "{name} is not in the server's list, which has: {names}",
                "{name} no está en la lista del servidor, que tiene: {names}"
            ));
        }

        let client = &mut connection.client;
        let outcome = if step.kind == Kind::Tool {
            client.ask_tool(params)
        } else {
            client.ask(method, params)
        };
        outcome.map(Ok).or_else(|error| match ClientError::kind_of(&error) {
            ClientErrorKind::Rpc(code) if code != i64::from(METHOD_NOT_FOUND) => {
                Ok(Err(cause_of(&error)))
            }
            _ if is_refusal(&error) => Ok(Err(cause_of(&error))),
            _ => Err(connection.explain(&error)),
        })
    }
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

fn request_of(step: &Step, remembered: &BTreeMap<String, Value>) -> (&'static str, Value) {
    let (mut arguments, mut target) = (step.arguments.clone(), step.target.clone());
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
