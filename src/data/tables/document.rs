//! One data file: its text, and the tables found in it.

use super::declared_types::DeclaredTypes;
use super::discover;
use super::layout::Layout;
use super::paging::PageSign;
use super::table::Table;
use crate::data::json::file_text::{FileText, offset_in};
use crate::data::json::json_lines;
use crate::data::json::problem::Problem;
use crate::data::json::slice::{JsonKind, JsonSlice};
use crate::data::json::syntax;
use crate::text::encoding::percent_encode;
use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Instant;

pub struct Document {
    pub name: String,
    pub path: PathBuf,
    /// The file's JSON. For JSON Lines, it is the lines joined into one list.
    pub text: Rc<FileText>,
    pub loaded_at: Instant,
    pub is_lines: bool,
    pub has_unfinished_line: bool,
    /// The file's main lists of objects. If it has none, the whole file is a table with one record.
    pub main_tables: Vec<Rc<Table>>,
    /// The tables that `describe_data` lists: the largest of the main ones and the nested ones.
    pub listed_tables: Vec<Rc<Table>>,
    page_signs: Vec<PageSign>,
}

impl Document {
    pub fn parse(
        path: &Path,
        bytes: Vec<u8>,
        declared_types: &DeclaredTypes,
    ) -> Result<Rc<Self>, Problem> {
        Ok(Self::parse_keeping_lines(path, bytes, declared_types)?.0)
    }

    /// For JSON Lines, this also gives back the lines, which the document itself does not keep.
    pub fn parse_keeping_lines(
        path: &Path,
        mut bytes: Vec<u8>,
        declared_types: &DeclaredTypes,
    ) -> Result<(Rc<Self>, Option<String>), Problem> {
        let is_lines =
            Format::of(path) == Some(Format::JsonLines) || json_lines::starts_like_lines(&bytes);
        let unfinished = if is_lines { json_lines::unfinished_line(&bytes) } else { None };
        bytes.truncate(unfinished.unwrap_or(bytes.len()));
        let text = syntax::decode(path, bytes)?;
        let (json, lines) = if is_lines {
            (json_lines::as_list(path, &text)?, Some(text))
        } else {
            syntax::check(path, &text, &text)?;
            (text, None)
        };
        let name = name_of(path);
        let text = FileText::new(json);
        let main_tables = main_tables(&name, &text);
        let (listed_tables, page_signs) = discover::tables_in(&name, &text, main_tables.clone());
        let document = Self {
            listed_tables,
            page_signs,
            name,
            path: path.to_owned(),
            text,
            loaded_at: Instant::now(),
            is_lines,
            has_unfinished_line: unfinished.is_some(),
            main_tables,
        };
        document.check(declared_types, lines.as_deref())?;
        Ok((Rc::new(document), lines))
    }

    /// Gives the table that has the same name as the file.
    pub fn own_table(&self) -> Option<&Rc<Table>> {
        self.listed_tables.iter().find(|table| table.name == self.name)
    }

    /// Finds the table at a path from the root, such as `result.rows`.
    pub fn table_at(&self, path: &str) -> Option<Rc<Table>> {
        let name = format!("{}.{path}", self.name);
        if let Some(listed) = self.listed_tables.iter().find(|table| table.name == name) {
            return Some(listed.clone());
        }
        let table = discover::table_at(&self.name, &self.text, path)?;
        // If the table is already known under another path, we reuse it, so that its columns are
        // built only once.
        let mut known = self.main_tables.iter().chain(&self.listed_tables);
        let same = known.find(|t| t.text.range == table.text.range && t.layout == table.layout);
        Some(same.cloned().unwrap_or(table))
    }

    /// Finds a member such as `"total": 500`, which says that this table is only one page of the
    /// records.
    pub fn sign_of_more(&self, table: &Table) -> Option<&PageSign> {
        let inner = &table.text.range;
        let is_about_it =
            |sign: &&PageSign| sign.range.start < inner.start && inner.end < sign.range.end;
        self.page_signs.iter().filter(is_about_it).find(|sign| sign.total > table.count)
    }

    /// Counts the records that a read of the whole file returns.
    pub fn count(&self) -> usize {
        match self.own_table() {
            Some(table) => table.count,
            None => self.main_tables.iter().map(|table| table.count).sum(),
        }
    }

    /// Checks the values against the catalog. `lines` is the file's original text if it is JSON
    /// Lines.
    fn check(&self, declared_types: &DeclaredTypes, lines: Option<&str>) -> Result<(), Problem> {
        let json = self.text.as_str();
        if self.own_table().is_none() && self.main_tables.is_empty() {
            declared_types
                .require_none(&self.name)
                .map_err(|cause| Problem::new(&self.path, cause).at(json, 0))?;
        }
        for table in &self.main_tables {
            let Some(mismatch) = declared_types.mismatch(table, true) else { continue };
            let problem = Problem::new(&self.path, mismatch.cause);
            let Some(text) = lines else { return Err(problem.at(json, mismatch.offset)) };
            // The offset is in the list made of the lines, and the reader needs one in the file.
            let line = json_lines::lines_in(text).nth(mismatch.row as usize).unwrap_or(text);
            let record = offset_in(json, table.records().cells.cell(mismatch.row).0);
            return Err(problem.at(text, offset_in(text, line) + mismatch.offset - record));
        }
        Ok(())
    }

    /// Builds the columns now, so that the first query does not have to. Nested tables repeat the
    /// same text, so it stops once it has covered the file's size.
    pub fn index(&self) {
        let mut tables: Vec<_> = self.listed_tables.iter().collect();
        tables.sort_by_key(|table| Reverse(table.count));
        let mut room = self.text.range.len();
        for table in tables {
            if let Some(left) = room.checked_sub(table.text.range.len()) {
                room = left;
                for field in table.outline().fields.iter() {
                    field.column.statistics();
                }
            }
        }
    }
}

fn main_tables(name: &str, text: &FileText) -> Vec<Rc<Table>> {
    let root = text.value();
    let table =
        |name, value: JsonSlice, layout, count| Table::new(name, text.part(value.0), layout, count);
    match (root.kind(), &discover::main_lists(root)[..]) {
        (JsonKind::Object, []) => vec![table(name.to_owned(), root, Layout::Single, 1)],
        (_, [(_, list, count)]) => vec![table(name.to_owned(), *list, Layout::Objects, *count)],
        (_, several) => several
            .iter()
            .map(|(key, list, count)| {
                table(format!("{name}.{key}"), *list, Layout::Objects, *count)
            })
            .collect(),
    }
}

#[derive(PartialEq)]
pub enum Format {
    Json,
    JsonLines,
}

impl Format {
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_lowercase().as_str() {
            "json" | "geojson" => Some(Self::Json),
            "jsonl" | "ndjson" => Some(Self::JsonLines),
            _ => None,
        }
    }
}

/// Gives a file's name without its folder or extension: `data/customers.json` is named `customers`.
pub fn name_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn uri_of(name: &str) -> String {
    format!("mcp://{}", percent_encode(name))
}
