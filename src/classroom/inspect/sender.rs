//! Describes the client that a message comes from or goes to.

use super::clients::ClientLabel;
use crate::mcp::Channel;
use crate::text::encoding::percent_decode;
use crate::text::quoting::clip;
use crate::transport::http::{Headers, Request};
use std::net::{IpAddr, Ipv4Addr};

#[derive(Clone)]
pub struct Sender {
    /// A reply is matched only with requests of the same route, since clients use the same ids.
    pub route: String,
    /// This tells the message from the others on its route.
    pub channel: Channel,
    pub identity: ClientLabel,
    /// The name in a URL such as `/mcp?ana`.
    pub url_name: Option<String>,
    /// The number of the client's process, if the server uses stdio.
    pub process: Option<usize>,
    /// This is true if that process serves every client that has no session, tab or URL of its own.
    pub is_shared: bool,
    pub session: Option<String>,
    pub revision: Option<String>,
    /// The status line and headers of the server's response, once they have come.
    pub reply_head: String,
    /// The page reads the server's lists in the background. That is shown only if it goes wrong.
    pub is_background: bool,
    pub address: IpAddr,
    /// The request's HTTP method and path.
    pub line: [String; 2],
    pub head: String,
}

impl Sender {
    pub fn of(request: &Request) -> Self {
        let header = |name| request.header(name).map(str::to_owned);
        let is_name = !request.query.is_empty() && !request.query.contains('=');
        let name = if is_name { percent_decode(&request.query) } else { None };
        Self {
            route: request.channel.to_string(),
            channel: request.channel,
            url_name: name.map(|name| clip(&name, 200)),
            is_shared: false,
            identity: ClientLabel { key: origin_of(request), name: None },
            process: None,
            session: header("Mcp-Session-Id"),
            revision: header("MCP-Protocol-Version"),
            reply_head: String::new(),
            is_background: header("X-Explorer-Background").is_some(),
            address: request.peer.ip(),
            line: [request.method.clone(), request.path.clone()],
            head: request.headers.text.clone(),
        }
    }

    /// Stands for the client of an event that no client caused.
    pub fn nobody() -> Self {
        let request = Request::new("", "", Headers::new(), ((Ipv4Addr::LOCALHOST, 0).into(), 0));
        Self { identity: ClientLabel::default(), ..Self::of(&request) }
    }

    /// Stands for the clients of a shared process, when we cannot know which of them is meant.
    pub fn anyone(&self) -> Self {
        Self { route: self.route.clone(), process: self.process, ..Self::nobody() }
    }

    pub fn on_stdin() -> Self {
        let line = ["stdin".to_owned(), String::new()];
        Self {
            identity: ClientLabel { key: "stdin".to_owned(), name: None },
            line,
            ..Self::nobody()
        }
    }
}

/// Gives all that tells one client from another before it has said its name.
pub fn origin_of(request: &Request) -> String {
    // A client may reach `localhost` by either of its two addresses.
    let address = Some(request.peer.ip()).filter(|address| !address.is_loopback());
    format!("{address:?} {:?} {}", tab_of(request).or(request.header("User-Agent")), request.query)
}

pub fn tab_of(request: &Request) -> Option<&str> {
    request.header("X-Explorer-Tab").or(request.header("X-Explorer-Background"))
}
