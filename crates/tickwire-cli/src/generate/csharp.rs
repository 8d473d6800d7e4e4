//! C#: typed views of the client's entities and values, which copy nothing but lists and maps.

use heck::ToUpperCamelCase;
use tickwire::dynamic::{Field, Kind, Schema, Type, Variant};

use super::{NOTICE, Names, quoted, variants};

const TAKEN: &str = "GameState GameInput GameCommand GameEvent Wire System Tickwire \
                     Vector2 Vector3 Quaternion Dictionary Func Array Enumerable InvalidCastException Kind Mine Of";
/// The client's public types, which a program that uses both namespaces could not tell from a game's.
/// One more here would rename a game's type, so later ones need another namespace.
const CLIENT: &str = "Body Change ChatLine ConnectOptions Control Decision DedicatedServer Desync DirectedPlayer Director \
                      DirectorPhase Entity EntityCollection Fields HostOptions JoinOptions Level Listing Lobby Loop Member \
                      Netcode OwnerChange Push Room RoomPath Rules SeatOptions ServerOptions Services Stats Status Supply \
                      TickwireException Transport Value World";
/// What a view has already, and what its members' bodies refer to.
const MEMBERS: &str = "Kind Entity Fields Mine Of Wire Value Equals GetHashCode GetType ToString Finalize \
                       MemberwiseClone ReferenceEquals";
