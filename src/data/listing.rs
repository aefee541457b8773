//! Lists the files and tables that a caller may see, with their titles and their problems.

use super::files::file::{File, Origin};
use super::files::store::Store;
use super::json::problem::Problem;
use super::lookup::{Data, Listed};
use super::tables::document::{name_of, uri_of};
use super::tables::source::Source;
use crate::text::explanation::{Explanation, explain};
use crate::text::quoting::list;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

impl Data {
    /// Gives every file that has loaded successfully at least once.
    pub(crate) fn files(&self) -> Vec<Source> {
        self.store
            .borrow()
            .files
            .values()
            .filter_map(File::source)
            .map(|file| self.with_redacted_problem(file))
            .collect()
    }

    /// Gives the tables of a file that the caller may see. A nested table is left out if another
    /// file has its name.
    pub(crate) fn tables_in(&self, file: &Source) -> Vec<Source> {
        let store = self.store.borrow();
        let document = &file.document;
        let is_main = |name: &String| document.main_tables.iter().any(|main| main.name == *name);
        let tables = document.listed_tables.iter().filter(|table| {
            let is_taken =
                table.name != document.name && store.files.contains_key(&table.name.to_lowercase());
            !is_taken || is_main(&table.name)
        });
        tables.map(|table| file.narrowed_to(table)).filter(|table| self.shows(table)).collect()
    }

    pub(crate) fn listing(&self) -> Vec<Listed> {
        let store = self.store.borrow();
        let listed = self.shown_files(&store).map(|file| {
            let name = name_of(&file.watched.path);
            let entry = store.catalogs.entry(&file.watched.path, &name);
            let description = entry.and_then(|entry| entry.description.clone());
            Listed {
                uri: uri_of(&name),
                title: entry.and_then(|entry| entry.name.clone()).unwrap_or(name),
                description: description.unwrap_or_else(|| self.default_description(file)),
            }
        });
        listed.collect()
    }

    pub(crate) fn description(&self, source: &Source) -> Option<String> {
        let store = self.store.borrow();
        store.catalogs.entry(&source.document.path, source.name())?.description.clone()
    }

    pub(crate) fn problems(&self) -> Vec<Problem> {
        let store = self.store.borrow();
        let mut problems: Vec<_> = store.problems_outside_files().cloned().collect();
        // A catalog or a clash of names can quote the name of any table.
        if !problems.is_empty() && self.is_restricted() {
            let cause = explain!(
                "private-problem",
                "a folder, a catalog or a name has a problem. The server's log says which."
            );
            problems = vec![Problem::new(Path::new("data"), cause)];
        }
        problems.extend(self.shown_files(&store).flat_map(|file| file.watched.problem.clone()));
        problems
    }

    /// Names the spreadsheets in the folder that have no JSON file of the same name.
    pub(crate) fn about_spreadsheets(&self) -> Option<Explanation> {
        let store = self.store.borrow();
        let mut names = Vec::new();
        for path in &store.skipped {
            let name = name_of(path);
            let ending = path.extension().unwrap_or_default();
            let is_sheet = ["csv", "tsv", "xlsx", "xls", "ods"]
                .iter()
                .any(|known| ending.eq_ignore_ascii_case(known));
            // Excel keeps a lock file such as `~$sales.xlsx` beside an open one.
            if is_sheet && !name.starts_with('~') && !store.files.contains_key(&name.to_lowercase())
            {
                names.push(path.file_name().unwrap_or_default().to_string_lossy());
            }
        }
        if names.is_empty() || self.is_restricted() {
            return None;
        }
        Some(explain!(
            "skips-spreadsheets",
            "The server reads only JSON, so it skips {files}. Convert a CSV file with mcp-aula --import FILE.csv, and save any other as CSV first.",
            files = list(&names)
        ))
    }

    /// Logs the folders in which the server searched, since a host may have started it in an
    /// unexpected one. The client gets no path, because a path reveals the user's name and folders.
    pub(super) fn about_searched_folders(&self) -> Option<Explanation> {
        let whole =
            |path: &Path| std::path::absolute(path).unwrap_or_default().display().to_string();
        let paths = &self.store.borrow().paths;
        if self.is_sample() {
            log::info!(
                "event=unknown-table detail={:?}",
                format!("there is no folder {}", whole(Path::new("data")))
            );
            Some(explain!(
                "only-the-sample",
                "The server has only its built-in sample, because it found no folder named data. Start it with the path of your data.",
            ))
        } else if paths.is_empty() || self.is_restricted() {
            None
        } else {
            let folders = list(paths.iter().map(|path| whole(path)));
            log::info!(
                "event=unknown-table detail={:?}",
                format!("the server looked in {folders}")
            );
            Some(explain!("looked-in", "The server's log says in which folders it looked."))
        }
    }

    /// Gives the files of which the caller may see everything.
    fn shown_files<'a>(&'a self, store: &'a Store) -> impl Iterator<Item = &'a File> {
        let shown = store.files.iter().filter(|(name, file)| self.shows_file(name, file));
        shown.map(|(_, file)| file)
    }

    pub(crate) fn file_name_if_undescribed(&self, name: &str) -> Option<String> {
        let store = self.store.borrow();
        let path = &store.files.get(&name.to_lowercase())?.watched.path;
        let entry = store.catalogs.entry(path, name);
        if entry.is_some_and(|entry| entry.description.is_some()) {
            return None;
        }
        Some(path.file_name()?.to_string_lossy().into_owned())
    }

    fn default_description(&self, file: &File) -> String {
        let file_name = file.watched.path.file_name().unwrap_or_default().to_string_lossy();
        match &file.source().map_or(Vec::new(), |file| self.tables_in(&file))[..] {
            tables @ [_, _, ..] => {
                let uris = list(tables.iter().map(|table| uri_of(table.name())));
                format!("The file {file_name}, with the tables {uris}")
            }
            _ => format!("The file {file_name}"),
        }
    }

    /// Says whether the server has any data, or a folder in which some may appear.
    pub(crate) fn is_in_use(&self) -> bool {
        let store = self.store.borrow();
        !store.paths.is_empty() || !store.files.is_empty()
    }

    pub(crate) fn is_sample(&self) -> bool {
        self.store.borrow().files.values().any(|file| file.origin == Origin::Sample)
    }

    /// Says whether the lesson's `orders.json` is there to be copied.
    pub(crate) fn has_spare_orders(&self) -> bool {
        self.store.borrow().paths.iter().any(|path| path.join("extensions/orders.json").exists())
    }

    /// Gives a number that changes with the catalog, and with any file that the caller may see.
    pub(crate) fn version(&self) -> u64 {
        let store = self.store.borrow();
        let mut hasher = DefaultHasher::new();
        for File { watched, .. } in self.shown_files(&store) {
            let loaded_at = watched.good.as_ref().map(|document| document.loaded_at);
            (&watched.path, loaded_at, watched.problem.is_some()).hash(&mut hasher);
        }
        store.catalog_edits.hash(&mut hasher);
        hasher.finish()
    }
}
