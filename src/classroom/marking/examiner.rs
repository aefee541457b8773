//! Marks one server: gets it to run, runs the assignment's checks, and then the protocol's.

use super::assignment::{Assignment, Kind};
use super::class::Submission;
use super::marker::run_checks;
use super::project::{Project, ProjectCopy};
use super::search::Plan;
use super::server::{MarkedServer, NoReply};
use super::student::{CheckOutcome, Findings, Miss};
use crate::classroom::verify::report::Report;
use crate::classroom::verify::stdio_server::StdioServer;
use crate::classroom::verify::{self, Settings, Target};
use crate::client::Url;
use crate::text::quoting::list;
use crate::text::words::{Words, words};
use serde_json::json;
use std::path::Path;

/// A project with more files than this takes too long to copy twice.
const MAX_FILES_FOR_A_SPARE: usize = 200;

pub struct Examiner {
    pub assignment: Assignment,
    pub settings: Settings,
    /// The token of a step that names none. It is empty for no token.
    pub usual_token: String,
}

impl Examiner {
    pub fn new(assignment: Assignment, mut settings: Settings) -> Self {
        // The protocol's checks borrow a token and the prompts' arguments from steps that must succeed.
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
        Self { assignment, settings, usual_token }
    }

    /// Marks a server where it is, and prints the protocol's checks.
    pub fn in_place(&self, target: &Target, print: fn(&str)) -> (Findings, Report) {
        let mut server = MarkedServer::new(target.clone(), &[], self.settings.timeout);
        let outcomes = run_checks(&self.assignment.checks, &mut server, &self.usual_token);
        let report = self.check_protocol(&mut server, None, print);
        let protocol_fault = report.next_step.clone();
        (Findings { outcomes, protocol_fault, ..Findings::default() }, report)
    }

    /// Marks a submission in a copy. `command` and `url` come from the teacher's command line.
    pub fn in_copy(
        &self,
        submission: &Submission,
        command: &[String],
        url: Option<&Url>,
        scratch: &Path,
        print: fn(&str),
    ) -> Findings {
        let project = match Project::find(submission, command, &self.assignment, scratch) {
            Ok(project) => project,
            Err(why) => return Findings::never_started(Miss::blank(why), &self.assignment),
        };
        let urls: Vec<_> = project.search.urls.iter().chain(url).cloned().collect();
        // Each way to start the server that fails adds its reason here.
        let mut reasons = project.search.problems.clone();
        let mut stderr = Vec::new();
        for plan in &project.search.plans {
            match self.try_plan(&project, plan, &urls, print) {
                Ok(mut findings) => {
                    if let Some(note) = &plan.note {
                        findings.notes = reasons;
                        findings.notes.push(note.clone());
                    }
                    return findings;
                }
                Err(miss) => {
                    let line = Words::same(plan.command.shown_from(&plan.folder) + ":");
                    reasons.push(line.and(miss.got));
                    if !miss.stderr.is_empty() {
                        stderr = miss.stderr;
                    }
                }
            }
        }
        if project.search.plans.is_empty() && command.is_empty() {
            reasons.push(words!(
                "No .mcp.json says how to start it, so give a command after --.",
                "Ningún .mcp.json dice cómo arrancarlo, así que da una orden después de --."
            ));
        }
        let mut miss =
            Miss::blank(reasons.into_iter().reduce(Words::and).unwrap_or(Words::same("")));
        miss.stderr = stderr;
        Findings::never_started(miss, &self.assignment)
    }

    /// The error says why the server does not start in this way.
    fn try_plan(
        &self,
        project: &Project,
        plan: &Plan,
        urls: &[Url],
        print: fn(&str),
    ) -> Result<Findings, Box<Miss>> {
        let copy = project.copy(plan, "copy").map_err(Miss::blank)?;
        // Starting takes most of the time. So the process for the second revision of the protocol
        // starts now, in a copy of its own. Two HTTP servers would want the same port.
        let mut spare = None;
        if copy.files <= MAX_FILES_FOR_A_SPARE && !copy.launch.may_build() && urls.is_empty() {
            let launch = project.copy(plan, "spare").map_err(Miss::blank)?.launch;
            spare = StdioServer::start(&launch, self.settings.token.as_deref()).ok();
        }
        let mut server = self.start(&copy, urls);
        // The spare may hold a port or a file that the server needs, so the server gets a try alone.
        if server.is_err() && spare.take().is_some_and(|mut spare| !spare.has_exited()) {
            server = self.start(&project.copy(plan, "copy").map_err(Miss::blank)?, urls);
        }
        let mut findings = self.mark(&mut server?, spare, print);
        if !plan.command.unresolved.is_empty() {
            blank_the_failures(&mut findings.outcomes, &plan.command.unresolved);
        }
        Ok(findings)
    }

    /// Starts the server of a copy. The error says why it never answered.
    pub fn start(&self, copy: &ProjectCopy, urls: &[Url]) -> Result<MarkedServer, Box<Miss>> {
        let target = Target::Stdio(copy.launch.clone());
        let mut server = MarkedServer::new(target, urls, self.settings.timeout);
        // A stdio server may well exit when its token is wrong, so it gets a token that must work.
        let token = self.settings.token.as_deref().unwrap_or_default();
        if let Err(NoReply::Unknown(why)) = server.connect(token) {
            let mut miss = Miss::blank(why);
            miss.stderr = server.stderr(token);
            return Err(miss);
        }
        Ok(server)
    }

    pub fn mark(
        &self,
        server: &mut MarkedServer,
        spare: Option<StdioServer>,
        print: fn(&str),
    ) -> Findings {
        let outcomes = run_checks(&self.assignment.checks, server, &self.usual_token);
        let protocol_fault = self.check_protocol(server, spare, print).next_step;
        Findings { outcomes, protocol_fault, ..Findings::default() }
    }

    fn check_protocol(
        &self,
        server: &mut MarkedServer,
        mut spare: Option<StdioServer>,
        print: fn(&str),
    ) -> Report {
        let first = server.hand_over(self.settings.token.as_deref().unwrap_or_default());
        // The spare is only for the second revision, so it is stopped if the first revision has no process.
        spare.take_if(|spare| first.is_none() || spare.has_exited());
        verify::check(
            &server.target,
            &self.settings,
            spare.into_iter().chain(first).collect(),
            print,
        )
    }
}

/// A check may have failed only because the server lacked a variable that its settings ask for.
fn blank_the_failures(outcomes: &mut [CheckOutcome], unresolved: &[String]) {
    let names = list(unresolved);
    for miss in outcomes.iter_mut().filter_map(|outcome| outcome.as_mut().err()) {
        miss.is_blank = true;
        miss.got = words!(
            r#"Its settings ask for {names}, which has no value here. Set it, and name a secret in the assignment's "env". Without it, the answer was:"#,
            r#"Su configuración pide {names}, que aquí no tiene valor. Dale uno y, si es secreto, nómbralo en el "env" de la tarea. Sin él, la respuesta ha sido:"#
        )
        .and(miss.got.clone());
    }
}
