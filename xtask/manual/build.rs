//! Finds the pages itself, so that none can be left out.

#[path = "../src/markdown.rs"]
mod markdown;

use std::path::Path;
use std::{env, error, fs};

const BARE_METAL: &str = "#![no_std]\n#![no_main]\n";

fn main() -> Result<(), Box<dyn error::Error>> {
    println!("cargo::rerun-if-changed=../../README.md");
    println!("cargo::rerun-if-changed=../../docs");
    let mut modules = String::new();
    for page in markdown::pages(Path::new("../.."))? {
        let name = (page.with_extension("").to_string_lossy().to_lowercase())
            .replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        let blocks = markdown::blocks(&fs::read_to_string(&page)?);
        for block in blocks.iter().filter(|block| block.info.starts_with("rust")) {
            let line = block.before.matches('\n').count() + 1;
            let module = format!("mod {}_line_{line}", name.trim_start_matches('_'));
            modules += &match block.code.strip_prefix(BARE_METAL) {
                // Its `main` would clash with a test harness's.
                Some(program) => format!("#[cfg(not(test))] {module} {{{program}}}\n"),
                None => {
                    let doctest = format!("```{}\n{}```", block.info, block.code);
                    format!("#[cfg(doctest)] #[doc = {doctest:?}] {module} {{}}\n")
                }
            };
        }
    }
    let path = Path::new(&env::var("OUT_DIR")?).join("blocks.rs");
    Ok(fs::write(path, modules)?)
}
