//! Writes tables to a folder.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use crate::{Audience, Tables, types};

impl Tables {
    /// Writes `<sheet>.json` for each table, and their types as `tables.rs`, `tables.ts` and `Tables.cs`.
    ///
    /// No file is replaced until all are written, and one that would not change is not touched. The
    /// file of a table that is not for this audience is removed.
    pub fn export(&self, folder: impl AsRef<Path>, audience: Audience) -> io::Result<()> {
        let folder = folder.as_ref();
        fs::create_dir_all(folder)?;
        let staging = tempfile::Builder::new().prefix(".tables").tempdir_in(folder)?;
        let data =
            self.iter().map(|table| (format!("{}.json", table.name()), table.to_json(audience)));
        let types = types::files(self, audience).map(|(name, text)| (name.into(), Some(text)));
        let (mut changed, mut withheld) = (Vec::new(), Vec::new());
        for (name, text) in data.chain(types) {
            let earlier = match fs::read(folder.join(&name)) {
                Err(error) if error.kind() == ErrorKind::NotFound => None,
                Err(error) => return Err(io::Error::new(error.kind(), format!("{name}: {error}"))),
                Ok(earlier) => Some(earlier),
            };
            match text {
                _ if text.as_ref().map(String::as_bytes) == earlier.as_deref() => {}
                Some(text) => {
                    fs::write(staging.path().join(&name), text)?;
                    changed.push(name);
                }
                None => withheld.push(name),
            }
        }
        changed
            .iter()
            .try_for_each(|name| fs::rename(staging.path().join(name), folder.join(name)))?;
        withheld.iter().try_for_each(|name| fs::remove_file(folder.join(name)))
    }
}
