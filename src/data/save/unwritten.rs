//! What a call has changed, and has not written yet. The new texts themselves are in the store.

use crate::data::disk::id_file::UsedIds;
use crate::text::explanation::Explanation;
use std::collections::BTreeMap;
use std::path::PathBuf;

#[derive(Default)]
pub struct Unwritten {
    /// The key of each changed file, and the name by which the handler called its table.
    pub files: BTreeMap<String, String>,
    /// The ids of each folder that the call has changed. `None` stands for the tables in memory.
    pub ids: BTreeMap<Option<PathBuf>, FolderIds>,
    pub has_locked: bool,
}

pub struct FolderIds {
    /// The error says that the folder's id file cannot be read.
    pub used: Result<UsedIds, Explanation>,
    pub has_grown: bool,
}
