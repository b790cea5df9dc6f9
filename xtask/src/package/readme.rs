//! New crates made of the README's dependencies and its example.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use cargo_metadata::{MetadataCommand, Package};
use xshell::{Shell, cmd};

use super::archives::Archives;
use crate::markdown::blocks;

/// The crates that users name.
const LIBRARIES: [&str; 2] = ["sketchbuf", "sketchbuf-interop"];

pub fn run_on_archives(sh: &Shell, copy: &Path, archives: &Archives) -> Result<String> {
    let _directory = sh.push_dir("on-archives");
    create(sh, copy, &archives.patch())?;
    for (name, path) in &archives.crates {
        if LIBRARIES.contains(&name.as_str()) {
            cmd!(sh, "cargo add --quiet {name} --path {path}").run()?;
        }
    }
    let printed = run(sh, |package| {
        package.manifest_path.starts_with(&archives.directory)
    })?;
    Ok(format!(
        "archives    the README's example printed: {printed}"
    ))
}

pub fn run_on_git(sh: &Shell, copy: &Path) -> Result<String> {
    let _directory = sh.push_dir("on-git");
    create(sh, copy, "")?;
    cmd!(sh, "cargo add --quiet {LIBRARIES...} --git file://{copy}").run()?;
    let printed = run(sh, |package| {
        (package.source.as_ref()).is_some_and(|source| source.repr.starts_with("git+file://"))
    })?;
    Ok(format!(
        "git URL     the README's example printed: {printed}"
    ))
}

/// Writes a crate in the current directory, with `extra` at the end of its manifest.
fn create(sh: &Shell, copy: &Path, extra: &str) -> Result<()> {
    let blocks = blocks(&sh.read_file(copy.join("README.md"))?);
    let first = |language| {
        let block = blocks.iter().find(|block| block.info == language);
        block.with_context(|| format!("the README has no {language} block"))
    };
    let package = "[package]\nname = \"newcomer\"\nedition = \"2024\"\n\n";
    sh.write_file(
        "Cargo.toml",
        [package, &first("toml")?.code, extra].concat(),
    )?;
    Ok(sh.write_file("src/main.rs", &first("rust")?.code)?)
}

/// Runs it, if all of our crates in it come from the place that is being checked.
fn run(sh: &Shell, is_from_there: impl Fn(&Package) -> bool) -> Result<String> {
    let printed = cmd!(sh, "cargo run --quiet").read()?;
    ensure!(!printed.is_empty(), "the README's example printed nothing");
    let metadata = MetadataCommand::new()
        .current_dir(sh.current_dir())
        .exec()?;
    for package in &metadata.packages {
        ensure!(
            !package.name.starts_with("sketchbuf") || is_from_there(package),
            "the wrong copy was built: {}",
            package.id
        );
    }
    Ok(printed)
}
