//! Makes the processes that save in one folder take turns.
//!
//! Each host starts its own process for a stdio server, so one folder often has several processes.
//! A process locks a hidden file in the folder before it changes anything there. The system
//! releases that lock when the file is closed, even if the process was killed.

use super::commit;
use super::draft::delete_old_drafts;
use super::record::CommitRecord;
use crate::text::explanation::{Explanation, explain};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

const FILE_NAME: &str = ".mcp-aula.lock";
/// The process that holds the lock updates the lock file's modification time with each change. If
/// that time stays the same for this long, the process is stuck.
pub const LOCK_TIMEOUT: Duration = Duration::from_secs(4);
/// We also give up after this long in all, even if other processes keep saving.
const LONGEST_WAIT: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Locks {
    /// The lock files that we hold, by folder.
    held: BTreeMap<PathBuf, File>,
    /// The time of each lock file whose holder we found stuck. We do not wait for that holder again.
    stuck: BTreeMap<PathBuf, Option<SystemTime>>,
    /// How long we have waited for the locks that we hold.
    pub waited: Duration,
}

impl Locks {
    /// Locks the folder that is about to be written, and the server's other folders, which the call
    /// may have read. It then finishes any commit that a killed process has left in them.
    pub fn take(&mut self, written: &Path, others: &[PathBuf]) -> Result<(), Explanation> {
        if let Some(file) = self.held.get(written) {
            let _ = file.set_modified(SystemTime::now());
            return Ok(());
        }
        self.lock_and_recover(written, others, LOCK_TIMEOUT)
    }

    /// Finishes a commit that was cut short, for a process that only reads. It never waits.
    pub fn finish_commit_in(folder: &Path) -> Result<(), Explanation> {
        Self::default().lock_and_recover(folder, &[], Duration::ZERO)
    }

    pub fn is_held(&self) -> bool {
        !self.held.is_empty()
    }

    pub fn release(&mut self) {
        self.held.clear();
        self.waited = Duration::ZERO;
    }

    fn lock_and_recover(
        &mut self,
        written: &Path,
        others: &[PathBuf],
        timeout: Duration,
    ) -> Result<(), Explanation> {
        let held_before: Vec<_> = self.held.keys().cloned().collect();
        let mut folders = BTreeSet::from([written.to_owned()]);
        folders.extend(others.iter().filter_map(|folder| folder.canonicalize().ok()));
        let outcome = self.lock_all(written, folders, timeout).and_then(|()| {
            for folder in self.held.keys() {
                commit::recover(folder).map_err(cut_short)?;
                delete_old_drafts(folder);
            }
            Ok(())
        });
        if outcome.is_err() {
            self.held.retain(|folder, _| held_before.contains(folder));
        }
        outcome
    }

    /// Every process locks its folders in the same order, so no two wait for each other.
    fn lock_all(
        &mut self,
        written: &Path,
        mut folders: BTreeSet<PathBuf>,
        timeout: Duration,
    ) -> Result<(), Explanation> {
        let may_start_again = self.held.is_empty();
        let mut needed = BTreeSet::from([written.to_owned()]);
        loop {
            for folder in &folders {
                self.lock(folder, needed.contains(folder), timeout)?;
            }
            // A killed process may have been changing folders that this one does not serve, so we
            // lock those too.
            for folder in self.held.keys() {
                if let Some(record) = CommitRecord::read(folder).map_err(cut_short)? {
                    needed.extend(record.others_from(folder).map_err(cut_short)?);
                }
            }
            if needed.iter().all(|folder| self.held.contains_key(folder)) {
                return Ok(());
            }
            folders.extend(needed.iter().cloned());
            if may_start_again {
                self.held.clear();
            }
        }
    }

    fn lock(
        &mut self,
        folder: &Path,
        is_needed: bool,
        timeout: Duration,
    ) -> Result<(), Explanation> {
        if self.held.contains_key(folder) {
            return Ok(());
        }
        let file = match open_lock_file(folder) {
            Ok(file) => file,
            Err(error) if is_needed => {
                return Err(explain!(
                    "folder-not-written",
                    "its folder could not be written: {error}",
                    error
                ));
            }
            // A read-only folder has no lock file, and nobody saves in it.
            Err(_) => return Ok(()),
        };
        let started = Instant::now();
        self.wait_for(&file, folder, timeout)?;
        self.waited += started.elapsed();
        self.stuck.remove(folder);
        let _ = file.set_modified(SystemTime::now());
        self.held.insert(folder.to_owned(), file);
        Ok(())
    }

    /// `File::lock` would wait for ever, so this uses `try_lock`, which takes the same lock.
    fn wait_for(
        &mut self,
        file: &File,
        folder: &Path,
        timeout: Duration,
    ) -> Result<(), Explanation> {
        let time_of_lock = || file.metadata().and_then(|found| found.modified()).ok();
        let started = Instant::now();
        let mut last_time = time_of_lock();
        let mut moved_at = started;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(()),
                Err(TryLockError::WouldBlock) => {}
                Err(TryLockError::Error(error)) => {
                    return Err(explain!(
                        "not-locked",
                        "its folder could not be locked: {error}. Move the data to a local disk",
                        error
                    ));
                }
            }
            if time_of_lock() != last_time {
                last_time = time_of_lock();
                moved_at = Instant::now();
            }
            let was_stuck = self.stuck.get(folder) == Some(&last_time);
            if was_stuck || moved_at.elapsed() >= timeout || started.elapsed() > LONGEST_WAIT {
                self.stuck.insert(folder.to_owned(), last_time);
                return Err(lock_is_held());
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

pub fn lock_is_held() -> Explanation {
    explain!(
        "lock-is-held",
        "another process is keeping its folder locked. Try again, or stop the other server that \
         uses this folder"
    )
}

fn cut_short(cause: Explanation) -> Explanation {
    explain!(
        "commit-cut-short",
        "an earlier save was cut short, and cannot be finished: {cause}",
        cause
    )
}

fn open_lock_file(folder: &Path) -> io::Result<File> {
    let path = folder.join(FILE_NAME);
    // The file may belong to another user. A file that is open for reading can be locked too.
    let opened = File::options().read(true).write(true).create(true).truncate(false).open(&path);
    opened.or_else(|error| File::open(&path).map_err(|_| error))
}
