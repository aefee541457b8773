//! One token's connection to the server that is being marked.

use super::ports;
use crate::classroom::verify::forms::{self, Forms};
use crate::classroom::verify::outline::outline_of;
use crate::classroom::verify::stdio_server::{StdioServer, how_it_ended};
use crate::classroom::verify::{Launch, TIMEOUTS_TO_BUILD, Target};
use crate::client::{
    Client, ClientError, ClientErrorKind, ClientMessage, Transport, Url, initialize_params,
};
use crate::text::quoting::clip;
use crate::text::words::{Words, words};
use serde_json::json;
use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

/// A mark must not depend on how busy the machine is, so a server gets this many timeouts to start.
pub const TIMEOUTS_TO_START: u32 = 10;

pub struct TokenConnection {
    pub client: Client,
    pub stdio: Rc<RefCell<StdioState>>,
    pub forms: Rc<RefCell<Forms>>,
    time_to_start: Duration,
}

/// The client owns its transport, so the connection and the transport share this state.
#[derive(Default)]
pub struct StdioState {
    pub process: Option<StdioServer>,
    /// Why the process gave no reply.
    failure: Option<Words>,
    timeout: Duration,
}

/// A stdio transport for the client. It explains each failure, and notices a server that serves HTTP.
struct MarkingStdio {
    launch: Launch,
    urls: Vec<Url>,
    timeout: Duration,
    stdio: Rc<RefCell<StdioState>>,
}

impl TokenConnection {
    /// A stdio connection gives up as soon as one of `urls` has a listener.
    pub fn new(target: &Target, urls: &[Url], token: &str, timeout: Duration) -> Self {
        let stdio = Rc::new(RefCell::new(StdioState::default()));
        let mut client = match target {
            Target::Http(_) => Client::http(&target.to_string()).expect("the URL was checked"),
            Target::Stdio(launch) => {
                let launch = launch.clone();
                let urls = urls.to_vec();
                Client::new("stdio", MarkingStdio { launch, urls, timeout, stdio: stdio.clone() })
            }
        };
        let time_to_start = match target {
            Target::Http(_) => timeout,
            Target::Stdio(launch) => time_to_start(launch, timeout),
        };
        let forms = Rc::new(RefCell::new(Forms { is_for_marking: true, ..Forms::default() }));
        client.session.answers = forms::answerer(&forms);
        if !token.is_empty() {
            client.session.token = Some(token.to_owned());
        }
        Self { client: client.timeout(timeout), stdio, forms, time_to_start }
    }

    /// Connects, unless the client is still connected.
    pub fn connect(&mut self) -> crate::Result<()> {
        let usual = self.client.session.timeout;
        self.set_timeout(self.time_to_start);
        let outcome = self.client.connect().map(drop);
        self.set_timeout(usual);
        outcome
    }

    fn set_timeout(&mut self, timeout: Duration) {
        self.client.session.timeout = timeout;
        self.stdio.borrow_mut().timeout = timeout;
    }

    pub fn has_exited(&self) -> bool {
        self.stdio.borrow_mut().process.as_mut().is_some_and(StdioServer::has_exited)
    }

    /// Explains an error of the client's that is not an answer from the server.
    pub fn explain(&self, error: &crate::Error) -> Words {
        let seconds = self.client.session.timeout.as_secs();
        let cause = cause_of(error);
        self.stdio.borrow_mut().failure.take().unwrap_or(match ClientError::kind_of(error) {
            ClientErrorKind::Timeout => words!(
                "No reply came in {seconds} s.",
                "No ha llegado ninguna respuesta en {seconds} s."
            ),
            _ => words!("The request failed: {cause}", "La petición ha fallado: {cause}"),
        })
    }

