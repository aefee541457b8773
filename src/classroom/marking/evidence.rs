//! Keeps an error or an absence from earning points for a tool that never works.
//!
//! An SDK turns an exception into an ordinary error, and a tool that returns `TODO` lacks
//! everything. No single reply tells these from a right answer, but the other steps do.

use super::assignment::{Check, Kind, Step};
use super::expectation::{StepResult, meets_what_it_asks_for};
use super::student::Miss;
use crate::text::quoting::quote;
use crate::text::words::{Words, words};
use serde_json::Value;
use std::collections::BTreeSet;

/// A tool, a prompt, or a resource without its query.
type Subject = (Kind, String);

#[derive(Default)]
pub struct Evidence {
    succeeded: BTreeSet<Subject>,
    answered_rightly: BTreeSet<Subject>,
    /// Each of these subjects had a blank step, so it may work although we have not seen it work.
    unknown: BTreeSet<Subject>,
}

impl Evidence {
    pub fn note_success(&mut self, step: &Step, sent: &Value, answer: &StepResult) {
        self.succeeded.insert(subject_of(step));
        if step.is_positive() && meets_what_it_asks_for(step, sent, answer) {
            self.answered_rightly.insert(subject_of(step));
        }
    }

    pub fn note_blank(&mut self, step: &Step) {
        self.unknown.insert(subject_of(step));
    }

    pub fn confirms(&self, step: &Step) -> bool {
        let known = if expects_error(step) { &self.succeeded } else { &self.answered_rightly };
        known.contains(&subject_of(step))
    }

    pub fn miss(&self, step: &Step) -> Box<Miss> {
        let name = quote(&step.target);
        if self.unknown.contains(&subject_of(step)) {
            return Miss::blank(words!(
                "This counts only if {name} works, and the step that would show that is blank.",
                "Esto solo cuenta si {name} funciona, y el paso que lo mostraría está en blanco."
            ));
        }
        let expected = words!(
            "a right answer from {name} in another step. Until it works, this step earns nothing",
            "una respuesta correcta de {name} en otro paso. Mientras no funcione, este paso no puntúa"
        );
        Miss::failed(expected, words!("no right answer", "ninguna respuesta correcta"))
    }
}

/// Says whether `step` needs to be confirmed, and `other` would do that by passing.
pub fn would_confirm(other: &Step, step: &Step) -> bool {
    if subject_of(other) != subject_of(step) || expects_error(other) {
        return false;
    }
    if expects_error(step) {
        return other.must_fail == Some(false) || other.is_positive();
    }
    step.has_lacks() && other.is_positive()
}

pub fn can_be_confirmed(step: &Step, checks: &[Check]) -> bool {
    checks.iter().flat_map(|check| &check.steps).any(|other| would_confirm(other, step))
}

/// Tells the teacher of each step that an unwritten server could pass.
pub fn warnings(checks: &[Check]) -> Vec<Words> {
    let mut warnings = Vec::new();
    let mut told = BTreeSet::new();
    for step in checks.iter().flat_map(|check| &check.steps) {
        let name = quote(&step.target);
        if can_be_confirmed(step, checks)
            || !told.insert((subject_of(step), expects_error(step), step.has_lacks()))
        {
            continue;
        }
        // A resource that must fail is usually one that does not exist, and can never succeed.
        if expects_error(step) && step.kind != Kind::Resource {
            warnings.push(words!(
                r#"warning: if {name} always fails, it passes its "error" step. Add a step in which it must succeed."#,
                r#"aviso: si {name} falla siempre, supera su paso con "error". Añade un paso en el que deba funcionar."#
            ));
        } else if step.has_lacks() && !expects_error(step) {
            warnings.push(words!(
                r#"warning: if {name} answers nothing, it passes its "lacks" step. Add a step for it with "equals", "includes" or "number"."#,
                r#"aviso: si {name} no responde nada, supera su paso con "lacks". Añádele un paso con "equals", "includes" o "number"."#
            ));
        }
    }
    warnings
}

fn expects_error(step: &Step) -> bool {
    step.must_fail == Some(true)
}

fn subject_of(step: &Step) -> Subject {
    (step.kind, step.target.split('?').next().unwrap_or_default().to_owned())
}
