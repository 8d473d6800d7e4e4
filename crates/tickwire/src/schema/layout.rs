//! Where a kind's fields lie in a row, and which of a row's words each audience gets.

use std::f64::consts::TAU;
use std::ops::Range;

use super::{Field, Kind, Scale, Schema, Type, Visibility, fits_word};
use crate::PlayerId;
use crate::limits::VALUE_WEIGHT;

/// The shape of one kind's rows. Word 0 of every row is its stamp; the fields follow in order.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub words: usize,
    /// What a row counts for towards a client's limit, without its blobs.
    pub weight: usize,
    /// The replicated fields.
    pub slots: Vec<Slot>,
    pub public: Section,
    pub private: Section,
    /// The owner-moved fields, as a struct.
    pub moved: Type,
    pub locator: Option<Locator>,
    pub parts: Vec<Part>,
    /// Where among the parts each angle is, and where each rotation begins.
    pub angles: Vec<usize>,
    pub rotations: Vec<usize>,
    /// The words that are no part of a smooth field.
    pub plain_words: Vec<usize>,
}

/// Where in a row the entity's position is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Locator {
    pub word: usize,
    pub axes: usize,
    scale: Option<Scale>,
}

impl Locator {
    #[inline]
    pub fn value(&self, word: i32) -> f32 {
        self.scale.map_or(f32::from_bits(word as u32), |scale| scale.value(word))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Slot {
    pub field: Field,
    pub words: Range<usize>,
    /// A field of varying length lies in the row's bytes, and its one word is that length.
    pub is_blob: bool,
}

/// One component of a smooth field.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Part {
    pub word: usize,
    /// What 1 in that word is worth, unless it holds the bits of a float.
    pub step: Option<f64>,
}

/// The part of a row that one audience gets.
#[derive(Clone, Debug, Default)]
pub(crate) struct Section {
    pub columns: Vec<Column>,
    /// Indices into the layout's slots.
    pub blobs: Vec<usize>,
}

/// A word of the row that holds `min` plus a number of `bits` bits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Column {
    pub word: usize,
    pub min: i32,
    pub bits: u32,
}

impl Layout {
    pub fn of_all(schema: &Schema) -> Vec<Self> {
        schema.kinds.iter().map(Self::new).collect()
    }

    fn new(kind: &Kind) -> Self {
        let stamp = Column { word: 0, min: 0, bits: 32 };
        let moved = kind.fields.iter().filter(|field| field.owner_moved).cloned().collect();
        let mut layout = Self {
            words: 1,
            weight: VALUE_WEIGHT,
            slots: Vec::new(),
            public: Section { columns: vec![stamp], blobs: Vec::new() },
            private: Section::default(),
            moved: Type::Struct(moved),
            locator: None,
            parts: Vec::new(),
            angles: Vec::new(),
            rotations: Vec::new(),
            plain_words: vec![0],
        };
        for field in &kind.fields {
            let section = match field.visibility {
                Visibility::Everyone => &mut layout.public,
                Visibility::Owner => &mut layout.private,
                Visibility::Server => continue,
            };
            let start = layout.words;
            let is_blob = field.ty.width().is_none();
            if is_blob {
                section.blobs.push(layout.slots.len());
                layout.words += 1;
            } else {
                add_columns(&field.ty, &mut layout.words, &mut section.columns);
            }
            let words = start..layout.words;
            if field.smooth {
                layout.add_parts(&field.ty, words.clone());
            } else {
                layout.plain_words.extend(words.clone());
            }
            if let (true, &(Type::Vec2(scale) | Type::Vec3(scale))) = (field.position, &field.ty) {
                layout.locator = Some(Locator { word: start, axes: words.len(), scale });
            }
            // A struct is a value with no word, and an owner is shown a blank for a blob that was never sent.
            let is_sent = is_blob && !field.is_owner_only();
            let blank = if is_sent { 0 } else { field.ty.weigh(&[], usize::MAX) };
            layout.weight += blank.max(VALUE_WEIGHT * words.len());
            layout.slots.push(Slot { field: field.clone(), words, is_blob });
        }
        layout
    }

    fn add_parts(&mut self, ty: &Type, words: Range<usize>) {
        let step = match ty {
            Type::Float(scale) | Type::Vec2(scale) | Type::Vec3(scale) => scale.map(|s| s.step),
            Type::Angle(steps) => {
                self.angles.push(self.parts.len());
                Some(TAU / f64::from(*steps))
            }
            _ => {
                self.rotations.push(self.parts.len());
                Some(Scale::ROTATION.step)
            }
        };
        self.parts.extend(words.map(|word| Part { word, step }));
    }
}

impl Section {
    pub fn is_empty(&self) -> bool {
        self.columns.is_empty() && self.blobs.is_empty()
    }
}

fn add_columns(ty: &Type, next_word: &mut usize, columns: &mut Vec<Column>) {
    const ANY: (i128, i128) = (0, u32::MAX as i128);
    let steps = |scale: &Scale| (i128::from(scale.min), i128::from(scale.max));
    let (min, max) = match ty {
        Type::Struct(fields) => {
            return fields.iter().for_each(|field| add_columns(&field.ty, next_word, columns));
        }
        Type::Bool => (0, 1),
        &Type::Int(min, max) if fits_word(min, max) => (min, max),
        Type::Float(Some(scale)) | Type::Vec2(Some(scale)) | Type::Vec3(Some(scale)) => {
            steps(scale)
        }
        Type::Rotation => steps(&Scale::ROTATION),
        Type::Angle(steps) => (0, i128::from(*steps) - 1),
        Type::Player => (0, i128::from(PlayerId::MAX)),
        Type::Enum(variants) => (0, variants.len() as i128 - 1),
        _ => ANY,
    };
    let bits = ((max - min) as u32).max(1).ilog2() + 1;
    for _ in 0..ty.width().expect("only types of fixed width have columns") {
        columns.push(Column { word: *next_word, min: min as i32, bits });
        *next_word += 1;
    }
}
