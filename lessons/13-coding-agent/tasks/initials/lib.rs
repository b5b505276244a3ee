/// The first letter of each word, in capitals: "ada lovelace" gives "AL".
pub fn initials(name: &str) -> String {
    todo!()
}
