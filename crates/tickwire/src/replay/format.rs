//! A replay's bytes. `docs/replays.md` specifies them.

use serde::{Deserialize, Serialize};

pub(super) const MAGIC: &[u8] = b"TWRP";
pub(super) const VERSION: u8 = 1;
/// A file that was finished ends with a hash of all before, and then this.
pub(super) const LAST_WORD: &[u8] = b"TWND";
/// A seal's first byte.
pub(super) const SEAL: u8 = 2;

#[derive(Serialize, Deserialize)]
pub(super) struct Header<'a> {
    pub schema: &'a str,
    pub code: &'a str,
    /// Empty in a game without zones.
    pub zone: &'a str,
    /// In milliseconds since 1970.
    pub began: u64,
    pub first_tick: u64,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Record<'a> {
    /// Never written. After a power cut, a file can end in zeros.
    Zero,
    /// The next tick's log.
    Tick(#[serde(with = "serde_bytes")] &'a [u8]),
    /// Its own offset, by which it is found past a damaged length; the room's checksum; and a hash of the file
    /// up to this record.
    Seal { offset: [u8; 4], checksum: [u8; 8], hash: [u8; 8] },
    /// The room's state, to seek to. The first record is one.
    State(#[serde(with = "serde_bytes")] &'a [u8]),
    /// Why the recording ended.
    End(&'a str),
}
