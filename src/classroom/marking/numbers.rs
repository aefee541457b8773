//! Finds the numbers in a sentence, whether it writes them as `1,831.72`, `1.831,72` or `1 831,72`.

use serde_json::Value;

/// Two numbers are equal if they differ by no more than this part of their size.
const ROUNDING: f64 = 1e-14;
/// These can only separate the thousands. An ordinary space may also separate two numbers.
const GROUP_MARKS: [char; 5] = ['\u{a0}', '\u{2009}', '\u{202f}', '\'', '’'];

/// A piece of a text that is a number.
pub struct Written {
    pub text: String,
    /// Each way to read it, as numbers in JSON's spelling. `1,831` is 1831 or 1.831, and `4 100`
    /// is one number or two.
    pub meanings: Vec<Vec<String>>,
}

impl Written {
    pub fn from_json(number: &str) -> Self {
        Self { text: number.to_owned(), meanings: vec![vec![number.to_owned()]] }
    }

    pub fn may_be(&self, expected: &Value, within: f64) -> bool {
        let expected = expected.to_string();
        self.meanings.iter().flatten().any(|number| is_near(number, &expected, within))
    }
}

pub fn is_near(found: &str, expected: &str, within: f64) -> bool {
    // A float would round a long id.
    if let (Ok(found), Ok(expected)) = (found.parse::<i128>(), expected.parse::<i128>()) {
        return found.abs_diff(expected) as f64 <= within;
    }
    let (Ok(found), Ok(expected)) = (found.parse::<f64>(), expected.parse::<f64>()) else {
        return false;
    };
    (found - expected).abs() <= within + (expected.abs() + within) * ROUNDING
}

/// Dates, times and codes such as `A4` or `ORD-12` are not numbers.
pub fn numbers_in(text: &str) -> Vec<Written> {
    let characters: Vec<char> = text.chars().map(|c| if c == '−' { '-' } else { c }).collect();
    let mut found = Vec::new();
    let mut start = 0;
    while start < characters.len() {
        if !characters[start].is_alphanumeric() {
            start += 1;
            continue;
        }
        let end = end_of_word(&characters, start);
        if characters[start].is_ascii_digit() {
            let word: String = characters[start..end].iter().collect();
            let word = with_its_start(&word, &characters[..start]);
            let before = &characters[..start];
            let opens_list = before.ends_with(&['[']) || before.ends_with(&['[', '-']);
            found.extend(numbers_in_word(&word, opens_list && characters.get(end) == Some(&']')));
        }
        start = end;
    }
    found
}

/// Finds where a word ends. A mark between two digits, as in `4.5`, is part of the word, but the
/// full stop of a sentence is not.
fn end_of_word(characters: &[char], start: usize) -> usize {
    let at = |index: usize| characters.get(index).copied().unwrap_or('\n');
    let is_digit = |index: usize| at(index).is_ascii_digit();
    let mut may_have_groups = true;
    let mut end = start + 1;
    loop {
        let is_between_digits = is_digit(end - 1) && is_digit(end + 1);
        let goes_on = match at(end) {
            '.' | ',' | '/' | ':' => is_between_digits,
            '-' => at(end + 1).is_alphanumeric(),
            '+' => matches!(at(end - 1), 'e' | 'E') && is_digit(start) && is_digit(end + 1),
            mark if mark == ' ' || GROUP_MARKS.contains(&mark) => {
                let has_three_digits = (end + 1..end + 4).all(is_digit) && !is_digit(end + 4);
                may_have_groups && is_between_digits && has_three_digits
            }
            other => other.is_alphanumeric(),
        };
        if !goes_on {
            return end;
        }
        may_have_groups &= is_digit(end) || at(end) == ' ' || GROUP_MARKS.contains(&at(end));
        may_have_groups &= is_digit(start);
        end += 1;
    }
}

/// Adds the sign of `-3` or `-$3`, and the zero that `.5` leaves out.
fn with_its_start(word: &str, before: &[char]) -> String {
    match before {
        [.., '-'] | [.., '-', '$' | '€' | '£'] => format!("-{word}"),
        ['.'] | [.., ' ' | '$', '.'] => format!("0.{word}"),
        ['-', '.'] | [.., ' ', '-', '.'] => format!("-0.{word}"),
        _ => word.to_owned(),
    }
}

