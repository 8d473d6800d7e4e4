//! Data contracts, which Json.NET and so Unity read.

use super::{Names, Record, literal};
use crate::field::Base;

pub(super) const OPENING: &str = "\nusing System.Runtime.Serialization;\n\nnamespace Tables\n{";

pub(super) fn record(record: &Record) -> String {
    let (mut members, mut enums, mut taken) = (String::new(), String::new(), Names::default());
    // A member cannot have its class's name.
    taken.of(&record.name);
    for (field, enum_name) in &record.fields {
        let base = match &field.ty.base {
            Base::Int => "long",
            Base::Float => "double",
            Base::Bool => "bool",
            Base::String | Base::Date => "string",
            Base::Enum(variants) => {
                enums += &enumeration(enum_name, variants);
                enum_name
            }
        };
        let ending = match (field.ty.is_list, field.ty.is_optional) {
            (true, _) => "[]",
            (_, true) if base != "string" => "?",
            _ => "",
        };
        let (key, name) = (literal(&field.name), taken.of_type(&field.name));
        members += &format!("        [DataMember(Name = {key})] public {base}{ending} {name};\n");
    }
    format!(
        "\n    [DataContract]\n    public class {}\n    {{\n{members}    }}\n{enums}",
        record.name
    )
}

fn enumeration(name: &str, variants: &[String]) -> String {
    let mut taken = Names::default();
    let variant = |variant: &String| {
        format!("        [EnumMember(Value = {})] {},\n", literal(variant), taken.of_type(variant))
    };
    let variants: String = variants.iter().map(variant).collect();
    format!("\n    [DataContract]\n    public enum {name}\n    {{\n{variants}    }}\n")
}
