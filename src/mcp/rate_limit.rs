//! Counts each address's tool calls and completions, since those can be costly.

use crate::rpc::RpcError;
use std::collections::HashMap;
use std::net::IpAddr;
use std::time::{Duration, Instant};

/// MCP has no code for this, and asks for one outside JSON-RPC's range. This one is HTTP's.
pub const RATE_LIMITED: i32 = 429;
const WINDOW: Duration = Duration::from_secs(1);

pub struct RateLimit {
    per_second: u32,
    /// When each address's second began, and its calls since then.
    windows: HashMap<IpAddr, (Instant, u32)>,
}

impl RateLimit {
    /// Zero is no limit.
    pub fn new(per_second: u32) -> Self {
        Self { per_second, windows: HashMap::new() }
    }

    pub fn count(&mut self, method: &str, address: Option<IpAddr>) -> Result<(), RpcError> {
        let limit = self.per_second;
        let is_counted = limit > 0 && matches!(method, "tools/call" | "completion/complete");
        let Some(address) = address.filter(|_| is_counted) else { return Ok(()) };
        let now = Instant::now();
        self.windows.retain(|_, (start, _)| now - *start < WINDOW);
        let (_, calls) = self.windows.entry(address).or_insert((now, 0));
        if *calls == limit {
            let message = format!(
                "More than {limit} tool calls and completions in a second. \
                 Wait a second, or start the server with a higher --rate-limit."
            );
            return Err(RpcError::new(RATE_LIMITED, message));
        }
        *calls += 1;
        Ok(())
    }
}
