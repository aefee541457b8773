//! The steps that every change to a table takes: lock its folder, read its file, edit the text, check
//! the new text, and put it in the old file's place. If any step fails, the file stays as it was.

use super::draft::{Draft, just_changed, require_hash};
use super::ids::{Entry, Numbering, entries_in, whole_number};
use super::used_ids::{self, UsedIds};
use crate::Result;
use crate::data::errors::Harmless;
use crate::data::files::file::Origin;
use crate::data::files::watched::{MAX_FILE_MIB, hash_of};
use crate::data::json::cell::Cell;
use crate::data::json::file_text::range_in;
use crate::data::json::json_lines::lines_in;
use crate::data::json::problem::Problem;
use crate::data::lookup::Data;
use crate::data::tables::document::Document;
use crate::data::tables::source::Source;
use crate::data::tables::table::Table;
use crate::text::explanation::{Explanation, explain};
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// Chooses the table that a name stands for. It is asked again of the new text.
pub type ChooseTable = fn(&Source) -> Result<Rc<Table>>;

/// A table that is about to be changed.
pub struct OpenTable {
    pub source: Source,
    pub table: Rc<Table>,
    /// The whole file, exactly as it is on the disk.
    pub text: String,
    /// The table's ids, including the highest one that it has had before.
    pub numbering: Numbering,
    /// The name by which an error may call the table.
    pub shown_name: String,
}

/// A change to a file's text: `text` takes the place of the bytes in `place`.
pub struct Edit {
    pub place: Range<usize>,
    pub text: String,
    /// The id of the record that this edit inserts, if it is a whole number.
    pub new_id: Option<i64>,
}

impl OpenTable {
    /// The edit that puts `text` in the place of `part`, which is a slice of the file's text.
    pub fn replace(&self, part: &str, text: String) -> Edit {
        Edit { place: range_in(&self.text, part), text, new_id: None }
    }

    /// Gives the records, as slices of the file's own text.
    pub fn entries(&self) -> Box<dyn Iterator<Item = Entry<'_>> + '_> {
        if self.source.document.is_lines {
            let lines = lines_in(&self.text[self.byte_order_mark().len()..]);
            return Box::new(lines.map(|line| Entry { key: None, record: Cell(line) }));
        }
        entries_in(&self.table.layout, self.container())
    }

