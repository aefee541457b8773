//! Makes the processes that save in one folder take turns.
//!
//! Each host starts its own copy of a stdio server, so one folder often has several processes. A
//! process locks a hidden file in the folder before it changes anything there. The system releases
//! that lock when the file is closed, even if the process was killed.

use super::draft::delete_old_drafts;
use crate::text::explanation::{Explanation, explain};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const FILE_NAME: &str = ".mcp-aula.lock";
/// We give up when nobody has saved in the folder for this long, since the lock's holder is stuck.
const PATIENCE: Duration = Duration::from_secs(4);
/// We also give up after this long in all, even if other processes keep saving.
const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// The locks that one call holds, by folder. They are released when this is dropped.
#[derive(Default)]
pub struct Locks(BTreeMap<PathBuf, File>);

impl Locks {
    /// Locks the folder that is about to be written, and the server's other data folders, which the
    /// call may have read. Every process goes in the same order, so no two wait for each other.
    pub fn take(&mut self, written: &Path, data_paths: &[PathBuf]) -> Result<(), Explanation> {
        let mut folders = BTreeSet::from([written.to_owned()]);
        for mut path in data_paths.iter().filter_map(|path| path.canonicalize().ok()) {
            if path.is_file() {
                path.pop();
            }
            folders.insert(path);
        }
        for folder in folders {
            if self.0.contains_key(&folder) {
                continue;
            }
            let file = match open_lock_file(&folder) {
                Ok(file) => file,
                Err(error) if folder == written => {
                    return Err(explain!(
                        "folder-not-written",
                        "its folder could not be written: {error}",
                        error
                    ));
                }
                // A read-only folder has no lock file, and nobody saves in it.
                Err(_) => continue,
            };
            wait_for_lock(&file, &folder)?;
            delete_old_drafts(&folder);
            self.0.insert(folder, file);
        }
        Ok(())
    }
}

fn open_lock_file(folder: &Path) -> io::Result<File> {
    let path = folder.join(FILE_NAME);
    // The file may belong to another user. A file that is open for reading can be locked too.
    let opened = File::options().write(true).create(true).truncate(false).open(&path);
    opened.or_else(|error| File::open(&path).map_err(|_| error))
}

/// `File::lock` would wait for ever, so this uses `try_lock`, which takes the same lock.
fn wait_for_lock(file: &File, folder: &Path) -> Result<(), Explanation> {
    let started = Instant::now();
    let (mut last_save, mut last_progress) = (None, started);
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
        // Every save renames a file, and that changes the folder's time.
        let modified = fs::metadata(folder).and_then(|folder| folder.modified()).ok();
        if modified != last_save {
            (last_save, last_progress) = (modified, Instant::now());
        }
        if last_progress.elapsed() > PATIENCE || started.elapsed() > LONGEST_WAIT {
            let seconds = started.elapsed().as_secs();
            return Err(explain!(
                "lock-is-held",
                "another process has kept its folder locked for {seconds} s. Try again, or stop \
                 the other server that uses this folder",
                seconds
            ));
        }
        std::thread::sleep(Duration::from_millis(1));
    }
}
