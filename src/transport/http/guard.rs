//! Decides who may send requests. Any web page can make a browser call `localhost`. So the server
//! checks the name that it was called by (`Host`), and the page that is calling (`Origin`).

use super::message::{Refusal, Request, Response};
use crate::api::User;
use crate::mcp::Server;
use crate::security::shared_token::{SharedToken, TOKEN_VARIABLE};
use crate::text::explanation::{Explanation, explain};
use crate::text::quoting::quote;
use std::net::IpAddr;

/// Where OAuth clients look to learn who gives out a server's tokens.
const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource";
/// These headers may come only once. If there were two, a proxy might use one and the server the
/// other.
const SINGLE_HEADERS: [&str; 6] =
    ["Host", "Authorization", "Mcp-Method", "Mcp-Name", "MCP-Protocol-Version", "Mcp-Session-Id"];
const REQUEST_HEADERS: &str = "Accept, Authorization, Content-Type, Last-Event-ID, \
                               Mcp-Method, Mcp-Name, MCP-Protocol-Version, Mcp-Session-Id";
const PROXY_HEADERS: [&str; 4] = ["Forwarded", "Via", "X-Forwarded-For", "X-Real-IP"];

/// Who sent a request: a user, `None` for a caller who is admitted with no name, or else a 401.
pub type Identity = Result<Option<User>, Refusal>;

pub struct Guard {
    pub shared_token: SharedToken,
    hosts: Vec<String>,
    origins: Vec<String>,
}

impl Guard {
    pub fn new(shared_token: SharedToken, hosts: &[String], origins: Vec<String>) -> Self {
        Self { shared_token, hosts: hosts.iter().map(|host| without_port(host)).collect(), origins }
    }

    /// Makes the checks that every request must pass, whatever its path.
    pub fn check(&self, request: &Request) -> Result<(), Refusal> {
        self.check_host_and_origin(request)?;
        for name in SINGLE_HEADERS {
            if request.header_values(name).nth(1).is_some() {
                let cause =
                    explain!("header-twice", "There are two {name} headers. Send one.", name);
                return Err(Refusal::new(400, cause));
            }
        }
        match &request.unread {
            Some(refusal) => Err(refusal.clone()),
            None => Ok(()),
        }
    }

    fn check_host_and_origin(&self, request: &Request) -> Result<(), Refusal> {
        // An attacker can point a domain name of theirs at this machine, which is called DNS
        // rebinding. So we accept only names that we know, and IP addresses.
        let is_known = |host: &String| {
            host == "localhost" || as_ip(host).is_some() || self.hosts.contains(host)
        };
        let mut hosts = request.header_values("Host").map(without_port);
        if let Some(host) = hosts.find(|host| !is_known(host)) {
            let flag = format!("--allow-host {}", quote(&host));
            return forbid(explain!(
                "host-refused",
                "The server does not accept the name in the Host header. Use localhost, or start the server with {flag}.",
                flag
            ));
        }
        let mut origins = request.header_values("Origin");
        if let Some(origin) = origins.find(|origin| !self.accepts_origin(request, origin)) {
            let flag = format!("--allow-origin {}", quote(origin));
            return forbid(explain!(
                "origin-refused",
                "The server does not accept the web page in the Origin header. Start the server with {flag}.",
                flag
            ));
        }
        Ok(())
    }

