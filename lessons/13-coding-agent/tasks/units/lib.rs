pub mod units;

/// A time in seconds, as hours and minutes.
pub fn duration(seconds: u32) -> String {
    format!("{} h {} min", seconds / units::HOUR, seconds % units::HOUR / units::MINUTE)
}
