//! Serves the explorer: a page that is built into the program, and an ordinary client of `/mcp`.

use crate::transport::http::message::{Request, Response};

/// The page may load and call nothing but this server, and cannot turn text into markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
                      img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
                      require-trusted-types-for 'script'";

const ASSETS: &[(&str, &str)] = &[
    ("app.js", include_str!("page/app.js")),
    ("calls.js", include_str!("page/calls.js")),
    ("client.js", include_str!("page/client.js")),
    ("dom.js", include_str!("page/dom.js")),
    ("exchange.js", include_str!("page/exchange.js")),
    ("forms.js", include_str!("page/forms.js")),
    ("hosts.js", include_str!("page/hosts.js")),
    ("json.js", include_str!("page/json.js")),
    ("lesson.js", include_str!("page/lesson.js")),
    ("resources.js", include_str!("page/resources.js")),
    ("shell.js", include_str!("page/shell.js")),
    ("style.css", include_str!("page/style.css")),
    ("text.js", include_str!("page/text.js")),
    ("trace.js", include_str!("page/trace.js")),
];

pub fn page() -> Response {
    Response::text("text/html; charset=utf-8", include_str!("page/index.html"))
        .with("Content-Security-Policy", POLICY)
}

pub fn asset(path: &str) -> Option<Response> {
    let name = path.strip_prefix("/explorer/")?;
    let (_, text) = ASSETS.iter().find(|(known, _)| *known == name)?;
    let content_type = if name.ends_with(".css") {
        "text/css; charset=utf-8"
    } else {
        "text/javascript; charset=utf-8"
    };
    Some(Response::text(content_type, text))
}

/// A request that the page makes by itself to stay up to date. The trace leaves these out.
pub fn is_background(request: &Request) -> bool {
    request.header("X-Explorer-Background").is_some()
}

/// The page's own files and its trace are not MCP, so the trace leaves them out too.
pub fn is_own(request: &Request, response: &Response) -> bool {
    let is_page = response.json().is_none() && !request.is_for_mcp();
    is_page || request.path == "/trace"
}

/// These come every second, and would bury the log.
pub fn is_polling(request: &Request) -> bool {
    is_background(request) && !request.is_for_mcp()
}
