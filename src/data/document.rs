//! One data file: its text, and the tables found in it.

use super::catalog::Catalogs;
use super::passage::{Passage, offset_in};
use super::{Cell, Kind, Problem, Table, syntax};
use std::path::Path;

pub struct Document {
    pub name: String,
    pub passage: Passage,
    pub tables: Vec<Table>,
}

#[derive(PartialEq)]
pub enum Format {
    Json,
    JsonLines,
}

impl Format {
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_lowercase().as_str() {
            "json" => Some(Self::Json),
            "jsonl" | "ndjson" => Some(Self::JsonLines),
            _ => None,
        }
    }
}

/// `data/customers.json` is named `customers`.
pub fn name_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

impl Document {
    pub fn parse(path: &Path, bytes: Vec<u8>, catalogs: &Catalogs) -> Result<Self, Problem> {
        let text = syntax::decode(path, bytes)?;
        if Format::of(path) == Some(Format::JsonLines) {
            return Self::parse_lines(path, &text, catalogs);
        }
        syntax::check(path, &text, &text)?;
        let document = Self::index(&name_of(path), text);
        let text = document.passage.text();
        catalogs.check(path, &document.tables).map_err(|mismatch| {
            let offset = mismatch.place.map_or(0, |(_, cell)| offset_in(text, cell.0));
            Problem::new(path, mismatch.cause).at(text, offset)
        })?;
        Ok(document)
    }

    fn parse_lines(path: &Path, text: &str, catalogs: &Catalogs) -> Result<Self, Problem> {
        let lines: Vec<&str> =
            text.split(['\n', '\r']).map(str::trim_ascii).filter(|l| !l.is_empty()).collect();
        if let Err(problem) = lines.iter().try_for_each(|line| syntax::check(path, text, line)) {
            let is_plain_json = syntax::check(path, text, text).is_ok();
            let cause =
                "this is one JSON value, and not one on each line. Rename the file to .json.";
            return Err(if is_plain_json {
                Problem::new(path, cause).at(text, 0)
            } else {
                problem
            });
        }
        let document = Self::index(&name_of(path), format!("[\n{}\n]", lines.join(",\n")));
        catalogs.check(path, &document.tables).map_err(|mismatch| {
            // The cell lies in the array made above, and the reader needs its place in the file.
            let offset = mismatch.place.map_or(0, |(row, cell)| {
                let record = document.tables[0].records().cell(row);
                offset_in(text, lines[row]) + offset_in(record.0, cell.0)
            });
            Problem::new(path, mismatch.cause).at(text, offset)
        })?;
        Ok(document)
    }

    fn index(name: &str, json: String) -> Self {
        let passage = Passage::whole(json);
        let root = Cell(passage.text().trim());
        let table = |name: String, source: Cell, records: &[Cell]| {
            Table::new(name, passage.part(source.0), records)
        };
        let tables = match (root.kind(), &lists_of_records(root)[..]) {
            (Kind::Object, []) => vec![table(name.to_owned(), root, &[root])],
            (_, [(_, list, records)]) => vec![table(name.to_owned(), *list, records)],
            (_, several) => several
                .iter()
                .map(|(key, list, records)| table(format!("{name}.{key}"), *list, records))
                .collect(),
        };
        Self { name: name.to_owned(), passage, tables }
    }
}

/// The arrays of objects that a file is or wraps, each with its key and its items.
fn lists_of_records(root: Cell<'_>) -> Vec<(String, Cell<'_>, Vec<Cell<'_>>)> {
    let members = match root.kind() {
        Kind::List => vec![("".into(), root)],
        _ => root.members(),
    };
    // An object with an id is a record, even if it holds a list, as an order holds its lines.
    if members.iter().any(|(key, _)| key.eq_ignore_ascii_case("id")) {
        return Vec::new();
    }
    let lists: Vec<_> = members
        .iter()
        .filter(|(_, cell)| cell.kind() == Kind::List)
        .map(|(key, list)| (key.to_string(), *list, list.items()))
        .filter(|(_, _, items)| items.iter().all(|item| item.kind() == Kind::Object))
        .collect();
    // {"data": []} is an empty table, but {"name": "Ana", "tags": []} is a record.
    let all_empty = lists.iter().all(|(_, _, items)| items.is_empty());
    if all_empty && lists.len() < members.len() { Vec::new() } else { lists }
}