    /// Finds out whose token the request has. The shared token belongs to no user, and has no
    /// scopes.
    pub fn identify(&self, server: &mut Server, request: &Request) -> Identity {
        let token = request.bearer_token().unwrap_or_default();
        let has_users = server.authenticator.is_some();
        if let Some(user) = server.user_of(token) {
            return Ok(Some(user));
        }
        let is_guest = server.admits_guests && request.header("Authorization").is_none();
        if self.shared_token.accepts(token)
            && (self.shared_token.has_token() || !has_users || is_guest)
        {
            return Ok(None);
        }
        let error = (!token.is_empty()).then(|| r#"error="invalid_token""#.to_owned());
        Err(refuse_token(has_users).with("WWW-Authenticate", challenge(server, request, error)))
    }

    /// Makes the check of `--inspect`, which has no users.
    pub fn check_shared_token(&self, request: &Request) -> Result<(), Refusal> {
        if self.shared_token.accepts(request.bearer_token().unwrap_or_default()) {
            return Ok(());
        }
        Err(refuse_token(false).with("WWW-Authenticate", "Bearer"))
    }

    /// Refuses a request that does not come from this machine. A proxy connects from this machine
    /// too, but it adds a header that names the real client.
    pub fn check_local(&self, request: &Request) -> Result<(), Refusal> {
        let is_proxied = PROXY_HEADERS.iter().any(|name| request.header(name).is_some());
        let is_named_local =
            request.header("Host").is_some_and(|host| is_loopback(&without_port(host)));
        if request.peer.ip().is_loopback() && is_named_local && !is_proxied {
            return Ok(());
        }
        forbid(explain!(
            "trace-is-local",
            "The trace is shown only on the server's own machine. Open it there, at localhost."
        ))
    }

    pub fn preflight(methods: &str) -> Response {
        Response::empty(204)
            .with("Allow", methods.to_owned())
            .with("Access-Control-Allow-Methods", methods.to_owned())
            .with("Access-Control-Allow-Headers", REQUEST_HEADERS)
            .with("Access-Control-Max-Age", "600")
    }

    /// Adds the CORS headers, and notes who may see the exchange in the trace. A user's messages are
    /// shown to that user alone, even those that were refused.
    pub fn finish(
        &self,
        server: &Server,
        request: &Request,
        identity: Identity,
        mut response: Response,
    ) -> Response {
        if let Ok(user) = identity {
            response.user = user;
        } else if server.authenticator.is_some() && request.bearer_token().is_some() {
            response.is_private = true;
        }
        self.with_cors(request, response)
    }

    /// Adds the CORS headers that let an accepted web page read the response. No other page than
    /// the explorer may read the trace.
    pub fn with_cors(&self, request: &Request, response: Response) -> Response {
        let Some(origin) = request.header("Origin") else { return response };
        if request.path == "/trace" || self.check_host_and_origin(request).is_err() {
            return response;
        }
        response
            .with("Access-Control-Allow-Origin", origin.to_owned())
            .with("Access-Control-Expose-Headers", "Mcp-Session-Id, Retry-After, WWW-Authenticate")
            .with("Vary", "Origin")
    }

    fn accepts_origin(&self, request: &Request, origin: &str) -> bool {
        // We send the origin back in a header, so it must not have a line break in it.
        let is_plain = origin.bytes().all(|byte| byte.is_ascii_graphic());
        let host = origin.split_once("://").map(|(_, authority)| without_port(authority));
        let is_own = |host: String| {
            is_loopback(&host) || request.header("Host").map(without_port) == Some(host)
        };
        is_plain
            && (host.is_some_and(is_own)
                || self.origins.iter().any(|o| o.eq_ignore_ascii_case(origin)))
    }
}

/// Tells the client that its token is no good, and which one to send.
fn refuse_token(has_users: bool) -> Refusal {
    let cause = if has_users {
        explain!(
            "wrong-user-token",
            "The token is missing or wrong. Send 'Authorization: Bearer <token>', with your own."
        )
    } else {
        explain!(
            "wrong-shared-token",
            "The token is missing or wrong. Send 'Authorization: Bearer <token>', with the server's {variable}.",
            variable = TOKEN_VARIABLE
        )
    };
    Refusal::new(401, cause)
}

/// Tells the client which `scopes` it lacks. A guest gets 401 and not 403, so that it asks for a token.
pub fn refuse_scope(
    server: &Server,
    request: &Request,
    scopes: &str,
    response: Response,
) -> Response {
    let scopes = scopes.replace(|c: char| !matches!(c, ' '..='~') || matches!(c, '"' | '\\'), "?");
    let (status, details) = if server.admits_guests && request.bearer_token().is_none() {
        (401, format!(r#"scope="{scopes}""#))
    } else {
        (403, format!(r#"error="insufficient_scope", scope="{scopes}""#))
    };
    Response { status, ..response }
        .with("WWW-Authenticate", challenge(server, request, Some(details)))
}

fn challenge(server: &Server, request: &Request, error: Option<String>) -> String {
    let has_metadata = server.routes.iter().any(|route| route.path == RESOURCE_METADATA);
    let is_plain =
        |host: &&str| host.chars().all(|c| c.is_ascii_alphanumeric() || ".-:[]".contains(c));
    let scheme = if request.lists("X-Forwarded-Proto", "https") { "https" } else { "http" };
    let mut details = Vec::from_iter(error);
    if has_metadata && let Some(host) = request.header("Host").filter(is_plain) {
        details.push(format!(r#"resource_metadata="{scheme}://{host}{RESOURCE_METADATA}""#));
    }
    format!("Bearer {}", details.join(", ")).trim_end().to_owned()
}

fn forbid(cause: Explanation) -> Result<(), Refusal> {
    Err(Refusal::new(403, cause))
}

fn without_port(authority: &str) -> String {
    let split = authority
        .rsplit_once(':')
        .filter(|(_, port)| port.bytes().all(|byte| byte.is_ascii_digit()));
    split.map_or(authority, |(host, _)| host).to_ascii_lowercase()
}

fn as_ip(host: &str) -> Option<IpAddr> {
    host.strip_prefix('[').and_then(|host| host.strip_suffix(']')).unwrap_or(host).parse().ok()
}

fn is_loopback(host: &str) -> bool {
    host == "localhost" || as_ip(host).is_some_and(|ip| ip.is_loopback())
}
