//! Resources: data that a client reads by its URI.
//!
//! ```text
//! → {"method":"resources/read","params":{"uri":"mcp://customers"}}
//! ← {"result":{"contents":[{"uri":"mcp://customers","mimeType":"application/json","text":"[…]"}]}}
//! ```

use super::uri::Template;
use super::{Handler, Registered, Server, files, handler_error, register};
use crate::api::{Arg, Args, Content, declare};
use crate::data::Data;
use crate::json::Json;
use crate::quoting::{list, quote};
use crate::rpc::{INTERNAL_ERROR, Request, RpcError};
use crate::{Result, timestamp};
use serde_json::{Value, json};

pub const RESOURCE_NOT_FOUND: i32 = -32002;

/// A resource or template that you registered. Its methods add to what a client sees of it.
pub struct Resource {
    pub(super) template: Template,
    pub(super) args: Vec<Arg>,
    name: String,
    description: String,
    mime_type: Option<String>,
    handler: Handler,
}

impl Server {
    pub(super) fn read_resource(&mut self, request: &Request) -> Result<Json, RpcError> {
        let uri = request.text(&["uri"])?;
        if let Some((index, values)) = self.registered_at(uri) {
            return self.resources[index].read(&self.data, uri, &values);
        }
        files::read(&self.data, uri, &request.params)?.ok_or_else(|| self.unknown_resource(uri))
    }

    pub(super) fn list_resources(&self) -> Json {
        let files =
            self.data.listing().into_iter().filter(|file| self.registered_at(&file.uri).is_none());
        let registered = self.resources.iter().filter(|resource| resource.is_fixed());
        let all =
            files.map(files::describe).chain(registered.map(|resource| resource.describe("uri")));
        Json::object().with_json("resources", Json::array(all))
    }

    pub(super) fn list_templates(&self) -> Json {
        let registered = self.resources.iter().filter(|resource| !resource.is_fixed());
        let all =
            files::templates().chain(registered.map(|resource| resource.describe("uriTemplate")));
        Json::object().with_json("resourceTemplates", Json::array(all))
    }

    /// Registers a resource: something with a fixed URI, made anew for each read.
    ///
    /// ```
    /// # let mut server = mcp_aula::Server::new("Shop");
    /// server.resource("shop://hours", "When the shop is open", |_data| Ok("9:00 to 18:00"));
    /// ```
    pub fn resource<C: Into<Content>>(
        &mut self,
        uri: &str,
        description: &str,
        mut handler: impl FnMut(&Data) -> Result<C> + 'static,
    ) -> &mut Resource {
        self.template(uri, description, move |data, _| handler(data))
    }

    /// Registers a template: a family of resources. Each `{name}` in the URI matches some text
    /// without a slash, and becomes an argument. An error from the handler tells the client that
    /// there is no such resource.
    ///
    /// ```
    /// # let mut server = mcp_aula::Server::new("Shop");
    /// server.template("shop://greeting/{name}", "A greeting for anyone", |_data, args| {
    ///     Ok(format!("¡Hola, {}!", args.text("name")?))
    /// });
    /// ```
    ///
    /// # Panics
    ///
    /// If the URI has braces around anything but a plain name, as in `{+path}` or `{?query}`.
    pub fn template<C: Into<Content>>(
        &mut self,
        uri_template: &str,
        description: &str,
        mut handler: impl FnMut(&Data, &Args) -> Result<C> + 'static,
    ) -> &mut Resource {
        let template = Template::parse(uri_template);
        let resource = Resource {
            args: template.names().map(|name| Arg::text(name, "")).collect(),
            template,
            name: uri_template.rsplit("://").next().unwrap_or_default().to_owned(),
            description: description.to_owned(),
            mime_type: None,
            handler: Box::new(move |data, args| handler(data, args).map(C::into)),
        };
        register(&mut self.resources, resource)
    }

    /// Which registered resource answers for a URI, and the values that the URI gives it.
    /// A fixed URI comes before a template.
    pub(super) fn registered_at(&self, uri: &str) -> Option<(usize, Value)> {
        let resources = self.resources.iter().enumerate();
        let matches = resources
            .filter_map(|(index, resource)| Some((index, resource.template.values_in(uri)?)));
        matches.min_by_key(|(index, _)| !self.resources[*index].is_fixed())
    }

    pub(super) fn unknown_resource(&self, uri: &str) -> RpcError {
        let files = self.data.listing().into_iter().map(|file| file.uri);
        let known =
            list(files.chain(self.resources.iter().map(|resource| resource.key().to_owned())));
        not_found(uri, format!("Unknown resource {}. The resources are: {known}.", quote(uri)))
    }
}

impl Resource {
    /// Sets the name that people see in a host's list. Without it, the name is the URI's end.
    pub fn name(&mut self, name: &str) -> &mut Self {
        self.name = name.to_owned();
        self
    }

    /// Declares the type of the content, such as `text/markdown`.
    pub fn mime_type(&mut self, mime_type: &str) -> &mut Self {
        self.mime_type = Some(mime_type.to_owned());
        self
    }

    /// Declares one of a template's `{names}` again, to give it a type, choices or suggestions.
    pub fn arg(&mut self, arg: Arg) -> &mut Self {
        declare(&mut self.args, arg);
        self
    }

    fn is_fixed(&self) -> bool {
        self.template.names().next().is_none()
    }

    fn describe(&self, uri_key: &str) -> Json {
        Json::object()
            .with(uri_key, self.key())
            .with("name", &self.name)
            .with("description", &self.description)
            .with_some("mimeType", self.mime_type.as_ref())
    }

    fn read(&mut self, data: &Data, uri: &str, values: &Value) -> Result<Json, RpcError> {
        let args = Args::check(&self.args, values).map_err(RpcError::invalid_params)?;
        let code = if self.is_fixed() { INTERNAL_ERROR } else { RESOURCE_NOT_FOUND };
        let content = (self.handler)(data, &args).map_err(|error| handler_error(&error, code))?;
        let metadata = Json::object()
            .with("timestamp", &timestamp::now())
            .with("count", &content.record_count());
        let contents = content.into_resource_contents(uri, self.mime_type.as_deref());
        Ok(Json::object().with("contents", &contents).with_json("metadata", metadata))
    }
}

impl Registered for Resource {
    fn key(&self) -> &str {
        &self.template.text
    }
}

pub fn not_found(uri: &str, message: String) -> RpcError {
    RpcError::new(RESOURCE_NOT_FOUND, message).with_data(json!({ "uri": uri }))
}
