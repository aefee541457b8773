//! The rows that a query works on, and the fields that it can name in them.
//!
//! A row is a record of the main table. With `each`, it is one item of a list in that record. A row
//! can have more parts: its item, and the record that each join found. A field of a part is named
//! with the part's name in front.

use super::Result;
use super::deadline::Deadline;
use super::field::Field;
use super::notes::Notes;
use super::refusals::figures::as_dates;
use crate::data::{
    Column, FieldKind, FieldPath, JsonSlice, ReadAs, Source, Table, after_word, date_parts,
    range_in,
};
use crate::text::explanation::{Explanation, explain};
use crate::text::quoting::{list_with_more, quote};
use serde::Deserialize;
use serde_json::json;
use std::rc::Rc;

pub struct View {
    /// The main table first, then the items that `each` goes through, then the joins.
    pub parts: Vec<Part>,
    pub count: usize,
    pub read_as: Vec<Choice>,
    pub notes: Notes,
    pub deadline: Deadline,
}

/// One item of the argument `readAs`.
#[derive(Clone, Deserialize)]
pub struct Choice {
    pub field: String,
    r#as: ReadAs,
}

pub struct Part {
    pub name: String,
    pub role: Role,
    pub source: Source,
    pub table: Rc<Table>,
    /// For each row of the view, this has the matching row of this part. It is `None` if the two
    /// are the same.
    pub rows: Option<Vec<u32>>,
}

pub enum Role {
    Main,
    Item { list: Rc<Column> },
    Joined,
}

impl View {
    pub fn of(source: Source) -> Result<Self> {
        let table = source.table()?.clone();
        let count = table.count;
        let main = Part { name: String::new(), role: Role::Main, source, table, rows: None };
        Ok(Self {
            parts: vec![main],
            count,
            read_as: Vec::new(),
            notes: Notes::default(),
            deadline: Deadline::start(),
        })
    }

    pub fn main(&self) -> &Part {
        &self.parts[0]
    }

    pub fn all_rows(&self) -> Vec<u32> {
        (0..self.count as u32).collect()
    }

    /// Makes a row of each item of the list at `path`.
    pub fn unnest(&mut self, path: &str) -> Result<()> {
        let field = self.field(path)?;
        if field.statistics().present > 0 && !field.statistics().lists.any() {
            let fix = match &field.lists {
                Some((_, list)) => {
                    explain!("send", "Send {send}.", send = format!(r#""each":{}"#, json!(list)))
                }
                None => explain!("name-a-list", "Name a field whose type is array."),
            };
            return Err(explain!(
                "each-needs-list",
                "'each' needs a list, but the field {field} holds {types}. {fix}",
                field = quote(path),
                types = field.type_names(),
                fix,
            ));
        }
        for (name, list) in field.field_path.into_items().lists {
            let owners = &list.items().owners;
            for part in &mut self.parts {
                part.rows = Some(owners.iter().map(|&owner| part.own_row(owner)).collect());
            }
            self.count = owners.len();
            let source = self.main().source.clone();
            let table = self.main().table.clone();
            self.parts.push(Part { name, role: Role::Item { list }, source, table, rows: None });
            self.deadline.check()?;
        }
        Ok(())
    }

    pub fn field(&self, name: &str) -> Result<Field<'_>> {
        self.find(name)?.ok_or_else(|| self.unknown_field(name))
    }

    pub fn find(&self, name: &str) -> Result<Option<Field<'_>>> {
        self.deadline.check()?;
        let inner = self.parts[1..].iter().filter_map(|p| Some((p, after_word(name, &p.name)?)));
        let Some((part, path)) = inner.max_by_key(|(part, _)| part.name.len()) else {
            return self.field_in(self.main(), name, Some(name));
        };
        // A key of the record's own, such as "customers.name", comes before a part's field.
        if self.main().table.records().members_where(|key| key == name).is_empty() || path.is_none()
        {
            self.field_in(part, name, path)
        } else {
            self.field_in(self.main(), name, Some(name))
        }
    }

