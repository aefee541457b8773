//! Compares a value with a JSON Schema, of draft 2020-12 or draft 7.
//!
//! Some keywords need what we lack, such as regular expressions for `pattern`. A value is then neither
//! passed nor failed, and the outcome names the keyword.

use crate::data::{JsonKind, JsonSlice};
use crate::protocol::host_rules::schemas_in;
use crate::text::encoding::{one_or_many, percent_decode};
use crate::text::timestamp::Timestamp;
use serde_json::Value;
use std::hash::{DefaultHasher, Hash, Hasher};

/// A schema can refer to itself, so the check stops at this depth, or when it has done too much work.
/// A debug build on Windows has stack for little more.
const MAX_DEPTH: usize = 100;
/// Checking a value against a schema may read this many bytes, and more if the value is large.
const BASIC_WORK: usize = 200_000_000;
const WORK_FOR_EACH_BYTE: usize = 100;
/// Applying a keyword to the smallest value takes about as long as reading this many bytes.
const WORK_OF_A_KEYWORD: usize = 32;
/// These apply other schemas to the same value, so they may never end.
const COMBINING: [&str; 6] = ["$ref", "allOf", "anyOf", "oneOf", "not", "if"];

pub enum Doubt<'a> {
    /// The value breaks this rule. `path` leads to it from the top, as in `.items[2]`.
    Misfit { path: String, value: JsonSlice<'a>, keyword: &'a str, rule: &'a Value },
    /// The value breaks no rule that we can check, but we could not check this keyword.
    Unchecked(&'a str),
    /// The check was stopped before it found a misfit.
    TooMuchWork,
}

type Validation<'a> = Result<(), Doubt<'a>>;

pub fn check<'a>(value: JsonSlice<'a>, schema: &'a Value) -> Validation<'a> {
    if schema["$schema"].as_str().is_some_and(|dialect| !dialect.contains("json-schema.org")) {
        return Err(Doubt::Unchecked("$schema"));
    }
    let work_left = value.0.len().saturating_mul(WORK_FOR_EACH_BYTE).saturating_add(BASIC_WORK);
    let mut validator = Validator { root: schema, has_inner_ids: has_inner_ids(schema), work_left };
    match validator.check(value, schema, 0) {
        Err(Doubt::Unchecked(_)) if validator.work_left == 0 => Err(Doubt::TooMuchWork),
        outcome => outcome,
    }
}

/// Finds a `$ref` that leads nowhere.
pub fn broken_reference(root: &Value) -> Option<&str> {
    if has_inner_ids(root) {
        return None;
    }
    let all = schemas_in(root, "");
    let is_broken = |reference: &&str| match reference.strip_prefix('#') {
        Some(anchor) if !anchor.is_empty() && !anchor.starts_with('/') => all
            .iter()
            .all(|(_, each)| each["$anchor"] != anchor && each["$dynamicAnchor"] != anchor),
        Some(_) => target_of(reference, root).is_none(),
        None => !reference.contains(':') && root.get("$id").is_none(),
    };
    all.iter().filter_map(|(_, schema)| schema["$ref"].as_str()).find(is_broken)
}

pub fn is_date_time(text: &str) -> bool {
    let text = text.to_uppercase().replacen(' ', "T", 1).replace(":60", ":59");
    let time = text.split_once('T').map_or("", |(_, time)| time);
    let has_seconds = time.as_bytes().get(5) == Some(&b':');
    Timestamp::parse(&text).is_some() && has_seconds && time.contains(['Z', '+', '-'])
}

/// An inner `$id` changes what the `$ref`s under it mean, and we do not follow that.
fn has_inner_ids(root: &Value) -> bool {
    schemas_in(root, "").iter().skip(1).any(|(_, schema)| schema["$id"].is_string())
}

fn target_of<'a>(reference: &str, root: &'a Value) -> Option<&'a Value> {
    root.pointer(&percent_decode(reference.strip_prefix('#')?)?)
}

struct Validator<'a> {
    root: &'a Value,
    has_inner_ids: bool,
    work_left: usize,
}

