//! One stage of a scalable Bloom filter: a [classic filter](crate::bloom) whose set bits are
//! counted, and that most keys miss.

use crate::bloom::{bit_count, get_bit, set_bit};
use crate::frugal::keep_shape;
use crate::probes::Probes;
use crate::{CHUNK, Chunk, Kernel, Lanes};

/// Sets one key's bits, and counts those that were clear.
#[inline(always)]
pub fn insert(bits: &mut [u8], probes: u8, hash: u64) -> u32 {
    let mut places = Probes::new(hash, bit_count(bits));
    let mut were_clear = 0;
    for _ in 0..probes {
        keep_shape();
        were_clear += !set_bit(bits, places.next_place()) & 1;
    }
    were_clear
}

/// The keys of a chunk, and which of them some stage has.
pub struct Search<'a> {
    /// The keys.
    pub hashes: &'a [u64],
    /// One flag for each.
    pub found: &'a mut [bool],
    /// Overwritten.
    pub scratch: &'a mut Chunk,
}

impl Search<'_> {
    /// Puts the keys not yet found in the scratch chunk, and reports where each comes from.
    #[inline(always)]
    fn load_missing(&mut self, mut origin: impl FnMut(usize, usize)) {
        let mut kept = 0;
        for (index, (&hash, &found)) in self.hashes.iter().zip(&*self.found).enumerate() {
            self.scratch.hashes[kept % CHUNK] = hash;
            origin(kept % CHUNK, index);
            kept += usize::from(!found);
        }
        self.scratch.refill(kept);
    }
}

/// Flags the keys that a stage has. A key drops out at its first clear bit, so a stranger costs
/// two probes on average.
pub struct Find<'a, 'b> {
    /// The stage.
    pub bits: &'a [u8],
    /// Bits per key.
    pub probes: u8,
    /// The keys.
    pub search: &'a mut Search<'b>,
}

impl Kernel for Find<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let Self {
            bits,
            probes,
            search,
        } = self;
        let mut origins = [0u16; CHUNK];
        search.load_missing(
            #[inline(always)]
            |at, index| origins[at] = index as u16,
        );
        let chunk = &mut *search.scratch;
        for _ in 0..probes {
            if chunk.len() == 0 {
                return;
            }
            chunk.next_places(lanes, bit_count(bits));
            chunk.prefetch(lanes, bits, |place| place / 8);
            let mut kept = 0;
            for at in 0..chunk.len() {
                chunk.hashes[kept % CHUNK] = chunk.hashes[at];
                origins[kept % CHUNK] = origins[at];
                kept += (get_bit(bits, chunk.places[at]) & 1) as usize;
            }
            chunk.refill(kept);
        }
        for &origin in &origins[..chunk.len()] {
            if let Some(found) = search.found.get_mut(usize::from(origin)) {
                *found = true;
            }
        }
    }
}

/// Sets the bits of the keys not flagged, and counts those that were clear.
pub struct InsertMissing<'a, 'b> {
    /// The stage.
    pub bits: &'a mut [u8],
    /// Bits per key.
    pub probes: u8,
    /// The keys.
    pub search: &'a mut Search<'b>,
}

impl Kernel for InsertMissing<'_, '_> {
    type Output = u32;

    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) -> u32 {
        let Self {
            bits,
            probes,
            search,
        } = self;
        search.load_missing(|_, _| ());
        let (chunk, mut were_clear) = (&mut *search.scratch, 0);
        for _ in 0..probes {
            chunk.next_places(lanes, bit_count(bits));
            chunk.prefetch(lanes, bits, |place| place / 8);
            for &place in chunk.places() {
                were_clear += !set_bit(bits, place) & 1;
            }
        }
        were_clear
    }
}
