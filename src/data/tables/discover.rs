//! Finds the tables in a file: its main lists of records, and others that are nested at any depth.

use super::id::{has_id, is_id_key};
use super::layout::{Layout, keyed_records};
use super::paging::{self, PageSign};
use super::side_by_side::{ROWS, SideBySide};
use super::table::{MAX_LISTED_NAME_BYTES, Table};
use crate::data::columns::field_path::after_word;
use crate::data::json::file_text::FileText;
use crate::data::json::slice::{JsonKind, JsonSlice};
use std::cmp::Reverse;
use std::collections::HashMap;
use std::rc::Rc;

const MAX_LISTED_TABLES: usize = 50;
/// An object with more members than this is a collection, and not a record or a wrapper.
pub const MAX_KEYS_OF_A_RECORD: usize = 20;
/// Deep inside a record, shorter lists often have one length by chance, and are not columns.
const MIN_ROWS_OF_DEEP_COLUMNS: usize = 10;

/// Gives the main lists of objects in a file, each with its key and its length. If there is one, it
/// takes the file's name. If there is none, the file is a single record.
pub fn main_lists(root: JsonSlice<'_>) -> Vec<(String, JsonSlice<'_>, usize)> {
    let mut lists = Vec::new();
    let mut has_other_members = false;
    let whole = if root.kind() == JsonKind::List { Some(("".into(), root)) } else { None };
    for (key, value) in root.members().chain(whole) {
        // An object with an id is a record, even if it holds a list, as an order holds its lines.
        if is_id_key(&key) {
            return Vec::new();
        }
        let is_list = value.kind() == JsonKind::List;
        let layout = if is_list { Layout::of(value, JsonSlice::NULL) } else { None };
        match layout {
            Some((Layout::Objects, count)) => lists.push((key.into_owned(), value, count)),
            _ => has_other_members = true,
        }
    }
    // {"data": []} is an empty table, but {"name": "Ana", "tags": []} is a record.
    let are_all_empty = lists.iter().all(|(_, _, count)| *count == 0);
    if are_all_empty && has_other_members { Vec::new() } else { lists }
}

/// Gives the largest tables of a file, in the file's order. They include the `known` ones. It also
/// gives the signs of paging that it passed on the way.
pub fn tables_in(
    name: &str,
    text: &FileText,
    known: Vec<Rc<Table>>,
) -> (Vec<Rc<Table>>, Vec<PageSign>) {
    let known_counts = known.iter().filter(|table| table.layout == Layout::Objects);
    let known_counts = known_counts.map(|table| (table.text.range.start, table.count)).collect();
    let mut finder =
        TableFinder { file_name: name, text, known_counts, found: known, page_signs: Vec::new() };
    finder.keep_the_largest();
    finder.visit(name, text.value(), JsonSlice::NULL, 0);
    finder.found.sort_by_key(|table| (table.text.range.start, table.name.len()));
    (finder.found, finder.page_signs)
}

/// Finds the table at a path from the root, even one that is not listed. The path `*` reads the
/// root object as records under their keys.
pub fn table_at(name: &str, text: &FileText, path: &str) -> Option<Rc<Table>> {
    descend(name, text, text.value(), path)
}

fn descend(name: &str, text: &FileText, parent: JsonSlice, path: &str) -> Option<Rc<Table>> {
    let table = |name, value: JsonSlice, parent| {
        let (layout, count) = Layout::of(value, parent)?;
        Some(Table::new(name, text.part(value.0), layout, count))
    };
    let position = path.split('.').next().and_then(|word| word.parse::<usize>().ok());
    let item = position.and_then(|n| Some((n.to_string().into(), parent.items().nth(n)?)));
    let steps = parent.members().chain(item).filter(|(key, _)| after_word(path, key).is_some());
    let mut steps: Vec<_> = steps.collect();
    steps.sort_by_key(|(key, _)| (Reverse(key.len()), !path.starts_with(&**key)));
    let by_key = steps.into_iter().find_map(|(key, value)| {
        let name = format!("{name}.{key}");
        match after_word(path, &key)? {
            Some(rest) => descend(&name, text, value, rest),
            None => table(name, value, parent),
        }
    });
    if path.eq_ignore_ascii_case(ROWS) && by_key.is_none() {
        let count = SideBySide::of(parent)?.count;
        return Some(Table::new(
            format!("{name}.{ROWS}"),
            text.part(parent.0),
            Layout::Columns,
            count,
        ));
    }
    if by_key.is_none() && path == "*" && parent.kind() == JsonKind::Object {
        return table(format!("{name}.*"), parent, JsonSlice::NULL);
    }
    by_key
}

struct TableFinder<'a> {
    file_name: &'a str,
    text: &'a FileText,
    /// The length of each list that is already a known table. The key is the offset at which the
    /// list starts.
    known_counts: HashMap<usize, usize>,
    found: Vec<Rc<Table>>,
    page_signs: Vec<PageSign>,
}

