//! What a condition asks of a value.

use serde::{Deserialize, Serialize};

pub const OPERATORS: [&str; 10] =
    ["eq", "ne", "lt", "lte", "gt", "gte", "contains", "in", "missing", "present"];

#[derive(Clone, Copy, Default, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Op {
    #[default]
    Eq,
    Ne,
    Lt,
    Lte,
    Gt,
    Gte,
    Contains,
    In,
    Missing,
    Present,
}

impl Op {
    pub fn is_about_order(self) -> bool {
        matches!(self, Self::Lt | Self::Lte | Self::Gt | Self::Gte)
    }
}
