//! Writes the marks as CSV, JSON or JUnit.

use super::student::Student;
use crate::text::words::{Language, Words, words};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// The reports that the command line asks for.
pub struct Reports {
    pub paths: Vec<PathBuf>,
    pub has_decimal_comma: bool,
}

impl Reports {
    pub fn write(&self, students: &[Student], language: Language) -> Result<(), Words> {
        let mut outcome = Ok(());
        for path in &self.paths {
            let text = match &*ending_of(path) {
                "csv" => csv(students, language, self.has_decimal_comma),
                "xml" => junit(students, language),
                _ => {
                    let whole = BTreeMap::from([("students", students)]);
                    serde_json::to_string_pretty(&whole).expect("marks are JSON") + "\n"
                }
            };
            // A report that cannot be written must not cost the others.
            if let Err(error) = fs::write(path, text) {
                outcome = Err(cannot_write(path, &error));
            }
        }
        outcome
    }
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

/// Excel needs a byte-order mark to read UTF-8. With decimal commas, it wants semicolons.
fn csv(students: &[Student], language: Language, has_decimal_comma: bool) -> String {
    let word = |words| json!(language.pick(words));
    let has_ids = students.iter().any(|student| student.id.is_some());
    let mut headings = vec![word(words!("Student", "Estudiante"))];
    if has_ids {
        headings.push(json!("Id"));
    }
    headings.extend(students[0].checks.iter().map(|check| json!(check.name)));
    headings.extend([word(words!("Points", "Puntos")), json!("Total")]);
    headings
        .extend([word(words!("Protocol", "Protocolo")), word(words!("Feedback", "Comentarios"))]);
    let mut text = format!("\u{feff}{}", csv_line(&headings, has_decimal_comma));
    for student in students {
        let mut row = vec![json!(student.name)];
        if has_ids {
            row.push(json!(student.id));
        }
        row.extend(student.checks.iter().map(|check| json!(check.points)));
        row.extend([json!(student.points), json!(student.total)]);
        row.extend([student.verdict().map_or(Value::Null, word), json!(student.feedback)]);
        text += &csv_line(&row, has_decimal_comma);
    }
    text
}

fn csv_line(row: &[Value], has_decimal_comma: bool) -> String {
    let mut cells = Vec::new();
    for value in row {
        cells.push(match value {
            Value::Null => String::new(),
            Value::String(text) => csv_text(text),
            number if has_decimal_comma => number.to_string().replace('.', ","),
            number => number.to_string(),
        });
    }
    cells.join(if has_decimal_comma { ";" } else { "," }) + "\r\n"
}

fn csv_text(text: &str) -> String {
    // A spreadsheet would run a text such as `=1+1` as a formula.
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    let quotes = if text.contains([',', ';', '"', '\n', '\r', '\t']) { "\"" } else { "" };
    format!("{quotes}{guard}{}{quotes}", text.replace('"', "\"\""))
}

fn junit(students: &[Student], language: Language) -> String {
    let protocol = language.pick(words!("The protocol", "El protocolo"));
    let mut xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n".to_owned();
    for student in students {
        // Each case has its name, why it did not pass, and whether it is blank.
        let mut cases = Vec::new();
        for check in &student.checks {
            cases.push((&check.name, &check.why, check.points.is_none()));
        }
        cases.push((&protocol, &student.protocol_fault, !student.has_started));
        let suite = escaped(&student.name);
        let errors = cases.iter().filter(|(_, _, is_blank)| *is_blank).count();
        let failures = cases.iter().filter(|(_, why, _)| why.is_some()).count() - errors;
        let tests = cases.len();
        xml += &format!(
            "  <testsuite name=\"{suite}\" tests=\"{tests}\" failures=\"{failures}\" errors=\"{errors}\">\n"
        );
        for (name, why, is_blank) in cases {
            xml += &format!("    <testcase classname=\"{suite}\" name=\"{}\">", escaped(name));
            if let Some(why) = why.as_deref().map(escaped) {
                // GitHub shows the attribute, and GitLab shows the text.
                let tag = if is_blank { "error" } else { "failure" };
                xml += &format!("<{tag} message=\"{why}\">{why}</{tag}>");
            }
            xml += "</testcase>\n";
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
