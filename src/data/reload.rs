//! Keeps the loaded data in step with the files, and notes what changed.

use super::document::{Document, name_of};
use super::scan::Scan;
use super::watched::Watched;
use super::{Data, Problem, catalog, uri_of};
use std::collections::BTreeSet;
use std::mem;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const POLL_INTERVAL: Duration = Duration::from_millis(250);

#[derive(Default)]
pub struct Changes {
    /// The files and tables that were added, edited, broken or removed, in lower case.
    pub names: BTreeSet<String>,
    /// Whether the list of files, or a title in it, is different.
    pub list: bool,
}

impl Data {
    pub(crate) fn open(paths: Vec<PathBuf>) -> Self {
        let mut data = Self { paths, ..Self::empty() };
        data.sync();
        data.changes = Changes::default();
        data
    }

    /// What has changed since the last call. It goes by the clock, so that steady traffic
    /// neither delays a reload nor pays for one.
    pub(crate) fn poll(&mut self) -> Changes {
        if self.synced_at.elapsed() >= POLL_INTERVAL {
            self.reload();
        }
        for name in &self.changes.names {
            log::info!("event=changed uri={}", uri_of(name));
        }
        mem::take(&mut self.changes)
    }

    /// Looks at the files now.
    pub(crate) fn reload(&mut self) {
        let known = self.problems();
        self.sync();
        for problem in self.problems().iter().filter(|problem| !known.contains(problem)) {
            log::warn!("event=problem detail={:?}", problem.to_string());
        }
    }

    fn sync(&mut self) {
        // The built-in sample has no paths, and never changes.
        if !self.paths.is_empty() {
            let listing = self.listing();
            let known: Vec<_> = self.files.values().map(|file| file.path.as_path()).collect();
            let scan = Scan::of(&self.paths, &known);
            for path in scan.skipped.difference(&self.skipped) {
                log::info!("event=skipped file={path:?} reason=\"not .json, .jsonl or .ndjson\"");
            }
            if self.sync_catalogs(&scan.catalogs) {
                self.files.values_mut().for_each(Watched::invalidate);
            }
            self.sync_files(&scan);
            self.skipped = scan.skipped;
            self.path_problems = [scan.problems, self.hidden_tables()].concat();
            self.changes.list |= listing != self.listing();
        }
        self.synced_at = Instant::now();
    }

    fn sync_catalogs(&mut self, paths: &[PathBuf]) -> bool {
        let mut previous = mem::take(&mut self.catalogs.0);
        let mut changed = false;
        for path in paths {
            let mut catalog = match previous.iter().position(|catalog| catalog.path == *path) {
                Some(index) => previous.remove(index),
                None => Watched::new(path.clone()),
            };
            changed |= catalog.refresh(catalog::parse);
            self.catalogs.0.push(catalog);
        }
        changed || !previous.is_empty()
    }

    fn sync_files(&mut self, scan: &Scan) {
        let mut previous = mem::take(&mut self.files);
        for (key, paths) in &scan.files {
            let mut file = previous.remove(key).unwrap_or_else(|| Watched::new(paths[0].clone()));
            if !paths.contains(&file.path) {
                file.path = paths[0].clone();
                file.invalidate();
            }
            let old_names = names_in(&file);
            let changed = match &paths[..] {
                [first, second, ..] => file.fail(clash(first, second, &name_of(first))),
                _ => file.refresh(|path, bytes| Document::parse(path, bytes, &self.catalogs)),
            };
            if changed {
                self.changes.names.extend([old_names, names_in(&file)].concat());
            }
            self.files.insert(key.clone(), file);
        }
        self.changes.names.extend(previous.values().flat_map(names_in));
    }

    /// `db.posts.json` takes the URI of the table `posts` in `db.json`.
    fn hidden_tables(&self) -> Vec<Problem> {
        let clashes = self.sources().filter_map(|table| {
            let other = self.files.get(&table.name.to_lowercase())?;
            (other.path != table.path).then(|| clash(table.path, &other.path, table.name))
        });
        clashes.collect()
    }
}

fn clash(file: &Path, other: &Path, name: &str) -> Problem {
    let (other, uri) = (other.display(), uri_of(name));
    Problem::new(file, format!("this file and {other} both claim {uri}. Rename one of them."))
}

fn names_in(file: &Watched<Document>) -> Vec<String> {
    let tables = file.good.iter().flat_map(|document| &document.tables);
    let names = tables.map(|table| table.name.to_lowercase());
    names.chain([name_of(&file.path).to_lowercase()]).collect()
}
