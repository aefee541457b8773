//! The unit or the currency of an amount, such as the `GB` in `"16 GB"`.

use crate::text::fold_accents::without_case_or_accents;

const CURRENCY_SIGNS: [char; 11] = ['$', '€', '£', '¥', '₹', '₡', '₲', '¢', '₩', '₽', '₱'];
const CURRENCY_WORDS: [&str; 6] = ["S/", "S/.", "Bs", "Bs.", "Rs", "Rs."];
const MAX_UNIT_CHARS: usize = 20;
/// A unit with this many letters is a word. A shorter one is a symbol, in which letter case matters.
const MIN_WORD_CHARS: usize = 5;
/// The stems of the words that multiply a number, such as `millones`.
#[rustfmt::skip]
const MULTIPLIERS: [&str; 14] = [
    "k", "thousand", "mn", "mill", "millon", "million", "millardo", "bn", "billon",
    "billion", "trillon", "trillion", "lakh", "cror",
];

pub fn is_currency(unit: &str) -> bool {
    let is_sign = unit.chars().count() <= 4
        && unit.contains(CURRENCY_SIGNS)
        && (unit.ends_with(CURRENCY_SIGNS) || unit.eq_ignore_ascii_case("u$s"))
        && unit.chars().all(|c| c.is_alphabetic() || CURRENCY_SIGNS.contains(&c));
    is_sign || CURRENCY_WORDS.iter().any(|word| word.eq_ignore_ascii_case(unit))
}

pub fn is_unit(text: &str) -> bool {
    let letters = text.replace("m2", "m").replace("m3", "m");
    let is_allowed =
        |c: char| c.is_alphabetic() || "%‰°²³/.'\"+ ".contains(c) || CURRENCY_SIGNS.contains(&c);
    // Years before Christ count backwards, so they are not amounts.
    let is_era =
        || ["bc", "bce", "ac", "adec"].contains(&&*text.to_lowercase().replace(['.', ' '], ""));
    text.is_empty()
        || text.chars().count() <= MAX_UNIT_CHARS
            && text.matches(' ').count() <= 2
            && letters.chars().all(is_allowed)
            && !is_era()
}

/// Says whether a unit multiplies its number, as in `31 millones` or `$1.2M`.
pub fn is_multiplier(name: &str) -> bool {
    let is_money = name.contains(CURRENCY_SIGNS);
    for word in name.split(|c: char| !c.is_alphabetic()) {
        // A small `m` means a million only beside a currency sign. Elsewhere it is a metre.
        let is_symbol = ["M", "MM", "B"].contains(&word) || is_money && ["m", "b"].contains(&word);
        // Alone, `miles` is more often a distance than Spanish for thousands.
        let is_thousands = word.eq_ignore_ascii_case("mil") || name.starts_with("miles de");
        if is_symbol
            || is_thousands
            || MULTIPLIERS.contains(&&*stem_of(&name_of("", &word.to_lowercase())))
        {
            return true;
        }
    }
    false
}

/// Names the unit of an amount that has these texts before and after its digits.
pub fn name_of(before: &str, after: &str) -> String {
    let space = if before.is_empty() || after.is_empty() { "" } else { " " };
    let mut name = [before, space, after].concat();
    name.truncate(name.trim_end_matches('.').len());
    let lower_case = name.to_lowercase();
    if ["st", "nd", "rd", "th"].contains(&&*lower_case) {
        return "th".to_owned();
    }
    // A plural usually loses its `s` here. But `clases` must lose one letter and `meses` two, so
    // words with these endings are left as they are.
    let keeps_its_s = ["ses", "nes", "res", "des", "les", "hes", "xes", "mes", "ss", "/s", "bps"]
        .iter()
        .any(|ending| lower_case.ends_with(ending));
    if name.len() > 2 && lower_case.ends_with('s') && !keeps_its_s {
        name.pop();
    }
    if is_word(&name) { name.to_lowercase() } else { name }
}

/// Gives `litre` and `litres` one stem, and `millón` and `millones` too.
pub fn stem_of(name: &str) -> String {
    let mut stem = if is_word(name) { without_case_or_accents(name) } else { name.into() };
    let shorter = stem.strip_suffix("es").or(stem.strip_suffix('e'));
    if let Some(shorter) = shorter
        && shorter.len() >= 3
    {
        stem = shorter.to_owned().into();
    }
    stem.into_owned()
}

fn is_word(name: &str) -> bool {
    if name.is_empty() || !name.chars().all(char::is_alphabetic) {
        return false;
    }
    // No symbol has an accent, so `día` is a word too.
    name.chars().count() >= MIN_WORD_CHARS || without_case_or_accents(name) != name.to_lowercase()
}
