//! `tickwire new`. The templates' game is named `starter`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use heck::ToKebabCase;

/// A game's name may have 64.
const LONGEST_NAME_BYTES: usize = 48;

#[derive(clap::Args)]
pub struct Options {
    /// A new or empty folder, after which the game is named
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The language of its rules
    #[arg(long, default_value = "js")]
    lang: Language,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    Js,
    Rust,
}

macro_rules! template {
    ($path:literal, $name:expr) => {
        include_str!(concat!("../templates/", $path)).replace("starter", $name)
    };
}

pub fn run(Options { folder, lang }: &Options) -> Result<()> {
    let is_free = folder.read_dir().map_or(!folder.exists(), |entries| {
        entries.flatten().all(|entry| entry.file_name() == ".git")
    });
    ensure!(is_free, "{} is in use; name a new or empty folder", folder.display());
    let name = &name_of(folder)?;
    let (rules, own, next) = match lang {
        Language::Js => ("rules.js", in_javascript(name), "tickwire serve --game . --watch"),
        Language::Rust => {
            ("rules.wasm", in_rust(name), "cargo run -- build --target web\n  cargo run -- serve")
        }
    };
    let page = [
        ("public/index.html", template!("page/index.html", name)),
        ("public/game.js", template!("page/game.js", name).replace("rules.js", rules)),
        ("public/draw.js", template!("page/draw.js", name)),
    ];
    for (path, content) in own.into_iter().chain(page) {
        let file = folder.join(path);
        let written = fs::create_dir_all(file.parent().unwrap_or(folder))
            .and_then(|()| fs::write(&file, content));
        written.with_context(|| format!("cannot write {}", file.display()))?;
    }
    println!("Wrote the game `{name}`. To play it, run this in {}:\n\n  {next}", folder.display());
    Ok(())
}

fn name_of(folder: &Path) -> Result<String> {
    let whole = std::path::absolute(folder)?;
    let mut name = whole.file_name().unwrap_or_default().to_string_lossy().to_kebab_case();
    name.truncate(name.floor_char_boundary(LONGEST_NAME_BYTES));
    ensure!(
        !name.is_empty(),
        "the game is named after its folder, so that needs a letter or a digit"
    );
    Ok(name)
}

fn in_javascript(name: &str) -> Vec<(&'static str, String)> {
    vec![
        ("README.md", template!("js/README.md", name)),
        ("rules.js", template!("js/rules.js", name)),
        ("rules.test.js", template!("js/rules.test.js", name)),
        ("jsconfig.json", template!("js/jsconfig.json.in", name)),
        ("types/globals.d.ts", template!("js/globals.d.ts.in", name)),
        ("types/rules.d.ts", tickwire_web::RULES_TYPES.into()),
        ("types/testing.d.ts", tickwire_quickjs::TESTING_TYPES.into()),
        (".gitignore", "/tickwire-data\n".into()),
    ]
}

fn in_rust(name: &str) -> Vec<(&'static str, String)> {
    // A folder may be named as no crate can: `2048`, `loop`, `test` or `tickwire`.
    let package = format!("game-{name}");
    let dependencies = ["tickwire", "tickwire-cli"].map(dependency).join("\n");
    vec![
        ("README.md", template!("rust/README.md", name)),
        (
            "Cargo.toml",
            template!("rust/Cargo.toml.in", &package).replace("DEPENDENCIES", &dependencies),
        ),
        ("src/lib.rs", template!("rust/lib.rs", name)),
        ("src/main.rs", template!("rust/main.rs", &package.replace('-', "_"))),
        (".gitignore", "/target\n/tickwire-data\n/public/rules.wasm\n".into()),
    ]
}

/// On the source that this program was built from, if that is still there, and otherwise on its release.
fn dependency(name: &str) -> String {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(name);
    // JSON's strings are TOML's too.
    let place = match source.to_str().filter(|_| source.join("Cargo.toml").exists()) {
        Some(path) => format!("path = {}", serde_json::json!(path)),
        None => format!("version = \"{}\"", env!("CARGO_PKG_VERSION")),
    };
    format!("{name} = {{ {place}, default-features = false }}")
}
