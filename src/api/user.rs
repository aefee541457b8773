//! The user who makes a call, and their scopes.

/// Somebody whom [`Server::authenticate`](crate::Server::authenticate) recognised by a token.
#[derive(Clone, Debug, PartialEq)]
pub struct User {
    /// The user's name, which the log shows. Two tokens with the same name are the same user.
    pub name: String,
    pub(crate) scopes: Vec<String>,
    pub(crate) rate_limit: Option<u32>,
}

impl User {
    /// A user with no scopes.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), scopes: Vec::new(), rate_limit: None }
    }

    /// Gives the user scopes, which name what they may do, such as `["read", "write"]`.
    pub fn scopes(mut self, scopes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.scopes.extend(scopes.into_iter().map(Into::into));
        self
    }

    /// Sets how many tool calls and completions this user may make in a second, in place of
    /// `--rate-limit`. 0 means no limit.
    pub fn rate_limit(self, per_second: u32) -> Self {
        Self { rate_limit: Some(per_second), ..self }
    }

    /// Says whether the user has this scope.
    pub fn has_scope(&self, scope: &str) -> bool {
        self.scopes.iter().any(|own| own == scope)
    }
}

/// Gives a caller's scopes. A caller who is not a user has none.
pub fn scopes_of(user: Option<&User>) -> &[String] {
    user.map_or(&[], |user| &user.scopes)
}
