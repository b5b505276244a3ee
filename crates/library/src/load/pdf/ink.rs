//! Follows each page's commands, to find the text that is off the page, or white on bare paper.

use std::collections::HashMap;

use lopdf::{
    Dictionary, Document, Object, ObjectId,
    content::{Content, Operation},
};

use super::{
    area::{Area, Matrix},
    objects::{inherited, is, numbers, resource},
};

/// In points. White text cannot be read against a thinner line.
const THINNEST_BACKDROP: f32 = 3.0;
/// In font sizes, for each byte of text. It errs on the wide side, so that text is kept in doubt.
const LETTER_WIDTH: f32 = 0.75;
/// How many bytes of drawings are followed for one page, since each may hold many others.
const MAX_DRAWING_BYTES: usize = 8_000_000;
const MAX_DEPTH: usize = 16;

/// Whether a command's text is seen, by the page or drawing that it is in and its place there.
pub(super) type Sights = HashMap<(ObjectId, usize), bool>;

pub(super) fn sights(pdf: &Document) -> Sights {
    let mut sights = Sights::new();
    for id in pdf.page_iter() {
        let Ok(page) = pdf.get_dictionary(id) else { continue };
        let edges =
            |key| corners(pdf, inherited(pdf, page, key)).map(|it| Matrix::IDENTITY.area(it));
        let paper = ["MediaBox", "CropBox"]
            .into_iter()
            .filter_map(edges)
            .fold(Area::EVERYWHERE, Area::within);
        let paper = if paper.thickness() > 0.0 { paper } else { Area::EVERYWHERE };
        let pen = Pen {
            matrix: Matrix::IDENTITY,
            clip: paper,
            is_white: false,
            has_effect: false,
            line_width: 1.0,
            size: 0.0,
            leading: 0.0,
            spacing: [0.0; 2],
        };
        let (backdrops, room) = (Vec::new(), MAX_DRAWING_BYTES);
        let mut ink = Ink { pdf, sights: &mut sights, paper, backdrops, room };
        ink.follow(id, &pdf.get_page_content(id), &[page], pen);
    }
    sights
}

struct Ink<'a> {
    pdf: &'a Document,
    sights: &'a mut Sights,
    paper: Area,
    /// What has been drawn so far that white text could stand out against.
    backdrops: Vec<Area>,
    room: usize,
}

#[derive(Clone, Copy)]
struct Pen {
    matrix: Matrix,
    clip: Area,
    is_white: bool,
    /// Whether letters are drawn in some way other than a plain fill, such as with an outline.
    has_effect: bool,
    line_width: f32,
    size: f32,
    leading: f32,
    /// Between letters, and between words.
    spacing: [f32; 2],
}

