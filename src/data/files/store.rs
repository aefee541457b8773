//! Keeps the loaded files in step with the disk, and notes what changed.

use super::catalog::{self, Catalog, Catalogs};
use super::commits::Commits;
use super::file::{File, Origin};
use super::find_files::FoundFiles;
use super::reload_timing::ReloadTiming;
use super::watched::{RecentlyRemoved, Watched};
use crate::data::json::problem::{Problem, shown_path};
use crate::data::tables::document::{Document, name_of, uri_of};
use crate::data::tables::source::Source;
use crate::text::explanation::explain;
use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

/// With up to this many files, checking all of them for changes is quick enough to do before any
/// request.
const FEW_FILES: usize = 100;

pub struct Store {
    /// The key is the name in lower case.
    pub files: BTreeMap<String, File>,
    pub catalogs: Catalogs,
    pub catalog_edits: u64,
    /// How many times a file has been added, changed or removed.
    pub file_changes: u64,
    pub changes: Changes,
    /// The highest id that each table in memory has had. Tables on the disk have a file for this.
    pub used_ids: BTreeMap<String, i64>,
    pub paths: Vec<PathBuf>,
    pub commits: Commits,
    path_problems: Vec<Problem>,
    clashes: Vec<Problem>,
    pub skipped: BTreeSet<PathBuf>,
    removed_files: RecentlyRemoved<Rc<Document>>,
    removed_catalogs: RecentlyRemoved<Catalog>,
    timing: ReloadTiming,
}

#[derive(Default)]
pub struct Changes {
    /// The files that were added, edited, broken or removed, in lower case.
    pub files: BTreeSet<String>,
    pub catalog: bool,
    /// This is true if the list of files, or a title in it, is different.
    pub list: bool,
}

impl Store {
    pub fn new() -> Self {
        Self {
            files: BTreeMap::new(),
            catalogs: Catalogs::default(),
            catalog_edits: 0,
            file_changes: 0,
            changes: Changes::default(),
            used_ids: BTreeMap::new(),
            paths: Vec::new(),
            commits: Commits::default(),
            path_problems: Vec::new(),
            clashes: Vec::new(),
            skipped: BTreeSet::new(),
            removed_files: RecentlyRemoved::new(),
            removed_catalogs: RecentlyRemoved::new(),
            timing: ReloadTiming::new(),
        }
    }

    pub fn open(&mut self, paths: Vec<PathBuf>) {
        self.commits = Commits::in_folders_of(&paths);
        self.paths = paths;
        self.reload_consistently(|store| store.sync(true));
        self.changes = Changes::default();
        self.file_changes += 1;
        self.timing = ReloadTiming::new();
    }

    pub fn keep_in_memory(&mut self, path: &Path, text: &str, origin: Origin) {
        let key = name_of(path).to_lowercase();
        let mut file = File::new(Watched::new(path.to_owned()), &self.catalogs, &key, origin);
        file.watched.accept(Document::parse(path, text.into(), &file.declared_types));
        self.files.insert(key, file);
    }

    /// Reloads the changed files if a poll is due. The schedule does not depend on requests, so a
    /// busy server still reloads, and no request is slower for it.
    pub fn reload_if_due(&mut self) {
        if self.timing.is_due() {
            self.reload_all(!self.timing.is_cooling_down());
        }
    }

    pub fn reload_if_cheap(&mut self) {
        if self.files.len() <= FEW_FILES || self.timing.is_due() {
            self.reload_all(!self.timing.is_cooling_down());
        }
    }

    pub fn reload_all(&mut self, reloads_large_files: bool) {
        let known = self.problems();
        self.reload_consistently(|store| store.sync(reloads_large_files));
        self.log_problems_beyond(&known);
    }

    /// Reloads this file now if it has changed, even one so large that it would usually wait.
    pub fn reload_file(&mut self, key: &str) {
        let known = self.problems();
        self.reload_consistently(|store| match store.files.get_mut(key) {
            Some(file) if file.unsaved.is_some() => {}
            Some(file)
                if file.watched.problem.is_none()
                    && (file.origin != Origin::Disk || file.watched.path.exists()) =>
            {
                if file.refresh() {
                    store.note_change(key.to_owned());
                }
            }
            _ => store.sync(true),
        });
        self.log_problems_beyond(&known);
    }

    /// Runs `read`, which reloads some files. If another process has committed several files, it
    /// reloads them all instead, so that the store never holds half of a call.
    fn reload_consistently(&mut self, read: impl FnOnce(&mut Self)) {
        if self.commits.are_as_seen() {
            let changes_before = self.file_changes;
            read(self);
            if self.file_changes == changes_before || self.commits.are_as_seen() {
                return;
            }
        }
        let started = Instant::now();
        loop {
            let has_settled = self.commits.wait_until_settled(started);
            self.sync(true);
            if !has_settled || self.commits.are_as_seen() {
                return;
            }
        }
    }

