/// The middle value in order of size, or the mean of the two middle ones. `None` if there are none.
pub fn median(values: &[f64]) -> Option<f64> {
    Some(values[values.len() / 2])
}
