//! A server in the same program, with no socket: what a test needs.

use super::transport::{ClientMessage, Transport};
use crate::Result;
use crate::mcp::Server;
use crate::mcp::{self, Caller, Channel, Outbox};
use std::collections::VecDeque;
use std::time::Instant;

pub struct InMemory {
    server: Server,
    token: String,
    inbox: Inbox,
}

#[derive(Default)]
struct Inbox(VecDeque<Vec<u8>>);

impl InMemory {
    pub fn new(mut server: Server) -> Self {
        server.database.open(server.data_paths.clone().unwrap_or_default());
        for mistake in server.mistakes().iter() {
            eprintln!("warning: {mistake}");
        }
        Self { server, token: String::new(), inbox: Inbox::default() }
    }
}

impl Transport for InMemory {
    fn open(&mut self, token: Option<&str>) -> Result<()> {
        self.token = token.unwrap_or_default().to_owned();
        self.inbox = Inbox::default();
        Ok(())
    }

    fn send(&mut self, message: &ClientMessage, _: Instant) -> Result<()> {
        let user = self.server.user_of(&self.token);
        if user.is_none() && !self.token.is_empty() && self.server.authenticator.is_some() {
            return Err("the token is wrong".into());
        }
        self.server.database.reload_if_cheap();
        let caller = Caller { user: user.as_ref(), ..Caller::default() };
        let reply = mcp::handle(&mut self.server, &message.bytes, &caller, &mut self.inbox);
        self.inbox.0.extend(reply.body.map(|body| body.whole().into_owned()));
        mcp::tick(&mut self.server, &mut self.inbox);
        Ok(())
    }

    fn receive(&mut self, _: Instant) -> Result<Vec<u8>> {
        Ok(self.inbox.0.pop_front().ok_or("it sent no response")?)
    }
}

impl Outbox for Inbox {
    fn send(&mut self, _: Channel, message: &[u8]) {
        self.0.push_back(message.to_vec());
    }
}
