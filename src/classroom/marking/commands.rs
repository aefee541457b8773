//! Marks what the command line names: running servers, one project, this program or a class.

use super::assignment::Assignment;
use super::class::{self, Class, Submission};
use super::examiner::Examiner;
use super::project::{ProjectCopy, cannot_copy};
use super::scratch::Scratch;
use super::sheet::{self, Reports};
use super::student::{Findings, Student};
use super::terminal::Terminal;
use super::{evidence, search};
use crate::classroom::verify::report::Report;
use crate::classroom::verify::{Settings, Target};
use crate::client::Url;
use crate::text::quoting::list;
use crate::text::words::{Words, words};
use std::path::{Path, PathBuf};

pub struct Marking {
    examiner: Examiner,
    reports: Reports,
    terminal: Terminal,
}

impl Marking {
    /// Reads the assignment, and finds every mistake that it can before any server starts.
    pub fn new(
        file: Option<&Path>,
        reports: Reports,
        settings: Settings,
        print: fn(&str),
    ) -> Result<Self, Words> {
        let assignment = file.map(Assignment::read).transpose()?.unwrap_or_default();
        for report in &reports.paths {
            sheet::check_path(report, file)?;
        }
        for warning in evidence::warnings(&assignment.checks) {
            print(&settings.language.pick(warning));
        }
        let terminal = Terminal { print, language: settings.language };
        Ok(Self { examiner: Examiner::new(assignment, settings), reports, terminal })
    }

    /// Marks each server where it is. Each of these commands says whether everyone passed everything.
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
            let (findings, verdict) = self.examiner.in_place(target, self.terminal.print);
            students.push(self.show(&target.to_string(), &findings));
            verdicts.push(verdict);
            if targets.len() > 1 {
                (self.terminal.print)("");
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
            self.examiner.in_copy(&submission, command, url, &scratch.path, self.terminal.print);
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
            Ok(mut server) => self.examiner.mark(&mut server, None, self.terminal.print),
            Err(miss) => Findings::never_started(miss, assignment),
        };
        findings.hide_path(&scratch.path);
        self.finish(&[self.show(&class::name_of(Path::new(&copy.launch.words[0])), &findings)])
    }

    /// Marks each submission in `path`. `command` and `url` come from the teacher's command line.
    pub fn class(&self, path: &Path, command: &[String], url: Option<&Url>) -> Result<bool, Words> {
        let Examiner { assignment, settings, .. } = &self.examiner;
        let scratch = Scratch::new().map_err(cannot_copy)?;
        let ending =
            search::named_file(command).and_then(|file| Path::new(file).extension()?.to_str());
        let class = Class::read(path, ending, assignment.files.as_deref(), &scratch.path)?;
        self.terminal.say(words!(
            "This runs the students' code on this machine, with your permissions. Each project runs in a copy.",
            "Esto ejecuta el código de los estudiantes en esta máquina, con tus permisos. Cada proyecto se ejecuta en una copia."
        ));
        if !class.skipped.is_empty() {
            let names = list(&class.skipped);
            self.terminal.say(words!(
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
            self.terminal.say_line(
                students.len() + 1,
                class.submissions.len(),
                &student,
                &findings,
            );
            students.push(student);
            // Ctrl+C must not lose the marks so far. `finish` reports a file that cannot be written.
            let _ = self.reports.write(&students, settings.language);
        }
        let blank = students.iter().filter(|student| student.points.is_none()).count();
        let marked = students.len() - blank;
        self.terminal.say(words!(
            "Marked: {marked}. Blank: {blank}.",
            "Con nota: {marked}. En blanco: {blank}."
        ));
        self.finish(&students)
    }

    /// Works out one student's marks, and prints each check.
    fn show(&self, name: &str, findings: &Findings) -> Student {
        let Examiner { assignment, settings, .. } = &self.examiner;
        let student = Student::new(name, findings, assignment, settings.language);
        self.terminal.show(&student, findings, assignment);
        student
    }

    fn finish(&self, students: &[Student]) -> Result<bool, Words> {
        self.reports.write(students, self.examiner.settings.language)?;
        Ok(students.iter().all(Student::has_passed_all))
    }
}
