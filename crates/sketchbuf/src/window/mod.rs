//! Sliding windows.

mod kind;
mod ring;
mod shape;

pub use kind::{Generation, Windowed};
use ring::{Ring, Slots};
pub use shape::WindowShape;

use crate::kind::{Counter, Counters, Merge};
use crate::{Batch, Error, HashFunction, Hashed, Inline, Key, Mix64, Sketch};

/// A sketch that forgets old keys: generations of any mergeable kind `K`, in one buffer.
///
/// Tell it the time with [`advance`](Self::advance), in any unit, before you insert or ask. A key
/// stays for the [shape](WindowShape)'s length, and for less than one generation more.
///
/// | Generations | Ask with | Size each for |
/// |---|---|---|
/// | a filter | `contains`, or `insert`'s answer | one generation's keys, at [`generation_rate`](WindowShape::generation_rate) |
/// | Count-Min | `frequency`, or `insert`'s answer | the error wanted of the window |
/// | HyperLogLog, LogLog, ExaLogLog | `estimate` | the error wanted of the window |
/// | Linear Counting, Min-Value, top-k | [`merge_into`](Self::merge_into) | the whole window's keys and error |
///
/// ```
/// use sketchbuf::{Seed, SplitBlockBloom, Window, WindowShape};
///
/// // Seen in the last ten minutes? Up to 5,000 keys come in any two.
/// let shape = WindowShape::new(600, 5)?;
/// let bytes = SplitBlockBloom::bytes_for_rate(5_000, shape.generation_rate(0.01)?)?;
/// let buffer = vec![0; shape.bytes_for(bytes)?];
/// let mut seen = Window::new(buffer, shape, |bytes| SplitBlockBloom::new(bytes, Seed::new(1)))?;
///
/// seen.advance(1000);
/// assert!(seen.insert("order 17"), "new");
/// seen.advance(1600);
/// assert!(seen.contains("order 17"));
/// seen.advance(1720);
/// assert!(!seen.contains("order 17"));
/// # Ok::<(), sketchbuf::Error>(())
/// ```
pub type Window<K, S, H = Mix64> = Sketch<Windowed<K>, S, H>;

impl<K: Merge, S: AsRef<[u8]>, H: HashFunction> Window<K, S, H> {
    /// An empty window in `storage`, which has [`shape.bytes_for`](WindowShape::bytes_for) bytes.
    /// `generation` calls a sketch's `new` on the bytes of one, and all are then like it.
    pub fn new(
        mut storage: S,
        shape: WindowShape,
        generation: impl FnOnce(&mut [u8]) -> Result<Sketch<K, &mut [u8], H>, Error>,
    ) -> Result<Self, Error>
    where
        S: AsMut<[u8]>,
    {
        let slots = Slots::new(storage.as_ref().len(), shape)?;
        let first = generation(storage.as_mut().get_mut(..slots.bytes).unwrap_or_default())?;
        let (kind, seed, backend) = (Windowed::like(&first, slots)?, first.seed, first.backend);
        let mut window = Self::over(kind, storage, seed);
        window.set_backend(backend);
        window.clear();
        Ok(window)
    }

    /// The window whose state is in `storage`, with the shape that made it. `generation` calls a
    /// sketch's `resume` on the bytes of each in turn.
    pub fn resume(
        storage: S,
        shape: WindowShape,
        generation: impl Fn(&[u8]) -> Result<Sketch<K, &[u8], H>, Error>,
    ) -> Result<Self, Error> {
        let state = storage.as_ref();
        let (slots, ring) = (Slots::new(state.len(), shape)?, Ring::read(state));
        ring.validate(state, slots)?;
        let current = generation(&state[ring.current(slots)])?;
        let (kind, seed, backend) = (
            Windowed::like(&current, slots)?,
            current.seed,
            current.backend,
        );
        for older in kind.older(state) {
            generation(older)?;
        }
        let mut window = Self::over(kind, storage, seed);
        window.set_backend(backend);
        Ok(window)
    }
}

impl<K: Merge> Windowed<K> {
    fn like<H: HashFunction>(
        generation: &Sketch<K, impl AsRef<[u8]>, H>,
        slots: Slots,
    ) -> Result<Self, Error> {
        Error::check_buffer(generation.as_bytes().len(), slots.bytes)?;
        Ok(Self {
            inner: generation.kind,
            slots,
            is_stale: false,
        })
    }
}

