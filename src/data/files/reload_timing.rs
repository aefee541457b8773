//! When to look at the files again, so that looking leaves most of the loop's time to the clients.

use std::time::{Duration, Instant};

const SHORTEST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
/// Looking at the files takes at most one part in this many of the time.
const LOOKING_SHARE: u32 = 40;
/// Reloading large ones is followed by a rest this many times as long.
const REST_FACTOR: u32 = 6;

pub struct ReloadTiming {
    next_look: Instant,
    end_of_rest: Instant,
}

impl ReloadTiming {
    pub fn new() -> Self {
        Self { next_look: Instant::now() + SHORTEST_PAUSE, end_of_rest: Instant::now() }
    }

    pub fn is_due(&self) -> bool {
        Instant::now() >= self.next_look
    }

    pub fn is_resting(&self) -> bool {
        Instant::now() < self.end_of_rest
    }

    /// A look took `total`, of which `reloading` went on large files.
    pub fn record(&mut self, total: Duration, reloading: Duration) {
        let (now, looking) = (Instant::now(), total.saturating_sub(reloading));
        self.next_look = now + (looking * LOOKING_SHARE).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        self.end_of_rest = self.end_of_rest.max(now + reloading * REST_FACTOR);
    }
}
