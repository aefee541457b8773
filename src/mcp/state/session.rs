//! What each client declared in its handshake, and what it has subscribed to.

use crate::api::{ClientCapabilities, Level};
use crate::mcp::caller::{Caller, ClientKey};
use crate::mcp::revision::Revision;
use std::collections::HashMap;

const MAX_SESSIONS: usize = 5000;
const MAX_SUBSCRIBERS: usize = 500;

#[derive(Default)]
pub struct Sessions {
    declared: Recent<Declared, MAX_SESSIONS>,
    subscribed: Recent<Vec<String>, MAX_SUBSCRIBERS>,
    /// This is true if anyone has sent `initialize` yet.
    pub has_handshake: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Declared {
    pub revision: Option<Revision>,
    pub capabilities: ClientCapabilities,
    /// This is `None` until the client asks for log messages.
    pub log_level: Option<Level>,
}

/// A map with a size limit. When it is full, it forgets the entry that was set longest ago.
#[derive(Default)]
struct Recent<T, const MOST: usize> {
    entries: HashMap<ClientKey, (u64, T)>,
    clock: u64,
}

impl Sessions {
    pub fn declared(&self, caller: &Caller) -> Declared {
        self.declared.entries.get(&caller.key()).map(|(_, declared)| *declared).unwrap_or_default()
    }

    pub fn declare(&mut self, caller: &Caller, declared: Declared) {
        self.declared.set(caller.key(), declared);
    }

    pub fn uris(&self, client: &ClientKey) -> &[String] {
        self.subscribed.entries.get(client).map_or(&[], |(_, uris)| uris)
    }

    pub fn set_uris(&mut self, client: ClientKey, uris: Vec<String>) {
        if uris.is_empty() {
            self.subscribed.entries.remove(&client);
        } else {
            self.subscribed.set(client, uris)
        }
    }
}

impl<T, const MOST: usize> Recent<T, MOST> {
    fn set(&mut self, key: ClientKey, value: T) {
        self.clock += 1;
        self.entries.insert(key, (self.clock, value));
        if self.entries.len() > MOST {
            let oldest = self.entries.values().map(|(time, _)| *time).min();
            self.entries.retain(|_, (time, _)| Some(*time) != oldest);
        }
    }
}
