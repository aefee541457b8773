//! Reads a teacher's assignment file, and says where any mistake in it is.

use super::members::{Mistake, items_of, member_of, only_keys, text_of, texts_of};
use super::secrets::Secrets;
use crate::classroom::verify::outline::in_full;
use crate::data::{
    JsonKind, JsonSlice, Problem, check_json, decode, line_and_column_after, range_in,
};
use crate::text::quoting::quote;
use crate::text::words::{Words, words};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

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
    /// What to build, line by line.
    pub description: Vec<String>,
    /// The folder whose files are laid over each copy.
    pub files: Option<PathBuf>,
    pub secrets: Secrets,
    pub checks: Vec<Check>,
}

pub struct Check {
    pub name: String,
    pub points: f64,
    pub hint: Option<String>,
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
        assignment(JsonSlice(text.trim()), path).map_err(|(part, mistake)| {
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

fn assignment<'a>(file: JsonSlice<'a>, path: &Path) -> Result<Assignment, Mistake<'a>> {
    only_keys(file, &["title", "description", "files", "env", "checks"])?;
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
    Ok(Assignment {
        title: text_of(file, "title")?.unwrap_or_default(),
        description: texts_of(file, "description")?,
        files: files_of(file, path)?,
        secrets: Secrets { allowed: texts_of(file, "env")? },
        checks,
    })
}

fn files_of<'a>(file: JsonSlice<'a>, path: &Path) -> Result<Option<PathBuf>, Mistake<'a>> {
    let Some(name) = member_of(file, "files", JsonKind::Text)? else { return Ok(None) };
    let beside = path.with_file_name(&*name.plain());
    match beside.canonicalize() {
        Ok(folder) if folder.is_dir() => Ok(Some(folder)),
        _ => {
            let shown = beside.display();
            let fix = words!(
                r#"There is no folder {shown}. "files" names a folder beside the assignment."#,
                r#"No existe la carpeta {shown}. "files" nombra una carpeta junto a la tarea."#
            );
            Err((name, fix))
        }
    }
}

fn check(check: JsonSlice) -> Result<Check, Mistake> {
    only_keys(check, &["name", "points", "hint", "steps"])?;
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
    Ok(Check { name, points, hint: text_of(check, "hint")?, steps })
}

fn step(step: JsonSlice) -> Result<Step, Mistake> {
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
    let mut values = arguments.into_iter().flat_map(JsonSlice::members);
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
    for answer in member_of(step, "answers", JsonKind::List)?.into_iter().flat_map(JsonSlice::items)
    {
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
        None | Some(JsonSlice("false")) => Some(false),
        Some(JsonSlice("true")) => Some(true),
        Some(JsonSlice(r#""either""#)) => None,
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

fn within_of(step: JsonSlice) -> Result<f64, Mistake> {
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
