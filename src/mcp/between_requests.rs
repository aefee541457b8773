//! What the server does between requests. It tells subscribers about changed files, and ends the
//! calls whose questions were never answered.

use super::caller::{Caller, Outbox};
use super::methods::subscriptions::notifications_for;
use super::server::Server;
use std::collections::HashSet;
use std::mem;
use std::time::Instant;

/// Makes the caller's channel the stream on which its session gets notifications.
pub fn open_stream(server: &mut Server, caller: &Caller, outbox: &mut dyn Outbox) {
    server.clients.subscribers.add_session(caller, outbox);
}

pub fn tick(server: &mut Server, outbox: &mut dyn Outbox) {
    server.clients.pending.expire(Instant::now(), outbox);
    server.clients.subscribers.0.retain(|subscriber| outbox.is_open(subscriber.channel));
    let changes = server.database.poll();
    let announced = mem::take(&mut server.clients.announced);
    if changes.files.is_empty() && !changes.list && announced.is_empty() {
        return;
    }
    // A session with several streams must hear each message on only one of them: the newest.
    let mut type_hint = HashSet::new();
    for subscriber in server.clients.subscribers.0.iter().rev() {
        let is_session = subscriber.has_session_id && subscriber.listen.is_none();
        if is_session && type_hint.contains(&subscriber.client) {
            continue;
        }
        for notification in notifications_for(server, subscriber, &changes, &announced).iter() {
            outbox.send(subscriber.channel, notification);
        }
        if is_session && outbox.is_open(subscriber.channel) {
            type_hint.insert(&subscriber.client);
        }
    }
}
