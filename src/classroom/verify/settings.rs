//! Which server is checked, and what the command line asks of the checks.

use super::launch::Launch;
use crate::client::Url;
use crate::text::words::Language;
use serde_json::Value;
use std::fmt;
use std::time::Duration;

/// Where a server is.
#[derive(Clone)]
pub enum Target {
    Http(Url),
    Stdio(Launch),
}

pub struct Settings {
    pub language: Language,
    pub token: Option<String>,
    /// The only real tools that may be called, with their arguments.
    pub calls: Vec<(String, Value)>,
    /// What to answer to the questions that those tools ask, in order.
    pub answers: Vec<Value>,
    /// The parameters of `prompts/get` that are known to be right.
    pub known_prompts: Vec<Value>,
    /// Whether advice makes a server fail.
    pub is_strict: bool,
    pub timeout: Duration,
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Http(url) => write!(formatter, "http://{}{}", url.authority, url.path),
            Self::Stdio(launch) => {
                let words: Vec<_> =
                    launch.words.iter().map(|word| word.to_string_lossy()).collect();
                formatter.write_str(&words.join(" "))
            }
        }
    }
}
