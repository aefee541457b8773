//! Saving a table: only what the handler changed, and all at once or not at all.

use super::access::Asker;
use super::cell::{Cell, Kind};
use super::document::Document;
use super::file::Origin;
use super::layout::Layout;
use super::merge::{merge, merge_items, refill};
use super::path::after_word;
use super::source::Source;
use super::table::Table;
use super::tables::{Data, records_of};
use super::watched::MAX_FILE_MIB;
use crate::Result;
use crate::random::unguessable_id;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

impl Data {
    /// Makes these the records of a table that exists. The next call sees them, as do subscribers.
    ///
    /// What you did not touch stays as the file has it: fields that your struct does not name, the
    /// order of keys, the digits of numbers, and the file's other tables. If that cannot be done, or
    /// somebody has changed the file since [`load`](Self::load), nothing is written and the error
    /// says why.
    ///
    /// ```
    /// # let mut server = mcp_aula::Server::new("Shop");
    /// #[derive(serde::Deserialize, serde::Serialize)]
    /// struct Product {
    ///     id: i64,
    ///     in_stock: bool,
    /// }
    ///
    /// server.tool("restock", "Mark every product as in stock", |data, _| {
    ///     let mut products: Vec<Product> = data.load("products")?;
    ///     products.iter_mut().for_each(|product| product.in_stock = true);
    ///     data.save("products", &products)
    /// });
    /// ```
    pub fn save<T: Serialize + DeserializeOwned>(&self, table: &str, records: &[T]) -> Result<()> {
        let source = self.source_for(table, Asker::Handler)?;
        self.try_to_save(&source, table, records).map_err(|cause| {
            format!("Cannot save {}: {cause}. Nothing was changed.", source.name())
        })?;
        self.saves.set(self.saves.get() + 1);
        Ok(())
    }

    fn try_to_save<T: Serialize + DeserializeOwned>(
        &self,
        source: &Source,
        name: &str,
        records: &[T],
    ) -> Result<()> {
        let (path, key) = (&source.document.path, source.document.name.to_lowercase());
        let mut store = self.store.borrow_mut();
        let roots = store.paths.clone();
        let file = store.files.get_mut(&key).expect("its source was just found");
        let original = match file.origin {
            Origin::Sample => {
                return Err(
                    "the built-in sample cannot change. Run once with --write-sample data".into()
                );
            }
            Origin::Program => source.document.text.as_str().into(),
            Origin::Disk => fs::read(path)?,
        };
        if let Some(problem) = &source.stale {
            return Err(format!(
                "its file is broken, and saving would lose that edit. Mend {}",
                problem.to_string().trim_end_matches('.')
            )
            .into());
        }
        if file.origin == Origin::Disk && !file.is_as_loaded(&original) {
            return Err("somebody has changed its file since it was loaded. Load it again".into());
        }

        let text = new_text(source, std::str::from_utf8(&original)?, records)?;
        if text.len() as u64 > MAX_FILE_MIB << 20 {
            return Err(format!("its file would be larger than {MAX_FILE_MIB} MiB").into());
        }
        let document = Document::parse(path, text.clone().into(), &file.models)
            .map_err(|problem| problem.cause().trim_end_matches('.').to_owned())?;
        refuse_if_read_otherwise(source, &document, name, records)?;
        if file.origin == Origin::Disk {
            write_atomically(&within(path, &roots)?, &original, text.as_bytes())?;
        }
        file.accept_saved(document, text.as_bytes());
        store.changes.files.insert(key);
        Ok(())
    }
}

