//! Rules in JavaScript. What a room offers them is tested in that language, in `tests/javascript`.

mod faults;
mod folders;
mod handlers;
mod migrations;
mod reuse;
mod scenarios;
mod serving;
mod stored;

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use tickwire_quickjs::{Game, Origin};

const IMPORT: &str = r#"import { defineGame, defineServer } from "/tickwire/rules.js";"#;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/javascript").join(name)
}

/// A `rules.js` with `more` on its third line.
fn rules(more: &str) -> String {
    format!(
        "{IMPORT}\nexport default defineGame({{ name: 'g', kinds: {{ Hero: {{ hp: 'int', at: 'vec2', tags: 'string[]' }} }},\n{more} }});"
    )
}

fn folder(files: &[(&str, impl AsRef<[u8]>)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (path, content) in files {
        let file = folder.path().join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, content).unwrap();
    }
    folder
}

fn load(folder: &Path) -> Result<Game, String> {
    Game::load(Origin::Folder(folder.into())).map_err(|why| format!("{why:#}"))
}

#[track_caller]
fn assert_says(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{parts:?} is not in: {text}");
}
