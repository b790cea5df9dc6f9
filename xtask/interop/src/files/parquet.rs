use anyhow::{Context, Result, bail, ensure};
use sketchbuf_interop::Error;
use sketchbuf_interop::parquet::{
    BloomFilter, ByteArray, Double, Float, Int32, Int64, MAX_HEADER_BYTES, PhysicalType,
    serialized_len,
};

use crate::keys::for_each_batch;
use crate::manifest::Row;
use crate::sketches::expect;

/// A physical type, with the keys that a recipe gives it.
pub trait Column: PhysicalType {
    fn build(recipe: &str, len: usize) -> Result<BloomFilter<Vec<u8>, Self>>;

    /// The answer for each key.
    fn probe(filter: &BloomFilter<&[u8], Self>, recipe: &str) -> Result<Vec<bool>>;
}

macro_rules! columns {
    ($($physical:ty: $keys:ident),*) => {$(
        impl Column for $physical {
            fn build(recipe: &str, len: usize) -> Result<BloomFilter<Vec<u8>, Self>> {
                let mut filter = BloomFilter::new(vec![0; len])?;
                for_each_batch!(recipe, $keys, keys => filter.insert_all(keys));
                Ok(filter)
            }

            fn probe(filter: &BloomFilter<&[u8], Self>, recipe: &str) -> Result<Vec<bool>> {
                let mut answers = Vec::new();
                for_each_batch!(recipe, $keys, keys => {
                    let start = answers.len();
                    answers.resize(start + keys.len(), false);
                    filter.contains_each(keys, &mut answers[start..])?;
                });
                Ok(answers)
            }
        }
    )*};
}
columns!(ByteArray: Bytes, Int32: I32, Int64: I64, Float: F32, Double: F64);

pub fn check(row: &Row, file: &[u8]) -> Result<&'static str> {
    let offset = row.optional("offset").map_or(Ok(0), str::parse)?;
    let bytes = file.get(offset..).context("the offset is past its end")?;
    if row.optional("obsolete") == Some("1") {
        return match serialized_len(bytes) {
            Err(Error::Unsupported { what }) if what.contains("abandoned") => {
                Ok("refused as the abandoned layout")
            }
            other => bail!("the abandoned layout gave {other:?}"),
        };
    }
    if row.optional("offset").is_none() {
        expect("the length", serialized_len(bytes)?, bytes.len() as u64)?;
    }
    match row.text("physical")? {
        "BYTE_ARRAY" | "FIXED_LEN_BYTE_ARRAY" | "INT96" => check_as::<ByteArray>(row, bytes),
        "INT32" => check_as::<Int32>(row, bytes),
        "INT64" => check_as::<Int64>(row, bytes),
        "FLOAT" => check_as::<Float>(row, bytes),
        "DOUBLE" => check_as::<Double>(row, bytes),
        other => bail!("no physical type {other}"),
    }
}

fn check_as<T: Column>(row: &Row, bytes: &[u8]) -> Result<&'static str> {
    let (filter, recipe) = (BloomFilter::<_, T>::parse(bytes)?, row.text("keys")?);
    let len = filter.as_bytes().len();
    expect("the bitset's length", len, row.get("bitset_bytes")?)?;
    ensure!(
        !T::probe(&filter, recipe)?.contains(&false),
        "it rules out one of its keys"
    );
    if let Some(absent) = row.optional("absent_keys") {
        let answers = T::probe(&filter, absent)?.into_iter().enumerate();
        let ours: Vec<_> = answers
            .filter(|&(_, maybe)| maybe)
            .map(|(at, _)| at.to_string())
            .collect();
        let theirs = row
            .text("absent_answered_maybe")?
            .split(',')
            .filter(|&at| at != "none");
        ensure!(
            ours.iter().eq(theirs),
            "other absent keys are answered with maybe"
        );
    }
    if writes::<T>(recipe, bytes)? {
        return Ok("with equal bytes and equal answers");
    }
    let by_duckdb = row.text("producer")?.starts_with("DuckDB");
    ensure!(
        by_duckdb && writes::<T>(&with_one_nan(recipe), bytes)?,
        "its keys give other bytes"
    );
    Ok("with equal bytes once later NaNs are left out, as DuckDB does")
}

/// Whether the recipe's keys give the filter that starts `bytes`, header included.
pub fn writes<T: Column>(recipe: &str, bytes: &[u8]) -> Result<bool> {
    let len = BloomFilter::<_, T>::parse(bytes)?.as_bytes().len();
    Ok(bytes.starts_with(T::build(recipe, len)?.write(&mut vec![0; MAX_HEADER_BYTES + len])?))
}

/// A recipe of one float term, without the NaNs after its first.
fn with_one_nan(recipe: &str) -> String {
    let (width, list) = recipe.split_once(':').unwrap_or_default();
    let is_nan = |bits: &str| match (width, u64::from_str_radix(bits, 16)) {
        ("f32", Ok(bits)) => f32::from_bits(bits as u32).is_nan(),
        ("f64", Ok(bits)) => f64::from_bits(bits).is_nan(),
        _ => false,
    };
    let first_nan = list.split(',').find(|bits| is_nan(bits));
    let kept: Vec<_> = list
        .split(',')
        .filter(|&bits| !is_nan(bits) || Some(bits) == first_nan)
        .collect();
    format!("{width}:{}", kept.join(","))
}
