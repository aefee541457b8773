//! Reads dates that name their month, in English or Spanish.

const MONTHS: [&str; 12] = [
    "january enero",
    "february febrero",
    "march marzo",
    "april abril",
    "may mayo",
    "june junio",
    "july julio",
    "august agosto",
    "september septiembre setiembre",
    "october octubre",
    "november noviembre",
    "december diciembre",
];
const MAX_DATE_BYTES: usize = 60;

/// Gives 3 for `March`, `marzo` or `Mar`.
pub fn month_number(word: &str) -> Option<i64> {
    let is_start_of = |name: &str| {
        word.len() >= 3
            && name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
    };
    (1..).zip(MONTHS).find(|(_, names)| names.split(' ').any(is_start_of)).map(|(number, _)| number)
}

/// Reads `2 March 2025`, `Mar 2nd, 2025` or `martes, 2 de marzo de 2025`. It gives the year, the
/// month and the day, and the text that follows the year.
pub fn split_date(text: &str) -> Option<([i64; 3], &str)> {
    if text.len() > MAX_DATE_BYTES || !text.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let mut day = None;
    let mut month = None;
    let mut end = 0;
    for (position, word) in text.split([' ', ',', '.', '-', '/']).enumerate() {
        end += word.len() + 1;
        let digits = ["st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending));
        match (digits.unwrap_or(word).parse::<i64>(), month_number(word)) {
            (Ok(year), _) if word.len() == 4 && digits.is_none() => {
                let rest = &text[end - 1..];
                return Some(([year, month?, day?], rest.strip_prefix(',').unwrap_or(rest)));
            }
            (Ok(number), _) if day.is_none() => day = Some(number),
            // The Spanish weekday `mar` looks like a month, so a later month replaces it.
            (Err(_), Some(number)) => month = Some(number),
            _ if ["", "de", "del", "of"].contains(&&*word.to_lowercase()) => {}
            (Err(_), None) if position == 0 && is_weekday(word) => {}
            _ => return None,
        }
    }
    None
}

fn is_weekday(word: &str) -> bool {
    let start: String = word.to_lowercase().chars().take(3).collect();
    "mon tue wed thu fri sat sun lun mar mié mie jue vie sáb sab dom"
        .split(' ')
        .any(|day| day == start)
}
