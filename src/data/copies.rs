//! Finds the copies of protected tables. OneDrive, Dropbox and people make files such as
//! `loans copy.json` and `loans (1).json`, which no access rule names.

use super::columns::field_path::after_word;
use super::files::store::{Store, file_names_in};

/// A copy of a protected table, which gets the same access rule.
#[derive(PartialEq)]
pub struct InheritedRule {
    pub table: String,
    /// The index of that rule in the server's list of rules.
    pub rule: usize,
}

/// Gives each table that no rule names, and whose name has a protected name as a word.
pub fn find(protected: &[&str], store: &Store) -> Vec<InheritedRule> {
    let mut copies = Vec::new();
    for (key, file) in &store.files {
        let mut names = vec![key.clone()];
        if let Some(source) = file.source() {
            // The name as it is written shows where its words begin, as in `loansOld`.
            names = vec![source.document.name.clone()];
            names.extend(source.document.listed_tables.iter().map(|table| table.name.clone()));
            names.dedup();
        }
        for (rule, original) in protected.iter().enumerate() {
            let mut found: Vec<String> = Vec::new();
            for name in names.iter().filter(|name| has_words(name, original)) {
                if !found.iter().any(|outer| after_word(name, outer).is_some()) {
                    found.push(name.clone());
                }
            }
            // For the rule `db.staff`, the file `db copy` has the table `db copy.staff`.
            for original_file in file_names_in(original).skip(1) {
                let table = format!("{}{}", names[0], &original[original_file.len()..]);
                let is_there = file.source().is_none() || store.find(&table).is_some();
                if has_words(&names[0], original_file) && is_there && !found.contains(&table) {
                    found.push(table);
                }
            }
            for table in found {
                let covers_it = |named: &&str| {
                    after_word(named, key).is_some() && after_word(&table, named).is_some()
                };
                if !protected.iter().any(covers_it) {
                    copies.push(InheritedRule { table, rule });
                }
            }
        }
    }
    copies
}

/// Says whether the words of `part` stand together in `name`.
fn has_words(name: &str, part: &str) -> bool {
    let wanted = words_of(part).concat();
    let words = words_of(name);
    (0..words.len())
        .any(|start| (start..words.len()).any(|end| words[start..=end].concat() == wanted))
}

/// Splits `Copia de loansOld2` into `copia`, `de`, `loans`, `old` and `2`.
fn words_of(name: &str) -> Vec<String> {
    const MAX_WORDS: usize = 64;
    let mut words: Vec<String> = Vec::new();
    let mut previous = ' ';
    for letter in name.chars() {
        let starts_a_word = !previous.is_alphanumeric()
            || previous.is_numeric() != letter.is_numeric()
            || (previous.is_lowercase() && letter.is_uppercase());
        if letter.is_alphanumeric() {
            if starts_a_word && words.len() < MAX_WORDS {
                words.push(String::new());
            }
            words.last_mut().expect("a word has begun").extend(letter.to_lowercase());
        }
        previous = letter;
    }
    words
}