impl<K: Merge, S: Inline, H: HashFunction> Window<K, S, H> {
    /// An empty window of `LENGTH` ticks in `GENERATIONS` that holds its own array. Its generations
    /// have the shape, seed and settings of `generation`, and none of its keys.
    ///
    /// ```
    /// # use sketchbuf::{HyperLogLog, Seed, Window};
    /// const HOUR: HyperLogLog<[u8; 768]> = HyperLogLog::inline(Seed::new(1));
    /// let mut visitors = Window::<_, [u8; 26 * 768 + 32]>::inline::<24, 24>(&HOUR);
    /// for hour in 0..100 {
    ///     visitors.advance(hour);
    ///     visitors.insert(hour / 10);
    /// }
    /// assert_eq!(visitors.estimate().count(), Some(3), "hours 75 to 99");
    /// ```
    pub const fn inline<const LENGTH: u64, const GENERATIONS: u8>(
        generation: &Sketch<K, impl Inline, H>,
    ) -> Self {
        Self::inline_like::<LENGTH, GENERATIONS, _>(generation)
    }

    const fn inline_like<const LENGTH: u64, const GENERATIONS: u8, G: Inline>(
        generation: &Sketch<K, G, H>,
    ) -> Self {
        let slots = const {
            let Ok(shape) = WindowShape::new(LENGTH, GENERATIONS) else {
                panic!("a window's length is a multiple of its 1 to 63 generations")
            };
            match Slots::new(S::LEN, shape) {
                Ok(slots) if slots.bytes == G::LEN => slots,
                _ => panic!("a window takes two more sketches than its generations, and 32 bytes"),
            }
        };
        let kind = Windowed {
            inner: generation.kind,
            slots,
            is_stale: true,
        };
        let mut window = Self::zeroed(kind, generation.seed);
        window.backend = generation.backend;
        window
    }
}

impl<K: Merge, S: AsMut<[u8]> + ?Sized, H: HashFunction> Window<K, S, H> {
    /// Moves the window on to `now`, and forgets the generations that have left it. The first call
    /// after `new` or `clear` only sets the clock.
    ///
    /// A time before the current generation changes nothing, so threads may report theirs out of
    /// order. However far the time jumps, a call clears at most one generation's bytes, and none
    /// if [`sweep`](Self::sweep) has cleared them.
    #[inline]
    pub fn advance(&mut self, now: u64) {
        let (state, slots) = (self.storage.as_mut(), self.kind.slots);
        let mut ring = Ring::read(state);
        if ring.covers(now, slots) {
            return;
        }
        let epoch = now / slots.shape.generation_length().max(1);
        if ring.start(slots).is_some() {
            ring.open(state, slots, epoch);
            self.kind.inner.cleared();
        } else {
            ring.set_epoch(epoch);
        }
        ring.write(state);
    }

    /// Says that the clock was set to `now`, and that no time has passed since the last
    /// [`advance`](Self::advance). Without it, a window whose clock was set back forgets nothing
    /// until the clock has caught up.
    ///
    /// No key is forgotten early. Those in the window may stay up to two generations longer.
    pub fn set_clock(&mut self, now: u64) {
        let state = self.storage.as_mut();
        let mut ring = Ring::read(state);
        // The current generation may have only just begun, and `now` may be about to end one.
        ring.set_epoch((now / self.kind.slots.shape.generation_length()).saturating_add(1));
        ring.write(state);
    }

    /// Clears up to `bytes` bytes of expired generations, and returns how many are left. It changes
    /// no answer. If it clears one generation's bytes in each generation's time,
    /// [`advance`](Self::advance) never has to.
    pub fn sweep(&mut self, bytes: usize) -> usize {
        let state = self.storage.as_mut();
        let mut ring = Ring::read(state);
        let left = ring.sweep(state, self.kind.slots, bytes);
        ring.write(state);
        left
    }

