//! Follows a field's name, such as `address.city`, `items.qty`, `score.0` or `at.month`, to a column.
//!
//! A key that the file has always wins over a position or a part of a date.

use super::column::Column;
use super::dictionary::CellsBuilder;
use super::statistics::add_unit;
use crate::data::json::amount::Amount;
use crate::data::json::slice::JsonSlice;
use crate::text::explanation::{Explanation, explain};
use crate::text::quoting::{list, quote};
use crate::text::timestamp::{FirstInDate, Timestamp};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// The parts of a date that a query can name, each with an example of its values.
pub const DATE_PARTS: [(&str, &str); 3] =
    [("year", "2025"), ("month", "2025-03"), ("day", "2025-03-31")];

/// A field's name, with the column that it leads to.
#[derive(Clone)]
pub struct FieldPath {
    /// The field's name, spelled as it is in the file.
    pub name: String,
    pub column: Rc<Column>,
    /// The lists that it passes through, outermost first, each with its name.
    pub lists: Vec<(String, Rc<Column>)>,
    /// How deeply the field is nested: 1 for `city`, and 2 for `address.city`.
    pub depth: usize,
    /// This is true if the last word is not a key, but a position in a list, a part of a date or a
    /// unit.
    is_derived: bool,
    /// This is true for units that only letter case tells apart, such as `mW` and `MW`.
    pub needs_letter_case: bool,
    /// If the field is a part of a date, this has an example of its values, and the column of
    /// dates.
    pub date_part: Option<(&'static str, Rc<Column>)>,
}

impl FieldPath {
    pub fn start(column: &Rc<Column>) -> Self {
        Self {
            name: String::new(),
            column: column.clone(),
            lists: Vec::new(),
            depth: 0,
            is_derived: false,
            needs_letter_case: false,
            date_part: None,
        }
    }

    /// Says whether the path has only keys, and no list or part of a date.
    pub fn is_plain(&self) -> bool {
        !self.is_derived && self.lists.is_empty()
    }

    /// Finds the field with exactly this name, or else the one that differs from it only in letter
    /// case or outer spaces.
    pub fn follow(&self, path: &str) -> Result<Option<Self>, Explanation> {
        let mut field_paths = self.field_paths(&path.to_lowercase());
        let distance = |field_path: &Self| (field_path.is_derived, !field_path.lists.is_empty());
        let best = field_paths.iter().map(distance).min();
        field_paths.retain(|field_path| Some(distance(field_path)) == best);
        let field_paths = merged(field_paths);
        let wanted = self.extended(path);
        match (field_paths.iter().find(|field_path| field_path.name == wanted), &field_paths[..]) {
            (Some(field_path), _) | (None, [field_path]) => Ok(Some(field_path.clone())),
            (None, []) => Ok(None),
            (None, several) => Err(explain!(
                "ambiguous-field",
                "The field {field} is ambiguous. Write one of: {names}.",
                field = quote(path),
                names = list(several.iter().map(|field_path| &field_path.name)),
            )),
        }
    }

    pub fn step(&self, key: &str, column: Rc<Column>) -> Self {
        Self { name: self.extended(key), column, depth: self.depth + 1, ..self.clone() }
    }

    /// Given a row of the field's column, this finds the record that the row belongs to.
    pub fn owner_of(&self, row: u32) -> u32 {
        self.lists.iter().rfold(row, |row, (_, list)| list.items().owners[row as usize])
    }

    /// Counts the items of the innermost list that the path passes through.
    pub fn item_count(&self) -> u32 {
        self.lists.last().map_or(0, |(_, list)| list.items().owners.len() as u32)
    }

    /// Steps from a field that holds lists to the items of those lists.
    pub fn into_items(mut self) -> Self {
        self.lists.push((self.name.clone(), self.column.clone()));
        Self { column: self.column.items().column.clone(), ..self }
    }

    /// Lists every field that `path` could name. `path` is in lower case.
    fn field_paths(&self, path: &str) -> Vec<Self> {
        let mut members = self.column.members_where(|key| after_word(path, key).is_some());
        // A key that has dots in it comes before the same name as a path.
        members.sort_by_key(|(key, _)| Reverse(key.len()));
        let mut field_paths = Vec::new();
        for (key, column) in members {
            field_paths
                .extend(self.step(&key, column).follow_rest(after_word(path, &key).flatten()));
        }
        if self.column.headings.is_none() && self.column.statistics().has_objects_in_lists {
            // Some files write a list of one item as the bare item. The path through the lists then
            // finds more values than the direct path, so it wins.
            let through_lists = self.clone().into_items().field_paths(path);
            let is_key = through_lists.iter().any(|field_path| !field_path.is_derived);
            if is_key && cells_in(&through_lists) > cells_in(&field_paths) || field_paths.is_empty()
            {
                field_paths = through_lists;
            }
        }
        if field_paths.iter().all(|field_path| field_path.is_derived) {
            let derived = self.derived_paths(path);
            field_paths = if derived.is_empty() { field_paths } else { derived };
        }
        field_paths
    }

