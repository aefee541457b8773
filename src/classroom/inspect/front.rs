//! Takes HTTP requests, and holds each one until the inspected server has answered it.

use super::sender::Sender;
use super::watch::Watch;
use crate::sockets::{Listener, PendingRequest};
use crate::transport::http::{
    Guard, Refusal, Request, Response, read_request, receive, write_response,
};
use std::time::Instant;

pub struct Front {
    pub listener: Listener,
    pub guard: Guard,
}

pub struct HeldRequest {
    pub request: Request,
    pub came_at: Instant,
    /// This is `None` once the response has begun.
    pending: Option<PendingRequest>,
}

impl HeldRequest {
    pub fn has_begun(&self) -> bool {
        self.pending.is_none()
    }
}

impl Front {
    pub fn next_request(&mut self) -> Option<HeldRequest> {
        let mut pending = receive(&mut self.listener)?;
        let request = read_request(&mut self.listener, &mut pending);
        self.listener.open_responses.unanswered.push(request.peer);
        Some(HeldRequest { request, came_at: Instant::now(), pending: Some(pending) })
    }

    /// Sends the response, or the head of a stream. It does nothing if the response has begun.
    pub fn respond(&mut self, held: &mut HeldRequest, response: Response) {
        let Some(pending) = held.pending.take() else { return };
        self.listener.open_responses.unanswered.retain(|peer| *peer != held.request.peer);
        let response = self.guard.with_cors(&held.request, response);
        write_response(&mut self.listener, pending, &response);
    }

    /// Refuses a request that never reaches the server.
    pub fn refuse(&mut self, held: &mut HeldRequest, refusal: Refusal, watch: &mut Watch) {
        if held.request.is_for_mcp() {
            watch.refused(&Sender::of(&held.request), &refusal);
        }
        let response = refusal.into_response(&held.request);
        self.respond(held, response);
    }

    /// Sends one message on a response that is, or now becomes, an event stream.
    pub fn send_event(&mut self, held: &mut HeldRequest, head: Response, message: &[u8]) {
        self.respond(held, head);
        self.listener.open_responses.send_event(held.request.channel, "message", message);
    }

    pub fn end_stream(&mut self, held: &HeldRequest) {
        self.listener.open_responses.end_stream(held.request.channel);
    }

    /// We learn that a client has left only when a write to its event stream fails.
    pub fn is_over(&self, held: &HeldRequest) -> bool {
        held.has_begun() && !self.listener.open_responses.is_open(held.request.channel)
    }
}
