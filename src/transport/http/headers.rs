//! A request's headers. They are kept in one text, as the trace stores them, because a separate
//! string for each name and value made small reads slower.

use std::ops::Range;

pub struct Headers {
    /// This has a line `Name: value` for each header.
    pub text: String,
    /// Where each name and its value are in the text.
    places: Vec<(Range<usize>, Range<usize>)>,
}

impl Headers {
    pub fn new() -> Self {
        Self { text: String::with_capacity(512), places: Vec::with_capacity(16) }
    }

    pub fn add(&mut self, name: &str, value: &str) {
        let start = self.text.len();
        self.text.extend([name, ": ", value, "\n"]);
        let end = self.text.len() - 1;
        self.places.push((start..start + name.len(), end - value.len()..end));
    }

    /// Gives the values of the headers that have this name, in any letter case.
    pub fn named(&self, name: &str) -> impl Iterator<Item = &str> {
        let is_it = move |own: &Range<usize>| {
            own.len() == name.len() && self.text[own.clone()].eq_ignore_ascii_case(name)
        };
        self.places
            .iter()
            .filter(move |(own, _)| is_it(own))
            .map(|(_, value)| &self.text[value.clone()])
    }

    pub fn to_list(&self) -> Vec<(String, String)> {
        let copy = |place: &Range<usize>| self.text[place.clone()].to_owned();
        self.places.iter().map(|(name, value)| (copy(name), copy(value))).collect()
    }
}
