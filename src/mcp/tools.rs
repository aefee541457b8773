//! Tools: functions that a model calls.
//!
//! ```text
//! → {"method":"tools/call","params":{"name":"describe_data","arguments":{"table":"orders"}}}
//! ← {"result":{"content":[{"type":"text","text":"{…}"}],"structuredContent":{…},"isError":false}}
//! ```

use super::{Handler, Registered, Server, look_up, register};
use crate::Result;
use crate::api::{Arg, Args, Content, declare, object_schema};
use crate::data::{Data, Problem};
use crate::json::Json;
use crate::rpc::{INTERNAL_ERROR, Request, RpcError};
use serde_json::json;

/// A tool that you registered. Its methods declare the arguments.
pub struct Tool {
    name: String,
    description: String,
    args: Vec<Arg>,
    read_only: bool,
    handler: Handler,
}

impl Server {
    pub(super) fn list_tools(&self) -> Json {
        Json::object().with_json("tools", Json::array(self.tools.iter().map(Tool::describe)))
    }

    pub(super) fn call_tool(&mut self, request: &Request) -> Result<Json, RpcError> {
        let tool = look_up(&mut self.tools, "tool", request.text(&["name"])?)?;
        let args = Args::check(&tool.args, request.object("arguments")?).map_err(Into::into);
        let (content, is_error) = match args.and_then(|args| (tool.handler)(&self.data, &args)) {
            Ok(content) => (content, false),
            Err(error) if error.is::<Problem>() => {
                return Err(RpcError::new(INTERNAL_ERROR, error));
            }
            // As a result and not a protocol error, so that the model reads it and tries again.
            Err(error) => (Content::text(error.to_string()), true),
        };
        let structured = content.structured();
        let result = Json::object().with("content", &content.into_blocks());
        Ok(result.with_some("structuredContent", structured).with("isError", &is_error))
    }

    /// Registers a tool. The description is all that a model knows of it, so say when to use it.
    ///
    /// The handler runs only if the arguments fit their declarations. It returns anything that
    /// converts to [`Content`], or an error whose text the model gets to read.
    ///
    /// ```
    /// # let mut server = mcp_aula::Server::new("Shop");
    /// server
    ///     .tool("add_tax", "Add 21% tax to a price", |_data, args| {
    ///         Ok(mcp_aula::json!({ "total": args.number("price")? * 1.21 }))
    ///     })
    ///     .number_arg("price", "The price before tax")
    ///     .read_only();
    /// ```
    pub fn tool<C: Into<Content>>(
        &mut self,
        name: &str,
        description: &str,
        mut handler: impl FnMut(&Data, &Args) -> Result<C> + 'static,
    ) -> &mut Tool {
        let tool = Tool {
            name: name.to_owned(),
            description: description.to_owned(),
            args: Vec::new(),
            read_only: false,
            handler: Box::new(move |data, args| handler(data, args).map(C::into)),
        };
        register(&mut self.tools, tool)
    }
}

impl Tool {
    /// Declares any argument. This one declaration gives its schema and its validation.
    pub fn arg(&mut self, arg: Arg) -> &mut Self {
        declare(&mut self.args, arg);
        self
    }

    /// Declares several arguments.
    pub fn args(&mut self, args: impl IntoIterator<Item = Arg>) -> &mut Self {
        args.into_iter().fold(self, Self::arg)
    }

    /// Declares a required text.
    pub fn text_arg(&mut self, name: &str, description: &str) -> &mut Self {
        self.arg(Arg::text(name, description))
    }

    /// Declares a required whole number.
    pub fn integer_arg(&mut self, name: &str, description: &str) -> &mut Self {
        self.arg(Arg::integer(name, description))
    }

    /// Declares a required number.
    pub fn number_arg(&mut self, name: &str, description: &str) -> &mut Self {
        self.arg(Arg::number(name, description))
    }

    /// Declares a required true or false.
    pub fn boolean_arg(&mut self, name: &str, description: &str) -> &mut Self {
        self.arg(Arg::boolean(name, description))
    }

    /// Tells hosts that the tool only reads this server's data, so they need not ask the user first.
    pub fn read_only(&mut self) -> &mut Self {
        self.read_only = true;
        self
    }

    fn describe(&self) -> Json {
        let annotations = json!({ "readOnlyHint": true, "openWorldHint": false });
        Json::object()
            .with("name", &self.name)
            .with("description", &self.description)
            .with_json("inputSchema", object_schema(&self.args))
            .with_some("annotations", self.read_only.then_some(annotations))
    }
}

impl Registered for Tool {
    fn key(&self) -> &str {
        &self.name
    }
}
