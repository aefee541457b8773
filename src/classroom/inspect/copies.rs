//! Chooses which copy of a stdio server a request with no session belongs to.

use super::bridge::Bridge;
use crate::transport::http::Request;
use serde_json::Value;

pub enum CopyChoice {
    New,
    Known(usize),
    /// Several clients look alike, so this copy may not be the request's own.
    Doubtful(usize),
}

/// `owner` is the client's address, program and name together.
pub fn choose(bridges: &[Bridge], owner: &str, request: &Request, message: &Value) -> CopyChoice {
    let (method, id) = (&message["method"], message["id"].as_i64());
    let is_free = |bridge: &Bridge| method.is_null() || !bridge.is_waiting_for(&message["id"]);
    // Gives the latest of the owner's bridges that fit, and how many do.
    let find = |fits: &dyn Fn(&Bridge) -> bool| {
        let all = (0..bridges.len())
            .filter(|&index| bridges[index].owner == owner && fits(&bridges[index]));
        all.clone().max_by_key(|&index| bridges[index].used_at).map(|latest| (latest, all.count()))
    };
    let known = |found: Option<(usize, usize)>| {
        found.map_or(CopyChoice::New, |(index, _)| CopyChoice::Known(index))
    };
    // On a new connection, a client's ids still go on from its last one.
    let is_next = |bridge: &Bridge| {
        bridge.traces.last_id.zip(id).is_some_and(|(last, id)| id.checked_sub(last) == Some(1))
    };
    let is_python =
        request.header("User-Agent").is_some_and(|agent| agent.starts_with("python-httpx"));
    if method == "initialize" {
        // A client whose first message failed is still the same client.
        let has_failed = |bridge: &Bridge| {
            bridge.traces.messages == 1
                && !bridge.is_busy()
                && (bridge.traces.is_probing || bridge.child.trouble.is_some())
        };
        // So is one that stopped waiting for `server/discover`. Python's SDK does that after ten
        // seconds, and a slow server's reply may be on its way by then.
        let has_given_up = |bridge: &Bridge| {
            let was_probe = bridge.child.sender.session.is_none();
            bridge.traces.messages == 1
                && is_next(bridge)
                && (bridge.traces.is_probing || is_python && was_probe)
        };
        let is_broken_tab =
            |bridge: &Bridge| bridge.tab.is_some() && bridge.child.trouble.is_some();
        return known(find(&has_failed).or(find(&has_given_up)).or(find(&is_broken_tab)));
    }
    let state = &message["params"]["requestState"];
    let has_asked = |bridge: &Bridge| {
        !state.is_null() && bridge.traces.questions.iter().any(|(open, _)| open == state)
    };
    if let Some((index, _)) = find(&has_asked) {
        return CopyChoice::Known(index);
    }
    // Python's SDK gives each client connections of its own, and each begins with `server/discover`.
    // In Node and in a browser, all clients share their connections.
    if !is_python {
        return match find(&is_free) {
            Some((index, _)) if method == "server/discover" && bridges[index].tab.is_none() => {
                CopyChoice::Doubtful(index)
            }
            found => known(found),
        };
    }
    if method == "server/discover" {
        return CopyChoice::New;
    }
    let found = find(&|bridge| bridge.traces.connection == Some(request.peer) && is_free(bridge));
    match found.or(find(&is_next)).or(find(&is_free)) {
        Some((index, 2..)) => CopyChoice::Doubtful(index),
        found => known(found),
    }
}
