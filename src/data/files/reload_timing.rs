//! Decides when to poll the files for changes, so that polling takes only a small share of the
//! server's time.

use std::time::{Duration, Instant};

const SHORTEST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
/// The pause after a poll is this many times as long as the poll took.
const LOOKING_SHARE: u32 = 40;
/// After reloading large files, the server waits this many times as long before it reloads one
/// again.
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

    /// Schedules the next poll. The last one took `total`, and `reloading` of that was spent on
    /// large files.
    pub fn record(&mut self, total: Duration, reloading: Duration) {
        let now = Instant::now();
        let looking = total.saturating_sub(reloading);
        self.next_look = now + (looking * LOOKING_SHARE).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        self.end_of_rest = self.end_of_rest.max(now + reloading * REST_FACTOR);
    }
}
