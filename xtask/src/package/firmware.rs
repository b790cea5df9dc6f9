//! Follows the first section of docs/firmware.md: its commands, its files and its output.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::markdown::{Block, blocks};

/// These lines install the tools, which were looked for already.
const INSTALLERS: [&str; 2] = ["rustup ", "sudo "];

pub fn run(sh: &Shell, copy: &Path) -> Result<String> {
    let page = sh.read_file(copy.join("docs/firmware.md"))?;
    let (steps, rest) = (page.split_once("`cargo run --release` prints `"))
        .context("docs/firmware.md no longer says what `cargo run --release` prints")?;
    let expected = rest.split('`').next().unwrap_or_default();

    let mut project = sh.current_dir();
    for block in blocks(steps) {
        let _directory = sh.push_dir(&project);
        if block.info == "sh" {
            let is_step = |line: &&str| !INSTALLERS.iter().any(|tool| line.starts_with(tool));
            let script = Vec::from_iter(block.code.lines().filter(is_step)).join("\n") + "\npwd";
            let shell = cmd!(sh, "sh -e -c {script}").env("CARGO_TERM_QUIET", "true");
            project = shell.read()?.into();
        } else {
            let name = file_name(&block).context("a block in docs/firmware.md names no file")?;
            sh.write_file(name, &block.code)?;
        }
    }
    let _directory = sh.push_dir(project);
    // A program that faults spins for ever.
    let output = cmd!(sh, "timeout 300 cargo run --quiet --release")
        // Either would replace the flag that names the linker script.
        .env_remove("RUSTFLAGS")
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .read()?;
    ensure!(
        output == expected,
        "docs/firmware.md promises {expected:?}, and its program printed {output:?}"
    );
    Ok(format!(
        "firmware    the page's program printed under qemu: {output}"
    ))
}

/// The name in a line like "`memory.x`:" just before the block.
fn file_name(block: &Block) -> Option<&str> {
    let line = block.before.trim_end().lines().next_back()?;
    line.strip_prefix('`')?.strip_suffix("`:")
}
