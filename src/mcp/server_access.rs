//! The methods of [`Server`] that say who may call it, and which tables they may use.

use super::server::Server;
use crate::api::User;
use crate::data::{Data, Rule};

impl Server {
    /// Turns a bearer token into a user. Over HTTP, a token that gives `None` then gets 401.
    ///
    /// ```
    /// use mcp_aula::User;
    ///
    /// # let mut server = mcp_aula::Server::new("Shop");
    /// # let secret = String::new();
    /// server.authenticate(move |token| (token == secret).then(|| User::new("ana").scopes(["write"])));
    /// ```
    pub fn authenticate(
        &mut self,
        mut user_of: impl FnMut(&str) -> Option<User> + 'static,
    ) -> &mut Self {
        self.authenticate_with(move |_, token| user_of(token))
    }

    /// Does what [`authenticate`](Self::authenticate) does, for users who are kept in a table. The
    /// closure can read any table, hidden ones too. Nothing that it changes is saved.
    ///
    /// ```
    /// use mcp_aula::{User, Value};
    ///
    /// # let mut server = mcp_aula::Server::new("Gym");
    /// server.hide_table("members").authenticate_with(|data, token| {
    ///     let members: Vec<Value> = data.load("members").ok()?;
    ///     let member = members.iter().find(|member| member["token"] == token)?;
    ///     Some(User::new(member["name"].as_str()?))
    /// });
    /// ```
    pub fn authenticate_with(
        &mut self,
        user_of: impl FnMut(&Data, &str) -> Option<User> + 'static,
    ) -> &mut Self {
        self.authenticator = Some(Box::new(user_of));
        self
    }

    /// With [`authenticate`](Self::authenticate), lets a caller who sends no token use whatever
    /// needs no scope. A wrong token is still refused.
    pub fn allow_guests(&mut self) -> &mut Self {
        self.admits_guests = true;
        self
    }

    /// Opens these tables to every caller, and **closes every table that you do not name** here, in
    /// [`table_needs_scope`](Self::table_needs_scope) or in [`hide_table`](Self::hide_table). Not
    /// even a handler can use a closed table, so a typo or a renamed file opens nothing.
    ///
    /// ```
    /// # let mut server = mcp_aula::Server::new("Shop");
    /// server.public_tables(&["products"]).table_needs_scope("customers", "staff");
    /// ```
    pub fn public_tables(&mut self, tables: &[&str]) -> &mut Self {
        self.database.close_unnamed_tables();
        for table in tables {
            self.database.add_rule(table, Rule::Public);
        }
        self
    }

    /// Refuses a table or a whole file to any user who lacks this scope, by whatever way they
    /// come, your own handlers' [`load`](Data::load) and [`save`](Data::save) included.
    pub fn table_needs_scope(&mut self, table: &str, scope: &str) -> &mut Self {
        self.database.add_rule(table, Rule::NeedsScope(scope.to_owned()));
        self
    }

    /// Keeps a table or a whole file from every client. Your handlers can still load and save it.
    pub fn hide_table(&mut self, table: &str) -> &mut Self {
        self.database.add_rule(table, Rule::Hidden);
        self
    }

    /// Finds the user who has this token. If the author's closure panics, the token is refused and
    /// the server goes on.
    pub(crate) fn user_of(&mut self, token: &str) -> Option<User> {
        if token.is_empty() {
            return None;
        }
        let user_of = self.authenticator.as_mut()?;
        // Nobody is known yet, and the closure gives back only a user. So it may read every table.
        let data = self.database.for_owner();
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| user_of(&data, token))).ok()?
    }
}
