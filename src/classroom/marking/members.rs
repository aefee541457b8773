//! Reads one member of an object in an assignment, and says if it is of the wrong kind.

use crate::data::{JsonKind, JsonSlice};
use crate::text::quoting::{list, quote};
use crate::text::words::{Words, words};

/// The part of the file that is wrong, and what is wrong with it.
pub type Mistake<'a> = (JsonSlice<'a>, Words);

pub fn only_keys<'a>(object: JsonSlice<'a>, known: &[&str]) -> Result<(), Mistake<'a>> {
    let keys = list(known);
    if object.kind() != JsonKind::Object {
        return Err((
            object,
            words!(
                "This must be an object. Its keys may be: {keys}.",
                "Esto debe ser un objeto. Sus claves pueden ser: {keys}."
            ),
        ));
    }
    match object.quoted_members().find(|(key, _)| !known.contains(&&*key.plain())) {
        Some((key, _)) => {
            let name = quote(&key.plain());
            Err((
                key,
                words!(
                    "The key {name} is unknown. The keys here are: {keys}.",
                    "No se conoce la clave {name}. Aquí las claves son: {keys}."
                ),
            ))
        }
        None => Ok(()),
    }
}

pub fn member_of<'a>(
    object: JsonSlice<'a>,
    key: &str,
    kind: JsonKind,
) -> Result<Option<JsonSlice<'a>>, Mistake<'a>> {
    let Some(wrong) = object.member(key).filter(|member| member.kind() != kind) else {
        return Ok(object.member(key));
    };
    Err((
        wrong,
        words!(r#""{key}" must be"#, r#""{key}" debe ser"#).and(match kind {
            JsonKind::Text => words!("a text.", "un texto."),
            JsonKind::Number => words!("a number.", "un número."),
            JsonKind::List => words!("a list.", "una lista."),
            _ => words!("an object.", "un objeto."),
        }),
    ))
}

pub fn text_of<'a>(object: JsonSlice<'a>, key: &str) -> Result<Option<String>, Mistake<'a>> {
    Ok(member_of(object, key, JsonKind::Text)?.map(|text| text.plain().into_owned()))
}

/// Reads a member that is one text or a list of them.
pub fn texts_of<'a>(object: JsonSlice<'a>, key: &str) -> Result<Vec<String>, Mistake<'a>> {
    let Some(given) = object.member(key) else { return Ok(Vec::new()) };
    let items = if given.kind() == JsonKind::List { given.items().collect() } else { vec![given] };
    let mut texts = Vec::new();
    for item in items {
        if item.kind() != JsonKind::Text {
            let fix = words!(
                r#""{key}" must be a text, or a list of texts."#,
                r#""{key}" debe ser un texto o una lista de textos."#
            );
            return Err((item, fix));
        }
        texts.push(item.plain().into_owned());
    }
    Ok(texts)
}

pub fn items_of<'a>(
    object: JsonSlice<'a>,
    key: &str,
) -> Result<impl Iterator<Item = JsonSlice<'a>>, Mistake<'a>> {
    let items = member_of(object, key, JsonKind::List)?.map(JsonSlice::items);
    items.filter(|items| items.clone().next().is_some()).ok_or((
        object,
        words!(
            r#"Add "{key}", as a list that is not empty."#,
            r#"Añade "{key}", con una lista que no esté vacía."#
        ),
    ))
}
