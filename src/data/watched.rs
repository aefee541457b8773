//! A file that is read again when it changes, and keeps its last good version when it breaks.

use super::Problem;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

const MAX_FILE_MIB: u64 = 64;
/// Some file systems keep times this coarsely, so a fresh file may change and keep its time.
const CLOCK_GRAIN: Duration = Duration::from_secs(2);

pub struct Watched<T> {
    pub path: PathBuf,
    pub good: Option<T>,
    pub problem: Option<Problem>,
    /// The time and size at the last read, once they are old enough to trust.
    stamp: Option<(SystemTime, u64)>,
    content_hash: Option<u64>,
}

impl<T> Watched<T> {
    pub fn new(path: PathBuf) -> Self {
        Self { path, good: None, problem: None, stamp: None, content_hash: None }
    }

    /// Parses the file if it has changed, and says whether it has.
    pub fn refresh(&mut self, parse: impl FnOnce(&Path, Vec<u8>) -> Result<T, Problem>) -> bool {
        match self.read_if_changed() {
            Ok(None) => false,
            Ok(Some(bytes)) => {
                self.accept(parse(&self.path, bytes));
                true
            }
            Err(error) => self.fail(Problem::new(&self.path, format!("cannot be read: {error}"))),
        }
    }

    pub fn accept(&mut self, parsed: Result<T, Problem>) {
        match parsed {
            Ok(good) => (self.good, self.problem) = (Some(good), None),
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
        (self.stamp, self.content_hash) = (None, None);
    }

    fn read_if_changed(&mut self) -> io::Result<Option<Vec<u8>>> {
        let metadata = fs::metadata(&self.path)?;
        let (modified, size) = (metadata.modified()?, metadata.len());
        if self.stamp == Some((modified, size)) {
            return Ok(None);
        }
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file. Save the data to one."));
        }
        if size > MAX_FILE_MIB << 20 {
            let cause =
                format!("it is larger than {MAX_FILE_MIB} MiB. Split it into smaller files.");
            return Err(io::Error::other(cause));
        }
        let bytes = fs::read(&self.path)?;
        let is_fresh = modified.elapsed().is_ok_and(|age| age < CLOCK_GRAIN);
        self.stamp = (!is_fresh).then_some((modified, size));
        let mut hasher = DefaultHasher::new();
        bytes.hash(&mut hasher);
        let previous_hash = self.content_hash.replace(hasher.finish());
        Ok((previous_hash != self.content_hash).then_some(bytes))
    }
}
