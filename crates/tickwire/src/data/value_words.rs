//! Run-time values as words, led by their type.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::words::Scratch;
use super::{ByteSink, ByteSource, Precision, Sink, Source, Value, WordSource};
use crate::Code;
use crate::limits::VALUE_WEIGHT;
use crate::schema::{Field, Scale, Type};

impl Value {
    pub(crate) fn blank(ty: &Type) -> Self {
        Self::read(ty, &mut WordSource::new([], Precision::Wire))
    }

    pub(crate) fn read(ty: &Type, source: &mut impl Source) -> Self {
        match ty {
            Type::Bool => Self::Bool(source.choice(2) == 1),
            &Type::Int(min, max) => Self::Int(source.int(min, max)),
            Type::Float(scale) => Self::Float(source.float(scale.as_ref())),
            Type::Vec2(scale) => Self::Vec2(Vec2::from_array(read_floats(scale, source))),
            Type::Vec3(scale) => Self::Vec3(Vec3::from_array(read_floats(scale, source))),
            Type::Angle(steps) => Self::Angle(source.angle(*steps)),
            Type::Rotation => Self::Rotation(source.rotation()),
            Type::Entity => Self::Entity(source.entity()),
            Type::Player => Self::Player(source.player()),
            Type::Text(max) => Self::Text(source.text(*max)),
            Type::Option(_) if source.choice(2) == 0 => Self::None,
            Type::Option(inner) => Self::read(inner, source),
            Type::List(item, max) => Self::List(items(source, *max, |it| Self::read(item, it))),
            Type::Map(key, value, max) => {
                Self::Map(items(source, *max, |it| (Self::read(key, it), Self::read(value, it))))
            }
            Type::Struct(fields) => Self::Struct(read_fields(fields, source)),
            Type::Enum(variants) => {
                let variant = &variants[source.choice(variants.len())];
                Self::Variant(variant.name.clone(), read_fields(&variant.fields, source))
            }
        }
    }

    /// The value must have been read as `ty`, or conformed to it.
    pub(crate) fn write(&self, ty: &Type, sink: &mut impl Sink) {
        match (ty, self) {
            (Type::Option(_), Self::None) => sink.word(0),
            (Type::Option(inner), value) => {
                sink.word(1);
                value.write(inner, sink);
            }
            (Type::Bool, Self::Bool(value)) => sink.word((*value).into()),
            (Type::Int(min, max), Self::Int(value)) => sink.int(*value, *min, *max),
            (Type::Float(scale), Self::Float(value)) => write_floats([*value], scale, sink),
            (Type::Vec2(scale), Self::Vec2(value)) => write_floats(value.to_array(), scale, sink),
            (Type::Vec3(scale), Self::Vec3(value)) => write_floats(value.to_array(), scale, sink),
            (Type::Angle(steps), Self::Angle(value)) => sink.angle(*value, *steps),
            (Type::Rotation, Self::Rotation(value)) => sink.rotation(*value),
            (Type::Entity, Self::Entity(id)) => sink.entity(*id),
            (Type::Player, Self::Player(id)) => sink.word(id.get() as i32),
            (Type::Text(max), Self::Text(text)) => sink.text(text, *max),
            (Type::List(ty, max), Self::List(items)) => {
                let count = sink.count(items.len(), *max);
                items[..count].iter().for_each(|item| item.write(ty, sink));
            }
            (Type::Map(key_type, value_type, max), Self::Map(pairs)) => {
                for (key, value) in &pairs[..sink.count(pairs.len(), *max)] {
                    key.write(key_type, sink);
                    value.write(value_type, sink);
                }
            }
            (Type::Struct(fields), Self::Struct(values)) => write_fields(fields, values, sink),
            (Type::Enum(variants), Self::Variant(name, values)) => {
                let index = variants.iter().position(|variant| variant.name == *name);
                let index = index.expect("a conformed value names a variant of its type");
                sink.word(index as i32);
                write_fields(&variants[index].fields, values, sink);
            }
            _ => unreachable!("{self:?} was not conformed to {ty:?}"),
        }
    }

