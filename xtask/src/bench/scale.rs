//! Reports a run to a billion keys.

use anyhow::{Result, ensure};

use super::protocol::{Growth, Rate};
use super::table::{section, three_digits};

/// How many standard errors of sampling a measured rate may lie above its promise.
const LEEWAY: f64 = 4.0;

impl Rate {
    pub fn is_kept(self) -> bool {
        let error = (self.promised * (1.0 - self.promised) / self.queries as f64).sqrt();
        self.measured <= self.promised + LEEWAY * error
    }
}

impl Growth {
    /// The cost of the dearest later slice, over that of the first.
    pub fn rise(&self) -> Option<f64> {
        let (first, later) = self.slice_ns.split_first()?;
        Some(later.iter().copied().reduce(f64::max)? / first)
    }

    /// The cost of the last slice, over that in a smaller sketch of the same kind.
    pub fn rise_with_size(&self, all: &[Self]) -> Option<f64> {
        let is_smaller = |other: &&Self| other.sketch == self.sketch && other.bits < self.bits;
        Some(self.slice_ns.last()? / all.iter().find(is_smaller)?.slice_ns.last()?)
    }
}

pub fn table(growths: &[Growth]) -> String {
    let Some(longest) = growths.iter().max_by_key(|growth| growth.slice_ns.len()) else {
        return String::new();
    };
    let slices = 0..longest.slice_ns.len();
    let mut header = vec!["Sketch".into(), "Bits".into()];
    header.extend(
        slices
            .clone()
            .map(|at| format!("{} M", (at + 1) * longest.slice_keys / 1_000_000)),
    );
    header.push("False positives".into());
    let line = |growth: &Growth| {
        let mut cells = vec![
            growth.sketch.clone(),
            format!("2^{:.2}", (growth.bits as f64).log2()),
        ];
        let times = slices.clone().map(|at| growth.slice_ns.get(at).copied());
        cells.extend(times.map(|ns| ns.map(three_digits).unwrap_or_default()));
        cells.push(
            growth
                .rate
                .map(|rate| format!("{:.3}%", 100.0 * rate.measured))
                .unwrap_or_default(),
        );
        cells
    };
    section(
        "Scale: nanoseconds per key in the slice that ends at each count",
        &header,
        growths.iter().map(line).collect(),
    )
}

pub fn check_rates(growths: &[Growth]) -> Result<()> {
    for Growth {
        sketch, bits, rate, ..
    } in growths
    {
        if let Some(
            rate @ Rate {
                promised, measured, ..
            },
        ) = rate
        {
            ensure!(
                rate.is_kept(),
                "{sketch} of {bits} bits promised a rate of {promised}, and has {measured}"
            );
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn growth(measured: f64) -> Growth {
        Growth {
            sketch: "filter".into(),
            bits: 1 << 34,
            slice_keys: 1,
            slice_ns: vec![2.0, 1.0, 3.0, 2.0],
            rate: Some(Rate {
                promised: 0.01,
                measured,
                queries: 1 << 24,
            }),
        }
    }

    #[test]
    fn a_rate_past_its_sampling_error_fails() {
        assert!(check_rates(&[growth(0.01005)]).is_ok());
        assert!(check_rates(&[growth(0.0099), growth(0.0102)]).is_err());
    }

    #[test]
    fn the_dearest_slice_is_set_against_the_first() {
        assert_eq!(growth(0.01).rise(), Some(1.5));
    }
}
