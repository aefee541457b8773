//! Finds the data files and catalogs among the paths on the command line.

use super::catalog;
use crate::data::disk::commit::UNSAVED_ENDING;
use crate::data::disk::id_file;
use crate::data::json::problem::Problem;
use crate::data::tables::document::{Format, name_of};
use crate::text::explanation::explain;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct FoundFiles {
    /// The key is the name in lower case, because some clients change the case of a URI's host.
    pub files: BTreeMap<String, Vec<PathBuf>>,
    pub catalogs: Vec<PathBuf>,
    pub skipped: BTreeSet<PathBuf>,
    pub problems: Vec<Problem>,
}

impl FoundFiles {
    /// Lists the files in `paths`. `known` are the files that were found the last time.
    pub fn of(paths: &[PathBuf], known: &[&Path]) -> Self {
        let mut scan = Self::default();
        for path in paths {
            let catalog = if path.is_file() {
                scan.add_file(path.clone());
                path.with_file_name(catalog::FILE_NAME)
            } else {
                if let Err(error) = scan.add_folder(path) {
                    let cause = explain!(
                        "folder-unreadable",
                        "cannot be read: {error}. Restore it, or start without it.",
                        error
                    );
                    scan.problems.push(Problem::new(path, cause));
                    // The failure may be temporary, so the files that we know in this folder stay
                    // loaded.
                    let inside = known.iter().filter(|file| file.parent() == Some(path));
                    for file in inside.filter(|file| file.exists()) {
                        scan.add_file(file.into());
                    }
                }
                path.join(catalog::FILE_NAME)
            };
            if catalog.exists() && !scan.catalogs.contains(&catalog) {
                scan.catalogs.push(catalog.clone());
            }
            let ids = catalog.with_file_name(id_file::FILE_NAME);
            if let Err(cause) = id_file::read(ids.parent().unwrap_or(path))
                && !scan.problems.contains(&Problem::new(&ids, cause.clone()))
            {
                scan.problems.push(Problem::new(&ids, cause));
            }
        }
        // A map is often published both as `x.json` and as `x.geojson`. If both are there, only
        // `x.json` is served.
        let is_map = |path: &PathBuf| {
            path.extension().is_some_and(|end| end.eq_ignore_ascii_case("geojson"))
        };
        for same_name in scan.files.values_mut().filter(|paths| !paths.iter().all(is_map)) {
            same_name.retain(|path| !is_map(path));
        }
        scan
    }

    fn add_folder(&mut self, folder: &Path) -> io::Result<()> {
        let mut files = Vec::new();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            // The listing already has each entry's type. Only a link needs another system call.
            if entry.file_type().is_ok_and(|kind| kind.is_file()) || !entry.path().is_dir() {
                files.push(entry.file_name());
            }
        }
        files.sort_unstable();
        for name in files {
            self.add_file(folder.join(name));
        }
        Ok(())
    }

    fn add_file(&mut self, path: PathBuf) {
        let name = name_of(&path);
        if name.starts_with(['.', '_']) {
            return;
        }
        if path.extension().is_some_and(|ending| ending == UNSAVED_ENDING) {
            let cause = explain!(
                "unsaved-version",
                "a call was cut short, and its file was edited before the call could be finished. \
                 This is the call's version. Copy what is missing into the file, and delete this one."
            );
            self.problems.push(Problem::new(&path, cause));
            return;
        }
        if Format::of(&path).is_none() {
            self.skipped.insert(path);
            return;
        }
        let same_name = self.files.entry(name.to_lowercase()).or_default();
        if !same_name.iter().any(|other| other.canonicalize().ok() == path.canonicalize().ok()) {
            same_name.push(path);
        }
    }
}
