//! Finds the end of one response in the bytes of a connection, by the rules of RFC 9112, section 6.3.

use std::io::{self, Read};

use benchclaim_types::Bytes;
use httparse::Status;

use crate::load::MOST_BYTES;
use crate::outcome::Failure;

const MOST_HEADERS: usize = 100;
/// A head is parsed again whenever more of it comes, and so are a chunk's first line and the trailers.
const LONGEST_HEAD: Bytes = Bytes::mib(1);
const LEAST_ROOM: usize = 16 << 10;

/// How the end of a body is known.
#[derive(Clone, Copy)]
enum Framing {
    Length(usize),
    Chunks,
    UntilClosed,
}

/// One response, as far as it has come.
#[derive(Default)]
pub(crate) struct Response {
    raw: Vec<u8>,
    filled: usize,
    /// All before this place in `raw` has been dealt with.
    at: usize,
    /// This is known once the head has come.
    framing: Option<Framing>,
    joined: Vec<u8>,
    pub(crate) status: u16,
    pub(crate) is_gzipped: bool,
    /// Whether the connection can take another request.
    pub(crate) keeps_alive: bool,
}

fn malformed(what: impl ToString) -> Failure {
    Failure::Malformed(what.to_string())
}

/// Refuses a head, or a line of a chunked body, that has not ended within `rest`.
fn check_unfinished(rest: &[u8]) -> Result<(), Failure> {
    match rest.len() as u64 > LONGEST_HEAD.0 {
        true => Err(malformed(format!("its headers are over {LONGEST_HEAD}"))),
        false => Ok(()),
    }
}

impl Response {
    /// Makes it ready for the next response, and keeps its buffers.
    pub(crate) fn reset(&mut self) {
        (self.filled, self.at, self.framing) = (0, 0, None);
        self.joined.clear();
    }

    pub(crate) fn has_begun(&self) -> bool {
        self.filled > 0
    }

    /// The size of its buffers, which never shrink.
    pub(crate) fn held(&self) -> usize {
        self.raw.len() + self.joined.capacity()
    }

    /// Reads once from `source`, and gives the number of bytes.
    pub(crate) fn fill(&mut self, source: &mut impl Read) -> io::Result<usize> {
        if self.raw.len() - self.filled < LEAST_ROOM / 2 {
            self.raw.resize((self.raw.len() * 2).max(LEAST_ROOM), 0);
        }
        let count = source.read(&mut self.raw[self.filled..])?;
        self.filled += count;
        Ok(count)
    }

    /// The body so far.
    pub(crate) fn body(&self) -> &[u8] {
        match self.framing {
            None | Some(Framing::Chunks) => &self.joined,
            Some(_) => &self.raw[self.at..self.filled],
        }
    }

    /// Takes in what has been read, and says whether the response is whole.
    pub(crate) fn advance(&mut self, is_head: bool, is_closed: bool) -> Result<bool, Failure> {
        if self.filled as u64 > MOST_BYTES.0 {
            return Err(Failure::TooLarge);
        }
        while self.framing.is_none() && self.read_head(is_head)? {}
        let end = match self.framing {
            None => None,
            Some(Framing::Length(length)) => {
                (self.filled - self.at >= length).then(|| self.at + length)
            }
            Some(Framing::Chunks) => self.read_chunks()?,
            Some(Framing::UntilClosed) => is_closed.then_some(self.filled),
        };
        match end {
            Some(end) if end < self.filled => Err(malformed("more came than its length says")),
            None if is_closed => Err(Failure::Connection(
                "it was closed before the response had ended".into(),
            )),
            end => Ok(end.is_some()),
        }
    }

    /// Says whether a head has come. That of an interim response leaves the framing unknown.
    fn read_head(&mut self, is_head: bool) -> Result<bool, Failure> {
        let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
        let mut head = httparse::Response::new(&mut headers);
        let rest = &self.raw[self.at..self.filled];
        let Status::Complete(length) = head.parse(rest).map_err(malformed)? else {
            return check_unfinished(rest).map(|()| false);
        };
        let has = |value: &[u8], word: &[u8]| {
            let mut words = value.split(|&byte| byte == b',');
            words.any(|it| it.trim_ascii().eq_ignore_ascii_case(word))
        };
        let (mut declared, mut is_chunked) = (None, false);
        (self.keeps_alive, self.is_gzipped) = (head.version == Some(1), false);
        for &mut httparse::Header { name, value } in head.headers {
            if name.eq_ignore_ascii_case("content-length") {
                let number = str::from_utf8(value).ok().and_then(|it| it.parse().ok());
                let number = number.filter(|own| declared.is_none_or(|other| other == *own));
                declared = Some(number.ok_or_else(|| malformed("its length is no one number"))?);
            } else if name.eq_ignore_ascii_case("transfer-encoding") {
                is_chunked |= has(value, b"chunked");
            } else if name.eq_ignore_ascii_case("content-encoding") {
                self.is_gzipped = has(value, b"gzip");
            } else if name.eq_ignore_ascii_case("connection") {
                self.keeps_alive =
                    !has(value, b"close") && (self.keeps_alive || has(value, b"keep-alive"));
            }
        }
        self.status = head.code.unwrap_or_default();
        self.at += length;
        self.framing = match (self.status, declared) {
            (100 | 102..200, _) => None,
            (101 | 204 | 304, _) => Some(Framing::Length(0)),
            _ if is_head => Some(Framing::Length(0)),
            _ if is_chunked => Some(Framing::Chunks),
            (_, Some(length)) => Some(Framing::Length(length)),
            (_, None) => Some(Framing::UntilClosed),
        };
        self.keeps_alive &= !matches!(self.framing, Some(Framing::UntilClosed));
        Ok(true)
    }

