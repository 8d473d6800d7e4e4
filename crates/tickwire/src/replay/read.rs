//! Checks a replay's bytes and finds its states, without the game's rules.

use xxhash_rust::xxh64::{Xxh64, xxh64};

use super::ReplayError::{self, Damaged, Empty, NewerFormat, NotAReplay, TooLarge};
use super::format::{Header, LAST_WORD, MAGIC, Record, SEAL, VERSION};
use super::{Place, Replay};
use crate::Tick;
use crate::ids::MAX_SAFE_INTEGER;
use crate::limits::MAX_REPLAY_BYTES;
use crate::protocol::messages;
use crate::schema::Schema;
use crate::sim::{Entry, checksum_of};

pub(super) fn read(bytes: Vec<u8>) -> Result<Replay, ReplayError> {
    if bytes.len() > MAX_REPLAY_BYTES {
        return Err(TooLarge);
    }
    match bytes.strip_prefix(MAGIC).ok_or(NotAReplay)?.first() {
        Some(&VERSION) => {}
        Some(&version) if version > VERSION => return Err(NewerFormat(version)),
        Some(_) => return Err(Damaged(Tick(0))),
        None => return Err(Empty),
    }
    let trailer = bytes.strip_suffix(LAST_WORD).and_then(|rest| rest.split_last_chunk());
    let body = trailer.map_or(&bytes[..], |(body, _)| body);
    let start = body.get(MAGIC.len() + 1..).ok_or(Damaged(Tick(0)))?;
    let (header, records) = match postcard::take_from_bytes::<Header>(start) {
        Ok(read) if read.0.first_tick <= MAX_SAFE_INTEGER => read,
        Err(postcard::Error::DeserializeUnexpectedEnd) if trailer.is_none() => return Err(Empty),
        _ => return Err(Damaged(Tick(0))),
    };
    let mut replay = Replay {
        schema: Schema::from_json(header.schema).map_err(|_| Damaged(Tick(0)))?,
        code: header.code.into(),
        zone: header.zone.into(),
        began: header.began,
        states: Vec::new(),
        last_tick: Tick(header.first_tick),
        players: Vec::new(),
        ending: None,
        bytes: Vec::new(),
    };
    // After a power cut, a file can end in zeros that were never written.
    let written = body.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    let (end, sound_until) = scan(&mut replay, body, records, written)?;
    let unread = body.get(end..written).unwrap_or_default();
    let is_whole = match trailer {
        Some((body, hash)) => {
            replay.ending.is_some() && end == body.len() && *hash == hash_of(body)
        }
        // A crash can cut the trailer itself.
        None if replay.ending.take().is_some() => {
            [&hash_of(&body[..end]), LAST_WORD].concat().starts_with(unread)
        }
        None => !has_seal(unread, end),
    };
    if !is_whole {
        return Err(Damaged(sound_until));
    } else if replay.states.is_empty() {
        return Err(Empty);
    }
    replay.bytes = bytes;
    replay.bytes.truncate(end);
    Ok(replay)
}

fn hash_of(bytes: &[u8]) -> [u8; 8] {
    xxh64(bytes, 0).to_le_bytes()
}

/// Whether what looks like a last, incomplete record at this offset has a seal in it. If so, its length is wrong.
fn has_seal(bytes: &[u8], offset: usize) -> bool {
    let mut places = bytes.windows(5).zip(offset as u32..).skip(1);
    places.any(|(start, offset)| start[0] == SEAL && start[1..] == offset.to_le_bytes())
}

/// Reads the records with which `body` ends. Returns where the last whole one ends, and the last sealed tick.
fn scan(
    replay: &mut Replay,
    body: &[u8],
    mut rest: &[u8],
    written: usize,
) -> Result<(usize, Tick), ReplayError> {
    let (mut hasher, mut hashed, mut sound_until) = (Xxh64::new(0), 0, replay.last_tick);
    let mut unsealed_state = None;
    while replay.ending.is_none() {
        let offset = body.len() - rest.len();
        let (record, after) = match postcard::take_from_bytes(rest) {
            Ok(read) => read,
            Err(postcard::Error::DeserializeUnexpectedEnd) => break,
            Err(_) => return Err(Damaged(sound_until)),
        };
        let is_in_doubt = body.len() - after.len() > written;
        match record {
            Record::Seal { offset: own, checksum, hash } => {
                hasher.update(&body[std::mem::replace(&mut hashed, offset)..offset]);
                let state = unsealed_state.take();
                let is_true = own == (offset as u32).to_le_bytes()
                    && hash == hasher.digest().to_le_bytes()
                    && state.is_none_or(|(_, state)| checksum == checksum_of(state).to_le_bytes());
                match is_true {
                    true => sound_until = replay.last_tick,
                    false if is_in_doubt => break,
                    false => return Err(Damaged(sound_until)),
                }
                replay.states.extend(state.map(|(offset, _)| Place { tick: sound_until, offset }));
            }
            Record::Zero if is_in_doubt => break,
            // Many a log ends in a zero of its own, so one that ends with the file is believed.
            _ if is_in_doubt && !after.is_empty() => break,
            _ if unsealed_state.is_some() => return Err(Damaged(sound_until)),
            Record::State(state) => unsealed_state = Some((offset, state)),
            Record::Tick(log) if !replay.states.is_empty() => {
                replay.last_tick = replay.last_tick + 1;
                for entry in messages(log) {
                    if let Entry::Join { name, .. } | Entry::Arrive { name, .. } =
                        entry.map_err(|_| Damaged(sound_until))?
                    {
                        replay.players.push(name.into());
                    }
                }
            }
            Record::End(why) => replay.ending = Some(why.into()),
            Record::Zero | Record::Tick(_) => return Err(Damaged(sound_until)),
        }
        rest = after;
    }
    Ok((body.len() - rest.len(), sound_until))
}
