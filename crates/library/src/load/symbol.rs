//! Fonts that draw other signs in place of the letters, as Symbol draws µ for m.

/// The Symbol font's letters, from 0x20 and from 0xa0.
const SYMBOL: [&str; 2] = [
    " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼",
    "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑",
];

/// What `code` shows in a font of symbols. Word adds 0xf000 to some codes.
pub(super) fn symbol(font: &str, code: u32) -> char {
    let code = if code >> 8 == 0xf0 { code & 0xff } else { code };
    let known = match (font, code as usize) {
        (_, 0x100..) => char::from_u32(code),
        ("Symbol", code @ 0x20..0x7f) => SYMBOL[0].chars().nth(code - 0x20),
        ("Symbol", code @ 0xa0..) => SYMBOL[1].chars().nth(code - 0xa0),
        ("Wingdings", 0x6f | 0x71 | 0xa8) => Some('☐'),
        ("Wingdings", 0x6c | 0x6e | 0x76 | 0xa7 | 0xd8) => Some('•'),
        ("Wingdings", 0x78 | 0xfd) => Some('☒'),
        ("Wingdings", 0xfe) => Some('☑'),
        ("Wingdings", 0xfb) => Some('✗'),
        ("Wingdings", 0xfc) => Some('✓'),
        ("Wingdings", 0xe0 | 0xe8) => Some('→'),
        _ => None,
    };
    known.unwrap_or(char::REPLACEMENT_CHARACTER)
}
