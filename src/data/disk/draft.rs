//! Replaces a file in one step. The new text goes to a draft beside the file, and the draft is then
//! renamed. So a crash at any moment leaves the old file or the new one, and never half of either.

use super::hash::hash_of_file;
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
/// A folder on a school's network may be unable to sync a file. This is macOS's code for that.
const NOT_SUPPORTED_ON_MACOS: i32 = 45;
const LONGEST_RETRY: Duration = Duration::from_secs(2);

/// A draft that has not replaced its original is deleted when it is dropped.
pub struct Draft {
    pub path: PathBuf,
    pub original: PathBuf,
    is_kept: bool,
}

impl Draft {
    /// Writes the pieces of text one after another. The original need not exist yet.
    pub fn beside(original: &Path, pieces: &[&str]) -> Result<Self, Explanation> {
        require_writable(original)?;
        let path = original.with_file_name(format!("{PREFIX}{}", unguessable_id()));
        let draft = Self { path, original: original.to_owned(), is_kept: false };
        let mut file = File::create_new(&draft.path).map_err(not_written)?;
        if let Ok(metadata) = fs::metadata(original) {
            copy_owner_and_permissions(&metadata, &file);
        }
        for piece in pieces {
            file.write_all(piece.as_bytes()).map_err(not_written)?;
        }
        if let Err(error) = file.sync_all()
            && error.kind() != ErrorKind::Unsupported
            && !(cfg!(target_os = "macos") && error.raw_os_error() == Some(NOT_SUPPORTED_ON_MACOS))
        {
            return Err(not_written(error));
        }
        log::trace!("event=disk step=drafted file={original:?}");
        Ok(draft)
    }

    /// Renames the draft over the original. `check` runs on the original just before each try, and
    /// its error stops the rename.
    pub fn replace_original(
        self,
        check: impl Fn(&Path) -> Result<(), Explanation>,
    ) -> Result<(), Explanation> {
        rename(&self.path, &self.original, check)?;
        sync_folder(self.original.parent().unwrap_or(&self.original));
        Ok(())
    }

    /// Leaves the draft on the disk, because a commit's record names it.
    pub fn keep(mut self) {
        self.is_kept = true;
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if !self.is_kept {
            let _ = fs::remove_file(&self.path);
        }
    }
}

/// Renames a file, and tries again if Windows says that it is in use. `check` runs on `to` just
/// before each try, and its error stops the rename.
pub fn rename(
    from: &Path,
    to: &Path,
    check: impl Fn(&Path) -> Result<(), Explanation>,
) -> Result<(), Explanation> {
    let started = Instant::now();
    loop {
        check(to)?;
        let Err(error) = fs::rename(from, to) else { break };
        let is_in_use = error.raw_os_error().is_some_and(|code| IN_USE_ON_WINDOWS.contains(&code));
        if !(cfg!(windows) && is_in_use) || started.elapsed() > LONGEST_RETRY {
            return Err(not_written(error));
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    log::trace!("event=disk step=renamed file={to:?}");
    Ok(())
}

/// Syncs a folder, so that a rename in it survives a power cut. Windows cannot open a folder, so
/// there this does nothing.
pub fn sync_folder(folder: &Path) {
    if let Ok(folder) = File::open(folder) {
        let _ = folder.sync_all();
    }
}

/// Fails if a file is read-only. A rename would replace it all the same, since that needs only the
/// right to write to the folder.
pub fn require_writable(file: &Path) -> Result<(), Explanation> {
    let Ok(metadata) = fs::metadata(file) else { return Ok(()) };
    let opened = File::options().write(true).open(file);
    let is_denied = opened.is_err_and(|error| error.kind() == ErrorKind::PermissionDenied);
    if is_denied || metadata.permissions().readonly() {
        return Err(explain!(
            "read-only",
            "its file is read-only for the user who runs the server"
        ));
    }
    Ok(())
}

/// Fails if a file has changed. An editor takes no lock, and may have saved it while we wrote its
/// draft. `expected` is the hash that the file must still have, or `None` if it must not exist.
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

/// Only the holder of a folder's lock writes drafts there. So once a new holder has finished any
/// commit, the drafts that remain were left by a process that was killed.
pub fn delete_old_drafts(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if is_draft_name(&entry.file_name().to_string_lossy()) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

pub fn is_draft_name(name: &str) -> bool {
    let is_random = |id: &str| id.len() == 32 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    name.strip_prefix(PREFIX).is_some_and(is_random)
}

/// Failures are ignored, because only root may change a file's owner, and a memory stick has no
/// permissions.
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

pub fn not_written(error: io::Error) -> Explanation {
    explain!("not-written", "its file could not be written: {error}", error)
}
