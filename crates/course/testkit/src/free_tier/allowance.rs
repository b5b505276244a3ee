//! An allowance that fills again at a steady rate.

use std::time::Duration;

pub(super) const MINUTE: Duration = Duration::from_secs(60);
pub(super) const DAY: Duration = Duration::from_secs(24 * 60 * 60);

pub(super) struct Allowance {
    pub limit: u64,
    period: Duration,
    /// When it will be full again, on the simulated clock.
    full_at: Duration,
}

impl Allowance {
    pub fn new(limit: u64, period: Duration) -> Self {
        Self { limit, period, full_at: Duration::ZERO }
    }

    pub fn used(&self, now: Duration) -> u64 {
        (self.full_at.saturating_sub(now).div_duration_f64(self.period) * self.limit as f64) as u64
    }

    /// How long it is until `amount` can be taken, if it cannot be now.
    pub fn wait_for(&self, amount: u64, now: Duration) -> Option<Duration> {
        let wait = self.full_after(amount, now).saturating_sub(now + self.period);
        (!wait.is_zero()).then_some(wait)
    }

    pub fn take(&mut self, amount: u64, now: Duration) {
        self.full_at = self.full_after(amount, now);
    }

    fn full_after(&self, amount: u64, now: Duration) -> Duration {
        self.full_at.max(now) + self.period * amount as u32 / self.limit as u32
    }
}
