//! The results, as a Markdown table.

/// One measurement, beside its peer's.
pub struct Figure {
    pub what: &'static str,
    pub unit: &'static str,
    pub ours: f64,
    /// The peer's name and its value, if it was measured.
    pub peer: Option<(&'static str, f64)>,
}

/// The same measurement of ours and of a peer, from which several figures are read.
pub struct Pair<T> {
    pub ours: T,
    pub peer_name: &'static str,
    pub peer: Option<T>,
}

impl<T> Pair<T> {
    pub fn figure(&self, what: &'static str, unit: &'static str, read: fn(&T) -> f64) -> Figure {
        let peer = self.peer.as_ref().map(|peer| (self.peer_name, read(peer)));
        Figure { what, unit, ours: read(&self.ours), peer }
    }
}

pub fn markdown(figures: &[Figure]) -> String {
    let header = "| What | Ours | Peer | Ratio |\n|---|---|---|---|\n";
    header.to_owned() + &figures.iter().map(row).collect::<String>()
}

fn row(&Figure { what, unit, ours, peer }: &Figure) -> String {
    let ratio = peer.map_or(String::new(), |(_, theirs)| rounded(ours / theirs));
    let peer = peer.map_or(String::new(), |(name, it)| format!("{name}: {} {unit}", rounded(it)));
    format!("| {what} | {} {unit} | {peer} | {ratio} |\n", rounded(ours))
}

/// Three significant digits, or the whole number if it has more.
fn rounded(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 6.0) as usize;
    format!("{value:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn there_is_a_ratio_only_if_the_peer_was_measured() {
        let row = |peer| row(&Figure { what: "Top", unit: "ms", ours: 18.0, peer });
        assert_eq!(row(Some(("numpy", 9.0))), "| Top | 18.0 ms | numpy: 9.00 ms | 2.00 |\n");
        assert_eq!(row(None), "| Top | 18.0 ms |  |  |\n");
    }
}