impl TableFinder<'_> {
    fn visit(&mut self, name: &str, value: JsonSlice, parent: JsonSlice, depth: usize) {
        let members: Vec<_> = value.members().take(MAX_KEYS_OF_A_RECORD + 1).collect();
        let mut containers = members.iter().filter(|(_, inner)| inner.is_list_or_object());
        // An object that only wraps one other value is not a table. This shortcut avoids reading
        // its text several times at each level of a deeply nested file.
        if let (Some((key, inner)), None) = (containers.next(), containers.next())
            && members.len() <= MAX_KEYS_OF_A_RECORD
            && depth > 1
        {
            for (key, member) in &members {
                self.note_paging(name, key, *member, value, parent);
            }
            if name.len() + key.len() < MAX_LISTED_NAME_BYTES {
                self.visit(&format!("{name}.{key}"), *inner, value, depth + 1);
            }
            return;
        }
        let text = self.text.part(value.0);
        let known = self.known_counts.get(&text.range.start).map(|&count| (Layout::Objects, count));
        let shape = known.clone().or_else(|| Layout::of(value, JsonSlice::NULL));
        let first = value.items().next().unwrap_or(JsonSlice::NULL);
        let (is_table, may_hold_tables) = match &shape {
            Some((Layout::Objects, count)) => (*count > 0, *count == 1 && !has_id(first)),
            Some((Layout::Keyed { .. }, count)) => {
                (looks_keyed(value, *count), *count <= MAX_KEYS_OF_A_RECORD)
            }
            // If the first inner list holds objects, the inner lists are pages of records, and each
            // is a table.
            Some(_) => {
                (true, matches!(Layout::of(first, JsonSlice::NULL), Some((Layout::Objects, 1..))))
            }
            None => (false, true),
        };
        if is_table
            && known.is_none()
            && let Some((layout, count)) = shape
        {
            self.add(name, value, parent, layout, count);
        }
        if SideBySide::is_likely(value)
            && let Some(columns) = SideBySide::of(value).filter(|columns| columns.is_clear)
            && (depth <= 1 || columns.count >= MIN_ROWS_OF_DEEP_COLUMNS)
        {
            self.add(&format!("{name}.{ROWS}"), value, parent, Layout::Columns, columns.count);
        }
        if may_hold_tables {
            let items = value.items().enumerate().filter(|(_, item)| item.is_list_or_object());
            let items = items.map(|(position, item)| (position.to_string().into(), item));
            for (position, (key, inner)) in value.members().chain(items).enumerate() {
                if position < 2 * MAX_KEYS_OF_A_RECORD {
                    self.note_paging(name, &key, inner, value, parent);
                }
                if inner.is_list_or_object() && name.len() + key.len() < MAX_LISTED_NAME_BYTES {
                    self.visit(&format!("{name}.{key}"), inner, value, depth + 1);
                }
            }
        }
    }

    /// Remembers a member such as `"total": 500`, if it says that a table is one page of more.
    /// `key` and `member` are in `object`, which is called `name` and is inside `parent`.
    fn note_paging(
        &mut self,
        name: &str,
        key: &str,
        member: JsonSlice,
        object: JsonSlice,
        parent: JsonSlice,
    ) {
        let Some(total) = paging::stated_total(key, member) else { return };
        let own_key = name.rsplit('.').next().unwrap_or_default();
        let is_beside = parent.kind() == JsonKind::List
            || !parent.is_null() && paging::describes_its_neighbours(own_key);
        if self.page_signs.len() < MAX_LISTED_TABLES
            && !has_id(object)
            && (is_beside || !paging::may_be_an_amount(key, object))
        {
            let range = self.text.part(if is_beside { parent.0 } else { object.0 }).range.clone();
            self.page_signs.push(PageSign { range, total, key: key.to_owned() });
        }
    }

    fn add(
        &mut self,
        name: &str,
        value: JsonSlice,
        parent: JsonSlice,
        layout: Layout,
        count: usize,
    ) {
        let is_root = parent.is_null();
        let name = match layout {
            Layout::Keyed { .. } if is_root => format!("{name}.*"),
            _ => name.to_owned(),
        };
        // Looking for headings means reading the whole parent, so we do it only for a table that is
        // large enough to be listed.
        let smallest = self.found.get(MAX_LISTED_TABLES - 1).map_or(0, |table| table.count);
        if count > smallest {
            let layout = match layout {
                Layout::Lists(_) => Layout::of(value, parent).map_or(layout, |(layout, _)| layout),
                _ => layout,
            };
            self.found.push(Table::new(name, self.text.part(value.0), layout, count));
            self.keep_the_largest();
        }
    }

    /// Drops the smallest tables if there are too many. The table with the file's own name is never
    /// dropped.
    fn keep_the_largest(&mut self) {
        self.found.sort_by_key(|table| (table.name != self.file_name, Reverse(table.count)));
        self.found.truncate(MAX_LISTED_TABLES);
    }
}

/// Says whether an object of objects is a collection: it has many, or the first two are alike.
fn looks_keyed(object: JsonSlice, count: usize) -> bool {
    let mut records = keyed_records(object).map(|(_, record)| record);
    let (Some(first), Some(second)) = (records.next(), records.next()) else { return false };
    let mut keys = first.members().take(MAX_KEYS_OF_A_RECORD);
    count > MAX_KEYS_OF_A_RECORD || keys.any(|(key, _)| second.member(&key).is_some())
}
