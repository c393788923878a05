//! Turns bytes into text, for every reader of files and of standard input.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs::{CoderResult, Decoder, UTF_8};

/// How many bytes are read, and how many are decoded, at a time.
const BUFFER_BYTES: usize = 1 << 16;

/// Reads text as UTF-8, or as UTF-16 after a byte-order mark, and gives it as UTF-8 without the
/// mark.
///
/// Malformed bytes become U+FFFD. It never waits for more input than it needs, so it suits a
/// dialogue through a pipe.
pub struct Decoded<R> {
    source: BufReader<R>,
    /// `None` once the source has ended.
    decoder: Option<Decoder>,
    text: Cursor<String>,
}

impl<R: Read> Decoded<R> {
    /// The text of `source`.
    pub fn new(source: R) -> Decoded<R> {
        Decoded {
            source: BufReader::with_capacity(BUFFER_BYTES, source),
            decoder: Some(UTF_8.new_decoder()),
            text: Cursor::new(String::with_capacity(BUFFER_BYTES)),
        }
    }

    /// The text that can be read without waiting for the source.
    pub fn buffer(&self) -> &[u8] {
        &self.text.get_ref().as_bytes()[self.text.position() as usize..]
    }
}

impl<R: Read> BufRead for Decoded<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.buffer().is_empty()
            && let Some(decoder) = &mut self.decoder
        {
            let bytes = self.source.fill_buf()?;
            let is_last = bytes.is_empty();
            self.text.set_position(0);
            self.text.get_mut().clear();
            let (result, used, _) = decoder.decode_to_string(bytes, self.text.get_mut(), is_last);
            self.source.consume(used);
            if is_last && result == CoderResult::InputEmpty {
                self.decoder = None;
            }
        }
        Ok(self.buffer())
    }

    fn consume(&mut self, amount: usize) {
        self.text.consume(amount);
    }
}

impl<R: Read> Read for Decoded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?;
        self.text.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text_wherever_its_bytes_are_split() {
        let text = "é a1\r\n𝄞";
        let marked = format!("\u{feff}{text}");
        let little: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [text.as_bytes(), marked.as_bytes(), &little, &big] {
            for split in 0..bytes.len() {
                let source = bytes[..split].chain(&bytes[split..]);
                assert_eq!(io::read_to_string(Decoded::new(source)).unwrap(), text);
            }
        }
    }

    #[test]
    fn a_short_line_is_given_without_waiting_for_more() {
        let mut source = b"5\n".chain(&b"6\n"[..]);
        assert_eq!(Decoded::new(&mut source).fill_buf().unwrap(), b"5\n");
        assert_eq!(io::read_to_string(source).unwrap(), "6\n");
    }
}
