//! `--import`: turns a CSV file into a JSON file of typed records.
//!
//! - `rows` splits the text into cells, and `layout` finds the separator and the headings.
//! - `column` decides whether a column holds numbers, booleans or text.

mod column;
mod layout;
mod rows;

use crate::data::MAX_FILE_MIB;
use crate::text::quoting::quote;
use crate::text::words::{Words, words};
use column::{ColumnType, Survey};
use layout::CsvTable;
use serde_json::json;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

/// Writes the JSON file beside the CSV file, and gives the lines to print.
pub fn import(csv: &Path) -> Result<Vec<Words>, Words> {
    let target = csv.with_extension("json");
    let text = read(csv)?;
    let table = CsvTable::find(&text)?;
    let surveys = survey(&table)?;
    let types: Vec<_> = surveys.iter().map(Survey::column_type).collect();
    let (json, count) = to_json(&table, &types)?;
    write_new(&target, &json)?;

    let shown = target.display();
    let mut lines = vec![words!(
        "Wrote {shown}. Records: {count}.",
        "Se ha escrito {shown}. Registros: {count}."
    )];
    for (heading, survey) in table.headings.iter().zip(&surveys) {
        if !heading.is_empty() {
            lines.push(Words::same(format!("  {heading}:")).and(survey.describe()));
        }
    }
    Ok(lines)
}

fn read(csv: &Path) -> Result<String, Words> {
    let shown = csv.display();
    let cannot_read =
        |error| words!("Cannot read {shown}: {error}.", "No se puede leer {shown}: {error}.");
    if fs::metadata(csv).map_err(cannot_read)?.len() > MAX_FILE_MIB << 20 {
        return Err(too_large());
    }
    match String::from_utf8(fs::read(csv).map_err(cannot_read)?) {
        // Text in UTF-16 can pass for UTF-8, with a NUL beside each letter.
        Ok(text) if !text.contains('\0') => Ok(text),
        _ => Err(words!(
            "{shown} is not UTF-8 text. Open it in a spreadsheet, and save it as \"CSV UTF-8\".",
            "{shown} no es texto UTF-8. Ábrelo con una hoja de cálculo y guárdalo como \"CSV UTF-8\"."
        )),
    }
}

/// Looks at every cell. A column with no heading is allowed only if it is empty.
fn survey(table: &CsvTable) -> Result<Vec<Survey>, Words> {
    let mut surveys = vec![Survey::default(); table.headings.len()];
    for row in table.records() {
        let row = row?;
        for (index, cell) in row.cells.iter().enumerate() {
            if table.headings[index].is_empty() && !cell.trim().is_empty() {
                let line = table.line_of_headings;
                let column = index + 1;
                let cell = quote(cell);
                return Err(words!(
                    "Line {line} has no heading for column {column}, which holds {cell}. Write one. If that line is a title, delete every line above the headings.",
                    "La línea {line} no tiene encabezado para la columna {column}, que contiene {cell}. Escribe uno. Si esa línea es un título, borra todas las que hay encima de los encabezados."
                ));
            }
            surveys[index].add(cell, row.line);
        }
    }
    Ok(surveys)
}

/// Writes one record on each line, and counts the records.
fn to_json(table: &CsvTable, types: &[ColumnType]) -> Result<(String, usize), Words> {
    let keys: Vec<_> = table.headings.iter().map(|heading| json!(heading).to_string()).collect();
    let mut json = "[".to_owned();
    let mut count = 0;
    for row in table.records() {
        let mut members = Vec::new();
        for (index, cell) in row?.cells.iter().enumerate() {
            if !table.headings[index].is_empty() {
                members.push(format!("{}: {}", keys[index], types[index].to_json(cell)));
            }
        }
        let comma = if count == 0 { "" } else { "," };
        json += &format!("{comma}\n  {{{}}}", members.join(", "));
        count += 1;
        if (json.len() + "\n]\n".len()) as u64 > MAX_FILE_MIB << 20 {
            return Err(too_large());
        }
    }
    Ok((json + "\n]\n", count))
}

fn write_new(target: &Path, json: &str) -> Result<(), Words> {
    let shown = target.display();
    let cannot_write =
        |error| words!("Cannot write {shown}: {error}.", "No se puede escribir {shown}: {error}.");
    if target.exists() {
        return Err(words!(
            "{shown} already exists. To import again, delete it or rename it.",
            "{shown} ya existe. Para importar de nuevo, bórralo o cámbiale el nombre."
        ));
    }
    let mut file = File::create_new(target).map_err(cannot_write)?;
    let written = file.write_all(json.as_bytes());
    drop(file);
    if written.is_err() {
        let _ = fs::remove_file(target);
    }
    written.map_err(cannot_write)
}

fn too_large() -> Words {
    words!(
        "The JSON would be larger than {MAX_FILE_MIB} MiB, which is the most that the server loads. Split the CSV, or delete some of its columns.",
        "El JSON ocuparía más de {MAX_FILE_MIB} MiB, que es lo máximo que carga el servidor. Divide el CSV o quítale columnas."
    )
}
