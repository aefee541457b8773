//! `--assignment` and `--class`: marks servers by a teacher's checks, beside `--verify`'s verdict.
//!
//! - `assignment` reads the teacher's file. `marker` runs its steps over a `connection`, and
//!   `expectation` judges each answer.
//! - `project` copies a student's folder, and `host_settings` finds the command that starts it.
//! - `sheet` writes the reports.

mod assignment;
mod connection;
mod expectation;
mod forms;
mod host_settings;
mod marker;
mod numbers;
mod project;
mod reading;
mod sheet;

use crate::security::shared_token::TOKEN_VARIABLE;
use crate::text::words::{Language, Words, words};
use crate::verify::report::Report;
use crate::verify::stdio_server::StdioServer;
use crate::verify::{self, Settings, Target};
use assignment::{Assignment, Kind};
use marker::{Marker, Miss};
use project::{Project, Scratch};
use serde_json::json;
use sheet::{Mark, Student, tidy};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// A project with more files than this takes too long to copy twice.
const MAX_FILES_FOR_A_SPARE: usize = 200;

pub struct Marking {
    assignment: Assignment,
    settings: Settings,
    /// The token of a step that names none. It is empty for no token.
    usual_token: String,
    reports: Vec<PathBuf>,
    print: fn(&str),
}

type Outcomes = Vec<Result<(), Box<Miss>>>;

impl Marking {
    /// Reads the assignment, and finds every mistake that it can before any server starts.
    pub fn new(
        file: Option<&Path>,
        reports: &[PathBuf],
        mut settings: Settings,
        print: fn(&str),
    ) -> Result<Self, Words> {
        let assignment = file.map(Assignment::read).transpose()?.unwrap_or_default();
        for report in reports {
            sheet::check_path(report, file)?;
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
        Ok(Self { assignment, settings, usual_token, reports: reports.to_vec(), print })
    }

    /// Checks each server in full view, and says whether all passed everything.
    pub fn servers(&self, targets: &[Target]) -> Result<bool, Words> {
        let (mut students, mut verdicts) = (Vec::new(), Vec::new());
        for target in targets {
            let (outcomes, marker) = self.run_checks(target);
            let verdict = verify::check(target, &self.settings, self.leftover(marker), self.print);
            let student = self.student(target.to_string(), &outcomes, verdict.next_step.clone());
            self.print_marks(&student, &outcomes);
            if targets.len() > 1 {
                (self.print)("");
            }
            students.push(student);
            verdicts.push(verdict);
        }
        if targets.len() > 1 {
            Report::print_table(&verdicts);
        }
        self.finish(&students)
    }

    /// Marks each folder inside `class`. `command` starts a server whose folder does not say how.
    pub fn class(&self, class: &Path, command: &[OsString]) -> Result<bool, Words> {
        let folders = self.folders_in(class)?;
        self.say(words!(
            "This runs the students' code on this machine, with your permissions. Each project runs in a copy.",
            "Esto ejecuta el código de los estudiantes en esta máquina, con tus permisos. Cada proyecto se ejecuta en una copia."
        ));
        let (builds, mut students) = (Scratch::new(), Vec::new());
        for (index, folder) in folders.iter().enumerate() {
            let student = self.mark_folder(folder, command, &builds.0);
            let (number, count, Student { name, points, total, .. }) =
                (index + 1, folders.len(), &student);
            let line = words!(
                "[{number}/{count}] {name}: {points} of {total}. Protocol:",
                "[{number}/{count}] {name}: {points} de {total}. Protocolo:"
            );
            let fault =
                student.protocol_fault.as_ref().map(|fault| Words::same(format!("({fault})")));
            self.say(fault.into_iter().fold(line.and(sheet::verdict(&student)), Words::and));
            students.push(student);
        }
        self.finish(&students)
    }

    fn folders_in(&self, class: &Path) -> Result<Vec<PathBuf>, Words> {
        let shown = class.display();
        let entries = std::path::absolute(class).and_then(std::fs::read_dir).map_err(|error| {
            words!(
                "Cannot read the folder {shown}: {error}.",
                "No se puede leer la carpeta {shown}: {error}."
            )
        })?;
        let mut folders = Vec::new();
        for entry in entries.flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if entry.path().is_dir()
                && !name.starts_with('.')
                && name != "__MACOSX"
                && name != "node_modules"
            {
                folders.push(entry.path());
            } else if [".zip", ".rar", ".7z", ".tar.gz"]
                .iter()
                .any(|ending| name.to_lowercase().ends_with(ending))
            {
                self.say(words!(
                    "{name} is not marked. Unpack it into a folder.",
                    "{name} no se evalúa. Descomprímelo en una carpeta."
                ));
            }
        }
        folders.sort();
        if folders.is_empty() {
            return Err(words!(
                "{shown} holds no folder. Put each student's project in a folder with their name.",
                "{shown} no contiene ninguna carpeta. Pon el proyecto de cada estudiante en una carpeta con su nombre."
            ));
        }
        Ok(folders)
    }

