//! Helpers for the text that tools return.

use icu_normalizer::ComposingNormalizerBorrowed as Normalizer;

const CUT_MARK: &str = "… [cut]";

/// Keeps at most `bytes` of `text`, ending at a character, and adds a mark if anything was cut.
///
/// ```
/// assert_eq!(agent_tools::cut("固固", 4), "固… [cut]");
/// assert_eq!(agent_tools::cut("固固", 6), "固固");
/// ```
pub fn cut(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.to_owned();
    }
    format!("{}{CUT_MARK}", &text[..text.floor_char_boundary(bytes)])
}

/// Makes text from a model or a web page safe to print, by escaping each character that a terminal
/// would act on. The escapes are JSON's, so JSON output stays valid.
///
/// ```
/// assert_eq!(agent_tools::printable("\x1b[2J"), r"\u001b[2J");
/// ```
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        let reorders_text = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders_text || (c.is_control() && !matches!(c, '\n' | '\t')) {
            shown += &format!("\\u{:04x}", u32::from(c));
        } else {
            shown.push(c);
        }
    }
    shown
}

/// The three choices most like `wanted`, quoted, so that a miss gives the model something to try.
///
/// ```
/// let topics = ["chain wax", "gravel bikes"];
/// assert_eq!(agent_tools::nearest("Gravel bike", topics), r#""gravel bikes", "chain wax""#);
/// ```
pub fn nearest<'a>(wanted: &str, choices: impl IntoIterator<Item = &'a str>) -> String {
    let wanted = name_key(&cut(wanted, 200));
    let likeness = |choice: &str| strsim::sorensen_dice(&wanted, &name_key(choice));
    let mut ranked: Vec<_> = choices.into_iter().map(|choice| (likeness(choice), choice)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    ranked.dedup();
    let quoted = ranked.iter().take(3).map(|(_, choice)| format!("\"{choice}\""));
    quoted.reduce(|all, next| format!("{all}, {next}")).unwrap_or("none".into())
}

/// Names such as cities and topics are the same whatever their letter case, spacing or full stop.
/// This is the form in which they are compared.
pub(crate) fn name_key(name: &str) -> String {
    let name = normalized(name).to_lowercase();
    one_line(name.trim().trim_end_matches('.'))
}

/// The text in Unicode's NFKC form, in which `é` equals `e` with an accent, and `Ａ` equals `A`.
pub(crate) fn normalized(text: &str) -> String {
    Normalizer::new_nfkc().normalize(text).into_owned()
}

/// A Markdown table, whose header is the first row that is not empty.
///
/// ```
/// let rows = [["Bay", "For"], ["A", "x|y"]].map(|row| row.map(String::from).to_vec());
/// assert_eq!(agent_tools::markdown_table(&rows), "| Bay | For |\n|-|-|\n| A | x\\|y |");
/// ```
pub fn markdown_table(rows: &[Vec<String>]) -> String {
    let line = |row: &Vec<String>| {
        let cells = row.iter().map(|cell| format!(" {} |", one_line(cell).replace('|', "\\|")));
        format!("|{}", cells.collect::<String>())
    };
    let rows: Vec<_> = rows.iter().filter(|row| !row.concat().trim().is_empty()).collect();
    let Some((&header, rest)) = rows.split_first() else { return String::new() };
    let mut header = header.clone();
    header.resize(rows.iter().map(|row| row.len()).max().unwrap_or(0), String::new());
    let top = [line(&header), format!("|{}", "-|".repeat(header.len()))];
    top.into_iter().chain(rest.iter().copied().map(line)).collect::<Vec<_>>().join("\n")
}

/// The text with one space for each run of white space, and none at its ends.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
