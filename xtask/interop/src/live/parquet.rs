use anyhow::{Context, Result, bail, ensure};
use sketchbuf_interop::parquet::{BloomFilter, ByteArray, Double, Float, Int32, Int64};

use super::python::Python;
use crate::files::parquet::{Column, writes};
use crate::manifest::{self, Row};

pub fn check() -> Result<String> {
    let python = Python::new()?;
    let manifest = python.run("parquet_filters.py")?;
    let rows = manifest::parse(&manifest)?;
    let mut answers = Vec::new();
    for row in &rows {
        let (file, physical) = (row.text("file")?, row.text("physical")?);
        let bytes = python.sh.read_binary_file(file)?;
        let bytes = bytes
            .get(row.get("offset")?..)
            .context("the offset is past the file's end")?;
        let agreed = match physical {
            "BYTE_ARRAY" | "FIXED_LEN_BYTE_ARRAY" | "INT96" => compare::<ByteArray>(row, bytes),
            "INT32" => compare::<Int32>(row, bytes),
            "INT64" => compare::<Int64>(row, bytes),
            "FLOAT" => compare::<Float>(row, bytes),
            "DOUBLE" => compare::<Double>(row, bytes),
            other => bail!("no physical type {other}"),
        };
        answers.extend(agreed.with_context(|| format!("{file}, of {physical}"))?);
    }
    let excluded = answers.iter().filter(|&&maybe| !maybe).count();
    ensure!(
        0 < excluded && excluded < answers.len(),
        "every probe had the same answer"
    );
    Ok(format!(
        "with {}: equal filter bytes for {} column types, and equal answers to {} probes, {excluded} of them excluded",
        rows[0].text("versions")?,
        rows.len(),
        answers.len()
    ))
}

/// The answers that DuckDB gave too.
fn compare<T: Column>(row: &Row, bytes: &[u8]) -> Result<Vec<bool>> {
    ensure!(
        writes::<T>(row.text("keys")?, bytes)?,
        "its keys give other bytes"
    );
    let Some(theirs) = row.optional("maybe") else {
        return Ok(Vec::new());
    };
    let ours = T::probe(&BloomFilter::parse(bytes)?, row.text("probes")?)?;
    ensure!(
        ours.iter()
            .copied()
            .eq(theirs.chars().map(|maybe| maybe == '1')),
        "DuckDB answers otherwise"
    );
    Ok(ours)
}
