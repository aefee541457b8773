//! A sentence in English and in Spanish, for what a student reads in a terminal.

use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Language {
    #[default]
    English,
    Spanish,
}

#[derive(Clone, Debug, serde::Serialize)]
pub struct Words(pub String, pub String);

/// Makes a [`Words`] from its two texts, as in `words!("Add {name}.", "Añade {name}.")`.
macro_rules! words {
    ($english:literal, $spanish:literal) => {
        $crate::text::words::Words(format!($english), format!($spanish))
    };
}
pub(crate) use words;

impl Words {
    /// Wraps a text that is the same in both languages, such as a method's name.
    pub fn same(text: impl ToString) -> Self {
        Self(text.to_string(), text.to_string())
    }

    /// Adds another sentence.
    pub fn and(self, other: Self) -> Self {
        Self(format!("{} {}", self.0, other.0), format!("{} {}", self.1, other.1))
    }
}

impl Language {
    pub fn pick(self, Words(english, spanish): Words) -> String {
        if self == Self::Spanish { spanish } else { english }
    }
}

impl FromStr for Language {
    type Err = ();

    fn from_str(code: &str) -> Result<Self, ()> {
        match code {
            "en" => Ok(Self::English),
            "es" => Ok(Self::Spanish),
            _ => Err(()),
        }
    }
}

impl fmt::Display for Words {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Words {}
