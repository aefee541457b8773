//! Runs each check, and puts its finding in the report.

use super::checked_server::CheckedServer;
use super::report::{Finding, Report, Verdict};
use super::settings::Settings;
use crate::security::redact;
use crate::text::words::{Words, words};
use std::time::Instant;

/// In each revision, trying the items of one list may take this many times the timeout.
const TIMEOUTS_FOR_A_LIST: u32 = 2;
/// The report has a line for this many items of a list, and after that only for those at fault.
const MAX_ITEMS_SHOWN: usize = 5;

pub struct Checker<'a> {
    pub settings: &'a Settings,
    pub server: CheckedServer<'a>,
    pub report: Report,
}

impl Checker<'_> {
    /// Runs one check and reports it. It gives the check's value if it passed.
    pub fn check<T>(
        &mut self,
        title: Words,
        test: impl FnOnce(&mut Self) -> Verdict<T>,
    ) -> Option<T> {
        let verdict = if self.server.has_given_up {
            Err(Finding::Skipped(words!("see the failure above", "mira el fallo de arriba")))
        } else {
            test(self)
        };
        let (value, finding) = match verdict {
            Ok(value) => (Some(value), None),
            Err(finding) => (None, Some(finding)),
        };
        let token = self.settings.token.as_deref().filter(|token| token.len() > 3);
        let [sent, got] =
            self.server.last_exchange.each_ref().map(|text| redact::without(token, text));
        let stderr: Vec<_> =
            self.server.stderr().map(|line| redact::without(token, line)).collect();
        self.report.add(title, finding, [&sent, &got], &stderr);
        value
    }

    /// Reports a finding that needs no further request.
    pub fn add(&mut self, title: Words, finding: Finding) {
        if let Some(process) = &mut self.server.process {
            process.stderr.clear();
        }
        self.check(title, |_| Verdict::<()>::Err(finding));
    }

    /// Tries each named item of a list, for as long as there is time.
    pub fn check_each<T>(
        &mut self,
        method: &str,
        items: &[(String, T)],
        mut test: impl FnMut(&mut Self, &T) -> Verdict,
    ) {
        let started = Instant::now();
        let mut unshown = 0;
        let mut faults = 0;
        for (index, (name, item)) in items.iter().enumerate() {
            let is_late = started.elapsed() > self.settings.timeout * TIMEOUTS_FOR_A_LIST;
            if is_late || faults > MAX_ITEMS_SHOWN || self.server.has_given_up {
                let left = items.len() - index;
                let title = words!("{method} of the last {left}", "{method} de los últimos {left}");
                let why = words!(
                    "there was no time, or too many had failed",
                    "no ha habido tiempo, o ya habían fallado demasiados"
                );
                self.add(title, Finding::Skipped(why));
                break;
            }
            let verdict = test(self, item);
            if verdict.is_ok() && index >= MAX_ITEMS_SHOWN {
                unshown += 1;
                continue;
            }
            if matches!(verdict, Err(Finding::Failure(_))) {
                faults += 1;
            }
            // `check` skips everything once we have given up, but the failure that made us give
            // up must be shown.
            let has_given_up = std::mem::take(&mut self.server.has_given_up);
            self.check(Words::same(format!("{method} {name}")), |_| verdict);
            self.server.has_given_up = has_given_up;
        }
        if unshown > 0 {
            let title = words!("{method} of {unshown} more", "{method} de otros {unshown}");
            self.report.add(title, None, ["", ""], &[]);
        }
    }

    /// Ends the session or the process, and reports on what the process printed to stdout.
    pub fn end_connection(&mut self) {
        if let Some(process) = self.server.disconnect() {
            let title = words!("only MCP messages on stdout", "solo mensajes MCP en stdout");
            self.report.add(title, process.check_stdout().err(), ["", ""], &[]);
        }
    }

    pub fn finish(self) -> Report {
        self.report.finish();
        self.report
    }
}
