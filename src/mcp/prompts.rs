//! Prompts: ready-made requests that a person picks from a host's menu.
//!
//! ```text
//! → {"method":"prompts/get","params":{"name":"explore_table","arguments":{"table":"orders"}}}
//! ← {"result":{"messages":[{"role":"user","content":{"type":"text","text":"…"}}]}}
//! ```

use super::{Handler, Registered, Server, handler_error, look_up, register};
use crate::Result;
use crate::api::{Arg, Args, Content, declare};
use crate::data::Data;
use crate::json::Json;
use crate::rpc::{INVALID_PARAMS, Request, RpcError};

/// A prompt that you registered. Its methods declare the arguments.
pub struct Prompt {
    name: String,
    description: String,
    pub(super) args: Vec<Arg>,
    handler: Handler,
}

impl Server {
    pub(super) fn list_prompts(&self) -> Json {
        Json::object().with_json("prompts", Json::array(self.prompts.iter().map(Prompt::describe)))
    }

    pub(super) fn get_prompt(&mut self, request: &Request) -> Result<Json, RpcError> {
        let prompt = look_up(&mut self.prompts, "prompt", request.text(&["name"])?)?;
        let args = Args::check(&prompt.args, request.object("arguments")?)
            .map_err(RpcError::invalid_params)?;
        let content =
            (prompt.handler)(&self.data, &args).map_err(|e| handler_error(&e, INVALID_PARAMS))?;
        let as_message = |block| Json::object().with("role", "user").with("content", &block);
        let messages = Json::array(content.into_blocks().into_iter().map(as_message));
        Ok(Json::object().with("description", &prompt.description).with_json("messages", messages))
    }

    /// Registers a prompt. Each part of the [`Content`] becomes one message from the user.
    ///
    /// ```
    /// # let mut server = mcp_aula::Server::new("Shop");
    /// server
    ///     .prompt("advert", "Write an advert for a product", |_data, args| {
    ///         Ok(format!("Write a two-line advert for {}.", args.text("product")?))
    ///     })
    ///     .text_arg("product", "The product's name");
    /// ```
    pub fn prompt<C: Into<Content>>(
        &mut self,
        name: &str,
        description: &str,
        mut handler: impl FnMut(&Data, &Args) -> Result<C> + 'static,
    ) -> &mut Prompt {
        let handler = Box::new(move |data: &Data, args: &Args| handler(data, args).map(C::into));
        let (name, description) = (name.to_owned(), description.to_owned());
        register(&mut self.prompts, Prompt { name, description, args: Vec::new(), handler })
    }
}

impl Prompt {
    /// Declares any argument. Hosts send text, which is converted to the declared type.
    pub fn arg(&mut self, arg: Arg) -> &mut Self {
        declare(&mut self.args, arg);
        self
    }

    /// Declares a required text.
    pub fn text_arg(&mut self, name: &str, description: &str) -> &mut Self {
        self.arg(Arg::text(name, description))
    }

    fn describe(&self) -> Json {
        let arguments = self.args.iter().map(|arg| {
            let named =
                Json::object().with("name", &arg.name).with("description", &arg.description);
            named.with("required", &arg.required)
        });
        let named = Json::object().with("name", &self.name).with("description", &self.description);
        named.with_json("arguments", Json::array(arguments))
    }
}

impl Registered for Prompt {
    fn key(&self) -> &str {
        &self.name
    }
}