impl<'a> Ink<'a> {
    /// `owners` are the page, and then each drawing that these commands are inside.
    fn follow(&mut self, id: ObjectId, commands: &[u8], owners: &[&'a Dictionary], mut pen: Pen) {
        let Ok(Content { operations }) = Content::decode_strict(commands) else {
            return self.paint(Area::EVERYWHERE, &pen);
        };
        // The pens that `q` has saved, and how far the text may reach from the start of its line.
        let (mut saved, mut path, mut line, mut reach) =
            (Vec::new(), Area::NOWHERE, Matrix::IDENTITY, 0.0);
        for (at, Operation { operator, operands }) in operations.iter().enumerate() {
            let (operator, numbers) = (operator.as_str(), numbers(operands));
            let all_near = |value: f32| numbers.iter().all(|it| (it - value).abs() <= 0.03);
            match (operator, &numbers[..]) {
                ("q", _) => saved.push(pen),
                ("Q", _) => pen = saved.pop().unwrap_or(pen),
                ("cm", _) => pen.matrix = Matrix::of(&numbers).then(pen.matrix),
                ("g" | "rg", _) => pen.is_white = all_near(1.0),
                ("k", _) => pen.is_white = all_near(0.0),
                // Three numbers are red, green and blue. One may be a spot colour, where 1 is full ink.
                ("cs" | "sc" | "scn", _) => pen.is_white = operands.len() == 3 && all_near(1.0),
                ("w", &[width]) => pen.line_width = width,
                ("re", &[x, y, w, h]) => path = path.with(pen.matrix.area([x, y, x + w, y + h])),
                ("m" | "l" | "c" | "v" | "y", _) => {
                    let points = numbers.as_chunks().0.iter().map(|&it| pen.matrix.point(it));
                    path = points.fold(path, Area::with);
                }
                ("W" | "W*", _) if path.thickness() >= 0.0 => pen.clip = pen.clip.within(path),
                ("n" | "f" | "F" | "f*" | "S" | "s" | "B" | "B*" | "b" | "b*", _) => {
                    let width = pen.line_width * pen.matrix.scale();
                    let is_filled = operator.starts_with(['f', 'F', 'b', 'B']) && !pen.is_white;
                    if operator.starts_with(['s', 'S', 'b', 'B']) && width >= THINNEST_BACKDROP {
                        self.paint(path.grown(width / 2.0), &pen);
                    } else if is_filled {
                        self.paint(path, &pen);
                    }
                    path = Area::NOWHERE;
                }
                ("sh", _) => self.paint(Area::EVERYWHERE, &pen),
                ("Do" | "BI", _) => self.draw(operands.first(), owners, pen),
                ("Tr", _) => pen.has_effect = !all_near(0.0),
                ("Tf", &[size]) => pen.size = size,
                ("TL", &[leading]) => pen.leading = leading,
                ("Tc", &[spacing]) => pen.spacing[0] = spacing,
                ("Tw", &[spacing]) => pen.spacing[1] = spacing,
                ("BT" | "Tm", _) => (line, reach) = (Matrix::of(&numbers), 0.0),
                ("Td" | "TD", &[x, y]) => {
                    pen.leading = if operator == "TD" { -y } else { pen.leading };
                    (line, reach) = (Matrix::shift(x, y).then(line), 0.0);
                }
                ("T*" | "'" | "\"", _) => {
                    (line, reach) = (Matrix::shift(0.0, -pen.leading).then(line), 0.0)
                }
                _ => {}
            }
            if ["Tj", "TJ", "'", "\""].contains(&operator) {
                reach += operands.last().map_or(0.0, |text| pen.width(text));
                let area = line.then(pen.matrix).area([0.0, 0.0, reach, 0.7 * pen.size]);
                let is_bare = || !self.backdrops.iter().rev().any(|it| it.meets(area));
                let is_unseen =
                    !self.paper.meets(area) || (pen.is_white && !pen.has_effect && is_bare());
                // A drawing may be used in several places.
                *self.sights.entry((id, at)).or_default() |= !is_unseen;
            }
        }
    }

    /// A picture, or a drawing with commands of its own.
    fn draw(&mut self, name: Option<&Object>, owners: &[&'a Dictionary], mut pen: Pen) {
        let id =
            name.and_then(|name| resource(self.pdf, owners, b"XObject", name)?.as_reference().ok());
        let found = id.and_then(|id| Some((id, self.pdf.get_object(id).ok()?.as_stream().ok()?)));
        let Some((id, drawing)) = found.filter(|(_, it)| is(&it.dict, b"Subtype", b"Form")) else {
            return self.paint(pen.matrix.area([0.0, 0.0, 1.0, 1.0]), &pen);
        };
        self.room = self.room.saturating_sub(drawing.content.len() + 100);
        if self.room == 0 || owners.len() > MAX_DEPTH {
            return self.paint(Area::EVERYWHERE, &pen);
        }
        let matrix = drawing.dict.get_deref(b"Matrix", self.pdf).and_then(Object::as_array);
        pen.matrix = Matrix::of(&matrix.map_or(Vec::new(), |it| numbers(it))).then(pen.matrix);
        self.follow(id, &drawing.content, &[owners, &[&drawing.dict]].concat(), pen);
    }

    fn paint(&mut self, area: Area, pen: &Pen) {
        let area = area.within(pen.clip);
        self.backdrops.extend((area.thickness() >= THINNEST_BACKDROP).then_some(area));
    }
}

impl Pen {
    fn width(&self, text: &Object) -> f32 {
        match text {
            Object::Array(parts) => parts.iter().map(|part| self.width(part)).sum(),
            Object::String(bytes, _) => {
                let [letters, words] = self.spacing.map(|it| it.max(0.0));
                let spaces = bytes.iter().filter(|&&byte| byte == b' ').count();
                bytes.len() as f32 * (LETTER_WIDTH * self.size + letters) + spaces as f32 * words
            }
            gap => (-gap.as_float().unwrap_or(0.0) / 1000.0).max(0.0) * self.size,
        }
    }
}

fn corners(pdf: &Document, rectangle: Option<&Object>) -> Option<[f32; 4]> {
    numbers(pdf.dereference(rectangle?).ok()?.1.as_array().ok()?).try_into().ok()
}