    /// Steps from a field to the items of its lists, so that a condition can hold for any of them.
    pub fn items_of<'a>(&'a self, field: &Field<'a>) -> Field<'a> {
        let field_path = field.field_path.clone().into_items();
        let name = field.name.clone();
        let outermost = field.lists.clone().map_or(name.clone(), |(outermost, _)| outermost);
        let reading = self.main().table.reading(
            &field_path.column,
            field.reading.declared,
            field.reading.chosen,
        );
        Field { field_path, reading, lists: Some((outermost, name)), ..field.clone() }
    }

    /// Gives what `readAs` says about a field. If it names the field twice, the last one wins.
    pub fn chosen_for(&self, name: &str) -> Option<ReadAs> {
        let choice =
            self.read_as.iter().rfind(|choice| after_word(name, &choice.field) == Some(None));
        choice.map(|choice| choice.r#as)
    }

    /// Writes the chosen fields of a row as JSON. If none is chosen, it writes the whole record and
    /// those that were joined to it.
    pub fn record(&self, row: u32, fields: &[Field]) -> String {
        let member = |name: &str, value: &str| format!("{}:{value}", json!(name));
        let mut members: Vec<_> = fields.iter().map(|f| member(&f.name, &f.json(row))).collect();
        if fields.is_empty() {
            let own = self.main().as_object(row, JsonSlice(&self.with_items(0, row)));
            let own = own[1..own.len() - 1].trim();
            if !own.is_empty() {
                members.push(own.to_owned());
            }
            for part in self.parts.iter().filter(|part| matches!(part.role, Role::Joined)) {
                members.push(member(&part.name, &part.as_object(row, part.cell(row))));
            }
        }
        format!("{{{}}}", members.join(","))
    }

    /// Gives the JSON of one table's record in this row. Where `each` opened a list, the JSON has only
    /// this row's item in the place of that list.
    fn with_items(&self, part: usize, row: u32) -> String {
        let outer = &self.parts[part];
        let mut text = outer.cell(row).0.to_owned();
        if let Some(Role::Item { list }) = self.parts.get(part + 1).map(|inner| &inner.role) {
            let list = list.cells.cell(outer.own_row(row));
            // A single text or number needs no replacing. Equal values share one slice, so this one
            // may even lie in another record.
            if list.is_list_or_object() {
                text.replace_range(
                    range_in(outer.cell(row).0, list.0),
                    &self.with_items(part + 1, row),
                );
            }
        }
        text
    }

    fn field_in<'a>(
        &'a self,
        part: &'a Part,
        name: &str,
        path: Option<&str>,
    ) -> Result<Option<Field<'a>>> {
        let field_path = match (path, &part.role) {
            (None, _) => Some(FieldPath::start(part.column())),
            (Some(path), Role::Item { .. }) => FieldPath::start(part.column()).follow(path)?,
            (Some(path), _) => part.table.field_path(path)?,
        };
        // An empty table has no fields to check the name against, so any name is accepted.
        let is_empty = part.column().cells.values().len() == 1;
        let field_path = match field_path {
            Some(field_path) => field_path,
            None if is_empty => FieldPath::start(&Rc::default()),
            None => return Ok(None),
        };
        let mut field = self.field_at(part, name, field_path);
        if let Some((form, dates)) = field.field_path.date_part.clone() {
            let without_part = |name: &str| name.rsplit_once('.').unwrap_or_default().0.to_owned();
            let mut field_path = field.field_path.clone();
            field_path.name = without_part(&field_path.name);
            field_path.column = dates.clone();
            let whole = as_dates(self.field_at(part, &without_part(name), field_path))?;
            if let FieldKind::Dates(first) = whole.reading.kind
                && dates.statistics().other_dates.any()
            {
                field.field_path.column = date_parts(&dates, form, first);
                field = self.field_at(part, name, field.field_path);
            }
        }
        Ok(Some(field))
    }

    fn field_at<'a>(&'a self, part: &'a Part, name: &str, field_path: FieldPath) -> Field<'a> {
        let path = match part.role {
            Role::Item { .. } => part.name_for(&field_path.name),
            _ => field_path.name.clone(),
        };
        let declared = part.source.declared_types.declared(&part.table.name, &path);
        let ends = field_path.lists.first().zip(field_path.lists.last());
        let chosen =
            if field_path.needs_letter_case { Some(ReadAs::Exact) } else { self.chosen_for(name) };
        Field {
            name: name.to_owned(),
            reading: part.table.reading(&field_path.column, declared, chosen),
            table: &part.table.name,
            path,
            lists: ends.map(|(first, last)| (part.name_for(&first.0), part.name_for(&last.0))),
            repeats: part.rows.is_some() && !matches!(part.role, Role::Joined),
            rows: part.rows.as_deref(),
            field_path,
        }
    }

    fn unknown_field(&self, name: &str) -> Explanation {
        let names_in = |part: &Part| {
            let outline = part.table.outline();
            let names = outline.fields.iter().map(|field| part.name_for(&field.name));
            list_with_more(names.collect::<Vec<_>>(), outline.left_out)
        };
        let mut advice = Vec::new();
        let joined: Vec<_> = self
            .parts
            .iter()
            .filter(|p| matches!(p.role, Role::Joined))
            .map(|part| names_in(part).to_string())
            .collect();
        if !joined.is_empty() {
            advice.push(explain!(
                "joined-fields",
                "The joined fields are: {fields}.",
                fields = joined.join(", ")
            ));
        }
        if [".year", ".month", ".day"].iter().any(|part| name.ends_with(part)) {
            advice.push(explain!(
                "only-dates-have-parts",
                "Only dates such as 2025-03-31 or 31/03/2025 have .year, .month and .day."
            ));
        }
        if let Some(sentence) = advice_if_computed(name) {
            advice.push(sentence);
        }
        // The notes so far are about the table, and may say where the field really is.
        advice.extend(self.notes.finish());
        explain!(
            "unknown-field",
            "Unknown field {field}. The fields of {table} are: {fields}. {advice}",
            field = quote(name),
            table = self.main().table.name,
            fields = names_in(self.main()),
            advice,
        )
    }
}

