//! The `.crate` files, unpacked.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use cargo_metadata::MetadataCommand;
use xshell::{Shell, cmd};

const REQUIRED_FILES: [&str; 3] = ["README.md", "LICENSE-MIT", "LICENSE-APACHE"];

pub struct Archives {
    pub directory: PathBuf,
    /// Each crate's name, and where it was unpacked.
    pub crates: Vec<(String, PathBuf)>,
}

/// Packages each crate of the workspace in `copy` that can be published.
pub fn unpack(sh: &Shell, copy: &Path) -> Result<Archives> {
    let metadata = MetadataCommand::new().current_dir(copy).no_deps().exec()?;
    let published = Vec::from_iter((metadata.packages.iter()).filter(|one| one.publish.is_none()));
    let selection = published.iter().flat_map(|one| ["--package", &one.name]);
    let directory = sh.create_dir("packaged")?;
    // `check` verifies them. Cargo's own verification would compile everything once more.
    cmd!(sh, "cargo package --quiet --locked --no-verify --manifest-path {copy}/Cargo.toml {selection...}").run()?;
    let mut crates = Vec::new();
    for package in published {
        let stem = format!("{}-{}", package.name, package.version);
        cmd!(
            sh,
            "tar --extract --file target/package/{stem}.crate --directory {directory}"
        )
        .quiet()
        .run()?;
        crates.push((package.name.to_string(), directory.join(stem)));
    }
    Ok(Archives { directory, crates })
}

impl Archives {
    /// The end of a manifest in which the archives find each other, as they would in a registry.
    pub fn patch(&self) -> String {
        let lines = (self.crates.iter()).map(|(name, path)| format!("{name}.path = {path:?}\n"));
        format!("\n[patch.crates-io]\n{}", String::from_iter(lines))
    }

    /// Fails unless they compile and document with nothing but their own files.
    pub fn check(&self, sh: &Shell) -> Result<String> {
        for (name, path) in &self.crates {
            for file in REQUIRED_FILES {
                // A checkout without symbolic links has the link's one line in place of the text.
                let text = sh.read_file(path.join(file))?;
                ensure!(text.lines().count() > 1, "{name}'s {file} has no text");
            }
        }
        let _directory = sh.push_dir(&self.directory);
        let members = Vec::from_iter(self.crates.iter().map(|(_, path)| path));
        let workspace = format!("[workspace]\nresolver = \"3\"\nmembers = {members:?}\n");
        sh.write_file("Cargo.toml", workspace + &self.patch())?;
        cmd!(
            sh,
            "cargo check --quiet --workspace --all-features --all-targets"
        )
        .run()?;
        cmd!(sh, "cargo doc --quiet --workspace --all-features --no-deps")
            .env("RUSTDOCFLAGS", "-D warnings")
            .run()?;
        Ok(format!(
            "packaged    {} crates compile and document on their own",
            self.crates.len()
        ))
    }
}
