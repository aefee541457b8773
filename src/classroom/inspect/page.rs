//! Checks every request, and answers those that are for the explorer.

use super::Inspected;
use super::front::Front;
use super::sender::tab_of;
use super::watch::Watch;
use crate::text::encoding::to_json;
use crate::text::explanation::explain;
use crate::text::quoting::clip;
use crate::transport::http::{Guard, Refusal, Request, Response, page_file};
use serde_json::{Value, json};
use std::time::Instant;

/// Gives `None` for a request that must go to the inspected server.
pub fn answer(
    front: &mut Front,
    request: &Request,
    server: &mut dyn Inspected,
    watch: &mut Watch,
) -> Result<Option<Response>, Refusal> {
    let guard = &front.guard;
    let tab = tab_of(request).unwrap_or_default();
    guard.check(request)?;
    let admitted = guard.check_shared_token(request);
    if server.serves(&request.path) {
        if request.method == "OPTIONS" {
            return Ok(Some(Guard::preflight("GET, POST, DELETE, OPTIONS")));
        }
        return admitted.map(|()| None);
    }
    let json = |value: Value| Response::json(200, Some(to_json(&value)));
    let response = match request.path.as_str() {
        "/health" => json(json!({ "status": "healthy", "server": "mcp-aula --inspect" })),
        "/trace" => {
            admitted?;
            guard.check_local(request)?;
            Response::json(200, Some(watch.trace.show(&request.query, None, &guard.shared_token)))
        }
        "/explorer/restart" if request.method == "POST" && !tab.is_empty() => {
            admitted?;
            guard.check_local(request)?;
            server.restart_processes_of(tab, front, watch);
            if request.query == "all" {
                watch.restarts += 1;
            }
            return Ok(Some(Response::empty(204)));
        }
        "/explorer/about" => {
            watch.page_seen_at = Some(Instant::now());
            let mut about = json!({
                "run": watch.trace.run(),
                "needsToken": guard.shared_token.has_token(),
                "isAdmitted": admitted.is_ok(),
                "routes": [],
                "command": null,
                "inspected": {
                    "target": null,
                    "error": null,
                    "processes": null,
                    "starts": watch.starts,
                    "changes": watch.changes,
                },
            });
            // A command may hold paths and keys, and a crash quotes the server's stderr.
            if admitted.is_ok() && guard.check_local(request).is_ok() {
                about["command"] = json!(server.command_for_host());
                about["inspected"]["target"] = json!(watch.target);
                about["inspected"]["error"] = json!(watch.error);
                about["inspected"]["processes"] = json!(server.processes_of(tab));
            }
            json(about)
        }
        _ => page_file(request)?,
    };
    if !matches!(request.method.as_str(), "GET" | "HEAD") {
        let cause = explain!(
            "only-get",
            "{path} only takes GET. Send JSON-RPC with POST to /mcp.",
            path = clip(&request.path, 80)
        );
        return Err(Refusal::new(405, cause).with("Allow", "GET, HEAD"));
    }
    Ok(Some(response))
}
