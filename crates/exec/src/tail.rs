//! The end of a stream, in bounded memory.

const KEPT: usize = 2048;

/// The last bytes of a stream, and a count of them all.
#[derive(Debug, Default)]
pub(crate) struct Tail {
    last: Vec<u8>,
    total: u64,
}

impl Tail {
    pub(crate) fn push(&mut self, bytes: &[u8]) {
        self.total += bytes.len() as u64;
        let bytes = &bytes[bytes.len().saturating_sub(KEPT)..];
        let excess = (self.last.len() + bytes.len()).saturating_sub(KEPT);
        self.last.drain(..excess);
        self.last.extend_from_slice(bytes);
    }

    pub(crate) fn total(&self) -> u64 {
        self.total
    }

    /// The kept bytes as text, less a character that the cut fell in.
    pub(crate) fn text(&self) -> String {
        let cut = self.total > self.last.len() as u64;
        let continues = |byte: &&u8| cut && **byte & 0xC0 == 0x80;
        let torn = self.last.iter().take(3).take_while(continues).count();
        String::from_utf8_lossy(&self.last[torn..]).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cut_leaves_no_torn_character() {
        let mut tail = Tail::default();
        for _ in 0..10 {
            tail.push("€".repeat(300).as_bytes());
        }
        assert_eq!(tail.text(), "€".repeat(KEPT / 3));
        assert_eq!(tail.total(), 9000);
    }
}
