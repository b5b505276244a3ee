//! Takes struck text out of Excel's binary files, since anydoc does not read their fonts.
//!
//! The records are those of Microsoft's MS-XLS and MS-XLSB. Each is changed where it stands. A
//! struck font is overwritten with the number format `;;;`, which shows nothing, and each cell
//! format that had the font is given that.

use std::{
    collections::HashSet,
    io::{Cursor, Read, Write},
    ops::Range,
};

const FONT: usize = 0x31;
const NUMBER_FORMAT: usize = 0x41e;
const CELL_FORMAT: usize = 0xe0;
const STRINGS: usize = 0xfc;
const CONTINUE: usize = 0x3c;
const STRING_CELL: usize = 0xfd;
/// The bit of a font's flags.
const STRUCK: u8 = 8;
/// A number format's id that Excel never uses.
const UNSHOWN: [u8; 2] = [0xff, 0x7f];

/// A file that cannot be mended is left for anydoc to say what is wrong with it.
pub(super) fn mended(mut file: Vec<u8>) -> Vec<u8> {
    let mut mend = || {
        let mut parts = cfb::CompoundFile::open(Cursor::new(&mut file[..])).ok()?;
        let mut book = Vec::new();
        parts.open_stream("Workbook").ok()?.read_to_end(&mut book).ok()?;
        mend_book(&mut book)?;
        let mut stream = parts.open_stream("Workbook").ok()?;
        stream.write_all(&book).and_then(|()| stream.flush()).ok()
    };
    mend();
    file
}

fn mend_book(book: &mut [u8]) -> Option<()> {
    let (mut records, mut at) = (Vec::new(), 0);
    while let Some((kind, size)) = number(book, at).zip(number(book, at + 2))
        && at + 4 + size <= book.len()
    {
        records.push((kind, at + 4..at + 4 + size));
        at += 4 + size;
    }
    let all = |kind| records.iter().filter(move |it| it.0 == kind).map(|it| it.1.start);

    let mut fonts = HashSet::new();
    // There is no font 4.
    for (font, at) in (0..4).chain(5..).zip(all(FONT)) {
        if book.get(at + 2)? & STRUCK != 0 {
            fonts.insert(font);
            put(book, at - 4, &NUMBER_FORMAT.to_le_bytes()[..2])?;
            put(book, at, &[&UNSHOWN[..], b"\x03\0\0;;;"].concat())?;
        }
    }
    let mut formats = HashSet::new();
    for (format, at) in all(CELL_FORMAT).enumerate() {
        if fonts.contains(&number(book, at)?) {
            formats.insert(format);
            put(book, at + 2, &UNSHOWN)?;
        }
    }

    let parts = records.iter().skip_while(|it| it.0 != STRINGS).enumerate();
    let parts = parts.take_while(|(n, it)| *n == 0 || it.0 == CONTINUE).map(|(_, it)| it.1.clone());
    let mut strings = Strings { parts: parts.collect(), part: 0 };
    strings.bytes(8).count();
    let strings: Vec<_> = std::iter::from_fn(|| strings.next(book, &fonts)).collect();
    // A cell's font holds only until its text names another.
    for at in all(STRING_CELL) {
        let string = number(book, at + 6)? | number(book, at + 8)? << 16;
        if let Some(Some(start)) = strings.get(string)
            && formats.contains(&number(book, at + 4)?)
        {
            blank(book, start);
            put(book, at + 4, &[0, 0])?;
        }
    }
    Some(())
}

/// The table of strings, which runs on from one record to the next.
struct Strings {
    parts: Vec<Range<usize>>,
    part: usize,
}

impl Strings {
    /// Blanks the struck letters of the next string. If it has several fonts, returns the places of
    /// the letters that are in the cell's own.
    fn next(
        &mut self,
        book: &mut [u8],
        struck: &HashSet<usize>,
    ) -> Option<Option<Vec<Range<usize>>>> {
        let count = self.number(book, 2)?;
        let mut flags = self.number(book, 1)?;
        let runs = self.number(book, if flags & 8 == 0 { 0 } else { 2 })?;
        let extra = self.number(book, if flags & 4 == 0 { 0 } else { 4 })?;
        let mut letters = Vec::new();
        for _ in 0..count {
            if self.parts.get(self.part)?.is_empty() {
                flags = self.number(book, 1)?;
            }
            let (start, size) = (self.parts[self.part].start, 1 + (flags & 1));
            self.number(book, size)?;
            letters.push(start..start + size);
        }
        let runs = (0..runs).map(|_| Some((self.number(book, 2)?, self.number(book, 2)?)));
        for (start, font) in runs.collect::<Option<Vec<_>>>()?.into_iter().rev() {
            let run = letters.split_off(start.min(letters.len()));
            if struck.contains(&font) {
                blank(book, &run);
            }
        }
        self.bytes(extra).count();
        Some((letters.len() < count).then_some(letters))
    }

    /// The places of the next `count` bytes.
    fn bytes(&mut self, count: usize) -> impl Iterator<Item = usize> {
        let next = || loop {
            match self.parts.get_mut(self.part)?.next() {
                None => self.part += 1,
                place => return place,
            }
        };
        std::iter::from_fn(next).take(count)
    }

    fn number(&mut self, book: &[u8], size: usize) -> Option<usize> {
        let number =
            self.bytes(size).zip(0..).map(|(at, n)| usize::from(book[at]) << (8 * n)).sum();
        (self.part < self.parts.len()).then_some(number)
    }
}

/// The same for the `styles.bin` of an `.xlsb` file, where only whole cells are taken out.
pub(super) fn mend_styles(styles: &mut [u8]) -> Option<()> {
    const FONT: usize = 43;
    const NUMBER_FORMAT: u8 = 44;
    const CELL_FORMAT: usize = 47;
    let (mut at, mut is_struck) = (0, Vec::new());
    loop {
        let start = at;
        // Seven bits to a byte, until one whose top bit is clear.
        let mut next = || {
            let size = 1 + styles.get(at..)?.iter().take(4).position(|byte| *byte < 0x80)?;
            at += size;
            Some(styles[at - size..at].iter().rfold(0, |n, byte| n << 7 | usize::from(byte & 0x7f)))
        };
        let (kind, size) = (next()?, next()?);
        if kind == FONT {
            is_struck.push(styles.get(at + 2)? & STRUCK != 0);
            if is_struck.last() == Some(&true) {
                styles[start] = NUMBER_FORMAT;
                put(styles, at, &[&UNSHOWN[..], b"\x03\0\0\0;\0;\0;\0"].concat())?;
            }
        } else if kind == CELL_FORMAT && is_struck.get(number(styles, at + 4)?) == Some(&true) {
            put(styles, at + 2, &UNSHOWN)?;
        }
        at += size;
    }
}

fn blank(book: &mut [u8], letters: &[Range<usize>]) {
    for letter in letters {
        put(book, letter.start, &b" \0"[..letter.len()]);
    }
}

fn number(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u16::from_le_bytes(*bytes.get(at..)?.first_chunk()?).into())
}

fn put(bytes: &mut [u8], at: usize, new: &[u8]) -> Option<()> {
    bytes.get_mut(at..at + new.len()).map(|old| old.copy_from_slice(new))
}