impl<'a> Validator<'a> {
    fn check(&mut self, value: JsonSlice<'a>, schema: &'a Value, depth: usize) -> Validation<'a> {
        if depth > MAX_DEPTH {
            return Err(Doubt::Unchecked("$ref"));
        }
        require(*schema != false, value, "schema", schema)?;
        let rules = schema.as_object().into_iter().flatten();
        // The plain keywords go first, so that a misfit is found before the work runs out.
        let plain = rules.clone().filter(|(keyword, _)| !COMBINING.contains(&keyword.as_str()));
        let combining = rules.filter(|(keyword, _)| COMBINING.contains(&keyword.as_str()));
        all(plain
            .chain(combining)
            .map(|(keyword, rule)| self.apply(value, schema, keyword, rule, depth + 1)))
    }

    fn apply(
        &mut self,
        value: JsonSlice<'a>,
        schema: &'a Value,
        keyword: &'a str,
        rule: &'a Value,
        depth: usize,
    ) -> Validation<'a> {
        // `required` and `enum` read the value once for each of their items.
        let readings = rule.as_array().map_or(1, |items| items.len().max(1));
        let work = (value.0.len() + WORK_OF_A_KEYWORD).saturating_mul(readings);
        self.work_left = self.work_left.saturating_sub(work);
        if self.work_left == 0 {
            return Err(Doubt::TooMuchWork);
        }
        let holds = |holds: bool| require(holds, value, keyword, rule);
        let choices = || rule.as_array().into_iter().flatten();
        match (keyword, value.kind()) {
            ("$ref", _) => match target_of(rule.as_str().unwrap_or_default(), self.root) {
                Some(target) if !self.has_inner_ids => self.check(value, target, depth),
                _ => Err(Doubt::Unchecked(keyword)),
            },
            ("allOf", _) => all(choices().map(|choice| self.check(value, choice, depth))),
            ("anyOf" | "oneOf", _) => {
                let outcomes = choices().map(|choice| self.check(value, choice, depth));
                let most = if keyword == "oneOf" { 1 } else { usize::MAX };
                holds(count_is_within(outcomes, 1, most)?)
            }
            ("not", _) => holds(count_is_within([self.check(value, rule, depth)], 0, 0)?),
            ("if", _) => match self.check(value, rule, depth) {
                Ok(()) => self.check(value, &schema["then"], depth),
                Err(Doubt::Misfit { .. }) => self.check(value, &schema["else"], depth),
                unchecked => unchecked,
            },
            ("items" | "prefixItems", JsonKind::List) => {
                let skipped = match schema["prefixItems"].as_array() {
                    Some(prefix) if keyword == "items" => prefix.len(),
                    _ => 0,
                };
                all(value.items().enumerate().skip(skipped).map(|(index, item)| {
                    let inner = if rule.is_array() { &rule[index] } else { rule };
                    require(*inner != false, item, keyword, rule)
                        .and_then(|()| self.check(item, inner, depth))
                        .map_err(|doubt| doubt.inside(|| format!("[{index}]")))
                }))
            }
            ("contains", JsonKind::List) => {
                let bound = |name: &str, usual| schema[name].as_f64().map_or(usual, |n| n as usize);
                let outcomes = value.items().map(|item| self.check(item, rule, depth));
                holds(count_is_within(
                    outcomes,
                    bound("minContains", 1),
                    bound("maxContains", usize::MAX),
                )?)
            }
            ("additionalProperties", JsonKind::Object)
                if schema.get("patternProperties").is_some() =>
            {
                Err(Doubt::Unchecked("patternProperties"))
            }
            ("properties" | "additionalProperties", JsonKind::Object) => {
                all(value.members().map(|(key, member)| {
                    let inner = match (keyword, schema["properties"].get(&*key)) {
                        ("properties", Some(declared)) => declared,
                        ("additionalProperties", None) => rule,
                        _ => return Ok(()),
                    };
                    require(*inner != false, member, keyword, rule)
                        .and_then(|()| self.check(member, inner, depth))
                        .map_err(|doubt| doubt.inside(|| format!(".{key}")))
                }))
            }
            ("propertyNames", JsonKind::Object) => {
                all(value.quoted_members().map(|(key, _)| self.check(key, rule, depth)))
            }
            ("dependentSchemas" | "dependentRequired" | "dependencies", JsonKind::Object) => {
                let rules = rule.as_object().into_iter().flatten();
                all(rules.filter(|(key, _)| value.member(key).is_some()).map(|(_, inner)| {
                    match inner {
                        Value::Array(_) => holds(has_members(value, inner)),
                        _ => self.check(value, inner, depth),
                    }
                }))
            }
            _ => holds(meets(value, keyword, rule).ok_or(Doubt::Unchecked(keyword))?),
        }
    }
}

impl Doubt<'_> {
    fn inside(mut self, step: impl FnOnce() -> String) -> Self {
        if let Self::Misfit { path, .. } = &mut self {
            path.insert_str(0, &step());
        }
        self
    }
}

