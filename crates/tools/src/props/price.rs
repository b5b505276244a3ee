//! An amount of money, kept exact.

use std::fmt;

use super::currency::{Currency, RUPEES};
use crate::text::normalized;

/// An amount of rupees, or of the [currency of its catalog](crate::Catalog::currency), if any.
///
/// Prices are ordered by their amounts, with no exchange rate.
///
/// ```
/// let price = agent_tools::Price::from_paise(520_050);
/// assert_eq!(price.to_string(), "5,200.50 rupees");
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Price {
    pub(crate) hundredths: u64,
    pub(crate) currency: Option<&'static str>,
}

impl Price {
    /// A whole number of rupees.
    pub fn from_rupees(rupees: u32) -> Self {
        Self::from_paise(u64::from(rupees) * 100)
    }

    /// An amount in hundredths of a rupee.
    pub fn from_paise(paise: u64) -> Self {
        Self { hundredths: paise, currency: Some(RUPEES) }
    }

    /// The amount in hundredths: paise of a rupee, or cents of a dollar.
    pub fn hundredths(self) -> u64 {
        self.hundredths
    }
}

/// Reads a price as a spreadsheet shows it: `5200`, `Rs. 5,200`, `1,20,000`, `5 200,50` or `free`.
/// Returns the amount in hundredths, and the currencies that are written before and after it.
pub(crate) fn read(text: &str) -> Result<(u64, Vec<Currency>), String> {
    let read = || {
        let text = normalized(text);
        let text = text.trim().trim_end_matches("/-");
        if text.eq_ignore_ascii_case("free") {
            return Some((0, Vec::new()));
        }
        let is_digit = |c: char| c.is_ascii_digit();
        let (start, end) = (text.find(is_digit)?, text.rfind(is_digit)? + 1);
        // Refuse `$.50`, where the point is a decimal point. In `Rs.50` it only ends the word.
        if text[..start].strip_suffix('.').is_some_and(|mark| !mark.ends_with(char::is_alphabetic))
        {
            return None;
        }
        let marks = text[..start].split_whitespace().chain(text[end..].split_whitespace());
        let marks = marks.filter(|mark| !matches!(*mark, "/-" | ",-" | ".-"));
        Some((hundredths(&text[start..end])?, marks.map(Currency::named).collect::<Option<_>>()?))
    };
    read().ok_or_else(|| {
        format!("the price {text:?} is not a clear amount. Write it like 5200, 5200.50 or 52 USD.")
    })
}

fn hundredths(number: &str) -> Option<u64> {
    // One or two digits after the last mark are decimals, whichever mark it is.
    let (whole, decimals) = match number.rsplit_once(['.', ',']) {
        Some((whole, decimals)) if matches!(decimals.len(), 1 | 2) => (whole, decimals),
        _ => (number, ""),
    };
    // In `5.200` the point may separate thousands or decimals. In `5.200,00` it can only separate
    // thousands.
    let point_groups = number[whole.len()..].starts_with(',');
    let is_mark =
        |c: char| matches!(c, ',' | '\'' | '’') || c.is_whitespace() || (c == '.' && point_groups);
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
    format!("{}{decimals:0<2}", groups.concat()).parse().ok().filter(|_| is_grouped)
}

/// `5,200 rupees`, `120 USD`, `€89.50`, or `120` if no currency was written.
impl fmt::Display for Price {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut amount = (self.hundredths / 100).to_string();
        for comma in (1..amount.len()).rev().skip(2).step_by(3) {
            amount.insert(comma, ',');
        }
        if let decimals @ 1.. = self.hundredths % 100 {
            amount += &format!(".{decimals:02}");
        }
        match self.currency {
            None => f.write_str(&amount),
            Some(word) if word.starts_with(char::is_alphabetic) => write!(f, "{amount} {word}"),
            Some(sign) => write!(f, "{sign}{amount}"),
        }
    }
}
