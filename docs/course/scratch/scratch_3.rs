//! Step 3: `initialize`.

use serde_json::{Value, json};
use tiny_http::{Header, Request, Response, Server};

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// A JSON-RPC error: its code and its message.
type RpcError = (i32, String);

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

/// Opens the JSON-RPC envelope, and puts the reply in another.
fn answer(shop: &mut Shop, request: &mut Request) -> (u16, String) {
    let Ok(message) = serde_json::from_reader::<_, Value>(request.as_reader()) else {
        return (400, reply(&Value::Null, Err((-32700, "The body is not JSON".into()))));
    };
    let Some(method) = message["method"].as_str() else {
        return (400, reply(&message["id"], Err((-32600, "The request has no method".into()))));
    };
    log::info!("{method:?} id={}", message["id"]);
    // A message with no id is a notification, and gets no reply.
    let Some(id) = message.get("id") else { return (202, String::new()) };
    (200, reply(id, handle(shop, method, &message["params"])))
}

fn reply(id: &Value, outcome: Result<Value, RpcError>) -> String {
    let mut reply = json!({ "jsonrpc": "2.0", "id": id });
    match outcome {
        Ok(result) => reply["result"] = result,
        Err((code, message)) => reply["error"] = json!({ "code": code, "message": message }),
    }
    reply.to_string()
}

fn handle(_shop: &mut Shop, method: &str, params: &Value) -> Result<Value, RpcError> {
    match method {
        "ping" => Ok(json!({})),
        "initialize" => Ok(initialize(params)),
        _ => Err((-32601, format!("Unknown method {method}"))),
    }
}

/// Agrees to the client's revision if we know it, and otherwise offers our latest.
fn initialize(params: &Value) -> Value {
    let known = ["2025-11-25", "2025-06-18", "2024-11-05"];
    let wanted = known.into_iter().find(|known| params["protocolVersion"] == *known);
    json!({
        "protocolVersion": wanted.unwrap_or(known[0]),
        "capabilities": { "resources": {} },
        "serverInfo": { "name": "Scratch", "version": "1.0.0" },
    })
}

fn load_shop() -> Result<Shop, Failure> {
    Ok(Shop {})
}
