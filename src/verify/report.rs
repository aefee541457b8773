//! What the student reads, in either language.

use crate::text::quoting::clip;
use std::str::FromStr;

const MAX_SHOWN_CHARS: usize = 400;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Language {
    #[default]
    English,
    Spanish,
}

/// A sentence in English and in Spanish.
#[derive(Clone, serde::Serialize)]
pub struct Words(pub String, pub String);

pub enum Finding {
    Failure(Words),
    Advice(Words),
    Skipped(Words),
}

pub type Verdict<T = ()> = Result<T, Finding>;

/// `words!("Add {name}.", "Añade {name}.")`
macro_rules! words {
    ($english:literal, $spanish:literal) => {
        $crate::verify::report::Words(format!($english), format!($spanish))
    };
}
pub(crate) use words;

impl Words {
    /// Adds another sentence.
    pub fn and(self, other: Self) -> Self {
        Self(format!("{} {}", self.0, other.0), format!("{} {}", self.1, other.1))
    }
}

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
    skipped: usize,
    /// The title of the first check that keeps the server from passing.
    next_step: Option<String>,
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
            skipped: 0,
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
                self.skipped += 1;
                self.heading(words!("skipped", "omitido"), &format!("{title}: {}", self.pick(why)));
            }
            Some(Finding::Advice(fix)) => {
                self.advised += 1;
                self.heading(words!("advice", "consejo"), &title);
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
        let Self { passed, failed, advised, skipped, .. } = self;
        (self.print)("");
        self.say(words!(
            "Passed: {passed}. Failed: {failed}. Advice: {advised}. Skipped: {skipped}.",
            "Bien: {passed}. Fallos: {failed}. Consejos: {advised}. Omitidos: {skipped}."
        ));
        self.say(match &self.next_step {
            Some(title) => words!("Your next step: {title}", "Tu siguiente paso: {title}"),
            None => words!("The server passes.", "El servidor aprueba."),
        });
    }

    /// Prints one line for each server.
    pub fn print_table(reports: &[Self]) {
        let width = reports.iter().map(|report| report.server.chars().count()).max().unwrap_or(0);
        let (server, servidor) = ("Server", "Servidor");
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

    fn detail(&self, label: Words, text: &str) {
        if !text.is_empty() {
            (self.print)(&format!("{:9}{:10}{text}", "", self.pick(label)));
        }
    }

    fn pick(&self, Words(english, spanish): Words) -> String {
        if self.language == Language::Spanish { spanish } else { english }
    }
}

impl FromStr for Language {
    type Err = ();

    fn from_str(code: &str) -> Result<Self, ()> {
        match code {
            "en" => Ok(Self::English),
            "es" => Ok(Self::Spanish),
            _ => Err(()),
        }
    }
}
