//! Picks the next token from the network's scores.

use rand::{Rng, SeedableRng, distr::weighted::WeightedIndex, rngs::StdRng};

use crate::error::{Error, Result, failed};

pub(crate) struct Sampler {
    temperature: f64,
    random: StdRng,
}

impl Sampler {
    /// With no temperature, the best token is always taken.
    pub fn new(temperature: Option<f64>, seed: Option<u64>) -> Result<Self> {
        let temperature = temperature.unwrap_or(0.0);
        if !(0.0..f64::INFINITY).contains(&temperature) {
            return Err(Error::Setting(format!("a temperature of {temperature}")));
        }
        Ok(Self { temperature, random: StdRng::seed_from_u64(seed.unwrap_or_else(rand::random)) })
    }

    pub fn pick(&mut self, scores: &[f32]) -> Result<u32> {
        let best = (0..).zip(scores).max_by(|(_, one), (_, other)| one.total_cmp(other));
        let (best, top) =
            best.filter(|(_, top)| top.is_finite()).ok_or(failed("no finite score"))?;
        if self.temperature == 0.0 {
            return Ok(best);
        }
        let weights = scores.iter().map(|score| (f64::from(score - top) / self.temperature).exp());
        Ok(self.random.sample(WeightedIndex::new(weights).map_err(failed)?) as u32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How often the second of two tokens is picked in 10,000, when it is three times as likely.
    fn picks(temperature: f64) -> u32 {
        let mut sampler = Sampler::new(Some(temperature), Some(1)).unwrap();
        (0..10_000).map(|_| sampler.pick(&[0.0, 3f32.ln(), f32::NEG_INFINITY]).unwrap()).sum()
    }

    #[test]
    fn a_lower_temperature_favours_the_best_token() {
        assert!(picks(1.0).abs_diff(7_500) < 150);
        assert!(picks(0.5).abs_diff(9_000) < 150);
        assert_eq!([picks(1e-300), picks(0.0)], [10_000; 2]);
    }
}
