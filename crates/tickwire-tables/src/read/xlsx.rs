//! A workbook's sheets. Cells are streamed, so one in the far corner costs no more than any other.

use std::error::Error;
use std::io::Cursor;

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, Xlsx, XlsxError};
use jiff::civil::DateTime;

use crate::grid::{Cell, Grid, Shown, Tally};
use crate::limits::MAX_UNPACKED_BYTES;
use crate::problems::{At, Source};

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

pub(super) fn read(file: &str, bytes: &[u8]) -> Result<Vec<Grid>, String> {
    if let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(bytes)) {
        let sizes =
            (0..archive.len()).map(|part| archive.by_index_raw(part).map_or(0, |p| p.size()));
        if sizes.fold(0, u64::saturating_add) > MAX_UNPACKED_BYTES as u64 {
            return Err("a workbook may unpack to 1 GiB at most".into());
        }
    }
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(|error| match error {
        XlsxError::Password => "it has a password; save it without one".into(),
        error => format!("it is not a whole .xlsx workbook ({error})"),
    })?;
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| {
        sheet.typ == SheetType::WorkSheet && !sheet.name.trim().starts_with(['#', '＃'])
    });
    let mut tally = Tally::default();
    let grids = sheets.iter().map(|sheet| {
        let mut grid = Grid::new(Source { file: file.into(), sheet: sheet.name.trim().into() });
        match fill(&mut grid, &mut workbook, &sheet.name, &mut tally) {
            Ok(()) => Ok(grid),
            Err(error) => Err(format!("cannot read sheet {}: {error}", sheet.name)),
        }
    });
    grids.collect()
}

fn fill(
    grid: &mut Grid,
    workbook: &mut Workbook,
    sheet: &str,
    tally: &mut Tally,
) -> Result<(), Box<dyn Error>> {
    let mut cells = workbook.worksheet_cells_reader(sheet)?;
    while let Some(found) = cells.next_cell_with_formula_metadata()? {
        if let Some(cell) = cell(found.value, found.formula.is_some()) {
            tally.count(&cell)?;
            grid.put(At(found.pos.0, found.pos.1), cell);
        }
    }
    let formats = cells.styles().iter().map(|style| style.number_format.as_ref());
    let formats: Vec<_> =
        formats.map(|format| format.map_or(Shown::Plainly, |f| shown(&f.format_code))).collect();
    drop(cells);

    if formats.iter().any(|&format| format != Shown::Plainly) {
        let mut cells = workbook.worksheet_cells_reader(sheet)?;
        while let Some((row, column, style)) = cells.next_style_id()? {
            if let Some(Cell::Number(_, shown)) = grid.get_mut(At(row, column)) {
                *shown = formats[style];
            }
        }
    }
    let merged = workbook.merge_cells_by_sheet_name(sheet)?.into_iter();
    grid.merged =
        merged.map(|cells| [cells.start.0..=cells.end.0, cells.start.1..=cells.end.1]).collect();
    Ok(())
}

fn shown(format: &str) -> Shown {
    if format.contains("#,#") {
        Shown::Grouped
    } else if format.contains(['%', '/', '"', '\\']) {
        Shown::Otherwise
    } else if format.len() > 1 && format.bytes().all(|byte| byte == b'0') {
        Shown::Padded(format.len().min(64) as u8)
    } else {
        Shown::Plainly
    }
}

fn cell(value: DataRef, is_formula: bool) -> Option<Cell> {
    Some(match value {
        DataRef::Empty if is_formula => Cell::Broken(
            "its formula has no saved result; open the workbook in a spreadsheet, and save it"
                .into(),
        ),
        DataRef::Empty => return None,
        DataRef::SharedString(text) => return Cell::from_text(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            return Cell::from_text(&text);
        }
        DataRef::Int(number) => Cell::Number(number as f64, Shown::Plainly),
        DataRef::Float(number) => Cell::Number(number, Shown::Plainly),
        DataRef::Bool(value) => Cell::Bool(value),
        DataRef::Error(error) => Cell::failed_formula(error),
        DataRef::DateTime(serial) => date(serial).map_or_else(
            || {
                Cell::Broken(
                    "it is formatted as a time or date, but is no day of the calendar".into(),
                )
            },
            Cell::Date,
        ),
    })
}

/// Calamine would clamp a serial that is out of range. One below 1 is a time of day alone.
fn date(serial: ExcelDateTime) -> Option<DateTime> {
    const YEAR_10000: f64 = 2_958_466.0;
    if serial.is_duration() || !(1.0..YEAR_10000).contains(&serial.as_f64()) {
        return None;
    }
    let (year, month, day, hour, minute, second, milli) = serial.to_ymd_hms_milli();
    let [month, day, hour, minute, second] = [month, day, hour, minute, second].map(|n| n as i8);
    DateTime::new(year as i16, month, day, hour, minute, second, i32::from(milli) * 1_000_000).ok()
}
