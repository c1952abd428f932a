//! A web server on the loopback interface.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};

#[derive(Default)]
pub struct Site {
    pub files: HashMap<String, Vec<u8>>,
    /// No byte from this offset on is sent.
    pub breaks_at: Option<usize>,
    pub ignores_ranges: bool,
    /// The path and first byte of each request.
    pub requests: Vec<(String, usize)>,
}

pub struct Server {
    pub url: String,
    site: Arc<Mutex<Site>>,
}

impl Server {
    pub fn with(files: &[(&str, &[u8])]) -> Self {
        let files = files
            .iter()
            .map(|(path, bytes)| ((*path).to_owned(), bytes.to_vec()))
            .collect();
        let site = Arc::new(Mutex::new(Site {
            files,
            ..Site::default()
        }));
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            site: site.clone(),
        };
        std::thread::spawn(move || {
            listener
                .incoming()
                .for_each(|stream| drop(answer(&stream.unwrap(), &site)))
        });
        server
    }

    pub fn site(&self) -> MutexGuard<'_, Site> {
        self.site.lock().unwrap()
    }
}

fn answer(mut stream: &TcpStream, site: &Mutex<Site>) -> std::io::Result<()> {
    let head: Vec<_> = BufReader::new(stream)
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    let path = head[0].split(' ').nth(1).unwrap();
    let asked = head.iter().find_map(|line| {
        line.to_lowercase()
            .strip_prefix("range: bytes=")?
            .trim_end_matches('-')
            .parse()
            .ok()
    });
    let mut site = site.lock().unwrap();
    site.requests.push((path.to_owned(), asked.unwrap_or(0)));
    let (status, file, start) = match (site.files.get(path), asked.filter(|_| !site.ignores_ranges))
    {
        (None, _) => ("404 Not Found".to_owned(), &[][..], 0),
        (Some(file), None) => ("200 OK".to_owned(), &file[..], 0),
        (Some(file), Some(start)) if start >= file.len() => {
            ("416 Range Not Satisfiable".to_owned(), &[][..], 0)
        }
        (Some(file), Some(start)) => (
            format!(
                "206 Partial Content\r\nContent-Range: bytes {start}-{}/{}",
                file.len() - 1,
                file.len()
            ),
            &file[..],
            start,
        ),
    };
    write!(
        stream,
        "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n",
        file.len() - start
    )?;
    stream.write_all(
        &file[start
            ..site
                .breaks_at
                .unwrap_or(usize::MAX)
                .clamp(start, file.len())],
    )
}