    /// The table's own list or object, as a slice of `text`. JSON Lines have none.
    pub fn container(&self) -> Cell<'_> {
        Cell(&self.text[self.byte_order_mark().len()..][self.table.text.range.clone()])
    }

    pub fn byte_order_mark(&self) -> &'static str {
        if self.text.starts_with('\u{feff}') { "\u{feff}" } else { "" }
    }

    pub fn line_ending(&self) -> &'static str {
        if self.text.contains("\r\n") { "\r\n" } else { "\n" }
    }

    /// Gives new text, whose lines end in LF, the line ends of the file.
    pub fn with_own_line_ends(&self, text: String) -> String {
        text.replace('\n', self.line_ending())
    }

    /// How to indent the first record of an empty table.
    pub fn indent(&self) -> &'static str {
        if self.source.document.is_lines { "" } else { "  " }
    }

    pub fn one_object_only(&self) -> crate::Error {
        let fix = match self.source.emptied_list() {
            Some(list) => {
                explain!("name-its-list", "Name its list by its path, as {name}", name = list.name)
            }
            None => explain!("make-it-a-list", "Make the file a list"),
        };
        explain!("holds-one-record", "its file is one object, and so holds one record. {fix}", fix)
            .into()
    }
}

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
        let folder = self.folder_of(&self.handler_source(name)?)?;
        self.lock(folder.as_deref())?;

        // Under the lock, no other process can change the file between this read and our write.
        self.look_at_table(name);
        let source = self.handler_source(name)?;
        let (table, text) = (choose(&source)?, self.read(&source)?);
        if source.document.is_lines && table.name != source.document.name {
            let file = &source.document.name;
            return Err(explain!(
                "inside-a-line",
                "it is inside a line of its file. Change {file}",
                file
            )
            .into());
        }
        let mut used = self.used_ids(folder.as_deref());
        let key = used_ids::key_of(&source.document, &table);
        let remembered = used.get(&key).copied().unwrap_or(0);
        let mut numbering = Numbering::of(entries_in(&table.layout, table.value()));
        numbering.highest = numbering.highest.max(remembered);
        let shown_name = self.shown_name(name).to_owned();
        let open = OpenTable { source, table, text, numbering, shown_name };

        let Edit { place, text: new_part, new_id } = edit(&open)?;
        let OpenTable { source, table, mut text, .. } = open;
        text.reserve_exact(new_part.len().saturating_sub(place.len()));
        text.replace_range(place, &new_part);
        drop(new_part);

        let highest = numbering.highest.max(new_id.unwrap_or(0));
        used.insert(key, highest);
        let is_same_table = |new: &Source| {
            choose(new).is_ok_and(|now| {
                now.layout == table.layout && now.text.range.start == table.text.range.start
            })
        };
        let remember_ids = || {
            if highest > remembered { self.keep_used_ids(folder.as_deref(), used) } else { Ok(()) }
        };
        self.write(name, &source, text, is_same_table, remember_ids)
    }

    /// Gives the folder that a table's file is really in. A table in memory has none.
    fn folder_of(&self, source: &Source) -> Result<Option<PathBuf>> {
        let store = self.store.borrow();
        if store.files[&source.document.name.to_lowercase()].origin != Origin::Disk {
            return Ok(None);
        }
        Ok(real_path(&source.document.path, &store.paths)?.parent().map(Path::to_owned))
    }

    /// Waits for this process's turn, and then refuses if a table that this call read has changed.
    fn lock(&self, folder: Option<&Path>) -> Result<()> {
        if let Some(folder) = folder {
            let locked = self.locks.borrow_mut().take(folder, &self.store.borrow().paths);
            locked.map_err(|cause| {
                Harmless(explain!("cannot-save-table", "Cannot save the table: {cause}.", cause))
            })?;
        }
        let mut outdated = None;
        for read in &mut self.reads.borrow_mut().0 {
            self.look_at_table(&read.name);
            if !read.is_same_as(self.store.borrow().find(&read.name).as_ref()) {
                read.is_outdated = true;
                outdated = Some(self.shown_name(&read.name).to_owned());
            }
        }
        match outdated {
            Some(table) => Err(Harmless(explain!(
                "changed-meanwhile",
                "Somebody else changed {table} after this call had read it. Try again.",
                table
            ))
            .into()),
            None => Ok(()),
        }
    }

    /// This call knows of its own changes, so they must not count against what it has read.
    fn renew_reads(&self) {
        for read in &mut self.reads.borrow_mut().0 {
            read.seen = self.store.borrow().find(&read.name);
        }
    }

    fn used_ids(&self, folder: Option<&Path>) -> UsedIds {
        folder.map_or_else(|| self.store.borrow().used_ids.clone(), used_ids::read)
    }

    fn keep_used_ids(&self, folder: Option<&Path>, used: UsedIds) -> Result<()> {
        match folder {
            Some(folder) => used_ids::write(folder, &used)?,
            None => self.store.borrow_mut().used_ids = used,
        }
        Ok(())
    }

    /// The text of a source's file, if it is safe to write over that file.
    fn read(&self, source: &Source) -> Result<String> {
        let (document, mut store) = (&source.document, self.store.borrow_mut());
        let file = store.files.get_mut(&document.name.to_lowercase()).expect("it was just found");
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
                if file.watched.content_hash != Some(hash_of(text.as_bytes())) {
                    file.watched.invalidate();
                    return Err(just_changed().into());
                }
                Ok(text)
            }
        }
    }

    fn write(
        &self,
        name: &str,
        source: &Source,
        text: String,
        is_same_table: impl Fn(&Source) -> bool,
        remember_ids: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let (old, store) = (&source.document, self.store.borrow());
        let key = old.name.to_lowercase();
        check_size(&text)?;
        let draft = match store.files[&key].origin {
            Origin::Disk => Some(Draft::beside(&real_path(&old.path, &store.paths)?, &text)?),
            _ => None,
        };
        let hash = hash_of(text.as_bytes());
        let document =
            Document::parse(&old.path, text.into(), &source.declared_types).map_err(cause_of)?;
        let whole = Source { document: document.clone(), inner: None, ..source.clone() };
        let new = whole.named(name);
        if document.is_lines != old.is_lines || !new.is_some_and(|new| is_same_table(&new)) {
            let fix = if old.is_lines {
                explain!("rename-to-jsonl", "Rename the file to .jsonl")
            } else {
                explain!(
                    "name-the-list",
                    "Name the list by its path, as in {name}.data",
                    name = old.name
                )
            };
            return Err(explain!(
                "another-table",
                "with this change, its file would no longer be read as this table. {fix}",
                fix
            )
            .into());
        }
        drop(store);
        // The ids go first. A kill between the two writes then skips an id, and repeats none.
        remember_ids()?;

        let mut store = self.store.borrow_mut();
        let file = store.files.get_mut(&key).expect("it was just found");
        if let Some(draft) = draft {
            draft.replace_original(|original| require_hash(original, file.watched.content_hash))?;
        }
        file.accept_saved(document, hash);
        store.note_change(key);
        drop(store);
        self.renew_reads();
        Ok(())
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

    /// Makes the file of a new table. `first_record` gives the record's id and the file's text.
    pub(super) fn create_table(
        &self,
        name: &str,
        first_record: impl FnOnce(Numbering) -> Result<(String, String)>,
    ) -> Result<String> {
        let (folder, key) = (self.folder_for_new_tables()?, name.to_lowercase());
        let (mut used, mut numbering) = (used_ids::read(&folder), Numbering::default());
        numbering.highest = used.get(&key).copied().unwrap_or(0);
        let (id, text) = first_record(numbering)?;
        check_size(&text)?;
        let path = folder.join(format!("{name}.json"));
        let declared_types = self.store.borrow().catalogs.declared_types(&path, &key);
        Document::parse(&path, text.clone().into(), &declared_types).map_err(cause_of)?;

        used.insert(key, numbering.highest.max(whole_number(Cell(&id)).unwrap_or(0)));
        used_ids::write(&folder, &used)?;
        Draft::beside(&path, &text)?.replace_original(|original| require_hash(original, None))?;
        self.store.borrow_mut().look(true);
        self.renew_reads();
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

/// The line and column of a problem in the new text would mean nothing to the reader.
fn cause_of(problem: Problem) -> Explanation {
    problem.explanation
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
