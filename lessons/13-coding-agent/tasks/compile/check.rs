#[test]
fn prices_are_added_up() {
    assert_eq!(shop::sum(&[1, 2, 4]), 7);
    assert_eq!(shop::sum(&[]), 0);
}
