//! What crosses to JavaScript and back. An entity is a row of numbers: its kind, its id, its owner or 0, and then each
//! field that has a [`width`]. Its other fields go, in order, into one JSON list.
//! An option is a flag and then its value, whose numbers are zeros on the way out, and left out on the way back, if it has none.

use serde_json::Value as Json;
use tickwire::dynamic::{Field, Payload, Schema, Type, Value, Variant};
use tickwire::engine::shape::{Shape, to_value, value};
use tickwire::engine::{Fields, Record, RegistryMut};
use tickwire::{Angle, EntityId, PlayerId, Quat, Tick};

use super::director;
use super::plan::width;

#[derive(Default)]
pub struct Parcel {
    pub numbers: Vec<f64>,
    /// A JSON list, or nothing for an empty one.
    pub text: String,
}

pub(super) struct Packer {
    pub numbers: Vec<f64>,
    pub rest: Vec<Json>,
}

impl Packer {
    pub fn new() -> Self {
        Self { numbers: Vec::with_capacity(32), rest: Vec::new() }
    }

    /// Each hook's arguments begin with its tick.
    pub fn at(tick: Tick) -> Self {
        let mut args = Self::new();
        args.numbers.push(tick.0 as f64);
        args
    }

    pub fn finish(self) -> Parcel {
        let Self { numbers, rest } = self;
        let text = if rest.is_empty() { String::new() } else { Json::from(rest).to_string() };
        Parcel { numbers, text }
    }

    pub fn record(&mut self, schema: &Schema, record: &Record<&Fields>) {
        let owner = record.owner.map_or(0, PlayerId::get);
        self.numbers.extend([record.kind as f64, record.id.get() as f64, owner.into()]);
        self.fields(schema.kinds()[record.kind].fields(), record.fields);
    }

    pub fn input(&mut self, input: Payload) {
        if let (Type::Struct(declared), Value::Struct(held)) = (input.ty(), input.value()) {
            self.fields(declared, &held);
        }
    }

    fn fields(&mut self, declared: &[Field], held: &Fields) {
        for (field, (_, held)) in declared.iter().zip(held) {
            if width(field.ty()).is_some() {
                self.flat(field.ty(), held);
            } else if field.name() != director::FIELD {
                self.rest.push(value(held, field.ty()));
            }
        }
    }

    fn flat(&mut self, ty: &Type, held: &Value) {
        let numbers = &mut self.numbers;
        match (ty, held) {
            (_, Value::None) => numbers.resize(numbers.len() + width(ty).unwrap_or(0), 0.0),
            (Type::Option(inner), _) => {
                numbers.push(1.0);
                self.flat(inner, held);
            }
            (_, &Value::Bool(flag)) => numbers.push(flag.into()),
            (_, &Value::Int(number)) => numbers.push(number as i64 as f64),
            (_, &Value::Float(number)) => numbers.push(number.into()),
            (_, Value::Vec2(vector)) => numbers.extend(vector.to_array().map(f64::from)),
            (_, Value::Vec3(vector)) => numbers.extend(vector.to_array().map(f64::from)),
            (_, Value::Rotation(rotation)) => numbers.extend(rotation.to_array().map(f64::from)),
            (_, Value::Angle(angle)) => numbers.push(angle.radians().into()),
            (_, Value::Entity(id)) => numbers.push(id.get() as f64),
            (_, Value::Player(id)) => numbers.push(id.get().into()),
            (Type::Enum(variants), Value::Variant(name, _)) => {
                numbers.push(variants.iter().take_while(|it| it.name() != &**name).count() as f64);
            }
            (Type::Struct(declared), Value::Struct(held)) => self.fields(declared, held),
            _ => unreachable!("{held:?} is no {ty:?} with a width"),
        }
    }
}

pub(super) struct Unpacker<'a> {
    numbers: &'a [f64],
    rest: std::vec::IntoIter<Json>,
}

impl<'a> Unpacker<'a> {
    pub fn new(parcel: &'a Parcel) -> Result<Self, String> {
        let rest: Vec<Json> = match &*parcel.text {
            "" => Vec::new(),
            text => serde_json::from_str(text).map_err(|why| format!("a value: {why}"))?,
        };
        Ok(Self { numbers: &parcel.numbers, rest: rest.into_iter() })
    }

