//! Prints the marks in the terminal.

use super::assignment::Assignment;
use super::student::{Findings, Student, tidy};
use crate::text::words::{Language, Words, words};

pub struct Terminal {
    pub print: fn(&str),
    pub language: Language,
}

impl Terminal {
    pub fn say(&self, words: Words) {
        (self.print)(&self.language.pick(words));
    }

    /// Prints the summary of one student of a class.
    pub fn say_line(&self, number: usize, count: usize, student: &Student, findings: &Findings) {
        let Words(english, spanish) = student.score();
        let name = &student.name;
        let mut line = words!(
            "[{number}/{count}] {name}: {english}.",
            "[{number}/{count}] {name}: {spanish}."
        );
        if let Some(verdict) = student.verdict() {
            line = line.and(words!("Protocol:", "Protocolo:")).and(verdict);
        }
        if let Some(fault) = &student.protocol_fault {
            line = line.and(Words::same(format!("({fault})")));
        }
        self.say(line);
        let mut notes = findings.notes.clone();
        let first_blank =
            findings.outcomes.iter().filter_map(|it| it.as_ref().err()).find(|miss| miss.is_blank);
        match (&findings.never_started, first_blank) {
            (Some(miss), _) => notes.extend(miss.stderr.last().map(Words::same)),
            (None, Some(miss)) => notes.push(miss.got.clone()),
            (None, None) => {}
        }
        for note in notes {
            self.say(Words::same("   ").and(note));
        }
    }

    /// Prints each check of one student.
    pub fn show(&self, student: &Student, findings: &Findings, assignment: &Assignment) {
        if student.has_started && assignment.checks.is_empty() {
            return;
        }
        let title = &assignment.title;
        (self.print)("");
        self.say(words!("The assignment: {title}", "La tarea: {title}"));
        if student.checks.iter().any(|mark| !mark.passed) {
            for line in assignment.description.iter().flat_map(|text| text.split('\n')) {
                (self.print)(line);
            }
            (self.print)("");
        }
        if student.has_started {
            self.show_checks(student, findings, assignment);
        } else {
            for line in student.feedback.lines() {
                (self.print)(line);
            }
        }
        (self.print)("");
        let Words(english, spanish) = student.score();
        self.say(words!("Points: {english}.", "Puntos: {spanish}."));
    }

    fn show_checks(&self, student: &Student, findings: &Findings, assignment: &Assignment) {
        for note in &findings.notes {
            self.say(note.clone());
        }
        for (check, mark) in assignment.checks.iter().zip(&student.checks) {
            let label = self.language.pick(mark.label());
            let earned = mark.points.as_ref().map_or("?".to_owned(), ToString::to_string);
            (self.print)(&format!("{label:9}{} ({earned}/{})", check.name, tidy(check.points)));
            for (label, text) in &mark.details {
                (self.print)(&format!("{:9}{label:10}{text}", ""));
            }
        }
    }
}
