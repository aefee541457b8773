//! The server from scratch, with a tool, a prompt and stdio too.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tiny_http::{Header, Request, Response, Server};

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// A JSON-RPC error: its code and its message.
type RpcError = (i32, String);

#[derive(Deserialize, Serialize)]
struct Customer {
    id: i64,
    name: String,
    email: String,
    country: String,
    created: String,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Product {
    id: i64,
    name: String,
    price: f64,
    category: String,
    in_stock: bool,
}

/// All that the server knows. The loop owns it, so it needs no lock.
struct Shop {
    customers: Vec<Customer>,
    products: Vec<Product>,
}

fn main() -> Result<(), Failure> {
    env_logger::init_from_env(env_logger::Env::new().default_filter_or("info"));
    let mut shop = load_shop()?;
    if std::env::args().any(|word| word == "--stdio") {
        return serve_stdio(&mut shop);
    }
    let port = std::env::args().skip_while(|word| word != "--port").nth(1);
    let server = Server::http(format!("127.0.0.1:{}", port.as_deref().unwrap_or("5001")))?;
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

fn answer(shop: &mut Shop, request: &mut Request) -> (u16, String) {
    answer_message(shop, request.as_reader())
}

fn reply(id: &Value, outcome: Result<Value, RpcError>) -> String {
    let mut reply = json!({ "jsonrpc": "2.0", "id": id });
    match outcome {
        Ok(result) => reply["result"] = result,
        Err((code, message)) => reply["error"] = json!({ "code": code, "message": message }),
    }
    reply.to_string()
}

fn handle(shop: &mut Shop, method: &str, params: &Value) -> Result<Value, RpcError> {
    match method {
        "ping" => Ok(json!({})),
        "initialize" => Ok(initialize(params)),
        "resources/list" => Ok(list_resources()),
        "resources/read" => read_resource(shop, params),
        "tools/list" => Ok(list_tools()),
        "tools/call" => call_tool(shop, params),
        "prompts/list" => Ok(list_prompts()),
        "prompts/get" => get_prompt(params),
        _ => Err((-32601, format!("Unknown method {method}"))),
    }
}

/// Agrees to the client's revision if we know it, and otherwise offers our latest.
fn initialize(params: &Value) -> Value {
    let known = ["2025-11-25", "2025-06-18", "2024-11-05"];
    let wanted = known.into_iter().find(|known| params["protocolVersion"] == *known);
    json!({
        "protocolVersion": wanted.unwrap_or(known[0]),
        "capabilities": { "resources": {}, "tools": {}, "prompts": {} },
        "serverInfo": { "name": "Scratch", "version": "1.0.0" },
    })
}

fn list_resources() -> Value {
    json!({ "resources": [
        { "uri": "mcp://customers", "name": "Customers", "mimeType": "application/json" },
        { "uri": "mcp://products", "name": "Products", "mimeType": "application/json" },
    ] })
}

fn read_resource(shop: &Shop, params: &Value) -> Result<Value, RpcError> {
    let uri = params["uri"].as_str().ok_or((-32602, "params.uri is missing".into()))?;
    let records = match uri {
        "mcp://customers" => json!(shop.customers),
        "mcp://products" => json!(shop.products),
        _ => return Err((-32002, format!("Unknown resource {uri}"))),
    };
    // A resource holds text, so the JSON travels inside a string.
    let text = records.to_string();
    Ok(json!({ "contents": [{ "uri": uri, "mimeType": "application/json", "text": text }] }))
}

fn load_shop() -> Result<Shop, Failure> {
    Ok(Shop { customers: load("customers")?, products: load("products")? })
}

fn load<T: DeserializeOwned>(name: &str) -> Result<Vec<T>, Failure> {
    // A host starts the server in another folder, so the path must be absolute.
    let path = format!("{}/data/{name}.json", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(&path).map_err(|error| format!("{path}: {error}"))?;
    // Some Windows editors put an invisible mark at the start.
    let json = text.trim_start_matches('\u{feff}');
    Ok(serde_json::from_str(json).map_err(|error| format!("{path}: {error}"))?)
}

fn list_tools() -> Value {
    json!({ "tools": [{
        "name": "count_customers",
        "description": "Count the customers who live in a country",
        "inputSchema": {
            "type": "object",
            "properties": { "country": { "type": "string", "description": "Such as Chile" } },
            "required": ["country"],
        },
    }] })
}

fn call_tool(shop: &Shop, params: &Value) -> Result<Value, RpcError> {
    if params["name"] != "count_customers" {
        return Err((-32602, format!("Unknown tool {}", params["name"])));
    }
    let Some(country) = params["arguments"]["country"].as_str() else {
        return Ok(tool_result("Send a country, such as Chile.", true));
    };
    let count = shop.customers.iter().filter(|customer| customer.country == country).count();
    Ok(tool_result(&format!("Customers in {country}: {count}"), false))
}

fn tool_result(text: &str, is_error: bool) -> Value {
    json!({ "content": [{ "type": "text", "text": text }], "isError": is_error })
}

fn list_prompts() -> Value {
    json!({ "prompts": [{
        "name": "advert",
        "description": "Write an advert for a product",
        "arguments": [{ "name": "product", "required": true }],
    }] })
}

fn get_prompt(params: &Value) -> Result<Value, RpcError> {
    if params["name"] != "advert" {
        return Err((-32602, format!("Unknown prompt {}", params["name"])));
    }
    let Some(product) = params["arguments"]["product"].as_str() else {
        return Err((-32602, "The argument product is missing".into()));
    };
    let text = format!("Write a two-line advert for {product}.");
    Ok(json!({ "messages": [{ "role": "user", "content": { "type": "text", "text": text } }] }))
}

/// Each line of stdin is one message, and each reply is one line of stdout.
fn serve_stdio(shop: &mut Shop) -> Result<(), Failure> {
    for line in std::io::stdin().lines() {
        let (_status, reply) = answer_message(shop, line?.as_bytes());
        if !reply.is_empty() {
            println!("{reply}");
        }
    }
    Ok(())
}

/// Opens the JSON-RPC envelope, and puts the reply in another.
fn answer_message(shop: &mut Shop, source: impl std::io::Read) -> (u16, String) {
    let Ok(message) = serde_json::from_reader::<_, Value>(source) else {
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
