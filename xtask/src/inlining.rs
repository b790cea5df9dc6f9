//! Finds helpers that were left out of line in a SIMD kernel.
//!
//! Such a helper is compiled without the backend's instructions. Its answers stay right, so no test
//! notices that it runs many times slower.

mod listing;
mod source;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::cross::machine_code::{X86_64, is_panic};
use crate::tools::{require_program, require_target};
use listing::Functions;
use source::Source;

/// Fail if an AVX2 or AVX-512 kernel calls a helper that should have been inlined.
///
/// It reads the machine code of a release build without LTO, as a user's crate has by default.
#[derive(clap::Args)]
pub struct Args {}

const TRIPLE: &str = "x86_64-unknown-linux-gnu";
const DIRECTORY: &str = "target/inlining";
/// Neither changes the code. One keeps type parameters in names, and the other keeps the names of
/// the functions that are called through the offset table.
const FLAGS: &str = "-Csymbol-mangling-version=v0 -Clink-arg=-Wl,--emit-relocs";
const BACKENDS: [&str; 2] = ["sketchbuf_avx2::Avx2", "sketchbuf_avx512::Avx512"];

/// What a kernel may call, besides panics and what our source marks `#[inline(never)]` or `#[cold]`.
const ALLOWED: [&str; 7] = [
    "bcmp",
    "memcmp",
    "memcpy",
    "memmove",
    "memset",
    // Scalar code from other crates, called once a key: Redis' decimals and Parquet's strings.
    "<u64 as itoa::Unsigned>::fmt",
    "xxhash_rust::xxh64::xxh64",
];
/// `cpufeatures` asks the operating system with it, once.
const DETECTION: &str = "core::core_arch::x86::xsave::_xgetbv";

pub fn run(sh: &Shell, _: Args) -> Result<()> {
    require_program(sh, X86_64.objdump, X86_64.package)?;
    require_target(sh, TRIPLE)?;
    cmd!(sh, "cargo build --quiet --locked --release --package xtask-kernels --target {TRIPLE} --target-dir {DIRECTORY}")
        .env("RUSTFLAGS", FLAGS)
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .run()?;
    let source = Source::read(sh)?;

    let control = faults(&disassemble(sh, "out-of-line")?, &source);
    for planted in ["forgotten_helper", "_mm256_add_epi64", "_mm512_add_epi64"] {
        ensure!(
            control.keys().any(|name| name.contains(planted)),
            "the check is broken: it misses {planted} in the program out-of-line"
        );
    }

    let functions = disassemble(sh, "every-kernel")?;
    let entries = Vec::from_iter(functions.keys().filter_map(|name| entry(name)));
    for kernel in &source.kernels {
        for backend in BACKENDS {
            ensure!(
                entries.contains(&(backend, kernel)),
                "nothing runs {kernel} on {backend}: add a call to xtask/kernels"
            );
        }
    }
    let faults = faults(&functions, &source);
    for (helper, callers) in &faults {
        let first = callers.first().map_or("nothing", String::as_str);
        let count = callers.len();
        eprintln!("out of line: {helper}\n  {count} callers, such as {first}");
    }
    ensure!(
        faults.is_empty(),
        "mark each helper above #[inline(always)], or #[inline(never)] if the call is meant"
    );
    println!(
        "no helper is out of line in {} entry functions of {} kernels; the planted one was found",
        entries.len(),
        source.kernels.len()
    );
    Ok(())
}

fn disassemble(sh: &Shell, program: &str) -> Result<Functions> {
    let objdump = X86_64.objdump;
    let listing = cmd!(sh, "{objdump} --disassemble --reloc --demangle --no-addresses --no-show-raw-insn {DIRECTORY}/{TRIPLE}/release/{program}").read()?;
    Ok(listing::parse(&listing))
}

/// The backend and the kernel, without its parameters, of a `#[target_feature]` entry function.
fn entry(function: &str) -> Option<(&str, &str)> {
    let (backend, rest) = function.strip_prefix('<')?.split_once(" as ")?;
    let (_, kernel) = rest.split_once("::Runner>::run::enter::<")?;
    Some((backend, kernel.split(['<', '>']).next()?))
}

/// Each function that should not exist, with its callers.
fn faults(functions: &Functions, source: &Source) -> BTreeMap<String, BTreeSet<String>> {
    let is_intrinsic = |name: &str| name.starts_with("core::core_arch::") && name != DETECTION;
    let is_allowed = |name: &str| {
        let fails =
            name.starts_with("core::") && (name.contains("_fail") || name.contains("panic"));
        ALLOWED.contains(&name) || is_panic(name) || fails || source.keeps_out_of_line(name)
    };
    let intrinsics = functions.keys().filter(|name| is_intrinsic(name));
    let mut faults = BTreeMap::from_iter(intrinsics.map(|name| (name.clone(), BTreeSet::new())));
    for (caller, callees) in functions {
        for callee in callees {
            if is_intrinsic(callee) || entry(caller).is_some() && !is_allowed(callee) {
                let callers = faults.entry(callee.clone()).or_default();
                callers.insert(caller.clone());
            }
        }
    }
    faults
}
