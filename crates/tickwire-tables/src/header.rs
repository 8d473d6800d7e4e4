//! Finds a sheet's rows of names and of types, under any titles, and reads its fields from them.

use std::collections::BTreeSet;

use crate::field::{Base, Field, Type};
use crate::grid::{Cell, Grid, Row};
use crate::limits::{HEADER_ROWS, MAX_FIELDS};
use crate::problems::{At, Problems, quoted};

pub(crate) struct Header {
    /// The first is the key, unless it has a mistake.
    pub fields: Vec<Field>,
    pub has_key: bool,
    /// Columns of notes, and those whose header has a mistake.
    pub skipped: BTreeSet<u32>,
    /// The index of the first row of data.
    pub first_row: usize,
    /// The number of the row of types.
    pub types_row: u32,
}

/// The cells of a row that are types, and all those that are no notes.
fn count_types(row: &Row) -> (usize, usize) {
    let cells = row.cells.iter().map(|(_, cell)| cell).filter(|cell| !cell.is_note());
    let is_type = |cell: &&Cell| cell.text().is_some_and(|text| Type::parse(text).is_ok());
    (cells.clone().filter(is_type).count(), cells.count())
}

/// Whether a row has the same texts as another.
pub(crate) fn repeats(row: &Row, other: &Row) -> bool {
    let is_same = |((a, cell), (b, twin)): (&(u32, Cell), &(u32, Cell))| {
        a == b && cell.text().is_some() && cell.text() == twin.text()
    };
    row.cells.len() == other.cells.len() && row.cells.iter().zip(&other.cells).all(is_same)
}

/// The row above `types` that has a name for most of them. One that begins with `#` comes last, since
/// it is a note unless the first column is.
fn names_above(rows: &[Row], types: usize) -> Option<usize> {
    let cells = &rows[types].cells;
    let covers = |&index: &usize| {
        2 * cells.iter().filter(|(column, _)| rows[index].get(*column).is_some()).count()
            > cells.len()
    };
    (0..types).rev().filter(covers).min_by_key(|&index| rows[index].cells[0].1.is_note())
}

/// The indices of the rows of names and of types, and how many types there are.
pub(crate) fn locate(rows: &[Row]) -> Option<(usize, usize, usize)> {
    (1..rows.len().min(HEADER_ROWS)).find_map(|types| {
        let (typed, filled) = count_types(&rows[types]);
        // Fields can be called `date` or `string`, and then the row below has more types than theirs.
        let is_outdone = rows.get(types + 1).is_some_and(|below| count_types(below).0 > typed);
        if typed == 0 || 2 * typed < filled || is_outdone {
            return None;
        }
        Some((names_above(rows, types)?, types, typed))
    })
}

impl Header {
    pub fn read(grid: &Grid, problems: &mut Problems) -> Option<Self> {
        // Where most types are misspelt, those that are left still show which row was meant.
        let nearly = || {
            let rows = 1..grid.rows.len().min(HEADER_ROWS);
            let mut typed = rows.filter(|&types| count_types(&grid.rows[types]).0 > 0);
            typed.find_map(|types| Some((names_above(&grid.rows, types)?, types, 0)))
        };
        let Some((names, types, _)) = locate(&grid.rows).or_else(nearly) else {
            let message = "there is no row of field names with a row of types below it, such as \
                           `id, name` over `int, string`; if this sheet is a note, begin its name with #";
            problems.add_at(
                &grid.source,
                At(grid.rows[0].number, grid.rows[0].cells[0].0),
                message,
            );
            return None;
        };
        let is_code = |row: &Row| {
            row.cells.iter().all(|(_, cell)| {
                cell.text().is_some_and(|text| {
                    text.starts_with(|c: char| c.is_ascii_lowercase())
                        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
                })
            })
        };
        if let [.., above, taken] = &grid.rows[..=names]
            && above.cells.len() == taken.cells.len()
            && is_code(above)
            && !is_code(taken)
        {
            let message =
                "the row above looks more like the fields' names; begin one of the two with #";
            problems.add_at(&grid.source, At(taken.number, taken.cells[0].0), message);
        }
        let (first_row, names, types) = (types + 1, &grid.rows[names], &grid.rows[types]);
        let (fields, skipped) = Default::default();
        let mut header =
            Self { fields, has_key: false, skipped, first_row, types_row: types.number };
        let is_note = |&column: &u32| match names.get(column) {
            Some(name) => name.is_note(),
            None => types.get(column).is_some_and(Cell::is_note),
        };
        let columns = names.cells.iter().chain(&types.cells).map(|(column, _)| *column);
        let (notes, columns): (BTreeSet<_>, BTreeSet<_>) = columns.partition(is_note);
        if columns.len() > MAX_FIELDS {
            problems.add(&grid.source, format!("a table may have {MAX_FIELDS} fields at most"));
            return None;
        }
        header.skipped = notes;
        for (index, column) in columns.into_iter().enumerate() {
            match header.field(names, types, column, index == 0) {
                Ok(field) => {
                    header.has_key |= index == 0;
                    header.fields.push(field);
                }
                Err((row, message)) => {
                    problems.add_at(&grid.source, At(row, column), message);
                    header.skipped.insert(column);
                }
            }
        }
        Some(header)
    }

    fn field(
        &self,
        names: &Row,
        types: &Row,
        column: u32,
        is_key: bool,
    ) -> Result<Field, (u32, String)> {
        let name = match names.get(column) {
            Some(Cell::Text(name)) if !name.contains(char::is_control) => name.to_string(),
            Some(Cell::Number(number, _)) => number.to_string(),
            Some(_) => return Err((names.number, "a field's name is one line of text".into())),
            None => return Err((names.number, "this column has a type, but no name".into())),
        };
        if let Some(twin) = self.fields.iter().find(|field| field.name == name) {
            let twin = At(names.number, twin.column);
            return Err((names.number, format!("the field {} is also in {twin}", quoted(&name))));
        }
        let untyped =
            || format!("{} has no type; begin its name with # if it is a note", quoted(&name));
        let ty = types.get(column).and_then(Cell::text).ok_or_else(untyped).and_then(Type::parse);
        let ty = ty.map_err(|message| (types.number, message))?;
        if is_key && (ty.is_list || ty.is_optional || matches!(ty.base, Base::Float | Base::Bool)) {
            let message =
                "the first field is the key: one int, string, date, enum or ref, not optional";
            return Err((types.number, message.into()));
        }
        Ok(Field { name, column, ty })
    }

    /// Whether a row below the header is data. A `#` further right than the key makes a note only of a
    /// row that has nothing else, since a colour begins with one too.
    pub fn is_data(&self, row: &Row) -> bool {
        let (column, first) = &row.cells[0];
        let is_leftmost = self.fields.first().is_none_or(|key| *column <= key.column);
        !(first.is_note() && (is_leftmost || row.cells.len() == 1))
            && row.cells.iter().any(|(column, _)| !self.skipped.contains(column))
    }
}
