//! Compiles the shim for Boost.Bloom, if Boost 1.90 or later is in `BOOST_INCLUDE_DIR` or on the C++
//! compiler's own path.

use std::path::PathBuf;
use std::{env, fs};

const SHIM: &str = "src/peers/boost.cpp";
/// 1.90 brought the bulk calls.
const PROBE: &str =
    "#include <boost/version.hpp>\n#if BOOST_VERSION < 109000\n#error too old\n#endif\n";

fn main() {
    println!("cargo::rustc-check-cfg=cfg(has_boost)");
    println!("cargo::rerun-if-changed={SHIM}");
    println!("cargo::rerun-if-env-changed=BOOST_INCLUDE_DIR");
    let directory = env::var_os("BOOST_INCLUDE_DIR");
    let mut compiler = cc::Build::new();
    compiler.cpp(true).includes(&directory);

    let probe = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it")).join("probe.cpp");
    fs::write(&probe, PROBE).expect("a writable build directory");
    if compiler
        .clone()
        .cargo_warnings(false)
        .file(probe)
        .try_expand()
        .is_err()
    {
        if let Some(directory) = directory {
            let directory = directory.display();
            println!(
                "cargo::error=no C++ compiler finds Boost 1.90 or later in BOOST_INCLUDE_DIR, {directory}"
            );
        }
        return;
    }
    compiler
        .std("c++20")
        .opt_level(3)
        .debug(false)
        .flag("-march=native")
        .define("NDEBUG", None)
        .file(SHIM)
        .compile("boost_shim");
    println!("cargo::rustc-cfg=has_boost");
}