    fn follow_rest(self, rest: Option<&str>) -> Vec<Self> {
        rest.map_or_else(|| vec![self.clone()], |rest| self.field_paths(rest))
    }

    fn derived_paths(&self, path: &str) -> Vec<Self> {
        let (word, rest) = path.split_once('.').map_or((path, None), |(w, r)| (w, Some(r)));
        let statistics = self.column.statistics();
        if let Some(&(_, form)) = DATE_PARTS.iter().find(|(part, _)| *part == path) {
            if statistics.has_dates() {
                let date_part = Some((form, self.column.clone()));
                let parts = date_parts(&self.column, form, FirstInDate::Year);
                return vec![Self { is_derived: true, date_part, ..self.step(path, parts) }];
            }
            if statistics.lists.any() {
                return self.clone().into_items().derived_paths(path);
            }
        }
        if path == "unit" && statistics.amounts.any() {
            let mut names = BTreeMap::new();
            for amount in self.column.cells.values().filter_map(Amount::of) {
                add_unit(&mut names, amount);
            }
            let unit_of = |cell: JsonSlice| names.get(&*Amount::of(cell)?.unit).cloned();
            let in_lower_case: BTreeSet<_> =
                names.values().map(|name| name.to_lowercase()).collect();
            return vec![Self {
                is_derived: true,
                needs_letter_case: in_lower_case.len() < names.len(),
                ..self.step(path, derived(&self.column, unit_of))
            }];
        }
        let position = word.parse::<usize>().ok().filter(|number| number.to_string() == word);
        let Some(position) = position else { return Vec::new() };
        if !statistics.lists.any() {
            return Vec::new();
        }
        let cells = &self.column.cells;
        let items = cells.iter().filter_map(|(row, list)| Some((row, list.items().nth(position)?)));
        let column = Column::new(cells.builder().with(items).finish());
        match column.statistics().present {
            // The first position always exists, even if every list is empty.
            0 if position > 0 => Vec::new(),
            _ => Self { is_derived: true, ..self.step(word, column) }.follow_rest(rest),
        }
    }

    fn extended(&self, key: &str) -> String {
        if self.name.is_empty() { key.to_owned() } else { format!("{}.{key}", self.name) }
    }
}

/// If `path` starts with `word`, but for letter case and outer spaces, this gives what follows its dot,
/// or `None` if nothing does.
pub fn after_word<'a>(path: &'a str, word: &str) -> Option<Option<&'a str>> {
    // A letter's length in bytes can differ from its capital's, so the path is cut at a dot.
    let (start, rest) = match path.match_indices('.').nth(word.matches('.').count()) {
        Some((dot, _)) => (&path[..dot], Some(&path[dot + 1..])),
        None => (path, None),
    };
    lower_case(start.trim()).eq(lower_case(word.trim())).then_some(rest)
}

/// Greek writes a capital sigma in two ways in lower case, and they count as one here.
fn lower_case(text: &str) -> impl Iterator<Item = char> {
    text.chars().flat_map(char::to_lowercase).map(|c| if c == 'ς' { 'σ' } else { c })
}

fn cells_in(field_paths: &[FieldPath]) -> usize {
    field_paths.iter().map(|field_path| field_path.column.statistics().present).sum()
}

/// Merges two fields of the same name if no record has both, such as `{"a.b":1}` in some records
/// and `{"a":{"b":2}}` in the rest.
fn merged(field_paths: Vec<FieldPath>) -> Vec<FieldPath> {
    if let [first, second] = &field_paths[..] {
        let [ours, theirs] = [first, second].map(|field_path| {
            let cells = &field_path.column.cells;
            cells.builder().with(cells.iter())
        });
        if first.is_plain() && !ours.shares_a_row(&theirs) {
            return vec![FieldPath {
                column: Column::new(ours.merged(&theirs).finish()),
                ..first.clone()
            }];
        }
    }
    field_paths
}

/// Builds a column with the year, month or day of each date. It uses the date as written, and
/// converts no time zone.
pub fn date_parts(dates: &Column, form: &str, first: FirstInDate) -> Rc<Column> {
    derived(dates, |cell| {
        let [year, month, day] = Timestamp::parse_with(&cell.text()?, first)?.date;
        Some(format!("{year:04}-{month:02}-{day:02}")[..form.len()].to_owned())
    })
}

/// Builds a column with the text that `part_of` gives for each value of another.
fn derived(whole: &Column, part_of: impl Fn(JsonSlice) -> Option<String>) -> Rc<Column> {
    let mut text = String::new();
    let mut spans = Vec::new();
    for cell in whole.cells.values() {
        let start = text.len();
        text += &serde_json::json!(part_of(cell)).to_string();
        spans.push(start..text.len());
    }
    let text = Rc::new(text);
    let parts =
        whole.cells.coded_rows().map(|(row, code)| (row, JsonSlice(&text[spans[code].clone()])));
    Column::new(CellsBuilder::new(&text).with(parts).finish())
}