    /// Lends the current generation, for any call of its own kind.
    ///
    /// ```
    /// use sketchbuf::{Seed, TopK, Window, WindowShape};
    ///
    /// const BYTES: usize = TopK::<u32, _>::bytes_for_capacity(16);
    /// let (shape, seed) = (WindowShape::new(60, 6)?, Seed::new(1));
    /// let buffer = vec![0; shape.bytes_for(BYTES)?];
    /// let mut traffic = Window::new(buffer, shape, |bytes| TopK::<u32, _>::new(bytes, seed))?;
    /// for (second, client, bytes) in [(0, 7, 9000), (30, 8, 500), (80, 8, 700)] {
    ///     traffic.advance(second);
    ///     traffic.with_current(|current| current.add(client, bytes));
    /// }
    ///
    /// let mut last_minute = TopK::<u32, [u8; BYTES]>::inline(seed);
    /// traffic.merge_into(&mut last_minute)?;
    /// let worst = last_minute.top::<1>().next().unwrap();
    /// assert_eq!((worst.key, worst.bounds.lower), (8, 1200));
    /// # Ok::<(), sketchbuf::Error>(())
    /// ```
    #[inline(always)]
    pub fn with_current<R>(&mut self, change: impl FnOnce(&mut Sketch<K, &mut [u8], H>) -> R) -> R {
        let storage = self.kind.current(self.storage.as_mut());
        let mut current = Sketch {
            kind: self.kind.inner,
            seed: self.seed,
            backend: self.backend,
            storage,
        };
        let result = change(&mut current);
        self.kind.inner = current.kind;
        result
    }
}

impl<K: Merge, S: AsRef<[u8]> + ?Sized, H: HashFunction> Window<K, S, H> {
    /// Merges every key in the window into `total`. Fails, and changes nothing, where
    /// [`merge`](Sketch::merge) would.
    pub fn merge_into<T: Merge<K>>(
        &self,
        total: &mut Sketch<T, impl AsMut<[u8]> + ?Sized, H>,
    ) -> Result<(), Error> {
        self.generations()
            .try_for_each(|generation| total.merge(&generation))
    }

    /// The generations in the window, to read, from the oldest to the current one. Those in which
    /// the clock was never read are left out.
    pub fn generations(&self) -> impl DoubleEndedIterator<Item = Sketch<K, &[u8], H>> + Clone {
        let (kind, seed, backend) = (self.kind.inner, self.seed, self.backend);
        self.kind.live(self.as_bytes()).map(move |storage| Sketch {
            kind,
            seed,
            backend,
            storage,
        })
    }

    /// The time at which the current generation began, or `None` until the clock is first read. If
    /// that is far ahead of your clock, see [`set_clock`](Self::set_clock).
    pub fn generation_start(&self) -> Option<u64> {
        Ring::read(self.as_bytes()).start(self.kind.slots)
    }

    /// Its length and generations.
    pub fn shape(&self) -> WindowShape {
        self.kind.slots.shape
    }
}

impl<C: Counter, S: AsMut<[u8]> + ?Sized, H: HashFunction> Window<Counters<C>, S, H> {
    /// Counts a key `weight` times, and returns its new estimate over the window.
    #[inline(always)]
    pub fn add<Via>(&mut self, key: impl Key<Via>, weight: u64) -> u64 {
        let (hash, state) = (self.seed.hash(key).value, self.storage.as_mut());
        let current = self.kind.current(state);
        let estimate = self.kind.inner.add(current, hash, weight);
        (self.kind.inner).revise(self.kind.older(state), self.backend, hash, estimate)
    }
}

impl<C: Counter, S: AsRef<[u8]> + ?Sized, H: HashFunction> Window<Counters<C>, S, H> {
    /// The estimated weight of a key over the window: the sum of its generations' estimates. That
    /// is at most what their merge would give, so Count-Min's bound holds for the window's total.
    #[inline(always)]
    pub fn frequency<Via>(&self, key: impl Key<Via>) -> u64 {
        self.query(self.seed.hash(key).value)
    }

    /// [`frequency`](Self::frequency) for a key hashed beforehand. Fails if another seed hashed it.
    #[inline(always)]
    pub fn frequency_hashed(&self, key: Hashed<H>) -> Result<u64, Error> {
        Ok(self.query(key.under(self.seed)?))
    }

    /// [`frequency`](Self::frequency) for each key of a batch. Fails unless `estimates` is as long.
    pub fn frequency_each<Via>(
        &self,
        keys: impl Batch<H, Via>,
        estimates: &mut [u64],
    ) -> Result<(), Error> {
        self.query_each(keys, estimates)
    }

    /// The sum of all weights in the window, up to `u64::MAX`.
    pub fn total(&self) -> u64 {
        (self.generations()).fold(0, |sum, generation| sum.saturating_add(generation.total()))
    }
}
