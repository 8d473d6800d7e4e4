//! The codes by which players find a room.

use tickwire::Code;

use crate::secrets::random;

/// With no vowels a code spells no word, and 0, 1, L and Y are too easily misread.
const LETTERS: &[u8] = b"BCDFGHJKMNPQRSTVWXZ23456789";
/// Of a room that the server runs, and of one that a player hosts. The length says which a code is for.
pub(crate) const SERVED_LENGTH: usize = 5;
pub(crate) const HOSTED_LENGTH: usize = 8;

pub(crate) fn any(length: usize) -> String {
    (0..length).map(|_| char::from(LETTERS[random() as usize % LETTERS.len()])).collect()
}

pub(crate) fn unused(length: usize, is_used: impl Fn(&str) -> bool) -> Result<String, Code> {
    let codes = std::iter::repeat_with(|| any(length));
    codes.take(100).find(|code| !is_used(code)).ok_or(Code::ServerFull)
}

/// A code as people type it, perhaps on a keyboard that gives full-width letters.
pub(crate) fn plain(typed: &str) -> String {
    let narrow = |c: char| match c {
        '\u{ff01}'..='\u{ff5e}' => char::from((c as u32 - 0xfee0) as u8),
        _ => c,
    };
    let letters = typed.chars().map(narrow).filter(|c| c.is_alphanumeric());
    letters.map(|c| c.to_ascii_uppercase()).collect()
}

/// What makes two rooms' names the same.
pub(crate) fn name_key(game: &str, room: &str) -> (String, String) {
    (game.into(), room.to_lowercase())
}
