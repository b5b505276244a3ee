//! What can be told from one cell's text.

/// Words that show a row of text to be a header.
const COLUMN_NAMES: &str = "name title body text id url question answer description note notes \
    topic category type status comment comments term definition key value item product email \
    price cost amount quantity qty salary date city country region department employee customer";
/// What people write where they have no value.
const FILLERS: &str = "n/a,na,nan,none,null,unknown,missing,pending,tbd,tba,tbc,poa,on request,\
    sold out,out of stock,-,–,—,?";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Words,
    /// Such as `Q1`, `5 kg` or an e-mail address.
    Mixed,
    /// Also a price or a date, if it has no letters.
    Number,
}

/// `None` for a cell with no value.
pub(super) fn kind(cell: &str) -> Option<Kind> {
    if cell.is_empty() || FILLERS.split(',').any(|filler| filler.eq_ignore_ascii_case(cell)) {
        None
    } else if !cell.contains(|c: char| c.is_numeric() || c == '@') {
        Some(Kind::Words)
    } else {
        Some(if cell.contains(char::is_alphabetic) { Kind::Mixed } else { Kind::Number })
    }
}

pub(super) fn is_year(cell: &str) -> bool {
    matches!(cell.parse(), Ok(1900..=2100))
}

pub(super) fn is_column_name(cell: &str) -> bool {
    let last = cell.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    cell.split(' ').count() <= 2 && COLUMN_NAMES.split(' ').any(|it| it.eq_ignore_ascii_case(last))
}

/// Programs export 4.4 as `4.4000000000000004`. A spreadsheet shows 15 digits, which hides that.
pub(super) fn without_rounding_error(cell: &mut String) {
    let digits = |number: &str| number.trim_start_matches(['-', '0', '.']).replace('.', "").len();
    let number = cell.strip_suffix('%').unwrap_or(cell);
    if number.len() > 16
        && number.contains('.')
        && matches!(digits(number), 16 | 17)
        && let Ok(exact) = number.parse::<f64>()
        && let Ok(shown) = format!("{exact:.14e}").parse::<f64>().map(|it| it.to_string())
        // If most of the digits are left, they were meant.
        && digits(&shown) <= 12
    {
        cell.replace_range(..number.len(), &shown);
    }
}
