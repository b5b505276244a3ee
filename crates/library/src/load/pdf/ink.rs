//! Follows a page's commands, to tell when text is drawn in white on bare paper.

use lopdf::content::Operation;

#[derive(Default)]
pub(super) struct Ink {
    pen: Pen,
    /// The pens that `q` has saved, for `Q` to restore.
    saved: Vec<Pen>,
    /// Whether anything has been drawn so far that white text could stand out against.
    has_backdrop: bool,
}

#[derive(Default, Clone, Copy)]
struct Pen {
    is_white: bool,
    /// Whether letters are drawn in some way other than a plain fill, such as with an outline.
    has_effect: bool,
}

impl Ink {
    pub(super) fn new(has_backdrop: bool) -> Self {
        Self { has_backdrop, ..Self::default() }
    }

    pub(super) fn follow(&mut self, Operation { operator, operands }: &Operation) {
        let all_are = |value| operands.iter().all(|it| it.as_float().is_ok_and(|it| it == value));
        match operator.as_str() {
            "q" => self.saved.push(self.pen),
            "Q" => self.pen = self.saved.pop().unwrap_or_default(),
            "g" | "rg" => self.pen.is_white = all_are(1.0),
            "k" => self.pen.is_white = all_are(0.0),
            // Three numbers are red, green and blue. One may be a spot colour, where 1 is full ink.
            "cs" | "sc" | "scn" => self.pen.is_white = operands.len() == 3 && all_are(1.0),
            "Tr" => self.pen.has_effect = !all_are(0.0),
            "f" | "F" | "f*" => self.has_backdrop |= !self.pen.is_white,
            "S" | "s" | "B" | "B*" | "b" | "b*" | "sh" | "Do" | "BI" => self.has_backdrop = true,
            _ => {}
        }
    }

    pub(super) fn is_unseen(&self) -> bool {
        self.pen.is_white && !self.pen.has_effect && !self.has_backdrop
    }
}
