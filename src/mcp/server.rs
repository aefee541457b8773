//! [`Server`]: everything that the loop owns, and the ways to register things on it.

use crate::Result;
use crate::api::{Args, Call, Content, HttpRequest, Prompt, Resource, Route, Tool, User, mistakes};
use crate::data::{Data, Database};
use crate::mcp::Clients;
use serde_json::Value;
use std::fmt;
use std::path::PathBuf;

/// An MCP server: its data, and the tools, resources and prompts registered on it.
///
/// ```no_run
/// let mut server = mcp_aula::Server::new("Greeter");
/// server.tool("hello", "Say hello", |_, _| Ok("¡Hola!"));
/// server.run();
/// ```
pub struct Server {
    pub(crate) name: String,
    pub(crate) version: String,
    pub(crate) instructions: Option<String>,
    /// This is true if each client also gets the tables that it may see, after the instructions.
    pub(crate) lists_tables_in_instructions: bool,
    pub(crate) database: Database,
    /// The folders and files to serve. With `None`, the server uses `./data` or the sample.
    pub(crate) data_paths: Option<Vec<PathBuf>>,
    pub(crate) tools: Vec<Tool>,
    pub(crate) resources: Vec<Resource>,
    pub(crate) prompts: Vec<Prompt>,
    pub(crate) routes: Vec<Route>,
    pub(crate) authenticator: Option<Authenticator>,
    pub(crate) admits_guests: bool,
    pub(crate) clients: Clients,
}

type Authenticator = Box<dyn FnMut(&Data, &str) -> Option<User>>;

