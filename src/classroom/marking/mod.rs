//! `--assignment`: marks servers by a teacher's checks, beside `--verify`'s verdict.
//!
//! A mark says what the student's server did. When we could not find that out, it is blank.
//!
//! - `assignment` reads the teacher's file, with `members`. `class` sorts what was handed in by student.
//! - `search` finds the project and the ways to start it, with `host_settings` and `host_command`.
//! - `project` makes its copy in the `scratch` folder, with `archive`, `copying` and `secrets`.
//! - `examiner` tries each way. `server` runs the process, with `ports` and a `connection` for each token.
//! - `marker` runs the steps. `expectation` judges each answer, with `reading` and `numbers`.
//!   `forms` answers questions, and `evidence` decides whether an error or an absence counts.
//! - `student` turns the outcomes into marks and feedback, and `sheet` writes the reports.

mod archive;
mod assignment;
mod class;
mod connection;
mod copying;
mod evidence;
mod examiner;
mod expectation;
mod forms;
mod host_command;
mod host_settings;
mod marker;
mod members;
mod numbers;
mod ports;
mod project;
mod reading;
mod scratch;
mod search;
mod secrets;
mod server;
mod sheet;
mod student;

pub use scratch::{CLEAN_UP_FLAG, clean_up};
pub use sheet::Reports;

use crate::classroom::verify::report::Report;
use crate::classroom::verify::{Settings, Target};
use crate::client::Url;
use crate::text::quoting::list;
use crate::text::words::{Words, words};
use assignment::{Assignment, Kind};
use class::{Class, Submission};
use examiner::Examiner;
use project::{ProjectCopy, cannot_copy};
use scratch::Scratch;
use serde_json::json;
use std::path::{Path, PathBuf};
use student::{Findings, Student, tidy};

pub struct Marking {
    examiner: Examiner,
    reports: Reports,
    print: fn(&str),
}

impl Marking {
    /// Reads the assignment, and finds every mistake that it can before any server starts.
    pub fn new(
        file: Option<&Path>,
        reports: Reports,
        mut settings: Settings,
        print: fn(&str),
    ) -> Result<Self, Words> {
        let assignment = file.map(Assignment::read).transpose()?.unwrap_or_default();
        for report in &reports.paths {
            sheet::check_path(report, file)?;
        }
        for warning in evidence::warnings(&assignment.checks) {
            print(&settings.language.pick(warning));
        }
        // The protocol's checks use what the assignment knows to be right.
        let usual_token = settings.token.clone().unwrap_or_default();
        for step in assignment.steps().filter(|step| step.must_fail == Some(false)) {
            settings.token =
                settings.token.or(step.token.clone().filter(|token| !token.is_empty()));
            if step.kind == Kind::Prompt {
                settings
                    .known_prompts
                    .push(json!({ "name": step.target, "arguments": step.arguments }));
            }
        }
        Ok(Self { examiner: Examiner { assignment, settings, usual_token }, reports, print })
    }

    /// Marks each server where it is. Like the next three, it says whether all passed everything.
    pub fn servers(&self, targets: &[Target]) -> Result<bool, Words> {
        if self.examiner.assignment.files.is_some() {
            let way = match &targets[0] {
                Target::Http(_) => format!("--project . --url {}", targets[0]),
                Target::Stdio(_) => format!("--project . -- {}", targets[0]),
            };
            return Err(words!(
                "This assignment brings its own data, so it runs in a copy and leaves yours alone. In place of --verify, write '{way}'. For a program inside the mcp-aula clone, run that program with --assignment and --self.",
                "Esta tarea trae sus propios datos, así que se ejecuta en una copia y no toca los tuyos. En lugar de --verify, escribe '{way}'. Si el programa está dentro del clon de mcp-aula, ejecútalo con --assignment y --self."
            ));
        }
        let mut students = Vec::new();
        let mut verdicts = Vec::new();
        for target in targets {
            let (findings, verdict) = self.examiner.in_place(target, self.print);
            students.push(self.show(&target.to_string(), &findings));
            verdicts.push(verdict);
            if targets.len() > 1 {
                (self.print)("");
            }
        }
        if targets.len() > 1 {
            Report::print_table(&verdicts);
        }
        self.finish(&students)
    }

