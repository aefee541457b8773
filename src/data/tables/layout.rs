//! The ways in which a file writes the records of a table.

use crate::data::json::slice::{JsonKind, JsonSlice};
use std::collections::HashSet;

/// When records are written as lists, a file often has the names of the columns under one of these
/// keys.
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
/// When a column is described by an object, its name is under one of these keys.
const NAME_KEYS: [&str; 5] = ["fieldName", "name", "id", "title", "label"];

#[derive(Clone, PartialEq)]
pub enum Layout {
    /// One object, such as `{"n":1}`.
    Single,
    /// A list of objects, such as `[{"n":1},{"n":2}]`.
    Objects,
    /// `{"k1":{"n":1},"k2":{"n":2}}`, with how many of its members are not objects.
    Keyed { left_out: usize },
    /// `[[1,2],[3,4]]`, with the names of the positions if the file gives them.
    Lists(Vec<String>),
    /// `{"a":[1,2],"b":[3,4]}`, which `side_by_side` turns into rows.
    Columns,
}

impl Layout {
    /// Gives the layout of a value and its number of records, if the value can be a table of
    /// several records.
    pub fn of(value: JsonSlice, parent: JsonSlice) -> Option<(Self, usize)> {
        match value.kind() {
            JsonKind::List => Self::of_list(value, parent),
            JsonKind::Object => Self::of_object(value),
            _ => None,
        }
    }

    fn of_list(list: JsonSlice, parent: JsonSlice) -> Option<(Self, usize)> {
        let mut items = list.items();
        let Some(first) = items.next() else { return Some((Self::Objects, 0)) };
        if !first.is_list_or_object() {
            return None;
        }
        let kind = first.kind();
        let mut count = 1;
        for item in items {
            if item.kind() != kind {
                return None;
            }
            count += 1;
        }
        let layout = if kind == JsonKind::List {
            Self::Lists(headings(parent, first))
        } else {
            Self::Objects
        };
        Some((layout, count))
    }

    /// Reads an object as records under their keys. A few of its members may be something else,
    /// such as a version number or a null.
    fn of_object(object: JsonSlice) -> Option<(Self, usize)> {
        let mut count = 0;
        let mut left_out = 0;
        for (_, value) in object.quoted_members() {
            match value.kind() {
                JsonKind::Object => count += 1,
                _ => left_out += 1,
            }
        }
        (left_out == 0 || count > 2 * left_out).then_some((Self::Keyed { left_out }, count))
    }

    pub fn is_keyed(&self) -> bool {
        matches!(self, Self::Keyed { .. })
    }

    pub fn records<'a>(
        &self,
        table: JsonSlice<'a>,
    ) -> impl Iterator<Item = JsonSlice<'a>> + use<'a> {
        let (single, several) = match self {
            Self::Single => (Some(table), JsonSlice::NULL),
            _ => (None, table),
        };
        let keyed = keyed_records(several).map(|(_, record)| record);
        single.into_iter().chain(several.items()).chain(keyed)
    }
}

/// Gives each member of an object whose value is an object too, as its quoted key and its value.
pub fn keyed_records(
    object: JsonSlice<'_>,
) -> impl Iterator<Item = (JsonSlice<'_>, JsonSlice<'_>)> {
    object.quoted_members().filter(|(_, value)| value.kind() == JsonKind::Object)
}

/// Gives the names of the columns. The list is empty unless the file has a different name for each
/// position of the first row.
fn headings(parent: JsonSlice, first_row: JsonSlice) -> Vec<String> {
    let name_of = |column: JsonSlice| {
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
