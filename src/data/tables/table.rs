//! The records that stand at one place in a file.

use super::id::is_id_key;
use super::layout::{Layout, keyed_records};
use super::side_by_side::SideBySide;
use crate::data::columns::column::Column;
use crate::data::columns::dictionary::CellsBuilder;
use crate::data::columns::field_path::{DATE_PARTS, FieldPath};
use crate::data::columns::members::members_of;
use crate::data::columns::placeholders::is_label_of_total;
use crate::data::columns::read_as::{FieldKind, ReadAs, Reading, usual_kind};
use crate::data::json::decimal::DecimalMark;
use crate::data::json::file_text::FileText;
use crate::data::json::slice::{JsonSlice, Type};
use crate::text::explanation::Explanation;
use std::cell::OnceCell;
use std::rc::Rc;

/// The field that holds a record's key, in a table that is keyed by id.
pub const KEY_FIELD: &str = "_key";
const MAX_OUTLINED_FIELDS: usize = 200;
/// Listing a level of nested fields reads the table's text again. So a large table lists only as
/// many levels as this many bytes allow, but at least `MIN_OUTLINED_DEPTH`. A deeper field can
/// still be queried.
const MAX_OUTLINED_BYTES: usize = 50_000_000;
const MIN_OUTLINED_DEPTH: usize = 8;
/// A field or table with a longer name can be queried, but it is not listed.
pub const MAX_LISTED_NAME_BYTES: usize = 1000;

pub struct Table {
    pub name: String,
    pub text: Rc<FileText>,
    pub layout: Layout,
    pub count: usize,
    records: OnceCell<Rc<Column>>,
    keys: OnceCell<Option<Rc<Column>>>,
    has_decimal_commas: OnceCell<bool>,
    fields_with_totals: OnceCell<Vec<String>>,
}

/// The first fields of a table, nested ones included.
#[derive(Default)]
pub struct Outline {
    pub fields: Vec<FieldPath>,
    pub left_out: usize,
    max_depth: usize,
}

impl Table {
    pub fn new(name: String, text: Rc<FileText>, layout: Layout, count: usize) -> Rc<Self> {
        Rc::new(Self {
            name,
            text,
            layout,
            count,
            records: OnceCell::new(),
            keys: OnceCell::new(),
            has_decimal_commas: OnceCell::new(),
            fields_with_totals: OnceCell::new(),
        })
    }

    /// Decides how one of this table's fields is read. If its commas could mark decimals or
    /// thousands, the table's other fields may show which.
    pub fn reading(
        &self,
        column: &Column,
        declared: Option<Type>,
        chosen: Option<ReadAs>,
    ) -> Reading {
        let statistics = column.statistics();
        let mut reading = Reading::of(statistics, declared, chosen);
        let doubts_only_commas = reading.is_ambiguous
            && reading.kind == FieldKind::Numbers(DecimalMark::Point)
            && !statistics.unsure_points.any();
        if doubts_only_commas && self.has_decimal_commas() {
            reading.kind = FieldKind::Numbers(DecimalMark::Comma);
            reading.is_ambiguous = false;
        }
        reading
    }

    fn has_decimal_commas(&self) -> bool {
        *self.has_decimal_commas.get_or_init(|| {
            let mut has_commas = false;
            let mut has_points = false;
            for field in self.outline().fields {
                let statistics = field.column.statistics();
                if matches!(usual_kind(statistics), (FieldKind::Numbers(_), _)) {
                    has_commas |= statistics.sure_commas.any() && statistics.explains_commas;
                    has_points |= statistics.sure_points.any();
                }
            }
            has_commas && !has_points
        })
    }

    /// Names the fields in which some record has a label such as `Total`.
    pub fn fields_with_totals(&self) -> &[String] {
        self.fields_with_totals.get_or_init(|| {
            let mut columns = self.records().members().columns.clone();
            if let Some(keys) = self.keys() {
                columns.push((KEY_FIELD.to_owned(), keys.clone()));
            }
            columns.retain(|(_, column)| column.cells.values().any(is_label_of_total));
            columns.into_iter().map(|(name, _)| name).collect()
        })
    }

