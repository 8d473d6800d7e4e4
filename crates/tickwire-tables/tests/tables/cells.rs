use serde_json::{Value, json};

use crate::{assert_refused, csv};

/// A column of one type, as it is read.
fn column(ty: &str, cells: &[&str]) -> Result<Value, String> {
    let rows =
        cells.iter().zip(1..).map(|(cell, id)| format!("{id},\"{}\"\n", cell.replace('"', "\"\"")));
    let table = csv(&format!("id,x\nint,\"{ty}\"\n{}", rows.collect::<String>()))?;
    Ok(table.as_array().unwrap().iter().map(|row| row["x"].clone()).collect())
}

#[test]
fn a_value_may_be_typed_in_many_ways() {
    let ways: [(&str, Value, &[&str]); 15] = [
        (
            "int",
            json!(1200),
            &[
                "1200",
                " 1200\u{a0}",
                "+1200",
                "1,200",
                "1 200",
                "1'200",
                "1200.0",
                "1.2e3",
                "１２００",
                "01200",
            ],
        ),
        ("int", json!(-5), &["-5", "−5", "-5.00"]),
        ("int", json!(3), &["3.0000000000000004"]),
        ("int", json!(9_007_199_254_740_991_i64), &["9007199254740991"]),
        ("float", json!(0.3), &["0.3", ".3", "0,3", "30%", "3E-1", "0.30000000000000004"]),
        ("float", json!(1234.5), &["1,234.5", "1.234,5", "1 234,5"]),
        ("bool", json!(true), &["true", "TRUE", "1", "Yes", "WAHR"]),
        ("bool", json!(false), &["false", "0", "n", "否"]),
        ("string", json!("007"), &["007", "\u{3000}007\u{200b}"]),
        (
            "date",
            json!("2026-03-31"),
            &[
                "2026-03-31",
                "2026/3/31",
                "31.03.2026",
                "3/31/2026",
                "31/3/2026",
                "31 Mar 2026",
                "March 31, 2026",
                "2026年3月31日",
                "2026-03-31 00:00",
            ],
        ),
        (
            "date",
            json!("2026-03-31T18:05:00"),
            &["2026-03-31T18:05:00", "2026-03-31 18:05", "3/31/2026 6:05 PM"],
        ),
        ("date", json!("2026-03-31T18:05:00+09:00"), &["2026-03-31 18:05+09:00"]),
        (
            "int[]",
            json!([100, 200]),
            &["100,200", "100; 200", "100|200|", "[100, 200]", "100，200", "100\n200"],
        ),
        ("string[]", json!(["a, b", "c"]), &["a, b|c", r#"["a, b", "c"]"#]),
        ("enum(Fire|Ice)", json!("Fire"), &["Fire", "fire "]),
    ];
    for (ty, value, cells) in ways {
        for cell in cells {
            assert_eq!(column(ty, &[cell]), Ok(json!([value])), "{cell:?} as {ty}");
        }
    }
}

#[test]
fn a_value_is_never_bent_to_fit() {
    for (ty, cell, why) in [
        ("int", "1.5", "is not a whole number"),
        ("int", "25.000", "write 25000 or 25.0000"),
        ("string", "1.23457E+11", "may have lost digits"),
        ("int[]", "10,050", "could be one number or several"),
        ("int", "12,34,5", "is not a number"),
        ("int", "$5", "is not a number"),
        ("int", "9007199254740993", "the greatest int"),
        ("int", "1.23457E+15", "may have lost digits"),
        ("float", "NaN", "is not a number"),
        ("float", "1e999", "too large"),
        ("float", "1,234", "write 1234 or 1.2340"),
        ("bool", "2", "is not true or false"),
        ("string", "#REF!", "its formula gives #REF!"),
        ("string", " ", "it is empty"),
        ("date", "2026-02-30", "is not a date"),
        ("date", "1/2/26", "is not a date"),
        ("date", "03/04/2026", "could be 2026-04-03 or 2026-03-04"),
        ("int[]", "1,,2", "has an empty item"),
        ("int[]", "100 200", "is not one number"),
        ("int[]", "1,200;3", "is not one number"),
        ("enum(a|b)", "c", "is not one of a, b"),
    ] {
        assert_refused(column(ty, &[cell]), "items.csv, sheet items, cell B3: x: ");
        assert_refused(column(ty, &[cell]), why);
    }
}

#[test]
fn a_sheets_clear_cells_settle_its_doubtful_ones() {
    assert_eq!(column("float", &["1,234", "0,5"]), Ok(json!([1.234, 0.5])));
    assert_eq!(csv("id;x\nint;float\n2.000;0,5"), Ok(json!([{ "id": 2000, "x": 0.5 }])));
    // One stray mark must not make another cell a thousand times greater.
    assert_refused(column("float", &["1.125", "2,5"]), "cell B3");
    assert_refused(column("float", &["1,125", "2.5"]), "cell B3");
    assert_refused(csv("id;x\nint;int\n1;1.000"), "could have thousands or decimals");
    assert_refused(csv("id;y\nint;float[]\n1;1,5"), "could be one number or several");
    assert_eq!(
        column("date", &["03/04/2026", "13/04/2026"]),
        Ok(json!(["2026-04-03", "2026-04-13"]))
    );
}

#[test]
fn an_empty_cell_is_null_or_an_empty_list() {
    let table = csv("id,a,b,c\nint,int?,int[],int[]?\n1");
    assert_eq!(table, Ok(json!([{ "id": 1, "a": null, "b": [], "c": null }])));
}
