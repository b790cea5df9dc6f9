//! Other systems' bytes: whatever parses is used, and survives being written and read again.

use libfuzzer_sys::arbitrary::Result;
use sketchbuf_interop::datasketches::hll::{self, Width};
use sketchbuf_interop::datasketches::theta::{self, Theta};
use sketchbuf_interop::parquet::{self, BloomFilter, Int64};
use sketchbuf_interop::redis;

use crate::subjects::use_estimate;
use crate::{Input, input};

/// Uses some bytes, adds keys, and returns what it then writes. Bytes that are refused count as an
/// empty sketch.
type Format = fn(&[u8], &[i64]) -> Vec<u8>;

pub fn check(input: &mut Input) -> Result<()> {
    let format = input.choose::<Format>(&[use_redis, use_parquet, use_hll, use_theta])?;
    let keys = Vec::from_iter(0..1i64 << input.choose(&[0, 1, 3, 4, 6, 11])?);
    // Raw bytes reach the encodings that we only read, and damage to ours reaches the long ones.
    let bytes = if input.arbitrary()? {
        input.bytes(input.len())?.to_vec()
    } else {
        let mut bytes = format(&[], &keys);
        input::damage(input, &mut bytes)?;
        bytes
    };
    format(&bytes.into_boxed_slice(), &keys[..keys.len().min(32)]);
    Ok(())
}

fn use_redis(bytes: &[u8], keys: &[i64]) -> Vec<u8> {
    let empty = || redis::HyperLogLog::new(vec![0; redis::STATE_BYTES]).unwrap();
    let (mut sketch, mut again) = (empty(), empty());
    if let Ok(value) = redis::Serialized::parse(bytes) {
        sketch.merge_serialized(&value);
        assert_eq!(sketch.count(), value.count());
    }
    sketch.insert_all(keys);
    let mut out = vec![0; redis::MAX_SERIALIZED_BYTES];
    let written = sketch.write(&mut out).unwrap();
    again.merge_serialized(&redis::Serialized::parse(written).unwrap());
    assert!(again == sketch);
    written.to_vec()
}

fn use_parquet(bytes: &[u8], keys: &[i64]) -> Vec<u8> {
    let (read, len) = (
        BloomFilter::<_, Int64>::parse(bytes),
        parquet::serialized_len(bytes),
    );
    let size = read
        .as_ref()
        .map_or(64, |read| read.as_bytes().len().next_power_of_two());
    let mut filter = BloomFilter::<_, Int64>::new(vec![0; size]).unwrap();
    if let Ok(read) = read {
        assert!(len.unwrap() <= bytes.len() as u64);
        assert!((0.0..=1.0).contains(&read.false_positive_rate()));
        read.contains_each(keys, &mut vec![false; keys.len()])
            .unwrap();
        assert_eq!(filter.merge(&read).is_ok(), read.as_bytes().len() == size);
    }
    filter.insert_all(keys);
    let mut out = vec![0; parquet::MAX_HEADER_BYTES + size];
    let written = filter.write(&mut out).unwrap();
    let again = BloomFilter::<_, Int64>::parse(written).unwrap();
    assert!(again == filter && keys.iter().all(|&key| again.contains(key)));
    written.to_vec()
}

fn use_hll(bytes: &[u8], keys: &[i64]) -> Vec<u8> {
    let parsed = hll::Serialized::parse(bytes);
    let precision = parsed
        .as_ref()
        .map_or(6, |parsed| parsed.precision().min(9));
    let six = hll::HyperLogLog::bytes_for_precision(precision);
    let mut sketch = hll::HyperLogLog::new(vec![0; six]).unwrap();
    if let Ok(parsed) = parsed {
        sketch.merge_serialized(&parsed).unwrap();
    }
    sketch.insert_all(keys);
    use_estimate(sketch.estimate());
    let width = [Width::Hll6, Width::Hll8][(bytes.len() + keys.len().ilog2() as usize) % 2];
    let mut out = vec![0; width.serialized_len(precision)];
    let written = sketch.write(width, &mut out).unwrap();
    let mut again = hll::ByteHyperLogLog::new(vec![0; 1 << precision]).unwrap();
    again
        .merge_serialized(&hll::Serialized::parse(written).unwrap())
        .unwrap();
    assert!(again.registers().eq(sketch.registers()));
    written.to_vec()
}

fn use_theta(bytes: &[u8], keys: &[i64]) -> Vec<u8> {
    let empty = || Theta::new(vec![0; Theta::bytes_for_k(16)]).unwrap();
    let (mut sketch, mut again) = (empty(), empty());
    if let Ok(parsed) = theta::Serialized::parse(bytes)
        && sketch.merge_serialized(&parsed).is_ok()
    {
        let mut hashes = Vec::from_iter(parsed.hashes().filter(|&hash| hash < sketch.theta()));
        hashes.sort_unstable();
        hashes.dedup();
        assert!(sketch.hashes().eq(hashes));
    }
    sketch.insert_all(keys);
    use_estimate(sketch.estimate());
    let mut out = vec![0; sketch.serialized_len()];
    let written = sketch.write(&mut out).unwrap();
    again
        .merge_serialized(&theta::Serialized::parse(written).unwrap())
        .unwrap();
    assert!(again == sketch);
    written.to_vec()
}
