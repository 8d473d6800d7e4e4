//! A sheet's filled cells, whichever kind of file they came from.

use std::ops::RangeInclusive;

use jiff::civil::DateTime;

use crate::limits::{MAX_CELLS, MAX_UNPACKED_BYTES};
use crate::problems::{At, Source};

/// What a formula leaves when it fails. A CSV file has them as text.
const FORMULA_ERRORS: [&str; 10] = [
    "#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!",
    "#ERROR!",
];

pub(crate) struct Grid {
    pub source: Source,
    /// Those with anything in them, in order.
    pub rows: Vec<Row>,
    /// The rows and the columns of each merged cell.
    pub merged: Vec<[RangeInclusive<u32>; 2]>,
    /// Excel separates with semicolons where the comma is the decimal mark.
    pub has_semicolons: bool,
}

pub(crate) struct Row {
    pub number: u32,
    /// Each with its column, in order.
    pub cells: Vec<(u32, Cell)>,
}

#[derive(Clone)]
pub(crate) enum Cell {
    /// Trimmed, and not empty.
    Text(Box<str>),
    Number(f64, Shown),
    Bool(bool),
    Date(DateTime),
    /// Why it has no value that can be used.
    Broken(Box<str>),
}

/// How a number is formatted, where that shows that it was typed as something else.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shown {
    Plainly,
    Grouped,
    /// As a percentage or a fraction, or with text of the format's own.
    Otherwise,
    /// With zeros in front, to this width.
    Padded(u8),
}

/// Without spaces of any kind at its ends, nor what comes along unseen in a paste.
pub(crate) fn trimmed(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}'))
}

impl Cell {
    pub fn from_text(text: &str) -> Option<Self> {
        match trimmed(text) {
            "" => None,
            error if FORMULA_ERRORS.contains(&error) => Some(Self::failed_formula(error)),
            text if text.contains('\r') => Some(Self::Text(text.replace("\r\n", "\n").into())),
            text => Some(Self::Text(text.into())),
        }
    }

    pub fn failed_formula(error: impl std::fmt::Display) -> Self {
        Self::Broken(format!("its formula gives {error}").into())
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn is_note(&self) -> bool {
        self.text().is_some_and(|text| text.starts_with(['#', '＃']))
    }
}

impl Row {
    pub fn get(&self, column: u32) -> Option<&Cell> {
        self.find(column).ok().map(|index| &self.cells[index].1)
    }

    fn find(&self, column: u32) -> Result<usize, usize> {
        self.cells.binary_search_by_key(&column, |(column, _)| *column)
    }
}

impl Grid {
    pub fn new(source: Source) -> Self {
        Self { source, rows: Vec::new(), merged: Vec::new(), has_semicolons: false }
    }

    /// Whether it is a sheet of sentences, such as a workbook's cover.
    pub fn is_prose(&self) -> bool {
        let lines =
            || self.rows.iter().map(|row| row.cells[0].1.text().filter(|_| row.cells.len() == 1));
        lines().all(|line| line.is_some())
            && lines().flatten().any(|line| line.contains([' ', '。']))
    }

    pub fn put(&mut self, At(number, column): At, cell: Cell) {
        let index = match self.rows.last() {
            Some(last) if last.number == number => Ok(self.rows.len() - 1),
            _ => self.find(number),
        };
        let index = index.unwrap_or_else(|index| {
            self.rows.insert(index, Row { number, cells: Vec::new() });
            index
        });
        let row = &mut self.rows[index];
        match row.find(column) {
            Ok(index) => row.cells[index].1 = cell,
            Err(index) => row.cells.insert(index, (column, cell)),
        }
    }

    pub fn get_mut(&mut self, At(number, column): At) -> Option<&mut Cell> {
        let row = self.find(number).ok().map(|index| &mut self.rows[index])?;
        row.find(column).ok().map(|index| &mut row.cells[index].1)
    }

    fn find(&self, number: u32) -> Result<usize, usize> {
        self.rows.binary_search_by_key(&number, |row| row.number)
    }

    /// Gives a merged cell's value to each row that it stands beside, from the row at `first` on.
    pub fn fill_merged(&mut self, first: usize) {
        for [numbers, columns] in std::mem::take(&mut self.merged) {
            let column = *columns.start();
            let Some(top) = self.find(*numbers.start()).ok().filter(|&top| top >= first) else {
                continue;
            };
            let Some(cell) = self.rows[top].get(column).cloned() else { continue };
            if columns.count() > 1 && !cell.is_note() {
                let why =
                    "it is merged across columns; split it, or begin it with # if it is a heading";
                self.put(At(*numbers.start(), column), Cell::Broken(why.into()));
                continue;
            }
            let below = self.rows[top + 1..].iter_mut();
            for row in below.take_while(|row| numbers.contains(&row.number)) {
                if let Err(index) = row.find(column) {
                    row.cells.insert(index, (column, cell.clone()));
                }
            }
        }
    }
}

/// Counts the cells of one file against its limits.
#[derive(Default)]
pub(crate) struct Tally {
    cells: usize,
    bytes: usize,
}

impl Tally {
    pub fn count(&mut self, cell: &Cell) -> Result<(), String> {
        self.cells += 1;
        self.bytes += cell.text().map_or(0, str::len);
        if self.cells > MAX_CELLS || self.bytes > MAX_UNPACKED_BYTES {
            return Err(format!("a file may have {MAX_CELLS} cells and 1 GiB of text at most"));
        }
        Ok(())
    }
}
