//! [`Client`]: what a program asks of a server.

use super::error::{ClientError, ClientErrorKind};
use super::headers::argument_headers;
use super::http_client::Url;
use super::in_memory::InMemory;
use super::over_http::OverHttp;
use super::over_stdio::OverStdio;
use super::session::{Session, rpc_failure};
use super::transport::{SessionEnded, Transport};
use crate::Result;
use crate::api::Content;
use crate::mcp::Server;
use crate::mcp::revision::HEADER_MISMATCH;
use crate::protocol::messages::{
    Block, Contents, PromptInfo, PromptResult, ResourceInfo, ToolInfo, ToolResult,
};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::fmt;
use std::process::Command;
use std::time::{Duration, Instant};

const MAX_PAGES: usize = 1000;

/// A blocking MCP client. It connects at its first call, and again after a failure. Every error
/// is a [`ClientError`], and names the server.
///
/// ```
/// use mcp_aula::{Client, Server, json};
///
/// let mut server = Server::new("Calculator");
/// server.tool("double", "Double a number", |_, args| Ok(args.integer("n")? * 2)).integer_arg("n", "");
///
/// let mut client = Client::in_memory(server);
/// assert_eq!(client.call_tool("double", json!({ "n": 21 }))?.to_text(), "42");
/// # mcp_aula::Result::<()>::Ok(())
/// ```
pub struct Client {
    name: String,
    pub(crate) session: Session,
}

impl Client {
    /// For the server at a URL such as `http://localhost:5001/mcp`. There is no `https`.
    pub fn http(url: &str) -> Result<Self> {
        let parsed =
            Url::parse(url).map_err(|cause| ClientError::boxed(ClientErrorKind::Other, cause))?;
        // The name leaves out the URL's query, because that may hold an API key and the name
        // appears in errors.
        Ok(Self::new(url.split('?').next().unwrap_or(url), OverHttp::new(parsed)))
    }

    /// For a server that speaks on stdio. The client starts it, and ends it when it is dropped.
    pub fn spawn(command: Command) -> Result<Self> {
        let name = command.get_program().to_string_lossy().into_owned();
        Ok(Self::new(&name, OverStdio::new(command)))
    }

    /// For a server of your own, with no socket. Its data is what [`Server::table`] and
    /// [`Server::data_from`] gave it.
    pub fn in_memory(server: Server) -> Self {
        Self::new(&server.name.clone(), InMemory::new(server))
    }

    /// Sends this bearer token. A spawned server gets it in `MCP_AULA_TOKEN`.
    ///
    /// Call it again to go on as another user. A server in memory keeps its data, and a spawned one
    /// is started again.
    pub fn token(self, token: &str) -> Self {
        self.with(|session| {
            session.token = Some(token.to_owned());
            session.revision = None;
        })
    }

    /// Sets how long the server may take over each request. The default is 5 s.
    pub fn timeout(self, timeout: Duration) -> Self {
        self.with(|session| session.timeout = timeout)
    }

    /// Asks for one revision, such as `2026-07-28`. By default the client tries the handshake, and
    /// then 2026-07-28.
    pub fn revision(self, revision: &str) -> Self {
        self.with(|session| session.wanted_revision = Some(revision.to_owned()))
    }

    /// Answers the server's forms. The closure gets the message and the form's JSON Schema, and
    /// gives the fields, or `None` to decline.
    pub fn on_question(
        self,
        mut fill_in: impl FnMut(&str, &Value) -> Option<Value> + 'static,
    ) -> Self {
        let answer = move |message: &str, form: &Value| match fill_in(message, form) {
            Some(content) => json!({ "action": "accept", "content": content }),
            None => json!({ "action": "decline" }),
        };
        self.with(|session| session.answers.form = Some(Box::new(answer)))
    }

    /// Answers the server's requests for a model's text. Revision 2026-07-28 deprecates them.
    pub fn on_sampling(self, sample: impl FnMut(&str) -> Result<String> + 'static) -> Self {
        self.with(|session| session.answers.sampling = Some(Box::new(sample)))
    }

