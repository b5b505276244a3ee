//! An amount of rupees, kept exact.

use std::{fmt, str::FromStr};

/// An amount of rupees.
///
/// ```
/// let price: agent_tools::Price = "₹5,200.50".parse()?;
/// assert_eq!(price.paise(), 520_050);
/// assert_eq!(price.to_string(), "5,200.50 rupees");
/// # Ok::<(), String>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Price(u64);

impl Price {
    /// A whole number of rupees.
    pub fn from_rupees(rupees: u32) -> Self {
        Self(u64::from(rupees) * 100)
    }

    /// An amount in hundredths of a rupee.
    pub fn from_paise(paise: u64) -> Self {
        Self(paise)
    }

    /// The amount in hundredths of a rupee.
    pub fn paise(self) -> u64 {
        self.0
    }
}

/// Reads a price as a spreadsheet shows it: `5200`, `Rs. 5,200`, `1,20,000`, `5 200,50` or `free`.
impl FromStr for Price {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let lowercase = text.to_lowercase();
        let mut number = lowercase.trim();
        if number == "free" {
            return Ok(Self(0));
        }
        for currency in ["₹", "/-", "rupees", "rs.", "rs", "inr"] {
            number = number.trim_start_matches(currency).trim_end_matches(currency).trim();
        }
        // One or two digits after the last mark are paise, whichever mark it is.
        let (whole, paise) = match number.rsplit_once(['.', ',']) {
            Some((whole, paise)) if matches!(paise.len(), 1 | 2) => (whole, paise),
            _ => (number, ""),
        };
        // In `5.200` the point may separate thousands or decimals. In `5.200,00` it is plain.
        let point_groups = number[whole.len()..].starts_with(',');
        let is_mark = |c: char| {
            matches!(c, ',' | '\'' | '’') || c.is_whitespace() || (c == '.' && point_groups)
        };
        let groups: Vec<&str> = whole.split(is_mark).collect();
        let is_grouped = match groups[..] {
            [only] => !only.is_empty(),
            [first, ref middle @ .., last] => {
                (1..=3).contains(&first.len())
                    && middle.iter().all(|group| matches!(group.len(), 2 | 3))
                    && last.len() == 3
            }
            [] => false,
        };
        let digits = format!("{}{paise:0<2}", groups.concat());
        digits.parse().ok().filter(|_| is_grouped).map(Self).ok_or_else(|| {
            format!(
                "the price {text:?} is not a clear amount of rupees. Write it like 5200 or 5200.50."
            )
        })
    }
}

impl fmt::Display for Price {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rupees = (self.0 / 100).to_string();
        for comma in (1..rupees.len()).rev().skip(2).step_by(3) {
            rupees.insert(comma, ',');
        }
        match self.0 % 100 {
            0 => write!(f, "{rupees} rupees"),
            paise => write!(f, "{rupees}.{paise:02} rupees"),
        }
    }
}
