//! Joins a character that a server has split between two events.
//!
//! A model's token can end inside a character, and some servers send each token as it stands. One
//! event's JSON string then ends with half of the character, and the next one's starts with the
//! rest. The halves are bytes of UTF-8, or the two escapes of a pair such as `\ud83d\ude00`.

#[derive(Default)]
pub(crate) struct Joiner {
    /// The line so far.
    line: Vec<u8>,
    /// The start of a character, which waits for its end.
    half: Vec<u8>,
}

impl Joiner {
    /// The lines that `bytes` completes, with each split character joined in the later line.
    pub fn whole_lines(&mut self, bytes: &[u8]) -> Vec<u8> {
        let mut lines = Vec::new();
        for &byte in bytes {
            self.line.push(byte);
            if matches!(byte, b'\n' | b'\r') {
                for piece in self.line.split_inclusive(|&byte| byte == b'"') {
                    let start = lines.len();
                    if starts_inside_a_character(piece) {
                        lines.append(&mut self.half);
                    }
                    lines.extend(piece);
                    if let Some(text) = lines[start..].strip_suffix(b"\"")
                        && let length @ 1.. = unfinished_ending(text)
                    {
                        let quote = lines.len() - 1;
                        self.half = lines.drain(quote - length..quote).collect();
                    }
                }
                self.line.clear();
            }
        }
        lines
    }
}

fn starts_inside_a_character(text: &[u8]) -> bool {
    matches!(text, [0x80..=0xBF, ..] | [b'\\', b'u', b'd' | b'D', b'c'..=b'f' | b'C'..=b'F', ..])
}

/// How many bytes at the end of `text` are only the start of a character.
fn unfinished_ending(text: &[u8]) -> usize {
    match text {
        [before @ .., b'u', b'd' | b'D', b'8' | b'9' | b'a' | b'b' | b'A' | b'B', _, _]
            if before.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1 =>
        {
            6
        }
        _ => text.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len()),
    }
}
