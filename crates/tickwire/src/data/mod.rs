//! Values as 32-bit words. Rust types and run-time values both go through [`Sink`] and [`Source`],
//! so a derived game and one declared at run time give the same bytes.

#![allow(missing_docs, reason = "what only derived code calls is hidden from the docs")]

mod bytes;
mod conform;
mod hints;
mod json;
mod net;
mod payload;
mod row;
pub mod shape;
mod sheet;
pub(crate) mod smooth;
mod snapshot;
mod value;
mod value_words;
mod words;

pub(crate) use bytes::{ByteSink, ByteSource, unzigzag, zigzag};
pub(crate) use conform::Fit;
pub use conform::Mismatch;
pub use hints::Hints;
pub use json::Json;
pub(crate) use net::exact_bytes;
pub use net::{Entity, Net, blank, describe};
pub use payload::Payload;
pub(crate) use row::{Row, RowRef, Stamp};
pub use row::{RowReader, RowSink};
pub(crate) use sheet::{LANES, Lanes, Sheet, Track, block_and_lane, lanes_of};
pub(crate) use snapshot::{Item, Snapshot};
pub use value::Value;
pub(crate) use value_words::{read_fields, write_fields};
pub(crate) use words::{Precision, WordSource};
pub use words::{Sink, Source};
