//! Every client waits while a query runs, so a query that takes too long gives up.

use std::cell::Cell;
use std::time::{Duration, Instant};

/// Short of two seconds, which leaves time to notice and to reply.
const ALLOWED: Duration = Duration::from_millis(1800);
/// Reading the clock costs more than judging a cell, so it is read once in this much work.
const WORK_BETWEEN_LOOKS: usize = 20_000;

pub struct Deadline {
    started: Instant,
    work: Cell<usize>,
}

impl Deadline {
    pub fn start() -> Self {
        Self { started: Instant::now(), work: Cell::new(0) }
    }

    /// Counts some work, in rows or bytes, and fails once the time is up.
    #[inline]
    pub fn spend(&self, work: usize) -> Result<(), String> {
        self.work.set(self.work.get() + work);
        if self.work.get() < WORK_BETWEEN_LOOKS { Ok(()) } else { self.check() }
    }

    pub fn check(&self) -> Result<(), String> {
        self.work.set(0);
        if self.started.elapsed() < ALLOWED {
            return Ok(());
        }
        Err("The query was stopped, because none may take more than 2 s. Narrow it: put the \
             condition that keeps the fewest records first, and send fewer conditions, joins, \
             groups or metrics."
            .to_owned())
    }
}
