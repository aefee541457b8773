//! Prompts: ready-made requests that a person picks from a host's menu.
//!
//! ```text
//! → {"method":"prompts/get","params":{"name":"explore_table","arguments":{"table":"orders"}}}
//! ← {"result":{"messages":[{"role":"user","content":{"type":"text","text":"…"}}]}}
//! ```

use crate::api::Args;
use crate::mcp::Server;
use crate::mcp::caller::Outbox;
use crate::mcp::incoming::{Incoming, handler_error, position_of};
use crate::mcp::reply::Reply;
use crate::mcp::run_handler::{self, HandlerOf, Turn};
use crate::protocol::errors::{INVALID_PARAMS, RpcError};
use crate::protocol::messages::{PromptMessage, PromptResult};

pub fn get(
    server: &mut Server,
    incoming: &Incoming,
    outbox: &mut dyn Outbox,
) -> Result<Reply, RpcError> {
    let index = position_of(
        "prompt",
        incoming.text(&["name"])?,
        server.prompts.iter().map(|prompt| &prompt.name),
    )?;
    let prompt = &server.prompts[index];
    incoming.require_scopes(&prompt.scopes)?;
    let args = Args::check(&prompt.args, incoming.object("arguments")?)
        .map_err(RpcError::invalid_params)?;
    let description = Some(prompt.description.clone());
    let content = match run_handler::run(server, HandlerOf::Prompt(index), &args, incoming, outbox)?
    {
        Turn::Done(result) => result.map_err(|error| handler_error(&error, INVALID_PARAMS))?,
        Turn::Asked(reply) => return Ok(reply),
    };
    let messages = content
        .into_blocks()
        .into_iter()
        .map(|content| PromptMessage { role: "user".to_owned(), content });
    let result = PromptResult { description, messages: messages.collect() };
    incoming.reply(server, result)
}
