//! The results, as a Markdown table.

/// One measurement, beside its peer's and its target.
pub struct Figure {
    pub what: &'static str,
    pub unit: &'static str,
    pub ours: f64,
    /// The peer's name and its value, if it was measured.
    pub peer: Option<(&'static str, f64)>,
    pub target: Target,
}

#[derive(Clone, Copy)]
pub enum Target {
    AtMost(f64),
    /// Ours divided by the peer's.
    RatioAtMost(f64),
    RatioAtLeast(f64),
}

pub fn markdown(figures: &[Figure]) -> String {
    let header = "| What | Ours | Peer | Ratio | Target | Met |\n|---|---|---|---|---|---|\n";
    header.to_owned() + &figures.iter().map(row).collect::<String>()
}

fn row(figure: &Figure) -> String {
    let Figure { what, unit, ours, peer, target } = *figure;
    let ratio = peer.map(|(_, theirs)| ours / theirs);
    let (target, met) = match target {
        Target::AtMost(most) => (format!("≤ {most} {unit}"), Some(ours <= most)),
        Target::RatioAtMost(most) => {
            (format!("ratio ≤ {}", rounded(most)), ratio.map(|it| it <= most))
        }
        Target::RatioAtLeast(least) => {
            (format!("ratio ≥ {}", rounded(least)), ratio.map(|it| it >= least))
        }
    };
    let ours = rounded(ours);
    let peer = peer.map_or(String::new(), |(name, it)| format!("{name}: {} {unit}", rounded(it)));
    let ratio = ratio.map_or(String::new(), rounded);
    let met = met.map_or("peer not measured", |met| if met { "yes" } else { "no" });
    format!("| {what} | {ours} {unit} | {peer} | {ratio} | {target} | {met} |\n")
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
    fn a_target_is_met_only_by_what_was_measured() {
        let row = |peer, target| row(&Figure { what: "Top", unit: "ms", ours: 18.0, peer, target });
        let numpy = Some(("numpy", 9.0));
        assert_eq!(
            row(numpy, Target::RatioAtMost(1.5)),
            "| Top | 18.0 ms | numpy: 9.00 ms | 2.00 | ratio ≤ 1.50 | no |\n"
        );
        assert!(row(numpy, Target::RatioAtLeast(1.5)).ends_with("| yes |\n"));
        assert!(row(None, Target::RatioAtLeast(1.5)).ends_with("| peer not measured |\n"));
        assert!(row(None, Target::AtMost(17.0)).ends_with("| no |\n"));
    }
}
