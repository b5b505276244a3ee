#[test]
fn ninety_minutes() {
    assert_eq!(shop::duration(5400), "1 h 30 min");
}

#[test]
fn a_day() {
    assert_eq!(shop::duration(shop::units::DAY), "24 h 0 min");
}
