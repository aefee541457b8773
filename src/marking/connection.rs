//! One token's connection to the server that is being marked.

use super::forms::completed;
use crate::client::{Client, ClientError, ClientErrorKind, ClientMessage, Transport};
use crate::text::quoting::{clip, quote};
use crate::text::words::{Words, words};
use crate::verify::outline::outline_of;
use crate::verify::stdio_server::StdioServer;
use crate::verify::{Launch, TIMEOUTS_TO_BUILD, Target};
use serde_json::{Value, json};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::{Duration, Instant};

/// A mark must not depend on how busy the machine is, so a server gets this many timeouts to start.
const TIMEOUTS_TO_START: u32 = 10;

pub struct Connection {
    pub client: Client,
    pub shared: Rc<RefCell<Shared>>,
    patience_to_start: Duration,
}

/// What the client's transport and its form closure tell us, and we tell them.
#[derive(Default)]
pub struct Shared {
    pub process: Option<StdioServer>,
    /// The step's answers that the server has not asked for yet.
    pub answers: VecDeque<Value>,
    /// The message of a question for which the step had no answer.
    pub unanswered: Option<String>,
    /// Why the process gave no reply.
    trouble: Option<Words>,
    patience: Duration,
}

/// This is the client's stdio, but with `--verify`'s explanations of what goes wrong.
struct Explained {
    launch: Launch,
    shared: Rc<RefCell<Shared>>,
}

impl Connection {
    pub fn new(target: &Target, token: &str, timeout: Duration) -> Self {
        let shared = Rc::new(RefCell::new(Shared::default()));
        let (mut client, timeouts) = match target {
            Target::Http(_) => (Client::http(&target.to_string()).expect("the URL was checked"), 1),
            Target::Stdio(launch) => (
                Client::new("stdio", Explained { launch: launch.clone(), shared: shared.clone() }),
                if launch.may_build() { TIMEOUTS_TO_BUILD } else { TIMEOUTS_TO_START },
            ),
        };
        let for_forms = shared.clone();
        client.session.answers.form = Some(Box::new(move |message, form| {
            let mut shared = for_forms.borrow_mut();
            let Some(answer) = shared.answers.pop_front() else {
                shared.unanswered.get_or_insert_with(|| quote(message));
                return json!({ "action": "cancel" });
            };
            completed(&answer, &json!({ "requestedSchema": form })).unwrap_or_else(|| {
                shared.unanswered.get_or_insert_with(|| quote(message));
                json!({ "action": "cancel" })
            })
        }));
        client.session.token = Some(token.to_owned()).filter(|token| !token.is_empty());
        Self { client: client.timeout(timeout), shared, patience_to_start: timeout * timeouts }
    }

    /// Connects, unless the client is still connected.
    pub fn connect(&mut self) -> crate::Result<()> {
        let timeout = std::mem::replace(&mut self.client.session.timeout, self.patience_to_start);
        self.shared.borrow_mut().patience = self.patience_to_start;
        let outcome = self.client.connect().map(drop);
        (self.client.session.timeout, self.shared.borrow_mut().patience) = (timeout, timeout);
        outcome
    }

    pub fn has_exited(&self) -> bool {
        self.shared.borrow_mut().process.as_mut().is_some_and(StdioServer::has_exited)
    }

    pub fn stderr(&self) -> Vec<String> {
        self.shared.borrow().process.iter().flat_map(|process| process.stderr.clone()).collect()
    }

    /// Explains an error of the client's that is not an answer from the server.
    pub fn explain(&self, error: &crate::Error) -> Words {
        let (seconds, cause) = (self.client.session.timeout.as_secs(), cause_of(error));
        self.shared.borrow_mut().trouble.take().unwrap_or(match ClientError::kind_of(error) {
            ClientErrorKind::Timeout => words!(
                "No reply came in {seconds} s.",
                "No ha llegado ninguna respuesta en {seconds} s."
            ),
            _ => words!("The request failed: {cause}", "La petición ha fallado: {cause}"),
        })
    }

    /// Hands over the running process, so that the protocol's checks need not start another. Those
    /// begin with `initialize`, which not every server accepts twice.
    pub fn into_process(self) -> Option<StdioServer> {
        let mut process = self.shared.borrow_mut().process.take()?;
        let revision = self.client.session.revision.filter(|revision| revision.has_handshake())?;
        let info = json!({ "name": "mcp-aula", "version": crate::VERSION });
        let params =
            json!({ "protocolVersion": revision.0, "capabilities": {}, "clientInfo": info });
        process.send(
            &json!({ "jsonrpc": "2.0", "id": "again", "method": "initialize", "params": params })
                .to_string(),
        );
        let reply = outline_of(
            process.receive(self.client.session.timeout, &mut Default::default()).ok()?.as_bytes(),
        );
        (reply["id"] == "again" && reply["result"]["serverInfo"].is_object()).then_some(process)
    }
}

/// Gives a client's error without the server's name at its start.
pub fn cause_of(error: &crate::Error) -> String {
    let text = error.to_string();
    clip(text.split_once(": ").map_or(&text, |(_, cause)| cause), 2000)
}

impl Shared {
    fn fail(&mut self, trouble: Words) -> crate::Error {
        self.trouble.insert(trouble).clone().into()
    }
}

impl Transport for Explained {
    fn open(&mut self, token: Option<&str>) -> crate::Result<()> {
        let mut shared = self.shared.borrow_mut();
        shared.process = None;
        let process = StdioServer::start(&self.launch, token).map_err(|why| shared.fail(why))?;
        shared.process = Some(process);
        Ok(())
    }

    fn send(&mut self, message: &ClientMessage, _: Instant) -> crate::Result<()> {
        let mut shared = self.shared.borrow_mut();
        let process = shared.process.as_mut().ok_or("it is not running")?;
        if message.request.is_some() && process.has_answered {
            process.stderr.clear();
        }
        process.send(&String::from_utf8_lossy(&message.bytes));
        Ok(())
    }

    fn receive(&mut self, deadline: Instant) -> crate::Result<Vec<u8>> {
        let mut shared = self.shared.borrow_mut();
        let patience = shared.patience;
        let process = shared.process.as_mut().ok_or("it is not running")?;
        let message = process.next_message(deadline, patience);
        // A traceback's last line usually names the cause of an exit.
        let cause = process
            .stderr
            .iter()
            .rfind(|line| line.contains("rror"))
            .map(|line| Words::same(format!("({})", line.trim())));
        let cause = cause.filter(|_| message.is_err() && process.has_exited());
        message.map_err(|why| shared.fail(cause.into_iter().fold(why, Words::and)))
    }
}
