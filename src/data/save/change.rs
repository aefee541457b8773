//! The steps that every change to a table takes: lock its folder, read its file, edit the text, check
//! the new text, and keep it until the call ends. If any step fails, the table stays as it was.

use super::ids::{self, Numbering, entries_in};
use super::open_table::{Edit, OpenTable};
use super::writable::check_size;
use crate::Result;
use crate::data::files::file::Unsaved;
use crate::data::lookup::Data;
use crate::data::tables::document::Document;
use crate::data::tables::source::Source;
use crate::data::tables::table::Table;
use crate::text::explanation::explain;
use std::path::Path;
use std::rc::Rc;

/// Chooses the table that a name stands for. It runs again on the edited text, to check that the
/// table is still there.
pub type ChooseTable = fn(&Source) -> Result<Rc<Table>>;

impl Data {
    pub(super) fn change_table(
        &self,
        name: &str,
        choose: ChooseTable,
        edit: impl FnOnce(&OpenTable) -> Result<Edit>,
    ) -> Result<()> {
        if self.handler_source(name).is_err() {
            self.reload_table(name);
        }
        let real_path = self.real_path_of(&self.handler_source(name)?)?;
        let folder = real_path.as_deref().and_then(Path::parent);
        self.lock(folder)?;

        // Under the lock, no other process can change the file between this read and our write.
        self.reload_table(name);
        let source = self.handler_source(name)?;
        let table = choose(&source)?;
        let text = self.text_to_edit(&source)?;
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
            // The id file cannot be read, so we refuse any change that raises or lowers the table's
            // highest id.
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
