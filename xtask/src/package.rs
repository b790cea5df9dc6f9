//! Uses the library as a newcomer would, from outside the checkout.

mod archives;
mod firmware;
mod readme;

use std::path::Path;

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::firmware::{CORTEX_M0, require_board};
use crate::tools::require_program;

/// Package the crates, and follow the README and docs/firmware.md in new crates. Publishes nothing.
///
/// It works on a copy of the files as they are now, in a temporary directory. Uncommitted changes
/// and new files are part of it, and files that git ignores are not.
#[derive(clap::Args)]
pub struct Args {}

pub fn run(sh: &Shell, _: Args) -> Result<()> {
    require_program(sh, "git", "git")?;
    require_program(sh, "tar", "tar")?;
    require_board(sh, CORTEX_M0)?;
    let scratch = sh.create_temp_dir()?;
    let scratch = scratch.path().canonicalize()?;
    // The manual expects this name beside the new crate.
    let copy = scratch.join("sketchbuf");
    let mut summary = vec![snapshot(sh, &copy)?];

    let _directory = sh.push_dir(&scratch);
    let _target = sh.push_env("CARGO_TARGET_DIR", scratch.join("target"));
    let archives = archives::unpack(sh, &copy)?;
    summary.push(archives.check(sh)?);
    summary.push(readme::run_on_archives(sh, &copy, &archives)?);
    summary.push(readme::run_on_git(sh, &copy)?);
    summary.push(firmware::run(sh, &copy)?);
    println!("{}", summary.join("\n"));
    Ok(())
}

/// Makes `copy` a new repository whose one commit is the working tree, and says what that holds.
fn snapshot(sh: &Shell, copy: &Path) -> Result<String> {
    let head = cmd!(sh, "git rev-parse --short HEAD").read()?;
    let changes = cmd!(sh, "git status --porcelain --untracked-files=all").read()?;
    let (root, repository) = (sh.current_dir(), copy.join(".git"));
    cmd!(sh, "git init --quiet {copy}").quiet().run()?;
    cmd!(
        sh,
        "git --git-dir {repository} --work-tree {root} add --all"
    )
    .quiet()
    .run()?;
    let _directory = sh.push_dir(copy);
    cmd!(sh, "git -c user.name=xtask -c user.email= commit --quiet --no-verify --no-gpg-sign --message snapshot").quiet().run()?;
    cmd!(sh, "git reset --quiet --hard").quiet().run()?;
    Ok(match changes.lines().count() {
        0 => format!("checked     commit {head}, with no uncommitted changes"),
        files => format!("checked     commit {head} AND uncommitted changes in {files} files"),
    })
}
