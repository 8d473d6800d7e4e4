//! A column's name and type.

use unicode_normalization::UnicodeNormalization;

use crate::problems::quoted;

#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub name: String,
    pub column: u32,
    pub ty: Type,
}

#[derive(Clone, Debug)]
pub(crate) struct Type {
    pub base: Base,
    /// The table whose keys its values are. `base` is then the type of those.
    pub refers_to: Option<String>,
    pub is_list: bool,
    pub is_optional: bool,
    pub is_server_only: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Base {
    Int,
    Float,
    Bool,
    String,
    Date,
    Enum(Vec<String>),
}

impl Type {
    /// Reads such as `server ref(items)[]?`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let unknown = || {
            format!(
                "{} is not a type; write int, float, bool, string, date, enum(a|b) or ref(table), \
                 with [] after it for a list and ? for optional",
                quoted(text)
            )
        };
        // An East Asian keyboard gives full-width brackets and letters.
        let plain = |part: &str| part.nfkc().collect::<String>().to_lowercase().replace(' ', "");
        let (word, inside, marks) = match text.split_once(['(', '（']) {
            Some((word, rest)) => {
                let (inside, marks) = rest.rsplit_once([')', '）']).ok_or_else(unknown)?;
                (plain(word), Some(inside.trim()), plain(marks))
            }
            None => {
                let mut word = plain(text);
                let marks = word.split_off(word.find(['[', '?']).unwrap_or(word.len()));
                (word, None, marks)
            }
        };
        let (is_list, is_optional) = match &*marks {
            "" | "?" | "[]" | "[]?" => (marks.starts_with('['), marks.ends_with('?')),
            _ => return Err(unknown()),
        };
        let rest = word.strip_prefix("server");
        let (base, refers_to) = match (rest.unwrap_or(&word), inside) {
            ("int", None) => (Base::Int, None),
            ("float", None) => (Base::Float, None),
            ("bool", None) => (Base::Bool, None),
            ("string", None) => (Base::String, None),
            ("date", None) => (Base::Date, None),
            ("enum", Some(inside)) => (Base::Enum(variants(inside)?), None),
            ("ref", Some(table)) if !table.is_empty() => (Base::String, Some(table.into())),
            _ => return Err(unknown()),
        };
        Ok(Self { base, refers_to, is_list, is_optional, is_server_only: rest.is_some() })
    }
}

fn variants(inside: &str) -> Result<Vec<String>, String> {
    let mut variants: Vec<String> = Vec::new();
    for variant in inside.split([',', ';', '|', '，', '；', '、', '｜']).map(str::trim) {
        if variant.is_empty() {
            return Err("an enum needs a name between each two separators, as in enum(a|b)".into());
        } else if variants.iter().any(|known| known.to_lowercase() == variant.to_lowercase()) {
            return Err(format!("the enum has {} twice", quoted(variant)));
        }
        variants.push(variant.into());
    }
    Ok(variants)
}
