//! The steps that every change to a table takes: read its file, edit the text, check the new text,
//! and put it in the old file's place. If any step fails, the file stays as it was.

use super::draft::Draft;
use crate::Result;
use crate::data::files::file::Origin;
use crate::data::files::problem::Problem;
use crate::data::files::watched::{MAX_FILE_MIB, hash_of};
use crate::data::json::cell::Cell;
use crate::data::json::file_text::range_in;
use crate::data::lookup::Data;
use crate::data::tables::document::Document;
use crate::data::tables::source::Source;
use crate::data::tables::table::Table;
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
}

/// A change to a file's text: `text` takes the place of the bytes in `place`.
pub struct Edit {
    pub place: Range<usize>,
    pub text: String,
}

impl OpenTable {
    /// The edit that puts `text` in the place of `part`, which is a slice of the file's text.
    pub fn replace(&self, part: &str, text: String) -> Edit {
        Edit { place: range_in(&self.text, part), text }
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

    /// How to indent the first record of an empty table.
    pub fn indent(&self) -> &'static str {
        if self.source.document.is_lines { "" } else { "  " }
    }

    pub fn one_object_only(&self) -> crate::Error {
        let fix = match self.source.emptied_list() {
            Some(list) => format!("Name its list by its path, as {}", list.name),
            None => "Make the file a list".to_owned(),
        };
        format!("its file is one object, and so holds one record. {fix}").into()
    }
}

impl Data {
    pub(super) fn change_table(
        &self,
        name: &str,
        choose: ChooseTable,
        edit: impl FnOnce(&OpenTable) -> Result<Edit>,
    ) -> Result<()> {
        self.report_change(name, || {
            let source = self.fresh_source(name)?;
            let open = OpenTable { table: choose(&source)?, text: self.read(&source)?, source };
            if open.source.document.is_lines && open.table.name != open.source.document.name {
                let file = &open.source.document.name;
                return Err(format!("it is inside a line of its file. Change {file}").into());
            }
            let Edit { place, text: new_part } = edit(&open)?;
            let OpenTable { source, table, mut text } = open;
            text.reserve_exact(new_part.len().saturating_sub(place.len()));
            text.replace_range(place, &new_part);
            drop(new_part);
            self.write(name, &source, text, |new| {
                let is_same_place = |now: Rc<Table>| {
                    let is_same_kind = now.layout == table.layout;
                    is_same_kind && now.text.range.start == table.text.range.start
                };
                choose(new).is_ok_and(is_same_place)
            })
        })
    }

    /// The text of a source's file, if it is safe to write over that file.
    fn read(&self, source: &Source) -> Result<String> {
        let (document, mut store) = (&source.document, self.store.borrow_mut());
        let file = store.files.get_mut(&document.name.to_lowercase()).expect("it was just found");
        if let Some(problem) = &source.stale {
            let problem = problem.to_string();
            return Err(format!(
                "its file is broken, and saving would lose that edit. Mend {problem}"
            )
            .into());
        }
        if document.has_unfinished_line {
            return Err("the last line of its file is half written".into());
        }
        match file.origin {
            Origin::Sample => Err(SAMPLE_IS_FIXED.into()),
            Origin::Program => Ok(document.text.as_str().to_owned()),
            Origin::Disk => {
                let text = fs::read_to_string(&document.path)?;
                if file.watched.content_hash != Some(hash_of(text.as_bytes())) {
                    file.watched.invalidate();
                    return Err("somebody has just changed its file. Try again".into());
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
    ) -> Result<()> {
        let (old, mut store) = (&source.document, self.store.borrow_mut());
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
                "Rename the file to .jsonl".to_owned()
            } else {
                format!("Name the list by its path, as in {}.data", old.name)
            };
            let cause = "with this change, its file would no longer be read as this table";
            return Err(format!("{cause}. {fix}").into());
        }
        let file = store.files.get_mut(&key).expect("it was just found");
        if let Some(draft) = draft {
            draft.replace_original(file.watched.content_hash)?;
        }
        file.accept_saved(document, hash);
        store.note_change(key);
        Ok(())
    }

    /// Makes the file of a new table, in the first data folder.
    pub(super) fn create_table(&self, name: &str, text: String) -> Result<()> {
        let mut store = self.store.borrow_mut();
        let file_name = format!("{name}.json");
        let folder = store.paths.iter().find(|path| path.is_dir());
        let path = folder.map_or(PathBuf::from(&file_name), |folder| folder.join(&file_name));
        check_size(&text)?;
        let declared_types = store.catalogs.declared_types(&path, &name.to_lowercase());
        Document::parse(&path, text.clone().into(), &declared_types).map_err(cause_of)?;
        if folder.is_some() {
            Draft::beside(&path, &text)?.replace_original(None)?;
            store.look(true);
        } else if store.files.values().any(|file| file.origin == Origin::Sample) {
            return Err(SAMPLE_IS_FIXED.into());
        } else {
            return Err("the server has no folder for its file. Name one with data_from, or in a \
                        test make the table with server.table"
                .into());
        }
        Ok(())
    }
}

const SAMPLE_IS_FIXED: &str =
    "the built-in sample cannot change. Run once with --write-sample data";

fn check_size(text: &str) -> Result<()> {
    if text.len() as u64 > MAX_FILE_MIB << 20 {
        return Err(format!("its file would be larger than {MAX_FILE_MIB} MiB").into());
    }
    Ok(())
}

/// The line and column of a problem in the new text would mean nothing to the reader.
fn cause_of(problem: Problem) -> String {
    problem.cause().to_owned()
}

/// Where a file really is. A link that leads out of the data is refused.
fn real_path(path: &Path, data_paths: &[PathBuf]) -> Result<PathBuf> {
    let target = path.canonicalize()?;
    let mut roots = data_paths.iter().filter_map(|root| root.canonicalize().ok());
    if !roots.any(|root| target.starts_with(root)) {
        return Err("its file is a link to somewhere outside the data. Copy the file in".into());
    }
    Ok(target)
}
