//! A model provider on the loopback interface, which answers as a test tells it to.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

/// A request as it arrived.
#[derive(Clone)]
pub struct Request {
    /// The request line and the headers, in lower case.
    pub head: String,
    pub body: Value,
}

pub struct Provider {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Provider {
    /// `respond` gets each request's number, from 0, and gives the bytes to send before hanging up.
    pub fn start(respond: impl Fn(usize, &Request) -> String + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let requests: Arc<Mutex<Vec<Request>>> = Arc::default();
        let (respond, log) = (Arc::new(respond), Arc::clone(&requests));
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let (respond, log) = (Arc::clone(&respond), Arc::clone(&log));
                thread::spawn(move || {
                    let request = read(&stream);
                    let number = {
                        let mut log = log.lock().unwrap();
                        log.push(request.clone());
                        log.len() - 1
                    };
                    // A client that has given up is no longer listening.
                    let _ = stream.write_all(respond(number, &request).as_bytes());
                });
            }
        });
        Self { url, requests }
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

fn read(stream: &TcpStream) -> Request {
    let mut reader = BufReader::new(stream);
    let mut head = String::new();
    while reader.read_line(&mut head).unwrap() > 2 {}
    let head = head.to_lowercase();
    let length = head
        .lines()
        .find_map(|line| line.strip_prefix("content-length: "))
        .unwrap();
    let body = serde_json::from_reader(reader.take(length.parse().unwrap())).unwrap();
    Request { head, body }
}

pub fn response(status: u16, headers: &str, body: &str) -> String {
    let length = body.len();
    format!(
        "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {length}\r\n{headers}\r\n{body}"
    )
}

/// A success in the API of `request`, of 10 tokens in and one out for each byte of `text`.
pub fn reply(request: &Request, text: &str, cut_off: bool) -> String {
    let body = if request.head.starts_with("post /v1/messages ") {
        json!({
            "content": [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": text}],
            "stop_reason": if cut_off { "max_tokens" } else { "end_turn" },
            "usage": {"input_tokens": 4, "cache_read_input_tokens": 6, "output_tokens": text.len()},
        })
    } else {
        json!({
            "choices": [{"message": {"content": text}, "finish_reason": if cut_off { "length" } else { "stop" }}],
            "usage": {"prompt_tokens": 10, "completion_tokens": text.len()},
        })
    };
    response(200, "", &body.to_string())
}
