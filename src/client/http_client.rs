//! Just enough of an HTTP/1.1 client: one request a connection, and a response that comes in pieces.

use super::transport::{MAX_REPLY_BYTES, too_large};
use crate::text::quoting::quote;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpStream, ToSocketAddrs};
use std::time::{Duration, Instant};

const MAX_HEAD_BYTES: usize = 64 << 10;

#[derive(Clone)]
pub struct Url {
    /// The host, and the port if the URL has one.
    pub authority: String,
    pub path: String,
}

/// An HTTP response, of which only a part may have arrived.
pub struct Download {
    socket: TcpStream,
    /// The part of the request that `take_what_has_come` has yet to send.
    unsent: Vec<u8>,
    /// The status is 0 until all the headers have arrived.
    pub status: u16,
    pub head: String,
    /// The body that has arrived, without the sizes of its chunks. A reader may remove what it has
    /// used.
    pub body: Vec<u8>,
    pub is_over: bool,
    unparsed: Vec<u8>,
    /// How many more bytes the body, or its current chunk, has. `None` means that the body ends
    /// when the connection does.
    due: Option<usize>,
    is_chunked: bool,
    received: usize,
}

impl Url {
    pub fn parse(url: &str) -> Result<Self, String> {
        let (scheme, rest) = url.split_once("://").unwrap_or_default();
        let rest = rest.split('#').next().unwrap_or_default();
        let (authority, path) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
        match &*scheme.to_lowercase() {
            "https" => Err(format!(
                "{}: https is not supported. Use http, or a proxy on this machine.",
                quote(url)
            )),
            "http"
                if !authority.is_empty()
                    && !authority.contains('@')
                    && rest.chars().all(|c| c.is_ascii_graphic()) =>
            {
                let path = format!("/{}", path.strip_prefix('/').unwrap_or(path));
                Ok(Self { authority: authority.to_owned(), path })
            }
            _ => Err(format!("{} is not a URL such as http://localhost:5001/mcp.", quote(url))),
        }
    }

    /// Sends a request, and gives its response to be read.
    pub fn request(
        &self,
        method: &str,
        headers: &[(String, String)],
        body: &[u8],
        deadline: Instant,
    ) -> io::Result<Download> {
        let bytes = self.request_bytes(method, headers, body)?;
        let mut socket = self.connect(deadline)?;
        for piece in bytes.chunks(16 << 10) {
            socket.set_write_timeout(Some(time_left(deadline)?))?;
            socket.write_all(piece).map_err(|error| {
                if error.kind() == ErrorKind::WouldBlock { timed_out() } else { error }
            })?;
        }
        Download::start(socket, Vec::new())
    }

