//! Tools: functions that a model calls.
//!
//! ```text
//! → {"method":"tools/call","params":{"name":"describe_data","arguments":{"table":"orders"}}}
//! ← {"result":{"content":[{"type":"text","text":"{…}"}],"structuredContent":{…},"isError":false}}
//! ```

use crate::api::{Args, Content, Tool};
use crate::mcp::Server;
use crate::mcp::caller::Outbox;
use crate::mcp::incoming::{Incoming, position_of, protocol_error};
use crate::mcp::reply::Reply;
use crate::mcp::run_handler::{self, Turn};
use crate::protocol::errors::RpcError;
use crate::protocol::messages::ToolResult;

pub fn list(server: &Server, incoming: &Incoming) -> Result<Reply, RpcError> {
    incoming.reply_with_list(server, "tools", server.tools.iter().map(Tool::info).collect())
}

pub fn call(
    server: &mut Server,
    incoming: &Incoming,
    outbox: &mut dyn Outbox,
) -> Result<Reply, RpcError> {
    incoming.require_handshake(server)?;
    if incoming.resumed.is_none() {
        server.clients.rate_limit.count(incoming.caller)?;
    }
    let index =
        position_of("tool", incoming.text(&["name"])?, server.tools.iter().map(|tool| &tool.name))?;
    let tool = &mut server.tools[index];
    incoming.require_scopes(&tool.scopes)?;
    let turn = match Args::check(&tool.args, incoming.object("arguments")?) {
        Ok(args) => {
            run_handler::run(&mut tool.handler, &args, &mut server.clients, incoming, outbox)?
        }
        Err(message) => Turn::Done(Err(message.into())),
    };
    if !tool.read_only {
        // It may have written a file by itself.
        server.database.look_if_cheap();
    }
    let (content, is_error) = match turn {
        Turn::Asks(questions) => return run_handler::ask(server, incoming, outbox, questions),
        Turn::Done(Ok(content)) => (content, false),
        Turn::Done(Err(error)) => match protocol_error(&error) {
            Some(error) => return Err(error),
            // As a result and not a protocol error, so that the model reads it and tries again.
            None => (Content::text(error.to_string()), true),
        },
    };
    let result = ToolResult {
        structured_content: content.structured(),
        content: content.into_blocks(),
        is_error: Some(is_error),
    };
    let mut reply = incoming.reply(server, result)?;
    reply.summary.is_tool_error = is_error;
    Ok(reply)
}
