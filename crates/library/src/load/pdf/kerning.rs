//! Rewrites the small gaps inside a word that pdf-inspector would take for spaces, as in `mo del`.

use lopdf::{Dictionary, Document, Object, content::Operation};

use super::objects::{is, numbers, resource};

/// In thousandths of the font's size, as are all the widths here. A gap up to this wide is kerning
/// if the words around it are further apart.
const WIDEST_KERN: f32 = 160.0;
const WORD_GAPS: std::ops::Range<f32> = 200.0..600.0;

/// What decides how wide a space is.
#[derive(Default, Clone, Copy)]
pub(super) struct Spacing {
    /// `None` if the font's letters have several bytes each.
    space: Option<f32>,
    size: f32,
    /// These two are in the units of `size`.
    between_letters: f32,
    between_words: f32,
}

impl Spacing {
    pub(super) fn follow(&mut self, command: &mut Operation, pdf: &Document, owner: &Dictionary) {
        match (&*command.operator, &numbers(&command.operands)[..]) {
            ("Tf", &[size]) => {
                let font = resource(pdf, &[owner], b"Font", &command.operands[0]);
                (self.size, self.space) = (size, font.and_then(|font| space_width(pdf, font)));
            }
            ("Tc", &[spacing]) => self.between_letters = spacing,
            ("Tw", &[spacing]) => self.between_words = spacing,
            ("\"", &[words, letters]) => {
                (self.between_words, self.between_letters) = (words, letters)
            }
            ("Tj" | "TJ", _) => {
                let Some(text) = command.operands.first() else { return };
                let parts = text.as_array().map_or(std::slice::from_ref(text), Vec::as_slice);
                let mended = with_kerns_halved(self.without_narrow_spaces(parts));
                if mended != parts {
                    *command = Operation::new("TJ", vec![mended.into()]);
                }
            }
            _ => {}
        }
    }

    /// Some programs kern with a space that they then squeeze to nothing. It becomes a plain gap.
    fn without_narrow_spaces(&self, parts: &[Object]) -> Vec<Object> {
        let Some(space) = self.space.filter(|_| self.size > 0.0) else { return parts.to_vec() };
        let [letters, words] =
            [self.between_letters, self.between_words].map(|it| 1000.0 * it / self.size);
        let width = space + letters + words;
        let mut mended = Vec::new();
        for (at, part) in parts.iter().enumerate() {
            let Object::String(text, format) = part else {
                mended.push(part.clone());
                continue;
            };
            let taken_back = parts.get(at + 1).and_then(|it| it.as_float().ok()).unwrap_or(0.0);
            let mut start = 0;
            for end in (0..text.len()).filter(|&end| text[end] == b' ') {
                let gap = letters + width - if end + 1 == text.len() { taken_back } else { 0.0 };
                if gap.abs() < 0.3 * space {
                    mended.extend([
                        Object::String(text[start..end].into(), *format),
                        (-width).into(),
                    ]);
                    start = end + 1;
                }
            }
            mended.push(Object::String(text[start..].into(), *format));
        }
        // Gaps that now stand side by side are one gap.
        mended.retain(|part| parts.len() == 1 || !matches!(part.as_str(), Ok([])));
        mended.dedup_by(|next, gap| match (gap.as_float(), next.as_float()) {
            (Ok(a), Ok(b)) => {
                *gap = (a + b).into();
                true
            }
            _ => false,
        });
        mended
    }
}

/// pdf-inspector judges each number by itself, so two halves move as far, and make no space.
fn with_kerns_halved(parts: Vec<Object>) -> Vec<Object> {
    let is_word_gap = |part: &Object| match part {
        Object::String(text, _) => text.contains(&b' '),
        gap => gap.as_float().is_ok_and(|gap| WORD_GAPS.contains(&-gap)),
    };
    let is_kern = |gap: &f32| (WIDEST_KERN / 2.0..WIDEST_KERN).contains(&-gap);
    // Where such gaps are the rule, they part the words, or space out the letters.
    let kerns = parts.iter().flat_map(Object::as_float).filter(is_kern).count();
    let has_words = parts.iter().flat_map(Object::as_str).any(|text| text.len() > 2);
    if !has_words || kerns > parts.iter().filter(|part| is_word_gap(part)).count() {
        return parts;
    }
    let halves = parts.into_iter().flat_map(|part| match part.as_float() {
        Ok(gap) if is_kern(&gap) => vec![(gap / 2.0).into(); 2],
        _ => vec![part],
    });
    halves.collect()
}

fn space_width(pdf: &Document, font: &Object) -> Option<f32> {
    let font = pdf.dereference(font).ok()?.1.as_dict().ok()?;
    if is(font, b"Subtype", b"Type0") || is(font, b"Subtype", b"Type3") {
        return None;
    }
    let Ok(widths) = font.get_deref(b"Widths", pdf).and_then(Object::as_array) else {
        // The standard fonts need not list their widths.
        let name = font.get(b"BaseFont").ok()?.as_name().ok()?;
        let known = [("Courier", 600.0), ("Helvetica", 278.0), ("Times", 250.0)];
        return known.into_iter().find(|it| name.starts_with(it.0.as_bytes())).map(|it| it.1);
    };
    let first = font.get(b"FirstChar").ok()?.as_i64().ok()?;
    widths.get(usize::try_from(32_i64.checked_sub(first)?).ok()?)?.as_float().ok()
}

/// pdf-inspector drops the fractions of a font's widths. In the coarse units of TeX's bitmap fonts,
/// a line's pieces then fall short of each other. So those widths are given in thousandths.
pub(super) fn refine_widths(pdf: &mut Document) {
    let refined = |font: &Object| {
        let font = font.as_dict().ok().filter(|font| is(font, b"Subtype", b"Type3"))?;
        let list = |key: &[u8]| Some(numbers(font.get_deref(key, pdf).ok()?.as_array().ok()?));
        let (mut matrix, mut widths) = (list(b"FontMatrix")?, list(b"Widths")?);
        let unit = 1000.0 * std::mem::replace(matrix.first_mut()?, 0.001);
        widths.iter_mut().for_each(|width| *width = (*width * unit).round());
        // A font whose letters are many times its size cannot be put in those units.
        (unit > 1.0 && widths.iter().all(|&width| width < 3000.0)).then_some([matrix, widths])
    };
    let fonts: Vec<_> =
        pdf.objects.iter().filter_map(|(&id, it)| Some((id, refined(it)?))).collect();
    for (id, lists) in fonts {
        for (key, list) in ["FontMatrix", "Widths"].into_iter().zip(lists) {
            let list: Vec<_> = list.into_iter().map(Object::from).collect();
            _ = pdf.get_dictionary_mut(id).map(|font| font.set(key, list));
        }
    }
}
