//! Goes through the words of a command line, one flag at a time.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::iter::Peekable;
use std::path::PathBuf;

pub struct Flags {
    words: Peekable<std::vec::IntoIter<OsString>>,
    /// The value in `--port=80`, until the flag takes it.
    attached: Option<OsString>,
    /// Every flag so far, in order.
    given: Vec<String>,
    /// Every word so far that is neither a flag nor a flag's value.
    pub paths: Vec<PathBuf>,
}

impl Flags {
    pub fn new(words: Vec<OsString>) -> Self {
        let words = words.into_iter().peekable();
        Self { words, attached: None, given: Vec::new(), paths: Vec::new() }
    }

    pub fn next_flag(&mut self) -> Result<Option<String>, String> {
        if self.attached.is_some() {
            return Err(format!("The option {} takes no value.", self.latest()));
        }
        for word in self.words.by_ref() {
            let text = word.to_string_lossy();
            if !text.starts_with('-') {
                self.paths.push(word.into());
                continue;
            }
            let mut flag = &*text;
            if let Some((name, value)) = text.split_once('=') {
                flag = name;
                self.attached = Some(value.into());
            }
            self.given.push(flag.to_owned());
            return Ok(Some(flag.to_owned()));
        }
        Ok(None)
    }

    pub fn value(&mut self) -> Result<OsString, String> {
        match self.optional_value() {
            Some(value) if !value.is_empty() => Ok(value),
            _ => Err(format!("{} needs a value.", self.latest())),
        }
    }

    /// A flag's value is the next word, unless that word is a flag itself.
    pub fn optional_value(&mut self) -> Option<OsString> {
        let is_value = |word: &OsString| !word.to_string_lossy().starts_with("--");
        self.attached.take().or_else(|| self.words.next_if(is_value))
    }

    /// Takes all the words that are left.
    pub fn rest(&mut self) -> Vec<OsString> {
        self.attached = None;
        self.words.by_ref().collect()
    }

    pub fn has(&self, flag: &str) -> bool {
        self.given.iter().any(|given| given == flag)
    }

    /// Gives a warning for each flag that is not among those `used`, which spaces separate.
    pub fn warnings(&self, doing: &str, used: &str) -> Vec<String> {
        let mut given: BTreeSet<_> = self.given.iter().map(String::as_str).collect();
        if !self.paths.is_empty() {
            given.insert("PATH");
        }
        given.retain(|flag| *flag != "--" && !used.split(' ').any(|known| known == *flag));
        given.iter().map(|flag| format!("warning: {flag} has no effect {doing}.")).collect()
    }

    fn latest(&self) -> &str {
        self.given.last().map_or("", String::as_str)
    }
}