impl Part {
    pub fn own_row(&self, row: u32) -> u32 {
        self.rows.as_ref().map_or(row, |rows| rows[row as usize])
    }

    pub fn column(&self) -> &Rc<Column> {
        match &self.role {
            Role::Item { list } => &list.items().column,
            _ => self.table.records(),
        }
    }

    pub fn cell(&self, row: u32) -> JsonSlice<'_> {
        self.column().cells.cell(self.own_row(row))
    }

    fn as_object(&self, row: u32, record: JsonSlice) -> String {
        if record.is_null() {
            record.0.to_owned()
        } else {
            self.table.as_object(self.own_row(row), record)
        }
    }

    /// Gives the name by which a query calls one of this part's fields.
    fn name_for(&self, path: &str) -> String {
        let dot = if self.name.is_empty() || path.is_empty() { "" } else { "." };
        format!("{}{dot}{path}", self.name)
    }
}

/// Says that the tools have no formulas, if an unknown name looks like one.
pub fn advice_if_computed(name: &str) -> Option<Explanation> {
    let last = name.rsplit('.').next().unwrap_or_default().to_lowercase();
    let functions = ["weekday", "week", "quarter", "hour", "decade", "length", "median"];
    let is_formula = functions.iter().any(|word| last.starts_with(word))
        || name.contains(['-', '+', '*', '/', '(']);
    is_formula.then(|| {
        explain!(
            "not-computed",
            "These tools do not compute new values, such as a difference, a weekday or a median. \
         Read the records and work it out, or write a tool of your own that does.",
        )
    })
}
