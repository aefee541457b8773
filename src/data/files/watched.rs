//! A file that is read again when it changes, and keeps its last good version when it breaks.

use crate::data::disk::hash::hash_of;
use crate::data::json::problem::Problem;
use crate::text::explanation::explain;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

pub const MAX_FILE_MIB: u64 = 64;
/// Some file systems record times only to 2 s. So a file that is newer than this may change again
/// and keep the same time.
const CLOCK_RESOLUTION: Duration = Duration::from_secs(2);
const REMEMBERED_FOR: Duration = Duration::from_secs(5);

pub struct Watched<T> {
    pub path: PathBuf,
    pub good: Option<T>,
    pub problem: Option<Problem>,
    /// The file's modification time and size when it was last read.
    stamp: Option<(SystemTime, u64)>,
    /// This is true once the modification time is so old that any further edit would change it.
    is_settled: bool,
    pub content_hash: Option<u64>,
}

impl<T> Watched<T> {
    pub fn new(path: PathBuf) -> Self {
        Self { path, good: None, problem: None, stamp: None, is_settled: false, content_hash: None }
    }

    /// Parses the file if it has changed, and says whether it has.
    pub fn refresh(&mut self, parse: impl FnOnce(&Path, Vec<u8>) -> Result<T, Problem>) -> bool {
        match self.read_if_changed() {
            Ok(None) => false,
            Ok(Some(bytes)) => {
                self.accept(parse(&self.path, bytes));
                true
            }
            Err(error) => self.fail(Problem::new(
                &self.path,
                explain!("file-unreadable", "cannot be read: {error}", error),
            )),
        }
    }

    pub fn accept(&mut self, parsed: Result<T, Problem>) {
        match parsed {
            Ok(good) => {
                self.good = Some(good);
                self.problem = None;
            }
            Err(problem) => self.problem = Some(problem),
        }
    }

    /// Records a problem that is not in the file's text, and says whether it is a new one.
    pub fn fail(&mut self, problem: Problem) -> bool {
        self.invalidate();
        self.problem.replace(problem) != self.problem
    }

    /// Makes the next refresh parse the file, changed or not.
    pub fn invalidate(&mut self) {
        self.stamp = None;
        self.content_hash = None;
    }

    /// Notes the hash of a file that the server has just written, so that it is not parsed again.
    pub fn note_written(&mut self, hash: u64) {
        self.stamp = self.stamp_now();
        self.is_settled = false;
        self.content_hash = Some(hash);
    }

    /// Gives the size that the file had when it was last read.
    pub fn size(&self) -> u64 {
        self.stamp.map_or(0, |(_, size)| size)
    }

    /// Says whether the time or the size is different since the last read.
    pub fn looks_changed(&self) -> bool {
        self.stamp != self.stamp_now()
    }

    fn stamp_now(&self) -> Option<(SystemTime, u64)> {
        let metadata = fs::metadata(&self.path).ok()?;
        Some((metadata.modified().ok()?, metadata.len()))
    }

    fn read_if_changed(&mut self) -> crate::Result<Option<Vec<u8>>> {
        let metadata = fs::metadata(&self.path)?;
        let modified = metadata.modified()?;
        let size = metadata.len();
        if self.is_settled && self.stamp == Some((modified, size)) {
            return Ok(None);
        }
        if !metadata.is_file() {
            return Err(
                explain!("not-a-file", "it is not a regular file. Save the data to one.").into()
            );
        }
        if size > MAX_FILE_MIB << 20 {
            let cause = explain!(
                "file-too-large",
                "it is larger than {max_file_mib} MiB. Split it into smaller files.",
                max_file_mib = MAX_FILE_MIB
            );
            return Err(cause.into());
        }
        let bytes = fs::read(&self.path)?;
        self.stamp = Some((modified, size));
        self.is_settled = !modified.elapsed().is_ok_and(|age| age < CLOCK_RESOLUTION);
        let previous_hash = self.content_hash.replace(hash_of(&[&bytes]));
        Ok((previous_hash != self.content_hash).then_some(bytes))
    }
}

/// The files that have just disappeared. Some editors move a file away while they save it, so we
/// remember its last good version for a moment.
pub struct RecentlyRemoved<T>(Vec<(Instant, Watched<T>)>);

impl<T> RecentlyRemoved<T> {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    pub fn remember(&mut self, files: impl IntoIterator<Item = Watched<T>>) {
        self.0.retain(|(removed_at, _)| removed_at.elapsed() < REMEMBERED_FOR);
        self.0.extend(files.into_iter().map(|file| (Instant::now(), file)));
    }

    /// Starts to watch a file that has not been read yet. If the file was removed a moment ago, its
    /// last good version is restored.
    pub fn recall(&mut self, path: &Path) -> Watched<T> {
        let index = self.0.iter().position(|(_, file)| file.path == path);
        let good = index.and_then(|index| self.0.swap_remove(index).1.good);
        Watched { good, ..Watched::new(path.to_owned()) }
    }
}
