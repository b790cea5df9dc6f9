//! Each Rust block of README.md and docs/, as a doctest named after its page and line.
//!
//! A bare-metal program cannot link on the host, so it is a module here, compiled but not run.
//! `cargo xtask package` runs it under qemu.
#![no_std]

include!(concat!(env!("OUT_DIR"), "/blocks.rs"));
