//! The change to a string, list, map or option, as splices of its bytes.

use super::bits::{BitReader, BitWriter};
use crate::Code;

/// Equal bytes that are worth ending one splice and beginning another for.
const MIN_KEPT: usize = 3;

/// Sets the common end aside, and compares the rest position by position. That is short for an
/// append, for edits in place, and for one insertion or removal anywhere.
pub(super) fn write(old: &[u8], new: &[u8], out: &mut BitWriter) {
    let common_end = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
    let (old, new) = (&old[..old.len() - common_end], &new[..new.len() - common_end]);
    let aligned = old.len().min(new.len());
    let mut done = 0;
    loop {
        let start = (done..aligned).find(|&at| old[at] != new[at]).unwrap_or(aligned);
        let agrees = |&at: &usize| old[at..at + MIN_KEPT] == new[at..at + MIN_KEPT];
        let end = (start..aligned.saturating_sub(MIN_KEPT)).find(agrees);
        out.number((start - done) as u64, 2);
        out.number((end.unwrap_or(old.len()) - start) as u64, 0);
        out.bytes(&new[start..end.unwrap_or(new.len())]);
        out.flag(end.is_some());
        match end {
            Some(end) => done = end,
            None => return,
        }
    }
}

pub(super) fn apply(mut old: &[u8], input: &mut BitReader) -> Result<Vec<u8>, Code> {
    let mut new = Vec::with_capacity(old.len());
    loop {
        let (kept, rest) = old.split_at(input.count(2, old.len())?);
        old = &rest[input.count(0, rest.len())?..];
        new.extend_from_slice(kept);
        input.bytes(&mut new)?;
        if !input.flag() {
            new.extend_from_slice(old);
            new.shrink_to(2 * new.len());
            return Ok(new);
        }
    }
}
