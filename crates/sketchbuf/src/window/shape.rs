//! A window's length, and how it is cut into generations.

use super::ring::RING_BYTES;
use crate::Error;

/// The ring has a bit for each age of a generation.
const MAX_GENERATIONS: u8 = 63;

/// How long a [`Window`](crate::Window) remembers, and how finely it forgets.
///
/// ```
/// use sketchbuf::WindowShape;
///
/// // Ten minutes in seconds, forgotten two minutes at a time.
/// let shape = WindowShape::new(600, 5)?;
/// assert_eq!((shape.length(), shape.generation_length()), (600, 120));
/// assert_eq!(shape.bytes_for(1000)?, 7 * 1000 + 32);
/// # Ok::<(), sketchbuf::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WindowShape {
    generation_length: u64,
    generations: u8,
}

impl WindowShape {
    /// `length` ticks of your clock, cut into 1 to 63 equal `generations`.
    ///
    /// A key stays for `length` ticks, and is gone within one generation's length after that.
    pub const fn new(length: u64, generations: u8) -> Result<Self, Error> {
        if generations == 0 || generations > MAX_GENERATIONS {
            Err(Error::Parameter {
                name: "the number of generations",
                allowed: "1 to 63",
            })
        } else if length == 0 || !length.is_multiple_of(generations as u64) {
            Err(Error::Parameter {
                name: "the window's length",
                allowed: "a multiple of the number of generations, and above 0",
            })
        } else {
            Ok(Self {
                generation_length: length / generations as u64,
                generations,
            })
        }
    }

    /// The ticks for which a key surely stays.
    pub const fn length(self) -> u64 {
        self.generation_length * self.generations as u64
    }

    /// The whole generations in that time.
    pub const fn generations(self) -> u8 {
        self.generations
    }

    /// The ticks in one generation.
    pub const fn generation_length(self) -> u64 {
        self.generation_length
    }

    /// The buffer's length, given that of one generation's sketch. It holds the whole generations,
    /// the one being filled, the one being cleared, and 32 bytes.
    pub const fn bytes_for(self, generation_bytes: usize) -> Result<usize, Error> {
        let slots = (generation_bytes as u64).saturating_mul(self.slots() as u64);
        Error::addressable(slots.saturating_add(RING_BYTES as u64))
    }

    /// The false-positive rate to size each generation's filter for, so that the window's is at
    /// most `rate`: a stranger has a chance in every generation. Size that filter for the most
    /// distinct keys in one generation's time.
    pub fn generation_rate(self, rate: f64) -> Result<f64, Error> {
        Error::check_fraction("the false-positive rate", rate)?;
        // All generations share one hash, so their errors are not independent: take the plain sum.
        Ok(rate / (f64::from(self.generations) + 1.0))
    }

    pub(super) const fn slots(self) -> usize {
        self.generations as usize + 2
    }
}
