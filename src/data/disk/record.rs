//! The small file that commits a change to several files. Each folder of the change has its own.
//!
//! It is named `.saving-record` while the files are being replaced, and `.saving-done` afterwards.
//! A process that only reads compares the second one, to learn that several files have changed.

use super::draft::{Draft, is_draft_name, rename, sync_folder};
use crate::text::explanation::{Explanation, explain};
use serde::{Deserialize, Serialize};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

const UNFINISHED: &str = ".saving-record";
const FINISHED: &str = ".saving-done";

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CommitRecord {
    /// Every record of one change has the same id.
    pub id: String,
    /// The relative paths from this folder to the other folders of the change. They stay valid if
    /// all the folders are moved together.
    pub other_folders: Vec<PathBuf>,
    pub files: Vec<Replacement>,
}

/// One file of the folder, and the draft that takes its place.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Replacement {
    pub name: String,
    pub draft: String,
    /// The hash of the file as the call read it. It is `None` for a new file.
    pub old_hash: Option<u64>,
}

impl CommitRecord {
    /// Gives the record of a change that has not been finished, if the folder has one.
    pub fn read(folder: &Path) -> Result<Option<Self>, Explanation> {
        let record: Option<Self> = match fs::read(folder.join(UNFINISHED)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            bytes => bytes.ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()),
        };
        // A record must never lead to a file outside its folder.
        let is_inside = |file: &Replacement| {
            is_draft_name(&file.draft)
                && Path::new(&file.name).file_name() == Some(file.name.as_ref())
        };
        match record {
            Some(record) if record.files.iter().all(is_inside) => Ok(Some(record)),
            _ => Err(explain!(
                "record-unreadable",
                "the file {file} cannot be read. Check the tables by hand, and then delete it",
                file = UNFINISHED
            )),
        }
    }

    pub fn write(&self, folder: &Path) -> Result<(), Explanation> {
        let text =
            serde_json::to_string(self).map_err(|error| super::draft::not_written(error.into()))?;
        Draft::beside(&folder.join(UNFINISHED), &[&text])?.replace_original(|_| Ok(()))
    }

    /// Gives the change's other folders, by their real paths.
    pub fn others_from(&self, folder: &Path) -> Result<Vec<PathBuf>, Explanation> {
        let mut others = Vec::new();
        for path in &self.other_folders {
            others.push(folder.join(path).canonicalize().map_err(|_| {
                explain!(
                    "other-folder-gone",
                    "the same call changed the folder {path}, which is not there. Put it back",
                    path = path.display().to_string()
                )
            })?);
        }
        Ok(others)
    }
}

pub fn mark_finished(folder: &Path) -> Result<(), Explanation> {
    rename(&folder.join(UNFINISHED), &folder.join(FINISHED), |_| Ok(()))?;
    sync_folder(folder);
    Ok(())
}

pub fn is_unfinished(folder: &Path) -> bool {
    folder.join(UNFINISHED).exists()
}

/// Gives the last finished record of each folder, or `None` if one has a record that is unfinished.
/// If this is the same before and after files are read, no change to several files came between.
pub fn last_finished(folders: &[PathBuf]) -> Option<Vec<Vec<u8>>> {
    let mut records = Vec::new();
    for folder in folders {
        if is_unfinished(folder) {
            return None;
        }
        records.push(fs::read(folder.join(FINISHED)).unwrap_or_default());
    }
    Some(records)
}

/// Gives the path that leads from one folder to another, such as `../orders`.
pub fn path_between(from: &Path, to: &Path) -> PathBuf {
    let mut path = PathBuf::new();
    for above in from.ancestors() {
        if let Ok(rest) = to.strip_prefix(above) {
            return path.join(rest);
        }
        path.push("..");
    }
    // On Windows, the two may be on different drives.
    to.to_owned()
}
