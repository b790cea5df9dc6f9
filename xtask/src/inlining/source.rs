//! What the library's source says about its kernels, so that no list here can go stale.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

const KERNELS: &str = "sketchbuf_kernels";

#[derive(Default)]
pub struct Source {
    /// The path of each type in the kernels' crate that implements `Kernel`.
    pub kernels: BTreeSet<String>,
    /// The crate and the name of each function marked `#[inline(never)]` or `#[cold]`.
    out_of_line: BTreeSet<(String, String)>,
}

impl Source {
    pub fn read(sh: &Shell) -> Result<Self> {
        let mut source = Self::default();
        let pattern = "crates/*/src/*.rs";
        for file in cmd!(sh, "find crates -path {pattern}").read()?.lines() {
            let module = module(file).with_context(|| format!("{file} is in no crate"))?;
            source.scan(&module, &sh.read_file(file)?);
        }
        ensure!(!source.kernels.is_empty(), "found no kernel in the source");
        Ok(source)
    }

    fn scan(&mut self, module: &str, code: &str) {
        let package = identifier(module);
        let mut marked = false;
        for line in code.lines().filter(|line| !line.trim().starts_with("//")) {
            if let Some((_, kernel)) = line.split_once(" Kernel for ") {
                // One that is declared inside a function only wraps that function's work.
                if package == KERNELS && line.starts_with("impl") {
                    (self.kernels).insert(format!("{module}::{}", identifier(kernel)));
                }
            } else if matches!(line.trim(), "#[inline(never)]" | "#[cold]") {
                marked = true;
            } else if marked && let Some((_, name)) = line.split_once("fn ") {
                (self.out_of_line).insert((package.to_owned(), identifier(name).to_owned()));
                marked = false;
            }
        }
    }

    /// Whether the source marks the function with this demangled name.
    pub fn keeps_out_of_line(&self, function: &str) -> bool {
        let path = without_brackets(function);
        let name = path.rsplit("::").find(|part| !part.is_empty());
        let package = identifier(function.trim_start_matches('<'));
        (self.out_of_line).contains(&(package.to_owned(), name.unwrap_or_default().to_owned()))
    }
}

/// `a_b::c` for `crates/a-b/src/c/mod.rs`.
fn module(file: &str) -> Option<String> {
    let path = file.strip_prefix("crates/")?.strip_suffix(".rs")?;
    let parts = path.split('/');
    let parts = Vec::from_iter(parts.filter(|part| !matches!(*part, "src" | "mod" | "lib")));
    Some(parts.join("::").replace('-', "_"))
}

/// The one at the start of `text`.
fn identifier(text: &str) -> &str {
    let mut words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words.next().unwrap_or_default()
}

fn without_brackets(name: &str) -> String {
    let mut depth = 0;
    let outside = |&letter: &char| {
        depth += i32::from(letter == '<') - i32::from(letter == '>');
        depth == 0 && letter != '>'
    };
    name.replace("->", "").chars().filter(outside).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_marked_function_may_be_called() {
        let mut source = Source::default();
        source.scan(
            &module("crates/sketchbuf-kernels/src/hll/mod.rs").unwrap(),
            "#[cold]\nfn rare<T>() {}\nfn common() {}\nimpl<R> Kernel for Insert<'_, R> {",
        );
        assert_eq!(
            Vec::from_iter(&source.kernels),
            ["sketchbuf_kernels::hll::Insert"]
        );
        for (function, expected) in [
            ("sketchbuf_kernels::hll::rare::<a::B<u8>>", true),
            ("<sketchbuf_kernels::hll::Insert<u8>>::rare", true),
            ("sketchbuf_kernels::hll::rare::<u8>::{closure#0}", false),
            ("sketchbuf_kernels::hll::common::<a::rare>", false),
            ("core::iter::rare", false),
        ] {
            assert_eq!(source.keeps_out_of_line(function), expected, "{function}");
        }
    }
}
