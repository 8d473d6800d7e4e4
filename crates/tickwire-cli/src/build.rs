//! `tickwire build`.

use std::collections::BTreeSet;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::{Message, Metadata, MetadataCommand};

const TARGET: &str = "wasm32-unknown-unknown";
const PROFILE: &[&str] = &[
    "inherits='release'",
    "opt-level=3",
    "lto=true",
    "codegen-units=1",
    "panic='abort'",
    "strip=true",
];

#[derive(clap::Args)]
pub struct Options {
    /// The client to build for
    #[arg(long)]
    target: Target,
    /// The package whose library calls `export!` [default: the one in this folder]
    #[arg(long, short)]
    package: Option<String>,
    /// Where to write the module
    #[arg(long, value_name = "FILE", default_value = "public/rules.wasm")]
    out: PathBuf,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Target {
    Web,
}

pub fn run(Options { target: Target::Web, package, out }: &Options) -> Result<()> {
    let platform = ["--filter-platform".to_owned(), TARGET.to_owned()];
    let metadata = MetadataCommand::new().other_options(platform).exec();
    let metadata = metadata.context("run this in your game's Cargo package")?;
    let package = match (package, metadata.root_package()) {
        (Some(name), _) => name.as_str(),
        (None, Some(root)) => root.name.as_str(),
        (None, None) => bail!("this is a workspace; name the game's package with --package"),
    };
    let module = fs::read(compile(package, &metadata)?)?;
    let export = b"tickwire_init";
    ensure!(
        module.windows(export.len()).any(|bytes| bytes == export),
        "`{package}` exports no client; add `tickwire_cli::export!(YourGame);` to its lib.rs"
    );
    let written =
        fs::create_dir_all(out.parent().unwrap_or(out)).and_then(|()| fs::write(out, &module));
    written.with_context(|| format!("cannot write {}", out.display()))?;
    println!("Wrote {} ({} kB)", out.display(), module.len().div_ceil(1000));
    Ok(())
}

fn compile(package: &str, metadata: &Metadata) -> Result<PathBuf> {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args([
        "rustc",
        "--lib",
        "--crate-type",
        "cdylib",
        "--package",
        package,
        "--target",
        TARGET,
    ]);
    cargo.args(["--profile", "tickwire-web", "--message-format", "json-render-diagnostics"]);
    cargo.args(PROFILE.iter().map(|setting| format!("--config=profile.tickwire-web.{setting}")));

    let sysroot = sysroot()?;
    let mut flags = path_remappings(metadata, &sysroot);
    if sysroot.join("lib/rustlib/src/rust/library").is_dir() {
        // The ready-made standard library uses wasm features that older browsers lack.
        cargo.env("RUSTC_BOOTSTRAP", "1").arg("-Zbuild-std=std,panic_abort");
        flags.push("-Ctarget-cpu=mvp".into());
    } else if !sysroot.join("lib/rustlib").join(TARGET).is_dir() {
        bail!("Rust cannot build for the browser yet; run `rustup target add {TARGET}`");
    }
    cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));

    let mut child = cargo.stdout(Stdio::piped()).spawn().context("cannot run cargo")?;
    let mut module = None;
    for message in Message::parse_stream(BufReader::new(child.stdout.take().context("no output")?))
    {
        if let Message::CompilerArtifact(artifact) = message? {
            module = artifact
                .filenames
                .into_iter()
                .find(|file| file.extension() == Some("wasm"))
                .or(module);
        }
    }
    ensure!(child.wait()?.success(), "cargo could not build `{package}` for the browser");
    Ok(module.context("cargo built no module")?.into())
}

fn sysroot() -> Result<PathBuf> {
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    let output = rustc.args(["--print", "sysroot"]).output().context("cannot run rustc")?;
    Ok(String::from_utf8(output.stdout)?.trim().into())
}

/// Panic messages name source files. This keeps the builder's folders out of a public module.
fn path_remappings(metadata: &Metadata, sysroot: &Path) -> Vec<String> {
    let outside = metadata.packages.iter().filter(|p| !metadata.workspace_members.contains(&p.id));
    let parents = outside.filter_map(|package| package.manifest_path.ancestors().nth(2));
    let mut folders: BTreeSet<_> = parents.map(|folder| (folder.as_std_path(), "crates")).collect();
    folders.insert((sysroot, "rust"));
    folders
        .iter()
        .map(|(from, to)| format!("--remap-path-prefix={}={to}", from.display()))
        .collect()
}
