//! Structs for serde.

use heck::ToSnakeCase;

use super::{Names, Record};
use crate::field::Base;

const KEYWORDS: &str = "Self abstract as async await become box break const continue crate do dyn else \
    enum extern false final fn for gen if impl in let loop macro match mod move mut override priv pub ref \
    return self static struct super trait true try type typeof unsafe unsized use virtual where while yield";

const ALLOW: &str = "#[allow(dead_code, missing_docs, nonstandard_style, clippy::all)]";

fn names() -> Names {
    Names(KEYWORDS.split(' ').map(String::from).collect())
}

fn renaming(name: &str, identifier: &str) -> String {
    if name == identifier { String::new() } else { format!("    #[serde(rename = {name:?})]\n") }
}

pub(super) fn record(record: &Record) -> String {
    let (mut members, mut enums, mut taken) = (String::new(), String::new(), names());
    for (field, enum_name) in &record.fields {
        let mut ty = match &field.ty.base {
            Base::Int => "i64",
            Base::Float => "f64",
            Base::Bool => "bool",
            Base::String | Base::Date => "String",
            Base::Enum(variants) => {
                enums += &enumeration(enum_name, variants);
                enum_name
            }
        }
        .to_string();
        for (wrapper, applies) in [("Vec", field.ty.is_list), ("Option", field.ty.is_optional)] {
            ty = if applies { format!("{wrapper}<{ty}>") } else { ty };
        }
        let name = field.name.to_snake_case();
        let is_keyword = KEYWORDS.split(' ').any(|keyword| keyword == name);
        let name = taken.of(&if is_keyword { name + "_" } else { name });
        members += &format!("{}    pub {name}: {ty},\n", renaming(&field.name, &name));
    }
    format!(
        "\n{ALLOW}\n#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]\n\
         pub struct {} {{\n{members}}}\n{enums}",
        record.name
    )
}

fn enumeration(name: &str, variants: &[String]) -> String {
    let mut taken = names();
    let variant = |variant: &String| {
        let identifier = taken.of_type(variant);
        format!("{}    {identifier},\n", renaming(variant, &identifier))
    };
    format!(
        "\n{ALLOW}\n#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]\n\
         pub enum {name} {{\n{}}}\n",
        variants.iter().map(variant).collect::<String>()
    )
}
