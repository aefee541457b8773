//! The server that is being marked: starts it, finds out whether it speaks stdio or HTTP, and
//! starts it again after a crash.

use super::connection::{TIMEOUTS_TO_START, TokenConnection, cause_of, message_by};
use super::ports;
use crate::classroom::verify::stdio_server::StdioServer;
use crate::classroom::verify::{Launch, Target};
use crate::client::{ClientError, ClientErrorKind, Url};
use crate::text::words::{Words, words};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// After each request, we read what an HTTP server has printed for this long.
const TIME_TO_READ_OUTPUT: Duration = Duration::from_millis(20);

pub struct MarkedServer {
    pub target: Target,
    /// Where the server may listen. Nothing was listening there before it started.
    urls: Vec<Url>,
    /// Something else listens here, so what answers is not the student's.
    taken_url: Option<Url>,
    timeout: Duration,
    /// A stdio server reads its token as it starts, so each token has a connection of its own.
    connections: BTreeMap<String, TokenConnection>,
    /// The command and the process of an HTTP server that we have started.
    http: Option<(Launch, StdioServer)>,
    /// Why there is no connection with a token. We do not wait for it again.
    unreachable: BTreeMap<String, NoReply>,
    has_connected: bool,
}

/// Why a request has no result.
#[derive(Clone)]
pub enum NoReply {
    /// The server has refused it on purpose, with this message.
    Refused(String),
    /// The server runs, but has answered wrongly, crashed or hung.
    Failed(Words),
    /// The server does not have the tool, the prompt or the resource.
    Unlisted(Words),
    /// We could not get the server to run, so the mark is blank.
    Unknown(Words),
}

impl MarkedServer {
    /// If `target` is a command, it may turn out to serve HTTP at one of `urls`.
    pub fn new(target: Target, urls: &[Url], timeout: Duration) -> Self {
        let (mut taken, free): (Vec<_>, Vec<_>) = urls.iter().cloned().partition(ports::is_open);
        Self {
            target,
            urls: free,
            taken_url: taken.pop(),
            timeout,
            connections: BTreeMap::new(),
            http: None,
            unreachable: BTreeMap::new(),
            has_connected: false,
        }
    }

    pub fn connection(&mut self, token: &str) -> &mut TokenConnection {
        let connection = self.connections.entry(token.to_owned());
        connection
            .or_insert_with(|| TokenConnection::new(&self.target, &self.urls, token, self.timeout))
    }

    /// Connects with this token, unless it is connected already.
    pub fn connect(&mut self, token: &str) -> Result<(), NoReply> {
        if let Some(why) = self.unreachable.get(token) {
            return Err(why.clone());
        }
        let mut outcome = self.try_to_connect(token);
        if matches!(outcome, Err(NoReply::Unknown(_)))
            && let Some(launch) = self.command_for_http(token)
        {
            outcome = self.start_for_http(launch).and_then(|()| self.connect_to_open_url(token));
        }
        if let (Err(NoReply::Unknown(why)), Some(url)) = (&mut outcome, &self.taken_url) {
            let place = &url.authority;
            *why = words!(
                "Another program was already listening on {place}, so nothing was marked there. Stop it, and mark again.",
                "Otro programa ya escuchaba en {place}, así que no se ha evaluado nada ahí. Detenlo y vuelve a evaluar."
            );
        }
        match &outcome {
            Ok(()) | Err(NoReply::Refused(_)) => self.has_connected = true,
            Err(why) => drop(self.unreachable.insert(token.to_owned(), why.clone())),
        }
        outcome
    }

    /// After a crash, the next check gets a new process.
    pub fn recover(&mut self) {
        let has_http_exited = self.http.as_mut().is_some_and(|(_, process)| process.has_exited());
        for connection in self.connections.values_mut() {
            if has_http_exited || connection.has_exited() {
                connection.client.session.revision = None;
            }
        }
    }

