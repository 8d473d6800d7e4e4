//! Writes rooms' replays, on a thread of its own, so that no tick waits for a disk.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::mpsc::{self, Sender};

use jiff::Timestamp;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use tickwire::engine::Label;

use crate::ServeError;
use crate::limits::MAX_UNWRITTEN_REPLAY_BYTES;

const UNSAFE_IN_A_NAME: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
/// Of a zone's name, once it is encoded. File systems take 255 bytes in all.
const ZONE_LETTERS: usize = 96;

#[derive(Clone)]
pub(crate) struct Archive {
    folder: Arc<Path>,
    pieces: Sender<Piece>,
    unwritten: Arc<AtomicUsize>,
}

/// One room's file. It is opened for each piece, so ten thousand rooms take no descriptors.
pub(crate) struct Reel {
    archive: Archive,
    file: Arc<Target>,
    has_begun: bool,
}

struct Target {
    path: PathBuf,
    /// Nothing may follow a piece that was lost. The file is then one that was cut off, and still plays.
    has_failed: AtomicBool,
}

struct Piece {
    file: Arc<Target>,
    bytes: Vec<u8>,
    is_first: bool,
}

/// Makes the folder, and finds out now whether it can be written.
pub(crate) fn prepare(folder: &Path) -> Result<(), ServeError> {
    let tried = fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
    tried.map(drop).map_err(|error| ServeError::Folder(folder.into(), error))
}

impl Archive {
    /// With the work of its thread, which ends when every clone is gone.
    pub fn new(folder: &Path) -> (Self, impl FnOnce() + use<>) {
        let ((pieces, queue), unwritten) =
            (mpsc::channel::<Piece>(), Arc::<AtomicUsize>::default());
        let archive = Self { folder: folder.into(), pieces, unwritten: unwritten.clone() };
        let work = move || {
            for piece in queue {
                piece.write().unwrap_or_else(|error| piece.file.fail(&error.to_string()));
                unwritten.fetch_sub(piece.bytes.len(), Relaxed);
            }
        };
        (archive, work)
    }

    pub fn reel(&self, game: &str, label: &Label, now: Timestamp) -> Reel {
        let zone = label.zone.as_ref().map(|zone| format!("-{:.ZONE_LETTERS$}", encoded(zone)));
        let (time, code, zone) =
            (now.strftime("%Y%m%d-%H%M%S%.3f"), &label.code, zone.unwrap_or_default());
        let path = self.folder.join(format!("{}-{time}-{code}{zone}.twreplay", encoded(game)));
        Reel {
            archive: self.clone(),
            file: Target { path, has_failed: false.into() }.into(),
            has_begun: false,
        }
    }
}

fn encoded(name: &str) -> String {
    utf8_percent_encode(name, UNSAFE_IN_A_NAME).to_string()
}

impl Reel {
    pub fn append(&mut self, bytes: Vec<u8>) {
        if bytes.is_empty() {
            return;
        }
        let Archive { pieces, unwritten, .. } = &self.archive;
        if unwritten.load(Relaxed) > MAX_UNWRITTEN_REPLAY_BYTES {
            return self.file.fail("the disk is too slow");
        }
        unwritten.fetch_add(bytes.len(), Relaxed);
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        pieces
            .send(Piece { file: self.file.clone(), bytes, is_first })
            .expect("the thread outlives this");
    }
}

impl Piece {
    fn write(&self) -> io::Result<()> {
        if self.file.has_failed.load(Relaxed) {
            return Ok(());
        }
        File::options()
            .append(true)
            .create_new(self.is_first)
            .open(&self.file.path)?
            .write_all(&self.bytes)
    }
}

impl Target {
    fn fail(&self, why: &str) {
        if !self.has_failed.swap(true, Relaxed) {
            tracing::error!("stopped recording {}: {why}", self.path.display());
        }
    }
}
