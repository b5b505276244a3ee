use shop::median;

#[test]
fn the_values_need_not_be_sorted() {
    assert_eq!(median(&[9.0, 1.0, 5.0]), Some(5.0));
}

#[test]
fn an_even_count_gives_the_mean_of_two() {
    assert_eq!(median(&[4.0, 1.0, 2.0, 8.0]), Some(3.0));
}

#[test]
fn no_values_give_none() {
    assert_eq!(median(&[]), None);
}