    fn mark_folder(&self, folder: &Path, command: &[OsString], builds: &Path) -> Student {
        let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let copy = || {
            let mut project = Project::copy_of(folder, command, builds)?;
            // If the assignment has tokens, a student's own would sign in the steps that have none.
            if self.assignment.steps().any(|step| step.token.is_some()) {
                project.launch.variables.push((TOKEN_VARIABLE.into(), None));
            }
            Ok::<_, Words>(project)
        };
        let project = match copy() {
            Ok(project) => project,
            Err(why) => {
                let miss = Miss {
                    sent: String::new(),
                    expected: Words::same(""),
                    got: why.clone(),
                    stderr: Vec::new(),
                };
                let outcomes = vec![Err(Box::new(miss)); self.assignment.checks.len()];
                return self.student(name, &outcomes, Some(self.settings.language.pick(why)));
            }
        };
        // Starting takes most of the time. So the process for the second revision of the protocol
        // starts now, in a copy of its own, while the first is being marked.
        let is_light = project.files <= MAX_FILES_FOR_A_SPARE && !project.launch.may_build();
        let spare_copy = is_light.then(copy).and_then(Result::ok);
        let mut spare = spare_copy
            .as_ref()
            .and_then(|copy| StdioServer::start(&copy.launch, self.settings.token.as_deref()).ok());
        let target = Target::Stdio(project.launch.clone());
        let (mut outcomes, mut marker) = self.run_checks(&target);
        // The two processes may have wanted the same port, which is no fault of the student's.
        if marker.has_exited_at_start && spare.take().is_some() {
            (outcomes, marker) = self.run_checks(&target);
        }
        spare.take_if(|spare| spare.has_exited());
        let fault = match marker.never_connected() {
            Some(why) => Some(self.settings.language.pick(why)),
            None => {
                // The spare is only for the second revision, so it goes unless there is a first process.
                let mut processes = self.leftover(marker);
                if let Some(spare) = spare.filter(|_| !processes.is_empty()) {
                    processes.insert(0, spare);
                }
                verify::check(&target, &self.settings, processes, |_| ()).next_step
            }
        };
        let mut student = self.student(name, &outcomes, fault);
        // The copy has another path each time, and marking twice must give the same sheet.
        let whys = student.checks.iter_mut().filter_map(|check| check.why.as_mut());
        for why in whys.chain(&mut student.protocol_fault) {
            *why = why.replace(&*project.folder.to_string_lossy(), ".");
        }
        student
    }

    fn run_checks<'a>(&'a self, target: &'a Target) -> (Outcomes, Marker<'a>) {
        let mut marker = Marker::new(target, &self.usual_token, self.settings.timeout);
        (self.assignment.checks.iter().map(|check| marker.run(check)).collect(), marker)
    }

    fn leftover(&self, marker: Marker) -> Vec<StdioServer> {
        marker
            .into_process(self.settings.token.as_deref().unwrap_or_default())
            .into_iter()
            .collect()
    }

    fn student(
        &self,
        name: String,
        outcomes: &Outcomes,
        protocol_fault: Option<String>,
    ) -> Student {
        let (mut checks, mut points, mut total) = (Vec::new(), 0.0, 0.0);
        for (check, outcome) in self.assignment.checks.iter().zip(outcomes) {
            let earned = if outcome.is_ok() { check.points } else { 0.0 };
            let why = outcome.as_ref().err().map(|miss| {
                let lines = details(miss, self.settings.language)
                    .map(|(label, text)| format!("{label} {text}"));
                lines.collect::<Vec<_>>().join("; ")
            });
            checks.push(Mark {
                name: check.name.clone(),
                passed: why.is_none(),
                points: tidy(earned),
                why,
            });
            (points, total) = (points + earned, total + check.points);
        }
        let passes_protocol = protocol_fault.is_none();
        Student {
            name,
            points: tidy(points),
            total: tidy(total),
            passes_protocol,
            protocol_fault,
            checks,
        }
    }

    fn print_marks(&self, student: &Student, outcomes: &Outcomes) {
        if outcomes.is_empty() {
            return;
        }
        let (title, language) = (&self.assignment.title, self.settings.language);
        (self.print)("");
        self.say(words!("The assignment: {title}", "La tarea: {title}"));
        for ((check, mark), outcome) in
            self.assignment.checks.iter().zip(&student.checks).zip(outcomes)
        {
            let label = language.pick(if mark.passed {
                words!("ok", "bien")
            } else {
                words!("FAIL", "FALLO")
            });
            (self.print)(&format!(
                "{label:9}{} ({}/{})",
                check.name,
                mark.points,
                tidy(check.points)
            ));
            let Err(miss) = outcome else { continue };
            let stderr = miss.stderr.iter().map(|line| ("stderr:".to_owned(), line.clone()));
            for (label, text) in details(miss, language).chain(stderr) {
                (self.print)(&format!("{:9}{label:10}{text}", ""));
            }
        }
        let Student { points, total, .. } = student;
        (self.print)("");
        self.say(words!("Points: {points} of {total}.", "Puntos: {points} de {total}."));
    }

    fn finish(&self, students: &[Student]) -> Result<bool, Words> {
        // A report that cannot be written must not cost the others.
        let written: Vec<_> = self
            .reports
            .iter()
            .map(|path| sheet::write(path, students, self.settings.language))
            .collect();
        written.into_iter().collect::<Result<(), _>>()?;
        Ok(students.iter().all(|student| {
            student.passes_protocol && student.checks.iter().all(|check| check.passed)
        }))
    }

    fn say(&self, words: Words) {
        (self.print)(&self.settings.language.pick(words));
    }
}

fn details(miss: &Miss, language: Language) -> impl Iterator<Item = (String, String)> {
    let lines = [
        (words!("sent:", "enviado:"), Words::same(&miss.sent)),
        (words!("expected:", "esperado:"), miss.expected.clone()),
        (words!("got:", "recibido:"), miss.got.clone()),
    ];
    lines
        .into_iter()
        .map(move |(label, text)| (language.pick(label), language.pick(text)))
        .filter(|(_, text)| !text.is_empty())
}