/// Applies a keyword that has no schema inside it. This gives `None` if we cannot.
fn meets(value: JsonSlice, keyword: &str, rule: &Value) -> Option<bool> {
    let choices = || one_or_many(rule).iter();
    let number = || value.0.parse::<f64>().ok();
    let bound = rule.as_f64();
    Some(match (keyword, value.kind()) {
        ("type", _) => choices().any(|name| has_type(value, name)),
        ("const", _) => is_equal(value, rule),
        ("enum", _) => choices().any(|choice| is_equal(value, choice)),
        ("minimum", JsonKind::Number) => number()? >= bound?,
        ("maximum", JsonKind::Number) => number()? <= bound?,
        ("exclusiveMinimum", JsonKind::Number) => number()? > bound?,
        ("exclusiveMaximum", JsonKind::Number) => number()? < bound?,
        ("multipleOf", JsonKind::Number) => {
            let times = Some(number()? / bound?).filter(|times| times.is_finite())?;
            (times - times.round()).abs() <= times.abs() * 1e-14
        }
        ("minLength", JsonKind::Text) => value.text()?.chars().count() as f64 >= bound?,
        ("maxLength", JsonKind::Text) => value.text()?.chars().count() as f64 <= bound?,
        // JSON Schema makes this check optional, but the official TypeScript client does it.
        ("format", JsonKind::Text) if rule == "date-time" => is_date_time(&value.text()?),
        ("minItems", JsonKind::List) => value.items().count() as f64 >= bound?,
        ("maxItems", JsonKind::List) => value.items().count() as f64 <= bound?,
        ("uniqueItems", JsonKind::List) if rule == true => {
            let mut hashes: Vec<_> = value.items().map(hash_of).collect();
            hashes.sort_unstable();
            hashes.windows(2).all(|pair| pair[0] != pair[1])
        }
        ("minProperties", JsonKind::Object) => value.members().count() as f64 >= bound?,
        ("maxProperties", JsonKind::Object) => value.members().count() as f64 <= bound?,
        ("required", JsonKind::Object) => has_members(value, rule),
        ("pattern" | "format", JsonKind::Text)
        | ("unevaluatedItems" | "additionalItems", JsonKind::List)
        | ("unevaluatedProperties" | "patternProperties", JsonKind::Object)
        | ("$dynamicRef" | "$recursiveRef", _) => return None,
        _ => true,
    })
}

fn require<'a>(
    holds: bool,
    value: JsonSlice<'a>,
    keyword: &'a str,
    rule: &'a Value,
) -> Validation<'a> {
    if holds { Ok(()) } else { Err(Doubt::Misfit { path: String::new(), value, keyword, rule }) }
}

/// Gives the first misfit, or else the first keyword that was not checked.
fn all<'a>(outcomes: impl Iterator<Item = Validation<'a>>) -> Validation<'a> {
    let mut unchecked = Ok(());
    for outcome in outcomes {
        match outcome {
            Err(Doubt::Misfit { .. }) => return outcome,
            Err(_) => unchecked = unchecked.and(outcome),
            Ok(()) => {}
        }
    }
    unchecked
}

/// Says whether the number of outcomes that pass is within these bounds, if that can be known.
fn count_is_within<'a>(
    outcomes: impl IntoIterator<Item = Validation<'a>>,
    least: usize,
    most: usize,
) -> Result<bool, Doubt<'a>> {
    let mut passed = 0;
    let mut unknown = 0;
    let mut unchecked = None;
    for outcome in outcomes {
        match outcome {
            Ok(()) => passed += 1,
            Err(Doubt::Misfit { .. }) => {}
            Err(doubt) => (unknown, unchecked) = (unknown + 1, Some(doubt)),
        }
    }
    let may_be = passed + unknown >= least && passed <= most;
    let must_be = passed >= least && passed + unknown <= most;
    match unchecked {
        Some(doubt) if may_be && !must_be => Err(doubt),
        _ => Ok(must_be),
    }
}

fn has_members(value: JsonSlice, keys: &Value) -> bool {
    let mut keys = keys.as_array().into_iter().flatten().filter_map(Value::as_str);
    keys.all(|key| value.member(key).is_some())
}

fn has_type(value: JsonSlice, name: &Value) -> bool {
    match value.kind() {
        JsonKind::Null => name == "null",
        JsonKind::Boolean => name == "boolean",
        JsonKind::Number => {
            name == "number" || name == "integer" && value.number().is_some_and(|n| n.is_integer())
        }
        JsonKind::Text => name == "string",
        JsonKind::List => name == "array",
        JsonKind::Object => name == "object",
    }
}

fn is_equal(value: JsonSlice, other: &Value) -> bool {
    hash_of(value) == hash_of(JsonSlice(&other.to_string()))
}

/// Equal values have one hash, whatever their spelling or the order of their members.
fn hash_of(value: JsonSlice) -> u64 {
    let mut hasher = DefaultHasher::new();
    (value.kind() as u8).hash(&mut hasher);
    match value.kind() {
        JsonKind::List => {
            for item in value.items() {
                hash_of(item).hash(&mut hasher);
            }
        }
        JsonKind::Object => {
            let mut members: Vec<_> =
                value.members().map(|(key, member)| (key, hash_of(member))).collect();
            members.sort();
            members.hash(&mut hasher);
        }
        JsonKind::Number => {
            // Adding zero turns -0 into 0.
            let number = value.0.parse::<f64>().unwrap_or_default() + 0.0;
            value.0.parse().unwrap_or(number as i128).hash(&mut hasher);
            number.to_bits().hash(&mut hasher);
        }
        _ => value.plain().hash(&mut hasher),
    }
    hasher.finish()
}