    /// Gives the files that a name could be in: one with that whole name, or with its start.
    pub fn files_for<'a>(&'a self, name: &'a str) -> impl Iterator<Item = (&'a str, &'a File)> {
        file_names_in(name).filter_map(|name| Some((name, self.files.get(&name.to_lowercase())?)))
    }

    /// Finds a file or a table by its name, whatever the access rules say.
    pub fn find(&self, name: &str) -> Option<Source> {
        self.files_for(name).find_map(|(_, file)| file.source()?.named(name))
    }

    /// Says whether a table exists. A file that has never loaded counts too, since it may hold the
    /// table once it is mended.
    pub fn has_table(&self, name: &str) -> bool {
        self.find(name).is_some()
            || self.files_for(name).any(|(_, file)| file.watched.good.is_none())
    }

    pub fn note_change(&mut self, key: String) {
        self.changes.files.insert(key);
        self.file_changes += 1;
    }

    pub fn problems(&self) -> Vec<Problem> {
        let in_files = self.files.values().flat_map(|file| &file.watched.problem);
        self.problems_outside_files().chain(in_files).cloned().collect()
    }

    pub fn problems_outside_files(&self) -> impl Iterator<Item = &Problem> {
        let in_catalogs = self.catalogs.0.iter().flat_map(|catalog| &catalog.problem);
        let in_folders = self.path_problems.iter().chain(&self.commits.problem);
        in_folders.chain(&self.clashes).chain(in_catalogs)
    }

    fn log_problems_beyond(&self, known: &[Problem]) {
        let problems = self.problems();
        if problems != known {
            for problem in problems.iter().filter(|problem| !known.contains(problem)) {
                log::warn!("event=problem detail={:?}", problem.to_string());
            }
        }
    }

    fn sync(&mut self, reloads_large_files: bool) {
        let started = Instant::now();
        let mut reloading = Duration::ZERO;
        // The built-in sample has no paths, and never changes.
        if !self.paths.is_empty() {
            let known: Vec<_> = self.files.values().map(|file| &*file.watched.path).collect();
            let scan = FoundFiles::of(&self.paths, &known);
            for path in scan.skipped.difference(&self.skipped) {
                log::info!(
                    "event=skipped file={path:?} reason=\"not .json, .jsonl, .ndjson or .geojson\""
                );
            }
            self.sync_catalogs(&scan.catalogs);
            reloading = self.sync_files(scan.files, reloads_large_files);
            self.skipped = scan.skipped;
            self.path_problems = scan.problems;
            if !self.changes.files.is_empty() {
                self.clashes = self.hidden_tables();
            }
        }
        self.timing.record(started.elapsed(), reloading);
    }

    fn sync_catalogs(&mut self, paths: &[PathBuf]) {
        let mut previous = mem::take(&mut self.catalogs.0);
        let mut changed = false;
        for path in paths {
            let mut catalog = match previous.iter().position(|catalog| catalog.path == *path) {
                Some(index) => previous.remove(index),
                None => self.removed_catalogs.recall(path),
            };
            changed |= catalog.refresh(catalog::parse);
            self.catalogs.0.push(catalog);
        }
        if changed || !previous.is_empty() {
            self.changes.catalog = true;
            self.catalog_edits += 1;
            for (key, file) in self.files.iter_mut() {
                file.apply(&self.catalogs, key);
            }
        }
        self.removed_catalogs.remember(previous);
    }

    /// Loads, reloads and forgets files. It gives the time that it spent on large ones.
    fn sync_files(
        &mut self,
        found: BTreeMap<String, Vec<PathBuf>>,
        reloads_large: bool,
    ) -> Duration {
        let is_gone = |key: &String, file: &File| {
            file.origin == Origin::Disk && file.unsaved.is_none() && !found.contains_key(key)
        };
        let gone: Vec<_> =
            self.files.iter().filter(|(k, f)| is_gone(k, f)).map(|(k, _)| k.clone()).collect();
        self.removed_files
            .remember(gone.iter().filter_map(|key| Some(self.files.remove(key)?.watched)));
        for key in gone {
            self.note_change(key);
        }

        let mut reloading = Duration::ZERO;
        for (key, paths) in found {
            let file = self.files.entry(key.clone()).or_insert_with(|| {
                File::new(self.removed_files.recall(&paths[0]), &self.catalogs, &key, Origin::Disk)
            });
            if file.origin != Origin::Disk || file.unsaved.is_some() {
                continue;
            }
            if !paths.contains(&file.watched.path) {
                file.watched.path = paths[0].clone();
                file.watched.invalidate();
                file.apply(&self.catalogs, &key);
            }
            let started = Instant::now();
            let changed = match &paths[..] {
                [first, second, ..] => file.watched.fail(clash(first, second, &name_of(first))),
                _ if file.is_large() && !reloads_large => {
                    file.is_behind = file.watched.looks_changed();
                    false
                }
                _ => file.refresh(),
            };
            if file.is_large() {
                reloading += started.elapsed();
            }
            if changed {
                self.note_change(key);
            }
        }
        reloading
    }

    /// Finds names that clash. For example, the file `db.posts.json` has the same URI as the table
    /// `posts` in `db.json`.
    fn hidden_tables(&self) -> Vec<Problem> {
        let mut clashes = Vec::new();
        for document in self.files.values().flat_map(|file| &file.watched.good) {
            for table in document.main_tables.iter().filter(|table| table.name != document.name) {
                if let Some(other) = self.files.get(&table.name.to_lowercase()) {
                    clashes.push(clash(&document.path, &other.watched.path, &table.name));
                }
            }
        }
        clashes
    }
}

fn clash(file: &Path, other: &Path, name: &str) -> Problem {
    let other = shown_path(other);
    let uri = uri_of(name);
    Problem::new(
        file,
        explain!(
            "name-clash",
            "this file and {other} would both be served as {uri}. Rename one of them.",
            other,
            uri
        ),
    )
}

/// Gives each file name that a table's name could begin with: for `db.result.rows`, the whole name,
/// `db` and `db.result`.
pub fn file_names_in(name: &str) -> impl Iterator<Item = &str> {
    const MAX_FILE_NAME_BYTES: usize = 1024;
    let dots = name.match_indices('.').take_while(|(dot, _)| *dot <= MAX_FILE_NAME_BYTES);
    [name].into_iter().chain(dots.map(|(dot, _)| &name[..dot]))
}
