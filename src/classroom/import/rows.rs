//! Splits CSV text into rows and cells, as RFC 4180 describes.

use crate::text::words::{Words, words};

pub struct Row {
    /// The line on which the row starts, counted from 1.
    pub line: usize,
    pub cells: Vec<String>,
}

/// Gives each row that has something in it. It gives no more after an error.
#[derive(Clone)]
pub struct Rows<'a> {
    rest: &'a str,
    separator: char,
    line: usize,
}

impl<'a> Rows<'a> {
    pub fn new(text: &'a str, separator: char, first_line: usize) -> Self {
        Self { rest: text, separator, line: first_line }
    }

    fn read_row(&mut self) -> Result<Row, Words> {
        let mut row = Row { line: self.line, cells: Vec::new() };
        loop {
            row.cells.push(self.read_cell()?);
            match self.rest.strip_prefix(self.separator) {
                Some(rest) => self.rest = rest,
                None => break,
            }
        }
        let line = self.line;
        let after_break = self.rest.strip_prefix("\r\n").or(self.rest.strip_prefix(['\r', '\n']));
        if after_break.is_none() && !self.rest.is_empty() {
            return Err(words!(
                "Line {line} has text after a closing quote. Inside quotes, write each quote twice.",
                "La línea {line} tiene texto después de cerrar las comillas. Dentro de comillas, escribe cada comilla dos veces."
            ));
        }
        self.rest = after_break.unwrap_or_default();
        self.line += 1;
        Ok(row)
    }

    fn read_cell(&mut self) -> Result<String, Words> {
        // A file that was typed by hand may have a space before the quote.
        let Some(mut rest) = self.rest.trim_start_matches(' ').strip_prefix('"') else {
            let end = self.rest.find([self.separator, '\r', '\n']).unwrap_or(self.rest.len());
            let (cell, rest) = self.rest.split_at(end);
            self.rest = rest;
            return Ok(cell.to_owned());
        };
        let line = self.line;
        let mut cell = String::new();
        loop {
            let Some((piece, after)) = rest.split_once('"') else {
                return Err(words!(
                    "Line {line} opens a quote that is never closed. Close it.",
                    "La línea {line} abre unas comillas que no se cierran. Ciérralas."
                ));
            };
            cell += piece;
            rest = after;
            // Two quotes in a row stand for one.
            match rest.strip_prefix('"') {
                Some(after) => rest = after,
                None => break,
            }
            cell.push('"');
        }
        self.rest = rest.trim_start_matches(' ');
        let cell = cell.replace("\r\n", "\n").replace('\r', "\n");
        self.line += cell.matches('\n').count();
        Ok(cell)
    }
}

impl Iterator for Rows<'_> {
    type Item = Result<Row, Words>;

    fn next(&mut self) -> Option<Self::Item> {
        while !self.rest.is_empty() {
            match self.read_row() {
                Ok(row) if row.cells.iter().all(|cell| cell.trim().is_empty()) => {}
                Ok(row) => return Some(Ok(row)),
                Err(error) => {
                    self.rest = "";
                    return Some(Err(error));
                }
            }
        }
        None
    }
}
