//! The ways in which a file writes the records of a table.

use super::cell::{Cell, Kind};
use std::collections::HashSet;

/// Where the names of the columns stand, beside rows that are lists.
const HEADING_PATHS: [&str; 9] = [
    "columns",
    "fields",
    "cols",
    "headers",
    "header",
    "column_names",
    "columnas",
    "campos",
    "meta.view.columns",
];
/// Where a column's name stands, when the column is described by an object.
const NAME_KEYS: [&str; 5] = ["fieldName", "name", "id", "title", "label"];

#[derive(Clone, PartialEq)]
pub enum Layout {
    /// `{"n":1}`
    Single,
    /// `[{"n":1},{"n":2}]`
    Objects,
    /// `{"k1":{"n":1},"k2":{"n":2}}`
    Keyed,
    /// `[[1,2],[3,4]]`, with the names of the positions if the file gives them.
    Lists(Vec<String>),
}

impl Layout {
    /// The layout of a value that can be a table of several records, and how many it has.
    pub fn of(value: Cell, parent: Cell) -> Option<(Self, usize)> {
        let mut records = value.items().chain(value.quoted_members().map(|(_, record)| record));
        let first = records.next();
        let kind = first.map_or(Kind::Object, Cell::kind);
        let layout = match (value.kind(), kind) {
            (Kind::List, Kind::Object) => Self::Objects,
            (Kind::Object, Kind::Object) => Self::Keyed,
            (Kind::List, Kind::List) => Self::Lists(Vec::new()),
            _ => return None,
        };
        let count = usize::from(first.is_some());
        let count = records.try_fold(count, |count, r| (r.kind() == kind).then_some(count + 1))?;
        match layout {
            Self::Lists(_) => Some((Self::Lists(headings(parent, first?)), count)),
            layout => Some((layout, count)),
        }
    }

    pub fn records<'a>(&self, table: Cell<'a>) -> impl Iterator<Item = Cell<'a>> + use<'a> {
        let (single, several) = match self {
            Self::Single => (Some(table), Cell::NULL),
            _ => (None, table),
        };
        let keyed = several.quoted_members().map(|(_, record)| record);
        single.into_iter().chain(several.items()).chain(keyed)
    }
}

/// None, unless the file has a different name for each position of the first row.
fn headings(parent: Cell, first_row: Cell) -> Vec<String> {
    let name_of = |column: Cell| {
        let name = NAME_KEYS.iter().find_map(|key| column.member(key)).unwrap_or(column);
        (!name.is_list_or_object()).then(|| name.plain().into_owned())
    };
    let names_at = |path: &str| {
        let columns = path.split('.').try_fold(parent, |object, key| object.member(key))?;
        let names: Vec<_> = columns.items().map(name_of).collect::<Option<_>>()?;
        let different: HashSet<_> = names.iter().collect();
        (different.len() == names.len() && names.len() == first_row.items().count())
            .then_some(names)
    };
    HEADING_PATHS.into_iter().find_map(names_at).unwrap_or_default()
}
