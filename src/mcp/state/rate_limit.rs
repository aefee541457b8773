//! Limits how many tool calls and completions a client may make in a second. It counts by user, or
//! by IP address if there is no user.

use crate::mcp::caller::Caller;
use crate::protocol::errors::{RATE_LIMITED, RpcError};
use crate::text::explanation::explain;
use std::collections::HashMap;
use std::net::IpAddr;
use std::time::{Duration, Instant};

const WINDOW: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct RateLimit {
    /// A value of zero means that there is no limit.
    pub per_second: u32,
    /// For each client: when its current second began, and how many calls it has made since then.
    windows: HashMap<RateLimitKey, (Instant, u32)>,
}

#[derive(PartialEq, Eq, Hash)]
enum RateLimitKey {
    User(String),
    Address(IpAddr),
}

impl RateLimit {
    pub fn count(&mut self, caller: &Caller) -> Result<(), RpcError> {
        let own_limit = caller.user.and_then(|user| user.rate_limit);
        let limit = own_limit.unwrap_or(self.per_second);
        if limit == 0 {
            return Ok(());
        }
        let Some(address) = caller.address else { return Ok(()) };
        let key = caller
            .user
            .map_or(RateLimitKey::Address(address), |user| RateLimitKey::User(user.name.clone()));
        let now = Instant::now();
        self.windows.retain(|_, (start, _)| now - *start < WINDOW);
        let (_, calls) = self.windows.entry(key).or_insert((now, 0));
        if *calls >= limit {
            let fix =
                explain!("raise-rate-limit", "Or start the server with a higher --rate-limit.");
            let message = explain!(
                "rate-limited",
                "You have made more than {limit} tool calls and completions in one second. Wait a second. {fix}",
                limit,
                fix = own_limit.is_none().then_some(fix),
            );
            return Err(RpcError::new(RATE_LIMITED, message));
        }
        *calls += 1;
        Ok(())
    }
}