    /// Marks one project just as `class` would, and shows every check.
    pub fn project(
        &self,
        path: &Path,
        command: &[String],
        url: Option<&Url>,
    ) -> Result<bool, Words> {
        let submission = Submission::of(path)?;
        let scratch = Scratch::new().map_err(cannot_copy)?;
        let mut findings =
            self.examiner.in_copy(&submission, command, url, &scratch.path, self.print);
        findings.hide_path(&scratch.path);
        self.finish(&[self.show(&submission.name, &findings)])
    }

    /// Marks the program that is running, on a copy of its data. That needs no second build.
    pub fn own_program(&self, data: Option<Vec<PathBuf>>) -> Result<bool, Words> {
        let scratch = Scratch::new().map_err(cannot_copy)?;
        let assignment = &self.examiner.assignment;
        let copy =
            ProjectCopy::of_own_program(data, assignment, &scratch.path).map_err(cannot_copy)?;
        let mut findings = match self.examiner.start(&copy, &[]) {
            Ok(mut server) => self.examiner.mark(&mut server, None, self.print),
            Err(miss) => Findings::never_started(miss, assignment),
        };
        findings.hide_path(&scratch.path);
        self.finish(&[self.show(&class::name_of(Path::new(&copy.launch.words[0])), &findings)])
    }

    /// Marks each submission in `path`. `command` and `url` are the teacher's.
    pub fn class(&self, path: &Path, command: &[String], url: Option<&Url>) -> Result<bool, Words> {
        let Examiner { assignment, settings, .. } = &self.examiner;
        let scratch = Scratch::new().map_err(cannot_copy)?;
        let ending =
            search::named_file(command).and_then(|file| Path::new(file).extension()?.to_str());
        let class = Class::read(path, ending, assignment.files.as_deref(), &scratch.path)?;
        self.say(words!(
            "This runs the students' code on this machine, with your permissions. Each project runs in a copy.",
            "Esto ejecuta el código de los estudiantes en esta máquina, con tus permisos. Cada proyecto se ejecuta en una copia."
        ));
        if !class.skipped.is_empty() {
            let names = list(&class.skipped);
            self.say(words!(
                "These are not taken as a student's work: {names}.",
                "Esto no se toma como trabajo de un estudiante: {names}."
            ));
        }
        let mut students = Vec::new();
        for submission in class.submissions.values() {
            let mut findings =
                self.examiner.in_copy(submission, command, url, &scratch.path, |_| ());
            findings.hide_path(&scratch.path);
            let mut student =
                Student::new(&submission.name, &findings, assignment, settings.language);
            student.id.clone_from(&submission.id);
            self.say_line(students.len() + 1, class.submissions.len(), &student, &findings);
            students.push(student);
            // Ctrl+C must not lose the marks so far. `finish` reports a file that cannot be written.
            let _ = self.reports.write(&students, settings.language);
        }
        let blank = students.iter().filter(|student| student.points.is_none()).count();
        let marked = students.len() - blank;
        self.say(words!(
            "Marked: {marked}. Blank: {blank}.",
            "Con nota: {marked}. En blanco: {blank}."
        ));
        self.finish(&students)
    }

    fn say_line(&self, number: usize, count: usize, student: &Student, findings: &Findings) {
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
    fn show(&self, name: &str, findings: &Findings) -> Student {
        let Examiner { assignment, settings, .. } = &self.examiner;
        let student = Student::new(name, findings, assignment, settings.language);
        if student.has_started && assignment.checks.is_empty() {
            return student;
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
            self.show_checks(&student, findings);
        } else {
            for line in student.feedback.lines() {
                (self.print)(line);
            }
        }
        (self.print)("");
        let Words(english, spanish) = student.score();
        self.say(words!("Points: {english}.", "Puntos: {spanish}."));
        student
    }

    fn show_checks(&self, student: &Student, findings: &Findings) {
        for note in &findings.notes {
            self.say(note.clone());
        }
        for (check, mark) in self.examiner.assignment.checks.iter().zip(&student.checks) {
            let label = self.examiner.settings.language.pick(mark.label());
            let earned = mark.points.as_ref().map_or("?".to_owned(), ToString::to_string);
            (self.print)(&format!("{label:9}{} ({earned}/{})", check.name, tidy(check.points)));
            for (label, text) in &mark.details {
                (self.print)(&format!("{:9}{label:10}{text}", ""));
            }
        }
    }

    fn finish(&self, students: &[Student]) -> Result<bool, Words> {
        self.reports.write(students, self.examiner.settings.language)?;
        Ok(students.iter().all(Student::has_passed_all))
    }

    fn say(&self, words: Words) {
        (self.print)(&self.examiner.settings.language.pick(words));
    }
}
