//! What the server remembers of its clients between requests. Every part has a bound.

use super::pending::Pending;
use super::rate_limit::RateLimit;
use super::session::Sessions;
use super::subscribers::Subscribers;

#[derive(Default)]
pub struct Clients {
    pub sessions: Sessions,
    pub subscribers: Subscribers,
    pub pending: Pending,
    pub rate_limit: RateLimit,
    /// The URIs that handlers have announced as changed, since the last tick.
    pub announced: Vec<String>,
}
