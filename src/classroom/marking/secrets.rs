//! Decides which of the teacher's environment variables a student's program does not get.

use crate::security::redact::is_secret;
use crate::security::shared_token::TOKEN_VARIABLE;
use std::ffi::OsString;

const SECRET_WORDS: [&str; 12] = [
    "KEY",
    "KEYS",
    "TOKEN",
    "SECRET",
    "PASS",
    "PASSWORD",
    "PASSPHRASE",
    "PAT",
    "AUTH",
    "CREDENTIAL",
    "CREDENTIALS",
    "CLAVE",
];

#[derive(Default)]
pub struct Secrets {
    /// The names in the assignment's `env`.
    pub allowed: Vec<String>,
}

impl Secrets {
    pub fn is_withheld(&self, name: &str) -> bool {
        let capitals = name.to_uppercase();
        // A step names its own token. The teacher's would sign in the steps that have none.
        if capitals == TOKEN_VARIABLE {
            return true;
        }
        if self.allowed.iter().any(|allowed| allowed.to_uppercase() == capitals) {
            return false;
        }
        is_secret(name)
            || capitals.split('_').any(|word| SECRET_WORDS.contains(&word))
            || capitals.ends_with("_PWD")
            || capitals.ends_with("CONNECTION_STRING")
    }

    /// Gives the variables to take out of a student's environment.
    pub fn withheld(&self) -> Vec<OsString> {
        let names = std::env::vars_os().map(|(name, _)| name);
        names.filter(|name| self.is_withheld(&name.to_string_lossy())).collect()
    }
}
