//! The rows that a query works on, and the fields that it can name in them.
//!
//! A row is a record of the main table. With `each`, it is one item of a list in that record. A row
//! can have more parts: its item, and the record that each join found. A field of a part is named
//! with the part's name in front.

use super::deadline::Deadline;
use super::field::{Field, why_ambiguous};
use super::notes::{Notes, advice_if_computed};
use crate::data::{
    Cell, Column, FieldPath, Reading, Source, Table, after_word, date_parts, range_in,
};
use crate::text::quoting::{list_with_more, quote};
use crate::text::timestamp::FirstInDate;
use serde_json::json;
use std::rc::Rc;

pub struct View {
    /// The main table first, then the items that `each` goes through, then the joins.
    pub parts: Vec<Part>,
    pub count: usize,
    pub notes: Notes,
    pub deadline: Deadline,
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
    pub fn of(source: Source) -> Result<Self, String> {
        let table = source.table()?.clone();
        let count = table.count;
        let main = Part { name: String::new(), role: Role::Main, source, table, rows: None };
        Ok(Self { parts: vec![main], count, notes: Notes::default(), deadline: Deadline::start() })
    }

    pub fn main(&self) -> &Part {
        &self.parts[0]
    }

    pub fn all_rows(&self) -> Vec<u32> {
        (0..self.count as u32).collect()
    }

    /// Makes a row of each item of the list at `path`.
    pub fn unfold(&mut self, path: &str) -> Result<(), String> {
        let field = self.field(path)?;
        if field.statistics().present > 0 && !field.statistics().lists.any() {
            let fix = match &field.lists {
                Some((_, list)) => format!(r#"Send "each":{}"#, json!(list)),
                None => "Name a field whose type is array".to_owned(),
            };
            return Err(format!(
                "'each' needs a list, but the field {} holds {}. {fix}.",
                quote(path),
                field.type_names()
            ));
        }
        for (name, list) in field.route.into_items().lists {
            let owners = &list.items().owners;
            for part in &mut self.parts {
                part.rows = Some(owners.iter().map(|&owner| part.own_row(owner)).collect());
            }
            self.count = owners.len();
            let (source, table) = (self.main().source.clone(), self.main().table.clone());
            self.parts.push(Part { name, role: Role::Item { list }, source, table, rows: None });
            self.deadline.check()?;
        }
        Ok(())
    }

    pub fn field(&self, name: &str) -> Result<Field<'_>, String> {
        self.find(name)?.ok_or_else(|| self.unknown_field(name))
    }

    pub fn find(&self, name: &str) -> Result<Option<Field<'_>>, String> {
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

    /// The chosen fields of a row, or with none chosen, all of it and what it joined.
    pub fn record(&self, row: u32, fields: &[Field]) -> String {
        let member = |name: &str, value: &str| format!("{}:{value}", json!(name));
        let mut members: Vec<_> = fields.iter().map(|f| member(&f.name, &f.json(row))).collect();
        if fields.is_empty() {
            let own = self.main().as_object(row, Cell(&self.with_items(0, row)));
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

    /// Gives a part's text, with the row's item in the place of its list.
    fn with_items(&self, part: usize, row: u32) -> String {
        let outer = &self.parts[part];
        let mut text = outer.cell(row).0.to_owned();
        if let Some(Role::Item { list }) = self.parts.get(part + 1).map(|inner| &inner.role) {
            let list = list.cells.cell(outer.own_row(row));
            // A single text or number is its own item. Its cell may be a slice of another record.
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
    ) -> Result<Option<Field<'a>>, String> {
        let route = match (path, &part.role) {
            (None, _) => Some(FieldPath::start(part.column())),
            (Some(path), Role::Item { .. }) => FieldPath::start(part.column()).follow(path)?,
            (Some(path), _) => part.table.route(path)?,
        };
        // An empty table has no fields to check the name against, so any name is accepted.
        let is_empty = part.column().cells.values().len() == 1;
        let Some(mut route) = route.or_else(|| is_empty.then(|| FieldPath::start(&Rc::default())))
        else {
            return Ok(None);
        };
        let path = match part.role {
            Role::Item { .. } => part.name_for(&route.name),
            _ => route.name.clone(),
        };
        let declared = part.source.declared_types.declared(&part.table.name, &path);
        if let Some((form, dates)) = &route.date_part {
            let whole = path.rsplit_once('.').unwrap_or_default().0;
            let declared = part.source.declared_types.declared(&part.table.name, whole);
            match part.table.reading(dates, declared) {
                Reading::Ambiguous => {
                    return Err(why_ambiguous(&part.table.name, whole, dates.statistics()));
                }
                Reading::Times(first) if first != FirstInDate::Year => {
                    route.column = date_parts(dates, form, first)
                }
                _ => {}
            }
        }
        let ends = route.lists.first().zip(route.lists.last());
        Ok(Some(Field {
            name: name.to_owned(),
            reading: part.table.reading(&route.column, declared),
            table: &part.table.name,
            path,
            declared,
            lists: ends.map(|(first, last)| (part.name_for(&first.0), part.name_for(&last.0))),
            repeats: part.rows.is_some() && !matches!(part.role, Role::Joined),
            rows: part.rows.as_deref(),
            route,
        }))
    }

    fn unknown_field(&self, name: &str) -> String {
        let names_in = |part: &Part| {
            let outline = part.table.outline();
            let names = outline.fields.iter().map(|field| part.name_for(&field.name));
            list_with_more(names.collect::<Vec<_>>(), outline.left_out)
        };
        let (main, quoted) = (self.main(), quote(name));
        let mut message = format!(
            "Unknown field {quoted}. The fields of {} are: {}.",
            main.table.name,
            names_in(main)
        );
        let joined: Vec<_> =
            self.parts.iter().filter(|p| matches!(p.role, Role::Joined)).map(names_in).collect();
        if !joined.is_empty() {
            message += &format!(" The joined fields are: {}.", joined.join(", "));
        }
        if [".year", ".month", ".day"].iter().any(|part| name.ends_with(part)) {
            message += " Only dates such as 2025-03-31 or 31/03/2025 have .year, .month and .day.";
        }
        message += advice_if_computed(name);
        self.notes.added_to(message)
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

    pub fn cell(&self, row: u32) -> Cell<'_> {
        self.column().cells.cell(self.own_row(row))
    }

    fn as_object(&self, row: u32, record: Cell) -> String {
        if record.is_null() {
            record.0.to_owned()
        } else {
            self.table.as_object(self.own_row(row), record)
        }
    }

    /// What a query calls one of its fields.
    fn name_for(&self, path: &str) -> String {
        let dot = if self.name.is_empty() || path.is_empty() { "" } else { "." };
        format!("{}{dot}{path}", self.name)
    }
}
