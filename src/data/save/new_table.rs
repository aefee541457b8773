//! Creates a table, when `insert` names one that does not exist yet.

use super::ids::{Numbering, whole_number};
use super::writable::{check_size, sample_is_fixed};
use crate::Result;
use crate::data::files::file::{File, Origin, Unsaved};
use crate::data::files::watched::Watched;
use crate::data::json::slice::JsonSlice;
use crate::data::lookup::Data;
use crate::data::tables::document::Document;
use crate::text::explanation::explain;
use std::path::PathBuf;

impl Data {
    /// Says whether `insert` must create this table. If so, it holds the lock, because another
    /// process may be about to create the same table.
    pub(super) fn lock_for_new_table(&self, name: &str) -> Result<bool> {
        if !self.is_new_table(name) {
            return Ok(false);
        }
        self.lock(Some(&self.folder_for_new_tables()?.canonicalize()?))?;
        Ok(self.is_new_table(name))
    }

    /// Makes a new table. `first_record` gives the record's id and the file's text.
    pub(super) fn create_table(
        &self,
        name: &str,
        first_record: impl FnOnce(Numbering) -> Result<(String, String)>,
    ) -> Result<String> {
        let key = name.to_lowercase();
        let file_name = format!("{name}.json");
        let path = self.folder_for_new_tables()?.join(&file_name);
        let folder = self.folder_for_new_tables()?.canonicalize()?;
        let mut numbering = Numbering::default();
        numbering.highest = self.highest_used_id(Some(&folder), &key)?;
        let (id, text) = first_record(numbering)?;
        check_size(&text)?;
        let file = File::new(
            Watched::new(path.clone()),
            &self.store.borrow().catalogs,
            &key,
            Origin::Disk,
        );
        let parsed = Document::parse(&path, text.into(), &file.declared_types);
        let document = parsed.map_err(|problem| problem.explanation)?;

        let highest = numbering.highest.max(whole_number(JsonSlice(&id)).unwrap_or(0));
        self.note_used_id(Some(&folder), key.clone(), highest);
        self.store.borrow_mut().files.insert(key, file);
        let real_path = Some(folder.join(file_name));
        self.keep_unsaved(name, Unsaved { document, byte_order_mark: "", lines: None, real_path });
        Ok(id)
    }

    fn folder_for_new_tables(&self) -> Result<PathBuf> {
        match self.store.borrow().paths.iter().find(|path| path.is_dir()) {
            Some(folder) => Ok(folder.clone()),
            None if self.is_sample() => Err(sample_is_fixed()),
            None => Err(explain!(
                "no-folder",
                "the server has no folder for its file. Name one with data_from, or in a \
                         test make the table with server.table"
            )
            .into()),
        }
    }
}
