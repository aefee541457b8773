//! Reads a teacher's assignment file, and says where any mistake in it is.

use crate::data::{Cell, JsonKind, Problem, check_json, decode, line_and_column_after, range_in};
use crate::text::quoting::{list, quote};
use crate::text::words::{Words, words};
use crate::verify::outline::in_full;
use serde_json::{Value, json};
use std::path::Path;

const STEP_KEYS: [&str; 14] = [
    "tool",
    "resource",
    "prompt",
    "arguments",
    "token",
    "answers",
    "equals",
    "includes",
    "number",
    "within",
    "lacks",
    "error",
    "resultIncludes",
    "remember",
];

#[derive(Default)]
pub struct Assignment {
    pub title: String,
    pub checks: Vec<Check>,
}

pub struct Check {
    pub name: String,
    pub points: f64,
    pub steps: Vec<Step>,
}

pub struct Step {
    pub kind: Kind,
    /// The name of the tool or the prompt, or the URI of the resource.
    pub target: String,
    pub arguments: Value,
    pub token: Option<String>,
    pub answers: Vec<Value>,
    /// Whether the reply must be an error. `None` allows either.
    pub must_fail: Option<bool>,
    /// Each of `equals`, `includes`, `number`, `lacks` and `resultIncludes` that the step has, with
    /// its value.
    pub expectations: Vec<(&'static str, Value)>,
    /// How far a number may be from the expected one.
    pub within: f64,
    /// The member of the answer that later steps of the check may use, as `"{name}"`.
    pub remember: Option<String>,
}

impl Step {
    /// Says whether the step asks for something that an unwritten tool would not give.
    pub fn is_positive(&self) -> bool {
        self.expectations.iter().any(|(key, _)| ["equals", "includes", "number"].contains(key))
    }

    pub fn has_lacks(&self) -> bool {
        self.expectations.iter().any(|(key, _)| *key == "lacks")
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Tool,
    Resource,
    Prompt,
}

/// The part of the file that is wrong, and what is wrong with it.
type Mistake<'a> = (Cell<'a>, Words);

impl Assignment {
    pub fn read(path: &Path) -> Result<Self, Words> {
        let file = path.display();
        let bytes = std::fs::read(path).map_err(|error| {
            words!(
                "Cannot read the assignment {file}: {error}.",
                "No se puede leer la tarea {file}: {error}."
            )
        })?;
        let not_json = |problem: Problem| {
            words!(
                "The assignment is not valid JSON. {problem}",
                "La tarea no es un JSON válido. {problem}"
            )
        };
        let text = decode(path, bytes).map_err(not_json)?;
        check_json(path, &text, &text).map_err(not_json)?;
        assignment(Cell(text.trim())).map_err(|(part, mistake)| {
            let (line, column) = line_and_column_after(&text[..range_in(&text, part.0).start]);
            words!(
                "{file}, line {line}, column {column}:",
                "{file}, línea {line}, columna {column}:"
            )
            .and(mistake)
        })
    }

    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.checks.iter().flat_map(|check| &check.steps)
    }
}

fn assignment(file: Cell) -> Result<Assignment, Mistake> {
    only_keys(file, &["title", "checks"])?;
    let mut checks: Vec<Check> = Vec::new();
    for (index, item) in items_of(file, "checks")?.enumerate() {
        let in_check = |(part, mistake): (_, Words)| {
            (part, Words::same(format!("checks[{index}]:")).and(mistake))
        };
        let check = check(item).map_err(in_check)?;
        if checks.iter().any(|other| other.name == check.name) {
            let name = quote(&check.name);
            return Err((
                item,
                words!(
                    "Two checks are named {name}. Each is a column of the sheet, so rename one.",
                    "Hay dos comprobaciones llamadas {name}. Cada una es una columna de las notas, así que cambia el nombre de una."
                ),
            ));
        }
        checks.push(check);
    }
    Ok(Assignment { title: text_of(file, "title")?.unwrap_or_default(), checks })
}

