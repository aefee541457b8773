//! JSON text, percent-encoding for URIs, and base64 for binary content and header values.

use serde::Serialize;
use serde_json::Value;
use std::fmt::Write;

const BASE64: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// Writes one of the server's own types as JSON, which cannot fail.
pub fn to_json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("the server's own types are JSON")
}

/// Gives the items of a list, or else the value itself as the only item.
pub fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// Finds the value of one `name` in `a=1&name=2`, as URLs and forms write it.
pub fn form_value(form: &str, name: &str) -> Option<String> {
    let decode = |text: &str| percent_decode(&text.replace('+', " "));
    let mut pairs = form.split('&').map(|pair| pair.split_once('=').unwrap_or((pair, "")));
    decode(pairs.find(|(key, _)| decode(key).is_some_and(|key| key == name))?.1)
}

pub fn percent_encode(text: &str) -> String {
    let mut encoded = String::new();
    for byte in text.bytes() {
        if byte.is_ascii_alphanumeric() || b"-._~*".contains(&byte) {
            encoded.push(char::from(byte));
        } else {
            let _ = write!(encoded, "%{byte:02X}");
        }
    }
    encoded
}

/// Gives a URI one spelling, whether it came with `ñ`, `%c3%b1` or `%C3%B1`. Characters such as `/`
/// and `?` stay as they are.
pub fn percent_normalize(uri: &str) -> String {
    let mut normal = String::new();
    for byte in uri.bytes() {
        let is_in_escape = normal.bytes().rev().take(2).any(|earlier| earlier == b'%');
        if byte.is_ascii_graphic() {
            normal.push(char::from(if is_in_escape { byte.to_ascii_uppercase() } else { byte }));
        } else {
            let _ = write!(normal, "%{byte:02X}");
        }
    }
    normal
}

/// Decodes `%C3%B1` to `ñ`. It gives `None` if a `%` has no two hex digits after it, or if the
/// bytes are not UTF-8.
pub fn percent_decode(text: &str) -> Option<String> {
    let mut decoded = Vec::with_capacity(text.len());
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.next() {
        let mut digit = || char::from(bytes.next()?).to_digit(16);
        decoded.push(if byte == b'%' { (digit()? * 16 + digit()?) as u8 } else { byte });
    }
    String::from_utf8(decoded).ok()
}

pub fn base64_encode(bytes: &[u8]) -> String {
    let mut encoded = String::new();
    for group in bytes.chunks(3) {
        let bits = (0..3).fold(0, |bits, i| bits << 8 | usize::from(*group.get(i).unwrap_or(&0)));
        for i in 0..4 {
            let digit = BASE64[bits >> (18 - 6 * i) & 63];
            encoded.push(if i <= group.len() { char::from(digit) } else { '=' });
        }
    }
    encoded
}

/// Decodes base64. It skips any character that is not a base64 digit.
pub fn base64_decode(text: &str) -> Vec<u8> {
    let digits = text.bytes().filter_map(|byte| BASE64.iter().position(|&digit| digit == byte));
    let mut bytes = Vec::new();
    for group in digits.collect::<Vec<_>>().chunks(4) {
        let bits = (0..4).fold(0, |bits, i| bits << 6 | group.get(i).unwrap_or(&0));
        bytes.extend((1..group.len()).map(|i| (bits >> (24 - 8 * i)) as u8));
    }
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn base64_pads_every_length() {
        for (text, encoded) in [("", ""), ("a", "YQ=="), ("ñ", "w7E="), ("año?", "YcOxbz8=")] {
            assert_eq!(base64_encode(text.as_bytes()), encoded);
            assert_eq!(base64_decode(encoded), text.as_bytes());
        }
        assert_eq!(base64_encode(&[0xfb, 0xff, 0xfe]), "+//+");
    }
}
