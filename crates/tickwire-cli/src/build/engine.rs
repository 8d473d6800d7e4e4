//! The add-on for Godot and the package for Unity: their scripts, and a native library with the game's rules.
//!
//! The library is a package of one line, which is written into the target folder. So a game depends on neither engine.

use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result, bail};
use cargo_metadata::camino::Utf8Path;
use cargo_metadata::{Metadata, MetadataCommand};
use serde_json::json;
use walkdir::WalkDir;

#[derive(Default, PartialEq, clap::Args)]
#[group(skip)]
pub struct Options {
    /// Build in no Rust rules, for a game whose rules are in GDScript or C#
    #[arg(long, conflicts_with = "package")]
    stock: bool,
    /// Build quickly, and not for release
    #[arg(long)]
    debug: bool,
    /// Rust's name for another platform, such as x86_64-pc-windows-gnu [default: this one]
    #[arg(long, value_name = "TRIPLE")]
    platform: Option<String>,
    /// Leave out the dedicated server, for a smaller library
    #[arg(long)]
    no_server: bool,
}

/// Folders are from the root of Tickwire's source.
pub struct Engine {
    name: &'static str,
    binding: &'static str,
    binding_folder: &'static str,
    /// What the binding's `export!` needs, as lines of a manifest.
    dependencies: &'static str,
    scripts: &'static str,
    out: &'static str,
    /// Given the system, the processor and the usual name of its file.
    library: fn(&str, &str, &str) -> String,
    /// Whether the engine knows each file by the GUID in a `.meta` file beside it.
    has_metas: bool,
}

pub const GODOT: Engine = Engine {
    name: "godot",
    binding: "tickwire-godot",
    binding_folder: "clients/godot",
    dependencies: "godot = { version = \"0.5\", default-features = false }\n",
    scripts: "clients/godot/addons/tickwire",
    out: "addons/tickwire",
    // An export for macOS puts both processors' libraries in one folder.
    library: |system, processor, file| {
        let file = file.replace(".dylib", &format!(".{processor}.dylib"));
        format!("bin/{system}-{processor}/{file}")
    },
    has_metas: false,
};

pub const UNITY: Engine = Engine {
    name: "unity",
    binding: "tickwire-native",
    binding_folder: "crates/tickwire-native",
    dependencies: "",
    scripts: "clients/unity/com.tickwire.client",
    out: "Packages/com.tickwire.client",
    library: |system, processor, file| format!("Runtime/Plugins/{system}/{processor}/{file}"),
    has_metas: true,
};

pub fn run(
    engine: &Engine,
    package: Option<&str>,
    out: Option<&Path>,
    options: &Options,
) -> Result<()> {
    const WHERE: &str =
        "run this in your game's Cargo package, or with --stock in Tickwire's source";
    let library = library_path(engine, options.platform.as_deref())?;
    let metadata = MetadataCommand::new().exec().context(WHERE)?;
    let client = metadata
        .packages
        .iter()
        .find(|package| package.name == "tickwire-client")
        .context(WHERE)?;
    let source =
        client.manifest_path.ancestors().nth(3).filter(|root| root.join(engine.scripts).is_dir());
    let source = source.context(
        "depend on Tickwire by its path or its git address, which have the add-on's scripts",
    )?;

    let mut cargo = super::cargo();
    cargo.args([
        "build",
        "--manifest-path",
        &write_package(engine, source, &metadata, package, options)?,
    ]);
    cargo.args(["--target-dir", metadata.target_directory.as_str()]);
    cargo.args((!options.debug).then_some("--release"));
    cargo.args(options.platform.iter().flat_map(|platform| ["--target", platform]));
    let built = super::compile(cargo, &["so", "dll", "dylib"]).context(
        "cannot build the library (if TICKWIRE_RULES is missing, add `tickwire_cli::export!(YourGame);` to lib.rs)",
    )?;

    let (out, scripts) = (out.unwrap_or(engine.out.as_ref()), source.join(engine.scripts));
    let write = |file: &Path, bytes: &[u8]| {
        replace(&out.join(file), bytes)?;
        if engine.has_metas { write_metas(out, file) } else { Ok(()) }
    };
    for entry in WalkDir::new(&scripts) {
        let entry = entry?;
        if entry.file_type().is_file() {
            write(entry.path().strip_prefix(&scripts)?, &fs::read(entry.path())?)?;
        }
    }
    for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
        write(licence.as_ref(), &fs::read(source.join(licence))?)?;
    }
    write(library.as_ref(), &built)?;
    println!("Wrote {}, with {library} ({} MB)", out.display(), built.len().div_ceil(1_000_000));
    Ok(())
}