    /// Stores every row, and gives the value that follows them.
    pub fn store(mut self, registry: &mut RegistryMut) -> Result<Json, String> {
        let kinds = registry.schema.kinds();
        while !self.numbers.is_empty() {
            let [kind, id, owner] = self.take();
            let declared = kinds.get(kind as usize).ok_or("an entity of no kind")?;
            let record = EntityId::new(id as u64).and_then(|id| registry.get(id));
            let stored = match record.filter(|record| record.kind == kind as usize) {
                None => Err("id: it cannot be changed".into()),
                Some(record) if owner != f64::from(record.owner.map_or(0, PlayerId::get)) => {
                    Err("owner: only `room.setOwner` changes it".into())
                }
                Some(record) => self.fields(declared.fields(), record.fields),
            };
            stored.map_err(|why| format!("a bad {}.{why}", declared.name()))?;
        }
        Ok(self.rest.next().unwrap_or_default())
    }

    fn take<const N: usize>(&mut self) -> [f64; N] {
        let (taken, rest) = self.numbers.split_first_chunk().unwrap_or((&[f64::NAN; N], &[]));
        self.numbers = rest;
        *taken
    }

    fn floats<const N: usize>(&mut self) -> Option<[f32; N]> {
        let floats = self.take().map(|number| number as f32);
        (!floats.iter().any(|float| float.is_nan())).then_some(floats)
    }

    fn whole(&mut self) -> Option<i64> {
        let [number] = self.take();
        Some(number as i64).filter(|&it| it as f64 == number && Json::INTEGERS.contains(&it.into()))
    }

    fn fields(&mut self, declared: &[Field], held: &mut Fields) -> Result<(), String> {
        for (field, (_, held)) in declared.iter().zip(held) {
            let (ty, first) = (field.ty(), self.numbers.first().copied());
            let found = if width(ty).is_some() {
                self.flat(ty).ok_or_else(|| unfit(ty, first))
            } else if field.name() == director::FIELD {
                continue;
            } else {
                let loose = to_value::<Json>(self.rest.next().unwrap_or_default());
                ty.fit(&loose).map_err(|why| why.to_string())
            };
            *held = found.map_err(|why| format!("{}: {why}", field.name()))?;
        }
        Ok(())
    }

    fn flat(&mut self, ty: &Type) -> Option<Value> {
        Some(match ty {
            Type::Bool => Value::Bool(self.whole()? == 1),
            Type::Int(..) => Value::Int(self.whole()?.into()),
            Type::Float(_) => Value::Float(self.floats::<1>()?[0]),
            Type::Vec2(_) => Value::Vec2(self.floats()?.into()),
            Type::Vec3(_) => Value::Vec3(self.floats()?.into()),
            Type::Rotation => Value::Rotation(Quat::from_array(self.floats()?)),
            Type::Angle(_) => Value::Angle(Angle::from_radians(self.floats::<1>()?[0])),
            Type::Entity => Value::Entity(EntityId::new(self.whole()?.try_into().ok()?)?),
            Type::Player => Value::Player(PlayerId::new(self.whole()?.try_into().ok()?)?),
            Type::Enum(variants) => {
                Value::variant(variants.get(usize::try_from(self.whole()?).ok()?)?.name(), [])
            }
            Type::Option(inner) if self.whole()? == 1 => self.flat(inner)?,
            Type::Option(_) => Value::None,
            Type::Struct(declared) => {
                let field = |field: &Field| Some((field.name().into(), self.flat(field.ty())?));
                Value::Struct(declared.iter().map(field).collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }
}

/// Whatever is no number has become NaN on its way.
fn unfit(ty: &Type, first: Option<f64>) -> String {
    match (ty, first.filter(|number| !number.is_nan())) {
        (Type::Int(..), Some(number)) => format!("expected a whole number, got {number}"),
        _ => format!("expected {}", in_words(ty)),
    }
}

fn in_words(ty: &Type) -> String {
    let list = |names: Vec<&str>| names.join(", ");
    match ty {
        Type::Bool => "true or false".into(),
        Type::Int(..) => "a whole number".into(),
        Type::Vec2(_) => "{x, y}, each a number and not NaN".into(),
        Type::Vec3(_) => "{x, y, z}, each a number and not NaN".into(),
        Type::Rotation => "{x, y, z, w}, each a number and not NaN".into(),
        Type::Entity => "an entity's id".into(),
        Type::Player => "a player's id".into(),
        Type::Enum(variants) => {
            format!("one of {}", list(variants.iter().map(Variant::name).collect()))
        }
        Type::Option(inner) => format!("null or {}", in_words(inner)),
        Type::Struct(fields) => {
            format!("{{{}}}, each of its type", list(fields.iter().map(Field::name).collect()))
        }
        _ => "a number, and not NaN".into(),
    }
}
