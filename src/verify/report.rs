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
pub(super) use words;

pub struct Report {
    language: Language,
    /// Spells out control characters, so that the other server's text stays text.
    print: fn(&str),
    /// Passes, failures, pieces of advice and skips.
    counts: [usize; 4],
    first_failure: Option<String>,
}

impl Report {
    pub fn new(language: Language, print: fn(&str)) -> Self {
        Self { language, print, counts: [0; 4], first_failure: None }
    }

    pub fn say(&self, words: Words) {
        (self.print)(&self.pick(words));
    }

    /// `exchange` is what was sent and what came back.
    pub fn add(&mut self, title: Words, finding: Option<Finding>, exchange: [&str; 2]) {
        let title = clip(&self.pick(title), 100);
        let (kind, label, text) = match finding {
            None => (0, words!("ok", "bien"), None),
            Some(Finding::Failure(fix)) => (1, words!("FAIL", "FALLO"), Some(fix)),
            Some(Finding::Advice(fix)) => (2, words!("advice", "consejo"), Some(fix)),
            Some(Finding::Skipped(why)) => (3, words!("skipped", "omitido"), Some(why)),
        };
        self.counts[kind] += 1;
        let (label, text) = (self.pick(label), text.map(|text| self.pick(text)));
        match text {
            None => (self.print)(&format!("{label:9}{title}")),
            Some(why) if kind == 3 => (self.print)(&format!("{label:9}{title}: {why}")),
            Some(fix) => {
                (self.print)(&format!("{label:9}{title}"));
                let labels = [words!("sent:", "enviado:"), words!("got:", "recibido:")];
                for (label, text) in labels.into_iter().zip(exchange).filter(|_| kind == 1) {
                    self.detail(label, &clip(text, MAX_SHOWN_CHARS));
                }
                self.detail(words!("change:", "cambia:"), &fix);
                self.first_failure = self.first_failure.take().or((kind == 1).then_some(title));
            }
        }
    }

    /// Says whether nothing failed.
    pub fn finish(&self) -> bool {
        let [passed, failed, advised, skipped] = self.counts;
        (self.print)("");
        self.say(words!(
            "Passed: {passed}. Failed: {failed}. Advice: {advised}. Skipped: {skipped}.",
            "Bien: {passed}. Fallos: {failed}. Consejos: {advised}. Omitidos: {skipped}."
        ));
        self.say(match &self.first_failure {
            Some(title) => words!("Your next step: {title}", "Tu siguiente paso: {title}"),
            None => words!("The server passes.", "El servidor aprueba."),
        });
        failed == 0
    }

    fn detail(&self, label: Words, text: &str) {
        (self.print)(&format!("{:9}{:10}{text}", "", self.pick(label)));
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
