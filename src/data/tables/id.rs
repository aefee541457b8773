//! Says what a record's id is. Finding tables, reading by URI, joining and saving all use this.

use crate::data::json::decimal::Decimal;
use crate::data::json::into_struct::is_same_name;
use crate::data::json::slice::{JsonKind, JsonSlice};

/// The key `id` may also be spelled `Id`, `ID` or `_id`.
pub fn is_id_key(key: &str) -> bool {
    key.len() <= "__id__".len() && is_same_name(key, "id")
}

pub fn has_id(record: JsonSlice) -> bool {
    record.members().any(|(key, _)| is_id_key(&key))
}

/// Gives the id of a record. If it has several spellings, `id` wins. A null is no id.
pub fn own_id(record: JsonSlice<'_>) -> Option<JsonSlice<'_>> {
    let spelled_otherwise = || Some(record.members().find(|(key, _)| is_id_key(key))?.1);
    record.member("id").or_else(spelled_otherwise).filter(|id| !id.is_null())
}

/// Says whether a saved id is the wanted one. `7` matches an id that is saved as `7`, `7.0` or
/// `"7"`, but not `"007"`.
pub fn is_id(saved: JsonSlice, wanted: &str) -> bool {
    if saved.kind() != JsonKind::Number || saved.0 == wanted {
        return !saved.is_null() && saved.plain() == wanted;
    }
    saved.number() == Decimal::parse(wanted)
        && wanted.parse::<i128>().is_ok_and(|number| number.to_string() == wanted)
}
