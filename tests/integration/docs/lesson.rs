//! The lesson's four requests and three extensions, exactly as a class types them.

use crate::support::*;
use std::fs;

const INITIALIZE: &str = r#"{"jsonrpc":"2.0","id":"init-001","method":"initialize","params":{"protocolVersion":"2024-11-05","capabilities":{},"clientInfo":{"name":"WorkshopClient","version":"1.0.0"}}}"#;
const LIST: &str = r#"{"jsonrpc":"2.0","id":"list-001","method":"resources/list","params":{}}"#;
const CUSTOMERS: &str = r#"{"jsonrpc":"2.0","id":"read-001","method":"resources/read","params":{"uri":"mcp://customers"}}"#;
const PRODUCTS: &str = r#"{"jsonrpc":"2.0","id":"read-002","method":"resources/read","params":{"uri":"mcp://products"}}"#;

#[test]
fn health() {
    let server = Folder::sample().serve();
    for line in ["GET /", "GET /health"] {
        let mut health = server.http(line, &[], "").json();
        let timestamp = health["timestamp"].take().as_str().unwrap().replace(char::is_numeric, "0");
        assert_eq!(timestamp, "0000-00-00T00:00:00.000Z");
        assert_eq!(
            health,
            json!({ "status": "healthy", "server": "Exercise1Server", "version": "1.0.0", "timestamp": null })
        );
    }
}

#[test]
fn the_four_requests() {
    let server = Folder::sample().serve();
    let reply = server.post(INITIALIZE);
    assert_eq!(reply.header("Content-Type"), Some("application/json; charset=utf-8"));
    assert_eq!(reply.header("Mcp-Session-Id").unwrap().len(), 32);
    let reply = reply.json();
    assert_eq!(
        (&reply["id"], &reply["result"]["protocolVersion"]),
        (&json!("init-001"), &json!("2024-11-05"))
    );
    assert_eq!(reply["result"]["serverInfo"]["name"], "Exercise1Server");
    assert!(
        reply["result"]["capabilities"]["resources"].is_object()
            && reply["result"]["capabilities"]["tools"].is_object()
    );

    let resources = json!([
        { "uri": "mcp://customers", "name": "Customers Database", "description": "Lista completa de clientes registrados", "mimeType": "application/json" },
        { "uri": "mcp://products", "name": "Products Catalog", "description": "Catálogo de productos disponibles", "mimeType": "application/json" },
    ]);
    assert_eq!(
        server.post(LIST).json(),
        json!({ "jsonrpc": "2.0", "id": "list-001", "result": { "resources": resources } })
    );

    for (request, name, count) in [(CUSTOMERS, "customers", 15), (PRODUCTS, "products", 12)] {
        let text = fs::read_to_string(server.folder.path(&format!("data/{name}.json"))).unwrap();
        let result = &server.post(request).json()["result"];
        assert_eq!(
            result["contents"],
            json!([{ "uri": format!("mcp://{name}"), "mimeType": "application/json", "text": text }])
        );
        assert_eq!(result["metadata"]["count"], count);
        assert!(result["metadata"]["timestamp"].as_str().unwrap().ends_with('Z'));
    }
}

#[test]
fn initialize_comes_first_for_bare_requests_only() {
    let server = Folder::sample().serve();
    server.post(CUSTOMERS).assert_error(200, -32603, &["initialize"]);
    server.post(request("tools/call", json!({ "name": "describe_data" }))).assert_error(
        200,
        -32603,
        &["initialize"],
    );
    assert!(server.post(LIST).json()["result"].is_object());
    for header in [VERSION, "Mcp-Session-Id: from-before-a-restart"] {
        assert_eq!(contents(&server.post_with(&[header], CUSTOMERS).json())[0]["id"], 1);
    }
    let sessions = [server.initialize(), server.initialize()];
    assert_ne!(sessions[0].header("Mcp-Session-Id"), sessions[1].header("Mcp-Session-Id"));
    assert_eq!(contents(&server.post(CUSTOMERS).json())[0]["id"], 1);
}

#[test]
fn null_params_are_absent_params() {
    let server = Folder::sample().serve();
    assert_eq!(
        server.call("resources/list", Value::Null)["result"],
        server.post(LIST).json()["result"]
    );
}

#[test]
fn orders_appear_when_copied_in() {
    let server = Folder::sample().serve();
    fs::copy(
        server.folder.path("data/extensions/orders.json"),
        server.folder.path("data/orders.json"),
    )
    .unwrap();
    eventually("orders are served", || {
        server.read("mcp://orders")["result"]["metadata"]["count"] == 24
    });
    assert_eq!(server.uris(), json!(["mcp://customers", "mcp://orders", "mcp://products"]));
}

#[test]
fn orders_appear_from_a_second_path_under_the_first_catalog() {
    let server = Folder::sample().serve_with(command(&["data", "data/extensions"]));
    assert_eq!(server.post(LIST).json()["result"]["resources"][1]["name"], "Orders History");
}

#[test]
fn extra_parameters_filter() {
    let server = Folder::sample().serve();
    for (table, key, value, ids) in [
        ("customers", "country", json!("España"), json!([1, 5, 8, 12])),
        ("customers", "Country", json!("espana"), json!([1, 5, 8, 12])),
        ("customers", "country", json!("ESPAN\u{303}A"), json!([1, 5, 8, 12])),
        ("customers", "country", json!("Atlantis"), json!([])),
        ("customers", "id", json!(3), json!([3])),
        ("products", "inStock", json!(false), json!([4, 8, 12])),
        ("products", "price", json!(19.9), json!([2])),
    ] {
        let reply =
            server.call("resources/read", json!({ "uri": format!("mcp://{table}"), key: value }));
        assert_eq!(pluck(&contents(&reply), "id"), ids, "{key}={value}");
        assert_eq!(reply["result"]["metadata"]["count"], ids.as_array().unwrap().len());
    }
}

#[test]
fn empty_and_unknown_parameters_filter_nothing() {
    let server = Folder::sample().serve();
    let reply = server.call("resources/read", json!({ "uri": "mcp://customers", "country": "", "name": null, "pais": "Chile", "_meta": {} }));
    assert_eq!(reply["result"]["metadata"]["count"], 15);
    assert_eq!(reply["result"]["metadata"]["ignored"], json!(["country", "name", "pais"]));
    assert_error(
        &server.call("resources/read", json!({ "uri": "mcp://customers", "id": "one" })),
        -32602,
        &["'id'", "number"],
    );
}

#[test]
fn the_sample_orders_agree_with_customers_and_prices() {
    let folder = Folder::with_orders();
    let (customers, products) = (folder.json("customers.json"), folder.json("products.json"));
    let cents = |amount: &Value| (amount.as_f64().unwrap() * 100.0).round() as i64;
    for order in folder.json("orders.json").as_array().unwrap() {
        let find = |table: &Value, key| {
            table.as_array().unwrap().iter().find(|r| r["id"] == order[key]).unwrap().clone()
        };
        assert_eq!(
            cents(&order["totalAmount"]),
            cents(&find(&products, "productId")["price"]) * order["quantity"].as_i64().unwrap()
        );
        assert!(find(&customers, "customerId")["created"].as_str() < order["orderDate"].as_str());
    }
}
