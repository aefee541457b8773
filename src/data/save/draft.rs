//! Replaces a file in one step. The new text goes to a draft beside the file, and the draft is then
//! renamed. So a crash at any moment leaves the old file or the new one, and never half of either.

use crate::data::files::watched::hash_of_file;
use crate::security::random::unguessable_id;
use crate::text::explanation::{Explanation, explain};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const PREFIX: &str = ".saving-";
/// On Windows a rename fails while an antivirus, OneDrive or an editor has the file open. These are
/// the codes for "access is denied" and "sharing violation".
const IN_USE_ON_WINDOWS: [i32; 2] = [5, 32];
const LONGEST_RETRY: Duration = Duration::from_secs(2);

/// A draft that has not replaced its original is deleted when it is dropped.
pub struct Draft {
    path: PathBuf,
    original: PathBuf,
}

impl Draft {
    /// The original need not exist yet.
    pub fn beside(original: &Path, text: &str) -> Result<Self, Explanation> {
        let metadata = fs::metadata(original).ok();
        if let Some(metadata) = &metadata {
            // Renaming only needs the right to write to the folder, so the file is asked too.
            let opened = File::options().write(true).open(original);
            let is_denied = opened.is_err_and(|error| error.kind() == ErrorKind::PermissionDenied);
            if is_denied || metadata.permissions().readonly() {
                return Err(explain!(
                    "read-only",
                    "its file is read-only for the user who runs the server"
                ));
            }
        }
        let path = original.with_file_name(format!("{PREFIX}{}", unguessable_id()));
        let draft = Self { path, original: original.to_owned() };
        let mut file = File::create_new(&draft.path).map_err(not_written)?;
        if let Some(metadata) = metadata {
            copy_owner_and_permissions(&metadata, &file);
        }
        file.write_all(text.as_bytes()).map_err(not_written)?;
        file.sync_all().map_err(not_written)?;
        Ok(draft)
    }

    /// `check` looks at the original just before each try, and may refuse to have it replaced.
    pub fn replace_original(
        self,
        check: impl Fn(&Path) -> Result<(), Explanation>,
    ) -> Result<(), Explanation> {
        let started = Instant::now();
        loop {
            check(&self.original)?;
            let Err(error) = fs::rename(&self.path, &self.original) else { break };
            let is_in_use =
                error.raw_os_error().is_some_and(|code| IN_USE_ON_WINDOWS.contains(&code));
            if !(cfg!(windows) && is_in_use) || started.elapsed() > LONGEST_RETRY {
                return Err(not_written(error));
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        // The new name survives a power cut once its folder is synced. Windows cannot open a folder.
        if let Some(Ok(folder)) = self.original.parent().map(File::open) {
            let _ = folder.sync_all();
        }
        Ok(())
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// An editor takes no lock, and may have saved a file while we wrote its draft. `expected` is the
/// hash that the file must still have, or `None` if it must not exist.
pub fn require_hash(file: &Path, expected: Option<u64>) -> Result<(), Explanation> {
    let found = match hash_of_file(file) {
        Ok(hash) => Some(hash),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(not_written(error)),
    };
    if found != expected {
        return Err(just_changed());
    }
    Ok(())
}

/// Only the holder of a folder's lock writes drafts there. So any draft that a new holder finds was
/// left by a process that was killed.
pub fn delete_old_drafts(folder: &Path) {
    let is_random = |id: &str| id.len() == 32 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().strip_prefix(PREFIX).is_some_and(is_random) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// Failures are ignored: only root may give a file away, and a memory stick has no permissions.
fn copy_owner_and_permissions(from: &fs::Metadata, to: &File) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(to, None, Some(from.gid()));
        let _ = fchown(to, Some(from.uid()), None);
    }
    let _ = to.set_permissions(from.permissions());
}

pub fn just_changed() -> Explanation {
    explain!("file-just-changed", "somebody has just changed its file. Try again")
}

fn not_written(error: io::Error) -> Explanation {
    explain!("not-written", "its file could not be written: {error}", error)
}
