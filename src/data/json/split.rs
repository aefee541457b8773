//! Finds where each value of a list or object ends, in JSON that was checked at load.

/// The values between a pair of brackets. An object gives a key, its value, the next key, and so on.
#[derive(Clone)]
pub struct JsonValues<'a> {
    rest: &'a str,
}

impl<'a> JsonValues<'a> {
    /// Starts to read the values. There are none unless `json` begins with this bracket.
    pub fn inside(json: &'a str, bracket: char) -> Self {
        Self { rest: json.strip_prefix(bracket).unwrap_or("]") }
    }
}

impl<'a> Iterator for JsonValues<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let bytes = self.rest.as_bytes();
        let mut start = 0;
        while matches!(bytes[start], b',' | b':' | ..=b' ') {
            start += 1;
        }
        let end = match bytes[start] {
            b']' | b'}' => return None,
            b'"' | b'[' | b'{' => end_of_pair(bytes, start),
            _ => end_of_word(bytes, start),
        };
        let value = &self.rest[start..end];
        self.rest = &self.rest[end..];
        Some(value)
    }
}

/// Finds the position just after the quote or bracket that closes the one at `at`.
fn end_of_pair(json: &[u8], mut at: usize) -> usize {
    let mut depth = 0;
    loop {
        match json[at] {
            b'"' => {
                at += 1;
                while json[at] != b'"' {
                    at += if json[at] == b'\\' { 2 } else { 1 };
                }
            }
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth -= 1,
            _ => {}
        }
        at += 1;
        if depth == 0 {
            return at;
        }
    }
}

/// Finds the position just after a number, `true`, `false` or `null`.
fn end_of_word(json: &[u8], mut at: usize) -> usize {
    while !matches!(json[at], b',' | b']' | b'}' | ..=b' ') {
        at += 1;
    }
    at
}
