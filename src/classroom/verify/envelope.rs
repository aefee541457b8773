//! Checks the HTTP and the JSON-RPC around a reply.

use super::check_shape::{self, misspelling_of};
use super::outline::{checked, outline};
use super::probe::RawReply;
use super::report::{Finding, Verdict};
use super::shapes;
use crate::data::JsonSlice;
use crate::protocol::errors::METHOD_NOT_FOUND;
use crate::text::quoting::{clip, on_one_line};
use crate::text::words::words;
use serde_json::Value;

/// Gives the reply's result or its error. `is_initialized` is true once the server has agreed on a
/// revision.
pub fn check<'a>(
    reply: &'a RawReply,
    id: &Value,
    is_initialized: bool,
) -> Verdict<Result<JsonSlice<'a>, Value>> {
    let RawReply { status, content_type, body, .. } = reply;
    let parsed = checked(body);
    let is_too_deep =
        parsed.as_ref().is_err_and(|error| error.to_string().starts_with("recursion"));
    let whole = parsed.unwrap_or(JsonSlice::NULL);
    let message = outline(whole);
    let found_id = clip(&message["id"].to_string(), 60);
    let misspelt = ["jsonrpc", "id", "result", "error"]
        .into_iter()
        .find_map(|key| Some((key, misspelling_of(whole, key)?)));
    let (right_key, wrong_key) = misspelt.clone().unwrap_or_default();
    let result = message.get("result");
    let error = message.get("error");
    let other = message.as_object().and_then(|members| {
        members.keys().find(|key| !["jsonrpc", "id", "result", "error"].contains(&key.as_str()))
    });
    let media_type = content_type.split(';').next().unwrap_or_default().trim();
    let fix = match status {
        403 | 429 if is_initialized => {
            return Err(Finding::Skipped(words!(
                "the server refuses it, with HTTP {status}",
                "el servidor lo rechaza, con HTTP {status}"
            )));
        }
        401 => words!(
            "The server wants a token that it knows. Give one with --token.",
            "El servidor pide un token que conozca. Dáselo con --token."
        ),
        300..=399 => words!(
            "This URL redirects. Check the one that it leads to.",
            "Esta URL redirige. Comprueba la de destino."
        ),
        404 | 405
            if error.is_none_or(|error| error["code"] != METHOD_NOT_FOUND) && !is_initialized =>
        {
            words!(
                "Nothing here takes a POST. Handle POST at this path, or give the whole URL, which often ends in /mcp.",
                "Aquí nadie atiende un POST. Atiéndelo en esta ruta o da la URL entera, que suele acabar en /mcp."
            )
        }
        _ if body.trim().is_empty() => words!(
            "A message with an id needs a reply, even when the id is 0.",
            "Un mensaje con id necesita respuesta, aunque el id sea 0."
        ),
        _ if is_too_deep => words!(
            "The reply is nested more than 127 levels deep, which cannot be checked. Flatten it.",
            "La respuesta tiene más de 127 niveles de anidamiento y no se puede comprobar. Aplánala."
        ),
        _ if message.is_string() => words!(
            "The reply was turned into JSON twice. Do it once.",
            "La respuesta se ha convertido a JSON dos veces. Hazlo una."
        ),
        _ if !message.is_object() => words!(
            "Reply with one JSON-RPC object, also for an error.",
            "Responde con un objeto JSON-RPC, también cuando sea un error."
        ),
        200 if !["application/json", "text/event-stream"].contains(&media_type) => {
            words!(
                "Send the header Content-Type: application/json. Official clients refuse any other type.",
                "Envía la cabecera Content-Type: application/json. Los clientes oficiales rechazan cualquier otro tipo."
            )
        }
        _ if misspelt.is_some() => words!(
            r#"Spell "{wrong_key}" as "{right_key}". C#'s default naming causes this: put [JsonPropertyName("{right_key}")] on the property."#,
            r#"Escribe "{right_key}" en lugar de "{wrong_key}". Lo causan los nombres por defecto de C#: pon [JsonPropertyName("{right_key}")] en la propiedad."#
        ),
        _ if message["jsonrpc"] != "2.0" => words!(
            r#"Add "jsonrpc":"2.0", in lower case."#,
            r#"Añade "jsonrpc":"2.0", en minúsculas."#
        ),
        _ if result.is_some() == error.is_some() => words!(
            r#"Send "result" or "error", and leave the other out, even as null."#,
            r#"Envía "result" o "error" y omite el otro, aunque sea null."#
        ),
        _ if message.get("id").is_none_or(Value::is_null) && *status == 200 => words!(
            "Repeat the request's id, {id}, in the reply. If this reply is meant for a notification, which has no id, send nothing.",
            "Repite el id de la petición, {id}, en la respuesta. Si esta respuesta es para una notificación, que no tiene id, no envíes nada."
        ),
        // An HTTP error may come before the server has read the id.
        _ if message["id"] != *id && (*status == 200 || !message["id"].is_null()) => words!(
            "Repeat the request's id just as it came, number or text: {id} and not {found_id}.",
            "Repite el id de la petición tal como llegó, número o texto: {id} y no {found_id}."
        ),
        _ if other.is_some() => words!(
            r#"Official clients refuse other keys beside "jsonrpc", "id" and "result". Move them inside the result."#,
            r#"Los clientes oficiales rechazan otras claves junto a "jsonrpc", "id" y "result". Mételas en el resultado."#
        ),
        _ => match (whole.member("result"), whole.member("error")) {
            (Some(result), _) if *status == 200 => {
                return check_shape::check(result, "result", &shapes::ANY_OBJECT, "JSON-RPC")
                    .map(|()| Ok(result));
            }
            (_, Some(error)) => {
                return check_shape::check(error, "error", &shapes::ERROR, "JSON-RPC")
                    .map(|()| Err(outline(error)));
            }
            _ => words!("Send a result with HTTP 200.", "Envía el resultado con HTTP 200."),
        },
    };
    Err(Finding::Failure(fix))
}

/// Explains an error that came where a result was required.
pub fn unwanted(method: &str, error: &Value) -> Finding {
    Finding::Failure(if error["code"] == METHOD_NOT_FOUND {
        words!("Add the method {method}.", "Añade el método {method}.")
    } else {
        let message = error["message"].as_str().unwrap_or_default();
        let cause = on_one_line(message, 300);
        words!(
            "This request is correct, so {method} must give a result. Correct what the server's error says: {cause}",
            "La petición es correcta, así que {method} debe dar un resultado. Corrige lo que dice el error del servidor: {cause}"
        )
    })
}
