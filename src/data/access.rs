//! The rules that say who may use which table.
//!
//! A rule covers a range of a file's text, and not only a name. So a caller cannot reach the same
//! records under another name, such as the whole file, or a table around them or inside them.

use super::columns::field_path::after_word;
use super::copies::{self, InheritedRule};
use super::errors::MissingScope;
use super::files::store::Store;
use super::tables::document::Document;
use super::tables::layout::Layout;
use super::tables::source::Source;
use serde_json::Value;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

#[derive(Clone, Default)]
pub struct Rules {
    pub rules: Vec<(String, Rule)>,
    /// This is true if a table that no rule names is closed. `Server::public_tables` sets it.
    pub is_allow_list: bool,
    /// The cached result of [`Rules::has_unmatched_rule`], with the store's `file_changes` at the time
    /// that it was computed.
    unmatched: Cell<Option<(u64, bool)>>,
    /// The cached result of [`Rules::for_copies`], also with the store's `file_changes`.
    copies: RefCell<Option<(u64, Rc<[InheritedRule]>)>>,
}

#[derive(Clone, PartialEq)]
pub enum Rule {
    Public,
    NeedsScope(String),
    /// Only handlers may use the table.
    Hidden,
}

/// The person on whose behalf the tables are used.
#[derive(Clone, PartialEq)]
pub enum Viewer {
    /// The person who runs the server, who reads its log and its start-up lines.
    Owner,
    /// A caller whom the server admits, with their scopes.
    Caller(Vec<String>),
    /// Somebody with no valid token, who can reach only the routes that need none.
    Anonymous,
}

/// Says whether the client or a handler asks for a table.
#[derive(Clone, Copy, PartialEq)]
pub enum Requester {
    Client,
    /// A handler asks, while it answers a client's request.
    Handler,
}

/// What the queries of an author's handler need, on a server that has hidden tables.
pub struct HandlerQueries {
    /// What the client gave the handler.
    pub sent: Value,
    /// A hidden table that the running query has used.
    pub hidden_table: Option<String>,
}

/// The reason why a table may not be used.
pub enum Denial {
    Hidden,
    Scopes(MissingScope),
}

impl Rules {
    /// Gives the reason why the viewer may not use `part` of a file, or `None` if they may. With no
    /// part, every rule about that file applies.
    pub fn denial(
        &self,
        store: &Store,
        viewer: &Viewer,
        file: &str,
        part: Option<&Source>,
        requester: Requester,
    ) -> Option<Denial> {
        let held = match viewer {
            Viewer::Owner => return None,
            Viewer::Caller(scopes) => &scopes[..],
            Viewer::Anonymous => &[],
        };
        let mut needed = Vec::new();
        let mut is_allowed = !self.closes_unnamed_tables(store);
        let copies = self.for_copies(store);
        let inherited = copies.iter().map(|copy| (&copy.table, &self.rules[copy.rule].1));
        for (table, rule) in self.rules.iter().map(|(table, rule)| (table, rule)).chain(inherited) {
            let Some(path) = after_word(table, file) else { continue };
            let named = path.zip(part).and_then(|(path, part)| part.document.table_at(path));
            if let Some(part) = part {
                is_allowed |= match (&named, path) {
                    (Some(table), _) => table.text.contains(part.text()),
                    (None, None) if self.is_allow_list => {
                        *rule == Rule::Hidden || is_one_table(&part.document)
                    }
                    (None, None) => true,
                    (None, Some(_)) => false,
                };
                // A path that leads nowhere may be a misspelling, so it restricts the whole file.
                if named.is_some_and(|table| !table.text.overlaps(part.text())) {
                    continue;
                }
            }
            match rule {
                Rule::NeedsScope(scope) => needed.push(scope.clone()),
                Rule::Hidden if requester == Requester::Client => return Some(Denial::Hidden),
                Rule::Hidden | Rule::Public => {}
            }
        }
        match MissingScope::check(&needed, held) {
            Err(missing) => Some(Denial::Scopes(missing)),
            Ok(()) if is_allowed => None,
            Ok(()) => Some(Denial::Hidden),
        }
    }

    /// Gives the tables that take the rule of a protected one, because their names say that they
    /// are copies of it. Where unnamed tables are closed, such a copy is closed already.
    pub fn for_copies(&self, store: &Store) -> Rc<[InheritedRule]> {
        if let Some((file_changes, copies)) = &*self.copies.borrow()
            && *file_changes == store.file_changes
        {
            return copies.clone();
        }
        let mut copies = Vec::new();
        if !self.closes_unnamed_tables(store) {
            let names: Vec<_> = self.rules.iter().map(|(table, _)| table.as_str()).collect();
            copies = copies::find(&names, store);
        }
        self.copies.borrow_mut().insert((store.file_changes, copies.into())).1.clone()
    }

    pub fn closes_unnamed_tables(&self, store: &Store) -> bool {
        self.is_allow_list || self.has_unmatched_rule(store)
    }

    /// Says whether some rule names a table that does not exist. The name may be misspelt, or its
    /// file renamed, so the table that needs protection could be any of those that no rule names.
    pub fn has_unmatched_rule(&self, store: &Store) -> bool {
        if let Some((file_changes, is_unmatched)) = self.unmatched.get()
            && file_changes == store.file_changes
        {
            return is_unmatched;
        }
        let is_unmatched = self.rules.iter().any(|(table, _)| !store.has_table(table));
        self.unmatched.set(Some((store.file_changes, is_unmatched)));
        is_unmatched
    }

    /// Says whether a rule has exactly this name.
    pub fn names(&self, name: &str) -> bool {
        self.rules.iter().any(|(table, _)| after_word(table, name) == Some(None))
    }
}

/// Under an allow-list, a file's name opens the file only if it holds one table. Otherwise a typo in
/// the rule for one of its tables would leave that table open along with the rest.
pub fn is_one_table(document: &Document) -> bool {
    let own = document.own_table();
    let keyed = format!("{}.*", document.name);
    let list = own.filter(|table| table.layout == Layout::Objects);
    document.listed_tables.iter().all(|table| {
        table.name == document.name
            || table.name == keyed
            || table.layout == Layout::Columns
            || list.is_some_and(|list| list.text.contains(&table.text))
    })
}
