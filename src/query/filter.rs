//! Conditions on fields. The tools' `where`, filtered URIs and the lesson's `country` all end here.
//!
//! A condition tests each different value once. The results, which we call verdicts, are a list of
//! booleans with one item for each of the column's codes.

use super::field::Field;
use super::op::Op;
use super::view::View;
use super::{Result, comparison, equality, refusals};
use crate::text::explanation::explain;
use crate::text::quoting::quote;
use serde::Deserialize;
use std::collections::BTreeMap;

pub const MAX_CONDITIONS: usize = 20;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Condition {
    pub field: String,
    op: Op,
    value: Option<String>,
    values: Vec<String>,
    /// With this, the condition keeps exactly the rows that it would otherwise leave out.
    not: bool,
}

/// Keeps those of the `rows` that meet every condition.
pub fn matching_rows(
    view: &View,
    mut rows: Vec<u32>,
    conditions: &[Condition],
) -> Result<Vec<u32>> {
    if conditions.len() > MAX_CONDITIONS {
        return Err(explain!(
            "too-many-filters",
            "The request has too many filters. Send at most {most}.",
            most = MAX_CONDITIONS
        ));
    }
    let mut steps = Vec::new();
    for condition in conditions {
        steps.push((condition, view.field(&condition.field)?));
    }
    // Comparisons on fields of mixed values go last. A value that cannot be compared is then an
    // error only in a row that the other conditions keep.
    steps.sort_by_key(|(condition, field)| condition.op.is_about_order() && !field.is_uniform());

    let mut by_list: BTreeMap<String, Vec<(Field, Vec<bool>)>> = BTreeMap::new();
    for (condition, field) in steps {
        let (field, verdicts) = condition.evaluate(view, field, &rows)?;
        let wanted = condition.not == (condition.op == Op::Ne);
        let Some((_, list)) = field.lists.clone() else {
            let code_of = field.code_finder();
            keep(&mut rows, |row| verdicts[code_of(row)] == wanted);
            continue;
        };
        let holds = holds_for_any_item(&field, &verdicts);
        // A record whose list is empty counts as missing this field.
        let verdict = |row| {
            holds
                .get(field.own_row(row) as usize)
                .copied()
                .flatten()
                .unwrap_or(condition.op == Op::Missing)
        };
        rows.retain(|&row| verdict(row) == wanted);
        if wanted && list != field.name {
            by_list.entry(list).or_default().push((field, verdicts));
        }
    }
    for (list, tests) in by_list.iter().filter(|(_, tests)| tests.len() > 1) {
        view.notes.on_different_items(list, rows.len(), count_with_one_item(tests, &rows));
    }
    Ok(rows)
}

/// This works as `retain` does, but has no branch on the verdict, which the processor could only guess.
/// It finds all the verdicts first, so that no lookup waits for the one before it.
fn keep(rows: &mut Vec<u32>, is_wanted: impl Fn(u32) -> bool) {
    let verdicts: Vec<bool> = rows.iter().map(|&row| is_wanted(row)).collect();
    let all = &mut rows[..];
    let mut kept = 0;
    for (index, is_wanted) in verdicts.into_iter().enumerate() {
        all[kept] = all[index];
        kept += usize::from(is_wanted);
    }
    rows.truncate(kept);
}

/// Gives a verdict for each record, or `None` for one that has no items.
fn holds_for_any_item(field: &Field, verdicts: &[bool]) -> Vec<Option<bool>> {
    let mut holds = Vec::new();
    for item in 0..field.field_path.item_count() {
        let owner = field.field_path.owner_of(item) as usize;
        holds.resize(owner + 1, None);
        holds[owner] = holds[owner].max(Some(verdicts[field.column().cells.code(item)]));
    }
    holds
}

/// Counts the rows in which one and the same item passes all the tests.
fn count_with_one_item(tests: &[(Field, Vec<bool>)], rows: &[u32]) -> usize {
    let first = &tests[0].0;
    let passes = |&item: &u32| {
        tests.iter().all(|(field, verdicts)| verdicts[field.column().cells.code(item)])
    };
    let owners: Vec<_> = (0..first.field_path.item_count())
        .filter(passes)
        .map(|item| first.field_path.owner_of(item))
        .collect();
    rows.iter().filter(|&&row| owners.binary_search(&first.own_row(row)).is_ok()).count()
}

impl Condition {
    pub fn equals(field: &str, value: &str) -> Self {
        Self { field: field.to_owned(), value: Some(value.to_owned()), ..Self::default() }
    }

    /// Writes a condition from [`equals`](Self::equals) as an item of a tool's `where`.
    pub fn to_json(&self) -> serde_json::Value {
        serde_json::json!({ "field": self.field, "value": self.value })
    }

    /// Gives the verdicts, and the field that they are about. For `ne` they are those of `eq`.
    fn evaluate<'a>(
        &self,
        view: &'a View,
        whole: Field<'a>,
        rows: &[u32],
    ) -> Result<(Field<'a>, Vec<bool>)> {
        let values = self.values()?;
        if matches!(self.op, Op::Missing | Op::Present) {
            view.notes.on_placeholders(&whole, rows);
            let verdict = |cell| whole.reading.is_missing(cell) == (self.op == Op::Missing);
            let verdicts = whole.column().cells.values().map(verdict).collect();
            return Ok((whole, verdicts));
        }
        let mut field = whole.clone();
        while field.statistics().lists.any() {
            view.deadline.check()?;
            field = view.items_of(&field);
        }
        refusals::if_beside_opened_list(view, &field)?;
        refusals::if_year_meets_epoch(&field, self.op, values, self.not)?;
        let verdicts = match self.op {
            Op::Contains => equality::contains(view, &whole, &field, rows, &values[0])?,
            op if op.is_about_order() => {
                comparison::verdicts(view, &mut field, rows, op, &values[0])?
            }
            _ => equality::verdicts(view, &field, rows, values)?,
        };
        if self.op == Op::Eq {
            refusals::if_false_is_never_written(&field, rows, &values[0], self.not)?;
        }
        Ok((field, verdicts))
    }

    fn values(&self) -> Result<&[String]> {
        // Forms and models fill in an empty text for what they do not use.
        let has_value = self.value.as_ref().is_some_and(|value| !value.is_empty());
        let has_values = !self.values.is_empty();
        let field = quote(&self.field);
        match self.op {
            Op::Missing | Op::Present if !has_value && !has_values => Ok(&[]),
            Op::Missing | Op::Present => Err(explain!(
                "takes-no-value",
                "The condition on the field {field} takes no 'value' or 'values'.",
                field
            )),
            Op::In if has_values && !has_value => Ok(&self.values),
            Op::In => Err(explain!(
                "takes-values",
                "The condition on the field {field} takes a list in 'values', and no 'value'.",
                field
            )),
            _ if self.value.is_some() && !has_values => Ok(self.value.as_slice()),
            _ => Err(explain!(
                "takes-one-value",
                "The condition on the field {field} takes one 'value'. For a list of 'values' use the op 'in', and for null use 'missing'.",
                field,
            )),
        }
    }
}
