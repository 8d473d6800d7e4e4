//! Interfaces, and a union of strings for each enum.

use super::{Record, literal};
use crate::field::Base;

pub(super) fn record(record: &Record) -> String {
    let (mut members, mut enums) = (String::new(), String::new());
    for (field, enum_name) in &record.fields {
        let base = match &field.ty.base {
            Base::Int | Base::Float => "number",
            Base::Bool => "boolean",
            Base::String | Base::Date => "string",
            Base::Enum(variants) => {
                let variants: Vec<_> = variants.iter().map(|variant| literal(variant)).collect();
                enums += &format!("\nexport type {enum_name} = {};\n", variants.join(" | "));
                enum_name
            }
        };
        let list = if field.ty.is_list { "[]" } else { "" };
        let optional = if field.ty.is_optional { " | null" } else { "" };
        members += &format!("  {}: {base}{list}{optional};\n", literal(&field.name));
    }
    format!("\nexport interface {} {{\n{members}}}\n{enums}", record.name)
}
