//! Detects tables and fields that may mislead a query.

use crate::data::{Cell, Column, JsonKind, Layout, Meaning, Reading, Table};
use crate::query::field::Field;
use crate::text::fold_accents::without_case_or_accents;
use crate::text::quoting::clip;
use crate::text::timestamp::FirstInDate;
use std::cmp::Reverse;
use std::collections::HashSet;

/// This many values are enough to tell what a field of text is like.
const SAMPLE: usize = 1000;
const MONTHS: [&str; 16] = [
    "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec", "ene",
    "abr", "ago", "dic",
];

/// Gives the unit of a field's numbers, and how many of it make a second, if they look like times.
pub fn epoch_unit(field: &Field) -> Option<(&'static str, i64)> {
    let numbers = field
        .column()
        .cells
        .values()
        .take(SAMPLE)
        .filter_map(|cell| cell.plain().parse::<f64>().ok());
    let mut sizes: Vec<_> = numbers.map(f64::abs).collect();
    sizes.sort_by(f64::total_cmp);
    match *sizes.get(sizes.len() / 2)? {
        1e8..5e9 => Some(("seconds", 1)),
        1e10..5e12 => Some(("milliseconds", 1000)),
        _ => None,
    }
}

/// Counts a column's different texts that start with a digit, and gives the other ones.
pub fn figures_and_words(column: &Column) -> (usize, Vec<Cell<'_>>) {
    let texts = column.cells.values().filter(|cell| cell.kind() == JsonKind::Text);
    let (mut figures, mut words) = (0, Vec::new());
    for cell in texts {
        if cell.0.as_bytes()[1].is_ascii_digit() {
            figures += 1;
        } else {
            words.push(cell);
        }
    }
    (figures, words)
}

/// Gives the values that share the most pairs of letters with a text.
pub fn nearest_values<'a>(column: &'a Column, wanted: &str) -> Vec<Cell<'a>> {
    let pairs_in = |text: &str| -> HashSet<(char, char)> {
        " ".chars().chain(text.chars()).zip(text.chars()).take(60).collect()
    };
    let (wanted, mut scored) = (pairs_in(wanted), Vec::new());
    for cell in column.cells.values().filter(|cell| cell.kind() == JsonKind::Text).take(10 * SAMPLE)
    {
        let pairs = pairs_in(&without_case_or_accents(clip(&cell.plain(), 60)));
        scored.push((
            Reverse(1000 * pairs.intersection(&wanted).count() / (pairs.len() + wanted.len() + 1)),
            cell,
        ));
    }
    scored.sort_by_key(|(score, _)| *score);
    scored.into_iter().take(3).map(|(_, cell)| cell).collect()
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
        Reading::Times(FirstInDate::Year) => statistics.times.cells,
        Reading::Times(_) => 0,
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
    let form = |cell: Cell| form_of(&cell.plain());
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

/// Writes every digit as 0, so that `09:30` and `17:00` have the same form.
pub fn form_of(text: &str) -> String {
    text.replace(|c: char| c.is_ascii_digit(), "0")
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
