//! Conditions ignore accents, so `espana` finds `España`. But `Peña` and `Pena` are two names, so
//! `ñ` is a letter of its own wherever a field has both spellings.

use crate::data::JsonSlice;
use crate::text::fold_accents::{with_separate_accents, without_case_or_accents};

/// Takes the codes and cells that `wanted` matched with accents ignored. If some of them also match
/// with `ñ` as a letter, this drops the others.
pub fn keep_same_spelling(matches: &mut Vec<(usize, JsonSlice)>, wanted: &str) {
    let wanted = keeping_enye(wanted.trim());
    if !wanted.contains(['n', 'ñ']) {
        return;
    }
    let is_other_spelling = |(_, cell): &(usize, JsonSlice)| match cell.text() {
        Some(text) => !keeping_enye(&text).contains(&wanted),
        None => false,
    };
    let has_enye = |(_, cell): &(usize, JsonSlice)| keeping_enye(&cell.plain()).contains('ñ');
    let is_about_enye = wanted.contains('ñ') || matches.iter().any(has_enye);
    if is_about_enye && !matches.iter().all(is_other_spelling) {
        matches.retain(|found| !is_other_spelling(found));
    }
}

fn keeping_enye(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let separated = with_separate_accents(&text.to_lowercase());
    let pieces: Vec<_> = separated.split("n\u{303}").map(without_case_or_accents).collect();
    pieces.join("ñ")
}