impl Server {
    /// A server with nothing registered, which offers its data files as resources.
    /// Clients see `name` unless the `--name` flag gives another.
    pub fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            version: "1.0.0".to_owned(),
            instructions: None,
            lists_tables_in_instructions: false,
            database: Database::new(),
            data_paths: None,
            tools: Vec::new(),
            resources: Vec::new(),
            prompts: Vec::new(),
            routes: Vec::new(),
            authenticator: None,
            admits_guests: false,
            clients: Clients::default(),
        }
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
        self.tool_with(name, description, move |data, args, _| handler(data, args))
    }

    /// Registers a tool whose handler also gets the [`Call`], with which it can ask the user a
    /// question or report progress. In all else it is like [`tool`](Self::tool).
    pub fn tool_with<C: Into<Content>>(
        &mut self,
        name: &str,
        description: &str,
        mut handler: impl FnMut(&Data, &Args, &mut Call) -> Result<C> + 'static,
    ) -> &mut Tool {
        let handler =
            move |data: &Data, args: &Args, call: &mut Call| handler(data, args, call).map(C::into);
        let tool = Tool::new(name, description, Box::new(handler));
        register(&mut self.tools, tool, |other| other.name == name)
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
        self.prompt_with(name, description, move |data, args, _| handler(data, args))
    }

    /// Registers a prompt whose handler also gets the [`Call`]. In all else it is like
    /// [`prompt`](Self::prompt).
    pub fn prompt_with<C: Into<Content>>(
        &mut self,
        name: &str,
        description: &str,
        mut handler: impl FnMut(&Data, &Args, &mut Call) -> Result<C> + 'static,
    ) -> &mut Prompt {
        let prompt = Prompt {
            name: name.to_owned(),
            description: description.to_owned(),
            args: Vec::new(),
            scopes: Vec::new(),
            handler: Box::new(move |data, args, call| handler(data, args, call).map(C::into)),
        };
        register(&mut self.prompts, prompt, |other| other.name == name)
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

    /// Registers a template: a family of resources. Each `{name}` in the URI becomes an argument.
    /// An error from the handler tells the client that there is no such resource.
    ///
    /// The server refuses a value that could lead out of a folder, such as `..%2Fx`. To allow only a
    /// plain file name, declare the value with [`Arg::file_name`](crate::Arg::file_name).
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
        self.template_with(uri_template, description, move |data, args, _| handler(data, args))
    }

    /// Registers a [`template`](Self::template) whose handler also gets the [`Call`]. The URI does
    /// not need to have a `{name}` in it.
    pub fn template_with<C: Into<Content>>(
        &mut self,
        uri_template: &str,
        description: &str,
        mut handler: impl FnMut(&Data, &Args, &mut Call) -> Result<C> + 'static,
    ) -> &mut Resource {
        let handler =
            move |data: &Data, args: &Args, call: &mut Call| handler(data, args, call).map(C::into);
        let resource = Resource::new(uri_template, description, Box::new(handler));
        register(&mut self.resources, resource, |other| other.template.text == uri_template)
    }

    /// Adds a plain HTTP route, behind the same guards on host, origin and size as `/mcp`.
    /// It needs no user's token unless you give it a scope.
    ///
    /// ```
    /// # let mut server = mcp_aula::Server::new("Shop");
    /// server.route("POST /shout", |_data, request| Ok(request.field("text")?.to_uppercase()));
    /// ```
    ///
    /// # Panics
    ///
    /// If `line` is not a method and a path, or the path is one of the server's own.
    pub fn route<C: Into<Content>>(
        &mut self,
        line: &str,
        mut handler: impl FnMut(&Data, &HttpRequest) -> Result<C> + 'static,
    ) -> &mut Route {
        let (method, path) = line.split_once(' ').unwrap_or_default();
        let is_plain = path.starts_with('/')
            && path.chars().all(|c| c.is_ascii_graphic() && !"?#{}".contains(c));
        let is_method = ["GET", "POST", "PUT", "PATCH", "DELETE"].contains(&method);
        assert!(
            is_method && is_plain,
            "write the route {line:?} as a method and a plain path, as in POST /auth/token"
        );
        let is_taken = ["", "mcp", "sse", "messages", "health", "trace", "explorer"]
            .contains(&path[1..].split('/').next().unwrap_or_default());
        assert!(!is_taken, "the path {path} is the server's own: choose another");
        let route = Route {
            method: method.to_owned(),
            path: path.to_owned(),
            scopes: Vec::new(),
            handler: Box::new(move |data, request| handler(data, request).map(C::into)),
        };
        register(&mut self.routes, route, |other| other.method == method && other.path == path)
    }

    /// Sets the version that clients see, which is otherwise 1.0.0. `env!("CARGO_PKG_VERSION")` is your crate's.
    pub fn version(&mut self, version: &str) -> &mut Self {
        self.version = version.to_owned();
        self
    }

    /// Tells a model what this server is for and how to use it.
    pub fn instructions(&mut self, text: &str) -> &mut Self {
        self.instructions = Some(text.to_owned());
        self.lists_tables_in_instructions = false;
        self
    }

    /// Finds the registered resource that a URI belongs to, and the value of each `{name}` in it. A
    /// resource with a fixed URI is preferred to a template.
    pub(crate) fn resource_at(&self, uri: &str) -> Option<(usize, Value)> {
        let resources = self.resources.iter().enumerate();
        let matches = resources
            .filter_map(|(index, resource)| Some((index, resource.template.values_in(uri)?)));
        matches.min_by_key(|(index, _)| !self.resources[*index].is_fixed())
    }

    /// Lists the declarations that cannot work as their author meant.
    pub(crate) fn mistakes(&self) -> Vec<String> {
        let mut found = self.database.rule_mistakes.clone();
        found.extend(self.tools.iter().flat_map(mistakes::in_tool));
        found.extend(self.prompts.iter().flat_map(mistakes::in_prompt));
        found.extend(self.resources.iter().flat_map(mistakes::in_resource));
        let needs_scopes = self.database.needs_scopes()
            || self.tools.iter().any(|tool| !tool.scopes.is_empty())
            || self.prompts.iter().any(|prompt| !prompt.scopes.is_empty())
            || self.resources.iter().any(|resource| !resource.scopes.is_empty())
            || self.routes.iter().any(|route| !route.scopes.is_empty());
        if needs_scopes && self.authenticator.is_none() {
            found.push(
                "something needs a scope, but the server has no users to give it to: call server.authenticate"
                    .to_owned(),
            );
        }
        found
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Server").field("name", &self.name).finish_non_exhaustive()
    }
}

/// Adds an item to a list. It replaces an earlier item with the same name.
fn register<T>(items: &mut Vec<T>, item: T, is_same: impl Fn(&T) -> bool) -> &mut T {
    items.retain(|other| !is_same(other));
    items.push(item);
    items.last_mut().expect("it was just added")
}
