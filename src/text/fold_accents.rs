//! Removes letter case and accents, so that a filter treats `España`, `ESPAÑA` and `espana` as
//! equal.

use std::borrow::Cow;

/// Each accent as a character of its own, and the letters that have it built in.
const ACCENTS: [(char, &str); 13] = [
    ('\u{301}', "áćéíĺńóŕśúýź"),
    ('\u{300}', "àèìòù"),
    ('\u{302}', "âĉêĝĥîĵôŝûŵŷ"),
    ('\u{303}', "ãĩñõũ"),
    ('\u{304}', "āēīōū"),
    ('\u{306}', "ăĕğĭŏŭ"),
    ('\u{307}', "ċėġż"),
    ('\u{308}', "äëïöüÿ"),
    ('\u{30a}', "åů"),
    ('\u{30b}', "őű"),
    ('\u{30c}', "čďěľňřšťž"),
    ('\u{327}', "çģķļņŗşţ"),
    ('\u{328}', "ąęįų"),
];

pub fn without_case_or_accents<'a>(text: impl Into<Cow<'a, str>>) -> Cow<'a, str> {
    let mut text = text.into();
    if !text.is_ascii() {
        let mut folded = String::with_capacity(text.len());
        for character in text.chars() {
            if character.is_ascii() {
                folded.push(character.to_ascii_lowercase())
            } else {
                folded.extend(character.to_lowercase().filter_map(without_accent))
            }
        }
        return Cow::Owned(folded);
    }
    if text.bytes().any(|byte| byte.is_ascii_uppercase()) {
        text.to_mut().make_ascii_lowercase();
    }
    text
}

/// Gives one spelling for texts that look the same but for letter case.
pub fn without_case<'a>(text: impl Into<Cow<'a, str>>) -> Cow<'a, str> {
    let text = text.into();
    if text.is_ascii() {
        return without_case_or_accents(text);
    }
    Cow::Owned(with_separate_accents(&text.to_lowercase()))
}

/// Writes each accent as a character of its own. A file may have `é` as one character, or as `e`
/// and then an accent.
pub fn with_separate_accents(text: &str) -> String {
    let mut separated = String::with_capacity(text.len());
    for letter in text.chars() {
        let small = letter.to_lowercase().next().unwrap_or(letter);
        let found = ACCENTS.iter().find(|(_, all)| !letter.is_ascii() && all.contains(small));
        match found.zip(without_accent(small)) {
            Some((&(accent, _), bare)) if letter == small => separated.extend([bare, accent]),
            Some((&(accent, _), bare)) => separated.extend([bare.to_ascii_uppercase(), accent]),
            None => separated.push(letter),
        }
    }
    separated
}

/// Removes the accent from a lower-case letter. An accent that is a character of its own gives
/// `None`.
fn without_accent(letter: char) -> Option<char> {
    Some(match letter {
        '\u{300}'..='\u{36f}' => return None,
        'à'..='å' | 'ā'..='ą' => 'a',
        'ç' | 'ć'..='č' => 'c',
        'ď'..='đ' => 'd',
        'è'..='ë' | 'ē'..='ě' => 'e',
        'ĝ'..='ģ' => 'g',
        'ĥ'..='ħ' => 'h',
        'ì'..='ï' | 'ĩ'..='ı' => 'i',
        'ĵ' => 'j',
        'ķ' => 'k',
        'ĺ'..='ł' => 'l',
        'ñ' | 'ń'..='ň' => 'n',
        'ò'..='ö' | 'ø' | 'ō'..='ő' => 'o',
        'ŕ'..='ř' => 'r',
        'ś'..='š' => 's',
        'ţ'..='ŧ' => 't',
        'ù'..='ü' | 'ũ'..='ų' => 'u',
        'ŵ' => 'w',
        'ý' | 'ÿ' | 'ŷ' => 'y',
        'ź'..='ž' => 'z',
        // Greek has two lower-case forms of Σ.
        'ς' => 'σ',
        other => other,
    })
}
