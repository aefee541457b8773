//! Detects tables and fields that may mislead a query. `notes` writes the warning for each.

use super::field::Field;
use crate::data::{Cell, Column, JsonKind, Layout, Meaning, Reading, Table};

/// This many values are enough to tell what a field of text is like.
const SAMPLE: usize = 1000;
const MONTHS: [&str; 16] = [
    "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec", "ene",
    "abr", "ago", "dic",
];

/// Whether an object's members are columns that each number their rows, as pandas saves them.
pub fn has_numbered_columns(object: Cell) -> bool {
    let keys = |column| Cell::members(column).map(|(key, _)| key).take(SAMPLE);
    let mut columns = object.members().map(|(_, column)| column).take(SAMPLE);
    let Some(first) = columns.next().filter(|first| first.members().next().is_some()) else {
        return false;
    };
    let are_years = keys(first).all(|key| key.len() == 4);
    keys(first).all(|key| key.parse::<u64>().is_ok())
        && !are_years
        && columns.all(|column| keys(column).eq(keys(first)))
}

/// The name of a list of plain values that stands beside another of the same length.
pub fn parallel_list(table: &Table) -> Option<String> {
    let lengths = table.outline().fields.into_iter().filter_map(|field| {
        let list = field.column.cells.cell(0);
        let is_plain = list.items().next().is_some_and(|item| !item.is_list_or_object());
        let parent = field.name.rsplit_once('.').map(|(parent, _)| parent.to_owned());
        is_plain.then(|| ((parent, list.items().count()), field.name))
    });
    let lengths: Vec<_> = lengths.collect();
    let pair = lengths.windows(2).find(|pair| pair[0].0 == pair[1].0 && pair[0].0.1 > 1)?;
    Some(pair[1].1.clone())
}

/// The first cell of a first row that is all words, above a row that is not.
pub fn heading_row(table: &Table) -> Option<Cell<'_>> {
    let is_word =
        |cell: Cell| cell.text().is_some_and(|text| text.starts_with(char::is_alphabetic));
    let mut rows = (table.layout == Layout::Lists(Vec::new())).then(|| table.value().items())?;
    let (first, second) = (rows.next()?, rows.next()?);
    (first.items().all(is_word) && !second.items().all(is_word)).then(|| first.items().next())?
}

/// Finds a value that does not fit its field, such as `n/a` among numbers.
pub fn first_stray<'a>(field: &'a Field) -> Option<Cell<'a>> {
    let statistics = field.statistics();
    let read = match field.reading {
        Reading::Times => statistics.times.cells,
        _ if field.declared.is_some() && statistics.quoted_numbers.any() => 0,
        _ => statistics.numbers.cells + statistics.quoted_numbers.cells,
    };
    if read + statistics.blanks.cells == statistics.present {
        return None;
    }
    let is_stray = |cell: &Cell| {
        !matches!(
            field.reading.meaning(*cell),
            Meaning::Number(_) | Meaning::Time(_) | Meaning::Missing
        )
    };
    field.column().cells.values().find(is_stray)
}

/// Finds an example if most of a column's texts are amounts or dates that would sort wrongly as
/// text.
pub fn misordered_text(column: &Column) -> Option<Cell<'_>> {
    let texts =
        column.cells.values().filter(|cell| cell.kind() == JsonKind::Text && !cell.is_blank());
    let texts: Vec<_> = texts.take(SAMPLE).collect();
    let amounts: Vec<_> = texts.iter().filter(|cell| is_amount_or_date(&cell.plain())).collect();
    let form = |cell: Cell| cell.plain().replace(|c: char| c.is_ascii_digit(), "0");
    let first = form(**amounts.first()?);
    // Texts of one form such as `08001` or `2025-03` sort correctly. `31/01/2025` and `-5 C` do
    // not.
    let ends_in_year = first.contains("0/00/00")
        || first.contains("0-00-0000")
        || first.contains("0.00.0000")
        || first.trim_start_matches('0').contains("0000") && !first.starts_with("0000");
    let sorts_rightly = !ends_in_year
        && !first.starts_with('-')
        && amounts.iter().all(|cell| form(**cell) == first);
    (amounts.len() * 2 > texts.len() && texts.len() > 1 && !sorts_rightly).then(|| *amounts[0])
}

fn is_amount_or_date(text: &str) -> bool {
    let unsigned = text.trim_start_matches([' ', '-', '+', '$', '€', '£', '<', '>', '~']);
    let lower = text.to_lowercase();
    let mut words = lower.split(|c: char| !c.is_alphanumeric());
    let is_year = |word: &str| word.len() == 4 && word.parse::<u16>().is_ok();
    unsigned.starts_with(|c: char| c.is_ascii_digit())
        || text.len() < 40
            && words.clone().any(is_year)
            && words.any(|word| MONTHS.iter().any(|month| word.starts_with(month)))
}
