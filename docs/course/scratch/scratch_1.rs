//! Step 1: the health check.

use serde_json::json;
use tiny_http::{Header, Request, Response, Server};

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// All that the server knows. The loop owns it, so it needs no lock.
struct Shop {}

fn main() -> Result<(), Failure> {
    env_logger::init_from_env(env_logger::Env::new().default_filter_or("info"));
    let port = std::env::args().skip_while(|word| word != "--port").nth(1);
    let server = Server::http(format!("127.0.0.1:{}", port.as_deref().unwrap_or("5001")))?;
    let mut shop = load_shop()?;
    log::info!("MCP at http://{}/mcp", server.server_addr());

    for mut request in server.incoming_requests() {
        let (status, body) = route(&mut shop, &mut request);
        log::info!("{} {:?} {status}", request.method(), request.url());
        let json = Header::from_bytes("Content-Type", "application/json").expect("it is ASCII");
        let response = Response::from_string(body).with_status_code(status).with_header(json);
        if let Err(error) = request.respond(response) {
            log::warn!("the client has gone: {error}");
        }
    }
    Ok(())
}

/// The HTTP status and the body for a request.
fn route(shop: &mut Shop, request: &mut Request) -> (u16, String) {
    // Only a browser sends Origin, and no web page has any business here.
    if request.headers().iter().any(|header| header.field.equiv("Origin")) {
        return (403, String::new());
    }
    let path = request.url();
    if path == "/" || path == "/health" {
        (200, json!({ "status": "healthy", "server": "Scratch" }).to_string())
    } else if path != "/mcp" {
        (404, String::new())
    } else if request.method().as_str() != "POST" {
        (405, String::new())
    } else {
        answer(shop, request)
    }
}

fn answer(_shop: &mut Shop, _request: &mut Request) -> (u16, String) {
    (501, String::new())
}

fn load_shop() -> Result<Shop, Failure> {
    Ok(Shop {})
}
