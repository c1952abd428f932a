//! What to send.

use benchclaim_types::{Bytes, Nanos};
use serde::{Deserialize, Serialize};

/// The most that all requests together may hold, and the most of all first responses together.
pub const MOST_BYTES: Bytes = Bytes::mib(64);

/// The requests for one start of a server, and how they are paced.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Load {
    /// The port on which the server was told to listen.
    pub port: u16,
    /// The requests, which are sent in turn.
    pub requests: Vec<Request>,
    /// The most connections that are open at once.
    pub connections: u32,
    /// How often each request is sent.
    pub shape: Shape,
    /// The time allowed for one response.
    pub timeout: Nanos,
    /// The time allowed from the server's start to its first response.
    pub ready_timeout: Nanos,
}

/// How often each request is sent.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Shape {
    /// Each request is sent once alone. Then all are sent over and over, first untimed and then timed.
    Sustained {
        /// The requests a second. With none, a connection sends its next request as soon as it can.
        rate: Option<f64>,
        /// How long the untimed load lasts.
        warmup: Nanos,
        /// How long the timed load lasts at least. With 0 there is no load at all.
        duration: Nanos,
    },
    /// Each request is sent once and timed, and the arrival of each piece of its response is noted.
    Once {
        /// This is sent first on each connection, so that no timed request has been seen before.
        warmer: Request,
    },
}

/// One request as it goes over the wire.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    pub(crate) bytes: Vec<u8>,
    /// The status that its response must have. With none, any from 200 to 299 will do.
    status: Option<u16>,
}

impl Request {
    /// The request for a server on `port`, or what is wrong with it.
    pub fn new<'a>(
        (method, path): (&str, &str),
        headers: impl IntoIterator<Item = (&'a str, &'a str)>,
        body: &[u8],
        status: Option<u16>,
        port: u16,
    ) -> Result<Self, String> {
        if !path.starts_with('/') || !path.bytes().all(|byte| byte.is_ascii_graphic()) {
            // The path is not quoted, since it may hold a secret.
            return Err(
                "its path must begin with /, name no host, and have %20 for a space".into(),
            );
        }
        let (mut head, mut has_host) = (format!("{method} {path} HTTP/1.1\r\n"), false);
        let mut count = 0;
        for (name, value) in headers {
            let is = |other| name.eq_ignore_ascii_case(other);
            if is("content-length") || is("transfer-encoding") {
                return Err(format!(
                    "the header {name} follows from the body; remove it"
                ));
            }
            has_host |= is("host");
            count += 1;
            head += &format!("{name}: {value}\r\n");
        }
        if !has_host {
            count += 1;
            head += &format!("Host: 127.0.0.1:{port}\r\n");
        }
        if !body.is_empty() || matches!(method, "POST" | "PUT" | "PATCH") {
            count += 1;
            head += &format!("Content-Length: {}\r\n", body.len());
        }
        head += "\r\n";
        // A line end within a text would make more headers, or another request.
        let mut room = vec![httparse::EMPTY_HEADER; count];
        let mut parsed = httparse::Request::new(&mut room);
        let is_whole = parsed.parse(head.as_bytes()) == Ok(httparse::Status::Complete(head.len()));
        if !is_whole || parsed.method != Some(method) {
            return Err("its method or a header is not valid HTTP; mend that".into());
        }
        let bytes = [head.as_bytes(), body].concat();
        Ok(Self { bytes, status })
    }

    /// Its size on the wire.
    pub fn size(&self) -> Bytes {
        Bytes(self.bytes.len() as u64)
    }

    pub(crate) fn is_head(&self) -> bool {
        self.bytes.starts_with(b"HEAD ")
    }

    pub(crate) fn accepts(&self, status: u16) -> bool {
        self.status
            .map_or((200..300).contains(&status), |wanted| wanted == status)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_gets_its_host_and_length() {
        let request = Request::new(("POST", "/a?b"), [("A", "b c")], b"xy", None, 81).unwrap();
        let wanted =
            "POST /a?b HTTP/1.1\r\nA: b c\r\nHost: 127.0.0.1:81\r\nContent-Length: 2\r\n\r\nxy";
        assert_eq!(request.bytes, wanted.as_bytes());
    }

    #[test]
    fn no_text_can_add_a_header_or_name_a_host() {
        for (line, header) in [
            (("GET", "http://example.org/"), ("A", "b")),
            (("GET", "/a b"), ("A", "b")),
            (("GET / HTTP/1.1\r\nA:", "/"), ("A", "b")),
            (("GET", "/"), ("A", "b\r\nC: d")),
            (("GET", "/"), ("A", "b\r\n\r\nGET / HTTP/1.1")),
            (("GET", "/"), ("A b", "c")),
            (("GET", "/"), ("content-LENGTH", "3")),
        ] {
            let made = Request::new(line, [header], b"", None, 1);
            assert!(made.is_err(), "{line:?} {header:?}");
        }
    }
}
