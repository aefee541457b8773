//! [`Database`]: the files and the access rules that the server owns.
//!
//! It has no way to read a table. To read one, code must say on whose behalf it acts, and gets a
//! [`Data`] that applies that viewer's rules. So no code can have full access by forgetting a call.

use super::access::{Rule, Rules, Viewer, is_one_table};
use super::copies::InheritedRule;
use super::files::file::Origin;
use super::files::sample;
use super::files::store::{Changes, Store};
use super::lookup::{Data, Listed};
use super::tables::document::uri_of;
use super::tables::source::Source;
use std::cell::RefCell;
use std::mem;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub struct Database {
    store: Rc<RefCell<Store>>,
    rules: Rc<Rules>,
    /// The list of files as it was at the last poll.
    listing: Vec<Listed>,
    /// What is wrong with the rules, as of the last change to the files.
    pub rule_mistakes: Vec<String>,
    /// The copies of protected tables that the log has named.
    logged_copies: Rc<[InheritedRule]>,
}

impl Database {
    pub fn new() -> Self {
        let store = Rc::new(RefCell::new(Store::new()));
        Self {
            store,
            rules: Rc::default(),
            listing: Vec::new(),
            rule_mistakes: Vec::new(),
            logged_copies: Rc::default(),
        }
    }

    pub fn for_caller(&self, scopes: &[String]) -> Data {
        self.for_viewer(Viewer::Caller(scopes.to_vec()))
    }

    pub fn for_anonymous(&self) -> Data {
        self.for_viewer(Viewer::Anonymous)
    }

    /// Gives access to every table, whatever the rules say. Use it only for the terminal and to
    /// find out whose a token is, and never for a client.
    pub fn for_owner(&self) -> Data {
        self.for_viewer(Viewer::Owner)
    }

    pub fn add_rule(&mut self, table: &str, rule: Rule) {
        Rc::make_mut(&mut self.rules).rules.push((table.to_owned(), rule));
    }

    pub fn close_unnamed_tables(&mut self) {
        Rc::make_mut(&mut self.rules).is_allow_list = true;
    }

    pub fn needs_scopes(&self) -> bool {
        self.rules.rules.iter().any(|(_, rule)| matches!(rule, Rule::NeedsScope(_)))
    }

    pub fn open(&mut self, paths: Vec<PathBuf>) {
        self.store.borrow_mut().open(paths);
        self.listing = self.for_owner().listing();
        self.rule_mistakes = self.check_rules();
        self.log_new_copies();
    }

    pub fn open_sample(&mut self) {
        sample::load_into(&mut self.store.borrow_mut());
    }

    pub fn keep_in_memory(&mut self, name: &str, json: &str) {
        let file_name = format!("{name}.json");
        self.store.borrow_mut().keep_in_memory(Path::new(&file_name), json, Origin::Program);
    }

    /// Reloads the changed files if a poll is due, and gives what has changed since the last call.
    pub fn poll(&mut self) -> Changes {
        self.store.borrow_mut().reload_if_due();
        let mut changes = mem::take(&mut self.store.borrow_mut().changes);
        for name in &changes.files {
            log::info!("event=changed uri={}", uri_of(name));
        }
        if changes.catalog || !changes.files.is_empty() {
            let listing = self.for_owner().listing();
            changes.list = listing != self.listing;
            self.listing = listing;
            let mistakes = self.check_rules();
            for mistake in mistakes.iter().filter(|mistake| !self.rule_mistakes.contains(mistake)) {
                log::warn!("event=problem detail={mistake:?}");
            }
            self.rule_mistakes = mistakes;
            self.log_new_copies();
        }
        changes
    }

    /// Says whether no file and no rule has a problem.
    pub fn is_healthy(&self) -> bool {
        self.rule_mistakes.is_empty() && self.store.borrow().problems().is_empty()
    }

    pub fn reload_now(&mut self) {
        self.store.borrow_mut().reload_all(true);
    }

    pub fn reload_if_cheap(&mut self) {
        self.store.borrow_mut().reload_if_cheap();
    }

    fn for_viewer(&self, viewer: Viewer) -> Data {
        Data::new(self.store.clone(), self.rules.clone(), viewer)
    }

    fn log_new_copies(&mut self) {
        let copies = self.rules.for_copies(&self.store.borrow());
        for copy in copies.iter().filter(|copy| !self.logged_copies.contains(copy)) {
            let original = &self.rules.rules[copy.rule].0;
            let detail = format!(
                "{} looks like a copy of {original}, so it has the same access rule. If it is not, \
                 rename it, or name it in public_tables",
                copy.table
            );
            log::warn!("event=protected-copy detail={detail:?}");
        }
        self.logged_copies = copies;
    }

    /// Lists the rules that name no table, or that name more than their author may have meant.
    fn check_rules(&self) -> Vec<String> {
        let data = self.for_owner();
        let mut mistakes = Vec::new();
        let is_too_wide = |rule: &Rule, named: &Source| {
            let is_whole_file = named.inner.is_none() && !is_one_table(&named.document);
            self.rules.is_allow_list && *rule != Rule::Hidden && is_whole_file
        };
        for (table, rule) in &self.rules.rules {
            match data.find(table) {
                Ok(None) => mistakes.push(format!(
                    "an access rule names the table {table}, but there is none by that name. \
                     Until there is, every table that no rule names is closed. Correct the name, \
                     or add a file {table}.json that holds []"
                )),
                Ok(Some(file)) if is_too_wide(rule, &file) => {
                    let tables = file.document.listed_tables.iter().map(|table| &table.name);
                    mistakes.push(format!(
                        "an access rule names the file {table}, which holds several tables. \
                             With public_tables, name each table that you mean, among: {}",
                        crate::text::quoting::list(tables.filter(|name| **name != file.name()))
                    ));
                }
                _ => {}
            }
        }
        mistakes
    }
}
