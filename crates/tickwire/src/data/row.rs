//! An entity as clients know it: integer columns, and bytes for the fields that vary in length.

use super::{ByteSink, ByteSource, Hints, Net, Precision, Sink, Value, WordSource};
use crate::PlayerId;
use crate::schema::{Field, Layout, Slot, Type};

/// What the engine replicates about an entity besides its fields, in word 0 of its row.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Stamp {
    pub owner: Option<PlayerId>,
    /// A wrapping count. Clients do not glide across a change of it.
    pub teleports: u8,
}

impl Stamp {
    #[inline]
    pub fn to_word(self) -> i32 {
        (self.owner.map_or(0, PlayerId::get) << 8 | u32::from(self.teleports)) as i32
    }

    #[inline]
    pub fn from_word(word: i32) -> Self {
        Self { owner: PlayerId::new(word as u32 >> 8), teleports: word as u8 }
    }
}

/// Takes an entity's replicated fields, in order.
pub trait RowSink: Sink + Sized {
    /// Takes a field that varies in length. Its one word is that length.
    fn blob(&mut self, write: impl FnOnce(&mut ByteSink));

    #[inline(always)]
    fn field<T: Net>(&mut self, value: &T, hints: &Hints) {
        if T::FIXED_WIDTH {
            value.write_words(hints, self);
        } else {
            self.blob(|sink| value.write_words(hints, sink));
        }
    }

    fn value(&mut self, value: &Value, ty: &Type) {
        if ty.width().is_some() {
            value.write(ty, self);
        } else {
            self.blob(|sink| value.write(ty, sink));
        }
    }
}

/// A row that can be written again and again without allocating.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Row {
    pub words: Vec<i32>,
    pub bytes: Vec<u8>,
}

impl Row {
    #[inline]
    pub fn begin(&mut self, stamp: Stamp) {
        self.words.clear();
        self.bytes.clear();
        self.words.push(stamp.to_word());
    }

    #[inline]
    pub fn as_ref(&self) -> RowRef<'_> {
        RowRef { words: &self.words, bytes: &self.bytes }
    }

    pub fn copy_from(&mut self, row: RowRef) {
        self.words.clear();
        copy_words(row.words, &mut self.words);
        if self.bytes.len() + row.bytes.len() > 0 {
            row.bytes.clone_into(&mut self.bytes);
        }
    }
}

/// A row has a few words, and wasm without bulk memory copies a slice through a call to a general loop.
#[inline]
pub(super) fn copy_words(from: &[i32], to: &mut Vec<i32>) {
    from.iter().for_each(|&word| to.push(word));
}

impl Sink for Row {
    #[inline]
    fn precision(&self) -> Precision {
        Precision::Wire
    }

    #[inline]
    fn word(&mut self, word: i32) {
        self.words.push(word);
    }

    fn raw_text(&mut self, _: &str) {
        unreachable!("text goes into a blob");
    }

    #[inline]
    fn clamped(&mut self) {}
}

impl RowSink for Row {
    #[inline]
    fn blob(&mut self, write: impl FnOnce(&mut ByteSink)) {
        let start = self.bytes.len();
        write(&mut ByteSink::new(&mut self.bytes, Precision::Wire));
        self.words.push((self.bytes.len() - start) as i32);
    }
}

/// A borrowed row, or one field of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RowRef<'a> {
    pub words: &'a [i32],
    pub bytes: &'a [u8],
}

impl PartialEq for RowRef<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.words.iter().eq(other.words) && self.has_bytes_of(*other)
    }
}

impl<'a> RowRef<'a> {
    #[inline]
    pub fn stamp(self) -> Stamp {
        Stamp::from_word(self.words[0])
    }

    /// Most rows have no bytes. Comparing slices calls `memcmp`, which with AVX-512 takes a slow path
    /// for the dangling address of an empty one.
    #[inline]
    pub fn has_bytes_of(self, other: RowRef) -> bool {
        self.bytes.len() + other.bytes.len() == 0 || self.bytes == other.bytes
    }

    /// Each replicated field's value, with the smooth ones made of `parts`.
    pub fn drawn_values<'l>(
        self,
        layout: &'l Layout,
        parts: &[f32],
    ) -> impl Iterator<Item = (&'l Field, Value)> {
        let parts = parts.iter().map(|part| part.to_bits() as i32);
        let mut drawn = WordSource::new(parts, Precision::Exact);
        self.fields(layout).map(move |(slot, part)| {
            let Slot { field, .. } = slot;
            (
                field,
                if field.smooth { Value::read(&field.ty, &mut drawn) } else { part.value(slot) },
            )
        })
    }

    /// Each replicated field with its part of the row.
    #[inline]
    pub fn fields<'l>(self, layout: &'l Layout) -> impl Iterator<Item = (&'l Slot, RowRef<'a>)> {
        let mut rest = self.bytes;
        layout.slots.iter().map(move |slot| {
            let words = &self.words[slot.words.clone()];
            let bytes;
            (bytes, rest) = rest.split_at(if slot.is_blob { words[0] as usize } else { 0 });
            (slot, RowRef { words, bytes })
        })
    }

    /// The value of one field, given its part of the row.
    pub fn value(self, slot: &Slot) -> Value {
        if slot.is_blob {
            Value::read(&slot.field.ty, &mut ByteSource::new(self.bytes, Precision::Wire))
        } else {
            let words = self.words.iter().copied();
            Value::read(&slot.field.ty, &mut WordSource::new(words, Precision::Wire))
        }
    }
}

/// Reads a row's fields in order, into Rust types.
pub struct RowReader<'a> {
    words: std::slice::Iter<'a, i32>,
    bytes: &'a [u8],
    /// The components of the smooth fields as they are drawn, which replace the row's own.
    drawn: Option<std::slice::Iter<'a, f32>>,
}

impl<'a> RowReader<'a> {
    pub(crate) fn new(row: RowRef<'a>, drawn: Option<&'a [f32]>) -> Self {
        Self { words: row.words[1..].iter(), bytes: row.bytes, drawn: drawn.map(<[f32]>::iter) }
    }

    #[inline]
    pub fn field<T: Net>(&mut self, hints: &Hints) -> T {
        if !T::FIXED_WIDTH {
            let length = self.words.next().map_or(0, |&length| length as usize);
            let (blob, rest) = self.bytes.split_at(length);
            self.bytes = rest;
            return T::read_words(hints, &mut ByteSource::new(blob, Precision::Wire));
        }
        let words = self.words.by_ref().copied();
        let sent = T::read_words(hints, &mut WordSource::new(words, Precision::Wire));
        match &mut self.drawn {
            Some(drawn) if hints.smooth => {
                let words = drawn.map(|part| part.to_bits() as i32);
                T::read_words(hints, &mut WordSource::new(words, Precision::Exact))
            }
            _ => sent,
        }
    }
}
