//! A PDF has only letters at positions. This finds the words, lines, paragraphs and headings.
//!
//! Distances are in font sizes. Text is kept in the order that the file draws it, in which one
//! column ends before the next begins.

use pdf_extract::{MediaBox, OutputDev, OutputError, Transform};

const WORD_GAP: f64 = 0.12;
const CELL_GAP: f64 = 1.15;
const RAISED: f64 = 0.25;
const LINE_GAP: f64 = 0.6;
const PARAGRAPH_GAP: f64 = 1.7;
const HEADING_SIZE: f64 = 1.15;
/// A shorter line was ended on purpose, and not by the margin.
const FULL_LINE_BYTES: usize = 35;

#[derive(Default)]
pub(super) struct PageText {
    lines: Vec<Line>,
}

struct Line {
    text: String,
    size: f64,
    baseline: f64,
    /// Where the last letter ended, and whether it was a superscript.
    end: f64,
    is_raised: bool,
}

impl PageText {
    pub(super) fn to_markdown(&self) -> String {
        let usual_size = self.usual_size();
        let is_heading = |line: &Line| line.size > HEADING_SIZE * usual_size;
        let (mut text, mut above) = (String::new(), None::<&Line>);
        for line in &self.lines {
            let same_paragraph = above.filter(|above| {
                let gap = (above.baseline - line.baseline).abs();
                is_heading(above) == is_heading(line) && gap < PARAGRAPH_GAP * line.size
            });
            match same_paragraph.map(|above| &above.text) {
                None if is_heading(line) => text += "\n\n# ",
                None => text += "\n\n",
                Some(above) if is_hyphenated(above, &line.text) => _ = text.pop(),
                Some(_) if is_heading(line) => text += " ",
                Some(above) if above.len() < FULL_LINE_BYTES || above.contains(" | ") => {
                    text += "\n"
                }
                Some(_) => text += " ",
            }
            text += line.text.trim();
            above = Some(line);
        }
        text
    }

    /// The size of the median letter.
    fn usual_size(&self) -> f64 {
        let sizes = self.lines.iter().flat_map(|line| line.text.bytes().map(|_| line.size));
        let mut sizes: Vec<_> = sizes.collect();
        sizes.sort_by(f64::total_cmp);
        sizes.get(sizes.len() / 2).copied().unwrap_or_default()
    }
}

fn is_hyphenated(above: &str, below: &str) -> bool {
    above.trim_end().strip_suffix('-').is_some_and(|start| start.ends_with(char::is_lowercase))
        && below.starts_with(char::is_lowercase)
}

type Done = Result<(), OutputError>;

impl OutputDev for PageText {
    fn output_character(
        &mut self,
        at: &Transform,
        width: f64,
        spacing: f64,
        font_size: f64,
        letter: &str,
    ) -> Done {
        // Measured along the line and across it, so that a page on its side reads the same.
        let scale = at.m11.hypot(at.m12);
        let start = (at.m31 * at.m11 + at.m32 * at.m12) / scale;
        let baseline = (at.m32 * at.m11 - at.m31 * at.m12) / scale;
        let size = font_size.abs() * at.m21.hypot(at.m22);
        let end = start + (width * font_size + spacing) * scale;

        match self.lines.last_mut() {
            Some(line) if (line.baseline - baseline).abs() < LINE_GAP * size.max(line.size) => {
                let is_raised = size < line.size && baseline > line.baseline + RAISED * size;
                // Justified text can have a wide gap after a sentence.
                let cell_gap = if line.text.ends_with('.') { 2.0 * CELL_GAP } else { CELL_GAP };
                let gap = (start - line.end) / size;
                if gap > cell_gap {
                    line.text = format!("{} | ", line.text.trim_end());
                } else if gap > WORD_GAP && !line.text.ends_with(' ') {
                    line.text += " ";
                } else if is_raised && !line.is_raised {
                    line.text += "^"; // Or 10² would be 102.
                }
                if letter != " " || !line.text.ends_with(' ') {
                    line.text += letter;
                }
                (line.end, line.is_raised) = (end, is_raised);
            }
            _ if letter.trim().is_empty() => {}
            _ => {
                self.lines.push(Line { text: letter.into(), size, baseline, end, is_raised: false })
            }
        }
        Ok(())
    }

    fn begin_page(&mut self, _: u32, _: &MediaBox, _: Option<(f64, f64, f64, f64)>) -> Done {
        Ok(())
    }

    fn end_page(&mut self) -> Done {
        Ok(())
    }

    fn begin_word(&mut self) -> Done {
        Ok(())
    }

    fn end_word(&mut self) -> Done {
        Ok(())
    }

    fn end_line(&mut self) -> Done {
        Ok(())
    }
}
