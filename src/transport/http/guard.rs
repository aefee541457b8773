//! Who may ask. Any web page can make a browser call `localhost`, so the server checks which name
//! it was called by (`Host`) and which page is calling (`Origin`).

use super::message::{Refusal, Request, Response};
use crate::quoting::quote;
use crate::secrets::{Secrets, TOKEN_VARIABLE};
use std::net::IpAddr;

const REQUEST_HEADERS: &str = "Accept, Authorization, Content-Type, Last-Event-ID, \
                               Mcp-Method, Mcp-Name, MCP-Protocol-Version, Mcp-Session-Id";
const PROXY_HEADERS: [&str; 4] = ["Forwarded", "Via", "X-Forwarded-For", "X-Real-IP"];

pub struct Guard {
    pub secrets: Secrets,
    hosts: Vec<String>,
    origins: Vec<String>,
}

impl Guard {
    pub fn new(secrets: Secrets, hosts: &[String], origins: Vec<String>) -> Self {
        Self { secrets, hosts: hosts.iter().map(|host| without_port(host)).collect(), origins }
    }

    pub fn check_host_and_origin(&self, request: &Request) -> Result<(), Refusal> {
        // A foreign name that points here is DNS rebinding. An IP address cannot be that.
        let is_known = |host: &String| {
            host == "localhost" || as_ip(host).is_some() || self.hosts.contains(host)
        };
        let mut hosts = request.header_values("Host").map(without_port);
        if let Some(host) = hosts.find(|host| !is_known(host)) {
            let flag = format!("--allow-host {}", quote(&host));
            return forbid(format!(
                "Unknown Host. Use localhost, or start the server with {flag}."
            ));
        }
        let mut origins = request.header_values("Origin");
        if let Some(origin) = origins.find(|origin| !self.accepts_origin(request, origin)) {
            let flag = format!("--allow-origin {}", quote(origin));
            return forbid(format!("Unknown Origin. Start the server with {flag}."));
        }
        Ok(())
    }

    pub fn check_token(&self, request: &Request) -> Result<(), Refusal> {
        let credentials = request.header("Authorization").and_then(|value| value.split_once(' '));
        let bearer = credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("Bearer"));
        if self.secrets.accepts(bearer.map_or("", |(_, token)| token.trim())) {
            return Ok(());
        }
        let fix =
            format!("Send 'Authorization: Bearer <token>', with the server's {TOKEN_VARIABLE}");
        Err((401, format!("The token is missing or wrong. {fix}.")))
    }

    /// A proxy connects from this machine too, but says whom it acts for.
    pub fn check_local(&self, request: &Request) -> Result<(), Refusal> {
        let is_proxied = PROXY_HEADERS.iter().any(|name| request.header(name).is_some());
        let is_named_local =
            request.header("Host").is_some_and(|host| is_loopback(&without_port(host)));
        if request.peer.ip().is_loopback() && is_named_local && !is_proxied {
            return Ok(());
        }
        forbid("The trace is shown only on the server's own machine. Open it there, at localhost.")
    }

    pub fn preflight(methods: &'static str) -> Response {
        Response::new(204, None)
            .with("Allow", methods)
            .with("Access-Control-Allow-Methods", methods)
            .with("Access-Control-Allow-Headers", REQUEST_HEADERS)
            .with("Access-Control-Max-Age", "600")
    }

    /// Lets an accepted page read the response. The trace is for the explorer alone.
    pub fn with_cors(&self, request: &Request, response: Response) -> Response {
        let may_read = || request.path != "/trace" && self.check_host_and_origin(request).is_ok();
        match request.header("Origin").filter(|_| may_read()) {
            Some(origin) => response
                .with("Access-Control-Allow-Origin", origin.to_owned())
                .with(
                    "Access-Control-Expose-Headers",
                    "Mcp-Session-Id, Retry-After, WWW-Authenticate",
                )
                .with("Vary", "Origin"),
            None => response,
        }
    }

    fn accepts_origin(&self, request: &Request, origin: &str) -> bool {
        // It goes back in a header, where a line break would start another.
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

fn forbid(cause: impl ToString) -> Result<(), Refusal> {
    Err((403, cause.to_string()))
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
