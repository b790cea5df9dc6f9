//! Runs firmware on emulated Cortex-M boards.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use serde::Deserialize;
use xshell::{Shell, cmd};

use crate::firmware::{CORTEX_M0, CORTEX_M4, DIRECTORY, Program, added_flash};

pub const BOARDS: [&str; 2] = [CORTEX_M0, CORTEX_M4];

/// Runs the example on both boards, and has its host check their reports.
pub fn check_example(sh: &Shell) -> Result<String> {
    let mut reports = String::new();
    for triple in BOARDS {
        let board = Program {
            name: "gateway-board",
            triple,
            flags: &["--package=gateway-board"],
        };
        reports += &board.run(sh)?;
    }
    let _directory = sh.push_dir(DIRECTORY);
    cmd!(sh, "cargo run --quiet --package=gateway-host")
        .stdin(reports)
        .run()?;
    Ok("the images from Cortex-M0 and M4 merge to the host's own bytes".into())
}

/// A line from `depth::Measure`.
#[derive(Deserialize)]
struct Depth {
    sketch: String,
    call: String,
    one_key: bool,
    bytes: u32,
}

/// The single-key calls that miss the limit, with what they take: a sketch, and the end of the
/// calls' names. docs/firmware.md gives the causes.
const DEEPER: [(&str, &str, u32); 1] = [("large ScalableBloom", "bytes", 132)];

impl Depth {
    /// The bytes that docs/firmware.md promises.
    fn limit(&self) -> u32 {
        let is_ours = |(sketch, call, _): &&(&str, &str, u32)| {
            *sketch == self.sketch && self.call.ends_with(call)
        };
        match DEEPER.iter().find(is_ours) {
            _ if !self.one_key => 1024,
            Some(&(.., bytes)) => bytes,
            None => 128,
        }
    }
}

/// Measures the stack of each sketch's calls on Cortex-M0.
pub fn check_stack(sh: &Shell) -> Result<String> {
    let mut depths: Vec<Depth> = Vec::new();
    for name in ["integer-stack", "other-stack"] {
        depths.extend(
            Program {
                name,
                triple: CORTEX_M0,
                flags: &[],
            }
            .records(sh)?,
        );
    }
    let too_deep = depths.iter().filter(|depth| depth.bytes > depth.limit());
    let too_deep = Vec::from_iter(too_deep.map(|depth| {
        let Depth {
            sketch,
            call,
            bytes,
            ..
        } = depth;
        format!(
            "{sketch}'s {call} takes {bytes} bytes of stack, over {}",
            depth.limit()
        )
    }));
    ensure!(too_deep.is_empty(), "{}", too_deep.join("\n"));
    let mut deepest = BTreeMap::new();
    for depth in &depths {
        let (calls, most) = deepest.entry(depth.limit()).or_insert((0, 0));
        (*calls, *most) = (*calls + 1, depth.bytes.max(*most));
    }
    let deepest = deepest
        .iter()
        .map(|(limit, (calls, most))| format!("{most} of {limit} ({calls})"));
    Ok(format!(
        "deepest bytes (calls): {}",
        Vec::from_iter(deepest).join(", ")
    ))
}

/// The bytes of flash that docs/firmware.md promises on Cortex-M0.
const FLASH_LIMITS: [(&str, u64); 3] = [
    ("filter/split-block-bloom", 1200),
    ("distinct/hyperloglog", 3000),
    ("distinct/byte-hyperloglog", 3000),
];

pub fn check_flash(sh: &Shell) -> Result<String> {
    let flash = added_flash(sh, CORTEX_M0, FLASH_LIMITS.map(|(name, _)| name.into()))?;
    let mut figures = Vec::new();
    for (name, limit) in FLASH_LIMITS {
        let bytes = flash[name];
        ensure!(
            bytes <= limit,
            "{name} adds {bytes} bytes of flash, over {limit}"
        );
        figures.push(format!("{name} {bytes} of {limit}"));
    }
    Ok(format!("bytes: {}", figures.join(", ")))
}
