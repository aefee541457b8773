//! One token's connection to the server that is being marked.

use super::forms::completed;
use super::ports;
use crate::classroom::verify::outline::outline_of;
use crate::classroom::verify::stdio_server::{StdioServer, how_it_ended};
use crate::classroom::verify::{Launch, TIMEOUTS_TO_BUILD, Target};
use crate::client::{Client, ClientError, ClientErrorKind, ClientMessage, Transport, Url};
use crate::text::quoting::{clip, quote};
use crate::text::words::{Words, words};
use serde_json::{Value, json};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::{Duration, Instant};

/// A mark must not depend on how busy the machine is, so a server gets this many timeouts to start.
pub const TIMEOUTS_TO_START: u32 = 10;

pub struct Connection {
    pub client: Client,
    pub shared: Rc<RefCell<Shared>>,
    time_to_start: Duration,
}

/// What the client's transport and its form closure tell us, and we tell them.
#[derive(Default)]
pub struct Shared {
    pub process: Option<StdioServer>,
    /// The step's answers that the server has not asked for yet.
    pub answers: VecDeque<Value>,
    /// The message of a question for which the step had no answer.
    pub unanswered: Option<String>,
    /// The message of a form that the step accepts, without saying what its fields should hold.
    pub unclear_form: Option<String>,
    /// Why the process gave no reply.
    failure: Option<Words>,
    timeout: Duration,
}

/// This is the client's stdio, but it explains what goes wrong, and notices a server that serves HTTP.
struct Explained {
    launch: Launch,
    urls: Vec<Url>,
    timeout: Duration,
    shared: Rc<RefCell<Shared>>,
}

impl Connection {
    /// A stdio connection gives up as soon as one of `urls` has a listener.
    pub fn new(target: &Target, urls: &[Url], token: &str, timeout: Duration) -> Self {
        let shared = Rc::new(RefCell::new(Shared::default()));
        let mut client = match target {
            Target::Http(_) => Client::http(&target.to_string()).expect("the URL was checked"),
            Target::Stdio(launch) => {
                let (launch, urls) = (launch.clone(), urls.to_vec());
                Client::new("stdio", Explained { launch, urls, timeout, shared: shared.clone() })
            }
        };
        let time_to_start = match target {
            Target::Http(_) => timeout,
            Target::Stdio(launch) => time_to_start(launch, timeout),
        };
        let for_forms = shared.clone();
        client.session.answers.form =
            Some(Box::new(move |message, form| for_forms.borrow_mut().fill_in(message, form)));
        if !token.is_empty() {
            client.session.token = Some(token.to_owned());
        }
        Self { client: client.timeout(timeout), shared, time_to_start }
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
        self.shared.borrow_mut().timeout = timeout;
    }

    pub fn has_exited(&self) -> bool {
        self.shared.borrow_mut().process.as_mut().is_some_and(StdioServer::has_exited)
    }

    /// Explains an error of the client's that is not an answer from the server.
    pub fn explain(&self, error: &crate::Error) -> Words {
        let (seconds, cause) = (self.client.session.timeout.as_secs(), cause_of(error));
        self.shared.borrow_mut().failure.take().unwrap_or(match ClientError::kind_of(error) {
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

pub fn time_to_start(launch: &Launch, timeout: Duration) -> Duration {
    timeout * if launch.may_build() { TIMEOUTS_TO_BUILD } else { TIMEOUTS_TO_START }
}

/// Gives the next message by the deadline. An exit is told without `--verify`'s advice, which is
/// about the student's own machine.
pub fn message_by(process: &mut StdioServer, deadline: Instant) -> Result<Option<Vec<u8>>, Words> {
    process.message_by(deadline).map_err(|why| process.exit_status.map_or(why, how_it_ended))
}

impl Shared {
    /// Forgets the previous step's questions, and keeps these answers for the next ones.
    pub fn expect(&mut self, answers: &[Value]) {
        self.answers = answers.to_vec().into();
        self.unanswered = None;
        self.unclear_form = None;
    }

    fn fill_in(&mut self, message: &str, form: &Value) -> Value {
        let Some(answer) = self.answers.pop_front() else {
            self.unanswered.get_or_insert_with(|| quote(message));
            return json!({ "action": "cancel" });
        };
        completed(&answer, &json!({ "requestedSchema": form })).unwrap_or_else(|| {
            self.unclear_form.get_or_insert_with(|| quote(message));
            json!({ "action": "cancel" })
        })
    }

    fn fail(&mut self, why: Words) -> crate::Error {
        self.failure.insert(why).clone().into()
    }
}

impl Explained {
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
        let timeout = shared.timeout;
        let process = shared.process.as_mut().ok_or("it is not running")?;
        self.wait(process, deadline, timeout).map_err(|why| shared.fail(why))
    }
}
