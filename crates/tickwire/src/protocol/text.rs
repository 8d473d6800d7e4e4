//! Names and chat lines, as people type them.

use crate::limits::{MAX_CHAT_CHARS, MAX_NAME_CHARS};
use crate::{Code, Reason};

/// A player's or room's name on one line, with single spaces. It may be empty.
pub fn clean_name(name: &str) -> Result<String, Reason> {
    one_line(name, MAX_NAME_CHARS).ok_or_else(|| {
        Reason::new(Code::BadName, format!("a name may have {MAX_NAME_CHARS} characters at most"))
    })
}

pub(crate) fn clean_chat(text: &str) -> Result<String, Reason> {
    match one_line(text, MAX_CHAT_CHARS) {
        Some(line) if line.is_empty() => {
            Err(Reason::new(Code::Malformed, "the chat line is empty"))
        }
        Some(line) => Ok(line),
        None => {
            let message = format!("a chat line may have {MAX_CHAT_CHARS} characters at most");
            Err(Reason::new(Code::TooLarge, message))
        }
    }
}

fn one_line(text: &str, max_chars: usize) -> Option<String> {
    // These would reverse whatever a page shows after the text, or come along unseen in a paste.
    let unseen = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{200b}' | '\u{feff}');
    let text = text.replace(unseen, "");
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|w| !w.is_empty());
    Some(words.collect::<Vec<_>>().join(" ")).filter(|line| line.chars().count() <= max_chars)
}