const HELPERS: &str = "\
        public static T[] List<T>(Value it, Func<Value, T> item) => it.AsList().Select(item).ToArray();

        public static Value List<T>(T[] it, Func<T, Value> item) => Value.List(it.Select(item));

        public static Dictionary<K, V> Map<K, V>(Value it, Func<Value, K> key, Func<Value, V> value) where K : notnull =>
            it.AsFields().ToDictionary(pair => key(pair.Key), pair => value(pair.Value));

        public static Value Map<K, V>(Dictionary<K, V> it, Func<K, Value> key, Func<V, Value> value) where K : notnull
        {
            var fields = new Fields();
            foreach (var pair in it) fields[key(pair.Key)] = value(pair.Value);
            return fields;
        }

        public static int Index(string[] names, Value it) =>
            Array.IndexOf(names, it.AsString()) is var index and >= 0 ? index : throw Unknown(it);

        public static InvalidCastException Unknown(Value it) => new InvalidCastException($\"{it} is not in this schema\");
";

/// A C# type, with the expressions that read one from a `Value` and write it to one. In those, `@` is the operand.
#[derive(Clone)]
struct Form {
    name: String,
    read: String,
    write: String,
    blank: Blank,
}

/// What a record's field reads as until it is set.
#[derive(Clone)]
enum Blank {
    /// Null is one of its values.
    Null,
    Constant(String),
    /// A new object of this class, which the record keeps so that changes to it count.
    Kept(String),
}

impl Form {
    fn plain(name: &str, reader: &str) -> Self {
        let blank = Blank::Constant(match name {
            "string" => "\"\"".into(),
            "Quaternion" => "new Quaternion(0, 0, 0, 1)".into(),
            _ => format!("default({name})"),
        });
        Self { name: name.into(), read: format!("@.As{reader}()"), write: "(Value)@".into(), blank }
    }

    fn read(&self, operand: &str) -> String {
        self.read.replace('@', operand)
    }

    fn read_or_blank(&self, place: &str) -> String {
        match &self.blank {
            Blank::Null => self.read(place),
            Blank::Constant(blank) => format!("{place}.IsNull ? {blank} : {}", self.read(place)),
            Blank::Kept(class) => {
                self.read(&format!("({place}.IsNull ? {place} = new {class}() : {place})"))
            }
        }
    }

    fn write(&self, operand: &str) -> String {
        self.write.replace('@', operand)
    }

    /// Each depth has a variable of its own, since an inner one may not hide an outer.
    fn optional(self, depth: usize) -> Self {
        if self.name.ends_with('?') {
            return self;
        }
        let some = format!("some{depth}");
        Self {
            read: format!("(@.IsNull ? default({}?) : {})", self.name, self.read),
            write: format!("(@ is {{ }} {some} ? {} : Value.Null)", self.write(&some)),
            name: self.name + "?",
            blank: Blank::Null,
        }
    }

    fn lambdas(&self, depth: usize) -> [String; 2] {
        let it = format!("it{depth}");
        [self.read(&it), self.write(&it)].map(|body| format!("{it} => {body}"))
    }
}

struct Writer {
    names: Names,
    /// A schema does not name its types. Each is named for the first field that has it, and declared once.
    declared: Vec<(Type, Form)>,
    types: String,
    tables: String,
}

impl Writer {
    fn form(&mut self, ty: &Type, hint: &str, depth: usize) -> Form {
        let within =
            |range: (i128, i128), least: i128, most: i128| range.0 >= least && range.1 <= most;
        match ty {
            Type::Bool => Form::plain("bool", "Bool"),
            &Type::Int(min, max) if within((min, max), i32::MIN.into(), i32::MAX.into()) => {
                Form::plain("int", "Int")
            }
            &Type::Int(_, max) if max > i64::MAX.into() => Form::plain("ulong", "ULong"),
            Type::Int(..) | Type::Entity | Type::Player => Form::plain("long", "Long"),
            Type::Float(_) | Type::Angle(_) => Form::plain("float", "Float"),
            Type::Vec2(_) => Form::plain("Vector2", "Vector2"),
            Type::Vec3(_) => Form::plain("Vector3", "Vector3"),
            Type::Rotation => Form::plain("Quaternion", "Quaternion"),
            Type::Text(_) => Form::plain("string", "String"),
            Type::Option(inner) => self.form(inner, hint, depth + 1).optional(depth),
            Type::List(item, _) => {
                let item = self.form(item, &format!("{hint} item"), depth + 1);
                let [read, write] = item
                    .lambdas(depth)
                    .map(|lambda| format!("Wire.List<{}>(@, {lambda})", item.name));
                let blank = Blank::Constant(format!("global::System.Array.Empty<{}>()", item.name));
                Form { name: item.name + "[]", read, write, blank }
            }
            Type::Map(key, value, _) => {
                let key = self.form(key, &format!("{hint} key"), depth + 1);
                let value = self.form(value, &format!("{hint} value"), depth + 1);
                let (both, keys, values) = (
                    format!("<{}, {}>", key.name, value.name),
                    key.lambdas(depth),
                    value.lambdas(depth),
                );
                let [read, write] =
                    [0, 1].map(|way| format!("Wire.Map{both}(@, {}, {})", keys[way], values[way]));
                let blank = Blank::Constant(format!("new Dictionary{both}()"));
                Form { name: format!("Dictionary{both}"), read, write, blank }
            }
            Type::Struct(_) | Type::Enum(_) => self.named(ty, hint),
            _ => Form {
                name: "Value".into(),
                read: "@".into(),
                write: "@".into(),
                blank: Blank::Null,
            },
        }
    }

    fn named(&mut self, ty: &Type, hint: &str) -> Form {
        if let Some((_, form)) = self.declared.iter().find(|(known, _)| known == ty) {
            return form.clone();
        }
        let name = self.names.give(&hint.to_upper_camel_case());
        let blank = Blank::Kept(name.clone());
        let mut form = Form { read: format!("(({name})@)"), write: "(Value)@".into(), name, blank };
        match ty {
            Type::Struct(fields) => self.record(&form.name, fields),
            _ if variants(ty).iter().any(|it| !it.fields().is_empty()) => {
                let classes = self.union(&form.name, &form.name, variants(ty));
                form.blank = classes.into_iter().next().map_or(Blank::Null, Blank::Kept);
            }
            _ => {
                let (name, mut names) = (&form.name, Names::avoiding(""));
                let cases: Vec<_> = variants(ty)
                    .iter()
                    .map(|it| names.give(&it.name().to_upper_camel_case()))
                    .collect();
                let labels: Vec<_> = variants(ty).iter().map(|it| quoted(it.name())).collect();
                self.types += &format!("\n    public enum {name} {{ {} }}\n", cases.join(", "));
                self.tables += &format!(
                    "        public static readonly string[] {name}Names = {{ {} }};\n",
                    labels.join(", ")
                );
                form.read = format!("(({name})Wire.Index(Wire.{name}Names, @))");
                form.write = format!("(Value)Wire.{name}Names[(int)@]");
                form.blank = Blank::Constant(format!("default({name})"));
            }
        }
        self.declared.push((ty.clone(), form.clone()));
        form
    }

    /// `store` is `Entity`, which can only be read, or `Fields`.
    fn properties(&mut self, owner: &str, store: &str, fields: &[Field]) -> String {
        let mut names = Names::avoiding(&format!("{MEMBERS} {owner}"));
        let property = |field: &Field| {
            let form = self.form(field.ty(), field.name(), 1);
            let form = if field.is_owner_only() { form.optional(0) } else { form };
            let (name, place) = (
                names.give(&field.name().to_upper_camel_case()),
                format!("{store}[{}]", quoted(field.name())),
            );
            let ty = &form.name;
            match store {
                "Entity" => format!("        public {ty} {name} => {};\n", form.read(&place)),
                _ => format!(
                    "        public {ty} {name} {{ get => {}; set => {place} = {}; }}\n",
                    form.read_or_blank(&place),
                    form.write("value")
                ),
            }
        };
        fields.iter().map(property).collect()
    }

    fn kind(&mut self, name: &str, kind: &Kind, is_state: bool) {
        let (label, properties) =
            (quoted(kind.name()), self.properties(name, "Entity", kind.fields()));
        let finder = match is_state {
            true => format!("{name} Of(Room room) => new {name}(room.State)"),
            false => format!(
                "{name}? Mine(Room room) => room.Mine(Kind) is {{ }} it ? new {name}(it) : default({name}?)"
            ),
        };
        self.types += &format!(
            "
    public readonly struct {name}
    {{
        public const string Kind = {label};
        private {name}(Entity entity) => Entity = entity;
        public Entity Entity {{ get; }}
{properties}        public static {finder};
        public static explicit operator {name}(Entity it) =>
            it.Kind == Kind ? new {name}(it) : throw new InvalidCastException($\"{{it}} is no {{Kind}}\");
    }}
"
        );
    }

    fn record(&mut self, name: &str, fields: &[Field]) {
        let properties = self.properties(name, "Fields", fields);
        self.types += &format!(
            "
    public sealed class {name}
    {{
        private readonly Fields Fields;
        public {name}() => Fields = new Fields();
        private {name}(Value it) => Fields = it.AsFields();
{properties}        public static implicit operator Value({name} it) => it.Fields;
        public static explicit operator {name}(Value it) => new {name}(it);
    }}
"
        );
    }

    /// Each variant is a class, whose name ends in `suffix`. Returns those names.
    fn union(&mut self, base: &str, suffix: &str, all: &[Variant]) -> Vec<String> {
        let (mut cases, mut classes) = (String::new(), Vec::new());
        for variant in all {
            let name = self.names.give(&(variant.name().to_upper_camel_case() + suffix));
            let (label, properties) =
                (quoted(variant.name()), self.properties(&name, "Fields", variant.fields()));
            cases += &format!("            {label} => new {name}(it),\n");
            self.types += &format!(
                "
    public sealed class {name} : {base}
    {{
        public {name}() : base(new Fields({label})) {{ }}
        internal {name}(Value it) : base(it.AsFields()) {{ }}
{properties}    }}
"
            );
            classes.push(name);
        }
        self.types += &format!(
            "
    public abstract class {base}
    {{
        private protected readonly Fields Fields;
        private protected {base}(Fields fields) => Fields = fields;
        public static implicit operator Value({base} it) => it.Fields;
        public static explicit operator {base}(Value it) => it.Type switch
        {{
{cases}            _ => throw Wire.Unknown(it),
        }};
    }}
"
        );
        classes
    }
}

pub fn write(schema: &Schema) -> String {
    let mut writer = Writer {
        names: Names::avoiding(&format!("{TAKEN} {CLIENT}")),
        declared: Vec::new(),
        types: String::new(),
        tables: String::new(),
    };
    // The kinds have the first claim on names.
    let (state, kinds) = schema.kinds().split_first().expect("a schema's first kind is its state");
    let names: Vec<_> =
        kinds.iter().map(|kind| writer.names.give(&kind.name().to_upper_camel_case())).collect();
    kinds.iter().zip(&names).for_each(|(kind, name)| writer.kind(name, kind, false));
    writer.kind("GameState", state, true);
    if let Type::Struct(fields) = schema.input() {
        writer.record("GameInput", fields);
    }
    writer.union("GameCommand", "Command", variants(schema.command()));
    writer.union("GameEvent", "Event", variants(schema.event()));

    let space = Names::avoiding("").give(&(schema.name().to_upper_camel_case() + "Game"));
    let Writer { types, tables, .. } = writer;
    format!(
        "// <auto-generated>{NOTICE}</auto-generated>
#nullable enable
#pragma warning disable CS1591

namespace {space}
{{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using System.Numerics;
    using Tickwire;
{types}
    internal static class Wire
    {{
{tables}
        {HELPERS}    }}
}}
"
    )
}
