//! The one token that all clients share, if the environment sets one.

use super::redact;
use std::env;
use std::hint::black_box;

pub const TOKEN_VARIABLE: &str = "MCP_AULA_TOKEN";

#[derive(Clone)]
pub struct SharedToken {
    token: Option<String>,
}

impl SharedToken {
    pub fn from_env() -> Result<Self, String> {
        let token = env::var_os(TOKEN_VARIABLE).unwrap_or_default().to_string_lossy().into_owned();
        if !token.chars().all(|c| c.is_ascii_graphic() && !matches!(c, '"' | '\\')) {
            return Err(format!(
                "{TOKEN_VARIABLE} must fit in a header. Use no spaces, accents, quotes or backslashes."
            ));
        }
        Ok(Self { token: (!token.is_empty()).then_some(token) })
    }

    pub fn token(&self) -> Option<&str> {
        self.token.as_deref()
    }

    pub fn has_token(&self) -> bool {
        self.token.is_some()
    }

    /// Compares every byte, even after one differs. Otherwise the time that it takes would tell a
    /// guesser how much of the token was right.
    pub fn accepts(&self, offered: &str) -> bool {
        let Some(token) = &self.token else { return true };
        let pairs = token.bytes().zip(offered.bytes().chain(std::iter::repeat(0)));
        let difference = pairs.fold(0, |difference, (a, b)| black_box(difference | (a ^ b)));
        (usize::from(difference) | (token.len() ^ offered.len())) == 0
    }

    pub fn hide_token(&self, text: &str) -> String {
        redact::without(self.token(), text)
    }
}
