//! A call's changes stay in memory while its handler runs. They are then all written, or all dropped.

use super::reads::changed_meanwhile;
use super::unwritten::FolderIds;
use crate::Result;
use crate::data::disk::draft::Draft;
use crate::data::disk::{commit, id_file};
use crate::data::errors::PublicError;
use crate::data::files::commits::folder_of;
use crate::data::files::file::Unsaved;
use crate::data::lookup::Data;
use crate::text::explanation::{Explanation, explain};
use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

impl Data {
    pub(crate) fn has_changes(&self) -> bool {
        !self.unwritten.borrow().files.is_empty()
    }

    /// Writes the call's changes. After an error, none of them is written.
    ///
    /// A client that has stopped waiting takes its call to have failed, and may send it again.
    /// `has_given_up` gets the time spent waiting for the lock, and says whether that has happened.
    pub(crate) fn commit(&self, has_given_up: impl FnOnce(Duration) -> bool) -> Result<()> {
        let tables: Vec<_> = self.unwritten.borrow().files.values().cloned().collect();
        if tables.is_empty() {
            return Ok(());
        }
        if has_given_up(self.store.borrow().commits.locks.waited) {
            log::warn!("event=not-saved detail=\"the client had stopped waiting for its turn\"");
            return Err(explain!(
                "client-gave-up",
                "The client stopped waiting before its turn came."
            )
            .into());
        }
        if let Err(cause) = self.write_files() {
            let names: BTreeSet<_> = tables.iter().map(|table| self.shown_name(table)).collect();
            let table = Vec::from_iter(names).join(", ");
            let error = cause;
            let cannot_save = explain!(
                "cannot-save",
                "Cannot save {table}: {error}{point}",
                table,
                error,
                point = "."
            );
            return Err(explain!(
                "nothing-changed",
                "{error} Nothing was changed.",
                error = cannot_save
            )
            .into());
        }
        let mut unwritten = self.unwritten.borrow_mut();
        let mut store = self.store.borrow_mut();
        if let Some(FolderIds { used: Ok(used), .. }) = unwritten.ids.remove(&None) {
            store.used_ids = used;
        }
        for key in std::mem::take(&mut unwritten.files).into_keys() {
            store.files.get_mut(&key).expect("an unsaved file stays").accept_unsaved();
            store.note_change(key);
        }
        store.commits.note_own();
        Ok(())
    }

    /// Drops the changes that were not written, and lets other processes have their turn.
    pub(crate) fn end_call(&self) {
        let unwritten = self.unwritten.take();
        if unwritten.files.is_empty() && !unwritten.has_locked {
            return;
        }
        let mut store = self.store.borrow_mut();
        for key in unwritten.files.keys() {
            let file = store.files.get_mut(key).expect("an unsaved file stays");
            file.unsaved = None;
            // This table was new, so it has no earlier version to go back to.
            if file.watched.good.is_none() {
                store.files.remove(key);
            }
            store.file_changes += 1;
        }
        store.commits.locks.release();
    }

    fn write_files(&self) -> Result<(), Explanation> {
        let unwritten = self.unwritten.borrow();
        let store = self.store.borrow();
        let mut drafts = Vec::new();
        let mut folders = BTreeSet::new();
        for key in unwritten.files.keys() {
            let file = &store.files[key];
            let Some(unsaved @ Unsaved { real_path: Some(path), .. }) = &file.unsaved else {
                continue;
            };
            drafts.push((Draft::beside(path, &unsaved.pieces())?, file.watched.content_hash));
            if let Some(folder) = path.parent() {
                folders.insert(folder.to_owned());
            }
            // If the file is a link, readers look for the commit's record beside the link.
            if let Ok(folder) = folder_of(&file.watched.path).canonicalize() {
                folders.insert(folder);
            }
        }
        // The id file is written first. If the process is killed just after that, an id is skipped,
        // but none is given twice.
        for (folder, ids) in &unwritten.ids {
            if ids.has_grown
                && let Some(folder) = folder
                && let Ok(used) = &ids.used
            {
                id_file::write(folder, used)?;
            }
        }
        if drafts.is_empty() { Ok(()) } else { commit::replace_all(drafts, &folders) }
    }

    /// Waits for this process's turn, and then refuses if a table that this call read has changed.
    pub(super) fn lock(&self, folder: Option<&Path>) -> Result<()> {
        if let Some(folder) = folder {
            self.unwritten.borrow_mut().has_locked = true;
            self.store.borrow_mut().commits.lock(folder).map_err(|cause| {
                PublicError(explain!("cannot-save-table", "Cannot save the table: {cause}.", cause))
            })?;
        }
        let names: Vec<_> =
            self.reads.borrow().tables.iter().map(|read| read.name.clone()).collect();
        for name in names {
            self.reload_table(&name);
        }
        let mut outcome = Ok(());
        for read in &mut self.reads.borrow_mut().tables {
            if !read.is_same_as(self.store.borrow().find(&read.name).as_ref()) {
                read.is_outdated = true;
                outcome = Err(changed_meanwhile(self.shown_name(&read.name)));
            }
        }
        outcome
    }

    /// Keeps a changed file in memory, where only this call sees it until the commit.
    pub(super) fn keep_unsaved(&self, table: &str, unsaved: Unsaved) {
        let key = unsaved.document.name.to_lowercase();
        let mut store = self.store.borrow_mut();
        store.files.get_mut(&key).expect("it was just found").unsaved = Some(unsaved);
        store.file_changes += 1;
        self.unwritten.borrow_mut().files.insert(key, table.to_owned());
        // This call knows of its own changes, so they must not count against what it has read.
        for read in &mut self.reads.borrow_mut().tables {
            read.seen = store.find(&read.name);
        }
    }

    /// Gives the highest id that a table has ever had. `folder` is `None` for a table in memory.
    pub(super) fn highest_used_id(
        &self,
        folder: Option<&Path>,
        key: &str,
    ) -> Result<i64, Explanation> {
        let mut unwritten = self.unwritten.borrow_mut();
        let ids = unwritten.ids.entry(folder.map(Path::to_owned)).or_insert_with(|| {
            let used =
                folder.map_or_else(|| Ok(self.store.borrow().used_ids.clone()), id_file::read);
            FolderIds { used, has_grown: false }
        });
        Ok(ids.used.as_ref().map_err(Explanation::clone)?.get(key).copied().unwrap_or(0))
    }

    pub(super) fn note_used_id(&self, folder: Option<&Path>, key: String, highest: i64) {
        let mut unwritten = self.unwritten.borrow_mut();
        if let Some(FolderIds { used: Ok(used), has_grown }) =
            unwritten.ids.get_mut(&folder.map(Path::to_owned))
            && highest > used.get(&key).copied().unwrap_or(0)
        {
            used.insert(key, highest);
            *has_grown = true;
        }
    }
}

/// A handler that panics never reaches `end_call`, so dropping its `Data` discards its changes and
/// releases the locks.
impl Drop for Data {
    fn drop(&mut self) {
        self.end_call();
    }
}
