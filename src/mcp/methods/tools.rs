//! Tools: functions that a model calls.
//!
//! ```text
//! → {"method":"tools/call","params":{"name":"describe_data","arguments":{"table":"orders"}}}
//! ← {"result":{"content":[{"type":"text","text":"{…}"}],"structuredContent":{…},"isError":false}}
//! ```

use crate::api::{Args, Content};
use crate::data::{MissingScope, explanation_of};
use crate::mcp::Server;
use crate::mcp::caller::Outbox;
use crate::mcp::incoming::{Incoming, forbidden, position_of};
use crate::mcp::reply::Reply;
use crate::mcp::revision::ResultKind;
use crate::mcp::run_handler::{self, HandlerOf, Turn};
use crate::protocol::errors::RpcError;
use crate::protocol::messages::ToolResult;
use crate::text::encoding::to_json;

pub fn call(
    server: &mut Server,
    incoming: &Incoming,
    outbox: &mut dyn Outbox,
) -> Result<Reply, RpcError> {
    incoming.require_handshake(server)?;
    if incoming.resumed.is_none() {
        server.clients.rate_limit.count(incoming.caller)?;
    }
    let names = server.tools.iter().map(|tool| &tool.name);
    // MCP requires a JSON-RPC error for an unknown tool.
    let index = position_of("tool", incoming.text(&["name"])?, names)?;
    let tool = &server.tools[index];
    incoming.require_scopes(&tool.scopes)?;

    // MCP requires a server to check the arguments, since a model may send anything.
    let turn = match Args::check(&tool.args, incoming.object("arguments")?) {
        Ok(args) => run_handler::run(server, HandlerOf::Tool(index), &args, incoming, outbox)?,
        Err(message) => Turn::Done(Err(message.into())),
    };
    if !server.tools[index].read_only {
        // The tool may have written a file with `std::fs`, so the server reloads what has changed.
        server.database.reload_if_cheap();
    }
    let outcome = match turn {
        Turn::Asked(reply) => return Ok(reply),
        Turn::Done(outcome) => outcome,
    };
    let outcome =
        outcome.and_then(|content| Ok((server.tools[index].structured(&content)?, content)));
    let is_error = outcome.is_err();
    let (structured_content, content) = match outcome {
        Ok(both) => both,
        Err(error) => match error.downcast_ref::<MissingScope>() {
            Some(missing) => return Err(forbidden(missing)),
            // MCP sends a tool's failure as a result, so that the model reads it and can try again.
            None => (
                None,
                Content::text(error.to_string())
                    .with_notes(explanation_of(&error).into_iter().collect()),
            ),
        },
    };
    let notes = content.notes();
    let result =
        ToolResult { structured_content, content: content.into_blocks(), is_error: Some(is_error) };
    let response = incoming.response(ResultKind::Plain, server, result, &notes);
    let mut reply = Reply::answered(to_json(&response).into());
    reply.summary.is_tool_error = is_error;
    Ok(reply)
}
