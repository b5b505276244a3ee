//! Lengths of time, in seconds.

pub const MINUTE: u32 = 60;
pub const HOUR: u32 = 6 * MINUTE;
pub const DAY: u32 = 24 * HOUR;
