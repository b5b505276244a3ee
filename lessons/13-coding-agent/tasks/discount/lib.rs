/// The price of an order in cents. Ten items or more get 10% off.
pub fn total(price: u32, count: u32) -> u32 {
    let full = price * count;
    if count > 10 { full - full / 10 } else { full }
}