    /// Makes it what a client would read.
    pub(crate) fn round_to_wire(&mut self, ty: &Type) {
        *self = if ty.width().is_some_and(|width| width <= Scratch::WORDS) {
            let mut scratch = Scratch::default();
            self.write(ty, &mut scratch);
            Self::read(ty, &mut scratch.source())
        } else {
            let bytes = self.to_bytes(ty, Precision::Wire);
            Self::read(ty, &mut ByteSource::new(&bytes, Precision::Wire))
        };
    }

    pub(crate) fn to_bytes(&self, ty: &Type, precision: Precision) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.write(ty, &mut ByteSink::new(&mut bytes, precision));
        bytes
    }
}

fn items<S: Source, T>(source: &mut S, max: u32, read: impl Fn(&mut S) -> T) -> Vec<T> {
    (0..source.count(max)).map_while(|_| source.has_item().then(|| read(source))).collect()
}

fn read_floats<const N: usize>(scale: &Option<Scale>, source: &mut impl Source) -> [f32; N] {
    [(); N].map(|()| source.float(scale.as_ref()))
}

fn write_floats<const N: usize>(parts: [f32; N], scale: &Option<Scale>, sink: &mut impl Sink) {
    parts.into_iter().for_each(|part| sink.float(part, scale.as_ref()));
}

pub(crate) fn read_fields(fields: &[Field], source: &mut impl Source) -> Vec<(Arc<str>, Value)> {
    fields.iter().map(|field| (field.name.clone(), Value::read(&field.ty, source))).collect()
}

pub(crate) fn write_fields(fields: &[Field], values: &[(Arc<str>, Value)], sink: &mut impl Sink) {
    fields.iter().zip(values).for_each(|(field, (_, value))| value.write(&field.ty, sink));
}

impl Type {
    /// Whether `bytes` are exactly one value of this type, within its ranges.
    pub(crate) fn verify(&self, bytes: &[u8]) -> Result<(), Code> {
        let mut source = ByteSource::new(bytes, Precision::Wire);
        self.skim(&mut source, usize::MAX);
        source.finish()
    }

    /// What `bytes` count for against a limit: their length, or more if they hold many values, since
    /// one byte can stand for a nest of structs. It stops counting soon after `most`.
    pub(crate) fn weigh(&self, bytes: &[u8], most: usize) -> usize {
        let values = self.skim(&mut ByteSource::new(bytes, Precision::Wire), most / VALUE_WEIGHT);
        bytes.len().max(values * VALUE_WEIGHT)
    }

    /// Reads past one value, and counts it and those within it. Lists are left unfinished once that is
    /// more than `most`. For the usual input, a struct of primitives, this allocates nothing.
    fn skim(&self, source: &mut ByteSource, most: usize) -> usize {
        match self {
            Self::Struct(fields) => 1 + skim_all(fields.iter().map(|it| &it.ty), source, most),
            Self::Enum(variants) => {
                let fields = &variants[source.choice(variants.len())].fields;
                1 + skim_all(fields.iter().map(|it| &it.ty), source, most)
            }
            Self::List(item, max) => skim_items(&[item], *max, source, most),
            Self::Map(key, value, max) => skim_items(&[key, value], *max, source, most),
            Self::Option(_) if source.choice(2) == 0 => 1,
            Self::Option(inner) => inner.skim(source, most),
            _ => {
                Value::read(self, source);
                1
            }
        }
    }
}

fn skim_all<'t>(
    types: impl Iterator<Item = &'t Type>,
    source: &mut ByteSource,
    most: usize,
) -> usize {
    types.fold(0, |values, ty| values + ty.skim(source, most.saturating_sub(values)))
}

fn skim_items(item: &[&Type], max: u32, source: &mut ByteSource, most: usize) -> usize {
    let (mut left, mut values) = (source.count(max), 1);
    while left > 0 && values <= most && source.has_item() {
        values += skim_all(item.iter().copied(), source, most - values);
        left -= 1;
    }
    values
}
