//! Replaces several files so that a kill at any instant leaves all of them new, or none.
//!
//! 1. Each new text is written to a draft.
//! 2. Each folder gets a record that names its drafts. Once the last folder has one, the change is
//!    committed.
//! 3. The drafts are renamed, and then the records are marked as finished.
//!
//! Whoever locks a folder and finds a record there does step 3, or else drops a change that was
//! never committed. SQLite's page "Atomic Commit" describes the same method.

use super::draft::{Draft, just_changed, rename, require_hash, sync_folder};
use super::record::{self, CommitRecord, Replacement, path_between};
use crate::security::random::unguessable_id;
use crate::text::explanation::Explanation;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// A draft is kept under its file's name with this ending, if a person has edited that file.
pub const UNSAVED_ENDING: &str = "unsaved";

/// A draft, and the hash that its file must still have. That is `None` for a new file.
pub type NewFile = (Draft, Option<u64>);

/// The records of one change, by folder.
type Records = BTreeMap<PathBuf, CommitRecord>;

/// Replaces the files. The caller holds the lock of each of `folders`, which get the records.
/// After an error, no file has changed.
pub fn replace_all(
    mut files: Vec<NewFile>,
    folders: &BTreeSet<PathBuf>,
) -> Result<(), Explanation> {
    // A single rename is already atomic, so one file needs no record.
    if files.len() == 1 {
        let (draft, old_hash) = files.remove(0);
        return draft.replace_original(|original| require_hash(original, old_hash));
    }
    let records = records_for(&files, folders);
    for (folder, record) in &records {
        if let Err(error) = record.write(folder) {
            let _ = mark_finished(&records);
            return Err(error);
        }
    }
    let outcome = match rename_drafts(&records) {
        Ok(true) => mark_finished(&records),
        Ok(false) => Err(just_changed()),
        Err(error) => Err(error),
    };
    if outcome.is_err() && is_untouched(&records) && mark_finished(&records).is_ok() {
        return outcome;
    }
    // The change can no longer be dropped. Its drafts stay, for the next holder of the lock.
    if let Err(error) = outcome {
        log::warn!("event=commit-unfinished detail={:?}", error.to_string());
    }
    for (draft, _) in files {
        draft.keep();
    }
    Ok(())
}

/// Finishes or drops the change that a killed process left in a folder. The caller holds the lock of
/// that folder, and of the others that its record names.
pub fn recover(folder: &Path) -> Result<(), Explanation> {
    let Some(record) = CommitRecord::read(folder)? else { return Ok(()) };
    let mut records = Records::new();
    let mut is_committed = true;
    for other in record.others_from(folder)? {
        match CommitRecord::read(&other)? {
            Some(theirs) if theirs.id == record.id => {
                records.insert(other, theirs);
            }
            // That folder never got its record, or else every draft has been renamed already.
            _ => is_committed = false,
        }
    }
    records.insert(folder.to_owned(), record);
    if is_committed && rename_drafts(&records)? {
        log::info!("event=commit-recovered folder={folder:?}");
    }
    mark_finished(&records)
}

fn records_for(files: &[NewFile], folders: &BTreeSet<PathBuf>) -> Records {
    let id = unguessable_id();
    let name_of = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut records = Records::new();
    for folder in folders {
        let others = folders.iter().filter(|other| *other != folder);
        let other_folders = others.map(|other| path_between(folder, other)).collect();
        let mut record = CommitRecord { id: id.clone(), other_folders, files: Vec::new() };
        for (draft, old_hash) in files {
            if draft.original.parent() == Some(folder) {
                let name = name_of(&draft.original);
                record.files.push(Replacement {
                    name,
                    draft: name_of(&draft.path),
                    old_hash: *old_hash,
                });
            }
        }
        records.insert(folder.clone(), record);
    }
    records
}

/// Renames each draft that is still there, but never over a file that a person has edited since.
/// If there is such a file and nothing is renamed yet, this renames nothing and gives `false`.
fn rename_drafts(records: &Records) -> Result<bool, Explanation> {
    let is_edited = |folder: &Path, file: &Replacement| {
        require_hash(&folder.join(&file.name), file.old_hash) == Err(just_changed())
    };
    if is_untouched(records) && all_files(records).any(|(folder, file)| is_edited(folder, file)) {
        return Ok(false);
    }
    for (folder, file) in all_files(records) {
        let draft = folder.join(&file.draft);
        if !draft.exists() {
            continue;
        }
        match rename(&draft, &folder.join(&file.name), |original| {
            require_hash(original, file.old_hash)
        }) {
            // A person has edited the file. Neither version may be lost, so the draft is kept
            // beside it for them to merge.
            Err(error) if error == just_changed() => {
                let id = &file.draft[file.draft.len() - 6..];
                let kept = folder.join(format!("{}.{id}.{UNSAVED_ENDING}", file.name));
                rename(&draft, &kept, |_| Ok(()))?;
            }
            outcome => outcome?,
        }
    }
    for folder in records.keys() {
        sync_folder(folder);
    }
    Ok(true)
}

/// Marks each folder's record as finished. Any draft that is left then belongs to no change, and is
/// deleted later.
fn mark_finished(records: &Records) -> Result<(), Explanation> {
    for folder in records.keys().filter(|folder| record::is_unfinished(folder)) {
        record::mark_finished(folder)?;
    }
    Ok(())
}

/// Says whether no draft has been renamed yet.
fn is_untouched(records: &Records) -> bool {
    all_files(records).all(|(folder, file)| folder.join(&file.draft).exists())
}

fn all_files(records: &Records) -> impl Iterator<Item = (&Path, &Replacement)> {
    records
        .iter()
        .flat_map(|(folder, record)| record.files.iter().map(move |file| (&**folder, file)))
}
