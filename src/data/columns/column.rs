//! One field of every record, and the columns inside it. Each is worked out once, when first needed.

use super::dictionary::Cells;
use super::members;
use super::statistics::Statistics;
use super::whole_numbers::Scaled;
use crate::data::json::decimal::DecimalMark;
use crate::data::json::slice::JsonKind;
use std::cell::OnceCell;
use std::rc::Rc;

#[derive(Default)]
pub struct Column {
    pub cells: Cells,
    /// If each record is written as a list, these are the names of the positions in it.
    pub headings: Option<Vec<String>>,
    members: OnceCell<MemberColumns>,
    items: OnceCell<Items>,
    statistics: OnceCell<Statistics>,
    /// The numbers as whole numbers: one version for a decimal point, and one for a decimal comma.
    scaled: [OnceCell<Option<Scaled>>; 2],
}

/// A column for each key of a column's objects.
pub struct MemberColumns {
    pub columns: Vec<(String, Rc<Column>)>,
    /// How many more keys there are, which have no column yet.
    pub left_out: usize,
}

/// A row for each item of a column's lists. A value that is not a list counts as a list of one.
pub struct Items {
    pub column: Rc<Column>,
    /// For each item, the row of its list.
    pub owners: Vec<u32>,
}

impl Column {
    pub fn new(cells: Cells) -> Rc<Self> {
        Self::with_headings(cells, None)
    }

    pub fn with_headings(cells: Cells, headings: Option<Vec<String>>) -> Rc<Self> {
        Rc::new(Self { cells, headings, ..Self::default() })
    }

    pub fn members(&self) -> &MemberColumns {
        self.members.get_or_init(|| self.split(|_| true))
    }

    /// Gives the members whose keys are `wanted`, even if they were left out of
    /// [`members`](Self::members).
    pub fn members_where(&self, wanted: impl Fn(&str) -> bool) -> Vec<(String, Rc<Column>)> {
        match self.members() {
            MemberColumns { columns, left_out: 0 } => {
                columns.iter().filter(|(key, _)| wanted(key)).cloned().collect()
            }
            _ => self.split(wanted).columns,
        }
    }

    pub fn items(&self) -> &Items {
        self.items.get_or_init(|| {
            let mut items = self.cells.builder();
            let mut owners = Vec::new();
            for (row, cell) in self.cells.iter() {
                if cell.kind() == JsonKind::List {
                    for item in cell.items() {
                        items.push(owners.len() as u32, item);
                        owners.push(row);
                    }
                } else {
                    items.push(owners.len() as u32, cell);
                    owners.push(row);
                }
            }
            Items { column: Self::new(items.finish()), owners }
        })
    }

    pub fn statistics(&self) -> &Statistics {
        self.statistics.get_or_init(|| Statistics::of(&self.cells))
    }

    pub fn scaled(&self, mark: DecimalMark) -> Option<&Scaled> {
        self.scaled[mark as usize].get_or_init(|| Scaled::of(&self.cells, mark)).as_ref()
    }

    fn split(&self, wanted: impl Fn(&str) -> bool) -> MemberColumns {
        let (keys, left_out) = members::split(&self.cells, self.headings.as_deref(), wanted);
        let columns = keys.into_iter().map(|(key, cells)| (key, Self::new(cells))).collect();
        MemberColumns { columns, left_out }
    }
}