    pub fn request_bytes(
        &self,
        method: &str,
        headers: &[(String, String)],
        body: &[u8],
    ) -> io::Result<Vec<u8>> {
        if !self.path.chars().chain(method.chars()).all(|c| c.is_ascii_graphic()) {
            return Err(io::Error::other("the URL may have only plain ASCII"));
        }
        let mut head = format!("{method} {} HTTP/1.1\r\nHost: {}\r\n", self.path, self.authority);
        head += &format!("Connection: close\r\nContent-Length: {}\r\n", body.len());
        if !headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("User-Agent")) {
            head += &format!("User-Agent: mcp-aula/{}\r\n", crate::VERSION);
        }
        for (name, value) in headers {
            if !name.chars().chain(value.chars()).all(|c| matches!(c, ' '..='~')) {
                return Err(io::Error::other(format!(
                    "the {name} header may have only plain ASCII"
                )));
            }
            head += &format!("{name}: {value}\r\n");
        }
        Ok([head.as_bytes(), b"\r\n", body].concat())
    }

    /// Gives the URL that a 307 or 308 response points to. It is `None` for another host or port,
    /// because the request may hold a token that is meant only for this one.
    pub fn after_redirect(&self, response: &Download) -> Option<Self> {
        if !matches!(response.status, 307 | 308) {
            return None;
        }
        let place = response.header("Location")?;
        let is_path = place.starts_with('/') && !place.starts_with("//");
        let url =
            if is_path { format!("http://{}{place}", self.authority) } else { place.to_owned() };
        Self::parse(&url).ok().filter(|url| url.authority.eq_ignore_ascii_case(&self.authority))
    }

    pub fn addresses(&self) -> io::Result<Vec<SocketAddr>> {
        let has_port =
            self.authority.rsplit_once(':').is_some_and(|(_, port)| !port.ends_with(']'));
        let address =
            if has_port { self.authority.clone() } else { format!("{}:80", self.authority) };
        let mut addresses: Vec<_> = address.to_socket_addrs()?.collect();
        // A student's server is more often on 127.0.0.1 than on ::1, and Windows is slow to refuse.
        addresses.sort_by_key(|address| address.is_ipv6());
        Ok(addresses)
    }

    /// Says whether the URL names this machine. It goes by the name alone, and looks nothing up.
    pub fn is_loopback(&self) -> bool {
        let host = match self.authority.rsplit_once(':') {
            Some((host, port)) if !port.ends_with(']') => host,
            _ => &self.authority,
        };
        let address = host.trim_matches(['[', ']']).parse::<std::net::IpAddr>();
        host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|ip| ip.is_loopback())
    }

    fn connect(&self, deadline: Instant) -> io::Result<TcpStream> {
        let mut first_error = None;
        for address in self.addresses()? {
            match TcpStream::connect_timeout(&address, time_left(deadline)?) {
                Ok(socket) => return socket.set_nodelay(true).map(|()| socket),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        Err(first_error.unwrap_or(ErrorKind::NotFound.into()))
    }
}

impl Download {
    pub fn start(socket: TcpStream, unsent: Vec<u8>) -> io::Result<Self> {
        socket.set_nodelay(true)?;
        Ok(Self {
            socket,
            unsent,
            status: 0,
            head: String::new(),
            body: Vec::new(),
            is_over: false,
            unparsed: Vec::new(),
            due: None,
            is_chunked: false,
            received: 0,
        })
    }

    /// Sends and reads what it can without waiting, up to 1 MiB. It says whether anything moved.
    pub fn take_what_has_come(&mut self) -> io::Result<bool> {
        let before = (self.unsent.len(), self.received);
        if !self.unsent.is_empty() {
            self.socket.set_nonblocking(true)?;
            // If this fails the server has closed the connection, and the read below says so.
            let count = self.socket.write(&self.unsent).unwrap_or(0);
            self.unsent.drain(..count);
        }
        for _ in 0..64 {
            let received = self.received;
            self.advance(Duration::ZERO)?;
            if self.is_over || self.received == received {
                break;
            }
        }
        Ok(before != (self.unsent.len(), self.received))
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.head.lines().filter_map(|line| line.split_once(':'));
        headers.find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value.trim())
    }

    pub fn is_event_stream(&self) -> bool {
        self.header("Content-Type")
            .is_some_and(|kind| kind.to_lowercase().starts_with("text/event-stream"))
    }

    /// Takes what arrives within `timeout`. It is no error if nothing does.
    pub fn advance(&mut self, timeout: Duration) -> io::Result<()> {
        let mut buffer = [0; 16 << 10];
        self.socket.set_nonblocking(timeout.is_zero())?;
        if !timeout.is_zero() {
            self.socket.set_read_timeout(Some(timeout))?;
        }
        match self.socket.read(&mut buffer) {
            Ok(0) if self.status != 0 && self.due.is_none() => self.is_over = true,
            // An event stream that is cut has still brought whole events, and may be continued.
            Ok(0) if self.status != 0 && self.is_event_stream() => self.is_over = true,
            Err(error) if error.kind() == ErrorKind::ConnectionReset && self.is_event_stream() => {
                self.is_over = true
            }
            Ok(0) => {
                return Err(io::Error::other(
                    "it closed the connection before its reply was whole",
                ));
            }
            Ok(size) => {
                self.received += size;
                self.unparsed.extend(&buffer[..size]);
                while !self.is_over && self.parse_some()? {}
            }
            Err(error)
                if matches!(
                    error.kind(),
                    ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted
                ) => {}
            Err(error) => return Err(error),
        }
        if self.received > MAX_REPLY_BYTES { Err(too_large()) } else { Ok(()) }
    }

    /// Waits until the status and all the headers have arrived.
    pub fn wait_for_status(&mut self, deadline: Instant) -> io::Result<()> {
        while self.status == 0 {
            self.advance(time_left(deadline)?)?;
        }
        Ok(())
    }

    /// Parses the next piece of what has arrived, and says whether there was one.
    fn parse_some(&mut self) -> io::Result<bool> {
        if self.status == 0 {
            return self.parse_head();
        }
        if self.is_chunked && self.due == Some(0) {
            let Some(line) = self.take_line()? else { return Ok(false) };
            // An empty line here is the end of the previous chunk.
            if let Some(size) =
                line.split(';').next().map(str::trim).filter(|size| !size.is_empty())
            {
                let size = usize::from_str_radix(size, 16)
                    .map_err(|_| io::Error::other("its reply is badly chunked"))?;
                self.due = Some(size);
                self.is_over = size == 0;
            }
            return Ok(true);
        }
        let size = self.due.unwrap_or(usize::MAX).min(self.unparsed.len());
        self.body.extend(self.unparsed.drain(..size));
        self.due = self.due.map(|due| due - size);
        self.is_over = self.due == Some(0) && !self.is_chunked;
        Ok(size > 0)
    }

    fn parse_head(&mut self) -> io::Result<bool> {
        let Some(line) = self.take_line()? else { return Ok(false) };
        self.head += &line;
        let status = self
            .head
            .strip_prefix("HTTP/")
            .and_then(|rest| rest.split_whitespace().nth(1)?.parse().ok());
        let status = match status {
            Some(status) if self.head.len() < MAX_HEAD_BYTES => status,
            _ => {
                return Err(io::Error::other(format!(
                    "its reply is not HTTP: {}",
                    quote(&self.head)
                )));
            }
        };
        match status {
            _ if !line.trim().is_empty() => {}
            ..200 => self.head.clear(),
            status => {
                self.status = status;
                self.is_chunked = self
                    .header("Transfer-Encoding")
                    .is_some_and(|kind| kind.eq_ignore_ascii_case("chunked"));
                let length = self.header("Content-Length").and_then(|length| length.parse().ok());
                self.due = if self.is_chunked || status == 204 { Some(0) } else { length };
            }
        }
        Ok(true)
    }

    fn take_line(&mut self) -> io::Result<Option<String>> {
        match self.unparsed.iter().position(|&byte| byte == b'\n') {
            Some(end) => Ok(Some(
                String::from_utf8_lossy(self.unparsed.drain(..=end).as_slice()).into_owned(),
            )),
            None if self.unparsed.len() > MAX_HEAD_BYTES => {
                Err(io::Error::other("its reply is not HTTP"))
            }
            None => Ok(None),
        }
    }
}

pub fn time_left(deadline: Instant) -> io::Result<Duration> {
    let left = deadline.saturating_duration_since(Instant::now());
    if left.is_zero() { Err(timed_out()) } else { Ok(left) }
}

pub fn timed_out() -> io::Error {
    io::Error::new(ErrorKind::TimedOut, "it did not answer in time")
}
