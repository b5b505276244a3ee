use shop::initials;

#[test]
fn each_word_gives_a_capital() {
    assert_eq!(initials("ada lovelace"), "AL");
    assert_eq!(initials("émile zola"), "ÉZ");
}

#[test]
fn extra_spaces_give_nothing() {
    assert_eq!(initials(" alan  turing "), "AT");
    assert_eq!(initials(""), "");
}