fn numbers_in_word(word: &str, is_json_list: bool) -> Vec<Written> {
    // A unit may touch its number, as in `4,5kg` or `3-day`.
    let word = word.trim_end_matches(|c: char| !c.is_ascii_digit());
    let mut meanings: Vec<_> = values_of(word).into_iter().map(|value| vec![value]).collect();
    if word.contains(' ') {
        let apart = word.split(' ').flat_map(|part| numbers_in_word(part, false));
        meanings.push(apart.flat_map(|part| part.meanings.into_iter().next()).flatten().collect());
    }
    if !meanings.is_empty() && !is_json_list {
        return vec![Written { text: word.to_owned(), meanings }];
    }
    if word.contains(char::is_alphabetic) || is_date_or_time(word) {
        return Vec::new();
    }
    // What is left is several numbers, such as `7/10`, `5-7` or `3,4,5`.
    for mark in ['/', ':', '-', ','] {
        if word.trim_start_matches('-').contains(mark) {
            let parts = word.split(mark).filter(|part| !part.is_empty());
            return parts.flat_map(|part| numbers_in_word(part, false)).collect();
        }
    }
    if is_json_list { numbers_in_word(word, false) } else { Vec::new() }
}

fn is_date_or_time(word: &str) -> bool {
    let has_shape = |mark: char, fits: fn(&[usize]) -> bool| {
        word.split(mark).all(is_digits) && fits(&word.split(mark).map(str::len).collect::<Vec<_>>())
    };
    let is_date = |sizes: &[usize]| matches!(sizes, [4, 1..=2, 1..=2] | [1..=2, 1..=2, 2 | 4]);
    has_shape('-', is_date)
        || has_shape('/', is_date)
        || has_shape(':', |sizes| matches!(sizes, [1..=2, 2] | [1..=2, 2, 2]))
}

/// Reads a word as one number, first with a decimal point and then with a decimal comma.
pub fn values_of(word: &str) -> Vec<String> {
    let mut values = Vec::new();
    values.extend(value_of(word, '.', ','));
    values.extend(value_of(word, ',', '.'));
    values.dedup();
    values
}

fn value_of(word: &str, decimal_mark: char, group_mark: char) -> Option<String> {
    let sign = if word.starts_with('-') { "-" } else { "" };
    let word = &word[sign.len()..];
    let (digits, exponent) = word.split_at(word.find(['e', 'E']).unwrap_or(word.len()));
    let (whole, decimals) = digits.split_at(digits.find(decimal_mark).unwrap_or(digits.len()));
    let groups: Vec<_> =
        whole.split(|c| c == group_mark || c == ' ' || GROUP_MARKS.contains(&c)).collect();
    let has_thousands = groups[0].len() <= 3
        && !groups[0].starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3);
    if !groups.iter().copied().all(is_digits) || (groups.len() > 1 && !has_thousands) {
        return None;
    }
    let decimals = decimals.replacen(decimal_mark, ".", 1);
    let value = format!("{sign}{}{decimals}{exponent}", groups.concat());
    if value.parse::<f64>().is_ok_and(f64::is_finite) { Some(value) } else { None }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Says whether the expected number is there, with no other number but those that were sent.
pub fn is_the_only_one(found: &[Written], expected: &Value, within: f64, sent: &[String]) -> bool {
    let expected = expected.to_string();
    let is_expected = |number: &str| is_near(number, &expected, within);
    let times_sent = |number: &str| sent.iter().filter(|each| is_near(number, each, 0.0)).count();
    let is_allowed = |number: &String| is_expected(number) || times_sent(number) > 0;
    let mut numbers: Vec<&str> = Vec::new();
    for written in found {
        let allowed = written.meanings.iter().filter(|meaning| meaning.iter().all(is_allowed));
        match allowed.max_by_key(|meaning| meaning.iter().any(|number| is_expected(number))) {
            Some(meaning) => numbers.extend(meaning.iter().map(String::as_str)),
            // JavaScript writes the list of 4 and 6 as `4,6`.
            None if written.text.split(',').all(|part| times_sent(part) > 0) => {
                numbers.extend(written.text.split(','))
            }
            None => return false,
        }
    }
    // "The largest of 4 and 5 is 4" has the expected 5 only because it repeats the question. The
    // extra 4 shows that it answers something else.
    let has_extra = |each: &String| {
        let times_found = numbers.iter().filter(|number| is_near(number, each, 0.0)).count();
        !is_expected(each) && times_found > times_sent(each)
    };
    if sent.iter().any(|each| is_expected(each)) && sent.iter().any(has_extra) {
        return false;
    }
    numbers.into_iter().any(is_expected)
}