    /// Hands over the running process, so that the protocol's checks need not start another. Those
    /// begin with `initialize`, so this gives `None` unless the server accepts a second one.
    pub fn into_process(self) -> Option<StdioServer> {
        let mut process = self.stdio.borrow_mut().process.take()?;
        let revision = self.client.session.revision.filter(|revision| revision.has_handshake())?;
        let params = initialize_params(revision.0, json!({}), "mcp-aula");
        let request =
            json!({ "jsonrpc": "2.0", "id": "again", "method": "initialize", "params": params });
        process.send(request.to_string().as_bytes());
        let reply = process.receive(self.client.session.timeout, &mut Default::default()).ok()?;
        let reply = outline_of(reply.as_bytes());
        if reply["id"] != "again" || !reply["result"]["serverInfo"].is_object() {
            return None;
        }
        Some(process)
    }
}

/// Gives a client's error without the server's name at its start.
pub fn cause_of(error: &crate::Error) -> String {
    let text = error.to_string();
    clip(text.split_once(": ").map_or(&text, |(_, cause)| cause), 2000)
}

pub fn time_to_start(launch: &Launch, timeout: Duration) -> Duration {
    timeout * if launch.may_build() { TIMEOUTS_TO_BUILD } else { TIMEOUTS_TO_START }
}

/// Gives the next message by the deadline. An exit is told without `--verify`'s advice, which is
/// about the student's own machine.
pub fn message_by(process: &mut StdioServer, deadline: Instant) -> Result<Option<Vec<u8>>, Words> {
    process.message_by(deadline).map_err(|why| process.exit_status.map_or(why, how_it_ended))
}

impl StdioState {
    fn fail(&mut self, why: Words) -> crate::Error {
        self.failure.insert(why).clone().into()
    }
}

impl MarkingStdio {
    /// Waits for a message. Until the first one, the server may turn out to serve HTTP instead.
    fn wait(
        &self,
        process: &mut StdioServer,
        deadline: Instant,
        timeout: Duration,
    ) -> Result<Vec<u8>, Words> {
        let mut address_seen_at = None;
        while Instant::now() < deadline {
            if let Some(message) = message_by(process, deadline.min(Instant::now() + ports::PAUSE))?
            {
                return Ok(message);
            }
            if process.has_answered {
                continue;
            }
            if self.urls.iter().any(ports::is_open) {
                return Err(words!("It serves HTTP.", "Sirve HTTP."));
            }
            // A stdio server may print an address too, so it still gets some time to answer.
            if let Some(url) = &process.printed_address
                && address_seen_at.get_or_insert_with(Instant::now).elapsed() > self.timeout * 2
            {
                return Err(words!(
                    "It does not answer on stdio, and seems to serve HTTP. To mark it, use --url {url}",
                    "No responde por stdio y parece servir HTTP. Para evaluarlo, usa --url {url}"
                ));
            }
        }
        if process.has_answered {
            return Err(process.silence(timeout));
        }
        let seconds = timeout.as_secs();
        Err(words!(
            "No reply came in {seconds} s. If it serves HTTP, give its address with --url. If it is slow, give a longer --timeout.",
            "No ha llegado ninguna respuesta en {seconds} s. Si sirve HTTP, da su dirección con --url. Si es lento, da un --timeout mayor."
        ))
    }
}

impl Transport for MarkingStdio {
    fn open(&mut self, token: Option<&str>) -> crate::Result<()> {
        let mut stdio = self.stdio.borrow_mut();
        stdio.process = None;
        let process = StdioServer::start(&self.launch, token).map_err(|why| stdio.fail(why))?;
        stdio.process = Some(process);
        Ok(())
    }

    fn send(&mut self, message: &ClientMessage, _: Instant) -> crate::Result<()> {
        let mut stdio = self.stdio.borrow_mut();
        let process = stdio.process.as_mut().ok_or("it is not running")?;
        if message.request.is_some() && process.has_answered {
            process.stderr.clear();
        }
        process.send(&message.bytes);
        Ok(())
    }

    fn receive(&mut self, deadline: Instant) -> crate::Result<Vec<u8>> {
        let mut stdio = self.stdio.borrow_mut();
        let timeout = stdio.timeout;
        let process = stdio.process.as_mut().ok_or("it is not running")?;
        self.wait(process, deadline, timeout).map_err(|why| stdio.fail(why))
    }
}
