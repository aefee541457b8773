//! What the student reads, in either language.

use crate::text::quoting::{clip, list};
use crate::text::words::{Language, Words, words};

const MAX_SHOWN_CHARS: usize = 400;

pub enum Finding {
    Failure(Words),
    /// The author can and should change this, so `--strict` fails it.
    Advice(Words),
    /// No client cares about this, or an SDK decides it. It never fails.
    Note(Words),
    Skipped(Words),
}

pub type Verdict<T = ()> = Result<T, Finding>;

/// The findings about one server.
pub struct Report {
    server: String,
    language: Language,
    is_strict: bool,
    /// This writes out control characters, so that a server's text cannot affect the terminal.
    print: fn(&str),
    passed: usize,
    failed: usize,
    advised: usize,
    /// The titles of the checks that were skipped.
    skipped: Vec<String>,
    /// The hosts that would refuse one of the tools.
    pub refusing_hosts: Vec<&'static str>,
    /// The title of the first check that keeps the server from passing.
    pub next_step: Option<String>,
}

impl Report {
    pub fn new(server: String, language: Language, is_strict: bool, print: fn(&str)) -> Self {
        let report = Self {
            server,
            language,
            is_strict,
            print,
            passed: 0,
            failed: 0,
            advised: 0,
            skipped: Vec::new(),
            refusing_hosts: Vec::new(),
            next_step: None,
        };
        let server = &report.server;
        report.say(words!("Checking {server}", "Comprobando {server}"));
        report
    }

    pub fn say(&self, words: Words) {
        (self.print)(&self.pick(words));
    }

    /// `exchange` is what was sent and what came back, and `stderr` is the end of the server's.
    pub fn add(
        &mut self,
        title: Words,
        finding: Option<Finding>,
        exchange: [&str; 2],
        stderr: &[String],
    ) {
        let title = clip(&self.pick(title), 100);
        match finding {
            None => {
                self.passed += 1;
                self.heading(words!("ok", "bien"), &title);
            }
            Some(Finding::Skipped(why)) => {
                self.heading(words!("skipped", "omitido"), &format!("{title}: {}", self.pick(why)));
                self.skipped.push(title);
            }
            Some(Finding::Note(remark)) => {
                self.heading(words!("note", "nota"), &format!("{title}: {}", self.pick(remark)));
            }
            Some(Finding::Advice(fix)) => {
                self.advised += 1;
                self.heading(words!("advice", "consejo"), &title);
                for line in stderr {
                    self.detail(words!("stderr:", "stderr:"), line);
                }
                self.detail(words!("change:", "cambia:"), &self.pick(fix));
                if self.is_strict {
                    self.next_step.get_or_insert(title);
                }
            }
            Some(Finding::Failure(fix)) => {
                self.failed += 1;
                self.heading(words!("FAIL", "FALLO"), &title);
                self.detail(words!("sent:", "enviado:"), &clip(exchange[0], MAX_SHOWN_CHARS));
                self.detail(words!("got:", "recibido:"), &clip(exchange[1], MAX_SHOWN_CHARS));
                for line in stderr {
                    self.detail(words!("stderr:", "stderr:"), line);
                }
                self.detail(words!("change:", "cambia:"), &self.pick(fix));
                self.next_step.get_or_insert(title);
            }
        }
    }

    pub fn has_passed(&self) -> bool {
        self.next_step.is_none()
    }

    pub fn finish(&self) {
        let Self { passed, failed, advised, .. } = self;
        let skipped = self.skipped.len();
        (self.print)("");
        self.say(words!(
            "Passed: {passed}. Failed: {failed}. Advice: {advised}. Skipped: {skipped}.",
            "Bien: {passed}. Fallos: {failed}. Consejos: {advised}. Omitidos: {skipped}."
        ));
        if self.has_passed() && skipped > 0 {
            let titles = list(self.skipped.iter().collect::<std::collections::BTreeSet<_>>());
            self.say(words!(
                "Not checked: {titles}. That is only about the protocol's checks.",
                "Sin comprobar: {titles}. Esto se refiere solo a las comprobaciones del protocolo."
            ));
        }
        let hosts = list(self.refusing_hosts.iter().collect::<std::collections::BTreeSet<_>>());
        self.say(match &self.next_step {
            Some(title) => words!("Your next step: {title}", "Tu siguiente paso: {title}"),
            None if self.refusing_hosts.is_empty() => words!("The server passes.", "El servidor aprueba."),
            None => words!(
                "The server is legal MCP, but these would refuse it: {hosts}. Follow the advice above.",
                "El servidor cumple MCP, pero lo rechazarían: {hosts}. Sigue los consejos de arriba."
            ),
        });
    }

    /// Prints one line for each server.
    pub fn print_table(reports: &[Self]) {
        let width = reports.iter().map(|report| report.server.chars().count()).max().unwrap_or(0);
        let server = "Server";
        let servidor = "Servidor";
        reports[0].say(words!(
            "{server:width$}  Result    Failed  Advice    Next step",
            "{servidor:width$}  Resultado Fallos  Consejos  Siguiente paso"
        ));
        for report in reports {
            let Self { server, failed, advised, .. } = report;
            let result = report.pick(if report.has_passed() {
                words!("passes", "aprueba")
            } else {
                words!("FAILS", "SUSPENDE")
            });
            let step = report.next_step.as_deref().unwrap_or_default();
            (report.print)(
                format!("{server:width$}  {result:10}{failed:<8}{advised:<10}{step}").trim_end(),
            );
        }
    }

    fn heading(&self, label: Words, title: &str) {
        (self.print)(&format!("{:9}{title}", self.pick(label)));
    }

    pub fn detail(&self, label: Words, text: &str) {
        if !text.is_empty() {
            (self.print)(&format!("{:9}{:10}{text}", "", self.pick(label)));
        }
    }

    fn pick(&self, words: Words) -> String {
        self.language.pick(words)
    }
}