/// Gives a file of the package, and each folder above it, a `.meta` file if it has none.
fn write_metas(package: &Path, file: &Path) -> Result<()> {
    for asset in file.ancestors() {
        let parts: Vec<_> = asset.iter().map(|part| part.to_string_lossy()).collect();
        let (path, is_folder) = (parts.join("/"), asset != file);
        let meta = package.join(format!("{path}.meta"));
        // Unity skips a folder that ends in `~`, but imports a sample's files with their GUIDs.
        let is_skipped = is_folder && parts.iter().any(|part| part.ends_with('~'));
        if path.is_empty() || is_skipped || meta.exists() {
            continue;
        }
        // Unity fills in the settings that are left out.
        let importer = match asset.extension().and_then(|it| it.to_str()) {
            _ if is_folder => "folderAsset: yes\n",
            Some("so" | "dll" | "dylib") => "PluginImporter:\n  serializedVersion: 2\n",
            _ => "",
        };
        let text = format!("fileFormatVersion: 2\nguid: {:032x}\n{importer}", guid(&path));
        replace(&meta, text.as_bytes())?;
    }
    Ok(())
}

/// FNV-1a. Games' prefabs hold these, so neither the function nor a script's path may change.
fn guid(path: &str) -> u128 {
    const BASIS: u128 = 0x6c62_272e_07bb_0142_62b8_2175_6295_c58d;
    const PRIME: u128 = (1 << 88) + 0x13b;
    format!("com.tickwire.client/{path}")
        .bytes()
        .fold(BASIS, |hash, byte| (hash ^ u128::from(byte)).wrapping_mul(PRIME))
}

/// An editor may have the old library loaded, and would crash if it were written over.
fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    let write = || {
        fs::create_dir_all(folder)?;
        if path.exists() {
            fs::remove_file(path)?;
        }
        fs::write(path, bytes)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

fn library_path(engine: &Engine, platform: Option<&str>) -> Result<String> {
    let here = format!("{}-{}", env::consts::ARCH, env::consts::OS);
    let platform = platform.unwrap_or(&here);
    let has = |word| platform.split('-').any(|part| part == word);
    let (system, file) = match () {
        () if has("windows") => ("windows", "tickwire.dll"),
        () if has("darwin") || has("macos") => ("macos", "libtickwire.dylib"),
        () if has("linux") && !has("android") => ("linux", "libtickwire.so"),
        () => bail!("`{platform}` is not supported; Linux, Windows and macOS are"),
    };
    let processor = match () {
        () if has("x86_64") => "x86_64",
        () if has("aarch64") => "arm64",
        () => bail!("`{platform}` is not supported; x86_64 and aarch64 are"),
    };
    Ok((engine.library)(system, processor, file))
}

/// Returns the path of its manifest.
fn write_package(
    engine: &Engine,
    source: &Utf8Path,
    metadata: &Metadata,
    package: Option<&str>,
    options: &Options,
) -> Result<String> {
    let Engine { name, binding, binding_folder, .. } = engine;
    // A JSON string is a TOML string too.
    let features = if options.no_server { json!(["webrtc"]) } else { json!(["server", "webrtc"]) };
    let path = json!(source.join(binding_folder));
    let mut dependencies = format!(
        "binding = {{ package = \"{binding}\", path = {path}, default-features = false, features = {features} }}\n"
    );
    dependencies += engine.dependencies;
    let rules = if options.stock {
        "&[]"
    } else {
        let game = super::game(metadata, package)?;
        let path = json!(game.manifest_path.parent());
        dependencies += &format!("game = {{ package = {}, path = {path} }}\n", json!(game.name));
        "game::TICKWIRE_RULES"
    };
    let manifest = format!(
        "[package]\nname = \"tickwire-for-{name}\"\nedition = \"2024\"\n\n\
         [lib]\npath = \"lib.rs\"\ncrate-type = [\"cdylib\"]\n\n\
         [dependencies]\n{dependencies}\n\
         [profile.dev]\nopt-level = 1\ndebug = \"line-tables-only\"\n\n\
         [profile.dev.package.\"*\"]\ndebug = false\n\n\
         [profile.dev.package.argon2]\nopt-level = 3\n\n\
         [profile.release]\nlto = \"thin\"\nstrip = true\n\n\
         [workspace]\n"
    );
    let folder = metadata.target_directory.join(format!("tickwire-for-{name}"));
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("Cargo.toml"), manifest)?;
    // Its time of change is what cargo goes by.
    let code = format!("binding::export!({rules});\n");
    if fs::read_to_string(folder.join("lib.rs")).ok().as_ref() != Some(&code) {
        fs::write(folder.join("lib.rs"), code)?;
    }
    // The rules must be built with the versions that their server is.
    fs::copy(metadata.workspace_root.join("Cargo.lock"), folder.join("Cargo.lock"))?;
    Ok(folder.join("Cargo.toml").into())
}
