//! Source files with a type for the rows of each table.

mod csharp;
mod rust;
mod typescript;

use std::collections::HashSet;

use heck::ToUpperCamelCase;
use unicode_ident::{is_xid_continue, is_xid_start};

use crate::field::{Base, Field};
use crate::{Audience, Tables};

const NOTICE: &str = "// Written by `tickwire tables export`. Change the sheets, not this file.\n";

/// A table's row.
struct Record<'a> {
    name: String,
    /// Each with the name of its enum, if it is one.
    fields: Vec<(&'a Field, String)>,
}

pub(crate) fn files(
    tables: &Tables,
    audience: Audience,
) -> impl Iterator<Item = (&'static str, String)> {
    let mut names = Names::default();
    let records = tables.iter().filter_map(|table| {
        // The ending keeps a type from hiding one of the language's own, such as `String`.
        let fields = table.fields_for(audience)?.map(|(_, field)| match field.ty.base {
            Base::Enum(_) => {
                (field, names.of_type(&format!("{} row {}", table.name(), field.name)))
            }
            _ => (field, String::new()),
        });
        let fields = fields.collect();
        Some(Record { name: names.of_type(&format!("{} row", table.name())), fields })
    });
    let records: Vec<_> = records.collect();
    let file = |write: fn(&Record) -> String| records.iter().map(write).collect::<String>();
    [
        ("tables.rs", format!("{NOTICE}{}", file(rust::record))),
        ("tables.ts", format!("{NOTICE}{}", file(typescript::record))),
        ("Tables.cs", format!("{NOTICE}{}{}}}\n", csharp::OPENING, file(csharp::record))),
    ]
    .into_iter()
}

/// Makes identifiers that differ from each other, of any text.
#[derive(Default)]
struct Names(HashSet<String>);

impl Names {
    fn of(&mut self, text: &str) -> String {
        // C# takes no letter beyond the basic plane.
        let is_allowed =
            |c: char| c == '_' || c <= '\u{ffff}' && c.is_alphanumeric() && is_xid_continue(c);
        let mut stem = text.replace(|c| !is_allowed(c), "_");
        if !stem.starts_with(is_xid_start) {
            stem =
                if stem.chars().all(|c| c == '_') { "unnamed".into() } else { format!("_{stem}") };
        }
        let numbered = (2..).map(|number| format!("{stem}{number}"));
        let mut candidates = std::iter::once(stem.clone()).chain(numbered);
        candidates.find(|name| self.0.insert(name.clone())).expect("there is no end of numbers")
    }

    fn of_type(&mut self, text: &str) -> String {
        self.of(&text.to_upper_camel_case())
    }
}

/// A string as JSON has it, which TypeScript and C# also read, but for the separators that end a line
/// in them.
fn literal(text: &str) -> String {
    let json = serde_json::Value::from(text).to_string();
    json.replace('\u{85}', "\\u0085").replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029")
}
