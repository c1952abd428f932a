//! Turning bytes into text, and back.
#![allow(clippy::unwrap_used)]

use benchclaim_types::text::{Encoding, decode};

fn named(name: &str) -> Encoding {
    name.parse().unwrap()
}

fn wide(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

#[test]
fn a_mark_is_trusted_over_the_name_and_is_written_back() {
    let marked = "\u{feff}a\né";
    let files = [
        marked.into(),
        wide(marked, u16::to_le_bytes),
        wide(marked, u16::to_be_bytes),
    ];
    for bytes in files {
        for encoding in ["utf-8", "windows-1252", "utf-16be"].map(named) {
            assert_eq!(encoding.decode(&bytes).unwrap(), "a\né");
            assert_eq!(encoding.encode_like(&bytes, "a\né").unwrap(), bytes);
        }
    }
}

#[test]
fn a_file_with_no_mark_needs_its_name() {
    for (name, bytes, text) in [
        ("cp1252", b"a\n\xe9\x80".to_vec(), "a\né€"),
        ("shift_jis", b"a\n\x93\xfa".to_vec(), "a\n日"),
        ("utf-16le", wide("a\nb", u16::to_le_bytes), "a\nb"),
        ("utf-16be", wide("да", u16::to_be_bytes), "да"),
    ] {
        assert_eq!(named(name).decode(&bytes).unwrap(), text);
        assert_eq!(named(name).encode_like(&bytes, text).unwrap(), bytes);
        assert_ne!(decode(&bytes).ok().as_deref(), Some(text));
    }
}

#[test]
fn a_refusal_names_the_line_and_the_flag_where_there_is_one() {
    let long = [&b"ok\n".repeat(5000)[..], b"caf\xe9"].concat();
    for (bytes, said) in [
        (&long[..], "line 5001 is not valid UTF-8"),
        (b"\xff\xfea\0\n\0b", "line 2 is not valid UTF-16LE"),
        (b"a\nb\0", "line 2 holds a NUL byte"),
        (b"\xff\xfe\0\0h\0\0\0", "line 1 holds a NUL byte"),
        (b"h\0\0\0", "line 1 holds a NUL byte"),
    ] {
        let flagged = Encoding::default().decode(bytes).unwrap_err().to_string();
        assert!(
            flagged.starts_with(said) && flagged.contains("--encoding"),
            "{flagged}"
        );
        let fixed = decode(bytes).unwrap_err().to_string();
        assert!(
            fixed.starts_with(said) && !fixed.contains("--encoding"),
            "{fixed}"
        );
    }
}

#[test]
fn utf8_is_never_garbled_by_another_name() {
    assert_eq!(named("windows-1252").decode(b"plain").unwrap(), "plain");
    for name in ["windows-1252", "utf-16le", "gbk"] {
        let refused = named(name).decode("a\ncafé\n".as_bytes()).unwrap_err();
        assert!(refused.to_string().starts_with("line 2 is UTF-8, not"));
    }
}

#[test]
fn a_character_that_the_encoding_lacks_is_not_written() {
    assert!(named("windows-1252").encode_like(b"", "日").is_err());
}
