//! Dates and times: reading them from data, and writing the present one.

use super::month_names;
use std::cell::RefCell;
use std::cmp::Ordering;
use std::thread::LocalKey;
use std::time::{SystemTime, UNIX_EPOCH};

const SECONDS_A_DAY: i64 = 86_400;

/// `2025-03-01`, `2025/3/1 10:30` or `2025-03-01T10:30:00.5+01:00`. A time with no offset is UTC.
#[derive(Clone, Copy)]
pub struct Timestamp {
    /// The year, month and day, as written.
    pub date: [i64; 3],
    /// The same date, counted in days since 1970.
    day: i64,
    /// The time of day, in seconds from midnight in UTC and in nanoseconds. A date with no time has
    /// `None`.
    time: Option<(i64, u32)>,
}

/// Which number comes first in a date.
#[derive(Clone, Copy, PartialEq)]
pub enum FirstInDate {
    Year,
    Day,
    Month,
}

impl Timestamp {
    /// Reads a date such as `31/01/2025` or `01-31-2025 10:30`, or else one that has its year first or
    /// names its month. A year of two digits is taken to be from 1969 to 2068.
    pub fn parse_with(text: &str, first: FirstInDate) -> Option<Self> {
        let with_year_last = || {
            let mut rest = text.trim_ascii();
            let one = take_number(&mut rest, "", 1, 2)?;
            let separator = ["/", "-", "."].into_iter().find(|mark| rest.starts_with(mark))?;
            let two = take_number(&mut rest, separator, 1, 2)?;
            let year = match take_number(&mut rest, separator, 4, 4) {
                Some(year) => year,
                // With points, `1.2.10` is more likely to be a version.
                None if separator == "." => return None,
                None => (take_number(&mut rest, separator, 2, 2)? + 31) % 100 + 1969,
            };
            match first {
                FirstInDate::Year => None,
                FirstInDate::Day => Self::at([year, two, one], rest),
                FirstInDate::Month => Self::at([year, one, two], rest),
            }
        };
        let with_month_name = || {
            let (date, rest) = month_names::split_date(text.trim_ascii())?;
            Self::at(date, rest)
        };
        Self::parse(text).or_else(with_year_last).or_else(with_month_name)
    }

    /// Reads a time with no date, such as `9:05`, `2:30 PM` or the duration `125:30`.
    pub fn parse_clock(text: &str) -> Option<Self> {
        Some(Self { date: [1970, 1, 1], day: 0, time: Some(parse_time(text.trim_ascii(), 1000)?) })
    }

    pub fn parse(text: &str) -> Option<Self> {
        let mut rest = text.trim_ascii();
        let year = take_number(&mut rest, "", 4, 4)?;
        let separator = if rest.starts_with('/') { "/" } else { "-" };
        let month = take_number(&mut rest, separator, 1, 2)?;
        let day = take_number(&mut rest, separator, 1, 2)?;
        Self::at([year, month, day], rest)
    }

    /// Makes a timestamp if the date exists. `rest` is the text after the date, which is its time
    /// or is empty.
    fn at(date: [i64; 3], rest: &str) -> Option<Self> {
        let [year, month, day] = date;
        if !(1..=12).contains(&month) || !(1..=days_in_month(year, month)).contains(&day) {
            return None;
        }
        let earlier_months: i64 = (1..month).map(|month| days_in_month(year, month)).sum();
        let time = match rest {
            "" => None,
            _ => Some(parse_time(rest.strip_prefix(['T', 't', ' '])?, 24)?),
        };
        Some(Self { date, day: days_before_year(year) + earlier_months + day - 1, time })
    }

    /// Gives the seconds and nanoseconds since 1970. A date with no time counts as its midnight in
    /// UTC.
    pub fn instant(self) -> (i64, u32) {
        let (seconds, nanos) = self.time.unwrap_or_default();
        (self.day * SECONDS_A_DAY + seconds, nanos)
    }

    pub fn has_time(self) -> bool {
        self.time.is_some()
    }

    /// Two times are compared as moments. If one of them is only a date, their dates are compared
    /// as they are written.
    pub fn compare(self, other: Self) -> Ordering {
        match (self.time, other.time) {
            (Some(_), Some(_)) => self.instant().cmp(&other.instant()),
            _ => self.day.cmp(&other.day),
        }
    }
}

/// Gives the present time in UTC, to the millisecond. A request needs it several times, so the part
/// up to the second is cached.
pub fn now() -> String {
    thread_local!(static LATEST: RefCell<(u64, String)> = RefCell::default());
    let time = SystemTime::now();
    let mut text = once_a_second(&LATEST, time, format);
    let milli = time.duration_since(UNIX_EPOCH).unwrap_or_default().subsec_millis();
    text.truncate(text.len() - "000Z".len());
    for digit in [milli / 100, milli / 10 % 10, milli % 10] {
        text.extend(char::from_digit(digit, 10));
    }
    text + "Z"
}

pub fn http_date_now() -> String {
    thread_local!(static LATEST: RefCell<(u64, String)> = RefCell::default());
    once_a_second(&LATEST, SystemTime::now(), http_date)
}

fn once_a_second(
    latest: &'static LocalKey<RefCell<(u64, String)>>,
    time: SystemTime,
    write: fn(SystemTime) -> String,
) -> String {
    let second = time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    latest.with_borrow_mut(|latest| {
        if latest.0 != second || latest.1.is_empty() {
            *latest = (second, write(time));
        }
        latest.1.clone()
    })
}

