//! Real streams, read from `../shared/streams` beside the checkout if it is there.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::sync::LazyLock;

const DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../shared/streams");

pub type Source = LazyLock<Option<Recording>>;

pub static WORDS: Source = LazyLock::new(|| Recording::read("words.txt", 0));
// Fields of the Common Log Format.
pub static CLIENTS: Source = LazyLock::new(|| Recording::read("access.log", 0));
pub static PATHS: Source = LazyLock::new(|| Recording::read("access.log", 6));

#[derive(Default)]
pub struct Recording {
    /// The distinct keys, numbered as they first appear.
    pub keys: Vec<String>,
    /// The number of each line's key.
    pub order: Vec<usize>,
}

impl Recording {
    /// Takes one space-separated field from each line.
    fn read(file: &str, field: usize) -> Option<Self> {
        let text = match std::fs::read_to_string(format!("{DIRECTORY}/{file}")) {
            Err(error) if error.kind() == ErrorKind::NotFound => return None,
            read => read.unwrap_or_else(|error| panic!("cannot read {file}: {error}")),
        };
        let (mut recording, mut numbers) = (Self::default(), HashMap::new());
        let lines = text.lines();
        for key in lines.filter_map(|line| line.split_whitespace().nth(field)) {
            let number = *numbers.entry(key).or_insert_with(|| {
                recording.keys.push(key.into());
                recording.keys.len() - 1
            });
            recording.order.push(number);
        }
        assert!(!recording.order.is_empty(), "{file} holds no keys");
        Some(recording)
    }
}
