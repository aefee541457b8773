//! Refuses to order texts letter by letter when they look like figures, as `9-12` and `13-17` do.

use super::{Use, left_out_by, read_as};
use crate::data::{Amount, JsonSlice, Type, example};
use crate::query::Result;
use crate::query::field::Field;
use crate::text::explanation::{Explanation, explain};
use crate::text::month_names::month_number;
use crate::text::quoting::quote;
use crate::text::timestamp::Timestamp;

/// This many values are enough to tell what a field of text is like.
const SAMPLE: usize = 1000;

/// Fails if these texts cannot be summed, or would be put in a misleading order. `cells` has the
/// different values that the query will use.
pub fn check(field: &Field, cells: &[JsonSlice], purpose: Use) -> Result<()> {
    if let (Use::Sum { .. }, Some(&first)) = (purpose, cells.first()) {
        return Err(not_numbers(
            field,
            *cells.iter().find(|cell| Amount::of(**cell).is_none()).unwrap_or(&first),
        ));
    }
    if field.reading.chosen.is_some() || field.reading.declared == Some(Type::String) {
        return Ok(());
    }
    let mut texts: Vec<_> = cells.iter().take(SAMPLE).map(|cell| cell.plain()).collect();
    let figures = texts.iter().filter(|text| looks_like_figure(text)).count();
    let is_doubtful = match purpose {
        Use::Comparison { bound, .. } if looks_like_figure(bound) => true,
        Use::Extreme { .. } if figures > 0 && has_numbers(field) => true,
        _ => figures * 2 >= texts.len(),
    };
    if let Use::Comparison { bound, .. } = purpose {
        texts.push(bound.into());
    }
    if !is_doubtful || texts.len() < 2 || has_fixed_width(&texts) {
        return Ok(());
    }
    let shown = cells.iter().find(|cell| looks_like_figure(&cell.plain())).unwrap_or(&cells[0]);
    let mut choices = Vec::new();
    // Alphabetical order is always wrong for amounts, months and times of day, so we do not offer
    // it for them.
    let has_own_order = |cell: &JsonSlice| {
        let text = cell.plain();
        Amount::of(*cell).is_some()
            || names_a_month(&text)
            || Timestamp::parse_clock(&text).is_some()
    };
    if !cells.iter().any(has_own_order) {
        choices.push(explain!(
            "order-as-text",
            "If they are codes, and you want the order of their letters, add {send}.",
            send = read_as(field, "string")
        ));
    }
    let bound_is_word =
        matches!(purpose, Use::Comparison { bound, .. } if !looks_like_figure(bound));
    if !bound_is_word && let Some(choice) = as_figures(field) {
        choices.push(choice);
    }
    if choices.is_empty() {
        choices.push(explain!("choose-orderable", "Choose a field of numbers or dates."));
    }
    Err(explain!(
        "text-order",
        "{field} holds texts such as {value}. They can be ordered only letter by letter, in which 10 comes before 9. {choices}",
        field = quote(&field.name),
        value = example(*shown),
        choices,
    ))
}

pub fn not_numbers(field: &Field, cell: JsonSlice) -> Explanation {
    let fix = if has_numbers(field) { as_figures(field) } else { None };
    let fix = fix.unwrap_or_else(|| explain!("choose-numbers", "Choose a field of numbers."));
    explain!(
        "cannot-add",
        "Cannot add up {field}, which holds {value}. {fix}",
        field = quote(&field.name),
        value = example(cell),
        fix
    )
}

fn as_figures(field: &Field) -> Option<Explanation> {
    if has_numbers(field) {
        let send = read_as(field, "number");
        let choice = explain!("only-numbers", "To use only its numbers, add {send}.", send);
        return Some(choice.followed_by(left_out_by(field, Type::Number)));
    }
    if field.statistics().has_dates() {
        let send = read_as(field, "datetime");
        let choice = explain!("only-dates", "To use only its dates, add {send}.", send);
        return Some(choice.followed_by(left_out_by(field, Type::Datetime)));
    }
    None
}

fn has_numbers(field: &Field) -> bool {
    let statistics = field.statistics();
    statistics.numbers.any()
        || statistics.quoted_numbers.any()
        || statistics.amounts.any() && statistics.units.len() == 1
}

fn looks_like_figure(text: &str) -> bool {
    let unsigned =
        text.trim_start_matches([' ', '-', '+', '$', '€', '£', '<', '>', '~', '≤', '≥', '(']);
    unsigned.starts_with(|c: char| c.is_ascii_digit()) || names_a_month(text)
}

/// Finds `marzo` or `Mar 2025`, but not `Mar del Plata`.
fn names_a_month(text: &str) -> bool {
    let mut words =
        text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty() && *word != "de");
    words.next().and_then(month_number).is_some() && words.next().is_none()
}

/// Says whether all the texts have the same shape, as codes such as `2025-03` or `12345678Z` do.
/// Their alphabetical order is then also their numeric order.
fn has_fixed_width(texts: &[impl AsRef<str>]) -> bool {
    let form_of = |text: &str| text.trim().replace(char::is_alphanumeric, "0");
    let first = texts[0].as_ref();
    let form = form_of(texts[0].as_ref());
    let parts: Vec<_> = first.split(['/', '-', '.', ' ']).collect();
    let is_year = |part: &&str| part.len() == 4 && part.parse::<u16>().is_ok();
    let has_year_last = parts.len() > 1
        && !is_year(&parts[0])
        && (parts[1..].iter().any(is_year) || first.contains('/'));
    let is_all_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let fits = |text: &str| {
        form_of(text) == form
            && !names_a_month(text)
            && text.contains(|c: char| c.is_ascii_digit())
            && (text.len() > 4 || is_all_digits(text) == is_all_digits(first))
    };
    !has_year_last && !first.starts_with('-') && texts.iter().all(|text| fits(text.as_ref()))
}
