//! Notices when another process commits a change to several files, so that this one never loads
//! only some of those files.

use crate::data::disk::lock::{LOCK_TIMEOUT, Locks, lock_is_held};
use crate::data::disk::record;
use crate::data::json::problem::Problem;
use crate::text::explanation::{Explanation, explain};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

#[derive(Default)]
pub struct Commits {
    folders: Vec<PathBuf>,
    pub locks: Locks,
    /// The last finished record of each folder, from when all the files were last loaded.
    seen: Option<Vec<Vec<u8>>>,
    /// How many times `seen` has been set.
    pub count: u64,
    /// If an unfinished commit may have left the loaded files inconsistent, this says why.
    pub problem: Option<Problem>,
}

impl Commits {
    pub fn in_folders_of(paths: &[PathBuf]) -> Self {
        let folders = paths.iter().map(|path| if path.is_file() { folder_of(path) } else { path });
        let folders: Vec<_> = folders.map(Path::to_owned).collect();
        Self { seen: record::last_finished(&folders), folders, ..Self::default() }
    }

    /// Says whether no commit of several files has begun since all the files were loaded.
    pub fn are_as_seen(&self) -> bool {
        self.seen.is_some() && record::last_finished(&self.folders) == self.seen
    }

    /// Takes the locks that a change in this folder needs.
    pub fn lock(&mut self, written: &Path) -> Result<(), Explanation> {
        self.locks.take(written, &self.folders)
    }

    /// Marks this process's own commit as seen. It needs no reload, since we held the locks and had
    /// loaded all earlier commits.
    pub fn note_own(&mut self) {
        if self.locks.is_held() && self.seen.is_some() {
            self.seen = record::last_finished(&self.folders);
        }
    }

    /// Waits until no commit is under way, and finishes one whose process was killed. It gives
    /// `false` if that cannot be done. Either way, the caller then loads all the files.
    pub fn wait_until_settled(&mut self, started: Instant) -> bool {
        self.count += 1;
        loop {
            // Other processes may commit so often that no load ever fits between two commits.
            let is_late = started.elapsed() > LOCK_TIMEOUT;
            self.seen = record::last_finished(&self.folders);
            if self.seen.is_some() && !is_late {
                self.problem = None;
                return true;
            }
            let cause = match self.finish_commits() {
                Ok(()) if !is_late => continue,
                Ok(()) => lock_is_held(),
                Err(cause) => cause,
            };
            // The process that holds the lock is probably about to finish, so we wait. If an
            // earlier wait timed out, `problem` is set and we do not wait again.
            if cause == lock_is_held()
                && !is_late
                && self.problem.is_none()
                && !self.locks.is_held()
            {
                std::thread::sleep(Duration::from_millis(1));
                continue;
            }
            let cause = explain!(
                "commit-unfinished",
                "a save is half done, so the tables may not agree with each other: {cause}.",
                cause
            );
            self.problem = Some(Problem::new(&self.folders[0], cause));
            self.seen = None;
            return false;
        }
    }

    fn finish_commits(&self) -> Result<(), Explanation> {
        for folder in self.folders.iter().filter(|folder| record::is_unfinished(folder)) {
            Locks::finish_commit_in(&folder.canonicalize().unwrap_or(folder.clone()))?;
        }
        Ok(())
    }
}

/// Gives the folder that a file is in. For a bare name, that is the current one.
pub fn folder_of(file: &Path) -> &Path {
    match file.parent() {
        Some(folder) if folder != Path::new("") => folder,
        _ => Path::new("."),
    }
}
