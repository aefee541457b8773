//! Refuses to take a record such as `{"region":"Total","people":900}` together with those that it adds up.

use super::{argument, read_as};
use crate::data::{example, is_label_of_total};
use crate::query::Result;
use crate::query::field::Field;
use crate::query::view::View;
use crate::text::explanation::explain;
use crate::text::quoting::quote;
use serde_json::json;
use std::rc::Rc;

/// Fails if the rows include both a total and the records that it adds up. `keys` are the fields of
/// `groupBy`.
pub fn if_totals_are_counted(view: &View, rows: &[u32], keys: &[Field]) -> Result<()> {
    for name in view.main().table.fields_with_totals() {
        let Ok(labels) = view.field(name) else { continue };
        // Grouped by its label, a total stays apart from the records that it adds up.
        let is_apart = keys.iter().any(|key| Rc::ptr_eq(key.column(), labels.column()));
        if is_apart || labels.reading.chosen.is_some() {
            continue;
        }
        // A label may be the total of the whole table, or of just the rows that the query keeps.
        let mut totals = totals_among(view, &labels, rows)?;
        if rows.len() < view.count {
            totals.extend(totals_among(view, &labels, &view.all_rows())?);
        }
        let codes = labels.codes(rows);
        for total in totals {
            if codes.contains(&total) && codes.iter().any(|&code| code != total) {
                let label = labels.column().cells.value(total as usize);
                let condition = json!([{ "field": name, "op": "ne", "value": label.plain() }]);
                return Err(explain!(
                    "total-or-record",
                    "Where {field} is {label}, {table} seems to hold the total of its other records. If so, add {send}. If that is a record like the others, add {other}.",
                    field = quote(name),
                    label = example(label),
                    table = labels.table,
                    send = argument("where", condition),
                    other = read_as(&labels, "string"),
                ));
            }
        }
    }
    Ok(())
}

/// Gives the code of each label whose rows hold, in some field, the sum of all the other rows.
fn totals_among(view: &View, labels: &Field, rows: &[u32]) -> Result<Vec<u32>> {
    let cells = &labels.column().cells;
    let mut totals = Vec::new();
    for path in view.main().table.outline().fields {
        let Ok(numbers) = view.field(&path.name).and_then(Field::single_valued) else { continue };
        let Some(number_of) = numbers.number_finder() else { continue };
        view.deadline.spend(rows.len())?;
        let mut by_label = vec![(0_i128, 0_usize); cells.values().len()];
        for &row in rows {
            if let Some(number) = number_of(row) {
                let (sum, count) = &mut by_label[labels.code(row)];
                *sum += i128::from(number);
                *count += 1;
            }
        }
        let sum_of_all: i128 = by_label.iter().map(|(sum, _)| sum).sum();
        let count_of_all: usize = by_label.iter().map(|(_, count)| count).sum();
        for (code, (sum, count)) in by_label.into_iter().enumerate() {
            let others = sum_of_all - sum;
            // Publishers round each figure, so a total may be off by a hundredth of itself.
            let is_sum = sum != 0 && (sum - others).abs() * 100 <= sum.abs();
            if is_sum && count_of_all > 2 * count && is_label_of_total(cells.value(code)) {
                totals.push(code as u32);
            }
        }
    }
    Ok(totals)
}
