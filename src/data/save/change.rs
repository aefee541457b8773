//! The steps that every change to a table takes: lock its folder, read its file, edit the text, check
//! the new text, and keep it until the call ends. If any step fails, the table stays as it was.

use super::ids::{self, Numbering, entries_in, whole_number};
use super::open_table::{Edit, OpenTable};
use crate::Result;
use crate::data::disk::draft::{just_changed, require_writable};
use crate::data::disk::hash::hash_of;
use crate::data::files::file::{File, Origin, Unsaved};
use crate::data::files::watched::{MAX_FILE_MIB, Watched};
use crate::data::json::slice::JsonSlice;
use crate::data::lookup::Data;
use crate::data::tables::document::Document;
use crate::data::tables::source::Source;
use crate::data::tables::table::Table;
use crate::text::explanation::explain;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// Chooses the table that a name stands for. It is asked again of the new text.
pub type ChooseTable = fn(&Source) -> Result<Rc<Table>>;

impl Data {
    pub(super) fn change_table(
        &self,
        name: &str,
        choose: ChooseTable,
        edit: impl FnOnce(&OpenTable) -> Result<Edit>,
    ) -> Result<()> {
        if self.handler_source(name).is_err() {
            self.look_at_table(name);
        }
        let real_path = self.real_path_of(&self.handler_source(name)?)?;
        let folder = real_path.as_deref().and_then(Path::parent);
        self.lock(folder)?;

        // Under the lock, no other process can change the file between this read and our write.
        self.look_at_table(name);
        let source = self.handler_source(name)?;
        let table = choose(&source)?;
        let text = self.read(&source)?;
        if source.document.is_lines && table.name != source.document.name {
            let file = &source.document.name;
            return Err(explain!(
                "inside-a-line",
                "it is inside a line of its file. Change {file}",
                file
            )
            .into());
        }
        let id_key = ids::key_of(&source.document, &table);
        let remembered = self.highest_used_id(folder, &id_key);
        let mut numbering = Numbering::of(entries_in(&table.layout, table.value()));
        numbering.highest = numbering.highest.max(*remembered.as_ref().unwrap_or(&0));
        let shown_name = self.shown_name(name).to_owned();
        let open = OpenTable { source, table, text, numbering, shown_name };

        let Edit { place, text: new_part, new_id } = edit(&open)?;
        let byte_order_mark = open.byte_order_mark();
        let OpenTable { source, table, mut text, .. } = open;
        text.reserve_exact(new_part.len().saturating_sub(place.len()));
        text.replace_range(place, &new_part);
        drop(new_part);

        check_size(&text)?;
        let parsed = Document::parse_keeping_lines(
            &source.document.path,
            text.into(),
            &source.declared_types,
        );
        // The line and column of a problem in the new text would mean nothing to the reader.
        let (document, lines) = parsed.map_err(|problem| problem.explanation)?;
        let new_table = same_table_in(&document, name, &source, &table, choose)?;
        match remembered {
            Ok(_) => self.note_used_id(folder, id_key, numbering.highest.max(new_id.unwrap_or(0))),
            // Without the id file, we can neither choose a new highest id nor remember one that goes.
            Err(error) => {
                if Numbering::of(entries_in(&new_table.layout, new_table.value())).highest
                    != numbering.highest
                {
                    return Err(error.into());
                }
            }
        }
        self.keep_unsaved(name, Unsaved { document, byte_order_mark, lines, real_path });
        Ok(())
    }

    /// Gives the place where a table's file really is. A table in memory has none.
    fn real_path_of(&self, source: &Source) -> Result<Option<PathBuf>> {
        let store = self.store.borrow();
        let file = &store.files[&source.document.name.to_lowercase()];
        if let Some(unsaved) = &file.unsaved {
            return Ok(unsaved.real_path.clone());
        }
        if file.origin != Origin::Disk {
            return Ok(None);
        }
        Ok(Some(real_path(&source.document.path, &store.paths)?))
    }

    /// The text of a source's file, if it is safe to write over that file.
    fn read(&self, source: &Source) -> Result<String> {
        let document = &source.document;
        let mut store = self.store.borrow_mut();
        let file = store.files.get_mut(&document.name.to_lowercase()).expect("it was just found");
        if let Some(unsaved) = &file.unsaved {
            return Ok(unsaved.pieces().concat());
        }
        if let Some(problem) = &source.stale {
            let problem = problem.in_full();
            return Err(explain!(
                "would-lose-edit",
                "its file is broken, and saving would lose that edit. Mend {problem}",
                problem
            )
            .into());
        }
        if document.has_unfinished_line {
            return Err(
                explain!("half-written", "the last line of its file is half written").into()
            );
        }
        match file.origin {
            Origin::Sample => Err(sample_is_fixed()),
            Origin::Program => Ok(document.text.as_str().to_owned()),
            Origin::Disk => {
                let text = fs::read_to_string(&document.path)?;
                if file.watched.content_hash != Some(hash_of(&[text.as_bytes()])) {
                    file.watched.invalidate();
                    return Err(just_changed().into());
                }
                require_writable(&document.path)?;
                Ok(text)
            }
        }
    }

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

fn sample_is_fixed() -> crate::Error {
    explain!(
        "sample-is-fixed",
        "the built-in sample cannot change. Run once with --write-sample data"
    )
    .into()
}

fn check_size(text: &str) -> Result<()> {
    if text.len() as u64 > MAX_FILE_MIB << 20 {
        return Err(explain!(
            "would-be-too-large",
            "its file would be larger than {max_file_mib} MiB",
            max_file_mib = MAX_FILE_MIB
        )
        .into());
    }
    Ok(())
}

/// Finds the changed table in its new document. A change must not turn it into another kind of table.
fn same_table_in(
    document: &Rc<Document>,
    name: &str,
    old: &Source,
    old_table: &Table,
    choose: ChooseTable,
) -> Result<Rc<Table>> {
    let whole = Source { document: document.clone(), inner: None, ..old.clone() };
    if let Some(Ok(table)) = whole.named(name).as_ref().map(choose)
        && document.is_lines == old.document.is_lines
        && table.layout == old_table.layout
        && table.text.range.start == old_table.text.range.start
    {
        return Ok(table);
    }
    let fix = if old.document.is_lines {
        explain!("rename-to-jsonl", "Rename the file to .jsonl")
    } else {
        explain!(
            "name-the-list",
            "Name the list by its path, as in {name}.data",
            name = old.document.name
        )
    };
    Err(explain!(
        "another-table",
        "with this change, its file would no longer be read as this table. {fix}",
        fix
    )
    .into())
}

/// Where a file really is. A link that leads out of the data is refused.
fn real_path(path: &Path, data_paths: &[PathBuf]) -> Result<PathBuf> {
    let target = path.canonicalize()?;
    let mut roots = data_paths.iter().filter_map(|root| root.canonicalize().ok());
    if !roots.any(|root| target.starts_with(root)) {
        return Err(explain!(
            "link-leads-out",
            "its file is a link to somewhere outside the data. Copy the file in"
        )
        .into());
    }
    Ok(target)
}
