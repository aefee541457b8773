//! Chooses the lifeline on which the diagram draws a request. No reply or process depends on this.

use crate::mcp::revision::client_name;
use crate::text::quoting::clip;
use serde_json::Value;
use std::collections::VecDeque;

const MAX_REMEMBERED: usize = 1000;

/// A client, as the diagram shows it. An empty key stands for no client.
#[derive(Clone, Default)]
pub struct ClientLabel {
    pub key: String,
    pub name: Option<String>,
}

#[derive(Default)]
pub struct KnownClients {
    /// The clients that have said their names, from the oldest.
    known: VecDeque<Known>,
    count: usize,
}

struct Known {
    identity: ClientLabel,
    /// The client's address and program, which is all that shows in some of its requests.
    origin: String,
    session: Option<String>,
    has_shaken_hands: bool,
    /// This is true while its only request was `server/discover`. It may yet fall back on `initialize`.
    is_probing: bool,
}

impl KnownClients {
    pub fn identify(
        &mut self,
        origin: &str,
        session: Option<&str>,
        message: &Value,
    ) -> ClientLabel {
        let method = &message["method"];
        let name = name_in(message);
        let is_it = |known: &&mut Known| match (session, &name) {
            (Some(_), _) => known.session.as_deref() == session,
            _ if known.origin != origin => false,
            (None, Some(_)) if method == "initialize" => {
                known.is_probing && known.identity.name == name
            }
            (None, Some(_)) => !known.has_shaken_hands && known.identity.name == name,
            // After its handshake, a client with no session never says its name again.
            (None, None) => known.has_shaken_hands && known.session.is_none(),
        };
        if let Some(known) = self.known.iter_mut().rev().find(is_it) {
            known.is_probing = method == "server/discover";
            known.has_shaken_hands |= method == "initialize";
            return known.identity.clone();
        }
        if name.is_none() {
            return ClientLabel { key: session.unwrap_or(origin).to_owned(), name };
        }
        self.count += 1;
        let identity = ClientLabel { key: format!("client {}", self.count), name };
        if self.known.len() == MAX_REMEMBERED {
            self.known.pop_front();
        }
        self.known.push_back(Known {
            identity: identity.clone(),
            origin: origin.to_owned(),
            session: session.map(str::to_owned),
            has_shaken_hands: method == "initialize",
            is_probing: method == "server/discover",
        });
        identity
    }

    /// Notes the session that the server has given a client.
    pub fn set_session(&mut self, identity: &ClientLabel, session: Option<&str>) {
        if let Some(known) = self.known.iter_mut().find(|known| known.identity.key == identity.key)
        {
            known.session = session.map(str::to_owned);
        }
    }
}

pub fn name_in(request: &Value) -> Option<String> {
    client_name(&request["params"]).map(|name| clip(name, 200))
}
