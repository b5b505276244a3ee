//! Two standard measures of a ranking.

use std::collections::HashMap;

/// How relevant each page is to one query. A page that is not here is not relevant.
/// With no page at all, neither measure is defined, and both are NaN.
pub type Labels = HashMap<String, f64>;

/// The share of the relevant pages that are in the top `k`.
pub fn recall(k: usize, ranking: &[String], labels: &Labels) -> f64 {
    let found = labels.keys().filter(|page| ranking.iter().take(k).any(|hit| hit == *page));
    found.count() as f64 / labels.len() as f64
}

/// 1 if the relevant pages come first, and less the further down the top `k` they are.
pub fn ndcg(k: usize, ranking: &[String], labels: &Labels) -> f64 {
    let discounted = |gains: Vec<f64>| -> f64 {
        gains.iter().take(k).zip(2..).map(|(gain, place)| gain / f64::from(place).log2()).sum()
    };
    let mut ideal: Vec<f64> = labels.values().copied().collect();
    ideal.sort_by(|a, b| b.total_cmp(a));
    // Each label is used up when it is met, since two pages can share a title.
    let mut unmet = labels.clone();
    let gains = ranking.iter().map(|page| unmet.remove(page).unwrap_or(0.0));
    discounted(gains.collect()) / discounted(ideal)
}

#[test]
fn the_measures_match_a_worked_example() {
    let ranking = ["x", "a", "a", "b"].map(String::from);
    let labels = Labels::from([("a".into(), 1.0), ("b".into(), 2.0), ("c".into(), 1.0)]);
    assert_eq!(recall(3, &ranking, &labels), 1.0 / 3.0);
    // (1/log2(3) + 2/log2(5)) / (2 + 1/log2(3) + 1/2)
    assert!((ndcg(10, &ranking, &labels) - 0.4766).abs() < 1e-4);
    assert_eq!(ndcg(1, &ranking, &labels), 0.0);
}
