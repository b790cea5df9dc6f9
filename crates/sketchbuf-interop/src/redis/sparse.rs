//! The sparse encoding: runs of equal registers, from the first register to the last.
//!
//! | Bytes | Run |
//! |---|---|
//! | `00nnnnnn` | `n + 1` zeros |
//! | `01nnnnnn nnnnnnnn` | `n + 1` zeros, high byte first |
//! | `1vvvvvnn` | `n + 1` registers of `v + 1` |

use core::iter;

use sketchbuf::kind::{Registers, SixBit};
use sketchbuf_kernels::{Bytes, each_byte};

use super::REGISTERS;
use crate::Error;
use crate::error::corrupt_unless;
use crate::wire::Reader;

const LONG_ZEROS: u8 = 0x40;
const VALUES: u8 = 0x80;
const LONGEST_SHORT_ZEROS: usize = 64;
const LONGEST_VALUES: usize = 4;
const LARGEST_VALUE: u8 = 32;

#[derive(Clone, Copy)]
pub(super) struct Run {
    pub value: u8,
    pub len: usize,
}

impl Run {
    #[inline]
    fn read(reader: &mut Reader<'_>) -> Result<Self, Error> {
        let first = reader.byte()?;
        let (value, extra) = match first {
            ..LONG_ZEROS => (0, first.into()),
            LONG_ZEROS..VALUES => (0, u16::from_be_bytes([first - LONG_ZEROS, reader.byte()?])),
            VALUES.. => ((first - VALUES) / 4 + 1, (first % 4).into()),
        };
        Ok(Self {
            value,
            len: usize::from(extra) + 1,
        })
    }

    fn bytes(self) -> impl Iterator<Item = u8> {
        let [high, low] = (self.len as u16 - 1).to_be_bytes();
        let (bytes, len) = match self.value {
            0 if self.len <= LONGEST_SHORT_ZEROS => ([low, 0], 1),
            0 => ([LONG_ZEROS | high, low], 2),
            value => ([VALUES | (value - 1) << 2 | low, 0], 1),
        };
        bytes.into_iter().take(len)
    }
}

/// Reads runs up to the last register.
pub(super) fn validate(reader: &mut Reader<'_>) -> Result<(), Error> {
    let mut covered = 0;
    while covered < REGISTERS {
        covered += Run::read(reader)?.len;
    }
    corrupt_unless(covered == REGISTERS, "its runs go past the last register")
}

pub(super) fn decode(body: &[u8]) -> impl Iterator<Item = Run> {
    let mut reader = Reader::new(body);
    iter::from_fn(move || Run::read(&mut reader).ok())
}

/// Whether packed registers change more than `limit` times within groups of eight. Each change
/// starts a run, so this quickly rules out the encoding for all but nearly empty sketches.
pub(super) fn is_surely_longer(packed: &[u8], limit: usize) -> bool {
    let mut changes = 0;
    packed.chunks_exact(SixBit::bytes_for(8)).any(|bytes| {
        let eight: u64 = SixBit::load(0, bytes);
        let differ = (eight ^ eight >> 8) << 8;
        changes += ((differ + each_byte(0x7f)) >> 7 & each_byte(1)).sum_bytes();
        changes > limit as u64
    })
}

/// The length of the encoding, if there is one of at most `limit` bytes.
pub(super) fn encoded_len(registers: impl Iterator<Item = u8>, limit: usize) -> Option<usize> {
    longest_runs(registers).try_fold(0, |len, run| {
        Some(len + run.bytes().count()).filter(|&len| len <= limit && run.value <= LARGEST_VALUE)
    })
}

/// The encoding of registers that have one.
pub(super) fn encode(registers: impl Iterator<Item = u8>) -> impl Iterator<Item = u8> {
    longest_runs(registers).flat_map(Run::bytes)
}

fn longest_runs(registers: impl Iterator<Item = u8>) -> impl Iterator<Item = Run> {
    let mut registers = registers.peekable();
    iter::from_fn(move || {
        let (value, mut len) = (registers.next()?, 1);
        while (value == 0 || len < LONGEST_VALUES) && registers.next_if_eq(&value).is_some() {
            len += 1;
        }
        Some(Run { value, len })
    })
}
