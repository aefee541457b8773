//! What the page asks of the server, beyond MCP.
//!
//! MCP reads a resource whole, which is too much for a page when a file has 200,000 records. These
//! give a table a page at a time, on any server, and under the caller's scopes.

use crate::api::{Content, User, scopes_of};
use crate::data::{Data, FileText, uri_of};
use crate::mcp::Server;
use crate::text::encoding::form_value;
use crate::text::explanation::explain;
use serde_json::{Value, json};

const PAGE_ARGUMENTS: [&str; 5] = ["table", "search", "sort", "descending", "offset"];

/// Describes the server to the page, which asks every second. It also answers somebody with no
/// valid token, and `caller` is then `None`.
pub fn about(
    server: &Server,
    run: &str,
    has_shared_token: bool,
    caller: Option<Option<&User>>,
) -> Value {
    let scopes = scopes_of(caller.flatten());
    let routes = server.routes.iter().filter(|route| {
        (caller.is_some() || !has_shared_token) && route.scopes.iter().all(|s| scopes.contains(s))
    });
    let routes: Vec<_> = routes.map(|route| format!("{} {}", route.method, route.path)).collect();
    let data = server.database.for_caller(scopes);
    let is_admitted = caller.is_some();
    let data_version = if is_admitted { Some(format!("{:x}", data.version())) } else { None };
    let skipped = if is_admitted { data.about_spreadsheets() } else { None };
    json!({
        "run": run,
        "needsToken": has_shared_token || server.authenticator.is_some(),
        "isAdmitted": is_admitted,
        "user": caller.flatten().map(|user| &user.name),
        "routes": routes,
        "dataVersion": data_version,
        "skipped": skipped.map(|note| json!({ "text": note.text(), "explanation": note })),
        "isSample": data.is_sample(),
        "hasSpareOrders": data.has_spare_orders(),
        "isRunByCargo": std::env::var_os("CARGO").is_some(),
    })
}

/// Describes the table in `?table=` as `describe_data` does, and says whether its file holds
/// anything else.
pub fn fields(server: &Server, data: &Data, query: &str) -> crate::Result<Content> {
    let name = table_in(server, query)?;
    let source = data.source(&name)?;
    let described = data.describe(Some(&name))?;
    let length = |text: &FileText| text.value().0.len();
    let is_whole_file =
        source.table().is_ok_and(|table| length(&table.text) == length(&source.document.text));
    // The page describes a file in its own language, unless the catalog has a description.
    let file_name = data.file_name_if_undescribed(&name);
    Content::json(
        &json!({ "isWholeFile": is_whole_file, "fileName": file_name, "tables": described.parse::<Value>()?["tables"] }),
    )
}

/// Gives one page of records as `query_records` does, for
/// `?table=&search=&sort=&descending=&offset=&readAs=`.
pub fn records(server: &Server, data: &Data, query: &str) -> crate::Result<Content> {
    table_in(server, query)?;
    let given = |name| Some((name, form_value(query, name)?));
    let mut arguments: Value = PAGE_ARGUMENTS.into_iter().filter_map(given).collect();
    if let Some(readings) = form_value(query, "readAs") {
        arguments["readAs"] = serde_json::from_str(&readings)?;
    }
    data.browse(&arguments)
}

fn table_in(server: &Server, query: &str) -> crate::Result<String> {
    let table = form_value(query, "table")
        .ok_or_else(|| explain!("name-a-table", "Name a table, as in ?table=customers."))?;
    match server.resource_at(&uri_of(&table)) {
        Some(_) => Err(explain!(
            "served-by-handler",
            "A handler serves this resource. Read it with resources/read."
        )
        .into()),
        None => Ok(table),
    }
}

/// Gives the command that starts this same server on stdio, for a host's settings.
pub fn command(server: &Server) -> Value {
    let mut words = vec![std::env::current_exe().unwrap_or_default(), "--stdio".into()];
    if std::env::args_os().any(|word| word.to_string_lossy().starts_with("--name")) {
        words.push(format!("--name={}", server.name).into());
    }
    for path in server.data_paths.iter().flatten() {
        words.push(std::path::absolute(path).unwrap_or_default());
    }
    words.iter().map(|word| word.to_string_lossy()).collect()
}
