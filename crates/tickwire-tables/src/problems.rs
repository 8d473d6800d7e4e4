//! Mistakes, each with its place as Excel shows it.

use std::fmt;

use crate::limits::MAX_LISTED_PROBLEMS;

/// Everything that is wrong with some tables. It prints as one line for each.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Problems {
    lines: Vec<String>,
    unlisted: usize,
}

/// A sheet's file and name.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub file: String,
    pub sheet: String,
}

/// A cell's row and column, from 0.
#[derive(Clone, Copy)]
pub(crate) struct At(pub u32, pub u32);

impl Problems {
    pub(crate) fn add(&mut self, place: impl fmt::Display, message: impl fmt::Display) {
        if self.lines.len() < MAX_LISTED_PROBLEMS {
            self.lines.push(format!("{place}: {message}"));
        } else {
            self.unlisted += 1;
        }
    }

    pub(crate) fn add_at(&mut self, source: &Source, at: At, message: impl fmt::Display) {
        self.add(format_args!("{source}, cell {at}"), message);
    }

    pub(crate) fn one(place: impl fmt::Display, message: impl fmt::Display) -> Self {
        let mut problems = Self::default();
        problems.add(place, message);
        problems
    }

    pub(crate) fn or<T>(self, sound: T) -> Result<T, Self> {
        if self.lines.is_empty() { Ok(sound) } else { Err(self) }
    }
}

/// A user's text as a message shows it: on one line, and not too long.
pub(crate) fn quoted(text: &str) -> String {
    let shown: String = text.chars().take(60).collect();
    format!("{shown:?}{}", if shown.len() < text.len() { "..." } else { "" })
}

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.lines.join("\n"))?;
        match self.unlisted {
            0 => Ok(()),
            more => write!(f, "\nand {more} more"),
        }
    }
}

impl fmt::Debug for Problems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Problems {}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, sheet {}", self.file, self.sheet)
    }
}

impl fmt::Display for At {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letters = std::iter::successors(Some(self.1), |column| (column / 26).checked_sub(1));
        let letters: Vec<_> =
            letters.map(|column| char::from(b'A' + (column % 26) as u8)).collect();
        write!(f, "{}{}", letters.iter().rev().collect::<String>(), u64::from(self.0) + 1)
    }
}
