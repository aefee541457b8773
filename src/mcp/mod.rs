//! The protocol: a message goes in and a reply comes out. Nothing here touches a socket.
//!
//! `exchange` takes a message to [`Server::dispatch`], whose one `match` lists every method.

mod batch;
mod completion;
mod exchange;
mod files;
mod lifecycle;
mod prompts;
mod rate_limit;
mod resources;
mod revision;
mod subscriptions;
mod tools;
mod uri;

pub use exchange::{Caller, Headers, Outcome, Reply, Summary};
pub use prompts::Prompt;
pub use rate_limit::RateLimit;
pub use resources::Resource;
pub use revision::has_get_stream;
pub use subscriptions::{Audience, MAX_STREAMS};
pub use tools::Tool;

use crate::Result;
use crate::api::{Args, Content};
use crate::data::{Data, Problem};
use crate::json::Json;
use crate::quoting::{list, quote};
use crate::rpc::{INTERNAL_ERROR, Request, RpcError};
use revision::Revision;
use subscriptions::{Listener, Sessions};

/// An MCP server: its data, and the tools, resources and prompts registered on it.
///
/// ```no_run
/// let mut server = mcp_aula::Server::new("Greeter");
/// server.tool("hello", "Say hello", |_, _| Ok("¡Hola!"));
/// server.run();
/// ```
pub struct Server {
    pub(crate) name: String,
    pub(crate) data: Data,
    pub(crate) rate_limit: RateLimit,
    instructions: Option<String>,
    tools: Vec<Tool>,
    resources: Vec<Resource>,
    prompts: Vec<Prompt>,
    sessions: Sessions,
    /// What the latest `initialize` agreed on, once there has been one.
    handshake: Option<Revision>,
}

/// A student's closure.
type Handler = Box<dyn FnMut(&Data, &Args) -> Result<Content>>;

enum Answer {
    Result(Json),
    Stream(Listener),
}

impl Server {
    fn dispatch(&mut self, request: &Request, caller: &Caller) -> Result<Answer, RpcError> {
        let result = match request.method.as_str() {
            "initialize" => self.initialize(request)?,
            "server/discover" => self.discover(),
            "ping" => Json::object(),
            "resources/list" => self.list_resources(),
            "resources/templates/list" => self.list_templates(),
            "resources/read" => self.read_resource(request)?,
            "resources/subscribe" => self.subscribe(request, caller)?,
            "resources/unsubscribe" => self.unsubscribe(request, caller)?,
            "subscriptions/listen" => return Listener::new(request).map(Answer::Stream),
            "tools/list" => self.list_tools(),
            "tools/call" => self.call_tool(request)?,
            "prompts/list" => self.list_prompts(),
            "prompts/get" => self.get_prompt(request)?,
            "completion/complete" => self.complete(request)?,
            _ => return Err(revision::unknown_method(&request.method)),
        };
        Ok(Answer::Result(result))
    }

    /// A server with nothing registered, which offers its data files as resources.
    /// Clients see `name` unless the `--name` flag gives another.
    pub fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            data: Data::new(),
            rate_limit: RateLimit::new(0),
            instructions: None,
            tools: Vec::new(),
            resources: Vec::new(),
            prompts: Vec::new(),
            sessions: Sessions::default(),
            handshake: None,
        }
    }

    /// Tells a model what this server is for and how to use it.
    pub fn instructions(&mut self, text: &str) -> &mut Self {
        self.instructions = Some(text.to_owned());
        self
    }
}

/// A tool, resource or prompt.
trait Registered {
    /// What a client asks for it by.
    fn key(&self) -> &str;
}

/// A later item replaces an earlier one with the same key.
fn register<T: Registered>(items: &mut Vec<T>, item: T) -> &mut T {
    items.retain(|other| other.key() != item.key());
    items.push(item);
    items.last_mut().expect("it was just added")
}

fn look_up<'a, T: Registered>(
    items: &'a mut [T],
    kind: &str,
    key: &str,
) -> Result<&'a mut T, RpcError> {
    match items.iter().position(|item| item.key() == key) {
        Some(index) => Ok(&mut items[index]),
        None => {
            let (key, known) = (quote(key), list(items.iter().map(T::key)));
            Err(RpcError::invalid_params(format!(
                "Unknown {kind} {key}. The {kind}s are: {known}."
            )))
        }
    }
}

/// A broken data file is the server's failure. Any other error from a handler gets `code`.
fn handler_error(error: &crate::Error, code: i32) -> RpcError {
    RpcError::new(if error.is::<Problem>() { INTERNAL_ERROR } else { code }, error)
}
