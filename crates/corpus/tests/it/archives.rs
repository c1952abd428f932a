use std::io::Write;

use benchclaim_types::Digest;

use crate::fetch::{Bare, files_in};
use crate::server::Server;
use crate::{assert_says, folder, of_every_kind};

/// A tar file whose names are stored unchecked.
pub fn tar(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (name, bytes) in entries {
        builder
            .append(
                &header(name, bytes.len() as u64, tar::EntryType::Regular),
                *bytes,
            )
            .unwrap();
    }
    builder.into_inner().unwrap()
}

pub fn header(name: &str, size: u64, kind: tar::EntryType) -> tar::Header {
    let mut header = tar::Header::new_gnu();
    header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
    header.set_size(size);
    header.set_entry_type(kind);
    header.set_cksum();
    header
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zip(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        writer
            .start_file(*name, zip::write::SimpleFileOptions::default())
            .unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

#[test]
fn members_come_out_of_each_kind_of_archive_by_name_or_by_hash() {
    let manifest = of_every_kind(folder(&[]).path());
    let entries: &[(&str, &[u8])] = &[
        ("./top/file.txt", b"file\n"),
        ("top/tree/a", b"a\n"),
        ("top/tree/deep/b", b"b\n"),
        ("top/renamed", b"first\nclip\nsecond\n"),
        ("top/unwanted", b"?"),
    ];
    for bytes in [tar(entries), gzip(&tar(entries)), zip(entries)] {
        let server = Server::with(&[("/a", &bytes)]);
        for member in ["top", ""] {
            let source = format!(
                "archive = '{}/a'\nsha256 = '{}'\nmember = '{member}'",
                server.url,
                Digest::of(&bytes)
            );
            let bare = Bare::new(&manifest, &source);
            assert_eq!(bare.fetch(None).unwrap().sourced, 3);
            assert_eq!(files_in(&bare.place), 4);
        }
    }
}

#[test]
fn one_member_can_be_given_another_name() {
    let server = Server::with(&[("/a", &zip(&[("x/y.bin", b"1")]))]);
    let source = format!(
        "archive = '{}/a'\nmember = 'x/y.bin'\npath = 'in/f'",
        server.url
    );
    assert_eq!(
        Bare::of(&[("in/f", "1")], &source)
            .fetch(None)
            .unwrap()
            .sourced,
        1
    );
}

#[test]
fn nothing_is_unpacked_outside_its_folder() {
    let outside = folder(&[]);
    let absolute = outside.path().join("absolute");
    let entries: &[(&str, &[u8])] = &[
        ("../../../../up", b"x"),
        (absolute.to_str().unwrap(), b"x"),
        ("link/through", b"x"),
    ];
    let mut link = header("link", 0, tar::EntryType::Symlink);
    link.set_link_name(outside.path()).unwrap();
    link.set_cksum();
    for bytes in [[link.as_bytes(), &tar(entries)[..]].concat(), zip(entries)] {
        let server = Server::with(&[("/a", &bytes)]);
        let bare = Bare::of(&[("f", "1")], &format!("archive = '{}/a'", server.url));
        assert_says(bare.fetch(None).unwrap_err(), &["holds no \"f\""]);
        assert_eq!((files_in(&bare.place), files_in(&outside)), (0, 0));
    }
}

#[test]
fn archives_past_the_limits_are_refused() {
    let huge = header("f", 1 << 32, tar::EntryType::Regular)
        .as_bytes()
        .to_vec();
    let long_name = [
        header("n", 1 << 30, tar::EntryType::GNULongName).as_bytes(),
        &vec![b'n'; 2 << 20][..],
    ]
    .concat();
    for (bytes, part) in [
        (huge, "over the limit"),
        (long_name, "over 1 MiB"),
        (vec![b'<'; 600], "tar, tar.gz or zip"),
    ] {
        let server = Server::with(&[("/a", &bytes)]);
        assert_says(
            Bare::of(&[("f", "1")], &format!("archive = '{}/a'", server.url))
                .fetch(None)
                .unwrap_err(),
            &[part],
        );
    }
}