fn check(check: Cell) -> Result<Check, Mistake> {
    only_keys(check, &["name", "points", "steps"])?;
    let name = text_of(check, "name")?.filter(|name| !name.trim().is_empty());
    let name = name.ok_or((
        check,
        words!(r#"Give this check a "name"."#, r#"Da un "name" a esta comprobación."#),
    ))?;
    let given = check.member("points");
    let points = given
        .map_or(Some(1.0), |points| points.0.parse().ok())
        .filter(|points| (0.0..=1e6).contains(points));
    let points = points.ok_or_else(|| {
        let fix = words!(
            r#""points" must be a number that is not negative."#,
            r#""points" debe ser un número no negativo."#
        );
        (given.unwrap_or(check), fix)
    })?;
    let mut steps = Vec::new();
    for (index, item) in items_of(check, "steps")?.enumerate() {
        steps.push(step(item).map_err(|(part, mistake)| {
            (part, Words::same(format!("steps[{index}]:")).and(mistake))
        })?);
    }
    Ok(Check { name, points, steps })
}

fn step(step: Cell) -> Result<Step, Mistake> {
    only_keys(step, &STEP_KEYS)?;
    let (kind, target) =
        match (text_of(step, "tool")?, text_of(step, "resource")?, text_of(step, "prompt")?) {
            (Some(name), None, None) => (Kind::Tool, name),
            (None, Some(uri), None) => (Kind::Resource, uri),
            (None, None, Some(name)) => (Kind::Prompt, name),
            _ => {
                return Err((
                    step,
                    words!(
                        r#"A step needs exactly one of "tool", "resource" and "prompt"."#,
                        r#"Un paso necesita uno, y solo uno, de "tool", "resource" y "prompt"."#
                    ),
                ));
            }
        };
    let arguments = member_of(step, "arguments", JsonKind::Object)?;
    let mut values = arguments.into_iter().flat_map(Cell::members);
    if let Some((_, value)) =
        values.find(|(_, value)| kind == Kind::Prompt && value.kind() != JsonKind::Text)
    {
        return Err((
            value,
            words!(
                "In MCP a prompt's arguments are texts. Put this one in quotes.",
                "En MCP, los argumentos de un prompt son textos. Pon este entre comillas."
            ),
        ));
    }
    let mut answers = Vec::new();
    for answer in member_of(step, "answers", JsonKind::List)?.into_iter().flat_map(Cell::items) {
        only_keys(answer, &["action", "content"])?;
        member_of(answer, "content", JsonKind::Object)?;
        if !matches!(text_of(answer, "action")?.as_deref(), Some("accept" | "decline" | "cancel")) {
            return Err((
                answer,
                words!(
                    r#"An answer needs an "action": accept, decline or cancel."#,
                    r#"Una respuesta necesita un "action": accept, decline o cancel."#
                ),
            ));
        }
        answers.push(in_full(answer));
    }
    let must_fail = match step.member("error") {
        None | Some(Cell("false")) => Some(false),
        Some(Cell("true")) => Some(true),
        Some(Cell(r#""either""#)) => None,
        Some(other) => {
            return Err((
                other,
                words!(
                    r#""error" must be true, false or "either"."#,
                    r#""error" debe ser true, false o "either"."#
                ),
            ));
        }
    };
    member_of(step, "number", JsonKind::Number)?;
    let keys = ["equals", "includes", "number", "lacks", "resultIncludes"].into_iter();
    Ok(Step {
        kind,
        target,
        arguments: arguments.map_or(json!({}), in_full),
        token: text_of(step, "token")?,
        answers,
        must_fail,
        expectations: keys.filter_map(|key| Some((key, in_full(step.member(key)?)))).collect(),
        within: within_of(step)?,
        remember: text_of(step, "remember")?,
    })
}

fn within_of(step: Cell) -> Result<f64, Mistake> {
    let Some(given) = member_of(step, "within", JsonKind::Number)? else { return Ok(0.0) };
    let keys = ["number", "equals", "includes", "lacks", "resultIncludes"];
    match given.0.parse() {
        Ok(within) if within >= 0.0 && keys.iter().any(|key| step.member(key).is_some()) => {
            Ok(within)
        }
        _ => Err((
            given,
            words!(
                r#""within" must not be negative, and needs something to compare, such as "number"."#,
                r#""within" no puede ser negativo y necesita algo que comparar, como "number"."#
            ),
        )),
    }
}

fn only_keys<'a>(object: Cell<'a>, known: &[&str]) -> Result<(), Mistake<'a>> {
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

fn member_of<'a>(
    object: Cell<'a>,
    key: &str,
    kind: JsonKind,
) -> Result<Option<Cell<'a>>, Mistake<'a>> {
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

fn text_of<'a>(object: Cell<'a>, key: &str) -> Result<Option<String>, Mistake<'a>> {
    Ok(member_of(object, key, JsonKind::Text)?.map(|text| text.plain().into_owned()))
}

fn items_of<'a>(
    object: Cell<'a>,
    key: &str,
) -> Result<impl Iterator<Item = Cell<'a>>, Mistake<'a>> {
    let items = member_of(object, key, JsonKind::List)?.map(Cell::items);
    items.filter(|items| items.clone().next().is_some()).ok_or((
        object,
        words!(
            r#"Add "{key}", as a list that is not empty."#,
            r#"Añade "{key}", con una lista que no esté vacía."#
        ),
    ))
}