pub fn format(time: SystemTime) -> String {
    let [year, month, day, hour, minute, second, milli] = calendar(time);
    format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{milli:03}Z")
}

/// Writes a time as HTTP does: `Sat, 01 Mar 2025 10:30:00 GMT`.
fn http_date(time: SystemTime) -> String {
    let [year, month, day, hour, minute, second, _] = calendar(time);
    let name = |names: &'static str, index: i64| &names[index as usize * 3..][..3];
    let days = time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs() as i64 / SECONDS_A_DAY;
    let weekday = name("ThuFriSatSunMonTueWed", days % 7);
    let month = name("JanFebMarAprMayJunJulAugSepOctNovDec", month - 1);
    format!("{weekday}, {day:02} {month} {year} {hour:02}:{minute:02}:{second:02} GMT")
}

/// Splits a time into its year, month, day, hour, minute, second and millisecond, in UTC.
fn calendar(time: SystemTime) -> [i64; 7] {
    let elapsed = time.duration_since(UNIX_EPOCH).unwrap_or_default();
    let seconds = elapsed.as_secs() as i64;
    let mut day = seconds / SECONDS_A_DAY;
    let mut year = 1970 + day / 366;
    while days_before_year(year + 1) <= day {
        year += 1;
    }
    day -= days_before_year(year);
    let mut month = 1;
    while day >= days_in_month(year, month) {
        day -= days_in_month(year, month);
        month += 1;
    }
    let hour = seconds / 3600 % 24;
    let minute = seconds / 60 % 60;
    let second = seconds % 60;
    [year, month, day + 1, hour, minute, second, elapsed.subsec_millis().into()]
}

fn parse_time(mut rest: &str, max_hours: i64) -> Option<(i64, u32)> {
    let mut hour = take_number(&mut rest, "", 1, 3)?;
    let minute = take_number(&mut rest, ":", 2, 2)?;
    let second = take_number(&mut rest, ":", 2, 2).unwrap_or(0);
    let mut nanos = 0;
    if let Some(fraction) = rest.strip_prefix(['.', ',']) {
        rest = fraction;
        let digits = take_number(&mut rest, "", 1, 9)?;
        nanos = digits as u32 * 10_u32.pow(9 - (fraction.len() - rest.len()) as u32);
        rest = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    }
    rest = rest.trim_ascii_start();
    if rest.starts_with(['a', 'A', 'p', 'P']) && hour <= 12 {
        let half = rest.to_lowercase().replace(['.', ' '], "");
        let halves = ["am", "pm"].iter().position(|name| *name == half)?;
        hour = hour % 12 + 12 * halves as i64;
        rest = "";
    }
    let offset = parse_offset(rest)?;
    (hour < max_hours && minute < 60 && second <= 60)
        .then_some((hour * 3600 + minute * 60 + second - offset, nanos))
}

/// Reads a time zone such as `+01:00`, `+0100` or `+01`, and gives it in seconds.
fn parse_offset(mut rest: &str) -> Option<i64> {
    if matches!(rest, "" | "Z" | "z" | "UTC" | "GMT") {
        return Some(0);
    }
    let (sign, factor) = if rest.starts_with('-') { ("-", -1) } else { ("+", 1) };
    let hours = take_number(&mut rest, sign, 2, 2)?;
    let colon = if rest.starts_with(':') { ":" } else { "" };
    let minutes = take_number(&mut rest, colon, 2, 2).unwrap_or(0);
    (rest.is_empty() && hours < 24 && minutes < 60)
        .then_some(factor * (hours * 3600 + minutes * 60))
}

/// Takes `prefix` and then `fewest` to `most` digits off the start of a text, if they are there.
fn take_number(text: &mut &str, prefix: &str, fewest: usize, most: usize) -> Option<i64> {
    let rest = text.strip_prefix(prefix)?;
    let length = rest.bytes().take(most).take_while(u8::is_ascii_digit).count();
    if length < fewest {
        return None;
    }
    let number = rest[..length].parse().ok()?;
    *text = &rest[length..];
    Some(number)
}

fn days_before_year(year: i64) -> i64 {
    let leap_years = |last: i64| last.div_euclid(4) - last.div_euclid(100) + last.div_euclid(400);
    (year - 1970) * 365 + leap_years(year - 1) - leap_years(1969)
}

fn days_in_month(year: i64, month: i64) -> i64 {
    match month {
        2 if year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Duration;

    #[test]
    fn known_instants_are_read_and_written() {
        for (text, seconds) in [
            ("1970-01-01T00:00:00.000Z", 0),
            ("2000-02-29T23:59:59.000Z", 951_868_799),
            ("2024-12-31T12:00:00.000Z", 1_735_646_400),
            ("2100-03-01T00:00:00.000Z", 4_107_542_400),
        ] {
            assert_eq!(format(UNIX_EPOCH + Duration::from_secs(seconds)), text);
            assert_eq!(Timestamp::parse(text).unwrap().instant(), (seconds as i64, 0));
        }
    }

    #[test]
    fn http_has_its_own_form() {
        let time = UNIX_EPOCH + Duration::from_secs(951_868_799);
        assert_eq!(http_date(time), "Tue, 29 Feb 2000 23:59:59 GMT");
    }

    #[test]
    fn impossible_dates_are_not_timestamps() {
        for text in ["2025-02-29", "2025-13-01", "2025-01-01T24:00:00Z", "2025-01-01T10:00:00.Z"] {
            assert!(Timestamp::parse(text).is_none(), "{text}");
        }
    }
}
