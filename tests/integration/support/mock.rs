//! Other people's servers, each as a function from a request to the bytes of its response.

use super::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::thread;

/// Gives its URL. A body that is not JSON comes to `respond` as a string, and a GET as null.
pub fn mock(respond: impl Fn(&Value) -> String + Send + 'static) -> String {
    mock_with_head(move |request, _| respond(request))
}

/// `respond` also gets the request's first line and its headers, as one text.
pub fn mock_with_head(mut respond: impl FnMut(&Value, &str) -> String + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let mut reader = BufReader::new(&socket);
            let head: Vec<_> = reader
                .by_ref()
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            let length =
                head.iter().find_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok());
            let mut body = String::new();
            let _ = reader.take(length.unwrap_or(0)).read_to_string(&mut body);
            let request = serde_json::from_str(&body)
                .unwrap_or(json!(Some(body).filter(|body| !body.is_empty())));
            let _ = (&socket).write_all(respond(&request, &head.join("\n")).as_bytes());
        }
    });
    url
}

/// A URL at which nothing listens. No test can be given this port, as they could one just freed.
pub fn dead_url() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let client = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let url = format!("http://{}/mcp", client.local_addr().unwrap());
    std::mem::forget((listener, client));
    url
}

pub fn http(status: u16, body: &str) -> String {
    format!(
        "HTTP/1.1 {status} Status\r\nContent-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    )
}

pub fn result(request: &Value, result: Value) -> String {
    http(200, &json!({ "jsonrpc": "2.0", "id": request["id"], "result": result }).to_string())
}

pub fn error(request: &Value, code: i64) -> String {
    http(200, &json!({ "jsonrpc": "2.0", "id": request["id"], "error": { "code": code, "message": "No" } }).to_string())
}

pub fn redirect(place: &str) -> String {
    format!("HTTP/1.1 307 Moved\r\nLocation: {place}\r\nContent-Length: 0\r\n\r\n")
}

pub fn event_stream(events: &str) -> String {
    format!("HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n{events}")
}
