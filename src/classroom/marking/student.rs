//! One student's marks, and the words that explain them.

use super::assignment::Assignment;
use crate::text::words::{Language, Words, words};
use serde::Serialize;
use serde_json::Number;
use std::path::Path;

/// What became of a check or of a step.
pub type CheckOutcome = Result<(), Box<Miss>>;

/// The step at which a check stopped.
#[derive(Clone)]
pub struct Miss {
    /// This is true if we could not find out what the server does. `got` then says why.
    pub is_blank: bool,
    pub sent: String,
    pub expected: Words,
    pub got: Words,
    pub stderr: Vec<String>,
}

/// What marking one server has found.
#[derive(Default)]
pub struct Findings {
    pub outcomes: Vec<CheckOutcome>,
    /// Why no server could be started, if none could.
    pub never_started: Option<Box<Miss>>,
    /// The first check of the protocol that failed.
    pub protocol_fault: Option<String>,
    /// How the server was started, if not in the expected way.
    pub notes: Vec<Words>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Student {
    pub name: String,
    pub id: Option<String>,
    /// This is blank if any check is.
    pub points: Option<Number>,
    pub total: Number,
    #[serde(skip)]
    pub has_started: bool,
    pub passes_protocol: bool,
    pub protocol_fault: Option<String>,
    pub checks: Vec<Mark>,
    /// A text that the teacher can paste to the student.
    pub feedback: String,
}

#[derive(Serialize)]
pub struct Mark {
    pub name: String,
    pub passed: bool,
    /// The points that the student has earned.
    pub points: Option<Number>,
    pub why: Option<String>,
    /// The same as `why`, with a label for each line.
    #[serde(skip)]
    pub details: Vec<(String, String)>,
}

impl Miss {
    pub fn failed(expected: Words, got: Words) -> Box<Self> {
        Box::new(Self { is_blank: false, sent: String::new(), expected, got, stderr: Vec::new() })
    }

    pub fn blank(why: Words) -> Box<Self> {
        Box::new(Self { is_blank: true, ..*Self::failed(Words::same(""), why) })
    }

    fn details(&self, hint: Option<&str>, language: Language) -> Vec<(String, String)> {
        let mut lines = vec![(words!("why:", "motivo:"), self.got.clone())];
        if !self.is_blank {
            lines = vec![
                (words!("sent:", "enviado:"), Words::same(&self.sent)),
                (words!("expected:", "esperado:"), self.expected.clone()),
                (words!("got:", "recibido:"), self.got.clone()),
                (words!("hint:", "pista:"), Words::same(hint.unwrap_or_default())),
            ];
        }
        for line in &self.stderr {
            lines.push((Words::same("stderr:"), Words::same(line)));
        }
        let mut details = Vec::new();
        for (label, text) in lines {
            if !text.0.is_empty() {
                details.push((
                    language.pick(label),
                    language.pick(text).replace(char::is_control, " "),
                ));
            }
        }
        details
    }
}

impl Findings {
    pub fn never_started(miss: Box<Miss>, assignment: &Assignment) -> Self {
        let outcomes = vec![Err(miss.clone()); assignment.checks.len()];
        Self { outcomes, never_started: Some(miss), ..Self::default() }
    }

