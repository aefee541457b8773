//! A bare HTTP client, so that a test decides every byte that is sent.

use super::{HANG, Value};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Instant;

pub struct Connection(pub BufReader<TcpStream>);

pub struct Reply {
    pub status: u16,
    pub head: String,
    pub body: String,
}

pub fn head(line: &str, headers: &[&str]) -> String {
    let has_host = headers.iter().any(|header| header.starts_with("Host:"));
    let headers = headers.iter().copied().chain((!has_host).then_some("Host: localhost"));
    format!("{line} HTTP/1.1\r\n{}\r\n\r\n", headers.collect::<Vec<_>>().join("\r\n"))
}

impl Connection {
    pub fn open(host: &str, port: u16) -> Self {
        Self::over(TcpStream::connect((host, port)).unwrap())
    }

    /// Tries with no pause for as long as it is refused.
    #[cfg(target_os = "linux")]
    pub fn once_possible(port: u16) -> Self {
        let started = Instant::now();
        loop {
            match TcpStream::connect(("127.0.0.1", port)) {
                Ok(socket) => return Self::over(socket),
                Err(error) => assert_eq!(error.kind(), std::io::ErrorKind::ConnectionRefused),
            }
            assert!(started.elapsed() < HANG, "nothing came to listen on port {port}");
        }
    }

    fn over(socket: TcpStream) -> Self {
        socket.set_read_timeout(Some(HANG)).unwrap();
        Self(BufReader::new(socket))
    }

    pub fn send(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.0.get_mut().write_all(bytes.as_ref()).unwrap();
        self
    }

    pub fn send_request(
        &mut self,
        line: &str,
        headers: &[&str],
        body: impl AsRef<[u8]>,
    ) -> &mut Self {
        let length = format!("Content-Length: {}", body.as_ref().len());
        self.send([head(line, &[headers, &[&length]].concat()).as_bytes(), body.as_ref()].concat())
    }

    pub fn ask(&mut self, line: &str, headers: &[&str], body: impl AsRef<[u8]>) -> Reply {
        self.send_request(line, headers, body).reply()
    }

    /// For a stream, the head alone.
    pub fn reply(&mut self) -> Reply {
        let mut reply = self.reply_head();
        reply.body =
            self.text(reply.header("Content-Length").map_or(0, |size| size.parse().unwrap()));
        reply
    }

    pub fn reply_head(&mut self) -> Reply {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            assert_ne!(
                self.0.read_line(&mut head).unwrap(),
                0,
                "the connection closed after {head:?}"
            );
        }
        Reply { status: head[9..12].parse().unwrap(), head, body: String::new() }
    }

    /// A stream's next message, or `None` at its end.
    pub fn event(&mut self) -> Option<Value> {
        Some(serde_json::from_str(&self.event_of_kind("message")?).unwrap())
    }

    pub fn event_of_kind(&mut self, kind: &str) -> Option<String> {
        let started = Instant::now();
        while started.elapsed() < HANG {
            let mut size = String::new();
            self.0.read_line(&mut size).unwrap();
            let size = usize::from_str_radix(size.trim(), 16).unwrap();
            let chunk = self.text(size + 2);
            if size == 0 {
                return None;
            }
            if let Some(data) = chunk.strip_prefix(&format!("event: {kind}\ndata: ")) {
                return Some(data.trim_end().to_owned());
            }
        }
        panic!("no event came");
    }

    fn text(&mut self, size: usize) -> String {
        let mut bytes = vec![0; size];
        self.0.read_exact(&mut bytes).unwrap();
        String::from_utf8(bytes).unwrap()
    }
}

impl Reply {
    pub fn header(&self, name: &str) -> Option<&str> {
        let headers = self.head.lines().filter_map(|line| line.split_once(": "));
        headers.rev().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body)
            .unwrap_or_else(|error| panic!("{error}: {}{}", self.head, self.body))
    }

    #[track_caller]
    pub fn assert_error(&self, status: u16, code: i64, words: &[&str]) {
        assert_eq!(self.status, status, "{}", self.body);
        super::assert_error(&self.json(), code, words);
    }
}
