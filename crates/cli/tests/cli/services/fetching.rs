//! Servers that limit, compress, want a token, or stand behind a proxy.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::{Duration, Instant};

use super::{bench, sh};
use crate::support::{Project, Ran};

const CLIP: &[u8] = b"clip 0\n";

/// The address of a loopback server that gives each connection to `handle`.
fn listen(mut handle: impl FnMut(TcpStream) + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || listener.incoming().flatten().for_each(&mut handle));
    address
}

/// Reads a request from `stream`, and sends the status with headers and the body that `answer` gives for its head.
fn respond(mut stream: TcpStream, answer: &mut dyn FnMut(&str) -> (&'static str, Vec<u8>)) {
    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
    let head: String = lines
        .take_while(|line| !line.is_empty())
        .map(|it| it + "\n")
        .collect();
    let (status, body) = answer(&head);
    let head = format!(
        "HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n",
        body.len()
    );
    stream
        .write_all(&[head.as_bytes(), &body].concat())
        .unwrap();
}

fn serve(mut answer: impl FnMut(&str) -> (&'static str, Vec<u8>) + Send + 'static) -> String {
    listen(move |stream| respond(stream, &mut answer))
}

/// Fetches the one missing file of a new corpus from `source`.
fn fetch(source: &str, flags: &str, env: &[(&str, &str)]) -> Ran {
    let project = Project::with_corpus(1, "");
    std::fs::remove_file(project.path("data/0.txt")).unwrap();
    let manifest = project.read("corpora/c.toml");
    project.write(
        "corpora/c.toml",
        format!("{manifest}\n[[source]]\n{source}\npath = '0.txt'"),
    );
    bench(
        &project,
        &format!("corpus fetch corpora/c.toml{flags}"),
        env,
    )
}

#[test]
fn a_server_that_asks_for_a_wait_gets_it() {
    let mut first = None;
    let server = serve(
        move |_| match first.get_or_insert_with(Instant::now).elapsed() {
            since if since < Duration::from_secs(2) => ("429 Slow\r\nretry-after: 2", Vec::new()),
            _ => ("200 OK", CLIP.into()),
        },
    );
    fetch(&format!("url = 'http://{server}/a'"), "", &[]).exits(0);
}

#[test]
fn a_file_that_is_compressed_unasked_is_decoded() {
    let project = Project::new();
    sh(&project, "echo 'clip 0' | gzip >a.gz");
    let packed = std::fs::read(project.path("a.gz")).unwrap();
    let server = serve(move |_| ("200 OK\r\ncontent-encoding: gzip", packed.clone()));
    fetch(&format!("url = 'http://{server}/a'"), "", &[]).exits(0);
}

#[test]
fn a_gated_data_set_is_named_as_one_and_takes_a_token() {
    let server = serve(|head| match head.contains("Bearer made-up\n") {
        true => ("200 OK", CLIP.into()),
        false => ("401 No", Vec::new()),
    });
    fetch(&format!("url = 'http://{server}/a'"), "", &[])
        .exits(2)
        .says("it wants a login");
    let source = format!("url = 'http://{{secret:T}}@{server}/a'");
    fetch(&source, " --secret T", &[("T", "made-up")]).exits(0);
}

#[test]
fn an_archive_in_another_compression_is_named() {
    for (start, name) in [(&b"\xfd7zXZ\0\0\x04"[..], "xz"), (b"BZh91AY&SY", "bzip2")] {
        let server = serve(move |_| ("200 OK", start.repeat(100)));
        let ran = fetch(&format!("archive = 'http://{server}/a'"), "", &[]);
        ran.exits(2)
            .says(&format!("compressed with {name}; unpack it by hand"));
    }
}

#[test]
fn a_socks_proxy_is_used_and_one_for_another_scheme_or_range_is_not() {
    let direct = serve(|_| ("404 No", Vec::new()));
    // It answers in place of the server that it is asked for.
    let proxy = listen(|mut stream| {
        for reply in [&[5, 0][..], &[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]] {
            assert!(stream.read(&mut [0; 64]).unwrap() > 0);
            stream.write_all(reply).unwrap();
        }
        respond(stream, &mut |_| ("200 OK", CLIP.into()));
    });
    let (source, proxy) = (
        format!("url = 'http://{direct}/a'"),
        format!("socks5://{proxy}"),
    );
    fetch(&source, "", &[("ALL_PROXY", &proxy)]).exits(0);
    fetch(&source, "", &[("HTTPS_PROXY", &proxy)])
        .exits(2)
        .says("404");
    fetch(
        &source,
        "",
        &[("ALL_PROXY", &proxy), ("NO_PROXY", "127.0.0.0/8")],
    )
    .exits(2)
    .says("404");
}

#[test]
#[ignore = "needs openssl"]
fn an_authority_in_the_system_s_store_is_trusted() {
    let site = Project::new();
    site.write("a", CLIP);
    sh(
        &site,
        "mkdir store; new='openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes'
        $new -subj /CN=authority -keyout ca.key -out store/ca.pem
        $new -subj /CN=site -keyout key.pem -out cert.pem -CA store/ca.pem -CAkey ca.key \
            -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    );
    let serve = "s_server -WWW -accept 127.0.0.1:0 -key key.pem -cert cert.pem";
    let mut server = site.command("openssl", &Vec::from_iter(serve.split(' ')));
    let mut server = server.stdout(std::process::Stdio::piped()).spawn().unwrap();
    let mut said = BufReader::new(server.stdout.take().unwrap())
        .lines()
        .map_while(Result::ok);
    let address = said.find_map(|line| line.strip_prefix("ACCEPT ").map(String::from));
    let source = format!("url = 'https://{}/a'", address.unwrap());
    let store = site.path("store");
    let ran =
        [&[][..], &[("SSL_CERT_DIR", store.to_str().unwrap())]].map(|env| fetch(&source, "", env));
    server.kill().and_then(|()| server.wait()).unwrap();
    assert_eq!(
        ran.each_ref().map(|it| it.code),
        [Some(2), Some(0)],
        "{ran:?}"
    );
}
