//! Writes the marks as CSV, JSON or JUnit.

use crate::text::words::{Language, Words, words};
use serde::Serialize;
use serde_json::{Number, Value, json};
use std::fs;
use std::path::Path;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Student {
    pub name: String,
    pub points: Number,
    pub total: Number,
    pub passes_protocol: bool,
    /// The first check of the protocol that failed.
    pub protocol_fault: Option<String>,
    pub checks: Vec<Mark>,
}

#[derive(Serialize)]
pub struct Mark {
    pub name: String,
    pub passed: bool,
    /// The points that the student has earned.
    pub points: Number,
    pub why: Option<String>,
}

/// Writes 3 and not 3.0, and 0.3 and not 0.30000000000000004.
pub fn tidy(points: f64) -> Number {
    let rounded = (points * 1e6).round() / 1e6 + 0.0;
    rounded.to_string().parse().expect("points are finite")
}

/// Finds out before any marking whether a report can be written here.
pub fn check_path(path: &Path, assignment: Option<&Path>) -> Result<(), Words> {
    let file = path.display();
    if !["csv", "json", "xml"].contains(&&*ending_of(path)) {
        return Err(words!(
            "The report {file} must end in .csv, .json or .xml.",
            "El informe {file} debe acabar en .csv, .json o .xml."
        ));
    }
    if path.exists()
        && assignment
            .is_some_and(|assignment| assignment.canonicalize().ok() == path.canonicalize().ok())
    {
        return Err(words!(
            "The report {file} would overwrite the assignment. Give it another name.",
            "El informe {file} sobrescribiría la tarea. Dale otro nombre."
        ));
    }
    let is_new = !path.exists();
    fs::File::options()
        .append(true)
        .create(true)
        .open(path)
        .map_err(|error| cannot_write(path, &error))?;
    if is_new {
        let _ = fs::remove_file(path);
    }
    Ok(())
}

pub fn write(path: &Path, students: &[Student], language: Language) -> Result<(), Words> {
    let text = match &*ending_of(path) {
        "csv" => csv(students, language),
        "xml" => junit(students, language),
        _ => {
            serde_json::to_string_pretty(&std::collections::BTreeMap::from([(
                "students", students,
            )]))
            .expect("marks are JSON")
                + "\n"
        }
    };
    fs::write(path, text).map_err(|error| cannot_write(path, &error))
}

pub fn verdict(student: &Student) -> Words {
    if student.passes_protocol { words!("passes", "aprueba") } else { words!("fails", "suspende") }
}

fn ending_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn cannot_write(path: &Path, error: &std::io::Error) -> Words {
    let file = path.display();
    words!(
        "Cannot write {file}: {error}. Check its folder, and close it if it is open in Excel.",
        "No se puede escribir {file}: {error}. Revisa su carpeta, y ciérralo si está abierto en Excel."
    )
}

/// Excel needs a byte-order mark to read UTF-8. In Spanish, it wants semicolons and decimal commas.
fn csv(students: &[Student], language: Language) -> String {
    let (separator, point) = if language == Language::Spanish { (";", ",") } else { (",", ".") };
    let cell = |value: &Value| match value {
        Value::String(text) => {
            // A spreadsheet would run a text such as `=1+1` as a formula.
            let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
            let needs_quotes = text.contains([',', ';', '"', '\n', '\r', '\t']);
            let quotes = if needs_quotes { "\"" } else { "" };
            format!("{quotes}{guard}{}{quotes}", text.replace('"', "\"\""))
        }
        number => number.to_string().replace('.', point),
    };
    let heading = |words| json!(language.pick(words));
    let mut rows = vec![vec![heading(words!("Student", "Estudiante"))]];
    rows[0].extend(students[0].checks.iter().map(|check| json!(check.name)));
    rows[0].extend(
        [words!("Points", "Puntos"), words!("Total", "Total"), words!("Protocol", "Protocolo")]
            .map(heading),
    );
    for student in students {
        let mut row = vec![json!(student.name)];
        row.extend(student.checks.iter().map(|check| json!(check.points)));
        row.extend([json!(student.points), json!(student.total), heading(verdict(student))]);
        rows.push(row);
    }
    let lines =
        rows.iter().map(|row| row.iter().map(cell).collect::<Vec<_>>().join(separator) + "\r\n");
    format!("\u{feff}{}", lines.collect::<String>())
}

fn junit(students: &[Student], language: Language) -> String {
    let protocol = language.pick(words!("The protocol", "El protocolo"));
    let mut xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n".to_owned();
    for student in students {
        let mut cases: Vec<_> =
            student.checks.iter().map(|check| (&check.name, &check.why)).collect();
        cases.push((&protocol, &student.protocol_fault));
        let (suite, tests) = (escaped(&student.name), cases.len());
        let failures = cases.iter().filter(|(_, why)| why.is_some()).count();
        xml +=
            &format!("  <testsuite name=\"{suite}\" tests=\"{tests}\" failures=\"{failures}\">\n");
        for (name, why) in cases {
            let failure =
                why.as_deref().map(|why| format!("<failure message=\"{}\"/>", escaped(why)));
            let (name, failure) = (escaped(name), failure.unwrap_or_default());
            xml += &format!(
                "    <testcase classname=\"{suite}\" name=\"{name}\">{failure}</testcase>\n"
            );
        }
        xml += "  </testsuite>\n";
    }
    xml + "</testsuites>\n"
}

fn escaped(text: &str) -> String {
    let text =
        text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
    // XML has no way to write most control characters.
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}