    /// The copies have another path each time, and marking twice must give the same sheet.
    pub fn hide_path(&mut self, scratch: &Path) {
        let copies = [scratch.join("copy").join("project"), scratch.join("crate").join("project")];
        let failures = self.outcomes.iter_mut().filter_map(|outcome| outcome.as_mut().err());
        let mut texts: Vec<_> = self.protocol_fault.iter_mut().collect();
        for miss in failures.chain(&mut self.never_started) {
            texts.extend([&mut miss.got.0, &mut miss.got.1].into_iter().chain(&mut miss.stderr));
        }
        for note in &mut self.notes {
            texts.extend([&mut note.0, &mut note.1]);
        }
        for each in texts {
            for copy in &copies {
                *each = each.replace(&*copy.to_string_lossy(), ".");
            }
            *each = each.replace(&*scratch.to_string_lossy(), "…");
        }
    }
}

impl Student {
    pub fn new(
        name: &str,
        findings: &Findings,
        assignment: &Assignment,
        language: Language,
    ) -> Self {
        let mut checks = Vec::new();
        let mut points = 0.0;
        for (check, outcome) in assignment.checks.iter().zip(&findings.outcomes) {
            let mut mark = Mark {
                name: check.name.clone(),
                passed: true,
                points: Some(tidy(check.points)),
                why: None,
                details: Vec::new(),
            };
            if let Err(miss) = outcome {
                mark.passed = false;
                mark.points = if miss.is_blank { None } else { Some(tidy(0.0)) };
                mark.details = miss.details(check.hint.as_deref(), language);
                mark.why = Some(joined(&mark.details, "; "));
            } else {
                points += check.points;
            }
            checks.push(mark);
        }
        let why_not_started =
            findings.never_started.as_ref().map(|miss| language.pick(miss.got.clone()));
        let has_started = why_not_started.is_none();
        let is_whole = has_started && checks.iter().all(|mark| mark.points.is_some());
        let protocol_fault = why_not_started.or(findings.protocol_fault.clone());
        let mut student = Self {
            name: name.to_owned(),
            id: None,
            points: if is_whole { Some(tidy(points)) } else { None },
            total: tidy(assignment.checks.iter().map(|check| check.points).sum()),
            has_started,
            passes_protocol: protocol_fault.is_none(),
            protocol_fault,
            checks,
            feedback: String::new(),
        };
        student.feedback = student.feedback(findings, language).join("\n");
        student
    }

    pub fn has_passed_all(&self) -> bool {
        self.passes_protocol && self.checks.iter().all(|check| check.passed)
    }

    pub fn score(&self) -> Words {
        let total = &self.total;
        match &self.points {
            Some(points) => words!("{points} of {total}", "{points} de {total}"),
            None => words!("blank", "en blanco"),
        }
    }

    /// Gives the protocol's verdict. A server that never started has none.
    pub fn verdict(&self) -> Option<Words> {
        if self.passes_protocol {
            Some(words!("passes", "aprueba"))
        } else if self.has_started {
            Some(words!("fails", "suspende"))
        } else {
            None
        }
    }

    fn feedback(&self, findings: &Findings, language: Language) -> Vec<String> {
        let mut lines: Vec<_> =
            findings.notes.iter().map(|note| language.pick(note.clone())).collect();
        if let Some(miss) = &findings.never_started {
            lines.push(
                language.pick(words!("The server did not start.", "El servidor no ha arrancado.")),
            );
            lines.push(format!("  {}", joined(&miss.details(None, language), "\n  ")));
            return lines;
        }
        for mark in self.checks.iter().filter(|mark| !mark.passed) {
            lines.push(format!("{} {}", language.pick(mark.label()), mark.name));
            lines.push(format!("  {}", joined(&mark.details, "\n  ")));
        }
        if let Some(fault) = &self.protocol_fault {
            lines.push(language.pick(words!(
                "This check of the protocol fails, which costs no points: {fault}",
                "Falla esta comprobación del protocolo, que no resta puntos: {fault}"
            )));
        }
        lines
    }
}

impl Mark {
    pub fn label(&self) -> Words {
        match self.points {
            _ if self.passed => words!("ok", "bien"),
            Some(_) => words!("FAIL", "FALLO"),
            None => words!("BLANK", "SIN NOTA"),
        }
    }
}

/// Writes 3 and not 3.0, and 0.3 and not 0.30000000000000004.
pub fn tidy(points: f64) -> Number {
    let rounded = (points * 1e6).round() / 1e6 + 0.0;
    rounded.to_string().parse().expect("points are finite")
}

fn joined(details: &[(String, String)], separator: &str) -> String {
    let lines: Vec<_> = details.iter().map(|(label, text)| format!("{label} {text}")).collect();
    lines.join(separator)
}
