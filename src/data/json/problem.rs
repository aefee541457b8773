//! What is wrong with a data file, and where.

use crate::text::explanation::{Explanation, explain};
use serde::Serialize;
use std::fmt;
use std::path::Path;

const EXCERPT_CHARS: usize = 60;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Problem {
    file: String,
    #[serde(flatten)]
    place: Option<LineAndColumn>,
    cause: String,
    /// The cause, as a code and its values.
    pub explanation: Explanation,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
struct LineAndColumn {
    line: usize,
    column: usize,
    /// The line's text around the column.
    excerpt: String,
}

impl Problem {
    pub fn new(file: &Path, cause: Explanation) -> Self {
        Self { file: shown_path(file), place: None, cause: cause.to_string(), explanation: cause }
    }

    /// Gives the cause with its file and its place.
    pub fn in_full(&self) -> Explanation {
        let Self { file, explanation: cause, .. } = self;
        match self.place {
            Some(LineAndColumn { line, column, .. }) => explain!(
                "at-line",
                "{file}, line {line}, column {column}: {cause}",
                file,
                line,
                column,
                cause
            ),
            None => explain!("in-file", "{file}: {cause}", file, cause),
        }
    }

    /// Places the problem at a byte of the file's text.
    pub fn at(self, text: &str, offset: usize) -> Self {
        let (before, after) =
            (0..=offset).rev().find_map(|at| text.split_at_checked(at)).unwrap_or_default();
        let (line, column) = line_and_column_after(before);
        let left = last_line_of(before).chars().skip(column.saturating_sub(EXCERPT_CHARS));
        let right = after.chars().take_while(|c| !matches!(c, '\r' | '\n')).take(EXCERPT_CHARS);
        Self {
            place: Some(LineAndColumn { line, column, excerpt: left.chain(right).collect() }),
            ..self
        }
    }
}

/// Shortens an absolute path to its last two names. Clients read problems too, and a whole path
/// would reveal the user's name and folders.
pub fn shown_path(file: &Path) -> String {
    let above = file.ancestors().nth(2).filter(|above| above.is_absolute());
    above.and_then(|above| file.strip_prefix(above).ok()).unwrap_or(file).display().to_string()
}

/// Gives the place of whatever follows this text. Columns count characters, as editors do.
pub fn line_and_column_after(before: &str) -> (usize, usize) {
    let line = before.replace("\r\n", "\n").matches(['\n', '\r']).count() + 1;
    (line, last_line_of(before).chars().count() + 1)
}

fn last_line_of(text: &str) -> &str {
    text.rsplit(['\n', '\r']).next().unwrap_or_default()
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.in_full().fmt(formatter)
    }
}

impl std::error::Error for Problem {}