    /// Gives the end of what the server has printed since we last asked, or since our last request.
    pub fn stderr(&mut self, token: &str) -> Vec<String> {
        if let Some((_, process)) = &mut self.http {
            let _ = process.message_by(Instant::now() + TIME_TO_READ_OUTPUT);
            return process.stray_lines.drain(..).chain(process.stderr.drain(..)).collect();
        }
        let stdio = self.connection(token).stdio.borrow();
        match &stdio.process {
            Some(process) if process.has_answered => process.stderr.clone().into(),
            Some(process) => process.stray_lines.iter().chain(&process.stderr).cloned().collect(),
            None => Vec::new(),
        }
    }

    /// Gets the server ready for the protocol's checks, and gives a stdio process that they can use.
    pub fn hand_over(&mut self, token: &str) -> Option<StdioServer> {
        if self.http.is_some() {
            self.recover();
            let _ = self.connect(token);
        }
        let connection = self.connections.remove(token);
        self.connections.clear();
        connection?.into_process()
    }

    fn try_to_connect(&mut self, token: &str) -> Result<(), NoReply> {
        let connection = self.connection(token);
        let Err(error) = connection.connect() else { return Ok(()) };
        if is_refusal(&error) {
            return Err(NoReply::Refused(cause_of(&error)));
        }
        let why = connection.explain(&error);
        let has_spoken =
            connection.stdio.borrow().process.as_ref().is_some_and(|it| it.has_answered);
        match ClientError::kind_of(&error) {
            ClientErrorKind::Rpc(_) | ClientErrorKind::Http(500..) => Err(NoReply::Failed(why)),
            _ if has_spoken => Err(NoReply::Failed(why)),
            _ => Err(NoReply::Unknown(why)),
        }
    }

    /// After a failure to connect, this gives the command if it should be started as an HTTP server.
    fn command_for_http(&mut self, token: &str) -> Option<Launch> {
        if let Some((launch, _)) = &self.http {
            return Some(launch.clone());
        }
        let Target::Stdio(launch) = self.target.clone() else { return None };
        if self.has_connected || self.urls.is_empty() {
            return None;
        }
        let is_listening = self.urls.iter().any(ports::is_open);
        let mut stdio = self.connection(token).stdio.borrow_mut();
        let process = stdio.process.as_mut()?;
        // Many HTTP servers end when Enter is pressed, and our first message has just done that.
        // So an HTTP server is always started again, and then nothing is written to it.
        if !is_listening && !process.exit_status.is_some_and(|status| status.success()) {
            return None;
        }
        process.terminate();
        Some(launch)
    }

    fn start_for_http(&mut self, launch: Launch) -> Result<(), NoReply> {
        self.stop();
        let process = StdioServer::start(&launch, None).map_err(NoReply::Unknown)?;
        let (_, process) = self.http.insert((launch, process));
        let deadline = Instant::now() + self.timeout * TIMEOUTS_TO_START;
        while !self.urls.iter().any(ports::is_open) {
            message_by(process, Instant::now() + ports::PAUSE).map_err(NoReply::Unknown)?;
            if Instant::now() > deadline {
                let place = &self.urls[0].authority;
                return Err(NoReply::Unknown(words!(
                    "It neither answers on stdio nor listens on {place}.",
                    "Ni responde por stdio ni escucha en {place}."
                )));
            }
        }
        Ok(())
    }

    /// The student's settings and the teacher may name two paths on one port.
    fn connect_to_open_url(&mut self, token: &str) -> Result<(), NoReply> {
        let mut outcome =
            Err(NoReply::Unknown(words!("Its port has closed.", "Su puerto se ha cerrado.")));
        for url in self.urls.clone() {
            if matches!(outcome, Err(NoReply::Unknown(_))) && ports::is_open(&url) {
                self.target = Target::Http(url);
                self.connections.clear();
                outcome = self.try_to_connect(token);
            }
        }
        outcome
    }

    fn stop(&mut self) {
        self.connections.clear();
        if let Some((_, mut process)) = self.http.take() {
            process.terminate();
        }
        ports::wait_until_closed(&self.urls);
    }
}

impl Drop for MarkedServer {
    fn drop(&mut self) {
        self.stop();
    }
}

pub fn is_refusal(error: &crate::Error) -> bool {
    matches!(ClientError::kind_of(error), ClientErrorKind::Http(401 | 403))
}
