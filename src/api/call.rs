//! [`Call`] tells a handler who is calling, and lets it report progress and log messages. Its methods
//! for asking questions are in `ask.rs`.

use super::answers::Answers;
use super::args::Args;
use super::capabilities::ClientCapabilities;
use super::content::Content;
use super::schema::Style;
use super::user::User;
use crate::Result;
use crate::data::Data;
use crate::protocol::messages::Question;
use crate::text::explanation::explain;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;
use std::fmt;

/// The call that a handler is answering: who made it, and the way to talk back to them.
///
/// Your handler runs again from the top after each question. Its changes to the data are written only
/// once, but anything else that it does before it asks, such as sending a mail, happens again.
///
/// ```
/// use mcp_aula::Arg;
///
/// # let mut server = mcp_aula::Server::new("Shop");
/// server.tool_with("greet", "Greet the user by name", |_data, _args, call| {
///     let form = call.ask("who", "What is your name?", [Arg::text("name", "")])?;
///     Ok(format!("¡Hola, {}!", form.text("name")?))
/// });
/// ```
pub struct Call<'a> {
    pub(crate) user: Option<&'a User>,
    pub(crate) capabilities: ClientCapabilities,
    /// This is true if the server has restarted, and no longer knows what the client can do.
    pub(crate) is_session_forgotten: bool,
    pub(crate) form_style: Style,
    pub(crate) answers: &'a mut Answers,
    /// The different questions that this run has asked under each key.
    pub(crate) asked: BTreeMap<String, Vec<String>>,
    pub(crate) report: &'a mut dyn FnMut(HandlerReport),
    pub(crate) has_gone: &'a dyn Fn() -> bool,
    pub(crate) unanswered: BTreeMap<String, Question>,
    /// A capability that the handler needed, and the client did not declare.
    pub(crate) missing_capability: Option<&'static str>,
    pub(crate) announced: Vec<String>,
}

/// The closure that the author registers for a tool, prompt or resource.
pub type Handler = Box<dyn FnMut(&Data, &Args, &mut Call) -> Result<Content>>;

/// The importance of a log message, from least to most.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Level {
    Debug,
    Info,
    Notice,
    Warning,
    Error,
    Critical,
    Alert,
    Emergency,
}

pub enum HandlerReport {
    Progress { done: usize, total: usize, message: String },
    Log { level: Level, data: Value },
}

impl Call<'_> {
    /// Says whether the client declared that it can show a form.
    pub fn can_ask(&self) -> bool {
        self.capabilities.forms
    }

    /// Says whether the client lets the server use its model.
    pub fn can_sample(&self) -> bool {
        self.capabilities.sampling
    }

    /// Says whether the client declared that it has roots.
    pub fn can_list_roots(&self) -> bool {
        self.capabilities.roots
    }

    /// Tells a client that asked for it how far the work has come. `done` must grow each time.
    pub fn progress(&mut self, done: usize, total: usize, message: &str) {
        (self.report)(HandlerReport::Progress { done, total, message: message.to_owned() });
    }

    /// Sends a log message to a client that asked for this level. Revision 2026-07-28 deprecates it.
    pub fn log(&mut self, level: Level, message: impl Into<Value>) {
        (self.report)(HandlerReport::Log { level, data: message.into() });
    }

    /// Says whether the client is known to have disconnected. Every other client waits for your
    /// handler, so check this in a long loop, and stop if it is true.
    ///
    /// The server can tell only over HTTP, for a client that accepts `text/event-stream`.
    pub fn client_has_gone(&self) -> bool {
        (self.has_gone)()
    }

    /// Tells the subscribers of one of your resources that it has changed. You do not need this
    /// after a save.
    pub fn announce(&mut self, uri: &str) {
        self.announced.push(uri.to_owned());
    }

    /// Gives the user who is calling. It is an error if the request had no user's token.
    pub fn user(&self) -> Result<User> {
        self.user.cloned().ok_or_else(|| explain!("needs-user", "This call needs a user. Send a token that the server's authenticate knows; on stdio, set MCP_AULA_TOKEN.").into())
    }
}

impl fmt::Debug for Call<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Call").field("user", &self.user).finish_non_exhaustive()
    }
}
