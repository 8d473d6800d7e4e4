use rust_xlsxwriter::{Format, Formula, Workbook, Worksheet, XlsxError};
use serde_json::{Value, json};

use crate::{assert_refused, read};

type Written<'a> = Result<&'a mut Worksheet, XlsxError>;

fn workbook(ty: &str, fill: impl FnOnce(&mut Worksheet) -> Written) -> Result<Value, String> {
    let mut book = Workbook::new();
    book.add_worksheet().set_name("# read me").unwrap().write(0, 0, "Not a table").unwrap();
    book.add_worksheet().set_name("Sheet2").unwrap();
    book.add_worksheet()
        .set_name("Cover")
        .unwrap()
        .write_column(0, 0, ["Items", "Ask before editing"])
        .unwrap();
    let sheet = book.add_worksheet().set_name("items ").unwrap();
    sheet.merge_range(0, 0, 0, 1, "All items", &Format::new()).unwrap();
    sheet.write_row_matrix(2, 0, [["id", "x"], ["int", ty]]).unwrap().write(4, 0, 1).unwrap();
    fill(sheet).unwrap();
    let rows = read(&[("game.xlsx", &book.save_to_buffer().unwrap())])?;
    Ok(rows.as_array().unwrap().iter().map(|row| row["x"].clone()).collect())
}

fn number(ty: &str, value: f64, format: &str) -> Result<Value, String> {
    workbook(ty, |sheet| {
        sheet.write_with_format(4, 1, value, &Format::new().set_num_format(format))
    })
}

#[test]
fn a_number_means_its_fifteen_digits() {
    for (ty, value, format, expected) in [
        ("float", 0.1 + 0.2, "General", json!(0.3)),
        ("float", 0.126, "0.00", json!(0.126)),
        ("float", 0.25, "0%", json!(0.25)),
        ("int", 1.1 * 100.0, "#,##0", json!(110)),
        ("int", 2e15, "General", json!(2_000_000_000_000_000_i64)),
        ("string", 0.1 + 0.2, "General", json!("0.3")),
        ("string", 7.0, "000", json!("007")),
        ("bool", 1.0, "General", json!(true)),
        ("int[]", 1500.0, "General", json!([1500])),
        ("date", 46_112.0, "d/m/yy", json!("2026-03-31")),
        ("date", 46_112.75, "yyyy-mm-dd hh:mm", json!("2026-03-31T18:00:00")),
    ] {
        assert_eq!(number(ty, value, format), Ok(json!([expected])), "{value} as {ty}");
    }
}

#[test]
fn what_excel_has_made_of_a_cell_is_refused() {
    for (ty, value, format, why) in [
        ("int", 2.5, "0", "2.5 is not a whole number"),
        ("int", 1_234_567_890_123_456.0, "0", "only 15 digits"),
        ("string", 1.234_567_890_123_45e17, "0", "only 15 digits"),
        ("string", 46_024.0, "d-mmm", "Excel has made the date 2026-01-02"),
        ("string", 1.0, "\"NPC_\"000", "Excel has made the number 1"),
        ("string", 0.5, "0%", "Excel has made the number 0.5"),
        ("int[]", 100_200.0, "#,##0", "Excel has made the one number 100200"),
        ("date", 46_112.0, "General", "format the cell as a date"),
        ("date", 0.5, "hh:mm", "no day of the calendar"),
        ("date", 60.0, "yyyy-mm-dd", "no day of the calendar"),
    ] {
        assert_refused(number(ty, value, format), "game.xlsx, sheet items, cell B5");
        assert_refused(number(ty, value, format), why);
    }
}

#[test]
fn a_formula_gives_its_saved_result() {
    let formula = |result: &str| {
        workbook("int?", |sheet| sheet.write(4, 1, Formula::new("=A5*7").set_result(result)))
    };
    assert_eq!(formula("7"), Ok(json!([7])));
    assert_refused(formula("#DIV/0!"), "its formula gives #DIV/0!");
}

#[test]
fn a_merged_cell_counts_for_each_of_its_rows() {
    let merged = workbook("string?", |sheet| {
        sheet.write_column(5, 0, [2, 3])?.merge_range(4, 1, 5, 1, "both", &Format::new())
    });
    assert_eq!(merged, Ok(json!(["both", "both", null])));
    let heading =
        |text| workbook("string?", |sheet| sheet.merge_range(5, 0, 5, 1, text, &Format::new()));
    assert_refused(heading("2"), "cell A6: id: it is merged across columns");
    assert_eq!(heading("# Chapter 2"), Ok(json!([null])));
}

#[test]
fn a_stray_cell_in_the_far_corner_is_named() {
    assert_refused(
        workbook("int?", |sheet| sheet.write(1_048_575, 16_383, "oops")),
        "cell XFD1048576",
    );
}
