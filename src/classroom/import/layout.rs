//! Finds a CSV file's separator and its headings.

use super::column::is_number;
use super::rows::{Row, Rows};
use crate::text::quoting::quote;
use crate::text::words::{Words, words};
use std::collections::HashSet;

const SEPARATORS: [char; 3] = [',', ';', '\t'];

pub struct CsvTable<'a> {
    pub headings: Vec<String>,
    pub line_of_headings: usize,
    /// This is true if a space follows each separator of the headings, as in `id, name`.
    has_spaces: bool,
    /// The rows after the headings.
    rows: Rows<'a>,
}

impl<'a> CsvTable<'a> {
    pub fn find(text: &'a str) -> Result<Self, Words> {
        let text = text.trim_start_matches('\u{feff}');
        // Excel lets a first line such as `sep=;` name the separator.
        if let Some(named) = text.strip_prefix("sep=")
            && let Some(separator) = named.chars().next().filter(|c| SEPARATORS.contains(c))
        {
            return Self::with_headings(Rows::new(&named[1..], separator, 1))?.checked();
        }
        let mut tables = Vec::new();
        let mut first_error = None;
        for separator in SEPARATORS {
            match Self::with_headings(Rows::new(text, separator, 1)) {
                Ok(table) => tables.push(table),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        tables.sort_by_key(|table| std::cmp::Reverse(table.headings.len()));
        match (tables.first().map(|table| table.headings.len()), first_error) {
            (Some(2..), _) => Self::with_several_columns(tables),
            (_, Some(error)) => Err(error),
            _ => Self::with_one_column(text),
        }
    }

    /// Gives each row after the headings. A row of another length is an error.
    pub fn records(&self) -> impl Iterator<Item = Result<Row, Words>> {
        self.rows.clone().map(|row| {
            let mut row = row?;
            if self.has_spaces {
                for cell in &mut row.cells {
                    *cell = cell.trim_start_matches(' ').to_owned();
                }
            }
            let found = row.cells.len();
            let expected = self.headings.len();
            if found == expected {
                return Ok(row);
            }
            let line = row.line;
            let first = self.line_of_headings;
            Err(words!(
                "Line {line} has {found} cells, and the headings on line {first} have {expected}. Correct that line. If it is a note, or if line {first} is a title, delete it.",
                "La línea {line} tiene {found} celdas, y los encabezados de la línea {first} tienen {expected}. Corrige esa línea. Si es una nota, o si la línea {first} es un título, bórrala."
            ))
        })
    }

    fn with_headings(mut rows: Rows<'a>) -> Result<Self, Words> {
        let first = rows.next().unwrap_or(Err(words!(
            "The file is empty. Write the headings on its first line.",
            "El archivo está vacío. Escribe los encabezados en su primera línea."
        )))?;
        let headings = first.cells.iter().map(|cell| cell.trim().to_owned()).collect();
        let has_spaces =
            first.cells.len() > 1 && first.cells[1..].iter().all(|cell| cell.starts_with(' '));
        Ok(Self { headings, line_of_headings: first.line, has_spaces, rows })
    }

    /// `tables` has one reading for each separator, with the widest first.
    fn with_several_columns(mut tables: Vec<Self>) -> Result<Self, Words> {
        tables.retain(|table| table.headings.len() > 1);
        let mut whole = Vec::new();
        for (index, table) in tables.iter().enumerate() {
            if tables.len() > 1 && table.records().all(|row| row.is_ok()) {
                whole.push(index);
            }
        }
        if whole.len() > 1 {
            return Err(words!(
                "More than one separator fits every line. Add a first line that names it: sep=; or sep=,",
                "Hay más de un separador que encaja en todas las líneas. Añade una primera línea que lo diga: sep=; o sep=,"
            ));
        }
        // If none fits every line, `records` will name the line that does not fit the widest.
        tables.swap_remove(whole.first().copied().unwrap_or(0)).checked()
    }

    /// The first line has no separator. It is the only heading, or else a title.
    fn with_one_column(text: &'a str) -> Result<Self, Words> {
        let table = Self::with_headings(Rows::new(text, ';', 1))?;
        let is_one_cell = |row: Row| row.cells.len() == 1;
        let fits = |separator| Rows::new(text, separator, 1).all(|row| row.is_ok_and(is_one_cell));
        let has_only_numbers =
            table.records().all(|row| row.is_ok_and(|row| is_number(&row.cells[0])));
        if has_only_numbers || SEPARATORS.into_iter().all(fits) {
            return Ok(table);
        }
        let line = table.line_of_headings;
        let title = quote(&table.headings[0]);
        Err(words!(
            "Line {line} has one cell, {title}, and later lines have more. If it is a title, delete every line above the headings. If the file has one column, add the first line sep=;",
            "La línea {line} tiene una sola celda, {title}, y otras posteriores tienen más. Si es un título, borra todas las líneas que hay encima de los encabezados. Si el archivo tiene una sola columna, añade como primera línea sep=;"
        ))
    }

    /// Two headings that differ only in letter case would be one field to a query.
    fn checked(self) -> Result<Self, Words> {
        let mut seen = HashSet::new();
        for heading in self.headings.iter().filter(|heading| !heading.is_empty()) {
            if !seen.insert(heading.to_lowercase()) {
                let line = self.line_of_headings;
                let heading = quote(heading);
                return Err(words!(
                    "Line {line} has the heading {heading} twice. Rename one.",
                    "La línea {line} tiene dos veces el encabezado {heading}. Cambia uno."
                ));
            }
        }
        Ok(self)
    }
}
