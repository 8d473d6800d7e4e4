//! Sheets as designers save them.

mod cells;
mod export;
mod layout;
mod workbooks;

use serde_json::Value;
use tickwire_tables::{Audience, Tables};

/// The rows of `items` as JSON, or the problems.
fn read(files: &[(&str, &[u8])]) -> Result<Value, String> {
    let tables = Tables::from_files(files).map_err(|problems| problems.to_string())?;
    Ok(serde_json::from_str(&tables.get("items").unwrap().to_json(Audience::Server).unwrap())
        .unwrap())
}

fn csv(text: &str) -> Result<Value, String> {
    read(&[("items.csv", text.as_bytes())])
}

#[track_caller]
fn assert_refused(result: Result<Value, String>, expected: &str) {
    let problems = result.unwrap_err();
    assert!(problems.contains(expected), "{problems}");
}