    pub fn value(&self) -> JsonSlice<'_> {
        self.text.value()
    }

    /// Gives a column whose values are the whole records.
    pub fn records(&self) -> &Rc<Column> {
        self.records.get_or_init(|| {
            if self.layout == Layout::Columns {
                let columns = SideBySide::of(self.value()).expect("the table was found this way");
                let (names, text) = columns.as_rows();
                let text = Rc::new(text);
                let cells =
                    CellsBuilder::new(&text).with((0..).zip(JsonSlice(&text).items())).finish();
                return Column::with_headings(cells, Some(names));
            }
            let records = (0..).zip(self.layout.records(self.value()));
            let cells = CellsBuilder::new(&self.text.whole).with(records).finish();
            match &self.layout {
                Layout::Lists(headings) => Column::with_headings(cells, Some(headings.clone())),
                _ => Column::new(cells),
            }
        })
    }

    /// Gives the column `_key`, unless the records have no keys, or have a `_key` of their own.
    pub fn keys(&self) -> Option<&Rc<Column>> {
        let keys = || {
            let is_own = |key: &str| key.eq_ignore_ascii_case(KEY_FIELD);
            if !self.layout.is_keyed() || !self.records().members_where(is_own).is_empty() {
                return None;
            }
            let keys = (0..).zip(keyed_records(self.value()).map(|(key, _)| key));
            Some(Column::new(CellsBuilder::new(&self.text.whole).with(keys).finish()))
        };
        self.keys.get_or_init(keys).as_ref()
    }

    pub fn field_path(&self, name: &str) -> Result<Option<FieldPath>, Explanation> {
        let start = FieldPath::start(self.records());
        if name.eq_ignore_ascii_case(KEY_FIELD)
            && let Some(keys) = self.keys()
        {
            return Ok(Some(start.step(KEY_FIELD, keys.clone())));
        }
        start.follow(name)
    }

    /// Gives the name of the field that holds each record's id.
    pub fn id_field(&self) -> String {
        let keys = self.records().members_where(is_id_key).into_iter().map(|(key, _)| key);
        let otherwise = if self.layout.is_keyed() { KEY_FIELD } else { "id" };
        keys.min_by_key(|key| key != "id").unwrap_or(otherwise.to_owned())
    }

    /// Writes the `record` of this row as a JSON object. It adds the record's key, or the names of
    /// its columns, if the table has those.
    pub fn as_object(&self, row: u32, record: JsonSlice) -> String {
        let key = self.keys().map(|keys| (KEY_FIELD.into(), keys.cells.cell(row)));
        let headings = self.records().headings.as_deref();
        if key.is_none() && headings.is_none() {
            return record.0.to_owned();
        }
        let members = key.into_iter().chain(members_of(record, headings));
        let members: Vec<_> =
            members.map(|(key, value)| format!("{}:{}", serde_json::json!(key), value.0)).collect();
        format!("{{{}}}", members.join(","))
    }

    /// Gives the names that completion suggests: the table's fields, and then the parts of its
    /// dates.
    pub fn field_names(&self) -> Vec<String> {
        let fields = self.outline().fields;
        let dates = fields.iter().filter(|field| field.column.statistics().has_dates());
        let parts =
            dates.flat_map(|date| DATE_PARTS.map(|(part, _)| format!("{}.{part}", date.name)));
        fields.iter().map(|field| field.name.clone()).chain(parts).collect()
    }

    pub fn outline(&self) -> Outline {
        let max_depth = MIN_OUTLINED_DEPTH.max(MAX_OUTLINED_BYTES / self.text.range.len());
        let start = FieldPath::start(self.records());
        let mut outline = Outline { max_depth, ..Outline::default() };
        if let Some(keys) = self.keys() {
            outline.fields.push(start.step(KEY_FIELD, keys.clone()));
        }
        // The lists in a single record are tables themselves.
        outline.add_inside(&start, MAX_OUTLINED_FIELDS, self.layout != Layout::Single);
        outline.fields.sort_by_key(|field| !field.lists.is_empty());
        outline
    }
}

impl Outline {
    /// Adds the fields inside `outer`, until the outline has `room` fields in all.
    fn add_inside(&mut self, outer: &FieldPath, room: usize, through_lists: bool) {
        if outer.depth >= self.max_depth {
            if outer.column.statistics().types.contains(&Type::Object) {
                self.left_out += 1;
            }
            return;
        }
        let is_row = outer.column.headings.is_some();
        if through_lists && !is_row && outer.column.statistics().has_objects_in_lists {
            return self.add_inside(&outer.clone().into_items(), room, true);
        }
        let members = outer.column.members();
        let is_short = |key: &str| outer.name.len() + key.len() <= MAX_LISTED_NAME_BYTES;
        let listed = members.columns.iter().filter(|(key, _)| is_short(key));
        let listed: Vec<_> = listed.take(room - self.fields.len()).collect();
        self.left_out += members.left_out + members.columns.len() - listed.len();
        for (index, (key, column)) in listed.iter().enumerate() {
            let field = outer.step(key, column.clone());
            self.fields.push(field.clone());
            // The fields inside this one must leave room for those beside it.
            self.add_inside(&field, room - (listed.len() - index - 1), through_lists);
        }
    }
}