/// `original` is the file as it is now.
fn new_text<T: Serialize + DeserializeOwned>(
    source: &Source,
    original: &str,
    records: &[T],
) -> Result<String> {
    let (document, table) = (&source.document, source.table()?);
    let as_json =
        |records: &[T]| records.iter().map(serde_json::to_string).collect::<Result<Vec<_>, _>>();
    let (before, after) = (as_json(&records_of(table)?)?, as_json(records)?);
    let [before, after] = [&before, &after]
        .map(|texts| texts.iter().map(|text| Cell(text.trim())).collect::<Vec<_>>());
    if after.iter().any(|record| record.kind() != Kind::Object) {
        return Err("each record must be a struct, or a JSON object".into());
    }
    let old: Vec<_> = table.layout.records(table.value()).collect();
    let mark = if original.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    let value = match (&table.layout, &after[..]) {
        _ if document.has_unfinished_line => {
            return Err("the last line of its file is half written".into());
        }
        (Layout::Objects, _) if document.is_lines && table.name == document.name => {
            let ending = if original.contains("\r\n") { "\r\n" } else { "\n" };
            let lines = merge_items(&old, &before, &after, "")?;
            return Ok(lines.iter().fold(mark.to_owned(), |text, line| text + line + ending));
        }
        _ if document.is_lines => {
            return Err(format!("it is inside a line of its file. Save {}", document.name).into());
        }
        (Layout::Objects, _) => refill(table.value(), &merge_items(&old, &before, &after, "  ")?),
        (Layout::Single, [only]) => merge(old[0], before[0], *only)?,
        (Layout::Single, _) => {
            return Err(
                "its file is one object, and so holds one record. Make the file a list".into()
            );
        }
        _ => {
            return Err(
                "its records are keyed by id, or are rows of values. Make it a list of objects"
                    .into(),
            );
        }
    };
    let (whole, place) = (document.text.as_str(), &table.text.range);
    Ok([mark, &whole[..place.start], &value, &whole[place.end..]].concat())
}

/// The last word: under the same name, the next `load` must give just what was saved.
fn refuse_if_read_otherwise<T: Serialize + DeserializeOwned>(
    source: &Source,
    new: &Document,
    name: &str,
    records: &[T],
) -> Result<()> {
    let table = match after_word(name, &new.name).flatten() {
        Some(path) => new.table_at(path),
        None => new.own_table().cloned(),
    };
    let old = source.table()?;
    let is_same_table = |table: &Rc<Table>| {
        table.layout == old.layout && table.text.range.start == old.text.range.start
    };
    let Some(table) = table.filter(|table| {
        new.is_lines == source.document.is_lines && (new.is_lines || is_same_table(table))
    }) else {
        let fix = match source.document.is_lines {
            true => "Rename the file to .jsonl".to_owned(),
            false => format!("Name the list by its path, as in {}.data", new.name),
        };
        return Err(format!(
            "with these records, its file would no longer be read as this table. {fix}"
        )
        .into());
    };
    match serde_json::to_value(records_of::<T>(&table)?)? == serde_json::to_value(records)? {
        true => Ok(()),
        false => {
            Err("the records would not read back as they are. Check the struct's serde attributes"
                .into())
        }
    }
}

/// Where a file really is, unless it is a link that leads out of the data.
fn within(path: &Path, roots: &[PathBuf]) -> Result<PathBuf> {
    let target = path.canonicalize()?;
    match roots
        .iter()
        .filter_map(|root| root.canonicalize().ok())
        .any(|root| target.starts_with(root))
    {
        true => Ok(target),
        false => Err("its file is a link to somewhere outside the data. Copy the file in".into()),
    }
}

/// Writes beside the file and then renames, so that at any moment the file is old or new, and whole.
fn write_atomically(path: &Path, expected: &[u8], bytes: &[u8]) -> Result<()> {
    let permissions = fs::metadata(path)?.permissions();
    if permissions.readonly() {
        return Err("its file is read-only".into());
    }
    let draft = path.with_file_name(format!(".saving-{}", unguessable_id()));
    let written = File::create_new(&draft).and_then(|mut file| {
        // Some file systems, such as a memory stick's, have no permissions to set.
        let _ = file.set_permissions(permissions);
        file.write_all(bytes)?;
        file.sync_all()?;
        drop(file);
        // Writing took time, in which an editor may have saved.
        if fs::read(path)? != expected {
            return Err(io::Error::other("somebody has just changed it"));
        }
        fs::rename(&draft, path)
    });
    written.map_err(|error| {
        let _ = fs::remove_file(&draft);
        format!("its file could not be written: {error}").into()
    })
}
