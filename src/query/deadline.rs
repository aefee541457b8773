//! Every client waits while a query runs, so a query that takes too long gives up.

use super::Result;
use crate::text::explanation::explain;
use std::cell::Cell;
use std::time::{Duration, Instant};

/// The limit is a little under two seconds, which leaves time to send the error.
const ALLOWED: Duration = Duration::from_millis(1800);
/// Reading the clock takes longer than testing a value, so we read it only after this much work.
const WORK_BETWEEN_CHECKS: usize = 20_000;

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
    pub fn spend(&self, work: usize) -> Result<()> {
        self.work.set(self.work.get() + work);
        if self.work.get() < WORK_BETWEEN_CHECKS { Ok(()) } else { self.check() }
    }

    pub fn check(&self) -> Result<()> {
        self.work.set(0);
        if self.started.elapsed() < ALLOWED {
            return Ok(());
        }
        Err(explain!(
            "query-too-slow",
            "The query was stopped, because none may take more than 2 s. Narrow it: put the \
             condition that keeps the fewest records first, and send fewer conditions, joins, \
             groups or metrics."
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Database;
    use crate::query::{Condition, View, matching_rows};

    #[test]
    fn a_query_whose_time_is_up_is_stopped_with_advice() {
        let mut database = Database::new();
        database.keep_in_memory("x", r#"[{"t":"a"}]"#);
        let mut view = View::of(database.for_owner().source("x").unwrap()).unwrap();
        view.deadline.started -= ALLOWED;
        let error = matching_rows(&view, view.all_rows(), &[Condition::equals("t", "a")])
            .unwrap_err()
            .to_string();
        assert!(error.contains("2 s") && error.contains("Narrow it"), "{error}");
        assert!(
            view.deadline.spend(1).is_ok() && view.deadline.spend(WORK_BETWEEN_CHECKS).is_err()
        );
    }
}
