use shop::total;

#[test]
fn nine_items_cost_the_full_price() {
    assert_eq!(total(100, 9), 900);
}

#[test]
fn ten_items_get_the_discount() {
    assert_eq!(total(100, 10), 900);
    assert_eq!(total(50, 20), 900);
}
