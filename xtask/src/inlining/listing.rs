//! Reads who calls whom from `objdump --disassemble --reloc --no-addresses`.

use std::collections::{BTreeMap, BTreeSet};

/// Each function, with those that it calls, jumps to or takes the address of.
pub type Functions = BTreeMap<String, BTreeSet<String>>;

pub fn parse(listing: &str) -> Functions {
    let mut functions = Functions::new();
    let (mut current, mut imported) = ("", BTreeSet::new());
    for line in listing.lines() {
        if let Some(name) = (line.strip_prefix('<')).and_then(|rest| rest.strip_suffix(">:")) {
            current = name;
            functions.entry(name.to_owned()).or_default();
        } else if let (Some(symbol), Some(symbols)) = (symbol(line), functions.get_mut(current)) {
            // Only the C library's symbols have a version.
            let versioned = symbol.split_once('@').map(|(name, _)| name);
            imported.extend(versioned);
            symbols.insert(versioned.unwrap_or(symbol).to_owned());
        }
    }
    // The other symbols are data, or places inside a function.
    let defined = BTreeSet::from_iter(functions.keys().cloned());
    for symbols in functions.values_mut() {
        symbols.retain(|symbol| defined.contains(symbol) || imported.contains(symbol.as_str()));
    }
    functions
}

/// The symbol that an instruction names, or its relocation if it goes through the offset table.
fn symbol(line: &str) -> Option<&str> {
    match line.split_once("R_X86_64_") {
        Some((_, relocation)) => {
            let (_, symbol) = relocation.split_once('\t')?;
            Some(symbol.rsplit_once("-0x").map_or(symbol, |(name, _)| name))
        }
        None => line.split_once('<')?.1.strip_suffix('>'),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_calling_is_seen_and_data_is_not() {
        let functions = parse(
            "<kernel>:\n\
             \tje     <kernel+0x68>\n\
             \tcall   <<a::B<u8>>::direct>\n\
             \tcall   *0x10(%rip)        # <_DYNAMIC+0x20>\n\
             \t\t\tR_X86_64_GOTPCREL\tby_table-0x4\n\
             \tmov    0x10(%rip),%r15        # <memcpy@GLIBC_2.14>\n\
             \tmov    0x10(%rip),%rax        # <_DYNAMIC+0x28>\n\
             \t\t\tR_X86_64_GOTPCREL\tTABLE-0x4\n\
             \tjmp    <tail>\n\
             <<a::B<u8>>::direct>:\n<by_table>:\n<tail>:\n",
        );
        assert_eq!(
            Vec::from_iter(&functions["kernel"]),
            ["<a::B<u8>>::direct", "by_table", "memcpy", "tail"]
        );
    }
}
