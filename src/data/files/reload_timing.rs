//! Decides when to poll the files for changes, so that polling takes only a small share of the
//! server's time.

use std::time::{Duration, Instant};

const SHORTEST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
/// The pause after a poll is this many times as long as the poll took.
const PAUSE_FACTOR: u32 = 40;
/// After reloading large files, the server waits this many times as long before it reloads one
/// again.
const COOLDOWN_FACTOR: u32 = 6;

pub struct ReloadTiming {
    next_poll: Instant,
    cooldown_end: Instant,
}

impl ReloadTiming {
    pub fn new() -> Self {
        Self { next_poll: Instant::now() + SHORTEST_PAUSE, cooldown_end: Instant::now() }
    }

    pub fn is_due(&self) -> bool {
        Instant::now() >= self.next_poll
    }

    pub fn is_cooling_down(&self) -> bool {
        Instant::now() < self.cooldown_end
    }

    /// Schedules the next poll. The last one took `total`, and `reloading` of that was spent on
    /// large files.
    pub fn record(&mut self, total: Duration, reloading: Duration) {
        let now = Instant::now();
        let polling = total.saturating_sub(reloading);
        self.next_poll = now + (polling * PAUSE_FACTOR).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        self.cooldown_end = self.cooldown_end.max(now + reloading * COOLDOWN_FACTOR);
    }
}