    /// Gives the server these `file://` URIs when it asks. Revision 2026-07-28 deprecates them.
    pub fn roots(self, uris: &[&str]) -> Self {
        self.with(|session| {
            session.answers.roots = Some(uris.iter().map(ToString::to_string).collect())
        })
    }

    /// Asks for progress and log messages, and gives the closure each one's method and parameters.
    pub fn on_notification(self, listen: impl FnMut(&str, &Value) + 'static) -> Self {
        self.with(|session| session.on_notification = Some(Box::new(listen)))
    }

    /// Connects now, and gives the revision in use.
    pub fn connect(&mut self) -> Result<&'static str> {
        self.session.connect().map_err(|error| self.named(error))?;
        Ok(self.session.revision.map_or("", |revision| revision.0))
    }

    /// Every tool, from all the pages.
    pub fn list_tools(&mut self) -> Result<Vec<ToolInfo>> {
        self.list("tools/list", "tools")
    }

    /// Every resource, from all the pages.
    pub fn list_resources(&mut self) -> Result<Vec<ResourceInfo>> {
        self.list("resources/list", "resources")
    }

    /// Every resource template, from all the pages.
    pub fn list_templates(&mut self) -> Result<Vec<ResourceInfo>> {
        self.list("resources/templates/list", "resourceTemplates")
    }

    /// Every prompt, from all the pages.
    pub fn list_prompts(&mut self) -> Result<Vec<PromptInfo>> {
        self.list("prompts/list", "prompts")
    }

    /// A resource's contents. [`Content::parse`] reads JSON into your structs.
    pub fn read(&mut self, uri: &str) -> Result<Content> {
        #[derive(Deserialize)]
        struct ResourceRead {
            contents: Vec<Contents>,
        }
        let ResourceRead { contents } = self.ask("resources/read", &json!({ "uri": uri }))?;
        Ok(contents.into_iter().map(Content::from_contents).collect::<Vec<_>>().into())
    }

    /// Calls a tool, and gives its content. A result with `isError` is an error here.
    pub fn call_tool(&mut self, name: &str, arguments: Value) -> Result<Content> {
        content_of(self.run_tool(name, arguments)?)
    }

    /// Calls a tool, and reads its `structuredContent` into a struct of yours, or a [`Value`].
    /// The Python SDK puts a list or a plain value there under the key `result`.
    pub fn call_tool_structured<T: DeserializeOwned>(
        &mut self,
        name: &str,
        arguments: Value,
    ) -> Result<T> {
        match self.run_tool(name, arguments)?.structured_content {
            Some(json) => Content::json(&json)?.parse().map_err(|error| self.named(error)),
            None => {
                Err(self.named(format!("the tool {name} sent no structuredContent. Use call_tool")))
            }
        }
    }

    /// A prompt's messages, each as one part.
    pub fn get_prompt(&mut self, name: &str, arguments: Value) -> Result<Content> {
        let PromptResult { messages, .. } = self.ask("prompts/get", &named(name, arguments))?;
        Ok(messages
            .into_iter()
            .map(|message| Content::from_block(message.content))
            .collect::<Vec<_>>()
            .into())
    }

    /// The result of any other method. `params` is a JSON object.
    pub fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        match params {
            Value::Object(_) => self.ask(method, &params),
            _ => Err(self.named("params must be a JSON object, such as json!({})")),
        }
    }

    pub(crate) fn new(name: &str, transport: impl Transport + 'static) -> Self {
        Self { name: name.to_owned(), session: Session::new(Box::new(transport)) }
    }

    /// Changes a setting. The client then connects again, so that the server learns of it.
    fn with(mut self, set: impl FnOnce(&mut Session)) -> Self {
        set(&mut self.session);
        self.session.revision = None;
        self
    }

    /// Gets every page of a list. All the pages together must come within the timeout.
    fn list<T: DeserializeOwned>(&mut self, method: &str, key: &str) -> Result<Vec<T>> {
        self.connect()?;
        let deadline = self.session.deadline();
        let timeout = self.session.timeout;
        let mut items = Vec::new();
        let mut params = json!({});
        let mut cursors = Vec::new();
        let mut first_page = None;
        while cursors.len() < MAX_PAGES {
            self.session.timeout = deadline.saturating_duration_since(Instant::now());
            let page: Result<HashMap<String, Box<RawValue>>> = self.ask(method, &params);
            self.session.timeout = timeout;
            // Some servers write "" for "no more pages". They refuse that cursor, or start again.
            let is_empty_cursor = params["cursor"] == "";
            let page = match page {
                Err(error)
                    if is_empty_cursor
                        && matches!(ClientError::kind_of(&error), ClientErrorKind::Rpc(_)) =>
                {
                    return Ok(items);
                }
                other => other?,
            };
            let member = |key| page.get(key).map_or("null", |value| value.get());
            if *first_page.get_or_insert_with(|| member(key).to_owned()) == member(key)
                && is_empty_cursor
            {
                return Ok(items);
            }
            let found = serde_json::from_str::<Vec<T>>(member(key));
            items.extend(found.map_err(|error| {
                self.named(format!("its {key} do not have the shape that MCP requires: {error}"))
            })?);
            let cursor: Value = serde_json::from_str(member("nextCursor"))?;
            if cursor.is_null() || cursor == "" && is_empty_cursor {
                return Ok(items);
            }
            if cursors.contains(&cursor) {
                break;
            }
            cursors.push(cursor.clone());
            params["cursor"] = cursor;
        }
        Err(self.named(format!("the pages of {method} never end")))
    }

    fn run_tool(&mut self, name: &str, arguments: Value) -> Result<ToolResult> {
        let result: ToolResult = self.ask_tool(&named(name, arguments))?;
        if result.is_error == Some(true) {
            return Err(self
                .named(ClientError::boxed(ClientErrorKind::Tool, content_of(result)?.to_text())));
        }
        Ok(result)
    }

    pub(crate) fn ask_tool<T: DeserializeOwned>(&mut self, params: &Value) -> Result<T> {
        let mut result = self.ask("tools/call", params);
        // From 2026-07-28 a tool may want arguments repeated in headers. Its schema says which.
        let mismatch = ClientErrorKind::Rpc(HEADER_MISMATCH.into());
        if result.as_ref().is_err_and(|error| ClientError::kind_of(error) == mismatch)
            && let Some(tool) = self.list_tools()?.iter().find(|tool| params["name"] == tool.name)
        {
            self.session.argument_headers =
                argument_headers(&tool.input_schema(), &params["arguments"]);
            result = self.ask("tools/call", params);
            self.session.argument_headers.clear();
        }
        result
    }

    pub(crate) fn ask<T: DeserializeOwned>(&mut self, method: &str, params: &Value) -> Result<T> {
        let response = self.session.request(method, params).map_err(|error| self.named(error))?;
        let result = response.map_err(|error| self.named(rpc_failure(&error)))?;
        serde_json::from_str(result.get()).map_err(|error| {
            self.named(format!(
                "its result for {method} does not have the shape that MCP requires: {error}"
            ))
        })
    }

    fn named(&self, error: impl Into<crate::Error>) -> crate::Error {
        let error = error.into();
        let kind = match error.downcast_ref() {
            Some(SessionEnded(status, _)) => ClientErrorKind::Http(*status),
            None => ClientError::kind_of(&error),
        };
        ClientError::boxed(kind, format!("{}: {error}", self.name))
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Client").field("server", &self.name).finish_non_exhaustive()
    }
}

fn named(name: &str, arguments: Value) -> Value {
    json!({ "name": name, "arguments": if arguments.is_null() { json!({}) } else { arguments } })
}

/// If a result's text only repeats its `structuredContent`, the content is JSON and not text.
fn content_of(ToolResult { content, structured_content, .. }: ToolResult) -> Result<Content> {
    let is_same = |text: &str, json: &RawValue| {
        serde_json::from_str::<Value>(text).ok() == serde_json::from_str(json.get()).ok()
    };
    match (&content[..], structured_content) {
        ([], Some(json)) => Content::json(&json),
        ([Block::Text { text }], Some(json)) if is_same(text, &json) => Content::json(&json),
        _ => Ok(content.into_iter().map(Content::from_block).collect::<Vec<_>>().into()),
    }
}
