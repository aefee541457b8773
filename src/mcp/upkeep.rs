//! What the server does between requests: it tells of changed files, and gives up on old questions.

use super::caller::{Caller, Outbox};
use super::subscriptions::news_for;
use crate::server::Server;
use std::collections::HashSet;
use std::mem;
use std::time::Instant;

/// Makes the caller's channel the stream on which its session hears of changes.
pub fn open_stream(server: &mut Server, caller: &Caller, outbox: &mut dyn Outbox) {
    server.clients.followers.add_session(caller, outbox);
}

pub fn tick(server: &mut Server, outbox: &mut dyn Outbox) {
    server.clients.pending.expire(Instant::now(), outbox);
    server.clients.followers.0.retain(|follower| outbox.is_open(follower.channel));
    let (changes, announced) = (server.database.poll(), mem::take(&mut server.clients.announced));
    if changes.files.is_empty() && !changes.list && announced.is_empty() {
        return;
    }
    // A session with several streams must hear each message on only one of them: the newest.
    let mut told = HashSet::new();
    for follower in server.clients.followers.0.iter().rev() {
        let is_session = follower.has_session_id && follower.listen.is_none();
        if is_session && told.contains(&follower.client) {
            continue;
        }
        news_for(server, follower, &changes, &announced)
            .iter()
            .for_each(|news| outbox.send(follower.channel, news));
        told.extend((is_session && outbox.is_open(follower.channel)).then_some(&follower.client));
    }
}