    /// Joins the chunks that are whole, and gives the end of the last one if that has come.
    fn read_chunks(&mut self) -> Result<Option<usize>, Failure> {
        loop {
            let rest = &self.raw[self.at..self.filled];
            let parsed = httparse::parse_chunk_size(rest);
            let Status::Complete((line, size)) = parsed.map_err(malformed)? else {
                return check_unfinished(rest).map(|()| None);
            };
            let rest = &rest[line..];
            if size == 0 {
                let mut trailers = [httparse::EMPTY_HEADER; MOST_HEADERS];
                let parsed = httparse::parse_headers(rest, &mut trailers).map_err(malformed)?;
                return match parsed {
                    Status::Complete((length, _)) => Ok(Some(self.at + line + length)),
                    Status::Partial => check_unfinished(rest).map(|()| None),
                };
            }
            let size = usize::try_from(size).unwrap_or(usize::MAX);
            match rest.split_at_checked(size) {
                Some((chunk, [b'\r', b'\n', ..])) => self.joined.extend_from_slice(chunk),
                Some((_, [_, _, ..])) => return Err(malformed("a chunk is longer than it says")),
                _ => return Ok(None),
            }
            self.at += line + size + 2;
        }
    }
}

/// The body of `wire` as it comes in pieces of `step` bytes, and whether the connection lasts.
#[cfg(any(test, fuzzing))]
fn read(wire: &[u8], step: usize, is_head: bool) -> Result<(Vec<u8>, bool), Failure> {
    let mut response = Response::default();
    for mut piece in wire.chunks(step).chain([&[][..]]) {
        let is_closed = response.fill(&mut piece).map_err(malformed)? == 0;
        if response.advance(is_head, is_closed)? {
            break;
        }
    }
    Ok((response.body().to_vec(), response.keeps_alive))
}

/// Panics if a response is read in another way when it comes in pieces, or if its body is longer than `wire`.
#[cfg(any(test, fuzzing))]
#[allow(unreachable_pub, reason = "it is exported only for fuzzing")]
pub fn check_response(wire: &[u8]) {
    for is_head in [false, true] {
        let Ok(whole) = read(wire, LEAST_ROOM / 2, is_head) else {
            continue;
        };
        assert!(whole.0.len() < wire.len());
        for step in [1, 7] {
            assert_eq!(read(wire, step, is_head).as_ref(), Ok(&whole));
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_head_says_where_a_body_ends_and_whether_the_connection_lasts() {
        for (wire, body, lasts) in [
            ("HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nab", "ab", true),
            (
                "HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\nab",
                "ab",
                false,
            ),
            (
                "HTTP/1.0 204 OK\r\nConnection: Keep-Alive\r\n\r\n",
                "",
                true,
            ),
            ("HTTP/1.1 204 OK\r\nConnection: a, close\r\n\r\n", "", false),
            (
                "HTTP/1.1 103 Hints\r\n\r\nHTTP/1.1 200 OK\r\n\r\nab",
                "ab",
                false,
            ),
        ] {
            assert_eq!(read(wire.as_bytes(), 1, false), Ok((body.into(), lasts)));
        }
        let head = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n";
        assert_eq!(read(head, 99, true), Ok((Vec::new(), true)));
    }

    #[test]
    fn a_response_that_is_short_or_long_or_no_http_fails() {
        for wire in [
            "HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\nab",
            "HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\nab",
            "HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\nab",
            "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nab\r\n0\r\n\r\n",
            "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nffffffffffffffff\r\na",
            "+PONG\r\n",
        ] {
            assert!(read(wire.as_bytes(), 999, false).is_err(), "{wire}");
        }
    }

    #[test]
    fn a_head_that_never_ends_is_refused_at_its_limit() {
        let chunked = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";
        for start in [
            "HTTP/1.1 200 OK\r\nA: ".to_owned(),
            format!("{chunked}1;"),
            format!("{chunked}0\r\nA: "),
        ] {
            let wire = start + &"a".repeat(LONGEST_HEAD.0 as usize + 1);
            let (mut response, mut wire) = (Response::default(), wire.as_bytes());
            while response.fill(&mut wire).unwrap() > 0 {}
            let refusal = malformed(format!("its headers are over {LONGEST_HEAD}"));
            assert_eq!(response.advance(false, false), Err(refusal));
        }
    }

    proptest! {
        #[test]
        fn chunks_are_joined_wherever_the_bytes_are_parted(
            chunks in prop::collection::vec(prop::collection::vec(any::<u8>(), 1..40), 0..5),
            step in 1..60_usize,
        ) {
            let mut wire = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n".to_vec();
            for chunk in &chunks {
                wire.extend([format!("{:x};a=b\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat());
            }
            wire.extend(b"0\r\nTrailer: x\r\n\r\n");
            prop_assert_eq!(read(&wire, step, false), Ok((chunks.concat(), true)));
        }

        #[test]
        fn any_response_reads_the_same_in_pieces(
            rest in "(Content-Length: [0-9]{1,22}\r\n|Transfer-Encoding: chunked\r\n|\r\n|[0-9a-f]{1,17}|.){0,9}",
        ) {
            check_response(format!("HTTP/1.1 200 OK\r\n{rest}").as_bytes());
        }
    }
}
